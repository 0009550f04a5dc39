"""Finds the columns that are sums of the columns beside them, which an UNPIVOT mixes with their parts."""

from typing import Any

from ..database import Database
from ..loaded_table import LoadedTable, is_number_type, parquet_column
from ..loading.column_sums import RowSum, SumComparison
from ..loading.total_labels import LIKELY_TOTAL_PATTERN, PLAIN_TOTAL_PATTERN
from ..sql import quote_path

MAX_ROWS_COMPARED = 50
MAX_PARTS = 60
MIN_ROWS_WITHOUT_NAME = 3  # that have to add up, if a column is not called a total

Row = tuple[Any, ...]


def find_total_columns(database: Database, table: LoadedTable) -> dict[int, list[int]]:
    """The index of each column of totals, with those of its parts."""
    numbers = [index for index, column in enumerate(table["columns"]) if is_number_type(column["type"])]
    values = [
        f"coalesce({parquet_column(index)}, 0)::DOUBLE" if index in numbers else "NULL"
        for index in range(len(table["columns"]))
    ]
    source = f"read_parquet({quote_path(table['parquet'])}, hive_partitioning=false)"
    rows = database.sql(f"SELECT {', '.join(values)} FROM {source} LIMIT {MAX_ROWS_COMPARED}").fetchall()

    totals: dict[int, list[int]] = {}
    for column in numbers:
        name = table["columns"][column]["name"].lower()
        min_rows = 1 if LIKELY_TOTAL_PATTERN.search(name) else MIN_ROWS_WITHOUT_NAME
        before = [other for other in reversed(numbers) if other < column and other not in totals]
        after = [other for other in numbers if other > column]
        parts = find_parts(rows, column, before, min_rows) or find_parts(rows, column, after, min_rows)
        if not parts and PLAIN_TOTAL_PATTERN.fullmatch(name):  # it may be outdated, or an average
            parts = (before or after)[:MAX_PARTS]
        if parts:
            totals[column] = parts
    return totals


def find_parts(rows: list[Row], column: int, neighbours: list[int], min_rows: int) -> list[int]:
    """The nearest two or more neighbours that add up to a column in every row."""
    rows = [row for row in rows if row[column]]
    if len(rows) < min_rows:
        return []
    for count in range(2, min(len(neighbours), MAX_PARTS) + 1):
        parts = neighbours[:count]
        if all(
            SumComparison(row[column], RowSum(sum(row[part] for part in parts), count)).adds_up
            for row in rows
        ):
            return parts
    return []
