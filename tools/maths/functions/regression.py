"""Fits a line or a polynomial to data by least squares."""

import statistics
from typing import Any

import mpmath as mp
import sympy as sp

from ...workers import Refusal
from ..checking.numbers import Number
from ..reading.building import Expr, mean
from .descriptive_statistics import correlation, covariance, pair_up, variance
from .distributions import FISHER_F, STUDENT_T
from .hypothesis_tests import find_p_value
from .probabilities import CHECK_DIGITS, accumulate_density
from .recomputing import Data, define_statistic, to_mpf


def fit_line(x: Data, y: Data) -> dict[str, Expr]:
    """Return the line and how well it fits. A perfect fit has no p-value."""
    slope = covariance(x, y) / variance(x)
    r = correlation(x, y)
    report = {"slope": slope, "intercept": mean(*y) - slope * mean(*x), "r": r.evalf(30), "r_squared": r**2}
    if r**2 < 1:
        df = len(x) - 2
        report["p"] = find_p_value(STUDENT_T, r * sp.sqrt(df / (1 - r**2)), df)
    return report


def recompute_line(x: Data, y: Data) -> list[Any]:
    slope, intercept = recompute_polynomial(x, y, 1)
    total_squares = to_mpf(statistics.pvariance(y)) * len(y)
    residuals = [to_mpf(b) - slope * to_mpf(a) - intercept for a, b in zip(x, y, strict=True)]
    residual_squares = mp.fsum(residual**2 for residual in residuals)
    values = [slope, intercept, statistics.correlation(x, y), 1 - residual_squares / total_squares]
    is_perfect_fit = residual_squares <= total_squares * 1e-40
    if not is_perfect_fit:
        # The F test of the regression has the same p-value as the t test of its slope.
        df = len(x) - 2
        f = abs(total_squares / residual_squares - 1) * df
        with mp.workdps(CHECK_DIGITS):
            values.append(accumulate_density(FISHER_F, f, [sp.S.One, sp.Integer(df)], above=True))
    return values


def fit_polynomial(x: Data, y: Data, degree: int) -> list[Expr]:
    """Return the coefficients, from the normal equations."""
    distinct_x = {a for a, _ in pair_up(x, y)}
    if len(distinct_x) <= degree:
        raise Refusal(f"A polynomial of degree {degree} needs {degree + 1} different values of x.")
    powers = sp.Matrix([list_powers(a, degree) for a in x])
    return list((powers.T * powers).LUsolve(powers.T * sp.Matrix(y)))


def recompute_polynomial(x: Data, y: Data, degree: int) -> list[Number]:
    """Return the coefficients, from a QR decomposition."""
    with mp.workdps(80):
        powers = mp.matrix([[to_mpf(power) for power in list_powers(a, degree)] for a in x])
        q, r = mp.qr(powers, mode="skinny")
        return list(mp.lu_solve(r, q.T * mp.matrix([to_mpf(b) for b in y])))


def list_powers(base: Any, degree: int) -> list[Any]:
    """Return the powers of a number, with the highest first."""
    return [base**exponent for exponent in range(degree, -1, -1)]


FUNCTIONS = {
    "linregress": define_statistic(
        takes=["numbers", "numbers"],
        find=fit_line,
        recompute=recompute_line,
        note="The first list is x, and the second y. p is two-sided, for a slope of 0.",
    ),
    "polyfit": define_statistic(
        takes=["numbers", "numbers", "positive_integer"],
        find=fit_polynomial,
        recompute=recompute_polynomial,
        note="The highest power comes first.",
    ),
}
