"""The part of a folder that a model may see: nothing hidden, nothing ignored, nothing outside."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import Any
from unicodedata import normalize

IGNORED_FOLDERS = {"node_modules", "__pycache__", "site-packages", "__MACOSX"}
ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")

# Each .gitignore on the way down, with the folder that it speaks for.
Rules = list[tuple[Path, Any]]


def walk(folder: Path, inherited: Rules | None = None) -> Iterator[Path]:
    """Every visible file, in order of name. Links are passed over, so nothing is counted twice."""
    rules = (inherited or []) + rules_in(folder)
    for name in sorted(names_in(folder)):
        path = folder / name
        with suppress(OSError):  # a Windows junction is no symlink, but resolves elsewhere
            if path.is_symlink() or path.resolve() != path or is_left_out(path, path.is_dir(), rules):
                continue
            if path.is_dir():
                yield from walk(path, rules)
            elif path.is_file():
                yield path


def locate(root: Path, name: str) -> Path:
    """Where a relative name leads, whether or not a file is there yet."""
    parts = PureWindowsPath(name)  # takes both kinds of slash, and knows drives
    if parts.anchor or ".." in parts.parts:
        raise ValueError("That path leads out of the folder. Give a relative one, as search_files lists it.")
    real = Path(os.path.realpath(descend(root, parts.parts)))
    if not real.is_relative_to(root):
        raise ValueError(f"{name} is a link that leads out of the folder, so it is not available.")
    return descend(root, real.relative_to(root).parts)  # a link may lead to something hidden


def descend(root: Path, parts: tuple[str, ...]) -> Path:
    path, rules = root, []
    for depth, part in enumerate(parts, 1):
        rules += rules_in(path)
        path /= spelling_on_disk(path, part)
        if is_left_out(path, depth < len(parts) or path.is_dir(), rules):
            raise ValueError(f"{path.name} is hidden or ignored, so it is not available. Use another path.")
    return path


def spelling_on_disk(folder: Path, part: str) -> str:
    """macOS and Windows open one file by many spellings, and only the true one meets the ignore rules."""
    names = names_in(folder)
    if part in names:
        return part
    for name in names:
        if normalize("NFC", name) == normalize("NFC", part):
            return name
    if os.path.lexists(folder / part):
        raise ValueError(f"{part} is spelled differently on disk. Give the path as search_files lists it.")
    return part


def is_left_out(path: Path, is_folder: bool, rules: Rules) -> bool:
    if path.name.startswith((".", "~$")):  # Office names its lock files ~$...
        return True
    if is_folder and (path.name in IGNORED_FOLDERS or any((path / x).exists() for x in ENVIRONMENT_MARKS)):
        return True
    for folder, spec in reversed(rules):  # the nearest .gitignore has the last word
        verdict = spec.check_file(path.relative_to(folder).as_posix() + "/" * is_folder).include
        if verdict is not None:
            return bool(verdict)
    return False


def rules_in(folder: Path) -> Rules:
    from pathspec import GitIgnoreSpec

    file = folder / ".gitignore"
    if not os.path.isfile(file):  # noqa: PTH113 (Path.is_file raises in a folder that cannot be entered)
        return []
    patterns: list[Any] = []
    for line in file.read_text("utf-8-sig", errors="replace").splitlines():
        with suppress(ValueError, re.error):  # git passes over a malformed line too
            patterns += GitIgnoreSpec.from_lines([line]).patterns
    return [(folder, GitIgnoreSpec(patterns))]


def names_in(folder: Path) -> list[str]:
    try:
        return [path.name for path in folder.iterdir()]
    except OSError:
        return []


def glob(pattern: str) -> Callable[[str], bool]:
    """Globs as in .gitignore, where `*.py` matches at any depth, but in any case and with `{a,b}`."""
    from pathspec import GitIgnoreSpec

    pattern = normalize("NFC", pattern).strip().lower().replace("\\", "/").removeprefix("./")
    if len(pattern) > 200 or pattern.count("*") > 8 or pattern.count("{") > 2:
        raise ValueError('That pattern is too complex. Give a simple one, such as "*.py".')
    if ".." in pattern.split("/"):
        raise ValueError('That pattern leads out of the folder. Give a relative one, such as "*.py".')
    choices = expand("*" if pattern in ("", ".", "/") else pattern)
    try:
        spec = GitIgnoreSpec.from_lines(re.sub("^[#!]", r"\\\g<0>", choice) for choice in choices)
    except (ValueError, re.error):
        raise ValueError('That is not a valid glob. Give a simple one, such as "*.py".') from None
    # A name such as "report [final].txt" also matches itself.
    return lambda name: (plain := normalize("NFC", name).lower()) == pattern or spec.match_file(plain)


def expand(pattern: str) -> list[str]:
    if not (braces := re.search(r"\{([^{}]*,[^{}]*)\}", pattern)):
        return [pattern]
    before, after = pattern[: braces.start()], pattern[braces.end() :]
    return [each for choice in braces[1].split(",") for each in expand(before + choice.strip() + after)]
