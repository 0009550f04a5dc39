"""The graph of a function: where it breaks, and what a model is told of it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import mpmath as mp

from ..checking.numbers import function_of, is_real
from ..checking.roots import Curve
from ..reading.building import Expr

STEPS = 800

Points = list[tuple[float, float]]


@dataclass
class Line:
    name: str
    points: Points  # a point that is not a number leaves a gap
    facts: str
    kind: str = "graph"  # or curve, or dots
    poles: list[float] = field(default_factory=list)


def graph(name: str, curve: Expr, x: Expr, start: float, end: float) -> Line:
    points, poles, jumps = trace(curve, x, start, end)
    return Line(name, points, describe(name, str(x), points, poles, jumps), poles=poles)


def real(value: Any) -> float:
    return float(mp.re(value)) if is_real(value) and abs(value) < 1e300 else math.nan


def trace(curve: Expr, x: Expr, start: float, end: float) -> tuple[Points, list[float], list[float]]:
    """The points of a curve, with a gap at each break; then its poles, and its jumps."""
    f = function_of(curve, x)
    # Sampling a little off the round numbers keeps a pole between two points, where it can be found.
    places = [start, *(start + (end - start) * (step + 0.382) / STEPS for step in range(STEPS)), end]
    samples = [(place, real(f(place))) for place in places]
    rises = [abs(b[1] - a[1]) for a, b in pairwise(samples)]
    points = samples[:1]
    poles: list[float] = []
    jumps: list[float] = []
    for index, (a, b) in enumerate(pairwise(samples)):
        around = [rise for rise in rises[max(0, index - 3) : index + 4] if math.isfinite(rise)]
        turns = index > 0 and (a[1] - samples[index - 1][1]) * (b[1] - a[1]) < 0
        turns |= index + 2 < len(samples) and (samples[index + 2][1] - b[1]) * (b[1] - a[1]) < 0
        if math.isfinite(rises[index]) and (rises[index] > 3 * min(around) or turns):
            place, left, right = close_in(f, a[0], b[0], lambda left, _, right: abs(left) > abs(right))
            is_pole = max(abs(left), abs(right)) > 1e4 * (abs(a[1]) + abs(b[1]))
            if not is_pole:  # a continuous curve flattens out at its steepest place, and a jump does not
                place, left, right = close_in(f, a[0], b[0], lambda p, q, r: abs(q - p) > abs(r - q))
            if is_pole or abs(right - left) > max(rises[index] / 4, abs(left) * 1e-9):
                (poles if is_pole else jumps).append(place)
                points.append((place, math.nan))
        elif math.isnan(a[1]) != math.isnan(b[1]):
            points += edge(f, a, b, 5 * max(around, default=0))
        points.append(b)
    return points, poles, jumps


def edge(f: Curve, a: tuple[float, float], b: tuple[float, float], reach: float) -> Points:
    """Where a curve such as sqrt(x) ends, unless it runs away there as log(x) does."""
    place, left, right = close_in(f, a[0], b[0], lambda p, q, _: math.isnan(p) != math.isnan(q))
    last, nearest = (right, b[1]) if math.isnan(left) else (left, a[1])
    return [(place, last)] if abs(last - nearest) < reach else []


def close_in(f: Curve, a: float, b: float, goes_left: Callable[..., bool]) -> tuple[float, float, float]:
    """Halve an interval many times. Returns where it ends up, and the values on either side."""
    left, right = real(f(a)), real(f(b))
    for _ in range(24):
        middle = (a + b) / 2
        if goes_left(left, value := real(f(middle)), right):
            b, right = middle, value
        else:
            a, left = middle, value
    return (a + b) / 2, left, right


def describe(name: str, variable: str, points: Points, poles: list[float], jumps: list[float]) -> str:
    finite = [(x, y) for x, y in points if math.isfinite(y)]
    if not finite:
        return f"{name} has no real values there."
    (low_at, low), (high_at, high) = (pick(finite, key=lambda point: point[1]) for pick in (min, max))
    span = points[-1][0] - points[0][0]
    zeros = [a - p * (b - a) / (q - p) for (a, p), (b, q) in pairwise(points) if p * q < 0]

    def places(values: list[float]) -> str:
        shown = dict.fromkeys(f"{round(x, 3 - math.floor(math.log10(span))) + 0:g}" for x in values)
        return f"near {variable} = {', '.join(list(shown)[:8])}{' and more' if len(shown) > 8 else ''}"

    facts = [f"has poles {places(poles)}"] if poles else []
    facts = facts or [f"runs from about {low:.3g} ({places([low_at])}) to {high:.3g} ({places([high_at])})"]
    facts += [f"jumps {places(jumps)}"] if jumps else []
    facts += [f"crosses zero {places(zeros)}"] if zeros else []
    if len(points) - len(finite) > len(poles) + len(jumps) + 2:
        facts.append("has no real value in part of the range")
    return f"{name} {'; '.join(facts)}."
