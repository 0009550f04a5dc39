import datetime
import json
import re
import zipfile

import pytest

from glassloop.tools import Files
from glassloop.tools.tables import Tables

CLEAN = "Region,Date,Amount\nNorth,2025-01-13,1234.5\nSouth,2025-02-03,20.25\nNorth,2025-03-04,1000\n"
ROWS = [["North", "2025-01-13", 1234.5], ["South", "2025-02-03", 20.25], ["North", "2025-03-04", 1000]]
SHEET = [["Region", "Date", "Amount"], *([a, datetime.date.fromisoformat(b), c] for a, b, c in ROWS)]


def ask(tables, sql, **more):
    result = tables.query_tables(sql, **more)
    return result["rows"], " ".join(result["notes"])


@pytest.mark.parametrize(
    "name",
    [
        "clean.csv",
        "title.csv",
        "german.csv",
        "money.csv",
        "unicode.txt",
        "sep.csv",
        "missing.csv",
        "total.csv",
    ],
)
def test_a_table_as_people_save_it_has_the_clean_sum(shared_data, name):
    tables = Tables(Files(shared_data / "tables"))
    sql = f"SELECT sum(Amount), list(month(Date) ORDER BY Date) FROM '{name}' WHERE Amount NOT NULL"
    assert ask(tables, sql)[0] == [[2254.75, [1, 2, 3]]]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("1234.5", "１２３４．５"),
        CLEAN.replace("1000", "1.0E+03"),
        CLEAN.replace("1000", "1000.–"),
        f"{CLEAN}Total,2025-03-31,2300\n",
        f"{CLEAN}All regions,,2254.75\n",
        CLEAN.replace("2025-01-13", "45670").replace("2025-02-03", "45691").replace("2025-03-04", "45720"),
        CLEAN.replace("2025-01-13", '"Jan 13, 2025"').replace("2025-02-03", "3rd February 2025"),
        CLEAN.replace("Amount\n", "Amount\n,-,(EUR)\n"),
        CLEAN.replace("South", "# checked\n\nSouth") + "* provisional\n",
        "".join(f",{line}\n" for line in f"Report,,\n{CLEAN},,2254.75\nSource: the shop,,".splitlines()),
    ],
)
def test_a_spelling_changes_nothing(tables, save, text):
    save("t.csv", text)
    result = tables.query_tables("FROM t")
    assert (result["columns"], result["rows"]) == (SHEET[0], ROWS)


@pytest.mark.parametrize(
    ("text", "sql", "answers"),
    [
        ("R;V\na;1.234\nb;20\nc;1.000\n", "SELECT sum(V) FROM t", [22.234, 2254]),
        ("R,V\na,01/02/2025\nb,02/03/2025\n", "SELECT max(month(V)) FROM t", [3, 2]),
        ("R,V\na,1.5\nb,pending\nc,2\n", "SELECT max(V) FROM t", [2]),
        ("R,V\na,5%\nb,0.2\n", "SELECT sum(V) FROM t", [0.25]),
        ("R,V\na,2025-02-30\nb,2025-02-01\nc,2025-01-01\n", "SELECT count(V) FROM t", [2, 2]),
    ],
)
def test_a_doubtful_column_is_refused_until_one_of_the_offered_choices_is_made(
    tables, save, text, sql, answers
):
    save("t.csv", text)
    with pytest.raises(ValueError, match="The column V ") as refusal:
        tables.query_tables(sql)
    offers = re.findall(r'read_as="(.*?)"', str(refusal.value))
    assert [ask(tables, sql, read_as=offer)[0][0][0] for offer in offers[:-1]] == answers
    assert ask(tables, "SELECT min(R), count(*) > 1 FROM t") == ([["a", True]], "")
    rows, notes = ask(tables, "SELECT * FROM t")
    assert rows[0][1] in text and "The column V" in notes


def test_two_files_can_each_have_their_own_choice(tables, save):
    for name in ("uk.csv", "us.csv"):
        save(name, "Day,N\n01/02/2025,1\n")
    chosen = "uk.Day=day_first; us.csv.Day=month_first"
    assert ask(tables, "SELECT uk.Day, us.Day FROM uk, us", read_as=chosen)[0] == [
        ["2025-02-01", "2025-01-02"]
    ]
    with pytest.raises(ValueError, match="no column date"):
        tables.query_tables("FROM uk", read_as="Date=day_first")


@pytest.mark.parametrize(
    ("last", "answer", "note"),
    [
        ("z,1", 100_001, ""),
        ("z,1.5", 100_001.5, ""),
        ("z,N/A", 100_000, "NULL"),
        ('z,"$1,000.25"', 101_000.25, "is in $"),
        ("Name,N", 100_000, "repeat the header"),
        ("Total,100000", 100_000, "Set aside"),
        ("Итого,100000", 100_000, "Set aside"),
        (",100000", 100_000, "Set aside"),
    ],
)
def test_the_last_row_of_a_long_file_counts_as_much_as_the_first(tables, save, last, answer, note):
    save("t.csv", "Name,N\n" + "a fairly long name of a thing,5\n" * 20_000 + last)
    rows, notes = ask(tables, "SELECT sum(N) FROM t")
    assert rows == [[answer]] and note in notes


def test_money_and_long_numbers_stay_exact(tables, save):
    save("t.csv", "Id,Zip,Country,Paid\n" + "9007199254740993,02134,NO,0.10\n" * 3)
    sql = "SELECT max(Id), max(Zip), max(Country), sum(Paid), sum(Paid) + 1234567890123456789 FROM t"
    assert ask(tables, sql)[0] == [["9007199254740993", "02134", "NO", 0.3, "1234567890123456789.30"]]


def test_a_firm_named_total_is_no_total(tables, save):
    save("t.csv", "Firm,Units,Sales\nShell,1,300\nBP,2,200\nColgate Total,3,9\nTotal,9,180\n")
    rows, notes = ask(tables, "SELECT count(*) FROM t")
    assert rows == [[4]] and "Kept" in notes


def test_what_was_left_out_can_be_had_back(tables, save):
    save("t.csv", f"{CLEAN}Total,,2254.75\n")
    assert ask(tables, "SELECT count(*) FROM t", read_as="totals=keep")[0] == [[4]]
    save("u.csv", "Size,10,20\nA,1,2\n")
    assert ask(tables, 'SELECT "20" FROM u', read_as="header=1")[0] == [[2]]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv", "Region,Amount\nNorth,1\nSouth,2\nWest,3,late\nEast,4\n", "line 4 has 3 cells"),
        ("t.csv", 'A,B\nx,1\n"Big,2\ny,3\n"Small,4\n', "quote on line 3"),
        ("t.csv", "Name\nAlpha\nBeta, Inc\nGamma\n", "line 3 has 2 cells"),
        ("t.csv", "", "empty"),
        ("t.xlsx", b"PK\x03\x04 cut short", "damaged"),
        ("t.xls", "<html><table></table></html>", "not what its name says"),
        ("t.parquet", "A,B\n", "damaged"),
        ("t.jsonl", '{"a": 1}\n{"a":\n', "line 2"),
    ],
)
def test_an_unreadable_file_is_refused_with_the_cause(tables, save, name, content, cause):
    save(name, content)
    with pytest.raises(ValueError, match=f"^{name} cannot be read: .*{cause}"):
        tables.query_tables("FROM t")


def test_a_workbook_is_its_first_visible_sheet_and_others_go_by_name(tables, save):
    sheets = {
        "Old": [["x"], [1]],
        "Sales": SHEET,
        "Q1 goals": [["Region", "Goal"], ["North", 0.1 + 0.2]],
        "No": [],
    }
    save("book.xlsx", sheets, lambda sheet: setattr(sheet, "sheet_state", "hidden"))
    rows, notes = ask(tables, "FROM book")
    assert rows == ROWS and "Q1 goals" in notes
    for name in ("'book.xlsx/Q1 goals'", 'book."Q1 goals"', "q1_goals"):
        assert ask(tables, f"SELECT Goal FROM {name}")[0] == [[0.3]]
    assert [table["row_count"] for table in tables.describe_table("book.xlsx")["tables"]] == [3, 1, 0, 1]
    with pytest.raises(ValueError, match="Its sheets are: Sales, Q1 goals"):
        tables.query_tables("FROM 'book.xlsx/Q2'")


def test_merged_cells_errors_and_hidden_rows_are_read_and_told(tables, save):
    def edit(sheet):
        for cells in ("A1:A2", "B1:C1", "D1:E1", "A3:A4"):
            sheet.merge_cells(cells)
        sheet.row_dimensions[4].hidden = True

    header = [["Region", "Plan", None, "Fact"], [None, "Q1", "Q2", "Q1", "Q2"]]
    save("t.xlsx", [*header, ["North", 1.234, 2, 3, "#DIV/0!"], [None, "1.000,5", 6, 7, 8]], edit)
    rows, notes = ask(tables, 'SELECT Region, sum("Plan Q1"), sum("Fact Q2") FROM t GROUP BY 1')
    assert rows == [["North", 1001.734, 8]]
    assert "#DIV/0!" in notes and "Hidden or filtered rows are included: 4" in notes


def test_a_formula_counts_only_with_a_stored_value(tables, save, folder):
    file = save("t.xlsx", [["Item", "Cost", "Twice"], ["a", 2, "=B2*2"]])
    with pytest.raises(ValueError, match="Twice has formulas with no stored value"):
        tables.query_tables("SELECT sum(Twice) FROM t")
    with zipfile.ZipFile(file) as old, zipfile.ZipFile(folder / "saved.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(rb"<v ?/>|<v></v>", b"<v>4</v>", old.read(name)))
    assert ask(tables, "SELECT sum(Twice) FROM saved") == ([[4]], "")


def test_json_lines_and_parquet_join_and_add_up_exactly(tables, save, folder):
    import duckdb

    records = [{"id": 1, "paid": 0.1, "to": {"city": "Oslo"}}, {"id": 2, "paid": 0.2, "late": True}]
    save("a [1].jsonl", "\n".join(map(json.dumps, records)))
    duckdb.sql("SELECT * FROM (VALUES (1, 0.1::DOUBLE), (2, 0.2)) t(id, fee)").write_parquet(
        str(folder / "b")
    )
    (folder / "b").rename(folder / "b [2].parquet")
    sql = """SELECT sum(paid), sum(fee), max("to" ->> 'city'), bool_or(late)
        FROM 'a [1].jsonl' JOIN 'b [2].parquet' USING (id)"""
    assert ask(tables, sql)[0] == [[0.3, 0.3, "Oslo", True]]


def test_a_changed_file_is_read_again(tables, save):
    for number in (1, 2):
        save("t.csv", f"N\n{number}\n")
        assert ask(tables, "FROM t")[0] == [[number]]


def test_currencies_that_only_a_workbooks_formats_show_are_not_added_up(tables, save):
    def formats(sheet):
        for cell, code in {"A2": "[$$-409]0.00", "A3": "[$€-407]0.00", "B2": '0" €"', "B3": '0" €"'}.items():
            sheet[cell].number_format = code

    save("trip.xlsx", [["Cost", "Fee"], [200, 1.125], [-30.5, -2.5]], formats)
    with pytest.raises(ValueError, match="Cost mixes units or currencies"):
        tables.query_tables("SELECT sum(Cost) FROM trip")
    assert ask(tables, "SELECT sum(Fee) FROM trip")[0] == [[-1.375]]


def test_a_version_that_is_read_as_a_decimal_gets_a_note(tables, save):
    save("apps.csv", "App,Version\na,3.9\nb,3.10\nc,3.1\n")
    assert "3.10 was read as the number 3.1" in ask(tables, "SELECT DISTINCT Version FROM apps")[1]
    assert len(ask(tables, "SELECT DISTINCT Version FROM apps", read_as="Version=text")[0]) == 3


def test_durations_say_that_they_sort_as_text_and_can_be_cast(tables, save):
    save(
        "hours.xlsx",
        [["Who", "Worked"], ["A", datetime.timedelta(hours=37.5)], ["B", datetime.timedelta(hours=8)]],
    )
    rows, notes = ask(tables, "SELECT Who, Worked FROM hours ORDER BY Worked::INTERVAL DESC")
    assert rows == [["A", "37:30:00"], ["B", "8:00:00"]] and "::INTERVAL" in notes


@pytest.mark.parametrize("spelling", ["SOUTH", "South.", "Ｓｏｕｔｈ"])
def test_a_label_with_two_spellings_gets_a_note(tables, save, spelling):
    save("sales.csv", f"{CLEAN}{spelling},2025-03-05,7\n")
    rows, notes = ask(tables, "SELECT sum(Amount) FROM sales WHERE Region = 'South'")
    assert rows == [[20.25]] and repr(spelling) in notes
