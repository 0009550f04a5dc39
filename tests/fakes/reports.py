"""Small reports with tables in them."""

import docx
from reportlab.pdfgen.canvas import Canvas

INCOME = (
    "Statement of income (in millions, except per share data)",
    [
        ["", "2031", "2030"],
        ["Product sales", "$30,120", "$28,004"],
        ["Service sales", "7,411", "6,950"],
        ["Total sales", "37,531", "34,954"],
        ["Restructuring", "(1,577)", "—"],
        ["Order backlog", "37,531", "31,200"],
        ["Earnings per share:"],
        ["Basic", "$3.27", "$3.83"],
        ["Average shares outstanding:"],
        ["Basic", "1,551.6", "1,578.8"],
    ],
)


def save_pdf_tables(file, *pages):
    """Each page is a list of tables, and each table a caption and rows."""
    canvas = Canvas(str(file))
    for tables in pages:
        y = 760
        if not tables:
            canvas.drawString(60, y, "This page has only words.")
        for caption, rows in tables:
            canvas.setFont("Helvetica-Bold", 10)
            canvas.drawString(60, y, caption)
            canvas.setFont("Helvetica", 10)
            y -= 10
            for label, *cells in rows:
                y -= 14
                canvas.drawString(60, y, label)
                for column, cell in enumerate(cells):
                    canvas.drawRightString(400 + 80 * column, y, cell)
            y -= 80
        canvas.showPage()
    canvas.save()


def save_word_table(file, caption, rows):
    document = docx.Document()
    document.add_paragraph(caption)
    table = document.add_table(len(rows), len(rows[0]))
    for row, texts in zip(table.rows, rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=False):
            cell.text = text
    document.save(file)
