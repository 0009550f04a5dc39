"""Checks the solutions of equations by substituting them, and searches numerically for others."""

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
    compile_expression,
    compute_or_nan,
    function_of,
    is_real,
    samples,
    value_of,
)

Curve = Callable[[Number], Number]  # a numeric function of one variable

GRID_STEPS = 400
GRID_OFFSET = 0.382  # of a step. It keeps points off round numbers, where roots and poles often are.
BISECTIONS_BEFORE_SECANT = 8
MAX_SECANT_STEPS = 12
NEWTON_STARTS = 24


def satisfies(solution: Sequence[Expr], equations: Sequence[Expr], unknowns: Sequence[Expr]) -> bool | None:
    """Check that a solution makes every expression in `equations` zero.

    If there are parameters, it is enough that this holds for one sample of their values.
    """
    symbols = set()
    for expr in (*equations, *solution):
        symbols |= expr.free_symbols
    # An unknown that is its own solution may take any value, so it counts as a parameter.
    solved = {unknown for unknown, value in zip(unknowns, solution, strict=True) if unknown != value}
    parameters = symbols - solved

    def residual(equation: Expr, values: Values, relative_shift: float = 0) -> Number:
        point = dict(values)
        for unknown, root in zip(unknowns, solution, strict=True):
            point[unknown] = value_of(root, values) * (1 + mp.mpf(relative_shift))
        return value_of(equation, point)

    def holds(equation: Expr, values: Values) -> bool | None:
        is_exact = not any(expr.has(sp.Float) for expr in (*solution, equation))
        if is_exact:
            return agree(lambda: (residual(equation, values), 0))
        # A rounded root leaves a residual, which must be far smaller than that of a point just beside it.
        with mp.workdps(60):
            here = abs(residual(equation, values))
            beside = abs(residual(equation, values, relative_shift=1e-12))
            if not mp.isfinite(here):
                return None
            return bool(here <= beside / 100 or here < 1e-25)

    outcomes = [
        all_agree((holds(equation, values) for equation in equations), fewest=len(equations))
        for values in samples(parameters, 6)
    ]
    if True in outcomes:
        return True
    return None if None in outcomes else False


def make_grid(lower: Number, upper: Number) -> list[Number]:
    """Return sorted points at which to scan a range.

    Some are evenly spaced, across the range or across a part of it if it is infinite. The others have sizes
    from 1e-12 to 1e16, six to each power of ten.
    """
    start = lower if mp.isfinite(lower) else min(-20, upper - 40)
    end = upper if mp.isfinite(upper) else max(20, start + 40)
    points = [start, end]
    for step in range(GRID_STEPS):
        points.append(start + (end - start) * (step + GRID_OFFSET) / GRID_STEPS)
    for sixths in range(-12 * 6, 16 * 6 + 1):
        size = mp.mpf(10) ** (sixths / 6 + 0.01)
        points += [size, -size]
    return sorted(point for point in points if lower <= point <= upper)


def find_sign_changes(f: Curve, points: Sequence[Number]) -> Iterator[Number]:
    """Yield the places where f changes sign, at a root, a pole or a jump. Those nearest to 0 come first."""
    values = [f(point) for point in points]
    intervals = sorted(range(len(points) - 1), key=lambda index: abs(points[index] + points[index + 1]))
    for index in intervals:
        left, right = values[index : index + 2]
        if is_real(left) and is_real(right) and mp.re(left) * mp.re(right) < 0:
            yield bisect(f, points[index], points[index + 1])


def bisect(f: Curve, a: Number, b: Number) -> Number:
    """Find where f changes sign between a and b, to the working precision."""
    starts_positive = mp.re(f(a)) > 0
    a = mp.mpf(a)
    b = mp.mpf(b)
    for step in range(mp.mp.prec + 10):
        middle = mp.mpf(0) if a < 0 < b else (a + b) / 2  # Halving would never reach exactly 0.
        value = mp.re(f(middle))
        if value == 0 or not mp.isfinite(value):
            return middle
        if (value > 0) == starts_positive:
            a = middle
        else:
            b = middle
        if step == BISECTIONS_BEFORE_SECANT:
            root = try_secant_method(f, a, b)
            if root is not None:
                return root
    return (a + b) / 2


def try_secant_method(f: Curve, lower: Number, upper: Number) -> Number | None:
    """Find a root far more quickly than bisection does, or return None. It works only at a simple root."""
    previous, current = lower, upper
    previous_value = mp.re(f(previous))
    value = mp.re(f(current))
    for _ in range(MAX_SECANT_STEPS):
        if value == 0:
            return current
        if abs(previous - current) < abs(current) * mp.eps * 16:
            # A steep far end also makes the steps tiny, so confirm that the sign changes here.
            margin = current * mp.eps * 1024
            changes_sign = mp.re(f(current - margin)) * mp.re(f(current + margin)) <= 0
            return current if changes_sign else None
        if previous_value == value:
            return None
        guess = current - value * (current - previous) / (value - previous_value)
        if not lower <= guess <= upper:
            return None
        previous, current = current, guess
        previous_value, value = value, mp.re(f(guess))
    return None


def find_real_roots(expr: Expr, x: Expr, lower: Number, upper: Number, max_roots: int) -> list[Number]:
    """Scan a range for roots: the places where an expression crosses zero, or touches it and turns back."""
    f = function_of(expr, x)
    derivative = function_of(real_derivative(expr, x), x)
    roots: list[Number] = []
    with mp.workdps(30):
        points = make_grid(lower, upper)
        for curve, max_ratio in ((f, 1e-9), (derivative, 1e-12)):
            for count, point in enumerate(find_sign_changes(curve, points)):
                if len(roots) >= max_roots or count > 2 * max_roots:
                    break
                # At a root, unlike a pole, a jump or another turning point, f is far smaller than nearby.
                step = (abs(point) or 1) * mp.mpf("1e-6")
                size_nearby = min(abs(f(point - step)), abs(f(point + step)))
                if abs(f(point)) < max_ratio * size_nearby and not is_among(point, roots):
                    roots.append(point)
    return roots


def is_zero_on_an_interval(expr: Expr, x: Expr) -> bool:
    """Whether an expression is zero along a whole interval near 0, as floor(x) - 2 is."""
    is_piecewise = expr.has(sp.Abs, sp.floor, sp.ceiling, sp.sign, sp.Max, sp.Min, sp.Piecewise)
    if expr.free_symbols != {x} or not is_piecewise:
        return False
    with mp.workdps(50):
        values = map(function_of(expr, x), make_grid(mp.mpf(-20), mp.mpf(20)))
        return any(abs(left) + abs(right) < 1e-45 for left, right in pairwise(values))


def real_derivative(expr: Expr, x: Expr) -> Expr:
    """Differentiate with x taken as real, without which SymPy cannot differentiate |x|."""
    real_x = sp.Dummy(real=True)
    return expr.xreplace({x: real_x}).diff(real_x).xreplace({real_x: x})


def is_among(point: Number, others: Sequence[Number]) -> bool:
    """Whether a point equals one of the others, to about eight digits."""
    return any(abs(point - other) <= 1e-8 * abs(point) + 1e-25 for other in others)


def find_system_roots(equations: Sequence[Expr], unknowns: Sequence[Expr]) -> list[list[Number]]:
    """Find real solutions of a system by Newton's method, from several starting points."""
    evaluators = [compile_expression(equation) for equation in equations]

    def residuals(*point: Number) -> list[Number]:
        values = dict(zip(unknowns, point, strict=True))
        return [evaluate(values) for evaluate in evaluators]

    roots: list[Number] = []
    with mp.workdps(30):
        for start in samples(unknowns, NEWTON_STARTS, signed=True):
            root = compute_or_nan(partial(mp.findroot, residuals, list(start.values()), maxsteps=30))
            is_solution = isinstance(root, mp.matrix) and all(is_real(value) for value in root)
            if is_solution and all(mp.norm(root - other) > 1e-8 for other in roots):
                roots.append(root)
        return [[mp.chop(value, 1e-25) for value in root] for root in roots]
