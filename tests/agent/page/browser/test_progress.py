"""The page while something slow is being read."""

import threading
from collections.abc import Callable

import pytest
from playwright.sync_api import expect

from fakes.service import call, say
from glassloop.tools.files import Files

pytestmark = pytest.mark.browser


def test_a_call_shows_its_progress_and_the_user_can_type_meanwhile(serve, visit, gemini):
    may_end = threading.Event()

    def scan(report: Callable[[str], None] | None = None):
        report("Page <b>3</b> of 9")
        may_end.wait(60)

    tab = visit(serve(tools=[scan]))
    gemini.script(call("scan"), say("Done."))
    tab.send("Scan it")
    expect(tab.page.locator(".gl-activity")).to_have_text("Page <b>3</b> of 9")
    tab.question.press_sequentially("And then?")
    may_end.set()
    expect(tab.answer).to_have_text("Done.")
    expect(tab.question).to_have_value("And then?")
    expect(tab.page.get_by_text("of 9")).to_have_count(0)


def test_the_user_can_type_while_an_attachment_is_being_read(tab, monkeypatch):
    is_reading, may_end = threading.Event(), threading.Event()
    receive = Files.receive

    def receive_slowly(files, file):
        is_reading.set()
        may_end.wait(60)
        return receive(files, file)

    monkeypatch.setattr(Files, "receive", receive_slowly)
    tab.upload("Files to upload", "notes.txt", b"Plums")
    expect(tab.chips).to_contain_text("eading")
    assert is_reading.wait(30)
    tab.question.press_sequentially("What is in it?")
    may_end.set()
    expect(tab.chips.and_(tab.page.locator(".ready"))).to_have_count(1)
    expect(tab.question).to_have_value("What is in it?")
