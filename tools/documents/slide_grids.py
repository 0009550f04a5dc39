"""Reading text boxes that stand in a grid on a slide, such as big numbers above their captions.

A file lists its boxes in the order in which they were drawn, which may part each number from its caption.
"""

import re
from typing import NamedTuple

from .document import Block, Paragraph
from .table import build_table

# Such as "61", "$8.4M", "+3 pts" or "12 days".
FIGURE_PATTERN = re.compile(r"(?:[A-Z]{2,3} ?)?\W*\d[\d\W]*[^\W\d]{0,8}\W*")
MAX_CELL_CHARS = 120
MAX_GAP_HEIGHTS = 2  # between two rows of one grid


class TextBox(NamedTuple):
    number: int  # among the shapes of its slide or group
    text: str
    left: int
    top: int
    width: int
    height: int

    @property
    def is_figure(self) -> bool:
        return bool(FIGURE_PATTERN.fullmatch(self.text))


Grid = list[list[TextBox]]


def find_grids(boxes: list[TextBox]) -> list[Grid]:
    """Each run of two or more rows whose boxes line up in columns, if some box holds only a figure."""
    runs: list[Grid] = []
    for row in group_into_rows([box for box in boxes if 0 < len(box.text) <= MAX_CELL_CHARS]):
        if runs and lines_up(runs[-1][-1], row):
            runs[-1].append(row)
        else:
            runs.append([row])
    return [run for run in runs if len(run) > 1 and any(box.is_figure for row in run for box in row)]


def group_into_rows(boxes: list[TextBox]) -> list[list[TextBox]]:
    rows: list[list[TextBox]] = []
    for box in sorted(boxes, key=lambda box: box.top):
        first = rows[-1][0] if rows else None
        if first and box.top - first.top < min(box.height, first.height) / 2:
            rows[-1].append(box)
        else:
            rows.append([box])
    return [sorted(row, key=lambda box: box.left) for row in rows]


def lines_up(upper: list[TextBox], lower: list[TextBox]) -> bool:
    if len(upper) < 2 or len(upper) != len(lower):
        return False
    for above, below in zip(upper, lower, strict=True):
        overlap = min(above.left + above.width, below.left + below.width) - max(above.left, below.left)
        gap = below.top - (above.top + above.height)
        if overlap < min(above.width, below.width) / 2:
            return False
        if gap > MAX_GAP_HEIGHTS * max(above.height, below.height):
            return False
    return True


def grid_blocks(grid: Grid) -> list[Block]:
    """A line such as "Gross margin: 74%" for each figure that has a caption, or else the grid as a table."""
    holds_figures = [all(box.is_figure for box in row) for row in grid]
    pairs = list(zip(holds_figures[::2], holds_figures[1::2], strict=False))
    alternates = len(grid) % 2 == 0 and set(pairs) in ({(True, False)}, {(False, True)})
    if not alternates:
        return [build_table([[box.text for box in row] for row in grid], separator="|")]
    figure_rows, caption_rows = (grid[::2], grid[1::2]) if holds_figures[0] else (grid[1::2], grid[::2])
    blocks: list[Block] = []
    for figures, captions in zip(figure_rows, caption_rows, strict=True):
        for figure, caption in zip(figures, captions, strict=True):
            blocks.append(Paragraph(f"{caption.text.rstrip(':')}: {figure.text}"))
    return blocks
