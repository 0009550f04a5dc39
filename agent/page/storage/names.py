"""The names that people give to their conversations.

A name is stored in ID.name, beside the log. It is not in the log, so a share link never shows it, and
renaming neither waits for a run nor moves the conversation in the list.
"""

from pathlib import Path
from uuid import uuid4

NAME_SUFFIX = ".name"
MAX_NAME_CHARS = 120


def read_name(conversation: Path) -> str:
    """Return the name of the conversation whose log is at this path, or "" if it has none."""
    try:
        return conversation.with_suffix(NAME_SUFFIX).read_text("utf-8", errors="replace")
    except FileNotFoundError:
        return ""


def read_all_names(folder: Path) -> dict[str, str]:
    """Return the names in a folder of conversations, by id."""
    return {path.stem: read_name(path) for path in folder.glob(f"*{NAME_SUFFIX}")}


def write_name(conversation: Path, name: str) -> None:
    """Store a name, as one line. An empty one removes the name."""
    name = " ".join(name.split())
    if len(name) > MAX_NAME_CHARS:
        raise ValueError(f"A name may have up to {MAX_NAME_CHARS} characters, and that has {len(name):,}.")
    path = conversation.with_suffix(NAME_SUFFIX)
    if not name:
        path.unlink(missing_ok=True)
        return
    # It is written under another name first, so that a full disk leaves the old name whole.
    temporary = path.with_name(f".{uuid4().hex}.tmp")
    try:
        temporary.write_text(name, "utf-8")
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
