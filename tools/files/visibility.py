"""Which files of a folder a model may reach: none that is hidden, ignored or outside it."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple
from unicodedata import normalize

IGNORED_FOLDERS = {"node_modules", "__pycache__", "site-packages", "__MACOSX"}
VIRTUAL_ENVIRONMENT_FILES = ("pyvenv.cfg", "conda-meta")
HIDDEN_PREFIXES = (".", "~$")  # Office begins the names of its lock files with ~$
HIDDEN_MESSAGE = "{name} is hidden or ignored, so it is not available. Use another path."


class IgnoreFile(NamedTuple):
    folder: Path
    patterns: Any  # a GitIgnoreSpec of pathspec


def walk(folder: Path, outer_ignore_files: list[IgnoreFile] | None = None) -> Iterator[Path]:
    """Every visible file, in order of name. Links are skipped, so that nothing is counted twice."""
    ignore_files = (outer_ignore_files or []) + read_ignore_file(folder)
    for name in sorted(list_names(folder)):
        path = folder / name
        with suppress(OSError):
            is_link = path.is_symlink() or path.resolve() != path  # a Windows junction is not a symlink
            if is_link or is_excluded(path, path.is_dir(), ignore_files):
                continue
            if path.is_dir():
                yield from walk(path, ignore_files)
            elif path.is_file():
                yield path


def locate(root: Path, name: str) -> Path:
    """Where a relative name leads, whether or not a file is there yet. Raises if it may not be reached."""
    check_name(name)
    target = Path(os.path.realpath(join_visible(root, PureWindowsPath(name).parts)))
    if not target.is_relative_to(root):
        raise ValueError(f"{name} is a link that leads out of the folder, so it is not available.")
    return join_visible(root, target.relative_to(root).parts)  # a link may lead to something hidden


def check_name(name: str) -> None:
    """Refuse a name that would lead out of any folder, or that would be hidden in any."""
    relative = PureWindowsPath(name)  # takes both kinds of slash, and knows drives
    if relative.anchor or ".." in relative.parts:
        raise ValueError("That path leads out of the folder. Give a relative one, as search_files lists it.")
    for part in relative.parts:
        if part.startswith(HIDDEN_PREFIXES):
            raise ValueError(HIDDEN_MESSAGE.format(name=part))


def join_visible(root: Path, parts: tuple[str, ...]) -> Path:
    """Join the parts to the root, and raise at the first that is hidden or ignored."""
    path = root
    ignore_files = []
    for depth, part in enumerate(parts, 1):
        ignore_files += read_ignore_file(path)
        path /= spelling_on_disk(path, part)
        is_folder = depth < len(parts) or path.is_dir()
        if is_excluded(path, is_folder, ignore_files):
            raise ValueError(HIDDEN_MESSAGE.format(name=path.name))
    return path


def spelling_on_disk(folder: Path, part: str) -> str:
    """macOS and Windows open one file by many spellings, but ignore rules match only the stored one."""
    names = list_names(folder)
    if part in names:
        return part
    for name in names:
        if normalize("NFC", name) == normalize("NFC", part):
            return name
    if not os.path.lexists(folder / part):
        return part
    for name in names:  # this disk ignores case
        if normalize("NFC", name).lower() == normalize("NFC", part).lower():
            return name
    # Such as a short name of Windows, like REPORT~1.CSV.
    raise ValueError(f"{part} is spelled differently on disk. Give the path as search_files lists it.")


def is_excluded(path: Path, is_folder: bool, ignore_files: list[IgnoreFile]) -> bool:
    if path.name.startswith(HIDDEN_PREFIXES):
        return True
    if is_folder and (path.name in IGNORED_FOLDERS or is_virtual_environment(path)):
        return True
    for folder, patterns in reversed(ignore_files):  # as in git, the nearest file that has a match decides
        name = path.relative_to(folder).as_posix()
        is_ignored = patterns.check_file(f"{name}/" if is_folder else name).include
        if is_ignored is not None:
            return bool(is_ignored)
    return False


def is_virtual_environment(folder: Path) -> bool:
    return any((folder / name).exists() for name in VIRTUAL_ENVIRONMENT_FILES)


def read_ignore_file(folder: Path) -> list[IgnoreFile]:
    """The folder's .gitignore, as a list of one or none."""
    from pathspec import GitIgnoreSpec

    file = folder / ".gitignore"
    if not os.path.isfile(file):  # noqa: PTH113 (Path.is_file raises in a folder that cannot be entered)
        return []
    patterns: list[Any] = []
    for line in file.read_text("utf-8-sig", errors="replace").splitlines():
        with suppress(ValueError, re.error):  # git skips a malformed line too
            patterns += GitIgnoreSpec.from_lines([line]).patterns
    return [IgnoreFile(folder, GitIgnoreSpec(patterns))]


def list_names(folder: Path) -> list[str]:
    try:
        return [path.name for path in folder.iterdir()]
    except OSError:
        return []
