"""Definite integrals by quadrature.

Quadrature is only sound between kinks, poles and peaks, so those are found first. An oscillating tail is
summed half a wave at a time.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import mpmath as mp
import sympy as sp
from sympy.simplify.fu import TR8

from ..reading.building import Expr
from .numbers import Number, Values, function_of, is_close, is_real, or_nan, value_of
from .roots import Curve, bisect, crossings, grid, is_among, slope

DIGITS = 24
MOST_BREAKS = 200
WAVES = 32
EDGE = 1e-28  # about as close to an end as the nodes come


@dataclass(frozen=True)
class Estimate:
    value: Number  # infinite if the integral diverges one way, and nan if both ways
    error: Number = 0


def switches(f: Expr, x: Expr) -> list[Expr]:
    """Expressions whose zeros are where f may have a kink, a jump or a pole."""
    parts = [part.args[0] for part in f.atoms(sp.Abs, sp.sign, sp.Heaviside, sp.log)]
    parts += [part.base for part in f.atoms(sp.Pow) if not (part.exp.is_Integer and part.exp > 0)]
    parts += [sp.cos(part.args[0]) for part in f.atoms(sp.tan, sp.sec)]
    parts += [sp.sin(part.args[0]) for part in f.atoms(sp.cot, sp.csc)]
    parts += [sp.sin(sp.pi * part.args[0]) for part in f.atoms(sp.floor, sp.ceiling)]
    parts += [sp.sin(sp.pi * part.args[0] / part.args[1]) for part in f.atoms(sp.Mod)]
    parts += [part.lhs - part.rhs for part in f.atoms(sp.core.relational.Relational)]
    parts += [a - b for part in f.atoms(sp.Max, sp.Min) for a, b in pairwise((*part.args, part.args[0]))]
    return [part for part in dict.fromkeys(parts) if part.has(x)]


def breaks(f: Expr, x: Expr, lower: Number, upper: Number, values: Values) -> list[Number]:
    """The ends, and between them the zeros and turning points of the switches and of any exponent."""
    parts = switches(f, x)
    turning = [slope(part, x) for part in (*parts, *(power.args[0] for power in f.atoms(sp.exp)))]
    points, found = grid(lower, upper), [end for end in (lower, upper) if mp.isfinite(end)]
    for part in (*parts, *turning):
        if part.has(x) and not part.has(sp.Derivative):
            for point in crossings(function_of(part, x, values), points):
                found += [] if is_among(point, found) else [point]
                if len(found) > MOST_BREAKS:
                    raise OverflowError
    return sorted({lower, upper, *(found or [mp.mpf(0)])})


def divergence(f: Curve, point: Number, side: int) -> int:
    """The sign of an integrand that is at least as large as 1/distance beside a point, or else 0."""
    with mp.workdps(120):
        steps = [mp.mpf(10) ** -power * mp.euler for power in (8, 11, 14, 17, 20, 23)]
        sizes = [
            f(point + side * step * max(1, abs(point))) * step
            if mp.isfinite(point)
            else f(-side / step) / step
            for step in steps
        ]
    if not all(is_real(size) and size for size in sizes):
        return 0
    ratios = [mp.re(b / a) for a, b in pairwise(sizes)]  # the last one tells 1/x^1.0001 from 1/x
    return int(mp.sign(mp.re(sizes[-1]))) if min(ratios) > 0.999 and ratios[-1] > 1 - 1e-9 else 0


def estimate(
    f: Expr,
    x: Expr,
    lower: Expr,
    upper: Expr,
    values: Values,
    rule: str = "tanh-sinh",
    counts_start: bool = False,
) -> Estimate | None:
    """An impulse adds the value beside it. At an end it may count for all, half or nothing."""
    impulses = {delta: sp.Dummy() for delta in f.atoms(sp.DiracDelta)}
    f, added = f.xreplace(impulses), mp.mpf(0)
    with mp.workdps(DIGITS + 30):
        a, b = value_of(lower, values), value_of(upper, values)
        for delta, name in impulses.items():
            rate = delta.args[0].diff(x)
            place = value_of(x - delta.args[0] / rate, {**values, x: 0})
            if rate.has(x) or delta.args[1:] or a > b or place == b or (place == a and not counts_start):
                return None
            added += value_of(f.diff(name) / abs(rate), {**values, x: place}) if a <= place < b else 0
    smooth = sp.S(f.xreplace(dict.fromkeys(impulses.values(), sp.S.Zero)))
    rest = smooth_estimate(smooth, x, lower, upper, values, rule)
    return rest and Estimate(mp.fadd(rest.value, added, dps=DIGITS), rest.error)


def smooth_estimate(f: Expr, x: Expr, lower: Expr, upper: Expr, values: Values, rule: str) -> Estimate | None:
    with mp.workdps(DIGITS + 30):
        a, b = value_of(lower, values), value_of(upper, values)
        if mp.im(a) or mp.im(b):
            return None
        direction = 1 if a <= b else -1
        points = breaks(f, x, min(a, b), max(a, b), values)
    curve = function_of(f, x, values)
    waves = [part for part in f.atoms(sp.sin, sp.cos) if part.has(x)]
    ends = [(end, side) for pair in pairwise(points) for end, side in zip(pair, (1, -1), strict=True)]
    signs = {divergence(curve, end, side) for end, side in ends if mp.isfinite(end) or not waves} - {0}
    if signs:
        return Estimate(mp.inf * direction * signs.pop() if len(signs) == 1 else mp.nan)
    with mp.workdps(DIGITS):
        first, second = (
            mp.fsum(piece(f, x, values, *pair, cuts, rule) for pair in pairwise(points)) for cuts in (2, 3)
        )
        size = mp.fsum(magnitude(curve, *pair) for pair in pairwise(points))
        error = abs(first - second) + size * 1e-19
        is_settled = mp.isfinite(error) and (is_close(first, second, 1e-9) or error < size * 1e-16)
        return Estimate(direction * second, error) if is_settled else None


def magnitude(f: Curve, a: Number, b: Number) -> Number:
    """Roughly the integral of |f|, as a scale for rounding errors."""
    if mp.isinf(a) or mp.isinf(b):
        a, b = (b - 4, b) if mp.isinf(a) else (a, a + 4)
    sizes = [abs(f(a + (b - a) * (step + 0.382) / 16)) for step in range(16)]
    shares = [mp.mpf(10) ** -power for power in (3, 6, 9)]  # a narrow peak is always at an end
    sizes += [
        abs(f(end + (other - end) * share)) * share for end, other in ((a, b), (b, a)) for share in shares
    ]
    return mp.fsum(filter(mp.isfinite, sizes)) * (b - a) / 16


def piece(f: Expr, x: Expr, values: Values, a: Number, b: Number, cuts: int, rule: str) -> Number:
    if mp.isinf(a):
        return piece(f.subs(x, -x), x, values, -b, mp.inf, cuts, rule)
    curve = function_of(f, x, values)
    if mp.isfinite(b):
        turns = sum(
            abs(function_of(wave.args[0], x, values)(b) - function_of(wave.args[0], x, values)(a))
            for wave in f.atoms(sp.sin, sp.cos)
        )
        count = cuts + (int(min(turns / 10, 200)) if mp.isfinite(turns) else 0)
        inner = [a + (b - a) * (mp.mpf(step) / count) ** 1.1 for step in range(1, count)]
        return quadrature(curve, [a, *inner, b], rule)
    start = a + cuts
    return quadrature(curve, [a, start], rule) + mp.fsum(
        tail(term, x, values, start, rule) for term in separate_waves(f)
    )


def quadrature(f: Curve, points: list[Number], rule: str) -> Number:
    scale = mp.fsum(magnitude(f, *pair) for pair in pairwise(points)) or 1  # mpmath's tolerance is absolute
    total = mp.mpf(0)
    for a, b in pairwise(points):
        # Nodes stop short of an end, so what lies beyond them has to be too small to matter.
        for power in (1, 4) if rule == "tanh-sinh" else (4,):
            g = partial(on_unit_interval, f, a, b, power, scale)
            if all(abs(g(t)) * EDGE < 1e-15 for t in (EDGE, mp.fsub(1, EDGE, exact=True))):
                total += mp.quad(g, [0, 1], method=rule, maxdegree=7 if rule == "tanh-sinh" else 5)
                break
        else:
            return mp.nan
    return scale * total


def on_unit_interval(f: Curve, a: Number, b: Number, power: int, scale: Number, t: Number) -> Number:
    """The integrand after a change of variable. A higher power flattens a singularity at either end."""
    if not 0 < t < 1:
        return 0
    with mp.extraprec(30 - (power + 1) * mp.mag(min(t, 1 - t))):  # (1 - cos(x))/x^2 loses its digits near 0
        odds = (t / (1 - t)) ** power
        rate = power * odds / (t * (1 - t))
        if mp.isinf(b):
            return f(a + (1 + abs(a)) * odds) * (1 + abs(a)) * rate / scale
        return f(a + (b - a) * odds / (1 + odds)) * (b - a) * rate / (1 + odds) ** 2 / scale


def separate_waves(f: Expr) -> list[Expr]:
    """The integrand as a sum of terms with one sine or cosine each, and one term with none."""
    if not f.has(sp.sin, sp.cos):
        return [f]
    for _ in range(3):
        f = sp.expand_mul(TR8(sp.expand_multinomial(f)))
    terms = sp.Add.make_args(f)
    return [
        *(t for t in terms if t.has(sp.sin, sp.cos)),
        sp.Add(*(t for t in terms if not t.has(sp.sin, sp.cos))),
    ]


def tail(term: Expr, x: Expr, values: Values, start: Number, rule: str) -> Number:
    curve = function_of(term, x, values)
    waves = [part for part in sp.Mul.make_args(term) if isinstance(part, sp.sin | sp.cos) and part.has(x)]
    phase = function_of(waves[0].args[0], x, values) if waves else None
    if not phase or not abs(phase((1 + abs(start)) * 1e6)) > abs(phase(start)) + 100:
        return quadrature(curve, [start, start + 10, start + 300, mp.inf], rule)
    size = function_of(term / waves[0] / waves[0].args[0].diff(x), x, values)
    if not abs(size(mp.mpf(10) ** 30)) <= abs(size(mp.mpf(10) ** 10)) / 10:
        return mp.nan  # the waves do not die down
    edges = [start]
    for _ in range(WAVES):
        edges.append(half_a_wave_on(phase, edges[-1]))
    sums = [mp.mpf(0)]
    for pair in pairwise(edges):
        sums.append(sums[-1] + mp.quad(curve, pair, method="gauss-legendre", maxdegree=4))
    sums = sums[WAVES // 4 :]
    while len(sums) > 1:  # Euler's transform: the partial sums swing about the answer
        sums = [(a + b) / 2 for a, b in pairwise(sums)]
    return sums[0]


def half_a_wave_on(phase: Callable[[Number], Number], start: Number) -> Number:
    def remaining(at: Number) -> Number:
        return abs(phase(at) - phase(start)) - mp.pi

    step = next(step for power in range(-20, 200) if remaining(start + (step := mp.mpf(2) ** power)) > 0)
    found = or_nan(lambda: mp.findroot(remaining, (start + step / 2, start + step), solver="anderson"))
    return found if mp.isfinite(found) else bisect(remaining, start, start + step)


def is_near(value: Number, expected: Estimate | None) -> bool | None:
    if expected is None or mp.isnan(value):
        return None
    if not mp.isfinite(expected.value):
        return bool(value == expected.value)
    if mp.isinf(value):
        return None  # a slow divergence looks finite to quadrature
    gap = abs(value - expected.value)
    if gap <= 100 * expected.error + abs(value) * 1e-14:
        return True
    return False if gap > 1e4 * expected.error + abs(value) * 1e-6 else None
