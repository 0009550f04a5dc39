"""Keeping what was parsed from a file in a cache folder of limited size."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from ..cache_entries import list_entries
from ..saving import save

Value = TypeVar("Value")


@dataclass
class CacheEntry:
    path: Path
    original: Path  # the file that it is made from
    max_cache_bytes: int  # of the whole folder

    def read(self, adapter: TypeAdapter[Value]) -> Value | None:
        try:
            value = adapter.validate_json(self.path.read_bytes())
        except (OSError, ValidationError):
            return None
        with suppress(OSError):
            os.utime(self.path)  # marks it as recently used
        return value

    def write(self, adapter: TypeAdapter[Value], value: Value) -> None:
        """Store a value, and make room for it by deleting the entries that were used longest ago."""
        with suppress(OSError, ValueError):  # what cannot be cached can still be used
            data = adapter.dump_json(value)
            room = self.max_cache_bytes - len(data)
            if room < 0:
                return
            others = [path for path in list_entries(self.path.parent) if path != self.path]
            for other in sorted(others, key=os.path.getmtime, reverse=True):
                room -= other.stat().st_size
                if room < 0:
                    other.unlink()
            save(self.path, data)
            if not self.original.exists():  # it was deleted while it was being parsed
                self.path.unlink()
