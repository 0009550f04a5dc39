"""Reads a printed cell such as "$(1,577)", "14%" or "250⁽¹⁾" as a number and the signs around it."""

import re
from typing import NamedTuple

from ..loading.cells import MISSING_PATTERN
from ..loading.numbers import CURRENCY_PATTERN, parse_number

RAISED_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
# As the readers write them: ⁽¹⁾, ^(a) or ^((a)).
FOOTNOTE_MARK = rf"⁽[{RAISED_DIGITS}ⁿ, ]+⁾|\^\((?:[a-z]|(?:\(\w\w?\),? ?)+)\)"
FOOTNOTE_MARK_PATTERN = re.compile(rf" ?(?:{FOOTNOTE_MARK})(?:,?(?:{FOOTNOTE_MARK}))*")
# After a figure, these are marks too. But 10³ is a power, and is left for the column's type to refuse.
MARK_AFTER_FIGURE_PATTERN = re.compile(
    rf"(?<=[\d%)]) ?(?:[*†‡]+|\([a-z]\)|\[\w\]|(?<![^\d,.]10)(?<!^10)[{RAISED_DIGITS}][{RAISED_DIGITS},]*)$"
)
# A dash with a sign that the rest of its column has, "not meaningful", or a cell merged with the one above.
NO_FIGURE_PATTERN = re.compile(r"\W?\s*[-–—−]+\s*%?|n[/.]?m\.?|\[as above\]|", re.IGNORECASE)
POINTS_PATTERN = re.compile(r" ?(?P<word>bps?|pts?|pp)\.?$")
MINUS_PATTERN = re.compile(r"[-−–(]")


class PrintedFigure(NamedTuple):
    number: str  # with its sign, and with the marks between its digits as they are printed: "-1,577"
    currency: str
    rate: str  # "percent", "basis points" or "percentage points", if its sign or its last word says so
    decimal_marks: str  # each mark with which it makes sense


def without_footnote_marks(text: str) -> str:
    return FOOTNOTE_MARK_PATTERN.sub("", text).strip()


def is_empty(cell: str) -> bool:
    text = without_footnote_marks(cell)
    return bool(NO_FIGURE_PATTERN.fullmatch(text) or MISSING_PATTERN.fullmatch(text))


def read_figure(cell: str) -> PrintedFigure | None:
    """None if the cell is not one number, or has a unit other than a currency or a rate."""
    text = MARK_AFTER_FIGURE_PATTERN.sub("", without_footnote_marks(cell))
    rate = ""
    if points := POINTS_PATTERN.search(text):
        rate = "basis points" if points["word"].startswith("b") else "percentage points"
        text = text[: points.start()]
    written = parse_number(text)
    if not written or (written.unit not in ("", "%") and not CURRENCY_PATTERN.fullmatch(written.unit)):
        return None
    before, _, after = text.partition(written.digits)
    sign = "-" if MINUS_PATTERN.search(before) or after.strip() == "-" else ""
    if written.unit == "%":
        return PrintedFigure(sign + written.digits, "", "percent", written.decimal_marks)
    return PrintedFigure(sign + written.digits, written.unit, rate, written.decimal_marks)


def has_decimal_points(figures: list[PrintedFigure]) -> bool:
    """Whether a table's figures show that its commas divide thousands. Money has no three decimals."""
    if not all("." in figure.decimal_marks for figure in figures):
        return False
    return any(
        figure.decimal_marks == "." or (figure.currency and "," in figure.number) for figure in figures
    )


def holds_figures(cells: list[str]) -> bool:
    """Whether at least half of a column's values are figures. A column of dashes counts too."""
    values = [cell for cell in cells if not is_empty(cell)]
    if not values:
        return any(cells)
    return sum(read_figure(cell) is not None for cell in values) >= len(values) / 2
