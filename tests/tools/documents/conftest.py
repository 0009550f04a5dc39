"""Fixtures for reading documents."""

from pathlib import Path

import pytest
from reportlab.pdfgen.canvas import Canvas

from glassloop.tools import Files

SAVED_FILES = Path(__file__).parent / "files"


@pytest.fixture
def read(tmp_path):
    """A function that saves bytes as a file, and returns what `read_file` gives for it."""

    def read(data, name="file.txt", **options):
        (tmp_path / name).write_bytes(data)
        return Files(tmp_path).read_file(name, **options)

    return read


@pytest.fixture
def lines(tmp_path):
    """A function that reads a file of `tmp_path` as lines."""

    def read_lines(name, **options):
        return Files(tmp_path).read_file(name, **options)["text"].split("\n")

    return read_lines


@pytest.fixture
def saved_lines(read):
    """A function that reads one of the files beside these tests as lines, without the first page's marker."""

    def read_lines(name, **options):
        return read((SAVED_FILES / name).read_bytes(), name, **options)["text"].split("\n")[1:]

    return read_lines


@pytest.fixture
def drawn_lines(read):
    """A function that draws pages of a PDF, and reads them as lines without the first page's marker.

    A page is a list of texts, each as (x, y, text) or (x, y, text, font, size). y is measured from the top.
    """

    def read_lines(*pages):
        canvas = Canvas(None, pagesize=(600, 800))
        for page in pages:
            for x, y, text, *font in page:
                canvas.setFont(*(font or ("Helvetica", 10)))
                canvas.drawString(x, 800 - y, text)
            canvas.showPage()
        return read(canvas.getpdfdata(), "drawn.pdf")["text"].split("\n")[1:]

    return read_lines


@pytest.fixture
def files(tmp_path, make_pdf):
    """The file tools, over two versions of a contract."""
    cap = "The liability\ncap shall not exceed $48,250 in any year."
    (tmp_path / "old.pdf").write_bytes(make_pdf("Notice is 60 days.", "Nothing here.", cap))
    (tmp_path / "new.pdf").write_bytes(make_pdf("Preface.", "Notice is 90 days.", "Nothing here.", cap))
    return Files(tmp_path)
