"""The marks that an answer gets when it quotes a statistical result, through the real loop."""

import re

import pytest

from fakes.paths import ROOT
from fakes.service import call, say
from glassloop.agent import Agent
from glassloop.agent.receipts import evidence
from glassloop.tools import Files, Tables

# South: n 62, M 404.99, SD 342.94. North: n 57, M 334.10, SD 315.15.
# t 1.1751, df 117.0, p 0.24234, difference 70.89, CI -48.58 to 190.36, d 0.2149.
T_TEST = ("t_test", "SELECT Region, Revenue FROM sales WHERE Region IN ('North', 'South')")
# t -13.967, p 2.38e-31, difference -66.178, CI -75.52 to -56.84.
PAIRED = ("paired_t_test", "SELECT Units, Price FROM sales")
# F 172.06, p 1.2e-54, R² 0.72478. Units: b 51.4, SE 3.23. North: p 0.52.
REGRESSION = ("linear_regression", "SELECT Units, Price, Region = 'North' AS North, Revenue FROM sales")
LINE = ("linear_regression", "SELECT Units, Revenue FROM sales")
PEARSON = ("pearson", "SELECT Units, Revenue FROM sales")  # r 0.3373, p 1.04e-06, CI 0.208 to 0.455
SPEARMAN = ("spearman", "SELECT Units, Revenue FROM sales")
ANOVA = ("anova", "SELECT Region, Revenue FROM sales")
KRUSKAL = ("kruskal", "SELECT Region, Revenue FROM sales")
MANN_WHITNEY = ("mann_whitney", "SELECT Units > 5, Revenue FROM sales")
CHI_SQUARE = ("chi_square", "SELECT Region, Product FROM sales")
SHAPIRO = ("shapiro", "SELECT Revenue FROM sales")


@pytest.fixture(scope="module")
def samples():
    return Tables(Files(ROOT / "samples"))


@pytest.fixture
def marks(gemini, samples):
    """Each figure's text and verdict, in an answer that follows these analyses."""

    async def run(analyses, answer):
        gemini.script(
            *(call("analyse_table", method=method, sql=sql) for method, sql in analyses), say(answer)
        )
        log = (await Agent(gemini.spec, [samples.analyse_table]).ask("What do the data show?")).log
        reply = [event for event in log.events if event.type == "reply"][-1]
        return [(mark.text, mark.verdict) for mark in evidence(log.events, reply).marks]

    return run


@pytest.mark.parametrize(
    ("analyses", "answer"),
    [
        ([T_TEST], "The regions do not differ (t = 1.18, p = 0.24)."),
        ([T_TEST], "No difference was found, *t*(117) = 1.18, *p* = .242, *d* = 0.21."),
        ([T_TEST], "The difference of 70.89 is not significant (95% CI -48.6 to 190.4, p > 0.05)."),
        (
            [T_TEST],
            "South (M = 404.99, SD = 342.94, n = 62) is above North (M = 334.10, SD = 315.15, n = 57).",
        ),
        ([T_TEST], "South has a mean revenue of 404.99, and North a mean of 334.10."),
        ([T_TEST], "South is 70.89 higher than North (t = 1.18, 95% CI -48.6 to 190.4)."),
        ([T_TEST], "South averaged $404.99, and North $334.10."),
        ([T_TEST], "We find SD = 342.9 in the South and SD = 315.1 in the North."),
        ([T_TEST], "The p-value (0.242) is large."),
        ([T_TEST], "Orders in the South average $404.99 (n = 62), against $334.10 (n = 57) in the North."),
        ([T_TEST], "North is 70.89 lower than South (t = -1.18, 95% CI -190.4 to 48.6)."),
        ([T_TEST], "North averages $334.10, against $404.99 in the South. That is $70.89 less (d = -0.21)."),
        ([T_TEST], "Compared with South, North sells $70.89 less."),
        ([T_TEST], "The difference (North minus South) is -70.89."),
        ([PAIRED], "Price is higher by 66.18 on average (t = 13.97, 95% CI 56.8 to 75.5)."),
        (
            [PAIRED],
            "Price is high against Units. That is 66.18 more (95% CI 56.8 to 75.5).\n\nCohen's d = 0.99.",
        ),
        ([PEARSON], "We find r = 0.34, 95% CI = 0.21-0.45."),
        ([PEARSON], "95% CI = 0.21 - 0.45"),
        ([LINE], "The slope is 26.97 and the intercept 206.2."),
        ([T_TEST], "On average South is 70.9 higher than North."),
        ([T_TEST], "The t-statistic is 1.175 and the p-value is 0.242."),
        ([T_TEST], "The 95% confidence interval for the difference is [−48.58, 190.36]."),
        ([T_TEST], "- **t-statistic:** 1.18\n- **p-value:** 0.24\n- **Cohen's d:** 0.21"),
        ([T_TEST], "| Statistic | Value |\n|---|---|\n| t | 1.18 |\n| p-value | 0.24 |"),
        ([PAIRED], "Units are lower (t = -13.97, p < 0.001; 95% CI: -75.5 to -56.8)."),
        ([PAIRED], r"We find $t = -13.97$ and $p = 2.4 \times 10^{-31}$."),
        ([REGRESSION], "The model fits well (R² = 0.72, F(3, 196) = 172.06, p < 0.001)."),
        ([REGRESSION], "With $R^2 = 0.725$ and adjusted R² = 0.721, it explains 72.5% of the variance."),
        ([REGRESSION], "Units matters (b = 51.4, SE = 3.23, p < .001), but North does not (p = 0.52)."),
        (
            [REGRESSION],
            "| Term | b | p |\n|---|---|---|\n| Units | 51.4 | < 0.001 |\n| Price | 4.15 | < 0.001 |",
        ),
        ([PEARSON], "They correlate weakly (r = 0.34, 95% CI 0.21 to 0.45, p < 0.001, n = 200)."),
        ([PEARSON], "The correlation is 0.34 (95% CI 0.21–0.45)."),
        ([SPEARMAN], "Spearman's ρ = 0.41, p = 1.9e-9."),
        ([ANOVA], "Regions do not differ, F(3, 196) = 1.19, p = 0.316, η² = 0.018."),
        ([KRUSKAL], "H(3) = 3.73, p = 0.29."),
        ([MANN_WHITNEY], "U = 3,174, p < 0.001."),
        ([CHI_SQUARE], "They are independent: χ²(12, N = 200) = 10.57, p = 0.57, Cramér's V = 0.13."),
        ([SHAPIRO, T_TEST], "It is skewed (W = 0.89, p < 0.001), and the means agree (t = 1.18, p = 0.24)."),
    ],
)
async def test_rightly_quoted_figures_are_green(marks, analyses, answer):
    found = await marks(analyses, answer)
    assert len(found) >= len(re.findall(r"\d*\.\d+", answer))
    assert [mark for mark in found if mark[1] != "matched"] == []


@pytest.mark.parametrize(
    ("analyses", "answer"),
    [
        ([T_TEST], "With p = 0.24, the result is not significant at the 0.05 level, or at α = 0.10."),
        ([T_TEST], "The result does not reach p < 0.05. The one-sided test has p = 0.121."),
        ([T_TEST], "South sells more than North (M = 404.99 vs M = 334.10), over 119 rows."),
        ([T_TEST], "The mean difference between South (404.99) and North (334.10) is 70.89."),
        (
            [T_TEST],
            "South's mean is about 21% higher, with 117 degrees of freedom and an effect size of 0.21.",
        ),
        ([REGRESSION], "Revenue = -261.4 + 51.4 × Units + 4.15 × Price. Each further unit adds about 51."),
        ([REGRESSION], "Units and Price both matter (p < 0.001), and North does not (p > 0.05)."),
        ([ANOVA], "Means range from 334.10 in the North to 452.65 in the West, with F(3,196) = 1.19."),
    ],
)
async def test_a_right_answer_in_other_words_has_no_red_mark(marks, analyses, answer):
    found = await marks(analyses, answer)
    assert found and {verdict for _, verdict in found} <= {"matched", "unsourced", "derived"}, found


@pytest.mark.parametrize(
    ("analyses", "answer", "figure", "verdict"),
    [
        ([T_TEST], "We find t = 1.81, p = 0.24.", "1.81", "near_miss"),
        ([T_TEST], "We find t = 1.18, p = 0.024.", "0.024", "unsourced"),
        ([T_TEST], "We find t = 1.18, p = 0.21.", "0.21", "unsourced"),  # that is d
        ([T_TEST], "We find t = -1.18.", "1.18", "unsourced"),
        ([T_TEST], "It is significant (p < 0.05).", "0.05", "unsourced"),
        ([T_TEST], "It is significant (p < 0.24).", "0.24", "unsourced"),  # although p rounds to it
        ([T_TEST], "The 95% CI is 48.6 to 190.4.", "48.6", "unsourced"),
        ([T_TEST], "The 95% CI is -48.6 to 109.4.", "109.4", "near_miss"),
        ([T_TEST], "The 99% CI is -48.6 to 190.4.", "190.4", "unsourced"),
        ([T_TEST], "North (M = 404.99) leads.", "404.99", "unsourced"),
        ([T_TEST], "North is 70.89 higher than South.", "70.89", "unsourced"),
        ([T_TEST], "South is 70.89 lower than North.", "70.89", "unsourced"),
        ([T_TEST], "The mean is 70.89 higher in the North than in the South.", "70.89", "unsourced"),
        ([T_TEST], "North exceeds South by a mean difference of 70.89.", "70.89", "unsourced"),
        ([T_TEST], "South is not 70.89 higher than North.", "70.89", "unsourced"),
        ([T_TEST], "The difference (North minus South) is 70.89.", "70.89", "unsourced"),
        ([T_TEST], "North is higher than South (d = 0.21).", "0.21", "unsourced"),
        ([T_TEST], "South is higher than North (95% CI -190.4 to 48.6).", "190.4", "unsourced"),
        ([T_TEST], "North is lower than South (95% CI -48.58 to 48.6).", "48.6", "unsourced"),
        ([T_TEST], "North is lower than South (95% CI -190.36 to 190.4).", "190.4", "unsourced"),
        ([T_TEST], "South averages 334.10 (n = 57), against 405 (n = 62) in the North.", "62", "unsourced"),
        ([T_TEST], "The mean is 334.10 for South, against 404.99 in the North.", "404.99", "unsourced"),
        ([PAIRED], "Units are higher by 66.18 (95% CI 56.8 to 75.5).", "56.8", "unsourced"),
        ([PAIRED], "Cohen's d = 0.99.", "0.99", "unsourced"),
        ([PAIRED], "The test gives p = 0.001.", "0.001", "unsourced"),
        ([PAIRED], "The test gives p > 0.001.", "0.001", "unsourced"),
        ([REGRESSION], "The fit has R² = 0.64.", "0.64", "unsourced"),
        ([REGRESSION], "North matters too (p < 0.001).", "0.001", "unsourced"),
        ([REGRESSION], "Price has b = 51.4.", "51.4", "unsourced"),
        ([LINE], "The slope is 206.2.", "206.2", "unsourced"),
        ([T_TEST], "We find SD = 342.9 in the North.", "342.9", "unsourced"),
        ([PEARSON], "R² = 0.34.", "0.34", "unsourced"),
        ([SHAPIRO, T_TEST], "The means differ (t = 1.18, p < 0.001).", "0.001", "unsourced"),
        ([SHAPIRO, T_TEST], "The means differ (p < 0.001).", "0.001", "unsourced"),
    ],
)
async def test_a_miscopied_figure_is_not_green(marks, analyses, answer, figure, verdict):
    assert (figure, verdict) in await marks(analyses, answer)


async def test_a_statistics_receipt_reads_as_plain_words(gemini, samples):
    method, sql = T_TEST
    gemini.script(call("analyse_table", method=method, sql=sql), say("South has M = 404.99 (p > 0.05)."))
    run = await Agent(gemini.spec, [samples.analyse_table], review=True).ask("What do the data show?")
    mean, p_value = run.log.events[-2].marks
    assert mean.label.endswith(" in South, Mean, the t-test of sales.csv")
    assert p_value.label == "p-value, the t-test of sales.csv"
