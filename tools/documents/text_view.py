"""Showing a person a file that has no pictures of its pages, such as a Word file or a spreadsheet.

The file is divided into parts that a browser can draw quickly. A part is a list of headings, paragraphs and
tables, with the spots at which the cited texts stand. `docs/tools.md` describes that form.
"""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import count, groupby, islice
from typing import Any

from .document import Document, Heading, Section
from .pdf.highlights import count_shared_start
from .table import DocumentTable, render_table

Json = dict[str, Any]

MAX_PART_LINES = 300
MAX_PART_CHARS = 30_000
MAX_CANDIDATES = 10_000
CONTEXT_CHARS = 400
CSV_SUFFIXES = (".csv", ".tsv")
CSV_SAMPLE_CHARS = 4_000


@dataclass(frozen=True)
class ViewLine:
    """A heading, a line of a paragraph or a table's row."""

    section: Section
    block: int  # the number of its block in the section
    start: int  # in the section's text
    text: str  # as a reading has it
    level: int = 0  # of a heading
    cells: list[str] | None = None  # of a row
    row_number: int = 0  # of a row, among all those of its section
    headings: list["ViewLine"] = field(
        default_factory=list
    )  # the rows that head its table, if they precede it
    is_heading_row: bool = False


@dataclass(frozen=True)
class CitedSpan:
    section: Section
    start: int  # in the section's text
    end: int


def text_view(document: Document, name: str, source: Json, texts: list[str]) -> Json | None:
    """The part that `source` asks for or cites, or None if the file no longer has the cited text."""
    sections = [section for section in document.sections if section.page == source.get("page")]
    spans = []
    for text, offset in zip(texts, source["offsets"], strict=True):
        before, after = "", ""
        if offset is not None:
            before, after = source["text"][:offset], source["text"][offset + len(text) :]
        spans.append(find_span(sections or document.sections, before, text, after))
    if spans and not spans[0] and not source.get("part"):
        return None

    is_csv = name.lower().endswith(CSV_SUFFIXES) and document.kind == "text"
    parts = divide(document, is_csv)
    number = min(source.get("part") or part_with(parts, spans[0] if spans else None), len(parts))
    blocks = group_into_blocks(parts[number - 1])
    is_grid = is_csv or document.unit == "sheet"
    has_whole_sections = document.unit != "section" and len(parts) == len(document.sections)
    return {
        "blocks": [block_json(lines, is_grid) for lines in blocks],
        "spots": [spots_of(span, blocks) if span else [] for span in spans],
        "part": number,
        "part_count": len(parts),
        "unit": document.unit.capitalize() if has_whole_sections else "Part",
        "title": str(blocks[0][0].section.page) if blocks and document.unit == "sheet" else "",
    }


def find_span(sections: list[Section], before: str, text: str, after: str) -> CitedSpan | None:
    """The place that has the text on the same line as was cited, and the most like surroundings."""
    _, _, line_start = before.rpartition("\n")
    line_end, _, _ = after.partition("\n")
    line = re.compile(re.escape(line_start + text + line_end))
    best = None
    best_likeness = -1
    for section in sections:
        for match in islice(line.finditer(section.text), MAX_CANDIDATES):
            start = match.start() + len(line_start)
            end = start + len(text)
            own_before = section.text[max(start - CONTEXT_CHARS, 0) : start]
            likeness = count_shared_start(reversed(before), reversed(own_before))
            likeness += count_shared_start(after, section.text[end : end + CONTEXT_CHARS])
            if likeness > best_likeness:
                best, best_likeness = CitedSpan(section, start, end), likeness
    return best


def divide(document: Document, is_csv: bool) -> list[list[ViewLine]]:
    """A slide or a sheet begins a new part. Other sections run on, as they do in the file."""
    parts: list[list[ViewLine]] = [[]]
    chars = 0
    for section in document.sections:
        lines = csv_lines(section) if is_csv else section_lines(section)
        for index, line in enumerate(lines):
            begins_part = index == 0 and document.unit != "section"
            is_full = len(parts[-1]) >= MAX_PART_LINES or chars > MAX_PART_CHARS
            if parts[-1] and (begins_part or is_full):
                parts.append(list(line.headings))  # a table that goes on shows its headings again
                chars = 0
            parts[-1].append(line)
            chars += len(line.text)
    return parts


def section_lines(section: Section) -> Iterator[ViewLine]:
    start = 0
    row_numbers = count(1)
    for number, block in enumerate(section.blocks):
        if isinstance(block, DocumentTable):
            lines = table_lines(section, number, block, row_numbers)
        elif isinstance(block, Heading):
            lines = [ViewLine(section, number, 0, block.text, level=block.level)]
        else:
            lines = [ViewLine(section, number, 0, text) for text in block.text.split("\n")]
        headings: list[ViewLine] = []
        for line in lines:
            placed = replace(line, start=start, headings=headings)
            if line.is_heading_row:
                headings = [*headings, placed]
            yield placed
            start += len(line.text) + 1


def table_lines(section: Section, number: int, table: DocumentTable, rows: Iterator[int]) -> list[ViewLine]:
    texts = render_table(table)
    lines = [ViewLine(section, number, 0, texts.pop(0))] if table.caption else []
    for index, (text, cells) in enumerate(zip(texts, table.rows(), strict=True)):
        is_heading_row = index < len(table.column_headings)
        lines.append(
            ViewLine(
                section, number, 0, text, cells=cells, row_number=next(rows), is_heading_row=is_heading_row
            )
        )
    return lines


def csv_lines(section: Section) -> Iterator[ViewLine]:
    """The records of a CSV file, which is read as text. A quoted cell may take several of its lines."""
    sample = section.text[:CSV_SAMPLE_CHARS]
    delimiter = max(",;\t|", key=sample.partition("\n")[0].count)
    texts = section.text.split("\n")
    reader = csv.reader((f"{text}\n" for text in texts), delimiter=delimiter)
    headings: list[ViewLine] = []
    start = lines_read = 0
    for number, cells in enumerate(reader, 1):
        text = "\n".join(texts[lines_read : reader.line_num])
        line = ViewLine(
            section,
            0,
            start,
            text,
            cells=cells,
            row_number=number,
            headings=headings,
            is_heading_row=number == 1,
        )
        yield line
        headings = headings or [line]
        start += len(text) + 1
        lines_read = reader.line_num


def part_with(parts: list[list[ViewLine]], span: CitedSpan | None) -> int:
    for number, lines in enumerate(parts, 1):
        if span and any(holds(line, span.section, span.start) for line in lines):
            return number
    return 1


def holds(line: ViewLine, section: Section, offset: int) -> bool:
    return line.section is section and line.start <= offset <= line.start + len(line.text)


def group_into_blocks(lines: list[ViewLine]) -> list[list[ViewLine]]:
    """The lines of each heading, paragraph, caption and table."""
    groups = groupby(lines, key=lambda line: (id(line.section), line.block, line.cells is None))
    return [list(group) for _, group in groups]


def block_json(lines: list[ViewLine], is_grid: bool) -> Json:
    if lines[0].cells is not None:
        return {
            "type": "table",
            "rows": [line.cells for line in lines],
            "heading_rows": sum(line.is_heading_row for line in lines),
            "row_numbers": [line.row_number for line in lines] if is_grid else [],
        }
    text = "\n".join(line.text for line in lines)
    if lines[0].level:
        return {"type": "heading", "text": text, "level": lines[0].level}
    return {"type": "paragraph", "text": text}


def spots_of(span: CitedSpan, blocks: list[list[ViewLine]]) -> list[Json]:
    """Where a span stands in each paragraph and each cell that it touches."""
    spots = []

    def add(place: Json, start: int, length: int) -> None:
        first, last = max(span.start - start, 0), min(span.end - start, length)
        if first < last:
            spots.append(place | {"start": first, "end": last})

    for number, lines in enumerate(blocks):
        if lines[0].section is not span.section:
            continue
        if lines[0].cells is None:
            add({"block": number}, lines[0].start, lines[-1].start + len(lines[-1].text) - lines[0].start)
            continue
        for row, line in enumerate(lines):
            for column, (start, cell) in enumerate(cell_starts(line)):
                add({"block": number, "row": row, "column": column}, start, len(cell))
    return spots


def cell_starts(line: ViewLine) -> Iterator[tuple[int, str]]:
    """Each cell of a row, with where it begins in the section's text."""
    position = 0
    for cell in line.cells or []:
        # In a row of CSV, a quotation mark inside a cell is written twice.
        written = cell if line.text.find(cell, position) >= 0 else cell.replace('"', '""')
        position = max(line.text.find(written, position), position)
        yield line.start + position, cell
        position += len(written)
