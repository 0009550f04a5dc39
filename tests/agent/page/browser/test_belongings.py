"""Settings, approvals, files, memory and past conversations, in the browser."""

import json
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from fakes.service import call, say

pytestmark = pytest.mark.browser


def test_the_model_can_change_in_mid_conversation(tab, gemini, anthropic):
    gemini.script(call("web_search", query="India"), say("Many."))
    anthropic.script(say("Still many."))
    tab.ask("How many?")
    tab.settings(Model=anthropic.spec, System_prompt="Be brief.")
    tab.ask("And now?")
    expect(tab.answer).to_have_text("Still many.")
    assert "Be brief." in json.dumps(anthropic.requests[0]["system"])
    assert "1,463,865,525" in json.dumps(anthropic.requests[0]["messages"])


def test_tools_can_be_switched_off_or_gated_and_stay_so_after_a_reload(tab, gemini):
    tab.settings(plot=False, gate_web_search=True, System_prompt="Be brief.")
    tab.page.reload()
    tab.click("Settings")
    expect(tab.page.get_by_label("System prompt")).to_have_value("Be brief.")
    expect(tab.page.get_by_role("checkbox", name="plot").first).not_to_be_checked()
    tab.click("Done")
    gemini.script(call("web_search", query="India"), say("As you wish."))
    tab.ask("Search")
    assert "plot" not in gemini.offered() and "math_solver" in gemini.offered()
    tab.chat.get_by_label("A note for the model").fill("Use what you know.")
    tab.click("Deny")
    expect(tab.answer).to_have_text("As you wish.")
    assert "Use what you know." in json.dumps(gemini.results())


def test_an_approval_waits_through_a_restart_and_the_file_can_be_downloaded(serve, visit, gemini, home):
    url = serve()
    tab = visit(url)
    gemini.script(call("write_file", path="notes.md", content="One\nTwo\n"), say("Written."))
    tab.ask("Write notes")
    serve.stop()
    serve(port=urlsplit(url).port)
    tab.page.reload()
    expect(tab.chat.locator(".gl-diff.added")).to_have_text(["+One", "+Two"])
    assert not (home / "files" / "notes.md").exists()
    tab.click("Approve")
    expect(tab.answer).to_have_text("Written.")
    assert tab.download("Download", tab.chat).read_text() == "One\nTwo\n"
    assert tab.download("notes.md", tab.sidebar).read_text() == "One\nTwo\n"


def test_memory_is_listed_and_can_be_deleted(tab, gemini):
    gemini.script(call("remember", fact="Lives in Pune"), say("Noted."), call("recall"), say("No idea."))
    tab.ask("Remember my town")
    tab.click("Delete Lives in Pune")
    tab.click("Delete", tab.dialog)
    expect(tab.sidebar).not_to_contain_text("Pune")
    tab.click("New chat")
    tab.wait_until("empty")
    tab.ask("Where do I live?")
    assert "Pune" not in json.dumps(gemini.requests[-1])


def test_past_conversations_can_be_searched_opened_and_deleted(tab, gemini, home):
    gemini.script(say("Paris."), say("Lima."))
    tab.ask("France?")
    tab.click("New chat")
    tab.wait_until("empty")
    tab.ask("Peru?")
    tab.sidebar.get_by_label("Search conversations").fill("PARIS")
    expect(tab.sidebar.locator(".item")).to_have_text(["France?"])
    tab.click("France?")
    expect(tab.answer).to_have_text("Paris.")
    tab.click("Delete France?")
    tab.click("Delete", tab.dialog)
    tab.wait_until("empty")
    assert len(list(home.rglob("*.jsonl"))) == 1


def test_a_run_that_a_crash_cut_short_offers_continue(tab, gemini, home):
    gemini.script(say("Lost."), say("Found."))
    tab.ask("Hi")
    [path] = home.rglob("*.jsonl")
    header, *events = path.read_text().splitlines(keepends=True)
    crashed = path.with_stem("crashed")
    crashed.write_text(header.replace(path.stem, "crashed") + "".join(events[:3]) + events[3][:20])
    tab.page.goto(tab.page.url.replace(path.stem, "crashed"))
    expect(tab.chat).to_contain_text("interrupted")
    tab.click("Continue")
    expect(tab.answer).to_have_text("Found.")


def test_two_visitors_neither_see_nor_wait_for_each_other(serve, visit, gemini):
    url = serve(public=True)
    first, second = visit(url), visit(url)
    gemini.script(call("remember", fact="The code is plum"), say("Slow.", delay=120), say("Quick."))
    first.give("Files to upload", "diary.txt", b"plum")
    first.send("My secret is plum")
    expect(first.cards("request")).to_have_count(2)
    second.ask("Hello")
    expect(second.answer).to_have_text("Quick.")
    assert "plum" not in json.dumps(gemini.requests[-1]) and "read_file" not in gemini.offered()
    expect(second.sidebar.locator(".item")).to_have_text(["Hello"])
    second.page.goto(first.page.url)
    expect(second.chat.get_by_role("alert")).to_contain_text("no such conversation")
    expect(second.page.locator("body")).not_to_contain_text("plum")
    first.click("Stop")
    first.wait_until("idle")


def test_a_shared_link_is_read_only_and_can_be_revoked(serve, visit, gemini):
    owner = visit(serve(public=True))
    gemini.script(call("web_search", query="India"), say("Many."))
    owner.ask("How many?")
    owner.click("Share")
    owner.click("Make a link")
    reader = visit(owner.dialog.get_by_label("Link").input_value())
    expect(reader.answer).to_have_text("Many.")
    expect(reader.question).to_be_hidden()
    expect(reader.page.get_by_role("button", name="Edit")).to_have_count(0)
    owner.click("Revoke")
    expect(owner.dialog).to_contain_text("Make a link")
    reader.page.reload()
    expect(reader.chat.get_by_role("alert")).to_contain_text("revoked")
