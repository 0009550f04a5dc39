"""Streams, attachments, and what a developer's own tools may do."""

import asyncio
import base64
import io
import json
import os
import threading
import time
from contextlib import aclosing
from datetime import date

import pytest
from PIL import Image

from fakes.service import Say, call, say
from fakes.tools import add, of_type, statuses, types, until
from glassloop.agent import Agent, Limits, Log, Tool, threads
from glassloop.agent.events import Reply, UserMessage
from glassloop.agent.rerun import fork
from glassloop.agent.wiring.config import OwnerConfig, UserSettings
from glassloop.agent.wiring.workspace import Workspace
from glassloop.app import BUILT_INS


async def test_a_stream_yields_every_event_and_all_the_text_in_order(service):
    service.script(Say("Adding. ", [("add", {"a": 1, "b": 2})]), say("It is three."))
    log = Log()
    items = [item async for item in Agent(service.spec, [add]).stream("Add.", log)]
    assert [item for item in items if item.type != "delta"] == log.events
    assert "".join(item.text for item in items if item.type == "delta") == "Adding. It is three."
    assert [item.type for item in items[-3:]] == ["delta", "reply", "stopped"]


async def test_leaving_a_stream_stops_the_run_and_keeps_its_words(gemini):
    gemini.script(say("Half of an answer.", hold=threading.Event()))
    log = Log()
    async for item in Agent(gemini.spec).stream("Go.", log):
        if item.type == "delta":
            break
    await until(log, lambda: not log.running)
    assert (log.events[-1].reason, log.events[-1].partial) == ("cancelled", "Half of a")


async def test_a_stream_raises_what_ask_would(gemini):
    with pytest.raises(ValueError, match="empty"):
        async with aclosing(Agent(gemini.spec).stream(" ")) as items:
            await anext(items)


@pytest.fixture
def photo(tmp_path):
    exif = Image.Exif()
    exif[0x0112], exif[0x010F] = 6, "A camera's name"  # on its side
    Image.effect_noise((3000, 2000), 30).save(tmp_path / "homework.jpg", exif=exif)
    return tmp_path / "homework.jpg"


async def test_a_picture_is_sent_upright_scaled_and_bare_and_stored_once(service, photo, home):
    service.script(call("add", a=1, b=1), say("Two."), say("Yes."))
    agent = Agent(service.spec, [add], folder=home, limits=Limits(context_tokens=10**7))
    log = (await agent.ask("Solve it.", attachments=[photo])).log
    await agent.ask("Sure?", log)
    data = log.events[0].attachments[0].image.partition(",")[2]
    sent = Image.open(io.BytesIO(base64.b64decode(data)))
    assert (sent.size, dict(sent.getexif())) == ((1045, 1568), {})
    assert log.path.read_text().count(data) == 1 and data in json.dumps(service.requests[-1])
    assert list(Log.load(log.path).bodies()) == service.requests


async def test_a_model_that_cannot_see_says_so_before_anything_is_sent(photo):
    with pytest.raises(ValueError, match="cannot see pictures"):
        await Agent("local:any/model").ask("Solve it.", log := Log(), attachments=[photo])
    assert log.events == []


async def test_an_attached_file_is_named_to_the_model_and_can_be_read(gemini, tmp_path, home):
    (tmp_path / "notes.txt").write_text("The rent is 950.")
    gemini.script(call("read_file", path="notes.txt"), say("950"))
    agent = OwnerConfig(BUILT_INS).agent(Workspace(home), UserSettings())
    await agent.ask("Summarise it.", attachments=[tmp_path / "notes.txt"])
    assert "notes.txt (text, 16 bytes)" in str(gemini.requests[0]) and "950" in gemini.results()[0]


async def test_the_model_is_told_when_no_tool_can_read_an_attachment(gemini):
    gemini.script(say("I cannot read it."))
    await Agent(gemini.spec, [add]).ask("Summarise it.", attachments=[__file__])
    assert "unable to read it" in str(gemini.requests[0])


async def test_the_file_readers_appear_in_the_run_that_writes_the_first_file(gemini, home):
    gemini.script(call("write_file", path="a.txt", content="Hi"), call("read_file", path="a.txt"), say("Hi"))
    await OwnerConfig(BUILT_INS, approve_all=True).agent(Workspace(home), UserSettings()).ask("Go.")
    assert ["read_file" in gemini.offered(index) for index in range(2)] == [False, True]


async def test_a_later_day_is_told_in_the_question_and_the_system_prompt_holds(ask, gemini):
    log = Log(events=[UserMessage(text="Hi", today=date(2026, 1, 5)), Reply(seq=1, text="Hello.")])
    await ask(say("Hello again."), log=log)
    assert "Monday, 2026-01-05" in str(gemini.requests[0]["systemInstruction"])
    assert str(date.today()) in str(gemini.requests[0]["contents"][-1])


async def test_json_in_a_string_is_decoded_unless_text_is_wanted(ask, gemini):
    def pick(numbers: list[int], options: dict[str, int] | None, text: str):
        return [numbers, options, text]

    await ask(call("pick", numbers="[1, 2]", options='{"a": 1}', text="[3]"), say("Done."), tools=[pick])
    assert json.loads(gemini.results()[0]) == [[1, 2], {"a": 1}, "[3]"]


async def test_in_the_app_an_async_tool_that_blocks_meets_its_time_limit(gemini, home):
    release = threading.Event()

    async def block():
        release.wait(20)

    gemini.script(call("block"), say("It hung."))
    config = OwnerConfig(BUILT_INS, own_tools=[Tool.of(block)], limits=Limits(tool_seconds=0.1))
    await config.agent(Workspace(home), UserSettings()).ask("Go.")
    release.set()
    assert "timed out" in gemini.results()[0]


async def test_a_tool_that_keeps_hanging_gets_no_more_threads(ask, gemini, monkeypatch):
    monkeypatch.setattr(threads, "MAX_HUNG_THREADS", 2)
    release = threading.Event()

    def hang(n: int):
        release.wait(20)

    await ask(
        *(call("hang", n=n) for n in range(3)), say("No."), tools=[hang], limits=Limits(tool_seconds=0.05)
    )
    release.set()
    assert ["never returned" in result for result in gemini.results()] == [False, False, True]


async def test_a_start_an_approval_and_a_stop_are_on_the_disk_before_the_run_goes_on(
    gemini, home, monkeypatch
):
    log, synced = Log.create(home), []
    monkeypatch.setattr(os, "fsync", lambda _: synced.append(len(log.events)))

    def send():
        return synced[-1] == len(log.events)

    gemini.script(call("send"), say("Sent."))
    agent = Agent(gemini.spec, [send], gated=["send"])
    await agent.decide(log, (await agent.ask("Send.", log)).pending[0].call_id, granted=True)
    ends = [types(log)[length - 2 : length] for length in sorted(set(synced))]
    assert ends == [
        ["reply", "stopped"],
        ["approval", "started"],
        ["started", "tool_started"],
        ["reply", "stopped"],
    ]
    assert gemini.results() == ["true"]


async def test_a_copy_made_during_a_run_does_not_say_that_the_program_ended(gemini):
    def slow():
        time.sleep(0.3)

    gemini.script(Say(calls=[("slow", {}), ("add", {"a": 1, "b": 1})]), say("Done."))
    running = asyncio.create_task(Agent(gemini.spec, [slow, add]).ask("Go.", log := Log()))
    await until(log, lambda: statuses(log))
    for copy in fork.snapshot(log), fork.with_result(log, of_type(log, "tool_result")[0].call_id, "3"):
        assert "was copied while" in of_type(copy, "tool_result")[-1].text
    assert (await running).text == "Done."


async def test_a_last_answer_that_is_retried_takes_no_more_steps(ask, gemini):
    log = (await ask(call("add", a=1, b=1), say("So far, 2."), limits=Limits(steps=1))).log
    seq = of_type(log, "request")[-1].seq
    gemini.script(say("Still 2."))
    run = await Agent(gemini.spec, [add]).resume(fork.before_step(log, seq), at_limit=fork.limit_at(log, seq))
    assert (run.reason, run.text, of_type(run.log, "request")[-1].purpose) == ("steps", "Still 2.", "wrap_up")
