"""Distributions. Each cdf has a closed form, which is checked by integrating or adding up the density."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import mpmath as mp
import sympy as sp

from ..checking.numbers import Number, function_of, is_close, samples, value_of
from ..limits import Refusal
from ..printing import format_decimal
from ..reading.building import Expr
from ..reading.spellings import NAMED
from .table import Row

DIGITS = 40
MOST_TERMS = 20_000
ENDLESS = 10**99  # how a TI-84 writes infinity


@dataclass(frozen=True)
class Law:
    """The functions take x and then the parameters. `rule` says in words what `is_valid` tests."""

    density: Callable[..., Expr]  # exact, in SymPy
    tails: Callable[..., tuple[Number, Number]]  # up to x and above x, by mpmath's special functions
    span: Callable[..., tuple[Number, Number, Number]]  # the least value, a middle one, and the spread
    is_valid: Callable[..., Any]
    rule: str
    is_discrete: bool = False


def beta(a: Number, b: Number, x: Number, y: Number) -> tuple[Number, Number]:
    """Both parts of a beta distribution cut at x = 1 - y. The small one keeps its digits."""
    if x > (a + 1) / (a + b + 2):
        return beta(b, a, y, x)[::-1]
    low = x**a * y**b / a / mp.beta(a, b) * mp.hyper([a + b, 1], [a + 1], x, maxterms=10**6)
    return low, 1 - low


def gamma(a: Number, x: Number) -> tuple[Number, Number]:
    return mp.gammainc(a, 0, x, regularized=True), mp.gammainc(a, x, regularized=True)


def student(x: Number, df: Number) -> tuple[Number, Number]:
    tail = beta(df / 2, mp.mpf(0.5), df / (df + x * x), x * x / (df + x * x))[0] / 2
    return (tail, 1 - tail) if x < 0 else (1 - tail, tail)


def urn(k: Number, total: Number, good: Number, draws: Number) -> tuple[Number, Number]:
    """By the ratio of each term to the one before."""
    first = int(max(0, draws + good - total))
    terms = [mp.mpf(1)]
    for j in range(first, int(min(good, draws))):
        terms.append(terms[-1] * (good - j) * (draws - j) / (j + 1) / (total - good - draws + j + 1))
    cut = max(int(k) + 1 - first, 0)
    return mp.fsum(terms[:cut]) / mp.fsum(terms), mp.fsum(terms[cut:]) / mp.fsum(terms)


LAWS = {
    "normal": Law(
        lambda x, mu, sigma: sp.exp(-(((x - mu) / sigma) ** 2) / 2) / sigma / sp.sqrt(2 * sp.pi),
        lambda x, mu, sigma: (mp.ncdf(x, mu, sigma), mp.ncdf(-x, -mu, sigma)),
        lambda mu, sigma: (-mp.inf, mu, sigma),
        lambda _, sigma: sigma > 0,
        "a standard deviation above 0",
    ),
    "t": Law(
        lambda x, n: (
            (1 + x**2 / n) ** (-(n + 1) / 2) / sp.sqrt(n) / sp.beta(n / 2, sp.S.Half, evaluate=False)
        ),
        student,
        lambda _: (-mp.inf, 0, 1),
        lambda n: n > 0,
        "degrees of freedom above 0",
    ),
    "chi2": Law(
        lambda x, n: (x / 2) ** (n / 2 - 1) * sp.exp(-x / 2) / 2 / sp.gamma(n / 2),
        lambda x, n: gamma(n / 2, x / 2),
        lambda n: (0, n, mp.sqrt(2 * n)),
        lambda n: n > 0,
        "degrees of freedom above 0",
    ),
    "f": Law(
        lambda x, m, n: (
            (m * x / n) ** (m / 2)
            * (1 + m * x / n) ** (-(m + n) / 2)
            / x
            / sp.beta(m / 2, n / 2, evaluate=False)
        ),
        lambda x, m, n: beta(m / 2, n / 2, m * x / (m * x + n), n / (m * x + n)),
        lambda m, n: (0, 1, mp.sqrt(2 / m + 2 / n)),
        lambda m, n: min(m, n) > 0,
        "degrees of freedom above 0",
    ),
    "exponential": Law(
        lambda x, rate: rate * sp.exp(-rate * x),
        lambda x, rate: (-mp.expm1(-rate * x), mp.exp(-rate * x)),
        lambda rate: (0, 1 / rate, 1 / rate),
        lambda rate: rate > 0,
        "a rate above 0",
    ),
    "binomial": Law(
        lambda k, n, p: sp.binomial(n, k) * p**k * (1 - p) ** (n - k),
        lambda k, n, p: beta(n - k, k + 1, 1 - p, p) if k < n else (1, 0),
        lambda n, p: (0, n * p, mp.sqrt(n)),
        lambda n, p: n.is_Integer and n > 0 and 0 < p < 1,
        "a whole number of trials, and a probability between 0 and 1",
        is_discrete=True,
    ),
    "poisson": Law(
        lambda k, mu: mu**k * sp.exp(-mu) / sp.factorial(k),
        lambda k, mu: gamma(k + 1, mu)[::-1],
        lambda mu: (0, mu, mp.sqrt(mu)),
        lambda mu: mu > 0,
        "a mean above 0",
        is_discrete=True,
    ),
    "geometric": Law(
        lambda k, p: (1 - p) ** (k - 1) * p,
        lambda k, p: (1 - (1 - p) ** k, (1 - p) ** k),
        lambda p: (1, 1 / p, 1 / p),
        lambda p: 0 < p < 1,
        "a probability between 0 and 1",
        is_discrete=True,
    ),
    "hypergeometric": Law(
        lambda k, total, good, n: (
            sp.binomial(good, k) * sp.binomial(total - good, n - k) / sp.binomial(total, n)
        ),
        urn,
        lambda total, good, n: (0, n * good / total, mp.sqrt(n)),
        lambda total, *parts: total.is_Integer and all(n.is_Integer and 0 < n <= total for n in parts),
        "whole numbers, of which the population is the largest",
        is_discrete=True,
    ),
}
MEANINGS = {
    "pdf": "the density at {x}",
    "cdf": "P(X <= {x})",
    "sf": "P(X > {x})",
    "inv": "the least x with P(X <= x) >= {x}",
}


def tails(law: Law, x: Number, *parameters: Expr) -> tuple[Number, Number]:
    numbers = [value_of(each) for each in parameters]
    if x < law.span(*numbers)[0] or mp.isinf(x):
        return (1, 0) if x == mp.inf else (0, 1)
    return law.tails(mp.floor(x) if law.is_discrete else x, *numbers)


def quantile(law: Law, p: Number, *parameters: Expr) -> Number:
    def is_reached(x: Number) -> bool:
        below, above = tails(law, x, *parameters)
        return bool(
            below >= p * (1 - 1e-15 * law.is_discrete)
            if p <= 0.5
            else above <= (1 - p) * (1 + 1e-15 * law.is_discrete)
        )

    _, middle, spread = law.span(*map(value_of, parameters))
    reach = next(
        r for n in range(400) if is_reached(middle + (r := spread * 2**n)) and not is_reached(middle - r)
    )
    low, high = mp.mpf(middle - reach), mp.mpf(middle + reach)
    for _ in range(400):
        if high - low > abs(high) * 1e-27:
            low, high = (low, (low + high) / 2) if is_reached((low + high) / 2) else ((low + high) / 2, high)
    return mp.floor(high) if law.is_discrete else mp.chop(high, spread * 1e-35 * (p == 0.5) + 1e-300)


def find(law: Law, kind: str, x: Expr, *parameters: Expr) -> Expr:
    if sp.Tuple(x, *parameters).free_symbols:
        if law is LAWS["normal"] and kind in ("cdf", "sf"):
            return sp.erfc((x - parameters[0]) / parameters[1] / sp.sqrt(2) * (1 if kind == "sf" else -1)) / 2
        if kind == "pdf":
            return law.density(x, *parameters)
        raise Refusal(
            "This needs numbers. For the x that has a probability, use the inverse, such as t_inv(p, df)."
        )
    x = sp.oo * sp.sign(x) if abs(x) >= ENDLESS else x
    if not law.is_valid(*parameters):
        raise Refusal(f"This needs {law.rule}. Check the order of the arguments.")
    if kind == "inv" and not 0 < x < 1:
        raise Refusal("The probability must be between 0 and 1. Check the order of the arguments.")
    if law.is_discrete and kind != "inv" and not x.is_Integer:
        raise Refusal(f"The count must be a whole number, not {x}. Check the order of the arguments.")
    with mp.workdps(DIGITS):
        least = law.span(*map(value_of, parameters))[0]
        if kind == "inv":
            found = quantile(law, value_of(x), *parameters)
            return sp.Integer(int(found)) if law.is_discrete or not found else sp.Float(found, DIGITS - 10)
        if kind == "pdf":
            return law.density(x, *parameters).replace(
                sp.beta, lambda a, b: sp.beta(a, b).evalf(DIGITS)
            ) * int(value_of(x) >= least)
        if law.is_discrete and x <= 60 and law is not LAWS["poisson"]:
            below = sp.Add(*(law.density(sp.S(k), *parameters) for k in range(least, x + 1)))
            return below if kind == "cdf" else 1 - below
        wanted, other = tails(law, value_of(x), *parameters)[:: 1 if kind == "cdf" else -1]
        small = min(wanted, other)
        nines = -int(mp.log10(small)) if small else 0  # digits that 1 - cdf would otherwise lose
        tail = sp.Float(small, DIGITS - 10 + min(nines, 1000)) if small else sp.S.Zero
        return tail if wanted <= other else 1 - tail


def mass(law: Law, x: Number, is_above: bool, *parameters: Expr) -> Number:
    """One tail again, from the density alone."""
    t = sp.Dummy()
    density, (least, middle, spread) = (
        function_of(law.density(t, *parameters), t),
        law.span(*map(value_of, parameters)),
    )
    if law.is_discrete:
        start, end = (
            (x + 1, max(x, middle) + 60 * spread + 60)
            if is_above
            else (max(least, middle - 60 * spread) if x > middle else least, x)
        )
        counts = range(max(int(start), least), int(end) + 1)
        return mp.fsum(filter(mp.isfinite, map(density, counts))) if len(counts) < MOST_TERMS else mp.nan
    start, end = (max(x, least), mp.inf) if is_above else (least, max(x, least))
    near = x if abs(x - middle) < 1e6 * spread else middle
    cuts = {
        centre + side * spread * far for centre in (middle, near) for side in (1, -1) for far in (0, 1, 8)
    }
    scale = density(x) if mp.isfinite(x) and x > least else 1  # mpmath's tolerance is absolute
    scale = scale if is_above == (x > middle) else 1
    return scale * mp.quad(
        lambda at: density(at) / scale, [start, *sorted(c for c in cuts if start < c < end), end]
    )


def check(law: Law, kind: str, result: Expr, x: Expr, *parameters: Expr) -> bool | None:
    if x.is_number and abs(x) >= ENDLESS:
        return bool(result == int(kind == ("cdf" if x > 0 else "sf")))
    values = next(samples(sp.Tuple(x, *parameters).free_symbols, 1))
    if values and law.is_discrete:
        return None
    result, x, *rest = (
        part.subs({name: sp.Rational(float(v)) for name, v in values.items()})
        for part in (result, x, *parameters)
    )
    with mp.workdps(DIGITS):
        got, at = value_of(result), value_of(x)
        if kind == "inv" and law.is_discrete:
            return bool(mass(law, got - 1, False, *rest) < at <= mass(law, got, False, *rest) * (1 + 1e-15))
        if kind == "pdf":
            side = at > law.span(*map(value_of, rest))[1]
            step = 1 if law.is_discrete else (abs(at) or 1) * mp.mpf("1e-18")
            expected = abs(tails(law, at, *rest)[side] - tails(law, at - step, *rest)[side]) / step
    with mp.workdps(22):
        if kind == "inv":
            got, expected = min(at, 1 - at), mass(law, got, at > 0.5, *rest)
        elif kind != "pdf":
            expected = mass(law, at, kind == "sf", *rest)
    return is_close(got, expected, 1e-11) or None


def row(name: str, law: Law, kind: str) -> Row:
    def note(x: Expr, *parameters: Expr) -> str:
        meaning = "P(X = {x})" if law.is_discrete and kind == "pdf" else MEANINGS[kind]
        given = ", ".join(f"{p.name} = {short(v)}" for p, v in zip(names, parameters, strict=True))
        counted = " X counts the trials, including the success." * (name == "geometric")
        return f"{name}_{kind} is {meaning.format(x=short(x))}, with {given}.{counted}"

    names = NAMED[f"{name}_{kind}"].parameters[1:]
    method = "the density compared with the cumulative probability"
    return Row(
        "formula " * (1 + len(names)), partial(find, law, kind), partial(check, law, kind), method, note
    )


def short(value: Expr) -> str:
    return format_decimal(value) or str(value)


ROWS = {f"{name}_{kind}": row(name, law, kind) for name, law in LAWS.items() for kind in MEANINGS}
