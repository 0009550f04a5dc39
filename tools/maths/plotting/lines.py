"""`PlotLine`, which is one thing to draw, and helpers for its points."""

import math
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import mpmath as mp

from ..checking.numbers import Number, is_real

# Samples are taken this far into each step. That avoids round numbers, so that a pole falls between two
# samples, where it can be found.
SAMPLE_OFFSET = 0.382
MAX_COORDINATE = 1e300


class PlotPoint(NamedTuple):
    x: float
    y: float


@dataclass
class PlotLine:
    name: str  # for the legend
    points: list[PlotPoint]  # a coordinate that is NaN leaves a gap
    description: str  # for the model, which does not see the picture
    kind: Literal["graph", "curve", "dots"]  # a graph is that of a function
    poles: list[float] = field(default_factory=list)


def to_coordinate(value: Number) -> float:
    """Return the value as a float, or NaN if it is not a real number that can be drawn."""
    if is_real(value) and abs(value) < MAX_COORDINATE:
        return float(mp.re(value))
    return math.nan


def select_finite(points: list[PlotPoint]) -> list[PlotPoint]:
    return [point for point in points if math.isfinite(point.x) and math.isfinite(point.y)]


def round_coordinate(value: float, places: int) -> float:
    return round(value, places) + 0  # adding 0 turns -0.0 into 0.0
