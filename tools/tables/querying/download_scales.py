"""Adds the scale and the source to a download of figures from a document's table.

A download is passed on without the result's notes, so "in millions" has to stand in the file itself.
"""

from collections.abc import Iterator
from itertools import chain, islice

from ..loaded_table import PreparedQuery, tables_of
from ..printed.scales import SCALE_NAMES
from .json_values import ResultRow
from .tracing import MAX_PROBE_ROWS, is_number, trace_result

SOURCE_COLUMN = "source"


def add_scales(
    query: PreparedQuery, columns: list[str], rows: Iterator[ResultRow]
) -> tuple[list[str], Iterator[ResultRow]]:
    """The columns and rows to write. They are unchanged if the query reads no document."""
    source = "; ".join(table["place"] for table in tables_of(query) if "printed" in table)
    if not source:
        return columns, rows

    first_rows = list(islice(rows, MAX_PROBE_ROWS + 1))
    scales = []
    if len(first_rows) <= MAX_PROBE_ROWS:  # a longer result cannot be traced, and gets only its source
        scales = trace_result(query, first_rows).get("scales", [])
    if scales:
        columns, first_rows = name_scales(columns, first_rows, scales)
    return [*columns, SOURCE_COLUMN], ((*row, source) for row in chain(first_rows, rows))


def name_scales(
    columns: list[str], rows: list[ResultRow], scales: list[list[int | None]]
) -> tuple[list[str], list[ResultRow]]:
    """Put a column's scale in its heading or, if its rows differ, in a new column at the end."""
    headings = list(columns)
    for index, column in enumerate(columns):
        names = [scale_name(row_scales[index]) for row_scales in scales]
        distinct = {name for name, row in zip(names, rows, strict=True) if is_number(row[index])}
        if len(distinct) > 1:
            headings.append(f"scale of {column}")
            rows = [(*row, name or None) for row, name in zip(rows, names, strict=True)]
        elif distinct and (name := distinct.pop()) and name not in column.lower():
            headings[index] = f"{column} ({name})"
    return headings, rows


def scale_name(scale: int | None) -> str:
    """Such as "millions". It is empty for a figure that has no scale, or whose scale is not known."""
    if not scale:
        return ""
    return SCALE_NAMES.get(scale, f"times 10^{scale}")
