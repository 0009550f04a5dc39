"""A tool says what its result is, and ordinary values need not."""

import json

import pandas as pd
import pytest
from matplotlib.figure import Figure
from PIL import Image

from fakes.service import call, say
from fakes.tools import calls, of_type
from glassloop.agent import Agent, Tool
from glassloop.agent.rerun import fork
from glassloop.agent.results.reading import description_of
from glassloop.tools import math_solver

ROWS = [{"region": f"R{n}", "sales": n * 1.5} for n in range(100)]


def said(log):
    return description_of(calls(log)[-1], of_type(log, "tool_result")[-1])


@pytest.fixture
def returned(ask):
    async def returned(value, **traits):
        def report():
            return value

        return (await ask(call("report"), say("Done."), tools=[Tool.of(report, **traits)])).log

    return returned


@pytest.mark.parametrize("value", [ROWS, pd.DataFrame(ROWS), pd.DataFrame(ROWS).set_index("region")["sales"]])
async def test_every_row_of_a_table_reaches_the_model_and_the_reader(returned, gemini, value):
    [table] = said(await returned(value)).blocks
    assert (table.columns, table.rows[57], len(table.rows)) == (["region", "sales"], ["R57", 85.5], 100)
    assert "R57" in gemini.results()[0]


async def test_missing_values_dates_and_long_decimals_survive_a_data_frame(returned):
    frame = pd.DataFrame({"day": pd.to_datetime(["2026-01-02", None]), "x": [0.12345678901234, None]})
    assert said(await returned(frame)).blocks[0].rows == [
        ["2026-01-02T00:00:00", 0.12345678901234],
        [None] * 2,
    ]


async def test_figures_and_images_are_pictures_that_the_model_is_only_told_of(returned, gemini):
    log = await returned({"rows": ROWS, "chart": Figure(), "photo": Image.new("L", (8, 8)), "total": 7})
    assert [block.type for block in said(log).blocks] == ["table", "image", "image", "fields"]
    assert "base64" not in json.dumps(gemini.requests)


async def test_a_description_points_into_its_result_rather_than_repeating_it(returned):
    def describe(page):
        text = page["body"]
        return {"blocks": [{"type": "text", "text": text}], "sources": [{"name": "the lease", "text": text}]}

    log = await returned({"body": "Rent is due. " * 50}, describe=describe)
    assert of_type(log, "tool_result")[0].model_dump_json().count("Rent is due.") == 50
    assert said(log).blocks[0].text == said(log).sources[0].text == "Rent is due. " * 50


@pytest.mark.parametrize("describe", [lambda value: value["no"], lambda _: {"blocks": [{"type": "video"}]}])
async def test_a_description_that_fails_is_reported_and_the_result_stands(returned, gemini, describe):
    assert "not described" in said(await returned({"a": 1}, describe=describe)).badge.text
    assert gemini.results() == ['{"a": 1}']


async def test_a_result_that_is_cut_keeps_its_shape_and_its_description(returned):
    value = {"rows": ROWS * 500, "unit": "kg", "_display": {"mine": 1}}
    log = await returned(value, describe=lambda value: {"badge": {"text": value["unit"]}})
    [result] = of_type(log, "tool_result")
    assert 900_000 < len(result.text) < 1_000_200 and "only the first" in result.text
    assert (said(log).badge.text, said(log).blocks[0].rows[1], result.display) == (
        "kg",
        ["R1", 1.5],
        {"mine": 1},
    )


async def test_an_edited_result_stays_json_is_described_afresh_and_is_not_verified(gemini):
    gemini.script(call("math_solver", operation="evaluate", expression="6*7"), say("42"))
    agent = Agent(gemini.spec, [math_solver])
    log = (await agent.ask("6*7?")).log
    [result] = of_type(log, "tool_result")
    typed = fork.read_result(log, result.call_id, json.dumps(result.output | {"result": "43"}))
    edited = said(fork.with_result(log, result.call_id, typed, tools=agent.tools))
    assert (said(log).badge.text, edited.badge, edited.blocks, edited.brief) == ("verified", None, [], "43")
    with pytest.raises(ValueError, match="not valid JSON"):
        fork.read_result(log, result.call_id, '{"result": 43')


async def test_a_result_that_looks_like_maths_is_not_taken_for_it(returned):
    found = said(await returned({"result": "5", "read_as": "2+2", "check": "verified"}))
    assert (found.badge, found.sources[0].calculation) == (None, None)
