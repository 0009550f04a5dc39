"""A run in the terminal: follow its log, ask for approvals, print the answer."""

import asyncio
import json
import sys
from collections.abc import Coroutine, Sequence
from contextlib import redirect_stdout
from typing import Any, TextIO

from .. import history
from ..agent import Agent, Run
from ..events import Event, Pending, Reply, Stopped
from ..log import Log, jsonl
from ..threads import run_sync
from .trace import UNSAFE, Trace, inert, note


class JsonLines:
    def __init__(self, log: Log, out: TextIO) -> None:
        self.log, self.out, self.printed = log, out, 0

    def catch_up(self) -> None:
        records = [self.log.header, *self.log.events][self.printed :]
        self.printed += len(records)
        lines = UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", jsonl.dump(records))  # the same JSON
        print(lines, end="", file=self.out, flush=True)


def converse(agent: Agent, log: Log, work: Coroutine[Any, Any, Run], as_json: bool, go_on: str) -> bool:
    """Whether the question was answered. `go_on` is the command that continues the conversation."""
    out, start = sys.stdout, len(log.events)
    viewer = JsonLines(log, out) if as_json else Trace(log, sys.stderr, start)
    with redirect_stdout(sys.stderr):  # what a tool prints must not pass for the answer
        try:
            run: Run | None = run_sync(watch(work, log, viewer))
            while run and run.pending and sys.stdin.isatty():
                if as_json:  # no trace has shown it
                    note(run.pending[0].preview, "yellow")
                decision = agent.decide(log, run.pending[0].call_id, *ask_person(log, run.pending[0]))
                run = run_sync(watch(decision, log, viewer))
        except (KeyboardInterrupt, EOFError):
            run = None
    if isinstance(viewer, Trace):
        if said := "\n\n".join(filter(None, [*remarks(log.events[start:]), run.text if run else ""])):
            print(inert(said), file=out, flush=True)
        if run and run.text:
            viewer.receipts()
    if not run:
        note(f"\nStopped. To go on: {go_on}")
    elif not as_json:
        more = {"answered": ' "QUESTION"', "approval": " --yes"}.get(run.reason, "")
        note(f"To go on: {go_on}{more}")
    return bool(run and run.reason == "answered")


def remarks(events: Sequence[Event]) -> list[str]:
    """What the model wrote beside its calls may be part of the answer, and so may words that Stop cut off."""
    own = [event for event in events if event.scope is None]
    beside = [reply.text for reply in history.of_type(Reply, own) if reply.calls]
    return beside + [stop.partial for stop in history.of_type(Stopped, own) if stop.reason == "cancelled"]


async def watch(work: Coroutine[Any, Any, Run], log: Log, viewer: Trace | JsonLines) -> Run:
    async def follow() -> None:
        while True:
            viewer.catch_up()
            await log.changed()

    following = asyncio.create_task(follow())
    try:
        return await work
    finally:
        following.cancel()
        viewer.catch_up()


def ask_person(log: Log, pending: Pending) -> tuple[bool, str]:
    _, call = history.find_call(log.events, pending.call_id)
    note(f"Run {call.name} {json.dumps(call.inputs, ensure_ascii=False)} ({call.id})?", "bold")
    note("Type y to approve. Anything else denies, and goes to the model as your note.", "bold")
    said = input().strip()
    granted = said.lower() in ("y", "yes")
    return granted, "" if granted or said.lower() in ("n", "no") else said
