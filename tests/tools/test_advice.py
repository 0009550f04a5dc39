"""People see the facts in a tool's notes, and the model gets its advice too."""

import json

import pytest

from glassloop.agent import Tool
from glassloop.agent.events import Call
from glassloop.agent.results.reading import description_of
from glassloop.agent.results.storing import make_result
from glassloop.tools import date_time, math_solver, plot
from glassloop.tools.advice import without_advice
from glassloop.tools.files.tools import Files
from glassloop.tools.memory import Memory
from glassloop.tools.tables.tools import Tables
from glassloop.tools.web.search import explain_no_results, web_search


def assert_only_fact_is_shown(function, output, fact, advice):
    tool = Tool.of(function)
    result = make_result("call", output, tool.describe)
    blocks = description_of(Call(name=tool.name), result).blocks
    shown = json.dumps([block.model_dump() for block in blocks])
    assert fact in shown and advice not in shown
    assert advice in result.text


def test_a_search_without_results_names_the_engines_that_failed():
    output = explain_no_results(["brave"], {"yahoo": "HTTP 429"}, None)
    assert_only_fact_is_shown(web_search, output, "yahoo: HTTP 429", "other words")


def test_maths_and_dates_keep_how_they_read_the_question():
    assert_only_fact_is_shown(math_solver, math_solver("evaluate", "log(8)"), "natural logarithm", "log10")
    assert_only_fact_is_shown(plot, plot("x"), "A plot for x", "The user")
    assert_only_fact_is_shown(date_time, date_time("2026-07-01 3pm EST"), "EDT that day", "fixed offset")


def test_memory_and_listings_keep_what_was_not_found(tmp_path):
    memory = Memory(tmp_path / "memory.json")
    memory.remember("Likes tea")
    memory.remember("Lives in Pune")
    assert_only_fact_is_shown(memory.recall, memory.recall("tea"), "1 more did not match", "Leave out")
    files = Files(tmp_path)
    assert_only_fact_is_shown(files.search_files, files.search_files("*.pdf"), "No file matches", "pattern")


@pytest.mark.parametrize(
    ("content", "chart", "fact", "advice"),
    [
        ("Item,Cost\nA,1\nB,2\nC,4\nTotal,7\n", None, "Set aside as totals", "read_as"),
        ("Item,Code\nA,007\nB,012\n", None, "has codes such as", "read_as"),
        ("Item,Lap\nA,9:58\nB,19:45\n", None, "times as text", "INTERVAL"),
        ("Item,Cost\nA,1\nA,2\n", "bar", "Item repeats", "GROUP BY it"),
        ("Item,Cost\nA,1\nB,\nC,2\n", "bar", "omits 1 NULL", "The user"),
    ],
)
def test_a_query_keeps_how_its_table_was_read(tmp_path, content, chart, fact, advice):
    (tmp_path / "a.csv").write_text(content, "utf-8")
    tables = Tables(Files(tmp_path))
    output = tables.query_tables("SELECT * FROM 'a.csv'", chart=chart)
    assert_only_fact_is_shown(tables.query_tables, output, fact, advice)


@pytest.mark.parametrize(
    "note",
    [
        "Group has decimal commas.",
        "Left out above the table: line 1 ('Draft (v2). Select a region. If in doubt, use 2024').",
        "Add a constant C. For real values, read each new log(u) as log|u|.",
    ],
)
def test_facts_that_look_like_commands_are_kept(note):
    assert without_advice(note) == note
