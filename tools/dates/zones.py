"""A time zone by its IANA name, a city, a country, an abbreviation or an offset."""

import difflib
import re
from collections import defaultdict
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo

from dateutil import tz

# People write EST all year, so an abbreviation stands for its region.
SHORT = {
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
OWN = ("local", "user")
OFFSET = r"(?:utc|gmt)? ?([+-])([01]?\d)(?::?([0-5]\d))?"


@cache
def names() -> dict[str, set[str]]:
    """The zones that each name may mean."""

    def lines(name: str) -> list[list[str]]:
        text = files("tzdata").joinpath(name).read_text("utf-8")
        return [line.split("\t") for line in text.splitlines() if not line.startswith("#")]

    countries = {row[0]: row[1] for row in lines("zoneinfo/iso3166.tab")}
    found = defaultdict(set, {zone.lower(): {zone} for (zone,) in lines("zones")})
    for code, _, zone, *_ in lines("zoneinfo/zone.tab"):
        for name in (countries[code], zone.partition("/")[2]):
            found[name.lower().replace(" ", "_")].add(zone)
    short = defaultdict(set)
    for zone, words in SHORT.items():
        for word in words.split():
            short[word].add(zone)
    return found | short | {"georgia": {"Asia/Tbilisi", "America/New_York"}}


def key(text: str) -> str:
    return re.sub(r"(?: standard| daylight| summer)? time$", "", text.lower().strip("() ")).replace(" ", "_")


def is_zone(text: str) -> bool:
    return bool(re.fullmatch(OFFSET, text.lower())) or key(text) in names()


def is_personal(text: str) -> bool:
    return key(text) in OWN or len(names().get(key(text), ())) > 1


def users_zone(name: str) -> tzinfo:
    return ZoneInfo(name) if name in names().get(name.lower(), ()) else tz.tzlocal()


def zone_named(text: str, own: tzinfo) -> tzinfo:
    if offset := re.fullmatch(OFFSET, text.lower()):
        size = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(size if offset[1] == "+" else -size)
    zones = sorted(names().get(key(text), ()))
    if key(text) in OWN or (len(zones) > 1 and str(own) in zones):
        return own
    if len(zones) > 1:
        raise ValueError(f"{text} is ambiguous. Write a zone such as {' or '.join(zones[:6])}.")
    if not zones:
        near = [min(names()[name]) for name in difflib.get_close_matches(key(text), names(), 1, 0.8)]
        raise ValueError(
            f"{text} is not a known zone. Write one such as {[*near, 'Europe/Paris'][0]} or UTC+2."
        )
    return ZoneInfo(zones[0])


def placed(wall: datetime, zone: tzinfo, written: str = "") -> datetime:
    """A time on a zone's clocks, which may skip it or show it twice. EDT or EST says which of the two."""
    first, second = (wall.replace(tzinfo=zone, fold=fold) for fold in (0, 1))
    stated = f"{wall:%H:%M} on {wall.date()}"
    if not tz.datetime_exists(first):
        raise ValueError(f"There is no {stated} in {name_of(first)}: the clocks go forward and skip it.")
    if first.utcoffset() == second.utcoffset():
        return first
    if len(meant := [each for each in (first, second) if each.tzname() == written.upper()]) == 1:
        return meant[0]
    raise ValueError(
        f"{stated} comes twice in {name_of(first)}, as the clocks go back. "
        f"Write {wall:%H:%M} {offset_of(first)} for the first, or {offset_of(second)} for the second."
    )


def name_of(moment: datetime) -> str:
    return str(getattr(moment.tzinfo, "key", moment.tzname()))


def offset_of(moment: datetime) -> str:
    return "UTC" + re.sub(r"(?<=\d\d)(\d\d)", r":\1", f"{moment:%z}")


def elapsed(start: datetime, end: datetime) -> timedelta:
    """Within one zone, Python subtracts what the clocks show."""
    return end.astimezone(UTC) - start.astimezone(UTC)
