"""A sheet or a text file with several tables offers each as its own, and one table is never cut up."""

import re

import pytest

from glassloop.tools import Files, Tables

COSTS = "Item,Cost\nRent,900\nFood,300\nFuel,80\n"
REVENUE = "Revenue,2025,2026\nNorth,100,120\nSouth,200,220\n"


def to_sheet(text):
    rows = [line.split(",") for line in text.splitlines()]
    return [[int(cell) if cell.isdigit() else cell or None for cell in row] for row in rows]


@pytest.fixture(params=["t.csv", "t.xlsx"])
def save_grid(request, save):
    """Saves lines of cells as text or as a sheet."""
    name = request.param
    return lambda text: save(name, text if name.endswith("csv") else to_sheet(text))


SEVERAL = {
    "another header": (f"{COSTS}\nSource,Income\nPay,2500\nInterest,25\n", [3, 2]),
    "years": (f"{REVENUE}\nStaff,2025,2026\nOps,5,6\nIT,3,4\n", [2, 2]),
    "other years": (f"{REVENUE}\nStaff,2022,2023\nOps,5,6\n", [2, 1]),
    "years with no gap": (f"{REVENUE}Staff,2025,2026\nOps,5,6\nIT,3,4\n", [2, 2]),
    "words with no gap": (f"{REVENUE}Team,Staff,Desks\nOps,5,6\nIT,3,4\n", [2, 2]),
    "after a total": (f"{COSTS}Total,1280\nSource,Income\nPay,2500\nInterest,25\n", [3, 2]),
    "after a total with a colon": (f"{COSTS}Total:,1280\n\nSource,Income\nPay,2500\nInterest,25\n", [3, 2]),
    "titles": (f"Budget\n{COSTS}\nActual\n\nItem,Cost\nRent,950\nTax,5\n", [3, 2]),
    "titles with no gap": (f"2024\n{COSTS}2025\nItem,Cost\nRent,950\nTax,5\n", [3, 2]),
    "the same labels": (f"{COSTS}\n{COSTS}", [3, 3]),
    "wider": (f"{COSTS}\nDay,Shop,Paid\n2025-01-02,A,1\n2025-01-03,B,2\n", [3, 2]),
    "text below": (f"{REVENUE}\nCode,Meaning\nN,North\nS,South\nW,West\n", [2, 3]),
    "one column": ("Cost\n900\n300\n\nIncome\n2500\n", [2, 1]),
    "beside": ("Item,Cost,,Band,Rate\nRent,900,,Low,5\nFood,300,,High,20\n", [2, 2]),
    "one column of figures with no gap": (f"{COSTS}Region,Units\nNorth,7\nSouth,8\n", [3, 2]),
    "beside with no gap": ("Item,Cost,Item,Cost\nRent,100,Tax,7\nFood,200,Fees,8\n,,Fuel,1\n", [2, 3]),
    "beside with own totals": ("Item,Cost,Band,N\nA,1,X,7\nB,2,Y,8\nC,4,Total,15\nTotal,7,,\n", [3, 2]),
    "beside and lower": ("Item,Cost\nRent,900\nFood,300,,A,B\nFuel,80,,1,2\n,,,3,4\n", [3, 2]),
    "beside and longer": ("X,Y,,A,B\n5,9,,1,2\n6,7,,3,4\n,,,5,6\n", [2, 3]),
    "a box beside": ("Item,Cost,,VAT,20\nRent,900,,Gross,1536\nFood,300\nFuel,80\nTax,0\n", [4, 2]),
    "two above one": (
        "A,B,,C,D\nx,1,,y,2\nz,3,,w,4\n\nE,F,G,H,I\nq,1,2,3,4\nr,5,6,7,8\ns,1,1,1,1\n",
        [2, 2, 3],
    ),
}
ONE = {
    "sections": ("Item,Cost\nHome\nRent,900\n\nTravel\nFuel,80\nBus,20\n", 1000),
    "pages": (f"Costs\n{COSTS}\nPage 2\nCosts\nItem,Cost\nTax,20\n", 1300),
    "a repeated header": (f"{COSTS}\nItem,Cost\nTax,20\n", 1300),
    "details above": (f"Account:,Main\nBalance:,1020\nLimit:,50\n\n{COSTS}", 1280),
    "a spacer column": ("Item,Plan,,Cost,Tax\nRent,1,,900,2\nFood,3,,300,4\n", 1200),
    "spacers after labels": ("Item,,Plan,,Cost\nRent,,1,,900\nFood,,3,,300\n", 1200),
    "remarks beside": ("Item,Cost,,Remark\nRent,900,,late\nFood,300\nFuel,80,,cash\n", 1280),
    "words between figures": ("Item,Cost,Shop,Tax\nRent,900,A,1\nFood,300,B,2\nFuel,80,,\n", 1280),
    "a column of years": ("Year,Cost\n2023,5\n2024,6\n\n2025,7\n2026,8\n", 26),
}


@pytest.mark.parametrize(("text", "row_counts"), SEVERAL.values(), ids=SEVERAL)
def test_each_table_is_offered_with_its_own_rows(tables, save_grid, text, row_counts):
    name = save_grid(text).name
    described = tables.describe_table(name)["tables"]
    assert [table["row_count"] for table in described] == row_counts
    assert tables.query_tables(f"FROM '{described[1]['name']}'")["row_count"] == row_counts[1]


@pytest.mark.parametrize(("text", "total"), ONE.values(), ids=ONE)
def test_one_table_with_gaps_stays_one(tables, ask, save_grid, text, total):
    assert len(tables.describe_table(save_grid(text).name)["tables"]) == 1
    assert ask("SELECT sum(Cost) FROM t")[0] == [[total]]


@pytest.mark.parametrize(("last_rows", "total"), [("Tax,20\nFees,1\n", 1301), ("Car,2000\nFees,1\n", 3281)])
def test_a_few_rows_after_a_gap_are_not_a_second_table(tables, ask, save_grid, last_rows, total):
    assert len(tables.describe_table(save_grid(f"{COSTS}\n{last_rows}").name)["tables"]) == 1
    assert ask("SELECT sum(Cost) FROM t", read_as="totals=proven")[0] == [[total]]


def test_a_word_among_amounts_is_not_a_header(ask, save):
    save("t.csv", f"{COSTS}\nTax,pending\nFees,1\n")
    assert ask("SELECT sum(Cost) FROM t", read_as="Cost=number")[0] == [[1281]]


def test_a_row_that_may_be_a_header_or_data_is_refused_with_both_readings(ask, save_grid):
    name = save_grid("Item,Cost\nRent,100\nFood,200\nRegion,Units\nNorth,7\nSouth,8\n").name
    for read_as in ("", "Cost=number"):
        with pytest.raises(ValueError, match=r"may be data or the header of another table.*#1.*tables=one"):
            ask("SELECT sum(Cost) FROM t", read_as=read_as)
    assert ask(f"SELECT sum(Cost) FROM '{name}#1'")[0] == [[300]]
    assert ask("SELECT sum(Cost) FROM t", read_as="tables=one, Cost=number")[0] == [[315]]


def test_a_query_gets_the_only_table_that_has_its_columns(ask, save_grid):
    save_grid(f"{COSTS}\nSource,Income\nPay,2500\nInterest,25\n")
    assert ask("SELECT sum(Cost) AS Income FROM t ORDER BY Income")[0] == [[1280]]
    rows, notes = ask("SELECT sum(Income) FROM t")
    assert rows == [[2525]] and "lines 6-8" in notes


@pytest.mark.parametrize("select", ["sum(Cost)", "count(*)", "*"])
def test_a_query_that_fits_several_tables_is_refused_with_their_names(tables, ask, save_grid, select):
    save_grid(f"Budget\n{COSTS}\nActual\nItem,Cost\nRent,950\nTax,5\n")
    with pytest.raises(ValueError, match=r"has 2 tables: .*'Budget'.*'Actual'") as refusal:
        tables.query_tables(f"SELECT {select} FROM t")
    names = re.findall(r"'t\.\w+#\d'", str(refusal.value))
    assert [ask(f"SELECT sum(Cost) FROM {name}")[0] for name in names] == [[[1280]], [[955]]]
    assert ask("SELECT sum(Cost) FROM t", read_as="tables=one")[0] == [[2235]]


def test_a_small_box_does_not_stand_in_the_way_of_the_main_table(ask, save_grid):
    save_grid(f"{COSTS}\nPrepared by,Finance\nVersion,3\n")
    assert ask("SELECT count(*) FROM t")[0] == [[3]]


def test_a_second_table_is_found_at_the_end_of_a_large_file(tables, ask, save):
    save(
        "t.csv",
        "Revenue,2025,2026\n"
        + "a fairly long name of a thing,5,6\n" * 30_000
        + "\nStaff,2025,2026\nOps,5,6\n",
    )
    with pytest.raises(ValueError, match="has 2 tables"):
        tables.query_tables('SELECT sum("2025") FROM t')
    assert ask("""SELECT sum("2025") FROM 't.csv#1'""")[0] == [[150_000]]


def test_a_sheet_may_have_a_number_in_its_own_name(tables, ask, save):
    save("b.xlsx", {"Store": to_sheet(f"{COSTS}\n{REVENUE}"), "Store#1": [["N"], [7]]})
    assert ask("FROM 'b.xlsx/Store#1'")[0] == [[7]]
    assert ask("SELECT count(*) FROM 'b.xlsx/Store#2'")[0] == [[2]]
    with pytest.raises(ValueError, match="no table #3"):
        tables.query_tables("FROM 'b.xlsx/Store#3'")


def test_the_tables_of_a_real_workbook_are_kept_apart(shared_data):
    described = Tables(Files(shared_data / "real")).describe_table("xlsx_01.xlsx")["tables"]
    sizes = [(table["row_count"], len(table["columns"])) for table in described]
    assert sizes == [(6, 3), (8, 4), (4, 3), (4, 3), (5, 3), (5, 3), (1, 1)]
