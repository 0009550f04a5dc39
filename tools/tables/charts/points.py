"""Draws line charts, scatter charts and histograms, and the second value axis that bars may have too."""

import datetime
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib import dates, ticker

from .chart import Artists, Axes, ChartPlan, ChartPoint
from .labels import ROUND_STEPS, format_labels, is_number, set_x_labels, style_value_axis, wrap

Positions = Mapping[Any, float]  # where each x value stands along its axis
MAX_BINS = 40
MAX_MARKED_POINTS = 40  # of a line
MAX_LARGE_POINTS = 500  # of a scatter chart
MAX_MONTH_TICKS = 24
AXIS_LABEL_CHARS = 30


def draw_points(axes: Axes, plan: ChartPlan) -> Artists:
    """Draw a line chart or a scatter chart."""
    x_values = [x for x in plan.x_values if x is not None and (not is_number(x) or math.isfinite(x))]
    positions = x_positions(x_values)
    artists = []
    for points in plan.series.values():
        xs, ys = coordinates(points, positions)
        if plan.kind == "line":
            artists += axes.plot(xs, ys, marker="o" if len(points) < MAX_MARKED_POINTS else "", markersize=4)
        else:
            size = 5 if len(points) < MAX_LARGE_POINTS else 2
            artists += axes.plot(xs, ys, linestyle="", marker="o", markersize=size, alpha=0.7)
    style_value_axis(axes.yaxis, [point.y for points in plan.series.values() for point in points])
    if plan.second_series:
        artists += add_second_axis(axes, plan, positions, has_line=True, is_upright=True)

    if isinstance(x_values[0], datetime.date):
        style_date_axis(axes, x_values)
    elif is_number(x_values[0]) and not plan.follows_time:
        style_value_axis(axes.xaxis, list(positions.values()), has_grid=False)
    else:
        set_x_labels(axes, list(positions.values()), format_labels(x_values), plan.follows_time)
    return artists


def add_second_axis(
    axes: Axes, plan: ChartPlan, positions: Positions, has_line: bool, is_upright: bool
) -> Artists:
    """Draw the series that have another scale, against an axis on the right or, for flat bars, on top."""
    twin = axes.twinx() if is_upright else axes.twiny()
    artists = []
    for index, points in enumerate(plan.second_series.values(), len(plan.series)):
        xs, ys = coordinates(points, positions)
        artists += twin.plot(
            *((xs, ys) if is_upright else (ys, xs)),
            color=f"C{index}",
            linestyle="-" if has_line else "",
            marker="D" if not has_line or len(points) < MAX_MARKED_POINTS else "",
            markeredgecolor=axes.get_facecolor(),
        )
    value_axis = twin.yaxis if is_upright else twin.xaxis
    value_axis.set_label_text(wrap(plan.second_label, AXIS_LABEL_CHARS))
    values = [point.y for points in plan.second_series.values() for point in points]
    style_value_axis(value_axis, values, has_grid=False)
    if plan.kind != "line":  # bars start at zero, so the scale beside them includes zero too
        twin.update_datalim([(0, 0)])
        for artist in artists:
            (artist.sticky_edges.y if is_upright else artist.sticky_edges.x).append(0)
        twin.autoscale_view()
    return artists


def coordinates(points: list[ChartPoint], positions: Positions) -> tuple[list[float], list[float]]:
    ordered = sorted((positions[point.x], point.y) for point in points)
    return [x for x, _ in ordered], [y for _, y in ordered]


def x_positions(x_values: list[Any]) -> Positions:
    if isinstance(x_values[0], datetime.date):
        return {x: float(dates.date2num(x)) for x in x_values}
    if is_number(x_values[0]):
        return {x: float(x) for x in x_values}
    return {x: index for index, x in enumerate(x_values)}


def style_date_axis(axes: Axes, days: list[Any]) -> None:
    """Up to two years of months get ticks at the points themselves. matplotlib places the others."""
    if len(days) <= MAX_MONTH_TICKS and all(day.day == 1 for day in days):
        labels = format_labels(days)
        if len(set(labels)) == len(labels):
            set_x_labels(axes, list(dates.date2num(days)), labels, are_times=True)
            return
    locator = dates.AutoDateLocator(minticks=3, maxticks=7)
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))


def draw_histogram(axes: Axes, plan: ChartPlan) -> None:
    values = np.array([point.y for points in plan.series.values() for point in points])
    lowest, highest = values.min(), values.max()
    edges: Any
    if highest - lowest <= MAX_BINS and (values == values.round()).all():
        edges = np.arange(lowest - 0.5, highest + 1)  # one bin for each whole number
    else:
        bin_count = min(MAX_BINS, 10 + math.isqrt(len(values)))
        edges = ticker.MaxNLocator(bin_count, steps=ROUND_STEPS).tick_values(lowest, highest)
    counts, _, _ = axes.hist(values, edges, edgecolor=axes.get_facecolor())
    style_value_axis(axes.xaxis, list(values), has_grid=False)
    if plan.follows_time:
        axes.xaxis.set_major_formatter("{x:.0f}")  # a year has no comma
    style_value_axis(axes.yaxis, list(counts))
