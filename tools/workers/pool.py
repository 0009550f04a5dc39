"""Shares a bounded number of worker processes among any number of threads.

Three semaphores limit how many jobs run at once. A job starts with a quick slot or, if the caller says that
it is trivial, as arithmetic is, with a slot that only trivial jobs use. A job that is not done in
`QUICK_SECONDS` must swap that for a slow slot. So slow jobs never take the slots that quick ones need.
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
from .spec import WALL_CLOCK_FACTOR, WorkerSpec

QUICK_SECONDS = 0.4
MAX_QUEUE_SECONDS = 20
MAX_START_SECONDS = 60
POLL_SECONDS = 0.05
START_ATTEMPTS = 2  # an idle worker may have died since it was last used

BUSY = "The machine is busy with other work, so this was not finished. Try again in a few seconds."


def run(
    spec: WorkerSpec,
    function: str,
    arguments: Json,
    *,
    trivial: bool = False,
    stop: threading.Event | None = None,
    report: Callable[[str], None] | None = None,
) -> Any:
    """Call a function of the spec's module in a worker, and return its result or raise a ValueError.

    The job may be started twice, so it must be safe to repeat. Setting `stop` kills its worker.
    `report` is called, in this thread, with each text that the job passes to `workers.report`.
    """
    reply = shared_pool().ask(spec, {"function": function, "arguments": arguments}, trivial, stop, report)
    if "answer" in reply:
        return reply["answer"]
    if "refusal" in reply:
        raise ValueError(reply["refusal"])
    raise ValueError(f"The work stopped, most likely at its limit of memory. {spec.advice}")


def warm_up(spec: WorkerSpec) -> None:
    """Start a worker in the background, so that the first job does not wait for its libraries to load."""
    threading.Thread(target=shared_pool().ensure_spare, args=[spec], name="workers", daemon=True).start()


class Pool:
    def __init__(self, start_worker: Callable[[WorkerSpec], Worker], slots: int, quick_slots: int) -> None:
        self.start_worker = start_worker
        self.max_idle = slots
        self.trivial_slots = threading.Semaphore(slots)
        self.quick_slots = threading.Semaphore(quick_slots)
        self.slow_slots = threading.Semaphore(slots)
        self.idle: defaultdict[WorkerSpec, list[Worker]] = defaultdict(list)
        self.lock = threading.RLock()

    def ask(
        self,
        spec: WorkerSpec,
        request: Json,
        trivial: bool = False,
        stop: threading.Event | None = None,
        report: Callable[[str], None] | None = None,
    ) -> Json:
        """Send one request to a worker, and return its reply."""
        first_slots = self.trivial_slots if trivial else self.quick_slots
        with ExitStack() as held_slot:
            held_slot.enter_context(hold_slot(first_slots, stop))
            with self.borrow_worker(spec) as worker:
                worker.send(request, report)
                if reply := wait_for_reply(worker, spec, QUICK_SECONDS, stop):
                    return reply
                if self.slow_slots.acquire(blocking=False):
                    # Swap the quick slot for the slow one, and let the job go on.
                    held_slot.close()
                    held_slot.callback(self.slow_slots.release)
                    return wait_until_limit(worker, spec, stop)
        # No slow slot was free, and leaving `borrow_worker` killed the busy worker. Wait, and start again.
        with hold_slot(self.slow_slots, stop), self.borrow_worker(spec) as worker:
            worker.send(request, report)
            return wait_until_limit(worker, spec, stop)

    @contextmanager
    def borrow_worker(self, spec: WorkerSpec) -> Iterator[Worker]:
        """Lend a worker. It returns to the pool if its job ended cleanly, and is killed otherwise."""
        worker = self.take_ready_worker(spec)
        worker.reusable = False
        try:
            yield worker
        finally:
            with self.lock:
                if worker.reusable and len(self.idle[spec]) < self.max_idle:
                    self.idle[spec].append(worker)
                else:
                    worker.kill()

    def take_ready_worker(self, spec: WorkerSpec) -> Worker:
        for _ in range(START_ATTEMPTS):
            with self.lock:
                self.ensure_spare(spec)
                worker = self.idle[spec].pop()
                self.ensure_spare(spec)  # so that the next job does not wait if this worker is killed
            if worker.wait_until_ready(MAX_START_SECONDS):
                return worker
        raise ValueError("A worker did not start. Check that all of requirements.txt is installed.")

    def ensure_spare(self, spec: WorkerSpec) -> None:
        """Forget the idle workers that have died, and start one if none is left."""
        with self.lock:
            self.idle[spec] = [worker for worker in self.idle[spec] if worker.alive]
            if not self.idle[spec]:
                self.idle[spec].append(self.start_worker(spec))


def wait_until_limit(worker: Worker, spec: WorkerSpec, stop: threading.Event | None) -> Json:
    return wait_for_reply(worker, spec, spec.seconds, stop) or {"refusal": spec.time_limit_message}


def wait_for_reply(
    worker: Worker, spec: WorkerSpec, seconds: float, stop: threading.Event | None
) -> Json | None:
    """The worker's reply, or None once the job has had `seconds` of processor time."""
    while True:
        if reply := worker.receive(POLL_SECONDS):
            worker.reusable = bool(reply.get("reusable"))
            return reply
        raise_if_stopped(stop)
        if worker.seconds_worked() > seconds:
            return None
        if time.monotonic() - worker.sent_at > spec.seconds * WALL_CLOCK_FACTOR:
            return {"refusal": BUSY}


@contextmanager
def hold_slot(slots: threading.Semaphore, stop: threading.Event | None) -> Iterator[None]:
    deadline = time.monotonic() + MAX_QUEUE_SECONDS
    while not slots.acquire(timeout=POLL_SECONDS * 5):
        raise_if_stopped(stop)
        if time.monotonic() > deadline:
            raise ValueError(BUSY)
    try:
        yield
    finally:
        slots.release()


def raise_if_stopped(stop: threading.Event | None) -> None:
    if stop and stop.is_set():
        raise ValueError("The work was stopped.")


# By process id, because a forked copy of the application must not talk to its parent's workers.
POOLS: dict[int, Pool] = {}


def shared_pool() -> Pool:
    """The pool of this process."""
    if os.getpid() in POOLS:
        return POOLS[os.getpid()]
    if sys.platform == "linux":
        new_pool = Pool(fork, slots=8, quick_slots=24)
    else:
        # Windows cannot fork, and on macOS it is not safe to. Spawned workers cost more, so use fewer.
        new_pool = Pool(spawn, slots=4, quick_slots=4)
    # setdefault is atomic, so threads that arrive together get the same pool.
    return POOLS.setdefault(os.getpid(), new_pool)
