"""Samples the graph of a function, finds its poles and jumps, and describes it in words."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from ..checking.numbers import function_of
from ..reading.building import Expr
from .lines import SAMPLE_OFFSET, PlotLine, PlotPoint, round_coordinate, select_finite, to_coordinate

STEPS = 800
NEARBY_STEPS = 3  # on each side
BISECTIONS = 24
STEEP_RATIO = 3  # a step may hide a break if it rises this many times as much as a nearby one
POLE_RATIO = 1e4  # close to a pole, the values are this many times those of the samples
MAX_PLACES_LISTED = 8

RealFunction = Callable[[float], float]


@dataclass
class SampledGraph:
    points: list[PlotPoint]  # with a gap at each pole and jump
    poles: list[float]
    jumps: list[float]


class NarrowInterval(NamedTuple):
    x: float
    left_value: float
    right_value: float


def make_graph(name: str, formula: Expr, x: Expr, start: float, end: float) -> PlotLine:
    graph = sample_graph(formula, x, start, end)
    return PlotLine(name, graph.points, describe_graph(name, str(x), graph), "graph", graph.poles)


def sample_graph(formula: Expr, x: Expr, start: float, end: float) -> SampledGraph:
    numeric_formula = function_of(formula, x)

    def f(place: float) -> float:
        return to_coordinate(numeric_formula(place))

    inner_places = [start + (end - start) * (step + SAMPLE_OFFSET) / STEPS for step in range(STEPS)]
    samples = [PlotPoint(place, f(place)) for place in (start, *inner_places, end)]
    rises = [right.y - left.y for left, right in pairwise(samples)]

    graph = SampledGraph(points=[samples[0]], poles=[], jumps=[])
    for step, (left, right) in enumerate(pairwise(samples)):
        if may_hide_break(rises, step):
            if (pole := find_pole(f, left, right)) is not None:
                graph.poles.append(pole)
                graph.points.append(PlotPoint(pole, math.nan))
            elif (jump := find_jump(f, left, right)) is not None:
                graph.jumps.append(jump)
                graph.points.append(PlotPoint(jump, math.nan))
        elif math.isnan(left.y) != math.isnan(right.y):
            max_rise = 5 * max(list_nearby_rises(rises, step), default=0)
            if edge := find_edge_of_domain(f, left, right, max_rise):
                graph.points.append(edge)
        graph.points.append(right)
    return graph


def list_nearby_rises(rises: list[float], step: int) -> list[float]:
    """Return how much the graph changes in this step and in those around it, without signs."""
    nearby = rises[max(0, step - NEARBY_STEPS) : step + NEARBY_STEPS + 1]
    return [abs(rise) for rise in nearby if math.isfinite(rise)]


def may_hide_break(rises: list[float], step: int) -> bool:
    """Whether the graph turns round at this step, or is much steeper there than nearby."""
    rise = rises[step]
    if not math.isfinite(rise):
        return False
    turns = any(rise * other < 0 for other in rises[max(0, step - 1) : step + 2])
    return turns or abs(rise) > STEEP_RATIO * min(list_nearby_rises(rises, step))


def find_pole(f: RealFunction, left: PlotPoint, right: PlotPoint) -> float | None:
    """Narrow the step down to its largest value, and return the place if that value is huge."""
    interval = narrow_down(f, left, right, lambda first, _middle, last: abs(first) > abs(last))
    largest = max(abs(interval.left_value), abs(interval.right_value))
    return interval.x if largest > POLE_RATIO * (abs(left.y) + abs(right.y)) else None


def find_jump(f: RealFunction, left: PlotPoint, right: PlotPoint) -> float | None:
    """Narrow the step down to its steepest place. Only at a jump does much of the rise remain there."""
    interval = narrow_down(
        f, left, right, lambda first, middle, last: abs(middle - first) > abs(last - middle)
    )
    remaining_rise = abs(interval.right_value - interval.left_value)
    rounding_noise = abs(interval.left_value) * 1e-9
    return interval.x if remaining_rise > max(abs(right.y - left.y) / 4, rounding_noise) else None


def find_edge_of_domain(
    f: RealFunction, left: PlotPoint, right: PlotPoint, max_rise: float
) -> PlotPoint | None:
    """Return the point where a graph such as sqrt(x) ends, or None if it runs off there as log(x) does."""
    interval = narrow_down(
        f, left, right, lambda first, middle, _last: math.isnan(first) != math.isnan(middle)
    )
    if math.isnan(interval.left_value):
        edge_value, sample_value = interval.right_value, right.y
    else:
        edge_value, sample_value = interval.left_value, left.y
    return PlotPoint(interval.x, edge_value) if abs(edge_value - sample_value) < max_rise else None


def narrow_down(
    f: RealFunction, left: PlotPoint, right: PlotPoint, keeps_left_half: Callable[[float, float, float], bool]
) -> NarrowInterval:
    """Halve an interval many times. `keeps_left_half` gets the values at its start, middle and end."""
    for _ in range(BISECTIONS):
        x = (left.x + right.x) / 2
        middle = PlotPoint(x, f(x))
        if keeps_left_half(left.y, middle.y, right.y):
            right = middle
        else:
            left = middle
    return NarrowInterval((left.x + right.x) / 2, left.y, right.y)


def describe_graph(name: str, variable: str, graph: SampledGraph) -> str:
    finite_points = select_finite(graph.points)
    if not finite_points:
        return f"{name} has no real values there."
    width = graph.points[-1].x - graph.points[0].x
    decimal_places = 3 - math.floor(math.log10(width))

    def format_places(places: list[float]) -> str:
        texts = list(dict.fromkeys(f"{round_coordinate(x, decimal_places):g}" for x in places))
        more = " and more" if len(texts) > MAX_PLACES_LISTED else ""
        return f"near {variable} = {', '.join(texts[:MAX_PLACES_LISTED])}{more}"

    facts = []
    if graph.poles:
        facts.append(f"has poles {format_places(graph.poles)}")
    else:
        lowest = min(finite_points, key=lambda point: point.y)
        highest = max(finite_points, key=lambda point: point.y)
        facts.append(
            f"runs from about {lowest.y:.3g} ({format_places([lowest.x])}) "
            f"to {highest.y:.3g} ({format_places([highest.x])})"
        )
    if graph.jumps:
        facts.append(f"jumps {format_places(graph.jumps)}")
    if zeros := find_zero_crossings(graph.points):
        facts.append(f"crosses zero {format_places(zeros)}")
    # Each break is a gap, and either end of the range may be a lone undefined point, as for 1/x from 0.
    explained_gaps = len(graph.poles) + len(graph.jumps) + 2
    if len(graph.points) - len(finite_points) > explained_gaps:
        facts.append("has no real value in part of the range")
    return f"{name} {'; '.join(facts)}."


def find_zero_crossings(points: list[PlotPoint]) -> list[float]:
    """Interpolate between each two neighbouring points that have opposite signs."""
    return [a.x - a.y * (b.x - a.x) / (b.y - a.y) for a, b in pairwise(points) if a.y * b.y < 0]
