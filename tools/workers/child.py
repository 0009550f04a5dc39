"""The code that runs inside a worker process or a fork server. `processes.py` is the parent's side."""

import faulthandler
import json
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from queue import SimpleQueue
from types import ModuleType
from typing import IO, Any

from .spec import WALL_CLOCK_FACTOR, Refusal, WorkerSpec

Json = dict[str, Any]

# Libraries such as SymPy cache without bound. A worker that holds more objects than this is replaced.
MAX_ALLOCATED_BLOCKS = 2_000_000
STDIN, STDOUT, STDERR = 0, 1, 2

# Sends a message to the parent. It is None outside a worker.
send_to_parent: Callable[[Json], None] | None = None


def report(text: str) -> None:
    """Say how far the running job is. The text goes to the `report` that `workers.run` was given."""
    if send_to_parent:
        send_to_parent({"progress": text})


def read_spec(text: str) -> WorkerSpec:
    return WorkerSpec(**json.loads(text))


def load_jobs(spec: WorkerSpec) -> ModuleType:
    jobs = import_module(f"..{spec.module}", __package__)
    if hasattr(jobs, "warm"):
        jobs.warm()
    return jobs


def run_spawned_worker(spec: WorkerSpec) -> None:
    """Serve jobs over the pipes that the process was given as stdin and stdout."""
    # The pipes move to descriptors that no library knows. On Windows, a native library may inspect stdin
    # as it loads, and that would wait for ever behind the thread that is blocked reading requests.
    reader = os.fdopen(os.dup(STDIN), "rb")
    writer = os.fdopen(os.dup(STDOUT), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), STDIN)
    os.dup2(STDERR, STDOUT)  # so that a library's print cannot be taken for a reply
    serve(reader, writer, load_jobs(spec), spec)


def run_fork_server(spec: WorkerSpec) -> None:
    """Fork a worker for each socket that the parent sends, until the parent is gone."""
    parent = os.getppid()
    control = socket.socket(fileno=STDIN)
    control.settimeout(0.5)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # so that ended workers do not stay as zombies
    try:
        jobs = load_jobs(spec)
        # The control socket closes when the parent ends, unless a forked copy of the parent still
        # holds it. So the parent's id is watched too.
        while os.getppid() == parent:
            with suppress(TimeoutError):
                _, descriptors, _, _ = socket.recv_fds(control, 1, 1)
                if not descriptors:
                    break
                if os.fork() == 0:
                    run_forked_worker(socket.socket(fileno=descriptors[0]), jobs, spec)
                os.close(descriptors[0])
    except Exception:
        sys.excepthook(*sys.exc_info())
    os.killpg(0, signal.SIGKILL)  # the process group is this server and its workers


def run_forked_worker(connection: socket.socket, jobs: ModuleType, spec: WorkerSpec) -> None:
    """Serve jobs over a socket. This never returns, or the worker would go on as a second fork server."""
    try:
        os.dup2(os.open(os.devnull, os.O_RDONLY), STDIN)  # closes this copy of the control socket
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        connection.setblocking(True)
        serve(connection.makefile("rb"), connection.makefile("wb"), jobs, spec)
    finally:
        os._exit(1)


def serve(reader: IO[bytes], writer: IO[bytes], jobs: ModuleType, spec: WorkerSpec) -> None:
    """Answer each request, until the parent is gone."""
    global send_to_parent
    requests: SimpleQueue[bytes] = SimpleQueue()

    def read_requests() -> None:
        # This has a thread of its own, so that the parent's end is noticed in the middle of a job.
        with suppress(OSError):
            for line in reader:
                requests.put(line)
        os._exit(0)

    def write(reply: Json) -> None:
        writer.write(json.dumps(reply).encode() + b"\n")
        writer.flush()

    send_to_parent = write
    limit_memory(spec.memory)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=read_requests, daemon=True).start()
    null_device = os.open(os.devnull, os.O_WRONLY)
    write({"pid": os.getpid()})
    while True:
        request = json.loads(requests.get())
        # The parent enforces the time limit. If it dies while the job is inside one long C call, no
        # Python thread can run, but faulthandler's timer can still end the process.
        deadline_s = spec.seconds * WALL_CLOCK_FACTOR + 1
        faulthandler.dump_traceback_later(deadline_s, exit=True, file=null_device)
        reply = run_job(request, jobs, spec)
        faulthandler.cancel_dump_traceback_later()
        reply.setdefault("reusable", not should_restart(jobs))
        write(reply)


def limit_memory(size: int) -> None:
    if sys.platform == "linux":  # other systems do not enforce this limit
        import resource

        with suppress(ValueError):  # a lower limit is already in force
            resource.setrlimit(resource.RLIMIT_DATA, (size, size))


def run_job(request: Json, jobs: ModuleType, spec: WorkerSpec) -> Json:
    try:
        function = getattr(jobs, request["function"])
        return {"answer": function(**request["arguments"])}
    except Refusal as refusal:
        return {"refusal": str(refusal)}
    except MemoryError:
        return {"refusal": spec.memory_limit_message, "reusable": False}
    except Exception as error:
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        return {"refusal": f"This could not be worked out ({cause[:200]}). {spec.advice}"}


def should_restart(jobs: ModuleType) -> bool:
    if hasattr(jobs, "should_restart") and jobs.should_restart():
        return True
    return sys.getallocatedblocks() > MAX_ALLOCATED_BLOCKS
