"""Specialists: parallel, on one budget, and stopping and resuming with their parent."""

import asyncio
import json

import pytest

from fakes.service import call, say, together
from fakes.tools import add, calls, of_type, statuses, unanswered, until
from glassloop.agent import Agent, Limits, Log, Specialist, Tool


def delegate(task):
    return call("delegate", specialist="maths", task=task)


def team(*tools):
    return [Specialist("maths", "does sums", "Work it out.", tools)]


def by_question(**scripts):
    """A script for each opening question, since parallel specialists ask in no fixed order."""
    turns = {question: iter(script) for question, script in scripts.items()}
    return lambda body: next(turns[body["contents"][0]["parts"][0]["text"]])


async def test_a_specialist_has_its_own_instructions_tools_and_context(ask, gemini, home):
    turns = [delegate("Add 2 and 3."), call("add", a=2, b=3), say("It is 5."), say("5")]
    run = await ask(*turns, tools=[], specialists=team(add), question="A private aside.", folder=home)
    inner = json.dumps(gemini.requests[1])
    assert "Work it out." in inner and "Add 2 and 3." in inner and "aside" not in inner
    assert (gemini.offered(0), gemini.offered(1)) == (["delegate"], ["add"])
    assert (run.text, gemini.results()) == ("5", ["It is 5."])
    scope = calls(run.log)[0].id
    assert [reply.scope for reply in of_type(run.log, "reply")] == [None, scope, scope, None]
    assert list(Log.load(run.log.path).bodies()) == gemini.requests


async def test_specialists_work_at_the_same_time(ask, gemini):
    both = asyncio.Barrier(2)

    async def meet() -> None:
        await both.wait()

    gemini.always = by_question(
        top=[together(delegate("a"), delegate("b")), say("Met.")],
        a=[call("meet"), say("A.")],
        b=[call("meet"), say("B.")],
    )
    run = await ask(question="top", specialists=team(meet), limits=Limits(tool_seconds=10))
    assert (statuses(run.log), gemini.results()) == (["ok"] * 4, ["A.", "B."])


@pytest.mark.parametrize("steps", [2, 5, 6])
async def test_specialists_share_the_runs_steps_and_hand_up_what_they_found(ask, gemini, steps):
    endless = [call("add", a=n, b=100) for n in range(10)]
    gemini.always = by_question(top=[together(*map(delegate, "ab")), say("Partly.")], a=endless, b=endless)
    run = await ask(question="top", specialists=team(add), limits=Limits(steps=steps))
    assert (run.reason, run.text, unanswered(run.log)) == ("steps", "Partly.", [])
    assert [request.purpose for request in of_type(run.log, "request")] == ["step"] * steps + ["wrap_up"]
    assert "did not finish" in gemini.results()[0] and "100" in gemini.results()[0]


async def test_a_specialists_tokens_count_against_the_run(ask):
    turns = [delegate("x" * 8_000), call("add", a=1, b=1), say("Partly.")]
    run = await ask(*turns, specialists=team(add), limits=Limits(tokens=2_000))
    assert (run.reason, run.text) == ("tokens", "Partly.")


async def test_a_specialist_is_not_held_to_the_time_limit_of_a_tool(ask, gemini):
    turns = [delegate("Think."), say("Thought.", delay=0.1), say("Done.")]
    await ask(*turns, specialists=team(), limits=Limits(tool_seconds=0.01))
    assert gemini.results() == ["Thought."]


async def test_stop_reaches_into_a_specialist(gemini):
    async def wait() -> None:
        await asyncio.sleep(30)

    gemini.script(delegate("Wait."), call("wait"), say("Back."))
    agent, log = Agent(gemini.spec, specialists=team(wait)), Log()
    running = asyncio.create_task(agent.ask("Go.", log))
    await until(log, lambda: len(of_type(log, "tool_started")) == 2)
    running.cancel()
    await asyncio.wait([running])
    assert (statuses(log), unanswered(log)) == (["cancelled", "cancelled"], [])
    assert (await agent.resume(log)).text == "Back."


@pytest.mark.parametrize("granted", [True, False])
async def test_a_specialist_waits_for_approval_with_its_parent_and_keeps_its_place(gemini, home, granted):
    gemini.always = by_question(
        top=[together(delegate("a"), delegate("b")), say("Done.")],
        a=[call("add", a=1, b=1), say("A.")],
        b=[say("B.")],
    )
    agent = Agent(gemini.spec, specialists=team(add), gated=["add"], folder=home)
    run = await agent.ask("top")
    assert (run.reason, statuses(run.log)) == ("approval", ["ok"])
    run = await agent.decide(Log.load(run.log.path), run.pending[0].call_id, granted)
    assert (run.text, gemini.results(), len(gemini.requests)) == ("Done.", ["A.", "B."], 5)
    assert statuses(run.log)[1] == ("ok" if granted else "denied")


async def test_delegating_is_no_way_round_a_gate(ask):
    turns = [delegate("Add."), call("add", a=1, b=1)]
    assert (await ask(*turns, tools=[Tool.of(add, gated=True)], specialists=team(add))).reason == "approval"


async def test_a_waiting_specialist_whose_team_is_gone_leaves_no_call_open(ask, gemini):
    run = await ask(delegate("Add."), call("add", a=1, b=1), specialists=team(add), gated=["add"])
    gemini.script(say("On my own."))
    run = await Agent(gemini.spec, [add]).resume(run.log)
    assert (run.reason, unanswered(run.log)) == ("answered", [])


async def test_a_specialist_cannot_delegate(ask, gemini):
    await ask(delegate("Pass it on."), delegate("Deeper."), say("No."), say("Done."), specialists=team(add))
    assert gemini.results(2) == ["There is no tool named delegate. The tools are: add."]


@pytest.mark.parametrize("failure", ["stuck", "blocked"])
async def test_a_specialists_failure_is_a_result_for_its_parent(ask, gemini, failure):
    inner = [call("add", a=1, b=1)] * 3 if failure == "stuck" else [say("", finish="blocked")]
    run = await ask(delegate("Try."), *inner, say("It failed."), specialists=team(add))
    assert run.reason == "answered" and failure in gemini.results()[0]


@pytest.mark.parametrize(
    "arguments",
    [{"specialist": "law", "task": "x"}, {"specialist": "maths"}, {"specialist": ["maths"], "task": "x"}],
)
async def test_a_wrong_delegation_is_answered_with_the_team(ask, gemini, arguments):
    await ask(call("delegate", **arguments), say("Sorry."), specialists=team(add))
    assert "out of: maths" in gemini.results()[0]


async def test_after_stop_the_model_is_told_what_its_specialist_had_found(gemini):
    agent, log = Agent(gemini.spec, specialists=team(add)), Log()
    gemini.script(delegate("Add."), call("add", a=1200, b=34), say("Slowly.", delay=60), say("Done."))
    running = asyncio.create_task(agent.ask("Go.", log))
    await until(log, lambda: len(gemini.requests) == 3)
    running.cancel()
    await asyncio.wait([running])
    await agent.resume(log)
    assert gemini.results()[-1].endswith("results so far: 1234")
