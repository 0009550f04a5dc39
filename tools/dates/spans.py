"""Lengths of time: reading one, adding it to a moment, and putting one into words."""

import re
from collections import defaultdict
from datetime import UTC, date, datetime, timedelta
from fractions import Fraction

from dateutil.relativedelta import relativedelta

from .zones import placed

# Months and days go by the calendar, and seconds by a stopwatch. They part where clocks change.
UNITS = {
    r"(?:working|business|work|week) ?days?": ("working days", 1),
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
REWRITES = {
    r"^(-?)p(?=[\dt])([\dywd]*?)(?:(\d+)m)?([\dwd]*)(?:t|$)": r"\1\2 0\3mo \4 0h ",  # ISO 8601
    r"(?<=\d),(?=\d{3}(?!\d))|^in | (?:later|after|from now)$": "",
    r"^(.*) (?:ago|before|earlier)$": r"-\1",
    r"\bminus\b": "-",
    r"\bplus\b": "+",
    r",|\band\b": " ",
    r"\bhalf an? ": "0.5 ",
    r"\ban? ": "1 ",
    **{rf"\b{word}\b": str(number) for number, word in enumerate(NUMBERS, 1)},
    r"(\d+):([0-5]\d):([0-5]\d)$": r"\1h \2min \3s",
    r"(\d+):([0-5]\d)(?: ?h(?:ours?|rs?)?)?$": r"\1h \2min",
    r"((?:h|hrs?|hours?) ?\d+ ?)m(?![a-z])|(\d+ ?)m(?= ?\d+s$)": r"\1\2min",
}
TERM = re.compile(rf" *([+-]?) *(\d+(?:\.\d+)?) *({'|'.join(UNITS)})(?![a-z]) *")
WORKING_DAYS = "Working days are Monday to Friday, and holidays are not taken out."

Span = dict[str, Fraction]


def span(text: str) -> Span | None:
    """A sign holds until the next one, so that -1 hour 30 minutes is 90 minutes back."""
    text = text.lower()
    if re.search(r"\band (?:a|one|three|\d) quarters?\b", text):
        raise ValueError("A quarter may be three months or a fraction. Write 3 months, or 1.25 hours.")
    for pattern, plain in REWRITES.items():
        text = re.sub(pattern, plain, text)
    if not text.strip() or TERM.sub("", text):
        return None
    found: Span = defaultdict(Fraction)
    sign = "+"
    for own_sign, amount, word in TERM.findall(text):
        kind, size = next(unit for pattern, unit in UNITS.items() if re.fullmatch(pattern, word))
        sign = own_sign or sign
        found[kind] += Fraction(sign + amount) * size
    found["seconds"] += (found["days"] - int(found["days"])) * 86400
    found["days"] = Fraction(int(found["days"]))
    if found["months"] % 1 or found["working days"] % 1:
        raise ValueError("Part of a month or of a working day has no fixed length. Give it in days or hours.")
    return found


def moved(start: datetime, by: Span, notes: list[str]) -> datetime:
    """A moment with no zone is a date, whatever the clocks do on it."""
    if not 12 <= start.year * 12 + start.month - 1 + by["months"] < 120_000:
        raise OverflowError
    end = start + relativedelta(months=int(by["months"]))
    if end.day != start.day:
        notes.append(f"That month has no day {start.day}, so its last day is taken.")
    end += timedelta(int(by["days"]))
    if count := int(by["working days"]):
        notes.append(f"{WORKING_DAYS} The first day is not counted.")
        step, (weeks, rest) = 1 if count > 0 else -1, divmod(abs(count) - 1, 5)
        near = (end + timedelta(step * (7 * weeks + days)) for days in range(1, 8))
        end = [day for day in near if day.weekday() < 5][rest]
    if not start.tzinfo:
        return end + timedelta(seconds=float(by["seconds"]))
    end = placed(end, start.tzinfo) if end.date() != start.date() else start
    return (end.astimezone(UTC) + timedelta(seconds=float(by["seconds"]))).astimezone(start.tzinfo)


def working_days(first: date, last: date) -> int:
    """With both ends counted."""
    weeks, rest = divmod((last - first).days + 1, 7)
    return 5 * weeks + sum((first.weekday() + day) % 7 < 5 for day in range(rest))


def in_words(**amounts: float) -> str:
    shown = {unit: n for unit, n in amounts.items() if n} or {[*amounts][-1]: 0}
    return " ".join(f"{n:.15g} {unit[: -1 if abs(n) == 1 else None]}" for unit, n in shown.items())
