"""Naming tables, and what a query gives back: rows, errors, charts and downloads."""

import base64
import csv
import io
import json
import shutil

import pytest
from openpyxl import load_workbook
from PIL import Image

from fakes.paths import ROOT
from fakes.service import call, say
from glassloop.agent import Agent
from glassloop.agent.results.description import Description
from glassloop.agent.tool import Tool
from glassloop.tools.tables.description import describe_query_result, describe_table_result


@pytest.fixture(autouse=True)
def shop(save):
    save("sales.csv", "Region,Day,Net pay\nNorth,2025-01-13,10.5\nSouth,2025-02-03,20\nNorth,2025-02-04,1\n")
    save("more/Goals 2025.tsv", "Region\tGoal\nNorth\t5\nSouth\t50\n")
    save("day.csv", "A,B\n1,2\n3,4,5\n")  # unreadable, and named as a column is


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT count(sales.Region) FROM 'sales.csv';",
        'SELECT count("sales.csv".Region) FROM "sales.csv" -- FROM day',
        "select count(*) from SALES.csv where extract(year FROM Day) = 2025 and Day IS DISTINCT FROM day + 1",
        "WITH sales AS (FROM sales), day AS (FROM sales) SELECT count(*) FROM day",
        "SELECT count(*) FROM (SELECT Region, Day FROM sales) s, goals_2025 g WHERE s.Region = g.Region",
        "WITH sales AS (FROM sales, range(2)) SELECT count(*) // 2 FROM (FROM sales)",
        "SELECT count(*) FROM sales JOIN 'more/Goals 2025.tsv' USING (Region)",
        "SELECT sum(North + South)::INT FROM (PIVOT sales ON Region USING count(*) GROUP BY Day)",
    ],
)
def test_a_table_goes_by_any_natural_name(tables, sql):
    result = tables.query_tables(sql)
    assert result["rows"] == [[3]] and result["tables"][0] == "sales.csv"


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("SELECT Pay FROM sales", '"Region" VARCHAR, "Day" DATE, "Net pay" DECIMAL'),
        ("FROM sale", "'sales.csv'"),
        ("FROM 'sale.csv'", "'sales.csv'"),
        ("SELEC 1", "syntax error"),
        ("", "The query is empty"),
        ("SELECT 1 / 0", "nullif"),
        ("SELECT 2147483647 + 1", "Overflow"),
    ],
)
def test_an_error_shows_the_way_out(tables, sql, message):
    with pytest.raises(ValueError, match=message):
        tables.query_tables(sql)


def test_a_name_that_two_files_share_is_not_guessed(tables, save):
    save("sales.xlsx", [["A"], [1]])
    with pytest.raises(ValueError, match=r"could be 'sales\.csv', 'sales\.xlsx'"):
        tables.query_tables("FROM sales")


def test_a_result_is_described_with_its_query_cells_and_source(tables):
    sql = 'SELECT Region, sum("Net pay") AS Pay FROM sales GROUP BY 1 ORDER BY 1'
    result = tables.query_tables(sql, "bar")
    description = Description.model_validate(describe_query_result(result))
    query, table, chart = description.blocks
    assert query.text == sql and table.downloads == ["csv", "xlsx"]
    assert description.sources[0].name == "the query of sales.csv"
    assert description.sources[0].rows == table.rows == [["North", 11.5], ["South", 20]]
    assert description.brief.startswith("Region: North, Pay: 11.5\n")
    pictures = [Image.open(io.BytesIO(base64.b64decode(p.split(",")[1]))) for p in (chart.image, chart.dark)]
    assert [picture.convert("L").getpixel((0, 0)) > 128 for picture in pictures] == [True, False]
    assert list(result).index("notes") < list(result).index("row_count") < list(result).index("rows")


@pytest.mark.parametrize(
    ("chart", "select", "note"),
    [
        ("line", 'Region, Day, "Net pay"', "a line chart: Net pay by Day and Region."),
        ("scatter", 'day(Day) AS "$^$", nullif("Net pay", 1) y', "y by $^$. It omits 1 NULL"),
        ("histogram", '"Net pay"', "Distribution of Net pay"),
        ("bar", 'Region, "Net pay"', "No chart was drawn: Region repeats"),
        ("line", "Region", "No chart was drawn: it needs"),
    ],
)
def test_a_chart_draws_the_rows_or_says_why_not(tables, chart, select, note):
    result = tables.query_tables(f"SELECT {select} FROM sales", chart)
    assert note in result["notes"][-1] and result["row_count"] == 3
    assert ("image" in result["_display"]) != note.startswith("No")


def test_a_download_has_every_row_and_text_stays_text(tables):
    arguments = {"sql": """SELECT '=1+1' "@a", '007' b, -1.5 c, 9007199254740993 d, '2025-01-02'::DATE e"""}
    arguments["sql"] += " FROM range(1500)"
    rows = list(csv.reader(io.StringIO(tables.download(arguments, "csv").decode("utf-8-sig"))))
    assert (len(rows), rows[0][0]) == (1501, "'@a")
    assert rows[-1] == ["'=1+1", "007", "-1.5", "9007199254740993", "2025-01-02"]
    sheet = load_workbook(io.BytesIO(tables.download(arguments, "xlsx"))).active
    assert [cell.value for cell in sheet[1501]][:4] == ["=1+1", "007", -1.5, "9007199254740993"]
    assert "".join(cell.data_type for cell in sheet[1501]) == "ssnsd"


@pytest.mark.parametrize("text", ["\xa0=1+1", "\x01+1", "＝1+1", "<r></r></is><f>1+1</f><is><r></r>"])
def test_a_disguised_formula_stays_text_in_a_heading_and_in_a_cell(tables, text):
    arguments = {"sql": f"""SELECT '{text}' AS "{text}" """}
    guarded = text if text.startswith("<") else f"'{text}"
    assert tables.download(arguments, "csv").decode("utf-8-sig") == f'"{guarded}"\r\n' * 2
    sheet = load_workbook(io.BytesIO(tables.download(arguments, "xlsx"))).active
    for cell in sheet["A"]:
        assert (cell.data_type, cell.value.replace("_x0001_", "\x01")) == ("s", text)


@pytest.mark.parametrize("value", ["'x;=1+1;'", "'x;\"=1+1'", "'x' || chr(10) || ' @SUM(1)'", "['x;=1+1']"])
def test_text_is_no_formula_where_a_spreadsheet_splits_cells_at_semicolons(tables, value):
    text = tables.download({"sql": f"SELECT 1 AS a, {value} AS b"}, "csv").decode("utf-8-sig")
    cells = [cell for row in csv.reader(io.StringIO(text), delimiter=";") for cell in row]
    assert len(cells) > 2 and not any(cell.strip('" ').startswith(("=", "@")) for cell in cells)


def test_a_table_is_described_and_an_attached_one_in_brief(tables, save, folder):
    result = tables.describe_table("sales.csv")
    assert result["tables"][0]["columns"][2] == {
        "name": "Net pay",
        "type": "DECIMAL(18,1)",
        "nulls": 0,
        "min": 1,
        "max": 20,
    }
    assert Description.model_validate(describe_table_result(result)).blocks[0].title == "sales.csv: 3 rows"
    assert "\"Region\" VARCHAR ('North', 'South')" in tables.receive(folder / "sales.csv")["note"]
    assert "line 3" in tables.receive(folder / "day.csv")["note"]
    assert tables.receive(save("notes.md", "a,b")) is None
    wide = save("wide.csv", ",".join(f"a rather long heading {n}" for n in range(40)))
    assert len(tables.receive(wide)["note"]) == 800


def test_the_sample_adds_up_and_gives_the_same_rows_each_time(tables, folder):
    shutil.copy(ROOT / "samples" / "sales.csv", folder)
    assert tables.query_tables("SELECT count(*) FROM sales WHERE Units * Price = Revenue")["rows"] == [[200]]
    sql = "SELECT Date, Product, sum(Revenue / 7) FROM sales GROUP BY ALL"
    assert tables.query_tables(sql) == tables.query_tables(sql)


def test_the_declarations_are_small(tables):
    tools = map(Tool.of, (tables.describe_table, tables.query_tables))
    assert len(json.dumps([[tool.name, tool.description, tool.schema] for tool in tools])) < 1950


async def test_a_model_mends_its_query_from_the_error_and_never_sees_the_picture(tables, gemini):
    wrong, right = (
        f"SELECT Region, sum({name}) FROM sales GROUP BY 1 ORDER BY 1" for name in ("Pay", '"Net pay"')
    )
    gemini.script(
        call("query_tables", sql=wrong), call("query_tables", sql=right, chart="bar"), say("South: 20.")
    )
    await Agent(gemini.spec, [tables.describe_table, tables.query_tables]).ask("Which region pays most?")
    error, result = gemini.results()
    assert "Net pay" in error and "base64" not in result
    assert json.loads(result)["rows"] == [["North", 11.5], ["South", 20]]


def test_an_interval_keeps_its_years_and_months(tables):
    age = "age(DATE '2031-05-01', DATE '2001-02-01')"
    sql = f"SELECT {age} a, [INTERVAL 14 MONTH] a, 1.5 c"
    result = tables.query_tables(sql)
    assert (result["columns"], result["rows"]) == (
        ["a", "a", "c"],
        [["30 years 3 months", ["1 year 2 months"], 1.5]],
    )
    assert b"30 years 3 months" in tables.download({"sql": sql}, "csv")
