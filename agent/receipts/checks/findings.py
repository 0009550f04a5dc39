"""What a check finds out about one part of an answer, before it is put into words and stored as a `Mark`."""

from dataclasses import dataclass
from typing import NamedTuple

from ...results.verdicts import Kind, Operand, Verdict
from ..reading.facts import Fact
from ..reading.pieces import Piece


class AnswerSpan(NamedTuple):
    start: int
    end: int
    kind: Kind


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    piece: Piece | None = None
    fact: Fact | None = None
    found: str = ""  # as the source writes it; for a slip, the right value
    is_rounded: bool = False
    working: str = ""  # the sum that was recomputed
    operands: tuple[Operand, ...] = ()
    rests_on: tuple[str, ...] = ()  # figures with no source that went into it
    from_picture: bool = False
    doubt: str = ""  # why the source does not confirm the claim, although it has the same value or words

    @property
    def is_sound(self) -> bool:
        return self.verdict in ("matched", "derived")

    @property
    def is_wrong(self) -> bool:
        return self.verdict in ("near_miss", "slip")


UNSOURCED = Finding("unsourced")
Findings = dict[AnswerSpan, Finding]


def finding_from(fact: Fact, verdict: Verdict, is_rounded: bool = False) -> Finding:
    return Finding(verdict, fact.piece, fact, fact.text, is_rounded)
