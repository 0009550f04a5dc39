"""The server under a full disk, a read-only folder, a power cut and tools that misbehave."""

import errno
import gc
import os
import sqlite3
import threading
from pathlib import Path

import pytest

from fakes.service import call, say
from fakes.tools import add
from fakes.visitor import of_type
from glassloop.agent import Tool, receipts, threads
from glassloop.agent.events import Limits
from glassloop.agent.log import Log
from glassloop.agent.page.storage import open_logs


class Disk:
    """While `full`, it takes half of each write to a log, as a disk does with its last block."""

    def __init__(self, monkeypatch):
        self.full, real_open = False, Path.open

        def open_(path, mode="r", *more, **options):
            file = real_open(path, mode, *more, **options)
            if mode == "ab" and self.full:
                write = file.write

                def write_half(data):
                    write(data[: len(data) // 2])
                    raise OSError(errno.ENOSPC, "No space left on device")

                file.write = write_half
            return file

        monkeypatch.setattr(Path, "open", open_)

    def fill_before(self, turn):
        def fill(_):
            self.full = True
            return turn

        return fill


@pytest.fixture
def disk(monkeypatch):
    monkeypatch.setattr(open_logs, "SAVE_RETRY_SECONDS", 0.02)
    return Disk(monkeypatch)


def test_an_answer_that_the_disk_refused_is_kept_and_saved_once_there_is_room(serve, gemini, disk, home):
    visitor, gemini.always = serve(), say("Other.")
    others = [visitor.ask() for _ in range(18)]
    gemini.script(disk.fill_before(say("The answer.")))
    conversation = visitor.ask()
    for other in others:
        visitor.follow(other)
    gc.collect()
    events = visitor.follow(conversation)
    assert of_type(events, "reply")[0]["text"] == "The answer." and "Free some space" in events[-1]["detail"]
    disk.full = False
    path = home / "conversations" / f"{conversation}.jsonl"
    assert any(len(Log.load(path).events) == len(events) or threading.Event().wait(0.02) for _ in range(1000))


def test_a_first_question_on_a_full_disk_is_refused_and_leaves_nothing(serve, gemini, disk):
    visitor, disk.full = serve(), True
    assert "No space left" in visitor.refused()["error"]
    assert visitor.listed() == [] and gemini.requests == []


def test_a_conversation_deleted_while_unsaved_stays_deleted(serve, gemini, disk):
    visitor = serve()
    gemini.script(disk.fill_before(say("The answer.")))
    visitor.delete(f"conversations/{visitor.ask()}")
    disk.full = False
    threading.Event().wait(0.1)
    assert visitor.listed() == []


def test_a_log_whose_file_is_removed_in_mid_run_is_written_whole(serve, gemini, home):
    def remove(_):
        next(home.rglob("*.jsonl")).unlink()
        return say("The answer.")

    visitor = serve()
    gemini.script(call("recall"), remove)
    conversation = visitor.start()
    assert any(b'"stopped"' in stored(home) or threading.Event().wait(0.02) for _ in range(1000))
    assert serve().follow(conversation)[-1]["reason"] == "answered"


def stored(home):
    return b"".join(path.read_bytes() for path in home.rglob("*.jsonl") if path.exists())


def test_a_read_only_home_can_be_read_and_searched(serve, gemini, home, monkeypatch):
    gemini.script(say("Zürich."))
    earlier_visit = serve()
    conversation = earlier_visit.ask()
    earlier_visit.listed()
    real_open, connect = os.open, sqlite3.connect

    def read_only(path, flags, *more, **options):  # permissions would not stop a test that runs as root
        if str(path).startswith(str(home)) and flags & (os.O_WRONLY | os.O_RDWR):
            raise OSError(errno.EROFS, "Read-only file system")
        return real_open(path, flags, *more, **options)

    monkeypatch.setattr(os, "open", read_only)
    monkeypatch.setattr(
        sqlite3,
        "connect",
        lambda path, **_: connect(f"file:{path}?mode=ro", uri=True),
    )
    visitor = serve()
    [update] = visitor.updates(conversation)
    assert update["events"][-1]["reason"] == "answered" and not update["running"]
    assert [each["id"] for each in visitor.listed("zurich")] == [conversation]
    assert "Read-only" in visitor.refused(conversation=conversation)["error"]


def test_an_approval_the_start_of_an_effect_and_a_stop_are_synced(serve, gemini, home, monkeypatch):
    durable, known = [], []

    def fsync(descriptor):
        [path] = home.rglob("*.jsonl")
        if os.fstat(descriptor).st_ino == path.stat().st_ino:
            durable.append([event.type for event in Log.load(path).events])

    def pay() -> None:
        """Pay."""
        known.append(durable[-1])

    monkeypatch.setattr(os, "fsync", fsync)
    visitor = serve(tools=[Tool.of(pay, gated=True), Tool.of(add, repeatable=True)])
    gemini.script(call("add", a=1, b=2), call("pay"), say("Slowly.", flaw="stall"))
    [waiting] = visitor.follow(conversation := visitor.ask())[-1]["pending"]
    assert [types[-1] for types in durable] == ["stopped"]  # a repeatable call waits for no disk
    visitor.post(
        f"conversations/{conversation}/decide", json={"call_id": waiting["call_id"], "granted": True}
    )
    next(update for update in visitor.updates(conversation) if "Slo" in str(update["drafts"]))
    visitor.post(f"conversations/{conversation}/stop")
    assert [types[-2:] for types in durable[1:3]] == [["approval", "started"], ["started", "tool_started"]]
    assert known == [durable[2]]
    assert durable[-1] == [event["type"] for event in visitor.follow(conversation)]


def test_an_async_tool_that_blocks_holds_up_nobody_and_is_timed_out(serve, gemini):
    begun, done = threading.Event(), threading.Event()

    async def block() -> None:
        """Block."""
        begun.set()
        done.wait(50)

    visitor = serve(public=True, tools=[block], limits=Limits(tool_seconds=0.2))
    gemini.script(call("block"))
    gemini.always = say("Hello.")
    blocked, other = visitor.start(), visitor.other()
    assert begun.wait(30)
    assert other.follow(other.ask())[-1]["reason"] == "answered"
    assert "timed out" in visitor.until(blocked, "tool_result")["output"]
    done.set()


def test_a_tool_that_hangs_leaks_only_so_many_threads(serve, gemini, monkeypatch):
    done, entered = threading.Event(), []

    def hang() -> None:
        """Hang."""
        entered.append(True)
        done.wait(50)

    monkeypatch.setattr(threads, "MOST_HUNG", 2)
    visitor = serve(tools=[hang], limits=Limits(tool_seconds=0.05))
    for _ in range(3):
        gemini.script(call("hang"), say("No luck."))
        visitor.ask()
    done.set()
    assert len(entered) == 2 and "never returned" in gemini.results()[0]


def test_a_visitors_slow_reviews_take_one_thread_and_hold_up_nobody_else(serve, gemini, monkeypatch):
    review, begun, done, at_work = receipts.review, threading.Event(), threading.Event(), []

    def slow(events, answer, tools):
        if answer.text == "Long.":
            at_work.append(answer)
            begun.set()
            done.wait(50)
        return review(events, answer, tools)

    monkeypatch.setattr(receipts, "review", slow)
    gemini.script(say("Long."), say("Long."), say("Short."))
    visitor = serve(public=True)
    both, other = [visitor.start(), visitor.start()], visitor.other()
    assert all(visitor.until(each, "reply") for each in both) and begun.wait(30)
    assert other.follow(other.ask())[-1]["reason"] == "answered"
    assert len(at_work) == 1
    done.set()
    assert [visitor.follow(each)[-1]["reason"] for each in both] == ["answered"] * 2
