"""What is particular to OpenAI's Responses API, and how it is chosen over Chat Completions."""

import asyncio
import json
import threading

import pytest
from openai import AsyncOpenAI
from pydantic import BaseModel, RootModel

from fakes.openai import FakeOpenAI
from fakes.openai_responses import (
    CACHED_TOKENS,
    call_item,
    ending,
    event,
    item_done,
    item_events,
    message_item,
    reasoning_item,
    stream,
)
from fakes.service import Say, call, say
from fakes.tools import add, of_type, statuses, types, until
from glassloop.agent import Agent, Limits, Log, ScriptedModel
from glassloop.agent.model import Prompt, Question
from glassloop.agent.providers.openai import OpenAI

THOUGHT = Say(calls=[("add", {"a": 2, "b": 3})], thinking="Adding.")
CUT_OFF = ending("incomplete", incomplete_details={"reason": "max_output_tokens"})


@pytest.fixture
def service(openai_responses):
    return openai_responses


def reasoning_in(request):
    return [item for item in request["input"] if item.get("type") == "reasoning"]


def uses_responses(provider):
    return "input" in provider.encode(Prompt("Be brief.", [Question("Hi")]))


async def replay(log, **options):
    with ScriptedModel.replay(log) as model:
        again = Log()
        for question in model.questions:
            run = await Agent(model, [add], **options).ask(question, again)
    return run.text


# Choosing the API. These tests only encode a request, and send nothing.


@pytest.mark.parametrize(
    ("url", "choice", "expected"),
    [
        ("", "", True),
        ("https://api.openai.com/v1/", "", True),
        ("https://EU.api.openai.com/v1", "", True),
        ("https://api.openai.com.example/v1", "", False),
        ("http://localhost:11434/v1", "", False),
        ("http://localhost:4000/v1", " Responses ", True),
        ("", "chat", False),
    ],
)
def test_openai_itself_gets_responses_unless_the_user_chooses(monkeypatch, url, choice, expected):
    monkeypatch.setenv("OPENAI_BASE_URL", url)
    monkeypatch.setenv("GLASSLOOP_OPENAI_API", choice)
    assert uses_responses(OpenAI("gpt-5.4")) == expected
    assert uses_responses(OpenAI("gpt-6-sol")) == (choice != "chat")  # through a proxy too


def test_the_address_of_the_caller_s_own_client_decides():
    assert uses_responses(OpenAI("m", client=AsyncOpenAI(api_key="k")))
    assert not uses_responses(OpenAI("m", client=AsyncOpenAI(api_key="k", base_url="http://localhost/v1")))


def test_a_mistyped_choice_of_api_is_named(monkeypatch):
    monkeypatch.setenv("GLASSLOOP_OPENAI_API", "response")
    with pytest.raises(ValueError, match=r"GLASSLOOP_OPENAI_API.*responses or chat"):
        OpenAI("gpt-6-sol")


async def test_a_user_who_chose_chat_completions_is_told_how_to_get_tools_with_reasoning(openai, monkeypatch):
    monkeypatch.setenv("GLASSLOOP_OPENAI_API", "chat")
    run = await Agent("openai:gpt-6-sol", [add]).ask("2 + 3?")
    assert "GLASSLOOP_OPENAI_API=responses" in run.detail and openai.problems.pop()


# Reasoning


@pytest.mark.parametrize("model", ["gpt-6.1-sol", "gpt-6-astra", "gpt-6-sol"])
async def test_the_newest_models_call_tools_and_get_their_reasoning_back(service, model, home):
    service.script(THOUGHT, say("5"), say("Welcome."))
    agent = Agent(f"openai:{model}", [add], thinking="high", temperature=0, folder=home)
    run = await agent.ask("2 + 3?")
    await agent.ask("Thanks", run.log)
    assert [len(reasoning_in(request)) for request in service.requests] == [0, 1, 2]
    assert service.requests[0]["reasoning"] == {"effort": "high", "summary": "auto"}
    usage = of_type(run.log, "reply")[0].usage
    assert (usage.output, usage.thinking, usage.cached) == (15, 5, CACHED_TOKENS)


async def test_another_of_openai_s_models_gets_none_of_the_reasoning(ask, service):
    run = await ask(service, THOUGHT, say("5"))
    service.script(say("Welcome."))
    await Agent("openai:gpt-6-astra", [add]).ask("Thanks", run.log)
    assert (reasoning_in(service.requests[-1]), service.results()) == ([], ["5"])


async def test_a_model_that_does_not_reason_takes_a_temperature(service):
    service.script(call("add", a=2, b=3), say("5"))
    await Agent("openai:gpt-4.1", [add], temperature=0, max_output_tokens=5).ask("2 + 3?")
    assert (service.requests[1]["temperature"], service.requests[1]["max_output_tokens"]) == (0, 16)


@pytest.mark.parametrize(
    ("status", "said"),
    [
        (400, "The encrypted content gAAA...DQ== could not be verified."),
        (400, "Item 'rs_1' of type 'reasoning' was provided without its required following item."),
        (404, "Item with id 'rs_1' not found. Items are not persisted when `store` is set to false."),
    ],
)
async def test_reasoning_that_openai_no_longer_accepts_is_dropped(ask, service, status, said):
    run = await ask(service, THOUGHT, service.error(status, said), say("5"))
    assert [len(reasoning_in(request)) for request in service.requests] == [0, 1, 0]
    assert (run.text, statuses(run.log)) == ("5", ["ok"])


async def test_an_unverified_organisation_goes_without_summaries_and_keeps_its_reasoning(ask, service):
    run = await ask(service, service.unverified_organisation(), THOUGHT, say("5"))
    assert ["reasoning" in request for request in service.requests] == [True, False, False]
    assert run.text == "5" and reasoning_in(service.requests[-1])
    assert list(run.log.bodies()) == service.requests
    assert await replay(run.log) == "5"


async def test_a_refusal_of_what_was_already_left_out_ends_the_run(ask, service):
    run = await ask(service, service.unverified_organisation(), service.unverified_organisation())
    assert run.reason == "error" and "must be verified" in run.detail


async def test_silence_while_the_model_reasons_is_no_stall(ask, service, monkeypatch):
    reasoning, release = reasoning_item(), threading.Event()
    events = [*item_events(reasoning), *item_events(message_item("5")), ending()]
    monkeypatch.setattr(service, "events", lambda *_: events)
    asyncio.get_running_loop().call_later(3, release.set)
    run = await ask(service, say("", hold=release), limits=Limits(stall_seconds=1.5))
    assert run.text == "5" and "retry" not in types(run.log)


async def test_reasoning_that_never_ends_is_ended_by_the_time_limit(ask, service, monkeypatch):
    monkeypatch.setattr(service, "events", lambda *_: item_events(reasoning_item()))
    run = await ask(service, say("", flaw="stall"), limits=Limits(seconds=2))
    assert run.reason == "time"


# Reading a response


async def test_summaries_and_remarks_are_kept_apart_from_the_final_answer(ask, service):
    items = [reasoning_item("First 1", "2 next"), message_item("Checking 3", "commentary"), message_item("5")]
    run = await ask(service, stream(*map(item_done, items), ending()))
    assert (run.text, of_type(run.log, "reply")[0].thinking) == ("5", "First 1\n\n2 next\n\nChecking 3")


async def test_separate_parts_do_not_run_together_while_they_stream(service):
    items = [reasoning_item("First 1", "2 next"), message_item("Checking 3", "commentary"), message_item("5")]
    service.script(stream(*[each for item in items for each in item_events(item)], ending()))
    provider = OpenAI("gpt-6-sol")
    body = provider.encode(Prompt("Be brief.", [Question("Hi")]))
    *deltas, _ = [piece async for piece in provider.send(body)]
    assert "".join(delta.thinking for delta in deltas) == "First 1\n\n2 next"
    assert "".join(delta.text for delta in deltas) == "Checking 3\n\n5"


@pytest.mark.parametrize("arguments", ['{"a": 1, "b": 1', ""])
async def test_a_call_that_was_cut_off_is_not_run(ask, service, arguments):
    items = [reasoning_item(), call_item("add", arguments)]
    run = await ask(service, stream(*map(item_done, items), CUT_OFF), say("Sorry."))
    assert "tool_started" not in types(run.log) and "Make the call again" in service.results()[0]


async def test_items_that_only_the_last_event_holds_are_read(ask, service):
    items = [reasoning_item(), message_item("It")]
    last = ending("incomplete", incomplete_details={"reason": "max_output_tokens"}, output=items)
    run = await ask(service, stream(item_done(items[0]), last))
    assert run.text == "It" and "cut off" in run.detail


async def test_reasoning_that_uses_the_whole_output_limit_says_so(ask, service):
    run = await ask(service, say("", thinking="Hmm.", finish="length"))
    assert run.reason == "error" and "before it wrote anything" in run.detail


@pytest.mark.parametrize(
    "items",
    [
        [message_item("5"), reasoning_item()],
        [reasoning_item() | {"encrypted_content": None}, message_item("5")],
        [reasoning_item(), call_item("multi_tool_use.parallel", "{}")],
    ],
    ids=["reasoning comes last", "reasoning is not encrypted", "an invented name"],
)
async def test_items_that_openai_would_refuse_do_not_spoil_the_history(ask, service, items):
    service.always = say("Fine.")
    run = await ask(service, stream(*map(item_done, items), ending()))
    assert (await Agent(service.spec, [add]).ask("Again?", run.log)).text == "Fine."


async def test_a_refusal_is_explained_and_is_not_an_answer(ask, service):
    refusal = message_item("") | {"content": [{"type": "refusal", "refusal": "I cannot help with that."}]}
    run = await ask(service, stream(item_done(refusal), ending()))
    assert (run.reason, run.text) == ("error", "") and "I cannot help with that." in run.detail


def failed_response(error):
    return ending("failed", error=error)


def error_event(error):
    return event("error", **error)


def nested_error_event(error):
    return event("error", error=error)


@pytest.mark.parametrize("form", [failed_response, error_event, nested_error_event])
@pytest.mark.parametrize(
    ("code", "words", "is_retried"),
    [
        ("server_error", "overloaded", True),
        ("rate_limit_exceeded", "rate limit", True),
        ("insufficient_quota", "credit", False),
        ("context_length_exceeded", "too long", False),
        ("invalid_prompt", "content rules", False),
        ("bio_policy", "content rules", False),
        ("image_too_large", "cannot take this picture", False),
        ("data_residency_mismatch", "refused the request", False),
    ],
)
async def test_an_error_inside_a_stream_is_told_by_its_code(ask, service, form, code, words, is_retried):
    service.always = say("5")
    whole_call = item_done(call_item("add", '{"a": 2, "b": 3}'))
    run = await ask(service, stream(whole_call, form({"code": code, "message": "It failed."})))
    assert words in (of_type(run.log, "retry")[0].message if is_retried else run.detail)
    assert (run.text, statuses(run.log)) == ("5" if is_retried else "", [])


@pytest.mark.parametrize("turn", [THOUGHT, call("add", a=2, b=3)], ids=["reasoning", "calling"])
async def test_stop_in_mid_stream_runs_no_call_and_leaves_no_half_turn(service, turn):
    release, log = threading.Event(), Log()
    service.script(Say(calls=turn.calls, thinking=turn.thinking, hold=release), say("Hello."))
    running = asyncio.create_task(Agent(service.spec, [add]).ask("2 + 3?", log))
    await until(log, lambda: service.requests)
    await asyncio.sleep(0.3)  # for the first events to arrive
    running.cancel()
    await asyncio.wait([running])
    release.set()
    assert (await Agent(service.spec, [add]).ask("Hi", log)).text == "Hello."
    assert (statuses(log), reasoning_in(service.requests[1])) == ([], [])


# Structured output


class Total(BaseModel):
    total: int


async def test_an_object_s_schema_is_sent_beside_tools_and_a_list_s_is_not(service):
    service.script(say('{"total": 5}'), say("[5]"))
    for output in (Total, RootModel[list[int]]):
        assert (await Agent(service.spec, [add]).ask("2 + 3?", output=output)).output
    assert service.requests[0]["text"]["format"]["schema"] == Total.model_json_schema()
    assert "text" not in service.requests[1]


async def test_a_schema_that_openai_refuses_is_asked_for_in_words_alone(service):
    service.script(service.refuse_parameter("text.format.schema", "Invalid schema."), say('{"total": 5}'))
    run = await Agent(service.spec, [add]).ask("2 + 3?", output=Total)
    assert run.output == Total(total=5) and "text" not in service.requests[1]


# Saved conversations


async def test_a_conversation_moves_between_the_two_apis_and_replays(service, monkeypatch):
    spec, log = "openai:gpt-5.4", Log()
    with FakeOpenAI() as chat:
        for fake, api in [(chat, "chat"), (service, "responses"), (chat, "chat")]:
            fake.script(THOUGHT, say("5"))
            provider = OpenAI(spec.removeprefix("openai:"), "a-key", base_url=f"{fake.url}/v1", api=api)
            assert (await Agent(provider, [add]).ask("2 + 3?", log)).text == "5"
    assert (service.results(), chat.results(), chat.problems) == (["5", "5"], ["5", "5", "5"], [])
    assert "gAAAA" not in json.dumps(chat.requests)
    for name in service.environment():
        monkeypatch.delenv(name)
    assert await replay(log) == "5"


async def test_a_run_that_was_saved_with_reasoning_off_replays(openai, monkeypatch):
    monkeypatch.setenv("GLASSLOOP_OPENAI_API", "chat")
    monkeypatch.setenv("GLASSLOOP_REASONING_EFFORT", "none")
    openai.script(call("add", a=2, b=3), say("5"))
    run = await Agent("openai:gpt-6-sol", [add], temperature=0).ask("2 + 3?")
    for name in ("GLASSLOOP_REASONING_EFFORT", *openai.environment()):
        monkeypatch.delenv(name)
    assert await replay(run.log, temperature=0) == "5"
