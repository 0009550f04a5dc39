"""A day as people write it. dateutil's parser would fill in, swap or pass over whatever is unclear."""

import re
from calendar import monthrange
from contextlib import suppress
from datetime import date, timedelta

from dateutil.easter import easter
from dateutil.parser import parserinfo

ENGLISH = parserinfo()
WEEKDAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?"
MONTH = "(?:{})".format("|".join(name.lower() for names in ENGLISH.MONTHS for name in names))
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
PLACES = {"first": 0, "second": 1, "third": 2, "fourth": 3, "fifth": 4, "last": -1}
REWRITES = {
    r"^(?:next )?christmas eve": "dec 24",
    r"^(?:next )?(?:christmas|xmas)(?: day)?": "dec 25",
    r"^new year'?s eve": "dec 31",
    r"^new year(?:'?s)?(?: day)?": "jan 1",
    r"^halloween": "oct 31",
    r"^valentine'?s(?: day)?": "feb 14",
    r"^end(?: of)?": "last day",
    r"^(?:start|beginning)(?: of)?": "first day",
    **{rf"^{n + 1}(?:st|nd|rd|th)(?= {WEEKDAY}\b)": word for word, n in PLACES.items() if n >= 0},
    r"(?<=\d)(?:st|nd|rd|th)\b| (?:of|in)\b|(?<=[a-z])\.": "",
    r"(?<=[a-z])[-/](?=\d)|(?<=\d)(?:[-/]|\. )?(?=[a-z])|(?<=[a-z])(?=\d)": " ",
    r"^(\d{4})(\d\d)(\d\d)$|^(\d{4})年(\d+)月(\d+)日$": r"\1\4-\2\5-\3\6",
}
ORDERS = (
    r"(?P<y>\d{4})[-/.](?P<m>\d\d?)[-/.](?P<d>\d\d?)",
    rf"(?P<y>\d{{4}}) (?P<m>{MONTH}) (?P<d>\d\d?)",
    rf"(?P<m>{MONTH}) (?P<d>\d\d?)(?: (?P<y>\d{{4}}))?",
    rf"(?P<d>\d\d?) (?P<m>{MONTH})(?: (?P<y>\d{{4}}))?",
    r"(?P<m>\d\d?)(?:/|[-.](?=.*\d{4}))(?P<d>\d\d?)(?:[-/.](?P<y>\d{4}))?",
    r"(?P<d>\d\d?)(?:/|[-.](?=.*\d{4}))(?P<m>\d\d?)(?:[-/.](?P<y>\d{4}))?",
)
SHIFTS = {"last": -1, "this": 0, "next": 1}


def has_year(text: str) -> bool:
    return bool(re.search(r"\d{4}", text))


def day_named(text: str, today: date, after: date | None, notes: list[str]) -> date:
    """With no year, it is this year's, or the first that is not before `after`."""
    plain = text
    for pattern, spelling in REWRITES.items():
        plain = re.sub(pattern, spelling, plain)
    if near := re.fullmatch(rf"(?:(last|this|next|coming) )?({WEEKDAY})", plain):
        start = today if near[1] else after or today
        step = -1 if near[1] == "last" else 1
        days = (start + timedelta(step * n) for n in range(near[1] in ("last", "next", "coming"), 8))
        notes.append(f"{text.capitalize()} is taken as the nearest one {'back' if step < 0 else 'ahead'}.")
        return next(day for day in days if day.weekday() == ENGLISH.weekday(near[2][:3]))
    if shift := re.search(r" (?:(last|this|next) )?(month|year)$", plain):
        count, is_year = SHIFTS[shift[1] or "this"], shift[2] == "year"
        start = today if shift[1] else after or today
        year, month = divmod(start.year * 12 + start.month - 1 + count * (12 if is_year else 1), 12)
        plain = (
            plain[: shift.start()] + ("" if is_year else f" {ENGLISH.MONTHS[month][0].lower()}") + f" {year}"
        )
    stated = re.match(rf"{WEEKDAY} ", plain) or re.search(rf"(?<=\d) {WEEKDAY}$", plain)
    plain = plain.replace(stated[0], "") if stated else plain
    years = [today.year] if has_year(plain) or not after else range(after.year, after.year + 9)
    options = (days_in(plain, year, notes) for year in years)
    found = next((days for days in options if days and (len(years) == 1 or max(days) >= after)), None)  # type: ignore[operator]
    if not found:
        raise ValueError(f"There is no such day as {text}.")
    if len(found) > 1:
        raise ValueError(f"{text} is ambiguous. Write {' or '.join(map(str, sorted(found)))}.")
    (day,) = found
    if stated and ENGLISH.weekday(stated[0].strip()[:3]) != day.weekday():
        raise ValueError(f"{day} is a {WEEKDAYS[day.weekday()]}, so {text} contradicts itself.")
    notes += [] if has_year(plain) else [f"No year was given, so it is taken as {day.year}."]
    notes += ["The calendar is the Gregorian, even before it was adopted."] if day.year < 1753 else []
    return day


def days_in(text: str, year: int, notes: list[str]) -> set[date]:
    """Every day that a text may mean, with `year` for one that is not given."""
    if feast := re.fullmatch(r"easter(?: sunday)?(?: (\d{4}))?", text):
        notes.append("Easter is the Western churches'.")
        return {easter(int(feast[1] or year))}
    if nth := re.fullmatch(
        rf"({'|'.join(PLACES)}) (day|{WEEKDAY})(?: ({MONTH}))?(?: (\d{{4}}))?(?<!day)", text
    ):
        year, months = int(nth[4] or year), [ENGLISH.month(nth[3]) or 0] if nth[3] else range(1, 13)
        days = [date(year, month, day + 1) for month in months for day in range(monthrange(year, month)[1])]
        days = [day for day in days if nth[2] == "day" or day.weekday() == ENGLISH.weekday(nth[2][:3])]
        return set(days[PLACES[nth[1]] :][:1])
    matches = [match for order in ORDERS if (match := re.fullmatch(order, text))]
    if not matches:
        raise ValueError(
            f"{text} is not a whole date that can be read. "
            "Write it like 2027-03-15 14:30, or fourth Thursday of November 2027."
        )
    found = set()
    for match in matches:
        with suppress(ValueError):
            found.add(
                date(int(match["y"] or year), ENGLISH.month(match["m"]) or int(match["m"]), int(match["d"]))
            )
    return found
