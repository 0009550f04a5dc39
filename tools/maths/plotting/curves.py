"""What is not the graph of a function: equations in two variables, parametric curves and points."""

import math

import numpy as np
from contourpy import contour_generator

from ..checking.numbers import compiled, or_nan
from ..reading.building import Expr
from .graphs import Line, Points, real, trace

GRID = 120
GAP = (math.nan, math.nan)


def dots(points: Points) -> Line:
    name = "1 point" if len(points) == 1 else f"{len(points)} points"
    return Line(name, points, f"{name}: {extent(points)}.", "dots")


def parametric(name: str, pair: list[Expr], t: Expr, start: float, end: float) -> Line:
    (xs, x_poles, _), (ys, y_poles, _) = (trace(part, t, start, end) for part in pair)
    across, up = dict(xs), dict(ys)
    # A place that only one of the two has is a break in it, or the very end of its domain.
    points = [(across.get(at, math.nan), up.get(at, math.nan)) for at in sorted({*across, *up})]
    reach = "it runs off to infinity" if x_poles or y_poles else extent(points)
    return Line(name, points, f"{name} is one curve, for {t} from {start:g} to {end:g}: {reach}.", "curve")


def implicit(name: str, difference: Expr, x: Expr, y: Expr, start: float, end: float) -> Line:
    formula = compiled(difference)

    def f(a: float, b: float) -> float:
        return real(or_nan(lambda: formula({x: a, y: b})))

    def zeros(corner: tuple[float, float], size: tuple[float, float]) -> Points:
        xs, ys = (
            low + wide * (np.arange(GRID) + 0.382) / (GRID - 0.5)
            for low, wide in zip(corner, size, strict=True)
        )
        values = np.array([[f(a, b) for a in xs] for b in ys])
        found: Points = []
        for line in contour_generator(xs, ys, np.ma.masked_invalid(values)).lines(0):
            # The sign also changes across a pole, where the value between two samples is larger than theirs.
            found += [
                (a, b) if is_small(a, b, size[0] / GRID, size[1] / GRID) else GAP for a, b in np.asarray(line)
            ]
            found.append(GAP)
        return found

    def is_small(a: float, b: float, across: float, up: float) -> bool:
        around = [abs(f(a + i * across, b + j * up)) for i, j in ((1, 0), (-1, 0), (0, 1), (0, -1))]
        return bool(abs(f(a, b)) <= np.nanmax([0, *around]) / 2)

    span = end - start
    points = zeros((start, start), (span, span))
    if (seen := np.array(finite(points))).size and np.ptp(seen, axis=0).max() < span / 3:
        # A small shape is drawn again from close up, beside nothing else that the first look found.
        low, high = seen.min(axis=0) - span / 20, seen.max(axis=0) + span / 20
        points = zeros(tuple(low), tuple(high - low))
    where = f"sought for both {x} and {y} from {start:g} to {end:g}"
    return Line(name, points, f"{name}, {where}: {extent(points)}.", "curve")


def finite(points: Points) -> Points:
    return [point for point in points if all(map(math.isfinite, point))]


def extent(points: Points) -> str:
    if not (seen := finite(points)):
        return "no point was found"
    spans = [[round(pick(values), 9) + 0 for pick in (min, max)] for values in zip(*seen, strict=True)]
    return "from about {:.3g} to {:.3g} across, and {:.3g} to {:.3g} up".format(*spans[0], *spans[1])
