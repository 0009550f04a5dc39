"""One contract, run over every vendor: the same loop, trace and guarantees."""

import asyncio
import itertools
import json
import threading

import pytest

from fakes.service import Raw, Say, call, say, together
from fakes.tools import add, of_type, statuses, types, until
from glassloop.agent import Agent, Limits, Log


async def ask(service, *turns, **options):
    service.script(*turns)
    return await Agent(service.spec, [add], **options).ask("What is 2 + 3?")


async def test_a_call_and_its_answer_are_recorded_in_order(service):
    run = await ask(service, Say(calls=[("add", {"a": 2, "b": 3})], thinking="Adding."), say("It is 5."))
    assert (run.text, run.reason) == ("It is 5.", "answered")
    step = ["request", "reply"]
    assert types(run.log) == [
        "user_message",
        "started",
        *step,
        "tool_started",
        "tool_result",
        *step,
        "stopped",
    ]
    first = of_type(run.log, "reply")[0]
    assert (first.thinking, first.text, first.model, first.usage.output) == ("Adding.", "", service.spec, 15)
    assert first.usage.input > 0
    assert service.results() == ["5"]


async def test_the_recorded_request_equals_the_one_on_the_wire(service, home):
    run = await ask(service, call("add", a=2, b=3), say("5 – naïve 🙂"), folder=home)
    service.script(say("Yes."))
    await Agent(service.spec, [add]).ask("Sure? ∑", run.log)
    assert list(Log.load(run.log.path).bodies()) == service.requests


async def test_a_key_in_a_question_reaches_neither_the_log_nor_the_model(service, home):
    (key,) = [value for name, value in service.environment().items() if name.endswith("_KEY")]
    service.script(call("add", a=2, b=3), say("5"))
    run = await Agent(service.spec, [add], folder=home).ask(f"My key is {key}. What is 2 + 3?")
    assert run.text == "5" and key not in run.log.path.read_text("utf-8") + json.dumps(service.requests)


async def test_a_request_records_the_size_of_each_of_its_parts(service):
    run = await ask(service, call("add", a=2, b=3), say("5"))
    sizes = of_type(run.log, "request")[1].sizes
    assert all(sizes[part] > 0 for part in ("prompt", "tools", "turns", "results"))


async def test_parallel_calls_are_answered_together(service):
    await ask(service, together(call("add", a=1, b=1), call("add", a=2, b=2)), say("2 and 4"))
    assert service.results() == ["2", "4"]


async def test_text_streams_into_a_draft_that_is_never_an_event(service):
    release, log = threading.Event(), Log()
    service.script(say("Hello there", hold=release))
    running = asyncio.create_task(Agent(service.spec).ask("Hi", log))
    await until(log, lambda: None in log.drafts and log.drafts[None].text)
    assert (log.drafts[None].text, types(log)[-1]) == ("Hello", "request")
    release.set()
    assert (await running).text == "Hello there"
    assert not log.drafts


async def test_a_rate_limit_waits_as_long_as_the_service_asks(service):
    run = await ask(service, service.rate_limit(0.3), say("5"))
    (retry,) = of_type(run.log, "retry")
    assert (run.text, retry.status, retry.wait_s, retry.attempt) == ("5", 429, 0.3, 1)
    assert service.times[1] - service.times[0] >= 0.3


async def test_an_hour_long_wait_is_not_sat_out(service):
    run = await ask(service, service.rate_limit(3600))
    assert run.reason == "error"
    assert "3600 s" in run.detail


@pytest.mark.parametrize("status", [429, 500, 503, 529])
async def test_a_busy_service_is_retried_with_growing_waits(service, status):
    run = await ask(service, service.error(status), service.error(status), say("5"))
    first, second = of_type(run.log, "retry")
    assert (run.text, first.status) == ("5", status)
    assert 0 < first.wait_s < second.wait_s


async def test_an_html_502_is_retried(service):
    run = await ask(service, Raw(502, "<html><h1>Bad Gateway</h1></html>", "text/html"), say("5"))
    assert (run.text, of_type(run.log, "retry")[0].status) == ("5", 502)


@pytest.mark.parametrize("flaw", ["cut", "early", "stall", "error"])
async def test_a_broken_stream_is_withdrawn_and_no_tool_runs_twice(service, flaw):
    turns = [call("add", a=2, b=3), say("Half an answer", flaw=flaw), say("5")]
    run = await ask(service, *turns, limits=Limits(stall_seconds=1.5 if flaw == "stall" else 60))
    assert run.text == "5"
    assert [reply.text for reply in of_type(run.log, "reply")] == ["", "5"]
    assert types(run.log).count("tool_started") == types(run.log).count("retry") == 1


async def test_a_call_in_a_broken_stream_is_not_run(service):
    run = await ask(service, Say(calls=[("add", {"a": 1, "b": 1})], flaw="cut"), say("5"))
    assert (run.text, statuses(run.log)) == ("5", [])


async def test_lasting_overload_stops_with_a_sentence_and_the_conversation_goes_on(service):
    run = await ask(service, *[service.error(503)] * 5)
    assert run.reason == "error"
    assert "overloaded" in run.detail and "another model" in run.detail
    service.script(say("5"))
    assert (await Agent(service.spec, [add]).resume(run.log)).text == "5"


@pytest.mark.parametrize(("fault", "words"), [("bad_key", "key"), ("no_credit", "credit")])
async def test_what_waiting_cannot_mend_stops_at_once(service, fault, words, home):
    run = await ask(service, getattr(service, fault)(), folder=home)
    assert (run.reason, of_type(run.log, "retry")) == ("error", [])
    assert words in run.detail
    assert "key-0123456789" not in run.log.path.read_text()


async def test_a_retired_model_stops_at_once(service):
    assert "retired" in (await ask(service, service.error(404))).detail


async def test_blocked_content_is_explained_and_not_retried(service):
    run = await ask(service, say("Here is how", finish="blocked"))
    assert (run.reason, run.text) == ("error", "")
    assert "blocked" in run.detail


async def test_a_cut_off_answer_is_marked(service):
    run = await ask(service, say("The answer is", finish="length"))
    assert run.text == "The answer is"
    assert "cut off" in run.detail


async def test_empty_replies_are_retried_a_bounded_number_of_times(service):
    run = await ask(service, say(""), say(""), say(""))
    assert (run.reason, of_type(run.log, "reply")) == ("error", [])
    assert "empty" in run.detail


async def test_an_unknown_ending_never_counts_as_success(service):
    run = await ask(service, say("Perhaps", finish="SOMETHING_NEW"), say("5"))
    assert run.text == "5"


async def test_the_step_limit_asks_for_a_best_answer_with_tools_off(service):
    run = await ask(service, call("add", a=2, b=3), say("So far, 5."), limits=Limits(steps=1))
    assert (run.reason, run.text) == ("steps", "So far, 5.")
    assert "budget is spent" in service.results()[-1]
    assert (
        '"none"'
        in json.dumps(service.requests[-1].get("tool_choice", service.requests[-1].get("toolConfig"))).lower()
    )


async def test_a_history_that_is_too_long_for_the_model_is_summarised(service):
    turns = [call("add", a=1, b=1), call("add", a=2, b=3), service.too_long(), say("Notes."), say("5")]
    run = await ask(service, *turns)
    assert (run.text, of_type(run.log, "summary")[0].text) == ("5", "Notes.")


async def test_a_missing_key_is_named(service, monkeypatch):
    for name in service.environment():
        monkeypatch.delenv(name)
    assert "_API_KEY" in (await ask(service)).detail


# The two OpenAI fakes are reached through the same variables, so test_openai_responses.py has that pair.
PAIRS = [
    pair
    for pair in itertools.permutations(["gemini", "openai", "openai_responses", "anthropic"], 2)
    if set(pair) != {"openai", "openai_responses"}
]


@pytest.mark.parametrize(("first", "second"), PAIRS)
async def test_the_model_can_change_between_turns_and_within_one(request, first, second):
    first, second = request.getfixturevalue(first), request.getfixturevalue(second)
    thought = Say(calls=[("add", {"a": 2, "b": 3})], thinking="Private thought.")
    run = await ask(first, thought, say("5"))
    first.script(thought, first.bad_key())
    await Agent(first.spec, [add]).ask("Again?", run.log)
    second.script(call("add", a=5, b=5), say("10"))
    assert (await Agent(second.spec, [add]).resume(run.log)).text == "10"
    assert second.results() == ["5", "5", "10"]
    assert "Private thought." not in json.dumps(second.requests)
    first.script(say("Welcome."))
    assert (await Agent(first.spec, [add]).ask("Thanks", run.log)).reason == "answered"


def test_one_agent_works_across_event_loops(service):
    service.script(say("one"), say("two"), say("three"))
    agent = Agent(service.spec)
    assert [asyncio.run(agent.ask("?")).text, asyncio.run(agent.ask("?")).text, agent.ask_sync("?").text] == [
        "one",
        "two",
        "three",
    ]
