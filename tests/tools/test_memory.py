"""Facts that last across conversations."""

import json
import subprocess
import sys

import pytest

from fakes.service import call, say
from glassloop.agent import Agent
from glassloop.tools import Memory, memory


@pytest.fixture
def mine(tmp_path):
    return Memory(tmp_path / "visitor" / "memory.json")


def recalled(mine, query):
    return [each["fact"] for each in mine.recall(query)["facts"]]


async def test_a_fact_reaches_a_later_conversation_and_no_other_visitor(gemini, mine, tmp_path):
    gemini.script(call("remember", fact="Home is Pune."), say("Saved."), call("recall"), say("Pune."))
    await Agent(gemini.spec, [mine.remember]).ask("I live in Pune.")
    await Agent(gemini.spec, [Memory(mine.path).recall]).ask("Where do I live?")
    [fact] = json.loads(gemini.results()[0])["facts"]
    assert (mine.facts(), list(fact), fact["fact"]) == ([fact], ["id", "fact", "saved"], "Home is Pune.")
    assert Memory(tmp_path / "other.json").facts() == []


def test_recall_ranks_matches_and_never_hides_that_there_are_others(mine):
    for fact in ["Likes green tea", "Home is Pune", "Drinks TEA daily"]:
        mine.remember(fact)
    assert recalled(mine, "green tea") == ["Likes green tea", "Drinks TEA daily"]
    assert "1 more did not match" in mine.recall("tea")["note"]
    assert len(recalled(mine, "which city?")) == 3


def test_a_repeat_is_kept_once_and_an_id_is_never_reused(mine):
    assert [mine.remember(fact)["id"] for fact in ["Zoë is 7", " ZOË  is 7\n"]] == [1, 1]
    assert mine.forget(1) == {"forgotten": "Zoë is 7", "id": 1}
    assert mine.remember("Zoë is 8")["id"] == 2
    with pytest.raises(ValueError, match="no fact with the id 1"):
        mine.forget(1)


@pytest.mark.parametrize(("fact", "cause"), [(" ", "1 to 500"), ("a" * 501, "1 to 500"), ("More", "is full")])
def test_the_limits_are_stated(mine, monkeypatch, fact, cause):
    monkeypatch.setattr(memory, "MAX_FACTS", 1)
    mine.remember("One")
    with pytest.raises(ValueError, match=cause):
        mine.remember(fact)


@pytest.mark.parametrize("data", [b"{", b"\xff", b'{"format": 2, "next_id": 1, "facts": []}'])
def test_a_file_that_is_damaged_or_newer_is_left_alone(mine, data):
    mine.remember("One")
    mine.path.write_bytes(data)
    with pytest.raises(ValueError, match="left as it is"):
        mine.remember("Two")
    assert mine.path.read_bytes() == data


def test_processes_that_remember_at_once_lose_nothing(mine):
    script = (
        "import sys; from glassloop.tools import Memory\n"
        "for n in range(40): Memory(sys.argv[1]).remember(f'{sys.argv[2]} {n}')"
    )
    processes = [subprocess.Popen([sys.executable, "-c", script, mine.path, mark]) for mark in "ab"]
    assert [process.wait() for process in processes] == [0, 0]
    assert [fact["id"] for fact in mine.facts()] == list(range(1, 81))
