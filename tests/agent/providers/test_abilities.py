"""What every vendor offers beside a call and an answer: its list of models, pictures and sampling."""

import json
import re
import sys

import pytest
from PIL import Image
from pydantic import BaseModel

from fakes.paths import ROOT
from fakes.service import call, dicts_in, say
from fakes.tools import add, of_type, types
from glassloop.agent import Agent, Log, Tool, providers
from glassloop.agent.model import Fault
from glassloop.agent.providers import (
    EMBEDDED,
    available_models,
    default_spec,
    provider_for,
    vendor_of,
    vendors,
)
from glassloop.agent.results.pictures import prepare_picture

LISTS = {
    "gemini": ["gemini:gemini-3.5-flash-lite", "gemini:gemini-3.8-flash"],
    "openai": ["openai:gpt-5.6", "openai:gpt-6-sol"],
    "anthropic": ["anthropic:claude-haiku-5-5", "anthropic:claude-opus-5-6"],
}


async def test_a_key_lists_the_models_that_can_chat_and_spends_nothing(service):
    assert await provider_for(service.spec).models() == LISTS[vendor_of(service.spec)]
    assert f"react:{service.spec}" in await provider_for(f"react:{service.spec}").models()
    assert not service.requests


async def test_a_refused_key_lists_nothing_and_says_so(service):
    with pytest.raises(Fault) as caught:
        await provider_for(service.spec, {vendor_of(service.spec): "a-mistyped-key"}).models()
    assert "key" in caught.value.message and "refused" in caught.value.message


def test_another_vendor_s_key_offers_its_model_and_is_not_spent_unasked(anthropic):
    assert available_models() == ["anthropic:claude-haiku-5-5"]
    assert available_models({"openai": "pasted"}) == ["openai:gpt-6-sol", "anthropic:claude-haiku-5-5"]
    assert default_spec({"openai": "pasted"}) == EMBEDDED


async def test_a_retired_model_falls_back(ask, service):
    other = f"{vendor_of(service.spec)}:newer"
    run = await ask(service, service.error(404), say("5"), fallbacks=[other])
    assert (run.text, of_type(run.log, "retry")[0].next_model) == ("5", other)


@pytest.fixture
def photo(tmp_path):
    Image.new("RGB", (40, 30), "red").save(tmp_path / "photo.jpg")
    return tmp_path / "photo.jpg"


SCAN = prepare_picture(Image.new("RGB", (30, 40), "blue"))


def scan() -> dict:
    return {"page": 1, "_display": {"image": SCAN}}


SCANNER = Tool.of(scan, describe=lambda _: {"blocks": [{"type": "image", "image": SCAN, "for_model": True}]})


@pytest.mark.parametrize("way", ["", "react:"])
async def test_a_question_s_picture_and_a_result_s_reach_the_model(service, way, photo, home):
    service.script(say("Action: scan") if way else call("scan"), say("Red, then blue."))
    run = await Agent(way + service.spec, [SCANNER], folder=home).ask("Colours?", attachments=[photo])
    (attached,) = run.log.events[0].pictures
    assert [service.pictures(body) for body in service.requests] == [[attached], [attached, SCAN]]
    assert list(Log.load(run.log.path).bodies()) == service.requests
    assert run.log.path.read_text().count(attached.partition(",")[2]) == 1


@pytest.mark.parametrize(
    ("status", "said"),
    [
        (400, "this model does not support image input"),
        (
            400,
            "Failed to deserialize the JSON body: messages[1]: unknown variant `image_url`, expected `text`",
        ),
        (400, "Invalid content type. image_url is only supported by certain models."),
        (404, "No endpoints found that support image input"),
        (500, "image input is not supported - hint: you may need to provide the mmproj"),
    ],
)
async def test_a_server_that_refuses_pictures_says_so_and_the_chat_goes_on(openai, photo, status, said):
    openai.script(openai.error(status, said), say("Hello."))
    run = await Agent(openai.spec).ask("What is this?", attachments=[photo])
    assert "cannot take this picture" in run.detail and "retry" not in types(run.log)
    await Agent(openai.spec).ask("Hi", run.log)
    assert openai.pictures(openai.requests[1]) == []


SETTINGS = {"temperature", "max_tokens", "max_completion_tokens", "maxOutputTokens"}
SETTINGS |= {"reasoning_effort", "effort", "thinkingLevel"}


def settings_in(body):
    return {name: value for each in dicts_in(body) for name, value in each.items() if name in SETTINGS}


@pytest.mark.parametrize(
    ("spec", "sent"),
    [
        (
            "gemini:gemini-3.5-flash-lite",
            {"temperature": 0, "maxOutputTokens": 99, "thinkingLevel": "MINIMAL"},
        ),
        ("gemini:gemini-4-hydrogen", {"temperature": 0, "maxOutputTokens": 99, "thinkingLevel": "LOW"}),
        ("openai:gpt-5.6", {"temperature": 0, "max_completion_tokens": 99, "reasoning_effort": "none"}),
        ("react:openai:gpt-5.6", {"max_completion_tokens": 99, "reasoning_effort": "low"}),
        ("openai:qwen3.5:4b", {"temperature": 0, "max_tokens": 99, "reasoning_effort": "low"}),
        ("anthropic:claude-haiku-5-5", {"max_tokens": 99, "effort": "low"}),
    ],
)
async def test_sampling_is_sent_as_far_as_the_model_takes_it(request, spec, sent):
    service = request.getfixturevalue(vendor_of(spec))
    service.script(say("5"))
    await Agent(spec, [add], temperature=0, max_output_tokens=99, thinking="minimal").ask("2 + 3?")
    assert settings_in(service.requests[0]) == sent


async def test_sampling_is_left_to_the_vendor_unless_it_is_set(ask, service):
    await ask(service, say("5"), tools=[])
    assert settings_in(service.requests[0]) in ({}, {"max_tokens": 16_000})


class Sum(BaseModel):
    total: int


async def test_typed_output_works_beside_tools(service):
    service.script(call("add", a=2, b=3), say("Five."), say('{"total": 5}'))
    assert (await Agent(service.spec, [add]).ask("2 + 3?", output=Sum)).output == Sum(total=5)


async def test_typed_output_works_beside_tools_in_text_react(service):
    replies = ['Action: add\nAction Input: {"a": 2, "b": 3}', "Final Answer: 5", 'Final Answer: {"total": 5}']
    service.script(*map(say, replies))
    assert (await Agent(f"react:{service.spec}", [add]).ask("2 + 3?", output=Sum)).output == Sum(total=5)


async def test_gemini_enforces_the_schema_only_when_it_need_write_nothing_else(gemini):
    gemini.always = say('{"total": 5}')
    for agent in (Agent(gemini.spec), Agent(f"react:{gemini.spec}", [add])):
        await agent.ask("2 + 3?", output=Sum)
    schemas = [body["generationConfig"].get("responseJsonSchema") for body in gemini.requests]
    assert schemas == [Sum.model_json_schema(), None]


async def test_the_manual_s_file_and_line_add_a_provider(tmp_path, monkeypatch):
    manual = (ROOT / "docs" / "models.md").read_text("utf-8")
    how_to = manual.partition("## Add a provider")[2]
    (tmp_path / "echo.py").write_text(re.search(r"```py\n(.*?)```", how_to, re.DOTALL)[1])
    line = re.search(r'`("echo": Vendor.*?)`', how_to)[1]
    monkeypatch.setitem(vendors.VENDORS, "echo", eval(f"{{{line}}}", vars(vendors))["echo"])
    monkeypatch.setattr(providers, "__path__", [*providers.__path__, str(tmp_path)])
    (spec,) = available_models({"echo": "a-key"})
    run = await Agent(spec).ask("Hello")
    del sys.modules[f"{providers.__name__}.echo"]
    assert run.text == "Hello" and "Hello" in json.dumps(next(run.log.bodies()))
