"""Drawing a page as a picture, and finding where a text stands in that picture."""

import re
from collections.abc import Iterable
from typing import NamedTuple
from unicodedata import normalize

import pypdfium2
from PIL import Image

from .geometry import Box, bounding_box, to_pixels
from .lines import group_by_baseline
from .page_content import PageContent, read_content
from .phrases import join_words
from .regions import find_regions, phrases_in
from .words import Word

PRECISION = 10_000  # places are given in these parts of the page's width and height
TOKEN_PATTERN = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]")  # a number or a letter
SCRIPT_DIGITS_PATTERN = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹₀-₉]+")


def render_page(page: pypdfium2.PdfPage, side: int) -> Image.Image:
    """The page as a picture whose longer side has this many pixels."""
    picture: Image.Image = page.render(scale=(side - 0.5) / max(page.get_size())).to_pil()
    return picture


def search_key(text: str) -> str:
    """The text's letters and numbers alone. Numbers are bracketed, so that 50 is not found in 250 or 50.5."""
    plain = normalize("NFKC", SCRIPT_DIGITS_PATTERN.sub(r" \g<0> ", text)).casefold()
    return "".join(token if token.isalpha() else f"<{token}>" for token in TOKEN_PATTERN.findall(plain))


class Highlight(NamedTuple):
    """A text to find. The text around it tells its place from the others that have the same text."""

    text: str
    before: str = ""
    after: str = ""


def find_boxes(page: pypdfium2.PdfPage, highlights: list[Highlight]) -> list[list[list[float]]]:
    """For each text, a box on each line of the one place where it stands.

    A box is its left, top, right and bottom, as shares of the picture that `render_page` then gives.
    """
    content = read_content(page)
    orders = word_orders(content)
    results = []
    for highlight in highlights:
        boxes: list[Box] = []
        for words in orders:
            boxes = boxes or find_text(highlight, words)
        pixels = [to_pixels(page, content.orientation, box, (PRECISION, PRECISION)) for box in boxes]
        results.append(
            [[side / PRECISION for side in (box.left, box.top, box.right, box.bottom)] for box in pixels]
        )
    return results


def word_orders(content: PageContent) -> list[list[Word]]:
    """The page's words in reading order, and in the order of drawing, which keeps a wrapped cell together."""
    words = []
    for region in find_regions([*content.phrases], content.drawings.horizontal_rules):
        for line in group_by_baseline(phrases_in(region)):
            words += [word for phrase in line.phrases for word in phrase.words]
    words += [word for phrase in content.turned_phrases for word in phrase.words]
    return [words, sorted(words, key=lambda word: word.start)]


def count_shared_start(one: Iterable[str], other: Iterable[str]) -> int:
    count = 0
    for ours, theirs in zip(one, other, strict=False):
        if ours != theirs:
            break
        count += 1
    return count


def find_text(highlight: Highlight, words: list[Word]) -> list[Box]:
    key = search_key(highlight.text)
    keys = [search_key(join_words([word])) for word in words]
    page_key = "".join(keys)
    matches = list(re.finditer(re.escape(key), page_key)) if key else []
    if not matches:
        return []
    before, after = search_key(highlight.before), search_key(highlight.after)

    def shared_surroundings(match: re.Match[str]) -> int:
        shared_before = count_shared_start(reversed(before), reversed(page_key[: match.start()]))
        return shared_before + count_shared_start(after, page_key[match.end() :])

    match = max(matches, key=shared_surroundings)
    word_at = [index for index, word_key in enumerate(keys) for _ in word_key]
    lines: list[list[Word]] = []
    for word in words[word_at[match.start()] : word_at[match.end() - 1] + 1]:
        if not lines or abs(word.baseline - lines[-1][0].baseline) > lines[-1][0].height * 0.6:
            lines.append([])
        lines[-1].append(word)
    return [bounding_box(line) for line in lines]
