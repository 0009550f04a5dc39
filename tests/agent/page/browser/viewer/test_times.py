"""The times that the trace gives for work that did not simply run to its end."""

import re
from datetime import timedelta
from unittest.mock import ANY

import pytest
from playwright.sync_api import expect

from fakes.tools import add, events_through, of_type
from glassloop.agent import Agent, Log, Specialist
from glassloop.agent.events import Retry, Stopped
from glassloop.agent.rerun import fork
from glassloop.agent.rerun.scripted import ScriptedModel

pytestmark = pytest.mark.browser
call = ScriptedModel.call
TEAM = [Specialist("adder", "Adds.", "Add.", [add])]


def a_second_apart(events):
    """A log of these events, which began a day ago."""
    start = events[0].at - timedelta(days=1)
    timed = [
        event.model_copy(update={"seq": seq, "at": start + timedelta(seconds=seq)})
        for seq, event in enumerate(events)
    ]
    return Log(events=timed)


def lanes(tab, run=0):
    """The label and the time of each lane in one run's waterfall."""
    tab.click("Waterfall")
    rows = tab.trace.locator(".gl-waterfall section").nth(run).locator(".gl-lane").all()
    return [(row.locator("> *").first.inner_text(), row.locator("> *").last.inner_text()) for row in rows]


def summary_of(card):
    return card.locator("summary").first


@pytest.mark.parametrize("change", ["result", "arguments", "model"])
def test_a_fork_inside_a_specialist_shows_only_the_time_of_the_work_that_it_kept(run, show, change):
    task = call("delegate", specialist="adder", task="Add 1 and 2")
    first = run(task, call("add", a=1, b=2), "Three.", "It is three.", specialists=TEAM)
    # A second specialist works on after the first, so the run is longer than the part that the fork keeps.
    other = call("delegate", specialist="adder", task="Say hello")
    events = list(first.events)
    reply = of_type(first, "reply")[0]
    events[reply.seq] = reply.model_copy(update={"calls": (*reply.calls, other)})
    own_work = [event for event in events if event.scope][:4]
    own_work[-1] = own_work[-1].model_copy(update={"calls": (), "text": "Hello."})
    start, report = of_type(first, "tool_started")[0], of_type(first, "tool_result")[-1]
    events[report.seq + 1 : report.seq + 1] = [
        start.model_copy(update={"call_id": other.id}),
        *[event.model_copy(update={"scope": other.id}) for event in own_work],
        report.model_copy(update={"call_id": other.id}),
    ]
    log = a_second_apart(events)

    call_id = of_type(log, "tool_started")[1].call_id
    if change == "result":
        forked = fork.with_result(log, call_id, 9)
        kept = [("adder", "5.0 s"), ("Request 2", "1.0 s")]
    elif change == "arguments":
        forked = fork.with_arguments(log, call_id, {"a": 4, "b": 5})
        kept = [("adder", "4.0 s"), ("Request 2", "1.0 s")]
    else:
        forked = fork.before_step(log, of_type(log, "request")[2].seq)
        kept = [("adder", "6.0 s"), ("Request 2", "1.0 s"), ("add", "1.0 s")]
    Agent(ScriptedModel("Nine.", "It is nine."), specialists=TEAM).resume_sync(forked)

    tab = show(forked)
    expect(tab.cards("error")).to_have_count(0)
    assert lanes(tab) == [("Request 1", "1.0 s"), *kept, ("adder", "5.0 s"), (ANY, "1.0 s")]
    expect(tab.trace).not_to_contain_text("at least")


def test_a_call_that_a_crash_cut_off_has_a_least_time_and_counts_as_an_error(run, show):
    log = run([call("add", a=1, b=2), call("add", a=3, b=4)], "Done.", tools=[add])
    first_result = of_type(log, "tool_result")[0]
    crashed = a_second_apart([*events_through(log, "reply"), *of_type(log, "tool_started"), first_result])
    tab = show(crashed)
    tab.trace.get_by_label("Show").select_option("Errors")
    expect(summary_of(tab.cards("call:visible"))).to_contain_text(re.compile(r"at least \d.0 s interrupted"))
    expect(tab.trace.locator(".gl-totals")).to_contain_text("at least 5.0 s")
    assert sum(time.startswith("at least") for _, time in lanes(tab)) == 1
    expect(tab.trace.locator(".gl-run")).to_contain_text("at least 5.0 s")


def test_a_call_that_ran_again_after_a_crash_still_has_only_a_least_time(run, show):
    task = call("delegate", specialist="adder", task="Add 1 and 2")
    log = run(task, "Three.", "It is three.", specialists=TEAM)
    crashed = a_second_apart(events_through(log, "request", 1))
    Agent(ScriptedModel("Three.", "It is three."), specialists=TEAM).resume_sync(crashed)
    tab = show(crashed)
    expect(summary_of(tab.cards("call"))).to_contain_text(re.compile(r"at least 3.\d s ok"))
    tab.trace.get_by_label("Show").select_option("Errors")
    expect(tab.trace.locator(".gl-card:visible")).to_have_text([re.compile("Request 2.*interrupted")])


@pytest.mark.parametrize(
    ("ending", "label"),
    [([Stopped(reason="cancelled")], "waited 1.0 s of 30.0 s"), ([], "waited at least 0 ms of 30.0 s")],
)
def test_a_wait_that_was_cut_short_shows_the_time_that_was_waited(run, show, ending, label):
    retry = Retry(attempt=1, status=429, message="Too fast.", wait_s=30)
    tab = show(a_second_apart([*events_through(run("Hello."), "request"), retry, *ending]))
    expect(tab.cards("retry").locator("time")).to_have_text(label)
