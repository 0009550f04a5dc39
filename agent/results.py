"""Running a tool so that, whatever it does, the outcome is a result that can be stored and sent."""

import asyncio
from contextlib import suppress
from typing import Any

from pydantic_core import from_json, to_json

from .events import Call, Stopped, ToolResult
from .log import Unsaved
from .tool import Tool

LONGEST_RESULT = 1_000_000


async def execute(tool: Tool, call: Call, seconds: float) -> ToolResult | Stopped:
    """A `Stopped` comes from a specialist who is waiting for a person."""
    try:
        async with asyncio.timeout(seconds if tool.timed else None) as limit:
            output = await tool.run(call.arguments)
    except Unsaved:
        raise
    except (Exception, SystemExit, asyncio.CancelledError) as error:
        if (task := asyncio.current_task()) and task.cancelling():
            raise asyncio.CancelledError from None  # the run is stopping, whatever the tool made of that
        if limit.expired():
            return failure(call, f"{tool.name} timed out after {seconds:g} seconds. Ask it for less.")
        return failure(call, explain(error))
    if isinstance(output, Stopped):
        return output
    output, display = storable(output), None
    if isinstance(output, dict) and isinstance(output.get("_display"), dict):
        display = output.pop("_display")
    result = ToolResult(call_id=call.id, status="ok", output=output, display=display)
    if len(result.text) > LONGEST_RESULT:
        note = (
            f"\n[The result had {len(result.text):,} characters; only the first {LONGEST_RESULT:,} are kept.]"
        )
        return ToolResult(call_id=call.id, status="ok", output=result.text[:LONGEST_RESULT] + note)
    return result


def failure(call: Call, why: str) -> ToolResult:
    return ToolResult(call_id=call.id, status="error", output=why[:LONGEST_RESULT])


def explain(error: BaseException) -> str:
    """A ValueError is a refusal, written for the model. Anything else needs its type to make sense."""
    return str(error) if type(error) is ValueError and str(error) else f"{type(error).__name__}: {error}"


def storable(value: Any) -> Any:
    """The value as plain JSON data. What JSON cannot hold is described in words."""
    if isinstance(value, str):
        return value
    if isinstance(value, bytes | bytearray):
        return f"[{len(value):,} bytes of binary data]"
    with suppress(Exception):
        text = to_json(value, inf_nan_mode="strings", bytes_mode="base64", fallback=str)
        with suppress(ValueError):
            return from_json(b"[[%s]]" % text)[0][0]  # as deep as it will lie in a line of the log
        return text.decode()  # nested too deeply, or a number too long, to be read back
    with suppress(Exception):
        return repr(value)
    return f"[a value of type {type(value).__name__} that cannot be written down]"
