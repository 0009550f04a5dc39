"""What the chat shows besides answers: unfinished text, fallbacks, retries and approvals."""

import asyncio
import threading

import pytest
from playwright.sync_api import expect

from fakes.service import Say, say
from fakes.tools import add, events_through, until
from glassloop.agent import Agent, Log
from glassloop.agent.rerun.scripted import ScriptedModel
from glassloop.agent.threads import run_sync
from glassloop.tools import Files

pytestmark = pytest.mark.browser
call = ScriptedModel.call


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


def test_a_retrys_notice_ends_with_its_wait(show, gemini):
    gemini.script(gemini.rate_limit(0.01), say("Hello."))
    log = Agent(gemini.spec).ask_sync("Hi").log
    *before, retry = events_through(log, "retry")
    events = [*before, retry.model_copy(update={"wait_s": 60.0})]
    tab = show(log).go_live()
    tab.update(events, running=True)
    expect(tab.chat).to_contain_text("again in")
    tab.update(events, running=True, later=61)
    expect(tab.chat).to_contain_text("Asking")
    expect(tab.page.locator(".gl-columns")).not_to_contain_text("again in")


def test_deciding_one_call_keeps_the_others_note_and_a_double_click_decides_once(show):
    agent = Agent(ScriptedModel([call("add", a=1, b=2), call("add", a=3, b=4)]), [add], gated=["add"])
    waiting = agent.ask_sync("Add")
    log, (first, second) = waiting.log, (pending.call_id for pending in waiting.pending)
    tab = show(log).go_live()
    tab.update(log.events)
    note = tab.chat.get_by_role("textbox").last
    note.fill("Not that one")
    tab.chat.get_by_role("button", name="Approve").first.dblclick()
    agent.decide_sync(log, first, granted=True)
    tab.update(log.events[:-1], running=True)
    tab.update(log.events)
    expect(tab.chat.locator(".gl-approval")).to_have_count(1)
    note.press("Enter")
    assert tab.acted == [["decide", first, True, ""], ["decide", second, False, "Not that one"]]


def test_replacing_a_file_is_said_in_words_and_download_asks_for_the_file_itself(show, tmp_path):
    (tmp_path / "notes.md").write_text("One\n")
    writing = call("write_file", path="notes.md", content="One")
    agent = Agent(ScriptedModel(writing, "Done."), [Files(tmp_path).write_file])
    waiting = agent.ask_sync("Write")
    tab = show(waiting.log).go_live()
    tab.update(waiting.log.events)
    expect(tab.chat.locator(".gl-approval")).to_contain_text("This replaces notes.md")
    expect(tab.chat.locator(".gl-diff").last).to_contain_text("No newline")
    agent.decide_sync(waiting.log, waiting.pending[0].call_id, granted=True)
    tab.update(waiting.log.events)
    tab.click("Download", tab.chat)
    assert tab.acted == [["download", waiting.pending[0].call_id, "", "notes.md"]]
