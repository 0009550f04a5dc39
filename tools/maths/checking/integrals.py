"""Estimates a definite integral numerically, or finds that it diverges.

Quadrature is only reliable where the integrand is smooth. So this module first finds the kinks, poles and
peaks, and then has `quadrature` integrate between them.
"""

from dataclasses import dataclass
from itertools import pairwise

import mpmath as mp
import sympy as sp

from ..reading.building import Expr
from .numbers import Number, Values, function_of, is_close, is_real, value_of
from .quadrature import TANH_SINH, integrate_interval, rough_magnitude
from .roots import Curve, find_sign_changes, is_among, make_grid, real_derivative

DIGITS = 24
BREAK_DIGITS = DIGITS + 30  # Quadrature comes very close to each break, so a break needs more digits.
MAX_BREAKS = 200


@dataclass(frozen=True)
class Estimate:
    """The numeric value of an integral or a sum.

    The value is infinite if it diverges in one direction, and nan if it diverges in both.
    """

    value: Number
    error: Number = 0


def estimate_integral(
    f: Expr,
    x: Expr,
    lower: Expr,
    upper: Expr,
    values: Values,
    rule: str = TANH_SINH,
    counts_start: bool = False,
) -> Estimate | None:
    """Estimate the integral of f, with `values` for its parameters. Return None if that cannot be done.

    An impulse (DiracDelta) adds the value that it is multiplied by. One that lies on a bound could count
    fully, by half or not at all, so there is then no estimate. The exception is `counts_start`, which counts
    an impulse on the lower bound fully, as the Laplace transform does.
    """
    placeholders = {impulse: sp.Dummy() for impulse in f.atoms(sp.DiracDelta)}
    f = f.xreplace(placeholders)
    from_impulses = mp.mpf(0)
    with mp.workdps(BREAK_DIGITS):
        start = value_of(lower, values)
        end = value_of(upper, values)
        for impulse, placeholder in placeholders.items():
            rate = impulse.args[0].diff(x)
            position = value_of(x - impulse.args[0] / rate, {**values, x: 0})
            is_simple = not rate.has(x) and len(impulse.args) == 1  # A second argument means a derivative.
            is_on_bound = position == end or (position == start and not counts_start)
            if not is_simple or start > end or is_on_bound:
                return None
            if start <= position < end:
                from_impulses += value_of(f.diff(placeholder) / abs(rate), {**values, x: position})

    without_impulses = sp.S(f.xreplace(dict.fromkeys(placeholders.values(), sp.S.Zero)))
    rest = estimate_without_impulses(without_impulses, x, lower, upper, values, rule)
    if rest is None:
        return None
    return Estimate(mp.fadd(rest.value, from_impulses, dps=DIGITS), rest.error)


def estimate_without_impulses(
    f: Expr, x: Expr, lower: Expr, upper: Expr, values: Values, rule: str
) -> Estimate | None:
    with mp.workdps(BREAK_DIGITS):
        start = value_of(lower, values)
        end = value_of(upper, values)
        if mp.im(start) or mp.im(end):
            return None
        direction = 1 if start <= end else -1
        intervals = list(pairwise(find_breaks(f, x, min(start, end), max(start, end), values)))

    curve = function_of(f, x, values)
    oscillates = any(wave.has(x) for wave in f.atoms(sp.sin, sp.cos))
    signs = find_divergences(curve, intervals, oscillates)
    if len(signs) == 2:
        return Estimate(mp.nan)
    if signs:
        return Estimate(mp.inf * direction * signs.pop())

    def integrate_all(parts: int) -> Number:
        return mp.fsum(integrate_interval(f, x, values, a, b, parts, rule) for a, b in intervals)

    # The intervals are divided in two different ways, and the difference between the totals is the error.
    with mp.workdps(DIGITS):
        first = integrate_all(parts=2)
        second = integrate_all(parts=3)
        magnitude = mp.fsum(rough_magnitude(curve, a, b) for a, b in intervals)
        error = abs(first - second) + magnitude * 1e-19
        if mp.isfinite(error) and (is_close(first, second, 1e-9) or error < magnitude * 1e-16):
            return Estimate(direction * second, error)
    return None


def list_singular_parts(f: Expr, x: Expr) -> list[Expr]:
    """Return the expressions at whose zeros f may have a kink, a jump or a pole, such as u for |u| or 1/u."""
    expressions = [call.args[0] for call in f.atoms(sp.Abs, sp.sign, sp.Heaviside, sp.log)]
    expressions += [power.base for power in f.atoms(sp.Pow) if not (power.exp.is_Integer and power.exp > 0)]
    expressions += [sp.cos(call.args[0]) for call in f.atoms(sp.tan, sp.sec)]
    expressions += [sp.sin(call.args[0]) for call in f.atoms(sp.cot, sp.csc)]
    # sin(pi*u) is zero wherever u is a whole number.
    expressions += [sp.sin(sp.pi * call.args[0]) for call in f.atoms(sp.floor, sp.ceiling)]
    expressions += [sp.sin(sp.pi * call.args[0] / call.args[1]) for call in f.atoms(sp.Mod)]
    expressions += [relation.lhs - relation.rhs for relation in f.atoms(sp.core.relational.Relational)]
    for call in f.atoms(sp.Max, sp.Min):
        expressions += [a - b for a, b in pairwise((*call.args, call.args[0]))]
    return [expr for expr in dict.fromkeys(expressions) if expr.has(x)]


def find_breaks(f: Expr, x: Expr, lower: Number, upper: Number, values: Values) -> list[Number]:
    """Return the sorted points at which to split an integral, with both bounds.

    They are the zeros of `list_singular_parts`, and the turning points of those and of any exponent,
    where f may have a narrow peak. Raises OverflowError if there are too many.
    """
    singular = list_singular_parts(f, x)
    exponents = [call.args[0] for call in f.atoms(sp.exp)]
    derivatives = [real_derivative(expr, x) for expr in singular + exponents]

    grid = make_grid(lower, upper)
    points = [bound for bound in (lower, upper) if mp.isfinite(bound)]
    for expr in singular + derivatives:
        if not expr.has(x) or expr.has(sp.Derivative):
            continue
        for point in find_sign_changes(function_of(expr, x, values), grid):
            if not is_among(point, points):
                points.append(point)
            if len(points) > MAX_BREAKS:
                raise OverflowError
    if not points:
        points.append(mp.mpf(0))  # Every interval needs at least one finite end.
    return sorted({lower, upper, *points})


def find_divergences(f: Curve, intervals: list[tuple[Number, Number]], oscillates: bool) -> set[int]:
    """Return the signs of the infinities that the integral reaches at the ends of the intervals."""
    signs = set()
    for start, end in intervals:
        for point, side in ((start, 1), (end, -1)):
            # An oscillating tail may converge however slowly it shrinks, so its size proves nothing.
            if mp.isfinite(point) or not oscillates:
                signs.add(divergence_sign(f, point, side))
    return signs - {0}


def divergence_sign(f: Curve, point: Number, side: int) -> int:
    """Return the sign of f if its integral diverges beside a point, and otherwise 0.

    It diverges if f is at least as large as 1/distance near a finite point, or as 1/x towards infinity.
    `side` is 1 to look to the right of the point, and -1 to look to the left.
    """
    areas = []  # These shrink as the point comes closer, unless the integral diverges.
    with mp.workdps(120):
        for exponent in (8, 11, 14, 17, 20, 23):
            step = mp.mpf(10) ** -exponent * mp.euler  # Euler's constant avoids round numbers.
            if mp.isfinite(point):
                areas.append(f(point + side * step * max(1, abs(point))) * step)
            else:
                areas.append(f(-side / step) / step)
    if not all(is_real(area) and area != 0 for area in areas):
        return 0
    ratios = [mp.re(later / earlier) for earlier, later in pairwise(areas)]
    # The stricter test of the last ratio tells 1/x^1.0001 from 1/x.
    if min(ratios) > 0.999 and ratios[-1] > 1 - 1e-9:
        return int(mp.sign(mp.re(areas[-1])))
    return 0


def matches_estimate(value: Number, expected: Estimate | None) -> bool | None:
    """Check a value against an estimate. A gap that is only somewhat above the error decides nothing."""
    if expected is None or mp.isnan(value):
        return None
    if not mp.isfinite(expected.value):
        return bool(value == expected.value)
    if mp.isinf(value):
        return None  # A slow divergence looks finite to quadrature.
    gap = abs(value - expected.value)
    if gap <= 100 * expected.error + abs(value) * 1e-14:
        return True
    if gap > 1e4 * expected.error + abs(value) * 1e-6:
        return False
    return None
