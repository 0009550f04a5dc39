"""Keeps loaded tables on disk, so that a file is read once however often it is queried.

An entry holds the tables of one file or sheet. KEY.json has their columns and notes, with a checksum of the
whole entry, and KEY.N.parquet has the rows of each.
"""

import hashlib
import json
import os
import shutil
import threading
import time
import weakref
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import asdict, replace
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

from .. import workers
from ..cache_entries import delete_entries_of, entry_name, list_entries, size_of
from ..files.tools import Files
from ..saving import code_version, save
from .catalog import TableLocation, file_version, is_document
from .limits import DOCUMENT_WORKER, LOADING_WORKER
from .loaded_table import LoadedTable
from .read_as import parse_read_as

MAX_CACHE_BYTES = 10**9
MAX_CACHE_FILES = 400
MAX_SCRATCH_BYTES = 250 * 10**6  # what one job may write beyond a visitor's quota, while it runs
KEY_LENGTH = 32
CHUNK_BYTES = 2**20
IN_USE_SECONDS = 60  # a query may still be reading an entry that was used this recently
ABANDONED_SECONDS = 24 * 3600  # a scratch folder this old was left by a process that was killed
LESS_DISK = "Use a smaller table, or delete some files or conversations."
CODE_FOLDERS = (Path(__file__).parent, Path(__file__).parent.parent / "documents")

# Without it, two tables that are loaded at once could each find room, and together pass the quota.
QUOTA_LOCK = threading.Lock()


class TableCache:
    """Loaded tables, in `folder` or else in a temporary folder that lasts as long as this object."""

    def __init__(self, folder: Path | None, files: Files) -> None:
        self._files = files
        self._given_folder = folder

    def load(
        self, location: TableLocation, name: str, read_as: str, stop: threading.Event | None
    ) -> list[LoadedTable]:
        """The tables of a file or sheet, which are read in a worker unless they are in the cache."""
        key = entry_name(location.file, cache_key(location, name, read_as))
        if tables := self._read_entry(key):
            return tables
        worker = LOADING_WORKER
        job: dict[str, Any] = {
            "file": str(location.file),
            "sheet": location.sheet,
            "name": name,
            "read_as": read_as,
        }
        if is_document(location.file):
            limits = self._files.limits_within_quota()
            worker = replace(DOCUMENT_WORKER, seconds=limits.max_seconds)
            text_cache = str(self._files.text_cache or "")
            job |= {"file_name": location.file_name, "limits": asdict(limits), "text_cache": text_cache}
        with self.scratch_folder() as scratch:
            watch = None
            if self._files.free_bytes:
                watch = partial(check_scratch_size, Path(scratch), self._room() + MAX_SCRATCH_BYTES, name)
            tables = workers.run(worker, "load", job | {"scratch": scratch}, stop=stop, watch=watch)
            with QUOTA_LOCK if self._files.free_bytes else nullcontext():
                self._make_room_within_quota(tables, name)
                self._write_entry(key, tables)
        if not location.file.exists():
            delete_entries_of(location.file, self.folder)
            raise ValueError(f"{location.file_name} was deleted while it was being read.")
        return list(tables)

    def _room(self) -> int:
        """The most that the cache may hold."""
        if not self._files.free_bytes:
            return MAX_CACHE_BYTES
        return min(MAX_CACHE_BYTES, size_of(list_entries(self.folder)) + self._files.free_bytes())

    def _make_room_within_quota(self, tables: list[LoadedTable], name: str) -> None:
        """Remove old entries for a new one, or refuse it. Without a quota, any table is let in."""
        if not self._files.free_bytes:
            return
        needed = size_of(parquet_files(tables)) + len(json.dumps(tables))
        room = self._room()
        size = f"{name} takes {needed / 10**6:,.1f} MB once it is unpacked"
        if needed > room:
            raise ValueError(f"{size}, and you have room for {max(room, 0) / 10**6:,.1f} MB. {LESS_DISK}")
        with suppress(OSError):  # another call may be removing the same files
            self._remove_least_recently_used(room - needed)
        if size_of(list_entries(self.folder)) + needed > room:
            raise ValueError(f"{size}, and tables that are in use fill your room. Try again in a minute.")

    def _read_entry(self, key: str) -> list[LoadedTable]:
        """An entry's tables, or none if it is missing or damaged. It is marked as recently used."""
        metadata = self.folder / f"{key}.json"
        try:
            entry = json.loads(metadata.read_bytes())
            tables: list[LoadedTable] = entry["tables"]
            if entry["checksum"] != checksum_of(tables):
                return []
            for file in [metadata, *parquet_files(tables)]:
                os.utime(file)
        except (OSError, ValueError, KeyError, TypeError):
            return []
        return tables

    def _write_entry(self, key: str, tables: list[LoadedTable]) -> None:
        """Move the tables' Parquet files into the cache, and write their metadata."""
        for number, table in enumerate(tables, 1):
            if not table["refusal"]:
                table["parquet"] = str(
                    Path(table["parquet"]).replace(self.folder / f"{key}.{number}.parquet")
                )
        entry = {"checksum": checksum_of(tables), "tables": tables}
        save(self.folder / f"{key}.json", json.dumps(entry).encode())

    @cached_property
    def folder(self) -> Path:
        if self._given_folder:
            return Path(self._given_folder).resolve()
        folder = mkdtemp(prefix="glassloop-tables-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return Path(folder).resolve()

    @contextmanager
    def scratch_folder(self) -> Iterator[str]:
        """A folder for the temporary files of one job. Old entries are removed first, to make room."""
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with suppress(OSError):  # another call may be removing the same files
            self._remove_least_recently_used(MAX_CACHE_BYTES)
            self._remove_abandoned_scratch_folders()
        with TemporaryDirectory(prefix="scratch", dir=self.folder, ignore_cleanup_errors=True) as scratch:
            yield scratch

    def _remove_least_recently_used(self, max_bytes: int) -> None:
        newest_first = sorted(list_entries(self.folder), key=os.path.getmtime, reverse=True)
        total_bytes = 0
        for count, file in enumerate(newest_first, 1):
            total_bytes += file.stat().st_size
            is_over_limit = total_bytes > max_bytes or count > MAX_CACHE_FILES
            if is_over_limit and age_in_seconds(file) >= IN_USE_SECONDS:
                file.unlink()

    def _remove_abandoned_scratch_folders(self) -> None:
        for scratch in self.folder.glob("scratch*"):
            if age_in_seconds(scratch) > ABANDONED_SECONDS:
                shutil.rmtree(scratch)


def check_scratch_size(scratch: Path, max_bytes: int, name: str) -> None:
    """A small compressed file can unpack to gigabytes, so its job is ended before it fills the disk."""
    files = [Path(folder, file) for folder, _, names in os.walk(scratch) for file in names]
    if size_of(files) > max_bytes:
        raise ValueError(f"{name} takes over {max_bytes / 10**6:,.0f} MB once it is unpacked. {LESS_DISK}")


def cache_key(location: TableLocation, name: str, read_as: str) -> str:
    """A hash of all that a loaded table depends on, including the code that reads it."""
    code_versions = [code_version(folder) for folder in CODE_FOLDERS]
    options = parse_read_as(read_as)
    inputs = (location.file, location.sheet, name, options, file_version(location.file), code_versions)
    return hashlib.sha256(repr(inputs).encode()).hexdigest()[:KEY_LENGTH]


def checksum_of(tables: list[LoadedTable]) -> int:
    """Parquet has no checksum of its own, so a changed byte would silently change a figure."""
    checksum = zlib.crc32(json.dumps(tables).encode())
    for file in parquet_files(tables):
        with file.open("rb") as data:
            while chunk := data.read(CHUNK_BYTES):
                checksum = zlib.crc32(chunk, checksum)
    return checksum


def parquet_files(tables: list[LoadedTable]) -> list[Path]:
    return [Path(table["parquet"]) for table in tables if not table["refusal"]]


def age_in_seconds(path: Path) -> float:
    return time.time() - path.stat().st_mtime
