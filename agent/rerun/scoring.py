"""Scoring one conversation of `glassloop eval` against the answer and the tools that its case expects."""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise
from typing import Annotated, Any
from unicodedata import normalize

from pydantic import ConfigDict, Field, field_validator

from .. import history
from ..events import Event, Record, Reply, Started, Stopped, ToolResult
from ..receipts import evidence

# Such as -12.5, 1,234,567 or 12,34,567.
NUMBER = re.compile(r"(?<![\w.])-?(?:\d{1,3}(?:,\d{2,3})*,\d{3}(?!\d)|\d+)(?:\.\d+)?")
SUPERSCRIPTS = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
NonBlank = Annotated[str, Field(pattern=r"\S")]


class Case(Record):
    """One line of a file of questions."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    id: str = ""
    kind: str = "all"
    earlier: tuple[NonBlank, ...] = ()  # asked first, in the same conversation
    question: NonBlank
    attachments: tuple[NonBlank, ...] = ()  # for the first question, as paths from the file's folder
    answer: tuple[str, ...]  # each must be in the answer; "a|b" accepts either
    tools: tuple[str, ...] | None = None  # the tools that the question should use, in order
    results: dict[str, Any] = {}  # by tool: what it returns here, whatever it is asked

    @field_validator("answer", mode="before")
    @classmethod
    def one_or_many(cls, value: Any) -> Any:
        return value if isinstance(value, list | tuple) else [value]

    @field_validator("answer")
    @classmethod
    def refuse_empty(cls, answer: tuple[str, ...]) -> tuple[str, ...]:
        if not all(normalise_formula(option) for option in "|".join(answer).split("|")):
            raise ValueError("an empty answer would match anything")
        return answer


class Score(Record):
    right: bool
    mistakes: tuple[str, ...]  # the answer's red marks
    routed: bool | None  # whether it used the expected tools; None if the case expects none in particular
    calls: int
    valid_calls: int
    steps: int
    tokens: int
    seconds: float
    text: str
    ending: str  # why the run ended without a whole answer, if it did
    tools: tuple[str, ...]


def score(case: Case, events: Sequence[Event]) -> Score:
    turn = history.this_turn(events)
    replies = history.of_type(Reply, turn)
    calls = [call for reply in replies for call in reply.calls]
    answer = history.final_answer([event for event in turn if event.scope is None])
    text = answer.text if answer else ""
    used = tuple(dict.fromkeys(call.name for call in calls))
    # Each outage cost a step, which is not the model's fault.
    outages = sum(stop.outage for stop in history.of_type(Stopped, turn))
    has_expected = bool(answer) and all(contains_answer(text, expected) for expected in case.answer)
    marks = evidence(events, answer).marks if answer else ()
    mistakes = tuple(f"{mark.text}: {mark.label}" for mark in marks if mark.is_wrong)
    return Score(
        right=has_expected and not mistakes,
        mistakes=mistakes,
        routed=None if case.tools is None else used == tuple(dict.fromkeys(case.tools)),
        calls=len(calls),
        valid_calls=sum(result.status == "ok" for result in history.of_type(ToolResult, turn)),
        steps=history.steps_taken(turn) - outages,
        tokens=history.tokens_spent(turn),
        seconds=working_seconds(turn),
        text=text,
        ending=history.of_type(Stopped, turn)[-1].detail,
        tools=used,
    )


def working_seconds(turn: Sequence[Event]) -> float:
    """Time from each event to the next, but not while stopped or while a model was being loaded."""
    seconds = 0.0
    for event, following in pairwise(turn):
        if not isinstance(event, Stopped | Started):
            seconds += (following.at - event.at).total_seconds()
    return seconds


def contains_answer(text: str, expected: str) -> bool:
    """Numbers match by value, words as whole words, and formulas whatever their spacing and power sign."""
    return any(contains_option(text.replace("−", "-"), option.strip()) for option in expected.split("|"))


def contains_option(text: str, option: str) -> bool:
    if NUMBER.fullmatch(option):
        figures = NUMBER.findall(text.replace("{,}", ","))
        return Decimal(option.replace(",", "")) in {Decimal(figure.replace(",", "")) for figure in figures}
    if re.fullmatch(r"[\w\s'.,]+", option):
        return bool(re.search(rf"(?<!\w){re.escape(option)}(?!\w)", text, re.IGNORECASE))
    # Spaces are ignored in a formula. So each sentence is also tried alone, or "x+1. 2 more" would read 1.2.
    sentences = re.split(r"\.\s", text)
    pattern = rf"(?<![\d.-]){re.escape(normalise_formula(option))}(?!\.?\d)"
    return any(re.search(pattern, normalise_formula(part)) for part in [text, *sentences])


def normalise_formula(text: str) -> str:
    """Write powers with ^, and remove spaces, multiplication signs and LaTeX's markup."""
    text = SUPERSCRIPTS.sub(lambda power: f"^{normalize('NFKC', power[0])}", text)
    return re.sub(r"\\(?:cdot|left|right)|[\s*\\{}]", "", text.replace("**", "^")).lower()
