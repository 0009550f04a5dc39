"""Writing a file so that a crash leaves either the old one or the new one, and a folder stays in bounds."""

import errno
import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from uuid import uuid4

MOST_ENTRIES = 1_000
MOST_FOLDER_BYTES = 100_000_000
LOCK_S = 10


def save(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def sole_writer(path: Path) -> Iterator[None]:
    """Keep other threads and processes out of a file or a folder. The lock lies beside it."""
    from filelock import FileLock, Timeout

    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(path.parent / f".{path.name}.lock", timeout=LOCK_S):
            yield
    except Timeout:
        raise OSError(errno.EBUSY, "another program is using it") from None


def check_room(folder: Path, file: Path, size: int) -> None:
    """Hidden files and empty folders count too. A write that adds nothing is always allowed."""
    added = sum(not part.exists() for part in (file, *file.parents) if folder in part.parents)
    growth = size - (0 if added else file.stat().st_size)
    if not added and growth <= 0:
        return
    entries, used = added, growth
    for entry in folder.rglob("*"):
        with suppress(FileNotFoundError):  # deleted meanwhile
            entries, used = entries + 1, used + (entry.stat().st_size if entry.is_file() else 0)
    if (added and entries > MOST_ENTRIES) or used > MOST_FOLDER_BYTES:
        raise ValueError(
            f"The folder is full: it may hold {MOST_ENTRIES:,} files and folders, and "
            f"{MOST_FOLDER_BYTES // 10**6} MB. Ask the user to delete some files."
        )


@cache
def code_version(folder: Path) -> str:
    """Part of a cache's key, so that a misreading is not kept once its reader is mended."""
    return hashlib.sha256(b"".join(map(Path.read_bytes, sorted(folder.rglob("*.py"))))).hexdigest()
