"""`glassloop verify`: running a conversation's calls again, with no model, to see which results hold."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Literal

from .. import history
from ..events import Call, Event, Record, ToolResult, UserMessage
from ..log import Log
from ..log.attachments import files_added_by
from ..log.redaction import redact
from ..providers.vendors import known_keys
from ..results.reading import description_of
from ..results.storing import with_description
from ..splice import common_prefix_length
from ..tool import Tool
from ..tool_calls import execute

Finding = Literal["holds", "differs", "skipped"]
MakeTools = Callable[[Sequence[Event]], Mapping[str, Tool]]  # the tools of a conversation with these events
MAX_ERROR_CHARS = 300
EXCERPT_CHARS = 120
CHARS_BEFORE_DIFFERENCE = 40


class Verification(Record):
    call_id: str
    tool: str
    verdict: Finding
    detail: str = ""


async def verify(log: Log, make_tools: MakeTools, seconds: float = 60) -> list[Verification]:
    """Run each call again, on the files that the conversation had when the call was made."""
    verifications = []
    tools = make_tools([])
    for event in list(log.events):
        if files_added_by(event):
            tools = make_tools(log.events[: event.seq + 1])
        finished = []
        if isinstance(event, UserMessage):
            finished = history.finished_calls([event])  # the readings of short attachments
        elif isinstance(event, ToolResult):
            _, call = history.find_call(log.events, event.call_id)
            finished = [(call, event)]
        for call, result in finished:
            verdict, detail = await verify_call(call, result, tools.get(call.name), seconds)
            verifications.append(
                Verification(call_id=call.id, tool=call.name, verdict=verdict, detail=detail)
            )
    return verifications


def nothing_checked(verifications: Sequence[Verification]) -> str:
    """If no result was compared, a sentence that says so and why. Otherwise it is empty."""
    if not verifications:
        return "Nothing was checked: no tool gave a result in this conversation."
    if all(verification.verdict == "skipped" for verification in verifications):
        return "Nothing was checked: no call could be run again."
    return ""


async def verify_call(
    call: Call, recorded: ToolResult, tool: Tool | None, seconds: float
) -> tuple[Finding, str]:
    if recorded.status != "ok":
        return "skipped", f"It gave no result ({recorded.status})."
    if not tool or not tool.checkable:
        return "skipped", "It is not known to be free of effects and of the network."
    # The tool may have changed since the log was written, so it describes the recorded result again.
    redescribed = with_description(recorded, tool.describe)
    if description_of(call, redescribed).depends_on_time:
        return "skipped", "It depended on the moment at which it ran."

    fresh = await run_again(call, tool, seconds)
    if fresh.status != "ok":
        detail = f"It now fails: {fresh.text[:MAX_ERROR_CHARS]}"
        if tool.private:  # whoever was sent the conversation may not have its files
            return "skipped", detail
        return "differs", detail

    change = first_difference(*common_fields(recorded.output, fresh.output))
    if not change and evidence_of(call, recorded):  # no receipt can rest on a result that offers none
        change = first_difference(evidence_of(call, redescribed), evidence_of(call, fresh))
        change = change or unfounded_evidence(call, recorded, redescribed)
    if not change:
        return "holds", ""
    if recorded.edited:
        change += " A person edited it."
    return "differs", change


async def gives_same_rows(call: Call, recorded: ToolResult, tool: Tool, seconds: float) -> bool:
    """Whether a call still gives the tables that were shown. A ValueError says why it now fails."""
    fresh = await run_again(call, tool, seconds)
    if fresh.status != "ok":
        raise ValueError(fresh.text)
    return tables_shown(call, fresh) == tables_shown(call, recorded)


async def run_again(call: Call, tool: Tool, seconds: float) -> ToolResult:
    """A call's result now, in the form in which a log would store it."""
    outcome = await execute(tool, call, seconds)
    return ToolResult.model_validate_json(redact(outcome.model_dump_json(), known_keys()))


def tables_shown(call: Call, result: ToolResult) -> list[Any]:
    blocks = description_of(call, result).blocks
    return [[block.columns, block.rows, block.row_count] for block in blocks if block.type == "table"]


def common_fields(old: Any, new: Any) -> tuple[Any, Any]:
    """Two outputs without the fields that only one has, as a new version of a tool may add or drop some."""
    if not isinstance(old, dict) or not isinstance(new, dict):
        return old, new
    names = [name for name in old if name in new]
    return {name: old[name] for name in names}, {name: new[name] for name in names}


def evidence_of(call: Call, result: ToolResult) -> list[Any]:
    return [[source.text, source.rows] for source in description_of(call, result).sources]


def unfounded_evidence(call: Call, recorded: ToolResult, redescribed: ToolResult) -> str:
    """Receipts rest on the stored description, so it must offer no value that the result does not have."""
    founded = set(values_in([recorded.output, evidence_of(call, redescribed)]))
    for value in values_in(evidence_of(call, recorded)):
        if value not in founded:
            return f"The log offers {excerpt(str(value), 0)!r} as evidence, but the result does not have it."
    return ""


def values_in(data: Any) -> Iterator[Any]:
    """Each text and number in JSON data."""
    if isinstance(data, dict):
        yield from values_in(list(data.values()))
    elif isinstance(data, list):
        for item in data:
            yield from values_in(item)
    elif data not in (None, ""):
        yield data


def first_difference(old: Any, new: Any, field: str = "") -> str:
    """A sentence about the first place where two JSON values differ, or "" if they are equal."""
    if old == new:
        return ""
    if isinstance(old, dict) and isinstance(new, dict):
        for name in old | new:
            if name not in old or name not in new:
                return f"Only one has {name}."
            if old[name] != new[name]:
                return first_difference(old[name], new[name], name)
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        index = common_prefix_length(old, new)
        return first_difference(old[index], new[index], field)
    start = max(common_prefix_length(str(old), str(new)) - CHARS_BEFORE_DIFFERENCE, 0)
    opening = f"In {field}, the" if field else "The"
    return f"{opening} log has {excerpt(str(old), start)!r}, but it is now {excerpt(str(new), start)!r}."


def excerpt(text: str, start: int) -> str:
    part = text[start : start + EXCERPT_CHARS]
    return f"…{part}" if start else part
