"""Finds the rows that sum up other rows, which a query would otherwise count twice.

A label is not enough, since "Total" is also the name of a firm. A row is a total if its figures add up too,
and data if it looks like the rows around it. Any other row is unclear, and the caller has to choose.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal

from ..database import Database, fetch_row
from .blocks import RowBlock
from .cells import cell_kind
from .column_sums import ColumnSums, SumComparison, mark_sections
from .hidden_subtotals import find_hidden_subtotals
from .rows import SourceRow, cite_rows, filled_cells
from .total_labels import (
    AVERAGE_PATTERN,
    BALANCE_PATTERN,
    CERTAIN_TOTAL_PATTERN,
    HINT_PATTERN,
    LIKELY_TOTAL_PATTERN,
    PLAIN_TOTAL_PATTERN,
)

MAX_TOTAL_CANDIDATES = 20_000

# "possible total" is a row whose figures add up, but might do so by chance.
RowVerdict = Literal["total", "possible total", "unclear", "data"]


@dataclass
class TotalCandidate:
    """A row that may be a total."""

    row: SourceRow
    label: str  # in lower case. It is empty for a last row that has only numbers.
    has_gaps: bool  # it has fewer filled cells than the data above it
    row_above: SourceRow | None = None  # the nearest row of data
    row_below: SourceRow | None = None  # the next row, if it is data and no gap or heading comes first
    verdict: RowVerdict = "data"
    figures: list[SumComparison] = field(default_factory=list)

    @property
    def has_own_details(self) -> bool:
        """Whether it is filled in like a record, with a word or a date that the rows beside it lack."""
        if self.has_gaps or self.has_only_label_and_figures:
            return False
        neighbours = [row.cells for row in (self.row_above, self.row_below) if row]
        for index, cell in enumerate(self.row.cells):
            is_detail = cell_kind(cell) in ("text", "date") and not HINT_PATTERN.search(cell.lower())
            if is_detail and not any(cell in cells[index : index + 1] for cells in neighbours):
                return True
        return False

    @property
    def is_amid_data(self) -> bool:
        """Whether it stands between two rows of data, and fills as many cells as they do."""
        return bool(self.row_above and self.row_below) and not self.has_gaps

    @property
    def has_only_label_and_figures(self) -> bool:
        """A record such as "3 May, Total, Diesel, 60" has a cell before the label, or other words."""
        first, *others = filled_cells(self.row.cells)
        words = [cell for cell in others if cell_kind(cell) == "text"]
        return self.label in first.lower() and all(HINT_PATTERN.search(word.lower()) for word in words)

    @property
    def figure_columns(self) -> list[int]:
        """The columns that have numbers. In "2023, Total, 60", the year is a key and not a figure."""
        cells = self.row.cells
        label_column = next(index for index, cell in enumerate(cells) if self.label in cell.lower())
        columns = [index for index, cell in enumerate(cells) if cell_kind(cell) == "number"]
        return [index for index in columns if index > label_column] or columns

    @property
    def is_labelled_as_subtotal(self) -> bool:
        """Whether it says what it sums, as "East Total" does."""
        is_plain = PLAIN_TOTAL_PATTERN.fullmatch(self.label)
        return bool(LIKELY_TOTAL_PATTERN.search(self.label)) and not is_plain


@dataclass
class TotalsDecision:
    lines_to_drop: list[int] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    doubt: str = ""  # why a query of the table is refused


def decide_totals(
    database: Database, candidates: list[TotalCandidate], blocks_apart: list[RowBlock], choice: str
) -> TotalsDecision:
    """Decide which of the staged rows are left out. `choice` is the value of `totals` in `read_as`."""
    decision = decide_candidates(database, candidates, choice)
    # A block is a part of the table if a total of the whole table includes it.
    whole_totals = [
        candidate.row.line
        for candidate in candidates
        if candidate.verdict == "total"
        and any(figure.adds_up and figure.is_sum_of_all_above for figure in candidate.figures)
    ]
    blocks_apart = [block for block in blocks_apart if block.rows[0].line > max(whole_totals, default=0)]
    if not blocks_apart:
        return decision

    first_rows = cite_rows([block.rows[0] for block in blocks_apart])
    rows = f"{sum(block.row_count for block in blocks_apart):,} row(s), starting at line {first_rows},"
    if choice == "drop":
        for block in blocks_apart:
            decision.lines_to_drop += range(block.first_line, block.last_line + 1)
        decision.notes.append(f"A block of {rows} was left out, since it stands apart.")
    elif not choice and not decision.doubt:
        decision.doubt = (
            f"A block of {rows} stands apart below the table, and may not belong to it. "
            'To leave it out, pass read_as="totals=drop". If it is data, pass "totals=proven".'
        )
    return decision


def question_hidden_subtotals(database: Database, decision: TotalsDecision, choice: str) -> None:
    if choice in ("keep", "proven") or decision.doubt:
        return
    rows = find_hidden_subtotals(database, decision.lines_to_drop)
    if rows and choice == "drop":
        decision.lines_to_drop += [row.line for row in rows]
        decision.notes.append(f"Set aside as subtotals: line {cite_rows(rows)}.")
    elif rows:
        decision.doubt = (
            f"Line {cite_rows(rows)} may be subtotals, since each is the sum of the rows next to it. "
            'If they are, pass read_as="totals=drop". If they are data, pass "totals=proven".'
        )


def decide_candidates(database: Database, candidates: list[TotalCandidate], choice: str) -> TotalsDecision:
    if choice == "keep" or not candidates:
        return TotalsDecision()
    candidates = sorted(candidates, key=lambda candidate: candidate.row.line)
    judge_each_row(database, candidates)
    judge_rows_together(candidates)

    dropped_verdicts = ("total", "unclear") if choice == "drop" else ("total",)
    dropped = [each.row for each in candidates if each.verdict in dropped_verdicts]
    unclear = [each.row for each in candidates if each.verdict == "unclear"]
    kept = [
        each.row
        for each in candidates
        if each.verdict not in dropped_verdicts and LIKELY_TOTAL_PATTERN.search(each.label)
    ]

    decision = TotalsDecision(lines_to_drop=[row.line for row in dropped])
    if dropped:
        advice = 'To keep them, pass read_as="totals=keep".'
        decision.notes.append(f"Set aside as totals: line {cite_rows(dropped)}. {advice}")
    if len(dropped) > 1 and len(candidates) >= MAX_TOTAL_CANDIDATES:
        decision.doubt = (
            f"Only the first {MAX_TOTAL_CANDIDATES:,} rows that may be totals were checked. "
            'Pass read_as="totals=keep", and filter the totals out in the query.'
        )
    elif unclear and not choice:
        choice_for_data = "proven" if dropped else "keep"
        decision.doubt = (
            f"Line {cite_rows(unclear)} may be a total or ordinary data, and its figures do not show which. "
            f'If it is a total, pass read_as="totals=drop". If it is data, pass "totals={choice_for_data}".'
        )
    elif kept:
        decision.notes.append(f"Kept as data, despite the label: line {cite_rows(kept)}.")
    return decision


def judge_each_row(database: Database, candidates: list[TotalCandidate]) -> None:
    """Give each candidate a verdict, from the top down, since a total includes the data above it."""
    mark_sections(database, [candidate.row.line for candidate in candidates])
    first_data_line, last_data_line = fetch_row(
        database, "SELECT min(line), max(line) FROM staged ANTI JOIN section_starts ON line = start"
    )
    if first_data_line is None:
        return  # a table of nothing but totals has nothing that would count twice

    # A column's decimal mark is not known yet, so it is summed with each.
    columns = {column for candidate in candidates for column in candidate.figure_columns}
    sums = {column: [ColumnSums(database, column, mark) for mark in ".,"] for column in columns}
    for candidate in candidates:
        line = candidate.row.line
        is_first_or_last = not first_data_line < line < last_data_line
        candidate.figures = compare_figures(candidate, sums)
        candidate.verdict = judge_row(candidate, candidate.figures, is_first_or_last)
        for readings in sums.values():
            for reading in readings:
                reading.move_past(line, is_total=candidate.verdict in ("total", "possible total"))


def compare_figures(candidate: TotalCandidate, sums: dict[int, list[ColumnSums]]) -> list[SumComparison]:
    """Each of the row's figures with its nearest sum."""
    is_average = bool(AVERAGE_PATTERN.fullmatch(candidate.label))
    comparisons = []
    for column in candidate.figure_columns:
        readings = [reading.compare(candidate.row.line, is_average) for reading in sums[column]]
        best = min(filter(None, readings), key=lambda comparison: comparison.error, default=None)
        if best is None:
            continue
        # Nobody expects a column of rates to add up, so it does not count against a total.
        is_rate = "%" in candidate.row.cells[column] or abs(best.figure) < 1
        if best.adds_up or not is_rate:
            comparisons.append(best)
    return comparisons


def judge_row(candidate: TotalCandidate, figures: list[SumComparison], is_first_or_last: bool) -> RowVerdict:
    label = candidate.label
    is_bare = candidate.has_only_label_and_figures
    if is_bare and CERTAIN_TOTAL_PATTERN.fullmatch(label):
        return "total"
    if is_bare and candidate.has_gaps and BALANCE_PATTERN.fullmatch(label):
        return "total"
    if AVERAGE_PATTERN.fullmatch(label) and not is_first_or_last and not candidate.has_gaps:
        return "data"  # a rating, between Good and Poor

    has_plain_label = bool(PLAIN_TOTAL_PATTERN.fullmatch(label))
    matches = [figure for figure in figures if figure.adds_up]
    all_add_up = bool(matches) and len(matches) == len(figures)
    is_beyond_chance = any(figure.is_beyond_chance for figure in matches)
    if all_add_up and (is_beyond_chance or (is_bare and has_plain_label)):
        may_be_record = candidate.has_own_details or candidate.is_amid_data
        is_proven = is_beyond_chance and len(matches) > 1
        return "possible total" if may_be_record and not is_proven else "total"
    if matches and is_bare and candidate.has_gaps:
        return "total"
    if has_plain_label and is_bare and (is_beyond_chance or len(matches) > 1):
        # The other figures are prices or the like, which are not summed.
        return "possible total" if candidate.is_amid_data else "total"

    has_likely_label = bool(LIKELY_TOTAL_PATTERN.search(label))
    sums_several_rows = any(figure.nearest.row_count > 1 for figure in matches)
    if all_add_up and (sums_several_rows or (is_bare and has_likely_label)):
        return "possible total"
    if not has_likely_label:
        return "data"
    if is_beyond_chance:
        return "possible total"

    # The figures do not add up. It may still be an outdated total, or an overall rate.
    if is_bare and candidate.has_gaps:
        has_figures = bool(candidate.figure_columns)
        return "total" if has_plain_label and not has_figures else "unclear"
    if is_bare and has_plain_label and is_first_or_last:
        return "unclear"
    is_close = any(figure.is_close for figure in figures)
    return "unclear" if is_close and (is_bare or (has_plain_label and is_first_or_last)) else "data"


def judge_rows_together(candidates: list[TotalCandidate]) -> None:
    """Correct the verdicts by what the other candidates show."""
    by_label = defaultdict(list)
    for candidate in candidates:
        by_label[candidate.label].append(candidate)
    for group in by_label.values():
        data = [candidate for candidate in group if candidate.verdict == "data"]
        if len(data) > len(group) / 2:  # the label is a name, and any row that adds up does so by chance
            for candidate in group:
                candidate.verdict = "data"
        else:
            for candidate in data:
                candidate.verdict = "unclear"

    # One row may add up by chance, but hardly two, or one of several that are labelled alike.
    subtotals = [each for each in candidates if each.is_labelled_as_subtotal]
    adding_up = [candidate for candidate in candidates if candidate.verdict in ("total", "possible total")]
    for candidate in adding_up:
        if candidate.verdict == "possible total":
            has_peers = len(by_label[candidate.label]) > 1 or (
                candidate.is_labelled_as_subtotal and len(subtotals) > 1
            )
            is_one_of_series = has_peers and candidate.is_amid_data and candidate.has_only_label_and_figures
            is_confirmed = (len(adding_up) > 1 or is_one_of_series) and not is_counted_in(
                candidate, adding_up[-1]
            )
            candidate.verdict = "total" if is_confirmed else "unclear"

    # In a table that has subtotals, one that does not add up is more likely outdated than a name.
    if any(each.verdict == "total" for each in subtotals):
        for each in subtotals:
            if each.verdict == "data" and each.has_only_label_and_figures:
                each.verdict = "unclear"


def is_counted_in(candidate: TotalCandidate, last: TotalCandidate) -> bool:
    """Whether the last total fails to confirm a row, since it adds up only with that row as data."""
    if candidate is last:
        return False
    matches = [figure for figure in last.figures if figure.adds_up]
    return bool(matches) and all(figure.counts_other_totals for figure in matches)
