"""Works out which printed cell each figure of a result is a copy of, and what scale each figure is in.

Looking a value up in the tables would go wrong, since a sum may equal a cell, and two cells may be equal. So
the query is run twice more, on probes: copies of the tables in which every figure is changed very slightly,
upward in one and downward in the other.

- Each figure is changed by a factor of its own. A value that comes out exactly as one changed figure, in
  both runs, was selected unchanged from that cell.
- The factor grows with the figure's scale. So a difference of two figures in millions changes as much as
  they do, and is in millions too, while their ratio does not change, and has no scale.
"""

import math
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import duckdb

from ..loaded_table import LoadedTable, PreparedQuery, PrintedCell, TableView, tables_of
from ..sql import names_in
from .execution import locked_database
from .json_values import ResultRow

Json = dict[str, Any]

CHANGE_PER_POWER_OF_TEN = 1e-4
OWN_CHANGE_STEP = 1e-15  # a few times the smallest that a float can hold
OWN_CHANGE_STEPS = 100_000
MAX_SCALE_ERROR = 0.001
MAX_ROUNDING_ERROR = 0.2  # in powers of ten
MAX_PROBE_ROWS = 2_000
POWER_OF_TEN = r"(?:1(?:_?000)+(?:\.0*)?|1(?:\.0*)?e[-+]?\d+|0?\.0(?:000)*01|pow(?:er)?\(10, ?\d+\))"
# A conversion such as "/ 1000". The probes leave it out, and it is then seen in the size of their results.
CONVERSION_PATTERN = re.compile(
    rf"(?P<before>[*/][\s(]*){POWER_OF_TEN}(?![\w.])|(?<![\w.]){POWER_OF_TEN}(?=[\s)]*\*)", re.IGNORECASE
)


@dataclass
class ProbedCell:
    table: LoadedTable
    cell: PrintedCell
    raised: float
    lowered: float


def trace_result(query: PreparedQuery, rows: list[ResultRow]) -> Json:
    """The `scales` and `excerpts` of a source with these rows, as docs/tools.md describes them."""
    probed = probe_cells(tables_of(query))
    if not probed or not rows:
        return {}
    raised_rows = align_rows(rows, run_probe(query, [(each, each.raised) for each in probed]))
    lowered_rows = align_rows(rows, run_probe(query, [(each, each.lowered) for each in probed]))
    cells_by_values = {(each.raised, each.lowered): each for each in probed}

    scales: list[list[int | None]] = [[None] * len(row) for row in rows]
    excerpts: dict[tuple[str, int], Json] = {}
    for row, column, value, raised, lowered in numbers_in(rows, raised_rows, lowered_rows):
        origin = cells_by_values.get((raised, lowered))
        if origin and origin.cell["value"] == value:
            scales[row][column] = origin.cell["scale"]
            excerpt = {**origin.table["printed"]["excerpts"][origin.cell["excerpt"]], "cells": []}
            copy = {"row": row, "column": column, "start": origin.cell["start"], "end": origin.cell["end"]}
            excerpts.setdefault((origin.table["name"], origin.cell["excerpt"]), excerpt)["cells"].append(copy)
        else:
            scales[row][column] = scale_of_computed(value, raised, lowered)
    return {"scales": scales, "excerpts": list(excerpts.values())}


def probe_cells(tables: list[LoadedTable]) -> list[ProbedCell]:
    cells = [(table, cell) for table in tables if "printed" in table for cell in table["printed"]["cells"]]
    # The steps are in random order, so that no sum of two changed figures is a third but by rare chance.
    steps = random.Random(0).sample(range(1, OWN_CHANGE_STEPS + len(cells)), len(cells))
    probed = []
    for (table, cell), step in zip(cells, steps, strict=True):
        own_change = step * OWN_CHANGE_STEP
        factor = math.exp((cell["scale"] or 0) * CHANGE_PER_POWER_OF_TEN + own_change)
        if cell["value"]:
            probed.append(ProbedCell(table, cell, cell["value"] * factor, cell["value"] / factor))
        else:
            probed.append(ProbedCell(table, cell, own_change, -own_change))
    return probed


def run_probe(query: PreparedQuery, values: list[tuple[ProbedCell, float]]) -> list[ResultRow]:
    """The query's rows when the cells have these values. There are none if it then fails."""
    columns_by_table: defaultdict[str, dict[int, dict[int, float]]] = defaultdict(dict)
    for probed, value in values:
        columns = columns_by_table[probed.table["name"]]
        columns.setdefault(probed.cell["column"], {})[probed.cell["row"]] = value
    views: list[TableView] = [
        {**view, "replaced_values": columns_by_table[view["table"]["name"]]} for view in query["views"]
    ]
    sql = CONVERSION_PATTERN.sub(lambda match: f"{match['before'] or ''}1", query["sql"])
    with locked_database(views, names_in(sql)) as database:
        try:
            # Rounding would hide the changes.
            database.sql("CREATE TEMP MACRO round(value) AS value, (value, digits) AS value")
            return database.execute(sql).fetchmany(MAX_PROBE_ROWS)
        except duckdb.Error:
            return []


def align_rows(rows: list[ResultRow], probe_rows: list[ResultRow]) -> dict[int, ResultRow]:
    """The probe's row for each of the result's, by its index. A changed figure may move or lose its row."""
    indexes_by_labels = defaultdict(list)
    for index, row in enumerate(rows):
        indexes_by_labels[labels_of(row)].append(index)
    probe_rows_by_labels = defaultdict(list)
    for row in probe_rows:
        probe_rows_by_labels[labels_of(row)].append(row)
    aligned: dict[int, ResultRow] = {}
    for labels, indexes in indexes_by_labels.items():
        if len(probe_rows_by_labels[labels]) == len(indexes):
            aligned.update(zip(indexes, probe_rows_by_labels[labels], strict=True))
    return aligned


def labels_of(row: ResultRow) -> tuple[str | None, ...]:
    return tuple(None if is_number(value) else repr(value) for value in row)


def is_number(value: Any) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


def numbers_in(
    rows: list[ResultRow], raised_rows: dict[int, ResultRow], lowered_rows: dict[int, ResultRow]
) -> Iterator[tuple[int, int, float, float, float]]:
    """Each number's row and column, and its value in the result and in the two probes."""
    for row in sorted(raised_rows.keys() & lowered_rows.keys()):
        for column, value in enumerate(rows[row]):
            if is_number(value):
                raised, lowered = raised_rows[row][column], lowered_rows[row][column]
                yield row, column, float(value), float(raised), float(lowered)


def scale_of_computed(value: float, raised: float, lowered: float) -> int | None:
    """None if it has no one scale, as when millions were added to thousands."""
    values = (value, raised, lowered)
    if not all(math.isfinite(each) and each * value > 0 for each in values):
        return None
    power = math.log(raised / lowered) / 2 / CHANGE_PER_POWER_OF_TEN
    conversion = math.log10(raised / value)
    if (
        abs(power - round(power)) > MAX_SCALE_ERROR
        or abs(conversion - round(conversion)) > MAX_ROUNDING_ERROR
    ):
        return None
    if round(power) == 0:
        return None  # it may be a ratio, but a function such as floor() would hide the change too
    return round(power) + round(conversion)
