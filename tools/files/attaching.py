"""Copying an attached file into a folder where the tools can reach it."""

import re
from pathlib import Path
from typing import Any

from ..documents.limits import ReadingLimits, read_within_limit
from ..saving import check_room, save, sole_writer
from .folders import Folders
from .visibility import locate

UNSAFE_CHARACTER_PATTERN = re.compile(r'[<>:"|?*\\\x00-\x1f]')  # Windows refuses these in a name


def take_attachment(folders: Folders, file: Path, limits: ReadingLimits, capped: bool) -> tuple[Path, Any]:
    """Where the tools find an attached file, and the conversation's record of it, if that keeps it."""
    place = file.resolve()
    conversation = folders.conversation
    is_stored = conversation is not None and place.is_relative_to(conversation.folder)
    if not is_stored and folders.name_of(place):  # a file in one of the folders is read where it is
        return place, None
    if conversation is None:
        return store_attachment(folders.roots[-1], file, read_within_limit(file, limits), capped), None
    if not is_stored:
        read_within_limit(file, limits)  # refuses a file that is too large before it is copied
    record = conversation.attach(file)
    return conversation.folder / record.id, record


def store_attachment(folder: Path, file: Path, data: bytes, capped: bool) -> Path:
    """Save `data` under the file's name, or "name (2)" if that is taken. An identical copy is used again."""
    stem = UNSAFE_CHARACTER_PATTERN.sub("_", file.stem).strip()
    with sole_writer(folder):
        copy = locate(folder, stem + file.suffix)
        number = 1
        while copy.exists():
            if copy.is_file() and copy.read_bytes() == data:
                return copy
            number += 1
            copy = locate(folder, f"{stem} ({number}){file.suffix}")
        if capped:
            check_room(folder, copy, len(data))
        save(copy, data)
    return copy
