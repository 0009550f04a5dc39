"""What we rely on each vendor for. `make test-live` sends about 20 requests to each whose key is set.

The usual suite runs the same tests against the fakes, where `expect` supplies what a model should say.
With a key, OpenAI is reached through its Responses API, unless OPENAI_BASE_URL names another server.
"""

import os
from types import SimpleNamespace

import pytest
from PIL import Image
from pydantic import BaseModel

from fakes.service import call, say, together
from fakes.tools import add, calls, events_through, of_type, types
from glassloop.agent import Agent, Limits, Log, ScriptedModel, Tool
from glassloop.agent.model import Fault
from glassloop.agent.providers import available_models, provider_for, vendor_of
from glassloop.agent.providers.vendors import VENDORS, uses_vertex
from glassloop.agent.results.picture_worker import prepare_picture
from glassloop.agent.wiring.config import OwnerConfig, UserSettings
from glassloop.agent.wiring.workspace import Workspace
from glassloop.app import BUILT_INS

LIVE = [pytest.param((name, True), marks=pytest.mark.live, id=name) for name in VENDORS]
FAKE_NAMES = ("gemini", "openai", "openai_responses", "anthropic")
FAKE = [pytest.param((name, False), id=f"fake-{name}") for name in FAKE_NAMES]
SUM = "Use the add tool to add 48213 and 9177."


def spec_to_try(name):
    """The vendor's usual model, or GLASSLOOP_MODEL if that is one of its own."""
    if not os.environ.get("GLASSLOOP_TEST_LIVE"):
        pytest.skip("Only `make test-live` spends a key.")
    specs = [spec for spec in available_models() if vendor_of(spec) == name]
    if not specs:
        pytest.skip(f"{VENDORS[name].key_variables[-1]} is not set.")
    chosen = os.environ.get("GLASSLOOP_MODEL", "")
    return chosen if chosen.startswith(f"{name}:") else specs[0]


@pytest.fixture(params=LIVE + FAKE)
def vendor(request, monkeypatch):
    name, is_live = request.param
    if is_live:
        return SimpleNamespace(name=name, spec=spec_to_try(name), expect=lambda _: None)
    fake = request.getfixturevalue(name)
    monkeypatch.setenv("GLASSLOOP_TEST_LIVE", "1")
    monkeypatch.setenv("GLASSLOOP_MODEL", fake.spec)
    name = vendor_of(fake.spec)
    return SimpleNamespace(name=name, spec=spec_to_try(name), expect=lambda turns: fake.script(*turns(fake)))


def answer(run, reason="answered"):
    """The text of a run in which no request was refused, not even one that the loop then mended."""
    assert run.reason == reason, f"{run.detail} {run.log.events[-1].raw}"
    assert [each.raw for each in of_type(run.log, "retry") if each.status == 400] == []
    return run.text.replace(",", "").lower()


def test_no_key_is_spent_unless_it_is_set_and_the_live_tests_are_asked_for(gemini, monkeypatch):
    with pytest.raises(pytest.skip.Exception, match="make test-live"):
        spec_to_try("gemini")
    monkeypatch.setenv("GLASSLOOP_TEST_LIVE", "1")
    with pytest.raises(pytest.skip.Exception, match="OPENAI_API_KEY"):
        spec_to_try("openai")


async def test_a_refusal_that_the_loop_mends_still_breaks_the_contract(ask, gemini):
    run = await ask(gemini, gemini.error(400, "Corrupted thought signature."), say("5"))
    with pytest.raises(AssertionError, match="Corrupted"):
        answer(run)


async def test_the_key_lists_the_model_and_a_wrong_key_is_refused(vendor):
    if vendor.name == "gemini" and uses_vertex():
        pytest.skip("Vertex AI lists no models.")
    assert any(spec.startswith(vendor.spec) for spec in await provider_for(vendor.spec).models())
    with pytest.raises(Fault, match=r"key .* was refused"):
        await provider_for(vendor.spec, {vendor.name: "a-mistyped-key"}).models()


async def test_parallel_calls_thinking_and_a_follow_up_are_taken_back(vendor):
    both = together(call("add", a=48213, b=9177), call("add", a=605, b=77))
    both.thinking = "Two sums."
    vendor.expect(lambda _: [both, say("57,390 and 682"), say("48213")])
    agent = Agent(vendor.spec, [add], thinking="low")
    run = await agent.ask(f"{SUM} At the same time, use it to add 605 and 77.")
    assert "57390" in answer(run) and len(calls(run.log)) >= 2
    assert all(reply.usage.input and reply.usage.output for reply in of_type(run.log, "reply"))
    assert "48213" in answer(await agent.ask("What was the first number that I gave?", run.log))


@pytest.mark.parametrize("question", [None, "What did the tool return?"], ids=["resumed", "interrupted"])
async def test_another_model_s_unfinished_tool_turn_is_taken(vendor, question):
    log, script = Log.create(None), ScriptedModel(ScriptedModel.call("add", a=48213, b=9177), "Unsent.")
    await Agent(script, [add]).ask(SUM, log)
    log = Log.create(None, events=log.events[: types(log).index("tool_result") + 1])
    vendor.expect(lambda _: [say("57390")])
    agent = Agent(vendor.spec, [add])
    assert "57390" in answer(await (agent.ask(question, log) if question else agent.resume(log)))


async def test_a_model_s_own_turn_is_taken_back_after_stop(vendor):
    vendor.expect(lambda _: [call("add", a=48213, b=9177), say("57390"), say("57390")])
    agent = Agent(vendor.spec, [add], thinking="high")
    run = await agent.ask(SUM)
    log = Log.create(None, events=events_through(run.log, "tool_result"))
    assert "57390" in answer(await agent.ask("What did the tool return?", log))


async def test_every_built_in_tool_can_be_declared(vendor, home):
    vendor.expect(lambda _: [say("Paris")])
    agent = OwnerConfig(BUILT_INS, vendor.spec, home).agent(Workspace(home), UserSettings(), fallbacks=[])
    assert "paris" in answer(await agent.ask("What is the capital of France?"))


class LiveSum(BaseModel):
    total: int


async def test_typed_output_comes_with_tools_and_without(vendor):
    vendor.expect(lambda _: [call("add", a=48213, b=9177), say('{"total": 57390}'), say('{"total": 5}')])
    run = await Agent(vendor.spec, [add]).ask(SUM, output=LiveSum)
    assert answer(run) and calls(run.log) and run.output == LiveSum(total=57390)
    assert (await Agent(vendor.spec).ask("2 + 3?", output=LiveSum)).output == LiveSum(total=5)


async def test_a_question_s_picture_and_a_result_s_are_seen(vendor, tmp_path):
    Image.new("RGB", (200, 200), "red").save(tmp_path / "first.png")
    blue = prepare_picture(Image.new("RGB", (200, 200), "blue"))

    def second_picture() -> dict:
        """Show the second picture."""
        return {"shown": True, "_display": {"image": blue}}

    blocks = [{"type": "image", "image": blue, "for_model": True}]
    vendor.expect(lambda _: [call("second_picture"), say("Red and blue.")])
    agent = Agent(vendor.spec, [Tool.of(second_picture, describe=lambda _: {"blocks": blocks})])
    question = "Name the colour of this picture, and of the second one, which your tool shows."
    said = answer(await agent.ask(question, attachments=[tmp_path / "first.png"]))
    assert "red" in said and "blue" in said


async def test_at_the_step_limit_it_answers_with_tools_off(vendor):
    vendor.expect(lambda _: [call("add", a=48213, b=9177), say("57390")])
    assert "57390" in answer(await Agent(vendor.spec, [add], limits=Limits(steps=1)).ask(SUM), "steps")


async def test_sampling_is_taken_and_a_cut_off_reply_says_so(vendor):
    vendor.expect(lambda _: [say("Once upon", finish="length")])
    agent = Agent(vendor.spec, temperature=0.5, max_output_tokens=32, thinking="minimal")
    assert "cut off" in (await agent.ask("Write a story of 500 words.")).detail


async def test_an_unknown_model_is_named(vendor):
    vendor.expect(lambda fake: [fake.error(404)])
    assert "unknown or retired" in (await Agent(f"{vendor.name}:no-such-model").ask("Hello")).detail


async def test_the_model_cites_the_label_of_a_figures_source(vendor):
    def read_statement() -> str:
        """Read the company's balance sheet."""
        return "Balance sheet (in millions)\nItem | 2023 | 2022\nInventories | $8,454 | $8,420"

    vendor.expect(lambda _: [call("read_statement"), say("Inventories were $8,420 million[^1] in 2022.")])
    run = await Agent(vendor.spec, [read_statement], review=True).ask("What were inventories in 2022?")
    assert "[^" not in answer(run)
    assert [citation.label for citation in of_type(run.log, "reply")[-1].citations][:1] == [1]
    assert any(mark.label.startswith("Inventories, 2022") for mark in of_type(run.log, "review")[-1].marks)
