"""Judging a conversation against what a file of questions expects."""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise
from typing import Any

from pydantic import ConfigDict, field_validator

from . import history
from .events import Event, Record, Reply, Started, Stopped, ToolResult

NUMBER = re.compile(r"(?<![\w.])-?(?:\d{1,3}(?:,\d{2,3})*,\d{3}(?!\d)|\d+)(?:\.\d+)?")


class Case(Record):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    id: str = ""
    kind: str = "all"
    earlier: tuple[str, ...] = ()  # asked first, in the same conversation
    question: str
    answer: tuple[str, ...]  # each must be in the answer; "a|b" accepts either
    tools: tuple[str, ...] | None = None  # the tools that the question should use, in order
    results: dict[str, Any] = {}  # by tool: what it returns here, whatever it is asked

    @field_validator("answer", mode="before")
    @classmethod
    def one_or_many(cls, value: Any) -> Any:
        return value if isinstance(value, list | tuple) else [value]


class Score(Record):
    right: bool
    routed: bool | None
    calls: int
    valid_calls: int
    steps: int
    tokens: int
    seconds: float
    text: str
    tools: tuple[str, ...]


def score(case: Case, events: Sequence[Event]) -> Score:
    turn = history.this_turn(events)
    replies = history.of_kind(Reply, turn)
    calls = [call for reply in replies for call in reply.calls]
    answer = history.has_answer([event for event in turn if event.scope is None])
    text = answer.text if answer else ""
    used = tuple(dict.fromkeys(call.name for call in calls))
    return Score(
        right=bool(answer) and all(says(text, expected) for expected in case.answer),
        routed=None if case.tools is None else used == tuple(dict.fromkeys(case.tools)),
        calls=len(calls),
        valid_calls=sum(result.status == "ok" for result in history.of_kind(ToolResult, turn)),
        steps=len(replies),
        tokens=history.tokens_spent(turn),
        seconds=working_seconds(turn),
        text=text,
        tools=used,
    )


def working_seconds(turn: Sequence[Event]) -> float:
    """Time from each event to the next, but not while stopped or while a model was being loaded."""
    gaps = [(b.at - a.at).total_seconds() for a, b in pairwise(turn) if not isinstance(a, Stopped | Started)]
    return sum(gaps)


def says(text: str, expected: str) -> bool:
    """Numbers match by value, words as whole words, and formulas whatever their spacing and power sign."""
    return any(has(text, option.strip()) for option in expected.split("|"))


def has(text: str, option: str) -> bool:
    if NUMBER.fullmatch(option):
        figures = NUMBER.findall(text.replace("−", "-").replace("{,}", ","))
        return Decimal(option.replace(",", "")) in {Decimal(figure.replace(",", "")) for figure in figures}
    if re.fullmatch(r"[\w\s'.,]+", option):
        return bool(re.search(rf"(?<!\w){re.escape(option)}(?!\w)", text, re.IGNORECASE))
    return bool(re.search(rf"(?<![\d.]){re.escape(formula(option))}(?!\.?\d)", formula(text)))


def formula(text: str) -> str:
    return re.sub(r"\\(?:cdot|left|right)|[\s*\\{}]", "", text.replace("**", "^")).lower()
