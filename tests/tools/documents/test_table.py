"""A table has the same structure whatever file it came from."""

import docx
import pptx
import pytest
import xlsxwriter
from reportlab.platypus import SimpleDocTemplate, Table

from glassloop.tools.documents.document import Heading, Paragraph
from glassloop.tools.documents.limits import OWNER_LIMITS
from glassloop.tools.documents.loading import DocumentLoader
from glassloop.tools.documents.table import DocumentTable, build_table, render_table

GRID = [["Region", "2023", "2024"], ["North", "1,200", "1,350"], ["South", "900", "875"]]


def fill_table(table):
    for row_index, row in enumerate(GRID):
        for column_index, text in enumerate(row):
            table.cell(row_index, column_index).text = text


def write_docx(file):
    document = docx.Document()
    document.add_heading("Results", 2)
    document.add_paragraph("Sales grew.")
    document.add_paragraph("Sales by region", style="Caption").paragraph_format.keep_with_next = True
    fill_table(document.add_table(3, 3))
    document.save(file)


def write_pptx(file):
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[6])
    fill_table(slide.shapes.add_table(3, 3, 0, 0, 3000, 3000).table)
    deck.save(file)


def write_xlsx(file):
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        for index, row in enumerate(GRID):
            sheet.write_row(index, 0, row)


def write_html(file):
    rows = "".join("<tr><td>" + "<td>".join(row) for row in GRID)
    file.write_text(
        f"<h2>Results</h2><p>Sales grew.</p><table><caption>Sales by region</caption>{rows}</table>", "utf-8"
    )


def write_pdf(file):
    SimpleDocTemplate(str(file)).build([Table(GRID)])


WRITERS = {"docx": write_docx, "pptx": write_pptx, "xlsx": write_xlsx, "html": write_html, "pdf": write_pdf}


def load_blocks(folder, suffix):
    file = folder / f"sales.{suffix}"
    WRITERS[suffix](file)
    [section] = DocumentLoader(OWNER_LIMITS, cache=None).load_file(file).sections
    return section.blocks


@pytest.mark.parametrize("suffix", WRITERS)
def test_every_reader_gives_column_headings_row_labels_and_cells(tmp_path, suffix):
    [table] = [block for block in load_blocks(tmp_path, suffix) if isinstance(block, DocumentTable)]
    assert table.column_headings == [["Region", "2023", "2024"]]
    assert table.row_labels == ["North", "South"]
    assert table.cells == [["1,200", "1,350"], ["900", "875"]]


@pytest.mark.parametrize("suffix", ["docx", "html"])
def test_a_caption_belongs_to_its_table(tmp_path, suffix):
    heading, paragraph, table = load_blocks(tmp_path, suffix)
    assert (heading, paragraph) == (Heading("Results", 2), Paragraph("Sales grew."))
    assert render_table(table)[:3] == ["Sales by region", "Region,2023,2024", 'North,"1,200","1,350"']


def test_figures_are_not_taken_for_headings_or_labels():
    table = build_table([["12", "7.5"], ["13", "8.25"]])
    assert (table.column_headings, table.row_labels) == ([], [])
    assert table.cells == [["12", "7.5"], ["13", "8.25"]]


def test_a_cached_document_has_the_same_blocks(tmp_path, monkeypatch):
    file = tmp_path / "sales.docx"
    write_docx(file)
    loader = DocumentLoader(OWNER_LIMITS, tmp_path / "cache")
    parsed = loader.load_file(file)
    monkeypatch.delattr("glassloop.tools.documents.loading.read_document")  # so it cannot be parsed again
    assert loader.load_file(file) == parsed


def test_a_document_that_another_version_cached_is_parsed_again(tmp_path, monkeypatch, make_pdf):
    file = tmp_path / "a.pdf"
    file.write_bytes(make_pdf("Read rightly"))
    loader = DocumentLoader(OWNER_LIMITS, tmp_path / "cache")
    with monkeypatch.context() as older:
        older.setattr("glassloop.tools.documents.loading.code_version", lambda folder: "older")
        loader.load_file(file)
    [cached] = loader.cache.rglob("*.json")
    cached.write_text(cached.read_text("utf-8").replace("rightly", "wrongly"), "utf-8")
    assert loader.load_file(file).sections[0].text == "Read rightly"
