"""Loads a large, regular CSV file with DuckDB alone, which is about ten times faster than through Python.

Python reads only the start of the file. DuckDB reads the whole, through SQL that raises an error at any row
or cell which Python would have treated specially. The file is then loaded in the ordinary way, so the
result is the same.
"""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import duckdb

from ...workers import Refusal
from ..loaded_table import LoadedColumn
from ..sql import quote_text
from .columns import StagedColumn
from .csv_rows import detect_separator, read_csv_rows
from .loader import TableLoader
from .regions import find_tables
from .staging import read_csv_sql
from .total_labels import HINT_WORDS

SAMPLE_BYTES = 50_000
MIN_FILE_BYTES = 500_000
CHUNK_BYTES = 2**20
IRREGULAR_TEXT_PATTERN = "|".join(
    [
        r"(?i)^[\s\pZ]|[\s\pZ]$|[\xa0\r]",  # it would be trimmed or normalized
        "^=",  # ="007"
        "^[-=_*]{3}",  # a ruled line
        rf"(^|\PL)({HINT_WORDS})(\PL|$)",  # it may label a total
    ]
)
# The plainest way to write a value of each type, which DuckDB's cast reads as Python would.
PLAIN_VALUE_PATTERNS = {
    "BIGINT": r"-?(0|[1-9]\d{0,17})",
    "DOUBLE": r"-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d\d?)?",
    "DATE": r"\d{4}-\d\d-\d\d",
    "TIMESTAMP": r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d:\d\d(\.\d{1,6})?Z?)?",
    "BOOLEAN": "(?i)true|false",
}


def try_load_large_csv(loader: TableLoader, file: Path) -> list[LoadedColumn] | None:
    """Load the file, or return None if it is small or not regular. Then the loader must not be used again."""
    if file.stat().st_size < MIN_FILE_BYTES or loader.options.encoding or has_empty_line(file):
        return None
    with suppress(Refusal, UnicodeDecodeError, duckdb.Error):
        sample = write_sample(file, loader.folder)
        separator = detect_separator(sample)
        rows = list(read_csv_rows(sample, separator, loader.notes))
        if len(find_tables(rows)) > 1:
            raise Refusal("it has several tables.")
        headers = loader.stage_table(rows)
        columns = loader.typed_columns(headers, separator)
        is_regular = not loader.notes and not loader.doubt
        if is_regular and len(columns) > 1:
            return load_whole_file(loader, file, columns, separator)
    return None


def has_empty_line(file: Path) -> bool:
    """Another table may start after an empty line, and DuckDB would pass over that line without a word."""
    with file.open("rb") as data:
        while chunk := data.read(CHUNK_BYTES) + data.readline():
            is_last = not data.peek(1)
            lines = b"\n" + (chunk.rstrip() if is_last else chunk)
            if b"\n\n" in lines or b"\n\r\n" in lines:
                return True
    return False


def write_sample(file: Path, folder: Path) -> Path:
    with file.open("rb") as data:
        whole_lines = data.read(SAMPLE_BYTES).rpartition(b"\n")[0]
    sample = folder / "sample.csv"
    sample.write_bytes(whole_lines)
    return sample


def load_whole_file(
    loader: TableLoader, file: Path, columns: list[StagedColumn], separator: str
) -> list[LoadedColumn]:
    """`columns` have the types that the sample showed."""
    source = regular_rows_sql(file, columns, separator)
    with suppress(duckdb.Error):  # one pass is enough if every cell is as plain as those of the sample
        return loader.save([replace(column, sql=plain_value_sql(column)) for column in columns], source)

    cells = ", ".join(f"{regular_text_sql(column.cell)} AS {column.cell}" for column in columns)
    loader.database.sql(f"CREATE OR REPLACE TABLE staged AS SELECT 0 AS line, {cells} FROM {source}")
    return loader.save_staged(loader.typed_columns([column.name for column in columns], separator))


def regular_rows_sql(file: Path, columns: list[StagedColumn], separator: str) -> str:
    """The file's rows. It fails at one that repeats the header, has no first cell, or has only that."""
    first, *others = columns
    rows = read_csv_sql(file, {column.cell: "VARCHAR" for column in columns}, separator, has_header=True)
    other_cells = ", ".join(column.cell for column in others)
    is_regular = f"{first.cell} <> {quote_text(first.name)} AND coalesce({other_cells}) NOT NULL"
    return f"{rows} WHERE if({is_regular}, true, error('irregular row'))"


def regular_text_sql(cell: str) -> str:
    """A cell's text. It fails if the text is irregular."""
    is_irregular = f"regexp_matches({cell}, '{IRREGULAR_TEXT_PATTERN}')"
    return f"if({is_irregular}, error('irregular text'), nfc_normalize({cell}))"


def plain_value_sql(column: StagedColumn) -> str:
    """A cell's value. It fails unless the cell is written in the plainest way for the column's type."""
    if column.type == "VARCHAR" and column.value_shapes and not column.doubt:
        return regular_text_sql(column.cell)
    is_plain = f"regexp_full_match({column.cell}, '{plain_value_pattern(column)}')"
    return f"if(NOT {is_plain}, error('not plain'), {column.cell})::{column.type}"


def plain_value_pattern(column: StagedColumn) -> str:
    """The pattern is empty, and so matches no cell, if the column needs more than a cast."""
    if column.notes:
        return ""
    if column.type.startswith("DECIMAL(18,"):
        decimals = column.type.removeprefix("DECIMAL(18,").removesuffix(")")
        return rf"-?(0|[1-9]\d*)(\.\d{{1,{decimals}}})?"
    return PLAIN_VALUE_PATTERNS.get(column.type, "")
