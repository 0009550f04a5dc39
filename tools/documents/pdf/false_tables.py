"""Recognising text that falls into rows and columns, but would mislead if it were written as a table."""

from itertools import pairwise
from statistics import median

from ..marks import FORMULA_MARK
from .drawings import Drawings
from .figures import is_amount
from .geometry import Box
from .lines import MIN_PROSE_WORDS, TextLine
from .table_columns import columns_under
from .table_rows import has_rule_between

MIN_PARAGRAPH_WORDS = 12
MIN_BLOCK_LINES = 3
MIN_LISTING_WORDS = 5
MAX_FIXED_WIDTH_RATIO = 1.05  # between the mean widths of the letters of two words
# Between the line spacings of two columns. A row whose one cell wraps over two lines has a ratio of 2.
UNRELATED_SPACING_RATIOS = (1.1, 1.8)


def is_false_table(
    lines: list[TextLine], columns: list[Box], rows: list[list[str]], drawings: Drawings
) -> bool:
    """`rows` is the body as it was read, and `lines` includes the headings."""
    if any(FORMULA_MARK in line.text for line in lines):  # its levels would be taken for rows
        return True
    if has_centered_group_labels(rows) or is_listing(lines, rows):
        return True
    if any(has_rule_between(above, below, drawings) for above, below in pairwise(lines)):
        return False
    return cuts_sentences(rows) or is_all_prose(rows) or has_unrelated_columns(lines, columns)


def has_centered_group_labels(rows: list[list[str]]) -> bool:
    """Whether each label stands beside the middle of several rows, so that its first row is not known."""
    unlabelled = [row for row in rows if not row[0]]
    if rows[0][0] or rows[-1][0] or len(rows) - len(unlabelled) < 2:
        return False
    have_own_labels = all(row[1] and not is_amount(row[1]) for row in unlabelled)
    return have_own_labels and len(unlabelled) > len(rows) / 2


def is_listing(lines: list[TextLine], rows: list[list[str]]) -> bool:
    """Whether the body is in fixed-width type and has no figures, as code that is aligned by spaces is."""
    if any(has_amount(row) for row in rows):
        return False
    words = [word for line in lines[-len(rows) :] for phrase in line.phrases for word in phrase.words]
    widths = [word.width / len(word.text) for word in words if word.text.isascii()]
    return len(widths) >= MIN_LISTING_WORDS and max(widths) < min(widths) * MAX_FIXED_WIDTH_RATIO


def cuts_sentences(rows: list[list[str]]) -> bool:
    """Whether a sentence runs on from one row into the next, as it does in prose beside a list."""
    for above, below in pairwise(rows):
        if has_amount(above) or has_amount(below) or not above[0] or not below[0]:
            continue
        for first, second in zip(above, below, strict=True):
            are_long = min(len(first.split()), len(second.split())) > MIN_PROSE_WORDS
            if are_long and first[0].isupper() and first[-1] not in ".;:!?" and second[0].islower():
                return True
    return False


def has_amount(row: list[str]) -> bool:
    return any(is_amount(cell) for cell in row)


def is_all_prose(rows: list[list[str]]) -> bool:
    """Whether every column holds paragraphs. They may be paired, or may only begin side by side."""
    return all(
        median(len(cell.split()) for cell in column) >= MIN_PARAGRAPH_WORDS
        for column in zip(*rows, strict=True)
    )


def has_unrelated_columns(lines: list[TextLine], columns: list[Box]) -> bool:
    """Whether two columns each keep a line spacing of their own, as an address beside a box of dates does."""
    spacings = [spacing for column in columns if (spacing := even_spacing(lines, column))]
    lowest, highest = UNRELATED_SPACING_RATIOS
    return bool(spacings) and any(lowest < spacing / min(spacings) < highest for spacing in spacings)


def even_spacing(lines: list[TextLine], column: Box) -> float:
    """The distance between a column's lines, or 0 if that varies."""
    baselines = []
    for line in lines:
        baselines += [phrase.baseline for phrase in line.phrases if columns_under(phrase, [column])][:1]
    steps = [below - above for above, below in pairwise(baselines)]
    is_even = len(baselines) >= MIN_BLOCK_LINES and max(steps) - min(steps) < 1
    return median(steps) if is_even else 0
