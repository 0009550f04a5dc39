"""Judging a conversation against what a file of questions expects."""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise
from typing import Annotated, Any
from unicodedata import normalize

from pydantic import ConfigDict, Field, field_validator

from .. import history
from ..events import Event, Record, Reply, Started, Stopped, ToolResult

NUMBER = re.compile(r"(?<![\w.])-?(?:\d{1,3}(?:,\d{2,3})*,\d{3}(?!\d)|\d+)(?:\.\d+)?")
SUPERSCRIPTS = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
Text = Annotated[str, Field(pattern=r"\S")]


class Case(Record):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    id: str = ""
    kind: str = "all"
    earlier: tuple[Text, ...] = ()  # asked first, in the same conversation
    question: Text
    attachments: tuple[Text, ...] = ()  # for the first question, as paths from the file's folder
    answer: tuple[str, ...]  # each must be in the answer; "a|b" accepts either
    tools: tuple[str, ...] | None = None  # the tools that the question should use, in order
    results: dict[str, Any] = {}  # by tool: what it returns here, whatever it is asked

    @field_validator("answer", mode="before")
    @classmethod
    def one_or_many(cls, value: Any) -> Any:
        return value if isinstance(value, list | tuple) else [value]

    @field_validator("answer")
    @classmethod
    def can_be_missed(cls, answer: tuple[str, ...]) -> tuple[str, ...]:
        if not all(formula(option) for option in "|".join(answer).split("|")):
            raise ValueError("an empty answer would match anything")
        return answer


class Score(Record):
    right: bool
    routed: bool | None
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
    # Each cost a step, by no fault of the model.
    outages = sum(stop.outage for stop in history.of_type(Stopped, turn))
    return Score(
        right=bool(answer) and all(says(text, expected) for expected in case.answer),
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
    gaps = [(b.at - a.at).total_seconds() for a, b in pairwise(turn) if not isinstance(a, Stopped | Started)]
    return sum(gaps)


def says(text: str, expected: str) -> bool:
    """Numbers match by value, words as whole words, and formulas whatever their spacing and power sign."""
    return any(has(text.replace("−", "-"), option.strip()) for option in expected.split("|"))


def has(text: str, option: str) -> bool:
    if NUMBER.fullmatch(option):
        figures = NUMBER.findall(text.replace("{,}", ","))
        return Decimal(option.replace(",", "")) in {Decimal(figure.replace(",", "")) for figure in figures}
    if re.fullmatch(r"[\w\s'.,]+", option):
        return bool(re.search(rf"(?<!\w){re.escape(option)}(?!\w)", text, re.IGNORECASE))
    sentences = re.split(r"\.\s", text)  # or the next one's first figure would pass for decimals
    pattern = rf"(?<![\d.-]){re.escape(formula(option))}(?!\.?\d)"
    return any(re.search(pattern, formula(part)) for part in [text, *sentences])


def formula(text: str) -> str:
    text = SUPERSCRIPTS.sub(lambda power: f"^{normalize('NFKC', power[0])}", text)
    return re.sub(r"\\(?:cdot|left|right)|[\s*\\{}]", "", text.replace("**", "^")).lower()
