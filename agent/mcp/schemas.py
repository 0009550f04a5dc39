"""Simplifies the JSON Schema of an MCP tool's arguments into one that every vendor accepts.

The result may allow more than the original does. That is safe, because the server checks each call itself.
"""

from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import unquote

from ..events import Json
from .names import make_valid_and_unique

MAX_REFERENCES = 200  # references that double at each level would otherwise make a huge schema
TYPE_NAMES = ("object", "array", "string", "number", "integer", "boolean", "null")
COMBINING_KEYWORDS = ("anyOf", "oneOf", "allOf")
# The keywords that are copied as they are, provided that the value has one of these types.
COPIED_KEYWORDS: dict[str, tuple[type, ...]] = {
    "description": (str,),
    "format": (str,),
    "pattern": (str,),
    "minimum": (int, float),
    "maximum": (int, float),
    "exclusiveMinimum": (int, float),
    "exclusiveMaximum": (int, float),
    "multipleOf": (int, float),
    "minLength": (int,),
    "maxLength": (int,),
    "minItems": (int,),
    "maxItems": (int,),
    "enum": (list,),
    "default": (str, int, float, bool, list, dict),
}


def convert_parameters(schema: Any) -> tuple[Json, dict[str, str]]:
    """Return the parameters to show a model, and a map from each one's name to the server's name for it."""
    root = merge_branches(SchemaSimplifier(schema).simplify(schema))
    original_names = list(root["properties"])
    new_names = dict(zip(original_names, make_valid_and_unique(original_names), strict=True))
    required = list(dict.fromkeys(root["required"]))  # without duplicates
    parameters = {
        "type": "object",
        "properties": {new_names[name]: value for name, value in root["properties"].items()},
        "required": [new_names[name] for name in required if name in new_names],
    }
    return parameters, {new: original for original, new in new_names.items()}


def merge_branches(schema: Json) -> Json:
    """Pool the properties of all branches, since OpenAI and Anthropic refuse `anyOf` and such at the top."""
    properties = dict(schema.get("properties", {}))
    required = list(schema.get("required", []))
    for keyword in COMBINING_KEYWORDS:
        branches = [merge_branches(branch) for branch in schema.get(keyword, [])]
        for branch in branches:
            for name, value in branch["properties"].items():
                properties[name] = merge_property(properties.get(name, value), value, keyword)
            for name in branch["required"]:
                if keyword == "allOf" or all(name in other["required"] for other in branches):
                    required.append(name)
    return {"properties": properties, "required": required}


def merge_property(first: Json, second: Json, keyword: str) -> Json:
    if first == second:
        return first
    return first | second if keyword == "allOf" else {"anyOf": [first, second]}


class SchemaSimplifier:
    """Rewrites a schema of any draft with only common keywords, and with its references written out."""

    def __init__(self, root: Any) -> None:
        self.root = root
        self.reference_count = 0

    def simplify(self, schema: Any, open_references: tuple[str, ...] = ()) -> Json:
        """`open_references` are those that are being written out around this part of the schema."""
        if not isinstance(schema, dict):
            return {}
        if isinstance(schema.get("$ref"), str):
            return self.expand_reference(schema, open_references)

        simple = {key: value for key, value in schema.items() if type(value) in COPIED_KEYWORDS.get(key, ())}
        if "const" in schema:
            simple["enum"] = [schema["const"]]
        types = read_types(schema)
        if types:
            simple["type"] = types[0] if len(types) == 1 else types
        for keyword in COMBINING_KEYWORDS:
            if schema.get(keyword):
                simple[keyword] = self.simplify_each(schema[keyword], open_references)
        if "array" in types:  # OpenAI refuses an array without `items`
            items = self.simplify_each(
                schema.get("prefixItems") or schema.get("items") or {}, open_references
            )
            simple["items"] = items[0] if len(items) == 1 else {"anyOf": items}
        return simple | self.simplify_object_keywords(schema, open_references)

    def simplify_each(self, schemas: Any, open_references: tuple[str, ...]) -> list[Json]:
        return [self.simplify(schema, open_references) for schema in as_list(schemas)]

    def simplify_object_keywords(self, schema: Json, open_references: tuple[str, ...]) -> Json:
        simple: Json = {}
        properties = schema.get("properties")
        if isinstance(properties, dict):
            simple["properties"] = {
                name: self.simplify(value, open_references) for name, value in properties.items()
            }
            required = [name for name in properties if name in as_list(schema.get("required"))]
            if required:
                simple["required"] = required
        if isinstance(schema.get("additionalProperties"), dict):
            simple["additionalProperties"] = self.simplify(schema["additionalProperties"], open_references)
        return simple

    def expand_reference(self, schema: Json, open_references: tuple[str, ...]) -> Json:
        """A reference that is circular, or past the limit, is dropped, so that any value is allowed there."""
        reference = schema["$ref"]
        other_keywords = {key: value for key, value in schema.items() if key != "$ref"}
        if reference in open_references or self.reference_count >= MAX_REFERENCES:
            return self.simplify(other_keywords, open_references)
        self.reference_count += 1
        target = resolve_reference(reference, self.root)
        return self.simplify(target | other_keywords, (*open_references, reference))


def read_types(schema: Json) -> list[str]:
    written = [str(name).lower() for name in as_list(schema.get("type", []))]
    return [name for name in TYPE_NAMES if name in written]


def resolve_reference(reference: str, root: Any) -> Json:
    """Follow a JSON Pointer such as "#/$defs/node". Nothing is fetched, so any other reference gives {}."""
    start, *segments = unquote(reference).split("/")
    if start != "#":
        return {}
    target = root
    for segment in segments:
        if isinstance(target, list):
            target = {str(index): item for index, item in enumerate(target)}
        if not isinstance(target, dict):
            return {}
        target = target.get(segment.replace("~1", "/").replace("~0", "~"))
    return target if isinstance(target, dict) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


async def repair_tool_list(message: Any, send: Callable[[Any], Awaitable[Any]]) -> Any:
    """Middleware for the client, which would reject a server's whole list because of one invalid schema."""
    result = await send(message)
    if message.method == "tools/list":
        for tool in result.get("tools", []):
            tool.pop("outputSchema", None)
            tool["inputSchema"] = repair_input_schema(tool.get("inputSchema"))
    return result


def repair_input_schema(schema: Any) -> Json:
    """Return the schema with the few fields that the protocol constrains in their required form."""
    repaired: Json = dict(schema) if isinstance(schema, dict) else {}
    repaired["type"] = "object"
    repaired.pop("$schema", None)
    properties = repaired.pop("properties", None)
    if isinstance(properties, dict):
        repaired["properties"] = {
            name: value if isinstance(value, dict) else {} for name, value in properties.items()
        }
    required = repaired.pop("required", None)
    if isinstance(required, list):
        repaired["required"] = [str(name) for name in required]
    return repaired
