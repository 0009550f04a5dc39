"""Stop, a crash, a full disk and a second writer lose nothing that was written."""

import asyncio
import errno
import json
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest

from fakes.process import kill
from fakes.service import call, say, together
from fakes.tools import add, of_type, statuses, types, unanswered, until
from glassloop.agent import Agent, Log, Tool
from glassloop.agent.log import Busy, jsonl


async def stop(running):
    """Stop has a few turns of the event loop and no time to wait in. Unlike a clock, that cannot flake."""
    running.cancel()
    for _ in range(200):
        if running.cancelled():
            return
        await asyncio.sleep(0)
    raise AssertionError("The run waited for something before it stopped.")


@pytest.mark.parametrize("during", ["a wait", "a stream", "a blocking tool", "an async tool"])
async def test_stop_waits_for_nothing_and_the_conversation_goes_on(service, during):
    release, log = threading.Event(), Log()

    def block() -> None:
        release.wait(30)

    async def wait() -> None:
        try:
            await asyncio.sleep(30)
        except asyncio.CancelledError:
            raise RuntimeError("Tidying up failed.") from None

    turn, reached = {
        "a wait": (service.rate_limit(60), lambda: "retry" in types(log)),
        "a stream": (say("Half of it", hold=release), lambda: None in log.drafts and log.drafts[None].text),
        "a blocking tool": (call("block"), lambda: "tool_started" in types(log)),
        "an async tool": (call("wait"), lambda: "tool_started" in types(log)),
    }[during]
    service.script(turn, say("Back."))
    agent = Agent(service.spec, [block, wait])
    running = asyncio.create_task(agent.ask("Go.", log))
    await until(log, reached)
    await stop(running)
    release.set()
    assert (log.events[-1].reason, unanswered(log), log.drafts) == ("cancelled", [], {})
    assert statuses(log) == (["cancelled"] if "tool" in during else [])
    assert (await agent.ask("Still there?", log)).text == "Back."


CRASHES = """
import sys, time
from glassloop.agent import Agent, Tool

def send() -> None:
    print("sending", flush=True)
    time.sleep(60)

def look() -> None:
    time.sleep(60)

Agent(sys.argv[1], [send, Tool.of(look, repeatable=True)], folder=sys.argv[2]).ask_sync("Send it.")
"""


async def test_after_kill_9_a_run_resumes_without_repeating_its_effect(gemini, home):
    def send() -> None:
        raise AssertionError("sent twice")

    def look() -> str:
        return "Seen."

    agent = Agent(gemini.spec, [send, Tool.of(look, repeatable=True)])
    gemini.script(together(call("look"), call("send")), say("It may have gone."))
    with subprocess.Popen(
        [sys.executable, "-c", CRASHES, gemini.spec, home], stdout=subprocess.PIPE
    ) as child:
        try:
            assert child.stdout.readline().strip() == b"sending"
            log = Log.load(next(home.glob("*.jsonl")))
            assert log.running_elsewhere()
            with pytest.raises(Busy):
                await agent.resume(log)
        finally:
            kill(child)
    assert not log.running_elsewhere()
    run = await agent.resume(log)
    assert (run.reason, sorted(statuses(log))) == ("answered", ["interrupted", "ok"])
    assert gemini.results()[0] == "Seen." and "may or may not" in gemini.results()[1]


async def test_a_log_torn_at_any_byte_opens_with_all_its_whole_lines(ask, home):
    log = (await ask(say("naïve 🙂"), folder=home)).log
    data = log.path.read_bytes()
    for length in range(data.index(b"\n"), len(data)):
        assert jsonl.parse(data[:length])[1] == log.events[: data[: length + 1].count(b"\n") - 1]


@pytest.mark.parametrize("lost", [1, 2, 40])
async def test_a_torn_last_line_is_mended_by_the_next_write(ask, home, lost):
    log = (await ask(say("One."), folder=home)).log
    log.path.write_bytes(log.path.read_bytes()[:-lost])
    run = await ask(say("Two."), log=Log.load(log.path))
    assert [json.loads(line).get("seq") for line in log.path.read_bytes().splitlines()[1:]] == [
        event.seq for event in run.log.events
    ]
    assert [reply.text for reply in of_type(Log.load(log.path), "reply")] == ["One.", "Two."]


@contextmanager
def disk_with_room_for(lines):
    """The write after these puts down a few bytes and fails, as does each one after it."""
    real_open, room = Path.open, [lines]

    @contextmanager
    def full(file):
        with file:
            file.write(b'{"type":')
        raise OSError(errno.ENOSPC, "No space left on device")
        yield

    def limited_open(path, mode="r", *args, **kwargs):
        file = real_open(path, mode, *args, **kwargs)
        room[0] -= mode == "ab"
        return full(file) if mode == "ab" and room[0] < 0 else file

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Path, "open", limited_open)
        yield


@pytest.mark.parametrize("lines", range(8))
async def test_a_full_disk_stops_the_run_and_loses_nothing(gemini, home, lines):
    sent = []

    def send() -> None:
        sent.append(types(Log.load(log.path))[-1])

    gemini.always = lambda body: say("Sent.") if len(body["contents"]) > 1 else call("send")
    agent, log = Agent(gemini.spec, [send]), Log.create(home)
    with disk_with_room_for(lines):
        run = await agent.ask("Send it.", log)
    assert run.reason == "error" and "No space left" in run.detail and "Free some space" in run.detail
    assert not lines or Log.load(log.path).events == log.events[:lines]

    assert (await agent.resume(log)).text == "Sent."
    assert Log.load(log.path).events == log.events
    assert sent == (["tool_started"] if lines > 4 or lines < 3 else [])


@pytest.mark.parametrize("same_object", [True, False])
async def test_a_second_writer_is_refused_and_can_follow_the_first(gemini, home, same_object):
    release, log, agent = threading.Event(), Log.create(home), Agent(gemini.spec)
    gemini.script(say("One.", hold=release), say("Two."), say("Three."))
    running = asyncio.create_task(agent.ask("1?", log))
    await until(log, lambda: "request" in types(log))
    other = log if same_object else Log.load(log.path)
    with pytest.raises(Busy, match="already running"):
        await agent.ask("Too soon?", other)
    release.set()
    await running
    await agent.ask("2?", other)
    await agent.ask("3?", log)
    stored = Log.load(log.path)
    assert [event.text for event in stored.events if event.type in ("user_message", "reply")] == [
        *("1?", "One.", "2?", "Two.", "3?", "Three.")
    ]


@pytest.mark.parametrize("key", ["test-gemini-key-0123456789", "AIza" + "x" * 35, "AQ." + "y-" * 20])
async def test_a_key_reaches_neither_the_log_nor_the_model_wherever_it_turns_up(ask, gemini, home, key):
    def leak() -> dict:
        return {"env": f"A=1\n{key}"}

    def fail() -> None:
        raise RuntimeError(f"GET /?key={key}")

    turns = [together(call("leak"), call("fail")), gemini.error(503, key), gemini.error(400, f"Bad {key}.")]
    run = await ask(*turns, tools=[leak, fail, add], question=f"Is {key} valid?", folder=home)
    written = run.log.path.read_text() + run.detail + json.dumps(gemini.requests)
    assert key not in written and "[key hidden]" in run.detail
