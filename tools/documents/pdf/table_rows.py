"""Joining the lines of a table's body into rows, where a label or another cell wraps over several."""

import re
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from .drawings import Drawings
from .figures import FOOTNOTE_MARK_PATTERN, is_figure
from .geometry import Box
from .hyphens import join_lines
from .lines import TextLine
from .phrases import Phrase
from .table_columns import CellLine, UnclearLayout

MAX_LEADING_EMS = 1.65
MAX_INTERLEAVED_STEP_EMS = 0.85
TIGHT_STEP_SHARE = 0.87  # of the usual step from one row to the next
MIN_RULED_SHARE = 0.7
MAX_CELL_PADDING_EMS = 3
MIN_WRAPPED_WORDS = 3
TICK_PATTERN = re.compile(r"[☐☒☑✓✔✗✘]|^[xX•●]$")
# An ending after which a label cannot be complete.
OPEN_ENDING_PATTERN = re.compile(
    r"(?:[,&/(]|\w-|\s[-–—]|\b(?:and|or|of|to|for|from|in|on|by|with|the|at|before|per))$", re.IGNORECASE
)


@dataclass
class RowSpacing:
    """How one table sets its rows apart."""

    is_ruled: bool  # by rules or stripes
    step: float  # the least usual distance from a row's last line to the next row's first
    column_ends: list[float]  # how far the text of each column could reach


def join_rows(lines: list[CellLine], columns: list[Box], drawings: Drawings) -> list[list[str]]:
    spacing = measure_spacing(lines, columns, drawings)
    rows = [[lines[0]]]
    for above, line in pairwise(lines):
        if not has_rule_between(above.line, line.line, drawings) and continues(rows[-1], line, spacing):
            rows[-1].append(line)
        else:
            rows.append([line])
    return [[cell_text(row, index) for index in range(len(columns))] for row in rows]


def cell_text(row: list[CellLine], column: int) -> str:
    return join_lines(line.cells[column].text for line in row if column in line.cells)


def has_rule_between(above: TextLine, below: TextLine, drawings: Drawings) -> bool:
    """Whether a rule or the edge of a stripe runs between two lines, from the start of either."""
    start = max(above.phrases[0], below.phrases[0], key=lambda phrase: phrase.left)
    x = start.left + 2
    top, bottom = above.baseline, below.baseline - below.size / 2
    for rule in drawings.horizontal_rules:
        is_underline = rule.right < above.phrases[0].right + 1 and rule.left > above.left - 1
        if top < rule.bottom and rule.top < bottom and rule.left < x < rule.right and not is_underline:
            return True
    # A stripe may be drawn line by line, so it is the colour behind the two lines that counts.
    shades = [
        shade
        for shade in drawings.shades
        if shade.left < x < shade.right and shade.top < below.bottom and shade.bottom > above.top
    ]
    above_count = sum(shade.top < above.center_y < shade.bottom for shade in shades)
    below_count = sum(shade.top < below.center_y < shade.bottom for shade in shades)
    return min(above_count, 2) != min(below_count, 2)


def measure_spacing(lines: list[CellLine], columns: list[Box], drawings: Drawings) -> RowSpacing:
    # Each line that has a label and other cells is a row of its own, or is in one.
    anchors = [line for line in lines if len(line.cells) > 1 and 0 in line.cells]
    if any(has_figure(line) for line in lines):
        anchors = [line for line in lines if has_figure(line)]
    steps, ruled_count = [], 0
    for upper, lower in pairwise(anchors):
        between = list(pairwise(lines[lines.index(upper) : lines.index(lower) + 1]))
        steps.append(max(line.line.baseline - above.line.baseline for above, line in between))
        ruled_count += any(has_rule_between(above.line, line.line, drawings) for above, line in between)
    padding = lines[0].line.size * MAX_CELL_PADDING_EMS
    column_ends = [max(column.right, following.left - padding) for column, following in pairwise(columns)]
    is_ruled = bool(steps) and ruled_count >= len(steps) * MIN_RULED_SHARE
    usual_step = median(sorted(steps)[: len(steps) // 2 + 1]) if steps else 0
    return RowSpacing(is_ruled, usual_step, [*column_ends, columns[-1].right])


def has_figure(line: CellLine) -> bool:
    return any(is_figure(cell.text) for column, cell in line.cells.items() if column > 0)


def continues(row: list[CellLine], line: CellLine, spacing: RowSpacing) -> bool:
    """Whether a line belongs to the row above it."""
    last_cells = {column: cell for earlier in row for column, cell in earlier.cells.items()}
    shared = [column for column in line.cells if column in last_cells]
    step = line.line.baseline - row[-1].line.baseline
    is_interleaved = step < line.line.size * MAX_INTERLEAVED_STEP_EMS
    if any(
        is_figure(last_cells[column].text) and (column == 0 or is_figure(line.cells[column].text))
        for column in shared
    ):
        if is_interleaved:
            raise UnclearLayout
        return False
    if any(TICK_PATTERN.search(line.cells[column].text) for column in shared if column > 0):
        return False
    if is_interleaved:  # a cell that is centred beside one that wraps
        return True
    if step > line.line.size * MAX_LEADING_EMS:
        return False
    is_tight = step < spacing.step * TIGHT_STEP_SHARE
    if not shared:
        return is_tight and not row[-1].line.text.endswith(":")
    if (
        len(shared) > 1
        and len(line.cells) >= len(last_cells)
        and 0 in shared
        and not is_tight
        and not spacing.is_ruled
    ):
        return False  # it has as many cells as the row, so it is a row too
    is_row_complete = len(last_cells) > 1
    could_wrap = any(
        len(last_cells[column].words) > 1 or not line.cells[column].text[0].isupper() for column in shared
    )
    if not could_wrap and not is_tight and not spacing.is_ruled:
        return False
    return all(
        wraps(last_cells[column], line.cells[column], column, is_row_complete, is_tight, spacing)
        for column in shared
    )


def wraps(
    upper: Phrase, lower: Phrase, column: int, is_row_complete: bool, is_tight: bool, spacing: RowSpacing
) -> bool:
    """Whether one cell's text goes on from the upper phrase to the lower."""
    is_full = upper.right + upper.size / 3 + lower.words[0].width > spacing.column_ends[column]
    if column > 0:
        are_words = not is_figure(upper.text) and not is_figure(lower.text)
        return is_tight or spacing.is_ruled or (are_words and (is_full or not lower.text[0].isupper()))
    ending = FOOTNOTE_MARK_PATTERN.sub("", upper.text).strip()
    if ending.endswith(":") and not (is_tight and spacing.is_ruled):
        return False
    if OPEN_ENDING_PATTERN.search(ending) or ending.count("(") > ending.count(")"):
        return True
    if (
        lower.text[0].islower()
        and (is_full or not upper.text[0].islower())
        and not lower.words[0].text[1:2].isupper()
    ):
        return True
    if upper.is_bold != lower.is_bold:
        return False
    if is_tight:
        return True
    if is_row_complete:
        return spacing.is_ruled and is_full
    return is_full and len(upper.words) >= MIN_WRAPPED_WORDS
