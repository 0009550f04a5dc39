"""What each vendor is sent after a reply was cut off."""

import asyncio
import json
import threading

import pytest

from fakes.service import say
from fakes.tools import until
from glassloop.agent import Agent, Limits, Log
from glassloop.agent.prompt import CUT_OFF

STORY = "Once upon a time, they lived happily."  # the fake sends the first half, and then pauses or breaks
FIRST_HALF = "Once upon a time,"


async def stop_in_mid_reply(work, log):
    running = asyncio.create_task(work)
    await until(log, lambda: None in log.drafts and log.drafts[None].text)
    running.cancel()
    await asyncio.wait([running])


async def cut_off(gemini, cause="stop"):
    log = Log()
    if cause == "stop":
        gemini.script(say(STORY, hold=threading.Event()))
        await stop_in_mid_reply(Agent(gemini.spec).ask("Tell a story", log), log)
    elif cause == "time":
        gemini.script(say("Hello."), say(STORY, hold=threading.Event()))
        await Agent(gemini.spec).ask("Hi", log)  # so that importing the SDK takes none of the time
        await Agent(gemini.spec, limits=Limits(seconds=2)).ask("Tell a story", log)
    else:
        gemini.script(*[say(STORY, flaw=cause)] * 5)
        await Agent(gemini.spec).ask("Tell a story", log)
    return log


@pytest.mark.parametrize("cause", ["stop", "time", "cut", "error"])
async def test_a_follow_up_comes_after_the_words_so_far_and_a_note(gemini, service, cause):
    log = await cut_off(gemini, cause)
    service.script(say("The end."))
    await Agent(service.spec).ask("Go on", log)
    sent = json.dumps(service.requests[-1])
    assert sent.index("Tell a story") < sent.index(FIRST_HALF) < sent.index(CUT_OFF) < sent.index("Go on")


async def test_continue_asks_for_the_whole_reply_which_replaces_the_unfinished_one(gemini):
    log = await cut_off(gemini)
    gemini.script(say("A whole story."), say("You are welcome."))
    await Agent(gemini.spec).resume(log)
    await Agent(gemini.spec).ask("Thanks", log)
    assert FIRST_HALF not in json.dumps(gemini.requests)


async def test_the_words_are_still_sent_after_a_continue_that_failed(gemini):
    log = await cut_off(gemini)
    gemini.script(gemini.bad_key(), say("The end."))
    await Agent(gemini.spec).resume(log)
    await Agent(gemini.spec).ask("Go on", log)
    assert json.dumps(gemini.requests[-1]).count(FIRST_HALF) == 1


async def test_text_that_the_vendor_blocked_is_not_kept(gemini):
    gemini.script(say(STORY, finish="blocked"))
    run = await Agent(gemini.spec).ask("Tell a story")
    assert run.log.events[-1].refused and not run.log.events[-1].partial
