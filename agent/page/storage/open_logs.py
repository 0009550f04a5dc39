"""The logs that the server has in memory."""

import asyncio
from collections import deque
from contextlib import suppress
from pathlib import Path
from weakref import WeakValueDictionary

from ...log import Busy, Log, Unsaved
from ...threads import call_without_blocking
from ..errors import RequestRefused

NO_SUCH_CONVERSATION = "There is no such conversation. It may have been deleted, or it may have expired."
MAX_RECENT_LOGS = 16
SAVE_RETRY_SECONDS = 2.0


class OpenLogs:
    """Keeps one `Log` for each file in use, so that a run and all who follow it share the same object."""

    def __init__(self) -> None:
        self._by_path: WeakValueDictionary[Path, Log] = WeakValueDictionary()
        # These references keep a log in memory between requests, so that it is not parsed for each one.
        self._recent: deque[Log] = deque(maxlen=MAX_RECENT_LOGS)
        self._save_tasks: dict[Log, asyncio.Task[None]] = {}

    async def open(self, path: Path) -> Log:
        """Return the up-to-date log that is stored at `path`, loading it if it is not in memory."""
        try:
            path.stat()  # a log may still be in memory after its file was deleted
            log = self._by_path.get(path)
            if log:
                log.refresh()
            else:
                # Parsing a long log on the event loop would hold up every visitor.
                loaded = await call_without_blocking(Log.load, path)
                # Another request may have loaded the same file meanwhile, and then its object is used.
                log = self._by_path.setdefault(path, loaded)
        except FileNotFoundError:
            raise RequestRefused(NO_SUCH_CONVERSATION, "gone") from None
        self.add(log)
        return log

    def add(self, log: Log) -> None:
        """Make `log` the object that stands for its file."""
        assert log.path
        self._by_path[log.path] = log
        if log not in self._recent:
            self._recent.append(log)

    def keep_until_saved(self, log: Log) -> None:
        """If a full disk refused some of the log's events, keep them in memory and retry the save."""
        if log.unsaved and log not in self._save_tasks:
            self._save_tasks[log] = asyncio.create_task(self._retry_save(log))

    async def _retry_save(self, log: Log) -> None:
        while log.unsaved and not self._was_deleted(log):
            with suppress(Busy, Unsaved), log.writing():
                log.save()
            await asyncio.sleep(SAVE_RETRY_SECONDS)
        del self._save_tasks[log]

    def _was_deleted(self, log: Log) -> bool:
        """Whether the log's file is gone, or now belongs to an import with the same id."""
        assert log.path
        return not log.path.exists() or self._by_path.get(log.path) is not log
