"""The trace's times, its search and its Copy buttons."""

import json
import re
import time
from datetime import timedelta

import pytest
from playwright.sync_api import expect

from fakes.tools import add, events_through, of_type
from glassloop.agent import Agent, Log, Specialist
from glassloop.agent.rerun import fork
from glassloop.agent.rerun.scripted import ScriptedModel

pytestmark = pytest.mark.browser
call = ScriptedModel.call


def nap(seconds: float) -> str:
    """Wait."""
    time.sleep(seconds)
    return "Rested."


def shown_milliseconds(card):
    number, unit = re.search(r"([\d.]+) (ms|s)", card.locator(".gl-card-status").first.inner_text()).groups()
    return float(number) * (1000 if unit == "s" else 1)


def test_after_a_crash_nothing_spins_and_downtime_is_not_counted(run, show):
    cut = events_through(run("Lost."), "request")
    log = Log(events=[event.model_copy(update={"at": event.at - timedelta(hours=3)}) for event in cut])
    tab = show(log).go_live()
    tab.update(log.events)
    expect(tab.chat).to_contain_text("interrupted")
    expect(tab.page.locator(".gl-spinner")).to_have_count(0)
    Agent(ScriptedModel("Found.")).resume_sync(log)
    tab.update(events_through(log, "request", 1), running=True)
    expect(tab.cards("request").first).to_contain_text("no reply")
    expect(tab.trace.locator(".gl-spinner")).to_have_count(1)
    tab.update(log.events)
    expect(tab.trace.locator(".gl-totals")).not_to_contain_text("min")
    tab.click("Waterfall")
    expect(tab.trace.locator(".gl-lane").first).to_contain_text("at least")


def test_an_edited_results_siblings_keep_their_times(run, show):
    log = run([call("nap", seconds=0.1), call("nap", seconds=0)], "Done.", tools=[nap])
    edited = fork.with_result(log, of_type(log, "reply")[0].calls[1].id, "Awake.")
    Agent(ScriptedModel("Done."), [nap]).resume_sync(edited)
    assert shown_milliseconds(show(edited).cards("call").first) >= 100


def test_a_specialists_card_counts_its_time_before_an_approval(show):
    task = call("delegate", specialist="sleeper", task="Rest")
    model = ScriptedModel(task, call("nap", seconds=0.3), call("add", a=1, b=2), "Rested.", "Done.")
    agent = Agent(model, specialists=[Specialist("sleeper", "rests", "Rest.", [nap, add])], gated=["add"])
    waiting = agent.ask_sync("Go")
    agent.decide_sync(waiting.log, waiting.pending[0].call_id, granted=True)
    assert shown_milliseconds(show(waiting.log).cards("call").first) >= 300


def test_a_running_calls_bar_moves_and_a_phone_can_stop_it_from_the_trace(run, show):
    log = run(call("add", a=1, b=2), "Done.", tools=[add])
    tab = show(log, width=390, height=760).go_live()
    tab.update(events_through(log, "tool_started"), running=True)
    tab.click("Trace")
    tab.click("Waterfall")
    bar = tab.trace.locator(".gl-track .tool")
    expect(bar).not_to_have_attribute("style", bar.get_attribute("style"))
    tab.click("Stop", tab.trace)
    assert tab.acted == [["stop"]]
    tab.update(log.events)
    expect(tab.trace.get_by_role("button", name="Stop")).to_have_count(0)


def test_a_stored_request_shows_its_time_and_tokens(run, show):
    tab = show(run(call("add", a=1, b=2), "Three.", tools=[add]))
    expect(tab.cards("request").locator("summary")).to_contain_text([" in, "] * 2)


def test_search_finds_what_cards_show_counts_them_as_they_come_and_keeps_its_place(run, show):
    def fail() -> None:
        """Fail."""
        raise ValueError('No "C:\\data" here')

    log = run(*(call("add", a=n, b=n) for n in range(15)), call("fail"), "Done.", tools=[add, fail])
    tab = show(log).go_live()
    tab.update(log.events[:2], running=True)
    search, shown = tab.trace.get_by_label("Search the trace"), tab.trace.locator(".gl-card:visible")
    search.fill("not-a-model")
    tab.update(log.events)
    expect(tab.trace.get_by_role("status")).to_have_text("17 cards")
    expect(shown).to_have_count(17)
    for words in ("error", '"C:\\data"'):
        search.fill(words)
        expect(shown.filter(has_text="Told to the model")).to_have_count(1)
    expect(tab.trace.locator(".gl-step-name:visible").first).to_contain_text("Step 16")
    search.fill("Request 3")
    expect(shown).to_have_count(1)
    search.fill("")
    expect(tab.cards("request").nth(2)).to_be_in_viewport()


def test_an_export_is_titled_by_its_question_and_copy_keeps_numbers_as_written(run, show):
    tab = show(run(call("nap", seconds=0.0), "Done.", tools=[nap], question="Is </title> a & b?"))
    expect(tab.page).to_have_title("Is </title> a & b? · glassloop")
    card = tab.cards("request").last
    card.locator("summary").click()
    tab.click("Copy", card)
    assert '"seconds": 0.0' in tab.clipboard_text() and json.loads(tab.clipboard_text())
