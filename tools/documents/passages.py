"""Cutting documents into passages that a search can rank."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from .document import Document, Section
from .marks import SCAN_MARK

PASSAGE_CHARS = 800
MIN_PASSAGE_CHARS = 500
MAX_LAST_PASSAGE_CHARS = 1000  # so that a section does not end in a very short passage
# Passages overlap, so that a phrase is whole in at least one.
MIN_OVERLAP_CHARS = 60
MAX_OVERLAP_CHARS = 250
MAX_FIRST_ROW_CHARS = 300
TABLE_ROWS_PATTERN = re.compile(r"(\n.*\|.*)+(?=\n|\Z)")  # lines such as "Revenue | 1,200"


@dataclass
class Passage:
    path: str
    document: Document
    section: Section
    section_line: int  # the line of the document on which the section's text begins
    start: int  # in the section's text
    end: int

    @property
    def text(self) -> str:
        return self.section.text[self.start : self.end]

    def to_json(self) -> dict[str, Any]:
        line = self.section_line + self.section.text.count("\n", 0, self.start)
        fields = {"path": self.path, **self.document.place(self.section, line)}
        is_table = self.document.unit == "sheet" or self.path.lower().endswith((".csv", ".tsv"))
        if is_table and self.start > 0:  # the first row says what the columns are
            first_row, _, _ = self.section.text.lstrip().partition("\n")
            fields["first_row"] = first_row[:MAX_FIRST_ROW_CHARS]
        return fields | {"text": self.text}


def split_into_passages(path: str, document: Document) -> Iterator[Passage]:
    for section, first_line in document.numbered_sections():
        if section.text != SCAN_MARK:
            for start, end in passage_spans(section.text):
                yield Passage(path, document, section, first_line, start, end)


def passage_spans(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    while len(text) - start > MAX_LAST_PASSAGE_CHARS:
        end = last_break(text, start + MIN_PASSAGE_CHARS, start + PASSAGE_CHARS) or start + PASSAGE_CHARS
        end = extend_over_table(text, end)
        yield start, end
        if end == len(text):
            return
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


def extend_over_table(text: str, end: int) -> int:
    """Move a passage's end past the table rows that follow it, so that a short table stays whole."""
    rows = TABLE_ROWS_PATTERN.match(text[end : end + PASSAGE_CHARS])
    if not rows:
        return end
    table_end = end + rows.end()
    ends_with_line = table_end == len(text) or text[table_end] == "\n"
    return table_end if ends_with_line else end
