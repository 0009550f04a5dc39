"""The probability distributions, each with its density and a closed form for its two tails."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import mpmath as mp
import sympy as sp

from ..checking.numbers import Number
from ..reading.building import Expr


class Tails(NamedTuple):
    """Both tails are kept, because 1 minus the large one would lose the digits of the small one."""

    below: Number  # P(X <= x)
    above: Number  # P(X > x)

    def swap(self) -> "Tails":
        return Tails(self.above, self.below)


class Extent(NamedTuple):
    """Roughly where a distribution lies, which tells a numeric search or integral where to look."""

    minimum: Number
    middle: Number
    spread: Number


@dataclass(frozen=True)
class Distribution:
    density: Callable[..., Expr]  # of x and the parameters; exact, in SymPy
    tails: Callable[..., Tails]  # of x and the parameters; in mpmath
    extent: Callable[..., Extent]  # of the parameters; in mpmath
    is_valid: Callable[..., Any]  # of the parameters; in SymPy
    requirement: str  # what `is_valid` tests, in words
    is_discrete: bool = False


def beta_tails(a: Number, b: Number, x: Number, one_minus_x: Number) -> Tails:
    """Return the tails of the beta distribution. The caller gives 1 - x, so that no digit of it is lost."""
    if x > (a + 1) / (a + b + 2):  # the series converges slowly here, so use the mirror image
        return beta_tails(b, a, one_minus_x, x).swap()
    series = mp.hyper([a + b, 1], [a + 1], x, maxterms=10**6)
    below = x**a * one_minus_x**b / a / mp.beta(a, b) * series
    return Tails(below, 1 - below)


def gamma_tails(shape: Number, x: Number) -> Tails:
    return Tails(mp.gammainc(shape, 0, x, regularized=True), mp.gammainc(shape, x, regularized=True))


def normal_density(x: Expr, mu: Expr, sigma: Expr) -> Expr:
    z = (x - mu) / sigma
    return sp.exp(-(z**2) / 2) / sigma / sp.sqrt(2 * sp.pi)


def t_density(x: Expr, df: Expr) -> Expr:
    return (1 + x**2 / df) ** (-(df + 1) / 2) / sp.sqrt(df) / sp.beta(df / 2, sp.S.Half, evaluate=False)


def t_tails(x: Number, df: Number) -> Tails:
    small_tail = beta_tails(df / 2, mp.mpf(0.5), df / (df + x * x), x * x / (df + x * x)).below / 2
    tails = Tails(small_tail, 1 - small_tail)
    return tails if x < 0 else tails.swap()


def f_density(x: Expr, dfn: Expr, dfd: Expr) -> Expr:
    ratio = dfn * x / dfd
    beta = sp.beta(dfn / 2, dfd / 2, evaluate=False)
    return ratio ** (dfn / 2) * (1 + ratio) ** (-(dfn + dfd) / 2) / x / beta


def f_tails(x: Number, dfn: Number, dfd: Number) -> Tails:
    total = dfn * x + dfd
    return beta_tails(dfn / 2, dfd / 2, dfn * x / total, dfd / total)


def binomial_tails(k: Number, n: Number, p: Number) -> Tails:
    if k >= n:
        return Tails(1, 0)
    return beta_tails(n - k, k + 1, 1 - p, p)


def hypergeometric_density(k: Expr, population: Expr, successes: Expr, draws: Expr) -> Expr:
    failures = population - successes
    return sp.binomial(successes, k) * sp.binomial(failures, draws - k) / sp.binomial(population, draws)


def hypergeometric_tails(k: Number, population: Number, successes: Number, draws: Number) -> Tails:
    """Add up weights that are proportional to the probabilities, each found from the one before."""
    failures = population - successes
    first = int(max(0, draws - failures))
    weights = [mp.mpf(1)]
    for j in range(first, int(min(successes, draws))):
        weights.append(weights[-1] * (successes - j) * (draws - j) / (j + 1) / (failures - draws + j + 1))
    count_below = max(int(k) + 1 - first, 0)
    total = mp.fsum(weights)
    return Tails(mp.fsum(weights[:count_below]) / total, mp.fsum(weights[count_below:]) / total)


def is_valid_hypergeometric(population: Expr, successes: Expr, draws: Expr) -> bool:
    if not (population.is_Integer and successes.is_Integer and draws.is_Integer):
        return False
    return bool(0 < successes <= population and 0 < draws <= population)


NORMAL = Distribution(
    density=normal_density,
    tails=lambda x, mu, sigma: Tails(mp.ncdf(x, mu, sigma), mp.ncdf(-x, -mu, sigma)),
    extent=lambda mu, sigma: Extent(-mp.inf, mu, sigma),
    is_valid=lambda _mu, sigma: sigma > 0,
    requirement="a standard deviation above 0",
)
STUDENT_T = Distribution(
    density=t_density,
    tails=t_tails,
    extent=lambda _df: Extent(-mp.inf, 0, 1),
    is_valid=lambda df: df > 0,
    requirement="degrees of freedom above 0",
)
CHI_SQUARED = Distribution(
    density=lambda x, df: (x / 2) ** (df / 2 - 1) * sp.exp(-x / 2) / 2 / sp.gamma(df / 2),
    tails=lambda x, df: gamma_tails(df / 2, x / 2),
    extent=lambda df: Extent(0, df, mp.sqrt(2 * df)),
    is_valid=lambda df: df > 0,
    requirement="degrees of freedom above 0",
)
FISHER_F = Distribution(
    density=f_density,
    tails=f_tails,
    extent=lambda dfn, dfd: Extent(0, 1, mp.sqrt(2 / dfn + 2 / dfd)),
    is_valid=lambda dfn, dfd: min(dfn, dfd) > 0,
    requirement="degrees of freedom above 0",
)
EXPONENTIAL = Distribution(
    density=lambda x, rate: rate * sp.exp(-rate * x),
    tails=lambda x, rate: Tails(-mp.expm1(-rate * x), mp.exp(-rate * x)),
    extent=lambda rate: Extent(0, 1 / rate, 1 / rate),
    is_valid=lambda rate: rate > 0,
    requirement="a rate above 0",
)
BINOMIAL = Distribution(
    density=lambda k, n, p: sp.binomial(n, k) * p**k * (1 - p) ** (n - k),
    tails=binomial_tails,
    extent=lambda n, p: Extent(0, n * p, mp.sqrt(n)),
    is_valid=lambda n, p: n.is_Integer and n > 0 and 0 < p < 1,
    requirement="a whole number of trials, and a probability between 0 and 1",
    is_discrete=True,
)
POISSON = Distribution(
    density=lambda k, mu: mu**k * sp.exp(-mu) / sp.factorial(k),
    tails=lambda k, mu: gamma_tails(k + 1, mu).swap(),
    extent=lambda mu: Extent(0, mu, mp.sqrt(mu)),
    is_valid=lambda mu: mu > 0,
    requirement="a mean above 0",
    is_discrete=True,
)
GEOMETRIC = Distribution(
    density=lambda k, p: (1 - p) ** (k - 1) * p,
    tails=lambda k, p: Tails(1 - (1 - p) ** k, (1 - p) ** k),
    extent=lambda p: Extent(1, 1 / p, 1 / p),
    is_valid=lambda p: 0 < p < 1,
    requirement="a probability between 0 and 1",
    is_discrete=True,
)
HYPERGEOMETRIC = Distribution(
    density=hypergeometric_density,
    tails=hypergeometric_tails,
    extent=lambda population, successes, draws: Extent(0, draws * successes / population, mp.sqrt(draws)),
    is_valid=is_valid_hypergeometric,
    requirement="whole numbers, of which the population is the largest",
    is_discrete=True,
)

DISTRIBUTIONS = {
    "normal": NORMAL,
    "t": STUDENT_T,
    "chi2": CHI_SQUARED,
    "f": FISHER_F,
    "exponential": EXPONENTIAL,
    "binomial": BINOMIAL,
    "poisson": POISSON,
    "geometric": GEOMETRIC,
    "hypergeometric": HYPERGEOMETRIC,
}
