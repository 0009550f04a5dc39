"""Prints an `Answer` three ways: as exact text in SymPy's syntax, as a decimal, and as LaTeX."""

from collections.abc import Iterable, Sequence
from typing import Any

import mpmath as mp
import sympy as sp
from sympy.printing.str import StrPrinter

from ..workers import Refusal
from .answers import Answer
from .clock import attempt
from .limits import MAX_DIGITS, MAX_DIGITS_SHOWN, MAX_RESULT_CHARACTERS, TOO_LARGE
from .reading.building import Expr
from .reading.powers import count_digits
from .reading.typesetting import latex_name

SIGNIFICANT_DIGITS = 15
WORKING_DIGITS = SIGNIFICANT_DIGITS + 5
MAX_FRACTION_DIGITS = 100
SCIENTIFIC_FROM_DIGITS = 22  # the decimal form of an integer this long is in scientific notation
DIGITS_PER_BIT = 0.30103  # log10(2)
DECIMAL_SECONDS = 2
ROUNDED = f"The result is rounded to {SIGNIFICANT_DIGITS} significant digits."
SYMPY_NAMES = frozenset(sp.__all__) | {"lambda"}


class TextPrinter(StrPrinter):
    """Prints an expression as text that SymPy would read back with the same meaning."""

    def _print_Symbol(self, symbol: Expr) -> str:
        # In SymPy's syntax a plain I is the imaginary unit, and N and gamma are functions.
        if symbol.name in SYMPY_NAMES:
            return f"Symbol({symbol.name!r})"
        return str(symbol.name)

    def _print_Float(self, value: Expr) -> str:
        return format_float(value)

    def _print_MatrixBase(self, matrix: Expr) -> str:
        return f"Matrix({self._print(matrix.tolist())})"


def format_answer(answer: Answer) -> dict[str, Any]:
    """Return the fields of the tool's result. `result` and `decimal` are lists if the value is a list."""
    is_list = isinstance(answer.value, list)
    exact_values = answer.value if is_list else [answer.value]
    shown_values = [round_long_numbers(value) for value in exact_values]

    texts = [answer.text] if answer.text else [TextPrinter().doprint(value) for value in shown_values]
    length = sum(len(text) for text in texts)
    if length > MAX_RESULT_CHARACTERS:
        raise Refusal(
            f"The result has {length:,} characters, over the limit of {MAX_RESULT_CHARACTERS:,}. "
            "Ask for less."
        )
    texts = prefix_names(answer.names, texts)

    decimals = attempt(DECIMAL_SECONDS, lambda: format_decimals(exact_values))
    decimal: str | list[str] | None = None
    if decimals:
        decimals = prefix_names(answer.names, decimals)
        decimal = decimals if is_list else decimals[0]

    notes = [*answer.notes, *make_rounding_notes(exact_values, shown_values)]
    latex = answer.latex or format_latex_list(answer.names, shown_values)
    holds_for = {}
    if answer.conditions:
        holds_for["holds_for"] = format_conditions(answer.conditions)
        latex += r"\quad\text{for } " + r",\ ".join(map(value_to_latex, answer.conditions))
    return {
        "result": texts if is_list else texts[0],
        **holds_for,
        "decimal": decimal,
        "latex": latex,
        "check": answer.verdict.check,
        "method": answer.verdict.method,
        "note": " ".join(dict.fromkeys(notes)),  # each note once, in order
    }


def format_conditions(conditions: Iterable[Expr]) -> str:
    """Return text such as "a > 0 and n != -1"."""
    texts = []
    for condition in conditions:
        is_unequal = isinstance(condition, sp.Ne)  # SymPy would print Ne(n, -1).
        texts.append(f"{condition.lhs} != {condition.rhs}" if is_unequal else str(condition))
    return " and ".join(texts)


def prefix_names(names: Sequence[str], texts: list[str]) -> list[str]:
    """Write each text as `name = text`. With no names, the texts stay as they are."""
    if not names:
        return texts
    return [f"{name} = {text}" for name, text in zip(names, texts, strict=True)]


def make_rounding_notes(exact_values: list[Expr], shown_values: list[Expr]) -> list[str]:
    notes = []
    if any(value.has(sp.Float) for value in shown_values):
        notes.append(ROUNDED)
    is_one_integer = len(exact_values) == 1 and isinstance(exact_values[0], sp.Integer)
    if is_one_integer and shown_values != exact_values:
        power_of_ten, _ = sp.integer_log(abs(exact_values[0]), 10)
        notes.append(f"The exact value has {int(power_of_ten) + 1:,} digits.")
    return notes


def format_latex_list(names: Sequence[str], values: list[Expr]) -> str:
    if not values:
        return r"\varnothing"
    latex_names = [latex_name(name) for name in names]
    return r",\quad ".join(prefix_names(latex_names, [value_to_latex(value) for value in values]))


def value_to_latex(value: Expr) -> str:
    """Return a value as LaTeX, with its floats rounded as they are in the text."""
    rounded = {number: sp.Float(number, SIGNIFICANT_DIGITS) for number in value.atoms(sp.Float)}
    return str(sp.latex(value.xreplace(rounded), ln_notation=True, inv_trig_style="full"))


def round_long_numbers(value: Expr) -> Expr:
    """Replace exact numbers that have too many digits with floats.

    Nobody wants years of compound interest as an exact fraction, and a model pays for each digit.
    """
    is_number = isinstance(value, sp.Expr) and value.is_number
    max_digits = MAX_FRACTION_DIGITS if is_number and not value.is_Integer else MAX_DIGITS_SHOWN
    if count_digits(value) <= max_digits:
        return value
    if is_number:
        return value.evalf(WORKING_DIGITS)
    long_numbers = [number for number in value.atoms(sp.Rational) if count_digits(number) > MAX_DIGITS_SHOWN]
    return value.xreplace({number: number.evalf(WORKING_DIGITS) for number in long_numbers})


def format_decimals(values: Iterable[Expr]) -> list[str] | None:
    """Return the decimal form of every value, or None if one of them has none."""
    texts = [format_decimal(value) for value in values]
    if None in texts:
        return None
    return [str(text) for text in texts]


def format_decimal(value: Expr) -> str | None:
    """Return a number, a point or a matrix in decimals, or None where there is no such form."""
    if isinstance(value, sp.Tuple):
        coordinates = format_decimals(value)
        return None if coordinates is None else f"({', '.join(coordinates)})"
    if value.is_Matrix:
        return format_decimal_matrix(value)
    if not isinstance(value, sp.Expr) or not value.is_number or value.is_infinite:
        return None
    if value.is_Integer and count_digits(value) < SCIENTIFIC_FROM_DIGITS:
        return str(value)

    real, imaginary = value.evalf(WORKING_DIGITS).as_real_imag()
    if not (real.is_Number and imaginary.is_Number):
        return None
    real = drop_rounding_noise(real)
    imaginary = drop_rounding_noise(imaginary)
    if not imaginary:
        return format_float(real).removesuffix(".0")
    return str(TextPrinter().doprint(real + imaginary * sp.I))


def format_decimal_matrix(matrix: Expr) -> str | None:
    if all(cell.is_Integer or cell.is_Float for cell in matrix):
        return None  # the decimal form would only repeat the result
    rows = []
    for cells in matrix.tolist():
        texts = format_decimals(cells)
        if texts is None:
            return None
        rows.append(f"[{', '.join(texts)}]")
    return f"[{', '.join(rows)}]"


def drop_rounding_noise(number: Expr) -> Expr:
    """Return zero in place of a float with no precision, which is what `evalf` makes of an exact zero."""
    if number.is_Float and number._prec > 1:
        return number
    return sp.S.Zero


def format_float(value: Expr) -> str:
    number = mp.make_mpf(value._mpf_) if value else mp.mpf(0)
    if number and abs(mp.mag(number)) * DIGITS_PER_BIT > MAX_DIGITS:
        raise Refusal(TOO_LARGE)
    # Outside this range of exponents, the number is written in scientific notation.
    return str(mp.nstr(number, SIGNIFICANT_DIGITS, min_fixed=-7, max_fixed=SIGNIFICANT_DIGITS + 1))
