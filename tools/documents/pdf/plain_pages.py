"""A page's plain text, in the order of drawing. It takes a fraction of the time that laying out takes.

Searches use it to find pages. It is never shown or cited, since it has no tables and no reading order.
"""

import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field

import pypdfium2

from .annotations import has_entries
from .characters import TextLayer
from .margins import PlainEdges, PlainLine, find_plain_edges
from .page_content import MAX_STAMPED_WORDS
from .symbols import REPLACEMENTS, UNKNOWN_PATTERN

LINE_PATTERN = re.compile(r"\S[^\r\n]*")
LIGATURE_OR_INVISIBLE_PATTERN = re.compile("[\ufb00-\ufb06\u200b-\u200f\u202a-\u202e\ufeff]")
RAISED_ENDING_PATTERN = re.compile(r"\n(?<=\d\n)(?=(?:st|nd|rd|th)\b)")  # the break in "53rd"
MAX_UNKNOWN_SHARE = 0.1
# Words that only the places of their letters put right.
GARBLED_WORD_PATTERNS = [
    re.compile(r"[´ˆ˜¯˘˙¨˚˝ˇ¸˛`]"),  # an accent that is drawn apart from its letter
    re.compile(r"\s\w\s\w\s\w\s\w\b"),  # spaced letters or digits
    re.compile(r"-(?<=[a-z]-)\s(?!\s*(?:and|or|to|und|oder)\b)"),  # a broken word that PDFium did not join
]
# A raised footnote mark is joined to its word, as in "Revenue1".
FOOTNOTE_MARK_PATTERN = re.compile(r"\d(?<=[a-z]{3}\d)\d?\b")


@dataclass
class PlainPage:
    text: str = ""  # a hyphen at a line's end is left undecided; see `hyphens.py`
    edges: PlainEdges = field(default_factory=PlainEdges)
    is_reliable: bool = False  # whether the text has the words that the laid-out page has


def read_plain_page(pdf: pypdfium2.PdfDocument, index: int) -> PlainPage:
    try:
        page = pdf[index]
    except pypdfium2.PdfiumError:
        return PlainPage()
    with closing(page):
        layer = TextLayer(page)
        edges = find_plain_edges(list(plain_lines(layer)))
        text = layer.text.replace("\r\n", "\n")
        is_reliable = not (layer.has_right_to_left or has_entries(page) or is_garbled(text))
    text = LIGATURE_OR_INVISIBLE_PATTERN.sub(lambda match: match[0].translate(REPLACEMENTS), text)
    text = RAISED_ENDING_PATTERN.sub("", UNKNOWN_PATTERN.sub(" ", text))
    return PlainPage(text, edges, is_reliable)


def plain_lines(layer: TextLayer) -> Iterator[PlainLine]:
    for line in LINE_PATTERN.finditer(layer.text):
        yield PlainLine(line[0], layer.baseline(line.start()))


def is_garbled(text: str) -> bool:
    if len(text.split(maxsplit=MAX_STAMPED_WORDS)) <= MAX_STAMPED_WORDS:  # it may be a scan
        return True
    if len(UNKNOWN_PATTERN.findall(text)) > len(text) * MAX_UNKNOWN_SHARE:
        return True
    return any(pattern.search(text) for pattern in [*GARBLED_WORD_PATTERNS, FOOTNOTE_MARK_PATTERN])
