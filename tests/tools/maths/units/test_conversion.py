"""Quantities are read as they are meant, or refused with the cause."""

from pathlib import Path

import pytest

from glassloop.tools.maths import math_solver
from glassloop.tools.maths.units.conversion import convert
from glassloop.tools.maths.units.names import DEFINITIONS, SPELLINGS, get_registry
from glassloop.tools.workers import Refusal


def load_cases():
    """Return what quantities.txt expects of each expression: a value, or "refuse"."""
    lines = Path(__file__).with_name("quantities.txt").read_text("utf-8").splitlines()
    return dict(line.split(" | ") for line in lines if not line.startswith("#"))


CASES = load_cases()
ANSWERED = [(expression, value) for expression, value in CASES.items() if value != "refuse"]
REFUSED = [expression for expression, value in CASES.items() if value == "refuse"]


@pytest.mark.parametrize(("expression", "value"), ANSWERED)
def test_a_quantity_has_its_value_and_is_verified(expression, value):
    answer = convert(expression)
    if answer["decimal"] is None:  # a result in several units, such as feet and inches
        assert answer["result"].startswith(value)
    else:
        assert float(answer["decimal"]) == pytest.approx(float(value), rel=2e-5, abs=0)
    assert answer["check"] == "verified"


@pytest.mark.parametrize("expression", REFUSED)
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
        root_units = get_registry().Quantity(1, name).to_root_units().units
        base = f"{root_units:C}".replace("dimensionless", "percent")
        assert convert(f"{name} to {base}")["check"] == "verified", name


def test_every_spelling_names_a_unit():
    for names in SPELLINGS.values():
        for name in names.split():
            assert name in get_registry()


def test_a_decade_is_ten_years_and_not_a_ratio():
    assert convert("2 decades to years")["result"] == "20 years"
