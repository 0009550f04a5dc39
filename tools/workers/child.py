"""The child process: it reads jobs and writes their results. `processes.py` is the other end."""

import faulthandler
import gc
import json
import os
import signal
import socket
import sys
import threading
from contextlib import suppress
from importlib import import_module
from queue import SimpleQueue
from types import ModuleType
from typing import IO, Any

from .spec import CLOCK_FACTOR, Refusal, WorkerSpec

Json = dict[str, Any]

MOST_OBJECTS_KEPT = 2_000_000


def read_subject(text: str) -> WorkerSpec:
    return WorkerSpec(**json.loads(text))


def reply_to(request: Json, jobs: ModuleType, subject: WorkerSpec) -> Json:
    try:
        return {"answer": getattr(jobs, request["function"])(**request["arguments"])}
    except Refusal as refusal:
        return {"refusal": str(refusal)}
    except MemoryError:
        return {"refusal": subject.too_heavy, "reusable": False}
    except Exception as error:
        cause = " ".join(f"{type(error).__name__}: {error}".split())[:200]
        return {"refusal": f"This could not be worked out ({cause}). {subject.advice}"}


def serve(reader: IO[bytes], writer: IO[bytes], jobs: ModuleType, subject: WorkerSpec) -> None:
    requests: SimpleQueue[bytes] = SimpleQueue()

    def listen() -> None:
        with suppress(OSError):
            for line in reader:
                requests.put(line)
        os._exit(0)  # the parent has gone

    def write(reply: Json) -> None:
        writer.write(json.dumps(reply).encode() + b"\n")
        writer.flush()

    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # a lower limit is already in force
            resource.setrlimit(resource.RLIMIT_DATA, (subject.memory, subject.memory))
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=listen, daemon=True).start()
    nowhere = os.open(os.devnull, os.O_WRONLY)
    write({"pid": os.getpid()})
    while request := json.loads(requests.get()):
        # The last resort, for an orphan inside one long C call: this timer does not need the interpreter.
        faulthandler.dump_traceback_later(subject.seconds * CLOCK_FACTOR + 1, exit=True, file=nowhere)
        reply = reply_to(request, jobs, subject)
        faulthandler.cancel_dump_traceback_later()
        worn = getattr(jobs, "should_restart", bool)() or sys.getallocatedblocks() > MOST_OBJECTS_KEPT
        write({"reusable": not worn} | reply)


def load(subject: WorkerSpec) -> ModuleType:
    jobs = import_module(f"..{subject.module}", __package__)
    if hasattr(jobs, "warm"):
        jobs.warm()
    gc.freeze()  # or each worker's first collection would copy every page
    return jobs


def serve_pipes(subject: WorkerSpec) -> None:
    writer, sys.stdout = sys.stdout.buffer, sys.stderr
    serve(sys.stdin.buffer, writer, load(subject), subject)


def run_nursery(subject: WorkerSpec) -> None:
    parent = os.getppid()
    control = socket.socket(fileno=0)
    control.settimeout(0.5)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # no zombies
    try:
        jobs = load(subject)
        # The socket closes with the parent, unless a forked copy of the parent still holds it.
        while os.getppid() == parent:
            with suppress(TimeoutError):
                _, sockets, _, _ = socket.recv_fds(control, 1, 1)
                if not sockets:
                    break
                if os.fork() == 0:
                    become_worker(socket.socket(fileno=sockets[0]), jobs, subject)
                os.close(sockets[0])
    except Exception:
        sys.excepthook(*sys.exc_info())
    os.killpg(0, signal.SIGKILL)  # the group is this process and its workers


def become_worker(connection: socket.socket, jobs: ModuleType, subject: WorkerSpec) -> None:
    try:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # lets go of the nursery's socket
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        connection.setblocking(True)
        serve(connection.makefile("rb"), connection.makefile("wb"), jobs, subject)
    finally:
        os._exit(1)
