"""What a review finds out about an answer. The log stores it, and the page and the terminal show it."""

from collections import Counter
from typing import Literal

from .description import FrozenModel, Picture

Verdict = Literal[
    "matched",  # a source has it
    "derived",  # the answer's own arithmetic gives it, from figures that have a source
    "unsourced",  # nothing explains it, and nothing contradicts it
    "near_miss",  # it miscopies a source
    "slip",  # the answer's own arithmetic gives something else
]
Kind = Literal["figure", "link", "formula", "quotation", "page"]
Box = tuple[float, float, float, float]  # left, top, right and bottom, as shares of a page's width and height


class Operand(FrozenModel):
    """A figure that went into a sum in the answer."""

    text: str
    verdict: Verdict  # a constant, such as 12 or 100, is "matched"
    label: str
    call_id: str | None = None


class Cell(FrozenModel):
    """A place in the rows of a result's table. Both numbers count from 0."""

    row: int
    column: int
    heading: str = ""


class Mark(FrozenModel):
    """What was found about `answer.text[start:end]`. Marks are in order and never overlap.

    A formula's mark covers what stands between its delimiters, and a quotation's what its quotes hold.
    """

    start: int
    end: int
    text: str
    kind: Kind
    verdict: Verdict
    call_id: str | None = None  # None when the source is the user's own words, or there is no source
    found: str = ""  # as the source writes it; for a slip, the right value
    edited: bool = False
    label: str  # all of the finding in one sentence
    working: str = ""  # the sum that was recomputed, in plain text: "2,318 + 744"
    operands: tuple[Operand, ...] = ()
    rests_on: tuple[str, ...] = ()  # figures with no source that went into it, which do not make it wrong
    from_picture: bool = False  # the model may have read it in a picture, where nothing can check it
    cell: Cell | None = None
    image: str = ""  # the key of a PageImage, in this review or an earlier one: see `receipts.page_images`
    boxes: tuple[Box, ...] = ()  # where it stands on that image

    @property
    def is_wrong(self) -> bool:
        return self.verdict in ("near_miss", "slip")


class PageImage(FrozenModel):
    """A cited page of a document. A log holds each once."""

    key: str
    name: str  # "report.pdf, page 47"
    image: Picture


class Page(FrozenModel):
    """A web page that the answer drew on."""

    title: str
    link: str
    call_id: str


class Maths(FrozenModel):
    """A calculation that a tool made for the answer."""

    call_id: str
    read_as: str
    result: str
    check: str
    latex: str = ""
    edited: bool = False
    rests_on: tuple[str, ...] = ()  # its inputs that have no source


class Evidence(FrozenModel):
    """All that was found out about one answer."""

    marks: tuple[Mark, ...] = ()
    pages: tuple[Page, ...] = ()
    maths: tuple[Maths, ...] = ()
    images: tuple[PageImage, ...] = ()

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
            "with no source": verdicts["unsourced"],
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
