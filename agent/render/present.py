"""Events as the browser gets them: the log's own fields, plus what only Python can work out."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..events import Event, Json, Reply, ToolResult
from ..log import Draft
from ..receipts import evidence
from .markup import render
from .mathml import typeset
from .prices import cost


def present(events: Sequence[Event], start: int = 0) -> list[Json]:
    return [
        event.model_dump(mode="json", exclude={"native"})
        | {"at": event.at.timestamp()}
        | extras(events, event)
        for event in events[start:]
    ]


def extras(events: Sequence[Event], event: Event) -> Json:
    match event:
        case Reply(calls=(), scope=None, purpose="step" | "wrap_up"):
            found = evidence(events, event)
            answer = {"nodes": render(event.text, found.marks), **found.model_dump(mode="json")}
            return {"cost": cost(event), "answer": answer}
        case Reply():
            return {"cost": cost(event)}
        case ToolResult(output={"latex": str(result)}, display={"latex": str(problem)}):
            return {
                "typeset": {"problem": typeset(problem, block=True), "result": typeset(result, block=True)}
            }
    return {}


def present_drafts(drafts: Mapping[str | None, Draft]) -> list[dict[str, Any]]:
    return [
        {"scope": scope, **vars(draft), "nodes": render(draft.text) if scope is None and draft.text else []}
        for scope, draft in drafts.items()
    ]
