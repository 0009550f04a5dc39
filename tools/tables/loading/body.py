"""Separates a table's data from the titles, repeated headers, remarks and footnotes around it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from ...workers import Refusal
from .blocks import BlockTracker
from .cells import cell_kind
from .headers import column_names, count_filled, find_header, header_at_line
from .rows import SourceRow, cite_rows, filled_cells, first_filled_index
from .total_labels import LIKELY_TOTAL_PATTERN, find_total_label
from .totals import MAX_TOTAL_CANDIDATES, TotalCandidate

HEAD_ROWS = 200  # the header is looked for among this many rows that are not empty
REMARK_PATTERN = re.compile(
    r"""
      [#*†©¹²³]+ \s* \D                     # * provisional
    | [(\[] \w [)\]] [ ]                    # (a) estimated
    | (source|note|quelle|fuente)s? \s* :
    | (page|seite) [ ] \d+
    """,
    re.IGNORECASE | re.VERBOSE,
)
RULED_LINE_PATTERN = re.compile(r"[-=_*]{6,}|```")  # the second ends a block copied from a chat
FOOTNOTES_HEADING_PATTERN = re.compile(
    r"(footnotes?|notes|symbol legend|legend|fußnoten|anmerkungen):", re.IGNORECASE
)
FOOTER_PATTERN = re.compile(r":|( \S+){3}|total", re.IGNORECASE)  # a colon, four words, or "total"

# The starts of the notes on rows that are not ordinary data.
REPEATED_HEADER = "Left out, since they repeat the header or rule a line"
BELOW_TABLE = "Left out below the table"
REMARKS = "Left out as remarks"
ONLY_A_LABEL = "Kept, though they may be headings, since they have only a label"
TOO_FEW_CELLS = "Too few cells, so the last columns are NULL"


class PendingRow(NamedTuple):
    """A row that has only text. Whether it is a footer depends on whether more data follows."""

    row: SourceRow
    follows_gap: bool


class TableBody:
    """The names of a table's columns, and its rows. Rows are streamed, since there may be millions."""

    def __init__(self, rows: Iterable[SourceRow], header_line: int | None, notes: list[str]) -> None:
        rows = iter(rows)
        first_rows = take_first_rows(rows)
        head = [row for row in first_rows if any(row.cells)]
        if not head:
            raise Refusal("it is empty.")
        start, end = find_header(head) if header_line is None else header_at_line(head, header_line)
        header = head[start:end]
        if header_line and not header:
            raise Refusal(f"line {header_line:,} is empty, or is not among its first {HEAD_ROWS} rows.")

        self.names = column_names(header, notes) if header else []
        if start > 0:
            advice = 'If the header is elsewhere, pass read_as="header=LINE".'
            notes.append(f"Left out above the table: line {cite_rows(head[:start])}. {advice}")
        if not header:
            self.names = [""] * max((len(row.cells) for row in head[end:]), default=1)
            notes.append('No header was found. If there is one, pass read_as="header=LINE".')

        self.total_candidates: list[TotalCandidate] = []  # complete once `data_rows` has been read
        self.blocks = BlockTracker()

        last_line_above = head[end - 1].line if end > 0 else 0
        self._rows = chain([row for row in first_rows if row.line > last_line_above], rows)
        self._header_cells = [row.cells for row in header]
        self._first_column = min(first_filled_index(row.cells) for row in head[start:] or head)
        self._notes = notes
        self._unusual_rows: defaultdict[str, list[SourceRow]] = defaultdict(list)  # by the start of a note
        self._empty_row_count = 0
        self._last_data_row: SourceRow | None = None
        self._candidate_above: TotalCandidate | None = None  # the row just before, if it may be a total

    def data_rows(self) -> Iterator[SourceRow]:
        """Every row that may be data, with one cell for each column. Totals are still among them."""
        pending: list[PendingRow] = []
        widest_gap = 0  # since the last row of data
        for row, gap in self._skip_empty_rows():
            follows_gap = gap > 0
            widest_gap = max(widest_gap, gap)
            total_label = find_total_label(row.cells)
            if self._is_repeated_header_or_rule(row.cells):
                self._unusual_rows[REPEATED_HEADER].append(row)
                widest_gap = 0  # the table goes on
            elif follows_gap and is_footnotes_heading(row.cells):
                footnotes = [row, *(later for later in self._rows if any(later.cells))]
                pending += [PendingRow(footnote, follows_gap=True) for footnote in footnotes]
            elif self._has_only_text(row.cells, total_label):
                pending.append(PendingRow(row, follows_gap))
            else:
                heading = filled_cells(pending[-1].row.cells)[0] if pending else ""
                is_total = bool(total_label and LIKELY_TOTAL_PATTERN.search(total_label))
                self.blocks.add(row, widest_gap, heading, is_total)
                follows_break = bool(widest_gap or pending)
                widest_gap = 0
                if pending:
                    yield from self._keep_unless_remarks(pending)
                    pending.clear()
                self._record_data_row(row, total_label, follows_break)
                yield self._fit_to_width(row)

        footer_start = self._find_footer(pending)
        yield from self._keep_unless_remarks(pending[:footer_start])
        self._unusual_rows[BELOW_TABLE] += [each.row for each in pending[footer_start:]]
        self._check_last_row_for_total()
        self._write_notes()

    def _skip_empty_rows(self) -> Iterator[tuple[SourceRow, int]]:
        """Each row that is not empty, with the number of empty rows just before it."""
        gap = 0
        for row in self._rows:
            if any(row.cells):
                self._empty_row_count += gap
                yield row, gap
                gap = 0
            else:
                gap += 1

    def _is_repeated_header_or_rule(self, cells: list[str]) -> bool:
        if len(self.names) == 1:
            return False
        return cells in self._header_cells or bool(RULED_LINE_PATTERN.fullmatch("".join(cells)))

    def _has_only_text(self, cells: list[str], total_label: str) -> bool:
        """Whether a row is one piece of text, or a pair such as "Printed:", "3 May", in a wider table."""
        count = count_filled(cells)
        if count > 2 or count >= len(self.names) - self._first_column or self._first_column >= len(cells):
            return False
        first = cells[self._first_column]
        is_labelled_pair = not total_label and (first.endswith(":") or first.startswith("# "))
        return (count == 1 or is_labelled_pair) and cell_kind(first) == "text"

    def _keep_unless_remarks(self, pending: list[PendingRow]) -> Iterator[SourceRow]:
        for row, _ in pending:
            if REMARK_PATTERN.match(row.cells[self._first_column]):
                self._unusual_rows[REMARKS].append(row)
            else:
                self._unusual_rows[ONLY_A_LABEL].append(row)
                yield self._fit_to_width(row)

    def _record_data_row(self, row: SourceRow, total_label: str, follows_break: bool) -> None:
        if self._candidate_above and not follows_break and not total_label:
            self._candidate_above.row_below = row
        self._candidate_above = None
        if total_label and len(self.total_candidates) < MAX_TOTAL_CANDIDATES:
            usual_count = count_filled(self._last_data_row.cells) if self._last_data_row else 0
            has_gaps = count_filled(row.cells) < usual_count
            self._candidate_above = TotalCandidate(row, total_label, has_gaps, self._last_data_row)
            self.total_candidates.append(self._candidate_above)
        else:
            self._last_data_row = row

    def _fit_to_width(self, row: SourceRow) -> SourceRow:
        width = len(self.names)
        if len(row.cells) == width:
            return row
        if any(row.cells[width:]):
            raise Refusal(
                f"line {row.line:,} has {len(row.cells)} cells, but the header has {width}. "
                "Put quotes around a cell that holds the separator, or name the extra column."
            )
        if any(self.names[len(row.cells) :]):
            self._unusual_rows[TOO_FEW_CELLS].append(row)
        padded = row.cells + [""] * width
        return SourceRow(row.line, padded[:width])

    def _find_footer(self, last_rows: list[PendingRow]) -> int:
        """The index at which the footer starts, among the rows of text that end the file."""
        if cell_kind(self._first_cell_of_last_data_row()) in ("number", "date"):
            return 0  # text cannot be one more value of that column
        for index, (row, follows_gap) in enumerate(last_rows):
            if follows_gap or FOOTER_PATTERN.search(filled_cells(row.cells)[0]):
                return index
        return len(last_rows)

    def _check_last_row_for_total(self) -> None:
        """The last row may be a total although it has no label, or came after the limit of candidates."""
        row = self._last_data_row
        if not row:
            return
        has_only_numbers = all(cell_kind(cell) == "number" for cell in filled_cells(row.cells))
        if label := find_total_label(row.cells):
            self.total_candidates.append(TotalCandidate(row, label, has_gaps=False))
        elif has_only_numbers and not self._first_cell_of_last_data_row():
            self.total_candidates.append(TotalCandidate(row, label="", has_gaps=True))

    def _first_cell_of_last_data_row(self) -> str:
        cells = self._last_data_row.cells if self._last_data_row else []
        return cells[self._first_column] if self._first_column < len(cells) else ""

    def _write_notes(self) -> None:
        for reason, rows in self._unusual_rows.items():
            if rows:
                self._notes.append(f"{reason}: line {cite_rows(rows)}.")
        if self._empty_row_count:
            self._notes.append(f"{self._empty_row_count:,} empty row(s) were left out.")


def take_first_rows(rows: Iterator[SourceRow]) -> list[SourceRow]:
    """Take rows from an iterator until HEAD_ROWS of them are not empty."""
    taken = []
    filled_count = 0
    for row in rows:
        taken.append(row)
        if any(row.cells):
            filled_count += 1
        if filled_count == HEAD_ROWS:
            break
    return taken


def is_footnotes_heading(cells: list[str]) -> bool:
    texts = filled_cells(cells)
    return len(texts) == 1 and bool(FOOTNOTES_HEADING_PATTERN.fullmatch(texts[0]))
