"""The trace panel on the live page: its cards, totals, filter, waterfall, Replay and Verify."""

import json
import re
import threading

import pytest
from playwright.sync_api import expect

from fakes.service import call, say, together
from fakes.tools import add
from glassloop.agent import Limits

pytestmark = pytest.mark.browser


def test_a_request_card_holds_the_exact_body_and_what_is_new_in_it(serve, visit, gemini):
    tab = visit(serve(tools=[add]))
    gemini.script(call("add", a=12345678901234567890123, b=1), say("Done."))
    tab.ask("Add them")
    card = tab.cards("request").last
    card.locator("summary").first.click()
    tab.click("Copy", card)
    assert json.loads(tab.clipboard_text()) == {"contents": gemini.requests[1]["contents"][1:]}
    tab.click("Whole body", card)
    tab.click("Copy", card)
    assert json.loads(tab.clipboard_text()) == gemini.requests[1]


def test_open_cards_and_scrolling_hold_while_events_stream(serve, visit, gemini):
    tab, hold = visit(serve(tools=[add])), threading.Event()
    steps = [call("add", a=n, b=n) for n in range(12)]
    steps[6].hold = hold
    gemini.script(*steps, say("Done."))
    tab.send("Add")
    expect(tab.cards("request")).to_have_count(7)
    tab.cards("request").first.locator("summary").first.click()
    pane = tab.trace.locator(".gl-scroll")
    pane.evaluate("pane => pane.scrollTop = 40")
    hold.set()
    expect(tab.answer).to_have_text("Done.")
    expect(tab.cards("request").first).to_have_attribute("open", "")
    assert pane.evaluate("pane => pane.scrollTop") == 40


def test_a_figure_opens_its_card_and_a_miscopy_is_marked_beside_the_tools_value(tab, gemini):
    product = call("math_solver", operation="evaluate", expression="45678 * 12345")
    gemini.script(product, *[say("It is 563,894,910. Again: 563,793,510. Also 77.5.")] * 2)
    tab.ask("What is 45678 * 12345?")
    expect(tab.answer.locator(".near_miss")).to_have_text("563,793,510")
    expect(tab.answer.locator(".gl-mismatch")).to_contain_text(re.compile("563,?894,?910"))
    expect(tab.answer.locator(".unsourced")).to_have_text("77.5")
    tab.cards("call").locator("summary").first.click()
    tab.click("563,894,910", tab.answer)
    expect(tab.cards("call").locator("mark")).to_have_text("563894910")
    expect(tab.cards("call").locator("mark")).to_be_in_viewport()


def test_a_long_trace_opens_at_its_end_and_a_figure_still_finds_an_early_card(serve, visit, gemini):
    tab = visit(serve(tools=[add], limits=Limits(steps=100)))
    gemini.script(*(call("add", a=7000, b=111 * step) for step in range(90)), say("Once, 10,330."))
    tab.ask("Add")
    tab.page.reload()
    expect(tab.cards("ending")).to_be_in_viewport()
    tab.click("10,330", tab.answer)
    expect(tab.cards("call").nth(30).locator("mark")).to_be_in_viewport()


def test_specialists_nest_in_the_trace_and_the_waterfall(tab, gemini):
    def reply(body):
        first, alone = body["contents"][0]["parts"][0]["text"], len(body["contents"]) == 1
        if first == "Find" and alone:
            return call("web_search", query="India")
        if first == "Both" and alone:
            return together(
                *(call("delegate", specialist=s, task=t) for s, t in [("research", "Find"), ("maths", "Sum")])
            )
        return say("1,463,865,525 people.")

    gemini.always = reply
    tab.ask("Both")
    expect(tab.trace.locator(".gl-specialist")).to_have_count(2)
    tab.click("1,463,865,525", tab.answer)
    expect(tab.trace.locator(".gl-specialist mark")).to_have_text("1,463,865,525")
    tab.click("Waterfall")
    expect(tab.trace.locator(".gl-track .specialist")).to_have_count(2)
    expect(tab.trace.locator(".gl-lane.nested")).to_have_count(4)


def test_the_totals_meter_and_waterfall_describe_the_run(answered_tab, home):
    events = [json.loads(line) for line in next(home.rglob("*.jsonl")).read_text().splitlines()]
    usage = [event["usage"] for event in events if event["type"] == "reply"]
    totals = answered_tab.trace.locator(".gl-totals dd")
    expect(totals.nth(0)).to_have_text("3")
    expect(totals.nth(2)).to_contain_text(f"{sum(used['input'] for used in usage):,}")
    expect(totals.nth(3)).to_contain_text(f"{sum(used['thinking'] for used in usage)} thinking")
    expect(totals.nth(4)).to_have_text(re.compile(r"\$0\.0*[1-9]"))
    expect(answered_tab.trace.locator(".gl-meter")).to_contain_text(
        re.compile(f"{usage[-1]['input']:,}.*tools.*results")
    )
    answered_tab.click("Waterfall")
    expect(answered_tab.trace.locator(".gl-lane > :first-child")).to_have_text(
        ["Request 1", "add", "Request 2", "add", "Request 3"]
    )
    expect(answered_tab.trace.locator(".gl-track .wait")).to_have_count(1)
    expect(answered_tab.trace.locator(".gl-track .first")).to_have_count(3)


def test_the_trace_filters_by_kind_and_by_words(answered_tab):
    shown = answered_tab.trace.locator(".gl-card:visible > summary b")
    answered_tab.trace.get_by_label("Show").select_option("Errors")
    expect(shown).to_have_text(["add", "Retry after 429"])
    answered_tab.trace.get_by_label("Show").select_option("Calls")
    answered_tab.trace.get_by_label("Search the trace").fill("1234")
    expect(shown).to_have_text(["add"])


def test_replay_steps_chat_and_trace_together_and_runs_nothing(answered_tab, gemini):
    asked = len(gemini.requests)
    answered_tab.click("Replay")
    expect(answered_tab.cards("request")).to_have_count(0)
    expect(answered_tab.answer).to_have_count(0)
    for _ in range(2):
        answered_tab.page.keyboard.press("ArrowRight")
    expect(answered_tab.cards("request")).to_have_count(1)
    answered_tab.page.keyboard.press("End")
    expect(answered_tab.answer).to_have_text("It is 1,234.")
    answered_tab.chat.locator(".gl-question p").click()
    for _ in range(3):
        answered_tab.page.keyboard.press("ArrowLeft")
    expect(answered_tab.answer).to_have_count(0)
    answered_tab.click("End replay")
    expect(answered_tab.answer).to_have_text("It is 1,234.")
    assert len(gemini.requests) == asked


def test_verify_says_which_results_still_hold(serve, visit, gemini, tmp_path):
    tab = visit(serve(folder=tmp_path))
    (tmp_path / "a.txt").write_text("old")
    calls = call("math_solver", operation="evaluate", expression="6*7"), call("read_file", path="a.txt")
    gemini.script(*calls, call("web_search", query="India"), say("Done."))
    tab.ask("Work")
    (tmp_path / "a.txt").write_text("new")
    tab.click("Verify")
    expect(tab.dialog.locator(".gl-pill")).to_have_text(["holds", "differs", "skipped"])
    tab.click("read_file", tab.dialog)
    expect(tab.cards("call").nth(1)).to_be_in_viewport()
