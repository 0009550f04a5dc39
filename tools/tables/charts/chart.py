"""`ChartPlan`: all that a chart shows, decided before anything is drawn."""

from typing import Any, NamedTuple

Axes = Any  # matplotlib's own annotations reject several calls that it documents
Artists = list[Any]  # one for each series, for the legend


class ChartPoint(NamedTuple):
    x: Any
    y: float


Series = dict[str, list[ChartPoint]]  # by name


class ChartPlan(NamedTuple):
    kind: str
    title: str
    x_label: str
    y_label: str
    series: Series
    x_values: list[Any]  # each once, in the order in which they are drawn
    follows_time: bool
    second_label: str  # of the second value axis, if there is one
    second_series: Series  # those that are drawn against it
