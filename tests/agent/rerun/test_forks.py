"""A fork changes one thing and runs again. The original stays whole."""

import json

import pytest

from fakes.service import Say, call, say, together
from fakes.tools import add, calls, of_type, statuses, unanswered
from glassloop.agent import Agent, Limits, Log, Specialist, Tool
from glassloop.agent.rerun import fork


@pytest.fixture
async def parent(service, home):
    """Two turns. The first has two calls in one step, and then a third."""
    both = Say(
        calls=[("add", {"a": 1, "b": 1, "reasoning": "Why."}), ("add", {"a": 2, "b": 2})], thinking="Hm."
    )
    service.script(both, call("add", a=2, b=4), say("6"), say("Welcome."))
    agent = Agent(service.spec, [add], folder=home)
    log = (await agent.ask("Thanks.", (await agent.ask("Add them.")).log)).log
    stored = log.path.read_bytes()
    yield log
    assert log.path.read_bytes() == stored and Log.load(log.path).events == log.events


async def rerun(service, forked, *turns, tools=(add,), **options):
    service.script(*turns)
    run = await Agent(service.spec, tools, **options).resume(forked)
    assert Log.load(forked.path).events == forked.events
    assert list(forked.bodies())[-1] == service.requests[-1]
    return run


async def test_an_edited_result_replaces_the_real_one_and_all_that_followed(service, parent, home):
    forked = fork.with_result(parent, calls(parent)[0].id, "99", home)
    assert (await rerun(service, forked, say("103"))).text == "103"
    assert service.results() == ["99", "4"] and "Thanks." not in json.dumps(service.requests[-1])
    assert [result.output for result in of_type(forked, "tool_result") if result.edited] == ["99"]
    origin = forked.header.parent
    assert origin.id == parent.id != forked.id
    assert forked.events[: origin.seq] == parent.events[: origin.seq]
    assert forked.events[origin.seq] != parent.events[origin.seq]


async def test_edited_arguments_run_that_call_alone_again(service, parent, home):
    forked = fork.with_arguments(parent, calls(parent)[0].id, {"a": 10, "b": 10}, home)
    await rerun(service, forked, say("24"))
    assert (service.results(), len(of_type(forked, "tool_started"))) == (["20", "4"], 2)
    assert [each.edited for each in calls(forked)] == [True, False]
    assert calls(forked)[0].arguments == {"reasoning": "Why.", "a": 10, "b": 10}


async def test_an_edited_question_keeps_the_turns_before_it(service, parent, home):
    forked = fork.with_question(parent, of_type(parent, "user_message")[1].seq, "Sure?", home)
    await rerun(service, forked, say("Yes."))
    assert [(m.text, m.edited) for m in of_type(forked, "user_message")] == [
        ("Add them.", False),
        ("Sure?", True),
    ]
    assert service.results() == ["2", "4", "6"]


async def test_any_step_can_be_retried_with_another_model(service, parent, home, anthropic):
    for request, results in zip(of_type(parent, "request"), [0, 2, 3, 3], strict=True):
        anthropic.script(say("Mine."))
        run = await Agent("anthropic:other", [add]).resume(fork.before_step(parent, request.seq, home))
        assert (run.text, len(anthropic.results())) == ("Mine.", results)


async def test_a_fork_can_be_forked(service, parent, home):
    first, second = calls(parent)[:2]
    forked = fork.with_result(parent, first.id, "99", home)
    await rerun(service, fork.with_result(forked, second.id, "1", home), say("100"))
    assert service.results() == ["99", "1"]


async def test_a_fork_at_the_wrong_place_is_refused(ask):
    log = (await ask(say("Hello."))).log
    for words, attempt in {
        "no call": lambda: fork.with_result(log, "call_0", "x"),
        "Only a question": lambda: fork.with_question(log, 1, "x"),
        "empty": lambda: fork.with_question(log, 0, " "),
        "Only a request": lambda: fork.before_step(log, -3),
        "one JSON object": lambda: fork.read_arguments("[1]"),
    }.items():
        with pytest.raises(ValueError, match=words):
            attempt()


async def test_an_approval_does_not_carry_over_to_other_arguments(ask, gemini, home):
    log = (await ask(call("add", a=1, b=1), say("2"), gated=["add"], approve_all=True)).log
    forked = fork.with_arguments(log, calls(log)[0].id, {"a": 5, "b": 5}, home)
    run = await Agent(gemini.spec, [add], gated=["add"]).resume(forked)
    assert (run.reason, statuses(forked)) == ("approval", [])


async def test_a_waiting_call_can_be_given_a_result_in_a_fork(ask, gemini, home):
    log = (await ask(call("add", a=1, b=1), gated=["add"])).log
    run = await rerun(gemini, fork.with_result(log, calls(log)[0].id, "2", home), say("2"), gated=["add"])
    assert (run.reason, of_type(run.log, "tool_started")) == ("answered", [])


async def test_an_edited_private_result_still_brings_the_link_rule(ask, gemini, home):
    def fetch(url: str) -> None: ...

    tools = [Tool.of(add, private=True), Tool.of(fetch, link_argument="url")]
    log = (await ask(call("add", a=1, b=1), say("2"), tools=tools)).log
    forked = fork.with_result(log, calls(log)[0].id, "3", home)
    assert (await rerun(gemini, forked, call("fetch", url="example.net/3"), tools=tools)).reason == "approval"


async def test_a_fork_inside_a_specialist_reruns_it_and_keeps_its_siblings_work(ask, gemini, home):
    team = [Specialist("maths", "does sums", "Work it out.", [add])]
    batch = together(call("delegate", specialist="maths", task="Add."), call("add", a=2, b=2))
    log = (await ask(batch, call("add", a=1, b=1), say("It is 2."), say("6"), specialists=team)).log
    outer, _, inner = calls(log)

    forked = fork.with_result(log, inner.id, "99", home)
    await rerun(gemini, forked, say("It is 99."), say("103"), specialists=team)
    assert (gemini.results(-2), gemini.results(), unanswered(forked)) == (["99"], ["It is 99.", "4"], [])

    forked = fork.with_arguments(log, outer.id, {"specialist": "maths", "task": "Subtract."}, home)
    await rerun(gemini, forked, say("It is 0."), say("4"), specialists=team)
    assert gemini.requests[-2]["contents"] == [{"role": "user", "parts": [{"text": "Subtract."}]}]


async def test_a_fork_after_a_summary_keeps_it(ask, gemini, home):
    sums = [call("add", a=n, b=0) for n in range(3)]
    log = (
        await ask(*sums[:2], say("Notes."), sums[2], gemini.bad_key(), limits=Limits(context_tokens=1))
    ).log
    await rerun(gemini, fork.with_result(log, calls(log)[2].id, "99", home), say("Done."))
    assert gemini.results() == ["1", "99"] and "Notes." in json.dumps(gemini.requests[-1])


async def test_a_key_pasted_into_an_edit_stays_out_of_the_fork(ask, gemini, home):
    log, key = (await ask(call("add", a=1, b=1), say("2"))).log, gemini.environment()["GEMINI_API_KEY"]
    call_id = calls(log)[0].id
    for forked in (
        fork.with_result(log, call_id, key, home),
        fork.with_arguments(log, call_id, {"a": key}, home),
        fork.with_question(log, 0, key, home),
    ):
        await rerun(gemini, forked, say("Done."))
        assert key not in forked.path.read_text()
