"""How a share link is stored, and how long it works."""

import os
import time

import pytest

from fakes.service import call, say

DAY = 24 * 3600


def test_a_link_ends_when_it_says(serve, gemini, home):
    owner = serve(public=True, rules={"keep_days": 2})
    gemini.script(say("Hello."))
    conversation = owner.ask()
    [path] = home.rglob("*.jsonl")
    changed = time.time() - DAY
    os.utime(path, (0, changed))
    before = owner.get(f"conversations/{conversation}/link").json()
    link = owner.share(conversation)
    assert before["link"] is None
    assert before["ends"] == pytest.approx(changed + 2 * DAY, abs=1)
    assert next(owner.updates(link, "links"))["ends"] == before["ends"]
    os.utime(home / "links" / link, (0, time.time() - 2 * DAY))
    assert owner.other().get(f"links/{link}/events").json()["kind"] == "gone"
    assert owner.share(conversation) != link


@pytest.mark.parametrize("route", ["", "/link"])
def test_a_link_is_gone_once_it_is_revoked_or_its_conversation_deleted(serve, gemini, route):
    owner = serve(public=True)
    gemini.script(say("Hello."))
    conversation = owner.ask()
    link = owner.share(conversation)
    owner.delete(f"conversations/{conversation}{route}")
    refusal = owner.other().get(f"links/{link}/events").json()
    assert refusal["kind"] == "gone" and "revoked" in refusal["error"]


@pytest.mark.parametrize(("suffix", "shows_fact"), [("", False), ("\nwith private results", True)])
def test_a_link_that_an_earlier_version_stored_keeps_its_choice(serve, gemini, home, suffix, shows_fact):
    owner = serve(public=True)
    gemini.script(call("remember", fact="The code is plum"), say("Noted."))
    owner.ask()
    [path] = home.rglob("*.jsonl")
    token = "0123456789abcdef" * 2
    (home / "links").mkdir()
    (home / "links" / token).write_text(path.relative_to(home).as_posix() + suffix)
    path.with_suffix(".link").write_text(token)
    shown = owner.other().get(f"links/{token}/events").text
    assert "Noted." in shown
    assert ("plum" in shown) == shows_fact
