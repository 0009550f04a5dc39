"""Finding the table in a text file, however it was saved."""

import datetime

import pytest

from glassloop.tools import Files
from glassloop.tools.tables import Tables

CLEAN = "Region,Date,Amount\nNorth,2025-01-13,1234.5\nSouth,2025-02-03,20.25\nNorth,2025-03-04,1000\n"
ROWS = [["North", "2025-01-13", 1234.5], ["South", "2025-02-03", 20.25], ["North", "2025-03-04", 1000]]
SHEET = [["Region", "Date", "Amount"], *([a, datetime.date.fromisoformat(b), c] for a, b, c in ROWS)]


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
    assert tables.query_tables(sql)["rows"] == [[2254.75, [1, 2, 3]]]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("1234.5", "１２３４．５"),
        CLEAN.replace("1000", "1.0E+03"),
        CLEAN.replace("1000", "1000.–"),
        f"{CLEAN}Total,2025-03-31,2254.75\n",
        f"```csv\n{CLEAN}```\n",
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
def test_the_last_row_of_a_long_file_counts_as_much_as_the_first(ask, save, last, answer, note):
    save("t.csv", "Name,N\n" + "a fairly long name of a thing,5\n" * 20_000 + last)
    rows, notes = ask("SELECT sum(N) FROM t")
    assert rows == [[answer]] and note in notes


def test_what_was_left_out_can_be_had_back(ask, save):
    save("t.csv", f"{CLEAN}Total,,2254.75\n")
    assert ask("SELECT count(*) FROM t", read_as="totals=keep")[0] == [[4]]
    save("u.csv", "Size,10,20\nA,1,2\n")
    assert ask('SELECT "20" FROM u', read_as="header=1")[0] == [[2]]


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
        ("t.csv", 'A,B\nx,1\n"y,2\n', "quote on line 3 is never closed"),
        ("t.csv", "A,B\n" + "x" * 3_000_000 + ",1\n", "line 2 is over the limit"),
        ("t.csv", b"PK\x03\x04\0\0", "workbook or an archive"),
        ("t.csv", "%PDF-1.7\n", "it is a PDF"),
        ("t.xlsx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "it has a password"),
        ("t.json", '{"rows": [\n{"a": 1},\n{"a": 2,,}\n]}', "not valid JSON at line 3"),
        ("t.json", "[1, 2]", "valid JSON, but item 1 is not an object"),
        ("t.json", '{"rows": [[1, 2]]}', "item 1 under rows is not an object"),
        ("t.json", '{"count": 0, "rows": []}', "no records under rows"),
        ("t.json", "[]", "no records"),
        (
            "t.json",
            '{"a": {"0": 1, "1": 2}, "b": {"0": 3, "1": 4}}',
            "valid JSON, but has no list of records",
        ),
        ("t.csv", '[{"a": 1, "b": 2}]', "it is JSON, despite its name"),
        ("t.jsonl", '{"a": 1}\n{"a":\n', "line 2"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_unreadable_file_is_refused_with_the_cause(tables, save, name, content, cause):
    save(name, content)
    with pytest.raises(ValueError, match=f"^{name} cannot be read: .*{cause}"):
        tables.query_tables("FROM t")


@pytest.mark.parametrize("line_end", ["\r\n", "\n", "\r"])
@pytest.mark.parametrize("line_break", ["\r\n", "\n", "\r"])
def test_a_quoted_cell_may_have_a_line_break(ask, save, line_end, line_break):
    save("t.csv", line_end.join(["Note,N", f'"two{line_break}lines",4', "plain,5", ""]))
    assert ask("SELECT sum(N), max(Note) FROM t")[0] == [[9, "two\nlines"]]


def test_a_large_file_may_have_line_breaks_in_its_cells(ask, save):
    save("t.csv", "Note,N\r\n" + '"two\r\nfairly long lines of text",4\r\n' * 20_000)
    assert ask("SELECT sum(N), max(Note) FROM t")[0] == [[80_000, "two\nfairly long lines of text"]]
