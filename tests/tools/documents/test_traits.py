"""Ordinary traits of documents, which a plain reader gets wrong without a word."""

from pathlib import Path

import pytest
import xlsxwriter
from docx import Document
from pptx import Presentation
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

from glassloop.tools import Files


@pytest.fixture
def lines(tmp_path):
    return lambda name, **options: Files(tmp_path).read_file(name, **options)["text"].split("\n")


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


def test_word_marks_what_is_struck_hidden_or_a_comment(tmp_path, lines):
    document = Document()
    paragraph = document.add_paragraph("Fee")
    paragraph.add_run("$90").font.strike = True
    paragraph.add_run(" $75 for CO")
    paragraph.add_run("2").font.subscript = True
    paragraph.add_run(" secret").font.hidden = True
    document.add_comment(paragraph.runs[0], text="Check this")
    document.save(tmp_path / "a.docx")
    assert lines("a.docx") == ["Fee [Comment: Check this][struck out: $90] $75 for CO₂ [hidden: secret]"]


def test_a_workbook_shows_its_formats_and_marks_what_is_hidden(tmp_path, lines):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        costs, back = book.add_worksheet("Costs"), book.add_worksheet("Back")
        for row, (value, style) in enumerate([(34.5, '"€"0.00'), (1.5, "[h]:mm"), (0.125, "0.0%"), (7, "0")]):
            costs.write(row, 0, value, book.add_format({"num_format": style}))
        costs.set_row(3, options={"hidden": True})
        back.write(0, 0, 9)
        back.hide()
    assert lines("a.xlsx", sheet="Costs")[1:] == ["€34.50", "36:00:00", "12.5%", "7 [hidden row]"]
    assert lines("a.xlsx", sheet="Back") == ["[Sheet Back] [hidden]", "9"]


def test_a_saved_web_page_keeps_its_marks_numbers_and_columns(tmp_path, lines):
    (tmp_path / "a.html").write_text(
        "<script>x = 1</script><p>$250<sup>1</sup> <s>$300</s><ol start=7><li>Pay</ol>"
        "<table><tr><td colspan=2>Total<td>565<tr><td>a<td>b<td>c</table><img alt=Chart>"
    )
    expected = ["$250¹ [struck out: $300]", "7. Pay", "Total,,565", "a,b,c", "[Picture, not read] Chart"]
    assert lines("a.html") == expected


def test_slides_come_with_their_notes(tmp_path, lines):
    deck = Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text, slide.notes_slide.notes_text_frame.text = "Plan", "Say it slowly"
    deck.save(tmp_path / "a.pptx")
    assert lines("a.pptx") == ["[Slide 1]", "Plan", "[Speaker's notes: Say it slowly]"]


def test_a_pdf_keeps_raised_and_struck_text_and_a_wrapped_cell_in_its_row(tmp_path, lines):
    prose = "The fee is $250<super>1</super>, not <strike>$300</strike>, for H<sub>2</sub>O."
    rows = [["Item", "What", "Out", "In"], ["A1", "Storage in\nthe north\nshed", "310.00", ""]]
    style = [("GRID", (0, 0), (-1, -1), 0.5, "black"), ("VALIGN", (0, 0), (-1, -1), "MIDDLE")]
    table = Table([*rows, ["B2", "Refund", "", "475.00"]], style=style)
    SimpleDocTemplate(str(tmp_path / "a.pdf")).build([Paragraph(prose, ParagraphStyle("")), table])
    assert lines("a.pdf")[1:] == [
        "The fee is $250¹, not [struck out: $300], for H₂O.",
        "Item | What | Out | In",
        "A1 | Storage in the north shed | 310.00 |",
        "B2 | Refund |  | 475.00",
    ]
