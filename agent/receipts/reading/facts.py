"""A fact is one figure in the evidence, with what the evidence says that it is.

In a table, that is its row's label and its column's heading. In prose it is the clause around the figure, and
in JSON the keys above it. `piece_facts.py` finds the facts.
"""

import re
from dataclasses import dataclass

from ...results.verdicts import Cell
from .numbers import Figure
from .pieces import Piece
from .statements import Direction

PERCENT_WORD_PATTERN = re.compile(r"%|percent|\b(?:margin|rate|yield|ratio|pct)\b", re.IGNORECASE)


@dataclass(frozen=True)
class FactContext:
    """What the evidence says that a figure is."""

    name: str  # for people: a row's label, or a whole sentence
    label: frozenset[str]  # the words of that label, or of the figure's clause
    is_cell: bool = False  # False in prose
    variable: str = ""  # the "p" of a result such as "t = 2.69, p = 0.02"
    statistic: str = ""  # in a table of statistics, which one it is, such as "p"
    record: str = ""  # the group or term that the statistic is about. Empty if it is about the whole test.
    is_solution: bool = False  # its variable is one of the unknowns of several equations
    initials: str = ""  # of a row's label, which an answer may write in its place
    sentence_start: int | None = None  # in prose, the offset of `name` in its text
    identifiers: frozenset[str] = frozenset()  # in the row's label, such as the 17 of "Store 17"
    heading: str = ""  # for people: the column's heading
    column: frozenset[str] = frozenset()  # the words that tell this column from the others
    group: frozenset[str] = frozenset()  # of the subheading that the row stands under
    context: frozenset[str] = frozenset()  # of the caption and subheading, or of the rest of the sentence
    years: frozenset[int] = frozenset()
    # If it has no year: in prose, that of the sentence before, and in a query's result, those of its filter.
    implied_years: frozenset[int] = frozenset()
    numbered: frozenset[tuple[str, str]] = frozenset()  # in prose, such as "week 12"
    age: int | None = None  # 0 for its table's latest date, 1 for the one before or for a comparison in prose
    has_monthly_columns: bool = False
    scales: frozenset[int] = frozenset()  # the powers of ten that a caption may mean it to be in
    has_unknown_scale: bool = False  # it was worked out from a document's figures, which may have had one
    may_be_percent: bool = False  # though it has no % of its own
    currency: str = ""  # of the table
    is_change: bool | None = None  # None if it may be either
    direction: Direction = ""
    is_in_unknown_column: bool = False  # its row has several figures, and no headings were seen
    row_id: tuple[int, int] | None = None  # the numbers of its table and its row. None outside a table.
    cell: Cell | None = None  # its place in a result that is a table


@dataclass(frozen=True, eq=False)
class Fact:
    figure: Figure
    about: FactContext
    piece: Piece
    is_direct: bool  # it is a tool's whole answer, or the user's own figure, so it needs no label
    order: int  # among all the facts

    def is_in_row_of(self, other: "Fact") -> bool:
        return (
            self.piece is other.piece
            and self.about.row_id is not None
            and self.about.row_id == other.about.row_id
        )

    def is_in_column_of(self, other: "Fact") -> bool:
        ours, theirs = self.about, other.about
        if self.piece is not other.piece or not ours.row_id or not theirs.row_id:
            return False
        return ours.row_id[0] == theirs.row_id[0] and ours.heading == theirs.heading

    @property
    def is_percentage(self) -> bool:
        return self.figure.percent or "%" in self.about.heading

    @property
    def is_negative(self) -> bool:
        return self.figure.negative or (self.figure.bracketed and self.about.is_cell)

    @property
    def text(self) -> str:
        """The figure with its sign."""
        if self.figure.bracketed and self.about.is_cell:
            return f"({self.figure.text})"
        return f"-{self.figure.text}" if self.figure.negative else self.figure.text


# What a reader gives: figures with their contexts, which do not know their piece yet.
Found = list[tuple[Figure, FactContext]]
