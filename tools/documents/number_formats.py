"""Formats a value with a spreadsheet's format code, but never rounds it: 417 may be 0000417 or $417.00."""

import datetime
import re
from decimal import Decimal
from functools import lru_cache

# The formats that a workbook uses by number, without writing out their codes. ¤ stands for the currency
# of the reader's own country, which is not known, so nothing is shown for it.
BUILT_IN_FORMATS = {
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    **dict.fromkeys([5, 6, 42], "¤#,##0;(¤#,##0)"),
    **dict.fromkeys([7, 8, 44], "¤#,##0.00;(¤#,##0.00)"),
    **dict.fromkeys([37, 38, 41], "#,##0;(#,##0)"),
    **dict.fromkeys([39, 40, 43], "#,##0.00;(#,##0.00)"),
    9: "0%",
    10: "0.00%",
    11: "0.00E+00",
    12: "# ?/?",
    13: "# ??/??",
    **dict.fromkeys([14, 15, 16, 17, 22, *range(27, 32), 36, *range(50, 59)], "yyyy-mm-dd"),
    **dict.fromkeys([18, 19, 20, 21, *range(32, 36), 45, 47], "h:mm:ss"),
    46: "[h]:mm:ss",
    48: "##0.0E+0",
    49: "@",
}
# Quoted text, a character after \ _ or *, anything in square brackets, the word General, or one character.
TOKEN_PATTERN = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|general|.', re.IGNORECASE)
ELAPSED_PATTERN = re.compile(r"\[(h+|m+|s+)\]", re.IGNORECASE)
DIGIT_TOKENS = ("0", "#", "?")
MILLISECONDS_PER_DAY = 86_400_000


def format_value(value: float | str, code: str, *, date1904: bool = False) -> str:
    """`date1904` is true if the workbook counts its days from 1904."""
    if isinstance(value, str):
        return value
    if elapsed := ELAPSED_PATTERN.search(code):
        return format_elapsed_time(value, unit=elapsed[1][0].lower())
    if is_date_format(code):
        return format_day_number(value, date1904)

    sections = split_sections(code)
    is_exponent_or_fraction = re.search(r"e[+-]|[?#]/", symbols_of(sections[0]))
    has_condition = re.search(r"\[[<>=]", code)
    if is_exponent_or_fraction or has_condition:
        return format_general(value)
    if value >= 0:
        return format_number(value, sections[0])
    # A loss that only its colour marks would read as a gain.
    if len(sections) > 1 and any(token.strip('"\\') in ("-", "−", "(") for token in sections[1]):
        return format_number(-value, sections[1])
    return "-" + format_number(-value, sections[0])


def is_date_format(code: str) -> bool:
    return bool(re.search("[ymdhs]", symbols_of(split_sections(code)[0])))


@lru_cache(1000)  # a sheet has millions of cells, and few codes
def split_sections(code: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in TOKEN_PATTERN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def symbols_of(tokens: list[str]) -> str:
    """The characters of a section that are not quoted, escaped or in brackets."""
    return "".join(token.lower() for token in tokens if len(token) == 1)


def format_general(number: float) -> str:
    return f"{number:.15g}"  # Excel's own precision


def format_number(number: float, tokens: list[str]) -> str:
    places = [index for index, token in enumerate(tokens) if is_digit_token(token)]
    if not places:
        return format_general(number)
    start, end = places[0], places[-1] + 1
    if start > 0 and tokens[start - 1] == ".":
        start -= 1
    body = tokens[start:end]
    prefix = "".join(literal_text(token) for token in tokens[:start] if token != ",")
    suffix = "".join(literal_text(token) for token in tokens[end:] if token != ",")
    if not prefix and not suffix and len(body) == 1:
        return format_general(number)

    power = 2 * tokens.count("%")
    if any(character.isalpha() for character in suffix):  # thousands are dropped only if "K" or "M" says so
        power -= 3 * tokens[end:].count(",")
    whole, _, fraction = f"{Decimal(format_general(number)).scaleb(power).normalize():f}".partition(".")
    point = body.index(".") if "." in body else len(body)
    fraction = fraction.ljust(body[point:].count("0"), "0")
    digits = format_whole_part(whole, body[:point]) + (f".{fraction}" if fraction else "")
    return f"{prefix}{digits}{suffix}".strip()


def format_whole_part(digits: str, tokens: list[str]) -> str:
    """Group the digits in thousands, or fill a pattern such as 000-00-0000 with them from the right."""
    if "," in tokens:
        return f"{int(digits):,}"
    remaining = digits.zfill(tokens.count("0"))
    text = ""
    for token in reversed(tokens):
        if is_digit_token(token):
            remaining, text = remaining[:-1], remaining[-1:] + text
        else:
            text = literal_text(token) + text
    return remaining + text


def is_digit_token(token: str) -> bool:
    return token in DIGIT_TOKENS or token.lower() == "general"


def literal_text(token: str) -> str:
    if token.startswith("[$"):  # a currency and a locale, as in [$€-407]
        return token[2:-1].partition("-")[0]
    if token[0] in "[_*@¤":  # a colour, padding, the place for text, or an unknown currency
        return ""
    return token.strip('"').removeprefix("\\")


def format_elapsed_time(days: float, unit: str) -> str:
    """A duration in hours, minutes or seconds, with all the smaller units."""
    sign = "-" if days < 0 else ""
    total_seconds = round(abs(days) * MILLISECONDS_PER_DAY) / 1000
    if unit == "s":
        return sign + format_general(total_seconds)
    minutes, seconds = divmod(total_seconds, 60)
    start = f"{minutes // 60:.0f}:{minutes % 60:02.0f}" if unit == "h" else f"{minutes:.0f}"
    return f"{sign}{start}:{seconds:06.3f}".rstrip("0").rstrip(".")


def format_day_number(days: float, date1904: bool) -> str:
    """A date that is stored as a count of days. One that is out of range stays a number."""
    if date1904:
        day_zero = datetime.datetime(1904, 1, 1)
    else:  # Excel counts a 29 February 1900, which never was
        day_zero = datetime.datetime(1899, 12, 31 if days < 60 else 30)
    if not 0 <= days < (datetime.datetime.max - day_zero).days:
        return format_general(days)
    moment = day_zero + datetime.timedelta(milliseconds=round(days * MILLISECONDS_PER_DAY))
    return format_date(moment.time() if days < 1 else moment)


def format_date(moment: datetime.date | datetime.time) -> str:
    """In ISO form whatever the format code, since 01/02/2026 is two different days."""
    return str(moment).removesuffix(" 00:00:00")
