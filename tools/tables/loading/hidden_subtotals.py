"""Finds subtotals that are not called totals, such as "Q1" below three months, or a pivot table's groups.

One row may equal the sum of its neighbours by chance. So rows count as subtotals only if the table divides
into groups that each have one.
"""

import math
from typing import NamedTuple

from ..database import Database
from .cells import cell_kind
from .column_sums import RowSum, SumComparison, staged_number_sql
from .rows import SourceRow
from .staging import staged_column

SAMPLE_ROWS = 10_000
MAX_COLUMNS_COMPARED = 3
# How many significant digits the subtotals must have between them, not to be put down to chance.
DIGITS_IF_ALL_ROWS_ARE_GROUPED = 3
DIGITS_IF_ROWS_REMAIN = 6

Figures = tuple[float, ...]  # those of one row


class Group(NamedTuple):
    row_count: int  # of its rows that have figures, other than the subtotal
    subtotal_index: int


def find_hidden_subtotals(database: Database, total_lines: list[int]) -> list[SourceRow]:
    """The staged rows that look like such subtotals. `total_lines` are those of the known totals."""
    is_total = f"list_contains({total_lines}::BIGINT[], line)"
    data = f"FROM staged WHERE NOT {is_total}"
    last_rows = database.sql(f"{data} ORDER BY line DESC LIMIT 1").fetchall()
    columns = summable_columns([cell or "" for cell in last_rows[0][1:]]) if last_rows else []
    if not columns:
        return []
    for decimal_mark in ".,":
        values = [f"coalesce({staged_number_sql(staged_column(each), decimal_mark)}, 0)" for each in columns]
        select = f"SELECT {', '.join(values)}"
        totals = database.sql(f"{select} FROM staged WHERE {is_total}").fetchall()
        for order in ("ASC", "DESC"):  # a subtotal stands below its rows, or above them
            ordered = f"{data} ORDER BY line {order}"
            # Most tables have no groups, which their first rows show without the cost of fetching them all.
            sample = database.sql(f"{select} {ordered} LIMIT {SAMPLE_ROWS}").fetchall()
            if not divide_into_groups(sample):
                continue
            figures = database.sql(f"{select} {ordered}").fetchall()
            if any(is_sum(total, figures) for total in totals):
                return []
            if indexes := find_subtotals(figures, totals):
                rows = database.sql(ordered).fetchall()
                found = sorted(rows[index] for index in indexes)
                return [SourceRow(line, [cell or "" for cell in cells]) for line, *cells in found]
    return []


def summable_columns(cells: list[str]) -> list[int]:
    """The last few columns of numbers. A number before the first label is a key, such as a year."""
    kinds = [cell_kind(cell) if cell else "" for cell in cells]
    start = kinds.index("text") if "text" in kinds else len(cells)
    columns = [index for index in range(start, len(cells)) if kinds[index] == "number"]
    return [index for index in columns if "%" not in cells[index]][-MAX_COLUMNS_COMPARED:]


def find_subtotals(figures: list[Figures], known_totals: list[Figures]) -> list[int]:
    groups = divide_into_groups(figures)
    if len(groups) < 2:
        return []
    indexes = [group.subtotal_index for group in groups]
    subtotals = [figures[index] for index in indexes]
    remaining = figures[indexes[-1] + 1 :]
    sizes = [group.row_count for group in groups if group.row_count > 1]
    if sizes and any(is_sum(total, subtotals + remaining) for total in known_totals):
        return indexes
    if len(sizes) < 2 or len(remaining) > max(sizes):
        return []
    if len(remaining) == 1 and is_sum(remaining[0], subtotals):  # as for the year, below its quarters
        return [*indexes, len(figures) - 1]
    distinct = {figure for row in subtotals for figure in row if figure}
    digits = sum(SumComparison(figure, RowSum()).significant_digits for figure in distinct)
    needed = DIGITS_IF_ROWS_REMAIN if remaining else DIGITS_IF_ALL_ROWS_ARE_GROUPED
    return indexes if digits >= needed else []


def divide_into_groups(figures: list[Figures]) -> list[Group]:
    """A group ends at the first row that is the sum of the rows since the last group."""
    groups = []
    row_count = 0
    sums = [0.0] * len(figures[0])
    for index, row in enumerate(figures):
        if not any(row):
            continue
        if all(map(math.isclose, row, sums)):
            groups.append(Group(row_count, index))
            row_count = 0
            sums = [0.0] * len(row)
        else:
            row_count += 1
            sums = [total + figure for total, figure in zip(sums, row, strict=True)]
    return groups


def is_sum(total: Figures, rows: list[Figures]) -> bool:
    return any(total) and all(map(math.isclose, total, map(sum, zip(*rows, strict=True))))
