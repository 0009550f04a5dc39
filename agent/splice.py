"""Each request repeats most of the one before, so the log stores only the difference, called a splice."""

from collections.abc import Sequence
from typing import Any

from pydantic import NonNegativeInt
from typing_extensions import TypedDict


class Extend(TypedDict):
    """Keep the first items of a list, and add these."""

    keep: NonNegativeInt
    add: list[Any]


class Replace(TypedDict):
    value: Any


# One change for each top-level field that differs. None removes the field.
Splice = dict[str, Extend | Replace | None]


def difference(old: dict[str, Any], new: dict[str, Any]) -> Splice:
    """The splice that turns `old` into `new`."""
    splice: Splice = {field: None for field in old if field not in new}
    for field, value in new.items():
        if field in old and old[field] == value:
            continue
        if isinstance(value, list) and isinstance(old.get(field), list):
            keep = common_prefix_length(old[field], value)
            splice[field] = Extend(keep=keep, add=value[keep:])
        else:
            splice[field] = Replace(value=value)
    return splice


def apply(old: dict[str, Any], splice: Splice) -> dict[str, Any]:
    new = dict(old)
    for field, change in splice.items():
        match change:
            case {"keep": int(keep), "add": list(added)}:
                new[field] = new[field][:keep] + added
            case {"value": value}:
                new[field] = value
            case None:
                del new[field]
    return new


def common_prefix_length(old: Sequence[Any], new: Sequence[Any]) -> int:
    length = 0
    while length < min(len(old), len(new)) and old[length] == new[length]:
        length += 1
    return length
