"""What a sheet of a workbook shows besides its values. Rows and columns are counted from 0."""

import datetime
from dataclasses import dataclass, field
from typing import NamedTuple

from .errors import UnreadableFile
from .marks import TextStyle
from .table import DocumentTable

MAX_SHEET_CELLS = 20_000_000
CellPosition = tuple[int, int]  # the row and the column


class CellRange(NamedTuple):
    """A rectangle of cells. Its last row and column are part of it."""

    top: int
    left: int
    bottom: int
    right: int


class CellStyle(NamedTuple):
    number_format: str = ""  # a format code, such as "0.0%"
    text_style: TextStyle = ""


NO_STYLE = CellStyle()


@dataclass
class SheetDetails:
    # The rectangle from A1 that holds every cell which has a value, a formula or a comment.
    row_count: int = 0
    column_count: int = 0
    styles: dict[int, list[CellStyle]] = field(default_factory=dict)  # by row, and then by column
    # What calamine loses: it gives an error such as #DIV/0! as empty, and -2:00 as 22:00.
    corrected_values: dict[CellPosition, str | float | datetime.timedelta] = field(default_factory=dict)
    uncalculated_formulas: dict[CellPosition, str] = field(default_factory=dict)  # they have no saved result
    marked_texts: dict[CellPosition, str] = field(default_factory=dict)  # partly raised or struck out
    comments: dict[CellPosition, str] = field(default_factory=dict)
    merged_ranges: list[CellRange] = field(default_factory=list)
    hidden_rows: list[int] = field(default_factory=list)
    hidden_columns: list[int] = field(default_factory=list)
    drawings: list[str] = field(default_factory=list)  # the text of each text box or picture
    charts: list[DocumentTable] = field(default_factory=list)

    def style_at(self, row: int, column: int) -> CellStyle:
        styles = self.styles.get(row, [])
        return styles[column] if column < len(styles) else NO_STYLE

    def set_style(self, row: int, column: int, style: CellStyle) -> None:
        styles = self.styles.setdefault(row, [])
        styles += [NO_STYLE] * (column + 1 - len(styles))
        styles[column] = style

    def number_formats(self) -> set[str]:
        return {style.number_format for styles in self.styles.values() for style in styles}

    def extend_to(self, row: int, column: int) -> None:
        self.row_count = max(self.row_count, row + 1)
        self.column_count = max(self.column_count, column + 1)


def check_sheet_size(row_count: int, column_count: int) -> None:
    if row_count * column_count > MAX_SHEET_CELLS:
        raise UnreadableFile(
            f"a sheet spans over {MAX_SHEET_CELLS:,} cells, in {row_count:,} rows and "
            f"{column_count:,} columns. Delete any stray cell far from the data, or save it as CSV."
        )


def parse_cell_reference(reference: str) -> CellPosition:
    """The position of a cell such as "B7"."""
    letters = reference.rstrip("0123456789")
    return int(reference[len(letters) :]) - 1, column_index(letters)


def column_index(letters: str) -> int:
    """0 for "A", and 26 for "AA"."""
    number = 0
    for letter in letters.upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1


def column_letters(index: int) -> str:
    letters = ""
    while index >= 0:
        index, letter = divmod(index, 26)
        letters = chr(ord("A") + letter) + letters
        index -= 1
    return letters
