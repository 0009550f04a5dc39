"""Reading a time zone from its IANA name, a city, a country, an abbreviation or an offset."""

import difflib
import re
from collections import defaultdict
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo

from dateutil import tz

# Names that the IANA tables lack. People write EST all year, so an abbreviation stands for its region.
SHORT_NAMES = {
    "America/New_York": "et est edt eastern nyc",
    "America/Chicago": "ct cst cdt central",
    "America/Denver": "mt mst mdt mountain",
    "America/Los_Angeles": "pt pst pdt pacific california san_francisco seattle",
    "America/Anchorage": "akst akdt alaska",
    "America/Sao_Paulo": "brt",
    "America/Argentina/Buenos_Aires": "buenos_aires",
    "Pacific/Honolulu": "hst hawaii",
    "Pacific/Auckland": "nzst nzdt nzt new_zealand",
    "Europe/London": "bst uk england",
    "Europe/Dublin": "ist",
    "Europe/Berlin": "cet cest central_european germany",
    "Europe/Athens": "eet eest",
    "Europe/Moscow": "msk",
    "Asia/Kolkata": "ist delhi new_delhi mumbai bangalore bengaluru chennai",
    "Asia/Jerusalem": "ist",
    "Asia/Shanghai": "cst beijing china",
    "Asia/Hong_Kong": "hkt",
    "Asia/Singapore": "sgt",
    "Asia/Tokyo": "jst",
    "Asia/Seoul": "kst south_korea",
    "Australia/Sydney": "aest aedt aet",
    "Australia/Perth": "awst",
    "Africa/Johannesburg": "sast",
    "UTC": "z zulu gmt",
}
NAMES_FOR_USERS_ZONE = ("local", "user")
OFFSET = re.compile(r"(?:utc|gmt)? ?(?P<sign>[+-])(?P<hours>[01]?\d)(?::?(?P<minutes>[0-5]\d))?")
MAX_ZONES_SUGGESTED = 6


def parse_zone(text: str, users: tzinfo) -> tzinfo:
    """A name with several meanings, such as IST, is refused unless one of them is the user's own zone."""
    if match := OFFSET.fullmatch(text.lower()):
        offset = timedelta(hours=int(match["hours"]), minutes=int(match["minutes"] or 0))
        return timezone(offset if match["sign"] == "+" else -offset)
    name = normalise_name(text)
    zones = sorted(zones_by_name().get(name, ()))
    if name in NAMES_FOR_USERS_ZONE or (len(zones) > 1 and str(users) in zones):
        return users
    if len(zones) > 1:
        choices = " or ".join(zones[:MAX_ZONES_SUGGESTED])
        raise ValueError(f"{text} is ambiguous. Write a zone such as {choices}.")
    if not zones:
        similar = difflib.get_close_matches(name, zones_by_name(), n=1, cutoff=0.8)
        example = min(zones_by_name()[similar[0]]) if similar else "Europe/Paris"
        raise ValueError(f"{text} is not a known zone. Write one such as {example} or UTC+2.")
    return ZoneInfo(zones[0])


def is_zone(text: str) -> bool:
    return bool(OFFSET.fullmatch(text.lower())) or normalise_name(text) in zones_by_name()


def meaning_depends_on_user(text: str) -> bool:
    name = normalise_name(text)
    return name in NAMES_FOR_USERS_ZONE or len(zones_by_name().get(name, ())) > 1


def users_zone(iana_name: str) -> tzinfo:
    """The zone of that name or, if there is none, this machine's."""
    if iana_name in zones_by_name().get(iana_name.lower(), ()):
        return ZoneInfo(iana_name)
    return tz.tzlocal()


def normalise_name(text: str) -> str:
    """For example, "New York time" becomes "new_york", and "(Pacific Standard Time)" becomes "pacific"."""
    name = re.sub(r"(?: standard| daylight| summer)? time$", "", text.lower().strip("() "))
    return name.replace(" ", "_")


@cache
def zones_by_name() -> dict[str, set[str]]:
    """The IANA zones that each normalised name may mean."""
    zones: defaultdict[str, set[str]] = defaultdict(set)
    for [zone] in read_iana_table("zones"):
        zones[zone.lower()].add(zone)
    countries = {row[0]: row[1] for row in read_iana_table("zoneinfo/iso3166.tab")}
    for country_code, _, zone, *_ in read_iana_table("zoneinfo/zone.tab"):
        city = zone.partition("/")[2]
        for name in (countries[country_code], city):
            zones[name.lower().replace(" ", "_")].add(zone)

    short_names: defaultdict[str, set[str]] = defaultdict(set)
    for zone, names in SHORT_NAMES.items():
        for name in names.split():
            short_names[name].add(zone)
    zones["georgia"].add("America/New_York")  # a country, and also a state
    return dict(zones | short_names)


def read_iana_table(name: str) -> list[list[str]]:
    text = files("tzdata").joinpath(name).read_text("utf-8")
    return [line.split("\t") for line in text.splitlines() if not line.startswith("#")]


def localise(wall_time: datetime, zone: tzinfo, zone_text: str = "") -> datetime:
    """The moment when a zone's clocks show a time. If they show it twice, EDT or EST can say which."""
    first = wall_time.replace(tzinfo=zone, fold=0)
    second = wall_time.replace(tzinfo=zone, fold=1)
    when = f"{wall_time:%H:%M} on {wall_time.date()}"
    if not tz.datetime_exists(first):
        raise ValueError(f"There is no {when} in {zone_name(first)}: the clocks go forward and skip it.")
    if first.utcoffset() == second.utcoffset():
        return first
    named = [moment for moment in (first, second) if moment.tzname() == zone_text.upper()]
    if len(named) == 1:
        return named[0]
    raise ValueError(
        f"{when} comes twice in {zone_name(first)}, as the clocks go back. Write "
        f"{wall_time:%H:%M} {format_offset(first)} for the first, or {format_offset(second)} for the second."
    )


def zone_name(moment: datetime) -> str:
    """The IANA name if the zone has one, and otherwise a name such as UTC+02:00."""
    return str(getattr(moment.tzinfo, "key", moment.tzname()))


def format_offset(moment: datetime) -> str:
    """Such as UTC+05:30."""
    return "UTC" + re.sub(r"(?<=\d\d)(\d\d)", r":\1", f"{moment:%z}")


def elapsed(start: datetime, end: datetime) -> timedelta:
    """The time that really passes. Within one zone, `end - start` would ignore a change of the clocks."""
    return end.astimezone(UTC) - start.astimezone(UTC)
