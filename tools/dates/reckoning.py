"""From a call's arguments to its result."""

from datetime import datetime, timedelta
from typing import Any

from dateutil.relativedelta import relativedelta

from .days import WEEKDAYS
from .moments import CLOCK, Reader, midnight, split_zone
from .spans import WORKING_DAYS, in_words, span, working_days
from .zones import elapsed, name_of, offset_of, users_zone


def reckon(
    instant: float, home: str, when: str, until: str, plus: str, zone: str, to_zone: str
) -> dict[str, Any]:
    own = users_zone(home)
    reader = Reader(instant, own)
    reader.zone = reader.named(zone) if zone else None
    start = reader.read(when)
    reader.note_season(start, zone if start.tzinfo is reader.zone is not None else "")
    start = start.astimezone(reader.zone) if reader.zone and start.tzinfo else start
    read_as = stated(start)
    if plus:
        if not (by := span(plus)):
            raise ValueError(
                f"{plus} is not a length of time. Write it like 2 months, -3 days or 90 minutes."
            )
        if not (when or by["seconds"] or to_zone):
            start = midnight(start)
        read_as = f"{stated(start)} plus {plus}"
        start = reader.later(start, by)
    if until:
        end = reader.read(until, start)
        if to_zone and CLOCK.search(until.lower()) and not split_zone(until.lower())[1]:
            raise ValueError(f"It is unclear which zone until is in. Write it like {until} {to_zone}.")
        start = start if when or end.tzinfo else midnight(start)
        read_as = f"{read_as if plus else stated(start)} until {stated(end)}"
        found = difference(start, end, reader)
    elif to_zone:
        if not start.tzinfo:
            raise ValueError(
                "A day cannot be converted without a time. Give one, or leave when empty for now."
            )
        there = start.astimezone(reader.named(to_zone))
        reader.note_season(there, to_zone)
        ahead = (there.replace(tzinfo=None) - start.replace(tzinfo=None)) / timedelta(hours=1)
        found, read_as = facts(there) | {"hours_ahead": trimmed(ahead)}, f"{read_as} in {name_of(there)}"
    else:
        found = facts(start)
    # With this key, nobody expects the same result of the same call later, or elsewhere.
    now = {"now": stated(reader.now(own))} if reader.is_local else {}
    return found | {"read_as": read_as, "note": " ".join(dict.fromkeys(reader.notes))} | now


def stated(moment: datetime) -> str:
    day = f"{WEEKDAYS[moment.weekday()]} {moment.date()}"
    if not moment.tzinfo:
        return day
    zone = dict.fromkeys(
        [name_of(moment), *[f"({offset_of(moment)})"] * (not name_of(moment).startswith("UTC"))]
    )
    return f"{day} {moment.time().isoformat('auto' if moment.second else 'minutes')} {' '.join(zone)}"


def facts(moment: datetime) -> dict[str, Any]:
    found = {
        "result": stated(moment),
        "iso": moment.isoformat() if moment.tzinfo else moment.date().isoformat(),
        "weekday": WEEKDAYS[moment.weekday()],
        "iso_week": moment.isocalendar().week,
        "day_of_year": moment.timetuple().tm_yday,
    }
    return found | ({"unix_time": trimmed(moment.timestamp())} if moment.tzinfo else {})


def difference(start: datetime, end: datetime, reader: Reader) -> dict[str, Any]:
    zone = start.tzinfo or end.tzinfo
    timed = [each.astimezone(zone) if each.tzinfo else each.replace(tzinfo=zone) for each in (start, end)]
    first, last = sorted(each.date() for each in timed)
    days, gap = (last - first).days, relativedelta(last, first)
    is_back = elapsed(*timed) < timedelta(0) if zone else end < start
    calendar = in_words(years=gap.years, months=gap.months, days=gap.days)
    found: dict[str, Any] = {
        "result": in_words(days=days) + f" ({calendar})" * (gap.days != days),
        "days": -days if is_back else days,
    }
    if days:
        both = working_days(first, last)
        found |= {"weeks": in_words(weeks=days // 7, days=days % 7)}
        found |= {"working_days": both - (first.weekday() < 5), "working_days_with_both_ends": both}
        reader.notes.append(f"Days count the last day but not the first. {WORKING_DAYS}")
    if zone:
        length = abs(elapsed(*timed))
        hours, rest = divmod(length.seconds, 3600)
        exact = in_words(days=length.days, hours=hours, minutes=rest // 60, seconds=rest % 60)
        found["result" if start.tzinfo and end.tzinfo else "elapsed"] = exact
        found |= {unit: trimmed(length / timedelta(**{unit: 1})) for unit in ("hours", "minutes", "seconds")}
        if timed[0].utcoffset() != timed[1].utcoffset():
            reader.notes.append("The clocks change between the two, and this is the time that really passes.")
    return found | {"result": found["result"] + " earlier" * is_back}


def trimmed(number: float) -> float:
    return round(number, 6) if number % 1 else int(number)
