"""What is particular to chat completions, to the servers that copy them, and to Anthropic."""

import json
import socket
from datetime import UTC, datetime, timedelta, timezone
from email.utils import format_datetime

import pytest
from anthropic import AsyncAnthropic
from openai import AsyncOpenAI

from fakes import anthropic as messages
from fakes.openai import event
from fakes.service import Raw, Say, call, say
from fakes.tools import add, of_type, statuses, types
from glassloop.agent import Agent, Limits
from glassloop.agent.providers.anthropic import Anthropic
from glassloop.agent.providers.faults import read_retry_after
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


async def test_a_request_too_large_for_a_proxy_is_summarised(ask, service):
    sums = [call("add", a=n, b=1) for n in (1, 2)]
    run = await ask(service, *sums, Raw(413, "<h1>Too large</h1>", "text/html"), say("Notes."), say("5"))
    assert (run.text, len(of_type(run.log, "summary"))) == ("5", 1)


async def test_a_server_that_is_not_running_is_named(ask, service, monkeypatch):
    (variable,) = [name for name in service.environment() if name.endswith("_URL")]
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        monkeypatch.setenv(variable, f"http://127.0.0.1:{unused.getsockname()[1]}")
        run = await ask(service)
    assert "connection" in run.detail and "base URL" in run.detail


@pytest.mark.parametrize("url", ["localhost:11434", "http://127.0.0.1:port/v1"])
async def test_a_mistyped_base_url_is_named(ask, service, monkeypatch, url):
    (variable,) = [name for name in service.environment() if name.endswith("_URL")]
    monkeypatch.setenv(variable, url)
    run = await ask(service)
    assert "is not an address" in run.detail and "retry" not in types(run.log)


def test_retry_after_is_read_in_each_of_its_forms():
    in_a_minute = format_datetime(datetime.now(UTC) + timedelta(seconds=60), usegmt=True)
    assert read_retry_after({"retry-after-ms": "1500", "retry-after": "9"}) == 1.5
    assert 30 < read_retry_after({"retry-after": in_a_minute}) <= 60
    assert (read_retry_after({"retry-after": "-1"}), read_retry_after({"retry-after": "soon"})) == (0, None)


async def test_injected_clients_are_used(openai, anthropic):
    providers = [
        (openai, OpenAI("m", client=AsyncOpenAI(api_key="injected", base_url=f"{openai.url}/v1"))),
        (anthropic, Anthropic("m", client=AsyncAnthropic(api_key="injected", base_url=anthropic.url))),
    ]
    for service, provider in providers:
        service.script(say("5"))
        assert (await Agent(provider).ask("2 + 3?")).text == "5"
        assert "injected" in str(service.headers[0])


async def test_another_key_goes_without_the_environments_organisation(openai, monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "org-of-the-owner")
    openai.script(say("One."), say("Two."))
    for model in (openai.spec, OpenAI("any", key="a-visitors-own-key")):
        await Agent(model).ask("Hi")
    assert [headers["OpenAI-Organization"] for headers in openai.headers] == ["org-of-the-owner", None]


@pytest.mark.parametrize(("vendor", "host"), [(OpenAI, "api.openai.com"), (Anthropic, "api.anthropic.com")])
async def test_a_blank_base_url_means_the_vendors_own(vendor, host, monkeypatch):
    monkeypatch.setenv(f"{vendor.__name__.upper()}_BASE_URL", "")
    assert vendor("any", key="any").get_client().base_url.host == host


async def test_a_proxy_that_cannot_be_used_is_named_and_not_retried(openai, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "socks://127.0.0.1:1")
    run = await Agent(openai.spec).ask("Hi")
    assert "ALL_PROXY" in run.detail and "retry" not in types(run.log)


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


@pytest.mark.parametrize(("window", "text"), [(4096, ""), (32_768, "Long.")])
async def test_an_answer_to_a_prompt_that_ollama_cut_is_refused(openai, window, text):
    openai.be_ollama("qwen3.5:latest", window)
    openai.script(say("Long."))
    run = await Agent("openai:qwen3.5").ask("Summarise this. " + "Some more words. " * 1200)
    assert run.text == text
    assert text or ("4,096 tokens" in run.detail and "OLLAMA_CONTEXT_LENGTH=" in run.detail)


async def test_ollamas_slow_load_is_no_stall(openai):
    openai.be_ollama("qwen3.5:4b", 4096)
    openai.script(say("Hello."), say("5", delay=2.5))
    await Agent("openai:qwen3.5:4b").ask("Hi")
    run = await Agent("openai:qwen3.5:4b", limits=Limits(stall_seconds=1.5)).ask("2 + 3?")
    assert run.text == "5" and "retry" not in types(run.log)


async def test_another_server_s_silence_before_its_headers_is_a_stall(ask, openai):
    run = await ask(openai, say("Late.", delay=30), say("5"), limits=Limits(stall_seconds=1.5))
    assert run.text == "5" and "sent nothing" in of_type(run.log, "retry")[0].message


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
