"""Compares a figure that may be a total with the sums of the other rows in its column.

The candidates, which are the rows that may be totals, divide the other rows into sections. DuckDB sums each
section, so that Python never has to go through a large table's rows.
"""

from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from ..database import Database
from .numbers import number_sql
from .rows import STORED_NUMBER
from .staging import staged_column

MAX_SUBTOTALS_SPANNED = 50
# These are shares of the figure.
FLOAT_ERROR = 1e-9
MAX_ROUNDING_ERROR = 0.01
MAX_CLOSE_ERROR = 0.1
MAX_DECIMALS = 6  # a figure with more was calculated, and not rounded


@dataclass(frozen=True)
class RowSum:
    value: float = 0
    row_count: int = 0

    def __add__(self, other: "RowSum") -> "RowSum":
        return RowSum(self.value + other.value, self.row_count + other.row_count)

    def __sub__(self, other: "RowSum") -> "RowSum":
        return RowSum(self.value - other.value, self.row_count - other.row_count)


class SumComparison(NamedTuple):
    """A figure, and the sum that is nearest to it."""

    figure: float
    nearest: RowSum
    is_sum_of_all_above: bool = False
    counts_other_totals: bool = False

    @property
    def error(self) -> float:
        return abs(self.figure - self.nearest.value) / abs(self.figure)

    @property
    def adds_up(self) -> bool:
        """Whether the figure is the sum, given that it and each row may have been rounded."""
        if self.error > FLOAT_ERROR + MAX_ROUNDING_ERROR:
            return False
        last_digit = 1 if self.figure.is_integer() else 10 ** int(self._decimal.as_tuple().exponent)
        rounding = last_digit / 2 * (self.nearest.row_count + 1) / abs(self.figure)
        return self.error <= FLOAT_ERROR + rounding

    @property
    def is_close(self) -> bool:
        """A total that was typed stays close to the sum after a row is changed or added."""
        return self.nearest.row_count > 1 and self.error <= MAX_CLOSE_ERROR

    @property
    def is_beyond_chance(self) -> bool:
        """A row of 30 or 500 may well equal the sum of others by chance. A row of 2254.75 does not."""
        return self.is_exact and self.nearest.row_count > 1 and self.significant_digits >= 3

    @property
    def is_exact(self) -> bool:
        return self.error <= FLOAT_ERROR

    @property
    def significant_digits(self) -> int:
        return len(self._decimal.as_tuple().digits)

    @property
    def _decimal(self) -> Decimal:
        return Decimal(f"{self.figure:.{MAX_DECIMALS}f}").normalize()


class ColumnSums:
    """The sums in one column. Take the candidates from the top: `compare` each, then call `move_past`."""

    def __init__(self, database: Database, column: int, decimal_mark: str) -> None:
        """The table `section_starts` must exist: see `mark_sections`."""
        figure_sql = staged_number_sql(staged_column(column), decimal_mark)
        sections = database.sql(f"""
            SELECT start, sum(value) FILTER (line = start),
                sum(value) FILTER (line > start), count(value) FILTER (line > start)
            FROM (SELECT line, {figure_sql} AS value FROM staged)
            ASOF JOIN section_starts ON line >= start GROUP BY start
        """).fetchall()
        self._own: dict[int, RowSum] = {}  # each candidate's own figure, by its line
        self._section_below: dict[int, RowSum] = {}
        for line, figure, section_sum, row_count in sections:
            self._own[line] = RowSum() if figure is None else RowSum(figure, 1)
            self._section_below[line] = RowSum(section_sum or 0, row_count)
        self._all_sections = sum(self._section_below.values(), RowSum())
        self._all_rows = sum(self._own.values(), self._all_sections)
        self._above = self._section_below.get(0, RowSum())  # all data above the current candidate
        self._above_earlier_totals: list[RowSum] = []

    def compare(self, line: int, is_average: bool) -> SumComparison | None:
        """The result is None if the candidate has no figure in this column, or has zero."""
        own = self._own[line]
        if not own.value:
            return None
        sums = [self._above, self._section_below[line], self._all_sections, self._all_rows - own]
        # A subtotal covers the rows since some earlier total.
        sums += [self._above - earlier for earlier in self._above_earlier_totals[-MAX_SUBTOTALS_SPANNED:]]
        if is_average:
            sums = [RowSum(each.value / each.row_count, each.row_count) for each in sums if each.row_count]
        nearest = min(sums, key=lambda each: abs(each.value - own.value), default=RowSum())
        counts_other_totals = nearest == self._all_rows - own and nearest != self._all_sections
        return SumComparison(own.value, nearest, nearest == self._above, counts_other_totals)

    def move_past(self, line: int, is_total: bool) -> None:
        """A candidate that is data counts towards the totals below it."""
        if is_total:
            self._above_earlier_totals.append(self._above)
        else:
            self._above += self._own[line]
        self._above += self._section_below[line]


def staged_number_sql(cell: str, decimal_mark: str) -> str:
    """SQL for the number in a cell of `staged`, or NULL."""
    text = f"if(starts_with({cell}, '{STORED_NUMBER}'), {cell}[2:], {number_sql(cell, decimal_mark)})"
    return f"try_cast({text} AS DOUBLE)"


def mark_sections(database: Database, candidate_lines: list[int]) -> None:
    """A section starts at each candidate. The first starts at line 0, above the table."""
    create = "CREATE OR REPLACE TABLE section_starts AS SELECT unnest(?::BIGINT[]) AS start"
    database.execute(create, [[0, *candidate_lines]]).fetchall()
