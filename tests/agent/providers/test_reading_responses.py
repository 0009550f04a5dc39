"""Replies that the real services sent, replayed through the real SDKs and the loop."""

import json

import pytest

from fakes.gemini import sse
from fakes.openai import event
from fakes.service import Raw, say
from fakes.tools import of_type, unanswered
from glassloop.agent import Agent, Tool, model_requests

# What the user is told of each recording that holds no usable reply, and whether it is tried again.
FAULTS = {
    "anthropic-401": ("key", False),
    "gemini-400-invalid-key": ("key", False),
    "gemini-429-per-minute": ("34.4 s", False),  # too long a wait, as this test is set up
    "gemini-max-tokens-no-parts": ("cut off", False),
    "gemini-safety": ("SAFETY", False),
    "gemini-stream-404-model": ("retired", False),
    "gemini-stream-error-midway": ("499", True),
    "gemini-stream-prompt-blocked": ("SAFETY", False),
    "gemini-stream-recitation": ("RECITATION", False),
    "gemini-unexpected-tool-call": ("UNEXPECTED_TOOL_CALL", True),
}


def as_stream(recording):
    """The providers always stream, so a reply that was recorded whole is sent as one event."""
    if recording["status"] != 200 or "event-stream" in recording["content_type"]:
        return Raw(recording["status"], recording["body"], recording["content_type"])
    whole = json.loads(recording["body"])
    if recording["provider"] == "gemini":
        return sse(whole)
    (choice,) = whole["choices"]
    return Raw(
        200, event(choice["message"], choice["finish_reason"], usage=whole["usage"]), "text/event-stream"
    )


def check_fault(run, words, retried):
    told = of_type(run.log, "retry")[0].message if retried else run.detail
    assert words in told
    assert (run.text, of_type(run.log, "tool_started")) == ("Next." if retried else "", [])


def check_reply(run, expect):
    reply = of_type(run.log, "reply")[0]
    calls = [{"name": call.name, "args": None if call.problem else call.arguments} for call in reply.calls]
    assert (reply.text, calls) == (expect["text"], expect["calls"])
    assert (reply.finish == "length") == (expect["finish"] in ("length", "MAX_TOKENS"))
    assert len(of_type(run.log, "tool_started")) == sum(call["args"] is not None for call in calls)
    assert reply.usage.input > 0 and reply.usage.output > 0
    assert (run.reason, unanswered(run.log)) == ("answered", [])


@pytest.mark.parametrize("vendor", ["gemini", "openai", "anthropic"])
async def test_every_recording_gives_the_reply_or_the_fault_that_it_holds(
    request, shared_data, monkeypatch, subtests, vendor
):
    monkeypatch.setattr(model_requests, "MAX_WAIT_S", 1)
    service = request.getfixturevalue(vendor)
    service.always, service.accept_any_signature = say("Next."), True
    files = sorted((shared_data / "recorded").glob(f"{vendor}-*.json"))
    assert files
    for file in files:
        with subtests.test(file.stem):
            recording = json.loads(file.read_text("utf-8"))
            names = {call["name"] for call in recording["expect"]["calls"]}
            service.script(as_stream(recording))
            # Gemini 2.5 signs nothing, and asks for no signature back.
            spec = "gemini:gemini-2.5-flash" if '"gemini-2.' in recording["body"] else service.spec
            agent = Agent(spec if vendor == "gemini" else service.spec, [Tool(n, n, {}, dict) for n in names])
            run = await agent.ask("Go on.")
            if file.stem in FAULTS:
                check_fault(run, *FAULTS[file.stem])
            else:
                check_reply(run, recording["expect"])
                assert (await agent.ask("And then?", run.log)).text == "Next."
            assert not service.problems
