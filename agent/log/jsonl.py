"""The log's file format: a header, then one event a line."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from ..events import Approval, Event, Header, Reply, Request, ToolResult, ToolStarted, UserMessage
from ..splice import apply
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
    except ValueError:  # half a surrogate pair, which a model or a terminal can produce, has no UTF-8 form
        text = json.dumps(record.model_dump(), ensure_ascii=False, default=str)
        return text.encode(errors="replace").decode()


def parse(data: bytes) -> tuple[Header, list[Event]]:
    """Read a log. A last line that a crash tore is left out; any other flaw is an error."""
    lines = data.decode(json.detect_encoding(data), errors="replace").split("\n")
    if not is_json(lines[-1]):
        lines.pop()
    numbered = [(number, line) for number, line in enumerate(lines, 1) if line.strip()]
    if not numbered:
        raise BadLog("This is not a glassloop conversation: it has no header line.")
    header = read_line(HEADER, *numbered[0])
    if not {"type", "format", "id"} <= header.model_fields_set:
        raise BadLog("This is not a glassloop conversation: its first line is not a header.")
    events = [read_line(EVENT, number, line) for number, line in numbered[1:]]
    check_references(events)
    return migrate(header, events)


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


def check_references(events: Sequence[Event]) -> None:
    """Everything that reads a log relies on these, so they are checked once, here."""
    scope_of: dict[str, str | None] = {}
    unanswered: defaultdict[str | None, set[str]] = defaultdict(set)
    bodies: dict[str | None, dict[str, Any]] = {}
    for seq, event in enumerate(events):
        if event.seq != seq:
            raise BadLog(f"Event {seq} is numbered {event.seq}: a line is missing or repeated.")
        if event.scope is not None and scope_of.get(event.scope, "unknown") is not None:
            raise BadLog(f"Event {seq} belongs to a call that the agent did not make.")
        if isinstance(event, UserMessage | Request | Reply) and unanswered[event.scope]:
            raise BadLog(f"Event {seq} moves on from a call that has no result.")
        match event:
            case Reply():
                unanswered[event.scope] = {call.id for call in event.calls}
                for call in event.calls:
                    if call.id in scope_of:
                        raise BadLog(f"Event {seq} uses a call id for the second time.")
                    scope_of[call.id] = event.scope
            case Approval() | ToolStarted() | ToolResult():
                if event.call_id not in scope_of or scope_of[event.call_id] != event.scope:
                    raise BadLog(f"Event {seq} names a call that no earlier reply made.")
                if isinstance(event, ToolResult):
                    unanswered[event.scope].discard(event.call_id)
            case Request():
                try:
                    bodies[event.scope] = apply(bodies.get(event.scope, {}), event.splice)
                except (KeyError, TypeError):
                    raise BadLog(f"Event {seq} changes a request that is not in the log.") from None
