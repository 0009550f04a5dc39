"""Converts a column of dates: decides whether the day or the month comes first, and in which zone it is."""

import re
from typing import NamedTuple

from ..database import fetch_row, fetch_value
from ..read_as import DATE_ORDERS, TIME_ZONES
from ..wording import list_some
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
    to_utc = should_convert_to_utc(column, dates, order, conventions)
    type_name = "TIMESTAMP" if survey.has_times or to_utc else "DATE"
    column.convert(type_name, conversions_for(column, dates, order, to_utc))


def should_convert_to_utc(column: StagedColumn, dates: DateShapes, order: str, conventions: set[str]) -> bool:
    """Times with one offset stay as written, since converting them would move some to another day or month.

    Times with several offsets can be compared only in UTC.
    """
    offsets = find_utc_offsets(column, dates)
    if not offsets:
        return False
    chosen = [choice for choice in (column.choice, *sorted(conventions)) if choice in TIME_ZONES]
    to_utc = chosen[0] == "utc" if chosen else len(offsets) > 1
    names = [format_offset(minutes) for minutes in offsets]
    if not chosen and len(offsets) == 1:
        column.utc_offset = names[0]
    if offsets == [0]:
        return False

    is_summer_time = len(offsets) == 2 and offsets[1] - offsets[0] == 60
    if not chosen and is_summer_time and does_utc_change_a_day(column, dates, order):
        # These are probably one place's clock, whose days count as written but whose durations need UTC.
        cause = f"has the offsets {' and '.join(names)}, and some of its times are on another day in UTC"
        column.require_choice(cause, TIME_ZONES)
    elif to_utc:
        advice = f"To keep them as written, pass {column.offer('as_written')}."
        column.notes.append(f"The times in {column.name} were converted to UTC. {advice}")
    else:
        column.notes.append(f"The times in {column.name} are as written, at {list_some(names)}.")
    return to_utc


def find_utc_offsets(column: StagedColumn, dates: DateShapes) -> list[int]:
    """The different offsets that the cells have, in minutes, from the lowest."""
    offsets = set()
    if any(date.string.endswith(("Z", "UTC", "GMT")) for date in dates.values()):
        offsets.add(0)
    with_offsets = {
        shape: f"right({column.cell}, {len(date['z'])})" for shape, date in dates.items() if date["z"]
    }
    if with_offsets:
        offset = column.conversion_sql("VARCHAR", with_offsets)
        query = f"SELECT DISTINCT {offset} AS text FROM {staged_with_shapes(column)} WHERE text NOT NULL"
        offsets.update(parse_offset(text) for (text,) in column.database.sql(query).fetchall())
    return sorted(offsets)


def parse_offset(text: str) -> int:
    """The minutes in an offset such as "-05", "+0530" or "+05:30"."""
    digits = text[1:].replace(":", "")
    minutes = int(digits[:2]) * 60 + int(digits[2:] or 0)
    return -minutes if text.startswith("-") else minutes


def format_offset(minutes: int) -> str:
    sign = "-" if minutes < 0 else "+"
    return f"{sign}{abs(minutes) // 60:02}:{abs(minutes) % 60:02}"


def does_utc_change_a_day(column: StagedColumn, dates: DateShapes, order: str) -> bool:
    as_written = column.conversion_sql("DATE", conversions_for(column, dates, order))
    in_utc = column.conversion_sql("DATE", conversions_for(column, dates, order, to_utc=True))
    query = f"SELECT bool_or({as_written} <> {in_utc}) FROM {staged_with_shapes(column)}"
    return bool(fetch_value(column.database, query))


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
    if column.choice in ("date", *DATE_ORDERS):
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


def conversions_for(column: StagedColumn, dates: DateShapes, order: str, to_utc: bool = False) -> Conversions:
    return {shape: timestamp_sql(column.cell, date, order, to_utc) for shape, date in dates.items()}
