"""Questions about where a conversation stands, such as "which calls have no result yet?".

Each is answered from the events alone, so there is no other state that could get out of step with them.
"""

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

EventType = TypeVar("EventType", bound=Event)
STUCK_AFTER_REPEATS = 3


# Selecting events


def of_type(event_type: type[EventType], events: Sequence[Event]) -> list[EventType]:
    return [event for event in events if type(event) is event_type]


def since(events: Sequence[Event], is_start: Callable[[Event], bool]) -> Sequence[Event]:
    """The last event for which `is_start` is true, and those after it. If there is none, all the events."""
    for index in reversed(range(len(events))):
        if is_start(events[index]):
            return events[index:]
    return events


def this_turn(events: Sequence[Event]) -> Sequence[Event]:
    return since(events, lambda event: isinstance(event, UserMessage) and event.scope is None)


def this_run(events: Sequence[Event]) -> Sequence[Event]:
    return since(events, lambda event: isinstance(event, Started) and event.scope is None)


def this_step(events: Sequence[Event]) -> Sequence[Event]:
    """The model's latest reply in one scope, and what has happened to its calls since."""
    return since(events, is_step_reply)


def is_step_reply(event: Event) -> bool:
    """Whether an event is an ordinary reply, and not a summary or the last answer at a limit."""
    return isinstance(event, Reply) and event.purpose == "step"


# Replies and calls. These take the events of one scope.


def last_step(events: Sequence[Event]) -> Reply | None:
    """The model's latest reply, unless a new question or a review's feedback has come after it."""
    for event in reversed(events):
        if isinstance(event, UserMessage) or (isinstance(event, Review) and event.feedback):
            return None
        if isinstance(event, Reply) and is_step_reply(event):
            return event
    return None


def open_calls(events: Sequence[Event]) -> list[Call]:
    """The calls that have no result yet, in the order in which the model asked for them."""
    reply = last_step(events)
    if not reply:
        return []
    answered = {result.call_id for result in of_type(ToolResult, this_step(events))}
    return [call for call in reply.calls if call.id not in answered]


def final_answer(events: Sequence[Event]) -> Reply | None:
    """The model's latest reply, if it asks for no tools."""
    reply = last_step(events)
    return reply if reply and not reply.calls else None


def best_answer(events: Sequence[Event]) -> Reply | None:
    """The answer to the last question or, if a limit came first, the model's best answer so far."""
    best = None
    for reply in of_type(Reply, since(events, lambda event: isinstance(event, UserMessage))):
        if reply.purpose != "summary" and reply.text and not reply.calls:
            best = reply
        elif is_step_reply(reply) and best and best.purpose == "wrap_up":
            best = None  # the run was continued, so the answer that was given at its limit is out of date
    return best


def successful_results(events: Sequence[Event]) -> str:
    """The text of every result that is not an error."""
    return "\n".join(result.text for result in of_type(ToolResult, events) if result.status == "ok")


# Looking things up. These take the events of the whole log.


def find_call(events: Sequence[Event], call_id: str) -> tuple[Reply, Call]:
    for reply in reversed(of_type(Reply, events)):
        for call in reply.calls:
            if call.id == call_id:
                return reply, call
    raise ValueError(f"This conversation has no call with the id {call_id!r}.")


def finished_calls(events: Sequence[Event]) -> list[tuple[Call, ToolResult]]:
    """Each call with its result, in the order of the results. This includes the readings of attachments."""
    calls: dict[str, Call] = {}
    finished = []
    for event in events:
        if isinstance(event, UserMessage):
            finished += [(reading.call, reading.result) for reading in event.readings]
        elif isinstance(event, Reply):
            calls |= {call.id: call for call in event.calls}
        elif isinstance(event, ToolResult) and event.call_id in calls:
            finished.append((calls[event.call_id], event))
    return finished


def review_of(events: Sequence[Event], answer: Reply) -> Review | None:
    for event in events[answer.seq + 1 :]:
        if isinstance(event, Review):
            return event
        if isinstance(event, Request | UserMessage):
            return None
    return None


def last_model(events: Sequence[Event]) -> str | None:
    """The model that was chosen for the latest run, even if a fallback then took over."""
    runs = [started for started in of_type(Started, events) if started.scope is None]
    return runs[-1].model if runs else None


def fallbacks_taken(run: Sequence[Event]) -> list[str]:
    return [retry.next_model for retry in of_type(Retry, run) if retry.next_model]


# Approvals


def awaiting_approval(events: Sequence[Event]) -> list[Pending]:
    """The calls, in any scope, that the last run stopped for and that nobody has decided on."""
    stops = [stop for stop in of_type(Stopped, events) if stop.scope is None]
    if not stops:
        return []
    later = events[stops[-1].seq :]
    decided = {event.call_id for event in later if isinstance(event, Approval | ToolResult)}
    return [pending for pending in stops[-1].pending if pending.call_id not in decided]


def approval_state(events: Sequence[Event], call_id: str) -> tuple[Pending | None, Approval | None]:
    """What a person was last asked about a call, and what they have decided since then."""
    asked, decision = None, None
    for event in events:
        if isinstance(event, Stopped):
            for pending in event.pending:
                if pending.call_id == call_id:
                    asked, decision = pending, None
        elif isinstance(event, Approval) and event.call_id == call_id:
            decision = event
    return asked, decision


# Reasons to stop


def stop_if_over_budget(run: Sequence[Event], limits: Limits) -> Stopped | None:
    if steps_taken(run) >= limits.steps:
        return Stopped(reason="steps", detail=f"The run reached its limit of {limits.steps:,} steps.")
    if limits.tokens and tokens_spent(run) >= limits.tokens:
        return Stopped(reason="tokens", detail=f"The run reached its limit of {limits.tokens:,} tokens.")
    return None


def steps_taken(events: Sequence[Event]) -> int:
    """A step counts as soon as it is requested, so the steps that specialists are waiting for count too."""
    return sum(request.begins_step for request in of_type(Request, events))


def tokens_spent(events: Sequence[Event]) -> int:
    return sum(reply.usage.input + reply.usage.output for reply in of_type(Reply, events))


def stop_if_stuck(events: Sequence[Event]) -> Stopped | None:
    """Stop a model that keeps making the same call and getting the same result."""
    reply = last_step(events)
    if not reply:
        return None
    recent = since(events, is_user_action)
    for call in reply.calls:
        if count_repeats(call, recent) >= STUCK_AFTER_REPEATS:
            detail = (
                f"The model is stuck: it made the same {call.name} call {STUCK_AFTER_REPEATS} times, "
                "with the same result. Reword the question, or pick another model."
            )
            return Stopped(reason="stuck", detail=detail)
    return None


def count_repeats(call: Call, events: Sequence[Event]) -> int:
    """How many steps made this call, with the same arguments and the same result."""
    outputs = {result.call_id: result.output for result in of_type(ToolResult, events)}

    def is_repeat(other: Call) -> bool:
        if other.name != call.name or other.inputs != call.inputs:
            return False
        return call.id in outputs and other.id in outputs and outputs[other.id] == outputs[call.id]

    return sum(any(is_repeat(other) for other in step.calls) for step in of_type(Reply, events))


def is_user_action(event: Event) -> bool:
    """A question, or a stop that a person must have chosen to continue from."""
    return isinstance(event, UserMessage) or (isinstance(event, Stopped) and event.reason != "approval")
