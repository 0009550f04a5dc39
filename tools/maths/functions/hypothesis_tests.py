"""t tests, one-way analysis of variance, and chi-squared tests.

Each gives its statistic, degrees of freedom and p-value from exact arithmetic, and SciPy checks them.
"""

import sympy as sp

from ...workers import Refusal
from ..reading.building import Expr, mean
from . import probabilities, scipy_checks
from .descriptive_statistics import pair_up, variance
from .distributions import CHI_SQUARED, FISHER_F, STUDENT_T, Distribution
from .recomputing import Data
from .scipy_checks import define_test

MAX_TOTAL_MISMATCH = 0.002  # expected counts that were rounded may miss the observed total by this share
TWO_SIDED = "p is two-sided; halve it for one side."

Report = dict[str, Expr]


def find_p_value(distribution: Distribution, statistic: Expr, *degrees: Expr) -> Expr:
    """Return the probability beyond the statistic. For t, that is on both sides."""
    tail = probabilities.calculate(distribution, "sf", abs(statistic), *map(sp.S, degrees))
    return 2 * tail if distribution is STUDENT_T else tail


def report_t(t: Expr, df: Expr) -> Report:
    return {"t": t.evalf(30), "df": df, "p": find_p_value(STUDENT_T, t, df)}


def one_sample_t_test(data: Data, expected_mean: Expr) -> Report:
    standard_error = sp.sqrt(variance(data) / len(data))
    return report_t((mean(*data) - expected_mean) / standard_error, len(data) - 1)


def paired_t_test(x: Data, y: Data) -> Report:
    return one_sample_t_test([a - b for a, b in pair_up(x, y)], 0)


def two_sample_t_test(x: Data, y: Data, is_pooled: int) -> Report:
    """Do Student's test, with a pooled variance, or else Welch's."""
    m, n = len(x), len(y)
    if is_pooled:
        df = m + n - 2
        pooled_variance = ((m - 1) * variance(x) + (n - 1) * variance(y)) / df
        squared_error = pooled_variance / m + pooled_variance / n
    else:
        x_part, y_part = variance(x) / m, variance(y) / n
        squared_error = x_part + y_part
        df = squared_error**2 / (x_part**2 / (m - 1) + y_part**2 / (n - 1))
    return report_t((mean(*x) - mean(*y)) / sp.sqrt(squared_error), df)


def anova(groups: list[Data]) -> Report:
    dfn, dfd = len(groups) - 1, sum(len(group) - 1 for group in groups)
    overall_mean = mean(*sp.flatten(groups))
    between = sum(len(group) * (mean(*group) - overall_mean) ** 2 for group in groups) / dfn
    within = sum((len(group) - 1) * variance(group) for group in groups) / dfd
    f: Expr = between / within
    return {"F": f.evalf(30), "dfn": dfn, "dfd": dfd, "p": find_p_value(FISHER_F, f, dfn, dfd)}


def goodness_of_fit_test(observed: Data, expected: Data | None, df: int | None = None) -> Report:
    expected = expected or [mean(*observed)] * len(observed)
    df = df or len(observed) - 1
    if abs(sum(expected) / sum(observed) - 1) > MAX_TOTAL_MISMATCH:
        raise Refusal("The expected counts must add up to the observed total. Multiply each share by it.")
    chi2: Expr = sum((o - e) ** 2 / e for o, e in pair_up(observed, expected))
    return {"chi2": chi2.evalf(30), "df": df, "p": find_p_value(CHI_SQUARED, chi2, df)}


def independence_test(rows: list[Data], correction: int) -> Report:
    if correction:
        raise Refusal("Yates's correction is not offered. Leave it out for Pearson's statistic.")
    table = sp.Matrix(rows)
    row_totals = table * sp.ones(table.cols, 1)
    column_totals = sp.ones(1, table.rows) * table
    expected = row_totals * column_totals / sum(table)
    return goodness_of_fit_test(list(table), list(expected), (table.rows - 1) * (table.cols - 1))


FUNCTIONS = {
    "ttest_1samp": define_test(
        takes=["numbers", "number"],
        find=one_sample_t_test,
        recompute=scipy_checks.one_sample_t_test,
        note=TWO_SIDED,
    ),
    "ttest_rel": define_test(
        takes=["numbers", "numbers"],
        find=paired_t_test,
        recompute=scipy_checks.paired_t_test,
        note=f"This tests the first list minus the second. {TWO_SIDED}",
    ),
    "ttest_ind": define_test(
        takes=["numbers", "numbers", "integer"],
        find=two_sample_t_test,
        recompute=scipy_checks.two_sample_t_test,
        note=f"ttest_ind pools the variances, and welch_ttest or equal_var=False does not. {TWO_SIDED}",
    ),
    "f_oneway": define_test(takes=["lists"], find=anova, recompute=scipy_checks.anova),
    "chisquare": define_test(
        takes=["numbers", "numbers"],
        find=goodness_of_fit_test,
        recompute=scipy_checks.goodness_of_fit_test,
        note="With no expected counts, all are taken to be equal.",
    ),
    "chi2_contingency": define_test(
        takes=["lists", "integer"],
        find=independence_test,
        recompute=scipy_checks.independence_test,
        note="There is no continuity correction, which SciPy and R apply to a 2 by 2 table.",
    ),
}
