"""Dates are read as they are meant, or refused with the cause."""

import json
import random
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import numpy as np
import pytest

from fakes.service import call, say
from glassloop.agent import Agent, Log, Tool
from glassloop.agent.rerun.verify import verify
from glassloop.tools import Dates, date_time

NOW = datetime(2026, 12, 26, 19, 30, tzinfo=UTC).timestamp()
IN_NEW_YORK = Dates("America/New_York", lambda: NOW).date_time
LINES = Path(__file__).with_name("calls.txt").read_text("utf-8").splitlines()[1:]


@pytest.mark.parametrize("line", LINES)
def test_a_call_is_answered_or_refused_with_the_cause(line):
    *arguments, expected = (part.strip() for part in line.split("|"))
    if expected.startswith("!"):
        with pytest.raises(ValueError, match=expected[1:]):
            IN_NEW_YORK(*arguments)
    elif "=" in expected:
        field, value = expected.split("=")
        assert str(IN_NEW_YORK(*arguments)[field]) == value
    else:
        assert expected in IN_NEW_YORK(*arguments)["result"]


def test_working_days_agree_with_numpy():
    chance = random.Random(0)
    for _ in range(200):
        start, count = date(2020, 1, 1) + timedelta(chance.randrange(4000)), chance.randrange(1, 400)
        end = date_time(str(start), plus=f"{count} working days")["iso"]
        assert end == str(np.busday_offset(start, count, roll="backward"))
        assert date_time(str(start), end)["working_days"] == count


def test_the_declaration_is_under_1000_bytes():
    tool = Tool.of(date_time)
    assert len(json.dumps([tool.name, tool.description, tool.parameters])) < 1000


def test_the_worked_example_is_what_the_tool_answers():
    tool = Tool.of(date_time)
    (shown,) = tool.examples[0]["calls"]
    assert tool.describe(date_time(**shown["arguments"]))["brief"] == shown["result"]


@pytest.mark.parametrize(
    ("arguments", "verdict"),
    [
        ({"when": "2027-03-15", "plus": "1 month"}, "holds"),
        ({"when": "2027-03-15 09:00", "zone": "Asia/Kolkata", "to_zone": "UTC"}, "holds"),
        ({}, "skipped"),
        ({"when": "March 15"}, "skipped"),
        ({"when": "2027-03-15 09:00", "to_zone": "UTC"}, "skipped"),
        ({"when": "2027-03-15 09:00 IST"}, "skipped"),
        ({"when": "2027-03-15 09:00 UTC", "to_zone": "Local"}, "skipped"),
    ],
)
async def test_a_result_is_not_faulted_later_and_elsewhere(gemini, arguments, verdict):
    gemini.script(call("date_time", **arguments), say("Done."))
    agent, log = Agent("gemini:gemini-3.5-flash-lite", [Dates("Asia/Kolkata", lambda: NOW).date_time]), Log()
    await agent.ask("When?", log=log)
    tools = {"date_time": Tool.of(Dates("Europe/Dublin", lambda: NOW + 4e7).date_time)}
    (check,) = await verify(log, lambda _events: tools)
    assert check.verdict == verdict
