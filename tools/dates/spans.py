"""Lengths of time: reading one, adding it to a moment, and putting one into words."""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import MAXYEAR, MINYEAR, UTC, date, datetime, timedelta
from fractions import Fraction

from dateutil.relativedelta import relativedelta

from .zones import localise

SECONDS_PER_DAY = 86_400
WORKING_DAYS_NOTE = "Working days are Monday to Friday, and holidays are not taken out."
# For each way to write a unit: the field of `TimeSpan` that it adds to, and how much.
UNITS = {
    r"(?:working|business|work|week) ?days?": ("working_days", 1),
    r"decades?": ("months", 120),
    r"y|yrs?|years?": ("months", 12),
    r"quarters?": ("months", 3),
    r"mos?|months?": ("months", 1),
    r"fortnights?": ("days", 14),
    r"w|wks?|weeks?": ("days", 7),
    r"d|(?:calendar )?days?": ("days", 1),
    r"h|hrs?|hours?": ("seconds", 3600),
    r"mins?|minutes?": ("seconds", 60),
    r"s|secs?|seconds?": ("seconds", 1),
}
NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
# Patterns and their replacements, applied in order, which bring many spellings to a list of `TERM`s.
REWRITES = {
    # ISO 8601, such as P1Y2M3DT4H5M. Its M is months before the T and minutes after it.
    r"^(-?)p(?=[\dt])([\dywd]*?)(?:(\d+)m)?([\dwd]*)(?:t|$)": r"\1\2 0\3mo \4 0h ",
    r"(?<=\d),(?=\d{3}(?!\d))": "",  # the comma in 1,000
    r"^in | (?:later|after|from now)$": "",
    r"^(.*) (?:ago|before|earlier)$": r"-\1",
    r"\bminus\b": "-",
    r"\bplus\b": "+",
    r",|\band\b": " ",
    r"\bhalf an? ": "0.5 ",
    r"\ban? ": "1 ",
    **{rf"\b{word}\b": str(number) for number, word in enumerate(NUMBERS, 1)},
    r"(\d+):([0-5]\d):([0-5]\d)$": r"\1h \2min \3s",
    r"(\d+):([0-5]\d)(?: ?h(?:ours?|rs?)?)?$": r"\1h \2min",
    # A bare "m" could be months, so it is read only after hours or before seconds.
    r"((?:h|hrs?|hours?) ?\d+ ?)m(?![a-z])|(\d+ ?)m(?= ?\d+s$)": r"\1\2min",
}
TERM = re.compile(rf" *([+-]?) *(\d+(?:\.\d+)?) *({'|'.join(UNITS)})(?![a-z]) *")  # such as "-2.5 hours"
AND_A_QUARTER = re.compile(r"\band (?:a|one|three|\d) quarters?\b")


@dataclass(frozen=True)
class TimeSpan:
    """Months and days move the date and keep the time. Seconds really pass, even if the clocks change."""

    months: int
    days: int
    working_days: int
    seconds: float


def parse_span(text: str) -> TimeSpan | None:
    """A sign holds until the next one, so "-1 hour 30 minutes" is 90 minutes back."""
    text = text.lower()
    if AND_A_QUARTER.search(text):
        raise ValueError("A quarter may be three months or a fraction. Write 3 months, or 1.25 hours.")
    for pattern, replacement in REWRITES.items():
        text = re.sub(pattern, replacement, text)
    has_other_words = bool(TERM.sub("", text))
    if not text.strip() or has_other_words:
        return None

    totals: defaultdict[str, Fraction] = defaultdict(Fraction)
    sign = "+"
    for own_sign, amount, word in TERM.findall(text):
        name, size = next(unit for pattern, unit in UNITS.items() if re.fullmatch(pattern, word))
        sign = own_sign or sign
        totals[name] += Fraction(sign + amount) * size
    if totals["months"] % 1 or totals["working_days"] % 1:
        raise ValueError("Part of a month or of a working day has no fixed length. Give it in days or hours.")
    whole_days = int(totals["days"])
    seconds = totals["seconds"] + (totals["days"] - whole_days) * SECONDS_PER_DAY
    return TimeSpan(int(totals["months"]), whole_days, int(totals["working_days"]), float(seconds))


def add_span(start: datetime, span: TimeSpan, notes: list[str]) -> datetime:
    year = (start.year * 12 + start.month - 1 + span.months) // 12
    if not MINYEAR <= year <= MAXYEAR:
        raise OverflowError
    end = start + relativedelta(months=span.months)
    if end.day != start.day:
        notes.append(f"That month has no day {start.day}, so its last day is taken.")
    end += timedelta(days=span.days)
    if span.working_days:
        notes.append(f"{WORKING_DAYS_NOTE} The first day is not counted.")
        end = add_working_days(end, span.working_days)
    if not start.tzinfo:
        return end + timedelta(seconds=span.seconds)
    # On another day, the clocks may skip this time or show it twice.
    end = start if end.date() == start.date() else localise(end, start.tzinfo)
    return (end.astimezone(UTC) + timedelta(seconds=span.seconds)).astimezone(start.tzinfo)


def add_working_days(start: datetime, count: int) -> datetime:
    step = timedelta(days=1 if count > 0 else -1)
    # Jump whole weeks, but leave one to five days to count, so that the end is always a working day.
    weeks = (abs(count) - 1) // 5
    remaining = abs(count) - weeks * 5
    day = start + step * 7 * weeks
    while remaining:
        day += step
        if is_working_day(day):
            remaining -= 1
    return day


def is_working_day(day: date) -> bool:
    return day.weekday() < 5


def count_working_days(first: date, last: date) -> int:
    """Both ends are counted."""
    weeks, extra_days = divmod((last - first).days + 1, 7)
    return 5 * weeks + sum(is_working_day(first + timedelta(days=index)) for index in range(extra_days))


def format_span(**amounts: int) -> str:
    """Such as "1 year 3 days". Zeros are left out, unless all are zero."""
    shown = {unit: amount for unit, amount in amounts.items() if amount}
    if not shown:
        smallest_unit = list(amounts)[-1]
        return f"0 {smallest_unit}"
    words = []
    for unit, amount in shown.items():
        words.append(f"1 {unit.removesuffix('s')}" if amount == 1 else f"{amount} {unit}")
    return " ".join(words)
