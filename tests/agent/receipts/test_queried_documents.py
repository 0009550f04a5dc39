"""A figure that a query took from a document keeps its scale, and its receipt leads to its cell."""

import pytest

from fakes.reports import INCOME, save_pdf_tables, save_word_table
from fakes.service import call, say
from glassloop.agent import Agent, Tool, history
from glassloop.agent.events import Review
from glassloop.agent.page.render.sources import show_places
from glassloop.tools import Files, Tables

EARLIER = (
    "Statement of income (in thousands)",
    [
        ["", "2029", "2028"],
        ["Product sales", "$25,118,400", "$22,950,100"],
        ["Service sales", "6,204,300", "5,870,200"],
        ["Total sales", "31,322,700", "28,820,300"],
    ],
)
NEW, OLD = "'new.pdf/page 2'", "'old.pdf/page 1'"
TOTAL = f"SELECT \"2031\" FROM {NEW} WHERE item = 'Total sales'"
JOIN = f'SELECT item, a."2031" AS now, b."2029" AS before FROM {NEW} a JOIN {OLD} b USING (item)'


@pytest.fixture
def files(tmp_path):
    save_pdf_tables(tmp_path / "new.pdf", [], [INCOME])
    save_pdf_tables(tmp_path / "old.pdf", [EARLIER])
    save_word_table(tmp_path / "memo.docx", *INCOME)
    return Files(tmp_path)


@pytest.fixture
def marks(gemini, files):
    async def marks(sql, answer):
        gemini.script(call("query_tables", sql=sql))
        gemini.always = lambda _: say(answer)
        run = await Agent(gemini.spec, [Tables(files).query_tables], review=True).ask("How did we do?")
        return history.of_type(Review, run.log.events)[0].marks

    return marks


def line_of(place):
    return place.before.rpartition("\n")[2] + f"[{place.text}]" + place.after.partition("\n")[0]


@pytest.mark.parametrize(
    ("sql", "figure", "is_right"),
    [
        (TOTAL, "$37.5 billion", True),
        (TOTAL, "$37,531 million", True),
        (TOTAL, "$37,531 billion", False),
        (TOTAL, "$37.5 million", False),
        (TOTAL, "$37,531", False),
        (TOTAL.replace('"2031"', '"2031" AS billions'), "$37,531 billion", False),
        (TOTAL.replace('"2031"', '"2030" AS "2031"'), "$34,954 million", False),
        (TOTAL.replace('"2031"', 'round("2031" / 1000.0, 1) AS sales'), "$37.5 billion", True),
        (TOTAL.replace('"2031"', 'round("2031" / 1000.0, 1) AS sales'), "$37.5 million", False),
        (TOTAL.replace('"2031"', '"2031" * 1e6 AS sales'), "$37.5 billion", True),
        (
            f"SELECT sum(\"2031\") AS sales FROM {NEW} WHERE item LIKE '%ce sales' OR item LIKE 'P%'",
            "$37.5 billion",
            True,
        ),
    ],
)
async def test_a_figure_is_confirmed_only_in_its_own_scale_and_year(marks, sql, figure, is_right):
    (mark,) = await marks(sql, f"Total sales were {figure} in 2031.")
    assert (mark.verdict == "matched") == is_right


@pytest.mark.parametrize(("figure", "is_right"), [("$3.27", True), ("$3.27 million", False)])
async def test_a_figure_per_share_is_not_in_millions(marks, figure, is_right):
    (mark,) = await marks(f"FROM {NEW}", f"Basic earnings per share were {figure} in 2031.")
    assert (mark.verdict == "matched") == is_right


async def test_a_figure_of_the_page_that_was_not_selected_is_not_confirmed(marks):
    (mark,) = await marks(TOTAL, "Service sales were $7,411 million in 2031.")
    assert mark.verdict == "unsourced"


async def test_each_side_of_a_join_leads_to_its_own_report(marks, files):
    answer = "Total sales were $37.5 billion in 2031 (page 2). Total sales were $31.3 billion in 2029."
    now, page, before = await marks(JOIN, answer)
    assert now.label == "Rounded from 37,531 in Total sales, 2031, page 2 of new.pdf"
    assert line_of(now.place) == "Total sales | [37,531] | 34,954"
    assert page.verdict == "matched"
    assert before.label == "Rounded from 31,322,700 in Total sales, 2029, page 1 of old.pdf"
    view = show_places(Tool.of(files.read_file), [before.place], 400)
    assert len(view.boxes[0]) == 1


@pytest.mark.parametrize("table", [NEW, "'memo.docx'"])
async def test_a_value_that_stands_in_two_cells_leads_to_the_one_that_was_selected(marks, files, table):
    sql = f"SELECT \"2031\" FROM {table} WHERE item = 'Order backlog'"
    (mark,) = await marks(sql, "$37,531 million")
    assert "Order backlog" in line_of(mark.place)
    view = show_places(Tool.of(files.read_file), [mark.place], 400)
    assert any(view.boxes) or [(spot.row, spot.column) for spot in view.spots[0]] == [(5, 1)]


@pytest.mark.parametrize(
    "sql",
    [
        f"SELECT sum(\"2031\") FROM {NEW} WHERE item IN ('Product sales', 'Service sales')",
        f"""SELECT max("2031") FROM {NEW} WHERE item IN ('Total sales', 'Order backlog')""",
        f'SELECT "2031" FROM {NEW} ORDER BY 1 DESC LIMIT 1',
    ],
    ids=["a sum that equals a cell", "the largest of two equal cells", "the first of two equal cells"],
)
async def test_a_value_of_no_one_cell_has_its_scale_and_no_place(marks, sql):
    (mark,) = await marks(sql, "Sales were $37,531 million.")
    assert (mark.verdict, mark.place) == ("matched", None)


async def test_a_value_keeps_its_place_through_an_unpivot(marks):
    sql = f'UNPIVOT (SELECT item, "2031", "2030" FROM {NEW}) ON "2031", "2030" INTO NAME year VALUE amount'
    (mark,) = await marks(sql, "Service sales were $6,950 million in 2030.")
    assert line_of(mark.place) == "Service sales | 7,411 | [6,950]"


async def test_a_computed_figure_whose_scale_is_not_known_is_not_called_wrong(marks):
    sql = f'SELECT item, floor("2031" / 100) / 10 AS "2031" FROM {NEW}'
    (mark,) = await marks(sql, "Total sales were $37.5 billion in 2031.")
    assert not mark.is_wrong


async def test_a_growth_rate_has_no_scale(marks):
    sql = f'SELECT item, round(100 * ("2031" / "2030" - 1), 1) AS growth FROM {NEW}'
    (mark,) = await marks(sql, "Total sales grew 7.4%.")
    assert mark.verdict == "matched"
