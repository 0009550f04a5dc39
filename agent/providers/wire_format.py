"""Small conversions to and from the JSON of requests and replies, which several providers need."""

import re
from typing import Any

from pydantic_core import from_json

from ..events import Call, Json

# What the model is shown as its own turn, where a vendor needs one between results and a new question.
INTERRUPTED_TEXT = "[The work was interrupted here.]"
MAX_NAME_CHARS = 64
MAX_QUOTED_ARGUMENT_CHARS = 200
# A character that some vendor refuses in a tool's name, such as the "." in "multi_tool_use.parallel".
INVALID_NAME_CHARACTER_PATTERN = re.compile(r"[^A-Za-z0-9_-]|^[0-9-]")


def without_none(**fields: Any) -> Json:
    """Return the fields whose value is not None."""
    return {name: value for name, value in fields.items() if value is not None}


def split_data_uri(uri: str) -> tuple[str, str]:
    """Split "data:image/png;base64,AAAA" into "image/png" and "AAAA"."""
    prefix, _, data = uri.partition(";base64,")
    return prefix.removeprefix("data:"), data


def safe_call_name(call: Call) -> str:
    """Return the call's tool name in a form that every vendor accepts.

    A model can invent any name, and one that a vendor refuses would fail every later request.
    """
    return INVALID_NAME_CHARACTER_PATTERN.sub("_", call.name)[:MAX_NAME_CHARS] or "unnamed"


def parse_call(name: str, arguments: str, vendor_id: str | None, was_cut_off: bool) -> Call:
    """Make a call from arguments that came as JSON text. If they are invalid, the call has a `problem`."""
    text = arguments
    # Empty text means no arguments, unless the reply was cut off before they began.
    if not text.strip() and not was_cut_off:
        text = "{}"
    try:
        return Call(name=name, arguments=from_json(text.encode(), allow_inf_nan=False), vendor_id=vendor_id)
    except ValueError:
        quoted = arguments[:MAX_QUOTED_ARGUMENT_CHARS]
        problem = f"The arguments were cut off or are not a JSON object: {quoted}. Make the call again."
        return Call(name=name, vendor_id=vendor_id, problem=problem)
