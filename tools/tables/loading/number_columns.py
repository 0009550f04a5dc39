"""Converts a column of numbers: checks its units, finds its decimal mark, and picks an exact type."""

import re

from ..database import fetch_value
from ..read_as import DECIMAL_MARKS
from ..wording import list_some
from .columns import CellShape, Conversions, StagedColumn, list_examples, staged_with_shapes, type_for_floats
from .numbers import CURRENCY_PATTERN, WrittenNumber, number_sql
from .rows import STORED_NUMBER

NumberShapes = dict[CellShape, WrittenNumber]

MAX_BIGINT_DIGITS = 18
MAX_DECIMAL_DIGITS = 38
MAX_FLOAT_DIGITS = 17
MAX_TYPED_DECIMALS = 12  # more than this comes from a program that printed a float
ACCOUNTING_NEGATIVE_PATTERN = re.compile(r"\(|\d\D*-$")  # (45.50) or 45.50-
DATE_HEADER_PATTERN = re.compile(r"(^|[ _])(date|fecha)$|^date\b|datum$", re.IGNORECASE)
# The ways in which a date is written as a whole number, each with SQL that reads it.
NUMERIC_DATES = {
    "Excel's day numbers": "if({0} BETWEEN 20000 AND 70000, DATE '1899-12-30' + {0}::INTEGER, NULL)",
    "numbers such as 20250131": "if({0} > 19000000, try_strptime({0}::VARCHAR, '%Y%m%d')::DATE, NULL)",
}


def read_numbers(column: StagedColumn, numbers: NumberShapes, conventions: set[str], separator: str) -> None:
    check_units(column, numbers)
    written = {shape: number for shape, number in numbers.items() if not is_stored(shape)}
    mark = DECIMAL_MARKS.get(column.choice) or choose_decimal_mark(column, written, conventions, separator)

    readable = {shape: n for shape, n in numbers.items() if is_stored(shape) or mark in n.decimal_marks}
    conversions = {shape: value_sql(column, shape, number, mark) for shape, number in readable.items()}
    if negatives := [shape for shape in readable if ACCOUNTING_NEGATIVE_PATTERN.search(shape.example)]:
        column.notes.append(f"In {column.name}, {list_examples(negatives[:1])} and the like are negative.")
    column.convert(choose_type(column, readable, mark, conversions), conversions)

    if column.choice:
        return
    if column.type.startswith("DECIMAL"):
        note_possible_versions(column)
    if column.type == "BIGINT" and DATE_HEADER_PATTERN.search(column.name):
        read_numeric_dates(column)


def check_units(column: StagedColumn, numbers: NumberShapes) -> None:
    """Note the column's unit. With several, it is in doubt, since they cannot be added up."""
    examples = {number.unit: shape for shape, number in numbers.items()}
    units = sorted(unit for unit in examples if unit)
    # Beside $5, a bare 7 is in dollars too. Beside 5%, it could be 7% or 700%.
    is_mixed = len(units) > 1 or ("%" in examples and "" in examples)
    if is_mixed and not column.choice:
        column.require_choice(f"mixes units or currencies ({list_examples(examples.values())})", ["number"])
    elif len(units) > 1:
        column.notes.append(f"{column.name} mixes {list_some(units)}, and none was converted.")
    elif units and units != ["%"]:
        column.unit = units[0]
        column.notes.append(f"{column.name} is in {units[0]}.")
    if "%" in units:
        column.notes.append(f"{column.name} has percentages, read as fractions: 5% is 0.05.")


def choose_decimal_mark(
    column: StagedColumn, numbers: NumberShapes, conventions: set[str], separator: str
) -> str:
    """The mark with which all the numbers make sense. If both do, or neither, the column may be in doubt."""
    with_marks = {shape: number for shape, number in numbers.items() if re.search("[.,]", number.digits)}
    if not with_marks:
        return "."
    possible = []
    for convention, mark in DECIMAL_MARKS.items():
        if all(mark in number.decimal_marks for number in numbers.values()):
            possible.append(convention)

    if not possible:
        examples = {number.decimal_marks: shape for shape, number in with_marks.items()}
        cause = f"mixes decimal points and commas ({list_examples(examples.values())})"
        column.require_choice(cause, DECIMAL_MARKS)
        return "."
    if len(possible) == 1:
        column.proven_convention = possible[0]
        if possible == ["decimal_comma"]:
            column.notes.append(f"{column.name} has decimal commas.")
        return DECIMAL_MARKS[possible[0]]

    likely = sorted(conventions & set(DECIMAL_MARKS))
    if len(likely) != 1:
        likely = ["decimal_point"] if is_decimal_point_likely(numbers, with_marks, separator) else []
    cause = f"{list_examples(list(with_marks)[:1])} may have a decimal mark or a thousands mark"
    column.resolve_ambiguity(cause, likely, DECIMAL_MARKS)
    return DECIMAL_MARKS[likely[0]] if likely else "."


def is_decimal_point_likely(numbers: NumberShapes, with_marks: NumberShapes, separator: str) -> bool:
    """Judge numbers such as 1,250 and 1.250, which make sense with either mark."""
    all_have_commas = all("," in number.digits for number in with_marks.values())
    all_are_money = all(CURRENCY_PATTERN.fullmatch(number.unit) for number in with_marks.values())
    if all_have_commas and all_are_money:  # prices do not have three decimals
        return True
    # A file that is separated by commas seldom has decimal commas. Even so, 1.250 beside 20 may be 1250.
    return separator == "," and (all_have_commas or len(with_marks) == len(numbers))


def value_sql(column: StagedColumn, shape: CellShape, number: WrittenNumber, mark: str) -> str:
    """SQL that gives a cell of this shape in a form that can be cast to a number."""
    if is_stored(shape):
        return column.text_sql
    if is_scientific(number):
        return f"replace({column.cell}, ',', '.')"
    if number.is_plain and mark == ".":
        return column.cell
    text = number_sql(column.cell, mark)
    return f"({text})::DECIMAL(38, 18) * 0.01" if number.unit == "%" else text


def choose_type(column: StagedColumn, numbers: NumberShapes, mark: str, conversions: Conversions) -> str:
    """The smallest type that holds every number exactly, unless the numbers were floats to begin with."""
    whole_digits = decimals = significant_digits = 0
    for shape, number in numbers.items():
        whole, fraction = split_digits(number.digits, "." if is_stored(shape) else mark)
        percent_places = 2 if number.unit == "%" else 0
        whole_digits = max(whole_digits, len(whole))
        decimals = max(decimals, len(fraction) + percent_places)
        significant_digits = max(significant_digits, len((whole + fraction).lstrip("0")))

    digits = whole_digits + decimals
    were_floats = decimals > MAX_TYPED_DECIMALS and significant_digits <= MAX_FLOAT_DIGITS
    if were_floats or digits > MAX_DECIMAL_DIGITS or any(map(is_scientific, numbers.values())):
        value = column.conversion_sql("DOUBLE", conversions)
        return type_for_floats(column.database, value, staged_with_shapes(column))
    if digits > MAX_BIGINT_DIGITS:
        return f"DECIMAL({MAX_DECIMAL_DIGITS},{decimals})"
    return f"DECIMAL({MAX_BIGINT_DIGITS},{decimals})" if decimals else "BIGINT"


def split_digits(digits: str, decimal_mark: str) -> tuple[str, str]:
    """The digits before and after the decimal mark, without any other marks."""
    whole, _, fraction = re.sub(rf"[^\d{decimal_mark}]", "", digits).partition(decimal_mark)
    return whole, fraction


def note_possible_versions(column: StagedColumn) -> None:
    """Amounts keep their last zeros or drop them. A column with both 3.9 and 3.10 may hold versions."""
    if not any(re.fullmatch(r"\d+\.\d", shape.example) for shape in column.value_shapes):
        return
    query = rf"SELECT min({column.cell}) FROM staged WHERE {column.cell} SIMILAR TO '\d+\.[1-9]0'"
    if cell := fetch_value(column.database, query):
        advice = f"If they are codes or versions, pass {column.offer('text')}."
        column.notes.append(f"In {column.name}, {cell} was read as the number {cell[:-1]}. {advice}")


def read_numeric_dates(column: StagedColumn) -> None:
    """Make a column of whole numbers a column of dates, if every one of them is a date in the same way."""
    for description, template in NUMERIC_DATES.items():
        date_sql = template.format(column.sql)
        all_are_dates = f"SELECT count({date_sql}) = count({column.sql}) FROM {staged_with_shapes(column)}"
        if fetch_value(column.database, all_are_dates):
            column.type = "DATE"
            column.sql = date_sql
            advice = f"If they are not, pass {column.offer('number')}."
            column.notes.append(f"{column.name} has {description}, read as dates. {advice}")
            return


def is_stored(shape: CellShape) -> bool:
    return shape.example.startswith(STORED_NUMBER)


def is_scientific(number: WrittenNumber) -> bool:
    return "e" in number.digits.lower()
