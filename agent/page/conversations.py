"""The stored conversations, as the page opens, imports and deletes them."""

import asyncio
from collections import deque
from contextlib import suppress
from pathlib import Path
from weakref import WeakValueDictionary

from .. import history
from ..events import Approval, Header, ToolResult
from ..log import Busy, Log, Unsaved, jsonl
from ..threads import call_without_blocking
from ..tool_calls import close_open_calls
from ..wiring.workspace import ID, Workspace
from .refusals import Refusal

MOST_LISTED = 200
NO_SUCH = "There is no such conversation. It may have been deleted, or it may have expired."
SAVE_AGAIN_S = 2.0


class OpenLogs:
    """One `Log` for each file in use, so that a run and its viewers meet on the same object."""

    def __init__(self) -> None:
        self.in_use: WeakValueDictionary[Path, Log] = WeakValueDictionary()
        self.recent: deque[Log] = deque(maxlen=16)
        self.unsaved: dict[Log, asyncio.Task[None]] = {}

    async def open(self, path: Path) -> Log:
        try:
            path.stat()
            if log := self.in_use.get(path):
                log.refresh()
            else:  # in a thread, since a long log would hold up every visitor
                log = self.in_use.setdefault(path, await call_without_blocking(Log.load, path))
        except FileNotFoundError:
            raise Refusal(NO_SUCH, "gone") from None
        return self.keep(log)

    def keep(self, log: Log) -> Log:
        assert log.path
        self.in_use[log.path] = log
        if log not in self.recent:
            self.recent.append(log)
        return log

    def keep_until_saved(self, log: Log) -> None:
        """What a full disk refused is nowhere but here."""
        if log.unsaved and log not in self.unsaved:
            self.unsaved[log] = asyncio.create_task(self.save_later(log))

    async def save_later(self, log: Log) -> None:
        assert log.path
        while log.unsaved and log.path.exists() and self.in_use.get(log.path) is log:  # or it was deleted
            with suppress(Busy, Unsaved), log.writing():
                log.save()
            await asyncio.sleep(SAVE_AGAIN_S)
        del self.unsaved[log]


def import_log(workspace: Workspace, data: bytes, public: bool) -> Log:
    header, events = jsonl.parse(data)
    if not ID.fullmatch(header.id) or workspace.path_of(header.id).exists():
        header = header.model_copy(update={"id": Header().id})
    log = Log.create(workspace.conversations, header, events)
    log.save()
    path = workspace.path_of(log.id)
    try:
        path.with_suffix(".imported").write_text(str(len(events)), "utf-8")
        # An approval in a file was not given here. On a public page, no call from a file runs at all.
        answered = {result.call_id for result in history.of_type(ToolResult, events)}
        if public or any(approval.call_id not in answered for approval in history.of_type(Approval, events)):
            close_open_calls(
                log, "The conversation was imported before this call ran.", started="interrupted"
            )
        log.save()
    except (OSError, Unsaved):
        delete(path)
        raise
    return log


def model_of(log: Log) -> str | None:
    """The model that a conversation last ran with here. A file from elsewhere chooses none."""
    assert log.path
    try:
        imported = int(log.path.with_suffix(".imported").read_text("utf-8") or len(log.events))
    except FileNotFoundError:
        imported = 0
    return history.last_model(log.events[imported:])


def delete(path: Path) -> None:
    for suffix in (".jsonl", ".lock", ".imported"):
        path.with_suffix(suffix).unlink(missing_ok=True)
