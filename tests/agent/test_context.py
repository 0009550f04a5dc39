"""However long a run grows, what the model is sent stays small and valid."""

import itertools
import json
import re

from fakes.service import call, say, together
from fakes.tools import of_type, statuses
from glassloop.agent import Agent, Limits, Log
from glassloop.agent.context import SUMMARISE

SHORT_RESULTS = Limits(result_chars=6_000)
POINTER = re.compile(r'\n\[Characters \d+ to \d+ of \d+\. .* call_id="(\w+)" and start=(\d+)\.\]$')


def chapter(n: int, length: int) -> str:
    return "".join(f"{n}:{index} " for index in range(length))[:length]


def reader(chapters, length, at_once=1):
    """A model that reads so many chapters and then answers, writing notes whenever it is asked to."""
    numbers = itertools.count(0, at_once)

    def turn(body):
        system = body.get("systemInstruction") or body.get("system") or body.get("instructions")
        if SUMMARISE in json.dumps(system or body["messages"][0]):
            return say("Notes.")
        if (n := next(numbers)) >= chapters:
            return say("Read.")
        return together(*[call("chapter", n=n + more, length=length) for more in range(at_once)])

    return turn


async def test_following_the_pointers_gives_the_whole_of_a_long_result(ask, gemini):
    def follow(_):
        pointer = POINTER.search(gemini.results()[-1])
        return call("read_more", call_id=pointer[1], start=int(pointer[2])) if pointer else say("Read.")

    gemini.always = follow
    run = await ask(call("chapter", n=1, length=20_000), tools=[chapter], limits=SHORT_RESULTS)
    assert len(gemini.results()) == 4
    assert "".join(POINTER.sub("", part) for part in gemini.results()) == chapter(1, 20_000)
    assert of_type(run.log, "tool_result")[0].output == chapter(1, 20_000)


async def test_read_more_is_offered_once_a_result_has_been_cut(ask, gemini):
    turns = [call("chapter", n=1, length=6_000), call("chapter", n=2, length=6_001), say("Read.")]
    await ask(*turns, tools=[chapter], limits=SHORT_RESULTS)
    assert [gemini.offered(n) for n in range(3)] == [["chapter"], ["chapter"], ["chapter", "read_more"]]


async def test_a_wrong_pointer_is_explained(ask, gemini):
    def wrong(_):
        call_id = POINTER.search(gemini.results()[0])[1]
        pointers = [("call_0", 0), (call_id, 7_000), (call_id, -1)]
        return together(*[call("read_more", call_id=each, start=start) for each, start in pointers])

    run = await ask(
        call("chapter", n=1, length=7_000), wrong, say("Lost."), tools=[chapter], limits=SHORT_RESULTS
    )
    assert statuses(run.log) == ["ok", "error", "error", "error"]
    assert "Copy the id" in gemini.results()[1] and "7000 characters" in gemini.results()[2]


async def test_summaries_never_part_a_call_from_its_result(service, home):
    """Each vendor's fake refuses a history in which one is."""
    service.always = reader(chapters=24, length=700, at_once=3)
    agent = Agent(service.spec, [chapter], limits=Limits(context_tokens=2_000), folder=home)
    run = await agent.ask("Read the book about the walrus.")
    summaries = of_type(run.log, "summary")
    assert run.reason == "answered" and len(summaries) >= 2
    assert {run.log.events[summary.keep_from].type for summary in summaries} == {"reply"}
    assert "Notes." in json.dumps(service.requests[-1]) and "walrus" in json.dumps(service.requests[-1])
    assert service.results()[-3:] == [chapter(n, 700) for n in (21, 22, 23)]
    assert list(Log.load(run.log.path).bodies()) == service.requests


async def test_each_summary_is_written_from_the_one_before_and_what_has_come_since(ask, gemini):
    gemini.always = reader(chapters=14, length=1_000)
    run = await ask(tools=[chapter], limits=Limits(context_tokens=2_000))
    purposes = [request.purpose for request in of_type(run.log, "request")]
    asked = [
        json.dumps(b) for b, purpose in zip(gemini.requests, purposes, strict=True) if purpose == "summary"
    ]
    assert "Notes." in asked[1] and "Notes." not in asked[0]
    seen = re.sub(r"\[\^\d+\] ", "", "".join(asked) + json.dumps(gemini.requests[-1]))
    assert [n for n in range(14) if f"Result: {n}:0 " not in seen and f'"{n}:0 ' not in seen] == []


async def test_a_long_chat_without_tools_is_summarised_too(ask, gemini):
    gemini.always, log = say("A long answer. " * 100), Log()
    for n in range(8):
        await ask(question=f"Question {n}?", log=log, limits=Limits(context_tokens=2_000))
    assert of_type(log, "summary") and "Question 0?" not in json.dumps(gemini.requests[-1])
    assert gemini.requests[-1]["contents"][-1]["parts"] == [{"text": "Question 7?"}]


async def test_a_budget_too_small_for_anything_still_makes_progress(ask, gemini):
    gemini.always = reader(chapters=4, length=500)
    assert (await ask(tools=[chapter], limits=Limits(context_tokens=1))).reason == "answered"


async def test_a_history_that_a_summary_cannot_shrink_ends_with_advice(ask, gemini):
    reads = [call("chapter", n=n, length=10) for n in (1, 2)]
    run = await ask(*reads, gemini.too_long(), say("Notes."), gemini.too_long(), tools=[chapter])
    assert run.reason == "error" and "too long" in run.detail and "new chat" in run.detail


async def test_a_run_of_200_steps_stays_within_its_context_budget(ask, gemini, home):
    gemini.always = reader(chapters=199, length=1_000)
    run = await ask(tools=[chapter], limits=Limits(steps=200, context_tokens=8_000), folder=home)
    assert (run.reason, statuses(run.log)) == ("answered", ["ok"] * 199)
    assert max(reply.usage.input for reply in of_type(run.log, "reply")) <= 8_000
    assert run.log.path.stat().st_size < gemini.bytes_received / 3


async def test_an_empty_summary_never_replaces_the_history(ask, gemini):
    chapters = reader(8, 3_000)
    gemini.always = lambda body: say(" ") if SUMMARISE in json.dumps(body) else chapters(body)
    run = await ask(tools=[chapter], limits=Limits(context_tokens=3_000))
    assert run.reason == "error" and "empty" in run.detail
    assert of_type(run.log, "summary") == []
