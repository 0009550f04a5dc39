"""Planning a write: checking that it can be done, and showing what it would change."""

import codecs
import difflib
import io
import os
import re
from dataclasses import dataclass
from pathlib import Path

from ..documents.decoding import decode, split_lines
from ..documents.limits import ReadingLimits, read_within_limit
from ..documents.wording import pluralize
from ..saving import check_room
from .folders import Folders
from .hidden_keys import restore_keys
from .visibility import check_name, locate

MAX_CONTENT_BYTES = 1_000_000
MAX_NAME_BYTES = 255
MAX_LINES_COMPARED = 5_000
UNUSABLE_NAME_PATTERN = re.compile(
    r"""
    [<>:"|?*\x00-\x1f]                              # a character that Windows refuses
    | [.\ ](/|$)                                    # a dot or space at the end, which Windows drops
    | (^|/)(con|prn|aux|nul|com\d|lpt\d)(\.|/|$)    # the name of a Windows device
    | ^@\d+/                                        # the prefix for a file in another folder
    """,
    re.VERBOSE | re.IGNORECASE,
)


@dataclass
class WritePlan:
    name: str
    file: Path | None  # its place in a folder, or None if it goes among the conversation's own files
    replaces: bool
    data: bytes
    old_text: str | None  # what reading the name gives now, which may be an upload's text

    def preview(self) -> str:
        """What the write would do: in words, and then as a diff."""
        diff = self.diff()
        if self.replaces:
            lines = pluralize(len(split_lines(self.old_text or "")), "line")
            return f"This replaces {self.name}, which has {lines}.\n{diff or 'Its text stays the same.'}"
        if self.old_text is not None:
            return f"This creates {self.name}, read in place of the upload.\n{diff}"
        return f"This creates {self.name}.\n{diff}"

    def diff(self) -> str:
        old_label = "/dev/null" if self.old_text is None else f"a/{self.name}"
        new_label = f"b/{self.name}"
        old, new = diff_lines(self.old_text or ""), diff_lines(self.data.decode("utf-8-sig"))
        if len(old) * len(new) <= MAX_LINES_COMPARED**2:
            return "\n".join(difflib.unified_diff(old, new, old_label, new_label, lineterm=""))
        # difflib could take minutes here, so the change is shown as a whole replacement.
        lines = [f"--- {old_label}", f"+++ {new_label}", f"@@ -1,{len(old)} +1,{len(new)} @@"]
        lines += [f"-{line}" for line in old]
        lines += [f"+{line}" for line in new]
        return "\n".join(lines)


def plan_write(folders: Folders, path: str, content: str, limits: ReadingLimits, capped: bool) -> WritePlan:
    """Work out a write without doing it. Raises if it could not be done."""
    # This loads every reader's library, which would slow the program's start.
    from ..documents.formats import binary_format_for_suffix, detect_format

    name, file = find_destination(folders, path)
    if binary_format_for_suffix(name):
        raise ValueError(f"Only text can be written, not {Path(name).suffix}. Use .md, .txt or .csv.")
    if len(content.encode()) > MAX_CONTENT_BYTES:
        raise ValueError(f"The content is over {MAX_CONTENT_BYTES // 10**6} MB. Write less to each file.")

    _, current = folders.find(name)
    old_data = read_within_limit(current, limits) if current else b""
    old_format = detect_format(io.BytesIO(old_data), name)
    if not old_format.is_text:
        raise ValueError(f"{name} is not text ({old_format.name}), so it is not replaced. Use another path.")
    old_text = decode(old_data).text if current else None

    content = restore_keys(content, old_text or "")
    replaces = file.exists() if file else current is not None
    data = encode_like(old_data, content) if replaces else content.encode()
    if capped:
        root = folders.folder_for_writing()
        # Each version of a conversation's file takes room of its own, in a new folder.
        check_room(root, file or root / ".new" / name, len(data))
    return WritePlan(name, file, replaces, data, old_text)


def find_destination(folders: Folders, path: str) -> tuple[str, Path | None]:
    """The name to write, and its place in the first folder. With no folder, the conversation stores it."""
    name = folders.relative_name(path)
    check_name(name)
    check_usable(name)
    file = None
    if folders.roots:
        file = locate(folders.roots[0], name)
        name = file.relative_to(folders.roots[0]).as_posix()
    if name == "." or path.endswith(("/", "\\")) or (file and file.is_dir()):
        raise ValueError("That path is a folder. Add a file name, such as notes.md.")
    if file and any(parent.is_file() for parent in file.parents):
        raise ValueError(f"Part of {name} is a file, not a folder. Use another path.")
    if file and file.exists() and not os.access(file, os.W_OK):
        raise ValueError(f"{name} is read-only. Use another path.")
    return name, file


def check_usable(name: str) -> None:
    """Refuse a name that some system could not store, before the disk is asked about it."""
    if name != "." and UNUSABLE_NAME_PATTERN.search(name):
        raise ValueError(f"{name!r} is not a usable file name. Use letters, digits and dashes.")
    if any(len(part.encode()) > MAX_NAME_BYTES for part in name.split("/")):
        raise ValueError("That file name is too long. Use a shorter one.")


def encode_like(old_data: bytes, content: str) -> bytes:
    """Keep the old file's line endings and byte order mark. The model sees neither, so it cannot."""
    if b"\r\n" in old_data:
        content = re.sub(r"\r?\n", "\r\n", content)
    return content.encode("utf-8-sig" if old_data.startswith(codecs.BOM_UTF8) else "utf-8")


def diff_lines(text: str) -> list[str]:
    lines = split_lines(text)
    if lines and not text.endswith(("\n", "\r")):
        lines[-1] += "\n\\ No newline at end of file"
    return lines
