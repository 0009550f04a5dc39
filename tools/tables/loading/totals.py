"""Finds the rows that sum up other rows, which a query would otherwise count twice.

A label is not enough, since "Total" is also the name of a firm. A row is a total if its figures add up too,
and data if it looks like the rows around it. Any other row is unclear, and the caller has to choose.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal

from ..database import Database, fetch_row
from .cells import cell_kind
from .column_sums import ColumnSums, SumComparison, mark_sections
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
    verdict: RowVerdict = "data"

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
    database: Database, candidates: list[TotalCandidate], rows_apart: list[SourceRow], choice: str
) -> TotalsDecision:
    """Decide which of the staged rows are left out. `choice` is the value of `totals` in `read_as`."""
    decision = decide_candidates(database, candidates, choice)
    if rows_apart and choice == "drop":
        decision.lines_to_drop += [row.line for row in rows_apart]
        decision.notes.append(f"Left out below the table: line {cite_rows(rows_apart)}.")
    elif rows_apart and not choice and not decision.doubt:
        decision.doubt = (
            f"Line {cite_rows(rows_apart)} stands apart below the table, and may not be one of its rows. "
            'To leave it out, pass read_as="totals=drop". If it is data, pass "totals=proven".'
        )
    return decision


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
        candidate.verdict = judge_row(candidate, compare_figures(candidate, sums), is_first_or_last)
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
        return "total"
    if matches and is_bare and candidate.has_gaps:
        return "total"
    if has_plain_label and is_bare and (is_beyond_chance or len(matches) > 1):
        return "total"  # the other figures are prices or the like, which are not summed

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

    # One row may add up by chance, but hardly two.
    adding_up = [candidate for candidate in candidates if candidate.verdict in ("total", "possible total")]
    for candidate in adding_up:
        if candidate.verdict == "possible total":
            candidate.verdict = "total" if len(adding_up) > 1 else "unclear"

    # In a table that has subtotals, one that does not add up is more likely outdated than a name.
    subtotals = [each for each in candidates if each.is_labelled_as_subtotal]
    if any(each.verdict == "total" for each in subtotals):
        for each in subtotals:
            if each.verdict == "data" and each.has_only_label_and_figures:
                each.verdict = "unclear"
