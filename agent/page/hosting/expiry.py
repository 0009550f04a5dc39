"""Deleting visitors' old data from a public page."""

import time
from contextlib import suppress
from pathlib import Path

from ...wiring.config import OwnerConfig
from ...wiring.workspace import Workspace
from ..storage.names import NAME_SUFFIX
from ..storage.search_index import delete_index

SECONDS_PER_DAY = 24 * 3600
SWEEP_INTERVAL_SECONDS = 3600


def delete_expired_forever(home: Path, config: OwnerConfig, keep_days: float) -> None:
    """Delete visitors' expired data and links once an hour. It never returns, so it needs its own thread."""
    while True:
        delete_expired_data(home, config, keep_days)
        time.sleep(SWEEP_INTERVAL_SECONDS)


def delete_expired_data(home: Path, config: OwnerConfig, keep_days: float) -> None:
    delete_expired(home / "links", keep_days)
    visitors = (home / "visitors").resolve()
    for path in delete_expired(visitors, keep_days):
        workspace = Workspace(visitors / path.relative_to(visitors).parts[0], visitor=True)
        if path.is_relative_to(workspace.files.folder):
            # What was parsed from the file is newer than the file, so it would expire later.
            with suppress(OSError):
                config.delete_file(workspace, path)


def delete_expired(folder: Path, keep_days: float) -> list[Path]:
    """Delete the files and empty folders that have not changed for `keep_days`, and return the files."""
    deleted_files = []
    cutoff = time.time() - keep_days * SECONDS_PER_DAY
    # In reverse order, a folder comes after its contents.
    for path in sorted(folder.rglob("*"), reverse=True):
        # A folder may not be empty, and another process may have deleted a file first.
        with suppress(OSError):
            if last_change(path) >= cutoff:
                continue
            if path.is_dir():
                path.rmdir()
            else:
                path.unlink()
                deleted_files.append(path)
            if path.suffix == ".jsonl":
                # The search index has a copy of the conversation's text.
                delete_index(Workspace(path.parent.parent))
    return deleted_files


def last_change(path: Path) -> float:
    """A conversation's name has the age of its log, so that the two expire together."""
    if path.suffix == NAME_SUFFIX and path.parent.name == "conversations":
        with suppress(FileNotFoundError):
            return path.with_suffix(".jsonl").stat().st_mtime
    return path.stat().st_mtime
