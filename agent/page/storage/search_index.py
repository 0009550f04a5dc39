"""The list of a visitor's conversations, and searching it.

Parsing every log for every keystroke would be slow, so a summary of each is kept in an SQLite file. The logs
are the only real data: the index is brought up to date from them before each use, and can always be deleted.
"""

import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from ...events import Json
from ...wiring.workspace import Workspace
from .names import read_all_names
from .summaries import normalise_for_search, summarise_log

MAX_LISTED = 200
MAX_QUERY_WORDS = 20
LOCK_TIMEOUT_SECONDS = 60  # another process may be indexing many logs
SCHEMA = """
PRAGMA synchronous = OFF;   -- an index that a power cut damages is rebuilt
PRAGMA secure_delete = ON;  -- a deleted conversation's text is overwritten
CREATE TABLE IF NOT EXISTS logs (
    id TEXT PRIMARY KEY,
    changed_ns,
    size,
    created,
    title,
    fork,    -- whether it is a fork
    change,  -- what the fork changed
    said     -- the text that is searched
);
CREATE INDEX IF NOT EXISTS newest ON logs (changed_ns, size, id);
"""


class IndexUnavailable(ValueError):
    """Not even a new index could be written."""


class LogVersion(NamedTuple):
    """Identifies a log's file as it is at one moment."""

    conversation_id: str
    changed_ns: int
    size: int


def list_conversations(workspace: Workspace, query: str = "") -> list[Json]:
    """List the conversations whose name, questions, answers or file names have every word of `query`.

    The most recently changed come first.
    """
    if not workspace.conversations.is_dir():
        return []
    try:
        return update_and_search(workspace, query)
    except sqlite3.Error:
        delete_index(workspace)  # it may be damaged, so it is rebuilt from the logs
    try:
        return update_and_search(workspace, query)
    except sqlite3.Error as error:
        raise IndexUnavailable(
            f"The list of conversations could not be updated ({error}). No conversation is lost. "
            "Check that the data folder can be written to and has free space."
        ) from error


def index_path(workspace: Workspace) -> Path:
    return workspace.root / "cache" / "conversations-1.sqlite"


def delete_index(workspace: Workspace) -> None:
    index_path(workspace).unlink(missing_ok=True)


def update_and_search(workspace: Workspace, query: str) -> list[Json]:
    path = index_path(workspace)
    path.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(path, timeout=LOCK_TIMEOUT_SECONDS)) as index:
        index.executescript(SCHEMA)
        update_index(index, workspace.conversations)
        return search(index, query, read_all_names(workspace.conversations))


def update_index(index: sqlite3.Connection, folder: Path) -> None:
    """Make the index agree with the logs in `folder`, which the terminal and other processes write too."""
    on_disk = scan_logs(folder)
    indexed = {LogVersion(*row) for row in index.execute("SELECT id, changed_ns, size FROM logs")}
    with index:  # one transaction
        for version in indexed - on_disk:
            index.execute("DELETE FROM logs WHERE id = ?", [version.conversation_id])
        for version in on_disk - indexed:
            summary = summarise_log(folder / f"{version.conversation_id}.jsonl")
            index.execute(
                "INSERT OR REPLACE INTO logs VALUES (:conversation_id, :changed_ns, :size, "
                ":created, :title, :is_fork, :fork_change, :search_text)",
                version._asdict() | vars(summary),
            )


def scan_logs(folder: Path) -> set[LogVersion]:
    versions = set()
    for entry in os.scandir(folder):
        if entry.name.endswith(".jsonl"):
            with suppress(FileNotFoundError):  # it was deleted during the scan
                status = entry.stat()
                conversation_id = entry.name.removesuffix(".jsonl")
                versions.add(LogVersion(conversation_id, status.st_mtime_ns, status.st_size))
    return versions


def search(index: sqlite3.Connection, query: str, names: dict[str, str]) -> list[Json]:
    """`names` has the names that conversations were given, by id. They are not in the index."""
    distinct_words = list(dict.fromkeys(normalise_for_search(query).split()))
    words = distinct_words[:MAX_QUERY_WORDS]
    searchable_names = {id: normalise_for_search(name) for id, name in names.items()}
    index.create_function("name_of", 1, searchable_names.get)
    conditions = [f"(instr(said, :word{n}) OR instr(name_of(id), :word{n}))" for n in range(len(words))]
    has_every_word = " AND ".join(conditions) or "TRUE"
    index.row_factory = sqlite3.Row
    rows = index.execute(
        "SELECT id, changed_ns / 1e9 AS changed, created, title, fork, change FROM logs "
        f"WHERE {has_every_word} ORDER BY changed_ns DESC LIMIT {MAX_LISTED}",
        {f"word{n}": word for n, word in enumerate(words)},
    )
    return [
        dict(row) | {"fork": bool(row["fork"]), "title": names.get(row["id"]) or row["title"]} for row in rows
    ]
