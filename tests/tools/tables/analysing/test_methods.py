"""What `analyse_table` gives: figures that agree with R and statsmodels, cautions and refusals."""

import shutil
import subprocess
import sys
from typing import get_args

import pytest
from pytest import approx

from fakes.paths import ROOT
from glassloop.agent.results.description import Description
from glassloop.tools.tables.analysis_description import describe_analysis_result
from glassloop.tools.tables.tools import MethodName

# Student's data of 1908 on two sleeping drugs, which R has as `sleep`.
FIRST_DRUG = [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0]
SECOND_DRUG = [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4]
BY_DRUG = "FROM (UNPIVOT sleep ON one, two) ORDER BY name"


@pytest.fixture(autouse=True)
def data(save, folder):
    save(
        "sleep.csv", "one,two\n" + "".join(f"{a},{b}\n" for a, b in zip(FIRST_DRUG, SECOND_DRUG, strict=True))
    )
    shutil.copy(ROOT / "samples" / "sales.csv", folder)


def values(*rows):
    return f"FROM (VALUES {', '.join(map(str, rows))})"


def interval(result):
    return result["confidence_interval"]["low"], result["confidence_interval"]["high"]


@pytest.mark.parametrize(
    ("method", "sql", "statistic", "p_value"),
    [
        ("t_test", BY_DRUG, -1.8608, 0.07939),
        ("paired_t_test", "FROM sleep", -4.0621, 0.002833),
        ("mann_whitney", BY_DRUG, 25.5, 0.06933),
        ("anova", BY_DRUG, 3.4626, 0.07919),
        ("kruskal", BY_DRUG, 3.4378, 0.06372),
        ("shapiro", "SELECT one - two FROM sleep", 0.82987, 0.03334),
        ("pearson", "FROM sleep", 0.79517, 0.005965),
        ("spearman", "FROM sleep", 0.78182, 0.007547),
        ("linear_regression", "FROM sleep", 13.757, 0.005965),
        (
            "chi_square",
            values(*zip("FFFMMM", "DIRDIR", (762, 327, 468, 484, 239, 477), strict=True)),
            30.070,
            2.954e-07,
        ),
    ],
)
def test_each_method_agrees_with_r(tables, method, sql, statistic, p_value):
    result = tables.analyse_table(sql, method)
    assert (result["statistic"], result["p_value"]) == approx((statistic, p_value), rel=2e-4)
    description = Description.model_validate(describe_analysis_result(result))
    assert description.blocks[0].text == sql and description.sources[0].rows[0][1] == result["statistic"]


def test_a_difference_has_its_direction_its_interval_and_its_size(tables):
    result = tables.analyse_table(BY_DRUG, "t_test")
    assert [(group["name"], group["n"], group["mean"]) for group in result["groups"]] == [
        ("one", 10, 0.75),
        ("two", 10, 2.33),
    ]
    assert (
        result["direction"] == "The mean of one is lower than that of two. The difference is one minus two."
    )
    assert (result["df"], *interval(result)) == approx((17.776, -3.3654832, 0.2054832), rel=1e-4)
    assert result["effect_size"]["value"] == approx(-0.8322, rel=1e-4)
    assert interval(tables.analyse_table("FROM sleep", "paired_t_test")) == approx((-2.4598858, -0.7001142))

    reverse = tables.analyse_table(f"{BY_DRUG} DESC", "t_test")
    assert reverse["statistic"] == -result["statistic"] and "two minus one" in reverse["direction"]


def test_a_regression_on_several_predictors_agrees_with_statsmodels(tables):
    result = tables.analyse_table("SELECT Units, Price, Revenue FROM sales", "linear_regression")
    assert (result["statistic"], result["r_squared"], result["adjusted_r_squared"]) == approx(
        (258.636415, 0.724195025, 0.721394975)
    )
    intercept, units, _ = result["coefficients"]
    assert (intercept["coefficient"], intercept["standard_error"]) == approx((-253.821097, 31.9024443))
    assert (units["name"], units["ci_low"], units["ci_high"]) == (
        "Units",
        approx(44.904219),
        approx(57.563247),
    )


def test_a_regression_is_as_accurate_far_from_zero(tables):
    near = tables.analyse_table("FROM sleep", "linear_regression")
    far = tables.analyse_table("SELECT one + 1e9, two FROM sleep", "linear_regression")
    assert far["coefficients"][1]["coefficient"] == approx(near["coefficients"][1]["coefficient"])


def test_every_row_is_used_and_missing_ones_are_counted(tables):
    value = "CASE WHEN i < 7 THEN NULL WHEN i < 10 THEN 'nan'::DOUBLE ELSE i END"
    result = tables.analyse_table(f"SELECT nullif(i % 3, 2), {value} FROM range(30000) t(i)", "t_test")
    assert (result["n"], result["rows_left_out"]) == (19_993, 10_007)
    assert sum(group["n"] for group in result["groups"]) == 19_993


def test_counted_rows_give_the_same_test_as_single_rows(tables):
    single = tables.analyse_table("SELECT Region, Product FROM sales", "chi_square")
    counted = tables.analyse_table("SELECT Region, Product, count(*) FROM sales GROUP BY ALL", "chi_square")
    assert counted["statistic"] == approx(single["statistic"]) == 10.574340773
    assert counted["n"] == single["n"] == 200


def test_a_small_two_by_two_table_gets_fishers_test_too(tables):
    result = tables.analyse_table(values(*zip("aabb", "xyxy", (3, 1, 1, 3), strict=True)), "chi_square")
    assert result["statistic"] == approx(0.5) and "Yates" in result["test"]
    assert [test["p_value"] for test in result["other_tests"]] == approx([0.157299, 34 / 70], rel=1e-5)
    assert "4 of 4 cells have an expected count below 5" in result["notes"][-1]


@pytest.mark.parametrize(
    ("method", "sql", "caution"),
    [
        ("shapiro", "SELECT sin(range) FROM range(6000)", "over 5,000 rows"),
        ("linear_regression", "SELECT one, 2 * one + 1 FROM sleep", "the fit is perfect"),
        ("linear_regression", "SELECT one, one + two / 100, two * two FROM sleep", "nearly collinear"),
        ("anova", "SELECT range % 2, sin(range) * 10 ** (range % 2) FROM range(40)", "vary alike"),
        ("kruskal", values(("a", 1), ("a", 2), ("b", 3)), "very few rows: a, b"),
        ("pearson", "FROM sleep LIMIT 5", "has a LIMIT"),
        ("pearson", "SELECT range, range + sin(range) FROM range(9000)", "too small to compute"),
    ],
)
def test_a_doubtful_result_has_a_caution(tables, method, sql, caution):
    assert caution in " ".join(tables.analyse_table(sql, method)["notes"])


@pytest.mark.parametrize(
    ("method", "sql", "message"),
    [
        ("t_test", "SELECT Region, Units FROM sales", "exactly 2 groups, but Region has 4.*use anova"),
        ("anova", "SELECT 'all' AS g, Units FROM sales", "at least 2 groups.*g has 1: all"),
        (
            "t_test",
            "SELECT Units, Region FROM sales",
            "Region must hold numbers.*the group's column, and then",
        ),
        ("t_test", values(("a", 1), ("a", 2), ("b", 3)), "each group needs at least 2, and b has 1"),
        ("anova", "SELECT Region, avg(Units) FROM sales GROUP BY 1", "without GROUP BY"),
        ("t_test", values(("a", 1), ("a", 1), ("b", 3), ("b", 3)), "same value throughout each group"),
        ("kruskal", "SELECT Region, 0.1 AS c FROM sales", "c has the same value in every row"),
        ("pearson", "SELECT one, 5 AS c FROM sleep", "c has the same value in every row"),
        ("paired_t_test", "SELECT one::DOUBLE + 0.1, one FROM sleep", "is the same in every row"),
        ("pearson", "SELECT one, nullif(two, two) FROM sleep", "query gives 0. Another 10 have a missing"),
        ("shapiro", "SELECT one FROM sleep WHERE false", "at least 3, and the query gives 0"),
        ("shapiro", "SELECT Date FROM sales", "Date must hold numbers, but holds DATE"),
        ("shapiro", "SELECT if(one > 3, 'inf'::DOUBLE, one) AS v FROM sleep", "v has infinite values"),
        ("shapiro", "FROM sleep", "cannot take 2 column"),
        ("t_test", "SELECT one > 0, two * 1e300 FROM sleep", "too large"),
        ("linear_regression", "SELECT one, 2 * one + 1 AS b, two FROM sleep", "b follows exactly from one"),
        ("linear_regression", "SELECT Region, Units FROM sales", "column of 0 and 1"),
        ("chi_square", "SELECT Region, count(*) FROM sales GROUP BY 1", "already counted"),
        ("chi_square", "SELECT DISTINCT Region, Product FROM sales", "already counted"),
        ("chi_square", values(("a", 30, 10), ("b", 20, 40)), "UNPIVOT"),
        ("chi_square", "SELECT Region, Product, avg(Units) FROM sales GROUP BY ALL", "must hold counts"),
        ("pearson", "DROP VIEW sleep", "Only one read-only SELECT"),
        ("z_test", "FROM sleep", "must be one of: t_test"),
    ],
)
def test_data_that_cannot_be_tested_is_refused_with_the_cause(tables, method, sql, message):
    with pytest.raises(ValueError, match=message):
        tables.analyse_table(sql, method)


def test_words_among_numbers_are_never_passed_over_in_silence(tables, save):
    save("scores.csv", "Score\n" + "".join(f"{n * n}\n" for n in range(30)) + "absent\n7\n")
    with pytest.raises(ValueError, match="absent"):
        tables.analyse_table("SELECT Score FROM scores", "shapiro")
    result = tables.analyse_table("SELECT Score FROM scores", "shapiro", read_as="Score=number")
    assert (result["n"], result["rows_left_out"]) == (31, 1)


def test_the_methods_on_offer_are_those_that_exist():
    from glassloop.tools.tables.analysing.analysis import METHODS

    assert set(get_args(MethodName)) == set(METHODS)


def test_scipy_is_imported_only_in_a_worker():
    program = """
import sys
from glassloop import app, tools
tools.Tables(tools.Files(app.SAMPLES)).analyse_table("SELECT Units FROM sales", "shapiro")
tools.math_solver("evaluate", "ttest_1samp([1, 2, 4], 0)")
sys.exit("scipy" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True, cwd=ROOT)
