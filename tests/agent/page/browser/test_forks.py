"""Editing a result, a call, a question or a model, which runs again from there in a fork."""

import json
import re
import threading

import pytest
from playwright.sync_api import expect

from fakes.service import call, say
from fakes.tools import add

pytestmark = pytest.mark.browser


def edit(tab, label, text, within=None):
    tab.click(label, within or tab.cards("call").last)
    tab.dialog.locator("textarea, input").fill(text)
    tab.click("Run from here")


def test_an_edited_result_makes_a_fork_that_is_marked_and_compared(answered_tab, gemini, home):
    [original] = home.rglob("*.jsonl")
    before = original.read_bytes()
    gemini.script(say("It is 9,999."))
    edit(answered_tab, "Edit result", "9999")
    expect(answered_tab.answer).to_have_text(re.compile("It is 9,999 edited"))
    expect(answered_tab.cards("call").last.locator("summary").first).to_contain_text("edited")
    expect(answered_tab.chat).to_contain_text("not undone")
    assert "9999" in json.dumps(gemini.results()[-1]) and original.read_bytes() == before
    answered_tab.wait_until("idle")
    answered_tab.click("Compare")
    expect(answered_tab.dialog.locator(".gl-prose")).to_contain_text(["It is 1,234", "It is 9,999"])
    expect(answered_tab.dialog.locator(".gl-totals > :first-child dd")).to_have_text(["1", "1"])
    answered_tab.page.keyboard.press("Escape")
    answered_tab.click("Open original")
    expect(answered_tab.answer).to_have_text("It is 1,234.")


def test_edited_arguments_run_the_tool_again_and_bad_json_is_refused(answered_tab, gemini):
    edit(answered_tab, "Edit arguments", "{a: 1")
    expect(answered_tab.dialog.get_by_role("alert")).to_contain_text("one JSON object")
    gemini.script(say("It is 42."))
    answered_tab.dialog.locator("textarea").fill('{"a": 40, "b": 2}')
    answered_tab.click("Run from here")
    expect(answered_tab.answer).to_contain_text("It is 42")
    assert "42" in json.dumps(gemini.results()[-1])


def test_a_question_can_be_edited(answered_tab, gemini):
    gemini.script(say("Hello."))
    edit(answered_tab, "Edit", "Greet me", answered_tab.chat)
    expect(answered_tab.answer).to_have_text("Hello.")
    assert gemini.requests[-1]["contents"] == [{"role": "user", "parts": [{"text": "Greet me"}]}]


def test_a_step_can_be_retried_with_another_model(answered_tab, openai):
    openai.script(say("I make it 1,234 too."))
    answered_tab.cards("request").last.locator("summary").click()
    edit(answered_tab, "Retry with another model", openai.spec, answered_tab.trace)
    expect(answered_tab.answer).to_have_text("I make it 1,234 too.")
    expect(answered_tab.cards("call")).to_have_count(2)
    openai.script(say("Still me."))
    answered_tab.wait_until("idle")
    answered_tab.ask("Who answers now?")
    expect(answered_tab.answer).to_have_text("Still me.")


def test_compare_follows_an_original_that_is_still_running(serve, visit, gemini):
    tab, hold = visit(serve(tools=[add])), threading.Event()
    gemini.script(call("add", a=1, b=2), say("It is three.", hold=hold), say("It is nine."))
    tab.send("Add")
    expect(tab.chat).to_contain_text("It is")
    edit(tab, "Edit result", "9")
    expect(tab.answer).to_contain_text("It is nine")
    tab.click("Compare")
    original = tab.dialog.locator(".gl-sides > section").first
    expect(original).to_contain_text("Still running")
    expect(original.locator(".gl-card.error")).to_have_count(0)
    hold.set()
    expect(original.locator(".gl-prose")).to_have_text("It is three.")
