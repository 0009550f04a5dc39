"""Decides what each column of a result is for: the x axis, a measure, or dividing the rows into series."""

import datetime
import re
from typing import Any, NamedTuple

from ...workers import Refusal
from ..querying.json_values import ResultRow
from .labels import is_number

Column = tuple[Any, ...]
MAX_SERIES = 8
BAR_KINDS = ("bar", "stacked_bar", "bar_and_line")


class Period(NamedTuple):
    name_pattern: str
    values: range


PERIODS = {
    "year": Period(r"(?:iso)?year|yr|fy|jahr|année|año|ano|anno|年度?|年份", range(1500, 2200)),
    "quarter": Period(r"quarter|qtr|quartal|trimestre|季度|四半期", range(1, 5)),
    "month": Period(r"month|monat|mois|mes|mês|mese|月份?", range(1, 13)),
    "week": Period(r"week|woche|semaine|semana|周|週", range(54)),
}
RATE_PATTERN = re.compile(r"\b(?:per|this|last|sum|avg|count)\b")  # "Orders per month" is a measure


class ColumnRoles(NamedTuple):
    """What the columns of a result are for, by their indexes."""

    x: int
    measures: list[int]
    groups: list[int]  # their values divide the rows into series
    x_is_period: bool = False


def choose_roles(kind: str, names: list[str], rows: list[ResultRow]) -> ColumnRoles:
    columns = list(zip(*rows, strict=True))
    numeric = [index for index, values in enumerate(columns) if is_number(first_value(values))]
    periods = [index for index in numeric if is_period(index, names, columns)]
    if periods == numeric:  # then the last one is what is being measured, as a founding year may be
        periods = periods[:-1]
    numeric = [index for index in numeric if index not in periods]
    labels = [index for index in range(len(columns)) if index not in numeric]
    times = [i for i in labels if i in periods or isinstance(first_value(columns[i]), datetime.date)]

    if kind == "histogram" and numeric:
        x = numeric[-1]
        return ColumnRoles(x, measures=[x], groups=[], x_is_period=bool(period_named(names[x], columns[x])))
    if kind == "scatter" and len(numeric) > 1 and not period_named(names[0], columns[0]):
        x = numeric[0]
    elif kind in ("line", "scatter") and times:
        x = times[0]
    elif labels and numeric == [0]:  # the number was selected before its label
        x = labels[0]
    else:
        x = 0

    measures = [index for index in numeric if index != x]
    if not measures:
        raise Refusal("it needs rows with a label or date, and then a number.")
    groups = [index for index in labels if index != x and makes_series(kind, columns[index], columns[x])]
    return ColumnRoles(x, measures, groups, x_is_period=x in periods)


def is_period(index: int, names: list[str], columns: list[Column]) -> bool:
    """Whether a column of numbers holds years, quarters, months or weeks, which are categories."""
    if period_named(names[index], columns[index]):
        return True
    # Without such a name, years must stand where a label would: first, or telling apart rows of one label.
    has_label_place = index == 0 or (index < len(columns) - 1 and has_repeats(columns[0]))
    return has_label_place and fits(columns[index], range(1900, 2101))


def period_named(name: str, values: Column) -> str:
    """The period that a column's name and values both point to, or else ""."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name).lower()
    if RATE_PATTERN.search(words):
        return ""
    for period, (pattern, possible_values) in PERIODS.items():
        if re.search(rf"\b(?:{pattern})\b", words) and fits(values, possible_values):
            return period
    return ""


def fits(values: Column, possible: range) -> bool:
    known = {value for value in values if value is not None and is_number(value)}
    return bool(known) and all(value in possible for value in known)


def join_year_and_part(names: list[str], rows: list[ResultRow]) -> tuple[list[str], list[ResultRow]]:
    """A year followed by its month or quarter is one time, so the two columns become one."""
    columns = list(zip(*rows, strict=True))
    for index in range(len(names) - 2):
        years, parts = columns[index], columns[index + 1]
        part = period_named(names[index + 1], parts)
        is_pair = part in ("month", "quarter") and period_named(names[index], years) == "year"
        if is_pair and None not in years and None not in parts:
            times = tuple(time_of(int(y), part, int(number)) for y, number in zip(years, parts, strict=True))
            columns[index : index + 2] = [times]
            return names[:index] + names[index + 1 :], list(zip(*columns, strict=True))
    return names, rows


def time_of(year: int, part: str, number: int) -> datetime.date | str:
    return datetime.date(year, number, 1) if part == "month" else f"{year} Q{number}"


def makes_series(kind: str, labels: Column, x_values: Column) -> bool:
    """Whether a column divides the rows into series, or only names each point, as beside a product's code."""
    if kind != "scatter" and has_repeats(x_values):
        return True
    return kind in ("line", "scatter") and has_repeats(labels) and count_distinct(labels) <= MAX_SERIES


def first_value(values: Column) -> Any:
    return next((value for value in values if value is not None), None)


def has_repeats(values: Column) -> bool:
    return count_distinct(values) < len(values)


def count_distinct(values: Column) -> int:
    return len({str(value) for value in values})
