"""Reading Excel files as text."""

import io
from datetime import date

import xlsxwriter
from openpyxl import Workbook


def to_bytes(document):
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def test_excel_gives_each_sheet_as_csv(read):
    book = Workbook()
    book.active.append(["a, b", 0.1 + 0.2, date(2026, 1, 2), True, None, "=B1*2", 0.125, 0])
    book.active["G1"].number_format = "0.0%"
    book.create_sheet("Later")["B2"] = "x"
    expected = '[Sheet Sheet]\n"a, b",0.3,2026-01-02,TRUE,,=B1*2,12.5%,0\n[Sheet Later]\n\n,x'
    assert read(to_bytes(book), "a.xlsx")["text"] == expected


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
