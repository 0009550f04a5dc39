"""Running a tool so that, whatever it does, the outcome is a result that can be stored and sent."""

from typing import Any

from ..events import ToolResult
from .describing import Describe, with_description
from .to_json import shortened, storable

LONGEST_RESULT = 1_000_000


def as_result(call_id: str, value: Any, describe: Describe | None, edited: bool = False) -> ToolResult:
    output, display = storable(value)
    if isinstance(output, dict) and isinstance(output.get("_display"), dict):
        display |= output.pop("_display")
    result = ToolResult(call_id=call_id, status="ok", output=output, display=display or None, edited=edited)
    if (length := len(result.text)) > LONGEST_RESULT:
        cut = f"\n[The result had {length:,} characters; only the first {LONGEST_RESULT:,} are kept.]"
        start = shortened(output, LONGEST_RESULT)
        kept = {"output": start + cut} if isinstance(start, str) else {"output": start, "cut": cut}
        result = ToolResult.model_validate(result.model_dump(exclude={"output"}) | kept)
    return with_description(result, describe)
