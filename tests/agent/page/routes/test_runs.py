"""Asking, forking and verifying through the routes, and the model and settings that a run gets."""

import asyncio
import json

from fakes.service import call, say
from fakes.tools import add
from fakes.visitor import of_type
from glassloop.agent import Agent
from glassloop.agent.events import Limits

WRITE = call("write_file", path="a.txt", content="plum")


def model_shown(visitor, conversation):
    return next(visitor.updates(conversation))["model"]


def test_a_conversation_keeps_its_model_until_another_is_named(serve, gemini, anthropic):
    visitor = serve()
    gemini.script(say("One."), say("Five."))
    anthropic.script(say("Two."), WRITE, say("Three."), say("Four."))
    original = visitor.ask()
    step = visitor.until(original, "request")["seq"]
    fork = visitor.act(original, "fork", change="model", seq=step, model=anthropic.spec)
    visitor = serve()  # nothing of it is kept in memory
    assert model_shown(visitor, fork) == anthropic.spec
    visitor.decide(visitor.ask(conversation=fork), True)
    visitor.act(fork, "fork", change="question", seq=0, text="Hello")
    visitor.ask(conversation=fork, model=gemini.spec)
    assert model_shown(visitor, fork) == gemini.spec


def test_a_follow_up_keeps_the_usual_models_fallback(serve, gemini):
    visitor = serve()
    gemini.script(say("One."), gemini.daily_quota(), say("Two."))
    conversation = visitor.ask(conversation=visitor.ask())
    assert visitor.follow(conversation)[-1]["reason"] == "answered"
    assert model_shown(visitor, conversation) == gemini.spec


def test_an_import_chooses_no_model(serve, gemini, anthropic):
    visitor = serve()
    anthropic.script(say("One."))
    exported = visitor.get(f"conversations/{visitor.ask(model=anthropic.spec)}/log").content
    imported = visitor.post("import", content=exported).json()["id"]
    assert model_shown(visitor, imported) is None
    gemini.script(say("Two."), say("Three."))
    visitor.act(imported, "fork", change="question", seq=0, text="Hello")
    visitor.ask(conversation=imported)
    assert len(anthropic.requests) == 1


def test_settings_reach_the_request_and_a_wrong_one_is_named(serve, gemini):
    visitor = serve()
    gemini.script(say("Hello."))
    events = visitor.follow(visitor.ask(temperature=0.5, max_output_tokens=99, review=False))
    config = gemini.requests[0]["generationConfig"]
    assert (config["temperature"], config["maxOutputTokens"]) == (0.5, 99) and not of_type(events, "review")
    assert "temperature" in visitor.refused(temperature=3)["error"]


def test_a_retry_of_a_last_answer_takes_no_more_steps(serve, gemini):
    visitor = serve(tools=[add], limits=Limits(steps=1))
    gemini.script(call("add", a=1, b=2), say("So far, 3."), say("Only 3."))
    conversation = visitor.ask()
    last = of_type(visitor.follow(conversation), "request")[-1]
    events = visitor.follow(visitor.act(conversation, "fork", change="model", seq=last["seq"]))
    assert [request["purpose"] for request in of_type(events, "request")] == ["step", "wrap_up"]
    assert events[-1]["reason"] == "steps"


def test_the_run_that_writes_the_first_file_can_read_it(serve, gemini):
    visitor = serve(approve_all=True)
    gemini.script(WRITE, call("read_file", path="a.txt"), say("Read."))
    visitor.ask()
    assert "read_file" not in gemini.offered(0) and "read_file" in gemini.offered(1)
    assert "plum" in json.dumps(gemini.results())


def test_an_attachment_is_named_to_the_model_and_must_be_ones_own(serve, gemini):
    visitor = serve(public=True)
    notes = visitor.upload("notes.txt", b"plum")
    gemini.script(say("Seen."))
    visitor.ask(attachments=[notes])
    assert "Attached: notes.txt" in json.dumps(gemini.requests[0])
    assert "is gone" in visitor.other().refused(attachments=[notes])["error"]
    assert "is gone" in visitor.refused(attachments=[f"../files/{notes}"])["error"]


def test_verify_finds_an_edited_result(serve, gemini):
    visitor = serve()
    gemini.script(call("math_solver", operation="evaluate", expression="6*7"), say("Done."), say("Done."))
    original = visitor.ask()
    result = visitor.until(original, "tool_result")
    text = json.dumps(result["output"]).replace("42", "43")
    fork = visitor.act(original, "fork", change="result", call_id=result["call_id"], text=text)
    checks = [visitor.post(f"conversations/{each}/verify").json()["checks"] for each in (original, fork)]
    assert [check["verdict"] for [check] in checks] == ["holds", "differs"]


def test_a_pasted_key_is_checked_and_a_visitor_cannot_use_the_owners(serve, gemini):
    visitor = serve(public=True)
    key = gemini.environment()["GEMINI_API_KEY"]
    assert gemini.spec in visitor.post("models", json={"vendor": "gemini", "key": key}).json()["models"]
    wrong = visitor.refused("models", vendor="gemini", key="a-key-that-is-wrong")
    assert wrong["kind"] == "key" and "a-key-that-is-wrong" not in wrong["error"]
    assert "Paste a key" in visitor.refused("models", vendor="gemini", key=" ")["error"]


def test_a_run_that_waits_before_its_first_event_is_started(serve, gemini, monkeypatch):
    ask = Agent.ask

    async def ask_after_a_wait(*arguments, **options):
        await asyncio.sleep(0.05)
        return await ask(*arguments, **options)

    monkeypatch.setattr(Agent, "ask", ask_after_a_wait)
    gemini.script(say("Hello."))
    visitor = serve()
    assert visitor.follow(visitor.start())[-1]["reason"] == "answered"
