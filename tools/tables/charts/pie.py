"""Draws a pie, with each slice's share beside it, and its name and value in the legend."""

from .chart import Artists, Axes, ChartPlan
from .labels import format_labels, format_value
from .roles import MAX_SERIES

MIN_LABELLED_SHARE = 0.04  # the labels of thinner slices would overlap


def draw_pie(axes: Axes, plan: ChartPlan) -> tuple[Artists, list[str]]:
    """The slices, from the largest, and their names for the legend."""
    (points,) = plan.series.values()
    points = sorted(points, key=lambda point: point.y, reverse=True)
    names = format_labels([point.x for point in points])
    values = [point.y for point in points]
    if len(points) > MAX_SERIES:  # there are no more colours that can be told apart
        kept = MAX_SERIES - 1
        names[kept:] = [f"{len(points) - kept:,} others"]
        values[kept:] = [sum(values[kept:])]

    shares = [value / sum(values) for value in values]
    axes.pie(
        shares,
        labels=[f"{share:.1%}" if share >= MIN_LABELLED_SHARE else "" for share in shares],
        startangle=90,
        counterclock=False,
        wedgeprops={"edgecolor": axes.get_facecolor()},
    )
    axes.set(xlabel=axes.get_ylabel(), ylabel="")
    legend = [f"{name}: {format_value(value)}" for name, value in zip(names, values, strict=True)]
    return list(axes.patches), legend
