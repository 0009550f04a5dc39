"""Working out the result of a `date_time` call from its arguments."""

from datetime import datetime, timedelta, tzinfo
from typing import Any, NamedTuple

from dateutil.relativedelta import relativedelta

from .days import WEEKDAY_NAMES
from .moments import TIME_OF_DAY, MomentReader, date_only, split_zone
from .spans import WORKING_DAYS_NOTE, count_working_days, format_span, is_working_day, parse_span
from .zones import elapsed, format_offset, users_zone, zone_name

Answer = dict[str, Any]


class DateQuestion(NamedTuple):
    """The arguments of `date_time`."""

    when: str
    until: str
    plus: str
    zone: str
    to_zone: str


def calculate(question: DateQuestion, timestamp: float, users_zone_name: str) -> Answer:
    """`timestamp` is the time now."""
    reader = MomentReader(timestamp, users_zone(users_zone_name))
    start = read_start(question, reader)
    read_as = format_moment(start)

    if question.plus:
        span = parse_span(question.plus)
        if not span:
            advice = "Write it like 2 months, -3 days or 90 minutes."
            raise ValueError(f"{question.plus} is not a length of time. {advice}")
        if not question.when and not span.seconds and not question.to_zone:
            start = date_only(start)  # "in 3 days" asks for a day, and not for this time on that day
        read_as = f"{format_moment(start)} plus {question.plus}"
        start = reader.add(start, span)

    if question.until:
        end = read_end(question, start, reader)
        if not question.when and not end.tzinfo:
            start = date_only(start)  # "until Christmas" counts whole days from today
        if not question.plus:
            read_as = format_moment(start)
        read_as += f" until {format_moment(end)}"
        answer = describe_difference(start, end, reader.notes)
    elif question.to_zone:
        converted = convert(start, question.to_zone, reader)
        read_as += f" in {zone_name(converted)}"
        ahead = converted.replace(tzinfo=None) - start.replace(tzinfo=None)
        answer = describe_moment(converted)
        answer["hours_ahead"] = tidy_number(ahead / timedelta(hours=1))
    else:
        answer = describe_moment(start)

    answer["read_as"] = read_as
    answer["note"] = " ".join(dict.fromkeys(reader.notes))
    if reader.depends_on_user:
        answer["now"] = format_moment(reader.now(reader.users_zone))
    return answer


def read_start(question: DateQuestion, reader: MomentReader) -> datetime:
    if question.zone:
        reader.zone = reader.read_zone(question.zone)
    start = reader.read(question.when)
    if not reader.zone or not start.tzinfo:
        return start
    if start.tzinfo is reader.zone:
        reader.note_wrong_season(start, question.zone)
    return start.astimezone(reader.zone)


def read_end(question: DateQuestion, start: datetime, reader: MomentReader) -> datetime:
    end = reader.read(question.until, after=start)
    _, own_zone = split_zone(question.until.lower())
    has_time = TIME_OF_DAY.search(question.until.lower())
    if question.to_zone and has_time and not own_zone:
        raise ValueError(
            f"It is unclear which zone until is in. Write it like {question.until} {question.to_zone}."
        )
    return end


def convert(moment: datetime, to_zone: str, reader: MomentReader) -> datetime:
    if not moment.tzinfo:
        raise ValueError("A day cannot be converted without a time. Give one, or leave when empty for now.")
    converted = moment.astimezone(reader.read_zone(to_zone))
    reader.note_wrong_season(converted, to_zone)
    return converted


def format_moment(moment: datetime) -> str:
    """Such as "Monday 2027-03-15", or "Monday 2027-03-15 09:00 Asia/Tokyo (UTC+09:00)"."""
    day = f"{WEEKDAY_NAMES[moment.weekday()]} {moment.date()}"
    if not moment.tzinfo:
        return day
    time = moment.time().isoformat("auto" if moment.second else "minutes")
    zone = zone_name(moment)
    if not zone.startswith("UTC"):
        zone += f" ({format_offset(moment)})"
    return f"{day} {time} {zone}"


def describe_moment(moment: datetime) -> Answer:
    answer = {
        "result": format_moment(moment),
        "iso": moment.isoformat() if moment.tzinfo else moment.date().isoformat(),
        "weekday": WEEKDAY_NAMES[moment.weekday()],
        "iso_week": moment.isocalendar().week,
        "day_of_year": moment.timetuple().tm_yday,
    }
    if moment.tzinfo:
        answer["unix_time"] = tidy_number(moment.timestamp())
    return answer


def describe_difference(start: datetime, end: datetime, notes: list[str]) -> Answer:
    """The days between two moments and, if either has a time, the time that passes."""
    both_have_times = bool(start.tzinfo and end.tzinfo)
    zone = start.tzinfo or end.tzinfo
    if zone:
        start, end = in_zone(start, zone), in_zone(end, zone)
        is_backwards = elapsed(start, end) < timedelta(0)
    else:
        is_backwards = end < start

    first, last = sorted([start.date(), end.date()])
    days = (last - first).days
    answer: Answer = {"result": format_span(days=days), "days": -days if is_backwards else days}
    by_calendar = relativedelta(last, first)
    if by_calendar.days != days:
        in_months = format_span(years=by_calendar.years, months=by_calendar.months, days=by_calendar.days)
        answer["result"] += f" ({in_months})"
    if days:
        with_both_ends = count_working_days(first, last)
        answer["weeks"] = format_span(weeks=days // 7, days=days % 7)
        answer["working_days"] = with_both_ends - 1 if is_working_day(first) else with_both_ends
        answer["working_days_with_both_ends"] = with_both_ends
        notes.append(f"Days count the last day but not the first. {WORKING_DAYS_NOTE}")

    if zone:
        length = abs(elapsed(start, end))
        hours, seconds = divmod(length.seconds, 3600)
        exact = format_span(days=length.days, hours=hours, minutes=seconds // 60, seconds=seconds % 60)
        answer["result" if both_have_times else "elapsed"] = exact
        answer["hours"] = tidy_number(length / timedelta(hours=1))
        answer["minutes"] = tidy_number(length / timedelta(minutes=1))
        answer["seconds"] = tidy_number(length / timedelta(seconds=1))
        if start.utcoffset() != end.utcoffset():
            notes.append("The clocks change between the two, and this is the time that really passes.")
    if is_backwards:
        answer["result"] += " earlier"
    return answer


def in_zone(moment: datetime, zone: tzinfo) -> datetime:
    """A day with no time becomes midnight in the zone."""
    return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)


def tidy_number(number: float) -> float:
    return int(number) if number.is_integer() else round(number, 6)
