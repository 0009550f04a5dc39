"""Conversations survive a full disk, a read-only folder and a power cut."""

import errno
import gc
import os
import sqlite3
import time
from pathlib import Path

import pytest
from filelock import FileLock

from fakes.service import call, say
from fakes.systems import IS_WINDOWS
from fakes.tools import add
from fakes.visitor import of_type
from glassloop.agent import Tool
from glassloop.agent.log import Log
from glassloop.agent.page.storage import open_logs


class Disk:
    """While `full`, it takes half of each write to a log, as a disk does with its last block."""

    def __init__(self, monkeypatch):
        self.full = False
        real_open = Path.open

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
        """Return a turn for the fake model that first makes the disk full."""

        def fill(_):
            self.full = True
            return turn

        return fill


@pytest.fixture
def disk(monkeypatch):
    monkeypatch.setattr(open_logs, "SAVE_RETRY_SECONDS", 0.02)
    return Disk(monkeypatch)


def test_an_answer_that_the_disk_refused_is_kept_and_saved_once_there_is_room(serve, gemini, disk, home):
    visitor = serve()
    gemini.always = say("Other.")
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
    wait_until(lambda: len(Log.load(path).events) == len(events))


def test_a_first_question_on_a_full_disk_is_refused_and_leaves_nothing(serve, gemini, disk):
    visitor = serve()
    disk.full = True
    assert "No space left" in visitor.refused()["error"]
    assert visitor.listed() == [] and gemini.requests == []


def test_a_conversation_deleted_while_unsaved_stays_deleted(serve, gemini, disk):
    visitor = serve()
    gemini.script(disk.fill_before(say("The answer.")))
    visitor.delete(f"conversations/{visitor.ask()}")
    disk.full = False
    time.sleep(0.1)  # long enough for several retries of the save
    assert visitor.listed() == []


def test_a_log_whose_file_is_removed_in_mid_run_is_written_whole(serve, gemini, home):
    def remove(_):
        next(home.rglob("*.jsonl")).unlink()
        return say("The answer.")

    visitor = serve()
    gemini.script(call("recall"), remove)
    conversation = visitor.start()
    wait_until(lambda: b'"stopped"' in read_logs(home))
    assert serve().follow(conversation)[-1]["reason"] == "answered"


def wait_until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline, "The condition never became true."
        time.sleep(0.02)


def read_logs(home):
    return b"".join(path.read_bytes() for path in home.rglob("*.jsonl") if path.exists())


def test_a_read_only_home_can_be_read_and_searched(serve, gemini, home, monkeypatch):
    gemini.script(say("Zürich."))
    earlier_visit = serve()
    conversation = earlier_visit.ask()
    earlier_visit.listed()
    real_open = os.open
    connect = sqlite3.connect

    def read_only(path, flags, *more, **options):  # permissions would not stop a test that runs as root
        if str(path).startswith(str(home)) and flags & (os.O_WRONLY | os.O_RDWR):
            raise OSError(errno.EROFS, "Read-only file system")
        return real_open(path, flags, *more, **options)

    monkeypatch.setattr(os, "open", read_only)
    if IS_WINDOWS:  # there, a lock's file is not opened through os.open
        monkeypatch.setattr(FileLock, "acquire", lambda lock, **_: read_only(lock.lock_file, os.O_RDWR))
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
    durable = []
    known = []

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
    conversation = visitor.ask()
    [waiting] = visitor.follow(conversation)[-1]["pending"]
    assert [types[-1] for types in durable] == ["stopped"]  # a repeatable call waits for no disk
    visitor.post(
        f"conversations/{conversation}/decide", json={"call_id": waiting["call_id"], "granted": True}
    )
    next(update for update in visitor.updates(conversation) if "Slo" in str(update["drafts"]))
    visitor.post(f"conversations/{conversation}/stop")
    assert [types[-2:] for types in durable[1:3]] == [["approval", "started"], ["started", "tool_started"]]
    assert known == [durable[2]]
    assert durable[-1] == [event["type"] for event in visitor.follow(conversation)]
