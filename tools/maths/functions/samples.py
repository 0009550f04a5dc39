"""Statistics of data. SymPy works from the definitions, and Python's statistics module does it again."""

import statistics
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import mpmath as mp
import sympy as sp

from ..checking.numbers import Number, is_close, value_of
from ..limits import Refusal
from ..reading.building import Expr, mean
from . import distributions
from .distributions import LAWS
from .table import Row

Data = list[Any]
AGAIN = "recomputed by another formula, without SymPy"
TWO_SIDED = "p is two-sided; halve it for one side."


def row(takes: str, find: Callable[..., Any], again: Callable[..., Any], note: str = "") -> Row:
    """`again` gets Python's fractions, and gives the same values in the same order."""

    def check(result: Any, *args: Any) -> bool | None:
        found = list(result.values()) if isinstance(result, dict) else sp.flatten([result])
        with mp.workdps(30):
            expected = sp.flatten([again(*map(fractions, args))])
            pairs = zip(map(value_of, map(sp.S, found)), map(real, expected), strict=True)
            return all(is_close(a, b, 1e-10) or (not a and abs(b) < 1e-13) for a, b in pairs)

    return Row(takes, find, check, AGAIN, note)


def fractions(value: Any) -> Any:
    if isinstance(value, list):
        return [fractions(part) for part in value]
    if value is None or isinstance(value, int):
        return value
    return Fraction(str(value if value.is_Rational else value.evalf(30)))


def real(value: Any) -> Number:
    return mp.mpf(value.numerator) / value.denominator if isinstance(value, Fraction) else mp.mpf(value)


def paired(x: Data, y: Data) -> list[Any]:
    if len(x) != len(y) or len(x) < 2:
        raise Refusal(f"This needs lists of one length, of 2 or more values, not {len(x)} and {len(y)}.")
    return list(zip(x, y, strict=True))


def covariance(x: Data, y: Data) -> Expr:
    return (mean(*(a * b for a, b in paired(x, y))) - mean(*x) * mean(*y)) * len(x) / (len(x) - 1)


def variance(x: Data) -> Expr:
    return covariance(x, x)


def correlation(x: Data, y: Data) -> Expr:
    return covariance(x, y) / sp.sqrt(variance(x) * variance(y))


def percentile(data: Data, percent: Expr) -> Expr:
    if not 0 <= percent <= 100:
        raise Refusal("A percentile is from 0 to 100, and a quantile from 0 to 1.")
    below, share = divmod((len(data) - 1) * percent / 100, 1)
    ordered = [*sorted(data), 0]
    return ordered[below] * (1 - share) + ordered[below + 1] * share


def percentile_again(data: Data, percent: Fraction) -> Fraction:
    cuts = statistics.quantiles(data, n=100 * percent.denominator, method="inclusive")
    return Fraction([min(data), *cuts, max(data)][percent.numerator])


def tested(law: str, statistic: Expr, *df: Expr) -> dict[str, Expr]:
    degrees = [sp.S(each) for each in df]
    p = distributions.find(LAWS[law], "sf", abs(statistic), *degrees) * (1 + (law == "t"))
    names = ["df"] if law != "f" else ["dfn", "dfd"]
    return {law.replace("f", "F"): statistic.evalf(30), **dict(zip(names, degrees, strict=True)), "p": p}


def retested(law: str, statistic: Any, *df: Any) -> list[Any]:
    with mp.workdps(22):
        tail = distributions.mass(LAWS[law], abs(real(statistic)), True, *map(sp.Rational, df))
    return [statistic, *df, tail * (1 + (law == "t"))]


def regression(x: Data, y: Data) -> dict[str, Expr]:
    slope, r = covariance(x, y) / variance(x), correlation(x, y)
    line = {"slope": slope, "intercept": mean(*y) - slope * mean(*x), "r": r.evalf(30), "r_squared": r**2}
    return line | (
        {"p": tested("t", r * sp.sqrt((len(x) - 2) / (1 - r**2)), len(x) - 2)["p"]} if r**2 < 1 else {}
    )


def regression_again(x: Data, y: Data) -> list[Any]:
    """The F test of a regression is the t test of its slope."""
    (slope, intercept), total = fit_again(x, y, 1), real(statistics.pvariance(y)) * len(y)
    left = mp.fsum((real(b) - slope * real(a) - intercept) ** 2 for a, b in zip(x, y, strict=True))
    p = (
        [retested("f", abs(total / left - 1) * (len(x) - 2), 1, len(x) - 2)[-1]]
        if left > total * 1e-40
        else []
    )
    return [slope, intercept, statistics.correlation(x, y), 1 - left / total, *p]


def fit(x: Data, y: Data, degree: int) -> list[Expr]:
    if len({a for a, _ in paired(x, y)}) <= degree:
        raise Refusal(f"A polynomial of degree {degree} needs {degree + 1} different values of x.")
    powers = sp.Matrix([[a**k for k in range(degree, -1, -1)] for a in x])
    return list((powers.T * powers).LUsolve(powers.T * sp.Matrix(y)))


def fit_again(x: Data, y: Data, degree: int) -> list[Number]:
    with mp.workdps(80):
        q, r = mp.qr(mp.matrix([[real(a**k) for k in range(degree, -1, -1)] for a in x]), mode="skinny")
        return list(mp.lu_solve(r, q.T * mp.matrix([*map(real, y)])))


def one_sample(data: Data, centre: Expr) -> dict[str, Expr]:
    return tested("t", (mean(*data) - centre) / sp.sqrt(variance(data) / len(data)), len(data) - 1)


def one_sample_again(data: Data, centre: Fraction) -> list[Any]:
    t = real(statistics.mean(data) - centre) * mp.sqrt(len(data)) / statistics.stdev(data)
    return retested("t", t, len(data) - 1)


def differences(x: Data, y: Data) -> Data:
    return [a - b for a, b in paired(x, y)]


def two_samples(x: Data, y: Data, is_pooled: int) -> dict[str, Expr]:
    m, n, u, v = len(x), len(y), variance(x), variance(y)
    u, v = [((m - 1) * u + (n - 1) * v) / (m + n - 2)] * 2 if is_pooled else (u, v)
    df = m + n - 2 if is_pooled else (u / m + v / n) ** 2 / ((u / m) ** 2 / (m - 1) + (v / n) ** 2 / (n - 1))
    return tested("t", (mean(*x) - mean(*y)) / sp.sqrt(u / m + v / n), df)


def two_samples_again(x: Data, y: Data, is_pooled: int) -> list[Any]:
    gap, errors = (
        real(statistics.mean(x) - statistics.mean(y)),
        [statistics.variance(g) / len(g) for g in (x, y)],
    )
    if is_pooled:  # the square of t is the F of the two groups
        return retested("t", mp.sign(gap) * mp.sqrt(real(anova_again([x, y])[0])), len(x + y) - 2)
    df = 1 / sum((e / sum(errors)) ** 2 / (len(g) - 1) for e, g in zip(errors, (x, y), strict=True))
    return retested("t", gap / mp.sqrt(real(sum(errors))), df)


def anova(groups: list[Data]) -> dict[str, Expr]:
    everything, k = sp.flatten(groups), len(groups)
    between = sum(len(g) * (mean(*g) - mean(*everything)) ** 2 for g in groups) / (k - 1)
    within = sum((len(g) - 1) * variance(g) for g in groups) / (len(everything) - k)
    return tested("f", between / within, k - 1, len(everything) - k)


def anova_again(groups: list[Data]) -> list[Any]:
    everything, k = [value for g in groups for value in g], len(groups)
    total, *within = (statistics.pvariance(g) * len(g) for g in (everything, *groups))
    return retested(
        "f", (total / sum(within) - 1) * (len(everything) - k) / (k - 1), k - 1, len(everything) - k
    )


def goodness(seen: Data, expected: Data | None, df: int = 0) -> dict[str, Expr]:
    expected = expected or [mean(*seen)] * len(seen)
    if abs(sum(expected) / sum(seen) - 1) > 0.002:
        raise Refusal("The expected counts must add up to the observed total. Multiply each share by it.")
    return tested("chi2", sum((o - e) ** 2 / e for o, e in paired(seen, expected)), df or len(seen) - 1)


def goodness_again(seen: Data, expected: Data | None) -> list[Any]:
    expected = expected or [statistics.mean(seen)] * len(seen)
    statistic = sum(o * o / e for o, e in zip(seen, expected, strict=True)) - 2 * sum(seen) + sum(expected)
    return retested("chi2", statistic, len(seen) - 1)


def independence(rows: list[Data], correction: int) -> dict[str, Expr]:
    if correction:
        raise Refusal("Yates's correction is not offered. Leave it out for Pearson's statistic.")
    table = sp.Matrix(rows)
    expected = table * sp.ones(table.cols, table.rows) * table / sum(table)
    return goodness(list(table), list(expected), (table.rows - 1) * (table.cols - 1))


def independence_again(rows: list[Data], _: int) -> list[Any]:
    columns = [sum(column) for column in zip(*rows, strict=True)]
    shares = sum(cell**2 / sum(cells) / columns[j] for cells in rows for j, cell in enumerate(cells))
    return retested("chi2", sum(columns) * (shares - 1), (len(rows) - 1) * (len(columns) - 1))


def interval(law: str, takes: str, parts: Callable[..., tuple[Any, ...]]) -> Row:
    """`parts` gives the level, the centre, the standard error and the law's parameters."""

    def find(*args: Any) -> dict[str, Expr]:
        level, centre, error, *parameters = map(sp.S, parts(*args))
        if not 0 < level < 1:
            raise Refusal(
                "The level must be between 0 and 1, such as 0.95. Check the order of the arguments."
            )
        margin = (distributions.find(LAWS[law], "inv", (1 + level) / 2, *parameters) * error).evalf(30)
        return {"lower": centre - margin, "upper": centre + margin}

    def check(ends: dict[str, Expr], *args: Any) -> bool:
        level, centre, error, *parameters = map(sp.S, parts(*args))
        with mp.workdps(22):
            low, high = (
                distributions.mass(LAWS[law], value_of((end - centre) / error), False, *parameters)
                for end in ends.values()
            )
            return is_close(high - low, value_of(level), 1e-10)

    def note(*args: Any) -> str:
        level, centre, error = (distributions.short(sp.S(part)) for part in parts(*args)[:3])
        return (
            f"This is the two-sided {level} {law} interval about {centre}, with a standard error of {error}."
        )

    return Row(takes, find, check, "the density integrated between the ends", note)


ROWS = {
    "len": row("numbers", len, len),
    "variance": row(
        "numbers",
        variance,
        statistics.variance,
        "This is the sample variance, which divides by n - 1. For a population, write pvariance.",
    ),
    "pvariance": row(
        "numbers",
        lambda x: variance(x) * (len(x) - 1) / len(x),
        statistics.pvariance,
        "This is the population variance, which divides by n.",
    ),
    "mode": row(
        "numbers",
        lambda x: sorted({a for a in x if x.count(a) == max(map(x.count, set(x)))}),
        lambda x: sorted(statistics.multimode(x)),
    ),
    "geometric_mean": row("numbers", lambda x: sp.root(sp.Mul(*x), len(x)), statistics.geometric_mean),
    "harmonic_mean": row("numbers", lambda x: 1 / mean(*(1 / a for a in x)), statistics.harmonic_mean),
    "percentile": row(
        "numbers number",
        percentile,
        percentile_again,
        "This interpolates between ranks, as NumPy and PERCENTILE.INC do. A TI-84's quartiles can differ.",
    ),
    "covariance": row(
        "numbers numbers",
        covariance,
        statistics.covariance,
        "This is the sample covariance, which divides by n - 1.",
    ),
    "correlation": row("numbers numbers", correlation, statistics.correlation, "This is Pearson's r."),
    "linregress": row(
        "numbers numbers",
        regression,
        regression_again,
        "The first list is x, and the second y. p is two-sided, for a slope of 0.",
    ),
    "polyfit": row("numbers numbers count", fit, fit_again, "The highest power comes first."),
    "ttest_1samp": row("numbers number", one_sample, one_sample_again, TWO_SIDED),
    "ttest_rel": row(
        "numbers numbers",
        lambda x, y: one_sample(differences(x, y), 0),
        lambda x, y: one_sample_again(differences(x, y), Fraction(0)),
        f"This tests the first list minus the second. {TWO_SIDED}",
    ),
    "ttest_ind": row(
        "numbers numbers whole",
        two_samples,
        two_samples_again,
        f"ttest_ind pools the variances, and welch_ttest or equal_var=False does not. {TWO_SIDED}",
    ),
    "f_oneway": row("lists", anova, anova_again),
    "chisquare": row(
        "numbers numbers", goodness, goodness_again, "With no expected counts, all are taken to be equal."
    ),
    "chi2_contingency": row(
        "lists whole",
        independence,
        independence_again,
        "There is no continuity correction, which SciPy and R apply to a 2 by 2 table.",
    ),
    "tinterval": interval(
        "t", "numbers number", lambda x, level: (level, mean(*x), sp.sqrt(variance(x) / len(x)), len(x) - 1)
    ),
    "t_interval": interval("t", "number " * 4, lambda level, df, centre, error: (level, centre, error, df)),
    "norm_interval": interval("normal", "number " * 3, lambda *parts: (*parts, 0, 1)),
}
