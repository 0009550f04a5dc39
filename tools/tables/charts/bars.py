"""Draws grouped or stacked bars, with a line or dots for a measure on a second scale."""

from collections import defaultdict
from typing import Any

from .chart import Artists, Axes, ChartPlan
from .labels import (
    AXIS_WIDTH_CHARS,
    format_labels,
    format_value,
    set_x_labels,
    style_value_axis,
    width_side_by_side,
    wrap,
)
from .points import add_second_axis

BAR_GROUP_WIDTH = 0.8  # of the distance from one label to the next
FLAT_LABEL_CHARS = 18
FLAT_AXIS_CHARS = 32  # what the labels of flat bars leave for the numbers on their axis
INCHES_PER_LABEL_LINE = 0.2
INCHES_PER_FLAT_BAR = 0.13
INCHES_AROUND_FLAT_BARS = 1.6


def draw_bars(axes: Axes, plan: ChartPlan) -> Artists:
    """Bars stand upright if they follow time or their labels fit side by side. Otherwise they lie flat."""
    labels = format_labels(plan.x_values)
    is_upright = plan.follows_time or width_side_by_side(labels) <= AXIS_WIDTH_CHARS
    is_stacked = plan.kind == "stacked_bar"
    positions = {x: index for index, x in enumerate(plan.x_values)}
    draw = axes.bar if is_upright else axes.barh
    artists = stack_bars(draw, plan, positions) if is_stacked else group_bars(draw, plan, positions)

    values = [point.y for points in plan.series.values() for point in points]
    style_value_axis(axes.yaxis if is_upright else axes.xaxis, values, width_chars=FLAT_AXIS_CHARS)
    if is_upright:
        set_x_labels(axes, list(positions.values()), labels, plan.follows_time)
    else:
        label_flat_bars(axes, labels, bars_per_label=1 if is_stacked else len(plan.series))
        axes.set(xlabel=axes.get_ylabel(), ylabel=axes.get_xlabel())

    if plan.second_series:
        # A line would suggest a trend between categories that have no order.
        has_line = plan.follows_time or plan.kind == "bar_and_line"
        return artists + add_second_axis(axes, plan, positions, has_line, is_upright)
    value_labels = [format_value(value) for value in values]
    if len(artists) == 1 and (not is_upright or width_side_by_side(value_labels) <= AXIS_WIDTH_CHARS):
        axes.bar_label(artists[0], value_labels, padding=2)
        if is_upright:
            axes.margins(y=0.12)
        else:
            axes.margins(x=0.55 if min(values) < 0 else 0.3)  # room for those labels
    return artists


def group_bars(draw: Any, plan: ChartPlan, positions: dict[Any, int]) -> Artists:
    width = BAR_GROUP_WIDTH / len(plan.series)
    artists = []
    for index, points in enumerate(plan.series.values()):
        offset = width * (index + 0.5) - BAR_GROUP_WIDTH / 2
        artists.append(draw([positions[x] + offset for x, _ in points], [y for _, y in points], width))
    return artists


def stack_bars(draw: Any, plan: ChartPlan, positions: dict[Any, int]) -> Artists:
    """Positive values are stacked above zero and negative ones below it, so that none hides another."""
    stack_ends: defaultdict[tuple[Any, bool], float] = defaultdict(float)
    artists = []
    for points in plan.series.values():
        starts = []
        for x, y in points:
            starts.append(stack_ends[x, y < 0])
            stack_ends[x, y < 0] += y
        artists.append(
            draw([positions[x] for x, _ in points], [y for _, y in points], BAR_GROUP_WIDTH, starts)
        )
    return artists


def label_flat_bars(axes: Axes, labels: list[str], bars_per_label: int) -> None:
    """Make the picture tall enough for every label."""
    labels = [wrap(label, FLAT_LABEL_CHARS) for label in labels]
    line_count = max(len(label.split("\n")) for label in labels)
    inches_per_label = max(line_count * INCHES_PER_LABEL_LINE, bars_per_label * INCHES_PER_FLAT_BAR)
    height = INCHES_AROUND_FLAT_BARS + len(labels) * inches_per_label
    axes.figure.set_figheight(max(height, axes.figure.get_figheight()))
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.4, -0.6)  # the first row is on top
