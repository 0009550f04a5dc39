"""`Log`: a conversation, as an append-only list of events that is saved to a file and that viewers follow."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self, TypeVar, cast

from .. import splice
from ..events import Event, Header, Json, Request
from ..threads import call_without_blocking
from . import exported_page, jsonl
from .file import Busy, LogFile, Unsaved
from .pictures import pictures_by_placeholder, with_pictures
from .redaction import redact

Appended = TypeVar("Appended", bound=Event)
LOCK_WAIT_S = 0.05  # `running_elsewhere` holds the lock for a moment, which must not refuse a writer


@dataclass
class Draft:
    """A reply while it streams. It is kept beside the log, and is never stored."""

    text: str = ""
    thinking: str = ""
    status: str = ""  # progress before any reply, such as a model's download or a long call


class Log:
    def __init__(self, path: Path | None = None, header: Header | None = None, events: Iterable[Event] = ()):
        """Without a `path`, the conversation is kept only in memory."""
        self.drafts: dict[str | None, Draft] = {}  # by scope
        self.keys: set[str] = set()  # API keys, which `append` hides
        self.running = False  # whether this object is being written to by a run
        self._progress: dict[str, str] = {}  # what each running call last reported, by its id
        self._followers: set[asyncio.Future[None]] = set()
        self._reset(header or Header(), events)
        self._file = self._new_file(path) if path else None

    @classmethod
    def create(cls, folder: Path | None, header: Header | None = None, events: Iterable[Event] = ()) -> Self:
        """A new conversation. Its file in `folder` is made at its first write."""
        header = header or Header()
        path = folder / f"{header.id}.jsonl" if folder else None
        return cls(path, header, events)

    @classmethod
    def load(cls, path: Path | str) -> Self:
        """Open a log or an exported page. What is appended to a page's conversation stays in memory."""
        with Path(path).open("rb") as file:
            opening = file.read(exported_page.OPENING_BYTES)
        if exported_page.is_page(opening):
            return cls(None, *exported_page.parse_log_or_page(Path(path).read_bytes()))
        log = cls(Path(path))
        log._read_file()
        return log

    # Reading

    @property
    def id(self) -> str:
        return self.header.id

    @property
    def path(self) -> Path | None:
        return self._file.path if self._file else None

    def scoped(self, scope: str | None) -> list[Event]:
        """The events of the main agent, whose scope is None, or of one specialist."""
        return self._events_by_scope[scope]

    def last_body(self, scope: str | None) -> Json:
        """The body of a scope's last request, with placeholders for its pictures."""
        return self._last_bodies.get(scope, {})

    def bodies(self) -> Iterator[Json]:
        """Every request's body as it was sent, in order."""
        last: dict[str | None, Json] = {}
        for event in self.events:
            if isinstance(event, Request):
                last[event.scope] = splice.apply(last.get(event.scope, {}), event.splice)
                yield with_pictures(last[event.scope], self.pictures)

    # Writing

    def append(self, event: Appended, scope: str | None = None) -> Appended:
        """Number an event, hide any key in it, and save it. Returns the event as it was stored."""
        numbered = event.model_copy(update={"seq": len(self.events), "scope": scope})
        line = redact(jsonl.to_line(numbered), self.keys)
        # Reading the line back makes the event in memory equal to the one that a restart would find.
        stored = jsonl.EVENT.validate_json(line)
        self._add(stored)
        self.notify_followers()
        if self._file:
            self._file.pending += line.encode() + b"\n"
            self.save()
        return cast(Appended, stored)

    def save(self) -> None:
        """Write whatever is not in the file yet, or raise `Unsaved`."""
        if not self._file or not self._file.pending:
            return
        if self._file.has_lost_lines():  # someone deleted the file or cut it short, so write it all again
            self._file = self._new_file(self._file.path)
        self._file.write_pending()

    @property
    def unsaved(self) -> bool:
        """Whether some events are only in memory. A newline alone may be pending, and is no event."""
        return self._file is not None and bool(self._file.pending.strip())

    async def sync(self) -> None:
        """Make what is saved survive a power cut. This waits for the disk, so only a few events get it."""
        if self._file:
            await call_without_blocking(self._file.sync)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Be the conversation's only writer, in this process or any other. Raises `Busy` if there is one."""
        if self.running:
            raise Busy
        with self._file.lock(LOCK_WAIT_S) if self._file else nullcontext():
            self.refresh()
            self.running = True
            try:
                yield
            finally:
                self.running = False
                self.drafts.clear()
                self.notify_followers()

    def running_elsewhere(self) -> bool:
        """Whether another process, or another `Log` on the same file, is writing."""
        if self.running or not self._file:
            return False
        try:
            with self._file.lock(timeout_s=0):
                return False
        except Busy:
            return True
        except Unsaved:  # the folder is read-only, so nothing can be running in it
            return False

    def refresh(self) -> None:
        """Catch up with what another process wrote."""
        if not self.running and self._file and self._file.has_lines_from_elsewhere():
            self._read_file()

    # Following

    async def changed(self, timeout_s: float | None = None) -> None:
        """Wait for the next event, the next piece of a draft, or the end of the run."""
        follower = asyncio.get_running_loop().create_future()
        self._followers.add(follower)
        try:
            await asyncio.wait([follower], timeout=timeout_s)
        finally:
            self._followers.discard(follower)

    def notify_followers(self) -> None:
        """End every wait in `changed`."""
        while self._followers:
            self._followers.pop().set_result(None)

    @contextmanager
    def showing_progress(self, call_id: str) -> Iterator[Callable[[str], None]]:
        """Yield a function by which a call says how far it is. Any thread may call it."""
        loop = asyncio.get_running_loop()

        def show(text: str) -> None:
            if call_id in self._progress:  # a thread may go on reporting after its call has ended
                self._progress[call_id] = redact(text, self.keys)
                self._draft_progress()

        def report(text: str) -> None:
            with suppress(RuntimeError):  # the event loop has closed
                loop.call_soon_threadsafe(show, str(text))

        self._progress[call_id] = ""
        try:
            yield report
        finally:
            if self._progress.pop(call_id):
                self._draft_progress()

    def _draft_progress(self) -> None:
        """The main agent writes no reply while a call runs, so its draft shows a specialist's calls too."""
        status = " · ".join(text for text in self._progress.values() if text)
        if status:
            self.drafts[None] = Draft(status=status)
        else:
            self.drafts.pop(None, None)
        self.notify_followers()

    def _new_file(self, path: Path) -> LogFile:
        return LogFile(path, pending=jsonl.dump([self.header, *self.events]).encode())

    def _read_file(self) -> None:
        assert self._file
        data = self._file.read()
        self._reset(*jsonl.parse(data))
        self._file.mark_saved(data)

    def _reset(self, header: Header, events: Iterable[Event]) -> None:
        self.header = header
        self.events: list[Event] = []
        self.pictures: dict[str, str] = {}  # data URIs, by the placeholder that stands for each in a request
        self._events_by_scope: defaultdict[str | None, list[Event]] = defaultdict(list)
        self._last_bodies: dict[str | None, Json] = {}
        for event in events:
            self._add(event)

    def _add(self, event: Event) -> None:
        self.events.append(event)
        self._events_by_scope[event.scope].append(event)
        self.pictures |= pictures_by_placeholder(event)
        if isinstance(event, Request):
            self._last_bodies[event.scope] = splice.apply(self.last_body(event.scope), event.splice)
