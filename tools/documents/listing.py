"""One file's entry in a listing: its size, its kind or line count, and the lines that have a given text."""

import re
from pathlib import Path
from typing import Any
from unicodedata import normalize

from .document import Document
from .errors import UnreadableFile
from .formats import detect_format, read_text
from .loading import DocumentLoader
from .scans import page_numbers
from .wording import format_ranges

Json = dict[str, Any]

MAX_MATCHES = 5
CONTEXT_CHARS = 100
INNER_SPACES_PATTERN = re.compile(r"(?<=[^ ])(\\ )+(?=.)")  # escaped spaces, other than at either end
# What may stand for a space: a line's end, or the marks between one page and the next.
SPACE = r"(?:\s|(?<=\n)\[(?:Page \d|Header:|Footer:).*\n)+"


def describe_file(loader: DocumentLoader, file: Path, contains: str | None) -> Json:
    """Without `contains`, only text files are read, so that a folder of reports is listed quickly."""
    entry: Json = {}
    try:
        entry["bytes"] = file.stat().st_size
        with file.open("rb") as stream:
            file_format = detect_format(stream, file.name)
        if file_format.is_plain_text:
            document = read_text(loader.open(file))
        else:
            entry["kind"] = file_format.name
            if not contains:
                return entry
            document = loader.load_file(file)
            if document.is_only_pictures():
                raise UnreadableFile("it is a picture, with no text to search.")
            if pages := page_numbers(document.scanned_sections()):
                entry["pages_not_searched"] = format_ranges(pages)
    except UnreadableFile as cause:
        return entry | {"unreadable": str(cause)}
    except OSError as error:
        return entry | {"unreadable": error.strerror}
    return entry | (find_lines(contains, document) if contains else {"lines": len(document.lines())})


def find_lines(wanted: str, document: Document) -> Json:
    """The lines on which a text begins, in any case, and even if the end of a line or a page breaks it."""
    lines = document.lines()
    text = normalize("NFC", "\n".join(line.text for line in lines))
    hits = first_hit_by_line(wanted, text)
    matches = []
    for number, hit in list(hits.items())[:MAX_MATCHES]:
        match: Json = {"line": number}
        page = lines[number - 1].section.page
        if page and document.kind != "text":
            match["page"] = page
        matches.append(match | {"text": with_context(hit, text)})
    return {"lines": len(lines), "matching_lines": len(hits), "matches": matches}


def first_hit_by_line(wanted: str, text: str) -> dict[int, re.Match[str]]:
    pattern = INNER_SPACES_PATTERN.sub(lambda _: SPACE, re.escape(normalize("NFC", wanted)))
    hits: dict[int, re.Match[str]] = {}
    line_number = 1
    counted_to = 0
    for hit in re.finditer(pattern, text, re.IGNORECASE):
        line_number += text.count("\n", counted_to, hit.start())
        counted_to = hit.start()
        hits.setdefault(line_number, hit)
    return hits


def with_context(hit: re.Match[str], text: str) -> str:
    """The text that was found, with some of its line on each side."""
    before = text[max(hit.start() - CONTEXT_CHARS, 0) : hit.start()]
    after = text[hit.end() : hit.end() + CONTEXT_CHARS]
    return before.split("\n")[-1] + hit[0] + after.split("\n")[0]
