"""Puts a file's rows into the DuckDB table `staged`, with every cell as text.

The table has the column `line`, and then c0, c1 and so on. An empty cell is NULL.
"""

import csv
from collections.abc import Iterable
from pathlib import Path

from ...workers import Refusal
from ..database import Database
from ..limits import MAX_COLUMNS
from ..sql import quote_path, quote_text
from .cells import normalize_cell
from .rows import SourceRow

MAX_ROW_CHARS = 500_000  # DuckDB reads lines of up to 2 MB, and a character takes up to four bytes


def stage_rows(database: Database, rows: Iterable[SourceRow], width: int, folder: Path) -> None:
    """The rows go through a CSV file in `folder`, since inserting them from Python is far slower."""
    if not 0 < width <= MAX_COLUMNS:
        raise Refusal(f"it has {width:,} columns, and a table may have 1 to {MAX_COLUMNS:,}.")
    file = folder / "staged.csv"
    with file.open("w", encoding="utf-8", errors="replace", newline="") as text:
        writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
        for line, cells in rows:
            all_text = "".join(cells)
            if not all_text.isascii() or "\r" in all_text:
                cells = [normalize_cell(cell) for cell in cells]
            if writer.writerow([line, *cells]) > MAX_ROW_CHARS:
                raise Refusal(f"row {line:,} is over the limit of {MAX_ROW_CHARS:,} characters.")
    types = {"line": "BIGINT"} | {staged_column(index): "VARCHAR" for index in range(width)}
    database.sql(f"CREATE OR REPLACE TABLE staged AS FROM {read_csv_sql(file, types)}")


def delete_staged_lines(database: Database, lines: list[int]) -> None:
    database.execute("DELETE FROM staged WHERE line IN (SELECT unnest(?::BIGINT[]))", [lines]).fetchall()


def staged_column(index: int) -> str:
    return f"c{index}"


def read_csv_sql(file: Path, types: dict[str, str], separator: str = ",", has_header: bool = False) -> str:
    """A call of DuckDB's CSV reader that leaves it nothing to guess."""
    columns = ", ".join(f"{name}: '{type_name}'" for name, type_name in types.items())
    return f"""read_csv(
        {quote_path(file)}, columns={{{columns}}}, sep={quote_text(separator)}, quote='"', escape='"',
        header={has_header}, auto_detect=false, hive_partitioning=false
    )"""
