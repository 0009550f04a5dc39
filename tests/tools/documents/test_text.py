"""read_file on text as people save it, and on PDF, Word and Excel."""

import io
import zipfile
from dataclasses import replace
from datetime import date

import pytest
from docx import Document
from docx.oxml import parse_xml
from docx.oxml.ns import nsmap
from openpyxl import Workbook

from glassloop.tools import Files
from glassloop.tools.files import tools

WESTERN = ["café", "Price: £5", "It’s €5 — “final”", "Größe: 5 m²", "José;São Paulo\nZoë;Zürich"]


@pytest.fixture
def read(tmp_path):
    def read(data, name="file.txt", **options):
        (tmp_path / name).write_bytes(data)
        return Files(tmp_path).read_file(name, **options)

    return read


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def archive(name, data):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr(name, data)
    return file.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_western_text_reads_the_same_however_it_was_saved(read, encoding, newline):
    results = [read(f"{text}\n".replace("\n", newline).encode(encoding)) for text in WESTERN]
    assert [result["text"] for result in results] == WESTERN
    assert {"note" in result for result in results} == {encoding == "cp1252"}


@pytest.mark.parametrize(
    "text",
    ["20°C ± 2", "Vifu 👩‍🔬 ✅,£3.50", "# coding: latin-1\né", "\x1b[31mred", "~{<:Ky2;S{#,~}", "a\fb", ""],
)
def test_valid_utf8_is_never_taken_for_anything_else(read, text):
    assert read(text.encode())["text"] == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("имя,город\nИван,Москва\nОльга,Тверь", "cp1251"),
        ("名前,都市\n田中,東京\n山田,大阪です", "cp932"),
        ("姓名,城市\n张三,北京\n李四,上海", "gb18030"),
    ],
)
def test_other_common_code_pages_are_guessed_and_the_guess_is_stated(read, text, encoding):
    result = read(text.encode(encoding))
    assert (result["text"], f"{encoding} is a guess" in result["note"]) == (text, True)


def test_a_wrong_guess_is_flagged_and_can_be_corrected(read):
    data = "20°C ± 2".encode("cp1252")  # also valid Japanese
    assert "is a guess" in read(data)["note"]
    assert read(data, encoding="cp1252")["text"] == "20°C ± 2"


@pytest.mark.parametrize("encoding", ["cp1250", "utf-16-le"])
def test_any_encoding_can_be_named(read, encoding):
    assert read("Łódź".encode(encoding), encoding=encoding)["text"] == "Łódź"
    with pytest.raises(ValueError, match="no encoding named zip"):
        read(b"a", encoding="zip")


def test_a_pdf_is_read_by_page_unless_it_is_locked_or_a_scan(read, make_pdf):
    assert read(make_pdf("One", "", password=""), "a.PDF")["text"].startswith(
        "[Page 1]\nOne\n[Page 2]\n[No text"
    )
    unreadable = {"password": make_pdf("a", password="x"), "OCR": make_pdf(""), "damaged": make_pdf("a")[:60]}
    for cause, data in unreadable.items():
        with pytest.raises(ValueError, match=cause):
            read(data, "a.pdf")


def test_word_keeps_its_order_tables_tracked_changes_and_footer(read):
    document = Document()
    changed = document.add_paragraph("Budget: ")._p
    for tag, text in [("del", "<w:delText>9</w:delText>"), ("ins", "<w:t>12</w:t>")]:
        changed.append(parse_xml(f'<w:{tag} xmlns:w="{nsmap["w"]}"><w:r>{text}</w:r></w:{tag}>'))
    cells = document.add_table(1, 2).rows[0].cells
    cells[0].text, cells[1].text = "Zoë", "1,200"
    document.add_paragraph("End")
    document.sections[0].footer.paragraphs[0].text = "Draft"
    assert read(saved(document), "a.docx")["text"] == 'Budget: 12\nZoë,"1,200"\nEnd\n[Footer] Draft'


def test_excel_gives_each_sheet_as_csv(read):
    book = Workbook()
    book.active.append(["a, b", 0.1 + 0.2, date(2026, 1, 2), True, None, "=B1*2", 0.125, 0])
    book.active["G1"].number_format = "0.0%"
    book.create_sheet("Later")["B2"] = "x"
    expected = '[Sheet Sheet]\n"a, b",0.3,2026-01-02,TRUE,,=B1*2,12.5%,0\n[Sheet Later]\n\n,x'
    assert read(saved(book), "a.xlsx")["text"] == expected


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.xls", b"\xd0\xcf\x11\xe0", "old Office format"),
        ("a.xlsx", b"a,b", "not a real Excel file"),
        ("a.docx", archive("word/document.xml", "<broken"), "damaged"),
        ("a.docx", archive("word/document.xml", " " * 20_000), "unpacks to more than"),
        ("a.zip", archive("a.txt", "a"), "archive"),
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
