"""Tool calls that wait for the user's approval."""

import json
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from fakes.service import call, say

pytestmark = pytest.mark.browser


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
    assert not list(home.rglob("notes.md"))
    tab.click("Approve")
    expect(tab.answer).to_have_text("Written.")
    assert tab.download("Download", tab.chat).read_text() == "One\nTwo\n"
    assert tab.download("notes.md", tab.sidebar).read_text() == "One\nTwo\n"
