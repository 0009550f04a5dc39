"""The sidebar's lists of conversations and memory, and moving between conversations."""

import json
import os
import re
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from fakes.service import call, say
from glassloop.agent.events import UserMessage
from glassloop.agent.log import Log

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


def test_a_spaces_visitor_is_told_that_a_restart_may_delete_their_data(serve, visit, monkeypatch):
    expect(visit(serve(public=True)).sidebar).not_to_contain_text("restart")
    monkeypatch.setenv("SPACE_ID", "owner/glassloop")
    expect(visit(serve(public=True)).sidebar).to_contain_text("A restart of this Space may delete")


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


def test_a_conversation_is_renamed_by_keyboard_and_its_export_takes_the_name(tab, gemini):
    gemini.script(say("Paris."))
    tab.ask("France?")
    name = "<b>Q3</b> ${6*7} Zürich"
    tab.button("Rename France?").press("Enter")
    tab.dialog.get_by_label("Name").fill("x" * 121)
    tab.page.keyboard.press("Enter")
    expect(tab.dialog.get_by_role("alert")).to_contain_text("up to 120 characters")
    tab.dialog.get_by_label("Name").fill(name)
    tab.page.keyboard.press("Enter")
    expect(tab.button(f"Rename {name}")).to_be_focused()
    expect(tab.page).to_have_title(f"{name} · glassloop")

    tab.page.reload()
    expect(tab.page).to_have_title(f"{name} · glassloop")
    expect(tab.sidebar.locator(".item")).to_have_text([name])
    with tab.page.expect_download() as download:
        tab.click("Export log")
    assert re.fullmatch(r"[^/<>]*Q3[^/<>]* Zürich\.jsonl", download.value.suggested_filename)


@pytest.mark.parametrize(("zone", "second_heading"), [("UTC", None), ("Asia/Tokyo", "Yesterday")])
def test_conversations_are_grouped_by_the_readers_own_days(serve, visit, home, zone, second_heading):
    for month, day, hour in [(3, 10, 16), (3, 10, 14), (3, 5, 12), (2, 20, 12), (1, 15, 12)]:
        log = Log.create(home / "conversations")
        log.append(UserMessage(text="Hello"))
        changed = datetime(2026, month, day, hour, tzinfo=UTC).timestamp()
        os.utime(log.path, (changed, changed))
    tab = visit(serve(), timezone_id=zone, locale="en-GB")
    tab.page.clock.set_fixed_time(datetime(2026, 3, 10, 17, tzinfo=UTC))  # 2 in the morning in Tokyo
    tab.sidebar.get_by_label("Search conversations").fill("hello")
    headings = ["Today", second_heading, "Previous 7 days", "Previous 30 days", "January 2026"]
    expect(tab.sidebar.locator("h3")).to_have_text([heading for heading in headings if heading])


def test_a_long_file_name_is_whole_wherever_it_is_listed(serve, visit, gemini):
    name = "Consolidated_financial_statements_and_notes_for_the_year_2025_final_v2.txt"
    tab = visit(serve(), width=390, height=760)
    is_whole = "e => e.scrollWidth <= e.clientWidth && e.getBoundingClientRect().right <= innerWidth"
    tab.upload("Files to upload", name, b"Hello")
    assert tab.chips.get_by_text(name).evaluate(is_whole)
    gemini.script(say("Read."))
    tab.ask("Read it")
    assert tab.chat.locator(".gl-attached").get_by_text(name).evaluate(is_whole)
    tab.click("History")
    assert tab.button(name, tab.sidebar).evaluate(is_whole)
