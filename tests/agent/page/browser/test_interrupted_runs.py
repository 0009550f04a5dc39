"""Runs that meet Stop, a reload, a lost connection, a failure, a limit or a crash."""

import re
import threading

import pytest
from playwright.sync_api import expect

from fakes.service import call, say
from fakes.tools import add
from glassloop.agent import Limits

pytestmark = pytest.mark.browser


def test_stop_ends_a_blocked_tool_and_the_run_can_continue(serve, visit, gemini):
    def wait() -> None:
        """Block."""
        threading.Event().wait(120)

    tab = visit(serve(tools=[wait]))
    gemini.script(call("wait"), say("I gave up waiting."))
    tab.send("Wait")
    expect(tab.chat).to_contain_text("Running wait…")
    tab.click("Stop")
    expect(tab.chat).to_contain_text("You stopped the run.")
    expect(tab.cards("call")).to_contain_text("cancelled")
    tab.click("Continue")
    expect(tab.answer).to_have_text("I gave up waiting.")


def test_a_run_goes_on_through_a_reload(serve, visit, gemini):
    tab, hold = visit(serve(tools=[add])), threading.Event()
    gemini.script(call("add", a=1, b=2), say("It is three.", hold=hold))
    tab.send("Add")
    expect(tab.cards("request")).to_have_count(2)
    tab.page.reload()
    tab.wait_until("running")
    hold.set()
    expect(tab.answer).to_have_text("It is three.")
    expect(tab.cards("call")).to_have_count(1)


def test_each_lost_connection_is_reported_and_picked_up_where_it_left_off(tab, gemini):
    for answer in ("Still here.", "Here again."):
        gemini.script(say(answer))
        tab.page.route("**/events?*", lambda route: route.abort())
        tab.send("Hi")
        expect(tab.alert).to_contain_text("Trying again")
        tab.page.unroute("**/events?*")
        expect(tab.answer).to_have_text(answer)
        expect(tab.alert).to_be_empty()
        tab.wait_until("idle")


def test_a_failure_names_its_cause_and_can_be_tried_again(tab, gemini):
    gemini.script(gemini.bad_key(), say("Hello."))
    tab.ask("Hi")
    expect(tab.chat.locator(".gl-notice.bad")).to_contain_text("key")
    tab.click("Try again")
    expect(tab.answer).to_have_text("Hello.")


def test_a_limit_gives_the_best_answer_so_far_and_continue(serve, visit, gemini):
    tab = visit(serve(tools=[add], limits=Limits(steps=1)))
    gemini.script(call("add", a=1, b=2), say("So far, three."), say("Three."))
    tab.ask("Add")
    expect(tab.chat.locator(".gl-answer")).to_contain_text(re.compile("Incomplete.*So far, three."))
    tab.click("Continue")
    expect(tab.answer).to_have_text("Three.")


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
