"""What one answer is checked against, and what a check finds."""

import re
from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from ..events import Reply
from ..results.verdicts import Kind, Operand, Verdict
from .figures import figures, stated_scales
from .ledger import Index, Ledger, Sighting
from .sources import Source
from .words import stems

LETTERS = re.compile(r"[^\W\d]{2}")


class Span(NamedTuple):
    start: int
    end: int
    kind: Kind


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    source: Source | None = None
    found: str = ""
    at: int = 0  # where in the source
    rounded: bool = False
    working: str = ""
    operands: tuple[Operand, ...] = ()
    rests_on: tuple[str, ...] = ()
    from_picture: bool = False

    @property
    def is_sound(self) -> bool:
        return self.verdict in ("matched", "derived")


@dataclass(frozen=True)
class Turn:
    ledger: Ledger
    start: int  # the question's place in the log
    end: int  # and the answer's
    answer: Reply

    @cached_property
    def sources(self) -> list[Source]:
        return self.ledger.during(self.start, self.end)

    @cached_property
    def all_sources(self) -> list[Source]:
        """The latest first."""
        return self.ledger.during(0, self.end)[::-1]

    @cached_property
    def question(self) -> str:
        return self.sources[0].text if self.sources and not self.sources[0].call else ""

    @cached_property
    def direct(self) -> Index:
        """What the user gave, and the tools' direct answers."""
        return Index(seen for s in self.sources if s.terse or not s.call for seen in self.ledger.sightings[s])

    @cached_property
    def scales(self) -> frozenset[int]:
        """Those that bare figures may be in, as after "Answer in USD millions"."""
        return stated_scales(f"{self.question}\n{self.answer.text}")

    @cached_property
    def words(self) -> frozenset[str]:
        return stems(f"{self.question}\n{self.answer.text}")

    @cached_property
    def stated(self) -> set[Decimal]:
        return {figure.bare for figure in figures(self.answer.text)}

    @cached_property
    def stated_before(self) -> set[Decimal]:
        """In the answer that this one follows up."""
        earlier = (self.ledger.events[seq] for seq in reversed(range(self.start)))
        last = next((event.text for event in earlier if type(event) is Reply), "")
        return {figure.bare for figure in figures(last)}

    @cached_property
    def saw_picture(self) -> bool:
        return any(seq < self.end for seq in self.ledger.pictures[:1])

    @cached_property
    def rows(self) -> dict[str, list[list[Sighting]]]:
        """Figures that stand side by side, under each word of their label."""
        found = defaultdict(list)
        for source in self.sources:
            rows: list[list[Sighting]] = []
            for seen in self.ledger.sightings[source][:2_000]:
                if not rows or LETTERS.search(source.text, rows[-1][-1].figure.end, seen.figure.start):
                    rows.append([seen])
                elif seen.figure.start >= rows[-1][-1].figure.end:
                    rows[-1].append(seen)
            for row in rows:
                for word in row[0].words if 1 < len(row) < 13 else ():
                    found[word].append(row)
        return found
