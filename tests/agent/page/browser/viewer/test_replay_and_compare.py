"""Replaying a run, and comparing a fork with its original."""

import re

import pytest
from playwright.sync_api import expect

from fakes.tools import add, events_through
from glassloop.agent import Agent
from glassloop.agent.page.render.present import present
from glassloop.agent.rerun import fork
from glassloop.agent.rerun.scripted import ScriptedModel

pytestmark = pytest.mark.browser
call = ScriptedModel.call
COMPARE = """async ([parent, fork, seq, running]) => {
  const { openComparison } = await import("compare.js");
  const comparison = openComparison(parent, seq);
  comparison.original.update(parent, false);
  comparison.fork.update(fork, running);
  window.side = comparison.fork;
}"""


def test_nothing_can_be_run_from_a_replay(run, show):
    log = run(call("add", a=1, b=2), tools=[add], gated=["add"])
    tab = show(log).go_live()
    tab.update(log.events)
    running = tab.page.get_by_role("button", name=re.compile("Approve|Deny|Continue|Edit|Retry"))
    expect(running).not_to_have_count(0)
    tab.click("Replay")
    for _ in log.events:
        assert running.count() == 0
        expect(tab.chat).not_to_contain_text("interrupted")
        tab.page.keyboard.press("ArrowRight")
    tab.click("End replay")
    tab.click("Approve")
    assert [action for action, *_ in tab.acted] == ["decide"]


def test_compare_follows_a_running_fork_shows_its_edit_and_counts_one_turn(show):
    agent = Agent(ScriptedModel(call("add", a=1, b=2), "Three.", "Later.", "Nine."), [add], gated=["add"])
    waiting = agent.ask_sync("Add")
    log, call_id = waiting.log, waiting.pending[0].call_id
    agent.decide_sync(log, call_id, granted=True)
    agent.ask_sync("And later?", log)
    edited = agent.resume_sync(fork.with_result(log, call_id, 9)).log
    tab = show(edited, bypass_csp=True)  # an export itself never loads Compare
    so_far = present(events_through(edited, "request", -1), running=True)
    tab.page.evaluate(COMPARE, [present(log.events), so_far, edited.header.parent.seq, True])
    expect(tab.dialog.locator(".gl-outcome").last).to_contain_text("Still running")
    tab.page.evaluate("events => side.update(events, false)", present(edited.events))
    expect(tab.dialog.locator(".gl-prose")).to_have_text(["Three.", "Nine."])
    expect(tab.dialog.locator(".gl-card.call").last).to_contain_text("edited")
    expect(tab.dialog.locator(".gl-totals > :first-child dd")).to_have_text(["1", "1"])
