"""Converts a column of dates, and decides whether the day or the month comes first in them."""

import re
from typing import NamedTuple

from ..database import fetch_row, fetch_value
from ..read_as import DATE_ORDERS
from .columns import CellShape, Conversions, StagedColumn, count_cells, staged_with_shapes
from .dates import WrittenDate, timestamp_sql

DateShapes = dict[CellShape, WrittenDate]


class DateSurvey(NamedTuple):
    """What comes of reading a column in both orders."""

    valid_counts: dict[str, int]  # by order
    ambiguous_example: str | None  # a cell that is a different date in each order
    has_times: bool


def read_dates(column: StagedColumn, dates: DateShapes, conventions: set[str]) -> None:
    survey = survey_dates(column, dates)
    order = choose_order(column, dates, survey, conventions)
    if any(len(date["Y"]) == 2 for date in dates.values()):
        column.notes.append(f"In {column.name}, the last two digits of a date are a year from 1969 to 2068.")
    if any(date["z"] for date in dates.values()):
        column.notes.append(f"The times in {column.name} were converted to UTC.")
    column.convert("TIMESTAMP" if survey.has_times else "DATE", conversions_for(column, dates, order))


def survey_dates(column: StagedColumn, dates: DateShapes) -> DateSurvey:
    query = f"""
        SELECT count(day_first), count(month_first), min(cell) FILTER (day_first <> month_first),
            bool_or(coalesce(day_first, month_first)::TIME <> '0:00')
        FROM {read_in_both_orders(column, dates)}
    """
    day_first_count, month_first_count, example, has_times = fetch_row(column.database, query)
    return DateSurvey({"day_first": day_first_count, "month_first": month_first_count}, example, has_times)


def choose_order(column: StagedColumn, dates: DateShapes, survey: DateSurvey, conventions: set[str]) -> str:
    """The order that was chosen, or else the one in which every date is possible."""
    counts = survey.valid_counts
    is_chosen = column.choice in DATE_ORDERS
    order = column.choice if is_chosen else max(DATE_ORDERS, key=lambda each: counts[each])

    if impossible_count := count_cells(dates) - counts[order]:
        report_impossible_dates(column, dates, order, impossible_count)
    elif counts["day_first"] != counts["month_first"]:
        column.proven_convention = order
    elif survey.ambiguous_example and not is_chosen:
        likely = sorted(conventions & set(DATE_ORDERS))
        if not likely and re.match(r"\d+\.", survey.ambiguous_example):
            likely = ["day_first"]  # countries that write 01.02.2025 put the day first
        cause = f"{survey.ambiguous_example!r} may have the day or the month first"
        column.resolve_ambiguity(cause, likely, DATE_ORDERS)
        if likely:
            order = likely[0]
    return order


def report_impossible_dates(column: StagedColumn, dates: DateShapes, order: str, count: int) -> None:
    source = read_in_both_orders(column, dates)
    query = f"SELECT min(cell) FROM {source} WHERE {order} IS NULL AND regexp_matches(cell, '[0-9]')"
    cause = f"{count:,} impossible date(s), such as {fetch_value(column.database, query)!r}"
    if column.choice:
        column.notes.append(f"{column.name} has {cause}, read as NULL.")
    else:
        column.require_choice(f"has, if read {order}, {cause}", DATE_ORDERS)


def read_in_both_orders(column: StagedColumn, dates: DateShapes) -> str:
    """A subquery with the columns `cell`, `day_first` and `month_first`."""
    selected = [f"{column.cell} AS cell"]
    for order in DATE_ORDERS:
        timestamp = column.conversion_sql("TIMESTAMP", conversions_for(column, dates, order))
        selected.append(f"{timestamp} AS {order}")
    return f"(SELECT {', '.join(selected)} FROM {staged_with_shapes(column)})"


def conversions_for(column: StagedColumn, dates: DateShapes, order: str) -> Conversions:
    return {shape: timestamp_sql(column.cell, date, order) for shape, date in dates.items()}
