"""From a typed function to a schema, and from whatever the function does to a result."""

import asyncio
import functools
import json
import sys
import threading
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, Field

from fakes.service import call, say, together
from fakes.tools import add, of_type, statuses
from glassloop.agent import Agent, Limits, Log, Tool


class Place(BaseModel):
    city: str


def forecast(
    place: Place, unit: Literal["C", "F"] = "C", days: Annotated[int, Field(ge=1, le=7)] = 1, schema: str = ""
) -> str:
    """Forecast the weather.

    Use it for the coming week only.

    Args:
        place: Where, as
            a city.
        unit: The scale.
    """
    return f"{place.city} {unit} {days} {schema}".strip()


async def test_the_declaration_comes_from_the_hints_and_the_docstring(ask, gemini):
    await ask(say("Hello."), tools=[forecast])
    (declared,) = gemini.requests[0]["tools"][0]["functionDeclarations"]
    schema = declared["parametersJsonSchema"]
    assert declared["description"] == "Forecast the weather.\n\nUse it for the coming week only."
    assert list(schema["properties"]) == ["reasoning", "place", "unit", "days", "schema"]
    assert schema["required"] == ["reasoning", "place"]
    assert schema["properties"]["place"]["description"] == "Where, as a city."
    assert schema["properties"]["unit"]["enum"] == ["C", "F"]
    assert schema["properties"]["days"] == {"type": "integer", "default": 1, "minimum": 1, "maximum": 7}


async def test_the_validator_agrees_with_the_declaration(ask, gemini):
    pune = {"city": "Pune"}
    turn = together(
        call("forecast", place=pune, unit=None, schema="v2"),
        call("forecast", place=pune, unit="K"),
        call("forecast", place=pune, days=8),
    )
    await ask(turn, say("Warm."), tools=[forecast])
    good, wrong_unit, too_far = gemini.results()
    assert good == "Pune C 1 v2"
    assert "'C' or 'F'" in wrong_unit and "less than or equal to 7" in too_far


async def test_methods_and_decorated_functions_are_tools_too(ask, gemini):
    class Counter:
        def bump(self, by: int) -> int:
            return by + 1

    @functools.cache
    def square(n: int) -> int:
        return n * n

    await ask(together(call("bump", by=1), call("square", n=3)), say("Done."), tools=[Counter().bump, square])
    assert gemini.results() == ["2", "9"]


def größe() -> int:
    return 1


@pytest.mark.parametrize("function", [lambda: 1, größe, functools.partial(add, 1)])
def test_a_function_whose_name_vendors_refuse_is_refused_at_once(function):
    with pytest.raises(ValueError, match="cannot be a tool"):
        Tool.of(function)


def test_gating_a_tool_that_does_not_exist_is_refused(gemini):
    with pytest.raises(ValueError, match="no tool named ad to gate"):
        Agent(gemini.spec, [add], gated=["ad"])


@pytest.mark.parametrize("blocking", [True, False])
@pytest.mark.parametrize(
    ("error", "told"),
    [
        (ValueError("Give a city."), "Give a city."),
        (KeyError("city"), "KeyError: 'city'"),
        (SystemExit(3), "SystemExit: 3"),
        (TimeoutError("upstream"), "TimeoutError: upstream"),
        (asyncio.CancelledError("inner task"), "CancelledError: inner task"),
    ],
)
async def test_a_tool_that_raises_gives_an_error_result(ask, gemini, error, told, blocking):
    def fail():
        raise error

    async def fail_later():
        raise error

    tool = Tool.of(fail if blocking else fail_later, name="fail")
    run = await ask(together(call("fail"), call("add", a=1, b=1)), say("Sorry."), tools=[tool, add])
    assert (run.reason, gemini.results()) == ("answered", [told, "2"])


async def test_an_exhausted_iterator_in_a_blocking_tool_does_not_hang_the_run(ask, gemini):
    def first() -> int:
        return next(iter([]))

    await ask(call("first"), say("None."), tools=[first])
    assert "StopIteration" in gemini.results()[0]


async def test_blocking_and_async_tools_are_both_held_to_the_time_limit(ask, gemini):
    release = threading.Event()

    def block() -> None:
        release.wait(30)

    async def wait() -> None:
        await asyncio.sleep(30)

    turn = together(call("block"), call("wait"))
    run = await ask(turn, say("Too slow."), tools=[block, wait], limits=Limits(tool_seconds=0.05))
    release.set()
    assert (run.reason, statuses(run.log)) == ("answered", ["error", "error"])
    assert all("timed out after 0.05 seconds" in result for result in gemini.results())


@dataclass
class Point:
    x: int


class Opaque:
    def __str__(self):
        raise RuntimeError

    __repr__ = __str__


def circular():
    items = []
    items.append(items)
    return items


def nested(depth):
    return functools.reduce(lambda inner, _: [inner], range(depth), [])


RESULTS = {
    "nothing": (None, "null"),
    "empty": ("", ""),
    "binary": (b"\x89PNG\x00\xff", "[6 bytes of binary data]"),
    "binary inside": ({"png": b"\x89PNG"}, '{"png": "iVBORw=="}'),
    "not a number": ([float("nan"), float("inf")], '["NaN", "Infinity"]'),
    "set": ({7}, "[7]"),
    "dataclass": (Point(1), '{"x": 1}'),
    "date and decimal": ((date(2026, 1, 2), Decimal("1.10")), '["2026-01-02", "1.10"]'),
    "odd keys": ({1: "a", (2, 3): "b"}, '{"1": "a", "2,3": "b"}'),
    "any object": (sys.stdin.__class__, str(sys.stdin.__class__)),
    "circular": (circular(), "[[...]]"),
    "deep": (nested(230), "[" * 231 + "]" * 231),
    "opaque": (Opaque(), "[a value of type Opaque that cannot be written down]"),
    "5,001 digits": (10**5000, "1" + "0" * 5000),
    "half a surrogate pair": ("a\ud83db", "a?b"),
    "line breaks": ("a\u2028b\r\nc\x00\x85", "a\u2028b\r\nc\x00\x85"),
}


@pytest.mark.parametrize("kind", RESULTS)
async def test_any_result_can_be_sent_stored_and_read_back(ask, gemini, home, kind):
    value, told = RESULTS[kind]

    def give():
        return value

    run = await ask(call("give"), say("Seen."), tools=[give], folder=home)
    assert (run.reason, gemini.results()) == ("answered", [told])
    assert Log.load(run.log.path).events == run.log.events


@pytest.mark.parametrize("depth", range(192, 202))
async def test_a_result_at_the_edge_of_the_parsers_depth_is_stored(ask, depth):
    def give():
        return {"_display": {"tree": nested(depth)}}

    assert (await ask(call("give"), say("Seen."), tools=[give])).reason == "answered"


async def test_a_huge_result_is_cut_in_the_log_and_paged_for_the_model(ask, gemini):
    def dump() -> str:
        return "x" * 20_000_000

    run = await ask(call("dump"), say("Long."), tools=[dump])
    (result,) = of_type(run.log, "tool_result")
    assert len(result.output) < 1_000_100 and "had 20,000,000 characters" in result.output
    assert len(gemini.results()[0]) < 225_000


async def test_what_is_for_display_never_reaches_the_model(ask, gemini):
    def draw() -> dict:
        return {"points": 3, "_display": {"svg": "<svg/>"}}

    run = await ask(call("draw"), say("Drawn."), tools=[draw])
    assert of_type(run.log, "tool_result")[0].display == {"svg": "<svg/>"}
    assert "svg" not in json.dumps(gemini.requests)


@pytest.mark.parametrize("repeatable", [True, False])
async def test_a_call_that_timed_out_may_have_had_its_effect_unless_it_is_repeatable(ask, gemini, repeatable):
    def pay(stop: threading.Event):
        stop.wait(30)

    tool = Tool.of(pay, repeatable=repeatable)
    await ask(call("pay"), say("Sorry."), tools=[tool], limits=Limits(tool_seconds=0.05))
    assert gemini.offered() == ["pay"] and "stop" not in tool.parameters["properties"]
    assert ("may still have taken effect" in gemini.results()[0]) == (not repeatable)
