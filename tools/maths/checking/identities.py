"""Checks that compare two functions at sample points: forms, derivatives, antiderivatives and series."""

from collections.abc import Callable
from functools import partial

import mpmath as mp

from ..reading.building import Expr, digits
from .numbers import (
    FAR_POINTS,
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


def is_same(result: Expr, original: Expr) -> bool | None:
    if result.is_Matrix:
        return all_agree(map(is_same, result, original), fewest=len(result))
    extra = min(digits(original) + digits(result), 300)

    def at(values: Values) -> bool | None:
        return agree(lambda: (value_of(result, values), value_of(original, values)), extra)

    symbols = original.free_symbols | result.free_symbols
    return all_agree(map(at, samples(symbols, 12, signed=True)), fewest=3 if symbols else 1)


def real_points(f: Callable[[Number], Number]) -> list[float]:
    """Where a function is real. One that never is, such as exp(i*x), is tested everywhere."""
    with mp.workdps(30):
        near = [point for point in POINTS if is_real(f(point))]
        return near + [point for point in FAR_POINTS if len(near) < 6 and is_real(f(point))] or list(POINTS)


def is_derivative(derivative: Expr, f: Expr, x: Expr, order: int = 1, *, domain: Expr) -> bool | None:
    """Compare with finite differences, wherever `domain` is real."""
    if f.is_Matrix:
        cells = zip(derivative, f, strict=True)
        return all_agree((is_derivative(d, cell, x, order, domain=cell) for d, cell in cells), len(f))

    def holds(values: Values) -> bool | None:
        slope, curve = function_of(derivative, x, values), function_of(f, x, values)

        def pair(point: float) -> tuple[Number, Number]:
            return slope(point), mp.diff(curve, point, order)

        points = real_points(function_of(domain, x, values))
        # No difference shows a slope as faint as that of erf(x^2) at 7.
        points = [p for p in points if not 0 < abs(slope(p)) < abs(curve(p)) * 1e-200]
        outcomes = [agree(partial(pair, point)) for point in points[: 20 if order < 10 else 4]]
        # A result that has no value where the problem has one is no result.
        return all_agree(outcomes, fewest=max(2, len(outcomes) - 2))

    return all_agree(map(holds, samples((f.free_symbols | derivative.free_symbols) - {x}, 3)))


def is_series(polynomial: Expr, f: Expr, x: Expr, point: Expr, order: int) -> bool | None:
    """What is left over must shrink like the first omitted power, as the point comes closer."""

    def holds(values: Values) -> bool | None:
        with mp.workdps(60 + 24 * (order + 8)):
            centre, scaled = value_of(point, values), []
            for step in (mp.mpf("1e-12"), mp.mpf("1e-24")):
                at = centre + step if mp.isfinite(centre) else mp.sign(centre) / step
                rest = function_of(f, x, values)(at) - function_of(polynomial, x, values)(at)
                scaled.append(abs(rest) / step**order)
            if not all(map(mp.isfinite, scaled)):
                return None
            return bool(scaled[1] <= 100 * scaled[0] or scaled[1] < 1e-30)  # 100 leaves room for logarithms

    return all_agree(map(holds, samples((f.free_symbols | point.free_symbols) - {x}, 2)))
