"""Keeps loaded tables on disk, so that a file is read once however often it is queried.

An entry is two files: KEY.parquet has the rows, and KEY.json has the columns and notes.
"""

import hashlib
import json
import os
import shutil
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from .. import workers
from ..saving import code_version
from .catalog import TableLocation, file_version
from .limits import LOADING_WORKER
from .loaded_table import LoadedTable
from .read_as import parse_read_as

MAX_CACHE_BYTES = 10**9
MAX_CACHE_FILES = 400
KEY_LENGTH = 32
IN_USE_SECONDS = 60  # a query may still be reading an entry that was used this recently
ABANDONED_SECONDS = 24 * 3600  # a scratch folder this old was left by a process that was killed
CODE_FOLDERS = (Path(__file__).parent, Path(__file__).parent.parent / "documents")


class TableCache:
    """Loaded tables, in `folder` or else in a temporary folder that lasts as long as this object."""

    def __init__(self, folder: Path | None) -> None:
        self._given_folder = folder

    def load(
        self, location: TableLocation, name: str, read_as: str, stop: threading.Event | None
    ) -> LoadedTable:
        """The table at a location, which is read in a worker unless it is in the cache."""
        key = cache_key(location, name, read_as)
        parquet, metadata = self.folder / f"{key}.parquet", self.folder / f"{key}.json"
        if not (parquet.exists() and metadata.exists()):
            job = {"file": str(location.file), "sheet": location.sheet, "name": name, "read_as": read_as}
            with self.scratch_folder() as scratch:
                paths = {"scratch": scratch, "target": str(self.folder / key)}
                workers.run(LOADING_WORKER, "load", job | paths, stop=stop)
        os.utime(parquet)  # marks the entry as recently used
        os.utime(metadata)
        stored = json.loads(metadata.read_text())
        return LoadedTable(name=name, parquet=str(parquet), columns=stored["columns"], notes=stored["notes"])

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
            self._remove_least_recently_used()
            self._remove_abandoned_scratch_folders()
        with TemporaryDirectory(prefix="scratch", dir=self.folder, ignore_cleanup_errors=True) as scratch:
            yield scratch

    def _remove_least_recently_used(self) -> None:
        newest_first = sorted(self.folder.glob("?" * KEY_LENGTH + ".*"), key=os.path.getmtime, reverse=True)
        total_bytes = 0
        for count, file in enumerate(newest_first, 1):
            total_bytes += file.stat().st_size
            is_over_limit = total_bytes > MAX_CACHE_BYTES or count > MAX_CACHE_FILES
            if is_over_limit and age_in_seconds(file) >= IN_USE_SECONDS:
                file.unlink()

    def _remove_abandoned_scratch_folders(self) -> None:
        for scratch in self.folder.glob("scratch*"):
            if age_in_seconds(scratch) > ABANDONED_SECONDS:
                shutil.rmtree(scratch)


def cache_key(location: TableLocation, name: str, read_as: str) -> str:
    """A hash of all that a loaded table depends on, including the code that reads it."""
    code_versions = [code_version(folder) for folder in CODE_FOLDERS]
    inputs = (location, name, parse_read_as(read_as), file_version(location.file), code_versions)
    return hashlib.sha256(repr(inputs).encode()).hexdigest()[:KEY_LENGTH]


def age_in_seconds(path: Path) -> float:
    return time.time() - path.stat().st_mtime
