"""Finding a phrase that a PDF has in two parts: over a page's end, or with other text drawn between them."""

import re

from .passage_index import QUERY_WORD_PATTERN, Matches, PassageIndex, Query
from .passages import Passage

MAX_PHRASE_WORDS = 30
MAX_EDGE_CHARS = 1_500  # of headers, footers and footnotes, between a part and its page's end


def find_broken_phrases(index: PassageIndex, query: Query, matches: Matches) -> set[int]:
    """The rows in which a line ends with the start of a phrase, and those in which one begins with the rest.

    The parts may only happen to stand so. Pages that have the whole phrase are known already, and left out.
    """
    passages = index.passages
    if not any(passage.document.kind == "PDF" for passage in passages):
        return set()
    known = {place_of(passages[row]) for row in matches.exact}
    rows: set[int] = set()
    for phrase in query.phrases:
        words = QUERY_WORD_PATTERN.findall(phrase)[:MAX_PHRASE_WORDS]
        for split in range(1, len(words)):
            starts = rows_with(index, words[:split], rf"\b{re.escape(words[split - 1])},? *$")
            rests = rows_with(index, words[split:], rf"^ *{re.escape(words[split])}\b") if starts else []
            for start, rest in pair_parts(starts, rests, passages):
                if not {place_of(passages[start]), place_of(passages[rest])} <= known:
                    rows |= {start, rest}
    return rows - matches.exact


def rows_with(index: PassageIndex, words: list[str], line_pattern: str) -> list[int]:
    """The rows of PDFs that have these words in order, and a line that matches the pattern."""
    pattern = re.compile(line_pattern, re.IGNORECASE | re.MULTILINE)
    rows = index.find_rows([" ".join(words)], "OR")
    return [
        row
        for row in rows
        if index.passages[row].document.kind == "PDF" and pattern.search(index.passages[row].text)
    ]


def pair_parts(starts: list[int], rests: list[int], passages: list[Passage]) -> list[tuple[int, int]]:
    """The rows that are on one page, or are at the end of a page and the start of the next."""
    rests_by_place: dict[tuple[str, int], list[int]] = {}
    for row in rests:
        rests_by_place.setdefault(place_of(passages[row]), []).append(row)
    pairs = []
    for start in starts:
        passage = passages[start]
        path, page = place_of(passage)
        pairs += [(start, rest) for rest in rests_by_place.get((path, page), [])]
        if len(passage.section.text) - passage.end < MAX_EDGE_CHARS:
            following = rests_by_place.get((path, page + 1), [])
            pairs += [(start, rest) for rest in following if passages[rest].start < MAX_EDGE_CHARS]
    return pairs


def place_of(passage: Passage) -> tuple[str, int]:
    page = passage.section.page
    return passage.path, page if isinstance(page, int) else 0
