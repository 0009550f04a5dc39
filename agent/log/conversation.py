"""A conversation: an append-only list of events, mirrored to one file and followed by its viewers."""

import asyncio
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self, TypeVar, cast

from filelock import FileLock, Timeout

from .. import splice
from ..events import Event, Header, Json, Request
from ..threads import call_without_blocking
from . import jsonl
from .pictures import pictures_by_placeholder, unfolded
from .redaction import redact

Appended = TypeVar("Appended", bound=Event)


class Busy(RuntimeError):
    def __init__(self) -> None:
        super().__init__("This conversation is already running. Wait for it to finish, or stop it.")


class Unsaved(RuntimeError):
    """The disk refused an event. It stays in memory, and is written with the next one."""


@dataclass
class Draft:
    """A reply as it streams. It lives beside the log and is never stored."""

    text: str = ""
    thinking: str = ""
    status: str = ""


class Log:
    def __init__(self, path: Path | None = None, header: Header | None = None, events: Iterable[Event] = ()):
        self.path = path
        self.drafts: dict[str | None, Draft] = {}
        self.keys: set[str] = set()
        self.running = False
        self._followers: set[asyncio.Future[None]] = set()
        self._followed = False
        self._reset(header or Header(), events)
        self._saved_bytes = 0
        self._unsaved = jsonl.dump([self.header, *self.events]).encode() if path else b""

    @classmethod
    def create(cls, folder: Path | None, header: Header | None = None, events: Iterable[Event] = ()) -> Self:
        """A new conversation, stored in `folder` from its first write, or kept in memory."""
        header = header or Header()
        return cls(folder and folder / f"{header.id}.jsonl", header, events)

    @classmethod
    def load(cls, path: Path | str) -> Self:
        log = cls(Path(path))
        log._read(Path(path))
        return log

    @property
    def id(self) -> str:
        return self.header.id

    def scoped(self, scope: str | None) -> list[Event]:
        """The events of the agent itself (None), or of one specialist."""
        return self._scopes[scope]

    def last_body(self, scope: str | None) -> Json:
        return self._bodies.get(scope, {})

    def bodies(self) -> Iterator[Json]:
        """Every request's body as it was sent, in order."""
        last: dict[str | None, Json] = {}
        for event in self.events:
            if isinstance(event, Request):
                last[event.scope] = splice.apply(last.get(event.scope, {}), event.splice)
                yield unfolded(last[event.scope], self.pictures)

    def append(self, event: Appended, scope: str | None = None) -> Appended:
        line = jsonl.to_line(event.model_copy(update={"seq": len(self.events), "scope": scope}))
        # Reading the line back makes the event in memory the very one that a restart would find.
        line = redact(line, self.keys)
        stored = jsonl.EVENT.validate_json(line)
        self._add(stored)
        self.wake()
        if self.path:
            self._unsaved += line.encode() + b"\n"
            self.save()
        return cast(Appended, stored)

    def save(self) -> None:
        if not self.path or not self._unsaved:
            return
        try:
            if not self._saved_bytes:
                self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab") as file:
                if file.tell() > self._saved_bytes:
                    file.truncate(self._saved_bytes)  # a line torn by a crash or a full disk
                elif file.tell() < self._saved_bytes:  # deleted, and the rest alone would be unreadable
                    self._saved_bytes, self._unsaved = 0, jsonl.dump([self.header, *self.events]).encode()
                    file.truncate(0)
                file.write(self._unsaved)
        except OSError as error:
            with suppress(OSError):
                if not self._saved_bytes:  # half a header would be a conversation that cannot be read
                    self.path.unlink()
            raise Unsaved(
                f"The conversation could not be saved ({error.strerror}). Free some space, then continue."
            ) from error
        self._saved_bytes += len(self._unsaved)
        self._unsaved = b""

    @property
    def unsaved(self) -> bool:
        return bool(self._unsaved.strip())

    async def sync(self) -> None:
        """Make what is saved survive a power cut. It waits for the disk, so only a few events get it."""
        if self.path:
            await call_without_blocking(sync_to_disk, self.path, self.path.parent)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Be the conversation's only writer, in this process or any other."""
        if self.running:
            raise Busy
        with self._locked():
            self.refresh()
            self.running = True
            try:
                yield
            finally:
                self.running = False
                self.drafts.clear()
                self.wake()

    def running_elsewhere(self) -> bool:
        try:
            with self._locked(patience_s=0):
                return False
        except (Busy, Unsaved) as error:  # in a read-only folder, nothing can be running
            return isinstance(error, Busy) and not self.running

    def refresh(self) -> None:
        """Catch up with what another process wrote."""
        if self.running or not self.path or not self.path.exists():
            return
        with self.path.open("rb") as file:
            file.seek(self._saved_bytes)
            written = file.read()
        whole_lines = written[: written.rfind(b"\n") + 1]
        if not self._unsaved.startswith(whole_lines):
            self._read(self.path)

    async def changed(self, timeout_s: float | None = None) -> None:
        """Wait for the next event, the next piece of a draft, or the end of the run."""
        follower = asyncio.get_running_loop().create_future()
        self._followers.add(follower)
        self._followed = True
        try:
            await asyncio.wait([follower], timeout=timeout_s)
        finally:
            self._followers.discard(follower)

    async def let_followers_look(self) -> None:
        if self._followed:
            await asyncio.sleep(0.001)

    def wake(self) -> None:
        while self._followers:
            self._followers.pop().set_result(None)

    @contextmanager
    def _locked(self, patience_s: float = 0.05) -> Iterator[None]:
        if not self.path:
            yield
            return
        lock = FileLock(self.path.with_suffix(".lock"))
        try:
            lock.acquire(timeout=patience_s, poll_interval=0.01)
        except Timeout:
            raise Busy from None
        except OSError as error:
            raise Unsaved(f"Nothing can be saved in the data folder ({error.strerror}).") from error
        try:
            yield
        finally:
            lock.release()

    def _read(self, path: Path) -> None:
        data = path.read_bytes()
        self._reset(*jsonl.parse(data))
        last_line = data[data.rfind(b"\n") + 1 :]
        whole = jsonl.is_json(last_line)  # torn just before its newline
        self._saved_bytes = len(data) - (0 if whole else len(last_line))
        self._unsaved = b"\n" if whole else b""

    def _reset(self, header: Header, events: Iterable[Event]) -> None:
        self.header = header
        self.events: list[Event] = []
        self._scopes: defaultdict[str | None, list[Event]] = defaultdict(list)
        self.pictures: dict[str, str] = {}
        self._bodies: dict[str | None, Json] = {}
        for event in events:
            self._add(event)

    def _add(self, event: Event) -> None:
        self.events.append(event)
        self._scopes[event.scope].append(event)
        self.pictures |= pictures_by_placeholder(event)
        if isinstance(event, Request):
            self._bodies[event.scope] = splice.apply(self.last_body(event.scope), event.splice)


def sync_to_disk(*paths: Path) -> None:
    for path in paths:
        with suppress(OSError):  # Windows opens no folder, and a failed write has been reported already
            descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
