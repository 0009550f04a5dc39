"""Works out which rows of a printed table are totals, and which rows each of them includes.

The rows are taken from the top. A row is a total of the rows just above it if its figures are their sums or,
as with "Gross profit", their differences. It then stands for those rows in any later total. A row that is
called a total is one even if it does not add up, since it may be misprinted or include rows of another page.
"""

import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from ..loaded_table import PrintedTotal
from ..loading.column_sums import RowSum, SumComparison
from ..loading.total_labels import HINT_PATTERN, PLAIN_TOTAL_PATTERN
from .figure_rows import FigureRow

SUBTOTAL_PATTERN = re.compile(r"(sub|sous|zwischen|小)")
# Words that a statement uses for a sum or a difference, but for other rows too.
RESULT_PATTERN = re.compile(
    r"\b(net|gross|profit|income|loss|earnings|margin|due|payable|overall|combined)\b"
)
MAX_ROWS_SEARCHED = 60  # above a row that neither is called a total nor ends the table
MAX_ROWS_WITH_ANY_SIGNS = 5
# How many significant digits have to agree, over all columns, before a sum is not put down to chance.
DIGITS_FOR_LIKELY_ROW = 2
DIGITS_FOR_ANY_ROW = 5
EXTRA_DIGITS_FOR_DIFFERENCE = 1

Signs = tuple[int, ...]


class Agreement(NamedTuple):
    """How well a row's figures agree with the sums of some other rows. A greater one is better."""

    column_count: int
    exact_count: int
    digits: int  # of the figures that agree exactly


def describe_totals(rows: list[FigureRow]) -> list[PrintedTotal]:
    return [
        PrintedTotal(
            row=total.index,
            label=total.label_cell,
            label_column=total.label_column,
            added=[index for index, sign in total.parts.items() if sign > 0],
            subtracted=[index for index, sign in total.parts.items() if sign < 0],
        )
        for total in find_totals(rows)
    ]


def find_totals(rows: list[FigureRow]) -> list[FigureRow]:
    """The rows that are totals, with their `parts` filled in."""
    open_rows: list[FigureRow] = []  # those that no total includes yet
    for position, row in enumerate(rows):
        signs = find_sum_above(row, open_rows, is_last=row is rows[-1])
        if signs and not row.is_named_total and is_summed_with(row, open_rows, rows[position + 1 :]):
            signs = ()
        if not signs and row.is_named_total:
            row.include(find_sum_below(row, rows[position + 1 :]))
            if not row.parts and (not row.has_details or row is rows[-1]):
                signs = (1,) * count_rows_by_label(row, open_rows)
        if signs:
            row.include(open_rows[-len(signs) :], signs)
            del open_rows[-len(signs) :]
        if not any(row.index in each.parts for each in open_rows[-1:]):
            open_rows.append(row)
    return [row for row in rows if row.parts]


def find_sum_above(row: FigureRow, above: list[FigureRow], is_last: bool) -> Signs:
    """The sign with which each of the last rows goes into this one. There are none if it is not a total."""
    has_hint = not row.label or bool(HINT_PATTERN.search(row.label) or RESULT_PATTERN.search(row.label))
    if not (row.is_named_total or is_last):
        above = above[-MAX_ROWS_SEARCHED:]
    best, best_signs = Agreement(0, 0, 0), Signs()
    for signs, sums in sums_of_last_rows(row, above, with_differences=has_hint or row.is_named_total):
        agreement = compare(row, sums, len(signs))
        is_difference = -1 in signs
        if is_difference or not row.is_named_total:
            is_likely = has_hint or row.is_named_total or (is_last and len(signs) == len(above) > 2)
            digits = DIGITS_FOR_LIKELY_ROW if is_likely else DIGITS_FOR_ANY_ROW
            if is_difference:
                digits += EXTRA_DIGITS_FOR_DIFFERENCE
            if len(signs) < 2 or agreement.column_count < len(sums) or agreement.digits < digits:
                continue
        elif agreement.column_count < len(sums) and agreement.digits <= DIGITS_FOR_LIKELY_ROW:
            continue
        if agreement > best:
            best, best_signs = agreement, signs
    return best_signs


def is_summed_with(row: FigureRow, above: list[FigureRow], below: list[FigureRow]) -> bool:
    """Whether the next total adds a row to the one above it. Then the row is no total, even if it adds up."""
    for count, later in enumerate(below[:MAX_ROWS_SEARCHED]):
        if later.is_named_total:
            signs = find_sum_above(later, [*above, row, *below[:count]], is_last=False)
            return len(signs) > count + 1 and -1 not in signs
    return False


def sums_of_last_rows(
    row: FigureRow, above: list[FigureRow], with_differences: bool
) -> Iterator[tuple[Signs, dict[tuple[int, str], float]]]:
    """For the last row, the last two and so on: each usual choice of signs, and the sums that it gives."""
    sums = dict.fromkeys(row.figures, 0.0)
    for count, first in enumerate(reversed(above), 1):
        rest = sums
        sums = {key: value + first.figures.get(key, 0) for key, value in rest.items()}
        if not first.figures.keys() & row.figures.keys():
            continue
        yield (1,) * count, sums
        if not with_differences or not 1 < count <= MAX_ROWS_SEARCHED:
            continue
        yield (1,) + (-1,) * (count - 1), {key: first.figures.get(key, 0) - rest[key] for key in rest}
        if count <= MAX_ROWS_WITH_ANY_SIGNS and len(row.figures) > 1:  # in one column, some signs always fit
            for later_signs in product((1, -1), repeat=count - 1):
                signs = (1, *later_signs)
                signed_rows = list(zip(signs, above[-count:], strict=True))
                yield (
                    signs,
                    {key: sum(s * each.figures.get(key, 0) for s, each in signed_rows) for key in rest},
                )


def find_sum_below(row: FigureRow, below: list[FigureRow]) -> list[FigureRow]:
    """The rows that a total stands above, if their figures add up to it."""
    sums = dict.fromkeys(row.figures, 0.0)
    for count, last in enumerate(below, 1):
        if last.is_named_total:
            break
        sums = {key: value + last.figures.get(key, 0) for key, value in sums.items()}
        if count > 1 and compare(row, sums, count).column_count > len(sums) / 2:
            return below[:count]
    return []


def compare(row: FigureRow, sums: dict[tuple[int, str], float], row_count: int) -> Agreement:
    comparisons = [SumComparison(row.figures[key], RowSum(value, row_count)) for key, value in sums.items()]
    matches = [each for each in comparisons if each.adds_up]
    exact = [each for each in matches if each.is_exact]
    return Agreement(len(matches), len(exact), sum(each.significant_digits for each in exact))


def count_rows_by_label(row: FigureRow, above: list[FigureRow]) -> int:
    """How many of the last rows a total includes, if its figures do not show that."""
    is_subtotal = bool(SUBTOTAL_PATTERN.match(row.label))
    if PLAIN_TOTAL_PATTERN.fullmatch(row.label) and not is_subtotal:
        stops = [each.label == row.label for each in above]
    else:
        stops = [each.is_named_total for each in above]
    return stops[::-1].index(True) if any(stops) else len(above)
