"""The ways that people write a number, a date, or nothing."""

import re
from typing import NamedTuple
from unicodedata import normalize

from .names import literal

STORED = "\x01"  # marks a number that a workbook or JSON holds as one, so that no locale applies to it
UNCALCULATED = "#UNCALCULATED"
NARROW = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
MISSING = re.compile(
    r"n[/.]?[ad]\.?|k\.\s?a\.|null|none|nan|nil|missing|[$€£]?\s*[-–—]+\s*€?|\.+|[…:?x*]|\[[a-z]\]|\\N"
    r"|#(n/a|nv|div/0!|value!|wert!|ref!|name\?|num!|null!|spill!|calc!)",
    re.I,
)
CURRENCY = re.compile(
    r"[A-Z]{0,2}[$€£¥￥₹₩₽₺₪₫฿₦₱₴]|kr\.?|zł|Kč|Ft|lei|Rs\.?|Rp|Fr\.|руб\.?|円|元|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD"
    r"|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|SGD|HKD|KRW|TRY|RUB|AED"
)
UNIT = re.compile(r"%|[mk]?g|lbs?|oz|[kcm]m|mi|ft|ml|[kM]Wh?|[kKMGT]B|ms|min|hrs?|days?|pcs|units?|°[CF]")
FIGURE = re.compile(r"(\D*?)((?:(?<![^\W\d])[.,])?[0-9](?:[0-9.,'’\s]*[0-9])?)(\D*)")
NO_CENTS = r"(\d[.,])[-–—]*$"  # as in 12,–
SCIENTIFIC = re.compile(r"[-+]?[0-9]+([.,][0-9]+[eE][-+]?|[eE][-+])[0-9]{1,3}")
GRAMMARS = {
    mark: re.compile(
        rf"(\d*|[1-9]\d{{0,2}}([{other}'’\s]\d{{3}})+|[1-9]\d?(,\d\d)+,\d{{3}})([{mark}]\d+)?",
    )
    for mark, other in (".,", ",.")
}
MONTHS = (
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
DAY, YEAR, NAME = r"(?P<d>\d\d?)(?:st|nd|rd|th)?", r"(?P<Y>\d{4}|\d\d)", r"(?P<name>[^\W\d]{3,10})"
TIME = (
    r"(?:[T ,]+(?P<H>\d\d?):(?P<M>\d\d)(?::(?P<S>\d\d)(?:\.(?P<n>\d{1,9}))?)?(?:\s?(?P<p>[AaPp][Mm]))?"
    r"(?: ?(?:Z|UTC|GMT|(?P<z>[-+]\d\d(?::?\d\d)?)))?)?"
)
DATES = [
    re.compile(
        rf"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? )?{date}{TIME}", re.A if "name" not in date else 0
    )
    for date in (
        r"(?P<Y>[012]\d{3})[-/.年] ?(?P<m>\d\d?)[-/.月] ?(?P<d>\d\d?)[日.]?",
        r"(?P<first>\d\d?)[-/.] ?(?P<second>\d\d?)(?:[-/]|\. ?(?=\d{4})|(?<=\d\d\.\d\d)\.)" + YEAR,
        rf"{DAY}(?: de |[-/. ]*){NAME}(?: de |[-/., ]*){YEAR}",
        rf"{NAME}[-. ]+{DAY}[-, ]+{YEAR}",
    )
]


class Number(NamedTuple):
    digits: str
    marks: str  # each decimal mark with which the digits make sense
    unit: str = ""
    plain: bool = False  # nothing but digits, a point and a leading minus


def as_number(cell: str) -> Number | None:
    if cell.startswith(STORED):
        return Number(cell.lstrip(STORED + "-"), ".", plain=True)
    if SCIENTIFIC.fullmatch(cell):
        return Number(cell.lstrip("+-"), "," if "," in cell else "." if "." in cell else ".,")
    if not (found := FIGURE.fullmatch(re.sub(NO_CENTS, r"\g<1>0", cell))):
        return None
    before, digits, after = found.groups()
    signs = "".join(re.findall(r"[-+−–()]", before + after))
    unit = re.sub(r"[-+−–()\s]", "", before + after)
    marks = "".join(mark for mark, grammar in GRAMMARS.items() if grammar.fullmatch(digits))
    known = not unit or CURRENCY.fullmatch(unit) or (UNIT.fullmatch(unit) and unit in after)
    if not (marks and known and signs in ("", "+", "-", "−", "–", "()")) or "+" in after or "(" in after:
        return None
    return Number(digits, marks, unit, bool(re.fullmatch(r"-?\d*\.?\d+", cell)))


def number_sql(cell: str, mark: str) -> str:
    """SQL for the text that a cast takes, from any cell that `as_number` knows."""
    cell = rf"regexp_replace({cell}, '{NO_CENTS}', '\10')"
    digits = rf"regexp_replace({cell}, '\pL\.|[^0-9{mark}]', '', 'g')"
    return f"if(regexp_matches({cell}, '[-−–(]'), '-', '') || replace({digits}, ',', '.')"


def as_date(cell: str) -> re.Match[str] | None:
    found = next(filter(None, (date.fullmatch(cell) for date in DATES)), None)
    return found if found and ("name" not in found.groupdict() or month_of(found["name"])) else None


def month_of(word: str) -> int | None:
    months = [n for n, names in enumerate(MONTHS, 1) if f" {word.lower()}" in f" {names}"]
    return months[0] if len(months) == 1 else None


def date_sql(cell: str, found: re.Match[str], order: str) -> str:
    """SQL for the timestamp in any cell of the same shape as the one that was found."""
    fields = {"name": "m", "Y": "Y" if len(found["Y"]) == 4 else "y", "H": "I" if found["p"] else "H"}
    fields |= dict(zip(("first", "second"), "dm" if order == "day_first" else "md", strict=True))
    form = found.string
    for group in sorted((g for g, text in found.groupdict().items() if text), key=found.start, reverse=True):
        form = f"{form[: found.start(group)]}%{fields.get(group, group)}{form[found.end(group) :]}"
    if name := found.groupdict().get("name"):
        cell = f"replace({cell}, {literal(name)}, '{month_of(name):02}')"
    return f"try_strptime({cell}, {literal(form)})::TIMESTAMP"


def tidy(cell: str) -> str:
    """What looks the same must compare the same: accents, hard spaces, and figures typed in full width."""
    narrow = cell.translate(NARROW)
    return narrow if as_number(narrow) or as_date(narrow) else normalize("NFC", cell).replace("\xa0", " ")


def kind_of(cell: str) -> str:
    cell = cell.translate(NARROW)
    if not cell or MISSING.fullmatch(cell):
        return ""
    return "number" if as_number(cell) else "date" if as_date(cell) else "text"
