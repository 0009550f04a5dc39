"""The sidebar's lists of conversations and memory, and moving between conversations."""

import json
import re

import pytest
from playwright.sync_api import expect

from fakes.service import call, say

pytestmark = pytest.mark.browser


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


def test_back_neither_redirects_an_edit_nor_is_trapped_by_what_is_gone(tab, gemini):
    gemini.script(say("Paris."), say("Lima."), say("Quito."), say("Bogotá."))
    tab.ask("France?")
    tab.click("New chat")
    tab.ask("Peru?")
    tab.ask("Ecuador?")
    tab.chat.get_by_role("button", name="Edit").last.click()
    tab.dialog.locator("textarea").fill("Colombia?")
    tab.page.go_back()
    tab.page.go_back()
    expect(tab.answer).to_have_text("Paris.")
    tab.click("Run from here")
    expect(tab.chat.locator(".gl-question p")).to_have_text(["Peru?", "Colombia?"])
    tab.wait_until("idle")
    rows = tab.sidebar.locator(".gl-conversations li")
    expect(rows.first).to_contain_text(re.compile(r"Peru\?.*\d:\d\d.*Edited question"))

    tab.click("Open original")
    expect(tab.answer).to_have_text("Quito.")
    tab.click("France?")
    expect(tab.question).to_be_focused()
    tab.click("Delete Peru?", rows.nth(1))
    expect(tab.dialog.get_by_role("button", name="Cancel")).to_be_focused()
    tab.click("Delete", tab.dialog)
    expect(tab.page.get_by_label("Delete France?")).to_be_focused()
    tab.page.go_back()
    expect(tab.alert).to_contain_text("no such conversation")
    tab.page.go_back()
    expect(tab.answer).to_have_text("Bogotá.")
    expect(tab.chat).to_contain_text("Its original is not here")

    tab.page.locator("#gl-top button").first.focus()
    tab.page.keyboard.press("Enter")
    expect(tab.question).to_be_focused()
