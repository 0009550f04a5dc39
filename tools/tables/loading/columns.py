"""A column while it is being loaded: the shapes of its cells, and the SQL that converts them.

Cells that differ only in their digits have one shape: "$12.50" and "$34.99" are both "$99.99". A million
cells have few shapes, so Python can look at an example of each, and write SQL for the cells of that shape.
In this way every cell has a say in its column's type, and not just a sample.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ..database import Database, fetch_value
from ..loaded_table import LoadedColumn
from ..read_as import TIME_ZONES
from ..sql import quote_text
from ..wording import list_some
from .cells import MISSING_PATTERN
from .rows import STORED_NUMBER

MAX_SHAPES = 3_000  # a column with this many is text
MAX_EXAMPLE_CHARS = 30


class CellShape(NamedTuple):
    key: str
    example: str
    cell_count: int


Conversions = dict[CellShape, str]  # for each shape, SQL that gives the value of such a cell


@dataclass
class StagedColumn:
    """A column of the table `staged`. It stays text until `convert` gives it another type."""

    database: Database
    name: str
    cell: str  # its name in `staged`
    choice: str = ""  # how the caller said to read it
    type: str = "VARCHAR"
    sql: str = ""  # gives its values, when selected from `staged_with_shapes`
    notes: list[str] = field(default_factory=list)
    doubt: str = ""  # why a query that names it is refused
    unit: str = ""  # see LoadedColumn
    utc_offset: str = ""  # see LoadedColumn
    has_labels: bool = False  # see LoadedColumn
    ignores_case: bool = False  # see LoadedColumn
    proven_convention: str = ""  # such as "day_first", if its cells allow no other

    @cached_property
    def shapes(self) -> list[CellShape]:
        """The shapes of the cells that are not empty, with the most common first."""
        values = f"SELECT {self.cell} AS value, count(*) AS cell_count FROM staged GROUP BY 1"
        shapes = self.database.sql(f"""
            SELECT {shape_sql("value")}, min(value), sum(cell_count)
            FROM ({values}) WHERE value NOT NULL
            GROUP BY 1 ORDER BY 3 DESC, 2 LIMIT {MAX_SHAPES}
        """).fetchall()
        return [CellShape(*shape) for shape in shapes]

    @cached_property
    def value_shapes(self) -> list[CellShape]:
        """The shapes other than those of missing values, such as "N/A"."""
        return [shape for shape in self.shapes if not MISSING_PATTERN.fullmatch(shape.example)]

    @property
    def text_sql(self) -> str:
        return f"ltrim({self.cell}, '{STORED_NUMBER}')"

    def reset_to_text(self) -> None:
        self.type = "VARCHAR"
        self.sql = self.text_sql
        self.notes = []
        self.doubt = ""
        self.unit = ""
        self.utc_offset = ""

    def to_loaded_column(self) -> LoadedColumn:
        return LoadedColumn(
            name=self.name,
            type=self.type,
            notes=self.notes,
            doubt=self.doubt,
            unit=self.unit,
            utc_offset=self.utc_offset,
            has_labels=self.has_labels,
            ignores_case=self.ignores_case,
        )

    def convert(self, type_name: str, conversions: Conversions) -> None:
        """Give the column a type, unless it is in doubt. Cells of any other shape become NULL."""
        unconverted = [shape for shape in self.value_shapes if shape not in conversions]
        if unconverted and self.choice in ("", *TIME_ZONES):  # a zone says nothing about other cells
            kind = "date" if type_name in ("DATE", "TIMESTAMP") else "number"
            cause = f"has {count_cells(unconverted):,} cell(s) with no {kind}: {list_examples(unconverted)}"
            self.require_choice(cause, [kind])
        if self.doubt:
            self.notes = []
            return
        if nulls := [shape for shape in self.shapes if shape not in conversions]:
            self.notes.append(
                f"In {self.name}, {count_cells(nulls):,} cell(s) were read as NULL: {list_examples(nulls)}."
            )
        self.type = type_name
        self.sql = self.conversion_sql(type_name, conversions)

    def conversion_sql(self, type_name: str, conversions: Conversions) -> str:
        """One expression that applies to each cell the conversion for its shape."""
        keys_by_conversion = defaultdict(list)
        for shape, conversion in conversions.items():
            keys_by_conversion[f"({conversion})::{type_name}"].append(quote_text(shape.key))
        if not conversions:
            return f"NULL::{type_name}"
        if len(keys_by_conversion) == 1 and len(conversions) == len(self.shapes):
            return next(iter(keys_by_conversion))
        cases = [
            f"WHEN {self.cell}_shape IN ({', '.join(keys)}) THEN {conversion}"
            for conversion, keys in keys_by_conversion.items()
        ]
        return f"CASE {' '.join(cases)} END"

    def resolve_ambiguity(self, cause: str, likely: list[str], choices: Iterable[str]) -> None:
        """If just one of two choices is likely, note that it was taken. Otherwise the caller must choose."""
        if len(likely) != 1:
            self.require_choice(f"is ambiguous: {cause}", choices)
            return
        (other,) = set(choices) - set(likely)
        self.notes.append(
            f"In {self.name}, {cause}. It was read as {likely[0]}; if wrong, pass {self.offer(other)}."
        )

    def require_choice(self, cause: str, choices: Iterable[str]) -> None:
        """Put the column in doubt. The first cause is the one that is reported."""
        if not self.doubt:
            offers = " or ".join(self.offer(choice) for choice in (*choices, "text"))
            self.doubt = f"The column {self.name} {cause}. To choose how to read it, pass {offers}."

    def offer(self, choice: str) -> str:
        return f'read_as="{self.name}={choice}"'


def shape_sql(cell: str) -> str:
    """SQL for a cell's shape. Every digit becomes 9, except a leading zero, which may show a code."""
    return rf"translate(regexp_replace({cell}, '^(\D*)0', '\1⓪'), '012345678', '999999999')"


def staged_with_shapes(*columns: StagedColumn) -> str:
    """A subquery that has these columns of `staged`, and beside each cell its shape."""
    selected = [f"{column.cell}, {shape_sql(column.cell)} AS {column.cell}_shape" for column in columns]
    return f"(SELECT {', '.join(selected)} FROM staged)"


def type_for_floats(database: Database, value: str, source: str) -> str:
    """Floating numbers that are all short, as money is, become decimals, which add up exactly."""
    are_short = f"SELECT bool_and(abs(x) < 1e11 AND round(x, 4) = x) FROM (SELECT {value} AS x FROM {source})"
    return "DECIMAL(18,4)" if fetch_value(database, are_short) else "DOUBLE"


def count_cells(shapes: Iterable[CellShape]) -> int:
    return sum(shape.cell_count for shape in shapes)


def list_examples(shapes: Iterable[CellShape]) -> str:
    return list_some([repr(shape.example.lstrip(STORED_NUMBER)[:MAX_EXAMPLE_CHARS]) for shape in shapes], 3)
