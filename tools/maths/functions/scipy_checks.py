"""Checks the results of `hypothesis_tests.py` against SciPy's.

Each function takes SciPy's `stats` module and a test's arguments as fractions. It gives the statistic, the
degrees of freedom and the p-value, in the order of the test's own report.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from importlib import import_module
from typing import Any

from .definition import NamedFunction
from .recomputing import Data, to_fractions

TOLERANCE = 1e-6  # SciPy works in floating point
SMALLEST_FLOAT = 1e-300
MAX_CHECKED_F = 1e8  # beyond this, SciPy's analysis of variance loses too many digits to judge ours


def define_test(
    takes: list[str], find: Callable[..., Any], recompute: Callable[..., list[float]], note: str = ""
) -> NamedFunction:
    def load_scipy_and_find(*args: Any) -> Any:
        # Loading takes about a second. Few problems need it, and it would use up the time for the check.
        import_module("scipy.stats")
        return find(*args)

    def check(report: dict[str, Any], *args: Any) -> bool | None:
        if report.get("F", 0) > MAX_CHECKED_F:
            return None
        expected_values = recompute(import_module("scipy.stats"), *map(to_fractions, args))
        pairs = zip(report.values(), expected_values, strict=True)
        return all(agrees(value, expected) for value, expected in pairs)

    return NamedFunction(takes, load_scipy_and_find, check, "recomputed by SciPy", note)


def agrees(exact: Any, expected: float) -> bool:
    noise = TOLERANCE if exact == 0 else SMALLEST_FLOAT
    return math.isclose(float(exact), expected, rel_tol=TOLERANCE, abs_tol=noise)


def to_floats(data: Data, origin: Fraction | int = 0) -> list[float]:
    """No test depends on the origin. Moving it near the data keeps the digits in which values differ."""
    return [float(value - origin) for value in data]


def one_sample_t_test(stats: Any, data: Data, expected_mean: Fraction | int) -> list[float]:
    result = stats.ttest_1samp(to_floats(data, data[0]), float(expected_mean - data[0]))
    return [result.statistic, result.df, result.pvalue]


def paired_t_test(stats: Any, x: Data, y: Data) -> list[float]:
    return one_sample_t_test(stats, [a - b for a, b in zip(x, y, strict=True)], 0)


def two_sample_t_test(stats: Any, x: Data, y: Data, is_pooled: int) -> list[float]:
    result = stats.ttest_ind(to_floats(x, x[0]), to_floats(y, x[0]), equal_var=bool(is_pooled))
    return [result.statistic, result.df, result.pvalue]


def anova(stats: Any, groups: list[Data]) -> list[float]:
    result = stats.f_oneway(*(to_floats(group, groups[0][0]) for group in groups))
    return [result.statistic, len(groups) - 1, sum(map(len, groups)) - len(groups), result.pvalue]


def goodness_of_fit_test(stats: Any, observed: Data, expected: Data | None) -> list[float]:
    result = stats.chisquare(to_floats(observed), to_floats(expected) if expected else None, sum_check=False)
    return [result.statistic, len(observed) - 1, result.pvalue]


def independence_test(stats: Any, rows: list[Data], _correction: int) -> list[float]:
    result = stats.chi2_contingency([to_floats(row) for row in rows], correction=False)
    return [result.statistic, result.dof, result.pvalue]
