"""Finds the file, and the sheet in it, that a table's name means."""

import re
import threading
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from .. import workers
from ..files.errors import explain_file_errors
from ..files.tools import Files
from .limits import (
    DOCUMENT_SUFFIXES,
    LOADING_WORKER,
    MAX_FILE_BYTES,
    MAX_IN_MEMORY_BYTES,
    TABLE_SUFFIXES,
    WORKBOOK_SUFFIXES,
)
from .sql import quote_text
from .wording import list_available_tables, list_some

PART_EXAMPLES = {".pdf": "/page N", ".pptx": "/slide N", ".pptm": "/slide N"}
MAX_WORKBOOKS_SEARCHED = 30  # for a sheet that is named without its file
ANY_WORKBOOK_SUFFIX = "|".join(re.escape(suffix) for suffix in WORKBOOK_SUFFIXES)
# "book.xlsx/Costs", or the same with one of the other separators that models write.
FILE_AND_SHEET_PATTERN = re.compile(rf"(.+?(?:{ANY_WORKBOOK_SUFFIX}))[/#:!.]+(.+)", re.IGNORECASE)
ANY_DOCUMENT_SUFFIX = "|".join(re.escape(suffix) for suffix in DOCUMENT_SUFFIXES)
# "report.pdf/page 58#2", "memo.docx/Fees", "memo.docx#2" or "memo.docx/table 2".
DOCUMENT_TABLE_PATTERN = re.compile(
    rf"""
    (?P<path> .+? (?:{ANY_DOCUMENT_SUFFIX}) )
    (?: [/:!] (?P<part> .+? ) )??
    (?: (?: \s*\# | [/,]\s*table\s* ) (?P<number> \d{{1,3}} ) )?
    """,
    re.IGNORECASE | re.VERBOSE,
)
TABLE_NUMBER_PATTERN = re.compile(r"(.+)#(\d{1,3})")  # "book.xlsx/Costs#2" is that sheet's second table


class TableLocation(NamedTuple):
    file_name: str  # as the user knows it
    file: Path
    sheet: str = ""  # or a document's part, such as "page 58". Empty if none was named.
    table_number: int | None = None  # among the tables of the file or sheet, if one was named


class FileVersion(NamedTuple):
    """Changes whenever a file's contents do."""

    size: int
    modified_ns: int
    changed_ns: int
    inode: int


class TableCatalog:
    """The data files among `files`, and their sheets."""

    def __init__(self, files: Files) -> None:
        self.files = files
        # Listing a workbook's sheets means opening it, which takes seconds for a large one.
        self._sheet_names: dict[tuple[Path, FileVersion], list[str]] = {}

    def find(self, name: str, stop: threading.Event | None) -> TableLocation | None:
        """The location that a name means, or None. A name that could mean several is refused."""
        if location := self._find_in_document(name):
            return location
        numbered = TABLE_NUMBER_PATTERN.fullmatch(name)
        if numbered and (location := self._find_file_and_sheet(numbered[1], stop)):
            with_sheet = FILE_AND_SHEET_PATTERN.fullmatch(name)
            whole_sheet_name = with_sheet[2] if with_sheet else name
            if whole_sheet_name not in self.sheet_names(location.file, stop):  # as "Store #2" may be
                return location._replace(table_number=int(numbered[2]))
        return self._find_file_and_sheet(name, stop)

    def _find_in_document(self, name: str) -> TableLocation | None:
        match = DOCUMENT_TABLE_PATTERN.fullmatch(name)
        if not match or Path(name).suffix.lower() in TABLE_SUFFIXES:  # such as "report.pdf/figures.csv"
            return None
        file_name, file = self.files.folders.find_existing(match["path"])
        number = int(match["number"]) if match["number"] else None
        return TableLocation(file_name, file, (match["part"] or "").strip(), number)

    def _find_file_and_sheet(self, name: str, stop: threading.Event | None) -> TableLocation | None:
        """Look a name up as a path, then as a file's name in any case or with no suffix, then as a sheet."""
        path, sheet = name, ""
        if match := FILE_AND_SHEET_PATTERN.fullmatch(name):
            path, sheet = match.groups()
        with explain_file_errors(path, "read"):
            file_name, file = self.files.folders.find(path)
        self.files.folders.refuse_if_deleted(path)
        if file and file.is_file() and file.suffix.lower() in TABLE_SUFFIXES:
            return TableLocation(file_name, file, sheet)

        candidates = self._files_named(path, sheet) or self._sheets_named(name, stop)
        if len(candidates) > 1:
            names = [quote_text(f"{each.file_name}/{each.sheet}".rstrip("/")) for each in candidates]
            raise ValueError(f"{name} could be {list_some(names)}. Write the one that you mean.")
        return candidates[0] if candidates else None

    def data_files(self) -> list[TableLocation]:
        listing = self.files.folders.listing()
        return [TableLocation(name, file) for name, file in listing if file.suffix.lower() in TABLE_SUFFIXES]

    def file_names(self) -> list[str]:
        """The data files' names, and then the form of name that each document's tables have."""
        names = [location.file_name for location in self.data_files()]
        for name, file in self.files.folders.listing():
            if is_document(file):
                names.append(name + PART_EXAMPLES.get(file.suffix.lower(), "#N"))
        return names

    def no_such_table(self, name: str) -> ValueError:
        cause = f"There is no table {name[:200]}."
        if any(name == file_name for file_name, _ in self.files.folders.listing()):
            cause = f"{name} is not a kind of file that SQL can read. Use read_file."
        return ValueError(f"{cause} {list_available_tables(self.file_names())}")

    def sheet_names(self, file: Path, stop: threading.Event | None) -> list[str]:
        """A workbook's sheets, with the hidden ones last. Any other file has none."""
        if not is_workbook(file):
            return []
        key = (file, file_version(file))
        if key not in self._sheet_names:
            self._sheet_names[key] = workers.run(
                LOADING_WORKER, "list_sheets", {"file": str(file)}, stop=stop
            )
        return self._sheet_names[key]

    def _files_named(self, name: str, sheet: str) -> list[TableLocation]:
        found = []
        for file_name, file, *_ in self.data_files():
            spellings = (file_name, file_name.removesuffix(file.suffix), file.name, file.stem)
            if slugify(name) in map(slugify, spellings):
                found.append(TableLocation(file_name, file, sheet))
        # Beside sales.csv, sales.txt is more likely to be prose than the table that is meant.
        return [location for location in found if location.file.suffix != ".txt"] or found

    def _sheets_named(self, name: str, stop: threading.Event | None) -> list[TableLocation]:
        workbooks = [location for location in self.data_files() if is_workbook(location.file)]
        found = []
        for workbook in workbooks[:MAX_WORKBOOKS_SEARCHED]:
            for sheet in self.sheet_names(workbook.file, stop):
                if slugify(name) in (slugify(sheet), slugify(f"{workbook.file.stem} {sheet}")):
                    found.append(workbook._replace(sheet=sheet))
        return found


def choose_sheet(location: TableLocation, sheets: list[str]) -> str:
    """The exact name of the sheet that is meant, which is the first if none was named."""
    if not location.sheet:
        return sheets[0] if sheets else ""
    if location.sheet in sheets:
        return location.sheet
    for sheet in sheets:
        if slugify(sheet) == slugify(location.sheet):
            return sheet
    raise ValueError(
        f"{location.file_name} has no sheet {location.sheet}. Its sheets are: {list_some(sheets, 50)}."
    )


def file_version(file: Path) -> FileVersion:
    """The version of a file. It is refused if it cannot be opened, or is too large."""
    with explain_file_errors(file.name, "read"), file.open("rb"):
        status = file.stat()
    limit = MAX_IN_MEMORY_BYTES if is_workbook(file) else MAX_FILE_BYTES
    if status.st_size > limit:
        raise ValueError(f"{file.name} is over the limit of {limit // 10**6:,} MB. Split it.")
    return FileVersion(status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)


def is_document(file: Path) -> bool:
    return file.suffix.lower() in DOCUMENT_SUFFIXES


def is_workbook(file: Path) -> bool:
    return file.suffix.lower() in WORKBOOK_SUFFIXES


def slugify(name: str) -> str:
    """A name in the form in which names are compared: "Q1 goals" becomes "q1_goals"."""
    return re.sub(r"[\W_]+", "_", normalize("NFC", name)).strip("_").lower()
