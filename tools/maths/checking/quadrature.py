"""Integrates numerically over one interval, inside which the integrand is smooth.

The integrand may be singular at the ends, and one end may be infinite. A result is nan if it is not reliable.
"""

from functools import partial
from itertools import pairwise

import mpmath as mp
import sympy as sp
from sympy.simplify.fu import TR8 as products_to_sums

from ..reading.building import Expr
from .numbers import Number, Values, compute_or_nan, function_of
from .roots import GRID_OFFSET, Curve, bisect

# The names of mpmath's two quadrature rules.
TANH_SINH = "tanh-sinh"
GAUSS_LEGENDRE = "gauss-legendre"

NODE_GAP = 1e-28  # about how close a rule's nodes come to the ends of [0, 1]
MAGNITUDE_SAMPLES = 16
RADIANS_PER_PART = 10  # An oscillating integrand gets one more part each time its phase moves this far.
MAX_EXTRA_PARTS = 200
TAIL_HALF_WAVES = 32


def integrate_interval(
    f: Expr, x: Expr, values: Values, a: Number, b: Number, parts: int, rule: str
) -> Number:
    """Integrate f from a to b. Each value of `parts` divides the interval at different points."""
    if mp.isinf(a):
        return integrate_interval(f.subs(x, -x), x, values, -b, mp.inf, parts, rule)
    curve = function_of(f, x, values)
    if mp.isinf(b):
        tail_start = a + parts
        head = integrate_between(curve, [a, tail_start], rule)
        return head + mp.fsum(integrate_tail(term, x, values, tail_start, rule) for term in separate_waves(f))

    phases = [function_of(wave.args[0], x, values) for wave in f.atoms(sp.sin, sp.cos)]
    radians = sum(abs(phase(b) - phase(a)) for phase in phases)
    if mp.isfinite(radians):
        parts += int(min(radians / RADIANS_PER_PART, MAX_EXTRA_PARTS))
    # The exponent makes the parts unequal, so that they do not end on special points such as the middle.
    inner = [a + (b - a) * (mp.mpf(step) / parts) ** 1.1 for step in range(1, parts)]
    return integrate_between(curve, [a, *inner, b], rule)


def rough_magnitude(f: Curve, a: Number, b: Number) -> Number:
    """Return roughly the integral of |f|, as a scale for rounding errors."""
    if mp.isinf(a):
        a = b - 4
    elif mp.isinf(b):
        b = a + 4
    sizes = [
        abs(f(a + (b - a) * (step + GRID_OFFSET) / MAGNITUDE_SAMPLES)) for step in range(MAGNITUDE_SAMPLES)
    ]
    # Integrals are split at their peaks, so a narrow peak is always at an end.
    for end, other_end in ((a, b), (b, a)):
        for exponent in (3, 6, 9):
            share = mp.mpf(10) ** -exponent
            sizes.append(abs(f(end + (other_end - end) * share)) * share)
    return mp.fsum(size for size in sizes if mp.isfinite(size)) * (b - a) / MAGNITUDE_SAMPLES


def integrate_between(f: Curve, points: list[Number], rule: str) -> Number:
    """Apply a rule between each point and the next, and add up the results."""
    # mpmath's tolerance is absolute, so the integrand is scaled to a size of about 1.
    scale = mp.fsum(rough_magnitude(f, a, b) for a, b in pairwise(points)) or 1
    powers = (1, 4) if rule == TANH_SINH else (4,)
    max_degree = 7 if rule == TANH_SINH else 5
    total = mp.mpf(0)
    for a, b in pairwise(points):
        for power in powers:
            integrand = partial(on_unit_interval, f, a, b, power, scale)
            if has_negligible_ends(integrand):
                total += mp.quad(integrand, [0, 1], method=rule, maxdegree=max_degree)
                break
        else:
            return mp.nan
    return scale * total


def has_negligible_ends(f: Curve) -> bool:
    """Whether the area between the outermost nodes and the ends of [0, 1] is too small to matter."""
    outermost = (NODE_GAP, mp.fsub(1, NODE_GAP, exact=True))
    return all(abs(f(t)) * NODE_GAP < 1e-15 for t in outermost)


def on_unit_interval(f: Curve, a: Number, b: Number, power: int, scale: Number, t: Number) -> Number:
    """Return the integrand at t, after a change of variable that maps [0, 1] to [a, b].

    A higher `power` flattens a singularity at either end.
    """
    if not 0 < t < 1:
        return 0
    # Precision is added near the ends, where an integrand such as (1 - cos(x))/x^2 loses its digits.
    with mp.extraprec(30 - (power + 1) * mp.mag(min(t, 1 - t))):
        u = (t / (1 - t)) ** power  # runs from 0 to infinity
        du_dt = power * u / (t * (1 - t))
        if mp.isinf(b):
            return f(a + (1 + abs(a)) * u) * (1 + abs(a)) * du_dt / scale
        return f(a + (b - a) * u / (1 + u)) * (b - a) * du_dt / (1 + u) ** 2 / scale


def separate_waves(f: Expr) -> list[Expr]:
    """Split f into terms that have one sine or cosine each, and one last term that has none."""
    if not f.has(sp.sin, sp.cos):
        return [f]
    for _ in range(3):  # One pass may leave new products of sines and cosines.
        f = sp.expand_mul(products_to_sums(sp.expand_multinomial(f)))
    terms = sp.Add.make_args(f)
    waves = [term for term in terms if term.has(sp.sin, sp.cos)]
    others = [term for term in terms if not term.has(sp.sin, sp.cos)]
    return [*waves, sp.Add(*others)]


def integrate_tail(term: Expr, x: Expr, values: Values, start: Number, rule: str) -> Number:
    """Integrate one term from `separate_waves`, from `start` to infinity."""
    curve = function_of(term, x, values)
    factors = sp.Mul.make_args(term)
    waves = [factor for factor in factors if isinstance(factor, sp.sin | sp.cos) and factor.has(x)]
    if waves:
        wave = waves[0]
        phase = function_of(wave.args[0], x, values)
        far_away = (1 + abs(start)) * 1e6
        keeps_oscillating = abs(phase(far_away)) > abs(phase(start)) + 100  # sin(1/x) does not
        if keeps_oscillating:
            wave_area = function_of(term / wave / wave.args[0].diff(x), x, values)
            dies_down = abs(wave_area(mp.mpf(10) ** 30)) <= abs(wave_area(mp.mpf(10) ** 10)) / 10
            return sum_half_waves(curve, phase, start) if dies_down else mp.nan
    return integrate_between(curve, [start, start + 10, start + 300, mp.inf], rule)


def sum_half_waves(f: Curve, phase: Curve, start: Number) -> Number:
    """Integrate an oscillating tail half a wave at a time, and extrapolate the partial sums."""
    partial_sums = [mp.mpf(0)]
    for _ in range(TAIL_HALF_WAVES):
        end = find_end_of_half_wave(phase, start)
        partial_sums.append(partial_sums[-1] + mp.quad(f, (start, end), method=GAUSS_LEGENDRE, maxdegree=4))
        start = end
    # Euler's transform: the partial sums lie above and below the answer in turn, so averages approach it.
    averages = partial_sums[TAIL_HALF_WAVES // 4 :]
    while len(averages) > 1:
        averages = [(a + b) / 2 for a, b in pairwise(averages)]
    return averages[0]


def find_end_of_half_wave(phase: Curve, start: Number) -> Number:
    """Return the point after `start` at which the phase has moved by pi."""

    def overshoot(point: Number) -> Number:
        return abs(phase(point) - phase(start)) - mp.pi

    for exponent in range(-20, 200):
        step = mp.mpf(2) ** exponent
        if overshoot(start + step) > 0:
            end = compute_or_nan(
                partial(mp.findroot, overshoot, (start + step / 2, start + step), solver="anderson")
            )
            return end if mp.isfinite(end) else bisect(overshoot, start, start + step)
    raise ArithmeticError("The phase stops moving.")
