"""The files that one person has uploaded, or that the agent has written for them.

A file is stored as HASH/NAME, where the hash is made from its name and its contents. That path is the file's
id. A stored file is never written to again, so an id in a log means one version of a file for ever.

A file that lies in the folder under its bare name, as uploads once did, has that name as its id.
"""

import filecmp
import hashlib
import io
import os
import re
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from secrets import token_hex
from typing import BinaryIO

from ..events import StoredFile

HASH_CHARS = 16
HASH_FOLDER_PATTERN = re.compile(rf"^[0-9a-f]{{{HASH_CHARS}}}/")  # "3fa94c0e71b2d856/"
# Path separators, control characters and the others that Windows forbids in a file's name.
FORBIDDEN_IN_NAME_PATTERN = re.compile(r'[<>:"/\\|?*\x00-\x1f]')
# Windows takes these for devices, with any suffix.
DEVICE_NAME_PATTERN = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)


@dataclass(frozen=True)
class FileStore:
    folder: Path

    def list_files(self) -> list[tuple[StoredFile, float]]:
        """Every file and the time at which it was stored, with the newest first."""
        found = []
        for path in self.folder.rglob("*"):
            with suppress(FileNotFoundError):  # it was deleted meanwhile
                if self.find(path.relative_to(self.folder).as_posix()):
                    found.append((self.record_of(path), path.stat().st_mtime))
        return sorted(found, key=lambda entry: entry[1], reverse=True)

    def find(self, file_id: str, size: int | None = None) -> Path | None:
        """The path of a file, or None if it is gone or no longer has the given size.

        An id can come from a browser or from an imported log, so one that leads elsewhere finds nothing.
        """
        relative = PureWindowsPath(file_id)  # takes both kinds of slash, and knows drives
        if relative.anchor or any(part.startswith(".") for part in relative.parts):
            return None
        path = self.folder.joinpath(*relative.parts)
        with suppress(OSError, ValueError):  # the id is too long, or has a null character
            if path.is_file() and path.resolve() == path and size in (None, path.stat().st_size):
                return path
        return None

    def may_have_changed(self, path: Path, since: float) -> bool:
        """Whether a file may differ from what its id meant at an earlier time. One with a hash cannot."""
        has_hash = HASH_FOLDER_PATTERN.match(path.relative_to(self.folder).as_posix())
        return not has_hash and path.stat().st_mtime > since

    def record_of(self, path: Path) -> StoredFile:
        file_id = path.relative_to(self.folder).as_posix()
        return StoredFile(id=file_id, name=HASH_FOLDER_PATTERN.sub("", file_id), size=path.stat().st_size)

    def add_bytes(self, name: str, data: bytes) -> Path:
        """Store `data` as a file, and return its path. The name may have folders, as in "notes/a.md"."""
        return self._add_stream(name, io.BytesIO(data))

    def add_copy(self, file: Path) -> Path:
        """Store a copy of a file, unless it is in the store already, and return its path there."""
        if file.resolve().is_relative_to(self.folder):
            return file.resolve()
        with file.open("rb") as stream:
            return self._add_stream(make_safe_name(file.name), stream)

    def move_in(self, name: str, source: Path) -> Path:
        """Move a file from `new_temporary_path` into the store, and return its path there.

        If the store has that very file, nothing is moved.
        """
        without_hash = self.find(name)
        if without_hash and filecmp.cmp(source, without_hash, shallow=False):
            return without_hash
        with source.open("rb") as stream:
            digest = hashlib.file_digest(stream, "sha256")
        while True:
            digest.update(os.fsencode(name))
            path = self.folder / digest.hexdigest()[:HASH_CHARS] / name
            if not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                return source.replace(path)
            if filecmp.cmp(source, path, shallow=False):
                return path
            # Someone has edited the stored file by hand. It is kept, and the next hash is tried.

    def new_temporary_path(self) -> Path:
        """A place for a file that is not whole yet. It is hidden, so nothing lists or reads it."""
        self.folder.mkdir(parents=True, exist_ok=True)
        return self.folder / f".{token_hex(8)}.tmp"

    def delete(self, path: Path) -> None:
        """Delete a file, and the folders that this leaves empty."""
        path.unlink(missing_ok=True)
        with suppress(OSError):  # a folder that is not empty ends the loop
            for parent in path.relative_to(self.folder).parents[:-1]:
                (self.folder / parent).rmdir()

    def _add_stream(self, name: str, stream: BinaryIO) -> Path:
        temporary_path = self.new_temporary_path()
        try:
            with temporary_path.open("xb") as copy:
                shutil.copyfileobj(stream, copy)
                copy.flush()
                os.fsync(copy.fileno())
            return self.move_in(name, temporary_path)
        finally:
            temporary_path.unlink(missing_ok=True)


def make_safe_name(name: str) -> str:
    """Turn the name of an upload into one that is a plain file name on any system."""
    safe_name = FORBIDDEN_IN_NAME_PATTERN.sub("_", name).strip()
    safe_name = safe_name.rstrip(". ")  # Windows drops these from the end of a name
    if safe_name.startswith("."):
        raise ValueError(f"{name} is a hidden file, which the agent never reads. Rename it first.")
    if DEVICE_NAME_PATTERN.match(safe_name):
        return f"_{safe_name}"
    return safe_name or "file"
