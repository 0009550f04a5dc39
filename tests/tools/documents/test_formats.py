"""Choosing the reader for a file, and refusing a file that has none."""

import io
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from glassloop.tools import Files
from glassloop.tools.files import tools


def zip_bytes(name, data):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr(name, data)
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("superscript.docx", ["4 x 10⁶", "$250¹ "]),
        ("equation.docx", ["37x²=592", "841/29"]),
        ("numbered-clauses.docx", ["7. Payment", "7.2 Late", "8.1 Either"]),
        ("merged-cells.docx", [",5,41,205", "Total,,,565"]),
        ("filled-form.pdf", ["Garden tools", "Amount claimed: | 1873.40"]),
        ("blank-cells.pdf", ["Transfer A | 310.00 |", "Transfer B |  | 475.00"]),
        ("formula-zero.xlsx", ["Total,=SUM(B2:B3)"]),
        ("padded-codes.xlsx", ["Washer,0000417"]),
        ("windows-japanese.csv", ["りんご", "①", "髙級茶"]),
    ],
)
def test_a_file_reads_as_it_looks(name, expected):
    text = Files(Path(__file__).with_name("files")).read_file(name)["text"]
    assert [part for part in expected if part not in text] == []


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.xls", b"\xd0\xcf\x11\xe0", "old Office format"),
        ("a.xlsx", b"a,b", "not a real Excel file"),
        ("a.docx", zip_bytes("word/document.xml", "<broken"), "damaged"),
        ("a.docx", zip_bytes("word/document.xml", " " * 20_000), "unpacks to more than"),
        ("a.zip", zip_bytes("a.txt", "a"), "archive"),
        ("a.png", b"\x89PNG\r\n\x1a\n\0\0", "damaged"),
        ("a.exe", b"\x7fELF\2\1\1\0\0\0", "binary"),
        ("a.heic", b"\0\0\0\x18ftypheic", "Save it as JPEG"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_names_the_cause(read, monkeypatch, name, data, cause):
    monkeypatch.setattr(tools, "OWNER_LIMITS", replace(tools.OWNER_LIMITS, max_bytes=1000))
    with pytest.raises(ValueError, match=f"{name} cannot be read: .*{cause}"):
        read(data, name)


def test_listing_parses_no_document(files, tmp_path):
    (tmp_path / "torn.pdf").write_bytes(b"%PDF-1.7 and no more")
    assert [each["kind"] for each in files.search_files("*.pdf")["files"]] == ["PDF"] * 3


def test_the_contents_decide_the_format_and_not_the_name(read):
    data = (Path(__file__).with_name("files") / "superscript.docx").read_bytes()
    assert read(data, "report.xlsx")["holds"].startswith("Word")
