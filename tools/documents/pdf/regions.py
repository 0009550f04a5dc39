"""A page is divided into regions, which are put in reading order.

A page is read from top to bottom, except where a gutter parts it into columns. A table has gutters too, so a
gutter counts only if what stands beside it is running text.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from ..document import Block
from ..table import DocumentTable
from .figures import is_amount, is_figure
from .geometry import Box, bounding_box
from .lines import MIN_PROSE_WORDS, TextLine, find_lines, group_by_baseline, word_count
from .phrases import Phrase

MIN_COLUMN_LINES = 3
MIN_BLANK_STRIP_EMS = 0.9
MAX_GUTTERS_TRIED = 12
MIN_COLUMN_WIDTH_EMS = 8
FULL_LINE_SHARE = 0.7  # of a column's width
MIN_WIDTH_RATIO = 0.6  # between two columns of one page
MAX_LEADING_EMS = 2.1
MIN_HEADING_SIZE_RATIO = 1.1


@dataclass(slots=True, eq=False)
class PlacedBlock(Box):
    """Something that is already read and only needs its place: a ruled table, a comment or a picture."""

    block: Block


@dataclass(slots=True, eq=False)
class PlacedTable(PlacedBlock):
    """A table, with what is needed to tell whether it goes on over a page's end."""

    columns: list[Box]
    lines: list[TextLine]
    is_ruled: bool

    @property
    def table(self) -> DocumentTable:
        assert isinstance(self.block, DocumentTable)
        return self.block


Item = Phrase | PlacedBlock


def find_regions(items: list[Item], horizontal_rules: list[Box]) -> list[list[Item]]:
    for x in gutter_candidates(items):
        for band in bands_beside(x, items, horizontal_rules):
            columns = split_band(band, x)
            if columns:
                members = {item for column in columns for item in column}
                middle = bounding_box(members).center_y
                above = [item for item in items if item not in members and item.center_y < middle]
                below = [item for item in items if item not in members and item.center_y >= middle]
                parts = [part for part in (above, *columns, below) if part]
                return [region for part in parts for region in find_regions(part, horizontal_rules)]
    return [items]


def split_band(band: list[Item], x: float) -> list[list[Item]]:
    """The items before and after `x`, if they are two columns. Otherwise nothing."""
    left, right = (phrases_in(side) for side in split_at(band, x))
    if not left or not right:
        return []
    left_lines, right_lines = find_lines(left), find_lines(right)
    if are_separate_tables(left_lines, right_lines):
        return split_at(band, x)
    if are_text_columns(left_lines, right_lines):
        columns = split_at(trim_band(band, x), x)
        return columns if all(columns) else []
    return []


def split_at(items: list[Item], x: float) -> list[list[Item]]:
    return [[item for item in items if item.center_x < x], [item for item in items if item.center_x >= x]]


def trim_band(band: list[Item], x: float) -> list[Item]:
    """Leave out what stands across the page above or below the columns and happens to spare the gutter.

    That may be the authors of a paper, the first rows of a table, or the heading of what follows the
    columns. It is set off by a blank strip.
    """
    size = median(phrase.size for phrase in phrases_in(band))
    strips: list[list[Item]] = []
    bottom = float("-inf")
    for item in sorted(band, key=lambda item: item.top):
        if item.top - bottom > size * MIN_BLANK_STRIP_EMS:
            strips.append([])
        strips[-1].append(item)
        bottom = max(bottom, item.bottom)
    while len(strips) > 1 and (is_across_page(strips[-1], x) or is_heading(strips[-1], size)):
        strips.pop()
    while len(strips) > 1 and is_across_page(strips[0], x) and not is_one_line(strips[0]):
        strips.pop(0)
    return [item for strip in strips for item in strip]


def is_heading(strip: list[Item], body_size: float) -> bool:
    return is_one_line(strip) and all(
        phrase.is_bold or phrase.size > body_size * MIN_HEADING_SIZE_RATIO for phrase in phrases_in(strip)
    )


def is_one_line(strip: list[Item]) -> bool:
    """A single line above the columns holds their titles."""
    return len(group_by_baseline(phrases_in(strip))) == 1


def is_across_page(strip: list[Item], x: float) -> bool:
    has_prose = any(word_count(phrase) >= MIN_PROSE_WORDS for phrase in phrases_in(strip))
    return all(split_at(strip, x)) and not has_prose


def phrases_in(items: list[Item]) -> list[Phrase]:
    return [item for item in items if isinstance(item, Phrase)]


def gutter_candidates(items: list[Item]) -> list[float]:
    """The places, from left to right, just before which a column could begin."""
    phrases = phrases_in(items)
    if not phrases:
        return []
    earliest = min(phrase.left + phrase.size * MIN_COLUMN_WIDTH_EMS for phrase in phrases)
    texts = [phrase for phrase in phrases if phrase.left > earliest and not is_figure(phrase.text)]
    starts: Counter[int] = Counter()
    for phrase in texts:  # lines of prose count for more than the cells of a table
        starts[int(phrase.left)] += word_count(phrase)
    return sorted(x - 1 for x, _ in starts.most_common(MAX_GUTTERS_TRIED))


def bands_beside(x: float, items: list[Item], horizontal_rules: list[Box]) -> Iterator[list[Item]]:
    """The items of each stretch of the page in which nothing crosses a gutter at `x`."""
    barriers: list[Box] = [box for box in [*items, *horizontal_rules] if box.left < x < box.right]
    barriers += table_rows_across(x, phrases_in(items))
    band: list[Item] = []
    blocked_until = float("-inf")
    places = [(barrier.top, barrier) for barrier in barriers]
    crossing = set(barriers)
    places += [(item.center_y, item) for item in items if item not in crossing]
    for y, box in sorted(places, key=lambda place: place[0]):
        if box in crossing:
            if len(band) > MIN_COLUMN_LINES:
                yield band
            band = []
            blocked_until = max(blocked_until, box.bottom)
        elif y > blocked_until and isinstance(box, Item):
            band.append(box)
    if len(band) > MIN_COLUMN_LINES:
        yield band


def table_rows_across(x: float, phrases: list[Phrase]) -> list[Box]:
    """The lines that have only figures after `x`, and no running text before it."""
    rows: list[Box] = []
    for line in group_by_baseline(phrases):
        before = [phrase for phrase in line.phrases if phrase.center_x < x]
        after = line.phrases[len(before) :]
        if not before or not after or not all(is_figure(phrase.text) for phrase in after):
            continue
        if is_figure(before[-1].text) or word_count(before[-1]) < MIN_PROSE_WORDS:
            rows.append(line)
    return rows


def are_text_columns(left: list[TextLine], right: list[TextLine]) -> bool:
    if is_running_text(left):
        first_column = leading_column(right)
        if is_running_text(first_column):
            return not are_paired_cells(left, first_column)
        return is_end_of_text(right, left) or is_table_beside(right, left) or is_sidebar(right, left)
    return is_running_text(right) and (is_table_beside(left, right) or is_sidebar(left, right))


def leading_column(lines: list[TextLine]) -> list[TextLine]:
    """The lines without what stands in further columns of prose."""
    further = [line.phrases[1] for line in lines if len(line.phrases) > 1]
    starts = Counter(round(phrase.left) for phrase in further if word_count(phrase) >= MIN_PROSE_WORDS)
    repeated = [x for x, count in starts.items() if count >= MIN_COLUMN_LINES]
    if not repeated:
        return lines
    return find_lines(
        [phrase for line in lines for phrase in line.phrases if phrase.left < min(repeated) - 1]
    )


def is_running_text(lines: list[TextLine]) -> bool:
    """Whether many lines fill the column and go on in the next line, in the middle of a sentence."""
    if len(lines) < MIN_COLUMN_LINES:
        return False
    width = bounding_box(lines).width
    run_on_count = sum(runs_on(line, following, width) for line, following in pairwise(lines))
    return run_on_count >= max(MIN_COLUMN_LINES - 1, len(lines) / 4)


def runs_on(line: TextLine, following: TextLine, column_width: float) -> bool:
    if (
        len(line.phrases) > 1
        or len(following.phrases) > 1
        or word_count(line.phrases[0]) < MIN_PROSE_WORDS - 1
    ):
        return False
    is_full = line.width > max(column_width * FULL_LINE_SHARE, line.size * MIN_COLUMN_WIDTH_EMS)
    is_close = following.baseline - line.baseline < line.size * MAX_LEADING_EMS
    first_letter = following.text[0]
    return is_full and is_close and first_letter.isalpha() and not first_letter.isupper()


def are_paired_cells(left: list[TextLine], right: list[TextLine]) -> bool:
    """Whether paragraphs keep beginning side by side after texts of unequal length, as table cells do."""
    left_starts, right_starts = paragraph_starts(left), paragraph_starts(right)
    shared = left_starts & right_starts
    return len(shared) >= 2 and len(shared) > len(left_starts | right_starts) * 0.7


def paragraph_starts(lines: list[TextLine]) -> set[int]:
    steps = {round(line.baseline): line.baseline - above.baseline for above, line in pairwise(lines)}
    leading = min(steps.values())
    return {baseline for baseline, step in steps.items() if step > leading * 1.2}


def is_end_of_text(lines: list[TextLine], text: list[TextLine]) -> bool:
    """Whether these are the few lines that were left over for the last column."""
    first = lines[0]
    is_at_top = first.top < text[0].bottom and len(lines) < len(text) / 2
    is_continuation = first.text[0].islower() or first.width > bounding_box(text).width * FULL_LINE_SHARE
    is_one_paragraph = lines[-1].baseline - first.baseline < len(lines) * first.size * MAX_LEADING_EMS
    return (
        is_at_top and is_continuation and is_one_paragraph and all(len(line.phrases) == 1 for line in lines)
    )


def is_table_beside(lines: list[TextLine], text: list[TextLine]) -> bool:
    """Whether these lines hold a table with row labels of its own, in a column about as wide as the text."""
    has_room = bounding_box(lines).width > bounding_box(text).width * MIN_WIDTH_RATIO
    has_own_rows = len(labelled_rows(lines)) >= MIN_COLUMN_LINES - 1
    return has_room and has_own_rows and not begin_together(lines, text)


def is_sidebar(lines: list[TextLine], text: list[TextLine]) -> bool:
    """Whether these lines keep a spacing of their own, and so are not the cells of the text's rows."""
    baselines = [line.baseline for line in text]
    level_count = sum(any(abs(line.baseline - y) < 1 for y in baselines) for line in lines)
    steps = [line.baseline - above.baseline for above, line in pairwise(lines)]
    close_count = sum(step < lines[0].size * MAX_LEADING_EMS for step in steps)
    is_dense = close_count >= max(MIN_COLUMN_LINES, len(steps) * 0.6)
    return is_dense and level_count < len(lines) / 3


def begin_together(lines: list[TextLine], text: list[TextLine]) -> bool:
    """Whether a sentence of the text begins beside nearly every row, so that the text is one of its cells."""
    starts = [line.baseline for line in text if not line.text[0].islower()]
    rows = labelled_rows(lines)
    return sum(any(abs(row.baseline - y) < 1 for y in starts) for row in rows) > len(rows) * 0.8


def labelled_rows(lines: list[TextLine]) -> list[TextLine]:
    rows = [line for line in lines if len(line.phrases) > 1]
    return [row for row in rows if not is_figure(row.phrases[0].text) and is_amount(row.phrases[-1].text)]


def are_separate_tables(left: list[TextLine], right: list[TextLine]) -> bool:
    """Whether two tables stand side by side, with a heading in common or with rows that are not level."""
    left_rows, right_rows = labelled_rows(left), labelled_rows(right)
    if min(len(left_rows), len(right_rows)) < MIN_COLUMN_LINES - 1:
        return False
    left_headings, right_headings = last_heading(left, left_rows[0]), last_heading(right, right_rows[0])
    if left_headings and left_headings == right_headings:
        return True
    level_count = sum(any(abs(row.baseline - line.baseline) < 1 for line in left) for row in right_rows)
    return level_count < len(right_rows) / 2


def last_heading(lines: list[TextLine], first_row: TextLine) -> str:
    """The heading of a table's last column."""
    headings = [line for line in lines[: lines.index(first_row)] if len(line.phrases) > 1]
    return headings[-1].phrases[-1].text if headings else ""
