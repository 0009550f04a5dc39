"""What is particular to chat completions, and to the servers that copy them."""

import json

import pytest

from fakes.openai import event
from fakes.service import Raw, Say, call, say
from fakes.tools import add, of_type, types
from glassloop.agent import Agent
from glassloop.agent.providers.openai import OpenAI


def fragments(*pieces, finish="tool_calls"):
    events = [event({"tool_calls": [piece]}) for piece in pieces]
    return Raw(200, "".join([*events, event({}, finish), "data: [DONE]\n\n"]), "text/event-stream")


def piece(arguments, name="add", **fields):
    return {"function": {"name": name, "arguments": arguments}, **fields}


ONES, TWOS = '{"a": 1, "b": 1}', '{"a": 2, "b": 2}'
PARALLEL = {
    "a repeated index": [piece(ONES, index=0, id="x"), piece(TWOS, index=0, id="y")],
    "empty ids": [piece(ONES, index=0, id=""), piece(TWOS, index=1, id="")],
    "empty ids and no index": [piece(ONES, id=""), piece(TWOS, id="")],
    "one id for both": [piece(ONES, index=0, id="x"), piece(TWOS, index=1, id="x")],
    "objects for arguments": [
        piece(json.loads(ONES), index=0, id="x"),
        piece(json.loads(TWOS), index=1, id="y"),
    ],
    "an id that changes in mid-stream": [
        piece("", index=0, id="x"),
        piece(ONES[:5], name=None, index=0, id="x2"),
        piece(ONES[5:], index=0, id="x3"),
        piece(TWOS, index=1, id="y"),
    ],
    "interleaved, names repeated": [
        piece(ONES[:5], index=0, id="x"),
        piece(TWOS[:5], index=1, id="y"),
        piece(ONES[5:], index=0),
        piece(TWOS[5:], index=1, id="y"),
    ],
}


@pytest.mark.parametrize("quirk", PARALLEL)
async def test_parallel_calls_survive_a_servers_quirks(ask, openai, quirk):
    await ask(openai, fragments(*PARALLEL[quirk], finish="stop"), say("2 and 4"))
    assert openai.results() == ["2", "4"]


@pytest.mark.parametrize("arguments", ['{"a": 1, "b": 1', "[1, 1]", '{"a": NaN}', "[" * 5_000, ""])
async def test_a_call_whose_arguments_cannot_be_read_is_not_run(ask, openai, arguments):
    run = await ask(openai, fragments(piece(arguments, index=0, id="x"), finish="length"), say("Sorry."))
    assert "tool_started" not in types(run.log) and "Make the call again" in openai.results()[0]


@pytest.mark.parametrize("name", ["multi_tool_use.parallel", "", "größe"])
async def test_an_invented_name_does_not_spoil_the_history_for_any_vendor(
    ask, openai, anthropic, gemini, name
):
    run = await ask(openai, call(name), say("Sorry."))
    for service in (anthropic, gemini):
        service.script(say("Fine."))
        assert (await Agent(service.spec, [add]).ask("Again?", run.log)).text == "Fine."


async def test_the_signature_of_geminis_compatible_endpoint_goes_back(ask, openai):
    signature = {"google": {"thought_signature": "AAAA"}}
    await ask(openai, fragments(piece(ONES, index=0, id="x", extra_content=signature)), say("2"))
    assert openai.requests[1]["messages"][2]["tool_calls"][0]["extra_content"] == signature


async def test_a_server_that_cannot_call_tools_is_not_waited_for(ask, openai):
    run = await ask(openai, openai.error(500, "tools param requires --jinja flag"))
    assert f"react:{openai.spec}" in run.detail and "retry" not in types(run.log)


async def test_a_local_server_needs_no_key(ask, openai, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    assert (await ask(openai, say("5"))).text == "5"


async def test_reasoning_effort_can_be_set(openai, monkeypatch):
    monkeypatch.setenv("GLASSLOOP_REASONING_EFFORT", "low")
    openai.script(say("5"))
    await Agent("openai:other", [add]).ask("2 + 3?")
    assert openai.requests[0]["reasoning_effort"] == "low"


async def test_another_key_goes_without_the_environments_organisation(openai, monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "org-of-the-owner")
    openai.script(say("One."), say("Two."))
    for model in (openai.spec, OpenAI("any", key="a-visitors-own-key")):
        await Agent(model).ask("Hi")
    assert [headers["OpenAI-Organization"] for headers in openai.headers] == ["org-of-the-owner", None]


THOUGHT = Say(calls=[("add", {"a": 2, "b": 3})], thinking="Adding.")


async def test_mistrals_lists_of_chunks_are_read_as_thinking_and_text(openai):
    openai.script(THOUGHT, say("It is 5.", thinking="Done."))
    run = await Agent("openai:magistral-medium", [add]).ask("2 + 3?")
    assert [(r.thinking, r.text) for r in of_type(run.log, "reply")] == [
        ("Adding.", ""),
        ("Done.", "It is 5."),
    ]


async def test_deepseek_gets_its_own_reasoning_back_and_nobody_else_s(ask, openai, gemini):
    run = await ask(gemini, THOUGHT, say("5"))
    openai.script(THOUGHT, say("5", thinking="Done."), say("Welcome."))
    for question in ("Again?", "Thanks"):
        await Agent("openai:deepseek-v4", [add]).ask(question, run.log)
    turns = [each for each in openai.requests[-1]["messages"] if each["role"] == "assistant"]
    assert [each.get("reasoning_content") for each in turns] == ["", None, "Adding.", "Done."]


@pytest.mark.parametrize("delta", [{"content": 5}, {"content": [5]}, {"tool_calls": "add"}])
async def test_a_chunk_of_an_unknown_shape_is_asked_for_again(ask, openai, delta):
    run = await ask(openai, Raw(200, event(delta, "stop"), "text/event-stream"), say("5"))
    assert run.text == "5" and "cannot be read" in of_type(run.log, "retry")[0].message


@pytest.mark.parametrize(
    "code", ["insufficient_quota", "project_spend_limit_exceeded", "organization_usage_limit_exceeded"]
)
async def test_each_of_openais_codes_for_no_credit_stops_at_once(ask, openai, code):
    run = await ask(openai, openai.error(429, "Limit reached.", code))
    assert "credit" in run.detail and "retry" not in types(run.log)
