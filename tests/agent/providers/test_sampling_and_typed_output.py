"""Sampling settings and output schemas, as each vendor takes them."""

import pytest
from pydantic import BaseModel

from fakes.service import call, dicts_in, say
from fakes.tools import add
from glassloop.agent import Agent
from glassloop.agent.providers import vendor_of

SETTINGS = {"temperature", "max_tokens", "max_completion_tokens", "max_output_tokens", "maxOutputTokens"}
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
        ("openai:gpt-5.4", {"max_completion_tokens": 99, "reasoning_effort": "low"}),
        ("react:openai:gpt-5.4", {"max_completion_tokens": 99, "reasoning_effort": "low"}),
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
