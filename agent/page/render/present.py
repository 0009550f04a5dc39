"""Events as the browser gets them: the log's own fields, plus what only Python can work out."""

from collections.abc import Callable, Sequence
from functools import cached_property

from ... import history
from ...events import Call, Event, Json, Reply, Request, Review, Stopped, ToolResult, UserMessage
from ...log.pictures import pictures_by_placeholder
from ...receipts import Evidence, evidence
from ...results.reading import description_of
from .markup import render
from .prices import cost

UNSHOWN = {"native", "description", "display"}
Judge = Callable[[Sequence[Event], Reply], Evidence]


def present(
    events: Sequence[Event], start: int = 0, running: bool = False, judge: Judge = evidence
) -> list[Json]:
    """The events from `start` on. static/types.d.ts has their shape."""
    batch = Batch(events, start, running, judge)
    return [
        event.model_dump(mode="json", exclude=UNSHOWN) | {"at": event.at.timestamp()} | batch.extras(event)
        for event in events[start:]
    ]


class Batch:
    def __init__(self, events: Sequence[Event], start: int, running: bool, judge: Judge):
        self.events, self.start, self.running, self.judge = events, start, running, judge

    def extras(self, event: Event) -> Json:
        match event:
            case UserMessage():
                return {"attachments": with_marks([dict(each) for each in event.attachments], event)}
            case Request():
                return {"is_step": event.is_step}
            case Reply() if event.is_answer:
                return {"cost": cost(event), "answer": self.answer(event)}
            case Reply():
                return {"cost": cost(event), "nodes": render(event.text) if event.is_for_user else []}
            case ToolResult():
                shown = description_of(self.calls[event.call_id], event).model_dump(
                    include={"blocks", "badge"}
                )
                return shown | {"blocks": with_marks(shown["blocks"], event)}
            case Review():
                return {"summary": event.summary()} | self.late_answer(event)
            case Stopped(scope=None):
                return {"nodes": render(event.partial)} | self.late_answer(event)
        return {}

    @cached_property
    def calls(self) -> dict[str, Call]:
        return {call.id: call for reply in history.of_type(Reply, self.events) for call in reply.calls}

    def answer(self, reply: Reply) -> Json:
        later = (self.events[seq] for seq in range(reply.seq + 1, len(self.events)))
        may_be_reviewed = self.running and not any(type(event) in (Review, Stopped) for event in later)
        found = Evidence() if may_be_reviewed else self.judge(self.events, reply)
        verdicts = found.model_dump(mode="json", include={"marks", "pages", "maths"})
        return verdicts | {"nodes": render(reply.text, found.marks), "summary": found.summary()}

    def late_answer(self, event: Review | Stopped) -> Json:
        """An answer that was sent before its verdicts were known is sent again with them."""
        for seq in reversed(range(event.seq)):
            before = self.events[seq]
            if isinstance(before, Reply) and before.is_answer and seq < self.start:
                return {"answer": self.answer(before)}
            if isinstance(before, Reply | Review | Request | UserMessage):
                break
        return {}


def with_marks(parts: list[Json], event: Event) -> list[Json]:
    """Each picture with the mark that stands for it in a request's body."""
    marks = {picture: mark for mark, picture in pictures_by_placeholder(event).items()}
    return [part | {"mark": marks[part["image"]]} if part.get("image") in marks else part for part in parts]
