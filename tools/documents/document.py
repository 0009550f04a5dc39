"""The data model that every reader produces, whatever the file's format.

A `Document` is a list of sections. A `Section` is a place that can be cited: a page, a slide, a sheet, or
the text under one heading. It holds blocks, and a block is a heading, a paragraph or a table.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

from .marks import SCAN_MARK
from .table import DocumentTable, render_table
from .wording import pluralize

MAX_SECTION_NAME_CHARS = 80
HEADING_SEPARATOR = " › "


@dataclass
class Heading:
    text: str
    level: int  # 1 is the highest


@dataclass
class Paragraph:
    """Prose, which may have line breaks."""

    text: str


Block = Heading | Paragraph | DocumentTable


@dataclass
class Section:
    """Blocks that share one place in the file."""

    blocks: list[Block]
    page: int | str | None = None  # the number of a page or slide, the name of a sheet, or a heading
    marker: str = ""  # a line that is shown before the text, such as "[Page 3]"
    printed: str = ""  # the number that is printed on the page, if it differs from `page`
    is_recognised: bool = False  # it is a picture, and any text here was recognised from that
    doubtful: list[str] = field(default_factory=list)  # the recognised figures that may be misread
    title: str = ""  # a slide's title, or the headings that it is under, such as "Truro branch › Budget"

    @cached_property
    def text(self) -> str:
        return "\n".join(render_blocks(self.blocks))

    @property
    def is_picture(self) -> bool:
        """Whether it is a scan or a photo whose text is not known."""
        return SCAN_MARK in self.text

    def recognition_fields(self) -> dict[str, Any]:
        """What a tool's result says of text that was recognised."""
        if not self.is_recognised:
            return {}
        return {"recognised": True, "doubtful": self.doubtful} if self.doubtful else {"recognised": True}

    @property
    def line_count(self) -> int:
        """With the marker."""
        marker_lines = 1 if self.marker else 0
        return marker_lines + self.text.count("\n") + 1


class NumberedSection(NamedTuple):
    section: Section
    first_line: int  # the number, in the whole document, of the first line of the section's text


class SectionLine(NamedTuple):
    text: str
    section: Section
    index_in_section: int  # among the lines of its text; -1 for the marker before them

    @property
    def is_marker(self) -> bool:
        return self.index_in_section < 0


@dataclass
class Document:
    kind: str  # as people are told it, such as "PDF" or "Word"
    sections: list[Section]
    unit: Literal["page", "slide", "sheet", "section"] = "section"  # what one section is called
    note: str = ""  # what a reader of any section should know
    contents: list[str] = field(default_factory=list)  # the table of contents

    @property
    def has_numbered_sections(self) -> bool:
        return self.unit in ("page", "slide")

    def summary(self) -> str:
        """The kind and length, such as "PDF, 12 pages, 2 scanned"."""
        if self.unit == "section":
            return f"{self.kind}, {pluralize(self.line_count(), 'line')}"
        summary = f"{self.kind}, {pluralize(len(self.sections), self.unit)}"
        scans = [section for section in self.sections if section.is_picture or section.is_recognised]
        if scans and self.kind == "PDF":
            summary += f", {len(scans):,} scanned"
        return summary

    def line_count(self) -> int:
        return sum(section.line_count for section in self.sections)

    def lines(self) -> list[SectionLine]:
        return lines_in(self.sections)

    def numbered_sections(self) -> list[NumberedSection]:
        numbered = []
        line = 1
        for section in self.sections:
            if section.marker:
                line += 1
            numbered.append(NumberedSection(section, line))
            line += section.text.count("\n") + 1
        return numbered

    def scanned_sections(self) -> list[Section]:
        return [section for section in self.sections if section.is_picture]

    def is_only_pictures(self) -> bool:
        return {section.text for section in self.sections} == {SCAN_MARK}

    def place(self, section: Section, line: int) -> dict[str, Any]:
        """Where a passage stands, in the fields that a tool's result has for it."""
        place: dict[str, Any] = {"page": section.page or f"line {line}"}
        if self.unit in ("slide", "sheet") and section.page:
            place[self.unit] = section.page
        if section.title:
            place["title"] = section.title
        if section.printed:
            place["printed"] = section.printed
        if not self.has_numbered_sections:
            place["line"] = line
        return place | section.recognition_fields()


def render_blocks(blocks: Iterable[Block]) -> list[str]:
    """The text of each heading, paragraph, caption and table row, in order."""
    texts = []
    for block in blocks:
        if isinstance(block, DocumentTable):
            texts += render_table(block)
        else:
            texts.append(block.text)
    return texts


def lines_in(sections: Iterable[Section]) -> list[SectionLine]:
    """The lines that a reading shows: each section's marker, and then its text."""
    lines = []
    for section in sections:
        if section.marker:
            lines.append(SectionLine(section.marker, section, -1))
        lines += [SectionLine(text, section, index) for index, text in enumerate(section.text.split("\n"))]
    return lines


def split_at_headings(blocks: Iterable[Block]) -> list[Section]:
    """Sections for a file that has no pages. Each heading begins one, and gives it its name."""
    sections: list[Section] = []
    for block in blocks:
        name = section_name(block) if isinstance(block, Heading) else ""
        if name or not sections:
            sections.append(Section([], name or None))
        sections[-1].blocks.append(block)
    add_heading_paths(sections)
    return sections


def add_heading_paths(sections: list[Section]) -> None:
    """Give each section the path of its headings, since many may have the same name, such as "Budget"."""
    headed = [section for section in sections if section.page]
    levels = [section.blocks[0].level for section in headed if isinstance(section.blocks[0], Heading)]
    # A first heading that stands above all the others is the document's title, and tells none from another.
    has_top_title = all(level > levels[0] for level in levels[1:])
    path: dict[int, str] = {}  # the heading in force at each level
    for index, (section, level) in enumerate(zip(headed, levels, strict=True)):
        path = {above: name for above, name in path.items() if above < level}
        path[level] = str(section.page)
        section.title = HEADING_SEPARATOR.join(path.values())
        if index == 0 and has_top_title:
            path = {}


def section_name(heading: Heading) -> str:
    """The heading on one line, without the # signs of Markdown."""
    words = heading.text.lstrip("#").split()
    return " ".join(words)[:MAX_SECTION_NAME_CHARS]
