"""Fixtures that save data files in a temporary folder and query them."""

import pytest
from openpyxl import Workbook

from glassloop.tools import Files
from glassloop.tools.tables import Tables


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "files").mkdir()
    return tmp_path / "files"


@pytest.fixture
def tables(folder, tmp_path):
    return Tables(Files(folder), tmp_path / "cache")


@pytest.fixture
def ask(tables):
    """Runs a query, and gives its rows and the text of its notes."""

    def run(sql, **options):
        result = tables.query_tables(sql, **options)
        return result["rows"], " ".join(result["notes"])

    return run


@pytest.fixture
def save(folder):
    """Saves text, bytes or a workbook, which is given as rows or as rows by sheet.

    `edit` is called with a workbook's first sheet before it is saved.
    """

    def write(name, content, edit=None):
        file = folder / name
        file.parent.mkdir(exist_ok=True)
        if isinstance(content, str | bytes):
            file.write_bytes(content.encode() if isinstance(content, str) else content)
            return file
        book = Workbook()
        book.remove(book.active)
        sheets = content if isinstance(content, dict) else {"Sheet1": content}
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        if edit:
            edit(book.worksheets[0])
        book.save(file)
        return file

    return write
