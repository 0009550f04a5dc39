"""The check of an answer is a step of the loop."""

import pytest
from pydantic import BaseModel

from fakes.service import call, say
from fakes.tools import add, of_type, types
from glassloop.agent import Agent, Limits, Log
from glassloop.agent.receipts import evidence

SUM, RIGHT, WRONG = call("add", a=45678, b=12345), say("It is 58,023."), say("It is 58,032.")


async def test_a_sound_answer_costs_no_request(ask, gemini):
    run = await ask(SUM, RIGHT, review=True)
    assert (types(run.log)[-3:], len(gemini.requests)) == (["reply", "review", "stopped"], 2)
    assert evidence(run.log.events, of_type(run.log, "reply")[-1]).marks == run.log.events[-2].marks != ()


async def test_a_miscopy_goes_back_with_what_differs_and_the_model_may_call_again(service):
    service.script(SUM, WRONG, SUM, RIGHT)
    run = await Agent(service.spec, [add], review=True).ask("Add them.")
    first, second = of_type(run.log, "review")
    assert (run.text, run.reason, second.feedback) == ("It is 58,023.", "answered", "")
    assert "58,032" in first.feedback and "58023" in first.feedback
    assert first.feedback.splitlines()[0] in str(service.requests[2])


async def test_an_answer_goes_back_once_and_what_is_still_wrong_stays_marked(ask):
    last = of_type((await ask(SUM, WRONG, WRONG, review=True)).log, "review")[-1]
    assert ([mark.verdict for mark in last.marks], last.feedback) == (["near_miss"], "")


async def test_with_no_budget_left_the_answer_stands_marked(ask):
    run = await ask(SUM, WRONG, review=True, limits=Limits(steps=2))
    assert (run.reason, run.log.events[-2].marks[0].verdict) == ("answered", "near_miss")


async def test_the_first_answer_is_kept_if_the_second_fails(ask, gemini):
    run = await ask(SUM, WRONG, SUM, gemini.bad_key(), review=True)
    assert (run.reason, run.text) == ("error", "It is 58,032.")


async def test_the_library_reviews_only_when_asked(ask):
    assert "review" not in types((await ask(SUM, WRONG)).log)


@pytest.mark.parametrize("last", ["reply", "review"])
async def test_a_correction_goes_on_after_a_crash(ask, gemini, last):
    events = (await ask(SUM, WRONG, RIGHT, review=True)).log.events
    end = next(event.seq for event in events if event.type == "review") + (last == "review")
    gemini.script(RIGHT)
    run = await Agent(gemini.spec, [add], review=True).resume(Log(events=events[:end]))
    assert (run.text, len(of_type(run.log, "review"))) == ("It is 58,023.", 2)


class Total(BaseModel):
    total: int


async def test_an_output_that_does_not_validate_is_asked_for_again(service):
    service.script(SUM, say('{"total": "many"}'), say('Here:\n```json\n{"total": 58023}\n```'))
    run = await Agent(service.spec, [add]).ask("Add them.", output=Total)
    assert (run.output, run.reason) == (Total(total=58023), "answered")
    assert "valid integer" in str(service.requests[-1])


async def test_a_miscopy_is_still_sent_back_after_an_output_was_asked_for_again(gemini):
    gemini.script(SUM, say("No."), say('{"total": 58032}'), say('{"total": 58023}'))
    run = await Agent(gemini.spec, [add], review=True).ask("Add them.", output=Total)
    assert run.output == Total(total=58023)


async def test_an_output_that_never_validates_is_an_error(gemini):
    gemini.script(*[say("No.")] * 3)
    run = await Agent(gemini.spec).ask("Add them.", output=Total)
    assert (run.output, run.reason) == (None, "error") and "Total" in run.detail
