"""The words of a reply that Stop, a broken stream or the server's end cuts off."""

import json
import signal
import sys
import threading

import pytest
from playwright.sync_api import expect

from fakes.paths import ROOT
from fakes.process import free_port, serving
from fakes.service import say

pytestmark = pytest.mark.browser
STORY = "Once upon a time, they lived happily."  # a fake sends the first half, and then pauses or breaks
FIRST_HALF = "Once upon a time,"


def start_story(tab, gemini):
    gemini.script(say(STORY, hold=threading.Event()))
    tab.send("Tell a story")
    expect(tab.chat).to_contain_text(FIRST_HALF)


def follow_up(tab, gemini):
    """Ask the model to go on, and return the conversation that it was sent."""
    gemini.script(say("The end."))
    tab.ask("Go on")
    return json.dumps(gemini.requests[-1]["contents"])


def test_after_stop_the_model_is_sent_the_words_on_screen(tab, gemini):
    start_story(tab, gemini)
    tab.click("Stop")
    tab.wait_until("idle")
    sent = follow_up(tab, gemini)
    assert FIRST_HALF in sent and "cut off" in sent


def test_the_words_of_a_stream_that_breaks_for_good_stay_and_are_sent(tab, gemini):
    gemini.always = say(STORY, flaw="cut")
    tab.ask("Tell a story")
    expect(tab.chat.locator(".gl-answer")).to_have_text([f"{FIRST_HALF}Unfinished"])
    assert follow_up(tab, gemini).count(FIRST_HALF) == 1


def restart_in_mid_answer(visit, gemini, signal_number):
    """Returns the tab, once it has reached the second server and that has ended too."""
    port = free_port()
    command = [sys.executable, ROOT / "app.py", "--port", str(port)]
    with serving(command, port) as server:
        tab = visit(f"http://127.0.0.1:{port}/")
        start_story(tab, gemini)
        server.send_signal(signal_number)
        server.wait()
    with serving(command, port):
        tab.wait_until("idle")
    return tab


def test_a_server_that_is_shut_down_keeps_the_words_so_far(visit, gemini):
    tab = restart_in_mid_answer(visit, gemini, signal.SIGTERM)
    expect(tab.chat.locator(".gl-notice")).to_contain_text(["The server was shut down"])
    expect(tab.answer).to_have_text(FIRST_HALF)


def test_a_server_that_is_killed_says_that_the_words_were_lost(visit, gemini):
    tab = restart_in_mid_answer(visit, gemini, signal.SIGKILL)
    expect(tab.chat).to_contain_text("Any words of the reply that was being written were not kept")
    expect(tab.trace.locator(".gl-totals")).to_contain_text("at least")
    expect(tab.cards("request.error")).to_contain_text("interrupted")
