"""A model on this machine, through mistral.rs. It only chats; react.py gives it tools."""

import asyncio
import atexit
import json
import os
import re
import subprocess
import sys
import threading
from collections.abc import AsyncGenerator, Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from queue import SimpleQueue

import psutil

from ..events import Json, Reply, Usage
from ..model import Delta, Fault, Prompt, Provider, Question
from ..splice import common_prefix_length
from ..threads import start_thread
from . import EMBEDDED, faults, local_worker, small

MAX_TOKENS = 400
POLL_S = 0.1
UNSEEN = "\n[A picture stood here, which this model cannot see.]"
# A request that is kept saves reading its words again, but only a new process gives its memory back.
CACHE_TOKENS = 4_000  # the tools and their examples take up to 3,000
BYTES_A_TOKEN = 200_000
WORKING_BYTES = 500_000_000  # for the request in hand
NEEDED_BYTES = 5_300_000_000
WORTH_KEEPING = 300  # new tokens
WORTH_RELOADING = 3_000  # tokens read again for want of room, which take as long as a new process does
CONTAINER = Path("/sys/fs/cgroup")
# Plain HTTP, since a download through Xet runs in native code that Stop cannot unwind.
SETTINGS = {"HF_HUB_DISABLE_XET": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "RUST_LOG": "error"}
SETTINGS["MALLOC_MMAP_THRESHOLD_"] = "1048576"  # or glibc holds on to what loading has freed
FAILURES = {
    "install": ("cannot run here", "Run `pip install mistralrs`."),
    "download": (
        "could not be downloaded",
        "Check the name, the network and the free disk space, then continue.",
    ),
    "load": ("could not be loaded", "It needs safetensors weights and enough free memory."),
    "run": ("stopped running", "Free some memory, then continue."),
}


@dataclass(frozen=True)
class Memory:
    needed: int
    free: int

    @property
    def fits(self) -> bool:
        return self.free >= self.needed

    def __str__(self) -> str:
        needed, free = (f"{size / 1e9:.1f} GB" for size in (self.needed, self.free))
        return f"The embedded model needs {needed} of memory, and {free} is free."


def memory() -> Memory:
    """What the embedded model needs and what is free, in bytes."""
    free = psutil.virtual_memory().available
    with suppress(OSError, ValueError, KeyError):  # a container's limit, which psutil does not see
        used = dict(map(str.split, (CONTAINER / "memory.stat").read_text().splitlines()))["anon"]
        free = min(free, int((CONTAINER / "memory.max").read_text()) - int(used))
    return Memory(NEEDED_BYTES, free)


def is_downloaded(spec: str = EMBEDDED) -> bool:
    """Whether the model can start without the network. Nothing is sent."""
    name = spec.removeprefix("local:")
    with suppress(ValueError):  # a name that no repository can have
        return Path(name).is_dir() or local_worker.cached(name) is not None
    return False


class Engine:
    """One model in a process of its own, shared by every run. It answers one request at a time."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.status = "Looking for the local model…"
        self.ready = self.retired = False
        self.cached_tokens = self.reread_tokens = 0
        self.kept: list[list[Json]] = []  # the messages of each request in its cache
        self.keeping: dict[int, list[Json]] = {}  # and of those that will be, unless they are stopped
        self.failure: Json | None = None
        self.waiting: set[object] = set()
        self.inboxes: dict[int, SimpleQueue[Json]] = {}
        self.outbox: SimpleQueue[Json | None] = SimpleQueue()
        self.ids = count()
        self.process = subprocess.Popen(
            [sys.executable, "-P", local_worker.__file__, name],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=SETTINGS | dict(os.environ),
            process_group=None if sys.platform == "win32" else 0,  # Ctrl-C is for the parent
        )
        atexit.register(self.close)
        start_thread(self.read)
        start_thread(self.write)

    def read(self) -> None:
        assert self.process.stdout
        with self.process.stdout as lines, suppress(ValueError):  # a killed worker may leave half a line
            for message in map(json.loads, lines):
                match message:
                    case {"id": number}:
                        self.deliver(number, message)
                    case {"status": status}:
                        self.status = status
                    case {"ready": _}:
                        self.ready = True
                    case {"failed": _}:
                        self.failure = message
        ending = {"failed": "run", "cause": f"its process ended with code {self.process.wait()}"}
        self.failure = self.failure or ending
        self.outbox.put(None)

    def deliver(self, number: int, message: Json) -> None:
        if message.get("finish") and message.get("kept"):
            self.cached_tokens += sum(message["usage"].values())
            self.kept.append(self.keeping.get(number, []))
        if inbox := self.inboxes.get(number):
            inbox.put(message)

    def write(self) -> None:
        """In a thread, since a busy worker and a long prompt would fill the pipe."""
        assert self.process.stdin
        with suppress(OSError), self.process.stdin as pipe:
            for message in iter(self.outbox.get, None):
                pipe.write(json.dumps(message).encode() + b"\n")
                pipe.flush()

    def close(self) -> None:
        self.failure = self.failure or {"failed": "run", "cause": "it was stopped"}
        self.process.terminate()

    def close_if_unwanted(self) -> None:
        if (self.retired or not self.ready) and not self.waiting and not self.inboxes:
            self.close()

    def check(self) -> None:
        if self.failure:
            (what, advice), cause = FAILURES[self.failure["failed"]], self.failure["cause"]
            brief = " ".join(cause.split())[:200].rstrip(".")
            advice += " Or use a Gemini key, which needs no download."
            raise Fault(f"The local model {self.name} {what} ({brief}).", advice=advice, raw=cause)

    def room(self) -> int:
        """How many tokens its cache may hold."""
        if (chosen := chosen_cache_tokens()) is not None:
            return chosen
        return min(CACHE_TOKENS, self.cached_tokens + (memory().free - WORKING_BYTES) // BYTES_A_TOKEN)

    def is_spent(self) -> bool:
        # Waiting until it is idle saves holding two models at once.
        is_slow = self.reread_tokens > WORTH_RELOADING and not self.inboxes
        return is_slow or self.cached_tokens > max(0, self.room())

    def should_keep(self, messages: list[Json]) -> bool:
        coming = list(self.keeping.values())
        earlier = self.kept + coming
        new = tokens_in(
            messages[max((common_prefix_length(each, messages) for each in earlier), default=0) :]
        )
        if earlier and new < WORTH_KEEPING:
            return False
        fits = self.cached_tokens + sum(map(tokens_in, [*coming, messages])) <= self.room()
        self.reread_tokens += new if earlier and not fits else 0
        return fits

    @contextmanager
    def request(self, body: Json) -> Iterator[SimpleQueue[Json]]:
        number = next(self.ids)
        self.inboxes[number] = SimpleQueue()
        if keep := self.should_keep(body["messages"]):
            self.keeping[number] = body["messages"]
        self.outbox.put({"id": number, "body": body, "keep": keep})
        try:
            yield self.inboxes[number]
        finally:
            del self.inboxes[number]
            self.keeping.pop(number, None)
            self.outbox.put({"id": number})
            self.close_if_unwanted()


def tokens_in(messages: list[Json]) -> int:
    return sum(len(turn["content"]) for turn in messages) // 3


ENGINES: dict[str, Engine] = {}
ENGINES_LOCK = threading.Lock()


@contextmanager
def waiting_for(name: str) -> Iterator[Engine]:
    """The model's engine. A download or a load that nobody waits for any more is ended."""
    ticket = object()
    with ENGINES_LOCK:
        engine = ENGINES.get(name)
        if not engine or engine.failure:
            check_memory(name)
        elif engine.is_spent():
            engine.retired = True
            engine.close_if_unwanted()
        if not engine or engine.failure or engine.retired:
            engine = ENGINES[name] = Engine(name)
        engine.waiting.add(ticket)
    try:
        yield engine
    finally:
        with ENGINES_LOCK:
            engine.waiting.remove(ticket)
            engine.close_if_unwanted()


def check_memory(name: str) -> None:
    if chosen_cache_tokens() is None and f"local:{name}" == EMBEDDED and not (found := memory()).fits:
        advice = (
            "Close other programs, or use a Gemini key, which needs no download. "
            "To try it anyway, set GLASSLOOP_LOCAL_CACHE_TOKENS=2000."
        )
        raise Fault(str(found), advice=advice)


def chosen_cache_tokens() -> int | None:
    value = os.environ.get("GLASSLOOP_LOCAL_CACHE_TOKENS", "").strip()
    if value and not value.isdecimal():
        raise Fault(f"GLASSLOOP_LOCAL_CACHE_TOKENS is {value!r}.", advice="Set it to a number, such as 4000.")
    return int(value) if value else None


class Local(Provider):
    small = True

    def __init__(self, name: str) -> None:
        self.name, self.spec = name, f"local:{name}"

    async def prepare(self, report: Callable[[str], None]) -> None:
        with waiting_for(self.name) as engine:
            while not engine.ready:
                engine.check()
                report(engine.status)
                await asyncio.sleep(0.25)

    def encode(self, prompt: Prompt) -> Json:
        turns = [
            {"role": "user", "content": message.text + UNSEEN * len(message.pictures)}
            if isinstance(message, Question)
            else {"role": "assistant", "content": message.reply.text}
            for message in prompt.messages
        ]
        body: Json = {
            "model": "default",
            "messages": [{"role": "system", "content": prompt.system}, *turns],
            "max_tokens": prompt.sampling.max_output_tokens or MAX_TOKENS,
            "temperature": prompt.sampling.temperature or 0,
            "stream": True,
        }
        if level := prompt.sampling.thinking:  # for a model whose chat template has levels
            body["reasoning_effort"] = "off" if level == "minimal" else level
        grammar = prompt.grammar or (
            prompt.output_schema and f"start: {small.json_rule(prompt.output_schema)}"
        )
        return body | ({"grammar": grammar, "grammar_type": "lark"} if grammar else {})

    async def send(self, body: Json) -> AsyncGenerator[Delta | Reply]:
        engine, text = ENGINES[self.name], ""
        chunk: Json = {}
        with engine.request(body) as chunks:
            while not chunk.get("finish"):
                if chunks.empty():
                    engine.check()
                    # Reading a long prompt, or waiting for another visitor's turn, is not a stall.
                    await asyncio.sleep(POLL_S)
                    yield Delta()
                elif "error" in (chunk := chunks.get()):
                    raise self.fault(chunk["error"])
                else:
                    text += chunk["text"]
                    yield Delta(chunk["text"])
        reply = Reply(
            text=text,
            finish="length" if chunk["finish"] == "length" else "stop",
            usage=Usage(**chunk["usage"]),
        )
        yield faults.checked(reply, self.name)

    def fault(self, error: str) -> Fault:
        if re.search("too long|length is greater than|exceeds", error):
            return faults.too_long(self.name)
        advice = "Start a new chat, or pick another model."
        return Fault("The local model failed.", advice=advice, raw=error, outage=False)
