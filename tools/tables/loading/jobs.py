"""The jobs of a loading worker: list a workbook's sheets, or load the tables of a file."""

from pathlib import Path
from tempfile import mkdtemp

import duckdb

from ...documents.errors import UnreadableFile
from ...documents.workbook import Workbook
from ...workers import Refusal
from ..database import connect
from ..loaded_table import LoadedTable
from ..read_as import parse_read_as
from .files import FileLoader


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


def load(file: str, sheet: str, name: str, read_as: str, scratch: str) -> list[LoadedTable]:
    """Load each table of a file or a sheet into a Parquet file, somewhere in the folder `scratch`."""
    folder = Path(mkdtemp(dir=scratch))  # a job may be started twice
    try:
        with connect(threads=4, temp_directory=str(folder)) as database:
            return FileLoader(database, folder, name, parse_read_as(read_as)).load(Path(file), sheet)
    except Refusal as cause:
        raise Refusal(f"{name} cannot be read: {cause}") from None
    except duckdb.OutOfMemoryException:
        raise MemoryError from None
