"""A result that is false for some values of its letters says for which values it holds."""

import pytest

from glassloop.tools.maths import math_solver
from glassloop.tools.maths.description import describe


@pytest.mark.parametrize(
    ("arguments", "result", "holds_for"),
    [
        (("integrate", "1/sqrt(a^2 - x^2)", "x"), "asin(x/a)", "a > 0"),
        (("integrate", "x^n", "x"), "x**(n + 1)/(n + 1)", "n != -1"),
        (("integrate", "exp(-a x)", "x", "0", "oo"), "1/a", "a > 0"),
        (("integrate", "exp(-(a + 100) x)", "x", "0", "oo"), "1/(a + 100)", "a > 0"),
        (("integrate", "|x|", "x", "0", "a"), "a**2/2", "a > 0"),
        (("integrate", "1/x^2", "x", "a", "b"), "-1/b + 1/a", "a > 0 and b > 0"),
        (("limit", "atan(a x) + b", "x", "", "", "oo"), "b + pi/2", "a > 0"),
        (("limit", "(a x + 1)/(a x + 2)", "x", "", "", "oo"), "1", "a != 0"),
        (("sum", "|k|", "k", "m", "n"), "-(m + n)*(m - n - 1)/2", "m > 0"),
        (("sum", "x^k", "k", "0", "oo"), "1/(1 - x)", "Abs(x) < 1"),
        (("series", "sqrt(x^2)"), "x", "x > 0"),
        (("solve", "sqrt(x) = a", "x"), ["a**2"], "a > 0"),
        (("evaluate", "laplace(Heaviside(t - a), t, s)"), "exp(-a*s)/s", "a > 0"),
        (("evaluate", "2*integrate(exp(-a x), (x, 0, oo))"), "2/a", "a > 0"),
        # These hold for either sign.
        (("integrate", "sin x", "x", "a", "b"), "cos(a) - cos(b)", None),
        (("limit", "(1 + a/x)^x", "x", "", "", "oo"), "exp(a)", None),
        (("sum", "k", "k", "1", "n"), "n*(n + 1)/2", None),
        (("ode", "y' = k y, y(0) = 1"), "exp(k*x)", None),
        (("evaluate", "fourier_transform(1/(1 + x^2), x, k)"), "pi*exp(-2*pi*Abs(k))", None),
        # These meet the condition of the problem inside them.
        (("evaluate", "integrate(exp(-a x), (x, 0, oo)) at a=2"), "1/2", None),
        (("evaluate", "integrate(|y|, (y, 0, x), (x, 0, 1))"), "1/6", None),
    ],
    ids=str,
)
def test_a_verified_result_is_true_as_stated(arguments, result, holds_for):
    answer = math_solver(*arguments)
    assert (answer["result"], answer.get("holds_for"), answer["check"]) == (result, holds_for, "verified")


@pytest.mark.parametrize(
    "expression",
    [
        "integrate(exp(-a x), (x, 0, oo)) at a=-1",
        "sum(x^k, (k, 0, oo)) at x=2",
        "integrate(sqrt(y), (y, 0, x^2), (x, -1, 1))",
    ],
)
def test_a_formula_is_not_used_outside_its_condition(expression):
    with pytest.raises(ValueError, match="does not hold here"):
        math_solver("evaluate", expression)


def test_the_condition_stands_beside_the_result_wherever_that_is_shown():
    shown = describe(math_solver("limit", "atan(a x)", "x", point="oo"))
    calculation = shown["sources"][0]["calculation"]
    assert shown["brief"] == calculation["result"] == "pi/2 for a > 0"
    assert shown["blocks"][1]["latex"] == calculation["latex"] == r"\frac{\pi}{2}\quad\text{for } a > 0"


def test_a_solution_of_an_ode_is_not_followed_through_a_pole():
    assert math_solver("ode", "y' = y^2, y(0) = 1", point="1/2")["result"] == "2"
    with pytest.raises(ValueError, match="stops holding before x = 2"):
        math_solver("ode", "y' = y^2, y(0) = 1", point="2")


def test_a_solution_that_holds_only_near_its_condition_is_not_verified():
    answer = math_solver("ode", "y' = -2 sqrt(y), y(0) = 1")  # y stays 0 after x = 1
    assert answer["check"] == "unverified"
    assert "not as far as" in answer["method"]
