"""A total is set aside, a row that is only named like one is kept, and an unclear row needs a choice."""

import json
import re

import duckdb
import pytest

# Rows are separated by " / ". The number is the right sum of N.
TOTALS = {
    "last": ("Firm,N / Shell,300 / BP,200 / Total,500", 500),
    "first": ("Firm,N / Total,500 / Shell,300 / BP,200", 500),
    "of one row": ("Item,N / Rent,900 / Total,900", 900),
    "rounded": ("Part,N / A,33.3 / B,33.3 / C,33.3 / Total,100.0", 99.9),
    "with a rate": ("Area,N,Margin / A,300,10% / B,200,20% / Total,500,14%", 500),
    "with a price": ("Item,N,Price / A,312,5 / B,200,7 / Total,512,6", 512),
    "with an average": ("Item,N / A,10 / B,20 / Total,30 / Average,15", 30),
    "of a pivot table's averages": ("Area,N / A,10 / B,20 / Grand Total,14", 30),
    "of an invoice": ("Item,N / A,60 / B,40 / Subtotal,100 / VAT,20 / Total,120", 120),
    "of sections": ("Item,N / A,1 / B,2 / Total costs,3 / C,5 / D,6 / Total income,11", 14),
    "above each year": (
        "Y,Sex,N / 2023,Total,9 / 2023,M,5 / 2023,F,4 / 2024,Total,8 / 2024,M,6 / 2024,F,2",
        17,
    ),
    "with the currency of its rows": ("Item,Currency,N / A,EUR,312 / B,EUR,200 / Total,EUR,512", 512),
    "of each group": ("Area,Shop,N / E,a,312 / E,b,200 / E,Total,512 / W,c,5 / W,d,6 / W,Total,11", 523),
    "below a product": ("Item,N / Milk,2 / Colgate Total,7 / Eggs,4 / Total,13", 13),
    "above a product": ("Item,N / Total,13 / Milk,2 / Colgate Total,7 / Eggs,4", 13),
    "below a firm": ("Firm,N / Shell,300 / Total,180 / BP,200 / Grand Total,680", 680),
    "below a firm of the same name": (
        "Firm,Seat,N / Shell,UK,300 / Total,FR,181 / BP,UK,200 / Sum,,681",
        681,
    ),
}
DATA = {
    "a firm among others": ("Firm,N / Shell,300 / Total,180 / BP,250 / Eni,90", 820),
    "a last firm with details": ("Firm,Seat,N / Shell,UK,300 / BP,UK,200 / Total,France,410", 910),
    "a longer name": ("Firm,N / Shell,300 / BP,200 / Total Energies,410", 910),
    "a payee": ("Day,Payee,N / 2025-01-13,Shell,60 / 2025-01-14,TOTAL,60", 120),
    "a frequent payee": ("No,Payee,N / a,BP,10 / b,BP,20 / c,Total,30 / d,Total,7 / e,BP,1 / f,Total,9", 77),
    "a rating": ("Rating,N / Good,5 / Average,4 / Poor,3", 12),
    "a product": ("Item,N / Milk,3 / All-purpose flour,3", 6),
    "only totals": ("Item,N / Total sales,5 / Total returns,5", 10),
}
# The sums of N if the row is a total, and if it is data.
UNCLEAR = {
    "outdated, or a firm": ("Firm,N / Shell,300 / BP,200 / Total,450", 500, 950),
    "nearly the sum": ("Firm,N / Shell,300 / BP,200 / Total,504", 500, 1004),
    "far from the sum": ("Firm,N / Shell,300 / BP,200 / Total,180", 500, 680),
    "first": ("Firm,N / Total,900 / Shell,300 / BP,200", 500, 1400),
    "with an empty cell": ("Firm,Seat,N / Shell,UK,300 / Total,,180 / BP,UK,200", 500, 680),
    "one small figure adds up": ("Firm,Sites,N / Shell,1,300 / BP,2,200 / Total,3,180", 500, 680),
    "a name that adds up": ("Shop,N / Aldi,10 / Lidl,20 / Total Wine,30", 30, 60),
    "an outdated subtotal": ("Item,N / A,1 / B,2 / Total,3 / C,5 / D,6 / Total,20 / E,1 / F,1", 16, 36),
    "an outdated named subtotal": (
        "Item,N / A,101 / B,22 / East Total,123 / C,5 / D,6 / West Total,40",
        134,
        174,
    ),
    "a firm that adds up among others": ("Firm,N / Shell,312 / BP,200 / Total,512 / Eni,90", 602, 1114),
    "a firm that equals the one above": ("Firm,N / Shell,300 / Total,300 / Eni,90", 390, 690),
    "a last firm that adds up": ("Firm,Seat,N / Shell,UK,312 / BP,UK,200 / Total,France,512", 512, 1024),
    "a payment that adds up": (
        "Day,Payee,N / 2025-01-03,BP,31 / 2025-01-09,Shell,94 / 2025-01-14,Total,125",
        125,
        250,
    ),
    "a firm that adds up and is in the total": (
        "Firm,N / Shell,300 / BP,200 / Total,500 / Eni,90 / Grand Total,1090",
        590,
        1090,
    ),
    "above a true total": ("Firm,N / Shell,300 / BP,200 / Total,180 / Grand Total,680", 500, 680),
}


@pytest.fixture(params=["t.csv", "t.xlsx"])
def save_rows(request, save):
    def write(text):
        lines = text.split(" / ")
        if request.param == "t.csv":
            return save("t.csv", "\n".join(lines))
        rows = [line.split(",") for line in lines]
        return save("t.xlsx", [[int(cell) if cell.isdigit() else cell for cell in row] for row in rows])

    return write


@pytest.mark.parametrize(("text", "total"), TOTALS.values(), ids=TOTALS)
def test_a_total_is_not_counted_twice(ask, save_rows, text, total):
    save_rows(text)
    rows, notes = ask("SELECT sum(N) FROM t")
    assert rows == [[total]] and "Set aside" in notes


@pytest.mark.parametrize(("text", "total"), DATA.values(), ids=DATA)
def test_a_row_that_is_only_named_like_a_total_counts(ask, save_rows, text, total):
    save_rows(text)
    assert ask("SELECT sum(N) FROM t")[0] == [[total]]


@pytest.mark.parametrize(("text", "as_total", "as_data"), UNCLEAR.values(), ids=UNCLEAR)
def test_an_unclear_row_is_refused_until_a_choice_is_made(tables, ask, save_rows, text, as_total, as_data):
    name = save_rows(text).name
    with pytest.raises(ValueError, match="may be a total or ordinary data") as refusal:
        ask("SELECT sum(N) FROM t")
    choices = re.findall(r"totals=\w+", str(refusal.value))
    assert [ask("SELECT sum(N) FROM t", read_as=choice)[0] for choice in choices] == [
        [[as_total]],
        [[as_data]],
    ]
    assert "may be a total" in tables.describe_table(name)["tables"][0]["notes"][0]


HALF_YEAR = "Month,N / Jan,110 / Feb,12 / Mar,15 / Q1,137 / Apr,111 / May,19 / Jun,13 / Q2,143"
MANY_GROUPS = "Item,N / " + " / ".join(["Pens,110 / Ink,27 / Order,137"] * 4_000)


@pytest.mark.parametrize(
    ("text", "total"),
    [
        (HALF_YEAR, 280),
        (f"{HALF_YEAR} / Jul,20", 300),
        pytest.param(MANY_GROUPS, 4_000 * 137, id="12,000 rows"),
        (f"{HALF_YEAR} / H1,280", 280),
        ("Row Labels,N / East,30 / Al,10 / Bo,20 / West,7 / Cy,7 / Grand Total,37", 37),
    ],
)
def test_subtotals_by_another_name_are_questioned(ask, save_rows, text, total):
    save_rows(text)
    with pytest.raises(ValueError, match="may be subtotals"):
        ask("SELECT sum(N) FROM t")
    assert ask("SELECT sum(N) FROM t", read_as="totals=drop")[0] == [[total]]
    assert ask("SELECT sum(N) FROM t", read_as="totals=proven")[0][0][0] > total


@pytest.mark.parametrize(
    ("text", "total"),
    [
        ("Item,N / A,100 / B,200 / C,300 / D,150 / E,250 / F,400", 1400),
        ("Item,N / A,11 / B,22 / C,33 / D,15 / E,26 / F,41 / Total,148", 148),
        ("Item,N / A,125 / B,125 / C,317 / D,317", 884),
    ],
)
def test_rows_that_add_up_by_chance_are_data(ask, save_rows, text, total):
    save_rows(text)
    assert ask("SELECT sum(N) FROM t")[0] == [[total]]


@pytest.mark.parametrize("name", ["t.json", "t.parquet"])
@pytest.mark.parametrize(("last", "firms"), [(512, ["Shell", "BP"]), (180, ["Shell", "BP", "Total"])])
def test_a_record_is_set_aside_only_if_it_is_the_total_of_the_others(ask, save, folder, name, last, firms):
    records = [{"Firm": "Shell", "N": 312}, {"Firm": "BP", "N": 200}, {"Firm": "Total", "N": last}]
    file = save("t.json", json.dumps(records))
    duckdb.sql(f"COPY (FROM '{file}') TO '{folder / 't.parquet'}'")
    assert ask(f"SELECT list(Firm) FROM '{name}'")[0] == [[firms]]
    assert ask(f"SELECT count(*) FROM '{name}'", read_as="totals=keep")[0] == [[3]]


def test_a_total_is_found_below_more_names_than_are_checked(ask, save):
    save("t.csv", "Item,Shop,N\n" + "Milk,A,2\nAll-purpose flour,A,7\n" * 21_000 + "Total,,189000\n")
    assert ask("SELECT sum(N) FROM t")[0] == [[189_000]]


def test_more_subtotals_than_are_checked_are_refused(ask, save):
    save("t.csv", "Item,N\n" + "A,1\nB,2\nSubtotal,3\n" * 21_000)
    with pytest.raises(ValueError, match="Only the first 20,000 rows"):
        ask("SELECT sum(N) FROM t")


@pytest.mark.parametrize(
    "text",
    [
        "Item,N / A,100 / B,200 / , / , / VAT rate,20 / Staff,4",
        "Item,N / A,100 / B,200 / , / Staff,24",
        "Item,N / A,100 / B,200 / , / Staff,20 / Desks,4",
        "Item,N / A,100 / B,200 / , / Staff,4 / Tax rate,20",
        "Item,N / A,100 / B,200 / , / VAT,0.5 / Staff,23.5",
        "Item,N / , / A,100 / B,200 / , / VAT rate,20 / , / Staff,4",
        "Item,N / A,100 / B,200 / , / VAT rate:,20 / Staff:,4",
        "Item,N / A,100 / B,200 / Total,300 / , / VAT rate,20 / Staff,4",
        "Item,N,Shop / A,100,x / B,200,y / ,, / VAT rate,20, / Staff,4,",
    ],
)
def test_figures_that_stand_apart_below_a_table_are_not_summed_without_a_choice(ask, save_rows, text):
    save_rows(text)
    with pytest.raises(ValueError, match="stands apart below the table") as refusal:
        ask("SELECT sum(N) FROM t")
    choices = re.findall(r"totals=\w+", str(refusal.value))
    assert [ask("SELECT sum(N) FROM t", read_as=choice)[0] for choice in choices] == [[[300]], [[324]]]


SALES = "Day,Area,N / 2025-01-02,East,100 / 2025-01-03,West,50 / ,, / 2025-02-01,East,150"
LIST = "Item,N / A,100 / B,50 / , / C,100 / D,50"
BLOCKS_APART = {
    "many settings": (LIST + " / , / " + " / ".join(f"Rate {name},2" for name in "abcdefghijklmno"), 330),
    "a long list with fewer cells": (SALES + " / ,, / " + " / ".join(["Desk,,2"] * 20), 340),
    "a summary with fewer cells": (f"{SALES} / ,, / ,East,250 / ,West,50", 600),
    "a summary with all cells": (f"{SALES} / ,, / January,Both,150 / February,Both,150", 600),
    "a summary of a list": ("Area,N / East,100 / West,50 / , / East,150 / , / East,250 / West,50", 600),
    "a heading": (f"{LIST} / , / Assumptions, / Staff,20 / Desks,4", 324),
    "after the total": (f"{LIST} / Total,300 / , / Staff,20 / Desks,4", 324),
    "after a wider gap": (f"{LIST} / , / , / , / Staff,20 / Desks,4", 324),
    "between two sections": (f"{SALES} / ,, / Staff,,20 / Desks,,4 / ,, / 2025-03-01,East,0", 324),
}


@pytest.mark.parametrize(("text", "as_data"), BLOCKS_APART.values(), ids=BLOCKS_APART)
def test_a_block_unlike_the_table_is_questioned_whatever_its_length_and_place(ask, save_rows, text, as_data):
    save_rows(text)
    with pytest.raises(ValueError, match="stands apart below the table"):
        ask("SELECT sum(N) FROM t")
    assert ask("SELECT sum(N) FROM t", read_as="totals=drop")[0] == [[300]]
    assert ask("SELECT sum(N) FROM t", read_as="totals=proven")[0] == [[as_data]]


@pytest.mark.parametrize(
    "text",
    [
        SALES,
        f"{SALES} / ,, / Total,,300",
        f"{LIST} / , / E,0",
        "Month,N / January,100 / February,50 / , / March,150",
        "Code,N / A-100,100 / A-101,50 / , / B-200,150",
        "Area,N / East,100 / West,50 / , / East,100 / North,50",
        "Item,N / A,100 / , / " + " / ".join(["B,10"] * 20),
        "Item,N / Home, / A,100 / B,50 / , / Travel, / C,100 / D,50",
        "Item,N / A,100 / B,50 / Total,150 / , / C,100 / D,50 / Total,150",
        "Item,N,Remark / A,100,late / B,50, / ,, / C,100, / D,50,",
        "Item,Shop,N / A,x,100 / B,y,150 / ,, / Shipping,,50 / Total,,300",
        "Item,Shop,N / A,x,100 / ,, / B,,150 / ,, / C,y,50",
        "Item,Shop,N / A,x,100 / B,y,150 / ,, / Subtotal,,250 / VAT,,50 / Total,,300",
    ],
)
def test_empty_rows_between_the_sections_of_a_table_are_skipped(ask, save_rows, text):
    save_rows(text)
    assert ask("SELECT sum(N) FROM t")[0] == [[300]]


def test_a_last_section_that_the_total_includes_is_data(ask, save_rows):
    save_rows("Item,N / A,100 / B,200 / , / C,20 / D,4 / Total,324")
    assert ask("SELECT sum(N) FROM t")[0] == [[324]]


def test_evenly_spaced_rows_are_all_data(ask, save_rows):
    save_rows("Item,N / A,100 / , / B,200 / , / C,20 / , / D,4")
    assert ask("SELECT sum(N) FROM t")[0] == [[324]]
