"""`Tool`: a function that the model may call.

The model is sent the tool's name, its description and a JSON schema of its parameters. All three come from
the function's signature and docstring, and so does the validator that checks the model's arguments.
"""

import inspect
import re
import threading
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, NamedTuple, Self, Union, get_args, get_origin, get_type_hints

import docstring_parser
from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import from_json

from .events import Json
from .threads import call_without_blocking

NAME_PATTERN = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")  # what every vendor accepts
DELEGATE = "delegate"  # the tool that delegate.py adds
READ_MORE = "read_more"  # the tool that context.py adds
REASONING = {"type": "string", "description": "One short sentence: why this call is needed."}
# On a method, these options may be the name of another method, as in @traits(preview="preview_write").
METHOD_OPTIONS = ("preview", "download", "show", "receive", "receive_picture")

Report = Callable[[str], None]


def ignore_progress(text: str) -> None:
    """The `report` of a call that nobody is watching."""


@dataclass(frozen=True)
class Tool:
    # Every tool has these four.
    name: str
    description: str
    parameters: Json  # a JSON schema
    function: Callable[..., Any]

    # How it is called.
    validator: type[BaseModel] | None = None  # None if the function checks its own arguments
    stop_argument: str | None = None  # the parameter that takes a threading.Event, set when the call ends
    report_argument: str | None = None  # the parameter that takes a function, which shows the call's progress
    timed: bool = True  # whether `Limits.tool_seconds` applies

    # When it is offered to the model.
    when: Callable[[], bool] | None = None  # whether to offer it at this step
    examples: Sequence[Json] = ()  # worked examples, for a small model

    # When it is safe to run.
    gated: bool = False  # each call waits for a person's approval
    preview: Callable[..., str] | None = None  # from the call's arguments to what that person is shown
    private: bool = False  # it reads the user's own data
    shareable: bool = False  # it touches none of the user's data, so a share link may show its calls
    link_argument: str | None = None  # the parameter that takes a web address, by which data could leak
    query_argument: str | None = None  # the parameter whose words are sent to a search engine
    repeatable: bool = False  # it may be run again after a crash
    checkable: bool = False  # it writes nothing and needs no network, so `glassloop verify` may rerun it

    # How its results are shown and checked. The loop does not need these; docs/tools.md explains each.
    describe: Callable[[Any], Json] | None = None  # from a result to a `Description`, as plain data
    judge: Callable[[Any, str], str | None] | None = None  # compares a result with a formula in the answer
    show: Callable[[Json, list[str]], Json | None] | None = None  # draws a cited part of a document

    # How it takes and gives files.
    receive: Callable[[Path], Json | None] | None = None  # takes a file that is attached to a question
    receive_picture: Callable[[Path], Json | None] | None = None  # the same for a picture, to read its text
    download: Callable[[Json, str], bytes] | None = None  # from a call's arguments and a format to a file
    # Entered for each run, to give the tool that conversation's own files; see log/own_files.py.
    use_files: Callable[[Callable[[Path], Any]], AbstractContextManager[None]] | None = None

    @classmethod
    def of(cls, function: "Callable[..., Any] | Self", **options: Any) -> Self:
        """Make a tool from a function with type hints and a docstring, or change the options of a tool."""
        if isinstance(function, cls):
            return replace(function, **options) if options else function
        assert callable(function)
        unbound = getattr(function, "__func__", function)
        name = options.get("name", getattr(unbound, "__name__", repr(unbound)))
        if not NAME_PATTERN.fullmatch(name) or not hasattr(unbound, "__name__"):
            raise ValueError(f"{name} cannot be a tool. Use def, and an ASCII name of up to 64 characters.")
        declaration = declare(unbound, is_method=unbound is not function)
        tool = cls(name=name, function=function, **declaration._asdict())
        return replace(tool, **(traits_of(function) | options))

    @cached_property
    def schema(self) -> Json:
        """The parameters, after an extra `reasoning`, so that the model writes its reason first."""
        required = [name for name in self.parameters.get("required", []) if name != "reasoning"]
        return self.parameters | {
            "type": "object",
            "properties": {"reasoning": REASONING} | self.parameters.get("properties", {}),
            "required": ["reasoning", *required],
        }

    async def run(self, arguments: Json, report: Report = ignore_progress) -> Any:
        keywords = self.validate(arguments)
        stop = threading.Event()
        if self.stop_argument:
            keywords[self.stop_argument] = stop
        if self.report_argument:
            keywords[self.report_argument] = report
        try:
            return await call_without_blocking(self.function, **keywords)
        finally:
            stop.set()  # tells a function that was cancelled, or ran out of time, to give up

    def validate(self, arguments: Json) -> Json:
        """The keyword arguments for the function. A ValueError tells the model what to correct."""
        expected = self.parameters.get("properties", {})
        required = self.parameters.get("required", [])
        given = {}
        for name, value in arguments.items():
            if name == "reasoning" and name not in expected:
                continue
            if value is None and name not in required:  # models write null to leave an argument out
                continue
            given[name] = parse_json_string(value, expected.get(name))
        if not self.validator:
            return given
        try:
            valid = self.validator.model_validate(given)
        except ValidationError as error:
            errors = "; ".join(list_errors(error))
            names = [name if name in required else f"{name} (optional)" for name in expected]
            takes = ", ".join(names) or "no arguments"
            raise ValueError(f"Wrong arguments for {self.name}. {errors}. It takes: {takes}.") from None
        return {str(field.alias): getattr(valid, name) for name, field in self.validator.model_fields.items()}


def traits_of(function: Callable[..., Any]) -> Json:
    """The options that were put on a function by the `@traits` decorator of tools/traits.py."""
    options = dict(getattr(function, "traits", {}))
    for option in METHOD_OPTIONS:
        if isinstance(options.get(option), str) and inspect.ismethod(function):
            options[option] = getattr(function.__self__, options[option])
    return options


def list_errors(error: ValidationError) -> list[str]:
    """One line for each error, such as "count: Input should be a valid integer"."""
    lines = []
    for each in error.errors():
        field = ".".join(str(part) for part in each["loc"]) or "it"
        lines.append(f"{field}: {each['msg']}")
    return lines


def parse_json_string(value: Any, schema: Any) -> Any:
    """Models often send a list or an object as JSON inside a string. Read it, unless a string is allowed."""
    if not isinstance(value, str) or not isinstance(schema, dict):
        return value
    allowed: set[str] = set()
    for option in schema.get("anyOf", [schema]):
        types = "object" if "$ref" in option else option.get("type", [])
        allowed.update([types] if isinstance(types, str) else types)
    if "string" in allowed or not allowed & {"array", "object"}:
        return value
    try:
        parsed = from_json(value, allow_inf_nan=False)
    except ValueError:
        return value
    return parsed if isinstance(parsed, list | dict) else value


class Declaration(NamedTuple):
    """The fields of a `Tool` that come from its function's signature and docstring."""

    description: str
    parameters: Json
    validator: type[BaseModel]
    stop_argument: str | None
    report_argument: str | None


@cache  # the page makes its tools again for every request, and pydantic is slow to build a model
def declare(function: Callable[..., Any], is_method: bool) -> Declaration:
    docstring = docstring_parser.parse(inspect.getdoc(function) or "")
    explanations = {each.arg_name: " ".join((each.description or "").split()) for each in docstring.params}
    hints = get_type_hints(function, include_extras=True)
    parameters = list(inspect.signature(function).parameters.values())
    if is_method:
        parameters = parameters[1:]  # leave out `self`

    fields: Json = {}
    stop_argument = None
    report_argument = None
    for index, parameter in enumerate(parameters):
        hint = hints.get(parameter.name, Any)
        if hint in (threading.Event, threading.Event | None):
            stop_argument = parameter.name
        elif parameter.name == "report" and takes_function(hint):
            report_argument = parameter.name
        elif parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            # The real name is an alias, since pydantic keeps names such as `schema` and `_id` for itself.
            field_options: Json = {"alias": parameter.name}
            if parameter.name in explanations:
                field_options["description"] = explanations[parameter.name]
            default = ... if parameter.default is parameter.empty else parameter.default  # ... means required
            fields[f"field_{index}"] = (Annotated[hint, Field(**field_options)], default)

    config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
    validator = create_model(function.__name__, __config__=config, **fields)
    schema = validator.model_json_schema(schema_generator=ShortSchema)
    del schema["title"]

    separator = "\n\n" if docstring.blank_after_short_description else " "
    description = separator.join(filter(None, [docstring.short_description, docstring.long_description]))
    description = description or function.__name__.replace("_", " ")
    return Declaration(description, schema, validator, stop_argument, report_argument)


def takes_function(hint: Any) -> bool:
    """Whether a hint is a `Callable`, alone or with None. A model could not give such an argument."""
    options = get_args(hint) if get_origin(hint) in (Union, UnionType) else [hint]
    return any(get_origin(option) is Callable for option in options)


class ShortSchema(GenerateJsonSchema):
    """Leaves out titles and empty defaults, which tell the model nothing and cost tokens at every step."""

    def default_schema(self, schema: Any) -> Json:
        result = super().default_schema(schema)
        if result.get("default") in ("", None):
            result.pop("default", None)
        return result

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False
