"""A tool: the schema that a model reads and the validator that checks it, both from one typed function."""

import inspect
import re
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Any, Self, get_type_hints

import docstring_parser
from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import from_json

from .events import Json
from .threads import call_without_blocking

NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")  # what every vendor accepts
DELEGATE, READ_MORE = "delegate", "read_more"  # the agent's own two tools
BY_NAME = ("preview", "download", "show", "receive")
REASONING = {"type": "string", "description": "One short sentence: why this call is needed."}


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: Json
    function: Callable[..., Any]
    validator: type[BaseModel] | None = None  # None where the other side validates, as an MCP server does
    gated: bool = False  # each call waits for a person
    preview: Callable[..., str] | None = None  # what that person is shown, from the call's arguments
    repeatable: bool = False  # safe to run again after a crash
    private: bool = False  # reads the user's own data
    link_argument: str | None = None  # an address that such data could leave by
    timed: bool = True
    # From a result to what description.py lists, as plain data. It is pure, so it serves edited results too.
    describe: Callable[[Any], Json] | None = None
    examples: Sequence[Json] = ()  # worked ones, for a small model
    download: Callable[[Json, str], bytes] | None = None  # from a call's arguments and a format, a whole file
    # From a result and a formula in an answer: "same", "differs", "step", or None if they were not compared.
    judge: Callable[[Any, str], str | None] | None = None
    # From a source and some texts in it: an `image` of its page, and for each text its `boxes` there (`Box`).
    show: Callable[[Json, list[str]], Json | None] | None = None
    receive: Callable[[Path], Json | None] | None = None  # takes an attached file; gives its `name`, a `note`
    when: Callable[[], bool] | None = None  # whether to offer it at this step
    checkable: bool = False  # writes nothing and needs no network, so `verify` may run it again

    @classmethod
    def of(cls, function: "Callable[..., Any] | Self", **options: Any) -> Self:
        """Make a tool of a function with type hints and a docstring, or change the options of a tool."""
        if isinstance(function, cls):
            return replace(function, **options) if options else function
        assert callable(function)
        plain, owner = getattr(function, "__func__", function), getattr(function, "__self__", None)
        name = options.get("name", getattr(plain, "__name__", repr(plain)))
        if not NAME.fullmatch(name) or not hasattr(plain, "__name__"):
            raise ValueError(f"{name} cannot be a tool. Use def, and an ASCII name of up to 64 characters.")
        description, parameters, validator = declare(plain, bound=plain is not function)
        made = cls(name, description, parameters, function, validator)
        traits = getattr(function, "traits", {})
        # A method cannot refer to its object's other methods in a decorator, so it names them.
        methods = {key: getattr(owner, traits[key]) for key in BY_NAME if isinstance(traits.get(key), str)}
        return replace(made, **traits | methods | options)

    @cached_property
    def schema(self) -> Json:
        """The parameters as a model sees them. `reasoning` comes first, so it is written before the rest."""
        required = self.parameters.get("required", [])
        return self.parameters | {
            "type": "object",
            "properties": {"reasoning": REASONING} | self.parameters.get("properties", {}),
            "required": list(dict.fromkeys(["reasoning", *required])),
        }

    @cached_property
    def size(self) -> int:
        return len(self.description) + len(str(self.schema))

    def validate(self, arguments: Json) -> Json:
        """The keyword arguments for the function, or a ValueError that tells the model how to do better."""
        expected = self.parameters.get("properties", {})
        required = self.parameters.get("required", [])
        given = {
            name: value
            for name, value in arguments.items()
            # Models write null for "leave it out".
            if (name != "reasoning" or name in expected) and (value is not None or name in required)
        }
        given = {name: decoded(value, expected.get(name)) for name, value in given.items()}
        if not self.validator:
            return given
        try:
            valid = self.validator.model_validate(given)
        except ValidationError as error:
            flaws = "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
            takes = ", ".join(name + ("" if name in required else " (optional)") for name in expected)
            raise ValueError(
                f"Wrong arguments for {self.name}. {flaws}. It takes: {takes or 'no arguments'}."
            ) from None
        return {str(field.alias): getattr(valid, name) for name, field in self.validator.model_fields.items()}

    async def run(self, arguments: Json) -> Any:
        stop = threading.Event()
        signals = dict.fromkeys(stop_parameters(self.function), stop)
        try:
            return await call_without_blocking(self.function, **self.validate(arguments), **signals)
        finally:
            stop.set()


def stop_parameters(function: Callable[..., Any]) -> list[str]:
    hints = get_type_hints(function) if inspect.isroutine(function) else {}
    return [name for name, hint in hints.items() if hint in (threading.Event, threading.Event | None)]


def decoded(value: Any, schema: Any) -> Any:
    """Models often send a list or an object as JSON in a string. Where text is allowed, it stays text."""
    if not isinstance(value, str) or not isinstance(schema, dict):
        return value
    kinds = str(
        [option.get("type", "object" * ("$ref" in option)) for option in schema.get("anyOf", [schema])]
    )
    if "string" not in kinds and ("array" in kinds or "object" in kinds):
        with suppress(ValueError):
            parsed = from_json(value, allow_inf_nan=False)
            return parsed if isinstance(parsed, list | dict) else value
    return value


class Terse(GenerateJsonSchema):
    """Titles and empty defaults say nothing, and every token of a schema is paid for at every step."""

    def default_schema(self, schema: Any) -> Json:
        found = super().default_schema(schema)
        return {key: value for key, value in found.items() if key != "default" or value not in ("", None)}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


@cache
def declare(function: Callable[..., Any], bound: bool) -> tuple[str, Json, type[BaseModel]]:
    doc = docstring_parser.parse(inspect.getdoc(function) or "")
    explained = {param.arg_name: " ".join((param.description or "").split()) for param in doc.params}
    hints = get_type_hints(function, include_extras=True)
    fields: Json = {}
    for index, param in enumerate(list(inspect.signature(function).parameters.values())[bound:]):
        if param.kind in (param.VAR_POSITIONAL, param.VAR_KEYWORD) or param.name in stop_parameters(function):
            continue
        # Aliases let a parameter have a name that pydantic keeps for itself, such as `schema` or `_id`.
        about: Json = {"description": explained[param.name]} if param.name in explained else {}
        hint = Annotated[hints.get(param.name, Any), Field(alias=param.name, **about)]  # type: ignore[valid-type]
        fields[f"field_{index}"] = (hint, ... if param.default is param.empty else param.default)
    config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
    validator = create_model(function.__name__, __config__=config, **fields)
    parameters = validator.model_json_schema(schema_generator=Terse)
    del parameters["title"]
    description = "\n\n".join(filter(None, [doc.short_description, doc.long_description]))
    if not doc.blank_after_short_description:
        description = description.replace("\n\n", " ", 1)
    return description or function.__name__.replace("_", " "), parameters, validator
