"""Turns a query's rows into the plan of a chart, and refuses a chart that would mislead."""

import datetime
import math
import re
from typing import Any

from ...workers import Refusal
from ..loaded_table import PreparedQuery
from ..querying.json_values import ResultRow
from ..wording import list_some
from .chart import ChartPlan, ChartPoint, Series
from .labels import format_label
from .measures import readable_name, unit_of, with_unit
from .roles import BAR_KINDS, MAX_SERIES, ColumnRoles, choose_roles, join_year_and_part

MAX_BARS = 60
MAX_SCALE_RATIO = 20  # a measure that is this many times smaller than another would look like zero beside it
TIME_LABEL_PATTERN = re.compile(r"\d{4}(?:-\d\d){0,2}|\d{4}[- ]?(?:Q\d|W\d\d)")  # 2025, 2025-03 or 2025 Q1


def plan_chart(
    kind: str, title: str, query: PreparedQuery, columns: list[str], rows: list[ResultRow]
) -> tuple[ChartPlan, str]:
    """The plan, and a note that tells the model what is drawn."""
    if not rows:
        raise Refusal("the query gave no rows.")
    if any(isinstance(value, list | dict) for row in rows for value in row):
        raise Refusal("a column holds lists or records. Select single values.")
    columns, rows = join_year_and_part(columns, rows)
    roles = choose_roles(kind, columns, rows)
    names = [readable_name(column) for column in columns]
    units = [unit_of(column, query) for column in columns]

    by_measure = {index: collect_series(kind, names, rows, roles, index) for index in roles.measures}
    check_series(kind, names[roles.x], list(by_measure.values()))
    second = second_scale_measures(kind, by_measure, units)
    first = [index for index in roles.measures if index not in second]
    x_values, follows_time = order_x_values(rows, roles)
    if kind in BAR_KINDS and len(x_values) > MAX_BARS:
        raise Refusal(f"it takes up to {MAX_BARS} bars. Add ORDER BY and LIMIT, or draw a line.")

    def axis_label(indexes: list[int]) -> str:
        return list_some([with_unit(names[index], units[index]) for index in indexes], 3)

    def series_of(indexes: list[int]) -> Series:
        return {name: points for index in indexes for name, points in by_measure[index].items()}

    plan = ChartPlan(
        kind=kind,
        title=" ".join(title.split()) or describe_columns(kind, names, roles),
        x_label=axis_label([roles.x]),
        y_label="Rows" if kind == "histogram" else axis_label(first),
        series=series_of(first),
        x_values=x_values,
        follows_time=follows_time,
        second_label=axis_label(second),
        second_series=series_of(second),
    )

    note = f"The user sees a {kind} chart: {describe_columns(kind, columns, roles)}."
    if second:
        note += f" A second axis has {plan.second_label}."
    omitted = len(rows) * len(roles.measures) - sum(map(len, series_of(roles.measures).values()))
    if omitted:
        note += f" It omits {omitted:,} NULL(s)."
    return plan, note


def describe_columns(kind: str, names: list[str], roles: ColumnRoles) -> str:
    measure = list_some([names[index] for index in roles.measures], 3)
    if kind == "histogram":
        return f"Distribution of {measure}"
    return f"{measure} by {' and '.join(names[index] for index in [roles.x, *roles.groups])}"


def collect_series(
    kind: str, names: list[str], rows: list[ResultRow], roles: ColumnRoles, measure: int
) -> Series:
    """One measure's points, by the name of their series. Those with no place on the chart are left out."""
    has_place_for_empty_label = kind in (*BAR_KINDS, "pie")
    series: Series = {}
    for row in rows:
        x, y = row[roles.x], row[measure]
        if y is None or not math.isfinite(y) or (x is None and not has_place_for_empty_label):
            continue
        if isinstance(x, float) and not math.isfinite(x):
            continue
        name_parts = [format_label(row[index]) for index in roles.groups]
        if len(roles.measures) > 1 or not roles.groups:
            name_parts.append(names[measure])
        series.setdefault(" · ".join(name_parts), []).append(ChartPoint(x, float(y)))
    if all(name.isdecimal() for name in series):  # such as years, which GROUP BY gives in any order
        return {name: series[name] for name in sorted(series, key=int)}
    return series


def check_series(kind: str, x_name: str, by_measure: list[Series]) -> None:
    names = [name for series in by_measure for name in series]
    point_lists = [points for series in by_measure for points in series.values()]
    if not all(by_measure):
        raise Refusal("a column of numbers has no values that can be drawn.")
    if len(names) > MAX_SERIES:
        raise Refusal(f"it takes up to {MAX_SERIES} series, and there are {len(names):,}. Select fewer.")
    if len(set(names)) < len(names):
        raise Refusal("two columns have the same name. Give each its own, with AS.")
    has_repeated_x = any(len({point.x for point in points}) < len(points) for points in point_lists)
    if has_repeated_x and kind not in ("scatter", "histogram"):
        raise Refusal(f"{x_name} repeats. GROUP BY it, so that each has one value.")
    if kind == "pie":
        if len(names) > 1:
            raise Refusal("a pie takes one label and one number. Draw stacked bars instead.")
        values = [point.y for point in point_lists[0]]
        if min(values) < 0 or max(values) == 0:
            raise Refusal(
                "a pie shows parts of a whole, which cannot be negative or all zero. Draw bars instead."
            )


def second_scale_measures(kind: str, by_measure: dict[int, Series], units: list[str]) -> list[int]:
    """The measures that get an axis of their own: as asked, or since they have another unit or size."""
    first, *others = by_measure
    if kind == "bar_and_line":
        if not others:
            raise Refusal("bars and a line need two numbers: first that of the bars, then that of the line.")
        return others[-1:]
    sizes = {
        index: max(abs(point.y) for points in series.values() for point in points)
        for index, series in by_measure.items()
    }
    second = []
    for index in others:
        has_other_unit = bool(units[first] and units[index]) and units[first] != units[index]
        if has_other_unit and kind == "stacked_bar":
            raise Refusal(f"{units[first]} and {units[index]} cannot be stacked. Draw bar_and_line instead.")
        smaller, larger = sorted([sizes[first], sizes[index]])
        has_same_unit = bool(units[first]) and units[first] == units[index]
        has_other_size = 0 < smaller * MAX_SCALE_RATIO < larger and not has_same_unit
        if kind in ("bar", "line") and (has_other_unit or has_other_size):
            second.append(index)
    return second


def order_x_values(rows: list[ResultRow], roles: ColumnRoles) -> tuple[list[Any], bool]:
    """The distinct x values, and whether they are times. Times are sorted, and others keep their order."""
    x_values = list(dict.fromkeys(row[roles.x] for row in rows))
    known = [x for x in x_values if x is not None]
    if not roles.x_is_period and not all(is_time(x) for x in known):
        return x_values, False
    return sorted(known) + [x for x in x_values if x is None], True


def is_time(value: Any) -> bool:
    return isinstance(value, datetime.date) or (
        isinstance(value, str) and bool(TIME_LABEL_PATTERN.fullmatch(value))
    )
