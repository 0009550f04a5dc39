"""Finds the rows that sum up other rows, which a query would otherwise count twice.

A label is not enough, for Total is also a firm and a toothpaste. The figures have to add up as well.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..database import Database
from .cells import cell_kind
from .numbers import number_sql
from .rows import STORED_NUMBER, SourceRow, cite_rows, filled_cells
from .staging import staged_column

TOTAL_WORDS = (
    "total|totaal|totale|totalt|totaux|totals|subtotal|sum|summe|summa|suma|somme|gesamt|insgesamt|gesamtsumme"
    "|gesamtergebnis|ergebnis|zwischensumme|razem|celkem|yhteensä|toplam|итого|всего|合計|合计|总计|小計|총계|합계"
)
# A label that is nothing but a summary's name, such as "Grand Total" or "Closing balance".
SUMMARY_LABEL_PATTERN = re.compile(
    rf"((grand|sub|sous|overall)[- ]?)?({TOTAL_WORDS})( général| general| geral)?|average|mean"
    r"|(opening|closing|beginning|ending) balance( as of .*)?|(anfangs|end)saldo|(alter|neuer) kontostand"
)
# A label that a reader would take for a total, such as "Total for Alpha" or "East Total".
LIKELY_TOTAL_PATTERN = re.compile(rf"^({SUMMARY_LABEL_PATTERN.pattern})\b|\btotal$")
# A row with any of these words is checked.
HINT_WORDS = f"{TOTAL_WORDS}|average|mean|balance|anfangssaldo|endsaldo|kontostand|^all"
HINT_PATTERN = re.compile(rf"\b(?:{HINT_WORDS})\b")
ROW_HINT_PATTERN = re.compile(HINT_WORDS, re.MULTILINE)

# How far a figure may be from the sum of other rows, as a share of itself.
EXACT_TOLERANCE = 1e-9
ROUNDING_TOLERANCE = 0.01
LAST_ROW_TOLERANCE = 0.25  # a row may have been added since the total was typed
MAX_SUBTOTALS_SPANNED = 50


class TotalCandidate(NamedTuple):
    row: SourceRow
    label: str  # in lower case
    has_gaps: bool  # it has fewer filled cells than the data above it


def find_total_label(cells: list[str]) -> str:
    """The first cell that hints at a total, in lower case, or ""."""
    # One search of the whole row halves the time that a large file takes.
    if ROW_HINT_PATTERN.search("\n".join(cells).lower()):
        for cell in cells:
            if HINT_PATTERN.search(cell.lower()):
                return cell.lower().strip(" :*")
    return ""


def find_total_lines(
    database: Database, candidates: list[TotalCandidate], last_data_line: int, notes: list[str]
) -> list[int]:
    """The lines of the candidates that are totals. The rows must be staged in the database."""
    candidates = sorted(candidates, key=lambda candidate: candidate.row.line)
    errors = measure_errors(database, candidates)
    # If one row with a label is data, then the label is a name or a category, and all its rows are data.
    data_labels = set()
    for candidate in candidates:
        if not is_total(candidate, errors[candidate.row.line], last_data_line):
            data_labels.add(candidate.label)

    totals = [each.row for each in candidates if each.label not in data_labels]
    doubtful_labels = {label for label in data_labels if LIKELY_TOTAL_PATTERN.search(label)}
    kept = [each.row for each in candidates if each.label in doubtful_labels]
    if totals:
        notes.append(
            f'Set aside as totals: line {cite_rows(totals)}. To keep them, pass read_as="totals=keep".'
        )
    if kept:
        notes.append(
            f"Kept, since they are not the sum of other rows: line {cite_rows(kept)}. "
            "Filter out any that is a total."
        )
    return [row.line for row in totals]


def is_total(candidate: TotalCandidate, errors: list[float], last_data_line: int) -> bool:
    """The clearer the label is, the less exactly the figures have to add up."""
    smallest_error, largest_error = min(errors, default=1), max(errors, default=1)
    if not SUMMARY_LABEL_PATTERN.fullmatch(candidate.label):
        error = smallest_error if candidate.has_gaps else largest_error
        return error < EXACT_TOLERANCE

    label_comes_first = candidate.label in filled_cells(candidate.row.cells)[0].lower()
    if label_comes_first and candidate.has_gaps:
        return True
    is_last = candidate.row.line > last_data_line
    if label_comes_first and is_last and candidate.label not in ("average", "mean"):
        return smallest_error < LAST_ROW_TOLERANCE
    return smallest_error < ROUNDING_TOLERANCE


def measure_errors(database: Database, candidates: list[TotalCandidate]) -> dict[int, list[float]]:
    """For each candidate's line, how far each of its numbers is from being a sum of other rows."""
    lines = [candidate.row.line for candidate in candidates]
    lines_by_column: dict[int, list[int]] = {}
    for row, _, _ in candidates:
        for column, cell in enumerate(row.cells):
            if cell_kind(cell) == "number":
                lines_by_column.setdefault(column, []).append(row.line)

    create = "CREATE OR REPLACE TABLE section_starts AS SELECT unnest(?::BIGINT[]) AS start"
    database.execute(create, [[0, *lines]]).fetchall()
    errors: dict[int, list[float]] = {line: [] for line in lines}
    for column, lines_with_number in lines_by_column.items():
        # The column's decimal mark is not known yet, so both are tried.
        with_point = dict(column_errors(database, column, ".", lines))
        with_comma = dict(column_errors(database, column, ",", lines))
        for line in lines_with_number:
            if line in with_point or line in with_comma:
                errors[line].append(min(with_point.get(line, 1), with_comma.get(line, 1)))
    return errors


def column_errors(
    database: Database, column: int, decimal_mark: str, lines: list[int]
) -> Iterator[tuple[int, float]]:
    """Each line, with the relative distance from its number to the nearest sum that it could stand for.

    The lines divide the other rows into sections. A total may sum all rows, the section below it, all rows
    above it, or the last few sections above it.
    """
    cell = staged_column(column)
    text = f"if(starts_with({cell}, '{STORED_NUMBER}'), {cell}[2:], {number_sql(cell, decimal_mark)})"
    value = f"try_cast({text} AS DOUBLE)"
    sections = database.sql(f"""
        SELECT start, sum({value}) FILTER (line = start), coalesce(sum({value}) FILTER (line > start), 0)
        FROM staged ASOF JOIN section_starts ON line >= start GROUP BY start
    """).fetchall()
    own_values = {start: own_value for start, own_value, _ in sections}
    sums_below = {start: section_sum for start, _, section_sum in sections}
    sum_of_all = sum(sums_below.values())

    sum_above = sums_below.get(0, 0)
    earlier_sums_above = [0]
    for line in lines:
        if own_value := own_values[line]:
            sums = [sum_of_all, sums_below[line], sum_above]
            sums += [sum_above - earlier for earlier in earlier_sums_above[-MAX_SUBTOTALS_SPANNED:]]
            yield line, min(abs(each - own_value) for each in sums) / abs(own_value)
        earlier_sums_above.append(sum_above)
        sum_above += sums_below[line]
