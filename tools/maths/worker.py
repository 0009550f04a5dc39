"""The child process: it reads problems and writes answers. `processes.py` is the other end."""

import faulthandler
import gc
import json
import os
import signal
import socket
import sys
import threading
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, Any

from . import clock
from .limits import MEMORY, SECONDS, TOO_DEEP, TOO_HEAVY, TOO_SLOW, Refusal
from .solver import solve

Json = dict[str, Any]

WORKING_SECONDS = SECONDS - 0.8  # the parent kills a worker that cannot stop itself
MOST_OBJECTS_KEPT = 2_000_000


def reply_to(request: Json) -> Json:
    try:
        with clock.budget(WORKING_SECONDS, WORKING_SECONDS):
            if request.pop("tool") == "plot":
                from .plotting import draw  # matplotlib is slow to load, and seldom needed

                return {"answer": draw(**request)}
            return {"answer": solve(**request)}
    except Refusal as refusal:
        return {"refusal": str(refusal)}
    except MemoryError:
        clock.interrupted.set()
        return {"refusal": TOO_HEAVY}
    except RecursionError:
        return {"refusal": TOO_DEEP}
    except Exception as error:
        cause = " ".join(f"{type(error).__name__}: {error}".split())[:200]
        return {"refusal": f"This could not be worked out ({cause}). Write it another way, or in parts."}
    return {"refusal": TOO_SLOW}


def serve(reader: IO[bytes], writer: IO[bytes]) -> None:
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
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=listen, daemon=True).start()
    clock.start()
    nowhere = os.open(os.devnull, os.O_WRONLY)
    write({"pid": os.getpid()})
    while request := json.loads(requests.get()):
        # The last resort, for an orphan inside one long C call: this timer does not need the interpreter.
        faulthandler.dump_traceback_later(SECONDS + 1, exit=True, file=nowhere)
        reply = reply_to(request)
        faulthandler.cancel_dump_traceback_later()
        worn = clock.interrupted.is_set() or sys.getallocatedblocks() > MOST_OBJECTS_KEPT
        write(reply | {"reusable": not worn})


def warm() -> None:
    """SymPy loads much of itself on first use."""
    sys.set_int_max_str_digits(0)
    sys.setrecursionlimit(3000)
    solve("integrate", "x*exp(x) + 1/(1 + x^2)")
    solve("integrate", "exp(-x^2)", lower="0", upper="oo")
    gc.freeze()  # or each worker's first collection would copy every page


def serve_pipes() -> None:
    writer, sys.stdout = sys.stdout.buffer, sys.stderr
    warm()
    serve(sys.stdin.buffer, writer)


def run_nursery() -> None:
    parent = os.getppid()
    control = socket.socket(fileno=0)
    control.settimeout(0.5)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # no zombies
    try:
        warm()
        # The socket closes with the parent, unless a forked copy of the parent still holds it.
        while os.getppid() == parent:
            with suppress(TimeoutError):
                _, sockets, _, _ = socket.recv_fds(control, 1, 1)
                if not sockets:
                    break
                if os.fork() == 0:
                    become_worker(socket.socket(fileno=sockets[0]))
                os.close(sockets[0])
    except Exception:
        sys.excepthook(*sys.exc_info())
    os.killpg(0, signal.SIGKILL)  # the group is this process and its workers


def become_worker(connection: socket.socket) -> None:
    try:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # lets go of the nursery's socket
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        connection.setblocking(True)
        serve(connection.makefile("rb"), connection.makefile("wb"))
    finally:
        os._exit(1)
