"""One run in the terminal: printing its log as it grows, asking for approvals, and printing the answer."""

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
from .terminal import CONTROL_CHARACTER, escape_controls, note
from .trace import Trace

Work = Coroutine[Any, Any, Run]


class JsonLines:
    """Prints the log's own lines, for --json."""

    def __init__(self, log: Log, file: TextIO) -> None:
        self.log = log
        self.file = file
        self.printed = 0

    def catch_up(self) -> None:
        records = [self.log.header, *self.log.events][self.printed :]
        self.printed += len(records)
        # As \u escapes, control characters are the same JSON, and the terminal does not act on them.
        lines = CONTROL_CHARACTER.sub(lambda match: f"\\u{ord(match[0]):04x}", jsonl.dump(records))
        print(lines, end="", file=self.file, flush=True)


def run_in_terminal(agent: Agent, log: Log, work: Work, as_json: bool, continue_command: str) -> bool:
    """Show `work` as it runs, and return whether the question was answered."""
    start = len(log.events)
    viewer = JsonLines(log, sys.stdout) if as_json else Trace(log, sys.stderr, start)
    try:
        with redirect_stdout(sys.stderr):  # so that what a tool prints is not taken for the answer
            run = run_with_approvals(agent, log, work, viewer)
    except (KeyboardInterrupt, EOFError):
        run = None

    if isinstance(viewer, Trace):
        texts = texts_before_answer(log.events[start:])
        answer = history.best_answer(log.scoped(None)) if run else None
        if answer:
            texts.append(answer.text)
        if texts:
            print(escape_controls("\n\n".join(texts)), flush=True)
        if answer:
            viewer.print_receipts(answer)
    if not run:
        note(f"\nStopped. To go on: {continue_command}")
        return False
    if not as_json:
        more_arguments = {"answered": ' "QUESTION"', "approval": " --yes"}.get(run.reason, "")
        note(f"To go on: {continue_command}{more_arguments}")
    return run.reason == "answered"


def run_with_approvals(agent: Agent, log: Log, work: Work, viewer: Trace | JsonLines) -> Run:
    run = run_sync(watch(work, log, viewer))
    while run.pending and sys.stdin.isatty():
        pending = run.pending[0]
        if isinstance(viewer, JsonLines):  # a trace has shown the preview already
            note(pending.preview, "yellow")
        granted, reason = ask_for_approval(log, pending)
        run = run_sync(watch(agent.decide(log, pending.call_id, granted, reason), log, viewer))
    return run


async def watch(work: Work, log: Log, viewer: Trace | JsonLines) -> Run:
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


def ask_for_approval(log: Log, pending: Pending) -> tuple[bool, str]:
    """Whether the user approves the call, and their note if they do not."""
    _, call = history.find_call(log.events, pending.call_id)
    note(f"Run {call.name} {json.dumps(call.inputs, ensure_ascii=False)} ({call.id})?", "bold")
    note("Type y to approve. Anything else denies, and goes to the model as your note.", "bold")
    typed = input().strip()
    if typed.lower() in ("y", "yes"):
        return True, ""
    if typed.lower() in ("n", "no"):
        return False, ""
    return False, typed


def texts_before_answer(events: Sequence[Event]) -> list[str]:
    """What the model wrote beside its calls, and any unfinished reply. Either may be part of the answer."""
    own = [event for event in events if event.scope is None]
    texts = [reply.text for reply in history.of_type(Reply, own) if reply.calls]
    texts += [stop.partial for stop in history.of_type(Stopped, own)]
    return [text for text in texts if text]
