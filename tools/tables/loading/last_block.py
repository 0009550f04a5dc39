"""Judges whether the labelled figures after a table's last empty row are one more section of it."""

import re
from typing import NamedTuple

from .cells import cell_kind
from .headers import count_filled
from .rows import STORED_NUMBER, SourceRow, filled_cells

MAX_ROWS_APART = 12
# The labels of figures that describe a table or go into its formulas
SETTING_LABEL_PATTERN = re.compile(
    r"%|\b(rate|ratio|factor|percent|margin|target|budget|limit|(head)?count|number|per|year|version)\b",
    re.IGNORECASE,
)
SHARE_PATTERN = re.compile(r"0[.,]\d+|.*%")  # 0.2 or 20%


class LastBlock(NamedTuple):
    rows: list[SourceRow]
    above: SourceRow  # the last row of data before the gap
    follows_only_gap: bool  # the table has no other empty rows
    is_marked_off: bool  # by a total, or by several empty rows

    @property
    def is_apart(self) -> bool:
        return self.has_own_form or self.follows_only_gap

    @property
    def has_own_form(self) -> bool:
        if any(looks_like_setting(row.cells, self.above.cells) for row in self.rows):
            return True
        has_colon = filled_cells(self.rows[0].cells)[0].endswith(":")
        has_other_form = has_colon or count_filled(self.above.cells) > 2
        return self.follows_only_gap and (self.is_marked_off or has_other_form)


def looks_like_setting(cells: list[str], data_cells: list[str]) -> bool:
    """Whether a row is named like a setting or holds a share, and the table's own rows are not like that."""
    label, figure = filled_cells(cells)
    if SETTING_LABEL_PATTERN.search(label) and not SETTING_LABEL_PATTERN.search(" ".join(data_cells)):
        return True
    return is_share(figure) and not any(is_share(cell) for cell in data_cells)


def is_share(cell: str) -> bool:
    return bool(SHARE_PATTERN.fullmatch(cell.lstrip(STORED_NUMBER)))


def is_labelled_figure(cells: list[str]) -> bool:
    return [cell_kind(cell) for cell in filled_cells(cells)] == ["text", "number"]
