"""Reading a moment as people write it: a day, a time and a zone, any of which may be left out.

A moment is a `datetime`. One that has a zone is a time. One that has no zone is a day with no time.
"""

import re
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from .days import has_year, parse_day
from .spans import TimeSpan, add_span, parse_span
from .zones import elapsed, is_zone, localise, meaning_depends_on_user, parse_zone, zone_name

# Patterns and their replacements, applied in order, which bring many spellings to a few.
REWRITES = {
    r"(?<=\d)t(?=\d\d:)|,|[()]|\b(?:at|on|the|o'clock)\b": " ",  # ISO's T, punctuation and filler words
    r"(?<![a-z])([ap])\.m\.?": r"\1m",
    r"\b(?:12 )?(?:noon|midday)\b": "12:00",
    r"\b(?:12 )?midnight\b": "00:00",
    r"(?<![\d.])(\d\d?)\.(\d\d)(?= ?[ap]m)": r"\1:\2",  # 3.30pm
    r"(?<=\d)(?=z$)|(?<=:\d\d)(?=[+-])|(?<=\.\d{3})(?=[+-])|(?<=\.\d{6})(?=[+-])": " ",  # before an offset
    r" from (?!now$|today$)": " after ",
    r"^next (week|month|year)$": r"+1 \1",
    r"^last (week|month|year)$": r"-1 \1",
}
# Such as "1 march plus 2 weeks", and "2 weeks after 1 march".
MOMENT_WITH_SPAN = (
    r"(?P<start>.+?) (?P<span>(?:[+-]|plus |minus ).+[a-z])",
    r"(?P<span>.+ (?:after|before)) (?P<start>.+)",
)
TIME_OF_DAY = re.compile(
    r"""(?<![\w:./+-])
    (?P<hours>\d\d?) (?= : | \ ?[ap]m\b)  # a number is an hour only before a colon, am or pm
    (?: :(?P<minutes>\d\d) (?: :(?P<seconds>\d\d(?:\.\d+)?) )? )?
    \ ? (?P<half>[ap]m)?
    (?![\w:])""",
    re.VERBOSE,
)
FROM_NOW = re.compile(r"^in |^[+-]|ago$|from (?:now|today)$")
UNIX_SECONDS = re.compile(r"@?\d{9,10}(?:\.\d+)?")
UNIX_MILLISECONDS = re.compile(r"\d{13}")
SEASONAL_ABBREVIATION = re.compile(r"\w{1,2}[SD]T|[CE]ET")  # such as EST, EDT or CET
NOW = ("", "now", "right now", "current time")
DAYS_FROM_TODAY = {
    "today": 0,
    "tomorrow": 1,
    "yesterday": -1,
    "day after tomorrow": 2,
    "day before yesterday": -2,
}


@dataclass
class MomentReader:
    """Reads the moments of one call, and collects notes on what it had to assume."""

    timestamp: float  # the time now
    users_zone: tzinfo
    zone: tzinfo | None = None  # the call's zone argument, or else the first zone that a moment names
    notes: list[str] = field(default_factory=list)
    depends_on_user: bool = False  # whether the time now or the user's zone has been used

    def read(self, text: str, after: datetime | None = None) -> datetime:
        """`after` is the start of an interval. It fills in what the end of the interval leaves out."""
        text = text.lower()
        if (seconds := parse_unix_time(text)) is not None:
            self.notes.append("The number is read as Unix time.")
            return datetime.fromtimestamp(seconds, self.zone or UTC)
        for pattern, replacement in REWRITES.items():
            text = " ".join(re.sub(pattern, replacement, text).split())
        for pattern in MOMENT_WITH_SPAN:
            match = re.fullmatch(pattern, text)
            if match and (span := parse_span(match["span"])):
                return self.add(self.read(match["start"], after), span)

        text, zone_text = split_zone(text)
        zone = self.read_zone(zone_text) if zone_text else None
        self.zone = self.zone or zone
        if text in NOW:
            return self.now(zone)
        clock = TIME_OF_DAY.search(text)
        day_text = " ".join(TIME_OF_DAY.sub(" ", text, count=1).split())
        day = self.read_day(day_text, zone, after)
        if not clock:
            return day
        if day.tzinfo:  # as in "in 2 hours at 5pm"
            raise ValueError(f"{text} gives two times. Give one in when, and the rest in plus.")

        wall_time = day + parse_time_of_day(clock)
        zone = zone or self.default_zone()
        moment = localise(wall_time, zone, zone_text)
        if not day_text and after and after.tzinfo and elapsed(after, moment) < timedelta(0):
            self.notes.append("The second time has no date and is earlier, so it is taken on the next day.")
            moment = localise(wall_time + timedelta(days=1), zone, zone_text)
        self.note_wrong_season(moment, zone_text)
        return moment

    def read_day(self, text: str, zone: tzinfo | None, after: datetime | None) -> datetime:
        """The day that a text names. Only a text such as "in 2 hours" gives a time as well."""
        if FROM_NOW.search(text) and (span := parse_span(text.replace("today", "now"))):
            now = self.now(zone)
            return add_span(now if span.seconds else date_only(now), span, self.notes)
        if text in DAYS_FROM_TODAY:
            return date_only(self.now(zone)) + timedelta(days=DAYS_FROM_TODAY[text])
        if text:
            # A date with a year needs no "today", and asking for it would set `depends_on_user`.
            today = date.min if has_year(text) else self.now(zone).date()
            return date_only(parse_day(text, today, after.date() if after else None, self.notes))
        if not after:
            return date_only(self.now(zone))
        if after.tzinfo:
            return date_only(after.astimezone(zone or self.default_zone()))
        return date_only(after)

    def read_zone(self, text: str) -> tzinfo:
        if meaning_depends_on_user(text):
            self.depends_on_user = True
        return parse_zone(text, self.users_zone)

    def now(self, zone: tzinfo | None = None) -> datetime:
        self.depends_on_user = True
        return datetime.fromtimestamp(int(self.timestamp), zone or self.zone or self.users_zone)

    def default_zone(self) -> tzinfo:
        """The zone of a time that names none."""
        if self.zone:
            return self.zone
        self.depends_on_user = True
        return self.users_zone

    def add(self, start: datetime, span: TimeSpan) -> datetime:
        if span.seconds and not start.tzinfo:  # hours are added to a day's midnight
            start = localise(start, self.default_zone())
        return add_span(start, span, self.notes)

    def note_wrong_season(self, moment: datetime, zone_text: str) -> None:
        """People write EST in summer too. It is read as New York's time, and a note says so."""
        written = zone_text.upper()
        if SEASONAL_ABBREVIATION.fullmatch(written) and moment.tzname() != written:
            self.notes.append(
                f"{written} is taken as the time in {zone_name(moment)}, "
                f"which is {moment.tzname()} that day. For a fixed offset, write one such as UTC-5."
            )


def split_zone(text: str) -> tuple[str, str]:
    """A text without the zone at its end, and that zone."""
    for gap in re.finditer(" (?:in )?", text):
        if is_zone(text[gap.end() :]):
            return text[: gap.start()], text[gap.end() :]
    return text, ""


def date_only(day: date) -> datetime:
    """A moment with no time and no zone."""
    return datetime.combine(day, time())


def parse_unix_time(text: str) -> float | None:
    if UNIX_MILLISECONDS.fullmatch(text):
        return int(text) / 1000
    if UNIX_SECONDS.fullmatch(text):
        return float(text.removeprefix("@"))
    return None


def parse_time_of_day(clock: re.Match[str]) -> timedelta:
    """The time since midnight, from a match of `TIME_OF_DAY`."""
    hours = int(clock["hours"])
    minutes = int(clock["minutes"] or 0)
    seconds = float(clock["seconds"] or 0)
    is_valid = minutes < 60 and seconds < 60
    if clock["half"]:
        is_valid = is_valid and 1 <= hours <= 12
        hours %= 12
    if clock["half"] == "pm":
        hours += 12
    since_midnight = timedelta(hours=hours, minutes=minutes, seconds=seconds)
    if not is_valid or since_midnight > timedelta(hours=24):
        raise ValueError(f"There is no such time as {clock[0].strip()}.")
    return since_midnight
