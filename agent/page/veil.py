"""A conversation as a link shows it: without what was read from its owner's files and memory.

A model can copy such data anywhere, so from its first appearance all is hidden but what is listed in `kept`.
"""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from .. import history
from ..events import (
    Approval,
    Attachment,
    Call,
    Event,
    Reply,
    Request,
    Retry,
    Review,
    Started,
    Stopped,
    Summary,
    ToolResult,
    ToolStarted,
    UserMessage,
)
from ..log import Draft
from ..receipts import evidence
from ..results.verdicts import Evidence, Mark
from ..splice import Replace, Splice
from ..tool import DELEGATE, READ_MORE, Tool

HIDDEN = "[Hidden in this link: it may hold the owner's private data.]"
LABELS = {
    "matched": "Traced to a source that this link does not name",
    "derived": "Recomputed. This link hides the working",
    "near_miss": "Differs from its source, which this link hides",
    "slip": "The answer's own arithmetic gives something else",
    "unsourced": "No source was found",
}
Kind = TypeVar("Kind", bound=Event)


class Veil:
    """It takes a log's events as they come, and keeps their number and order."""

    def __init__(self, tools: Mapping[str, Tool]) -> None:
        self.private = {name for name, tool in tools.items() if tool.private}
        self.gated = {name for name, tool in tools.items() if tool.gated}  # such calls carry whole files
        self.original: Sequence[Event] = ()
        self.events: list[Event] = []
        self.since: int | None = None  # the first event that may hold private data
        self.names: dict[str, str] = {}  # of each call's tool
        self.hidden_calls: set[str] = set()
        self.fields: dict[str | None, set[str]] = {}  # of each scope's last request, as it is shown

    def over(self, events: Sequence[Event]) -> list[Event]:
        self.original = events
        for event in events[len(self.events) :]:
            self.watch(event)
            self.events.append(event if self.since is None else self.kept(event))
        return self.events

    def watch(self, event: Event) -> None:
        match event:
            case Reply():
                self.names |= {call.id: call.name for call in event.calls}
            case Request() if self.since is None:
                self.fields.setdefault(event.scope, set()).update(event.splice)
                self.fields[event.scope] -= {field for field, change in event.splice.items() if not change}
        is_private = (
            (isinstance(event, ToolStarted) and event.private)
            or (isinstance(event, ToolResult) and self.names[event.call_id] in self.private)
            or (isinstance(event, UserMessage) and event.attachments)
            or (isinstance(event, Stopped) and any(each.preview for each in event.pending))  # a file's diff
        )
        if is_private and isinstance(event, ToolStarted | ToolResult):
            self.hidden_calls.add(event.call_id)
        if is_private and self.since is None:
            self.since = event.seq

    def kept(self, event: Event) -> Event:
        match event:
            case Started() | Approval() | ToolStarted():
                return event
            case UserMessage():
                files = [Attachment(name="Hidden file", kind=a.kind, size=a.size) for a in event.attachments]
                text = HIDDEN if event.scope else event.text
                return only(event, "edited today", text=text, attachments=files)
            case Request():
                gone: Splice = dict.fromkeys(self.fields.pop(event.scope, ()))
                return only(
                    event, "model purpose resent sizes", splice=gone | {"hidden": Replace(value=HIDDEN)}
                )
            case Retry():
                return only(event, "attempt status wait_s next_model drop_native", message=HIDDEN)
            case Reply():
                return only(
                    event,
                    "finish usage model purpose first_token_s",
                    text=event.text if event.is_for_user else event.text and HIDDEN,
                    thinking=event.thinking and HIDDEN,
                    calls=[self.call(call) for call in event.calls],
                )
            case ToolResult():
                if event.call_id in self.hidden_calls or self.names[event.call_id] in (DELEGATE, READ_MORE):
                    self.hidden_calls.add(event.call_id)
                    return only(event, "call_id status edited", output=HIDDEN, description={"sources": []})
                return event
            case Summary():
                return only(event, "keep_from", text=HIDDEN)
            case Review():
                return only(event, "", **dict(self.verdicts(event)), feedback=event.feedback and HIDDEN)
            case Stopped():
                return only(
                    event,
                    "reason outage refused",
                    detail=HIDDEN if event.reason == "error" else event.detail,
                    partial="" if event.scope else event.partial,
                    pending=[each.model_copy(update={"preview": ""}) for each in event.pending],
                )

    def call(self, call: Call) -> Call:
        if call.name not in self.gated and call.name != DELEGATE:
            return call
        self.hidden_calls.add(call.id)
        return Call(id=call.id, name=call.name, arguments={"hidden": HIDDEN}, edited=call.edited)

    def evidence(self, _: Sequence[Event], answer: Reply) -> Evidence:
        """From the whole log: against what is left of it, a right figure would seem to have no source."""
        (reply,) = history.of_type(Reply, self.original[answer.seq : answer.seq + 1])
        found = evidence(self.original, reply)
        return found if self.since is None or answer.seq < self.since else self.verdicts(found)

    def verdicts(self, found: Evidence) -> Evidence:
        return Evidence(
            marks=tuple(map(self.mark, found.marks)),
            pages=tuple(page for page in found.pages if page.call_id not in self.hidden_calls),
            maths=tuple(maths for maths in found.maths if maths.call_id not in self.hidden_calls),
        )

    def mark(self, mark: Mark) -> Mark:
        calls = {mark.call_id, *(operand.call_id for operand in mark.operands)}
        if mark.call_id and not calls & self.hidden_calls:
            return mark
        plain = mark.model_dump(
            include={"start", "end", "text", "kind", "verdict", "call_id", "from_picture"}
        )
        return Mark(**plain, edited=mark.edited, label=LABELS[mark.verdict])

    def drafts(self, drafts: Mapping[str | None, Draft]) -> Mapping[str | None, Draft]:
        if self.since is None:
            return drafts
        return {scope: Draft("" if scope else d.text, status=d.status) for scope, d in drafts.items()}


def only(event: Kind, fields: str, **changed: Any) -> Kind:
    """A field that is not named is left out, and so is any that a later version adds."""
    named = {name: getattr(event, name) for name in ("seq", "at", "scope", *fields.split())}
    return type(event)(**named, **changed)
