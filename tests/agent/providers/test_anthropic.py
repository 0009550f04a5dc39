"""What is particular to Anthropic: its endings, signed thinking and caching."""

import json
from datetime import timedelta, timezone

import pytest

from fakes import anthropic as messages
from fakes.service import Raw, Say, call, say
from fakes.tools import add, of_type, statuses, types
from glassloop.agent import Agent


@pytest.mark.parametrize("arguments", ['{"a": 1, "b": 1', ""])
async def test_a_call_that_anthropic_cut_off_is_not_mended_and_run(ask, anthropic, arguments):
    block = {"type": "tool_use", "id": "toolu_1", "name": "add", "input": {}}
    events = [
        messages.event("content_block_start", index=0, content_block=block),
        messages.event(
            "content_block_delta", index=0, delta={"type": "input_json_delta", "partial_json": arguments}
        ),
        messages.event("message_delta", delta={"stop_reason": "max_tokens"}, usage={"output_tokens": 9}),
    ]
    run = await ask(anthropic, Raw(200, "".join(events), "text/event-stream"), say("Sorry."))
    assert "tool_started" not in types(run.log) and "Make the call again" in anthropic.results()[0]


@pytest.mark.parametrize("reason", ["pause_turn", "schema_enforcement_failed"])
async def test_anthropics_odd_endings_are_tried_again(ask, anthropic, reason):
    assert (await ask(anthropic, say("Perhaps", finish=reason), say("5"))).text == "5"


async def test_a_full_window_marks_the_answer_as_cut_off(ask, anthropic):
    assert "cut off" in (await ask(anthropic, say("It is", finish="model_context_window_exceeded"))).detail


async def test_thinking_that_anthropic_no_longer_accepts_is_dropped(ask, anthropic):
    thought = Say(calls=[("add", {"a": 2, "b": 3})], thinking="Adding.")
    run = await ask(
        anthropic, thought, anthropic.error(400, "Invalid `signature` in `thinking` block"), say("5")
    )
    assert ["Adding." in json.dumps(request) for request in anthropic.requests] == [False, True, False]
    assert (run.text, statuses(run.log)) == ("5", ["ok"])


THOUGHT = Say(calls=[("add", {"a": 2, "b": 3})], thinking="Adding.")


async def test_anthropics_thinking_outlives_a_cut_result_and_a_new_day_and_is_cached(anthropic):
    def long() -> str:
        return "word " * 3000

    anthropic.script(THOUGHT, call("long"), say("Done."), say("Welcome."))
    zones = [timezone(timedelta(hours=hours)) for hours in (-12, 14)]  # never on the same day
    run = await Agent(anthropic.spec, [add, long], zone=zones[0]).ask("Go.")
    await Agent(anthropic.spec, [add, long], zone=zones[1]).ask("Thanks", run.log)
    assert "Adding." in json.dumps(anthropic.requests[-1]) and "retry" not in types(run.log)
    assert [reply.usage.cached > 0 for reply in of_type(run.log, "reply")] == [False, True, True, True]


async def test_anthropics_refusal_keeps_its_details(ask, anthropic):
    run = await ask(anthropic, say("Here", finish="blocked"))
    assert "(cyber). It could do harm." in run.detail and "stop_details" in run.log.events[-1].raw


@pytest.mark.parametrize(
    "model", ["claude-opus-4-6", "claude-sonnet-4-6", "claude-opus-4-8", "claude-opus-5", "claude-fable-5-2"]
)
async def test_claude_from_4_6_on_thinks_adaptively_at_the_chosen_level(anthropic, model):
    anthropic.script(say("5"))
    await Agent(f"anthropic:{model}", thinking="medium").ask("2 + 3?")
    (body,) = anthropic.requests
    assert (body["thinking"]["type"], body["output_config"]) == ("adaptive", {"effort": "medium"})


@pytest.mark.parametrize(
    "model",
    ["claude-haiku-4-5-20251001", "claude-opus-4-1", "claude-sonnet-4-20250514", "claude-3-7-sonnet-latest"],
)
async def test_an_earlier_claude_gets_the_level_as_a_budget(anthropic, model):
    anthropic.always = say("5")
    for level in (None, "minimal", "low", "medium", "high"):
        await Agent(f"anthropic:{model}", thinking=level).ask("2 + 3?")
    budgets = [body.get("thinking", {}).get("budget_tokens") for body in anthropic.requests]
    assert budgets == [None, None, 2_000, 8_000, 16_000]


@pytest.mark.parametrize(("limit", "budget"), [(6_000, 3_000), (1_500, 1_024)])
async def test_a_thinking_budget_leaves_room_to_answer_within_the_output_limit(anthropic, limit, budget):
    anthropic.script(say("5"))
    await Agent("anthropic:claude-haiku-4-5", thinking="high", max_output_tokens=limit).ask("2 + 3?")
    (body,) = anthropic.requests
    assert (body["max_tokens"], body["thinking"]["budget_tokens"]) == (limit, budget)


async def test_an_output_limit_with_no_room_for_thinking_is_named(anthropic):
    run = await Agent("anthropic:claude-haiku-4-5", thinking="low", max_output_tokens=500).ask("2 + 3?")
    assert run.reason == "error" and "Raise the output limit" in run.detail
