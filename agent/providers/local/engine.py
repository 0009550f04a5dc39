"""Starts, talks to and replaces the process that holds a local model. `worker.py` lists the messages."""

import atexit
import itertools
import json
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from queue import SimpleQueue

from ...events import Json
from ...model import Fault
from ...threads import start_thread
from . import worker
from .memory import check_memory
from .prompt_cache import PromptCache

MAX_CAUSE_CHARS = 200
WORKER_ENVIRONMENT = {
    # Download by plain HTTP, because a download through Xet runs in native code that Stop cannot interrupt.
    "HF_HUB_DISABLE_XET": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "RUST_LOG": "error",
    # Without this, glibc holds on to the memory that is freed after loading.
    "MALLOC_MMAP_THRESHOLD_": "1048576",
}
# For each stage at which the worker can fail: what happened to the model, and what the user can do.
FAILURE_MESSAGES = {
    "install": ("cannot run here", "Run `pip install mistralrs`."),
    "download": (
        "could not be downloaded",
        "Check the name, the network and the free disk space, then continue.",
    ),
    "load": ("could not be loaded", "It needs safetensors weights and enough free memory."),
    "run": ("stopped running", "Free some memory, then continue."),
}

engines: dict[str, "Engine"] = {}  # by the model's name
engines_lock = threading.Lock()


@contextmanager
def acquire_engine(name: str) -> Iterator["Engine"]:
    """Give the model's engine, starting a new one if there is none or the old one is of no more use.

    The engine may still be loading. If everyone who waits for it leaves, the download or load is stopped.
    """
    with engines_lock:
        engine = engines.get(name)
        if engine is None or engine.failure:
            check_memory(name)
            engine = engines[name] = Engine(name)
        elif engine.should_be_replaced():
            engine.is_replaced = True
            engine.close_if_unused()
            engine = engines[name] = Engine(name)
        engine.waiter_count += 1
    try:
        yield engine
    finally:
        with engines_lock:
            engine.waiter_count -= 1
            engine.close_if_unused()


class Engine:
    """One model in a worker process. All runs share it, and it answers one request at a time."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.status = "Looking for the local model…"
        self.is_ready = False
        self.is_replaced = False  # a newer engine takes new runs, and this one ends when it is idle
        self.failure: Json | None = None
        self.waiter_count = 0
        self.cache = PromptCache()
        self.request_ids = itertools.count()
        self.inboxes: dict[int, SimpleQueue[Json]] = {}  # the chunks that have come for each open request
        self.outbox: SimpleQueue[Json | None] = SimpleQueue()  # None closes the pipe
        self.process = subprocess.Popen(
            [sys.executable, "-P", worker.__file__, name],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=WORKER_ENVIRONMENT | dict(os.environ),
            # So that Ctrl-C reaches only the parent. The second option is for Windows.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        atexit.register(self.close)
        start_thread(self.read_messages)
        start_thread(self.write_messages)

    @contextmanager
    def request(self, body: Json) -> Iterator[SimpleQueue[Json]]:
        """Send a request, and give the queue that its chunks arrive on. Leaving the block cancels it."""
        request_id = next(self.request_ids)
        self.inboxes[request_id] = SimpleQueue()
        should_cache = self.cache.reserve(request_id, body["messages"])
        self.outbox.put({"id": request_id, "body": body, "cache": should_cache})
        try:
            yield self.inboxes[request_id]
        finally:
            del self.inboxes[request_id]
            self.cache.release(request_id)
            self.outbox.put({"id": request_id})
            self.close_if_unused()

    def raise_if_failed(self) -> None:
        if not self.failure:
            return
        what_happened, advice = FAILURE_MESSAGES[self.failure["failed"]]
        cause = self.failure["cause"]
        short_cause = " ".join(cause.split())[:MAX_CAUSE_CHARS].rstrip(".")
        advice += " Or use a Gemini key, which needs no download."
        raise Fault(f"The local model {self.name} {what_happened} ({short_cause}).", advice=advice, raw=cause)

    def should_be_replaced(self) -> bool:
        if self.cache.is_over_capacity():
            return True
        # Slowness alone can wait until the engine is idle, so that two models are not in memory at once.
        return self.cache.causes_too_much_rereading() and not self.inboxes

    def close_if_unused(self) -> None:
        """End the process if nobody uses it, unless it holds a loaded model for the next run."""
        is_in_use = self.waiter_count > 0 or bool(self.inboxes)
        if not is_in_use and (self.is_replaced or not self.is_ready):
            self.close()

    def close(self) -> None:
        self.record_failure("it was stopped")
        self.process.terminate()

    def record_failure(self, cause: str) -> None:
        if not self.failure:
            self.failure = {"failed": "run", "cause": cause}

    def write_messages(self) -> None:
        """Runs in a thread, because writing a long prompt blocks while the worker is busy."""
        assert self.process.stdin
        with suppress(OSError), self.process.stdin as pipe:
            while (message := self.outbox.get()) is not None:
                pipe.write(json.dumps(message).encode() + b"\n")
                pipe.flush()

    def read_messages(self) -> None:
        """Runs in a thread, until the worker ends."""
        assert self.process.stdout
        with self.process.stdout as pipe, suppress(ValueError):  # a killed worker may leave half a line
            for line in pipe:
                self.handle_message(json.loads(line))
        self.record_failure(f"its process ended with code {self.process.wait()}")
        self.outbox.put(None)

    def handle_message(self, message: Json) -> None:
        if "id" in message:
            if message.get("finish") and message.get("cached"):
                self.cache.record(message["id"], tokens=sum(message["usage"].values()))
            inbox = self.inboxes.get(message["id"])
            if inbox:
                inbox.put(message)
        elif "status" in message:
            self.status = message["status"]
        elif "ready" in message:
            self.is_ready = True
        elif "failed" in message:
            self.failure = message
