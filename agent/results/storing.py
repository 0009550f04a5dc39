"""Turning a tool's return value into a `ToolResult`: JSON of a bounded size, with its description."""

from collections.abc import Callable
from typing import Any

from pydantic import ValidationError

from ..events import Json, StoredFile, ToolResult
from .description import Description
from .pictures import UnreadablePicture, prepare_data_uri
from .pointers import insert_pointers, resolve_pointers
from .reading import pictures_for_model, pointer_targets
from .to_json import replace_strings, to_plain_data, truncate

Describe = Callable[[Any], Json]
MAX_RESULT_CHARS = 1_000_000


def make_result(call_id: str, value: Any, describe: Describe | None, edited: bool = False) -> ToolResult:
    """The event for a call that returned `value`. `edited` means that a person typed the value."""
    files: tuple[StoredFile, ...] = ()
    # Only an object of this class counts, so no text from a model or from a server can name a file.
    if isinstance(value, dict) and isinstance(value.get("_stored"), StoredFile):
        value = dict(value)
        files = (value.pop("_stored"),)
    output, display = to_plain_data(value)
    if isinstance(output, dict) and isinstance(output.get("_display"), dict):
        display |= output.pop("_display")
    result = ToolResult(call_id=call_id, status="ok", output=output, display=display or None, edited=edited)
    result = result.model_copy(update={"files": files})
    result = within_size_limit(result)
    result = with_description(result, describe)
    return with_prepared_pictures(result)


def error_result(call_id: str, why: str) -> ToolResult:
    return ToolResult(call_id=call_id, status="error", output=why[:MAX_RESULT_CHARS])


def explain_error(error: BaseException) -> str:
    """A tool's ValueError is written for the model. Any other exception needs its type to make sense."""
    if type(error) is ValueError and str(error):
        return str(error)
    return f"{type(error).__name__}: {error}"


def within_size_limit(result: ToolResult) -> ToolResult:
    length = len(result.text)
    if length <= MAX_RESULT_CHARS:
        return result
    notice = f"\n[The result had {length:,} characters; only the first {MAX_RESULT_CHARS:,} are kept.]"
    start = truncate(result.output, MAX_RESULT_CHARS)
    if isinstance(start, str):
        return result.model_copy(update={"output": start + notice})
    return result.model_copy(update={"output": start, "cut": notice})


def with_description(result: ToolResult, describe: Describe | None) -> ToolResult:
    """Add what the tool says about its result. If `describe` fails, the result still stands."""
    try:
        description = run_describe(describe, result) if describe else {}
    except Exception as error:
        description = {"badge": {"text": f"not described: {explain_flaw(error)}", "tone": "warn"}}
    if result.edited:
        # Nothing has checked what a person typed, and it may well have a shape that `describe` fails on.
        description.pop("badge", None)
    return result.model_copy(update={"description": description})


def run_describe(describe: Describe, result: ToolResult) -> Json:
    """The tool's description of a result, as it is stored. Raises if it is not a valid `Description`."""
    value = result.output
    if isinstance(value, dict) and result.display is not None:
        value = value | {"_display": result.display}
    targets = pointer_targets(result)
    description: Json = to_plain_data(insert_pointers(describe(value), targets))[0]
    Description.model_validate(resolve_pointers(description, targets))
    return description


def explain_flaw(error: Exception) -> str:
    if not isinstance(error, ValidationError):
        return repr(error)[:200]
    first = error.errors()[0]
    field = ".".join(map(str, first["loc"]))
    return f"{field}: {first['msg']}"


def with_prepared_pictures(result: ToolResult) -> ToolResult:
    """Prepare the pictures that go to the model, so that a tool can hand them over as it found them."""
    try:
        prepared = {uri: prepare_data_uri(uri) for uri in pictures_for_model(result)}
    except UnreadablePicture as cause:
        raise ValueError(f"The picture {cause}") from None
    if not prepared:
        return result

    def swap(text: str) -> str:
        return prepared.get(text, text)

    changes = {name: replace_strings(getattr(result, name), swap) for name in ("display", "description")}
    return result.model_copy(update=changes)
