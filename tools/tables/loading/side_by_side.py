"""Finds the border between two tables that stand side by side.

An empty column is not enough, since people put those between groups of columns in one table. What is to its
right must have rows of its own: they start elsewhere, or have their own labels. Tables that touch need a
stronger sign.
"""

from itertools import pairwise

from .cells import cell_kind
from .headers import count_filled, is_label_row
from .rows import SourceRow, filled_cells
from .stacked import ends_in_total, figure_columns, used_columns

ROWS_COMPARED = 20


def find_column_cut(rows: list[SourceRow]) -> int | None:
    """The index of the column at which a second table starts, if one does."""
    wide_rows = [row.cells for row in rows if count_filled(row.cells) > 1]  # a title may stand in the gap
    figures = figure_columns(wide_rows[1:ROWS_COMPARED])
    for previous, column in pairwise(sorted(used_columns(wide_rows))):
        if column > previous + 1:
            if are_separate_tables(*cut_rows(rows, column)):
                return column
        elif previous in figures and column not in figures and are_touching_tables(*cut_rows(rows, column)):
            return column
    return None


def cut_rows(rows: list[SourceRow], column: int) -> tuple[list[SourceRow], list[SourceRow]]:
    left = [SourceRow(line, cells[:column]) for line, cells in rows]
    right = [SourceRow(line, cells[column:]) for line, cells in rows]
    return left, right


def are_touching_tables(left_side: list[SourceRow], right_side: list[SourceRow]) -> bool:
    """Whether the right side repeats the header of the left, or has its total beside a row of data."""
    left, right = rows_with_cells(left_side, 2), rows_with_cells(right_side, 2)
    if not has_header(left) or not has_header(right) or not has_own_labels(right[1:]):
        return False
    names = filled_cells(left[0].cells)
    if filled_cells(right[0].cells)[: len(names)] == names:
        return has_figures(right[1:])
    have_totals = all(ends_in_total([row.cells for row in side]) for side in (left, right))
    return have_totals and left[-1].line != right[-1].line


def are_separate_tables(left_side: list[SourceRow], right_side: list[SourceRow]) -> bool:
    left = rows_with_cells(left_side, 2)
    right = rows_with_cells(right_side, 2) or rows_with_cells(right_side, 1)
    if len(left) < 2 or not right:
        return False
    left_end = rows_with_cells(left_side, 1)[-1].line
    end_together = right[-1].line == left[-1].line

    if not has_header(right):
        # A box such as "VAT, 20%" beside the table, and not its last columns.
        is_short = len(right) <= len(left) / 2 or not end_together
        return has_header(left) and has_own_labels(right) and is_short
    if count_filled(right[0].cells) == 1 and not has_figures(right[1:]):
        return False  # a column of remarks
    if not starts_beside_header(left, right):
        has_header_for_both = right[0].line < left[0].line and end_together
        return not has_header_for_both or has_own_labels(right[1:])

    repeats_first_name = filled_cells(right[0].cells)[0] == filled_cells(left[0].cells)[0]
    if has_own_labels(right[1:]) or repeats_first_name:
        both_have_figures = has_figures(left[1:]) and has_figures(right[1:])
        return both_have_figures or not end_together
    return right[-1].line > left_end


def starts_beside_header(left: list[SourceRow], right: list[SourceRow]) -> bool:
    """Whether a header row on the right is on the same line as one on the left."""
    right_lines = {right[0].line}
    if has_header(right[1:]) and has_figures(right[2:]):
        right_lines.add(right[1].line)
    # Among rows that are all text, any could pass for a header.
    candidates = left[:ROWS_COMPARED] if has_figures(left[1:]) else left[:1]
    return any(row.line in right_lines and is_label_row(row.cells, []) for row in candidates)


def has_header(rows: list[SourceRow]) -> bool:
    return len(rows) > 1 and is_label_row(rows[0].cells, rows[1].cells)


def has_own_labels(rows: list[SourceRow]) -> bool:
    """Whether most rows start with a word or a date, and have more cells after it."""
    sample = [row.cells for row in rows[:ROWS_COMPARED]]
    labelled = [cells for cells in sample if cell_kind(cells[0]) in ("text", "date") and any(cells[1:])]
    return len(labelled) > len(sample) / 2


def has_figures(rows: list[SourceRow]) -> bool:
    return bool(figure_columns([row.cells for row in rows[:ROWS_COMPARED]]))


def rows_with_cells(rows: list[SourceRow], minimum: int) -> list[SourceRow]:
    return [row for row in rows if count_filled(row.cells) >= minimum]
