"""What a review finds out about an answer. The log stores it, and the page and the terminal show it.

A review compares each figure, link, formula, quotation and page reference in an answer with the sources,
which are the tools' results and the user's messages. Each gets a `Mark`, and `Evidence` holds them all.
"""

from collections import Counter
from typing import Literal

from .description import FrozenModel, Picture, Place

Verdict = Literal[
    "matched",  # a source contains the same value
    "derived",  # the answer calculates it from other figures, and recomputing gave the same value
    "unsourced",  # no source supports it, and none contradicts it
    "near_miss",  # wrong: it is a source's value copied with a mistake, such as two swapped digits
    "slip",  # wrong: the answer calculates it from other figures, and recomputing gave another value
]
Kind = Literal["figure", "link", "formula", "quotation", "page"]
# Left, top, right and bottom, as fractions of a page's width and height
Box = tuple[float, float, float, float]


class Operand(FrozenModel):
    """An input of a calculation that the answer makes, such as 744 in "2,318 + 744 = 3,062"."""

    text: str
    verdict: Verdict  # a constant, such as 12 or 100, is "matched"
    label: str
    call_id: str | None = None
    place: Place | None = None


class Cell(FrozenModel):
    """A cell of the table in a tool's result. Both numbers count from 0."""

    row: int
    column: int
    heading: str = ""


class Mark(FrozenModel):
    """What was found about `answer.text[start:end]`. Marks are in order and never overlap.

    A formula's mark leaves out its delimiters, and a quotation's mark leaves out the quotation marks.
    """

    start: int
    end: int
    text: str
    kind: Kind
    verdict: Verdict
    call_id: str | None = None  # the call whose result is the source; None if the user is, or nothing is
    found: str = ""  # the value as the source writes it; for a slip, the recomputed value
    edited: bool = False  # a person edited the source, in a fork
    label: str  # one sentence that explains the verdict to the user
    # Where a matched value is, as a footnote gives it: "report.pdf, page 58: Total equity, 2018".
    # It is empty if the user typed the value.
    citation: str = ""
    working: str = ""  # the calculation that was recomputed, in plain text: "2,318 + 744"
    operands: tuple[Operand, ...] = ()
    rests_on: tuple[str, ...] = ()  # inputs of its calculation that have no source; a warning, not an error
    from_picture: bool = False  # the model may have read it in a picture, where nothing can check it
    cell: Cell | None = None
    place: Place | None = (
        None  # if the source is a document. For an unsourced figure, the page that it cites.
    )
    # A review may hold a picture of the page itself, in place of a `Place` from which to draw it.
    image: str = ""  # the key of a PageImage, in this review or an earlier one
    boxes: tuple[Box, ...] = ()  # the areas to highlight on that image

    @property
    def is_wrong(self) -> bool:
        return self.verdict in ("near_miss", "slip")


class PageImage(FrozenModel):
    """A picture of a cited page of a document. A log stores it once, and marks refer to it by `key`."""

    key: str
    name: str  # "report.pdf, page 47"
    image: Picture


class Page(FrozenModel):
    """A web page that is a source of the answer."""

    title: str
    link: str
    call_id: str


class Maths(FrozenModel):
    """A calculation that a tool made for the answer."""

    call_id: str
    read_as: str  # the problem, as the tool understood it
    result: str
    check: str  # the text of the result's badge, such as "verified"
    latex: str = ""
    edited: bool = False
    rests_on: tuple[str, ...] = ()  # its inputs that have no source


class Evidence(FrozenModel):
    """All that was found out about one answer."""

    marks: tuple[Mark, ...] = ()
    pages: tuple[Page, ...] = ()
    maths: tuple[Maths, ...] = ()
    images: tuple[PageImage, ...] = ()
    coverage: str = ""  # how much of its documents the model read: "Read pages 56 to 60 of 160 in report.pdf"

    def summary(self) -> str:
        """One line, such as "4 figures traced, 1 recomputed". It is empty when nothing is marked."""
        parts = []
        traced = Counter(mark.kind for mark in self.marks if mark.verdict == "matched")
        if traced:
            parts.append(join_with_and([count_of(kind, count) for kind, count in traced.items()]) + " traced")
        verdicts = Counter(mark.verdict for mark in self.marks if not mark.from_picture)
        others = {
            "recomputed": verdicts["derived"],
            "read from a picture": sum(mark.from_picture for mark in self.marks),
            "unconfirmed": verdicts["unsourced"],
            "wrong": verdicts["near_miss"] + verdicts["slip"],
        }
        parts += [f"{count} {words}" for words, count in others.items() if count]
        return ", ".join(parts)


def count_of(kind: Kind, count: int) -> str:
    noun = "page reference" if kind == "page" else kind
    return f"1 {noun}" if count == 1 else f"{count} {noun}s"


def join_with_and(items: list[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last
