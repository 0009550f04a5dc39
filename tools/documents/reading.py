"""The result of reading a document: the pages, sheet or lines that were asked for."""

import re
import sys
from itertools import groupby
from typing import Any

from ..workers import Refusal
from .document import Document, Section, SectionLine, lines_in
from .loading import LazyDocument
from .marks import BLANK_MARK, PICTURE_MARK, SCAN_MARK
from .outline import format_outline, sections_under, similar_titles
from .scans import Recognition, name_pages, page_numbers
from .wording import format_ranges

Json = dict[str, Any]

MAX_SHORT_DOCUMENT_CHARS = 40_000
OPENING_CHARS = 12_000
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
    loaded: LazyDocument,
    wanted: str | None,
    max_chars: int,
    start_line: int | None = None,
    end_line: int | None = None,
    recognition: Recognition | None = None,
) -> Json:
    """Lines of the pages, sheet or heading that `wanted` names, or of the whole document.

    The result's `note` is for people too. Its `advice` is only for the model. If scans among the lines are
    waiting to be recognised, the result is a request for that; see `scans.py`.
    """
    document = loaded.draft
    all_numbers = list(range(1, len(document.sections) + 1))
    numbers = select_sections(name, loaded, wanted) if wanted else all_numbers
    first = max(start_line or 1, 1)
    counts_lines = first > 1 or end_line is not None
    wants_all = not wanted and start_line is None and end_line is None
    gives_opening = wants_all and is_long(document) and (document.has_numbered_sections or loaded.outline())
    room = min(opening_chars(loaded), max_chars) if gives_opening else max_chars
    lines = lines_in(loaded.sections(numbers, None if counts_lines else room))
    is_backwards = end_line is not None and end_line < first
    if (start_line or 0) < 0 or first > max(len(lines), 1) or is_backwards:
        subject = f"That part of {name}" if wanted else name
        raise Refusal(f"{subject} has {len(lines):,} lines. Give a range within them, lowest first.")

    asked = lines[first - 1 : end_line]
    shown = lines_that_fit(asked, room, document.has_numbered_sections)
    text = "\n".join(line.text for line in shown)
    last = first + len(shown) - 1
    notes = [document.note] if document.note else []
    advice = []
    total_lines = len(lines)
    if len(text) > max_chars:
        text = text[:max_chars]
        notes.append(f"Line {first} is cut short.")
    next_line = asked[len(shown)] if len(shown) < len(asked) else None
    if is_only_a_part(document, shown):
        advice.append(
            f"{name_part(document, shown)} Never say that a thing is absent from what you have not read."
        )
    if wanted and is_heading_in_pdf(document, wanted) and numbers[-1] < len(all_numbers):
        advice.append(
            f"A PDF's headings are guessed, so this part may go on after page {numbers[-1]}. Read on, unless "
            "that page begins another subject."
        )
    if next_line and next_line.is_marker and document.has_numbered_sections and not counts_lines:
        rest = numbers[sum(line.is_marker for line in shown) :]
        notes.append(f"This reading ends with {document.unit} {shown[-1].section.page}.")
        advice.append(f'Go on with pages="{format_ranges(rest)}".')
        total_lines = len(shown)  # the other pages have not been laid out, so their lines are not known
    elif next_line:
        notes.append(f"This reading ends with line {last:,}.")
        advice.append(f"Go on with start_line={last + 1}" + (" in the same part." if wanted else "."))

    result: Json = {"path": name, "total_lines": total_lines, "start_line": first, "end_line": last}
    scans = scanned_pages(shown) if document.unit == "page" else []
    if len(scans) > MAX_PICTURES:
        advice.append(
            f"{MAX_PICTURES} scans are shown at a time. To see more, read from page {scans[MAX_PICTURES]}."
        )
    pictured = scans[:MAX_PICTURES]
    if document.kind == "PDF" and (illustrated := pages_with_pictures(shown)):
        if wanted and len({line.section.page for line in shown}) <= MAX_PICTURES:
            pictured = sorted({*pictured, *illustrated})
            advice.append(f"To show their pictures, these pages come as images: {format_ranges(pictured)}.")
        else:
            advice.append(
                f"The pictures on {name_pages(illustrated)} were not read. To see them, read up to "
                f'{MAX_PICTURES} pages at a time, such as pages="{illustrated[0]}".'
            )
    if recognition:
        scanned = [document.sections[number - 1] for number in scans]
        if request := recognition.request({name: scanned}):
            return request
        notes += recognition.reading_notes(scanned)
    if document.kind != "text":
        result["holds"] = document.summary()
        if document.contents and (not wanted or document.unit == "sheet"):
            result["contents"] = format_contents(document)
        if first > 1 and shown[0].section.page:
            place = shown[0].section.title if document.unit == "section" else ""
            result["starts_in"] = f"{document.unit} {place or shown[0].section.page}"
    if wanted and document.unit == "section":  # the headings above those asked for are not in the text
        result["headings"] = list(dict.fromkeys(line.section.title for line in shown))
    if gives_opening and loaded.outline():
        result.pop("contents", None)
        result["outline"] = format_outline(loaded.outline(), document)
        advice.append("Or give pages a heading of the outline, to read only that part.")
    if document.kind != "text" or wanted or len(document.sections) > 1:
        result["_display"] = {
            "unit": document.unit,
            "parts": section_parts(document, shown, len(text), pictured),
            "pictures": [{"page": page} for page in pictured],
        }
    return result | remark_fields(notes, advice) | {"text": text}


def is_heading_in_pdf(document: Document, wanted: str) -> bool:
    if document.kind != "PDF" or parse_page_ranges(wanted):
        return False
    return not any(has_name(section, wanted.strip()) for section in document.sections)


def is_only_a_part(document: Document, shown: list[SectionLine]) -> bool:
    if document.has_numbered_sections:  # the lines of a PDF's other pages are not known
        return len({line.section.page for line in shown}) < len(document.sections)
    return len(shown) < document.line_count()


def name_part(document: Document, shown: list[SectionLine]) -> str:
    if not document.has_numbered_sections:
        return f"This reading has {len(shown):,} of the file's {document.line_count():,} lines."
    numbers = sorted({line.section.page for line in shown if isinstance(line.section.page, int)})
    unit = document.unit if len(numbers) == 1 else f"{document.unit}s"
    return f"This reading has {unit} {format_ranges(numbers)} of {len(document.sections):,}."


def is_long(document: Document) -> bool:
    return sum(len(section.text) for section in document.sections) > MAX_SHORT_DOCUMENT_CHARS


def opening_chars(loaded: LazyDocument) -> int:
    """How much of a long document a first reading gives. That is never less than its first page."""
    if not loaded.draft.has_numbered_sections:
        return OPENING_CHARS
    [page] = loaded.sections([1])
    return max(OPENING_CHARS, len(page.marker) + 1 + len(page.text))


def part_of_text(document: Document, wanted: str | None, max_chars: int) -> Json:
    """A download that has no pages. If it is too long for one reading, `wanted` is the number of a part."""
    parts = split_text("\n".join(line.text for line in document.lines()), max_chars)
    if len(parts) == 1:
        return {"text": parts[0]}
    ranges = parse_page_ranges(wanted or "1")
    if not ranges or not 1 <= ranges[0].start <= len(parts):
        raise Refusal(f'The text is in parts 1 to {len(parts)}. Give one of them, such as pages="2".')
    number = ranges[0].start
    advice = [f'Go on with pages="{number + 1}".'] if number < len(parts) else []
    return remark_fields([f"This is part {number} of {len(parts)}."], advice) | {"text": parts[number - 1]}


def split_text(text: str, max_chars: int) -> list[str]:
    """Parts that end with a whole line, unless one line is too long for a part."""
    parts = []
    start = 0
    while len(text) - start > max_chars:
        line_end = text.rfind("\n", start + 1, start + max_chars + 1)
        end = line_end if line_end > 0 else start + max_chars
        parts.append(text[start:end])
        start = end + 1 if line_end > 0 else end
    return [*parts, text[start:]]


def remark_fields(notes: list[str], advice: list[str]) -> Json:
    fields = {"note": " ".join(notes), "advice": " ".join(advice)}
    return {key: text for key, text in fields.items() if text}


def lines_that_fit(lines: list[SectionLine], max_chars: int, has_pages: bool) -> list[SectionLine]:
    """The whole pages that fit, or else the whole lines, or else the first line."""
    count = 0
    chars = -1  # the first line has no line break before it
    for line in lines:
        chars += len(line.text) + 1
        if chars > max_chars:
            break
        count += 1
    if has_pages and count < len(lines):
        page_starts = [index for index in range(1, count + 1) if lines[index].is_marker]
        count = max(page_starts, default=count)
    return lines[: max(count, 1)]


def select_sections(name: str, loaded: LazyDocument, wanted: str) -> list[int]:
    """The numbers, from 1, of the sections that `wanted` gives by number or by name."""
    document = loaded.draft
    wanted = wanted.strip()
    total = len(document.sections)
    ranges = parse_page_ranges(wanted) if document.has_numbered_sections else None
    if ranges is None:
        numbered = enumerate(document.sections, 1)
        named = {number for number, section in numbered if has_name(section, wanted)}
        if named and document.unit != "section":  # a sheet, or a page with a label such as "iv"
            return sorted(named)
        if named := named.union(sections_under(loaded.outline(), wanted)):
            return sorted(named)
    elif all(pages and 1 <= pages.start <= total for pages in ranges):
        return [number for number in range(1, total + 1) if any(number in pages for pages in ranges)]

    if document.has_numbered_sections:
        how = f'{document.unit}s 1 to {total:,}. Give such as "2" or "2-4", lowest first.'
        if ranges is not None:
            raise Refusal(f"{name} has {how}")
        similar = "; ".join(similar_titles(loaded.outline(), wanted))
        hint = f" The nearest are: {similar}." if similar else ""
        raise Refusal(
            f'No heading "{wanted[:80]}" was recognised in {name}.{hint} Some headings are missed, so '
            f"look for it with search_documents. The file has {how}"
        )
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
    return name.casefold() in (own_name.strip().casefold(), section.title.casefold())


def format_contents(document: Document) -> str:
    contents = "; ".join(document.contents)
    if len(contents) <= MAX_CONTENTS_CHARS:
        return contents
    whole_entries, _, _ = contents[:MAX_CONTENTS_CHARS].rpartition(";")
    return f"{whole_entries}; …"


def scanned_pages(lines: list[SectionLine]) -> list[int]:
    """The pages that are shown as pictures. A model that sees can check a recognised page against its own."""
    scans = [line.section for line in lines if line.text == SCAN_MARK or line.section.is_recognised]
    return list(dict.fromkeys(page_numbers(scans)))


def pages_with_pictures(lines: list[SectionLine]) -> list[int]:
    """Of a PDF's pictures, only the large ones are marked."""
    return list(dict.fromkeys(page_numbers([line.section for line in lines if PICTURE_MARK in line.text])))


def section_parts(
    document: Document, lines: list[SectionLine], text_length: int, pictured: list[int]
) -> list[Json]:
    """Where each section's own words lie in the text, so that no marker counts as evidence.

    `pictured` has the pages that come as images too.
    """
    first_lines = {id(section): line for section, line in document.numbered_sections()}
    total_lines = document.line_count()
    parts = []
    offset = 0
    for _, group in groupby(lines, key=lambda line: id(line.section)):
        own_lines = list(group)
        section = own_lines[0].section
        start = offset
        if own_lines[0].is_marker:
            start += len(section.marker) + 1
        offset += sum(len(line.text) + 1 for line in own_lines)
        end = min(offset - 1, text_length)  # without the last line break
        # A blank page has been read, and counts towards how much was. A scan or a damaged page has not.
        has_no_text = section.text.startswith("[No text") and "\n" not in section.text
        if start >= end or (has_no_text and section.text != BLANK_MARK):
            continue
        extent: Json
        if document.has_numbered_sections:
            total = len(document.sections)
            extent = {"unit": document.unit, "first": section.page, "last": section.page, "total": total}
            is_partial = end - start < len(section.text)
        else:
            first, last = (first_lines[id(section)] + own_lines[at].index_in_section for at in (0, -1))
            extent = {"unit": "line", "first": first, "last": last, "total": total_lines}
            is_partial = end < offset - 1
        if is_partial:
            extent["partial"] = True
        if any(PICTURE_MARK in line.text or SCAN_MARK in line.text for line in own_lines):
            extent["pictures"] = "included" if section.page in pictured else "left out"
        parts.append(
            {"page": section.page, "printed": section.printed, "span": [start, end], "extent": extent}
            | ({"title": section.title} if section.title else {})
            | section.recognition_fields()
        )
    return parts
