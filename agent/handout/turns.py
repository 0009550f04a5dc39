"""Chooses what is handed on from a conversation: each question, its final answer and what goes with it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .. import history
from ..events import Event, Reply, Stopped, UserMessage
from ..receipts import Evidence, evidence
from ..results.description import Block, TableBlock
from ..results.reading import description_of

UNFINISHED = "This answer is unfinished, and nothing in it was checked."
NO_ANSWER = "This question has no answer."


@dataclass(frozen=True)
class AnsweredQuestion:
    question: UserMessage
    text: str  # the answer, in Markdown; empty if there is none
    evidence: Evidence
    blocks: list[Block]
    warnings: list[str]  # why the answer is missing, or is not a whole one


class FinalTable(NamedTuple):
    call_id: str
    position: int  # among the blocks of that call's result
    block: TableBlock


def answered_questions(events: Sequence[Event]) -> list[AnsweredQuestion]:
    questions = [message for message in history.of_type(UserMessage, events) if message.scope is None]
    if not questions:
        raise ValueError("This conversation has no question yet.")
    ends = [question.seq for question in questions[1:]] + [len(events)]
    return [read_turn(question, events[:end]) for question, end in zip(questions, ends, strict=True)]


def read_turn(question: UserMessage, events: Sequence[Event]) -> AnsweredQuestion:
    """Read the turn that starts at `question`. `events` is the log up to the end of that turn."""
    turn = events[question.seq :]
    own_events = [event for event in turn if event.scope is None]
    last_event = own_events[-1]
    stop = last_event if isinstance(last_event, Stopped) else None

    if answer := history.best_answer(own_events):
        text, found, warnings = answer.text, evidence(events, answer), warnings_about(answer)
    elif stop and stop.partial:
        text, found, warnings = stop.partial, Evidence(), [UNFINISHED]
    else:
        text, found, warnings = "", Evidence(), [NO_ANSWER]

    if stop is None:
        warnings.append("The run did not finish.")
    elif stop.reason != "answered" and stop.detail:
        warnings.append(stop.detail)
    return AnsweredQuestion(question, text, found, blocks_with_answer(turn), warnings)


def warnings_about(answer: Reply) -> list[str]:
    warnings = []
    if answer.purpose == "wrap_up":
        warnings.append("This answer is incomplete: it is the best so far.")
    if answer.finish == "length":
        warnings.append("This answer was cut off.")
    return warnings


def blocks_with_answer(turn: Sequence[Event]) -> list[Block]:
    """The parts of a turn's results that go with its answer. Those of specialists count too."""
    table = final_table(turn)
    chosen: list[Block] = [table.block] if table else []
    for call, result in history.finished_calls(turn):
        for block in description_of(call, result).blocks:
            is_chart = block.type == "image" and not block.for_model
            is_warning = block.type == "text" and block.warning  # such as why a chart could not be drawn
            if (is_chart or is_warning) and block not in chosen:
                chosen.append(block)
    return chosen


def final_table(turn: Sequence[Event]) -> FinalTable | None:
    """The last table that its tool offers for the answer. Earlier ones were steps on the way to it."""
    for call, result in reversed(history.finished_calls(turn)):
        for position, block in enumerate(description_of(call, result).blocks):
            if block.type == "table" and block.with_answer:
                return FinalTable(call.id, position, block)
    return None
