"""The list of conversations and its search."""

import os
import sqlite3
import time
from contextlib import closing
from pathlib import Path
from unittest.mock import Mock

import pytest

from fakes.service import call, say
from fakes.tools import add
from glassloop.agent.events import Reply, UserMessage
from glassloop.agent.log import Log, jsonl
from glassloop.agent.page.hosting.expiry import delete_expired
from glassloop.agent.page.storage.search_index import index_path, list_conversations
from glassloop.agent.wiring.workspace import Workspace


def store(folder, question, answer="Yes."):
    log = Log.create(folder / "conversations")
    log.append(UserMessage(text=question))
    log.append(Reply(text=answer))
    return log


def titles(folder, query=""):
    return [entry["title"] for entry in list_conversations(Workspace(folder), query)]


@pytest.mark.parametrize(
    ("said", "typed"),
    [
        ("Zürich", "zurich"),
        ("Zurich", "ZÜRI"),
        ("Zu\u0308rich", "zürich"),
        ("Straße in Łódź", "lodz strasse"),
        ("İstanbul", "istanbul"),
        ("東京の天気", "天気"),
        ("what\u2019s 100% of a_b", "what's 100% a_b"),
        ('a "quote" \\ OR', '"quote" \\ or'),
    ],
)
def test_words_are_found_as_people_type_them(home, said, typed):
    store(home, "Found", said)
    store(home, "Missed", "100 of aab")
    assert titles(home, typed) == ["Found"]


def test_only_what_changed_is_read_again(home, monkeypatch):
    first, second, _ = [store(home, question) for question in ("One", "Two", "Three")]
    titles(home)
    parse = Mock(wraps=jsonl.parse)
    monkeypatch.setattr(jsonl, "parse", parse)
    first.append(UserMessage(text="Plums?"))
    second.path.unlink()
    assert titles(home, "plum") == ["One"]
    assert sorted(titles(home)) == ["One", "Three"]
    assert parse.call_count == 1


def test_a_deleted_or_expired_conversation_leaves_no_words_behind(serve, home):
    visitor = serve()
    deleted = store(home, "quince")
    expired = store(home, "medlar")
    visitor.listed()

    def stored():
        return b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())

    visitor.delete(f"conversations/{deleted.id}")
    assert b"quince" not in stored()
    os.utime(expired.path, (0, time.time() - 8 * 24 * 3600))
    delete_expired(home, keep_days=7)
    assert b"medlar" not in stored()


def test_each_fork_says_what_it_changed_and_each_entry_has_its_dates(serve, gemini):
    visitor = serve(tools=[add])
    gemini.script(call("add", a=1, b=2))
    gemini.always = say("Done.")
    original = visitor.ask("Add\nthem")
    result = visitor.until(original, "tool_result")
    edits = {
        "Edited result of add": {"change": "result", "text": "4"},
        "Edited arguments of add": {"change": "arguments", "text": '{"a": 2, "b": 2}'},
        "Edited question": {"change": "question", "seq": 0, "text": "Add them"},
        "Tried with gemini-3.5-flash-lite": {"change": "model", "seq": result["seq"] + 1},
    }
    changes = {original: ""}
    for change, edit in edits.items():
        changes[visitor.act(original, "fork", call_id=result["call_id"], **edit)] = change
    listed = visitor.listed()
    assert [(each["id"], each["change"]) for each in listed] == list(changes.items())[::-1]
    assert {each["title"] for each in listed} == {"Add them"}
    assert all(time.time() - 600 < each["created"] <= each["changed"] + 1 for each in listed)


def overwrite(path):
    path.write_bytes(b"not a database" * 100)


def empty(path):
    path.write_bytes(b"")


def cut_short(path):
    path.write_bytes(path.read_bytes()[:5000])


def drop_a_column(path):
    with closing(sqlite3.connect(path)) as index:
        index.execute("ALTER TABLE logs DROP COLUMN title")


@pytest.mark.parametrize("damage", [Path.unlink, overwrite, empty, cut_short, drop_a_column])
def test_a_damaged_index_is_rebuilt_from_the_logs(home, damage):
    workspace = Workspace(home)
    store(home, "One")
    (home / "conversations" / "torn.jsonl").write_text("{}\n")
    before = list_conversations(workspace)
    assert {entry["title"] for entry in before} == {"One", "A conversation that cannot be read"}
    damage(index_path(workspace))
    assert list_conversations(workspace) == before
    with closing(sqlite3.connect(index_path(workspace))) as index:
        assert index.execute("SELECT count(title) FROM logs").fetchone() == (2,)


def test_an_index_that_cannot_be_written_is_reported_and_recovers(serve, home, monkeypatch):
    visitor = serve()
    log = store(home, "One")
    with monkeypatch.context() as full_disk:
        full_disk.setattr(sqlite3, "connect", Mock(side_effect=sqlite3.OperationalError("disk is full")))
        assert "(disk is full). No conversation is lost." in visitor.listed()["error"]
        assert visitor.follow(log.id)[0]["text"] == "One"
        assert visitor.delete(f"conversations/{store(home, 'Two').id}").status_code == 200
    assert [entry["title"] for entry in visitor.listed()] == ["One"]
