"""Shares a bounded number of workers among any number of threads.

Every problem starts in a quick lane, and arithmetic has one to itself. A problem that needs more than a
moment moves to the slow lane, or waits its turn there, so it never keeps a worker that quick ones need.
"""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from .limits import SECONDS, TOO_SLOW
from .processes import Json, Nursery, Worker, spawn

QUICK_SECONDS = 0.4
KILL_SECONDS = SECONDS - 0.3
QUEUE_SECONDS = 20
START_SECONDS = 60

BUSY = "The maths tool is busy with other problems. Try again in a few seconds."
DIED = "The calculation stopped at its limit of memory or time. Try a smaller problem."


class Pool:
    def __init__(self, start: Callable[[], Worker], width: int, quick_width: int) -> None:
        self.start = start
        self.width = width
        self.arithmetic, self.quick, self.slow = map(threading.Semaphore, (width, quick_width, width))
        self.idle: list[Worker] = []
        self.lock = threading.RLock()

    def ask(self, request: Json) -> Json:
        reply = self.ask_quickly(request)
        if reply is None:
            with seat(self.slow), self.worker() as worker:
                worker.send(request)
                reply = self.wait(worker, KILL_SECONDS) or {"refusal": TOO_SLOW}
        if "answer" not in reply:
            raise ValueError(reply.get("refusal", DIED))
        return dict(reply["answer"])

    def ask_quickly(self, request: Json) -> Json | None:
        """The reply, or None for a slow problem that found the slow lane full."""
        with ExitStack() as lane:
            lane.enter_context(
                seat(self.arithmetic if request.get("operation") == "evaluate" else self.quick)
            )
            with self.worker() as worker:
                before, deadline = worker.seconds_worked(), time.monotonic() + KILL_SECONDS
                worker.send(request)
                while worker.seconds_worked() - before < QUICK_SECONDS and time.monotonic() < deadline - 1:
                    if reply := self.wait(worker, 0.1):
                        return reply
                if not self.slow.acquire(blocking=False):
                    return None
                lane.close()
                lane.callback(self.slow.release)
                return self.wait(worker, max(0, deadline - time.monotonic())) or {"refusal": TOO_SLOW}

    def wait(self, worker: Worker, seconds: float) -> Json | None:
        reply = worker.receive(seconds)
        worker.reusable = bool(reply and reply.get("reusable"))
        return reply

    @contextmanager
    def worker(self) -> Iterator[Worker]:
        worker = self.take()
        worker.reusable = False
        try:
            yield worker
        finally:
            with self.lock:
                if worker.reusable and len(self.idle) < self.width:
                    self.idle.append(worker)
                else:
                    worker.kill()

    def take(self) -> Worker:
        for _ in range(2):
            with self.lock:
                self.keep_a_spare()
                worker = self.idle.pop()
                self.keep_a_spare()
            if worker.is_ready(START_SECONDS):
                return worker
        raise ValueError("The maths worker did not start. Check that sympy, mpmath and lark are installed.")

    def keep_a_spare(self) -> None:
        """So that the call after a kill does not wait for a start."""
        with self.lock:
            self.idle = [worker for worker in self.idle if worker.alive] or [self.start()]


@contextmanager
def seat(lane: threading.Semaphore) -> Iterator[None]:
    if not lane.acquire(timeout=QUEUE_SECONDS):
        raise ValueError(BUSY)
    try:
        yield
    finally:
        lane.release()


POOLS: dict[int, Pool] = {}


def shared_pool() -> Pool:
    """One a process: a forked copy of the application must not talk to its parent's workers."""
    if os.getpid() not in POOLS:
        # Windows cannot fork, and the system libraries of macOS are not safe to. Workers cost more there.
        pool = Pool(Nursery().fork, 8, 24) if sys.platform == "linux" else Pool(spawn, 4, 4)
        POOLS.setdefault(os.getpid(), pool)
    return POOLS[os.getpid()]
