"""Hiding its owner's private data from a conversation that is read through a share link.

Private data is whatever came from the owner's files and memory. A model can copy it anywhere: into its
thinking, a later request or a call's arguments. So once such data has appeared, each event is rebuilt from a
list of the fields that may be shown. A field that is added to an event in future is then hidden by default.
"""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from ...events import (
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
from ...log import Draft
from ...receipts import evidence
from ...results.verdicts import Evidence, Mark
from ...splice import Replace, Splice
from ...tool import DELEGATE, READ_MORE, Tool

HIDDEN = "[Hidden in this link: it may hold the owner's private data.]"
# A mark's own label quotes its source, so a mark with a hidden source gets one of these.
LABELS_WITHOUT_SOURCE = {
    "matched": "Traced to a source that this link does not name",
    "derived": "Recomputed. This link hides the working",
    "near_miss": "Differs from its source, which this link hides",
    "slip": "The answer's own arithmetic gives something else",
    "unsourced": "No source was found",
}
SHOWN_MARK_FIELDS = {"start", "end", "text", "kind", "verdict", "call_id", "from_picture", "edited"}
SomeEvent = TypeVar("SomeEvent", bound=Event)


class LinkRedactor:
    """Redacts one log as it grows. The events keep their number and order."""

    def __init__(self, tools: Mapping[str, Tool]) -> None:
        self._private_tools = {name for name, tool in tools.items() if tool.private}
        self._gated_tools = {name for name, tool in tools.items() if tool.gated}
        self._original_events: Sequence[Event] = ()
        self._redacted_events: list[Event] = []
        self._first_private_seq: int | None = None
        self._tool_by_call_id: dict[str, str] = {}
        self._hidden_call_ids: set[str] = set()
        # For each scope, the top-level fields of the last request body that was shown in full.
        self._shown_body_fields: dict[str | None, set[str]] = {}

    @property
    def has_seen_private_data(self) -> bool:
        return self._first_private_seq is not None

    def redact_events(self, events: Sequence[Event]) -> list[Event]:
        """Return the whole log as the link shows it. Only the events added since the last call are read."""
        self._original_events = events
        for event in events[len(self._redacted_events) :]:
            self._track(event)
            self._redacted_events.append(self._redact(event) if self.has_seen_private_data else event)
        return self._redacted_events

    def redact_drafts(self, drafts: Mapping[str | None, Draft]) -> Mapping[str | None, Draft]:
        """Leave out the model's thinking, and the text of specialists, while they are being streamed."""
        if not self.has_seen_private_data:
            return drafts
        redacted = {}
        for scope, draft in drafts.items():
            text = draft.text if scope is None else ""
            redacted[scope] = Draft(text=text, status=draft.status)
        return redacted

    def find_evidence(self, redacted_events: Sequence[Event], answer: Reply) -> Evidence:
        """Return an answer's verdicts, without their hidden sources.

        The answer is checked against the original events. Against the redacted ones, a right figure would
        seem to have no source.
        """
        original_answer = self._original_events[answer.seq]
        assert isinstance(original_answer, Reply)
        found = evidence(self._original_events, original_answer)
        if self._first_private_seq is None or answer.seq < self._first_private_seq:
            return found
        return self._redact_evidence(found)

    def _track(self, event: Event) -> None:
        """Note what the redaction of this event and of later ones will need to know."""
        if isinstance(event, Reply):
            for call in event.calls:
                self._tool_by_call_id[call.id] = call.name
        if isinstance(event, Request) and not self.has_seen_private_data:
            fields = self._shown_body_fields.setdefault(event.scope, set())
            for field, change in event.splice.items():
                if change is None:
                    fields.discard(field)
                else:
                    fields.add(field)
        if self._brings_private_data(event):
            if isinstance(event, ToolStarted | ToolResult):
                self._hidden_call_ids.add(event.call_id)
            if self._first_private_seq is None:
                self._first_private_seq = event.seq

    def _brings_private_data(self, event: Event) -> bool:
        match event:
            case ToolStarted():
                return event.private
            case ToolResult():
                return self._tool_by_call_id[event.call_id] in self._private_tools
            case UserMessage():
                return bool(event.attachments)
            case Stopped():  # the preview of a waiting call is a diff against one of the owner's files
                return any(pending.preview for pending in event.pending)
        return False

    def _redact(self, event: Event) -> Event:
        match event:
            case Started() | Approval() | ToolStarted():
                return event
            case UserMessage():
                return redact_user_message(event)
            case Request():
                return self._redact_request(event)
            case Retry():
                shown = ["attempt", "status", "wait_s", "next_model", "drop_native"]
                return copy_only(event, shown, message=HIDDEN)
            case Reply():
                return self._redact_reply(event)
            case ToolResult():
                return self._redact_result(event)
            case Summary():
                return copy_only(event, ["keep_from"], text=HIDDEN)
            case Review():
                verdicts = dict(self._redact_evidence(event))
                return copy_only(event, [], **verdicts, feedback=hide(event.feedback))
            case Stopped():
                return redact_stop(event)

    def _redact_request(self, request: Request) -> Request:
        # A request is stored as changes to the previous one, so the fields shown so far must be removed.
        splice: Splice = dict.fromkeys(self._shown_body_fields.pop(request.scope, ()), None)
        splice["hidden"] = Replace(value=HIDDEN)
        return copy_only(request, ["model", "purpose", "resent", "sizes"], splice=splice)

    def _redact_reply(self, reply: Reply) -> Reply:
        return copy_only(
            reply,
            ["finish", "usage", "model", "purpose", "first_token_s"],
            text=reply.text if reply.is_for_user else hide(reply.text),
            thinking=hide(reply.thinking),
            calls=[self._redact_call(call) for call in reply.calls],
        )

    def _redact_call(self, call: Call) -> Call:
        """Hide the arguments that may hold whole files: those of a gated tool, and a specialist's task."""
        if call.name not in self._gated_tools and call.name != DELEGATE:
            return call
        self._hidden_call_ids.add(call.id)
        return Call(id=call.id, name=call.name, arguments={"hidden": HIDDEN}, edited=call.edited)

    def _redact_result(self, result: ToolResult) -> ToolResult:
        if self._tool_by_call_id[result.call_id] in (DELEGATE, READ_MORE):  # these repeat other results
            self._hidden_call_ids.add(result.call_id)
        if result.call_id not in self._hidden_call_ids:
            return result
        return copy_only(result, ["call_id", "status", "edited"], output=HIDDEN, description={"sources": []})

    def _redact_evidence(self, found: Evidence) -> Evidence:
        return Evidence(
            marks=tuple(self._redact_mark(mark) for mark in found.marks),
            pages=tuple(page for page in found.pages if page.call_id not in self._hidden_call_ids),
            maths=tuple(maths for maths in found.maths if maths.call_id not in self._hidden_call_ids),
        )

    def _redact_mark(self, mark: Mark) -> Mark:
        """Keep a mark whole only if it comes from calls that are all shown."""
        call_ids = {mark.call_id, *(operand.call_id for operand in mark.operands)}
        if mark.call_id and call_ids.isdisjoint(self._hidden_call_ids):
            return mark
        return Mark(**mark.model_dump(include=SHOWN_MARK_FIELDS), label=LABELS_WITHOUT_SOURCE[mark.verdict])


def redact_user_message(message: UserMessage) -> UserMessage:
    """The owner's own question is shown. A specialist's message is a task that a model wrote."""
    text = message.text if message.scope is None else HIDDEN
    files = [Attachment(name="Hidden file", kind=file.kind, size=file.size) for file in message.attachments]
    return copy_only(message, ["edited", "today"], text=text, attachments=files)


def redact_stop(stop: Stopped) -> Stopped:
    return copy_only(
        stop,
        ["reason", "outage", "refused"],
        detail=HIDDEN if stop.reason == "error" else stop.detail,  # a vendor's error may quote the request
        partial=stop.partial if stop.scope is None else "",
        pending=[pending.model_copy(update={"preview": ""}) for pending in stop.pending],
    )


def copy_only(event: SomeEvent, shown_fields: list[str], **replacements: Any) -> SomeEvent:
    """Copy an event's position and its `shown_fields`. Other fields get `replacements` or their defaults."""
    copied = {name: getattr(event, name) for name in ["seq", "at", "scope", *shown_fields]}
    return type(event)(**copied, **replacements)


def hide(text: str) -> str:
    return HIDDEN if text else ""
