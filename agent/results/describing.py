"""Storing a result's description, and reading it back. What a tool leaves unsaid follows from the value."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from ..events import Call, Json, ToolResult
from .description import Description
from .to_json import as_table, storable

Describe = Callable[[Any], Json]
Path = list[str | int]
POINTER = "$at"
SHORTEST_POINTED_AT = 80


def with_description(result: ToolResult, describe: Describe | None) -> ToolResult:
    value = result.output | {"_display": result.display} if is_displayed(result) else result.output
    stored = {"output": result.output, "display": result.display}
    try:
        said = pointing(describe(value), {id(part): path for path, part in parts(stored)}) if describe else {}
        said = storable(said)[0]
        Description.model_validate(following(said, stored))
    except Exception as error:  # the result still stands; an edit may well have another shape
        cause = error.errors()[0] if isinstance(error, ValidationError) else None
        flaw = f"{'.'.join(map(str, cause['loc']))}: {cause['msg']}" if cause else repr(error)[:200]
        said = {} if result.edited else {"badge": {"text": f"not described: {flaw}", "tone": "warn"}}
    if result.edited:  # nothing has checked what a person typed
        said.pop("badge", None)
    return result.model_copy(update={"description": said})


def is_displayed(result: ToolResult) -> bool:
    return isinstance(result.output, dict) and result.display is not None


def description_of(call: Call, result: ToolResult) -> Description:
    if result.status != "ok":
        return Description()
    usual = by_value(call.name, result.output, result.display or {})
    with suppress(ValueError, LookupError, TypeError):  # an imported log may hold anything
        stored = {"output": result.output, "display": result.display}
        return Description.model_validate(usual | following(result.description or {}, stored))
    return Description.model_validate(usual | {"blocks": []})


def pictures_for_model(result: ToolResult) -> list[str]:
    if not result.display or not result.description or "'for_model': True" not in str(result.description):
        return []
    blocks = description_of(Call(name=""), result).blocks
    return [block.image for block in blocks if block.type == "image" and block.for_model]


def by_value(tool: str, output: Any, display: Json) -> Json:
    """As in a notebook, tables and pictures are shown as such: alone, or as the fields of a dict."""
    named = output if isinstance(output, dict) and not as_table(output) else {"": output}
    tables = {name: table for name, value in named.items() if (table := as_table(value))}
    rest = {name: value for name, value in named.items() if name not in tables}
    pictures = [display[key] for key in display if key.startswith("image") and display[key]]
    alt = {"alt": str(named["description"])} if "description" in named else {}
    blocks = [{"type": "table", "title": name, **table} for name, table in tables.items()]
    blocks += [{"type": "image", "image": picture, **alt} for picture in pictures]
    if blocks and rest and "" not in rest:
        blocks.append({"type": "fields", "fields": rest})
    found = [{"text": rest.get("", rest)}] if rest else []
    sources = [{"name": f"the {tool} result", **each} for each in [*found, *tables.values()]]
    return {"blocks": blocks, "sources": sources}


def parts(value: Any, path: Path | None = None) -> Iterator[tuple[Path, Any]]:
    """What is worth pointing at, to a depth that leaves out the cells of a table."""
    path = path or []
    if isinstance(value, str) and len(value) >= SHORTEST_POINTED_AT:
        yield path, value
    elif isinstance(value, dict | list) and value:
        yield path, value
        if len(path) < 3 + isinstance(value, dict):
            for key, item in value.items() if isinstance(value, dict) else enumerate(value):
                yield from parts(item, [*path, key])


def pointing(said: Any, paths: dict[int, Path]) -> Any:
    """What a description takes from its result is stored as a pointer, so the log holds it once."""
    if id(said) in paths:
        return {POINTER: paths[id(said)]}
    if isinstance(said, dict) and POINTER not in said:
        return {key: pointing(item, paths) for key, item in said.items()}
    return [pointing(item, paths) for item in said] if isinstance(said, list | tuple) else said


def following(said: Any, stored: Any) -> Any:
    if isinstance(said, dict) and POINTER in said:
        for key in said[POINTER]:
            stored = stored[key]
        return stored[slice(*said["span"])] if "span" in said else stored
    if isinstance(said, dict):
        return {key: following(item, stored) for key, item in said.items()}
    return [following(item, stored) for item in said] if isinstance(said, list) else said
