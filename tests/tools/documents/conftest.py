"""Fixtures for reading documents."""

import pytest

from glassloop.tools import Files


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
def files(tmp_path, make_pdf):
    """The file tools, over two versions of a contract."""
    cap = "The liability\ncap shall not exceed $48,250 in any year."
    (tmp_path / "old.pdf").write_bytes(make_pdf("Notice is 60 days.", "Nothing here.", cap))
    (tmp_path / "new.pdf").write_bytes(make_pdf("Preface.", "Notice is 90 days.", "Nothing here.", cap))
    return Files(tmp_path)
