"""Checks that compare two functions at sample points: rewritten forms, derivatives and series."""

from functools import partial

import mpmath as mp

from ..reading.building import Expr
from ..reading.powers import count_digits
from .numbers import (
    FAR_POINTS,
    MAX_EXTRA_DIGITS,
    POINTS,
    Number,
    Values,
    agree,
    all_agree,
    function_of,
    is_real,
    samples,
    value_of,
)
from .roots import Curve

MIN_REAL_POINTS = 6  # If a function is real at fewer of POINTS, FAR_POINTS are tried too.


def is_same(result: Expr, original: Expr) -> bool | None:
    """Check that two expressions, or two matrices, have the same value at random points."""
    if result.is_Matrix:
        return all_agree(map(is_same, result, original), fewest=len(result))
    extra_digits = min(count_digits(original) + count_digits(result), MAX_EXTRA_DIGITS)

    def agree_at(values: Values) -> bool | None:
        return agree(lambda: (value_of(result, values), value_of(original, values)), extra_digits)

    symbols = original.free_symbols | result.free_symbols
    outcomes = (agree_at(values) for values in samples(symbols, 12, signed=True))
    return all_agree(outcomes, fewest=3 if symbols else 1)


def find_real_points(f: Curve) -> list[float]:
    """Return the test points where f is real. If it never is, as for exp(i*x), return the usual points."""
    with mp.workdps(30):
        points = [point for point in POINTS if is_real(f(point))]
        if len(points) < MIN_REAL_POINTS:
            points += [point for point in FAR_POINTS if is_real(f(point))]
    return points or list(POINTS)


def is_derivative(
    derivative: Expr, f: Expr, x: Expr, order: int = 1, *, domain: Expr, signed: bool = False
) -> bool | None:
    """Check a derivative against finite differences of f, at points where the expression `domain` is real.

    To check an antiderivative, pass it as f, and the integrand as both `derivative` and `domain`. The
    other letters are positive, unless `signed`.
    """
    if f.is_Matrix:
        outcomes = (
            is_derivative(cell_derivative, cell, x, order, domain=cell, signed=signed)
            for cell_derivative, cell in zip(derivative, f, strict=True)
        )
        return all_agree(outcomes, fewest=len(f))

    max_points = 20 if order < 10 else 4  # Differences of a high order are slow.

    def holds_at(values: Values) -> bool | None:
        slope = function_of(derivative, x, values)
        curve = function_of(f, x, values)

        def both_slopes(point: float) -> tuple[Number, Number]:
            return slope(point), mp.diff(curve, point, order)

        def is_too_flat(point: float) -> bool:
            """No finite difference can show a slope as small as that of erf(x^2) at 7."""
            return bool(0 < abs(slope(point)) < abs(curve(point)) * 1e-200)

        points = find_real_points(function_of(domain, x, values))
        points = [point for point in points if not is_too_flat(point)]
        outcomes = [agree(partial(both_slopes, point)) for point in points[:max_points]]
        # Nearly every point must pass, or a result that is undefined on half of the domain would do.
        return all_agree(outcomes, fewest=max(2, len(outcomes) - 2))

    parameters = (f.free_symbols | derivative.free_symbols) - {x}
    return all_agree(holds_at(values) for values in samples(parameters, 3, signed=signed))


def is_series(polynomial: Expr, f: Expr, x: Expr, point: Expr, order: int) -> bool | None:
    """Check that f minus the polynomial shrinks like distance^order as x comes closer to the point."""

    def scaled_remainder(distance: Number, values: Values) -> Number:
        centre = value_of(point, values)
        nearby = centre + distance if mp.isfinite(centre) else mp.sign(centre) / distance
        remainder = function_of(f, x, values)(nearby) - function_of(polynomial, x, values)(nearby)
        return abs(remainder) / distance**order

    def holds_at(values: Values) -> bool | None:
        with mp.workdps(60 + 24 * (order + 8)):  # Each power of the smaller distance takes 24 digits.
            far = scaled_remainder(mp.mpf("1e-12"), values)
            near = scaled_remainder(mp.mpf("1e-24"), values)
            if not (mp.isfinite(far) and mp.isfinite(near)):
                return None
            return bool(near <= 100 * far or near < 1e-30)  # The factor leaves room for logarithms.

    parameters = (f.free_symbols | point.free_symbols) - {x}
    return all_agree(holds_at(values) for values in samples(parameters, 2))
