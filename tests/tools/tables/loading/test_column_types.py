"""Deciding what a column holds, and refusing one that is ambiguous."""

import re

import pytest

CLEAN = "Region,Date,Amount\nNorth,2025-01-13,1234.5\nSouth,2025-02-03,20.25\nNorth,2025-03-04,1000\n"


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
    tables, ask, save, text, sql, answers
):
    save("t.csv", text)
    with pytest.raises(ValueError, match="The column V ") as refusal:
        tables.query_tables(sql)
    offers = re.findall(r'read_as="(.*?)"', str(refusal.value))
    assert [ask(sql, read_as=offer)[0][0][0] for offer in offers[:-1]] == answers
    assert ask("SELECT min(R), count(*) > 1 FROM t") == ([["a", True]], "")
    rows, notes = ask("SELECT * FROM t")
    assert rows[0][1] in text and "The column V" in notes


def test_two_files_can_each_have_their_own_choice(tables, ask, save):
    for name in ("uk.csv", "us.csv"):
        save(name, "Day,N\n01/02/2025,1\n")
    chosen = "uk.Day=day_first; us.csv.Day=month_first"
    assert ask("SELECT uk.Day, us.Day FROM uk, us", read_as=chosen)[0] == [["2025-02-01", "2025-01-02"]]
    with pytest.raises(ValueError, match="no column date"):
        tables.query_tables("FROM uk", read_as="Date=day_first")


def test_money_and_long_numbers_stay_exact(ask, save):
    save("t.csv", "Id,Zip,Country,Paid\n" + "9007199254740993,02134,NO,0.10\n" * 3)
    sql = "SELECT max(Id), max(Zip), max(Country), sum(Paid), sum(Paid) + 1234567890123456789 FROM t"
    assert ask(sql)[0] == [["9007199254740993", "02134", "NO", 0.3, "1234567890123456789.30"]]


def test_a_version_that_is_read_as_a_decimal_gets_a_note(ask, save):
    save("apps.csv", "App,Version\na,3.9\nb,3.10\nc,3.1\n")
    assert "3.10 was read as the number 3.1" in ask("SELECT DISTINCT Version FROM apps")[1]
    assert len(ask("SELECT DISTINCT Version FROM apps", read_as="Version=text")[0]) == 3


@pytest.mark.parametrize("spelling", ["SOUTH", "south", "South.", "Ｓｏｕｔｈ"])
def test_a_filter_finds_every_spelling_of_a_label_unless_they_are_kept_apart(ask, save, spelling):
    save("sales.csv", f"{CLEAN}{spelling},2025-03-05,7\n")
    sql = "SELECT sum(Amount) FROM sales WHERE Region = 'South'"
    rows, notes = ask(sql)
    assert rows == [[27.25]] and repr(spelling) in notes
    assert ask(sql, read_as="Region=text")[0] == [[20.25]]


def test_labels_that_differ_in_case_or_spacing_are_one_group_and_keep_their_case_and_order(ask, save):
    save("t.csv", "City,N\nNew  York,1\nRome,2\nNew York,4\nNEW YORK,8\n,16\nNew York ,32\n")
    assert ask("SELECT sum(N) FROM t GROUP BY City ORDER BY 1")[0] == [[2], [16], [45]]
    assert [row[0] for row in ask("FROM t")[0]] == [
        "New York",
        "Rome",
        "New York",
        "NEW YORK",
        None,
        "New York",
    ]


def test_a_test_of_groups_takes_the_spellings_of_a_label_for_one_group(tables, save):
    save("t.csv", "Area,N\nNorth,1\nnorth,2\nNorth,4\nSouth,8\nSOUTH,9\nSouth,13\n")
    assert tables.analyse_table("FROM t", "t_test")["difference"] == pytest.approx(7 / 3 - 10)


@pytest.mark.parametrize(("one", "other"), [("mW", "MW"), ("x7aQ2k", "x7Aq2k")])
def test_codes_that_differ_in_case_stay_apart(ask, save, one, other):
    save("t.csv", f"Code,N\n{one},1\n{other},2\n")
    assert ask(f"SELECT sum(N) FROM t WHERE Code = '{one}'")[0] == [[1]]


def test_a_second_spelling_is_noticed_anywhere_in_a_long_column(ask, save):
    shops = "".join(f"Shop {number % 5000},1\n" for number in range(150_000))
    save("t.csv", f"Region,N\nNorth,1\n{shops}north,1\n")
    assert ask("SELECT count(DISTINCT Region) FROM t")[0] == [[5001]]
