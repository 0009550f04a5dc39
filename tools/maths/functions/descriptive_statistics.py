"""Statistics that summarise data. SymPy works from the definitions, and Python's `statistics` checks them."""

import statistics
from collections import Counter
from fractions import Fraction
from typing import Any

import sympy as sp

from ...workers import Refusal
from ..reading.building import Expr, mean
from .recomputing import Data, define_statistic


def pair_up(x: Data, y: Data) -> list[tuple[Any, Any]]:
    if len(x) != len(y) or len(x) < 2:
        raise Refusal(f"This needs lists of one length, of 2 or more values, not {len(x)} and {len(y)}.")
    return list(zip(x, y, strict=True))


def covariance(x: Data, y: Data) -> Expr:
    """Return the sample covariance, which divides by n - 1."""
    products = [a * b for a, b in pair_up(x, y)]
    return (mean(*products) - mean(*x) * mean(*y)) * len(x) / (len(x) - 1)


def variance(data: Data) -> Expr:
    return covariance(data, data)


def population_variance(data: Data) -> Expr:
    return variance(data) * (len(data) - 1) / len(data)


def correlation(x: Data, y: Data) -> Expr:
    return covariance(x, y) / sp.sqrt(variance(x) * variance(y))


def modes(data: Data) -> list[Expr]:
    counts = Counter(data)
    highest_count = max(counts.values(), default=0)
    return sorted(value for value, count in counts.items() if count == highest_count)


def geometric_mean(data: Data) -> Expr:
    return sp.root(sp.Mul(*data), len(data))


def harmonic_mean(data: Data) -> Expr:
    return 1 / mean(*(1 / value for value in data))


def percentile(data: Data, percent: Expr) -> Expr:
    if not 0 <= percent <= 100:
        raise Refusal("A percentile is from 0 to 100, and a quantile from 0 to 1.")
    ordered = sorted(data)
    index, fraction = divmod((len(data) - 1) * percent / 100, 1)
    if fraction == 0:
        return ordered[index]
    return ordered[index] * (1 - fraction) + ordered[index + 1] * fraction


def recompute_percentile(data: Data, percent: Fraction) -> Fraction:
    # Cut the data into so many parts that one of the cuts falls on the percentile.
    inner_cuts = statistics.quantiles(data, n=100 * percent.denominator, method="inclusive")
    cuts = [min(data), *inner_cuts, max(data)]
    return Fraction(cuts[percent.numerator])


FUNCTIONS = {
    "len": define_statistic(takes=["numbers"], find=len, recompute=len),
    "variance": define_statistic(
        takes=["numbers"],
        find=variance,
        recompute=statistics.variance,
        note="This is the sample variance, which divides by n - 1. For a population, write pvariance.",
    ),
    "pvariance": define_statistic(
        takes=["numbers"],
        find=population_variance,
        recompute=statistics.pvariance,
        note="This is the population variance, which divides by n.",
    ),
    "mode": define_statistic(
        takes=["numbers"], find=modes, recompute=lambda data: sorted(statistics.multimode(data))
    ),
    "geometric_mean": define_statistic(
        takes=["numbers"], find=geometric_mean, recompute=statistics.geometric_mean
    ),
    "harmonic_mean": define_statistic(
        takes=["numbers"], find=harmonic_mean, recompute=statistics.harmonic_mean
    ),
    "percentile": define_statistic(
        takes=["numbers", "number"],
        find=percentile,
        recompute=recompute_percentile,
        note=(
            "This interpolates between ranks, as NumPy and PERCENTILE.INC do. A TI-84's quartiles can differ."
        ),
    ),
    "covariance": define_statistic(
        takes=["numbers", "numbers"],
        find=covariance,
        recompute=statistics.covariance,
        note="This is the sample covariance, which divides by n - 1.",
    ),
    "correlation": define_statistic(
        takes=["numbers", "numbers"],
        find=correlation,
        recompute=statistics.correlation,
        note="This is Pearson's r.",
    ),
}
