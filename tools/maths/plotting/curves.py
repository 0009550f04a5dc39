"""Makes the lines that are not graphs of functions: points, parametric curves and equations in x and y."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from contourpy import contour_generator

from ..checking.numbers import compile_expression, compute_or_nan
from ..reading.building import Expr
from .graphs import sample_graph
from .lines import SAMPLE_OFFSET, PlotLine, PlotPoint, round_coordinate, select_finite, to_coordinate

GRID_SIZE = 120  # samples along each axis
GAP = PlotPoint(math.nan, math.nan)

PlaneFunction = Callable[[float, float], float]


def make_dots(points: list[PlotPoint]) -> PlotLine:
    name = "1 point" if len(points) == 1 else f"{len(points)} points"
    return PlotLine(name, points, f"{name}: {describe_extent(points)}.", "dots")


def make_parametric_curve(name: str, x: Expr, y: Expr, t: Expr, start: float, end: float) -> PlotLine:
    x_graph = sample_graph(x, t, start, end)
    y_graph = sample_graph(y, t, start, end)
    x_by_t, y_by_t = dict(x_graph.points), dict(y_graph.points)
    # A value of t that only one of the two graphs has is a break in it, or the very end of its domain.
    points = [
        PlotPoint(x_by_t.get(value, math.nan), y_by_t.get(value, math.nan))
        for value in sorted({*x_by_t, *y_by_t})
    ]
    extent = "it runs off to infinity" if x_graph.poles or y_graph.poles else describe_extent(points)
    return PlotLine(
        name, points, f"{name} is one curve, for {t} from {start:g} to {end:g}: {extent}.", "curve"
    )


def make_implicit_curve(name: str, formula: Expr, x: Expr, y: Expr, start: float, end: float) -> PlotLine:
    """Make the curve on which `formula` is zero, with both x and y between start and end."""
    numeric_formula = compile_expression(formula)

    def f(x_value: float, y_value: float) -> float:
        return to_coordinate(compute_or_nan(lambda: numeric_formula({x: x_value, y: y_value})))

    width = end - start
    points = find_zero_contours(f, PlotPoint(start, start), PlotPoint(end, end))
    found = np.array(select_finite(points))
    if found.size and np.ptp(found, axis=0).max() < width / 3:
        # A small shape covers few cells of the grid, so it is traced again on a grid that just holds it.
        margin = width / 20
        low_corner = PlotPoint(*(found.min(axis=0) - margin))
        high_corner = PlotPoint(*(found.max(axis=0) + margin))
        points = find_zero_contours(f, low_corner, high_corner)
    where = f"sought for both {x} and {y} from {start:g} to {end:g}"
    return PlotLine(name, points, f"{name}, {where}: {describe_extent(points)}.", "curve")


def find_zero_contours(f: PlaneFunction, low_corner: PlotPoint, high_corner: PlotPoint) -> list[PlotPoint]:
    """Return the points of a rectangle where f is zero, with a gap between separate pieces."""
    xs = make_grid_axis(low_corner.x, high_corner.x)
    ys = make_grid_axis(low_corner.y, high_corner.y)
    values = np.array([[f(x, y) for x in xs] for y in ys])
    x_step = (high_corner.x - low_corner.x) / GRID_SIZE
    y_step = (high_corner.y - low_corner.y) / GRID_SIZE

    def is_zero(x: float, y: float) -> bool:
        # The sign also changes across a pole, but there the value is larger than those around it.
        around = [f(x + x_step, y), f(x - x_step, y), f(x, y + y_step), f(x, y - y_step)]
        largest_around = max((abs(value) for value in around if not math.isnan(value)), default=0)
        return abs(f(x, y)) <= largest_around / 2

    points = []
    for contour in contour_generator(xs, ys, np.ma.masked_invalid(values)).lines(0):
        points += [PlotPoint(x, y) if is_zero(x, y) else GAP for x, y in np.asarray(contour)]
        points.append(GAP)
    return points


def make_grid_axis(low: float, high: float) -> Any:
    return low + (high - low) * (np.arange(GRID_SIZE) + SAMPLE_OFFSET) / (GRID_SIZE - 0.5)


def describe_extent(points: list[PlotPoint]) -> str:
    finite_points = select_finite(points)
    if not finite_points:
        return "no point was found"
    across = format_range([point.x for point in finite_points])
    up = format_range([point.y for point in finite_points])
    return f"from about {across} across, and {up} up"


def format_range(values: list[float]) -> str:
    # Rounding first keeps noise such as 1e-17 from being shown in place of 0.
    return f"{round_coordinate(min(values), 9):.3g} to {round_coordinate(max(values), 9):.3g}"
