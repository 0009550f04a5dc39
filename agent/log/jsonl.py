"""The log's file format: UTF-8 JSON Lines, with a header and then one event a line."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from .. import splice
from ..events import Approval, Event, Header, Json, Reply, Request, ToolResult, ToolStarted, UserMessage
from .migration import migrate

Parsed = TypeVar("Parsed")
EVENT: TypeAdapter[Event] = TypeAdapter(Event)
HEADER = TypeAdapter(Header)


class BadLog(ValueError):
    """A file is not a whole conversation. The message names the line."""


def dump(records: Iterable[Header | Event]) -> str:
    return "".join(to_line(record) + "\n" for record in records)


def to_line(record: Header | Event) -> str:
    try:
        return record.model_dump_json()
    except ValueError:
        # A model or a terminal can produce half of a surrogate pair, which UTF-8 cannot hold.
        text = json.dumps(record.model_dump(), ensure_ascii=False, default=str)
        return text.encode(errors="replace").decode()


def parse(data: bytes) -> tuple[Header, list[Event]]:
    """Read a log, in the current format. A last line that a crash cut short is left out."""
    try:
        text = without_torn_line(data).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise BadLog("This is not a glassloop conversation: it is not UTF-8 text.") from None
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if not lines:
        raise BadLog("This is not a glassloop conversation: it has no header line.")
    header = read_line(HEADER, *lines[0])
    if not {"type", "format", "id"} <= header.model_fields_set:
        raise BadLog("This is not a glassloop conversation: its first line is not a header.")
    events = [read_line(EVENT, number, line) for number, line in lines[1:]]
    check_calls(events)
    check_requests(events)
    return migrate(header, events)


def without_torn_line(data: bytes) -> bytes:
    """Drop what follows the last newline, unless it is whole JSON that lacks only its newline."""
    whole_lines, newline, last_line = data.rpartition(b"\n")
    return data if is_json(last_line) else whole_lines + newline


def is_json(line: str | bytes) -> bool:
    try:
        json.loads(line)
    except (ValueError, RecursionError):
        return False
    return True


def read_line(adapter: TypeAdapter[Parsed], number: int, line: str) -> Parsed:
    try:
        return adapter.validate_json(line)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        field = ".".join(map(str, first["loc"])) or "the line"
        raise BadLog(f"Line {number} is not in log format 1 or 2 ({field}: {first['msg'][:200]}).") from None


def check_calls(events: Sequence[Event]) -> None:
    """Check that events are in order, and refer only to calls that were made. All readers rely on this."""
    scope_of_call: dict[str, str | None] = {}
    unanswered: defaultdict[str | None, set[str]] = defaultdict(set)
    for seq, event in enumerate(events):
        if event.seq != seq:
            raise BadLog(f"Event {seq} is numbered {event.seq}: a line is missing or repeated.")
        if event.scope is not None:
            is_main_agents_call = event.scope in scope_of_call and scope_of_call[event.scope] is None
            if not is_main_agents_call:
                raise BadLog(f"Event {seq} belongs to a call that the agent did not make.")
        if isinstance(event, UserMessage | Request | Reply) and unanswered[event.scope]:
            raise BadLog(f"Event {seq} moves on from a call that has no result.")
        if isinstance(event, UserMessage):
            if any(reading.result.call_id != reading.call.id for reading in event.readings):
                raise BadLog(f"Event {seq} has an attachment whose text belongs to another call.")
        elif isinstance(event, Reply):
            for call in event.calls:
                if call.id in scope_of_call:
                    raise BadLog(f"Event {seq} uses a call id for the second time.")
                scope_of_call[call.id] = event.scope
                unanswered[event.scope].add(call.id)
        elif isinstance(event, Approval | ToolStarted | ToolResult):
            if event.call_id not in scope_of_call or scope_of_call[event.call_id] != event.scope:
                raise BadLog(f"Event {seq} names a call that no earlier reply made.")
            if isinstance(event, ToolResult):
                unanswered[event.scope].discard(event.call_id)


def check_requests(events: Sequence[Event]) -> None:
    """Check that each request's body can be rebuilt from the one before it."""
    bodies: dict[str | None, Json] = {}
    for event in events:
        if isinstance(event, Request):
            try:
                bodies[event.scope] = splice.apply(bodies.get(event.scope, {}), event.splice)
            except (KeyError, TypeError):
                raise BadLog(f"Event {event.seq} changes a request that is not in the log.") from None
