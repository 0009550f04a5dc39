"""Reading PDF files."""

import pytest
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table


def test_a_pdf_is_read_by_page_unless_it_is_locked_or_a_scan(read, make_pdf):
    assert read(make_pdf("One", "", password=""), "a.PDF")["text"].startswith(
        "[Page 1]\nOne\n[Page 2]\n[No text"
    )
    unreadable = {"password": make_pdf("a", password="x"), "OCR": make_pdf(""), "damaged": make_pdf("a")[:60]}
    for cause, data in unreadable.items():
        with pytest.raises(ValueError, match=cause):
            read(data, "a.pdf")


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
