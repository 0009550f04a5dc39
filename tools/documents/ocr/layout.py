"""Passing a recognised page to the PDF reader's layout, which makes paragraphs and tables of placed words."""

from statistics import median

from ..document import Block
from ..pdf.characters import Font
from ..pdf.drawings import Drawings
from ..pdf.geometry import Box, Orientation
from ..pdf.highlights import Highlight, find_text, word_orders
from ..pdf.margins import PlainEdges, find_edges, find_margins
from ..pdf.page_content import PageContent
from ..pdf.page_layout import lay_out_page
from ..pdf.phrases import find_phrases
from ..pdf.words import Word, make_word
from .page import RecognisedPage, RecognisedWord

MAX_BASELINE_ERROR_EMS = 0.35
MAX_SIZE_ERROR = 0.25


def lay_out(page: RecognisedPage) -> list[Block]:
    content = page_content(page)
    margins = find_margins(find_edges(content.phrases, content.box), {0: PlainEdges()})
    return lay_out_page(content, margins).blocks


def find_recognised_boxes(page: RecognisedPage, highlights: list[Highlight]) -> list[list[list[float]]]:
    """For each text, a box on each of its lines, as shares of the original picture."""
    if not page.words:
        return [[] for _ in highlights]
    reading_order, _ = word_orders(page_content(page))
    results = []
    for highlight in highlights:
        boxes = find_text(highlight, reading_order)
        results.append([page.place_in_picture(box.left, box.top, box.right, box.bottom) for box in boxes])
    return results


def page_content(page: RecognisedPage) -> PageContent:
    drawings = Drawings(
        horizontal_rules=[Box(*sides) for sides in page.horizontal_rules],
        vertical_rules=[Box(*sides) for sides in page.vertical_rules],
    )
    usual_size = median(word.size for word in page.words)
    words = [word for row in group_rows(page.words) for word in level_row(row, usual_size)]
    # The layout puts a space between words that have one between them in the page's text.
    start = 0
    for word in words:
        word.start, word.end = start, start + len(word.text)
        start = word.end + 1
    phrases = find_phrases(words, drawings.vertical_rules)
    return PageContent(Box(0, 0, page.width, page.height), Orientation(0, False), phrases, drawings=drawings)


def group_rows(words: list[RecognisedWord]) -> list[list[RecognisedWord]]:
    rows: list[list[RecognisedWord]] = []
    for word in sorted(words, key=lambda word: word.baseline):
        if rows and word.baseline - rows[-1][0].baseline < word.size * MAX_BASELINE_ERROR_EMS:
            rows[-1].append(word)
        else:
            rows.append([word])
    return rows


def level_row(row: list[RecognisedWord], usual_size: float) -> list[Word]:
    """Give a row one baseline, and even out its sizes. The layout would take an error for a superscript."""
    baseline = median(word.baseline for word in row)
    words = []
    for word in sorted(row, key=lambda word: word.left):
        size = usual_size if abs(word.size / usual_size - 1) < MAX_SIZE_ERROR else word.size
        box = Box(word.left, baseline, word.right, baseline)
        placed = make_word(word.text, box, baseline, Font("", size, word.is_bold))
        placed.style = "struck out" if word.is_struck else ""
        words.append(placed)
    return words
