"""An odd root of a negative value is real in every operation, and a letter read as a constant is named."""

import pytest

from glassloop.tools.maths import math_solver, plot


@pytest.mark.parametrize(
    ("arguments", "result"),
    [
        (("evaluate", "(-8)^(-1/3)"), "-1/2"),
        (("differentiate", "x^(1/3)", "x", "", "", "-8"), "1/12"),
        (("differentiate", "x^(2/3)", "x", "", "", "-8"), "-1/3"),
        (("integrate", "x^(1/3)", "x", "-8", "0"), "-12"),
        (("integrate", "(x - 1)^(-1/3)", "x", "0", "9"), "9/2"),
        (("limit", "(x^(1/3) + 2)/(x + 8)", "x", "", "", "-8"), "1/12"),
        (("series", "x^(1/3)", "x", "", "", "-8", 2), "-2 + (x + 8)/12"),
        (("sum", "k^(1/3)", "k", "-1", "1"), "0"),
        (("solve", "x^(1/3) = -2"), ["-8"]),
        (("solve", "x^(2/3) = 2"), ["-2*sqrt(2)", "2*sqrt(2)"]),
    ],
    ids=str,
)
def test_an_odd_root_of_a_negative_value_is_real(arguments, result):
    answer = math_solver(*arguments)
    assert (answer["result"], answer["check"]) == (result, "verified")


def test_a_plot_draws_an_odd_root_on_both_sides_of_zero():
    description = plot("x^(1/3)", lower="-8", upper="8")["description"]
    assert "from about -2" in description
    assert "no real value" not in description


def test_a_letter_that_was_read_as_a_constant_is_named():
    assert "imaginary unit" in math_solver("evaluate", "1000*(1 + i)^5")["note"]
    assert "Euler's number" in math_solver("evaluate", "E/c^2")["note"]
    assert math_solver("evaluate", "e^2")["note"] == ""
