"""What the page and the terminal show with an answer."""

from typing import Literal

from .description import Part

Verdict = Literal["matched", "unsourced", "near_miss"]


class Mark(Part):
    """One figure or link, at `answer.text[start:end]`. Marks are in order and never overlap."""

    start: int
    end: int
    text: str
    kind: Literal["figure", "link"]
    verdict: Verdict
    call_id: str | None = None  # None when the source is the user's own words, or there is no source
    found: str = ""  # as the source writes it
    edited: bool = False
    label: str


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


class Evidence(Part):
    marks: tuple[Mark, ...] = ()
    pages: tuple[Page, ...] = ()
    maths: tuple[Maths, ...] = ()
