"""Events as the browser gets them: the log's own fields, plus what only Python can work out."""

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any

from .. import history, old_shapes, splice
from ..describing import described
from ..events import Call, Event, Json, Reply, Request, ToolResult
from ..log import Draft
from ..receipts import evidence
from .markup import render
from .mathml import typeset
from .prices import cost


def present(events: Sequence[Event], start: int = 0) -> list[Json]:
    calls = {call.id: call for reply in history.of_kind(Reply, events) for call in reply.calls}
    return [
        event.model_dump(mode="json", exclude={"native", "description", "display"})
        | {"at": event.at.timestamp()}
        | extras(events, event, calls)
        for event in events[start:]
    ]


def extras(events: Sequence[Event], event: Event, calls: Mapping[str, Call]) -> Json:
    match event:
        case Reply(calls=(), scope=None, purpose="step" | "wrap_up"):
            found = evidence(events, event)
            answer = {"nodes": render(event.text, found.marks), **found.model_dump(mode="json")}
            return {"cost": cost(event), "answer": answer}
        case Reply():
            return {"cost": cost(event)}
        case Request():
            return {"is_step": event.is_step, "sizes": event.sizes or old_sizes(events, event)}
        case ToolResult():
            shown = described(calls[event.call_id], event).model_dump(include={"blocks", "badge"})
            for block in shown["blocks"]:
                if block["type"] == "formula":
                    block["nodes"] = typeset(block["latex"], block=True)
            return shown
    return {}


def old_sizes(events: Sequence[Event], request: Request) -> dict[str, int]:
    """Only for the last request, since the body has to be rebuilt."""
    if request.scope or any(type(events[n]) is Request for n in range(request.seq + 1, len(events))):
        return {}
    earlier = [each.splice for each in history.of_kind(Request, events[: request.seq + 1]) if not each.scope]
    return old_shapes.sizes(reduce(splice.apply, earlier, {}))


def present_drafts(drafts: Mapping[str | None, Draft]) -> list[dict[str, Any]]:
    return [
        {"scope": scope, **vars(draft), "nodes": render(draft.text) if scope is None and draft.text else []}
        for scope, draft in drafts.items()
    ]
