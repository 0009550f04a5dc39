"""Divides a sheet or a text file that holds several tables into one region for each.

A region is cut in two between two columns (`side_by_side.py`), or else above each new header (`stacked.py`),
and the pieces are cut again. Every cell ends up in exactly one region.
"""

import sys
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from ...documents.sheet_details import column_letters
from .rows import SourceRow
from .side_by_side import find_column_cut
from .stacked import find_possible_headers, find_table_starts, is_minor_table, title_of

SAMPLED_CELLS = 60_000  # at the start of a file
ROWS_AROUND_GAP = 15
MAX_SAMPLED_ROWS = 200_000


class TableRegion(NamedTuple):
    """Lines and columns of a file. As with `range`, the ends are not included."""

    first_line: int = 1
    end_line: int = sys.maxsize
    first_column: int = 0
    end_column: int = sys.maxsize

    def crop(self, rows: Iterable[SourceRow]) -> Iterator[SourceRow]:
        for line, cells in rows:
            if line >= self.end_line:
                return
            if line >= self.first_line:
                yield SourceRow(line, cells[self.first_column : self.end_column])

    def cut_at(self, lines: list[int]) -> "list[TableRegion]":
        """The pieces of the region, if a new one starts on each of these lines."""
        borders = [self.first_line, *lines, self.end_line]
        return [self._replace(first_line=first, end_line=end) for first, end in pairwise(borders)]


class FoundTable(NamedTuple):
    region: TableRegion
    place: str  # for people, such as "'Budget', lines 1-4"
    is_minor: bool
    may_be_part: bool = False  # the cut between it and a neighbour is in doubt


def find_tables(rows: Iterable[SourceRow]) -> list[FoundTable]:
    """The tables among a file's rows, from the top, and from the left where they start on one line."""
    sample = sample_rows(rows)
    regions = []
    possible_parts = []
    for region in split_region(TableRegion(), sample):
        pieces = region.cut_at(find_possible_headers(list(region.crop(sample))))
        regions += pieces
        if len(pieces) > 1:
            possible_parts += pieces
    if len(regions) == 1:
        return [FoundTable(TableRegion(), place="", is_minor=False)]

    rows_by_region = {region: [row for row in region.crop(sample) if any(row.cells)] for region in regions}
    regions.sort(key=lambda region: (rows_by_region[region][0].line, region.first_column))
    tables = []
    for region in regions:
        filled_rows = rows_by_region[region]
        place = describe_place(region, filled_rows)
        tables.append(FoundTable(region, place, is_minor_table(filled_rows), region in possible_parts))
    return tables


def sample_rows(rows: Iterable[SourceRow]) -> list[SourceRow]:
    """The rows that show how a file is laid out, since all of them may not fit in memory.

    They are its start and its end, those around each empty row, and any that is first to fill a column.
    """
    sample: list[SourceRow] = []
    skipped: deque[SourceRow] = deque(maxlen=ROWS_AROUND_GAP)
    unused_columns: set[int] = set()
    width = 0
    cell_count = 0
    rows_since_gap = 0
    for row in rows:
        cells = row.cells
        cell_count += len(cells)
        rows_since_gap = rows_since_gap + 1 if any(cells) else 0
        if len(cells) > width:
            unused_columns.update(range(width, len(cells)))
            width = len(cells)
        new_columns = [column for column in unused_columns if column < len(cells) and cells[column]]
        unused_columns.difference_update(new_columns)

        is_wanted = cell_count <= SAMPLED_CELLS or rows_since_gap <= ROWS_AROUND_GAP or new_columns
        if is_wanted and len(sample) < MAX_SAMPLED_ROWS:
            sample += [*skipped, row]
            skipped.clear()
        else:
            skipped.append(row)
    return sample + list(skipped)


def split_region(region: TableRegion, sample: list[SourceRow], may_stack: bool = True) -> list[TableRegion]:
    rows = list(region.crop(sample))
    if (cut := find_column_cut(rows)) is not None:
        column = region.first_column + cut
        left, right = region._replace(end_column=column), region._replace(first_column=column)
        return split_region(left, sample) + split_region(right, sample)

    starts = find_table_starts(rows) if may_stack else []
    if not starts:
        return [region]
    regions = []
    for piece in region.cut_at(starts):
        regions += split_region(piece, sample, may_stack=False)
    return regions


def describe_place(region: TableRegion, filled_rows: list[SourceRow]) -> str:
    parts = []
    if title := title_of(filled_rows):
        parts.append(repr(title))
    parts.append(f"lines {filled_rows[0].line:,}-{filled_rows[-1].line:,}")
    if region.first_column > 0:
        parts.append(f"from column {column_letters(region.first_column)}")
    return ", ".join(parts)
