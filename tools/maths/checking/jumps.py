"""Finds the places where an antiderivative jumps although its integrand gives it no cause to.

A check of the slope cannot see these: atan(tan(x)) has slope 1 wherever it has a slope, yet it is not x.
"""

from collections.abc import Iterator
from functools import partial
from itertools import islice

import mpmath as mp
import sympy as sp

from ..reading.building import Expr
from .integrals import list_singular_parts
from .numbers import Number, Values, function_of, is_real, samples, value_of
from .roots import Curve, find_sign_changes, make_grid, real_derivative

DIGITS = 50
STEP = 1e-15  # how far to each side of a point the values are compared
ZEROS_TRIED = 6  # of each expression, those nearest to 0


def find_jump_cause(antiderivative: Expr, f: Expr, x: Expr) -> Expr | None:
    """Return an expression at one of whose zeros the antiderivative of f jumps, or None if it never does."""
    parameters = (antiderivative.free_symbols | f.free_symbols) - {x}
    with mp.workdps(DIGITS):
        for values in samples(parameters, 2):
            curve = function_of(antiderivative, x, values)
            slope = function_of(f, x, values)
            for cause, point in list_suspect_points(antiderivative, x, values):
                is_in_domain = f.has(sp.I) or (is_real(slope(point - STEP)) and is_real(slope(point + STEP)))
                if is_in_domain and jumps_at(curve, slope, point):
                    return cause
    return None


def list_suspect_points(
    expr: Expr, x: Expr, values: Values, lower: Number = -mp.inf, upper: Number = mp.inf
) -> Iterator[tuple[Expr, Number]]:
    """Yield the points at which an expression may jump, each after the expression that is zero there."""
    grid = make_grid(lower, upper)
    # The u of any |u| is listed too. It has the same zeros, and a far simpler derivative.
    parts = [part for part in list_singular_parts(expr, x) if not isinstance(part, sp.Abs)]
    parts += [call.args[0] for call in expr.atoms(sp.acot, sp.atan2) if call.has(x)]
    for part in sorted(parts, key=sp.default_sort_key):
        searches = [(part, function_of(part, x, values))]
        # 1 + sin(x) touches zero without changing sign, but its derivative changes sign there.
        derivative = real_derivative(part, x)
        if derivative.has(x) and not derivative.has(sp.Derivative):
            searches.append((part, function_of(derivative, x, values)))
        if part.has(sp.I):  # A complex logarithm or root jumps where its argument crosses the real axis.
            searches.append((sp.im(part, evaluate=False), partial(imaginary_part, searches[0][1])))
        for cause, curve in searches:
            for point in islice(find_sign_changes(curve, grid), ZEROS_TRIED):
                if abs(function_of(cause, x, values)(point)) < STEP:
                    yield cause, point


def imaginary_part(curve: Curve, point: Number) -> Number:
    return mp.im(curve(point))


def jumps_at(curve: Curve, slope: Curve, point: Number) -> bool:
    """Whether the curve changes across the point by far more than its slope explains.

    At a pole of the slope, any change is explained.
    """
    before, after = curve(point - STEP), curve(point + STEP)
    explained = STEP * max(abs(slope(point - STEP)), abs(slope(point + STEP)))
    return bool(abs(after - before) > 1000 * explained + 1e-12 * abs(after) + 1e-25)


def is_broken_between(expr: Expr, x: Expr, lower: Expr, upper: Expr) -> bool:
    """Whether an expression has a jump or a pole strictly between two numbers."""
    with mp.workdps(DIGITS):
        start, end = value_of(lower), value_of(upper)
        points = (point for _, point in list_suspect_points(expr, x, {}, start, end))
        curve = function_of(expr, x)
        return any(start + STEP < point < end - STEP and is_broken_at(curve, point) for point in points)


def is_broken_at(curve: Curve, point: Number) -> bool:
    """Whether a curve has a jump or a pole at the point. Near any other point its values draw together."""

    def spread(step: float) -> Number:
        values = [curve(point + multiple * step) for multiple in (-2, -1, 1)]
        return abs(values[1] - values[0]) + abs(values[2] - values[1])

    return bool(spread(STEP) > spread(1e6 * STEP) / 2 + 1e-25)
