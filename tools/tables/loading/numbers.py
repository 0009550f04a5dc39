"""Recognises the ways in which people write a number, such as "1.234,50 €", "(45.50)" or "12%"."""

import re
from typing import NamedTuple

from .rows import STORED_NUMBER

CURRENCY_PATTERN = re.compile(
    r"[A-Z]{0,2}[$€£¥￥₹₩₽₺₪₫฿₦₱₴]|kr\.?|zł|Kč|Ft|lei|Rs\.?|Rp|Fr\.|руб\.?|円|元|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD"
    r"|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|SGD|HKD|KRW|TRY|RUB|AED"
)
UNIT_PATTERN = re.compile(
    r"%|[mk]?g|lbs?|oz|[kcm]m|mi|ft|ml|[kM]Wh?|[kKMGT]B|ms|min|hrs?|days?|pcs|units?|°[CF]"
)
NUMBER_PATTERN = re.compile(
    r"""
    (?P<before>\D*?)
    (?P<digits>
        (?:(?<![^\W\d])[.,])?           # a leading mark, as in .5, but not the point of Rs.5
        [0-9](?:[0-9.,'’\s]*[0-9])?     # digits, with any marks between them
    )
    (?P<after>\D*)
    """,
    re.VERBOSE,
)
SCIENTIFIC_PATTERN = re.compile(r"[-+]?[0-9]+([.,][0-9]+[eE][-+]?|[eE][-+])[0-9]{1,3}")  # 1.5E3, but not 12E3
PLAIN_NUMBER_PATTERN = re.compile(r"-?\d*\.?\d+")
NO_CENTS_PATTERN = re.compile(r"(\d[.,])[-–—]*$")  # 12,– means 12,00
SIGN_PATTERN = re.compile(r"[-+−–()]")
VALID_SIGNS = ("", "+", "-", "−", "–", "()")


def digits_pattern(decimal_mark: str, thousands_mark: str) -> re.Pattern[str]:
    return re.compile(
        rf"""
        ( \d*                                               # 1234567
        | [1-9]\d{{0,2}} ([{thousands_mark}'’\s]\d{{3}})+   # 1,234,567
        | [1-9]\d? (,\d\d)+ ,\d{{3}}                        # 12,34,567, as in India
        )
        ([{decimal_mark}]\d+)?
        """,
        re.VERBOSE,
    )


DIGITS_PATTERNS = {".": digits_pattern(".", ","), ",": digits_pattern(",", ".")}  # by decimal mark


class WrittenNumber(NamedTuple):
    digits: str  # with their marks, but without a sign or a unit
    decimal_marks: str  # each mark with which the digits make sense: "1,250" has both
    unit: str = ""
    is_plain: bool = False  # it has nothing but digits, a point and a leading minus


def parse_number(cell: str) -> WrittenNumber | None:
    if cell.startswith(STORED_NUMBER):
        return WrittenNumber(cell.lstrip(STORED_NUMBER + "-"), ".", is_plain=True)
    if SCIENTIFIC_PATTERN.fullmatch(cell):
        marks = "".join(mark for mark in ".," if mark in cell)
        return WrittenNumber(cell.lstrip("+-"), marks or ".,")

    match = NUMBER_PATTERN.fullmatch(NO_CENTS_PATTERN.sub(r"\g<1>0", cell))
    if not match:
        return None
    before, digits, after = match.groups()

    signs = "".join(SIGN_PATTERN.findall(before + after))
    if signs not in VALID_SIGNS or "+" in after or "(" in after:
        return None
    unit = "".join(SIGN_PATTERN.sub("", before + after).split())
    is_measure = UNIT_PATTERN.fullmatch(unit) and unit in after
    if unit and not is_measure and not CURRENCY_PATTERN.fullmatch(unit):
        return None
    marks = "".join(mark for mark, pattern in DIGITS_PATTERNS.items() if pattern.fullmatch(digits))
    if not marks:
        return None
    return WrittenNumber(digits, marks, unit, is_plain=bool(PLAIN_NUMBER_PATTERN.fullmatch(cell)))


def number_sql(cell: str, decimal_mark: str) -> str:
    """SQL that rewrites a cell which `parse_number` accepts as text that can be cast, such as "-1234.5"."""
    with_cents = rf"regexp_replace({cell}, '{NO_CENTS_PATTERN.pattern}', '\10')"
    # A point after a letter belongs to a currency, as in "Fr. 5".
    digits = rf"regexp_replace({with_cents}, '\pL\.|[^0-9{decimal_mark}]', '', 'g')"
    sign = f"if(regexp_matches({with_cents}, '[-−–(]'), '-', '')"
    return f"{sign} || replace({digits}, ',', '.')"
