"""Giving a table that continues from the page before its caption and its column headings.

Each page is first laid out on its own, and only that is cached. This step then looks at earlier pages, which
are laid out if need be. So a page's text is the same whatever was read before it.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from ..document import Block, Paragraph, Section
from ..marks import CONTINUED_MARK, NO_HEADINGS_MARK
from ..table import DocumentTable, build_table
from .figures import YEAR_PATTERN, is_amount
from .table_ends import CONTINUED_PATTERN, ClosingTable, MeasuredColumn, OpeningRows, TableEnds

MAX_PAGES_BACK = 20  # without a limit, one row of a long ledger could not be read until all before it were
MAX_MISALIGNMENT = 7
MAX_GRAZE = 3.5
MAX_MARGIN_SHIFT = 75  # a book's left and right pages have different margins


@dataclass
class LaidOutPage:
    """A page as it reads without the pages before it."""

    section: Section
    ends: TableEnds = field(default_factory=TableEnds)


PageSource = Callable[[int], LaidOutPage]  # gives the page with a number, which counts from 1


@dataclass
class OpenTable:
    """A table that ends a page, with the caption, headings and columns of the page on which it began."""

    caption: str
    headings: list[str]  # empty if it has none, or if they are too many pages back
    closing: ClosingTable


def finish_section(number: int, get_page: PageSource) -> Section:
    page = get_page(number)
    blocks = list(page.section.blocks)
    opening = page.ends.opening
    above = find_table_above(number, get_page, MAX_PAGES_BACK)
    if opening and above:
        blocks[opening.block : opening.block + 1] = continue_table(blocks[opening.block], opening, above)
    elif number > 1 and (index := find_table_without_headings(blocks)) is not None:
        caption = caption_of(page, index)
        if not caption or CONTINUED_PATTERN.search(caption) or may_end_in_table(get_page(number - 1)):
            blocks.insert(index, Paragraph(NO_HEADINGS_MARK))
    return replace(page.section, blocks=blocks)


def may_end_in_table(page: LaidOutPage) -> bool:
    """A scan is not looked into, because whether it has been recognised depends on what was read before."""
    return page.ends.closing is not None or page.section.is_picture or page.section.is_recognised


def find_table_above(number: int, get_page: PageSource, pages_left: int) -> OpenTable | None:
    """The table that the first rows of this page continue, if they plainly do."""
    page = get_page(number)
    opening = page.ends.opening
    if opening is None or number == 1:
        return None
    before = get_page(number - 1)
    closing = before.ends.closing
    if closing is None:
        return None
    above = OpenTable(caption_of(before, closing.block), headings_of(before, closing.block), closing)
    own_headings = headings_of(page, opening.block)
    if own_headings and own_headings == above.headings:
        return None

    if before.ends.opening and before.ends.opening.block == closing.block:  # the table fills that page
        if pages_left == 1:
            above = OpenTable("", [], closing)
        elif earlier := find_table_above(number - 1, get_page, pages_left - 1):
            above = replace(earlier, closing=replace(earlier.closing, reaches_foot=closing.reaches_foot))
    if opening.has_title and not is_repeated(caption_of(page, opening.block), above.caption):
        return None
    return above if continues(opening, own_headings, above) else None


def is_repeated(title: str, caption_above: str) -> bool:
    return bool(title) and caption_above.startswith(title)


def headings_of(page: LaidOutPage, index: int) -> list[str]:
    block = page.section.blocks[index]
    return block.column_headings[0] if isinstance(block, DocumentTable) and block.column_headings else []


def caption_of(page: LaidOutPage, index: int) -> str:
    block = page.section.blocks[index]
    return block.caption if isinstance(block, DocumentTable) else ""


def continues(opening: OpeningRows, own_headings: list[str], above: OpenTable) -> bool:
    """`own_headings` is the first row, if that looked like headings when the page was read on its own."""
    if not match_columns(opening.columns, above.closing.columns) or are_new_years(own_headings, above):
        return False
    # Any of these could also be a new table, unless the page before had no room for more rows.
    may_be_new = (
        opening.has_text_above
        or len(opening.rows) == 1
        or len(opening.columns) < len(above.closing.columns)
        or (bool(own_headings) and not above.closing.has_bold_headings)
    )
    return above.closing.reaches_foot or not may_be_new


def are_new_years(own_headings: list[str], above: OpenTable) -> bool:
    """Whether a first row is years, and not amounts that only look like them."""
    if not any(YEAR_PATTERN.search(text) for text in own_headings[1:]):
        return False
    return not own_headings[0] or any(YEAR_PATTERN.search(text) for text in above.headings)


def match_columns(columns: list[MeasuredColumn], above: list[MeasuredColumn]) -> list[int]:
    """For each column, the index of the one above that it continues. Empty unless they all line up."""
    shift = above[0].left - columns[0].left
    indexes = match_shifted(columns, above, 0)
    if not indexes and len(columns) == len(above) > 2 and abs(shift) < MAX_MARGIN_SHIFT:
        return match_shifted(columns, above, shift)
    return indexes


def match_shifted(columns: list[MeasuredColumn], above: list[MeasuredColumn], shift: float) -> list[int]:
    indexes: list[int] = []
    for column in columns:
        left, right = column.left + shift, column.right + shift
        under = [
            index
            for index, other in enumerate(above)
            if min(right, other.right) - max(left, other.left) > min(MAX_GRAZE, (right - left) / 2)
        ]
        if len(under) != 1 or under[0] in indexes:
            return []
        other = above[under[0]]
        offsets = (left - other.left, right - other.right, (left + right - other.left - other.right) / 2)
        is_aligned = min(abs(offset) for offset in offsets) < MAX_MISALIGNMENT
        is_label = under[0] == 0 and not other.holds_figures  # labels may be indented
        if not (is_aligned or is_label) or {column.holds_figures, other.holds_figures} == {True, False}:
            return []
        indexes.append(under[0])
    return indexes


def continue_table(own: Block, opening: OpeningRows, above: OpenTable) -> list[Block]:
    """The blocks that take the place of `own`, which is what the opening rows were first read as."""
    width = len(above.closing.columns)
    indexes = match_columns(opening.columns, above.closing.columns)
    rows = []
    for cells in opening.rows:
        placed = dict(zip(indexes, cells, strict=True))
        rows.append([placed.get(index, "") for index in range(width)])

    before: list[Block] = []
    after: list[Block] = []
    if not isinstance(own, DocumentTable):
        _, _, rest = own.text.partition("\n")
        after = [Paragraph(rest)] if rest else []
    elif CONTINUED_PATTERN.search(own.caption):
        before = [Paragraph(own.caption)]
    elif own.caption and not is_repeated(own.caption, above.caption):  # a subheading
        rows.insert(0, [own.caption] + [""] * (width - 1))

    headings = [above.headings] if above.headings else []
    table = build_table(headings + rows, caption=above.caption, heading_rows=len(headings), separator="|")
    table.continues_previous = True
    return [*before, Paragraph(CONTINUED_MARK if headings else NO_HEADINGS_MARK), table, *after]


def find_table_without_headings(blocks: list[Block]) -> int | None:
    """The index of the page's first table, if it has figures, no headings, and at most a line above it."""
    line_count = 0
    for index, block in enumerate(blocks):
        if isinstance(block, DocumentTable):
            has_figures = any(is_amount(cell) for row in block.cells for cell in row)
            return index if has_figures and not block.column_headings and line_count <= 1 else None
        if not block.text.startswith("["):  # a running header, or another mark
            line_count += block.text.count("\n") + 1
    return None
