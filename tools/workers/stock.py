"""Keeps the worker processes, idle and busy, and holds their total memory within one bound."""

import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from .memory import MemoryBound
from .processes import ForkServer, Worker, running_fork_servers
from .spec import WorkerSpec
from .tasks import Requester, WorkerTask

MAX_START_SECONDS = 60
START_ATTEMPTS = 2  # an idle worker may have died since it was last used
MEMORY_CHECK_SECONDS = 0.1


class WorkerStock:
    def __init__(self, start_worker: Callable[[WorkerSpec], Worker], max_idle: int, bound: MemoryBound):
        self.start_worker = start_worker
        self.max_idle = max_idle  # of each kind
        self.bound = bound
        self.idle: defaultdict[WorkerSpec, list[Worker]] = defaultdict(list)
        self.busy: dict[Worker, WorkerTask] = {}
        self.kept_warm: set[WorkerSpec] = set()  # their fork servers are never stopped
        self.lock = threading.RLock()
        self.measuring = threading.Lock()  # apart from `lock`, so that no job waits for a measurement
        self.next_memory_check = 0.0

    @contextmanager
    def lend(self, task: WorkerTask) -> Iterator[Worker]:
        """Lend a worker. It is kept if its job ended cleanly, and is killed otherwise."""
        worker = self.take_ready_worker(task)
        worker.reusable = False
        try:
            yield worker
        finally:
            with self.lock:
                was_evicted = self.busy.pop(worker, None) is None
                if worker.reusable and not was_evicted and len(self.idle[task.spec]) < self.max_idle:
                    self.idle[task.spec].append(worker)
                else:
                    worker.kill()
            self.enforce_memory_bound()

    def take_ready_worker(self, task: WorkerTask) -> Worker:
        for _ in range(START_ATTEMPTS):
            with self.lock:
                self.ensure_spare(task.spec)
                worker = self.idle[task.spec].pop()
                self.ensure_spare(task.spec)  # so that the next job does not wait if this worker is killed
                self.busy[worker] = task
            # A worker that was evicted the moment it was ready did start. Its reply will say that it died.
            if worker.wait_until_ready(MAX_START_SECONDS) or task.evicted_beside is not None:
                return worker
            with self.lock:
                self.busy.pop(worker, None)
        raise ValueError("A worker did not start. Check that all of requirements.txt is installed.")

    def ensure_spare(self, spec: WorkerSpec) -> None:
        """Forget the idle workers that have died, and start one if none is left."""
        with self.lock:
            self.idle[spec] = [worker for worker in self.idle[spec] if worker.alive]
            if not self.idle[spec]:
                self.idle[spec].append(self.start_worker(spec))

    def enforce_memory_bound(self) -> None:
        """Measure the processes, unless that was just done, and kill some if they hold too much."""
        if time.monotonic() < self.next_memory_check or not self.measuring.acquire(blocking=False):
            return
        try:
            with self.lock:
                processes: list[Worker | ForkServer] = [*self.ready_idle_workers(), *self.busy]
            processes += running_fork_servers()
            sizes, excess = self.bound.measure([process.pid for process in processes if process.pid])
            if excess > 0:
                with self.lock:
                    self.free_memory(excess, sizes)
        finally:
            self.next_memory_check = time.monotonic() + MEMORY_CHECK_SECONDS
            self.measuring.release()

    def ready_idle_workers(self) -> list[Worker]:
        return [worker for workers in self.idle.values() for worker in workers if worker.wait_until_ready(0)]

    def free_memory(self, excess: int, sizes: dict[int, int]) -> None:
        """Kill idle workers first, then the fork servers that no job uses, and a job only if that fails."""

        def size_of(process: Worker | ForkServer) -> int:
            return sizes.get(process.pid or 0, 0)

        for worker in sorted(self.ready_idle_workers(), key=size_of, reverse=True):
            if excess > 0:
                excess -= size_of(worker)
                self.kill_idle(worker)
        needed = self.kept_warm | {task.spec for task in self.busy.values()}
        for server in sorted(running_fork_servers(), key=size_of, reverse=True):
            if excess > 0 and server.spec not in needed:
                excess -= size_of(server)
                self.idle.pop(server.spec, None)
                server.kill()
        if excess > 0:
            self.evict_largest_job({worker: size_of(worker) for worker in self.busy if size_of(worker)})

    def kill_idle(self, worker: Worker) -> None:
        for workers in self.idle.values():
            if worker in workers:
                workers.remove(worker)
        worker.kill()

    def evict_largest_job(self, sizes: dict[Worker, int]) -> None:
        """Kill the largest job of whoever holds the most, so that nobody pays for another's work."""
        if not sizes:
            return
        held: Counter[Requester | None] = Counter()
        for worker, size in sizes.items():
            held[self.busy[worker].requester] += size
        [(requester, _)] = held.most_common(1)
        theirs = [worker for worker in sizes if self.busy[worker].requester == requester]
        largest = max(theirs, key=sizes.__getitem__)
        task = self.busy.pop(largest)
        task.evicted_beside = [other for other in self.busy.values() if other.requester == requester]
        largest.kill()
