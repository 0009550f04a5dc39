"""Finds a table's header among the first rows of a file, and makes the columns' names from it."""

import re
from collections import Counter
from itertools import zip_longest
from typing import NamedTuple
from unicodedata import normalize

from .cells import cell_kind
from .numbers import CURRENCY_PATTERN, UNIT_PATTERN
from .rows import STORED_NUMBER, SourceRow, cite_rows, filled_cells, first_filled_index

MAX_HEADER_CANDIDATES = 60
MIN_SHARE_FILLED = 0.6  # of the usual number of cells. A row with fewer is a title or a remark.
YEAR_PATTERN = re.compile(r"(19|20)\d\d")
BRACKETED_UNIT_PATTERN = re.compile(r"[(\[]\D+[)\]]")  # (EUR) or [kg]


class HeaderSpan(NamedTuple):
    """The header is rows[start:end]. If that is empty, there is none, and the data starts at `end`."""

    start: int
    end: int


def find_header(rows: list[SourceRow]) -> HeaderSpan:
    """Find the header among the first rows of a file. Empty rows are not among `rows`."""
    if is_one_column(rows):
        return HeaderSpan(0, 1)
    # Empty columns to the left of a table must not change where its header is found.
    margin = min(first_filled_index(row.cells) for row in rows)
    rows = [SourceRow(line, cells[margin:]) for line, cells in rows]
    wide_rows = find_wide_rows(rows)
    if not wide_rows:
        return HeaderSpan(0, 1)
    index = choose_header_row(rows, wide_rows[:MAX_HEADER_CANDIDATES])
    if index is None:
        return HeaderSpan(wide_rows[0], wide_rows[0])
    if continues_below(rows, index):
        return HeaderSpan(index, index + 2)
    if has_groups_above(rows, index):
        return HeaderSpan(index - 1, index + 1)
    return HeaderSpan(index, index + 1)


def header_at_line(rows: list[SourceRow], line: int) -> HeaderSpan:
    """The span of a header whose line the caller gave."""
    start = sum(1 for row in rows if row.line < line)
    end = sum(1 for row in rows if row.line <= line)
    return HeaderSpan(start, end)


def is_one_column(rows: list[SourceRow]) -> bool:
    """Whether the first row that has several cells stands alone, so that its separator is a stray one."""
    for index, row in enumerate(rows):
        if count_filled(row.cells) > 1:
            neighbours = rows[:index] + rows[index + 1 : index + 4]
            return index > 0 and all(len(neighbour.cells) <= 1 for neighbour in neighbours)
    return False


def find_wide_rows(rows: list[SourceRow]) -> list[int]:
    """The indexes of the rows that are wide enough to be part of the table."""
    sizes = [count_filled(row.cells) for row in rows]
    size_counts = Counter(size for size in sizes if size > 1)
    usual_size = max(size_counts, key=lambda size: (size_counts[size], size), default=1)
    min_size = max(min(usual_size, 2), usual_size * MIN_SHARE_FILLED)
    # A title starts in the first column, whereas a header often leaves that cell blank.
    return [index for index, row in enumerate(rows) if sizes[index] >= min_size or not row.cells[0]]


def choose_header_row(rows: list[SourceRow], wide_rows: list[int]) -> int | None:
    """The first row of labels, unless a later one shows that it was only an account's details or a title."""
    sizes = [count_filled(row.cells) for row in rows]
    label_rows = [index for index in wide_rows if is_label_row_at(rows, index)]
    has_figures = len(label_rows) < len(wide_rows)

    chosen = None
    for index in label_rows:
        size = sizes[index]
        widest_above = max(sizes[:index], default=0)
        follows_gap = index > 0 and not are_adjacent(rows[index - 1], rows[index])
        is_above_data = index + 1 < len(rows) and index + 1 not in label_rows
        has_no_missing = all(cell_kind(cell) != "missing" for cell in filled_cells(rows[index].cells))
        starts_block = follows_gap and is_above_data and has_no_missing

        if chosen is None:
            is_better = index == wide_rows[0] or size > widest_above or starts_block
        else:
            # Among rows that are all words, one that is slightly wider is just a fuller row of data.
            is_wider = size > widest_above and (has_figures or follows_gap or size >= 2 * widest_above)
            follows_details = index - chosen <= 2 or is_labelled_value(rows[chosen].cells)
            is_better = is_wider or (starts_block and follows_details and size >= widest_above)
        if is_better:
            chosen = index
    return chosen


def is_labelled_value(cells: list[str]) -> bool:
    """Whether a row is a detail such as "Account:", "Main". In a header, every name would have the colon."""
    texts = filled_cells(cells)
    return texts[0].endswith(":") and not texts[-1].endswith(":")


def is_label_row_at(rows: list[SourceRow], index: int) -> bool:
    cells = rows[index].cells
    return is_label_row(cells, cells_at(rows, index + 1)) and not cells[0].startswith("# ")


def is_label_row(cells: list[str], cells_below: list[str]) -> bool:
    """Whether a row could be a header. Years, the run 1 2 3, and dates above numbers are labels too."""
    numbers = []
    for cell, below in zip_longest(cells, cells_below, fillvalue=""):
        kind = cell_kind(cell)
        if kind == "date" and cell_kind(below) != "number":
            return False
        if kind == "number":
            numbers.append(cell.lstrip(STORED_NUMBER))
    are_years = all(YEAR_PATTERN.fullmatch(number) for number in numbers)
    are_counting = len(numbers) > 2 and numbers == [str(n) for n in range(1, len(numbers) + 1)]
    return are_years or are_counting


def continues_below(rows: list[SourceRow], index: int) -> bool:
    """Whether the next row is part of the header too: it gives units, or names the columns of each group."""
    upper, lower = rows[index].cells, cells_at(rows, index + 1)
    over_figures = cells_over_figures(lower, [row.cells for row in rows[index + 2 : index + 4]])
    kinds = {cell_kind(cell) for cell in over_figures} - {"missing"}
    if not kinds or not is_label_row(lower, cells_at(rows, index + 2)):
        return False

    upper_has_groups = len(set(filled_cells(upper))) < count_filled(lower) or lower[0] == upper[0]
    if upper_has_groups and lower[0] in ("", upper[0]):
        return True
    has_units = any(is_unit(cell) for cell in over_figures)
    return kinds == {"text"} and (has_units or upper_has_groups or not lower[0])


def cells_over_figures(cells: list[str], rows_below: list[list[str]]) -> list[str]:
    """The cells of a row that have only numbers or dates below them."""
    found = []
    for cell, column in zip(cells, zip_longest(*rows_below, fillvalue=""), strict=False):
        kinds = {cell_kind(below) for below in column} - {"missing"}
        if kinds and "text" not in kinds:
            found.append(cell)
    return found


def has_groups_above(rows: list[SourceRow], index: int) -> bool:
    """Whether the header needs the row above it, to tell repeated names apart or to name the first column."""
    if index == 0 or not are_adjacent(rows[index - 1], rows[index]):
        return False
    above, header = rows[index - 1].cells, rows[index].cells
    if not any(above[1:]) or not is_label_row(above, header):
        return False
    has_repeated_names = len(set(filled_cells(header))) < count_filled(header)
    return has_repeated_names or (bool(above[0]) and not header[0])


def column_names(header: list[SourceRow], notes: list[str]) -> list[str]:
    """The names in a header of one or two rows. Some may be blank or repeated."""
    rows = [[clean_name(cell) for cell in row.cells] for row in header]
    if len(rows) == 1:
        return rows[0]
    upper, lower = rows
    pairs = list(zip_longest(upper, lower, fillvalue=""))
    used_columns = sum(1 for pair in pairs if any(pair))
    if len(set(filled_cells(upper))) == used_columns:  # the upper row alone names every column
        notes.append(f"Line {cite_rows(header[1:])} was read as part of the header.")
        return upper

    notes.append(f"The header joins lines {header[0].line} and {header[1].line}.")
    names = []
    group = ""
    for upper_name, lower_name in pairs:
        group = upper_name or group  # a group's name stands only above its first column
        if lower_name in ("", upper_name):
            names.append(upper_name)
        else:
            names.append(f"{group} {lower_name}".strip())
    return names


def clean_name(cell: str) -> str:
    return " ".join(normalize("NFC", cell).lstrip(STORED_NUMBER).split())


def is_unit(cell: str) -> bool:
    patterns = (UNIT_PATTERN, CURRENCY_PATTERN, BRACKETED_UNIT_PATTERN)
    return any(pattern.fullmatch(cell) for pattern in patterns)


def are_adjacent(upper: SourceRow, lower: SourceRow) -> bool:
    return lower.line == upper.line + 1


def cells_at(rows: list[SourceRow], index: int) -> list[str]:
    return rows[index].cells if index < len(rows) else []


def count_filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")
