"""Hides the owner's private data from the readers of a share link.

Each event is rebuilt from the fields that link_fields.py allows. A model can copy what it has read to
anywhere, such as its thinking or a later search, and can reword it so that no search for the text would find
it. So from the first event that may hold private data, a link shows only the questions, the answers and the
outline of the work.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar, cast

from pydantic import BaseModel

from ... import splice
from ...events import (
    Approval,
    BaseEvent,
    Call,
    Event,
    Json,
    Reply,
    Request,
    Stopped,
    ToolResult,
    ToolStarted,
    UserMessage,
)
from ...log import Draft
from ...prompt import SMALL_SYSTEM, SYSTEM, first_day, with_date, with_request_to_cite
from ...receipts import evidence
from ...results.verdicts import Evidence, Mark
from ...tool import DELEGATE, READ_MORE, Tool
from .link_fields import RULES

# A mark's own label quotes its source, so it is replaced by one of these.
LABELS_WITHOUT_SOURCE = {
    "matched": "Traced to a source. This link hides the details",
    "derived": "Recomputed. This link hides the working",
    "near_miss": "Differs from what was read. This link hides the details",
    "slip": "The answer's own arithmetic gives something else",
    "unsourced": "No source was found",
}
# For these reasons, the detail of a `Stopped` event is a fixed sentence. For others it may quote a model.
REASONS_WITH_FIXED_DETAIL = ("answered", "approval", "cancelled", "steps", "tokens", "time")
SomeRecord = TypeVar("SomeRecord", bound=BaseModel)


class LinkRedactor:
    """Redacts one log as it grows. The events keep their number and order."""

    def __init__(self, tools: Mapping[str, Tool], tools_by_specialist: Mapping[str, Sequence[str]]) -> None:
        self._tool_names = {*tools, DELEGATE, READ_MORE}
        self._detector = PrivateDataDetector(tools, tools_by_specialist)
        self._original_events: Sequence[Event] = ()
        self._redacted_events: list[Event] = []
        self._first_private_seq: int | None = None

    @property
    def has_seen_private_data(self) -> bool:
        return self._first_private_seq is not None

    def redact_events(self, events: Sequence[Event]) -> list[Event]:
        """Return the whole log as the link shows it. Only the events added since the last call are read."""
        self._original_events = events
        for event in events[len(self._redacted_events) :]:
            if not self.has_seen_private_data and self._detector.may_be_private(event, events):
                self._first_private_seq = event.seq
            self._redacted_events.append(self._redact_event(event))
        return self._redacted_events

    def redact_drafts(self, drafts: Mapping[str | None, Draft]) -> Mapping[str | None, Draft]:
        """Leave out the text of replies that are still streaming, since any may end in a private call.

        The status is left out too, since a call's progress may name a private file.
        """
        return {scope: Draft() for scope in drafts}

    def find_evidence(self, redacted_events: Sequence[Event], answer: Reply) -> Evidence:
        """Return an answer's verdicts, without their hidden sources.

        The answer is checked against the original events. Against the redacted ones, a right figure would
        seem to have no source.
        """
        original_answer = self._original_events[answer.seq]
        assert isinstance(original_answer, Reply)
        found = evidence(self._original_events, original_answer)
        return self.redact_record(found, self._is_private_at(answer.seq))

    def redact_record(self, record: SomeRecord, is_private: bool) -> SomeRecord:
        """Return a copy with only the fields that may be shown. The records inside it are redacted too."""
        rules = RULES[type(record)]
        shown: Json = {}
        for name, field in type(record).model_fields.items():
            value = getattr(record, name)
            if name in rules.always or (name in rules.until_private and not is_private):
                shown[name] = self._redact_value(value, is_private)
            elif name in rules.placeholders and (value or field.is_required()):
                shown[name] = rules.placeholders[name]
        if is_private:
            shown |= self._fields_kept_when_private(record)
        return type(record)(**shown)

    def _is_private_at(self, seq: int) -> bool:
        return self._first_private_seq is not None and seq >= self._first_private_seq

    def _redact_event(self, event: Event) -> Event:
        if type(event) not in RULES:  # it only keeps its place, and the page draws nothing for it
            return cast(Event, BaseEvent(type="hidden", seq=event.seq, at=event.at, scope=event.scope))
        return self.redact_record(event, self._is_private_at(event.seq))

    def _redact_value(self, value: Any, is_private: bool) -> Any:
        if isinstance(value, BaseModel):
            return self.redact_record(value, is_private)
        if isinstance(value, tuple | list):
            return [self._redact_value(item, is_private) for item in value]
        return value

    def _fields_kept_when_private(self, record: BaseModel) -> Json:
        """Return the fields that may be shown because of what this particular record is."""
        match record:
            case UserMessage(scope=None):  # the owner's question
                return {"text": record.text}
            case Reply(is_answer=True):
                return {"text": record.text}
            case Call() if record.name in self._tool_names:  # any other name is text that the model made up
                return {"name": record.name}
            case Stopped() if record.reason in REASONS_WITH_FIXED_DETAIL:
                return {"detail": record.detail}
            case Mark():
                return {"label": label_without_source(record)}
        return {}


class PrivateDataDetector:
    """Finds the first event that may hold private data. It must be given a log's events in order."""

    def __init__(self, tools: Mapping[str, Tool], tools_by_specialist: Mapping[str, Sequence[str]]) -> None:
        self._shareable_tools = {name for name, tool in tools.items() if tool.shareable and not tool.private}
        self._shareable_tools.add(READ_MORE)  # it only repeats an earlier result
        self._shareable_specialists = [
            name for name, names in tools_by_specialist.items() if self._shareable_tools.issuperset(names)
        ]
        self._last_body: Json = {}  # of the main agent's requests

    def may_be_private(self, event: Event, events: Sequence[Event]) -> bool:
        match event:
            case UserMessage():
                return bool(event.attachments or event.output_schema)
            case Request(scope=None):
                self._last_body = splice.apply(self._last_body, event.splice)
                # A request for a summary has a fixed system prompt of its own.
                return event.purpose != "summary" and not self._has_built_in_prompt(event, events)
            case Reply():
                return not all(self._is_shareable(call) for call in event.calls)
            case Approval():  # the model reads the note of a denial
                return bool(event.note) and not event.granted
            case ToolStarted():  # the log may be from a time when another tool had this name
                return event.private
            case ToolResult():  # the owner typed it, and its fork may have dropped a specialist's events
                return event.edited
        return type(event) not in RULES

    def _is_shareable(self, call: Call) -> bool:
        if call.edited:  # the owner typed its arguments
            return False
        if call.name == DELEGATE:
            return call.arguments.get("specialist") in self._shareable_specialists
        return call.name in self._shareable_tools

    def _has_built_in_prompt(self, request: Request, events: Sequence[Event]) -> bool:
        """Whether the system prompt is one of glassloop's own, with nothing added by the owner.

        Each vendor keeps the prompt in a different place, so the whole body is searched. The recorded length
        of the prompt shows whether there is more to it than the text that was found.
        """
        body_json = json.dumps(self._last_body)
        for built_in in (SYSTEM, with_request_to_cite(SYSTEM), SMALL_SYSTEM):
            prompt = with_date(built_in, first_day(events))
            prompt_json = json.dumps(prompt)[1:-1]  # without the quotes around it
            if prompt_json in body_json and request.sizes.get("prompt") == len(prompt):
                return True
        return False


def label_without_source(mark: Mark) -> str:
    """Return a label that keeps the mark's verdict and its warnings, and quotes nothing."""
    if mark.from_picture:
        return "It seems to be read from a picture, where it cannot be checked"
    label = LABELS_WITHOUT_SOURCE[mark.verdict]
    if mark.rests_on:
        label += ". It rests on a figure with no source"
    return label
