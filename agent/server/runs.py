"""Runs are background tasks that belong to no request, so they outlive a reload or a closed tab."""

import asyncio
from collections.abc import Coroutine
from dataclasses import dataclass
from typing import Any

from ..agent import Run
from ..log import Log


@dataclass(frozen=True)
class Running:
    owner: str
    task: asyncio.Task[Run]


class Runs:
    def __init__(self) -> None:
        self.running: dict[Log, Running] = {}

    def count(self, owner: str) -> int:
        return sum(running.owner == owner for running in self.running.values())

    async def start(self, owner: str, log: Log, work: Coroutine[Any, Any, Run]) -> asyncio.Task[Run]:
        task = asyncio.create_task(work)
        self.running[log] = Running(owner, task)
        task.add_done_callback(lambda _: self.running.pop(log))
        await asyncio.sleep(0)  # a run that is refused ends before its first wait
        if task.done():
            task.result()
        return task

    async def stop(self, log: Log) -> None:
        if running := self.running.get(log):
            running.task.cancel()
            await asyncio.wait([running.task])
        elif log.running_elsewhere():
            raise ValueError("This conversation is running in another process. Stop it there.")
