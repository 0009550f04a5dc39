"""Turns a query's rows into a chart: chooses what each column is for, and checks that the chart is honest."""

import datetime
import math
from typing import Any, NamedTuple

from ...workers import Refusal
from ..wording import list_some
from .drawing import DARK_THEME, LIGHT_THEME, ChartData, ChartPoint, format_label, is_number, render_chart
from .json_values import ResultRow

MAX_BARS = 60
MAX_SERIES = 8


class ColumnRoles(NamedTuple):
    """What the columns of a result are for, by their indexes."""

    x: int
    measures: list[int]
    groups: list[int]  # their values divide the rows into series


def draw_chart(kind: str, columns: list[str], rows: list[ResultRow], notes: list[str]) -> dict[str, str]:
    """Pictures for a light and a dark page, with their alt text. A note tells the model what was drawn."""
    roles = choose_roles(kind, list(zip(*rows, strict=True)))
    series = collect_series(kind, columns, rows, roles)
    x_name = columns[roles.x]
    x_values = list(dict.fromkeys(row[roles.x] for row in rows))

    if not 0 < len(series) <= MAX_SERIES:
        raise Refusal(f"it takes 1 to {MAX_SERIES} series, and there are {len(series):,}. Select fewer.")
    if kind in ("bar", "line") and any(has_repeated_x(points) for points in series.values()):
        raise Refusal(f"{x_name} repeats. GROUP BY it, so that each has one value.")
    if kind == "bar" and len(x_values) > MAX_BARS:
        raise Refusal(f"it takes up to {MAX_BARS} bars. Add ORDER BY and LIMIT, or draw a line.")

    measure = list_some([columns[index] for index in roles.measures], 3)
    if kind == "histogram":
        title, x_label, y_label = f"Distribution of {measure}", measure, "Rows"
    else:
        dimensions = " and ".join(columns[index] for index in [roles.x, *roles.groups])
        title, x_label, y_label = f"{measure} by {dimensions}", x_name, measure

    note = f"The user sees a {kind} chart: {title}."
    omitted = len(rows) * len(roles.measures) - sum(len(points) for points in series.values())
    if omitted:
        note += f" It omits {omitted:,} NULL(s)."
    notes.append(note)

    chart = ChartData(kind, title, x_label, y_label, series, x_values)
    return {
        "image": render_chart(chart, LIGHT_THEME),
        "dark": render_chart(chart, DARK_THEME),
        "alt": f"A {kind} chart: {title}",
    }


def choose_roles(kind: str, columns: list[tuple[Any, ...]]) -> ColumnRoles:
    """Decide from the values of each column what it is for."""
    numeric = [index for index, values in enumerate(columns) if is_number(first_value(values))]
    labels = [index for index in range(len(columns)) if index not in numeric]
    dated = [index for index in labels if isinstance(first_value(columns[index]), datetime.date)]

    if kind == "histogram" and numeric:
        return ColumnRoles(x=numeric[-1], measures=[numeric[-1]], groups=[])
    if kind == "scatter" and len(numeric) > 1:
        x = numeric[0]
    elif kind == "line" and dated:
        x = dated[0]
    elif labels and numeric == [0]:  # the number was selected before its label
        x = labels[0]
    else:
        x = 0

    measures = [index for index in numeric if index != x]
    if not measures:
        raise Refusal("it needs rows with a label or date, and then a number.")
    groups = [index for index in labels if index != x and makes_series(kind, columns[index], columns[x])]
    return ColumnRoles(x, measures, groups)


def makes_series(kind: str, labels: tuple[Any, ...], x_values: tuple[Any, ...]) -> bool:
    """Whether a column divides the rows into series, or only names each point, as beside a product's code."""
    if kind != "scatter" and count_distinct(x_values) < len(x_values):
        return True
    distinct = count_distinct(labels)
    return kind != "bar" and distinct < len(labels) and distinct <= MAX_SERIES


def collect_series(
    kind: str, columns: list[str], rows: list[ResultRow], roles: ColumnRoles
) -> dict[str, list[ChartPoint]]:
    """The points of each series, by its name. Those that have no place on the chart are left out."""
    series: dict[str, list[ChartPoint]] = {}
    for measure in roles.measures:
        for row in rows:
            x, y = row[roles.x], row[measure]
            if y is None or not math.isfinite(y) or (x is None and kind != "bar"):
                continue
            name_parts = [format_label(row[index]) for index in roles.groups]
            if len(roles.measures) > 1 or not roles.groups:
                name_parts.append(columns[measure])
            series.setdefault(" · ".join(name_parts), []).append(ChartPoint(x, float(y)))
    return series


def has_repeated_x(points: list[ChartPoint]) -> bool:
    return len({point.x for point in points}) < len(points)


def first_value(values: tuple[Any, ...]) -> Any:
    return next((value for value in values if value is not None), None)


def count_distinct(values: tuple[Any, ...]) -> int:
    return len({str(value) for value in values})
