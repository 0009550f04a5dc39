"""Writing files safely: whole or not at all, one writer at a time, and within a folder's limits."""

import errno
import hashlib
import os
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from uuid import uuid4

MAX_ENTRIES = 1_000
MAX_FOLDER_BYTES = 100_000_000
LOCK_S = 10
REPLACE_ATTEMPTS = 20
REPLACE_PAUSE_S = 0.05


def save(path: Path, data: bytes) -> None:
    """Write a temporary file and rename it, so that a crash leaves either the old file or the new one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def replace(draft: Path, path: Path) -> None:
    """Windows cannot replace an open file. A reader or a virus scanner soon closes it, so wait a little."""
    for _ in range(REPLACE_ATTEMPTS):
        try:
            draft.replace(path)
            return
        except PermissionError:
            if sys.platform != "win32":
                raise
            time.sleep(REPLACE_PAUSE_S)
    raise OSError(errno.EBUSY, "another program has it open, or it is protected")


@contextmanager
def sole_writer(path: Path) -> Iterator[None]:
    """Keep other threads and processes out of a file or a folder. The lock lies beside it."""
    from filelock import FileLock, Timeout  # slow to import, and a script may want only the maths

    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(path.parent / f".{path.name}.lock", timeout=LOCK_S):
            yield
    except Timeout:
        raise OSError(errno.EBUSY, "another program is using it") from None


def check_room(folder: Path, file: Path, size: int) -> None:
    """Refuse to write `size` bytes to `file` if that would put the folder over its limits."""
    new_entries = [path for path in (file, *file.parents) if folder in path.parents and not path.exists()]
    growth = size if new_entries else size - file.stat().st_size
    if not new_entries and growth <= 0:  # this is allowed even in a folder that is over its limits
        return
    entries = list(folder.rglob("*"))
    used_bytes = 0
    for entry in entries:
        with suppress(FileNotFoundError):  # deleted meanwhile
            used_bytes += entry.stat().st_size if entry.is_file() else 0
    has_too_many = new_entries and len(entries) + len(new_entries) > MAX_ENTRIES
    if has_too_many or used_bytes + growth > MAX_FOLDER_BYTES:
        raise ValueError(
            f"The folder is full: it may hold {MAX_ENTRIES:,} files and folders, and "
            f"{MAX_FOLDER_BYTES // 10**6} MB. Ask the user to delete some files."
        )


@cache
def code_version(folder: Path) -> str:
    """A hash of a folder's code. As part of a cache's key, it retires what an older reader made."""
    return hashlib.sha256(b"".join(map(Path.read_bytes, sorted(folder.rglob("*.py"))))).hexdigest()
