"""The chat and the trace say what happened, and only that."""

import asyncio
import json
import re
import threading
import time
from datetime import timedelta

import pytest
from playwright.sync_api import expect

from fakes.service import Say, say
from fakes.tools import add, of_type, until
from glassloop.agent import Agent, Log, Specialist
from glassloop.agent.page.render.present import present
from glassloop.agent.rerun import fork
from glassloop.agent.rerun.scripted import ScriptedModel
from glassloop.agent.threads import run_sync
from glassloop.tools import Files

pytestmark = pytest.mark.browser
call = ScriptedModel.call
COMPARE = """async ([parent, fork, seq, running]) => {
  const { openComparison } = await import("compare.js");
  window.side = openComparison(parent, fork, seq, running);
}"""


def nap(seconds: float) -> str:
    """Wait."""
    time.sleep(seconds)
    return "Rested."


def through(log, kind, nth=0):
    return log.events[: of_type(log, kind)[nth].seq + 1]


def test_words_beside_a_call_and_words_cut_off_by_stop_stay_in_the_chat(show, gemini):
    beside = Say("First I **add**.", calls=[("add", {"a": 1, "b": 2})])
    gemini.script(beside, say("Half of it, never sent", hold=threading.Event()))
    log = Log.create(None)

    async def stop_midway():
        asking = asyncio.create_task(Agent(gemini.spec, [add]).ask("Add", log))
        await until(log, lambda: None in log.drafts and "Half" in log.drafts[None].text)
        asking.cancel()
        await asyncio.wait([asking])

    run_sync(stop_midway())
    tab = show(log)
    expect(tab.chat.locator(".gl-prose")).to_have_text(["First I add.", "Half of it,"])
    expect(tab.chat.locator(".gl-answer")).to_contain_text("Unfinished")


def test_the_chat_says_when_a_fallback_answered_and_only_then(show, gemini, openai):
    gemini.script(gemini.daily_quota(), say("Back again."))
    openai.script(say("Standing in."))
    log = Agent(gemini.spec, fallbacks=[openai.spec]).ask_sync("Hi").log
    Agent(gemini.spec).ask_sync("Again", log)
    answers = show(log).chat.locator(".gl-answer")
    expect(answers.first).to_contain_text(f"Answered by {openai.spec}")
    expect(answers.last).not_to_contain_text("Answered by")


def test_nothing_can_be_run_from_a_replay(run, show):
    log = run(call("add", a=1, b=2), tools=[add], gated=["add"])
    tab = show(log).go_live()
    tab.take(log.events)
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


def test_after_a_crash_nothing_spins_and_downtime_is_not_counted(run, show):
    cut = through(run("Lost."), "request")
    log = Log(events=[event.model_copy(update={"at": event.at - timedelta(hours=3)}) for event in cut])
    tab = show(log).go_live()
    tab.take(log.events)
    expect(tab.chat).to_contain_text("interrupted")
    expect(tab.page.locator(".gl-busy")).to_have_count(0)
    Agent(ScriptedModel("Found.")).resume_sync(log)
    tab.take(through(log, "request", 1), running=True)
    expect(tab.cards("request").first).to_contain_text("no reply")
    expect(tab.trace.locator(".gl-busy")).to_have_count(1)
    tab.take(log.events)
    expect(tab.trace.locator(".gl-totals")).not_to_contain_text("min")
    tab.click("Waterfall")
    expect(tab.trace.locator(".gl-lane").first).to_contain_text("cut off")


def milliseconds(card):
    number, unit = re.search(r"([\d.]+) (ms|s)", card.locator(".gl-end").first.inner_text()).groups()
    return float(number) * (1000 if unit == "s" else 1)


def test_an_edited_results_siblings_keep_their_times(run, show):
    log = run([call("nap", seconds=0.1), call("nap", seconds=0)], "Done.", tools=[nap])
    edited = fork.with_result(log, of_type(log, "reply")[0].calls[1].id, "Awake.")
    Agent(ScriptedModel("Done."), [nap]).resume_sync(edited)
    assert milliseconds(show(edited).cards("call").first) >= 100


def test_a_specialists_card_counts_its_time_before_an_approval(show):
    task = call("delegate", specialist="sleeper", task="Rest")
    model = ScriptedModel(task, call("nap", seconds=0.3), call("add", a=1, b=2), "Rested.", "Done.")
    agent = Agent(model, specialists=[Specialist("sleeper", "rests", "Rest.", [nap, add])], gated=["add"])
    waiting = agent.ask_sync("Go")
    agent.decide_sync(waiting.log, waiting.pending[0].call_id, granted=True)
    assert milliseconds(show(waiting.log).cards("call").first) >= 300


def test_a_running_calls_bar_moves_and_a_phone_can_stop_it_from_the_trace(run, show):
    log = run(call("add", a=1, b=2), "Done.", tools=[add])
    tab = show(log, width=390, height=760).go_live()
    tab.take(through(log, "tool_started"), running=True)
    tab.click("Trace")
    tab.click("Waterfall")
    bar = tab.trace.locator(".gl-track .tool")
    expect(bar).not_to_have_attribute("style", bar.get_attribute("style"))
    tab.click("Stop", tab.trace)
    assert tab.acted == [["stop"]]
    tab.take(log.events)
    expect(tab.trace.get_by_role("button", name="Stop")).to_have_count(0)


def test_compare_follows_a_running_fork_shows_its_edit_and_counts_one_turn(show):
    agent = Agent(ScriptedModel(call("add", a=1, b=2), "Three.", "Later.", "Nine."), [add], gated=["add"])
    waiting = agent.ask_sync("Add")
    log, call_id = waiting.log, waiting.pending[0].call_id
    agent.decide_sync(log, call_id, granted=True)
    agent.ask_sync("And later?", log)
    edited = agent.resume_sync(fork.with_result(log, call_id, 9)).log
    tab = show(edited, bypass_csp=True)  # an export itself never loads Compare
    so_far = present(through(edited, "request", -1), running=True)
    tab.page.evaluate(COMPARE, [present(log.events), so_far, edited.header.parent.seq, True])
    expect(tab.dialog.locator(".gl-outcome").last).to_contain_text("Still running")
    tab.page.evaluate("events => side.update(events, false)", present(edited.events))
    expect(tab.dialog.locator(".gl-prose")).to_have_text(["Three.", "Nine."])
    expect(tab.dialog.locator(".gl-card.call").last).to_contain_text("edited")
    expect(tab.dialog.locator(".gl-totals > :first-child dd")).to_have_text(["1", "1"])


def test_a_retrys_notice_ends_with_its_wait(show, gemini):
    gemini.script(gemini.rate_limit(0.01), say("Hello."))
    log = Agent(gemini.spec).ask_sync("Hi").log
    *before, retry = through(log, "retry")
    events = [*before, retry.model_copy(update={"wait_s": 60.0})]
    tab = show(log).go_live()
    tab.take(events, running=True)
    expect(tab.chat).to_contain_text("again in")
    tab.take(events, running=True, later=61)
    expect(tab.chat).to_contain_text("Asking")
    expect(tab.page.locator(".gl-columns")).not_to_contain_text("again in")


def test_search_finds_what_cards_show_counts_them_as_they_come_and_keeps_its_place(run, show):
    def fail() -> None:
        """Fail."""
        raise ValueError('No "C:\\data" here')

    log = run(*(call("add", a=n, b=n) for n in range(15)), call("fail"), "Done.", tools=[add, fail])
    tab = show(log).go_live()
    tab.take(log.events[:2], running=True)
    search, shown = tab.trace.get_by_label("Search the trace"), tab.trace.locator(".gl-card:visible")
    search.fill("not-a-model")
    tab.take(log.events)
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


def test_deciding_one_call_keeps_the_others_note_and_a_double_click_decides_once(show):
    agent = Agent(ScriptedModel([call("add", a=1, b=2), call("add", a=3, b=4)]), [add], gated=["add"])
    waiting = agent.ask_sync("Add")
    log, (first, second) = waiting.log, (pending.call_id for pending in waiting.pending)
    tab = show(log).go_live()
    tab.take(log.events)
    note = tab.chat.get_by_role("textbox").last
    note.fill("Not that one")
    tab.chat.get_by_role("button", name="Approve").first.dblclick()
    agent.decide_sync(log, first, granted=True)
    tab.take(log.events[:-1], running=True)
    tab.take(log.events)
    expect(tab.chat.locator(".gl-approval")).to_have_count(1)
    note.press("Enter")
    assert tab.acted == [["decide", first, True, ""], ["decide", second, False, "Not that one"]]


def test_replacing_a_file_is_said_in_words_and_download_asks_for_the_file_itself(show, tmp_path):
    (tmp_path / "notes.md").write_text("One\n")
    writing = call("write_file", path="notes.md", content="One")
    agent = Agent(ScriptedModel(writing, "Done."), [Files(tmp_path).write_file])
    waiting = agent.ask_sync("Write")
    tab = show(waiting.log).go_live()
    tab.take(waiting.log.events)
    expect(tab.chat.locator(".gl-approval")).to_contain_text("This replaces notes.md")
    expect(tab.chat.locator(".gl-diff").last).to_contain_text("No newline")
    agent.decide_sync(waiting.log, waiting.pending[0].call_id, granted=True)
    tab.take(waiting.log.events)
    tab.click("Download", tab.chat)
    assert tab.acted == [["download", waiting.pending[0].call_id, "", "notes.md"]]


def test_an_export_is_titled_by_its_question_and_copy_keeps_numbers_as_written(run, show):
    tab = show(run(call("nap", seconds=0.0), "Done.", tools=[nap], question="Is </title> a & b?"))
    expect(tab.page).to_have_title("Is </title> a & b? · glassloop")
    card = tab.cards("request").last
    card.locator("summary").click()
    tab.click("Copy", card)
    assert '"seconds": 0.0' in tab.copied() and json.loads(tab.copied())


def test_a_stored_request_shows_its_time_and_tokens(run, show):
    tab = show(run(call("add", a=1, b=2), "Three.", tools=[add]))
    expect(tab.cards("request").locator("summary")).to_contain_text([" in, "] * 2)
