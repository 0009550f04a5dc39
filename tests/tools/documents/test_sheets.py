"""read_file on workbooks. ledger.ods and ledger.xls are ledger.xlsx as LibreOffice saves it."""

import zipfile
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter

from glassloop.tools import Files
from glassloop.tools.documents import sheets
from glassloop.tools.documents.xlsx_details import move_references

FILES = Path(__file__).with_name("files")
LEDGER = """\
[Sheet Ledger]
[Hidden columns: F]
Group,Item,Balance,Change,Cost,Code,Day,Worked,Ratio
Office,Rent [Comment: Check this],"1,200.50 Dr",▲12.5%,$30.00,00417,2025-01-13,36:00:00,#DIV/0!
Office,Power,800.00 Cr,▼3%,20.00 €,00009,2025-02-03,6:00:00,6
,[struck out: Old],5 [hidden row]
[Sheet Back] [hidden]
9"""


@pytest.mark.parametrize("name", ["ledger.xlsx", "ledger.ods"])
def test_a_workbook_reads_as_it_looks(name):
    assert Files(FILES).read_file(name)["text"] == LEDGER


def test_an_xls_file_gives_its_values_and_says_that_its_formats_are_not_read():
    result = Files(FILES).read_file("ledger.xls")
    assert "Office,Power,-800,-0.03,20,9,2025-02-03,6:00:00,6" in result["text"].split("\n")
    assert "Only the stored values" in result["note"]


def test_each_table_of_a_sheet_has_its_own_headings(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Item", "Cost"], ["Rent", 900], [], ["Source", "Income"], ["Salary", 2500]]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    (section,) = sheets.read((tmp_path / "a.xlsx").read_bytes(), "Excel").sections
    assert [table.column_headings for table in section.blocks] == [[["Item", "Cost"]], [["Source", "Income"]]]
    assert section.text == "Item,Cost\nRent,900\n\nSource,Income\nSalary,2500"


def test_a_stray_cell_far_from_the_data_is_refused_with_the_cause(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = 1
    book.active["XFD1000000"] = 2
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(ValueError, match="stray cell"):
        Files(tmp_path).read_file("a.xlsx")


def test_a_broken_sheet_is_called_damaged(tmp_path):
    with zipfile.ZipFile(FILES / "ledger.xlsx") as whole, zipfile.ZipFile(tmp_path / "a.xlsx", "w") as broken:
        for name in whole.namelist():
            broken.writestr(name, whole.read(name)[:600] if name.endswith("sheet1.xml") else whole.read(name))
    with pytest.raises(ValueError, match="damaged"):
        Files(tmp_path).read_file("a.xlsx")


def test_a_copied_formula_moves_all_but_its_fixed_references():
    formula = "LOG10(Z1)+SUM($A$1:B$2,$C3)&\"A1\"&'Q1 A1'!D4"
    assert move_references(formula, 2, 1) == "LOG10(AA3)+SUM($A$1:C$2,$C5)&\"A1\"&'Q1 A1'!E6"


@pytest.mark.parametrize(("date1904", "day"), [(False, "2031-03-01"), (True, "2035-03-02")])
def test_a_chart_takes_the_formats_of_its_cells_on_another_sheet(tmp_path, lines, date1904, day):
    with xlsxwriter.Workbook(tmp_path / "chart.xlsx", {"date_1904": date1904}) as book:
        front, data = book.add_worksheet("Front"), book.add_worksheet("Ann's data")
        data.write("A1", 47908, book.add_format({"num_format": "d mmm yyyy"}))
        data.write("B1", 0.015, book.add_format({"num_format": "0.0%"}))
        chart = book.add_chart({"type": "column"})
        chart.add_series(
            {"name": "Churn", "categories": [data.name, 0, 0, 0, 0], "values": [data.name, 0, 1, 0, 1]}
        )
        front.insert_chart("A1", chart)
    assert f"{day} | 1.5%" in lines("chart.xlsx")


def test_an_ods_format_that_leaves_out_its_currency_sign_gets_the_one_that_the_cell_shows(tmp_path, lines):
    with zipfile.ZipFile(FILES / "ledger.ods") as source, zipfile.ZipFile(tmp_path / "a.ods", "w") as copy:
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(b">\xe2\x82\xac</number:currency-symbol>", b"/>"))
        assert b">\xe2\x82\xac</number:currency-symbol>" in source.read("styles.xml") + source.read(
            "content.xml"
        )
    assert any("20.00 €" in line for line in lines("a.ods"))
