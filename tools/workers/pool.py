"""Shares a bounded number of workers among any number of threads.

Every job starts in a quick lane, and trivial ones, such as arithmetic, have one to themselves. A job that
needs more than a moment moves to the slow lane, or waits its turn there, so it never keeps a seat that quick
ones need.
"""

import os
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from .processes import Json, Worker, fork, spawn
from .spec import CLOCK_FACTOR, WorkerSpec

QUICK_SECONDS = 0.4
QUEUE_SECONDS = 20
START_SECONDS = 60
POLL_SECONDS = 0.05

BUSY = "The machine is busy with other work, so this was not finished. Try again in a few seconds."


def run(
    subject: WorkerSpec,
    function: str,
    arguments: Json,
    *,
    trivial: bool = False,
    stop: threading.Event | None = None,
) -> Any:
    """What a function of the subject's module returns. It may be started twice, so it must be repeatable."""
    reply = shared_pool().ask(subject, {"function": function, "arguments": arguments}, trivial)
    if "answer" not in reply:
        died = f"The work stopped, most likely at its limit of memory. {subject.advice}"
        raise ValueError(reply.get("refusal", died))
    return reply["answer"]


def warm_up(subject: WorkerSpec) -> None:
    """Start a worker in the background, so that the first job does not wait for its libraries to load."""
    threading.Thread(target=shared_pool().keep_a_spare, args=[subject], name="workers", daemon=True).start()


class Pool:
    def __init__(self, start: Callable[[WorkerSpec], Worker], width: int, quick_width: int) -> None:
        self.start = start
        self.width = width
        self.trivial, self.quick, self.slow = map(threading.Semaphore, (width, quick_width, width))
        self.idle: defaultdict[WorkerSpec, list[Worker]] = defaultdict(list)
        self.lock = threading.RLock()

    def ask(self, subject: WorkerSpec, request: Json, trivial: bool = False) -> Json:
        with ExitStack() as lane:
            lane.enter_context(seat(self.trivial if trivial else self.quick))
            with self.worker(subject) as worker:
                worker.send(request)
                if reply := wait(worker, subject, QUICK_SECONDS):
                    return reply
                if self.slow.acquire(blocking=False):
                    lane.close()
                    lane.callback(self.slow.release)
                    return finish(worker, subject)
        with seat(self.slow), self.worker(subject) as worker:
            worker.send(request)
            return finish(worker, subject)

    @contextmanager
    def worker(self, subject: WorkerSpec) -> Iterator[Worker]:
        worker = self.take(subject)
        worker.reusable = False
        try:
            yield worker
        finally:
            with self.lock:
                if worker.reusable and len(self.idle[subject]) < self.width:
                    self.idle[subject].append(worker)
                else:
                    worker.kill()

    def take(self, subject: WorkerSpec) -> Worker:
        for _ in range(2):
            with self.lock:
                self.keep_a_spare(subject)
                worker = self.idle[subject].pop()
                self.keep_a_spare(subject)
            if worker.is_ready(START_SECONDS):
                return worker
        raise ValueError("A worker did not start. Check that all of requirements.txt is installed.")

    def keep_a_spare(self, subject: WorkerSpec) -> None:
        """So that the call after a kill does not wait for a start."""
        with self.lock:
            self.idle[subject] = [each for each in self.idle[subject] if each.alive] or [self.start(subject)]


def finish(worker: Worker, subject: WorkerSpec) -> Json:
    return wait(worker, subject, subject.seconds) or {"refusal": subject.too_slow}


def wait(worker: Worker, subject: WorkerSpec, seconds: float) -> Json | None:
    """The reply, or None once the job has had `seconds` of processor time."""
    while not (reply := worker.receive(POLL_SECONDS)):
        check_wanted()
        if worker.seconds_worked() > seconds:
            return None
        if time.monotonic() - worker.sent_at > subject.seconds * CLOCK_FACTOR:
            return {"refusal": BUSY}
    worker.reusable = bool(reply.get("reusable"))
    return reply


def check_wanted() -> None:
    """An agent sets `abandoned` on the thread of a call that was stopped or ran out of time."""
    if getattr(threading.current_thread(), "abandoned", False):
        raise ValueError("The work was stopped.")


@contextmanager
def seat(lane: threading.Semaphore) -> Iterator[None]:
    deadline = time.monotonic() + QUEUE_SECONDS
    while not lane.acquire(timeout=POLL_SECONDS * 5):
        check_wanted()
        if time.monotonic() > deadline:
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
        POOLS.setdefault(os.getpid(), Pool(fork, 8, 24) if sys.platform == "linux" else Pool(spawn, 4, 4))
    return POOLS[os.getpid()]
