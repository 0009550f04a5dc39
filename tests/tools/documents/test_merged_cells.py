"""A table keeps its caption, its merged headings and its row labels, in every format that has them."""

import zipfile

import docx
import pptx
import pytest

from glassloop.tools.documents.captions import Caption, attach_captions
from glassloop.tools.documents.document import Paragraph
from glassloop.tools.documents.formats import SourceFile, read_document
from glassloop.tools.documents.limits import OWNER_LIMITS
from glassloop.tools.documents.marks import PICTURE_MARK
from glassloop.tools.documents.table import DocumentTable, build_table

CAPTION = "Table 1: Sales"
GRID = [["Region", "2024", ""], ["", "H1", "H2"], ["North", "5", "6"], ["", "7", "8"]]
MERGES = [((0, 0), (1, 0)), ((0, 1), (0, 2)), ((2, 0), (3, 0))]


def fill_table(table):
    for first, last in MERGES:
        table.cell(*first).merge(table.cell(*last))
    for row_index, row in enumerate(GRID):
        for column_index, text in enumerate(row):
            if text:
                table.cell(row_index, column_index).text = text


def write_docx(file):
    document = docx.Document()
    fill_table(document.add_table(4, 3))
    document.add_paragraph(CAPTION, style="Caption")
    document.save(file)


def write_pptx(file):
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    shapes.add_textbox(0, 0, 900, 900).text = CAPTION
    fill_table(shapes.add_table(4, 3, 0, 900, 3000, 3000).table)
    deck.save(file)


def write_html(file):
    file.write_text(
        "<figure><table><tr><td rowspan=2>Region<td colspan=2>2024<tr><td>H1<td>H2"
        f"<tr><td rowspan=2>North<td>5<td>6<tr><td>7<td>8</table><figcaption>{CAPTION}</figcaption></figure>",
        "utf-8",
    )


def write_rtf(file):
    file.write_text(
        r"{\rtf1{\stylesheet{\s2 caption;}}\s2 Table 1: Sales\par\pard\intbl"
        r"\trowd\clvmgf\cellx1000\cellx3000 Region\cell 2024\cell\row"
        r"\trowd\clvmrg\cellx1000\cellx2000\cellx3000\cell H1\cell H2\cell\row"
        r"\trowd\clvmgf\cellx1000\cellx2000\cellx3000 North\cell 5\cell 6\cell\row"
        r"\cell 7\cell 8\cell\trowd\clvmrg\cellx1000\cellx2000\cellx3001\row}"
    )


def write_odt(file):
    def cell(text, span=""):
        return f"<table-cell {span}><p>{text}</p></table-cell>"

    down, across, covered = 'number-rows-spanned="2"', 'number-columns-spanned="2"', "<covered-table-cell/>"
    rows = [
        cell("Region", down) + cell("2024", across) + covered,
        covered + cell("H1") + cell("H2"),
        cell("North", down) + cell("5") + cell("6"),
        covered + cell("7") + cell("8"),
    ]
    table = "".join(f"<table-row>{row}</table-row>" for row in rows)
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.text")
        archive.writestr(
            "content.xml", f"<a><body><text><p>{CAPTION}</p><table>{table}</table></text></body></a>"
        )


WRITERS = {"docx": write_docx, "pptx": write_pptx, "html": write_html, "rtf": write_rtf, "odt": write_odt}


def read_blocks(file):
    [section] = read_document(SourceFile(file.name, file.read_bytes(), OWNER_LIMITS)).sections
    return section.blocks


@pytest.mark.parametrize("suffix", WRITERS)
def test_every_figure_has_its_caption_headings_and_label(tmp_path, suffix):
    file = tmp_path / f"sales.{suffix}"
    WRITERS[suffix](file)
    headings = [["Region", "2024", "2024"], ["Region", "H1", "H2"]]
    assert read_blocks(file) == [
        DocumentTable(CAPTION, headings, ["North", "North"], [["5", "6"], ["7", "8"]])
    ]


def test_a_heading_that_spans_rows_is_given_once():
    table = build_table([["", "2024", "Total"], ["", "H1", "Total"], ["North", "5", "5"]], heading_rows=2)
    assert table.full_headings() == ["2024 H1", "Total"]


def test_a_title_row_is_the_caption_and_marked_cells_are_labels(tmp_path):
    file = tmp_path / "a.html"
    file.write_text(
        "<table><tr><td colspan=2>Rates<tr><th>Term<th>Rate<tr><th>12<td>4%<tr><th>24<td>5%</table>"
    )
    assert read_blocks(file) == [DocumentTable("Rates", [["Term", "Rate"]], ["12", "24"], [["4%"], ["5%"]])]


@pytest.mark.parametrize(
    ("layout", "captions"),
    [
        ([Caption("A"), "table", Caption("B"), "table"], ["A", "B"]),
        (["table", Caption("A"), Paragraph(""), "table", Caption("B")], ["A", "B"]),
        ([Paragraph(PICTURE_MARK), Caption("The site"), "table"], [""]),
        ([Caption("Figure 2: The site"), "table"], [""]),
        ([Paragraph("Table 12 shows the sales."), "table"], [""]),
    ],
)
def test_a_caption_goes_only_to_its_own_table(layout, captions):
    blocks = attach_captions([build_table([["1"]]) if item == "table" else item for item in layout])
    assert [block.caption for block in blocks if isinstance(block, DocumentTable)] == captions
