"""Loads every table of one file or sheet, with the reader that its format needs."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import mkdtemp

import duckdb

from ...documents import decode
from ...documents.decoding import is_text_encoding
from ...documents.workbook import OLD_OFFICE_SIGNATURE, ZIP_SIGNATURE, Workbook
from ...workers import Refusal
from ..database import Database
from ..limits import JSON_SUFFIXES, MAX_IN_MEMORY_BYTES, WORKBOOK_SUFFIXES
from ..loaded_table import LoadedColumn, LoadedTable
from ..read_as import ReadOptions
from .csv_rows import detect_separator, read_csv_rows
from .json_rows import find_record_lists
from .large_csv import try_load_large_csv
from .loader import TableLoader
from .regions import TableRegion, find_tables
from .rows import SourceRow
from .sheet_rows import read_sheet_rows

MAX_TABLES_IN_SHEET = 100
MARKUP_PATTERN = re.compile(rb"\W*<(!doctype|\?xml|html|table|meta|head|body|div|style)", re.IGNORECASE)
JSON_START_PATTERN = re.compile(rb'\s*(\[\s*)?\{\s*"[^"]*"\s*:')

# Reads the rows anew each time, since those of a large file cannot be kept. It adds to the notes it is given.
RowReader = Callable[[list[str]], Iterable[SourceRow]]


class FileLoader:
    def __init__(self, database: Database, folder: Path, name: str, options: ReadOptions) -> None:
        self.database = database
        self.folder = folder  # for temporary files
        self.name = name
        self.options = options
        self.notes: list[str] = []  # those that hold for every table of the file

    def load(self, file: Path, sheet: str) -> list[LoadedTable]:
        suffix = file.suffix.lower()
        if sheet:
            rows = read_sheet_rows(Workbook(file.read_bytes()).read_sheet(sheet), self.notes)
            return self._load_rows(lambda notes: rows)
        if suffix == ".parquet":
            return [self._load_parquet(file)]

        check_is_text(file)
        try:
            return self._load_json(file) if suffix in JSON_SUFFIXES else self._load_csv(file)
        except UnicodeDecodeError:
            raise Refusal(
                f"a file over {MAX_IN_MEMORY_BYTES // 10**6} MB must be UTF-8. Save it so."
            ) from None

    def _load_parquet(self, file: Path) -> LoadedTable:
        loader = self._new_loader(self.name)
        try:
            return loader.to_table(loader.load_parquet(file))
        except (duckdb.InvalidInputException, duckdb.IOException):
            raise Refusal("it is damaged, or is not a Parquet file. Save or download it again.") from None

    def _load_csv(self, file: Path) -> list[LoadedTable]:
        loader = self._new_loader(self.name)
        if columns := try_load_large_csv(loader, file):
            return [loader.to_table(columns)]
        text = self._convert_to_utf8(file)
        separator = detect_separator(text)
        return self._load_rows(partial(read_csv_rows, text, separator), separator)

    def _load_json(self, file: Path) -> list[LoadedTable]:
        try:
            record_lists = find_record_lists(self._convert_to_utf8(file))
        except RecursionError:
            raise Refusal("its JSON is nested too deeply.") from None
        check_table_count(len(record_lists), advice="Split the file.")
        tables = []
        for records, name in zip(record_lists, self._table_names(len(record_lists)), strict=True):
            loader = self._new_loader(name)
            if records.key:
                loader.notes.append(f"The rows are the records under the key {records.key}.")
            table = self._try_to_load(loader, partial(loader.load_json, records))
            if records.key:
                table["place"] = f"under {records.key}"
            tables.append(table)
        return tables

    def _load_rows(self, read_rows: RowReader, separator: str = "") -> list[LoadedTable]:
        """Load each table among the rows of a sheet or a text file."""
        found = [] if self.options.one_table else find_tables(read_rows([]))
        if len(found) <= 1:
            loader = self._new_loader(self.name)
            return [loader.to_table(loader.load_rows(read_rows(loader.notes), separator))]

        check_table_count(len(found), advice='If they are parts of one, pass read_as="tables=one".')
        tables = []
        for (region, place, is_minor, may_be_part), name in zip(
            found, self._table_names(len(found)), strict=True
        ):
            loader = self._new_loader(name)
            loader.options = options_within(region, self.options)
            rows = region.crop(read_rows(loader.notes))
            table = self._try_to_load(loader, partial(loader.load_rows, rows, separator))
            table["place"] = place
            table["is_minor"] = is_minor
            table["may_be_part"] = may_be_part
            tables.append(table)
        return tables

    def _try_to_load(self, loader: TableLoader, load: Callable[[], list[LoadedColumn]]) -> LoadedTable:
        """A table that is refused records the cause, so that the others can still be used."""
        try:
            return loader.to_table(load())
        except Refusal as cause:
            table = loader.to_table([])
            table["refusal"] = f"{loader.name} cannot be read: {cause}"
            return table

    def _table_names(self, count: int) -> list[str]:
        if count == 1:
            return [self.name]
        return [f"{self.name}#{number}" for number in range(1, count + 1)]

    def _new_loader(self, name: str) -> TableLoader:
        loader = TableLoader(self.database, Path(mkdtemp(dir=self.folder)), name, self.options)
        loader.notes += self.notes
        return loader

    def _convert_to_utf8(self, file: Path) -> Path:
        """A copy of a text file in UTF-8, or the file itself if it is too large to convert."""
        encoding = self.options.encoding
        if encoding and not is_text_encoding(encoding):
            raise Refusal("there is no such encoding. Give one such as cp1250.")
        if file.stat().st_size > MAX_IN_MEMORY_BYTES:
            return file
        text, guess = decode(file.read_bytes(), encoding)
        if guess:
            self.notes.append(f'The encoding {guess} is a guess. If garbled, pass read_as="encoding=NAME".')
        copy = self.folder / f"utf8{file.suffix}"
        copy.write_bytes(text.encode())
        return copy


def check_is_text(file: Path) -> None:
    """Refuse a file that is about to be read as text, but is something else."""
    with file.open("rb") as data:
        head = data.read(100)
    if head.startswith((ZIP_SIGNATURE, OLD_OFFICE_SIGNATURE)):
        if file.suffix.lower() not in WORKBOOK_SUFFIXES:
            raise Refusal(
                "it is a workbook or an archive, despite its name. Rename it to .xlsx, or unpack it."
            )
        Workbook(file.read_bytes())  # if the workbook is unreadable, this raises the cause
        raise Refusal("it has only charts, and no sheet with cells.")
    if head.startswith(b"%PDF-"):
        raise Refusal("it is a PDF, despite its name. Use read_file.")
    if JSON_START_PATTERN.match(head) and file.suffix.lower() not in JSON_SUFFIXES:
        raise Refusal("it is JSON, despite its name. Rename it to .json.")
    if MARKUP_PATTERN.match(head):
        raise Refusal("it is HTML or XML, and not what its name says. Save it as .xlsx or CSV.")


def check_table_count(count: int, advice: str) -> None:
    if count > MAX_TABLES_IN_SHEET:
        raise Refusal(f"it has {count:,} tables, and the limit is {MAX_TABLES_IN_SHEET}. {advice}")


def options_within(region: TableRegion, options: ReadOptions) -> ReadOptions:
    """The line of a header applies only to the table that has that line."""
    if options.header_line and not region.first_line <= options.header_line < region.end_line:
        return replace(options, header_line=None)
    return options
