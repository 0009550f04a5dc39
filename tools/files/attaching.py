"""Copying an attached file into a folder where the tools can reach it."""

import re
from pathlib import Path

from ..saving import check_room, save, sole_writer
from .visibility import locate

UNSAFE_CHARACTER_PATTERN = re.compile(r'[<>:"|?*\\\x00-\x1f]')  # Windows refuses these in a name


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
