"""Second clicks, Back, lost focus and small screens."""

import re
import threading

import pytest
from playwright.sync_api import expect

from fakes.service import call, say

pytestmark = pytest.mark.browser


def test_a_second_click_or_enter_does_no_harm_and_a_notice_goes_with_its_cause(tab, gemini):
    hold = threading.Event()
    gemini.script(say("One."), say("Slowly does it.", hold=hold))
    tab.question.fill("First")
    tab.page.evaluate("glassloop.then((page) => { page.ask(); page.ask(); })")
    expect(tab.answer).to_have_text("One.")
    tab.wait_until("idle")
    tab.question.fill("Second")
    place = tab.page.locator("#gl-send").bounding_box()
    for _ in range(2):
        tab.page.mouse.click(place["x"] + 20, place["y"] + 20)
        tab.wait_until("running")
    tab.send("Third")
    expect(tab.alert).to_contain_text("already running")
    hold.set()
    expect(tab.answer).to_have_text("Slowly does it.")
    expect(tab.alert).to_be_empty()
    expect(tab.question).to_have_value("Third")

    gemini.script(call("write_file", path="a.md", content="One\n"), say("Written."))
    tab.ask("Write")
    tab.chat.get_by_role("button", name="Approve").dblclick()
    expect(tab.answer).to_have_text("Written.")
    expect(tab.alert).to_be_empty()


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


def test_a_phones_drawer_is_filled_by_the_list_and_stays_through_a_delete(serve, visit, gemini):
    tab = visit(serve(), width=390, height=760)
    gemini.script(say("Paris."))
    tab.ask("France?")
    tab.click("History")
    assert tab.sidebar.locator(".gl-conversations").bounding_box()["height"] > 450
    tab.click("Delete France?")
    tab.click("Delete", tab.dialog)
    tab.wait_until("empty")
    expect(tab.sidebar.get_by_text("None yet.")).to_be_visible()


def test_a_frame_that_sizes_itself_gets_a_usable_height(tab):
    tab.page.add_init_script(
        "if (window !== top) window.parentIFrame = new Proxy({}, {get: (_, name) => (value) => {"
        "  if (name === 'size') frameElement.style.height = `${value}px` }})"
    )
    tab.page.set_content(f'<iframe src="{tab.page.url}" style="width: 1000px; height: 150px"></iframe>')
    expect(tab.page.frame_locator("iframe").get_by_placeholder("Ask a question")).to_be_visible()
    tab.page.wait_for_function("document.querySelector('iframe').clientHeight > 700")
    assert tab.page.locator("iframe").bounding_box()["height"] < 900


def test_verify_says_which_results_still_hold(tab, gemini, home):
    (home / "files").mkdir()
    (home / "files" / "a.txt").write_text("old")
    calls = call("math_solver", operation="evaluate", expression="6*7"), call("read_file", path="a.txt")
    gemini.script(*calls, call("web_search", query="India"), say("Done."))
    tab.ask("Work")
    (home / "files" / "a.txt").write_text("new")
    tab.click("Verify")
    expect(tab.dialog.locator(".gl-pill")).to_have_text(["holds", "differs", "skipped"])
    tab.click("read_file", tab.dialog)
    expect(tab.cards("call").nth(1)).to_be_in_viewport()
