"""Running a tool so that, whatever it does, the outcome is a result that can be stored and sent."""

import asyncio
from typing import Any

from .describing import Describe, with_description
from .events import Call, Stopped, ToolResult
from .log import Unsaved
from .threads import call_anywhere, is_stopping
from .tool import Tool
from .values import shortened, storable

LONGEST_RESULT = 1_000_000


async def execute(tool: Tool, call: Call, seconds: float) -> ToolResult | Stopped:
    """A `Stopped` comes from a specialist who is waiting for a person."""
    try:
        async with asyncio.timeout(seconds if tool.timed else None) as limit:
            output = await tool.run(call.arguments)
    except Unsaved:
        raise
    except (Exception, SystemExit, asyncio.CancelledError) as error:
        if is_stopping():
            raise asyncio.CancelledError from None  # the run is stopping, whatever the tool made of that
        if limit.expired():
            return failure(call, f"{tool.name} timed out after {seconds:g} seconds. Ask it for less.")
        return failure(call, explain(error))
    if isinstance(output, Stopped):
        return output
    if is_slight(output):
        return as_result(call.id, output, tool.describe)
    result: ToolResult = await call_anywhere(as_result, call.id, output, tool.describe)
    return result


def is_slight(value: Any, depth: int = 2) -> bool:
    """A table or a figure would hold up the event loop, but most results are not worth a thread."""
    if isinstance(value, dict | list) and depth and len(value) < 20:
        return all(is_slight(item, depth - 1) for item in (value.values() if type(value) is dict else value))
    return isinstance(value, str | float | int | None)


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


def failure(call: Call, why: str) -> ToolResult:
    return ToolResult(call_id=call.id, status="error", output=why[:LONGEST_RESULT])


def explain(error: BaseException) -> str:
    """A ValueError is a refusal, written for the model. Anything else needs its type to make sense."""
    return str(error) if type(error) is ValueError and str(error) else f"{type(error).__name__}: {error}"
