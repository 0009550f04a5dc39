"""The list of conversations and its search."""

import os
import time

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
    parsed, parse = [], jsonl.parse
    monkeypatch.setattr(jsonl, "parse", lambda data: parsed.append(data) or parse(data))
    first.append(UserMessage(text="Plums?"))
    second.path.unlink()
    assert (titles(home, "plum"), sorted(titles(home))) == (["One"], ["One", "Three"])
    assert len(parsed) == 1


@pytest.mark.parametrize("damage", [b"", b"not a database" * 100, None])
def test_the_index_is_rebuilt_from_the_logs(home, damage):
    store(home, "One")
    (home / "conversations" / "torn.jsonl").write_text("{}\n")
    before, path = list_conversations(Workspace(home)), index_path(Workspace(home))
    path.unlink() if damage is None else path.write_bytes(damage)
    assert list_conversations(Workspace(home)) == list_conversations(Workspace(home)) == before
    assert len(before) == 2 and path.stat().st_size


def test_a_deleted_or_expired_conversation_leaves_no_words_behind(serve, home):
    visitor, deleted, expired = serve(), store(home, "quince"), store(home, "medlar")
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
    result = visitor.until(original := visitor.ask("Add\nthem"), "tool_result")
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
