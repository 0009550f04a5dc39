"""Quantities are read as they are meant, or refused with the cause."""

from pathlib import Path

import pytest

from glassloop.tools.maths import math_solver
from glassloop.tools.maths.units.conversion import convert
from glassloop.tools.maths.units.names import DEFINITIONS, SPELLINGS, get_registry
from glassloop.tools.workers import Refusal

LINES = Path(__file__).with_name("quantities.txt").read_text("utf-8").splitlines()[1:]
CALLS = dict(line.split(" | ") for line in LINES)


@pytest.mark.parametrize("expression", [call for call in CALLS if CALLS[call] != "refuse"])
def test_a_quantity_has_its_value_and_is_verified(expression):
    answer = convert(expression)
    if answer["decimal"] is None:
        assert answer["result"].startswith(CALLS[expression])
    else:
        assert float(answer["decimal"]) == pytest.approx(float(CALLS[expression]), rel=2e-5, abs=0)
    assert answer["check"] == "verified"


@pytest.mark.parametrize("expression", [call for call in CALLS if CALLS[call] == "refuse"])
def test_what_could_be_misread_is_refused(expression):
    with pytest.raises(Refusal):
        convert(expression)


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("5 kg + 3 m", "mass and length cannot be added"),
        ("2 cups to grams", "density"),
        ("$100 to €", "search the web"),
        ("50 SEK to NOK", "search the web"),
        ("5 metters to feet", "Did you mean meter"),
        ("m*g*h", "m has no value"),
    ],
)
def test_a_refusal_names_the_cause(expression, cause):
    with pytest.raises(ValueError, match=cause):
        math_solver("units", expression)


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        ("30 mpg to L/100km", "US ones"),
        ("2 tons to kg", "2,000 lb"),
        ("30 °C - 20 °C to °F", "a difference in"),
    ],
)
def test_a_convention_is_stated(expression, words):
    assert words in math_solver("units", expression)["note"]


def test_the_unit_may_come_as_the_variable():
    assert math_solver("units", "26.2 miles", "km")["result"] == "42.1648128 km"


def test_a_unit_with_one_definition_is_unverified():
    answer = convert("20 dBm to mW")
    assert (answer["result"], answer["check"]) == ("100 mW", "unverified")


def test_a_wrong_definition_is_refuted(monkeypatch):
    monkeypatch.setitem(DEFINITIONS, "stone", "12*pound")
    assert convert("1 stone to kg")["check"] == "refuted"


def test_every_second_definition_agrees_with_pint():
    for name in DEFINITIONS:
        base = f"{get_registry().Quantity(1, name).to_root_units().units:C}".replace(
            "dimensionless", "percent"
        )
        assert convert(f"{name} to {base}")["check"] == "verified", name


def test_every_spelling_names_a_unit():
    assert [
        name for names in SPELLINGS.values() for name in names.split() if name not in get_registry()
    ] == []


def test_a_decade_is_ten_years_and_not_a_ratio():
    assert convert("2 decades to years")["result"] == "20 years"
