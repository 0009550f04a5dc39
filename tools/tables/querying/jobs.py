"""The jobs of a querying worker: run a query, analyse or export its whole result, or describe a table."""

import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...workers import Refusal
from ..database import Database, fetch_row, fetch_value
from ..loaded_table import LoadedColumn, LoadedTable, PreparedQuery, TableView
from ..sql import quote_name
from .aggregates import check_aggregates
from .download_scales import add_scales
from .execution import column_notes, execute, locked_database, query_notes
from .exports import write_csv, write_xlsx
from .json_values import ResultRow, to_json_value, truncate
from .matching import match_labels
from .tracing import trace_result

Json = dict[str, Any]
MAX_RESULT_ROWS = 1_000
MAX_RESULT_CHARS = 100_000
MAX_CELL_CHARS = 2_000
MAX_CHART_CELLS = 2_000_000
EXPORT_BATCH_ROWS = 2_048
MAX_EXAMPLE_CHARS = 80
MAX_LISTED_VALUES = 19  # a text column with more distinct values is described by its range


def run_query(query: PreparedQuery, chart: str | None, title: str) -> Json:
    query = match_labels(query)
    notes = query_notes(query)
    with execute(query) as database:
        columns = column_names(database)
        row_limit = MAX_RESULT_ROWS
        if chart:
            row_limit = max(row_limit, MAX_CHART_CELLS // len(columns))
        rows = database.fetchmany(row_limit + 1)
        row_count = len(rows)
        if row_count > row_limit:
            database.abort()
            row_count = fetch_value(database, f"SELECT count(*) FROM ({query['sql']}\n)")
    check_aggregates(query, aggregates_result=chart in ("pie", "histogram"))

    shown_rows = rows_to_show(rows, notes)
    if len(shown_rows) < row_count:
        notes.append(
            f"These are the first {len(shown_rows):,} of {row_count:,} rows. The user can download them all."
        )

    display: dict[str, str] = {}
    if chart:
        try:
            if row_count > row_limit:
                raise Refusal(f"it takes up to {row_limit:,} rows. Group or sample them.")
            display, note = draw_chart(chart, title, query, columns, rows)
            notes.append(note)
        except Refusal as cause:
            display = {"warning": f"No chart was drawn: {cause}"}
        if "warning" in display:
            notes.append(display["warning"])

    display |= trace_result(query, rows[: len(shown_rows)])

    # The notes come first, so that they survive if a long result is cut short for the model.
    return {
        "notes": list(dict.fromkeys(notes)),
        "row_count": row_count,
        "columns": columns,
        "rows": shown_rows,
        "_display": display,
    }


def draw_chart(
    kind: str, title: str, query: PreparedQuery, columns: list[str], rows: list[ResultRow]
) -> tuple[dict[str, str], str]:
    """What the user sees of a chart, and a note that tells the model about it."""
    from ..charts.drawing import draw_pictures  # matplotlib is slow to import
    from ..charts.planning import plan_chart

    plan, note = plan_chart(kind, title, query, columns, rows)
    try:
        return draw_pictures(plan), note
    except (ValueError, OverflowError) as error:  # as for a date in the year 9999. The rows are still good.
        raise Refusal(f"its values do not fit on an axis ({error}).") from None


def rows_to_show(rows: list[ResultRow], notes: list[str]) -> list[list[Any]]:
    """As many of the first rows as fit in a result, as JSON values."""
    shown = []
    total_chars = 0
    for row in rows[:MAX_RESULT_ROWS]:
        whole_cells = [to_json_value(value) for value in row]
        cells = [truncate(cell, MAX_CELL_CHARS) for cell in whole_cells]
        if cells != whole_cells:
            notes.append(f"Cells are cut at {MAX_CELL_CHARS:,} characters; the download has them whole.")
        if any(isinstance(value, float) and not math.isfinite(value) for value in row):
            notes.append("Some values are infinite or undefined (inf, nan), as after an overflow.")
        total_chars += len(json.dumps(cells, ensure_ascii=False))
        if total_chars > MAX_RESULT_CHARS:
            break
        shown.append(cells)
    return shown


def analyse(query: PreparedQuery, method: str) -> Json:
    from ..analysing.analysis import analyse_query  # SciPy is slow to import

    query = match_labels(query)
    result = analyse_query(query, method)
    check_aggregates(query, aggregates_result=True)
    return result


def export(query: PreparedQuery, format: str, file: str) -> None:
    query = match_labels(query)
    write = write_csv if format == "csv" else write_xlsx
    with execute(query) as database:
        columns, rows = add_scales(query, column_names(database), stream_rows(database))
        write(Path(file), columns, rows)
    check_aggregates(query)


def column_names(database: Database) -> list[str]:
    return [column[0] for column in database.description]


def stream_rows(database: Database) -> Iterator[ResultRow]:
    while batch := database.fetchmany(EXPORT_BATCH_ROWS):
        yield from batch


def describe(table: LoadedTable) -> Json:
    """A table's size, notes, columns and first rows."""
    view = TableView(schema="main", name="described", table=table)
    with locked_database([view], used_names=set()) as database:
        first_rows = database.sql("FROM described LIMIT 3").fetchall()
        return {
            "name": table["name"],
            "row_count": fetch_value(database, "SELECT count(*) FROM described"),
            "notes": table["notes"] + column_notes(table["columns"]),
            "columns": describe_columns(database, table["columns"]),
            "rows": [[to_example(value) for value in row] for row in first_rows],
        }


def describe_columns(database: Database, columns: list[LoadedColumn]) -> list[Json]:
    """Each column's type and count of NULLs, with its values if they are few, or else its range."""
    names = [quote_name(column["name"]) for column in columns]
    # One query for all columns, since a table may have a thousand.
    aggregates = [f"(count(*) - count({n}), min({n}), max({n}), approx_count_distinct({n}))" for n in names]
    statistics = fetch_row(database, f"SELECT {', '.join(aggregates)} FROM described")

    descriptions = []
    for column, name, (nulls, lowest, highest, distinct) in zip(columns, names, statistics, strict=True):
        description = {"name": column["name"], "type": column["type"], "nulls": nulls}
        if column["type"] == "VARCHAR" and 0 < distinct <= MAX_LISTED_VALUES:
            values = fetch_value(database, f"SELECT list_sort(list(DISTINCT {name})) FROM described")
            description["values"] = [to_example(value) for value in values if value is not None]
        else:
            description["min"] = to_example(lowest)
            description["max"] = to_example(highest)
        descriptions.append(description)
    return descriptions


def to_example(value: Any) -> Any:
    return truncate(to_json_value(value), MAX_EXAMPLE_CHARS)
