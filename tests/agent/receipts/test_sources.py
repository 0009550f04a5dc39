"""Figures from web pages, queries, short documents and solutions, through the real loop."""

import pytest

from fakes.service import call, say
from glassloop.agent import Agent, history
from glassloop.agent.receipts import evidence
from glassloop.tools import Files, math_solver
from glassloop.tools.tables.tools import Tables
from glassloop.tools.traits import traits
from glassloop.tools.web import search

HITS = {
    "Averly population": "Averly had a population of 284,316 in 2020. Its area is 412 km².",
    "Borton - Wiki": "It is a port with 97,450 residents.",
}
FILES = {
    "sales.csv": "region,year,revenue\nNorth,2022,120500\nNorth,2023,134210\nSouth,2023,91750\n",
    "lease.txt": "The monthly rent is £1,450.",
    "phones.txt": "Model | Battery (mAh) | Screen\nPixo 8 | 4,575 | 6.2\nPixo 8 Pro | 5,050 | 6.7\n",
    "budget.txt": "Department | Budget | Actual\nMarketing | 52,000 | 57,340\nSupport | 43,000 | 41,875\n",
}


@traits(describe=search.describe)
def web_search(query: str):
    hits = [
        {"title": title, "link": f"https://example.org/{number}", "snippet": snippet}
        for number, (title, snippet) in enumerate(HITS.items())
    ]
    return {"engine": "fake", "results": hits}


@pytest.fixture
def receipts(gemini, tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text, "utf-8")
    files = Files(tmp_path)
    tools = [web_search, math_solver, files.read_file, Tables(files).query_tables]

    async def receipts(step, answer, question="Go on.", review=True):
        gemini.script(step)
        gemini.always = say(answer)
        log = (await Agent(gemini.spec, tools, review=review).ask(question)).log
        return evidence(log.events, history.best_answer(log.events))

    return receipts


def verdicts(found):
    return [mark.verdict for mark in found.marks]


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        ("Borton has 97,450[^2] residents.", "matched"),
        ("Averly has 97,450[^2] residents.", "unsourced"),
        ("Borton has a population of 284,316.", "unsourced"),
        ("Averly covers 412 square kilometres.", "matched"),
        ("Averly covers 412 square miles.", "unsourced"),
    ],
)
async def test_a_search_hit_confirms_only_its_own_subject_and_unit(receipts, answer, verdict):
    assert verdicts(await receipts(call("web_search", query="towns"), answer)) == [verdict]


@pytest.mark.parametrize(
    ("path", "answer", "verdict"),
    [
        ("lease.txt", "The rent is £1,450 a month.", "matched"),
        ("lease.txt", "The rent is £1,450 a week.", "unsourced"),
        ("phones.txt", "The Pixo 8 Pro has a 5,050 mAh battery.", "matched"),
        ("phones.txt", "The Pixo 8 Pro has a 4,575 mAh battery.", "near_miss"),
        ("budget.txt", "Marketing was $5,340 over budget[^1].", "unsourced"),
        ("budget.txt", "Support was $1,125 under budget[^1].", "unsourced"),
    ],
)
async def test_the_words_beside_a_figure_say_what_it_is(receipts, path, answer, verdict):
    assert verdicts(await receipts(call("read_file", path=path), answer)) == [verdict]


async def test_a_claim_need_not_name_a_querys_column_but_must_not_name_another(receipts):
    sql = "SELECT region, sum(revenue) AS gross_revenue, sum(revenue) / 5 AS tax FROM 'sales.csv' GROUP BY 1"
    query = call("query_tables", sql=sql)
    assert verdicts(await receipts(query, "North leads with $254,710.")) == ["matched"]
    assert verdicts(await receipts(query, "North's tax was $254,710.")) != ["matched"]
    assert verdicts(await receipts(query, "South leads with $254,710.")) != ["matched"]


@pytest.mark.parametrize(
    ("where", "year", "verdict"),
    [("year = 2023", 2023, "matched"), ("year = 2023", 2022, "unsourced"), ("year > 2022", 2023, "matched")],
)
async def test_a_querys_result_is_about_the_year_of_its_filter(receipts, where, year, verdict):
    query = call("query_tables", sql=f"SELECT sum(revenue), count(*) FROM 'sales.csv' WHERE {where}")
    (mark,) = (await receipts(query, f"Revenue in {year} was $225,960.")).marks
    assert mark.verdict == verdict and not mark.label.startswith("225960")


@pytest.mark.parametrize(
    ("where", "question", "answer", "verdict"),
    [
        ("region = 'North'", "What is the revenue?", "The revenue is $254,710.", "unsourced"),
        ("region = 'North'", "And in the South?", "The South made $254,710.", "unsourced"),
        ("region = 'North'", "What did the north make?", "It made $254,710.", "matched"),
        ("region ILIKE '%nor%' OR region = 'North'", "Who leads?", "North made $254,710.", "matched"),
        ("year = 2023", "What is the revenue?", "The revenue is $225,960.", "unsourced"),
        ("year = 2023", "What was last year's revenue?", "It was $225,960.", "matched"),
        ("region <> 'South'", "What is the revenue?", "The revenue is $254,710.", "matched"),
        ("revenue > 100000", "What is the revenue?", "The revenue is $254,710.", "unsourced"),
        ("revenue > 100000", "What do sales over 100,000 come to?", "They come to $254,710.", "matched"),
        ("revenue > 0", "What did the South make?", "South made $346,460.", "unsourced"),
        ("revenue > 0", "What is the Revenue of Sales?", "The revenue from sales is $346,460.", "matched"),
    ],
)
async def test_a_query_confirms_only_a_figure_for_the_rows_that_it_picked(
    receipts, where, question, answer, verdict
):
    query = call("query_tables", sql=f"SELECT sum(revenue) FROM 'sales.csv' WHERE {where}")
    assert verdicts(await receipts(query, answer, question)) == [verdict]


async def test_the_receipt_names_the_condition_that_the_answer_left_out(receipts):
    sql = "SELECT sum(revenue) FROM 'sales.csv' WHERE revenue > 0 AND region = 'North'"
    (mark,) = (await receipts(call("query_tables", sql=sql), "The revenue is $254,710.")).marks
    assert mark.label.endswith("counts only rows where region = 'North', which the answer does not say")


async def test_groups_that_a_query_does_not_label_confirm_nothing(receipts):
    sql = "SELECT sum(revenue) AS total FROM 'sales.csv' GROUP BY region"
    assert verdicts(await receipts(call("query_tables", sql=sql), "South made $254,710.")) == ["unsourced"]


@pytest.mark.parametrize("review", [True, False])
@pytest.mark.parametrize("answer", ["x = {} and y = {}", "(x, y) = ({}, {})", "x is {} and y is {}."])
async def test_swapped_unknowns_are_red_however_they_are_written(receipts, answer, review):
    solve = call("math_solver", operation="solve", expression="2x + y = 17, x - y = -2")
    right = await receipts(solve, answer.format(5, 7), review=review)
    swapped = await receipts(solve, answer.format(7, 5), review=review)
    assert set(verdicts(right)) == {"matched"} and right.maths[0].check == "verified"
    assert set(verdicts(swapped)) == {"near_miss"} and swapped.maths[0].check == "differs from the answer"


async def test_arguments_with_no_spaces_between_them_are_not_one_invented_figure(receipts):
    payment = call("math_solver", operation="evaluate", expression="pmt(0.06/12,360,250000)")
    (mark,) = (await receipts(payment, "You pay $1,498.88.", question="$250,000 at 6%?")).marks
    assert (mark.verdict, mark.rests_on) == ("matched", ())
