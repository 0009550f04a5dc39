"""Mistral's rules for the order of messages and the ids of calls, which its fake enforces."""

import asyncio

from PIL import Image

from fakes.service import call, say, together
from fakes.tools import add, of_type, statuses, types, until
from glassloop.agent import Agent, Limits, Log, Tool
from glassloop.tools.documents.pictures import encode_image

MISTRAL = "openai:magistral-medium"


def roles(request):
    return [message["role"] for message in request["messages"]]


async def test_a_question_can_follow_a_call_that_was_stopped(openai):
    async def wait() -> str:
        await asyncio.Event().wait()

    openai.script(call("wait"), say("Hello."), say("Welcome."))
    agent, log = Agent(MISTRAL, [wait]), Log()
    running = asyncio.create_task(agent.ask("Wait.", log))
    await until(log, lambda: "tool_started" in types(log))
    running.cancel()
    await asyncio.wait([running])
    assert [(await agent.ask(question, log)).text for question in ("Hi", "Thanks")] == ["Hello.", "Welcome."]


async def test_a_question_can_follow_a_call_that_was_not_approved(openai):
    openai.script(call("add", a=2, b=3), say("Hello."))
    agent = Agent(MISTRAL, [add], gated=["add"])
    run = await agent.ask("2 + 3?")
    assert (await agent.ask("Never mind. Hi", run.log)).text == "Hello."
    assert statuses(run.log) != ["ok"]


async def test_a_question_can_follow_a_limit_that_left_no_answer(openai):
    openai.script(call("add", a=2, b=3), openai.bad_key(), say("Hello."))
    agent = Agent(MISTRAL, [add], limits=Limits(steps=1))
    run = await agent.ask("2 + 3?")
    assert (await agent.ask("Hi", run.log)).text == "Hello."


async def test_a_review_s_feedback_follows_the_answer_with_nothing_put_between(openai):
    openai.script(call("add", a=48213, b=9177), say("48213 + 9177 = 57,930."), say("It is 57,390."))
    run = await Agent(MISTRAL, [add], review=True).ask("48213 + 9177?")
    assert of_type(run.log, "review")[0].feedback and run.text == "It is 57,390."
    assert roles(openai.requests[-1])[-3:] == ["tool", "assistant", "user"]


async def test_results_can_have_pictures(openai):
    picture = encode_image(Image.new("RGB", (30, 40), "blue"), "png")

    def scan() -> dict:
        return {"page": 1, "_display": {"image": picture}}

    blocks = [{"type": "image", "image": picture, "for_model": True}]
    scanner = Tool.of(scan, describe=lambda _: {"blocks": blocks})
    openai.script(together(call("scan"), call("scan")), say("Blue."))
    assert (await Agent(MISTRAL, [scanner]).ask("Colour?")).text == "Blue."
    assert openai.pictures(openai.requests[1]) == [picture, picture]


async def test_another_model_s_calls_get_ids_that_mistral_takes(ask, gemini, openai):
    run = await ask(gemini, together(call("add", a=1, b=1), call("add", a=2, b=2)), say("2 and 4"))
    openai.script(say("Welcome."))
    assert (await Agent(MISTRAL, [add]).ask("Thanks", run.log)).text == "Welcome."
