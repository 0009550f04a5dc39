"""Loading the sheets of a workbook."""

import datetime
import re
import zipfile

import pytest

from fakes.paths import ROOT

ROWS = [["North", "2025-01-13", 1234.5], ["South", "2025-02-03", 20.25], ["North", "2025-03-04", 1000]]
SHEET = [["Region", "Date", "Amount"], *([a, datetime.date.fromisoformat(b), c] for a, b, c in ROWS)]


def test_a_workbook_is_its_first_visible_sheet_and_others_go_by_name(tables, ask, save):
    sheets = {
        "Old": [["x"], [1]],
        "Sales": SHEET,
        "Q1 goals": [["Region", "Goal"], ["North", 0.1 + 0.2]],
        "No": [],
    }
    save("book.xlsx", sheets, lambda sheet: setattr(sheet, "sheet_state", "hidden"))
    rows, notes = ask("FROM book")
    assert rows == ROWS and "Q1 goals" in notes
    for name in ("'book.xlsx/Q1 goals'", 'book."Q1 goals"', "q1_goals"):
        assert ask(f"SELECT Goal FROM {name}")[0] == [[0.3]]
    assert [table["row_count"] for table in tables.describe_table("book.xlsx")["tables"]] == [3, 1, 0, 1]
    with pytest.raises(ValueError, match="Its sheets are: Sales, Q1 goals"):
        tables.query_tables("FROM 'book.xlsx/Q2'")


def test_merged_cells_errors_and_hidden_rows_are_read_and_told(ask, save):
    def edit(sheet):
        for cells in ("A1:A2", "B1:C1", "D1:E1", "A3:A4"):
            sheet.merge_cells(cells)
        sheet.row_dimensions[4].hidden = True

    header = [["Region", "Plan", None, "Fact"], [None, "Q1", "Q2", "Q1", "Q2"]]
    save("t.xlsx", [*header, ["North", 1.234, 2, 3, "#DIV/0!"], [None, "1.000,5", 6, 7, 8]], edit)
    rows, notes = ask('SELECT Region, sum("Plan Q1"), sum("Fact Q2") FROM t GROUP BY 1')
    assert rows == [["North", 1001.734, 8]]
    assert "#DIV/0!" in notes and "Hidden or filtered rows are included: 4" in notes


def test_a_formula_counts_only_with_a_stored_value(tables, ask, save, folder):
    file = save("t.xlsx", [["Item", "Cost", "Twice"], ["a", 2, "=B2*2"]])
    with pytest.raises(ValueError, match="Twice has formulas with no stored value"):
        tables.query_tables("SELECT sum(Twice) FROM t")
    with zipfile.ZipFile(file) as old, zipfile.ZipFile(folder / "saved.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(rb"<v ?/>|<v></v>", b"<v>4</v>", old.read(name)))
    assert ask("SELECT sum(Twice) FROM saved") == ([[4]], "")


def test_currencies_that_only_a_workbooks_formats_show_are_not_added_up(tables, ask, save):
    def formats(sheet):
        for cell, code in {"A2": "[$$-409]0.00", "A3": "[$€-407]0.00", "B2": '0" €"', "B3": '0" €"'}.items():
            sheet[cell].number_format = code

    save("trip.xlsx", [["Cost", "Fee"], [200, 1.125], [-30.5, -2.5]], formats)
    with pytest.raises(ValueError, match="Cost mixes units or currencies"):
        tables.query_tables("SELECT sum(Cost) FROM trip")
    assert ask("SELECT sum(Fee) FROM trip")[0] == [[-1.375]]


def test_durations_say_that_they_sort_as_text_and_can_be_cast(ask, save):
    save(
        "hours.xlsx",
        [["Who", "Worked"], ["A", datetime.timedelta(hours=37.5)], ["B", datetime.timedelta(hours=8)]],
    )
    rows, notes = ask("SELECT Who, Worked FROM hours ORDER BY Worked::INTERVAL DESC")
    assert rows == [["A", "37:30:00"], ["B", "8:00:00"]] and "::INTERVAL" in notes


def test_a_sum_of_hours_is_a_duration_whatever_its_format(ask, save):
    def formats(sheet):
        sheet["A2"].number_format = sheet["A3"].number_format = "h:mm"

    save("t.xlsx", [["Overtime"], [1.5], [-0.125]], formats)
    assert ask("FROM t")[0] == [["36:00:00"], ["-3:00:00"]]


def test_an_ods_file_does_not_add_up_its_currencies_either(ask, save):
    save("t.ods", (ROOT / "tests/tools/documents/files/ledger.ods").read_bytes())
    assert ask('SELECT sum(Balance), count("Group") FROM t')[0] == [[405.5, 2]]
    with pytest.raises(ValueError, match="Cost mixes units or currencies"):
        ask("SELECT sum(Cost) FROM t")
