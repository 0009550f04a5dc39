"""Visitors share the workers, and all the workers share one bound on memory."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from fakes.process import eventually
from fakes.systems import needs_processor_time
from glassloop.tools.workers import WorkerSpec, memory, pool, processes
from glassloop.tools.workers.memory import MemoryBound, find_memory_bound
from glassloop.tools.workers.pool import Pool
from glassloop.tools.workers.tasks import Requester, WorkerTask

MB = 10**6
SPEC = WorkerSpec("holding", seconds=60, memory=2**30, advice="Ask for less.")
JOBS = """
import os
kept = []
def work(megabytes=0, until=None, keep=False):
    data = b"x" * (megabytes * 10**6)
    while until and not os.path.exists(until):
        pass
    if keep:
        kept.append(data)
    return os.getpid()
"""
ANN = Requester("ann", "192.0.2.1")
BEN = Requester("ben", "192.0.2.2")


class Bench:
    """A pool of four slow slots, whose slow jobs go on until `finish` is called."""

    def __init__(self, start_worker, folder, threads):
        self.pool = Pool(start_worker, slots=4, quick_slots=8, bound=MemoryBound(10**12))
        self.signal = folder / "finish"
        self.threads = threads

    def limit_memory(self, megabytes):
        self.pool.stock.bound = MemoryBound(megabytes * MB)

    def start(self, requester, spec=SPEC, slow=True, stop=None, **arguments):
        request = {"function": "work", "arguments": arguments | {"until": str(self.signal) if slow else None}}
        return self.threads.submit(self.pool.ask, WorkerTask(spec, request, stop=stop, requester=requester))

    def quick(self, requester, **arguments):
        return self.start(requester, slow=False, **arguments).result(60)

    def has_slow_jobs(self, count):
        return eventually(lambda: self.pool.slow_slots._value == 4 - count)

    def finish(self):
        self.signal.touch()


@pytest.fixture(params=["fork", "spawn"])
def bench(request, tmp_path, monkeypatch):
    if request.param == "fork" and sys.platform != "linux":
        pytest.skip("workers are forked only on Linux")
    (tmp_path / "holding.py").write_text(JOBS)
    folders = f"package.__path__ = [tools_folder, {str(tmp_path)!r}]"
    bootstrap = processes.BOOTSTRAP.replace("package.__path__ = [tools_folder]", folders)
    monkeypatch.setattr(processes, "BOOTSTRAP", bootstrap)
    monkeypatch.setattr(processes, "FORK_SERVERS", {})
    with ThreadPoolExecutor(20) as threads:
        bench = Bench(getattr(processes, request.param), tmp_path, threads)
        yield bench
        bench.finish()
    for process in [*bench.pool.stock.ready_idle_workers(), *processes.running_fork_servers()]:
        process.kill()


@needs_processor_time
def test_a_visitor_gets_a_share_and_waits_only_for_their_own_jobs(bench, monkeypatch):
    monkeypatch.setattr(pool, "MAX_QUEUE_SECONDS", 0)
    jobs = [bench.start(ANN) for _ in range(8)]
    assert bench.has_slow_jobs(1)
    jobs.append(bench.start(BEN))
    assert bench.has_slow_jobs(2)
    assert sorted(task.requester for task in bench.pool.stock.busy.values()) == [ANN, BEN]
    bench.finish()
    assert all("answer" in job.result() for job in jobs)


@needs_processor_time
def test_new_names_from_one_address_leave_a_slot_for_others(bench, monkeypatch):
    monkeypatch.setattr(pool, "MAX_QUEUE_SECONDS", 0)
    for number in range(3):
        bench.start(ANN._replace(name=str(number)))
    assert bench.has_slow_jobs(3)
    with pytest.raises(ValueError, match="busy"):
        bench.start(ANN).result(60)
    assert "answer" in bench.quick(ANN)
    bench.start(BEN)
    assert bench.has_slow_jobs(4)


@needs_processor_time
def test_the_owner_uses_every_slot_and_is_never_refused_for_waiting(bench, monkeypatch):
    monkeypatch.setattr(pool, "MAX_QUEUE_SECONDS", 0)
    jobs = [bench.start(None) for _ in range(5)]
    assert bench.has_slow_jobs(4)
    assert eventually(lambda: len(bench.pool.stock.busy) == 4)
    threading.Timer(1, bench.finish).start()
    assert all("answer" in job.result() for job in jobs)


@needs_processor_time
def test_a_job_that_waits_for_its_turn_can_be_stopped(bench):
    lone = replace(SPEC, one_at_a_time=True)
    bench.start(ANN, lone)
    assert bench.has_slow_jobs(1)
    stop = threading.Event()
    waiting = bench.start(BEN, lone, slow=False, stop=stop)
    threading.Timer(0.5, stop.set).start()
    with pytest.raises(ValueError, match="stopped"):
        waiting.result(60)


@needs_processor_time
def test_the_visitor_who_holds_most_memory_is_the_one_who_is_refused(bench):
    bench.limit_memory(400)
    small = bench.start(BEN, megabytes=100)
    assert bench.has_slow_jobs(1)
    refusal = bench.start(ANN, megabytes=350).result(60)["refusal"]
    assert "at most 0.4 GB" in refusal and "Ask for less" in refusal
    bench.finish()
    assert "answer" in small.result()


@needs_processor_time
def test_jobs_that_do_not_fit_together_run_one_after_the_other(bench):
    bench.limit_memory(400)
    first = bench.start(None, megabytes=220)
    assert bench.has_slow_jobs(1)
    [first_worker] = bench.pool.stock.busy
    second = bench.start(None, megabytes=200)
    assert eventually(lambda: not first_worker.alive)
    bench.finish()
    assert "answer" in first.result() and "answer" in second.result()


def test_a_jobs_own_limit_on_memory_holds_where_the_system_does_not_enforce_it(bench, monkeypatch):
    monkeypatch.setattr(pool, "SYSTEM_LIMITS_MEMORY", False)
    unlimited = bench.pool.stock.start_worker
    monkeypatch.setattr(bench.pool.stock, "start_worker", lambda _: unlimited(SPEC))
    reply = bench.start(None, replace(SPEC, memory=2**27), megabytes=200).result(60)
    assert "limit of 0.125 GB" in reply["refusal"]


def test_idle_workers_give_their_memory_to_a_job(bench):
    bench.limit_memory(400)
    other_kind = replace(SPEC, seconds=59)
    pid = bench.quick(BEN, spec=other_kind, megabytes=250, keep=True)["answer"]
    [idle] = [worker for worker in bench.pool.stock.idle[other_kind] if worker.pid == pid]
    job = bench.start(ANN, megabytes=250)
    assert eventually(lambda: not idle.alive)
    bench.finish()
    assert "answer" in job.result()


def test_unused_fork_servers_are_ended_and_start_again(bench):
    bench.quick(BEN, spec=replace(SPEC, seconds=59))
    bench.limit_memory(1)
    assert "refusal" in bench.start(ANN).result(60)
    assert all(server.spec == SPEC for server in processes.running_fork_servers())
    bench.limit_memory(400)
    assert "answer" in bench.quick(BEN, spec=replace(SPEC, seconds=59))


@pytest.mark.parametrize(
    ("line", "folder", "limit_name", "usage_name"),
    [
        ("0::/box/app", "box", "memory.max", "anon"),
        ("4:memory:/x", "memory", "memory.limit_in_bytes", "total_rss"),
    ],
    ids=["cgroup v2", "cgroup v1"],
)
def test_the_bound_follows_the_container(tmp_path, monkeypatch, line, folder, limit_name, usage_name):
    monkeypatch.setattr(memory, "CGROUP_ROOT", tmp_path)
    monkeypatch.setattr(memory, "OWN_CGROUPS", tmp_path / "own")
    (tmp_path / "own").write_text(f"1:cpu:/\n{line}\n")
    (tmp_path / "memory.max").write_text("max\n")
    (tmp_path / folder).mkdir()
    (tmp_path / folder / limit_name).write_text(f"{1000 * MB}\n")
    (tmp_path / folder / "memory.stat").write_text(f"file {900 * MB}\n{usage_name} {950 * MB}\n")
    bound = find_memory_bound()
    assert bound.max_bytes == 500 * MB
    assert bound.measure([]) == ({}, 30 * MB)  # the container's other processes have nearly filled it
    monkeypatch.setenv("GLASSLOOP_WORKER_MEGABYTES", "700")
    assert find_memory_bound().max_bytes == 700 * MB
    monkeypatch.setenv("GLASSLOOP_WORKER_MEGABYTES", "2 GB")
    with pytest.raises(ValueError, match="GLASSLOOP_WORKER_MEGABYTES is wrong"):
        find_memory_bound()
