"""Forks: a copy of a log up to some point, with one change. Running the loop on the copy does the rest."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import from_json

from .. import history
from ..agent import check_question
from ..events import (
    Approval,
    Call,
    Event,
    Header,
    Json,
    Origin,
    Reply,
    Request,
    Stopped,
    Summary,
    ToolResult,
    ToolStarted,
    UserMessage,
    now,
)
from ..log import Log, jsonl
from ..log.redaction import redact
from ..results.storing import make_result
from ..tool import Tool
from ..tool_calls import close_open_calls
from ..vendors import known_keys

COPIED = (
    "This conversation was copied while this call was running, so its result is only in the original. "
    "It was not run again."
)


def with_result(
    log: Log, call_id: str, output: Any, folder: Path | None = None, tools: Mapping[str, Tool] | None = None
) -> Log:
    """As if the call had returned `output`. Its tool, if it is among `tools`, describes that afresh."""
    reply, call = history.find_call(log.events, call_id)
    events = through_batch(log.events, reply)
    tool = (tools or {}).get(call.name)
    edited = make_result(call_id, output, tool.describe if tool else None, edited=True)
    edited = edited.model_copy(update={"scope": reply.scope, "seq": -1})
    # An edited result may still hold the private data that the call, or its specialist, read.
    starts = [
        start for start in history.of_type(ToolStarted, events) if call_id in (start.call_id, start.scope)
    ]
    kept = [start for start in starts if start.call_id == call_id][-1:]
    if kept and any(start.private for start in starts) and not kept[0].private:
        kept = [kept[0].model_copy(update={"private": True})]
    return copy(log, [*without_outcome(events, call_id), *kept, edited], folder)


def with_arguments(log: Log, call_id: str, arguments: Json, folder: Path | None = None) -> Log:
    """As if the model had passed `arguments`. The call is open again, so the loop will run it."""
    reply, call = history.find_call(log.events, call_id)
    reasoning = {name: value for name, value in call.arguments.items() if name == "reasoning"}
    edited = Call(id=call.id, name=call.name, arguments=reasoning | arguments, edited=True)
    calls = tuple(edited if other is call else other for other in reply.calls)
    # The vendor signed the old arguments, so its own parts cannot go back.
    changed = reply.model_copy(update={"calls": calls, "native": None})
    events = [changed if event is reply else event for event in through_batch(log.events, reply)]
    return copy(log, without_outcome(events, call_id), folder)


def with_question(log: Log, seq: int, text: str, folder: Path | None = None) -> Log:
    if not isinstance(question := event_at(log, seq), UserMessage) or question.scope:
        raise ValueError("Only a question of yours can be edited.")
    check_question(text)
    return copy(
        log,
        [*log.events[:seq], question.model_copy(update={"text": text, "edited": True, "at": now()})],
        folder,
    )


def before_step(log: Log, seq: int, folder: Path | None = None) -> Log:
    """Up to a request, so that another model can take that step."""
    if not isinstance(request := event_at(log, seq), Request):
        raise ValueError("Only a request to the model can be retried.")
    return copy(log, cut(log.events, request.scope, seq), folder)


def limit_at(log: Log, seq: int) -> Stopped | None:
    """If a request was for a last answer, the limit behind it. A retry of it should end there too."""
    request = event_at(log, seq)
    stops = [stop for stop in history.of_type(Stopped, log.events[seq:]) if stop.scope is None]
    is_last = isinstance(request, Request) and request.purpose == "wrap_up"
    return stops[0] if is_last and stops and stops[0].reason in ("steps", "tokens", "time") else None


def snapshot(log: Log) -> Log:
    """A conversation to export. If it is running, the copy says so, or it would pass for a crash."""
    still = Log(None, log.header, list(log.events))
    if (log.running or log.running_elsewhere()) and not history.of_type(Stopped, still.scoped(None)[-1:]):
        close_open_calls(still, COPIED, if_started=COPIED)
        still.append(Stopped(reason="cancelled", detail="This copy was made while the run was still going."))
    return still


def event_at(log: Log, seq: int) -> Event | None:
    return log.events[seq] if 0 <= seq < len(log.events) else None


def through_batch(events: Sequence[Event], reply: Reply) -> list[Event]:
    """The events to the end of a reply's batch of calls."""
    later = [event for event in events[reply.seq + 1 :] if event.scope == reply.scope]
    next_move = (event.seq for event in later if isinstance(event, Request | UserMessage | Summary))
    return cut(events, reply.scope, next(next_move, len(events)))


def cut(events: Sequence[Event], scope: str | None, end: int) -> list[Event]:
    """End one scope before `end`. A specialist's siblings keep their work, and its own call opens again."""
    if scope is None:
        kept = list(events[:end])
        while kept and isinstance(kept[-1], Stopped):
            kept.pop()
        return kept
    delegation, _ = history.find_call(events, scope)
    return [
        event
        for event in through_batch(events, delegation)
        if not (event.scope == scope and event.seq >= end)
        and not (isinstance(event, ToolResult) and event.call_id == scope)
    ]


def without_outcome(events: Sequence[Event], call_id: str) -> list[Event]:
    """Forget that a call ran, and all that its specialist did."""

    def is_outcome(event: Event) -> bool:
        return isinstance(event, Approval | ToolStarted | ToolResult) and event.call_id == call_id

    return [event for event in events if event.scope != call_id and not is_outcome(event)]


def copy(parent: Log, events: Sequence[Event], folder: Path | None) -> Log:
    # An approval was given for the parent's run. In the fork, a call that has yet to run asks again.
    answered = {result.call_id for result in history.of_type(ToolResult, events)}
    events = [event for event in events if not isinstance(event, Approval) or event.call_id in answered]
    if parent.running or parent.running_elsewhere():  # a call in flight is the parent's, and was not cut off
        starts = {s.call_id: s for s in history.of_type(ToolStarted, events) if s.call_id not in answered}
        events += [
            ToolResult(call_id=s.call_id, status="interrupted", output=COPIED, scope=s.scope, seq=-1)
            for s in starts.values()
            if not s.repeatable
        ]
    shared = 0
    while shared < min(len(events), len(parent.events)) and events[shared] is parent.events[shared]:
        shared += 1
    renumbered = {event.seq: seq for seq, event in enumerate(events)}

    def renumber(seq: int, event: Event) -> Event:
        moved = {"keep_from": renumbered.get(event.keep_from, 0)} if isinstance(event, Summary) else {}
        return event.model_copy(update={"seq": seq, **moved})

    header = Header(parent=Origin(id=parent.id, seq=shared))
    text = jsonl.dump([header, *(renumber(seq, event) for seq, event in enumerate(events))])
    # An edit is stored as any event is: with keys hidden, and as a restart would read it.
    return Log.create(folder, *jsonl.parse(redact(text, known_keys()).encode()))


def read_arguments(text: str) -> Json:
    """Arguments as a person typed them."""
    try:
        return TypeAdapter(Json).validate_json(text)
    except ValidationError as error:
        raise ValueError(f"The arguments must be one JSON object. {error.errors()[0]['msg']}.") from None


def read_result(log: Log, call_id: str, text: str) -> Any:
    """A result as a person typed it. One that was JSON stays JSON, unless they replaced it with words."""
    old = [result.output for result in history.of_type(ToolResult, log.events) if result.call_id == call_id]
    if not old or isinstance(old[-1], str):
        return text
    try:
        return from_json(text, allow_inf_nan=False)
    except ValueError as error:
        if text.lstrip().startswith(("{", "[")):
            raise ValueError(f"The result is not valid JSON: {error}.") from None
        return text
