"""Laplace and Fourier transforms, and Fourier series. Each is checked by numeric integration."""

from functools import cache, partial

import mpmath as mp
import sympy as sp

from ..answers import call_assuming, try_simplify
from ..checking import integrals
from ..checking.numbers import Number, all_agree, function_of, samples, value_of
from ..reading.building import Expr
from .arguments import choose_variable
from .definition import NamedFunction

S, T = sp.symbols("s t")
# The integral of a Laplace transform converges only when s is large enough, so several values are tried.
VALUES_OF_S = (0.7, 3.3, 13.7, 101.3)
COMPARISONS_WANTED = 2
BY_INTEGRAL = "the defining integral, by quadrature"
ONE_SIDED = "This is the one-sided transform, for t > 0."


def find_laplace(f: Expr, t: Expr | None, s: Expr | None, _noconds: int | None) -> Expr:
    """Return the transform, or None if `f` already contains s. SymPy's `noconds` is accepted and ignored."""
    t = choose_variable(f, t, T)
    s = s or S
    if f.has(s):
        return None
    transform = partial(sp.laplace_transform, noconds=True)
    return try_simplify(call_assuming(transform, f, t, s, symbols=f.free_symbols - {t, s}, positive=True))


def is_laplace(result: Expr, f: Expr, t: Expr | None, s: Expr | None, _noconds: int | None) -> bool | None:
    return is_laplace_pair(f, result, choose_variable(f, t, T), s or S)


def find_inverse_laplace(f: Expr, s: Expr | None, t: Expr | None) -> Expr:
    """Return the inverse transform, or None if `f` already contains t."""
    s = choose_variable(f, s, S)
    t = t or T
    if f.has(t):
        return None
    result = call_assuming(
        sp.inverse_laplace_transform, f, s, t, symbols=f.free_symbols - {s, t}, positive=True
    )
    return result.subs(sp.Heaviside(t), 1)


def is_inverse_laplace(result: Expr, f: Expr, s: Expr | None, t: Expr | None) -> bool | None:
    return is_laplace_pair(result, f, t or T, choose_variable(f, s, S))


def is_laplace_pair(f: Expr, transform: Expr, t: Expr, s: Expr) -> bool | None:
    """Compare a transform with the integral of f*exp(-s*t), at values of s where that converges."""
    parameters = next(samples((f.free_symbols | transform.free_symbols) - {s, t}, 1))
    outcomes = []
    for value_of_s in VALUES_OF_S:
        point = parameters | {s: mp.mpf(value_of_s)}
        expected = integrals.estimate_integral(
            f * sp.exp(-s * t), t, sp.S.Zero, sp.oo, point, counts_start=True
        )
        if expected and mp.isfinite(expected.value):
            with mp.workdps(50):
                outcomes.append(integrals.matches_estimate(value_of(transform, point), expected))
        if len(outcomes) == COMPARISONS_WANTED:
            break
    return all_agree(outcomes)


def find_fourier_transform(f: Expr, x: Expr, k: Expr) -> Expr:
    result = call_assuming(sp.fourier_transform, f, x, k, symbols=f.free_symbols - {x}, positive=True)
    # An even function has an even transform, but SymPy may give only its half for k > 0.
    if f.subs(x, -x) == f and result.subs(k, -k) != result:
        return result.subs(k, abs(k))
    return result


def is_fourier_transform(result: Expr, f: Expr, x: Expr, k: Expr) -> bool | None:
    point = next(samples((f.free_symbols - {x}) | {k}, 1))
    point[k] /= 8  # a slow wave is easier to integrate
    phase = 2 * sp.pi * k * x
    even = integrals.estimate_integral(f * sp.cos(phase), x, -sp.oo, sp.oo, point)
    odd = integrals.estimate_integral(f * sp.sin(phase), x, -sp.oo, sp.oo, point)
    if even is None or odd is None:
        return None
    with mp.workdps(40):
        outcomes = []
        for sign in (1, -1):  # The same two integrals give the transform at k and at -k.
            expected = integrals.Estimate(even.value - sign * 1j * odd.value, even.error + odd.error)
            found = value_of(result, point | {k: sign * point[k]})
            outcomes.append(integrals.matches_estimate(found, expected))
        return all_agree(outcomes, fewest=2)


def describe_fourier_kernel(_f: Expr, x: Expr, k: Expr) -> str:
    return f"The kernel is exp(-2*pi*I*{k}*{x}), as in SymPy."


def list_waves(interval: list[Expr], harmonics: int) -> list[Expr]:
    """Return 1, and then the cosine and sine of each harmonic. The interval is [x, start, end]."""
    x, start, end = interval
    waves = [sp.S.One]
    for k in range(1, harmonics + 1):
        phase = 2 * sp.pi * k * x / (end - start)
        waves += [sp.cos(phase), sp.sin(phase)]
    return waves


def find_fourier_series(f: Expr, interval: list[Expr], harmonics: int) -> Expr:
    x, start, end = interval
    terms = []
    for wave in list_waves(interval, harmonics):
        weight = 1 if wave == 1 else 2
        coefficient = sp.integrate(f * wave, (x, start, end)) * weight / (end - start)
        terms.append(sp.factor(coefficient) * wave)
    return sp.Add(*terms)


def is_fourier_series(result: Expr, f: Expr, interval: list[Expr], harmonics: int) -> bool:
    """Check that the remainder, f minus the series, is orthogonal to each wave of the series."""
    x, start, end = interval
    point = next(samples(sp.Tuple(f, *interval).free_symbols, 1))
    with mp.workdps(20):
        breaks = integrals.find_breaks(f, x, value_of(start, point), value_of(end, point), point)
        # Every wave's integral needs the remainder at the same places. Uncached, the check runs out of time.
        remainder = cache(function_of(f - result, x, point))
        size = mp.quad(function_of(abs(f), x, point), breaks, maxdegree=3)

        def integrate_against_remainder(wave: Expr) -> Number:
            numeric_wave = function_of(wave, x, point)
            return mp.quad(lambda t: remainder(t) * numeric_wave(t), breaks)

        waves = list_waves(interval, harmonics)
        return all(abs(integrate_against_remainder(wave)) <= 1e-12 * size for wave in waves)


FUNCTIONS = {
    "laplace": NamedFunction(
        takes=["formula", "symbol", "symbol", "integer"],
        find=find_laplace,
        check=is_laplace,
        method=BY_INTEGRAL,
        note=ONE_SIDED,
        parameters=lambda f, t, _s, _noconds: f.free_symbols - {choose_variable(f, t, T)},
    ),
    "inverse_laplace": NamedFunction(
        takes=["formula", "symbol", "symbol"],
        find=find_inverse_laplace,
        check=is_inverse_laplace,
        method=BY_INTEGRAL,
        note=ONE_SIDED,
        parameters=lambda f, s, _t: f.free_symbols - {choose_variable(f, s, S)},
    ),
    "fourier_transform": NamedFunction(
        takes=["formula", "symbol", "symbol"],
        find=find_fourier_transform,
        check=is_fourier_transform,
        method=BY_INTEGRAL,
        note=describe_fourier_kernel,
        parameters=lambda f, x, _k: f.free_symbols - {x},
    ),
    "fourier_series": NamedFunction(
        takes=["formula", "list", "positive_integer"],
        find=find_fourier_series,
        check=is_fourier_series,
        method="each coefficient, by quadrature",
        note=lambda _f, _interval, harmonics: f"Harmonics above number {harmonics} are left out.",
    ),
}
