"""Cutting documents into passages that a search can rank, and widening a passage to its whole table."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from .document import Document, Section, render_blocks
from .marks import SCAN_MARK
from .table import DocumentTable

PASSAGE_CHARS = 800
MIN_PASSAGE_CHARS = 500
MAX_LAST_PASSAGE_CHARS = 1000  # so that a section does not end in a very short passage
# Passages overlap, so that a phrase is whole in at least one.
MIN_OVERLAP_CHARS = 60
MAX_OVERLAP_CHARS = 250
MAX_WHOLE_TABLE_CHARS = 6_000  # a table on a page or slide is whole at any size
MAX_ROW_CHARS = 2_000


@dataclass
class Passage:
    path: str
    document: Document
    section: Section
    section_line: int  # the line of the document on which the section's text begins
    start: int  # in the section's text
    end: int
    headings: str = ""  # of a long table, of which this holds some later rows
    is_part_of_table: bool = False

    @property
    def text(self) -> str:
        return self.section.text[self.start : self.end]

    @property
    def line(self) -> int:
        return self.section_line + self.section.text.count("\n", 0, self.start)

    def to_json(self) -> dict[str, Any]:
        fields: dict[str, Any] = {"path": self.path, **self.document.place(self.section, self.line)}
        if self.is_part_of_table:
            fields["note"] = "These are the headings and only some rows of a long table."
        return fields | {"text": f"{self.headings}\n{self.text}" if self.headings else self.text}


class TableSpan(NamedTuple):
    """Where a table lies in its section's text."""

    start: int
    headings_end: int  # after the caption and the rows of headings
    end: int


def split_into_passages(path: str, document: Document) -> Iterator[Passage]:
    for section, first_line in document.numbered_sections():
        yield from split_section(path, document, section, first_line)


def split_section(path: str, document: Document, section: Section, first_line: int) -> Iterator[Passage]:
    if section.text != SCAN_MARK:
        for start, end in passage_spans(section.text):
            yield Passage(path, document, section, first_line, start, end)


def passage_spans(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    while len(text) - start > MAX_LAST_PASSAGE_CHARS:
        end = last_break(text, start + MIN_PASSAGE_CHARS, start + PASSAGE_CHARS) or start + PASSAGE_CHARS
        yield start, end
        overlap = last_break(text, end - MAX_OVERLAP_CHARS, end - MIN_OVERLAP_CHARS)
        start = overlap + 1 if overlap else end - MIN_OVERLAP_CHARS
    yield start, len(text)


def last_break(text: str, start: int, end: int) -> int | None:
    """The index of the last line break in a range, or else of the last space."""
    for separator in ("\n", " "):
        index = text.rfind(separator, start, end)
        if index > 0:
            return index
    return None


def widen_to_tables(passage: Passage) -> Passage:
    """Take in the whole of each table that the passage reaches into, since a row says little on its own."""
    text = passage.section.text
    for table in table_spans(passage):
        if table.end <= passage.start or table.start >= passage.end:
            continue
        if passage.document.has_numbered_sections or table.end - table.start <= MAX_WHOLE_TABLE_CHARS:
            passage = replace(passage, start=min(passage.start, table.start), end=max(passage.end, table.end))
            continue
        start, end = whole_lines(text, passage.start, passage.end)
        headings = passage.headings
        if start > table.headings_end:
            headings = text[table.start : table.headings_end][:MAX_ROW_CHARS]
        else:
            start = min(start, table.start)
        passage = replace(passage, start=start, end=end, headings=headings, is_part_of_table=True)
    return passage


def table_spans(passage: Passage) -> Iterator[TableSpan]:
    section = passage.section
    if passage.document.kind == "text" and passage.path.lower().endswith((".csv", ".tsv")):
        start = len(section.text) - len(section.text.lstrip())
        yield TableSpan(start, max(section.text.find("\n", start), start), len(section.text))
        return
    start = 0
    for block in section.blocks:
        lines = render_blocks([block])
        length = sum(len(line) + 1 for line in lines)
        if isinstance(block, DocumentTable) and lines:
            # Where no row is known to be headings, the first one is the best guide to the columns.
            heading_count = len(lines) - len(block.rows()) + max(len(block.column_headings), 1)
            yield TableSpan(start, start + len("\n".join(lines[:heading_count])), start + length - 1)
        start += length


def whole_lines(text: str, start: int, end: int) -> tuple[int, int]:
    """Move both ends of a span outwards to the ends of their lines, unless those are far away."""
    line_start = text.rfind("\n", 0, start) + 1
    line_end = text.find("\n", end)
    if line_end < 0:
        line_end = len(text)
    return max(line_start, start - MAX_ROW_CHARS), min(line_end, end + MAX_ROW_CHARS)


def is_within(passage: Passage, other: Passage) -> bool:
    return passage.section is other.section and other.start <= passage.start and passage.end <= other.end
