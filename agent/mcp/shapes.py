"""An MCP server's names, schemas and results, in the shapes that every vendor accepts."""

import json
import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import chain, count
from typing import Any
from unicodedata import normalize
from urllib.parse import unquote

from ..events import Json

LONGEST_NAME = 64
MOST_REFERENCES = 200
TYPES = ("object", "array", "string", "number", "integer", "boolean", "null")
CHOICES = ("anyOf", "oneOf", "allOf")
BOUNDS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf")
LENGTHS = ("minLength", "maxLength", "minItems", "maxItems")
# The keywords that are kept, each with the types that its value may have.
KEYWORDS: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(("description", "format", "pattern"), (str,)),
    **dict.fromkeys(BOUNDS, (int, float)),
    **dict.fromkeys(LENGTHS, (int,)),
    "enum": (list,),
    "default": (str, int, float, bool, list, dict),
}


def tool_names(tools: Sequence[tuple[str, str]], taken: Collection[str]) -> list[str]:
    """A name for each (server, tool). One that is shared or taken gets its server's name in front."""
    uses = Counter([*taken, *(name for _, name in tools)])
    return valid_names([name if uses[name] == 1 else f"{server}_{name}" for server, name in tools], taken)


def valid_names(names: Sequence[str], taken: Collection[str] = ()) -> list[str]:
    """Distinct names within the strictest vendor's rule. A name that is valid already has first claim."""
    used, made = set(taken), {}
    for index, name in sorted(enumerate(names), key=lambda each: valid_name(each[1]) != each[1]):
        stem = valid_name(name)
        numbered = (f"{stem[: LONGEST_NAME - len(str(n)) - 1]}_{n}" for n in count(2))
        made[index] = next(each for each in chain([stem], numbered) if each not in used)
        used.add(made[index])
    return [made[index] for index in range(len(names))]


def valid_name(name: str) -> str:
    letters = normalize("NFKD", name).encode("ascii", "ignore").decode()
    plain = re.sub(r"[^\w-]+", "_", letters) or "unnamed"
    return (plain if re.match("[A-Za-z_]", plain) else f"_{plain}")[:LONGEST_NAME]


async def mend_schemas(message: Any, send: Any) -> Any:
    """The client rejects a server's whole list over one schema that breaks the protocol's rules."""
    result = await send(message)
    for tool in result.get("tools", []) if message.method == "tools/list" else []:
        tool.pop("outputSchema", None)
        given = tool.get("inputSchema")
        schema = tool["inputSchema"] = (given if isinstance(given, dict) else {}) | {"type": "object"}
        schema.pop("$schema", None)
        if isinstance(properties := schema.pop("properties", None), dict):
            schema["properties"] = {k: v if isinstance(v, dict) else {} for k, v in properties.items()}
        if isinstance(required := schema.pop("required", None), list):
            schema["required"] = list(map(str, required))
    return result


def parameters_of(schema: Any) -> tuple[Json, dict[str, str]]:
    """The parameters to show a model, and the server's own name for each.

    They may allow more than the server's schema does, since the server checks each call itself.
    """
    root = flatten(Simplifier(schema).simplify(schema))
    names = dict(zip(root["properties"], valid_names(list(root["properties"])), strict=True))
    parameters = {
        "type": "object",
        "properties": {names[name]: each for name, each in root["properties"].items()},
        "required": [names[name] for name in dict.fromkeys(root["required"]) if name in names],
    }
    return parameters, {shown: own for own, shown in names.items()}


def flatten(schema: Json) -> Json:
    """OpenAI and Anthropic refuse a choice at the top, so the arguments of its branches are pooled."""
    properties, required = dict(schema.get("properties", {})), list(schema.get("required", []))
    for keyword in CHOICES:
        branches = [flatten(branch) for branch in schema.get(keyword, [])]
        for branch in branches:
            for name, each in branch["properties"].items():
                known = properties.setdefault(name, each)
                if known != each:
                    properties[name] = known | each if keyword == "allOf" else {"anyOf": [known, each]}
            required += [
                name
                for name in branch["required"]
                if keyword == "allOf" or all(name in other["required"] for other in branches)
            ]
    return {"properties": properties, "required": required}


class Simplifier:
    """Rewrites a schema of any draft in plain keywords, with its references written out."""

    def __init__(self, root: Any) -> None:
        self.root, self.references = root, count()

    def simplify(self, schema: Any, within: tuple[str, ...] = ()) -> Json:
        if not isinstance(schema, dict):
            return {}
        if isinstance(reference := schema.get("$ref"), str):
            beside = {key: value for key, value in schema.items() if key != "$ref"}
            # A reference that is circular, or one of too many, stands for any value.
            if reference in within or next(self.references) >= MOST_REFERENCES:
                return self.simplify(beside, within)
            return self.simplify(self.look_up(reference) | beside, (*within, reference))
        plain = {key: value for key, value in schema.items() if type(value) in KEYWORDS.get(key, ())}
        if "const" in schema:
            plain["enum"] = [schema["const"]]
        written = [str(each).lower() for each in as_list(schema.get("type", []))]
        if types := [each for each in TYPES if each in written]:
            plain["type"] = types if len(types) > 1 else types[0]
        for keyword in CHOICES:
            if branches := as_list(schema.get(keyword) or []):
                plain[keyword] = [self.simplify(branch, within) for branch in branches]
        if "array" in types:  # OpenAI refuses an array without `items`
            written_items = as_list(schema.get("prefixItems") or schema.get("items") or {})
            items = [self.simplify(each, within) for each in written_items]
            plain["items"] = items[0] if len(items) == 1 else {"anyOf": items}
        if isinstance(properties := schema.get("properties"), dict):
            plain["properties"] = {name: self.simplify(each, within) for name, each in properties.items()}
            if required := [name for name in properties if name in as_list(schema.get("required"))]:
                plain["required"] = required
        if isinstance(others := schema.get("additionalProperties"), dict):
            plain["additionalProperties"] = self.simplify(others, within)
        return plain

    def look_up(self, reference: str) -> Json:
        """Only within the schema: nothing is fetched."""
        start, *steps = unquote(reference).split("/")
        found = self.root if start == "#" else None
        for step in steps:
            children = {str(n): each for n, each in enumerate(found)} if isinstance(found, list) else found
            key = step.replace("~1", "/").replace("~0", "~")
            found = children.get(key) if isinstance(children, dict) else None
        return found if isinstance(found, dict) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def text_of(result: Any) -> str:
    pieces = [piece_text(block) for block in result.content]
    # Most servers repeat their structured content as text.
    if result.structured_content is not None and not any(block.type == "text" for block in result.content):
        pieces.append(json.dumps(result.structured_content, ensure_ascii=False))
    return "\n".join(pieces) or "The tool returned nothing."


def piece_text(block: Any) -> str:
    if block.type == "resource_link":
        return f"{block.name}: {block.uri}"
    inner = getattr(block, "resource", block)
    return str(getattr(inner, "text", f"[{getattr(inner, 'mime_type', None) or 'Binary'} data, not shown]"))
