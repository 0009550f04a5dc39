"""A moment as people write it: a day, a time and a zone, any of which may be left out."""

import re
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from .days import day_named, has_year
from .spans import Span, moved, span
from .zones import elapsed, is_personal, is_zone, name_of, placed, zone_named

REWRITES = {
    r"(?<=\d)t(?=\d\d:)|,|[()]|\b(?:at|on|the|o'clock)\b": " ",
    r"(?<![a-z])([ap])\.m\.?": r"\1m",
    r"\b(?:12 )?(?:noon|midday)\b": "12:00",
    r"\b(?:12 )?midnight\b": "00:00",
    r"(?<![\d.])(\d\d?)\.(\d\d)(?= ?[ap]m)": r"\1:\2",
    r"(?<=\d)(?=z$)|(?<=:\d\d)(?=[+-])|(?<=\.\d{3})(?=[+-])|(?<=\.\d{6})(?=[+-])": " ",
    r" from (?!now$|today$)": " after ",
    r"^(next|last) (week|month|year)$": lambda m: f"{'+' if m[1] == 'next' else '-'}1 {m[2]}",
}
SUMS = (
    r"(?P<start>.+?) (?P<span>(?:[+-]|plus |minus ).+[a-z])",
    r"(?P<span>.+ (?:after|before)) (?P<start>.+)",
)
CLOCK = re.compile(
    r"(?<![\w:./+-])(\d\d?)(?=:| ?[ap]m\b)(?::(\d\d)(?::(\d\d(?:\.\d+)?))?)? ?([ap]m)?(?![\w:])"
)
NEAR = {"today": 0, "tomorrow": 1, "yesterday": -1, "day after tomorrow": 2, "day before yesterday": -2}


@dataclass
class Reader:
    """A day with no time is a datetime with no zone."""

    instant: float
    own: tzinfo
    zone: tzinfo | None = None  # that of the call
    notes: list[str] = field(default_factory=list)
    is_local: bool = False  # whether anything rested on the user's clock or zone

    def now(self, zone: tzinfo | None = None) -> datetime:
        self.is_local = True
        return datetime.fromtimestamp(int(self.instant), zone or self.zone or self.own)

    def place(self) -> tzinfo:
        self.is_local |= not self.zone
        return self.zone or self.own

    def named(self, text: str) -> tzinfo:
        """IST is Dublin's time to somebody in Dublin, so the answer may rest on who asks."""
        self.is_local |= is_personal(text)
        return zone_named(text, self.own)

    def read(self, text: str, after: datetime | None = None) -> datetime:
        text = text.lower()
        if re.fullmatch(r"@?\d{9,10}(?:\.\d+)?|\d{13}", text):
            seconds = int(text) / 1000 if len(text) == 13 and text.isdigit() else float(text.lstrip("@"))
            self.notes.append("The number is read as Unix time.")
            return datetime.fromtimestamp(seconds, self.zone or UTC)
        for pattern, plain in REWRITES.items():
            text = " ".join(re.sub(pattern, plain, text).split())  # type: ignore[call-overload]
        for pattern in SUMS:
            if (parts := re.fullmatch(pattern, text)) and (by := span(parts["span"])):
                return self.later(self.read(parts["start"], after), by)
        text, written = split_zone(text)
        zone = self.named(written) if written else None
        self.zone = self.zone or zone  # a second time with no zone is in that of the first
        if text in ("", "now", "right now", "current time"):
            return self.now(zone)
        clock = CLOCK.search(text)
        rest = " ".join(CLOCK.sub(" ", text, 1).split())
        if by := re.search(r"^in |^[+-]|ago$|from (?:now|today)$", rest) and span(
            rest.replace("today", "now")
        ):
            day = moved(self.now(zone) if by["seconds"] else midnight(self.now(zone)), by, self.notes)
            if day.tzinfo and clock:
                raise ValueError(f"{text} gives two times. Give one in when, and the rest in plus.")
        elif rest in NEAR:
            day = midnight(self.now(zone)) + timedelta(NEAR[rest])
        elif rest:
            today = date.min if has_year(rest) else self.now(zone).date()
            day = midnight(day_named(rest, today, after and after.date(), self.notes))
        else:
            day = midnight(
                after.astimezone(zone or self.place()) if after and after.tzinfo else after or self.now(zone)
            )
        if not clock:
            return day
        moment = placed(day + time_of(clock), zone or self.place(), written)
        if not rest and after and after.tzinfo and elapsed(after, moment) < timedelta(0):
            self.notes.append("The second time has no date and is earlier, so it is taken on the next day.")
            moment = placed(day + timedelta(1) + time_of(clock), zone or self.place(), written)
        self.note_season(moment, written)
        return moment

    def later(self, start: datetime, by: Span) -> datetime:
        return moved(
            placed(start, self.place()) if by["seconds"] and not start.tzinfo else start, by, self.notes
        )

    def note_season(self, moment: datetime, written: str) -> None:
        if re.fullmatch(r"\w{1,2}[SD]T|[CE]ET", written := written.upper()) and moment.tzname() != written:
            self.notes.append(
                f"{written} is taken as the time in {name_of(moment)}, which is {moment.tzname()} that day. "
                "For a fixed offset, write one such as UTC-5."
            )


def split_zone(text: str) -> tuple[str, str]:
    for gap in re.finditer(" (?:in )?", text):
        if is_zone(text[gap.end() :]):
            return text[: gap.start()], text[gap.end() :]
    return text, ""


def midnight(day: date) -> datetime:
    return datetime.combine(day, time())


def time_of(clock: re.Match[str]) -> timedelta:
    hours, minutes, seconds = (float(part or 0) for part in clock.groups()[:3])
    is_valid = 1 <= hours <= 12 if clock[4] else hours + minutes / 60 + seconds / 3600 <= 24
    if not is_valid or minutes > 59 or seconds >= 60:
        raise ValueError(f"There is no such time as {clock[0].strip()}.")
    hours = hours % 12 + 12 * (clock[4] == "pm") if clock[4] else hours
    return timedelta(hours=hours, minutes=minutes, seconds=seconds)
