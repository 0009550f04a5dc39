"""Events as the browser gets them: the log's own fields, plus those that only Python can work out."""

from collections.abc import Callable, Sequence
from functools import cached_property

from ... import history
from ...events import Call, Event, Json, Reading, Reply, Request, Review, Stopped, ToolResult, UserMessage
from ...handout.markdown import to_markdown
from ...handout.turns import final_table
from ...log.pictures import pictures_by_placeholder
from ...markup.elements import render
from ...receipts import Evidence, evidence
from ...results.reading import description_of
from .prices import estimate_cost

OMITTED_FIELDS = {"native", "description", "display", "files"}
FindEvidence = Callable[[Sequence[Event], Reply], Evidence]


def present(
    events: Sequence[Event], start: int = 0, running: bool = False, find_evidence: FindEvidence = evidence
) -> list[Json]:
    """Return the events from `start` on as JSON, in the shapes that static/types.d.ts declares.

    Args:
        events: The whole log.
        start: The number of events that the browser has been sent already.
        running: Whether a run is in progress, so that the last answer may still get a review.
        find_evidence: Gives the verdicts on an answer.
    """
    presenter = Presenter(events, start, running, find_evidence)
    return [presenter.to_json(event) for event in events[start:]]


class Presenter:
    """Holds the arguments of one call of `present`."""

    def __init__(self, events: Sequence[Event], start: int, running: bool, find_evidence: FindEvidence):
        self.events = events
        self.start = start
        self.running = running
        self.find_evidence = find_evidence

    def to_json(self, event: Event) -> Json:
        fields = event.model_dump(mode="json", exclude=OMITTED_FIELDS)
        fields["at"] = event.at.timestamp()
        return fields | self.computed_fields(event)

    def computed_fields(self, event: Event) -> Json:
        match event:
            case UserMessage():
                attachments = [attachment.model_dump(exclude={"reading"}) for attachment in event.attachments]
                return {
                    "attachments": add_picture_placeholders(attachments, event),
                    "readings": [self.present_reading(reading) for reading in event.readings],
                }
            case Request():
                return {"is_step": event.begins_step}
            case Reply() if event.is_answer:
                return {"cost": estimate_cost(event), "answer": self.present_answer(event)}
            case Reply():
                nodes = render(event.text) if event.is_for_user else []
                return {"cost": estimate_cost(event), "nodes": nodes}
            case ToolResult():
                description = description_of(self.calls_by_id[event.call_id], event)
                fields = description.model_dump(include={"blocks", "badge"})
                return fields | {"blocks": add_picture_placeholders(fields["blocks"], event)}
            case Review():
                return {"summary": event.summary()} | self.resend_answer(event)
            case Stopped(scope=None):
                return {"nodes": render(event.partial)} | self.resend_answer(event)
        return {}

    @cached_property
    def calls_by_id(self) -> dict[str, Call]:
        return {call.id: call for call, _ in history.finished_calls(self.events)}

    def present_reading(self, reading: Reading) -> Json:
        return {"call": reading.call.model_dump(mode="json"), "result": self.to_json(reading.result)}

    def present_answer(self, answer: Reply) -> Json:
        """Return an answer's elements and verdicts. It has no verdicts while its review may still come."""
        found = Evidence() if self.may_get_review(answer) else self.find_evidence(self.events, answer)
        verdicts = found.model_dump(mode="json", include={"marks", "pages", "maths", "coverage"})
        table = final_table(history.this_turn(self.events[: answer.seq]))
        return verdicts | {
            "table": {"call_id": table.call_id, "block": table.position} if table else None,
            "nodes": render(answer.text, found.marks),
            "markdown": to_markdown(answer, found),
            "summary": found.summary(),
        }

    def may_get_review(self, answer: Reply) -> bool:
        later_events = self.events[answer.seq + 1 :]
        return self.running and not any(isinstance(event, Review | Stopped) for event in later_events)

    def resend_answer(self, event: Review | Stopped) -> Json:
        """If the answer before `event` was sent without its verdicts, return it again with them."""
        for earlier in reversed(self.events[: event.seq]):
            if isinstance(earlier, Reply) and earlier.is_answer and earlier.seq < self.start:
                return {"answer": self.present_answer(earlier)}
            if isinstance(earlier, Reply | Review | Request | UserMessage):
                break
        return {}


def add_picture_placeholders(parts: list[Json], event: Event) -> list[Json]:
    """To each attachment or block with a picture, add as "mark" the text that replaces it in a request."""
    placeholders = {picture: placeholder for placeholder, picture in pictures_by_placeholder(event).items()}
    completed_parts = []
    for part in parts:
        if part.get("image") in placeholders:
            part = part | {"mark": placeholders[part["image"]]}
        completed_parts.append(part)
    return completed_parts
