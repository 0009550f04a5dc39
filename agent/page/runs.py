"""Runs are background tasks that belong to no request, so they outlive a reload or a closed tab."""

import asyncio
from collections.abc import Coroutine
from dataclasses import dataclass
from typing import Any

from ..agent import Run
from ..events import Stopped
from ..log import Log
from .public import VISITORS_AN_ADDRESS, Rules
from .refusals import Refusal


@dataclass(frozen=True)
class Running:
    visitor: str
    address: str
    task: asyncio.Task[Run]
    first_seq: int

    def is_ending(self, log: Log) -> bool:
        """It has said its last word, and waits only for the disk."""
        return any(type(e) is Stopped and not e.scope and e.seq >= self.first_seq for e in log.events[-1:])


class Runs:
    def __init__(self) -> None:
        self.running: dict[Log, Running] = {}

    def check_room(self, rules: Rules, visitor: str, address: str) -> None:
        runs, most = self.running.values(), rules.visitor_running
        if sum(run.visitor == visitor for run in runs) >= most:
            raise Refusal(f"You have {most} runs going. Wait for one, or stop one.", "limit")
        if sum(run.address == address for run in runs) >= (shared := most * VISITORS_AN_ADDRESS):
            why = f"Visitors from your network address have {shared} runs going. Try again in a minute."
            raise Refusal(why, "limit")
        if len(runs) >= rules.max_running:
            raise Refusal("The server is running all that it can. Try again in a minute.", "limit")

    async def start(
        self, visitor: str, address: str, log: Log, work: Coroutine[Any, Any, Run]
    ) -> asyncio.Task[Run]:
        task = asyncio.create_task(work)
        self.running[log] = Running(visitor, address, task, len(log.events))
        task.add_done_callback(lambda _: self.running.pop(log))
        await asyncio.sleep(0)  # a run that is refused ends before its first wait
        if task.done():
            task.result()
        return task

    async def settle(self, log: Log) -> None:
        if (running := self.running.get(log)) and running.is_ending(log):
            await asyncio.wait([running.task])

    async def stop(self, log: Log) -> None:
        if running := self.running.get(log):
            if not running.task.cancelling() and not running.is_ending(log):  # or the stop is not synced
                running.task.cancel()
            await asyncio.wait([running.task])
        elif log.running_elsewhere():
            raise ValueError("This conversation is running in another process. Stop it there.")
