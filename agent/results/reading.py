"""Reading a stored result's description. Whatever the tool left unsaid is worked out from the value."""

from typing import Any

from ..events import Call, Json, ToolResult
from .description import Description
from .pointers import resolve_pointers


def description_of(call: Call, result: ToolResult) -> Description:
    if result.status != "ok":
        return Description()
    default = default_description(call.name, result.output, result.display or {})
    try:
        own = resolve_pointers(result.description or {}, pointer_targets(result))
        return Description.model_validate(default | own)
    except (ValueError, LookupError, TypeError):  # an imported log may hold anything
        return Description.model_validate(default | {"blocks": []})


def pointer_targets(result: ToolResult) -> Json:
    """The parts of a result that its description may point into."""
    return {"output": result.output, "display": result.display}


def pictures_for_model(result: ToolResult) -> list[str]:
    """The data URIs of the pictures that go to the model with a result, such as a scanned page."""
    if not result.display:
        return []
    blocks = description_of(Call(name=""), result).blocks
    return [block.image for block in blocks if block.type == "image" and block.for_model]


def default_description(tool_name: str, output: Any, display: Json) -> Json:
    """Show tables and pictures as such, as a notebook does, and count all of the value as evidence."""
    tables, rest = separate_tables(output)

    blocks = [{"type": "table", "title": title, **table} for title, table in tables.items()]
    for key, picture in display.items():
        if key.startswith("image") and picture:
            block = {"type": "image", "image": picture, "name": str(display.get("title", ""))}
            if isinstance(output, dict) and "description" in output:
                block["alt"] = str(output["description"])
            blocks.append(block)
    # With no blocks at all, people see the value as it is.
    if blocks and rest and isinstance(rest, dict):
        blocks.append({"type": "fields", "fields": rest})

    name = f"the {tool_name} result"
    sources = [{"name": name, **table} for table in tables.values()]
    if rest != {}:
        sources.insert(0, {"name": name, "text": rest})
    return {"blocks": blocks, "sources": sources}


def separate_tables(output: Any) -> tuple[dict[str, Json], Any]:
    """The tables in a value, by title, and what is left of the value without them."""
    if table := as_table(output):
        return {"": table}, {}
    if not isinstance(output, dict):
        return {}, output
    tables: dict[str, Json] = {}
    rest: Json = {}
    for name, value in output.items():
        if table := as_table(value):
            tables[name] = table
        else:
            rest[name] = value
    return tables, rest


def as_table(value: Any) -> Json | None:
    """The `columns` and `rows` of a value that has just those, or that is a list of like dicts."""
    match value:
        case {"columns": [*names], "rows": [*rows], **other_fields} if not other_fields:
            if all(isinstance(row, list) and len(row) == len(names) for row in rows):
                return {"columns": [str(name) for name in names], "rows": rows}
        case [dict(first), *_] if first:
            if all(isinstance(row, dict) and row.keys() == first.keys() for row in value):
                return {"columns": list(first), "rows": [[row[name] for name in first] for row in value]}
    return None
