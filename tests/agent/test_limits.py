"""Budgets, the best answer at a limit, Continue, being stuck, and moving to another model."""

import asyncio
import itertools
import json

import pytest

from fakes.gemini import PER_DAY, model_in
from fakes.service import call, say, together
from fakes.tools import add, of_type, statuses, types, unanswered
from glassloop.agent import Agent, Limits
from glassloop.agent.history import best_answer

SECOND, THIRD = "gemini:second", "gemini:third"


@pytest.mark.parametrize(("limits", "reason"), [(Limits(steps=1), "steps"), (Limits(tokens=10), "tokens")])
async def test_a_budget_ends_with_the_best_answer_and_continue_goes_on(gemini, limits, reason):
    agent = Agent(gemini.spec, [add], limits=limits)
    gemini.script(call("add", a=1, b=1), say("So far, 2."))
    run = await agent.ask("Add it all up.")
    assert (run.reason, run.text) == (reason, "So far, 2.")
    assert of_type(run.log, "reply")[-1].purpose == "wrap_up"

    gemini.script(say("In all, 2."))
    run = await agent.resume(run.log)
    assert (run.reason, run.text, gemini.results()) == ("answered", "In all, 2.", ["2"])
    assert "So far" not in json.dumps(gemini.requests[-1])


@pytest.fixture
async def warm(ask):
    """The SDK's first request is slow, and must not use up a test's short budget."""
    await ask(say("Ready."))


@pytest.mark.usefixtures("warm")
async def test_the_time_budget_ends_a_running_tool_and_continue_goes_on(gemini):
    async def wait() -> None:
        await asyncio.sleep(30)

    gemini.script(call("wait"), say("Nothing yet."), say("Done."))
    run = await Agent(gemini.spec, [wait], limits=Limits(seconds=1.5)).ask("Wait.")
    assert (run.reason, run.text, statuses(run.log)) == ("time", "Nothing yet.", ["cancelled"])
    assert (await Agent(gemini.spec, [wait]).resume(run.log)).text == "Done."


@pytest.mark.usefixtures("warm")
async def test_the_time_budget_ends_a_wait_for_the_service(ask, gemini):
    run = await ask(gemini.rate_limit(60), limits=Limits(seconds=1))
    assert (run.reason, run.text, types(run.log)[-2]) == ("time", "", "retry")


async def test_an_answer_on_the_last_step_is_a_whole_answer(ask):
    assert (await ask(call("add", a=1, b=1), say("2"), limits=Limits(steps=2))).reason == "answered"


async def test_retries_are_not_steps(ask, gemini):
    run = await ask(gemini.error(503), call("add", a=1, b=1), say("2"), limits=Limits(steps=2))
    assert run.reason == "answered"


async def test_a_follow_up_to_an_incomplete_answer_can_refer_to_it(ask, gemini):
    run = await ask(call("add", a=1, b=1), say("So far, 2."), limits=Limits(steps=1))
    await ask(say("The rest."), question="What is missing?", log=run.log)
    assert gemini.requests[-1]["contents"][-2] == {"role": "model", "parts": [{"text": "So far, 2."}]}


@pytest.mark.parametrize("last", ["a call", "a fault"])
async def test_a_limit_holds_when_no_best_answer_comes(ask, gemini, last):
    ending = call("add", a=2, b=2) if last == "a call" else gemini.bad_key()
    run = await ask(call("add", a=1, b=1), ending, limits=Limits(steps=1))
    assert (run.reason, run.text, statuses(run.log), unanswered(run.log)) == ("steps", "", ["ok"], [])
    assert best_answer(run.log.events) is None


async def test_the_same_call_with_the_same_result_three_times_is_stuck(ask, gemini):
    run = await ask(*[call("add", a=1, b=1, reasoning=f"Try {n}.") for n in range(3)])
    assert (run.reason, len(gemini.requests)) == ("stuck", 3)
    assert "add" in run.detail and "Reword" in run.detail
    gemini.script(say("2"))
    assert (await Agent(gemini.spec, [add]).resume(run.log)).text == "2"


async def test_going_round_between_two_calls_is_stuck(ask):
    one, other = call("add", a=1, b=1), call("add", b=2, a=2)
    assert (await ask(one, other, one, other, one)).reason == "stuck"


async def test_repeating_a_call_that_cannot_run_is_stuck(ask):
    assert (await ask(*[call("nothing")] * 3)).reason == "stuck"


async def test_polling_is_not_stuck_while_the_result_changes(ask):
    ticks = itertools.count()

    def poll() -> int:
        return next(ticks)

    assert (await ask(*[call("poll")] * 4, say("Done."), tools=[poll])).reason == "answered"


async def test_different_calls_with_one_result_are_not_stuck(ask):
    assert (await ask(*[call("add", a=n, b=-n) for n in range(4)], say("0"))).reason == "answered"


async def test_one_call_three_times_in_a_step_is_not_stuck(ask):
    assert (await ask(together(*[call("add", a=1, b=1)] * 3), say("2"))).reason == "answered"


async def test_asking_the_same_thing_three_times_is_not_stuck(ask):
    log = None
    for _ in range(3):
        run = await ask(call("add", a=1, b=1), say("2"), log=log)
        log = run.log
    assert run.reason == "answered"


@pytest.mark.parametrize("fault", ["daily", "no quota", "overload"])
async def test_the_next_model_takes_over_in_mid_turn_and_the_trace_says_so(ask, gemini, fault):
    failures = {
        "daily": [gemini.daily_quota()],
        "no quota": [gemini.rate_limit(5, PER_DAY, limit=0)],
        "overload": [gemini.error(503)] * 5,
    }[fault]
    turns = [call("add", a=1, b=1), *failures, call("add", a=2, b=2), say("4")]
    run = await ask(*turns, fallbacks=[SECOND], limits=Limits(steps=3))
    assert (run.reason, of_type(run.log, "retry")[-1].next_model) == ("answered", SECOND)
    assert [reply.model for reply in of_type(run.log, "reply")] == [gemini.spec, SECOND, SECOND]
    assert [model_in(path) for path in gemini.paths[-2:]] == ["second", "second"]


async def test_when_every_model_is_spent_the_run_says_so_and_the_next_starts_with_the_first(ask, gemini):
    run = await ask(*[gemini.daily_quota()] * 3, fallbacks=[SECOND, gemini.spec, THIRD])
    assert [retry.next_model for retry in of_type(run.log, "retry")] == [SECOND, THIRD]
    assert run.reason == "error" and "daily quota" in run.detail
    await ask(say("Back."), log=run.log, fallbacks=[SECOND, THIRD])
    assert of_type(run.log, "reply")[-1].model == gemini.spec


async def test_a_fallback_can_be_another_vendors(ask, gemini, anthropic):
    anthropic.script(say("2"))
    run = await ask(call("add", a=1, b=1), gemini.daily_quota(), fallbacks=[anthropic.spec])
    assert (run.text, anthropic.results()) == ("2", ["2"])
    assert list(run.log.bodies()) == gemini.requests + anthropic.requests


async def test_a_bad_key_is_no_reason_to_change_model(ask, gemini):
    run = await ask(gemini.bad_key(), fallbacks=[SECOND])
    assert run.reason == "error" and "retry" not in types(run.log)
