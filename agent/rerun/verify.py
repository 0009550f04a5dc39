"""Running a conversation's calls again, with no model, to see which results still hold."""

from collections.abc import Mapping
from typing import Any, Literal

from .. import history
from ..events import Call, Record, Reply, ToolResult
from ..log import Log
from ..log.redaction import redact
from ..results.reading import description_of
from ..results.storing import with_description
from ..splice import common_prefix_length
from ..tool import Tool
from ..tool_calls import execute
from ..vendors import known_keys

Verdict = Literal["holds", "differs", "skipped"]


class Verification(Record):
    call_id: str
    tool: str
    verdict: Verdict
    detail: str = ""


async def verify(log: Log, tools: Mapping[str, Tool], seconds: float = 60) -> list[Verification]:
    calls = {call.id: call for reply in history.of_type(Reply, log.events) for call in reply.calls}
    checks = []
    for result in history.of_type(ToolResult, log.events):
        call = calls[result.call_id]
        verdict, detail = await recheck(call, result, tools.get(call.name), seconds)
        checks.append(Verification(call_id=call.id, tool=call.name, verdict=verdict, detail=detail))
    return checks


async def recheck(call: Call, recorded: ToolResult, tool: Tool | None, seconds: float) -> tuple[Verdict, str]:
    if recorded.status != "ok":
        return "skipped", f"It gave no result ({recorded.status})."
    if not tool or not tool.checkable:
        return "skipped", "It is not known to be free of effects and of the network."
    if isinstance(recorded.output, dict) and "now" in recorded.output:
        return "skipped", "It depended on the moment at which it ran."
    outcome = await execute(tool, call, seconds)
    again = ToolResult.model_validate_json(redact(outcome.model_dump_json(), known_keys()))
    if again.status != "ok":  # whoever was sent a run may well lack its files
        return "skipped" if tool.private else "differs", f"It now fails: {again.text[:300]}"
    if recorded.description is None:  # format 1's tools had other fields, so the evidence alone is compared
        recorded = with_description(recorded, tool.describe)
    elif change := difference(recorded.output, again.output):
        return "differs", change + " A person edited it." * recorded.edited
    then, now = (
        [[source.text, source.rows] for source in description_of(call, result).sources]
        for result in (recorded, again)
    )
    return ("differs", change) if (change := difference(then, now)) else ("holds", "")


def difference(then: Any, now: Any, place: str = "") -> str:
    """The first place where two values part."""
    if then == now:
        return ""
    if isinstance(then, dict) and isinstance(now, dict):
        key = next(key for key in [*then, *now] if then.get(key, ...) != now.get(key, ...))
        return difference(then.get(key), now.get(key), key) or f"Only one has {key}."
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return next(difference(a, b, place) for a, b in zip(then, now, strict=True) if a != b)
    start = max(common_prefix_length(list(str(then)), list(str(now))) - 40, 0)
    was, found = ("…" * bool(start) + str(value)[start : start + 120] for value in (then, now))
    return f"{f'In {place}, the' if place else 'The'} log has {was!r}, but it is now {found!r}."
