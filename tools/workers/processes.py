"""Worker processes, seen from the parent. `child.py` is the other end.

multiprocessing is no help here: it imports the caller's main script again, and hands down every API key.
"""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, Any

from .spec import WorkerSpec

Json = dict[str, Any]

# tools/ is loaded as a bare package, so a worker imports only its own subject, whatever our name is.
BOOT = """
import sys, types
sys.path += sys.argv[4:]
sys.modules["glassloop_tools"] = types.ModuleType("glassloop_tools")
sys.modules["glassloop_tools"].__path__ = [sys.argv[3]]
from glassloop_tools.workers import child
getattr(child, sys.argv[1])(child.read_subject(sys.argv[2]))
"""
INHERITED = (
    *("PATH", "HOME", "TMPDIR", "LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONPATH", "MPLCONFIGDIR"),
    *("XDG_CACHE_HOME", "SYSTEMROOT", "WINDIR", "USERPROFILE", "LOCALAPPDATA", "TEMP"),
)
# SymPy's route depends on the order of sets, and each BLAS thread would count against the memory limit.
SETTINGS = {"PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1"}


class Worker:
    """One line of JSON goes in, one comes out. The first line out says that the worker is ready."""

    def __init__(self, reader: IO[bytes], writer: IO[bytes], reap: Callable[[], object] = lambda: None):
        self.writer = writer
        self.pid: int | None = None
        self.alive = True
        self.reusable = False  # true only between a clean reply and the next request
        self.sent_at = self.worked_before = 0.0
        self.replies: SimpleQueue[Json] = SimpleQueue()
        # A thread, because Windows cannot wait on a pipe with a timeout.
        threading.Thread(target=self.listen, args=(reader, reap), name="workers", daemon=True).start()

    def listen(self, reader: IO[bytes], reap: Callable[[], object]) -> None:
        with suppress(OSError, ValueError), reader:
            for line in reader:
                self.replies.put(json.loads(line))
        self.alive = False
        self.replies.put({"died": True})
        with suppress(OSError):
            self.writer.close()
        reap()

    def is_ready(self, seconds: float) -> bool:
        self.pid = self.pid or (self.receive(seconds) or {}).get("pid")
        return self.alive and self.pid is not None

    def send(self, request: Json) -> None:
        self.sent_at, self.worked_before = time.monotonic(), self.processor_time()
        with suppress(OSError, ValueError):  # `receive` reports the death
            self.writer.write(json.dumps(request).encode() + b"\n")
            self.writer.flush()

    def receive(self, seconds: float) -> Json | None:
        try:
            return self.replies.get(timeout=seconds)
        except Empty:
            return None

    def seconds_worked(self) -> float:
        return self.processor_time() - self.worked_before

    def processor_time(self) -> float:
        """Where the system does not show it, the clock stands in."""
        if sys.platform != "linux":
            return time.monotonic()
        try:
            fields = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()
        except OSError:
            return 0
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def kill(self) -> None:
        if self.alive and self.pid:
            with suppress(OSError):
                os.kill(self.pid, signal.SIGTERM)  # no handler is set, so it ends even a long C call


def launch(role: str, subject: WorkerSpec, stdin: Any, stdout: Any) -> "subprocess.Popen[bytes]":
    paths = [path for path in sys.path if Path(path).is_absolute()]
    arguments = [role, json.dumps(asdict(subject)), str(Path(__file__).parents[1]), *paths]
    return subprocess.Popen(
        [sys.executable, "-P", "-W", "ignore", "-c", BOOT, *arguments],
        stdin=stdin,
        stdout=stdout,
        env={name: os.environ[name] for name in INHERITED if name in os.environ} | SETTINGS,
        start_new_session=True,  # Ctrl-C is for the parent
    )


def spawn(subject: WorkerSpec) -> Worker:
    """A worker from scratch, for macOS and Windows. It takes seconds to load its libraries."""
    process = launch("serve_pipes", subject, subprocess.PIPE, subprocess.PIPE)
    assert process.stdin and process.stdout
    return Worker(process.stdout, process.stdin, process.wait)


class Nursery:
    """A process that loads a subject once, then forks a warm worker for each socket that it is sent."""

    def __init__(self, subject: WorkerSpec) -> None:
        self.subject = subject
        self.process: subprocess.Popen[bytes] | None = None
        self.lock = threading.Lock()

    def fork(self) -> Worker:
        ours, theirs = socket.socketpair()
        with self.lock, ours, theirs:
            ours.settimeout(None)  # whatever default the application has set
            if not self.process or self.process.poll() is not None:
                self.start()
            with suppress(OSError):  # a nursery that has just died gives a worker that is never ready
                socket.send_fds(self.control, [b"+"], [theirs.fileno()])
            return Worker(ours.makefile("rb"), ours.makefile("wb"))

    def start(self) -> None:
        if self.process:
            self.control.close()
        control, theirs = socket.socketpair()
        with theirs:
            self.process = launch("run_nursery", self.subject, theirs, subprocess.DEVNULL)
        self.control: socket.socket = control


NURSERIES: dict[tuple[int, WorkerSpec], Nursery] = {}


def fork(subject: WorkerSpec) -> Worker:
    return NURSERIES.setdefault((os.getpid(), subject), Nursery(subject)).fork()
