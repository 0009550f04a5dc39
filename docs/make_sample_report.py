"""Writes samples/sample-report.pdf, the invented annual report of the first walkthrough.

Run it with `python docs/make_sample_report.py`. It needs reportlab, which the tests install.
"""

from pathlib import Path

from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable, PageBreak, Paragraph, SimpleDocTemplate, Spacer, Table

TITLE = "Example Bicycles annual report 2025"
STYLES = getSampleStyleSheet()

INCOME_STATEMENT = [
    ["", "2025", "2024"],
    ["Revenue", "48,210", "43,675"],
    ["Cost of sales", "(29,890)", "(27,515)"],
    ["Gross profit", "18,320", "16,160"],
    ["Selling expenses", "(7,140)", "(6,630)"],
    ["Administrative expenses", "(4,865)", "(4,590)"],
    ["Operating profit", "6,315", "4,940"],
    ["Interest expense", "(415)", "(480)"],
    ["Profit before tax", "5,900", "4,460"],
    ["Income tax", "(1,475)", "(1,115)"],
    ["Profit for the year", "4,425", "3,345"],
]
BALANCE_SHEET = [
    ["", "2025", "2024"],
    ["Property and equipment", "14,780", "12,960"],
    ["Inventories", "8,345", "7,910"],
    ["Trade receivables", "5,120", "4,735"],
    ["Cash", "3,865", "2,540"],
    ["Total assets", "32,110", "28,145"],
    ["Bank loans", "6,200", "7,050"],
    ["Trade payables", "4,670", "4,280"],
    ["Total liabilities", "10,870", "11,330"],
    ["Total equity", "21,240", "16,815"],
]


def heading(text: str) -> Paragraph:
    return Paragraph(text, STYLES["Heading1"])


def paragraph(text: str) -> Paragraph:
    return Paragraph(text, STYLES["BodyText"])


def statement(title: str, period: str, rows: list[list[str]], totals: list[int]) -> list[Flowable]:
    """A page with one table. `totals` are the numbers of the rows that are printed in bold."""
    style: list[tuple[object, ...]] = [
        ("ALIGN", (1, 0), (-1, -1), "RIGHT"),
        ("FONTNAME", (0, 0), (-1, 0), "Helvetica-Bold"),
        ("LINEBELOW", (0, 0), (-1, 0), 1, "black"),
    ]
    for row in totals:
        style.append(("FONTNAME", (0, row), (-1, row), "Helvetica-Bold"))
        style.append(("LINEABOVE", (1, row), (-1, row), 0.5, "black"))
    return [
        PageBreak(),
        heading(title),
        paragraph(f"{period}, in thousands of dollars"),
        Spacer(0, 12),
        Table(rows, colWidths=[260, 90, 90], style=style),
    ]


def draw_footer(canvas: Canvas, _: SimpleDocTemplate) -> None:
    canvas.setFont("Helvetica", 8)
    canvas.drawString(78, 40, TITLE)
    canvas.drawRightString(517, 40, str(canvas.getPageNumber()))


def main() -> None:
    content = [
        Paragraph(TITLE, STYLES["Title"]),
        paragraph("This report is a sample for glassloop. The company and all of its figures are invented."),
        heading("The year in brief"),
        paragraph(
            "Example Bicycles makes city and cargo bicycles. We sold 61,400 bicycles in 2025, compared with "
            "57,250 in 2024. Most of the growth came from cargo bicycles."
        ),
        paragraph(
            "We opened a second workshop in May, and employed 212 people at the end of the year. "
            "The board proposes no dividend, so that the company can go on repaying its loans."
        ),
        *statement("Income statement", "For the year ended 31 December", INCOME_STATEMENT, [3, 6, 8, 10]),
        *statement("Balance sheet", "At 31 December", BALANCE_SHEET, [5, 8, 9]),
    ]
    path = Path(__file__).parents[1] / "samples" / "sample-report.pdf"
    # `invariant` leaves out the time of writing, so that the same script always gives the same bytes.
    document = SimpleDocTemplate(str(path), pagesize=A4, title=TITLE, invariant=True)
    document.build(content, onFirstPage=draw_footer, onLaterPages=draw_footer)


if __name__ == "__main__":
    main()
