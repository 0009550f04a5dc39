"""Judges whether the rows after an empty row are one more section of a table, or something else.

People put empty rows between sections, so a gap proves nothing. But settings, a summary or another list
usually differ from the table in their heading, their labels or the cells that they fill.
"""

import re
from dataclasses import dataclass, field

from ..database import Database, fetch_value
from .cells import cell_kind
from .column_sums import staged_number_sql
from .dates import parse_date
from .rows import STORED_NUMBER, SourceRow, filled_cells
from .staging import staged_column

MAX_ROWS_COMPARED = 50  # of each block
MAX_SHORT_BLOCK_ROWS = 12
# The labels of figures that describe a table or go into its formulas
SETTING_LABEL_PATTERN = re.compile(
    r"%|\b(rate|ratio|factor|percent|margin|target|budget|limit|(head)?count|number|per|year|version)\b",
    re.IGNORECASE,
)
OTHER_HEADING_PATTERN = re.compile(
    r"\b(summary|recap|breakdown|assumptions?|settings|parameters|key figures|statistics|memo"
    r"|zusammenfassung|annahmen)\b|^(totals? )?(by|per) |^(inputs|totals):?$",
    re.IGNORECASE,
)
SHARE_PATTERN = re.compile(r"0[.,]\d+|.*%")  # 0.2 or 20%


@dataclass
class RowBlock:
    """The rows between two gaps."""

    gap: int  # the number of empty rows above it
    heading: str  # the text that stands alone above its first row
    follows_total: bool
    first_line: int = 0
    last_line: int = 0
    row_count: int = 0
    has_total: bool = False
    rows: list[SourceRow] = field(default_factory=list)  # the first few, other than totals

    def add(self, row: SourceRow, is_total: bool) -> None:
        self.first_line = self.first_line or row.line
        self.last_line = row.line
        self.row_count += 1
        self.has_total = self.has_total or is_total
        if not is_total and len(self.rows) < MAX_ROWS_COMPARED:
            self.rows.append(row)

    @property
    def is_labelled_figures(self) -> bool:
        return all(is_labelled_figure(row.cells) for row in self.rows)


class BlockTracker:
    """Takes a table's rows one by one, and keeps the blocks that may not belong to it."""

    def __init__(self) -> None:
        self._table_rows: list[SourceRow] = []  # the first few of its data
        self._usual_columns: set[int] = set()  # which all of those rows fill
        self._starts_with_dates = False
        self._block = RowBlock(gap=0, heading="", follows_total=False)
        self._apart: list[RowBlock] = []
        self._follows_apart = False
        self._follows_total = False
        self._gap_count = 0
        self._widest_gap = 0

    def add(self, row: SourceRow, gap: int, heading: str, is_total: bool) -> None:
        if gap or OTHER_HEADING_PATTERN.search(heading):
            self._end_block(is_last=False)
            self._block = RowBlock(gap, heading, self._follows_total)
        self._block.add(row, is_total)
        self._follows_total = is_total

    def blocks_apart(self, database: Database) -> list[RowBlock]:
        """Call it once, when all rows have been added and staged."""
        if self._table_rows and is_summary(database, self._block):
            return [*self._apart, self._block]
        self._end_block(is_last=True)
        return self._apart

    def _end_block(self, is_last: bool) -> None:
        block = self._block
        if not block.rows:
            return
        self._follows_apart = bool(self._table_rows) and self._is_apart(block, is_last)
        if self._follows_apart:
            self._apart.append(block)
            return
        if self._table_rows:
            self._gap_count += 1
            self._widest_gap = max(self._widest_gap, block.gap)
            if self._apart and self._apart[-1].row_count == 1:
                self._apart.pop()  # one odd row between sections is a record with blanks
        if len(self._table_rows) < MAX_ROWS_COMPARED:
            self._table_rows += block.rows
            self._usual_columns = set.intersection(*map(filled_columns, self._table_rows))
            self._starts_with_dates = first_cell_kinds(self._table_rows) == {"date"}

    def _has_other_form(self, block: RowBlock) -> bool:
        """Whether it lacks cells that every row of the table has, or has words in place of its dates."""
        missing = self._usual_columns.difference(*map(filled_columns, block.rows))
        if missing and (len(missing) >= len(self._usual_columns) / 2 or block.is_labelled_figures):
            return True
        return self._starts_with_dates and first_cell_kinds(block.rows) == {"text"}

    def _is_apart(self, block: RowBlock, is_last: bool) -> bool:
        if OTHER_HEADING_PATTERN.search(block.heading) or self._has_other_form(block):
            return True
        if not block.is_labelled_figures:
            return False
        is_short = block.row_count <= MAX_SHORT_BLOCK_ROWS
        settings = [row for row in block.rows if looks_like_setting(row.cells, self._table_rows)]
        if len(settings) >= len(block.rows) / 2 or (settings and is_short and is_last):
            return True
        if block.has_total:
            return False
        if self._follows_apart:
            return is_short
        if not is_last:
            return False
        if block.follows_total:
            return True
        # In a list of labels and figures, only the labels and the spacing can show where the list ends.
        is_such_a_list = all(is_labelled_figure(row.cells) for row in self._table_rows)
        if not is_such_a_list or label_forms(block.rows) & label_forms(self._table_rows):
            return False
        return block.gap > max(self._widest_gap, 1) or (
            is_short and not self._gap_count and not block.heading
        )


def label_forms(rows: list[SourceRow]) -> set[str]:
    """The labels, with those of one series made equal, such as "Shop 1" and "Shop 2", or two months."""
    labels = [filled_cells(row.cells)[0].lower() for row in rows]
    forms = set()
    for label in labels:
        form = re.sub(r"\d+", "0", label)
        if parse_date(f"1 {label} 2000"):
            form = "month"
        elif "0" in form and " " not in form:  # a code, such as A-100 or B-200
            form = re.sub(r"[a-z]", "a", form)
        forms.add(form)
    return forms


def filled_columns(row: SourceRow) -> set[int]:
    return {index for index, cell in enumerate(row.cells) if cell}


def first_cell_kinds(rows: list[SourceRow]) -> set[str]:
    return {cell_kind(filled_cells(row.cells)[0]) for row in rows}


def is_summary(database: Database, block: RowBlock) -> bool:
    """Whether a block lists labels from the rows above it once each, with the sum of each."""
    if len(block.rows) < 2 or not block.is_labelled_figures:
        return False
    label_column, figure_column = map(staged_column, sorted(filled_columns(block.rows[0])))
    lines = ", ".join(str(row.line) for row in block.rows)
    for decimal_mark in ".,":
        figure = staged_number_sql(figure_column, decimal_mark)
        all_are_sums = f"""
            SELECT bool_and(coalesce(abs(own - above) < 0.005, false)) AND max(row_count) > 1 FROM (
                SELECT sum({figure}) FILTER (line IN ({lines})) AS own,
                    sum({figure}) FILTER (line < {block.first_line}) AS above,
                    count(*) FILTER (line < {block.first_line}) AS row_count
                FROM staged GROUP BY lower({label_column}) HAVING own NOT NULL
            )
        """
        if fetch_value(database, all_are_sums):
            return True
    return False


def looks_like_setting(cells: list[str], table_rows: list[SourceRow]) -> bool:
    """Whether a row is named like a setting or holds a share, and the table's own last row does not."""
    label, figure = filled_cells(cells)
    data_cells = table_rows[-1].cells
    if label.endswith(":") and not filled_cells(data_cells)[0].endswith(":"):
        return True
    if SETTING_LABEL_PATTERN.search(label) and not SETTING_LABEL_PATTERN.search(" ".join(data_cells)):
        return True
    return is_share(figure) and not any(is_share(cell) for cell in data_cells)


def is_share(cell: str) -> bool:
    return bool(SHARE_PATTERN.fullmatch(cell.lstrip(STORED_NUMBER)))


def is_labelled_figure(cells: list[str]) -> bool:
    texts = filled_cells(cells)
    return len(texts) == 2 and [cell_kind(text) for text in texts] == ["text", "number"]
