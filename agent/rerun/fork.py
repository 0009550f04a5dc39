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
    StoredFile,
    Summary,
    ToolResult,
    ToolStarted,
    UserMessage,
    now,
)
from ..log import Log, jsonl
from ..log.redaction import redact
from ..providers.vendors import known_keys
from ..results.labels import labels_by_call
from ..results.storing import make_result
from ..tool import Tool
from ..tool_calls import close_open_calls

COPIED = (
    "This conversation was copied while this call was running, so its result is only in the original. "
    "It was not run again."
)
UNNUMBERED = -1  # the `seq` of a new event, until `copy` numbers them all


def with_result(
    log: Log, call_id: str, output: Any, folder: Path | None = None, tools: Mapping[str, Tool] | None = None
) -> Log:
    """A fork in which the call returned `output`. Its tool describes that, if the tool is among `tools`."""
    reply, call = history.find_call(log.events, call_id)
    events = events_through_results(log.events, reply)
    tool = tools.get(call.name) if tools else None
    result = make_result(call_id, output, tool.describe if tool else None, edited=True)

    kept = without_outcome(events, call_id)
    starts = history.of_type(ToolStarted, events)
    own_starts = [start for start in starts if start.call_id == call_id]
    if own_starts:
        # An edited result may still hold private data that the call, or its specialist, read.
        private = any(start.private for start in starts if call_id in (start.call_id, start.scope))
        start = own_starts[-1]
        kept.append(start if start.private == private else start.model_copy(update={"private": private}))
    # An edit changes what the model is told. It does not undo what the call, or its specialist, wrote.
    files: list[StoredFile] = []
    for earlier in history.of_type(ToolResult, events):
        if call_id in (earlier.call_id, earlier.scope):
            files += earlier.files
    kept.append(result.model_copy(update={"scope": reply.scope, "seq": UNNUMBERED, "files": tuple(files)}))
    return copy(log, kept, folder)


def with_arguments(log: Log, call_id: str, arguments: Json, folder: Path | None = None) -> Log:
    """A fork in which the model passed `arguments`. The call is open again, so the loop will run it."""
    reply, call = history.find_call(log.events, call_id)
    if "reasoning" in call.arguments:
        arguments = {"reasoning": call.arguments["reasoning"]} | arguments
    new_call = Call(id=call.id, name=call.name, arguments=arguments, edited=True)
    calls = tuple(new_call if other is call else other for other in reply.calls)
    # The reply in the vendor's own format has the old arguments, and is signed, so it cannot be sent back.
    new_reply = reply.model_copy(update={"calls": calls, "native": None})
    events = [new_reply if event is reply else event for event in events_through_results(log.events, reply)]
    return copy(log, without_outcome(events, call_id), folder)


def with_question(log: Log, seq: int, text: str, folder: Path | None = None) -> Log:
    """A fork in which the question numbered `seq` was `text`."""
    question = event_at(log, seq)
    if not isinstance(question, UserMessage) or question.scope:
        raise ValueError("Only a question of yours can be edited.")
    check_question(text)
    new_question = question.model_copy(update={"text": text, "edited": True, "at": now()})
    return copy(log, [*log.events[:seq], new_question], folder)


def before_step(log: Log, seq: int, folder: Path | None = None) -> Log:
    """A fork that ends before the request numbered `seq`, so that another model can take that step."""
    request = event_at(log, seq)
    if not isinstance(request, Request):
        raise ValueError("Only a request to the model can be retried.")
    return copy(log, events_before(log.events, request.scope, seq), folder)


def limit_at(log: Log, seq: int) -> Stopped | None:
    """If the request numbered `seq` asked for the best answer at a limit, the stop at that limit."""
    request = event_at(log, seq)
    if not isinstance(request, Request) or request.purpose != "wrap_up":
        return None
    stops = [stop for stop in history.of_type(Stopped, log.events[seq:]) if stop.scope is None]
    if stops and stops[0].reason in ("steps", "tokens", "time"):
        return stops[0]
    return None


def snapshot(log: Log) -> Log:
    """A copy to export. If the run is still going, the copy says so, since it would look like a crash."""
    exported = Log(None, log.header, list(log.events))
    has_ending = bool(history.of_type(Stopped, exported.scoped(None)[-1:]))
    if is_running(log) and not has_ending:
        close_open_calls(exported, COPIED, if_started=COPIED)
        detail = "This copy was made while the run was still going."
        exported.append(Stopped(reason="cancelled", detail=detail))
    return exported


def copy(parent: Log, events: Sequence[Event], folder: Path | None) -> Log:
    """A new log of `events`, which names `parent` as its origin."""
    answered = {result.call_id for result in history.of_type(ToolResult, events)}
    # An approval was given for the parent's run. In the fork, a call that has yet to run must ask again.
    kept = [event for event in events if not isinstance(event, Approval) or event.call_id in answered]
    if is_running(parent):
        # A call that is running in the parent must not have its effect a second time.
        starts = {start.call_id: start for start in history.of_type(ToolStarted, kept)}
        for call_id, start in starts.items():
            if call_id not in answered and not start.repeatable:
                result = ToolResult(call_id=call_id, status="interrupted", output=COPIED)
                kept.append(result.model_copy(update={"scope": start.scope, "seq": UNNUMBERED}))

    kept = with_parents_labels(parent, kept)
    shared = 0
    while shared < min(len(kept), len(parent.events)) and kept[shared] is parent.events[shared]:
        shared += 1
    header = Header(parent=Origin(id=parent.id, seq=shared))
    # An edit is stored as any event is: with keys hidden, and read back as it would be after a restart.
    text = redact(jsonl.dump([header, *renumber(kept)]), known_keys())
    return Log.create(folder, *jsonl.parse(text.encode()))


def with_parents_labels(parent: Log, events: list[Event]) -> list[Event]:
    """Labels are numbered in the log's order, which an edit changes. Give each result its old ones."""
    old = labels_by_call(history.finished_calls(parent.events))
    new = labels_by_call(history.finished_calls(events))
    if all(new[call_id] == old.get(call_id) for call_id in new):
        return events
    next_unused = 1 + max((labels[0].number + len(labels) for labels in old.values() if labels), default=0)
    fixed: list[Event] = []
    for event in events:
        if isinstance(event, ToolResult) and new[event.call_id]:
            had, has = old.get(event.call_id, []), new[event.call_id]
            first = had[0].number if len(has) <= len(had) else next_unused
            next_unused = max(next_unused, first + len(has))
            is_unmoved = first == has[0].number and fixed == parent.events[: len(fixed)]
            if not is_unmoved:
                event = event.model_copy(update={"first_label": first})
        fixed.append(event)
    return fixed


def renumber(events: Sequence[Event]) -> list[Event]:
    new_seqs = {event.seq: seq for seq, event in enumerate(events)}
    renumbered = []
    for seq, event in enumerate(events):
        changes = {"seq": seq}
        if isinstance(event, Summary):
            changes["keep_from"] = new_seqs.get(event.keep_from, 0)
        renumbered.append(event.model_copy(update=changes))
    return renumbered


def is_running(log: Log) -> bool:
    return log.running or log.running_elsewhere()


def event_at(log: Log, seq: int) -> Event | None:
    return log.events[seq] if 0 <= seq < len(log.events) else None


def events_through_results(events: Sequence[Event], reply: Reply) -> list[Event]:
    """The events up to the last result of a reply's calls."""
    for event in events[reply.seq + 1 :]:
        if event.scope == reply.scope and isinstance(event, Request | UserMessage | Summary):
            return events_before(events, reply.scope, event.seq)
    return events_before(events, reply.scope, len(events))


def events_before(events: Sequence[Event], scope: str | None, end: int) -> list[Event]:
    """The events as they were before one scope reached the event numbered `end`."""
    if scope is None:
        kept = list(events[:end])
        while kept and isinstance(kept[-1], Stopped):
            kept.pop()
        return kept
    # The `delegate` call loses its result, so the specialist runs again. Other specialists keep their work.
    delegating_reply, _ = history.find_call(events, scope)
    kept = []
    for event in events_through_results(events, delegating_reply):
        is_later_in_scope = event.scope == scope and event.seq >= end
        is_report = isinstance(event, ToolResult) and event.call_id == scope
        if not is_later_in_scope and not is_report:
            kept.append(event)
    return kept


def without_outcome(events: Sequence[Event], call_id: str) -> list[Event]:
    """Remove a call's approval, start and result, and all that its specialist did."""

    def is_outcome(event: Event) -> bool:
        return isinstance(event, Approval | ToolStarted | ToolResult) and event.call_id == call_id

    return [event for event in events if event.scope != call_id and not is_outcome(event)]


def read_arguments(text: str) -> Json:
    """Parse arguments that a person typed."""
    try:
        return TypeAdapter(Json).validate_json(text)
    except ValidationError as error:
        raise ValueError(f"The arguments must be one JSON object. {error.errors()[0]['msg']}.") from None


def read_result(log: Log, call_id: str, text: str) -> Any:
    """Parse a result that a person typed. One that was JSON stays JSON, unless they typed plain words."""
    old = [result.output for result in history.of_type(ToolResult, log.events) if result.call_id == call_id]
    if not old or isinstance(old[-1], str):
        return text
    try:
        return from_json(text, allow_inf_nan=False)
    except ValueError as error:
        if text.lstrip().startswith(("{", "[")):
            raise ValueError(f"The result is not valid JSON: {error}.") from None
        return text
