"""Starting worker processes and talking to them, on the parent's side. `child.py` is the other side.

The standard multiprocessing module does not suit: it imports the caller's main script again in each
child, and it hands down the whole environment, with every API key.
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

import platformdirs
import psutil

from .spec import WorkerSpec

Json = dict[str, Any]

# The program that a child starts with. It makes tools/ importable under a fixed name without running
# tools/__init__.py, so a worker loads only its own module, in a checkout and in an installed wheel alike.
BOOTSTRAP = """
import sys, types
entry_point, spec, tools_folder, *import_paths = sys.argv[1:]
sys.path += import_paths
package = sys.modules["glassloop_tools"] = types.ModuleType("glassloop_tools")
package.__path__ = [tools_folder]
from glassloop_tools.workers import child
getattr(child, entry_point)(child.read_spec(spec))
"""
# A child gets these variables and no others, so that it never holds a key.
INHERITED_VARIABLES = (
    "PATH",
    "HOME",
    "TMPDIR",
    "LD_LIBRARY_PATH",
    "PYTHONHOME",
    "PYTHONPATH",
    "XDG_CACHE_HOME",
    "SYSTEMROOT",
    "WINDIR",
    "USERPROFILE",
    "LOCALAPPDATA",
    "TEMP",
    "PROCESSOR_ARCHITECTURE",  # where platform.machine() looks on Windows
)
FIXED_VARIABLES = {
    "PYTHONHASHSEED": "0",  # the method that SymPy picks can depend on the order of a set
    "OPENBLAS_NUM_THREADS": "1",  # each thread's buffers would count against the memory limit
    "MPL_IGNORE_SYSTEM_FONTS": "1",  # on macOS, matplotlib's first scan of them can outlast a time limit
}


class Worker:
    """A worker process. It answers each line of JSON with one line, after a first that gives its id.

    Lines of progress may come before an answer.
    """

    def __init__(
        self, reader: IO[bytes], writer: IO[bytes], process: "subprocess.Popen[bytes] | None" = None
    ) -> None:
        self.reader = reader
        self.writer = writer
        self.process = process  # None for a forked worker, which is the fork server's child and not ours
        self.pid: int | None = None
        self.alive = True
        self.reusable = False  # true only between a clean reply and the next request
        self.report: Callable[[str], None] | None = None  # takes the current job's progress
        self.sent_at = 0.0
        self.processor_time_at_send = 0.0
        self.replies: SimpleQueue[Json] = SimpleQueue()
        # A thread does the reading, because Windows cannot wait on a pipe with a timeout.
        threading.Thread(target=self.read_replies, name="workers", daemon=True).start()

    def read_replies(self) -> None:
        with suppress(OSError, ValueError), self.reader:
            for line in self.reader:
                self.replies.put(json.loads(line))
        self.alive = False
        self.replies.put({"died": True})
        with suppress(OSError):
            self.writer.close()
        if self.process:
            self.process.wait()  # or it would stay in the process table

    def wait_until_ready(self, seconds: float) -> bool:
        """Whether the worker has started, and is still alive."""
        if self.pid is None and (greeting := self.receive(seconds)):
            self.pid = greeting.get("pid")
        return self.alive and self.pid is not None

    def send(self, request: Json, report: Callable[[str], None] | None = None) -> None:
        self.report = report
        self.sent_at = time.monotonic()
        self.processor_time_at_send = self.processor_time()
        with suppress(OSError, ValueError):  # if the worker has died, `receive` says so
            self.writer.write(json.dumps(request).encode() + b"\n")
            self.writer.flush()

    def receive(self, seconds: float) -> Json | None:
        """The next reply. None means that none came in time, or that progress came and was passed on."""
        try:
            message = self.replies.get(timeout=seconds)
        except Empty:
            return None
        if "progress" not in message:
            return message
        if self.report:
            self.report(message["progress"])
        return None

    def seconds_worked(self) -> float:
        """The processor time that the current job has used."""
        return self.processor_time() - self.processor_time_at_send

    def processor_time(self) -> float:
        try:
            times = psutil.Process(self.pid).cpu_times()
        except psutil.Error:  # the worker has died, and `receive` says so
            return 0
        return times.user + times.system

    def kill(self) -> None:
        if self.alive and self.pid:
            with suppress(OSError):
                os.kill(self.pid, signal.SIGTERM)  # no handler is set, so it ends even a long C call


def start_child(
    entry_point: str, spec: WorkerSpec, stdin: int | socket.socket, stdout: int
) -> "subprocess.Popen[bytes]":
    """Start a Python process that runs the function of child.py that `entry_point` names."""
    tools_folder = str(Path(__file__).parents[1])
    # With -P and only absolute paths, a file in the working folder cannot replace a library.
    import_paths = [path for path in sys.path if Path(path).is_absolute()]
    arguments = [entry_point, json.dumps(asdict(spec)), tools_folder, *import_paths]
    inherited = {name: os.environ[name] for name in INHERITED_VARIABLES if name in os.environ}
    return subprocess.Popen(
        [sys.executable, "-P", "-W", "ignore", "-c", BOOTSTRAP, *arguments],
        stdin=stdin if isinstance(stdin, int) else stdin.fileno(),
        stdout=stdout,
        env=inherited | FIXED_VARIABLES | {"MPLCONFIGDIR": matplotlib_folder()},
        # So that Ctrl-C reaches only the parent. Windows takes the second option, other systems the first.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def matplotlib_folder() -> str:
    """Workers cache their list of fonts apart, or the user's own matplotlib would lose the system's fonts."""
    parent = os.environ.get("MPLCONFIGDIR") or platformdirs.user_cache_dir()
    return str(Path(parent, "glassloop-matplotlib"))


def spawn(spec: WorkerSpec) -> Worker:
    """Start a worker from scratch, for macOS and Windows. It takes seconds to load its libraries."""
    process = start_child("run_spawned_worker", spec, subprocess.PIPE, subprocess.PIPE)
    assert process.stdin and process.stdout
    return Worker(process.stdout, process.stdin, process)


class ForkServer:
    """A process that loads a spec's module once, then forks a worker for each socket that it is sent."""

    def __init__(self, spec: WorkerSpec) -> None:
        self.spec = spec
        self.process: subprocess.Popen[bytes] | None = None
        self.lock = threading.Lock()

    def fork(self) -> Worker:
        parent_end, worker_end = socket.socketpair()
        with self.lock, parent_end, worker_end:
            parent_end.settimeout(None)  # the application may have set a default timeout
            if not self.process or self.process.poll() is not None:
                self.start()
            with suppress(OSError):  # if the server has just died, this worker is never ready
                socket.send_fds(self.control, [b"+"], [worker_end.fileno()])
            # These two files keep the connection open after the socket object is closed.
            return Worker(parent_end.makefile("rb"), parent_end.makefile("wb"))

    def start(self) -> None:
        if self.process:
            self.control.close()
        control, server_end = socket.socketpair()
        with server_end:
            self.process = start_child("run_fork_server", self.spec, server_end, subprocess.DEVNULL)
        self.control: socket.socket = control

    @property
    def pid(self) -> int | None:
        """None unless the server is running."""
        return self.process.pid if self.process and self.process.poll() is None else None

    def kill(self) -> None:
        """End the server and its workers. It starts again when a worker is next needed."""
        with self.lock:
            if self.process and self.process.poll() is None:
                os.killpg(self.process.pid, signal.SIGKILL)
                self.process.wait()


# By process id and spec, because a forked copy of the application needs servers of its own.
FORK_SERVERS: dict[tuple[int, WorkerSpec], ForkServer] = {}


def running_fork_servers() -> list[ForkServer]:
    return [server for (pid, _), server in FORK_SERVERS.copy().items() if pid == os.getpid() and server.pid]


def fork(spec: WorkerSpec) -> Worker:
    """Start a worker that has its libraries loaded already, on Linux. It takes milliseconds."""
    server = FORK_SERVERS.setdefault((os.getpid(), spec), ForkServer(spec))
    return server.fork()
