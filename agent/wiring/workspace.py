"""One person's data on disk: their conversations, files and memory."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_data_path

from ..log.file_store import FileStore

ID = re.compile(r"[0-9A-Za-z_-]{1,64}")


def data_home() -> Path:
    return Path(os.environ.get("GLASSLOOP_HOME") or user_data_path("glassloop")).expanduser()


@dataclass(frozen=True)
class Workspace:
    root: Path
    visitor: bool = False  # it belongs to a visitor of a public page, who has lower limits
    caches: bool = True
    max_bytes: int | None = None  # a visitor's quota, which the cache counts towards

    @property
    def conversations(self) -> Path:
        return self.root / "conversations"

    @property
    def files(self) -> FileStore:
        return FileStore((self.root / "files").resolve())

    @property
    def memory(self) -> Path:
        return self.root / "memory.json"

    @property
    def cache(self) -> Path | None:
        """What tools have parsed. It can be deleted at any time."""
        return self.root / "cache" if self.caches else None

    def path_of(self, conversation_id: str) -> Path:
        # The pattern keeps an id from being read as a path.
        if not ID.fullmatch(conversation_id):
            raise ValueError("There is no such conversation.")
        return self.conversations / f"{conversation_id}.jsonl"

    def size(self) -> int:
        """The bytes in use. The temporary files of jobs that are running have a limit of their own."""
        paths = self._cache_entries()
        for part in self.root.glob("*"):
            if part.name != "cache":
                paths += [part, *part.rglob("*")]
        return sum(status.st_size for status in statuses(paths).values())

    def free_bytes(self) -> int:
        """What is left of the quota. It is negative if that has been passed."""
        assert self.max_bytes is not None
        return self.max_bytes - self.size()

    def make_room(self, size: int) -> bool:
        """Delete the cache's oldest entries until `size` bytes are free. False if that would not do."""
        missing = size - self.free_bytes()
        entries = statuses(self._cache_entries())
        if missing > sum(status.st_size for status in entries.values()):
            return False
        for path in sorted(entries, key=lambda path: entries[path].st_mtime):
            if missing > 0:
                path.unlink(missing_ok=True)
                missing -= entries[path].st_size
        return True

    def _cache_entries(self) -> list[Path]:
        """Each tool has a folder in the cache. Anything deeper is temporary."""
        return [path for path in self.root.glob("cache/*/*") if path.is_file()]


def statuses(paths: list[Path]) -> dict[Path, os.stat_result]:
    found = {}
    for path in paths:
        with suppress(FileNotFoundError):  # another request has just deleted it
            found[path] = path.stat()
    return found
