"""The runs in progress. Each is a background task, so it outlives a page reload or a closed tab."""

import asyncio
from collections.abc import Coroutine
from concurrent.futures import wait
from dataclasses import dataclass
from typing import Any

from ...agent import Run
from ...events import Stopped
from ...log import Log
from ...loop import SHUT_DOWN
from ..errors import RequestRefused
from .quotas import VISITORS_PER_ADDRESS, Rules

SHUTDOWN_WAIT_S = 5


@dataclass(frozen=True)
class RunningTask:
    visitor: str
    address: str
    log: Log
    task: asyncio.Task[Run]
    first_seq: int  # the number of the first event that this run appends

    def is_ending(self) -> bool:
        """Whether the run has appended its last event, and only waits for the log to be synced to disk."""
        if len(self.log.events) <= self.first_seq:
            return False
        last_event = self.log.events[-1]
        return isinstance(last_event, Stopped) and last_event.scope is None


class RunningTasks:
    def __init__(self) -> None:
        self._by_log: dict[Log, RunningTask] = {}

    def is_running(self, log: Log) -> bool:
        return log in self._by_log

    def check_capacity(self, rules: Rules, visitor: str, address: str) -> None:
        """Raise `RequestRefused` if the visitor, their address or the server may not start another run."""
        runs = list(self._by_log.values())
        visitors_runs = [run for run in runs if run.visitor == visitor]
        if len(visitors_runs) >= rules.visitor_running:
            message = f"You have {rules.visitor_running} runs going. Wait for one, or stop one."
            raise RequestRefused(message, "limit")

        address_runs = [run for run in runs if run.address == address]
        per_address = rules.visitor_running * VISITORS_PER_ADDRESS
        if len(address_runs) >= per_address:
            message = (
                f"Visitors from your network address have {per_address} runs going. Try again in a minute."
            )
            raise RequestRefused(message, "limit")

        if len(runs) >= rules.max_running:
            raise RequestRefused("The server is running all that it can. Try again in a minute.", "limit")

    async def start(
        self, visitor: str, address: str, log: Log, run: Coroutine[Any, Any, Run]
    ) -> asyncio.Task[Run]:
        """Start `run` in the background, and return once it has appended its first event.

        If the agent refuses to begin the run, that error is raised here.
        """
        first_change = asyncio.create_task(log.changed())  # it is made first, so that it misses nothing
        task = asyncio.create_task(run)
        self._by_log[log] = RunningTask(visitor, address, log, task, first_seq=len(log.events))
        task.add_done_callback(lambda _: self._by_log.pop(log))
        await asyncio.wait([first_change, task], return_when=asyncio.FIRST_COMPLETED)
        first_change.cancel()
        if task.done() and not task.cancelled():
            task.result()
        return task

    async def wait_if_ending(self, log: Log) -> None:
        """Wait for a run that the browser has seen end, so that a quick follow-up is not refused as busy."""
        running = self._by_log.get(log)
        if running and running.is_ending():
            await asyncio.wait([running.task])

    async def stop(self, log: Log, message: str | None = None) -> None:
        """Cancel the conversation's run, if it has one, and wait for it to end."""
        running = self._by_log.get(log)
        if running:
            # Cancelling a run that is already ending would interrupt the sync of its last event to disk.
            if not running.task.cancelling() and not running.is_ending():
                running.task.cancel(message)
            await asyncio.wait([running.task])
        elif log.running_elsewhere():
            raise ValueError("This conversation is running in another process. Stop it there.")

    def shut_down(self) -> None:
        """Stop every run, so that each stores its ending and its words so far. The main thread calls this."""
        stops = [
            asyncio.run_coroutine_threadsafe(self.stop(running.log, SHUT_DOWN), running.task.get_loop())
            for running in list(self._by_log.values())
        ]
        wait(stops, timeout=SHUTDOWN_WAIT_S)
