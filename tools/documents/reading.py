"""One reading of a document: the pages, sheet or lines that were asked for."""

import re
from itertools import groupby
from typing import Any

from ..workers import Refusal
from .document import Document, Section, lines_in
from .marks import SCAN_MARK

MOST_PICTURES = 4
LONGEST_CONTENTS = 800


def chosen(name: str, document: Document, wanted: str) -> list[Section]:
    """The parts with these numbers, or with this name."""
    parts, wanted = document.sections, wanted.strip()
    ranges = [
        re.fullmatch(r"(?i)\s*(?:p\w*\.?|slides?)?\s*(\d{1,9})(\s*(?:[-–—:]|to|\.\.)\s*(\d{0,9}))?\s*", each)
        for each in wanted.split(",")
    ]
    if document.unit in ("page", "slide") and all(ranges):
        spans = [(int(r[1]), int(r[3] or 10**9) if r[2] else int(r[1])) for r in ranges if r]
        if all(1 <= first <= min(last, len(parts)) for first, last in spans):
            return [part for n, part in enumerate(parts, 1) if any(a <= n <= b for a, b in spans)]
    elif found := [p for p in parts if (p.printed or str(p.page)).strip().casefold() == wanted.casefold()]:
        return found
    if document.unit in ("page", "slide"):
        raise Refusal(
            f'{name} has {document.unit}s 1 to {len(parts):,}. Give such as "2" or "2-4", lowest first.'
        )
    names = f" It has: {contents(document)}." if document.contents else ""
    raise Refusal(f'{name} has no page, sheet or heading "{wanted[:80]}".{names} Or use start_line.')


def contents(document: Document) -> str:
    listed = "; ".join(document.contents)
    return listed if len(listed) <= LONGEST_CONTENTS else listed[:LONGEST_CONTENTS].rpartition(";")[0] + "; …"


def reading(
    name: str, document: Document, wanted: str | None, start: int, end: int | None, longest: int
) -> dict[str, Any]:
    lines = lines_in(chosen(name, document, wanted) if wanted else document.sections)
    first, notes = max(start, 1), [document.note]
    if start < 0 or first > max(len(lines), 1) or (end is not None and end < first):
        what = f"That part of {name}" if wanted else name
        raise Refusal(f"{what} has {len(lines):,} lines. Give a range within them, lowest first.")
    text = "\n".join(line.text for line in lines[first - 1 : end])
    last = min(end or len(lines), len(lines))
    if len(text) > longest:
        text = text[: longest + 1].rsplit("\n", 1)[0][:longest]
        last = first + text.count("\n")
        cut = f"Line {last} is cut short. " if len(lines[last - 1][0]) > longest else ""
        notes.append(f"{cut}A reading holds {longest:,} characters. Go on from line {last + 1}.")
    result: dict[str, Any] = {"path": name, "total_lines": len(lines), "start_line": first, "end_line": last}
    if document.kind != "text":
        result["holds"] = document.summary()
        if document.contents and (not wanted or document.unit == "sheet"):
            result["contents"] = contents(document)
        if first > 1 and (opening := lines[first - 1][1].page):
            result["starts_in"] = f"{document.unit} {opening}"
        result["_display"] = spans(lines[first - 1 : last], document.unit, len(text))
        if len(scans := result["_display"]["pictures"]) > MOST_PICTURES:
            notes.append(
                f"{MOST_PICTURES} scans are shown at a time. Go on from page {scans[MOST_PICTURES]['page']}."
            )
            del scans[MOST_PICTURES:]
    note = " ".join(filter(None, notes))
    return result | ({"note": note} if note else {}) | {"text": text}


def spans(lines: list[Any], unit: str, length: int) -> dict[str, Any]:
    """Where each part's own words lie in the text, so that no marker counts as evidence."""
    parts, scans, at = [], [], 0
    for _, group in groupby(lines, key=lambda line: id(line[1])):
        texts, (part, *_), _ = zip(*group, strict=True)
        start, at = at, at + sum(len(text) + 1 for text in texts)
        start += len(part.marker) + 1 if part.marker and texts[0] is part.marker else 0
        if SCAN_MARK in texts and unit == "page":
            scans.append({"page": part.page})
        if start < at - 1 and not (part.text.startswith("[No text") and "\n" not in part.text):
            parts.append({"page": part.page, "printed": part.printed, "span": [start, min(at - 1, length)]})
    return {"unit": unit, "parts": parts, "pictures": scans}
