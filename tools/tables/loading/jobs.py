"""The jobs of a loading worker: list a workbook's sheets, or load a table into the cache."""

import json
import re
from pathlib import Path
from tempfile import mkdtemp

import duckdb

from ...documents import decode
from ...documents.errors import DAMAGED, UnreadableFile
from ...documents.workbook import OLD_OFFICE_SIGNATURE, ZIP_SIGNATURE, Workbook
from ...workers import Refusal
from ..database import connect
from ..limits import JSON_SUFFIXES, MAX_IN_MEMORY_BYTES, WORKBOOK_SUFFIXES
from ..loaded_table import LoadedColumn
from ..read_as import parse_read_as
from .csv_rows import detect_separator, read_csv_rows
from .large_csv import try_load_large_csv
from .loader import TableLoader
from .sheet_rows import read_sheet_rows

MARKUP_PATTERN = re.compile(rb"\W*<[!?a-zA-Z]")  # the start of HTML or XML


def list_sheets(file: str) -> list[str]:
    """The names of the sheets that have cells, with the hidden ones last.

    There are none if the file is no workbook. Many a bank's .xls is really a text file.
    """
    try:
        workbook = Workbook(Path(file).read_bytes())
    except UnreadableFile:
        return []
    sheets = [sheet for sheet in workbook.sheets if sheet.has_cells]
    return [sheet.name for sheet in sorted(sheets, key=lambda sheet: sheet.is_hidden)]


def load(file: str, sheet: str, name: str, read_as: str, scratch: str, target: str) -> None:
    """Write a table's rows to TARGET.parquet, and its columns and notes to TARGET.json."""
    folder = Path(mkdtemp(dir=scratch))  # a job may be started twice
    try:
        with connect(threads=4, temp_directory=str(folder)) as database:
            loader = TableLoader(database, folder, name, parse_read_as(read_as))
            columns = load_file(loader, Path(file), sheet)
    except Refusal as cause:
        raise Refusal(f"{name} cannot be read: {cause}") from None
    except duckdb.OutOfMemoryException:
        raise MemoryError from None
    except (duckdb.InvalidInputException, duckdb.IOException):
        raise Refusal(f"{name} cannot be read: {DAMAGED}") from None

    metadata = folder / "table.json"
    metadata.write_text(json.dumps({"columns": columns, "notes": loader.notes}))
    loader.parquet.replace(f"{target}.parquet")
    metadata.replace(f"{target}.json")


def load_file(loader: TableLoader, file: Path, sheet: str) -> list[LoadedColumn]:
    suffix = file.suffix.lower()
    if suffix == ".parquet":
        return loader.load_parquet(file)
    if sheet:
        worksheet = Workbook(file.read_bytes()).read_sheet(sheet)
        return loader.load_rows(read_sheet_rows(worksheet, loader.notes))
    if suffix in JSON_SUFFIXES:
        return loader.load_json(convert_to_utf8(loader, file))
    if suffix in WORKBOOK_SUFFIXES:
        with file.open("rb") as data:
            head = data.read(100)
        if head.startswith((ZIP_SIGNATURE, OLD_OFFICE_SIGNATURE)):
            Workbook(file.read_bytes())  # this raises the cause, if the file is unreadable
            raise Refusal("it has only charts, and no sheet with cells.")
        if MARKUP_PATTERN.match(head):
            raise Refusal("it is HTML or XML, and not what its name says. Save it as .xlsx or CSV.")
    return try_load_large_csv(loader, file) or load_csv(loader, convert_to_utf8(loader, file))


def load_csv(loader: TableLoader, file: Path) -> list[LoadedColumn]:
    try:
        separator = detect_separator(file)
        return loader.load_rows(read_csv_rows(file, separator, loader.notes), separator)
    except UnicodeDecodeError:
        raise Refusal(f"a file over {MAX_IN_MEMORY_BYTES // 10**6} MB must be UTF-8. Save it so.") from None


def convert_to_utf8(loader: TableLoader, file: Path) -> Path:
    """A copy of a text file in UTF-8, or the file itself if it is too large to convert."""
    if file.stat().st_size > MAX_IN_MEMORY_BYTES:
        return file
    try:
        text, guess = decode(file.read_bytes(), loader.options.encoding)
    except LookupError:
        raise Refusal("there is no such encoding. Give one such as cp1250.") from None
    if guess:
        loader.notes.append(f'The encoding {guess} is a guess. If garbled, pass read_as="encoding=NAME".')
    copy = loader.folder / "utf8.txt"
    copy.write_bytes(text.encode())
    return copy
