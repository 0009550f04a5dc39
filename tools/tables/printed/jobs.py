"""The job of the worker that loads a document's tables."""

from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from ...documents.jobs import refuse_unreadable
from ...documents.limits import ReadingLimits
from ...documents.loading import DocumentLoader
from ...workers import Refusal
from ..database import connect
from ..loaded_table import LoadedTable
from ..loading.loader import TableLoader
from ..read_as import parse_read_as
from .finding import find_tables
from .loader import PrintedTableLoader


def load(
    file: str,
    file_name: str,
    sheet: str,
    name: str,
    read_as: str,
    scratch: str,
    limits: dict[str, Any],
    text_cache: str,
) -> list[LoadedTable]:
    """Load each table of the part `sheet`, such as "page 58", into a Parquet file in the folder `scratch`."""
    options = parse_read_as(read_as)
    if options.header_line is not None or options.totals not in ("", "keep") or options.one_table:
        raise Refusal(
            "A document's table keeps its printed headings and all its rows, so read_as takes only choices "
            "for its columns. Leave rows out with WHERE, and join tables with UNION ALL."
        )
    documents = DocumentLoader(ReadingLimits(**limits), Path(text_cache) if text_cache else None)
    with refuse_unreadable(file_name):
        found = find_tables(documents.load(Path(file)), file_name, sheet)
    tables = []
    with connect(threads=1, temp_directory=scratch) as database:
        for number, each in enumerate(found, 1):
            table_name = f"{name}#{number}" if len(found) > 1 else name
            loader = TableLoader(database, Path(mkdtemp(dir=scratch)), table_name, options)
            tables.append(PrintedTableLoader(each, loader).load())
    return tables
