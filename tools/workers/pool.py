"""Shares a bounded number of worker processes among any number of threads.

Three semaphores limit how many jobs run at once. A job starts with a quick slot or, if the caller says that
it is trivial, as arithmetic is, with a slot that only trivial jobs use. A job that is not done in
`QUICK_SECONDS` must swap that for a slow slot. So slow jobs never take the slots that quick ones need.

On a public page a job first takes a slot of its visitor's own, so that nobody can take all the shared ones.
"""

import math
import os
import sys
import threading
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from weakref import WeakValueDictionary

from .memory import MemoryBound, find_memory_bound, resident_bytes
from .processes import Json, Worker, fork, spawn
from .spec import WALL_CLOCK_FACTOR, WorkerSpec
from .stock import WorkerStock
from .tasks import WorkerTask

QUICK_SECONDS = 0.4
VISITOR_SHARE = 1 / 4  # of the slow slots. It counts all of a visitor's jobs, the quick ones too.
ADDRESS_SHARE = 3 / 4  # it counts only slow jobs, since many people may share an address
MAX_QUEUE_SECONDS = 20  # how long a visitor waits for other visitors. Nobody is refused for their own work.
POLL_SECONDS = 0.05
SYSTEM_LIMITS_MEMORY = sys.platform == "linux"  # elsewhere, a worker's own limit is enforced from here

BUSY = "The machine is busy with other work, so this was not finished. Try again in a few seconds."


def run(
    spec: WorkerSpec,
    function: str,
    arguments: Json,
    *,
    trivial: bool = False,
    stop: threading.Event | None = None,
    report: Callable[[str], None] | None = None,
    watch: Callable[[], None] | None = None,
) -> Any:
    """Call a function of the spec's module in a worker, and return its result or raise a ValueError.

    The job may be started again, so it must be safe to repeat. Setting `stop` kills its worker.
    `report` is called, in this thread, with each text that the job passes to `workers.report`.
    `watch` is called many times a second while the job runs. If it raises, the worker is killed.
    """
    request = {"function": function, "arguments": arguments}
    reply = shared_pool().ask(WorkerTask(spec, request, trivial, stop, report, watch))
    if "answer" in reply:
        return reply["answer"]
    if "refusal" in reply:
        raise ValueError(reply["refusal"])
    raise ValueError(f"The work stopped, most likely at its limit of memory. {spec.advice}")


def warm_up(spec: WorkerSpec) -> None:
    """Start a worker in the background, so that the first job does not wait for its libraries to load."""
    stock = shared_pool().stock
    stock.kept_warm.add(spec)
    threading.Thread(target=stock.ensure_spare, args=[spec], name="workers", daemon=True).start()


class Pool:
    def __init__(
        self,
        start_worker: Callable[[WorkerSpec], Worker],
        slots: int,
        quick_slots: int,
        bound: MemoryBound | None = None,
    ) -> None:
        self.stock = WorkerStock(start_worker, max_idle=slots, bound=bound or find_memory_bound())
        self.trivial_slots = threading.Semaphore(slots)
        self.quick_slots = threading.Semaphore(quick_slots)
        self.slow_slots = threading.Semaphore(slots)
        self.visitor_slots = SlotsByKey(math.ceil(slots * VISITOR_SHARE))
        self.address_slots = SlotsByKey(math.ceil(slots * ADDRESS_SHARE))
        self.lone_slots = SlotsByKey(1)  # for each kind of work that runs one job at a time

    def ask(self, task: WorkerTask) -> Json:
        """Send a task's request to a worker, and return its reply."""
        with ExitStack() as held:
            held.callback(task.finished.set)
            if task.requester:
                held.enter_context(hold_slot(self.visitor_slots.of(task.requester.name), task, math.inf))
            if task.spec.one_at_a_time:
                held.enter_context(hold_slot(self.lone_slots.of(task.spec), task, math.inf))
            reply = self.attempt(task)
            while "died" in reply and task.evicted_beside is not None:
                if not task.evicted_beside:
                    return {"refusal": explain_memory_bound(self.stock.bound, task.spec)}
                # It may fit once the same person's other jobs have ended.
                for other in task.evicted_beside:
                    while not other.finished.wait(POLL_SECONDS):
                        task.raise_if_stopped()
                reply = self.attempt(task)
            return reply

    def attempt(self, task: WorkerTask) -> Json:
        first_slots = self.trivial_slots if task.trivial else self.quick_slots
        slow_slots = [self.slow_slots]
        max_wait = math.inf
        if task.requester:
            slow_slots.insert(0, self.address_slots.of(task.requester.address))
            max_wait = MAX_QUEUE_SECONDS

        with ExitStack() as held:
            held.enter_context(hold_slot(first_slots, task, max_wait))
            with self.start_job(task) as worker:
                if reply := self.wait_for_reply(worker, task, QUICK_SECONDS):
                    return reply
                if take_all_or_none(slow_slots):
                    # Swap the quick slot for the slow one, and let the job go on.
                    held.close()
                    for slots in slow_slots:
                        held.callback(slots.release)
                    return self.wait_until_limit(worker, task)
        # No slow slot was free, and leaving `start_job` killed the busy worker. Wait, and start again.
        with ExitStack() as held:
            for slots in slow_slots:
                held.enter_context(hold_slot(slots, task, max_wait))
            with self.start_job(task) as worker:
                return self.wait_until_limit(worker, task)

    @contextmanager
    def start_job(self, task: WorkerTask) -> Iterator[Worker]:
        task.raise_if_stopped()
        task.evicted_beside = None
        with self.stock.lend(task) as worker:
            worker.send(task.request, task.report)
            yield worker

    def wait_until_limit(self, worker: Worker, task: WorkerTask) -> Json:
        reply = self.wait_for_reply(worker, task, task.spec.seconds)
        return reply or {"refusal": task.spec.time_limit_message}

    def wait_for_reply(self, worker: Worker, task: WorkerTask, seconds: float) -> Json | None:
        """The worker's reply, or None once the job has had `seconds` of processor time."""
        while True:
            if reply := worker.receive(POLL_SECONDS):
                worker.reusable = bool(reply.get("reusable"))
                return reply
            task.raise_if_stopped()
            if task.watch:
                task.watch()
            self.stock.enforce_memory_bound()
            if not SYSTEM_LIMITS_MEMORY and worker.pid and resident_bytes(worker.pid) > task.spec.memory:
                return {"refusal": task.spec.memory_limit_message}
            if worker.seconds_worked() > seconds:
                return None
            if time.monotonic() - worker.sent_at > task.spec.seconds * WALL_CLOCK_FACTOR:
                return {"refusal": BUSY}


class SlotsByKey:
    """A semaphore for each key, such as a visitor's name. It is forgotten once nobody uses it."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._slots: WeakValueDictionary[Hashable, threading.Semaphore] = WeakValueDictionary()
        self._lock = threading.Lock()

    def of(self, key: Hashable) -> threading.Semaphore:
        with self._lock:
            return self._slots.setdefault(key, threading.Semaphore(self._size))


@contextmanager
def hold_slot(slots: threading.Semaphore, task: WorkerTask, max_wait: float) -> Iterator[None]:
    deadline = time.monotonic() + max_wait
    while not slots.acquire(timeout=POLL_SECONDS * 5):
        task.raise_if_stopped()
        if time.monotonic() > deadline:
            raise ValueError(BUSY)
    try:
        yield
    finally:
        slots.release()


def take_all_or_none(semaphores: list[threading.Semaphore]) -> bool:
    """Take a slot of each without waiting, and say whether that succeeded."""
    taken = [slots for slots in semaphores if slots.acquire(blocking=False)]
    if len(taken) == len(semaphores):
        return True
    for slots in taken:
        slots.release()
    return False


def explain_memory_bound(bound: MemoryBound, spec: WorkerSpec) -> str:
    return (
        "This needs more memory than the machine can spare now. "
        f"All heavy work shares at most {bound.max_bytes / 10**9:.2g} GB. {spec.advice}"
    )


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
