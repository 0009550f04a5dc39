"""What a loading worker does: it reads a table once, and keeps it as Parquet with an account of how."""

import csv
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import duckdb
from python_calamine import CalamineError

from ..documents import decode
from ..workers import Refusal
from . import sources
from .cells import tidy
from .columns import MARKS, ORDERS, Column, inexact_type, shaped
from .layout import HINTS, Layout
from .limits import LARGEST_HELD, MOST_COLUMNS, RECORDS, WORKBOOKS
from .names import exactly, literal, quoted
from .querying import connect

SAMPLE_BYTES = 50_000
PARQUET = "FORMAT parquet, dictionary_size_limit 2000, write_bloom_filter false"  # quick to write
UNREADABLE = "it is damaged, has a password, or is not what its name says. Save it again as .xlsx or CSV."


def sheets(file: str) -> list[str]:
    """None for a text file, which is what many a bank's .xls is."""
    try:
        return sources.sheet_names(file)
    except CalamineError:
        return []


def load(file: str, name: str, sheet: str, choices: dict[str, str], scratch: str, target: str) -> None:
    folder = Path(mkdtemp(dir=scratch))  # a job may be started twice
    try:
        with connect(temp_directory=str(folder), threads=4) as database:
            reader = Reader(database, folder, choices, name)
            columns = reader.read(Path(file), sheet)
    except Refusal as cause:
        raise Refusal(f"{name} cannot be read: {cause}") from None
    except duckdb.OutOfMemoryException:
        raise MemoryError from None
    except (CalamineError, duckdb.InvalidInputException, duckdb.IOException):
        raise Refusal(f"{name} cannot be read: {UNREADABLE}") from None
    (folder / "account").write_text(json.dumps({"columns": columns, "notes": reader.notes}))
    (folder / "table").replace(f"{target}.parquet")
    (folder / "account").replace(f"{target}.json")


def csv_sql(file: Path, names: list[str], separator: str = ",", header: bool = False) -> str:
    types = ", ".join(f"{name}: '{'BIGINT' if name == 'line' else 'VARCHAR'}'" for name in names)
    dialect = f"""sep={literal(separator)}, quote='"', escape='"', header={header}, auto_detect=false"""
    return f"read_csv({exactly(file)}, columns={{{types}}}, {dialect}, hive_partitioning=false)"


class Reader:
    def __init__(self, database: Any, folder: Path, choices: dict[str, str], name: str) -> None:
        self.database, self.folder, self.choices, self.name = database, folder, choices, name.lower()
        self.notes: list[str] = []

    def read(self, file: Path, sheet: str) -> list[dict[str, Any]]:
        suffix = file.suffix.lower()
        if suffix == ".parquet":
            return self.read_parquet(file)
        if sheet:
            columns = self.columns_of(sources.sheet_rows(file, sheet, self.notes), "")
        elif suffix in RECORDS:
            keys, rows = sources.record_rows(self.as_utf8(file))
            self.stage(rows, len(keys))
            columns = self.typed(list(keys), [], "")
            for column in columns:
                if keys.get(column.name):
                    column.type, column.sql = "JSON", f"{column.cell}::JSON"
        elif neat := self.read_neat(file):
            return neat
        else:
            with file.open("rb") as data:
                if suffix in WORKBOOKS and re.match(rb"\W*<|PK|\xd0\xcf", data.read(100)):
                    raise Refusal(UNREADABLE)
            columns = self.text_columns(self.as_utf8(file))
        return self.save(columns)

    def as_utf8(self, file: Path) -> Path:
        if file.stat().st_size > LARGEST_HELD:
            return file
        try:
            text, guess = decode(file.read_bytes(), self.choices.get("encoding"))
        except LookupError:
            raise Refusal("there is no such encoding. Give one such as cp1250.") from None
        if guess:
            self.notes.append(f'The encoding {guess} is a guess. If garbled, pass read_as="encoding=NAME".')
        (self.folder / "text").write_bytes(text.encode())
        return self.folder / "text"

    def text_columns(self, file: Path) -> list[Column]:
        try:
            self.separator = sources.separator_of(file)
            return self.columns_of(sources.text_rows(file, self.separator, self.notes), self.separator)
        except UnicodeDecodeError:
            raise Refusal(f"a file over {LARGEST_HELD // 10**6} MB must be UTF-8. Save it so.") from None

    def columns_of(self, rows: Iterator[sources.Row], separator: str) -> list[Column]:
        header = self.choices.get("header", "")
        layout = Layout(rows, int(header) if header.isdigit() else None, self.notes)
        self.stage(layout.body(), len(layout.names))
        totals = layout.totals(self.database) if self.choices.get("totals") != "keep" else []
        return self.typed(layout.names, totals, separator)

    def stage(self, rows: Iterator[sources.Row], width: int) -> None:
        if not 0 < width <= MOST_COLUMNS:
            raise Refusal(f"it has {width:,} columns, and a table may have 1 to {MOST_COLUMNS:,}.")
        with (self.folder / "rows").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC).writerows(
                [line, *(cells if "".join(cells).isascii() else map(tidy, cells))] for line, cells in rows
            )
        source = csv_sql(self.folder / "rows", ["line", *(f"c{n}" for n in range(width))])
        self.database.sql(f"CREATE OR REPLACE TABLE raw AS FROM {source}")

    def typed(self, names: list[str], totals: list[int], separator: str) -> list[Column]:
        self.database.execute(
            "DELETE FROM raw WHERE line IN (SELECT unnest(?::BIGINT[]))", [totals]
        ).fetchall()
        columns, taken = [], set()
        for n, header in enumerate(names):
            name = header or f"column{n + 1}"
            while name.lower() in taken:
                name += f"_{n + 1}"
            owners = (f"{self.name}.", f"{Path(self.name).stem}.", "")
            choices = (self.choices.get(f"column {owner}{name.lower()}") for owner in owners)
            column = Column(self.database, name, f"c{n}", next(filter(None, choices), ""))
            if header or column.shapes:
                columns.append(column)
                taken.add(name.lower())
                if name != header and any(names):
                    self.notes.append(f"Column {n + 1} has a blank or repeated header, so it is {name}.")
        given = {choice for choice in (*MARKS, *ORDERS) if choice in self.choices}
        for column in columns:
            column.read(given, separator)
        if proved := {column.proves for column in columns} - {""}:
            for pair in ({*MARKS}, {*ORDERS}):
                given |= set() if given & pair else proved & pair
            for column in columns:
                if (column.doubt or column.notes) and not column.proves:
                    column.read(given, separator)
        return columns

    def save(
        self, columns: list[Column], values: Sequence[str] = (), source: str = ""
    ) -> list[dict[str, Any]]:
        values, source = values or [c.sql for c in columns], source or shaped(*(c.cell for c in columns))
        named = ", ".join(f"{value} AS v{n}" for n, value in enumerate(values))
        self.database.sql(
            f"COPY (SELECT {named} FROM {source}) TO {literal(self.folder / 'table')} ({PARQUET})"
        )
        for n, column in enumerate(columns):
            if column.type == "VARCHAR":
                column.note_spellings(f"v{n}", f"read_parquet({exactly(self.folder / 'table')})")
        return [{"name": c.name, "type": c.type, "notes": c.notes, "doubt": c.doubt} for c in columns]

    def read_neat(self, file: Path) -> list[dict[str, Any]] | None:
        """DuckDB alone reads a long file that starts neatly, but gives up at an odd row."""
        if file.stat().st_size < 10 * SAMPLE_BYTES or "encoding" in self.choices:
            return None
        with file.open("rb") as data:
            (self.folder / "sample").write_bytes(data.read(SAMPLE_BYTES).rpartition(b"\n")[0])
        with suppress(Refusal, duckdb.Error):
            columns = self.text_columns(self.folder / "sample")
            if not self.notes and len(columns) > 1:
                names, cells = [column.name for column in columns], [column.cell for column in columns]
                neat = f"c0 <> {literal(names[0])} AND coalesce({', '.join(cells[1:])}) NOT NULL"
                source = (
                    f"{csv_sql(file, cells, self.separator, header=True)} WHERE if({neat}, true, error(''))"
                )
                with suppress(duckdb.Error):  # one pass is enough if every cell is as plain as the sample's
                    return self.save(columns, list(map(as_sampled, columns)), source)
                texts = ", ".join(f"{as_text(cell)} {cell}" for cell in cells)
                self.database.sql(f"CREATE OR REPLACE TABLE raw AS SELECT 0 line, {texts} FROM {source}")
                return self.save(self.typed(names, [], self.separator))
        self.notes.clear()
        return None

    def read_parquet(self, file: Path) -> list[dict[str, Any]]:
        source = f"read_parquet({exactly(file)}, hive_partitioning=false)"
        columns, values = [], []
        for name, type, *_ in self.database.sql(f"DESCRIBE FROM {source}").fetchall():
            value = quoted(name)
            if type == "DOUBLE":
                type = inexact_type(self.database, value, source)
                value += f"::{type}"
            columns.append(Column(self.database, name, value, type=type))
            values.append(value)
        return self.save(columns, values, source)


def as_text(cell: str) -> str:
    """SQL that fails on a cell which would be trimmed, or may label a total."""
    odd = rf"(?i)^[\s\pZ=]|[\s\pZ]$|\xa0|(^|\PL)({HINTS})(\PL|$)|^[-=_*]{{3}}"
    return f"if(regexp_matches({cell}, '{odd}'), error(''), nfc_normalize({cell}))"


def as_sampled(column: Column) -> str:
    """SQL that fails on a cell which is not the plainest spelling of the column's type."""
    cell, (kind, _, scale) = column.cell, column.type.rstrip(")").partition(",")
    if kind == "VARCHAR" and column.filled and not column.doubt:
        return as_text(cell)
    pattern = {
        "BIGINT": r"-?(0|[1-9]\d{0,17})",
        "DECIMAL(18": rf"-?(0|[1-9]\d*)(\.\d{{1,{scale}}})?",
        "DOUBLE": r"-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d\d?)?",
        "DATE": r"\d{4}-\d\d-\d\d",
        "TIMESTAMP": r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d:\d\d(\.\d{1,6})?Z?)?",
        "BOOLEAN": "(?i)true|false",
    }.get(kind, "")
    pattern = "" if column.notes else pattern
    return f"if(NOT regexp_full_match({cell}, '{pattern}'), error(''), {cell})::{column.type}"
