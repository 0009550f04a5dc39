"""Measuring the rows that begin a page and the table that ends it. `continued_tables` joins such ends."""

import re
from dataclasses import dataclass

from ..table import LETTER_PATTERN, DocumentTable
from .aligned_tables import has_amount, is_placeholder, read_body
from .captions import MAX_TITLE_LINES, NUMBERED_CAPTION_PATTERN
from .drawings import Drawings
from .figures import YEAR_PATTERN, is_figure
from .geometry import Box
from .lines import TextLine
from .margins import ONLY_PAGE_NUMBER_PATTERN
from .regions import PlacedTable
from .right_to_left import has_right_to_left
from .table_columns import UnclearLayout

CONTINUED_PATTERN = re.compile(r"\b(continue[sd]|cont['’]?d|cont\.)", re.IGNORECASE)
MAX_SUBHEADING_LINES = 2
MAX_SUBHEADING_WORDS = 8
MAX_SIZE_DIFFERENCE = 0.5  # between two texts that are in one size of type
FOOT_SHARE = 0.25  # of the page's height


@dataclass
class MeasuredColumn:
    left: float
    right: float
    holds_figures: bool | None  # None if its cells are blank, or hold only such as "n/a"


@dataclass
class OpeningRows:
    """The rows that begin a page, read as if none of them were headings."""

    block: int  # the index of the table that they were read as, or of the paragraph that a lone row begins
    columns: list[MeasuredColumn]
    rows: list[list[str]]
    has_text_above: bool = False  # other than such as "Table 3 (continued)"
    has_title: bool = False  # that text is more than a subheading


@dataclass
class ClosingTable:
    block: int
    columns: list[MeasuredColumn]
    has_bold_headings: bool
    reaches_foot: bool  # so the page may have had no room for its next row


@dataclass
class TableEnds:
    opening: OpeningRows | None = None
    closing: ClosingTable | None = None


def measure_opening(
    placed: PlacedTable, block: int, lines_above: list[TextLine], drawings: Drawings
) -> OpeningRows | None:
    """None if the page's first table stands under other text, or has headings that are plainly its own."""
    if len(lines_above) > MAX_TITLE_LINES:
        return None
    others = [line for line in lines_above if not CONTINUED_PATTERN.search(line.text)]
    has_title = len(others) > MAX_SUBHEADING_LINES or not all(is_subheading(line, placed) for line in others)
    boxes, rows = placed.columns, placed.table.rows()
    if any(has_right_to_left(cell) for row in rows for cell in row):  # its columns may have been reversed
        return None
    if placed.table.column_headings:
        if has_title or placed.lines[0].is_bold or has_words_over_figures(placed.table, boxes):
            return None
        if not placed.is_ruled:  # the lines of several rows may have been joined as stacked headings
            try:
                boxes, rows = read_body(placed.lines, [], drawings)
            except UnclearLayout:
                return None
    return OpeningRows(block, measure_columns(boxes, rows), rows, bool(others), has_title)


def measure_lone_row(line: TextLine, block: int) -> OpeningRows | None:
    """One line with cells is no table by itself, but it may be the last row of one."""
    if not has_amount(line) or has_right_to_left(line.text):
        return None
    rows = [[phrase.text for phrase in line.phrases]]
    return OpeningRows(block, measure_columns(list(line.phrases), rows), rows)


def measure_closing(
    placed: PlacedTable, block: int, lines_below: list[TextLine], page: Box
) -> ClosingTable | None:
    """None if the text goes on under the page's last table. Footnotes and a page's number do not count."""
    size = placed.lines[-1].size
    for line in lines_below:
        is_smaller = line.size < size - MAX_SIZE_DIFFERENCE
        if not (
            is_smaller or CONTINUED_PATTERN.search(line.text) or ONLY_PAGE_NUMBER_PATTERN.fullmatch(line.text)
        ):
            return None
    table = placed.table
    bottom = lines_below[-1].bottom if len(lines_below) > 1 else placed.bottom
    return ClosingTable(
        block,
        measure_columns(placed.columns, table.rows()[len(table.column_headings) :]),
        has_bold_headings=bool(table.column_headings) and placed.lines[0].is_bold,
        reaches_foot=page.bottom - bottom < page.height * FOOT_SHARE,
    )


def is_subheading(line: TextLine, placed: PlacedTable) -> bool:
    """Whether a line could be a row that has only a label, such as "Current liabilities:"."""
    text = line.text
    if NUMBERED_CAPTION_PATTERN.match(text) or YEAR_PATTERN.search(text) or text.endswith("."):
        return False
    is_short = len(text.split()) <= MAX_SUBHEADING_WORDS and line.right < placed.columns[1].left
    return is_short and line.size < placed.lines[0].size + MAX_SIZE_DIFFERENCE


def has_words_over_figures(table: DocumentTable, boxes: list[Box]) -> bool:
    headings, *body = table.rows()
    for heading, column in zip(headings, measure_columns(boxes, body), strict=True):
        if column.holds_figures and LETTER_PATTERN.search(heading) and not is_placeholder(heading):
            return True
    return False


def measure_columns(boxes: list[Box], rows: list[list[str]]) -> list[MeasuredColumn]:
    columns = []
    for index, box in enumerate(boxes):
        cells = [row[index] for row in rows if row[index] and not is_placeholder(row[index])]
        holds_figures = sum(is_figure(cell) for cell in cells) > len(cells) / 2 if cells else None
        columns.append(MeasuredColumn(box.left, box.right, holds_figures))
    return columns
