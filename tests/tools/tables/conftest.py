import pytest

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
def save(folder):
    """Text, bytes, or for a workbook each sheet's rows; `edit` then changes its first sheet."""

    def write(name, content, edit=None):
        file = folder / name
        file.parent.mkdir(exist_ok=True)
        if isinstance(content, str | bytes):
            file.write_bytes(content.encode() if isinstance(content, str) else content)
            return file
        from openpyxl import Workbook

        book = Workbook()
        book.remove(book.active)
        for title, rows in (content if isinstance(content, dict) else {"Sheet1": content}).items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        if edit:
            edit(book.worksheets[0])
        book.save(file)
        return file

    return write
