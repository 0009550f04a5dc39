"""A description often repeats part of its result, such as a page's text. The log stores that part once.

In a stored description, `{"$at": ["output", "text"]}` stands for `event["output"]["text"]`. A pointer may
also have `"span": [start, end]`, which takes a slice of what it points to.
"""

from collections.abc import Iterator
from typing import Any

Path = list[str | int]
POINTER = "$at"
MIN_TEXT_CHARS = 80  # a shorter text takes hardly more room than a pointer would
# Deep enough for the text of a passage in a list, and not for each cell of a table.
MAX_LIST_DEPTH = 3
MAX_DICT_DEPTH = 4


def insert_pointers(description: Any, stored: Any) -> Any:
    """Replace each object that `description` took from `stored` with a pointer to it."""
    # Objects are matched by identity, since comparing every part with every other would be slow.
    paths = {id(part): path for path, part in large_parts(stored, [])}

    def convert(value: Any) -> Any:
        if id(value) in paths:
            return {POINTER: paths[id(value)]}
        if isinstance(value, dict) and POINTER not in value:
            return {key: convert(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [convert(item) for item in value]
        return value

    return convert(description)


def large_parts(value: Any, path: Path) -> Iterator[tuple[Path, Any]]:
    """Each list, dict and long text in a value, with the path that leads to it."""
    if isinstance(value, str) and len(value) >= MIN_TEXT_CHARS:
        yield path, value
    elif isinstance(value, dict) and value:
        yield path, value
        if len(path) < MAX_DICT_DEPTH:
            for key, item in value.items():
                yield from large_parts(item, [*path, key])
    elif isinstance(value, list) and value:
        yield path, value
        if len(path) < MAX_LIST_DEPTH:
            for index, item in enumerate(value):
                yield from large_parts(item, [*path, index])


def resolve_pointers(description: Any, stored: Any) -> Any:
    """Replace each pointer in `description` with the part of `stored` that it points to."""
    if isinstance(description, list):
        return [resolve_pointers(item, stored) for item in description]
    if not isinstance(description, dict):
        return description
    if POINTER not in description:
        return {key: resolve_pointers(item, stored) for key, item in description.items()}
    target = stored
    for key in description[POINTER]:
        target = target[key]
    if "span" in description:
        return target[slice(*description["span"])]
    return target
