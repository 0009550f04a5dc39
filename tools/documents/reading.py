"""The result of reading a document: the pages, sheet or lines that were asked for."""

import re
import sys
from itertools import groupby
from typing import Any

from ..workers import Refusal
from .document import Document, Section, SectionLine, lines_in
from .marks import SCAN_MARK

Json = dict[str, Any]

MAX_PICTURES = 4
MAX_CONTENTS_CHARS = 800
PAGE_RANGE_PATTERN = re.compile(
    r"""
    \s* (?: p\w*\.? | slides? )? \s*      # "p.", "pages" or "slide"
    (?P<first> \d{1,9} )                  # "47"
    (?P<range> \s* (?: [-–—:] | to | \.\. ) \s* (?P<last> \d{0,9} ) )?  # "-49", or "-" for all the rest
    \s*
    """,
    re.VERBOSE | re.IGNORECASE,
)


def read_excerpt(
    name: str,
    document: Document,
    wanted: str | None,
    max_chars: int,
    start_line: int = 1,
    end_line: int | None = None,
) -> Json:
    """Lines of the pages, sheet or heading that `wanted` names, or of the whole document."""
    lines = lines_in(select_sections(name, document, wanted) if wanted else document.sections)
    first = max(start_line, 1)
    is_backwards = end_line is not None and end_line < first
    if start_line < 0 or first > max(len(lines), 1) or is_backwards:
        subject = f"That part of {name}" if wanted else name
        raise Refusal(f"{subject} has {len(lines):,} lines. Give a range within them, lowest first.")

    notes = [document.note] if document.note else []
    shown = lines[first - 1 : end_line]
    text = "\n".join(line.text for line in shown)
    if len(text) > max_chars:
        text = cut_at_line_end(text, max_chars)
        shown = shown[: text.count("\n") + 1]
        if len(shown[0].text) > max_chars:
            notes.append(f"Line {first} is cut short.")
        notes.append(f"A reading holds {max_chars:,} characters. Go on from line {first + len(shown)}.")

    last = first + len(shown) - 1
    result: Json = {"path": name, "total_lines": len(lines), "start_line": first, "end_line": last}
    if document.kind != "text":
        result["holds"] = document.summary()
        if document.contents and (not wanted or document.unit == "sheet"):
            result["contents"] = format_contents(document)
        if first > 1 and shown[0].section.page:
            result["starts_in"] = f"{document.unit} {shown[0].section.page}"
        scans = scanned_pages(shown) if document.unit == "page" else []
        if len(scans) > MAX_PICTURES:
            notes.append(f"{MAX_PICTURES} scans are shown at a time. Go on from page {scans[MAX_PICTURES]}.")
        result["_display"] = {
            "unit": document.unit,
            "parts": section_spans(shown, len(text)),
            "pictures": [{"page": page} for page in scans[:MAX_PICTURES]],
        }
    if notes:
        result["note"] = " ".join(notes)
    return result | {"text": text}


def select_sections(name: str, document: Document, wanted: str) -> list[Section]:
    """The sections with these numbers, or with this name."""
    wanted = wanted.strip()
    total = len(document.sections)
    ranges = parse_page_ranges(wanted) if document.has_numbered_sections else None
    if ranges is None:
        if named := [section for section in document.sections if has_name(section, wanted)]:
            return named
    elif all(pages and 1 <= pages.start <= total for pages in ranges):
        numbered = enumerate(document.sections, 1)
        return [section for number, section in numbered if any(number in pages for pages in ranges)]

    if document.has_numbered_sections:
        raise Refusal(f'{name} has {document.unit}s 1 to {total:,}. Give such as "2" or "2-4", lowest first.')
    contents = f" It has: {format_contents(document)}." if document.contents else ""
    raise Refusal(f'{name} has no page, sheet or heading "{wanted[:80]}".{contents} Or use start_line.')


def parse_page_ranges(text: str) -> list[range] | None:
    """The ranges in a text such as "2, 47-49", or None if it is something else."""
    ranges = []
    for piece in text.split(","):
        match = PAGE_RANGE_PATTERN.fullmatch(piece)
        if not match:
            return None
        first = last = int(match["first"])
        if match["range"]:
            last = int(match["last"] or sys.maxsize)
        ranges.append(range(first, last + 1))
    return ranges


def has_name(section: Section, name: str) -> bool:
    own_name = section.printed or str(section.page)
    return own_name.strip().casefold() == name.casefold()


def cut_at_line_end(text: str, max_chars: int) -> str:
    """The whole lines that fit, or the start of the first line if none does."""
    line_end = text.rfind("\n", 0, max_chars + 1)
    return text[:max_chars] if line_end < 0 else text[:line_end]


def format_contents(document: Document) -> str:
    contents = "; ".join(document.contents)
    if len(contents) <= MAX_CONTENTS_CHARS:
        return contents
    whole_entries, _, _ = contents[:MAX_CONTENTS_CHARS].rpartition(";")
    return f"{whole_entries}; …"


def scanned_pages(lines: list[SectionLine]) -> list[int | str | None]:
    return [line.section.page for line in lines if line.text == SCAN_MARK]


def section_spans(lines: list[SectionLine], text_length: int) -> list[Json]:
    """Where each section's own words lie in the text, so that no marker counts as evidence."""
    spans = []
    offset = 0
    for _, group in groupby(lines, key=lambda line: id(line.section)):
        own_lines = list(group)
        section = own_lines[0].section
        start = offset
        if own_lines[0].is_marker:
            start += len(section.marker) + 1
        offset += sum(len(line.text) + 1 for line in own_lines)
        end = offset - 1  # without the last line break
        has_no_text = section.text.startswith("[No text") and "\n" not in section.text
        if start < end and not has_no_text:
            span = [start, min(end, text_length)]
            spans.append({"page": section.page, "printed": section.printed, "span": span})
    return spans
