"""Names a table's columns, and decides from all of their cells what type each has."""

import re

from ..database import Database
from ..read_as import DATE_ORDERS, DECIMAL_MARKS, TIME_ZONES, ReadOptions
from .columns import MAX_SHAPES, StagedColumn, count_cells, list_examples
from .date_columns import read_dates
from .dates import parse_date
from .number_columns import NumberShapes, read_numbers
from .numbers import parse_number
from .rows import UNCALCULATED
from .staging import staged_column

CLOCK_PATTERN = re.compile(r"\d+(:[0-5]\d){1,2}")  # 9:58 or 37:30:00
MIXED_CODE_PATTERN = re.compile(r"[\w -]*\d[\w -]*")  # A12 or 12-B
# 007, a telephone number, or more digits than any of DuckDB's numbers has.
NUMERIC_CODE_PATTERN = re.compile(r"0\d+|\+\d{9,}|\d{39,}")


def make_columns(
    database: Database, headers: list[str], table_name: str, options: ReadOptions, notes: list[str]
) -> list[StagedColumn]:
    """The columns of `staged`, each with a name of its own. One with neither header nor cells is dropped."""
    columns = []
    taken_names = set()
    for index, header in enumerate(headers):
        number = index + 1
        name = header or f"column{number}"
        while name.lower() in taken_names:
            name += f"_{number}"
        column = StagedColumn(database, name, staged_column(index), options.choice_for(table_name, name))
        if header or column.shapes:
            columns.append(column)
            taken_names.add(name.lower())
            if name != header and any(headers):
                notes.append(f"Column {number} has a blank or repeated header, so it is {name}.")
    return columns


def infer_types(columns: list[StagedColumn], options: ReadOptions, separator: str) -> None:
    """Give each column its type. What one column proves, such as decimal commas, settles the others."""
    conventions = set(options.general_choices)
    for column in columns:
        infer_type(column, conventions, separator)

    proven = {column.proven_convention for column in columns} - {""}
    if not proven:
        return
    for alternatives in (set(DECIMAL_MARKS), set(DATE_ORDERS)):
        if not conventions & alternatives:  # what the caller said comes first
            conventions |= proven & alternatives
    for column in columns:
        if (column.doubt or column.notes) and not column.proven_convention:
            infer_type(column, conventions, separator)


def infer_type(column: StagedColumn, conventions: set[str], separator: str) -> None:
    """A column holds dates or numbers if at least half of its values are such, or if the caller says so."""
    column.reset_to_text()
    if column.choice == "text" or len(column.shapes) == MAX_SHAPES:
        return
    shapes = column.value_shapes
    numbers = {shape: number for shape in shapes if (number := parse_number(shape.example))}
    dates = {shape: date for shape in shapes if (date := parse_date(shape.example))}
    half = count_cells(shapes) / 2

    if not column.choice and any(shape.example == UNCALCULATED for shape in shapes):
        cause = "has formulas with no stored value. Open and save the workbook in a spreadsheet program"
        column.require_choice(cause, ["number"])
    elif column.choice in ("number", *DECIMAL_MARKS):
        read_numbers(column, numbers, conventions, separator)
    elif column.choice in ("date", *DATE_ORDERS, *TIME_ZONES) or (dates and count_cells(dates) >= half):
        read_dates(column, dates, conventions)
    elif numbers and count_cells(numbers) >= half:
        read_numbers_or_codes(column, numbers, conventions, separator)
    elif shapes and all(shape.example.lower() in ("true", "false") for shape in shapes):
        column.convert("BOOLEAN", dict.fromkeys(shapes, column.cell))
    elif numbers:
        column.notes.append(f"{column.name} is text, though it has some numbers, so it sorts as text.")
    elif has_times_of_several_lengths(column):
        advice = "Cast it with ::INTERVAL, which takes 9:58 as hours and minutes."
        column.notes.append(f"{column.name} has times as text, which sorts 9:58 after 19:45. {advice}")


def read_numbers_or_codes(
    column: StagedColumn, numbers: NumberShapes, conventions: set[str], separator: str
) -> None:
    """Whole numbers stay text if there are codes among them, such as 007 or A12."""
    codes = []
    if all(number.digits.isdigit() and not number.unit for number in numbers.values()):
        others = [shape for shape in column.value_shapes if shape not in numbers]
        codes += [shape for shape in others if MIXED_CODE_PATTERN.fullmatch(shape.example)]
        codes += [shape for shape in numbers if NUMERIC_CODE_PATTERN.fullmatch(shape.example)]
    if codes:
        column.notes.append(
            f"{column.name} is text, since it has codes such as {list_examples(codes[:1])}. "
            f"For numbers, pass {column.offer('number')}."
        )
    else:
        read_numbers(column, numbers, conventions, separator)


def has_times_of_several_lengths(column: StagedColumn) -> bool:
    times = [shape.example for shape in column.value_shapes if CLOCK_PATTERN.fullmatch(shape.example)]
    return len({len(time) for time in times}) > 1
