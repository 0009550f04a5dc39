"""The names that people give to conversations."""

import os
import time

import pytest

from fakes.service import say
from glassloop.agent.page.hosting.expiry import SECONDS_PER_DAY, delete_expired


@pytest.fixture
def visitor(serve, gemini):
    gemini.always = say("Paris.")
    return serve(public=True)


def rename(visitor, conversation, name):
    return visitor.put(f"conversations/{conversation}/name", json={"name": name})


def titles(visitor, query=""):
    return [entry["title"] for entry in visitor.get("conversations", params={"query": query}).json()]


def test_a_name_survives_a_restart_is_searchable_and_can_be_removed(visitor, serve):
    conversation = visitor.ask()
    [question] = titles(visitor)
    rename(visitor, conversation, "  Zürich\n trip ")
    restarted = serve(public=True)
    assert titles(restarted, "zurich paris") == ["Zürich trip"]
    assert titles(restarted, "zurich lima") == []
    rename(restarted, conversation, " ")
    assert titles(restarted) == [question]
    assert titles(restarted, "zurich") == []


def test_a_name_is_deleted_with_its_conversation(visitor, home):
    conversation = visitor.ask()
    rename(visitor, conversation, "Merger plans")
    assert titles(visitor, "merger") == ["Merger plans"]
    visitor.delete(f"conversations/{conversation}")
    assert rename(visitor, conversation, "Merger plans").json()["kind"] == "gone"
    assert not [path for path in home.rglob("*") if path.is_file() and b"erger" in path.read_bytes()]


def test_a_name_is_its_owners_alone(visitor):
    conversation = visitor.ask()
    rename(visitor, conversation, "Merger plans")
    other = visitor.other()
    assert rename(other, conversation, "Mine").json()["kind"] == "gone"
    link = visitor.post(f"conversations/{conversation}/link").json()["link"]
    shared = other.get(f"links/{link}/events").text
    assert "Paris." in shared and "Merger" not in shared


@pytest.mark.parametrize(("old_file", "files_left"), [("*.name", 1), ("*.jsonl", 0)])
def test_a_name_expires_when_its_conversation_does(visitor, home, old_file, files_left):
    rename(visitor, visitor.ask(), "Trip")
    [path] = home.rglob(old_file)
    long_ago = time.time() - 10 * SECONDS_PER_DAY
    os.utime(path, (long_ago, long_ago))
    delete_expired(home, keep_days=7)
    assert len(list(home.rglob("*.name"))) == len(list(home.rglob("*.jsonl"))) == files_left
