"""A cell's number as its format shows it, but never rounded: 417 may be 0000417, $417.00 or 417 kg."""

import re
from collections.abc import Callable
from datetime import datetime
from decimal import Decimal
from functools import lru_cache

from openpyxl.utils.datetime import from_excel

TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|general|.', re.IGNORECASE)
ELAPSED = re.compile(r"\[(h+|m+|s+)\]", re.IGNORECASE)
PLACES = ("0", "#", "?")


@lru_cache(1000)
def formatter(code: str, epoch: datetime) -> Callable[[float], str]:
    sections: list[list[str]] = [[]]
    for token in TOKEN.findall(code):
        sections.append([]) if token == ";" else sections[-1].append(token)
    signs = "".join(token.lower() for token in sections[0] if len(token) == 1)
    if elapsed := ELAPSED.search(code):
        return lambda number: duration(number, elapsed[1][0].lower())
    if re.search("[ymdhs]", signs):
        return lambda number: moment(number, epoch)
    if re.search(r"e[+-]|[?#]/", signs) or re.search(r"\[[<>=]", code):  # exponents, fractions, conditions
        return plain
    positive, *others = map(numberer, sections)
    # A loss that only its colour marks would read as a gain.
    if others and any(token.strip('"\\') in ("-", "−", "(") for token in sections[1]):
        return lambda number: (others[0] if number < 0 else positive)(abs(number))
    return lambda number: "-" * (number < 0) + positive(abs(number))


def plain(number: float) -> str:
    return f"{number:.15g}"  # Excel's own precision


def literal(token: str) -> str:
    if token.startswith("["):
        return token[2:-1].partition("-")[0] if token[1] == "$" else ""
    return "" if token[0] in "_*@" else token.strip('"').removeprefix("\\")


def numberer(tokens: list[str]) -> Callable[[float], str]:
    places = [at for at, token in enumerate(tokens) if token in PLACES or token.lower() == "general"]
    if not places:
        return plain
    first, last = places[0] - (tokens[places[0] - 1] == "." and places[0] > 0), places[-1] + 1
    body, rest = tokens[first:last], tokens[last:]
    before, after = (
        "".join(literal(each) for each in side if each != ",") for side in (tokens[:first], rest)
    )
    if not before + after and len(body) == 1:
        return plain
    point = body.index(".") if "." in body else len(body)
    whole, decimals = body[:point], body[point:].count("0")
    # Thousands that a format drops are dropped only where it also says so, as with "M".
    power = 2 * tokens.count("%") - 3 * rest.count(",") * any(map(str.isalpha, after))
    is_code = any(token not in (*PLACES, ",") and token.lower() != "general" for token in whole)

    def show(number: float) -> str:
        digits, _, fraction = f"{Decimal(plain(number)).scaleb(power).normalize():f}".partition(".")
        digits = f"{int(digits):,}" if "," in whole else digits.zfill(whole.count("0"))
        if is_code and "," not in whole:  # such as 000-00-0000, filled from the right
            left = list(digits)
            filled = [
                (left.pop() if left else "") if each in PLACES else literal(each) for each in whole[::-1]
            ]
            digits = "".join(left + filled[::-1])
        return f"{before}{digits}{('.' + fraction.ljust(decimals, '0')).rstrip('.')}{after}".strip()

    return show


def duration(days: float, unit: str) -> str:
    minutes, seconds = divmod(round(abs(days) * 86_400, 3), 60)
    clock = f"{minutes // 60:.0f}:{minutes % 60:02.0f}" if unit == "h" else f"{minutes:.0f}"
    tail = f"{seconds:06.3f}".rstrip("0").rstrip(".")
    return "-" * (days < 0) + (plain(minutes * 60 + seconds) if unit == "s" else f"{clock}:{tail}")


def moment(days: float, epoch: datetime) -> str:
    """In ISO form whatever the format, since 01/02/2026 is two different days."""
    try:
        return str(from_excel(days, epoch)).removesuffix(" 00:00:00") if days >= 0 else plain(days)
    except (OverflowError, ValueError):
        return plain(days)
