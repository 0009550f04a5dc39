"""Reading a day as people write it, such as "15 March", "next Friday" or "last day of this month".

dateutil's parser is not used, because it fills in, swaps or ignores whatever is unclear.
"""

import re
from calendar import monthrange
from contextlib import suppress
from datetime import date, timedelta

from dateutil.easter import easter
from dateutil.parser import parserinfo

ENGLISH = parserinfo()  # knows the names of months and weekdays
WEEKDAY_NAMES = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
WEEKDAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?"
MONTH = "(?:{})".format("|".join(name.lower() for names in ENGLISH.MONTHS for name in names))
POSITIONS = {"first": 0, "second": 1, "third": 2, "fourth": 3, "fifth": 4, "last": -1}
SHIFTS = {"last": -1, "this": 0, "next": 1}
MAX_YEARS_BETWEEN_LEAP_DAYS = 8
FIRST_GREGORIAN_YEAR = 1753  # in Britain and its colonies

# Patterns and their replacements, applied in order, which bring many spellings to a few.
REWRITES = {
    r"^(?:next )?christmas eve": "dec 24",
    r"^(?:next )?(?:christmas|xmas)(?: day)?": "dec 25",
    r"^new year'?s eve": "dec 31",
    r"^new year(?:'?s)?(?: day)?": "jan 1",
    r"^halloween": "oct 31",
    r"^valentine'?s(?: day)?": "feb 14",
    r"^end(?: of)?": "last day",
    r"^(?:start|beginning)(?: of)?": "first day",
    rf"^1(?:st|nd|rd|th)(?= {WEEKDAY}\b)": "first",
    rf"^2(?:st|nd|rd|th)(?= {WEEKDAY}\b)": "second",
    rf"^3(?:st|nd|rd|th)(?= {WEEKDAY}\b)": "third",
    rf"^4(?:st|nd|rd|th)(?= {WEEKDAY}\b)": "fourth",
    rf"^5(?:st|nd|rd|th)(?= {WEEKDAY}\b)": "fifth",
    # "4th of sept." becomes "4 sept".
    r"(?<=\d)(?:st|nd|rd|th)\b| (?:of|in)\b|(?<=[a-z])\.": "",
    # "15-mar-2027" and "15mar2027" become "15 mar 2027".
    r"(?<=[a-z])[-/](?=\d)|(?<=\d)(?:[-/]|\. )?(?=[a-z])|(?<=[a-z])(?=\d)": " ",
    r"^(\d{4})(\d\d)(\d\d)$": r"\1-\2-\3",
    r"^(\d{4})年(\d+)月(\d+)日$": r"\1-\2-\3",
}
# Without a year, only a slash parts the day from the month: "3.4" and "3-4" could be other things.
SEPARATOR = r"(?:/|[-.](?=.*\d{4}))"
DATE_PATTERNS = (
    r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
    rf"(?P<year>\d{{4}}) (?P<month>{MONTH}) (?P<day>\d\d?)",
    rf"(?P<month>{MONTH}) (?P<day>\d\d?)(?: (?P<year>\d{{4}}))?",
    rf"(?P<day>\d\d?) (?P<month>{MONTH})(?: (?P<year>\d{{4}}))?",
    rf"(?P<month>\d\d?){SEPARATOR}(?P<day>\d\d?)(?:[-/.](?P<year>\d{{4}}))?",
    rf"(?P<day>\d\d?){SEPARATOR}(?P<month>\d\d?)(?:[-/.](?P<year>\d{{4}}))?",
)
NEAREST_WEEKDAY = re.compile(rf"(?:(?P<which>last|this|next|coming) )?(?P<weekday>{WEEKDAY})")
RELATIVE_PERIOD = re.compile(r" (?:(?P<which>last|this|next) )?(?P<period>month|year)$")
EASTER = re.compile(r"easter(?: sunday)?(?: (?P<year>\d{4}))?")
# Such as "fourth thursday nov 2027" or "last day 2027". It must have a month or a year.
NTH_DAY = re.compile(
    rf"(?P<position>{'|'.join(POSITIONS)}) (?P<kind>day|{WEEKDAY})"
    rf"(?: (?P<month>{MONTH}))?(?: (?P<year>\d{{4}}))?(?<!day)"
)


def parse_day(written: str, today: date, after: date | None, notes: list[str]) -> date:
    """A day with no year is taken in this year or, given `after`, on the first such day from then on."""
    text = written
    for pattern, replacement in REWRITES.items():
        text = re.sub(pattern, replacement, text)

    if match := NEAREST_WEEKDAY.fullmatch(text):
        direction = "back" if match["which"] == "last" else "ahead"
        notes.append(f"{written.capitalize()} is taken as the nearest one {direction}.")
        start = today if match["which"] else after or today
        return nearest_weekday(match["weekday"], match["which"], start)

    text = resolve_relative_period(text, today, after)
    text, weekday = split_weekday(text)
    days = possible_days_from(text, today, after, notes)
    if not days:
        raise ValueError(f"There is no such day as {written}.")
    if len(days) > 1:
        raise ValueError(f"{written} is ambiguous. Write {' or '.join(map(str, sorted(days)))}.")
    day = days.pop()
    if weekday and weekday_number(weekday) != day.weekday():
        raise ValueError(f"{day} is a {WEEKDAY_NAMES[day.weekday()]}, so {written} contradicts itself.")
    if not has_year(text):
        notes.append(f"No year was given, so it is taken as {day.year}.")
    if day.year < FIRST_GREGORIAN_YEAR:
        notes.append("The calendar is the Gregorian, even before it was adopted.")
    return day


def has_year(text: str) -> bool:
    return bool(re.search(r"\d{4}", text))


def weekday_number(name: str) -> int | None:
    return ENGLISH.weekday(name[:3])


def nearest_weekday(name: str, which: str | None, start: date) -> date:
    """A bare "Friday" or "this Friday" may be `start` itself. "Next Friday" and "last Friday" never are."""
    step = timedelta(days=-1 if which == "last" else 1)
    day = start if which in (None, "this") else start + step
    while day.weekday() != weekday_number(name):
        day += step
    return day


def resolve_relative_period(text: str, today: date, after: date | None) -> str:
    """Replace an ending such as "next month" or "this year" with that month or year."""
    match = RELATIVE_PERIOD.search(text)
    if not match:
        return text
    start = today if match["which"] else after or today
    shift = SHIFTS[match["which"] or "this"]
    before = text[: match.start()]
    if match["period"] == "year":
        return f"{before} {start.year + shift}"
    year, month_index = divmod(start.year * 12 + start.month - 1 + shift, 12)
    return f"{before} {ENGLISH.MONTHS[month_index][0].lower()} {year}"


def split_weekday(text: str) -> tuple[str, str]:
    """Take the weekday out of "monday 15 mar" or "15 mar 2027 monday"."""
    match = re.match(rf"{WEEKDAY} ", text) or re.search(rf"(?<=\d) {WEEKDAY}$", text)
    if not match:
        return text, ""
    return text.replace(match[0], ""), match[0].strip()


def possible_days_from(text: str, today: date, after: date | None, notes: list[str]) -> set[date]:
    if has_year(text) or not after:
        return possible_days(text, today.year, notes)
    for year in range(after.year, after.year + MAX_YEARS_BETWEEN_LEAP_DAYS + 1):
        days = possible_days(text, year, notes)
        if days and max(days) >= after:
            return days
    return set()


def possible_days(text: str, default_year: int, notes: list[str]) -> set[date]:
    """Every day that a text may mean. "3/4/2027" has two, and "30 feb" has none."""
    if match := EASTER.fullmatch(text):
        notes.append("Easter is the Western churches'.")
        return {easter(int(match["year"] or default_year))}
    if match := NTH_DAY.fullmatch(text):
        return nth_day(match, int(match["year"] or default_year))
    matches = [match for pattern in DATE_PATTERNS if (match := re.fullmatch(pattern, text))]
    if not matches:
        raise ValueError(
            f"{text} is not a whole date that can be read. "
            "Write it like 2027-03-15 14:30, or fourth Thursday of November 2027."
        )
    days = set()
    for match in matches:
        month = ENGLISH.month(match["month"]) or int(match["month"])
        with suppress(ValueError):  # there is no such day when the numbers are read in this order
            days.add(date(int(match["year"] or default_year), month, int(match["day"])))
    return days


def nth_day(match: re.Match[str], year: int) -> set[date]:
    """The day that `NTH_DAY` names, or none if, say, the month has no fifth Friday."""
    named_month = ENGLISH.month(match["month"] or "")
    days = []
    for month in [named_month] if named_month else range(1, 13):
        _, length = monthrange(year, month)
        days += [date(year, month, day) for day in range(1, length + 1)]
    if match["kind"] != "day":
        days = [day for day in days if day.weekday() == weekday_number(match["kind"])]
    position = POSITIONS[match["position"]]
    return {days[position]} if position < len(days) else set()
