"""Checks of solutions: putting them back in, and searching for others numerically."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise

import mpmath as mp
import sympy as sp

from ..reading.building import Expr
from .numbers import (
    Number,
    Values,
    agree,
    all_agree,
    compiled,
    function_of,
    is_real,
    or_nan,
    samples,
    value_of,
)

Curve = Callable[[Number], Number]

STEPS = 400


def satisfies(solution: Sequence[Expr], equations: Sequence[Expr], unknowns: Sequence[Expr]) -> bool | None:
    """Whether every expression is zero. With parameters, it need only be so for some of their values."""
    parameters = set().union(*(part.free_symbols for part in (*equations, *solution))) - {
        unknown for unknown, value in zip(unknowns, solution, strict=True) if unknown != value
    }

    def residual(equation: Expr, values: Values, nudge: float = 0) -> tuple[Number, Number]:
        at = {
            x: value_of(root, values) * (1 + mp.mpf(nudge))
            for x, root in zip(unknowns, solution, strict=True)
        }
        return value_of(equation, {**values, **at}), 0

    def holds(equation: Expr, values: Values) -> bool | None:
        if not any(part.has(sp.Float) for part in (*solution, equation)):
            return agree(partial(residual, equation, values))
        with mp.workdps(60):  # a rounded root must do far better than a point just beside it
            here, beside = (abs(residual(equation, values, nudge)[0]) for nudge in (0, 1e-12))
            return bool(here <= beside / 100 or here < 1e-25) if mp.isfinite(here) else None

    outcomes = [
        all_agree((holds(equation, values) for equation in equations), fewest=len(equations))
        for values in samples(parameters, 6)
    ]
    return True if True in outcomes else False if all(each is False for each in outcomes) else None


def grid(lower: Number, upper: Number) -> list[Number]:
    """Even steps across the range, or near zero if it is endless, and then steps that grow."""
    start = lower if mp.isfinite(lower) else min(-20, upper - 40)
    end = upper if mp.isfinite(upper) else max(20, start + 40)
    even = [start + (end - start) * (step + 0.382) / STEPS for step in range(STEPS)]
    growing = [sign * mp.mpf(10) ** (power / 6 + 0.01) for power in range(-72, 97) for sign in (1, -1)]
    return sorted(point for point in (start, end, *even, *growing) if lower <= point <= upper)


def crossings(f: Curve, points: Sequence[Number]) -> Iterator[Number]:
    """Where a function changes sign, by a root, a pole or a jump. Those nearest to zero come first."""
    values = [(point, f(point)) for point in points]
    for (a, left), (b, right) in sorted(pairwise(values), key=lambda ends: abs(ends[0][0] + ends[1][0])):
        if is_real(left) and is_real(right) and mp.re(left) * mp.re(right) < 0:
            yield bisect(f, a, b)


def bisect(f: Curve, a: Number, b: Number) -> Number:
    a, b, starts_positive = mp.mpf(a), mp.mpf(b), mp.re(f(a)) > 0
    for step in range(mp.mp.prec + 10):
        middle = mp.mpf(0) if a < 0 < b else (a + b) / 2
        value = mp.re(f(middle))
        if not value or not mp.isfinite(value):
            return middle
        a, b = (middle, b) if (value > 0) == starts_positive else (a, middle)
        if step == 8 and (root := secant(f, a, b)) is not None:
            return root
    return (a + b) / 2


def secant(f: Curve, lower: Number, upper: Number) -> Number | None:
    """Far quicker than bisection, but only at a simple root."""
    a, b, left, right = lower, upper, mp.re(f(lower)), mp.re(f(upper))
    for _ in range(12):
        if not right or abs(a - b) < abs(b) * mp.eps * 16:
            step = b * mp.eps * 1024  # a steep far end also makes the steps tiny
            return b if not right or mp.re(f(b - step)) * mp.re(f(b + step)) <= 0 else None
        if left == right or not lower <= (guess := b - right * (b - a) / (right - left)) <= upper:
            return None
        a, b, left, right = b, guess, right, mp.re(f(guess))
    return None


def real_roots(expr: Expr, x: Expr, lower: Number, upper: Number, most: int) -> list[Number]:
    """The roots that a scan can find: sign changes, and turning points that touch zero."""
    f = function_of(expr, x)
    roots: list[Number] = []
    with mp.workdps(30):
        points = grid(lower, upper)
        for curve, depth in ((f, 1e-9), (function_of(slope(expr, x), x), 1e-12)):
            for count, point in enumerate(crossings(curve, points)):
                if len(roots) >= most or count > 2 * most:
                    break
                step = (abs(point) or 1) * mp.mpf("1e-6")
                is_root = abs(f(point)) < depth * min(abs(f(point - step)), abs(f(point + step)))
                if is_root and not is_among(point, roots):
                    roots.append(point)
    return roots


def is_flat(expr: Expr, x: Expr) -> bool:
    """Whether an equation such as floor(x) = 2 holds along a whole stretch."""
    if expr.free_symbols != {x} or not expr.has(
        sp.Abs, sp.floor, sp.ceiling, sp.sign, sp.Max, sp.Min, sp.Piecewise
    ):
        return False
    with mp.workdps(50):
        values = map(function_of(expr, x), grid(mp.mpf(-20), mp.mpf(20)))
        return any(abs(a) + abs(b) < 1e-45 for a, b in pairwise(values))


def slope(expr: Expr, x: Expr) -> Expr:
    real = sp.Dummy(real=True)  # or SymPy cannot differentiate |x|
    return expr.xreplace({x: real}).diff(real).xreplace({real: x})


def is_among(point: Number, others: Sequence[Number]) -> bool:
    return any(abs(point - other) <= 1e-8 * abs(point) + 1e-25 for other in others)


def system_roots(equations: Sequence[Expr], unknowns: Sequence[Expr]) -> list[list[Number]]:
    """Newton's method, from several starts."""
    formulas = [compiled(equation) for equation in equations]
    found: list[Number] = []

    def residuals(*point: Number) -> list[Number]:
        return [formula(dict(zip(unknowns, point, strict=True))) for formula in formulas]

    with mp.workdps(30):
        for start in samples(unknowns, 24, signed=True):
            root = or_nan(partial(mp.findroot, residuals, list(start.values()), maxsteps=30))
            is_solution = isinstance(root, mp.matrix) and all(map(is_real, root))
            if is_solution and all(mp.norm(root - other) > 1e-8 for other in found):
                found.append(root)
        return [[mp.chop(part, 1e-25) for part in root] for root in found]


def is_region(region: Expr, condition: Expr, x: Expr, lower: Number, upper: Number) -> bool | None:
    """Test the inequality all along the line, and just inside and outside each end of the answer."""
    with mp.workdps(50):
        ends = [value_of(end) for end in region.boundary]
        beside = [end + side * (abs(end) or 1) * mp.mpf("1e-12") for end in ends for side in (1, -1)]
        points = [p for p in (*grid(lower, upper), *beside) if lower < p < upper and p not in ends]
        truth, claim = function_of(condition, x), function_of(region.as_relational(x), x)
        return all_agree((truth(point) is True) == bool(claim(point)) for point in points)
