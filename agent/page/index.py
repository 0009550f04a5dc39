"""The list of conversations, and its search. The index follows the logs, so it can be deleted at any time."""

import os
import re
import sqlite3
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from unicodedata import normalize

from .. import history
from ..events import Event, Header, Json, Reply, Started, ToolResult, UserMessage
from ..log import jsonl
from ..vendors import split_spec
from ..wiring.workspace import Workspace
from .conversations import MOST_LISTED

MOST_WORDS = 20
LONGEST_TITLE = 120
ACCENT = re.compile("[\u0300-\u036f]")
# Unicode takes these for letters of their own, or gives them two forms, but a keyboard may have neither.
PLAIN = {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'", "\0": " "}
SCHEMA = """
PRAGMA synchronous = OFF;
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS logs (id TEXT PRIMARY KEY, changed_ns, size, created, title, fork, change, said);
CREATE INDEX IF NOT EXISTS newest ON logs (changed_ns, size, id);
"""


def path_of(workspace: Workspace) -> Path:
    return workspace.root / "cache" / "conversations-1.sqlite"


def listing(workspace: Workspace, query: str = "") -> list[Json]:
    """The conversations whose questions or answers hold every word of `query`, newest first."""
    if not workspace.conversations.is_dir():
        return []
    path = path_of(workspace)
    try:
        path.parent.mkdir(exist_ok=True)
        return search(path, workspace.conversations, query)
    except (OSError, sqlite3.Error):  # a damaged index, or a disk that takes none
        with suppress(OSError):
            path.unlink()
        return search(":memory:", workspace.conversations, query)


def search(database: Path | str, folder: Path, query: str) -> list[Json]:
    words = list(dict.fromkeys(fold(query).split()))[:MOST_WORDS]
    with closing(sqlite3.connect(database, timeout=60)) as index:
        index.executescript(SCHEMA)
        catch_up(index, folder)
        index.row_factory = sqlite3.Row
        rows = index.execute(
            "SELECT id, changed_ns / 1e9 AS changed, created, title, fork, change FROM logs "
            f"WHERE 1 {'AND instr(said, ?) ' * len(words)} ORDER BY changed_ns DESC LIMIT {MOST_LISTED}",
            words,
        )
        return [dict(row) | {"fork": bool(row["fork"])} for row in rows]


def catch_up(index: sqlite3.Connection, folder: Path) -> None:
    """The terminal and other processes write logs too, so the files themselves say what has changed."""
    on_disk = set()
    for entry in os.scandir(folder):
        if entry.name.endswith(".jsonl"):
            try:
                status = entry.stat()
            except FileNotFoundError:
                continue
            on_disk.add((entry.name.removesuffix(".jsonl"), status.st_mtime_ns, status.st_size))
    known = set(index.execute("SELECT id, changed_ns, size FROM logs"))
    with index:
        index.executemany("DELETE FROM logs WHERE id = ?", [stamp[:1] for stamp in known - on_disk])
        index.executemany(
            "INSERT OR REPLACE INTO logs VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            ((*stamp, *digest(folder / f"{stamp[0]}.jsonl")) for stamp in on_disk - known),
        )


def digest(path: Path) -> tuple[float | None, str, bool, str, str]:
    try:
        header, events = jsonl.parse(path.read_bytes())
    except (jsonl.BadLog, OSError):
        return None, "A conversation that cannot be read", False, "", ""
    own = [event for event in events if event.scope is None]
    said = [event.text for event in own if isinstance(event, UserMessage | Reply)]
    files = [file.name for message in history.of_type(UserMessage, own) for file in message.attachments]
    title = " ".join(said[0].split())[:LONGEST_TITLE] if said else "An empty conversation"
    change = change_made(header, events)
    words = fold("\n".join([*said, *files, change]))
    return header.created.timestamp(), title, bool(header.parent), change, words


def change_made(header: Header, events: Sequence[Event]) -> str:
    """What sets a fork apart. It lies between where the fork left its parent and its own first run."""
    if not header.parent:
        return ""
    rest = events[header.parent.seq :]
    run = next((each for each in history.of_type(Started, rest) if each.at >= header.created), None)
    match events[header.parent.seq : run.seq if run else None]:
        case [*_, UserMessage(edited=True)]:
            return "Edited question"
        case [Reply(calls=calls), *_] if edited := [call.name for call in calls if call.edited]:
            return f"Edited arguments of {edited[-1]}"
        case [*_, ToolResult(edited=True, call_id=call_id)]:
            return f"Edited result of {history.find_call(events, call_id)[1].name}"
    return f"Tried with {split_spec(run.model)[1] or run.model}" if run else ""


def fold(text: str) -> str:
    text = ACCENT.sub("", normalize("NFKD", text).casefold())
    for letter, plain in PLAIN.items():
        text = text.replace(letter, plain)
    return text
