"""What counts as evidence: what a person typed or a tool found, and nothing that a model wrote."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ..events import Call, ToolResult, UserMessage
from ..results import description
from ..results.links import address, links
from ..results.reading import description_of
from ..results.verdicts import Cell, Maths, Page
from .claims import YEAR, without
from .figures import UNITS, figures, stated_scales

TERSE_CHARS, TERSE_FIGURES = 400, 8
WALL = " | "


@dataclass(frozen=True, eq=False)
class Source:
    text: str
    name: str  # finishes the phrase "From ..."
    seq: int = 0
    call: Call | None = None
    edited: bool = False
    said: description.EvidenceSource = field(default_factory=lambda: description.EvidenceSource(name=""))
    check: str = ""  # its result's badge

    @cached_property
    def terse(self) -> bool:
        """A tool's direct answer, where a likeness is seldom chance, as it may be in a page or a table."""
        short = self.call and not (self.said.link or self.said.path) and len(self.text) <= TERSE_CHARS
        return bool(self.said.calculation or (short and len(list(figures(self.text))) <= TERSE_FIGURES))

    @cached_property
    def scales(self) -> frozenset[int]:
        return stated_scales(self.text[:50_000])

    @cached_property
    def counts(self) -> frozenset[str]:
        """What its numbers are called, such as the "files" of total_files."""
        fields = self.said.text.items() if isinstance(self.said.text, dict) else ()
        return frozenset(name.rpartition("_")[2] for name, value in fields if type(value) is int)

    @cached_property
    def inputs(self) -> str:
        """What the model put into a calculation."""
        given = self.call.inputs if self.call and self.said.calculation and not self.edited else None
        return "\n".join(text for _, text in leaves(given))

    @property
    def page(self) -> Page | None:
        link = self.said.link
        return (
            Page(title=self.said.title or link, link=link, call_id=self.call.id)
            if link and self.call
            else None
        )

    @property
    def maths(self) -> Maths | None:
        if not (self.call and self.said.calculation):
            return None
        worked = self.said.calculation.model_dump()
        return Maths(call_id=self.call.id, check=self.check, edited=self.edited, **worked)

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def cell(self, index: int) -> Cell | None:
        """A table's text is a line of headings, then a line for each row."""
        if not self.said.rows or not 0 < (line := bisect_right(self.line_starts, index) - 1) <= len(
            self.said.rows
        ):
            return None
        column = self.text.count(WALL, self.line_starts[line], index)
        return Cell(row=line - 1, column=column, heading="".join(self.said.columns[column : column + 1]))


def from_user(message: UserMessage, seq: int) -> list[Source]:
    if message.scope:  # a specialist's task is written by the model
        return []
    notes = [
        Source(file.note, f"the summary of {file.name}", seq) for file in message.attachments if file.note
    ]
    return [Source(message.text, "your message", seq, edited=message.edited), *notes]


def from_result(call: Call, result: ToolResult, seq: int, written: set[str]) -> list[Source]:
    """`written` holds the model's earlier arguments, which a tool may have stored and now hands back."""
    edited, whole = call.edited or result.edited, description_of(call, result)
    own = [] if edited else [text for _, text in leaves(call.inputs)]
    echoes = set() if edited else {*map(squeeze, own)}
    longest = max(map(len, echoes), default=0) * 2 + 20

    def is_echo(text: str) -> bool:
        return (len(text) < longest and squeeze(text) in echoes) or (
            not edited and " " in text and squeeze(text) in written
        )

    def line(cells: list[Any]) -> str:
        texts = ("" if cell is None else str(cell) for cell in cells)
        return WALL.join("" if is_echo(text) else text.replace("\n", " ").replace("|", "/") for text in texts)

    sources = []
    for said in whole.sources:
        lines = [line(row) for row in (said.columns, *said.rows)] if said.rows else []
        for key, text in leaves(said.text):
            if not is_echo(text):
                # A page's words are its own, and what lies deep is data. The rest may quote the call.
                at_top = text is said.text or (
                    isinstance(said.text, dict)
                    and key in said.text
                    and not isinstance(said.text[key], list | dict)
                )
                quotes = at_top and not (said.link or said.path)
                lines.append(keyed(key, without_given(text, "\n".join(own)) if quotes else text))
        text = "\n".join([*lines, said.link] if said.link else lines)
        sources.append(
            Source(text, said.name, seq, call, edited, said, whole.badge.text if whole.badge else "")
        )
    return sources


def without_given(text: str, given: str) -> str:
    """A line such as "17 * 23 = 391" vouches only for the 391."""
    values = {f.values[0] for f in figures(given) if len(text) <= TERSE_CHARS or not YEAR.fullmatch(f.text)}
    addresses = {address(link.text) for link in links(given)}
    spans = (
        [(link.start, link.end) for link in links(text) if address(link.text) in addresses]
        if addresses
        else []
    )
    if values:
        prose = without(text, ((link.start, link.end) for link in links(text)))
        spans += [(figure.start, figure.end) for figure in figures(prose) if figure.values[0] in values]
    return without(text, spans) if spans else text


def keyed(key: str, text: str) -> str:
    """A key names its value. It may also give the unit, as wait_ms does, or be data, as a year is."""
    unit = key.rpartition("_")[2]
    name = key if key[:1].isdigit() else re.sub(r"\d", "", key)
    return (f"{name}\t" if name and len(text) < 80 else "") + text + (f" {unit}" if unit in UNITS else "")


def leaves(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    """Each string and number in some JSON, with the key that it stands under."""
    if isinstance(value, dict):
        for name, item in value.items():
            yield from leaves(item, str(name))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from leaves(item, key)
    elif value is not None and not isinstance(value, bool):
        yield key, str(value)


def squeeze(text: str) -> str:
    """Tools tidy what they echo."""
    return " ".join(text.casefold().split()).replace(",", "") if len(text) < 100_000 else text.strip()
