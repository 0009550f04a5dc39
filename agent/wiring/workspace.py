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
        """The bytes in use, apart from the cache, which has a limit of its own."""
        total = 0
        for path in self.root.rglob("*"):
            with suppress(FileNotFoundError):
                if not path.is_relative_to(self.root / "cache"):
                    total += path.stat().st_size
        return total
