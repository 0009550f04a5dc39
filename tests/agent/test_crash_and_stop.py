"""Two sweeps over one busy conversation: crash after every event, and stop at every event."""

import asyncio
import json
from collections import Counter

import pytest

from fakes.service import call, say, together
from fakes.tools import add, of_type, statuses, types, unanswered
from glassloop.agent import Agent, Limits, Log, Specialist, Tool
from glassloop.agent.context import SUMMARISE
from glassloop.agent.history import awaiting_approval, find_call
from glassloop.agent.log import jsonl


def model(body):
    """Acts on the last thing that it was sent, so that it can take up the story at any point."""
    last = body["contents"][-1]["parts"][-1]
    if SUMMARISE in json.dumps(body):
        return say("Notes.")
    if last.get("text") == "Start.":
        return together(call("send", to="first"), call("add", a=1, b=1))
    if last.get("text") == "Post it.":
        return call("post", to="inner")
    return {
        "add": together(call("delegate", specialist="clerk", task="Post it."), call("pad")),
        "pad": call("pay", to="gated"),
    }.get(last.get("functionResponse", {}).get("name"), say("Done."))


class World:
    """An agent whose tools have effects, and a count of each."""

    def __init__(self, spec):
        self.effects = Counter()

        async def effect(to: str) -> str:
            self.effects[to] += 1
            await asyncio.sleep(0)
            return "Sent."

        def pad() -> str:
            return "padding " * 700

        send, post, pay = (Tool.of(effect, name=name) for name in ("send", "post", "pay"))
        self.agent = Agent(
            spec,
            [send, pay, pad, Tool.of(add, repeatable=True)],
            specialists=[Specialist("clerk", "posts things", "Post it.", [post])],
            gated=["pay"],
            limits=Limits(context_tokens=1_500),
        )

    async def finish(self, log):
        run = await (self.agent.resume(log) if log.events else self.agent.ask("Start.", log))
        while run.pending:
            run = await self.agent.decide(log, run.pending[0].call_id, granted=True)
        return run


@pytest.fixture
async def whole(gemini):
    gemini.always = model
    gemini.script(gemini.error(503))
    world = World(gemini.spec)
    log = (await world.finish(Log())).log
    assert world.effects == {"first": 1, "inner": 1, "gated": 1}
    assert len(set(types(log))) == 10, "The conversation should hold every type of event."
    return log


def effects_begun(log):
    begun = [find_call(log.events, started.call_id)[1] for started in of_type(log, "tool_started")]
    return Counter(each.arguments["to"] for each in begun if "to" in each.arguments)


async def test_a_run_resumes_from_every_prefix_of_its_log(gemini, whole, home):
    for length in range(1, len(whole.events) + 1):
        path = home / f"{length}.jsonl"
        path.write_text(jsonl.dump([whole.header, *whole.events[:length]]), "utf-8")
        log, world = Log.load(path), World(gemini.spec)
        before = effects_begun(log)
        run = await world.finish(log)
        assert (run.text, unanswered(log)) == ("Done.", []), length
        assert before + world.effects == {"first": 1, "inner": 1, "gated": 1}, length
        assert Log.load(path).events == [*whole.events[:length], *log.events[length:]], length


async def test_a_new_question_can_follow_every_prefix_of_a_log(gemini, whole):
    for length in range(1, len(whole.events) + 1):
        log, world = Log(events=whole.events[:length]), World(gemini.spec)
        run = await world.agent.ask("Never mind.", log)
        assert (run.text, unanswered(log), world.effects) == ("Done.", [], {}), length


class Tripwire(Log):
    """Stops the run the moment that the log reaches a length."""

    def append(self, event, scope=None):
        stored = super().append(event, scope)
        if len(self.events) == self.length:
            self.task.cancel()
        return stored


async def test_a_run_can_be_stopped_at_every_event_and_then_go_on(gemini, whole, home):
    # The service's fault is left out here, and the last three events come with no pause between them.
    for length in range(1, len(whole.events) - 3):
        log, world = Tripwire.create(home), World(gemini.spec)
        log.length, log.task = length, asyncio.create_task(world.finish(log))
        with pytest.raises(asyncio.CancelledError):
            await log.task
        # A run that had already ended for an approval was only waiting for the disk.
        had_ended = len(log.events) == length and bool(awaiting_approval(log.events))
        assert (log.events[-1].type, log.running) == ("stopped", False), length
        if not had_ended:
            assert log.events[-1].reason == "cancelled", length
            assert (unanswered(log), awaiting_approval(log.events)) == ([], []), length
        assert (log.drafts, "interrupted" in statuses(log)) == ({}, False), length

        run = await world.finish(Log.load(log.path))
        assert (run.text, unanswered(run.log)) == ("Done.", []), length
        assert set(world.effects.values()) <= {1}, length
