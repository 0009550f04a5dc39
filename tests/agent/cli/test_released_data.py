"""What each release stored still opens whole. The files in tests/data were written by those releases."""

import json
import shutil

import pytest

from fakes.paths import STORED_LOGS
from fakes.service import call, say
from glassloop.agent import Log


@pytest.fixture(params=["0.1.0", "0.2.0"])
def stored(request, home):
    """The one conversation of a data folder that also has one remembered fact."""
    shutil.copytree(STORED_LOGS / f"home-{request.param}", home, dirs_exist_ok=True)
    [path] = home.glob("conversations/*.jsonl")
    return path


def test_a_conversation_has_every_event_and_goes_on_with_its_memory(glassloop, gemini, stored):
    before = stored.read_bytes()
    types = [json.loads(line)["type"] for line in before.splitlines()[1:]]
    assert [event.type for event in Log.load(stored).events] == types
    assert "Your rent is 15,000 euros a year." in glassloop("show", stored.stem).out
    assert stored.stem in glassloop("list", "rent").out

    gemini.script(call("recall", query="rent"), say("You live in Köln."))
    # This fake did not sign the stored replies, so it is asked as another model, which gets no signatures.
    ran = glassloop(
        "ask", "--continue", stored.stem, "--model", "gemini:gemini-3.8-flash", "Where do I live?"
    )
    assert ran.out == "You live in Köln.\n"
    assert "15000" in gemini.results()[1] and "lives in Köln and pays 1,250 euros" in gemini.results()[2]
    assert stored.read_bytes().startswith(before)


def test_an_exported_log_can_be_verified_and_exported_again(glassloop, stored, tmp_path):
    exported = str(shutil.copy(stored, tmp_path / "exported.jsonl"))
    assert "1 hold, 0 differ" in glassloop("verify", exported).out
    glassloop("show", exported, "--html", str(tmp_path / "page.html"))
    assert Log.load(tmp_path / "page.html").events == Log.load(stored).events


def test_a_page_from_the_first_release_is_refused_with_the_cause():
    """Such a page opens in a browser as it always did, but it has no log in it."""
    with pytest.raises(ValueError, match=r"version 0\.1"):
        Log.load(STORED_LOGS / "page-0.1.0.html")
