"""Where a conversation stands. Each answer is a pure function of the events, so none can go stale."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from .events import (
    Approval,
    Call,
    Event,
    Limits,
    Pending,
    Reply,
    Request,
    Retry,
    Review,
    Started,
    Stopped,
    ToolResult,
    UserMessage,
)

Kind = TypeVar("Kind", bound=Event)
STUCK_AFTER = 3


def of_type(kind: type[Kind], events: Sequence[Event]) -> list[Kind]:
    return [event for event in events if type(event) is kind]


def since(events: Sequence[Event], is_start: Callable[[Event], bool]) -> Sequence[Event]:
    """The events from the last one that `is_start` accepts, or all of them."""
    for index in reversed(range(len(events))):
        if is_start(events[index]):
            return events[index:]
    return events


def this_turn(events: Sequence[Event]) -> Sequence[Event]:
    return since(events, lambda event: type(event) is UserMessage and event.scope is None)


def this_run(events: Sequence[Event]) -> Sequence[Event]:
    return since(events, lambda event: type(event) is Started and event.scope is None)


def is_step(event: Event) -> bool:
    return type(event) is Reply and event.purpose == "step"


def last_step(events: Sequence[Event]) -> Reply | None:
    """The model's latest reply in one scope, unless a question has come since, or it was sent back."""
    for event in reversed(events):
        if type(event) is UserMessage or (type(event) is Review and event.feedback):
            break
        if type(event) is Reply and is_step(event):
            return event
    return None


def open_calls(events: Sequence[Event]) -> list[Call]:
    """The calls of one scope that have no result yet, in the order the model asked for them."""
    if not (reply := last_step(events)):
        return []
    answered = {result.call_id for result in of_type(ToolResult, since(events, is_step))}
    return [call for call in reply.calls if call.id not in answered]


def final_answer(events: Sequence[Event]) -> Reply | None:
    reply = last_step(events)
    return reply if reply and not reply.calls else None


def best_answer(events: Sequence[Event]) -> Reply | None:
    """The answer to one scope's last question or, if a limit came first, the best attempt at one."""
    best = None
    for reply in of_type(Reply, since(events, lambda event: type(event) is UserMessage)):
        if reply.purpose != "summary" and reply.text and not reply.calls:
            best = reply
        elif is_step(reply) and best and not is_step(best):  # the work went on after a limit
            best = None
    return best


def review_of(events: Sequence[Event], answer: Reply) -> Review | None:
    for seq in range(answer.seq + 1, len(events)):
        if isinstance(event := events[seq], Review | Request | UserMessage):
            return event if isinstance(event, Review) else None
    return None


def last_model(events: Sequence[Event]) -> str | None:
    """The model that a conversation was last run with, whatever fallback then answered."""
    return next((e.model for e in reversed(events) if type(e) is Started and e.scope is None), None)


def find_call(events: Sequence[Event], call_id: str) -> tuple[Reply, Call]:
    for reply in reversed(of_type(Reply, events)):
        for call in reply.calls:
            if call.id == call_id:
                return reply, call
    raise ValueError(f"This conversation has no call with the id {call_id!r}.")


def awaiting_approval(events: Sequence[Event]) -> list[Pending]:
    """The calls, in any scope, that the last run stopped for and that nobody has decided on."""
    tail = since(events, lambda event: type(event) is Stopped and event.scope is None)
    if not tail or not isinstance(stop := tail[0], Stopped):
        return []
    decided = {event.call_id for event in tail if isinstance(event, Approval | ToolResult)}
    return [pending for pending in stop.pending if pending.call_id not in decided]


def approval_state(events: Sequence[Event], call_id: str) -> tuple[Pending | None, Approval | None]:
    """What a person was last asked about a call, and what they have decided since."""
    held, decision = None, None
    for event in events:
        if type(event) is Stopped and (asked := [p for p in event.pending if p.call_id == call_id]):
            held, decision = asked[0], None
        elif type(event) is Approval and event.call_id == call_id:
            decision = event
    return held, decision


def findings(events: Sequence[Event]) -> str:
    return "\n".join(result.text for result in of_type(ToolResult, events) if result.status == "ok")


def over_budget(run: Sequence[Event], limits: Limits) -> Stopped | None:
    if steps_taken(run) >= limits.steps:
        return Stopped(reason="steps", detail=f"The run reached its limit of {limits.steps:,} steps.")
    if limits.tokens and tokens_spent(run) >= limits.tokens:
        return Stopped(reason="tokens", detail=f"The run reached its limit of {limits.tokens:,} tokens.")
    return None


def steps_taken(events: Sequence[Event]) -> int:
    """Steps are counted as they are requested, so that parallel specialists cannot overdraw."""
    return sum(request.is_step for request in of_type(Request, events))


def tokens_spent(events: Sequence[Event]) -> int:
    return sum(reply.usage.input + reply.usage.output for reply in of_type(Reply, events))


def stuck(events: Sequence[Event]) -> Stopped | None:
    """Whether one of the latest calls has had the same result in three steps since a person last spoke."""
    if not (reply := last_step(events)):
        return None
    stretch = since(events, is_user_action)
    results = {result.call_id: result for result in of_type(ToolResult, stretch)}
    for call in reply.calls:
        if call.id not in results:
            continue
        alike = {key for key, result in results.items() if result.output == results[call.id].output}
        if len(alike) < STUCK_AFTER:
            continue
        repeats = sum(
            any(c.id in alike and (c.name, c.inputs) == (call.name, call.inputs) for c in step.calls)
            for step in of_type(Reply, stretch)
        )
        if repeats >= STUCK_AFTER:
            detail = (
                f"The model is stuck: it made the same {call.name} call three times, with the same result. "
                "Reword the question, or pick another model."
            )
            return Stopped(reason="stuck", detail=detail)
    return None


def is_user_action(event: Event) -> bool:
    return type(event) is UserMessage or (type(event) is Stopped and event.reason != "approval")


def fallbacks_taken(run: Sequence[Event]) -> list[str]:
    return [retry.next_model for retry in of_type(Retry, run) if retry.next_model]
