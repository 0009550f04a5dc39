"""The public scripted model, and a saved run replayed as a regression test."""

import json
from dataclasses import replace
from datetime import timedelta, timezone
from pathlib import Path

import pytest

from fakes.service import Say, call, say, together
from fakes.tools import add, calls, of_type, unanswered
from glassloop.agent import Agent, Log, ScriptedModel, ScriptError, Specialist, Tool

SUM = ScriptedModel.call("add", a=2, b=3)
THOUGHT = Say(calls=[("add", {"a": 2, "b": 3})], thinking="Adding.")
WEST, EAST = (timezone(timedelta(hours=hours)) for hours in (-12, 14))  # never on the same day
TEAM = [Specialist("sums", "adds", "Add.", tools=[add])]


async def test_a_script_makes_calls_and_says_text_and_is_labelled_as_one():
    with ScriptedModel(SUM, [SUM, ScriptedModel.call("add", a=1, b=1)], "It is 5.") as model:
        run = await Agent(model, [add]).ask("2 + 3?")
    assert (run.text, len(calls(run.log)), unanswered(run.log)) == ("It is 5.", 3, [])
    assert [turn["content"] for turn in model.requests[2]["messages"][-2:]] == ["[^2] 5", "[^3] 2"]
    assert all(reply.model.startswith("scripted:") for reply in of_type(run.log, "reply"))


async def test_a_request_past_the_end_of_the_script_is_an_error():
    with pytest.raises(ScriptError, match="Request 2 is one too many"):
        await Agent(ScriptedModel(SUM), [add]).ask("2 + 3?")


async def test_an_unused_step_is_an_error():
    with pytest.raises(ScriptError, match="1 unused step"), ScriptedModel("5", "6") as model:
        await Agent(model).ask("2 + 3?")


def test_an_empty_step_is_refused():
    with pytest.raises(ValueError, match="empty"):
        ScriptedModel("")


async def replayed(saved, tools=(add,), **options):
    with ScriptedModel.replay(saved) as model:
        agent, log = Agent(model, tools, **options), Log()
        for question in model.questions:
            run = await agent.ask(question, log)
    return run


@pytest.mark.parametrize("way", ["", "react:"])
async def test_any_vendor_s_run_replays_on_another_day_with_no_request(service, way, home):
    action = say('Action: add\nAction Input: {"a": 2, "b": 3}') if way else THOUGHT
    service.script(service.error(503), action, say("5"), say("Welcome."))
    run = await Agent(way + service.spec, [add], folder=home, zone=WEST).ask("2 + 3?")
    await Agent(way + service.spec, [add], zone=EAST).ask("Thanks", run.log)
    again = await replayed(run.log.path, zone=EAST)
    assert (again.text, len(service.requests)) == ("Welcome.", 4)
    assert {reply.model for reply in of_type(again.log, "reply")} == {"scripted:replay"}


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (
            {"tools": [replace(Tool.of(add), function=lambda a, b: a * b)]},
            ["Request 2", 'saved: "5"', 'now:   "6"'],
        ),
        ({"tools": [Tool.of(add, description="Sum.")]}, ["Request 1", "description", '"Sum."']),
        ({"tools": []}, ["Request 1", "tools", "nothing"]),
        ({"system": "Be rude."}, ["Request 1", "Be rude."]),
        ({"max_output_tokens": 77}, ["Request 1", "77"]),
    ],
)
async def test_a_replay_says_where_the_requests_first_differ(ask, service, change, words):
    run = await ask(service, THOUGHT, say("5"))
    with pytest.raises(ScriptError) as caught:
        await replayed(run.log, **change)
    assert [word for word in words if word not in str(caught.value)] == []


async def test_a_run_with_a_fallback_a_summary_and_dropped_signatures_replays(ask, gemini, openai):
    openai.script(call("add", a=5, b=5), say("10"))
    refused = gemini.error(400, "Corrupted thought signature.")
    turns = [THOUGHT, refused, call("add", a=1, b=1), gemini.too_long(), say("Notes."), gemini.daily_quota()]
    run = await ask(gemini, *turns, fallbacks=[openai.spec])
    assert (await replayed(run.log)).text == "10"


async def test_specialists_replay_and_a_difference_in_one_is_not_swallowed(ask, gemini):
    tasks = together(*(call("delegate", specialist="sums", task=task) for task in ("One.", "Two.")))
    run = await ask(gemini, tasks, say("Done."), say("Done."), say("Both done."), specialists=TEAM)
    assert (await replayed(run.log, specialists=TEAM)).text == "Both done."
    with pytest.raises(ScriptError, match="Subtract"):
        await replayed(run.log, specialists=[Specialist("sums", "adds", "Subtract.", tools=[add])])


async def test_a_scripted_run_replays():
    run = await Agent(ScriptedModel(SUM, "5"), [add]).ask("2 + 3?")
    assert (await replayed(run.log)).text == "5"


async def test_a_run_that_the_first_release_saved_replays():
    saved = Path(__file__).with_name("format-1")
    for file in sorted(saved.glob("*.jsonl")):
        assert json.loads(file.read_text("utf-8").partition("\n")[0])["format"] == 1
        assert (await replayed(file, system="A scripted conversation.", zone=EAST)).text == "5"
    assert len(list(saved.iterdir())) == 3
