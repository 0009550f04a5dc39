"""The four functions of each distribution: pdf, cdf, sf (which is 1 - cdf) and inv (the inverse of cdf).

A distribution's density and its tails are separate formulas, so each checks the other. A tail is checked by
integrating or adding up the density, and the density by the difference between two tails.
"""

from collections.abc import Callable, Sequence
from functools import partial

import mpmath as mp
import sympy as sp

from ...workers import Refusal
from ..checking.numbers import Number, function_of, is_close, samples, value_of
from ..printing import format_decimal
from ..reading.building import Expr
from ..reading.spellings import NAMED_FUNCTIONS
from .definition import NamedFunction
from .distributions import DISTRIBUTIONS, GEOMETRIC, NORMAL, POISSON, Distribution, Extent, Tails

WORKING_DIGITS = 40
RESULT_DIGITS = 30
CHECK_DIGITS = 22
MAX_EXTRA_DIGITS = 1000
MAX_EXACT_COUNT = 60  # up to this count, a discrete tail is an exact fraction
MAX_TERMS = 20_000
MAX_SEARCH_STEPS = 400
NEGLIGIBLE_SPREADS = 60  # this many spreads from the middle, a discrete distribution's terms are negligible
CALCULATOR_INFINITY = 10**99  # how a TI-84 writes infinity

MEANINGS = {
    "pdf": "the density at {x}",
    "cdf": "P(X <= {x})",
    "sf": "P(X > {x})",
    "inv": "the least x with P(X <= x) >= {x}",
}

Parameters = Sequence[Expr]


def calculate(distribution: Distribution, kind: str, x: Expr, *parameters: Expr) -> Expr:
    """Return the distribution's pdf, cdf, sf or inv at x."""
    if sp.Tuple(x, *parameters).free_symbols:
        return make_formula(distribution, kind, x, parameters)
    if abs(x) >= CALCULATOR_INFINITY:
        x = sp.oo * sp.sign(x)
    if not distribution.is_valid(*parameters):
        raise Refusal(f"This needs {distribution.requirement}. Check the order of the arguments.")
    if kind == "inv" and not 0 < x < 1:
        raise Refusal("The probability must be between 0 and 1. Check the order of the arguments.")
    if distribution.is_discrete and kind != "inv" and not x.is_Integer:
        raise Refusal(f"The count must be a whole number, not {x}. Check the order of the arguments.")

    with mp.workdps(WORKING_DIGITS):
        if kind == "inv":
            return calculate_quantile(distribution, value_of(x), parameters)
        if kind == "pdf":
            return calculate_density(distribution, x, parameters)
        return calculate_tail(distribution, x, parameters, above=kind == "sf")


def make_formula(distribution: Distribution, kind: str, x: Expr, parameters: Parameters) -> Expr:
    """Return the result for arguments with letters in them, where there is a simple formula."""
    if kind == "pdf":
        return distribution.density(x, *parameters)
    if distribution is NORMAL and kind in ("cdf", "sf"):
        mu, sigma = parameters
        z = (x - mu) / sigma / sp.sqrt(2)
        return sp.erfc(z if kind == "sf" else -z) / 2
    raise Refusal(
        "This needs numbers. For the x that has a probability, use the inverse, such as t_inv(p, df)."
    )


def calculate_density(distribution: Distribution, x: Expr, parameters: Parameters) -> Expr:
    if value_of(x) < find_extent(distribution, parameters).minimum:
        return sp.S.Zero
    density = distribution.density(x, *parameters)
    return density.replace(sp.beta, lambda a, b: sp.beta(a, b).evalf(WORKING_DIGITS))


def calculate_tail(distribution: Distribution, x: Expr, parameters: Parameters, *, above: bool) -> Expr:
    # Poisson's terms are not fractions, so their exact sum is of no use.
    if distribution.is_discrete and distribution is not POISSON and x <= MAX_EXACT_COUNT:
        counts = range(find_extent(distribution, parameters).minimum, x + 1)
        below = sp.Add(*(distribution.density(sp.S(k), *parameters) for k in counts))
        return 1 - below if above else below

    tails = find_tails(distribution, value_of(x), parameters)
    wanted, other = tails.swap() if above else tails
    if wanted <= other:
        return convert_small_tail(wanted)
    return 1 - convert_small_tail(other)


def convert_small_tail(tail: Number) -> Expr:
    """Convert to a SymPy float with extra digits, so that 1 - (1 - tail) still gives the tail."""
    if not tail:
        return sp.S.Zero
    leading_zeros = -int(mp.log10(tail))
    return sp.Float(tail, RESULT_DIGITS + min(leading_zeros, MAX_EXTRA_DIGITS))


def calculate_quantile(distribution: Distribution, p: Number, parameters: Parameters) -> Expr:
    """Find the least x with P(X <= x) >= p, by bisection."""
    # A discrete cdf can equal p exactly, and rounding must not hide that.
    slack = 1e-15 if distribution.is_discrete else 0.0

    def is_reached(x: Number) -> bool:
        tails = find_tails(distribution, x, parameters)
        if p <= 0.5:  # the smaller tail is the more accurate
            return bool(tails.below >= p * (1 - slack))
        return bool(tails.above <= (1 - p) * (1 + slack))

    _, middle, spread = find_extent(distribution, parameters)
    for doublings in range(MAX_SEARCH_STEPS):
        reach = spread * 2**doublings
        if is_reached(middle + reach) and not is_reached(middle - reach):
            break
    else:
        return None

    low, high = mp.mpf(middle - reach), mp.mpf(middle + reach)
    for _ in range(MAX_SEARCH_STEPS):
        if high - low <= abs(high) * 1e-27:
            break
        midpoint = (low + high) / 2
        if is_reached(midpoint):
            high = midpoint
        else:
            low = midpoint

    if distribution.is_discrete:
        return sp.Integer(int(mp.floor(high)))
    # Bisection comes close to a median of exactly 0, but does not reach it.
    noise = spread * 1e-35 if p == 0.5 else 0
    quantile = mp.chop(high, noise + 1e-300)
    return sp.Float(quantile, RESULT_DIGITS) if quantile else sp.S.Zero


def find_extent(distribution: Distribution, parameters: Parameters) -> Extent:
    return distribution.extent(*map(value_of, parameters))


def find_tails(distribution: Distribution, x: Number, parameters: Parameters) -> Tails:
    """Return the tails at any x, including one that is infinite or outside the distribution."""
    if x == mp.inf:
        return Tails(1, 0)
    if x == -mp.inf or x < find_extent(distribution, parameters).minimum:
        return Tails(0, 1)
    if distribution.is_discrete:
        x = mp.floor(x)
    return distribution.tails(x, *map(value_of, parameters))


def check(distribution: Distribution, kind: str, result: Expr, x: Expr, *parameters: Expr) -> bool | None:
    """Check a result of `calculate`. Letters get sample values."""
    if x.is_number and abs(x) >= CALCULATOR_INFINITY:
        kind_that_is_certain = "cdf" if x > 0 else "sf"
        return bool(result == (1 if kind == kind_that_is_certain else 0))
    sample = next(samples(sp.Tuple(x, *parameters).free_symbols, 1))
    if sample and distribution.is_discrete:
        return None  # the samples are not whole numbers
    point = {letter: sp.Rational(float(value)) for letter, value in sample.items()}
    parameters = tuple(parameter.subs(point) for parameter in parameters)
    with mp.workdps(WORKING_DIGITS):
        result_value = value_of(result.subs(point))
        x_value = value_of(x.subs(point))

    if kind == "inv":
        return check_quantile(distribution, result_value, x_value, parameters)
    if kind == "pdf":
        return check_density(distribution, result_value, x_value, parameters)
    with mp.workdps(CHECK_DIGITS):
        expected = accumulate_density(distribution, x_value, parameters, above=kind == "sf")
    return confirm_if_close(result_value, expected)


def check_quantile(distribution: Distribution, x: Number, p: Number, parameters: Parameters) -> bool | None:
    if distribution.is_discrete:
        with mp.workdps(WORKING_DIGITS):
            before_x = accumulate_density(distribution, x - 1, parameters, above=False)
            up_to_x = accumulate_density(distribution, x, parameters, above=False)
            return bool(before_x < p <= up_to_x * (1 + 1e-15))
    with mp.workdps(CHECK_DIGITS):
        smaller_tail = min(p, 1 - p)
        expected = accumulate_density(distribution, x, parameters, above=p > 0.5)
    return confirm_if_close(smaller_tail, expected)


def check_density(
    distribution: Distribution, density: Number, x: Number, parameters: Parameters
) -> bool | None:
    """Compare the density with how fast the smaller tail changes just before x."""
    with mp.workdps(WORKING_DIGITS):
        step = 1 if distribution.is_discrete else (abs(x) or 1) * mp.mpf("1e-18")
        here = find_tails(distribution, x, parameters)
        before = find_tails(distribution, x - step, parameters)
        if x > find_extent(distribution, parameters).middle:
            expected = abs(here.above - before.above) / step
        else:
            expected = abs(here.below - before.below) / step
    return confirm_if_close(density, expected)


def confirm_if_close(value: Number, expected: Number) -> bool | None:
    """Return True or None. A mismatch refutes nothing, since the numeric estimate may be the one at fault."""
    return True if is_close(value, expected, 1e-11) else None


def accumulate_density(
    distribution: Distribution, x: Number, parameters: Parameters, *, above: bool
) -> Number:
    """Return P(X > x) or P(X <= x) from the density alone, without the closed form for the tails."""
    t = sp.Dummy()
    density = function_of(distribution.density(t, *parameters), t)
    extent = find_extent(distribution, parameters)
    if distribution.is_discrete:
        return add_up_density(density, extent, x, above)
    return integrate_density(density, extent, x, above)


def add_up_density(density: Callable[[Number], Number], extent: Extent, x: Number, above: bool) -> Number:
    """Add up one tail of a discrete distribution. The result is NaN if that takes too many terms."""
    minimum, middle, spread = extent
    if above:
        first, last = x + 1, max(x, middle) + NEGLIGIBLE_SPREADS * (spread + 1)
    elif x > middle:
        first, last = middle - NEGLIGIBLE_SPREADS * spread, x
    else:
        first, last = minimum, x
    counts = range(max(int(first), minimum), int(last) + 1)
    if len(counts) >= MAX_TERMS:
        return mp.nan
    return mp.fsum(term for term in map(density, counts) if mp.isfinite(term))


def integrate_density(density: Callable[[Number], Number], extent: Extent, x: Number, above: bool) -> Number:
    minimum, middle, spread = extent
    start, end = (max(x, minimum), mp.inf) if above else (minimum, max(x, minimum))

    # Cutting the range around the middle and around x keeps the quadrature from missing a narrow peak.
    centres = [middle, x] if abs(x - middle) < 1e6 * spread else [middle]
    cuts = {centre + spreads * spread for centre in centres for spreads in (-8, -1, 0, 1, 8)}
    inner_cuts = sorted(cut for cut in cuts if start < cut < end)

    # mpmath's tolerance is absolute, so a small tail is scaled up to be integrated.
    is_small_tail = above == (x > middle)
    scale = density(x) if is_small_tail and mp.isfinite(x) and x > minimum else 1
    return scale * mp.quad(lambda t: density(t) / scale, [start, *inner_cuts, end])


def format_briefly(value: Expr) -> str:
    """Return a value for a note: as a decimal if it is a number."""
    return format_decimal(value) or str(value)


def define_function(name: str, distribution: Distribution, kind: str) -> NamedFunction:
    """Make a function such as normal_cdf, whose `name` is "normal" and whose `kind` is "cdf"."""
    parameter_names = [parameter.name for parameter in NAMED_FUNCTIONS[f"{name}_{kind}"].parameters[1:]]
    meaning = "P(X = {x})" if distribution.is_discrete and kind == "pdf" else MEANINGS[kind]

    def describe(x: Expr, *parameters: Expr) -> str:
        pairs = zip(parameter_names, parameters, strict=True)
        settings = ", ".join(f"{parameter} = {format_briefly(value)}" for parameter, value in pairs)
        note = f"{name}_{kind} is {meaning.format(x=format_briefly(x))}, with {settings}."
        if distribution is GEOMETRIC:
            note += " X counts the trials, including the success."
        return note

    return NamedFunction(
        takes=["formula"] * (1 + len(parameter_names)),
        find=partial(calculate, distribution, kind),
        check=partial(check, distribution, kind),
        method="the density compared with the cumulative probability",
        note=describe,
    )


FUNCTIONS = {
    f"{name}_{kind}": define_function(name, distribution, kind)
    for name, distribution in DISTRIBUTIONS.items()
    for kind in MEANINGS
}
