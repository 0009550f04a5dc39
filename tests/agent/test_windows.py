"""The limits on the context and on one result follow the model, and a long result is cut at a clean place."""

import json
import re

import pytest

from fakes.service import call, say, together
from fakes.tools import of_type
from glassloop.agent import Agent, Limits, ScriptedModel
from glassloop.agent.providers import provider_for

FREE_TOKENS_PER_MINUTE = 250_000
NOTICE = re.compile(r'\n\[Characters \d+ to \d+ of \d+\. .*call_id="(\w+)" and start=(\d+)\.\]$')


def repeat(text: str, times: int) -> str:
    return text * times


def sizes(spec, limits):
    fitted = provider_for(spec).fit_limits(limits)
    return fitted.context_tokens, fitted.result_chars


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("gemini:gemini-3.5-flash-lite", (160_000, 224_000)),
        ("gemini:gemini-99-not-listed-yet", (160_000, 224_000)),
        ("react:gemini:gemini-3.5-flash-lite", (160_000, 224_000)),
        ("openai:gpt-4o", (76_800, 107_520)),
        ("openai:a-model-of-my-own", (64_000, 6_000)),
        ("local:some/model", (4_000, 1_500)),
    ],
)
def test_limits_follow_the_window_unless_they_are_set(gemini, openai, spec, expected):
    assert sizes(spec, Limits(steps=3)) == expected
    assert sizes(spec, Limits(context_tokens=64_000, result_chars=6_000)) == (64_000, 6_000)


async def test_a_result_of_fifty_pages_reaches_gemini_whole(ask, gemini):
    run = await ask(call("repeat", text="word ", times=40_000), say("Read."), tools=[repeat])
    assert gemini.results() == ["word " * 40_000]
    assert of_type(run.log, "started")[0].limits.result_chars == 224_000


@pytest.mark.parametrize("text", ["word ", "年度報告。"])
async def test_no_request_is_larger_than_a_free_key_takes_in_a_minute(ask, gemini, text):
    def turn(body):
        if "Now write the notes" in json.dumps(body):
            return say("Notes.")
        steps.append(body)
        reads = [call("repeat", text=text, times=40_000 + len(steps) * 10 + n) for n in range(8)]
        return together(*reads) if len(steps) < 4 else say("Read.")

    steps = []
    gemini.always = turn
    run = await ask(tools=[repeat])
    assert run.reason == "answered" and all(NOTICE.search(part) for part in gemini.results())
    largest = max(len(json.dumps(body, ensure_ascii=False).encode()) for body in gemini.requests)
    assert largest / 3 < FREE_TOKENS_PER_MINUTE


async def test_a_short_result_is_not_cut_because_long_ones_came_with_it(ask, gemini):
    reads = [call("repeat", text="word ", times=times) for times in (44_000, 44_001, 44_002, 2_000)]
    await ask(together(*reads), say("Read."), tools=[repeat])
    assert [bool(NOTICE.search(part)) for part in gemini.results()] == [True, True, True, False]


async def test_a_fallback_gets_the_limits_of_its_own_window(gemini, openai):
    def ledger() -> str:
        return "A line of no interest.\n" * 1_000 + "The fee is 48,213 euros."

    gemini.script(call("ledger"), gemini.daily_quota())
    openai.script(say("The fee is 48,213 euros."))
    agent = Agent(gemini.spec, [ledger], fallbacks=["openai:a-model-of-my-own"], review=True)
    run = await agent.ask("What is the fee?")
    assert len(openai.results()[0]) < 6_200
    # Only the request that failed had the fee in it, so the model that answered never saw it.
    assert [mark.verdict for mark in of_type(run.log, "review")[0].marks] == ["unsourced"]


LINES = [f"Item {n} in C:\\new costs {n * 1_017:,} euros. It is due." for n in range(400)]


@pytest.mark.parametrize(
    ("output", "ending"),
    [
        ("\n".join(LINES), "It is due.\n"),
        ({"note": "", "text": "\n".join(LINES)}, "It is due.\\n"),
        ({"columns": ["line", "n"], "rows": [[line, 1] for line in LINES]}, ", 1], "),
        ([{"line": line, "n": 1} for line in LINES], '"n": 1}, '),
        (" ".join(LINES), ". "),
    ],
    ids=["lines", "lines in JSON", "rows", "records", "one paragraph"],
)
async def test_a_result_is_cut_at_the_end_of_a_row_or_a_paragraph(ask, gemini, output, ending):
    def look():
        return output

    def follow(_):
        notice = NOTICE.search(gemini.results()[-1])
        return call("read_more", call_id=notice[1], start=int(notice[2])) if notice else say("Read.")

    gemini.always = follow
    run = await ask(call("look"), tools=[look], limits=Limits(result_chars=3_000))
    parts = [NOTICE.sub("", part) for part in gemini.results()]
    assert len(parts) > 5 and all(part.endswith(ending) for part in parts[:-1])
    assert "".join(parts) == of_type(run.log, "tool_result")[0].text


async def test_a_saved_run_with_a_long_result_replays(ask):
    run = await ask(call("repeat", text="word ", times=10_000), say("Read."), tools=[repeat])
    with ScriptedModel.replay(run.log) as model:
        assert (await Agent(model, [repeat]).ask("Go on.")).text == "Read."
