"""A document's outline: its headings and table captions, each with the part of the document that it names."""

import re
from dataclasses import dataclass
from unicodedata import normalize

from .document import Document, Heading, render_blocks, section_name
from .table import DocumentTable

MAX_OUTLINE_CHARS = 20_000
MAX_TITLE_CHARS = 110
MAX_SIMILAR_TITLES = 3
MIN_SHARED_WORD_CHARS = 4
NUMBERING_PATTERN = re.compile(r"^ ([a-z]+ )?(\d+[a-z]? )+")  # the start of " item 1a risk factor "
CAPTION_LEVEL = 1_000  # below every heading


@dataclass
class OutlineEntry:
    title: str
    level: int  # 1 is the highest
    first: int  # the number, from 1, of the page or section in which it stands
    last: int  # and of the one in which its text ends
    line: int = 0  # in a document without pages


def outline_from_blocks(document: Document) -> list[OutlineEntry]:
    """The outline of a document whose format marks its headings."""
    entries = []
    for number, (section, line) in enumerate(document.numbered_sections(), 1):
        for block in section.blocks:
            if isinstance(block, Heading) and section_name(block):
                entries.append(OutlineEntry(section_name(block), block.level, number, number, line))
            elif isinstance(block, DocumentTable) and block.caption:
                entries.append(OutlineEntry(block.caption, CAPTION_LEVEL, number, number, line))
            line += sum(text.count("\n") + 1 for text in render_blocks([block]))
    set_ends(entries, len(document.sections), shares_last_page=False)
    return entries


def set_ends(entries: list[OutlineEntry], total: int, shares_last_page: bool) -> None:
    """A heading's text runs to the next heading of its level or above. In a PDF, they may share a page."""
    unfinished: list[OutlineEntry] = []
    for entry in entries:
        if entry.level == CAPTION_LEVEL:
            continue
        while unfinished and unfinished[-1].level >= entry.level:
            finished = unfinished.pop()
            finished.last = max(finished.first, entry.first if shares_last_page else entry.first - 1)
        unfinished.append(entry)
    for entry in unfinished:
        entry.last = total


def sections_under(entries: list[OutlineEntry], title: str) -> list[int]:
    """The pages or sections under each entry with this title or, if there is none, with these words in it."""
    wanted = title_key(title)
    if not wanted.strip():
        return []
    containing = [entry for entry in entries if wanted in title_key(entry.title)]
    headings = [entry for entry in containing if entry.level != CAPTION_LEVEL]
    named = [entry for entry in containing if has_title(entry, wanted)] or headings or containing
    return sorted({number for entry in named for number in range(entry.first, entry.last + 1)})


def has_title(entry: OutlineEntry, wanted_key: str) -> bool:
    key = title_key(entry.title)
    return wanted_key in (key, NUMBERING_PATTERN.sub(" ", key))


def similar_titles(entries: list[OutlineEntry], title: str) -> list[str]:
    """The headings that have most of their words in common with a title."""
    wanted = {word for word in title_key(title).split() if len(word) >= MIN_SHARED_WORD_CHARS}
    shares = {}
    for entry in entries:
        words = set(title_key(entry.title).split())
        if entry.level != CAPTION_LEVEL and words & wanted:
            shares[entry.title] = len(words & wanted) / len(words | wanted)
    return sorted(shares, key=lambda title: -shares[title])[:MAX_SIMILAR_TITLES]


def title_key(title: str) -> str:
    """The title's words in lower case and without a plural s, with a space on both sides of each."""
    words = re.findall(r"\w+", normalize("NFKC", title).casefold())
    return f" {' '.join(word.removesuffix('s') for word in words)} "


def format_outline(entries: list[OutlineEntry], document: Document) -> str:
    """One line for each entry. If that is too long, the lowest levels are left out, and never the end."""
    kept = entries
    text = format_entries(kept, document)
    while len(text) > MAX_OUTLINE_CHARS:
        kept = without_least_important(kept)
        text = format_entries(kept, document)
    if len(kept) < len(entries):
        text += "\n[Some lesser headings and captions are left out.]"
    return text


def without_least_important(entries: list[OutlineEntry]) -> list[OutlineEntry]:
    """Thin out the most deeply nested entries: those on a page that has another, or else every second one."""
    depths = nesting_depths(entries)
    deepest = max(depths)
    indexes = [index for index, depth in enumerate(depths) if depth == deepest]
    repeats = [index for index in indexes if index and entries[index].first == entries[index - 1].first]
    dropped = set(repeats or indexes[1::2] or indexes)
    return [entry for index, entry in enumerate(entries) if index not in dropped]


def nesting_depths(entries: list[OutlineEntry]) -> list[int]:
    """How many headings each entry stands under."""
    depths = []
    levels_above: list[int] = []
    for entry in entries:
        levels_above = [level for level in levels_above if level < entry.level]
        depths.append(len(levels_above))
        levels_above.append(entry.level)
    return depths


def format_entries(entries: list[OutlineEntry], document: Document) -> str:
    lines = []
    for entry, depth in zip(entries, nesting_depths(entries), strict=True):
        title = entry.title if len(entry.title) <= MAX_TITLE_CHARS else f"{entry.title[:MAX_TITLE_CHARS]}…"
        place = f"{document.unit} {entry.first}" if document.has_numbered_sections else f"line {entry.line}"
        lines.append(f"{' ' * depth}{title} ({place})")
    return "\n".join(lines)
