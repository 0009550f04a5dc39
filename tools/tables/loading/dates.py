"""Recognises the ways in which people write a date, with or without a time."""

import re

from ..sql import quote_text

# A match of one of DATE_PATTERNS. Most of its groups are named after strptime's directives.
WrittenDate = re.Match[str]

MONTH_NAMES = (
    "january januar janvier enero gennaio janeiro januari jänner",
    "february februar février febrero febbraio fevereiro februari",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei maj",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
)

WEEKDAY = r"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? )?"
DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th)?"
MONTH_NAME = r"(?P<month_name>[^\W\d]{3,10})"
YEAR = r"(?P<Y>\d{4}|\d\d)"
CLOCK = r"(?P<H>\d\d?):(?P<M>\d\d)(?::(?P<S>\d\d)(?:\.(?P<n>\d{1,9}))?)?"  # 9:05 or 09:05:30.25
AM_OR_PM = r"(?:\s?(?P<p>[AaPp][Mm]))?"
ZONE = r"(?: ?(?:Z|UTC|GMT|(?P<z>[-+]\d\d(?::?\d\d)?)))?"  # Z or -05:00
TIME = rf"(?:[T ,]+{CLOCK}{AM_OR_PM}{ZONE})?"

YEAR_FIRST = r"(?P<Y>[012]\d{3})[-/.年] ?(?P<m>\d\d?)[-/.月] ?(?P<d>\d\d?)[日.]?"  # 2025-01-31
# A point may stand before the year in 1.2.2025 and 01.02.25, but 1.2.25 is more likely a version.
BEFORE_YEAR = r"(?:[-/]|\. ?(?=\d{4})|(?<=\d\d\.\d\d)\.)"
YEAR_LAST = rf"(?P<first>\d\d?)[-/.] ?(?P<second>\d\d?){BEFORE_YEAR}{YEAR}"  # 31/01/2025 or 01/31/2025
DAY_THEN_NAME = rf"{DAY}(?: de |[-/. ]*){MONTH_NAME}(?: de |[-/., ]*){YEAR}"  # 31 Jan 2025
NAME_THEN_DAY = rf"{MONTH_NAME}[-. ]+{DAY}[-, ]+{YEAR}"  # January 31st, 2025

DATE_PATTERNS = (
    re.compile(WEEKDAY + YEAR_FIRST + TIME, re.ASCII),
    re.compile(WEEKDAY + YEAR_LAST + TIME, re.ASCII),
    re.compile(WEEKDAY + DAY_THEN_NAME + TIME),
    re.compile(WEEKDAY + NAME_THEN_DAY + TIME),
)


def parse_date(cell: str) -> WrittenDate | None:
    for pattern in DATE_PATTERNS:
        if date := pattern.fullmatch(cell):
            month_name = date.groupdict().get("month_name")
            return None if month_name and not month_number(month_name) else date
    return None


def month_number(word: str) -> int | None:
    """The month whose name starts with this word, if there is just one."""
    months = []
    for number, names in enumerate(MONTH_NAMES, 1):
        if any(name.startswith(word.lower()) for name in names.split()):
            months.append(number)
    return months[0] if len(months) == 1 else None


def timestamp_sql(cell: str, example: WrittenDate, order: str, to_utc: bool = False) -> str:
    """SQL for the timestamp in any cell that is written like the example. An impossible date gives NULL."""
    date_format = strptime_format(example, order)
    if example["z"] and not to_utc:  # the offset ends the cell
        cell = f"rtrim(left({cell}, -{len(example['z'])}))"
        date_format = date_format.removesuffix("%z").rstrip()
    if month_name := example.groupdict().get("month_name"):  # strptime knows only the English names
        cell = f"replace({cell}, {quote_text(month_name)}, '{month_number(month_name):02}')"
    return f"try_strptime({cell}, {quote_text(date_format)})::TIMESTAMP"


def strptime_format(example: WrittenDate, order: str) -> str:
    """The example with each field replaced by its directive: "31/01/2025" becomes "%d/%m/%Y"."""
    directives = {
        "first": "d" if order == "day_first" else "m",
        "second": "m" if order == "day_first" else "d",
        "month_name": "m",
        "Y": "Y" if len(example["Y"]) == 4 else "y",
        "H": "I" if example["p"] else "H",
    }
    fields = [name for name, text in example.groupdict().items() if text]
    text = example.string
    for name in sorted(fields, key=example.start, reverse=True):
        start, end = example.span(name)
        text = f"{text[:start]}%{directives.get(name, name)}{text[end:]}"
    return text
