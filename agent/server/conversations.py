"""The stored conversations, as the page opens, lists, imports and deletes them."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from weakref import WeakValueDictionary

from .. import history, jsonl
from ..calling import close_open_calls
from ..events import Approval, Header, Json, Reply, ToolResult, UserMessage
from ..log import Log
from ..threads import call_anywhere
from ..wiring.workspace import ID, Workspace

MOST_LISTED = 200
NO_SUCH = "There is no such conversation. It may have been deleted, or it may have expired."


class OpenLogs:
    """One `Log` for each file in use, so that a run and its viewers meet on the same object."""

    def __init__(self) -> None:
        self.in_use: WeakValueDictionary[Path, Log] = WeakValueDictionary()
        self.recent: deque[Log] = deque(maxlen=16)

    async def open(self, path: Path) -> Log:
        if not path.exists():
            raise ValueError(NO_SUCH)
        if log := self.in_use.get(path):
            log.refresh()
        else:  # in a thread, since a long log would hold up every visitor
            log = self.in_use.setdefault(path, await call_anywhere(Log.load, path))
        return self.keep(log)

    def keep(self, log: Log) -> Log:
        assert log.path
        self.in_use[log.path] = log
        if log not in self.recent:
            self.recent.append(log)
        return log


def listing(workspace: Workspace, query: str) -> Iterator[Json]:
    """The conversations whose questions or answers hold every word of `query`, newest first."""
    changed: dict[Path, int] = {}
    for path in workspace.conversations.glob("*.jsonl"):
        with suppress(FileNotFoundError):
            changed[path] = path.stat().st_mtime_ns
    for path in sorted(changed, key=changed.__getitem__, reverse=True):
        entry, text = digest(path, changed[path])
        if all(word in text for word in query.casefold().split()):
            yield entry


@lru_cache(maxsize=512)
def digest(path: Path, changed_ns: int) -> tuple[Json, str]:
    entry = {"id": path.stem, "changed": changed_ns / 1e9}
    try:
        header, events = jsonl.parse(path.read_bytes())
    except (jsonl.BadLog, OSError):
        return entry | {"title": "A conversation that cannot be read", "fork": False}, ""
    said = [event.text for event in events if isinstance(event, UserMessage | Reply) and not event.scope]
    title = said[0][:120] if said else "An empty conversation"
    return entry | {"title": title, "fork": bool(header.parent)}, "\n".join(said).casefold()


def import_log(workspace: Workspace, data: bytes, public: bool) -> Log:
    header, events = jsonl.parse(data)
    if not ID.fullmatch(header.id) or workspace.path_of(header.id).exists():
        header = header.model_copy(update={"id": Header().id})
    log = Log.create(workspace.conversations, header, events)
    # An approval in a file was not given here. On a public page, no call from a file runs at all.
    answered = {result.call_id for result in history.of_kind(ToolResult, events)}
    if public or any(approval.call_id not in answered for approval in history.of_kind(Approval, events)):
        close_open_calls(log, "The conversation was imported before this call ran.", started="interrupted")
    log.save()
    return log


def delete(path: Path) -> None:
    for suffix in (".jsonl", ".lock"):
        path.with_suffix(suffix).unlink(missing_ok=True)
