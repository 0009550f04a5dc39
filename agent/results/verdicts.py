"""What the page and the terminal show with an answer."""

from collections import Counter
from typing import Literal

from .description import Part, Picture

Verdict = Literal[
    "matched",  # a source has it
    "derived",  # the answer's own arithmetic gives it, from figures that have a source
    "unsourced",  # nothing explains it, and nothing contradicts it
    "near_miss",  # it miscopies a source
    "slip",  # the answer's own arithmetic gives something else
]
Kind = Literal["figure", "link", "formula", "quotation", "page"]
Box = tuple[float, float, float, float]  # left, top, right and bottom, as shares of a page's width and height


class Operand(Part):
    text: str
    verdict: Verdict  # a constant, such as 12 or 100, is "matched"
    label: str
    call_id: str | None = None


class Cell(Part):
    """A place in the rows of a result's table. Both numbers count from 0."""

    row: int
    column: int
    heading: str = ""


class Mark(Part):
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
    rests_on: tuple[str, ...] = ()  # figures with no source that went into it; said quietly, never in red
    from_picture: bool = False  # the model may have read it in a picture, where nothing can check it
    cell: Cell | None = None
    image: str = ""  # the key of a PageImage, in this review or an earlier one: see `receipts.page_images`
    boxes: tuple[Box, ...] = ()  # where it stands on that image

    @property
    def is_wrong(self) -> bool:
        return self.verdict in ("near_miss", "slip")


class PageImage(Part):
    """A cited page of a document. A log holds each once."""

    key: str
    name: str  # "report.pdf, page 47"
    image: Picture


class Page(Part):
    title: str
    link: str
    call_id: str


class Maths(Part):
    call_id: str
    read_as: str
    result: str
    check: str
    latex: str = ""
    edited: bool = False
    rests_on: tuple[str, ...] = ()  # its inputs that have no source


class Evidence(Part):
    marks: tuple[Mark, ...] = ()
    pages: tuple[Page, ...] = ()
    maths: tuple[Maths, ...] = ()
    images: tuple[PageImage, ...] = ()

    def summary(self) -> str:
        """One line, such as "4 figures traced, 1 recomputed". It is empty when nothing is marked."""
        traced = Counter(mark.kind for mark in self.marks if mark.verdict == "matched")
        nouns = {"page": "page reference"}
        counts = [f"{n} {nouns.get(kind, kind)}{'s' * (n > 1)}" for kind, n in traced.items()]
        said = (
            [" and ".join(filter(None, [", ".join(counts[:-1]), counts[-1]])) + " traced"] if counts else []
        )
        rest = Counter("picture" if mark.from_picture else mark.verdict for mark in self.marks)
        rest["wrong"] = rest["near_miss"] + rest["slip"]
        words = {
            "derived": "recomputed",
            "picture": "read from a picture",
            "unsourced": "with no source",
            "wrong": "wrong",
        }
        return ", ".join(said + [f"{rest[key]} {word}" for key, word in words.items() if rest[key]])
