"""A label matches in whichever spelling a query or another table has it, and a code matches only itself."""

import pytest

from fakes.reports import save_word_table

SALES = "Region,Firm,N\nnorth,Acme Ltd.,1\nsouth,Kay\u2019s,2\nnorth,Bolt  Co,4\n"


@pytest.mark.parametrize(
    ("sql", "value"),
    [
        ("SELECT sum(N) FROM sales WHERE Region = 'North'", 5),
        ("SELECT sum(N) FROM sales s WHERE s.\"Region\" != 'NORTH'", 2),
        ("SELECT sum(N) FROM sales WHERE Region IN ('east', 'North', 'South')", 7),
        ("SELECT sum(N) FROM sales WHERE 'North' = Region", 5),
        ("SELECT sum(N) FROM sales WHERE Region NOT IN ('South')", 5),
        ("SELECT sum(CASE Region WHEN 'South' THEN N END) FROM sales", 2),
        ("SELECT sum(N) FROM sales WHERE Firm IN ('acme ltd', 'Kay''s', 'Bolt Co')", 7),
        ("SELECT sum(N) FROM (SELECT Region AS area, N FROM sales) WHERE area = 'North'", 5),
        ("SELECT sum(N) FROM (SELECT upper(Region) AS Region, N FROM sales) WHERE Region = 'NORTH'", 5),
        ("PIVOT (SELECT N, Region FROM sales WHERE Region = 'North') ON Region USING sum(N)", 5),
    ],
)
def test_a_filter_in_another_spelling_matches_and_a_note_says_so(ask, save, sql, value):
    save("sales.csv", SALES)
    rows, notes = ask(sql)
    assert rows == [[value]] and "was taken to mean" in notes


@pytest.mark.parametrize(
    ("sql", "value"),
    [
        ("SELECT sum(N) FROM sales WHERE upper(Region) = 'NORTH'", 5),
        ("SELECT DISTINCT CASE WHEN Region = 'north' THEN 'North' ELSE 'North' END FROM sales", "North"),
        ("SELECT count(*) FROM sales WHERE Firm LIKE '%LTD%'", 0),
        ("SELECT count(*) FROM sales WHERE Region = 'Nort'", 0),
    ],
)
def test_other_strings_in_a_query_stay_as_they_are(ask, save, sql, value):
    save("sales.csv", SALES)
    assert ask(sql) == ([[value]], "")


def test_a_filter_finds_a_spelling_that_was_merged_into_another(ask, save):
    save("t.csv", "Firm,N\nAcme Inc.,1\nAcme Inc,2\nAcme Inc,4\n")
    for spelling in ("Acme Inc.", "Acme Inc"):
        rows, notes = ask(f"SELECT sum(N) FROM t WHERE Firm = '{spelling}'")
        assert rows == [[7]] and "count as one value" in notes


@pytest.mark.parametrize(
    ("sql", "value"),
    [
        ("SELECT sum(N) FROM sales JOIN areas USING (Region)", 7),
        ("SELECT sum(N) FROM sales NATURAL JOIN areas", 7),
        ("SELECT sum(N) FROM sales JOIN areas ON Firm = Client WHERE Client = 'ACME LTD'", 1),
        ("SELECT sum(N) FROM sales JOIN areas ON Firm = Client WHERE Firm = 'Acme Ltd.'", 1),
        ("SELECT count(*) FROM sales WHERE Region NOT IN (SELECT Region FROM areas)", 0),
        ("SELECT count(DISTINCT Region) FROM (FROM sales UNION ALL BY NAME FROM areas)", 2),
    ],
)
def test_two_files_that_spell_a_label_differently_match(ask, save, sql, value):
    save("sales.csv", SALES)
    save("areas.csv", "Region,Client,Staff\nNorth,ACME LTD,3\nSouth,Kay's,9\n")
    rows, notes = ask(sql)
    assert rows == [[value]] and "count as one value" in notes


def test_a_download_and_an_analysis_have_the_same_rows(tables, save):
    save("t.csv", "Area,N\nnorth,1\nnorth,2\nnorth,4\nnorth,9\nsouth,8\n")
    sql = "SELECT N FROM t WHERE Area = 'North'"
    assert len(tables.download({"sql": sql}, "csv").splitlines()) == 5
    result = tables.analyse_table(sql, "shapiro")
    assert result["n"] == 4 and "was taken to mean" in " ".join(result["notes"])


def test_spellings_can_be_kept_apart(ask, save):
    save("sales.csv", SALES)
    save("areas.csv", "Region,Staff\nNorth,3\n")
    for sql in ("FROM sales JOIN areas USING (Region)", "FROM sales WHERE Region = 'North'"):
        assert ask(sql, read_as="Region=text")[0] == []


@pytest.mark.parametrize(
    ("heading", "one", "other"),
    [("Unit", "mW", "MW"), ("Link", "xkQpZr", "XKqPzR"), ("Genotype", "aa", "AA"), ("Gene", "Tp53", "TP53")],
)
def test_codes_match_only_as_they_are_written(ask, save, heading, one, other):
    save("a.csv", f"{heading},N\n{one},1\n")
    save("b.csv", f"{heading},N\n{other},2\n")
    save("c.csv", f"{heading},N\n{one},1\n{other},2\n")
    assert ask(f"FROM a JOIN b USING ({heading})")[0] == []
    assert ask(f"FROM a WHERE {heading} = '{other}'")[0] == []
    assert ask(f"SELECT N FROM c WHERE {heading} = '{other}'")[0] == [[2]]


def test_a_row_of_a_statement_is_found_in_any_case_and_keeps_its_cell(folder, tables):
    save_word_table(folder / "m.docx", "", [["", "2031"], ["Sales", "812"], ["NET INCOME", "97"]])
    result = tables.query_tables("""SELECT "2031" FROM 'm.docx' WHERE item = 'Net income'""")
    assert result["rows"] == [[97]] and len(result["_display"]["excerpts"][0]["cells"]) == 1
