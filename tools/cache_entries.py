"""Naming a cache's entries after the file that they were made from, so that they can be deleted with it."""

import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path

OWNER_CHARS = 16
# An entry's name is the hash of its file's path, a dash, and a hash of all else that it depends on.
ENTRY_NAME_PATTERN = re.compile(rf"(?:(?P<owner>[0-9a-f]{{{OWNER_CHARS}}})-)?[0-9a-f]{{32,64}}\..+")


def entry_name(file: Path, key: str) -> str:
    """The name, without a suffix, for something that was made from `file`."""
    return f"{hash_path(file)}-{key}"


def list_entries(cache: Path) -> list[Path]:
    return [path for path in cache.glob("*") if ENTRY_NAME_PATTERN.fullmatch(path.name)]


def size_of(files: list[Path]) -> int:
    total = 0
    for file in files:
        with suppress(OSError):  # another call has just deleted it
            total += file.stat().st_size
    return total


def delete_entries_of(file: Path, cache: Path) -> None:
    """Delete what was made from a file. An entry that names no file may be from this one, so it goes too."""
    owner = hash_path(file)
    for path in cache.glob("*"):
        match = ENTRY_NAME_PATTERN.fullmatch(path.name)
        if match and match["owner"] in (owner, None):
            path.unlink(missing_ok=True)


def hash_path(file: Path) -> str:
    return hashlib.sha256(os.fsencode(file)).hexdigest()[:OWNER_CHARS]
