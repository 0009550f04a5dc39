"""Each operation gives the right value, with an honest label."""

import pytest

from glassloop.agent.tool import Tool
from glassloop.tools.maths import math_solver


@pytest.mark.parametrize(
    ("arguments", "result"),
    [
        (("evaluate", "[[1,2],[3,4]]^2"), "Matrix([[7, 10], [15, 22]])"),
        (("evaluate", "1000!"), "4.02387260077094e+2567"),
        (("evaluate", "1000*(1 + 0.05/12)^360"), "4467.74431400613"),
        (("evaluate", "(1 + 1/10^6)^(10^6)"), "2.71828046931938"),
        (("evaluate", "2x + 3 = 7"), ["2"]),
        (("evaluate", "minimize(x + y, x + 2y = 4, x >= 0, y >= 0)"), ["minimum = 2", "x = 0", "y = 2"]),
        (("differentiate", "ln|x|"), "1/x"),
        (("differentiate", "x^5", "x", "", "", "2", 3), "240"),
        (("integrate", "|cos(3x)|", "x", "0", "pi"), "2"),
        (("integrate", "exp(-(x - 1000)^2)", "x", "-oo", "oo"), "sqrt(pi)"),
        (("integrate", "1/x^2", "x", "-1", "1"), "oo"),
        (("integrate", "x^(-2/3)", "x", "0", "8"), "6"),
        (("solve", "|x| + |x - 1| = 1"), "(0 <= x) & (x <= 1)"),
        (("integrate", "dt/t"), "log(t)"),
        (("integrate", "x^x", "x", "0", "1"), "0.783430510712134"),
        (("integrate", "e^(-a t)", "t", "0", "oo"), "1/a"),
        (("simplify", "sqrt(8) + sqrt(18)"), "5*sqrt(2)"),
        (("expand", "(x - 2)^2"), "x**2 - 4*x + 4"),
        (("factor", "360"), "2**3*3**2*5"),
        (("limit", "x ln x", "x", "", "", "0"), "0"),
        (("limit", "3^(1/x)", "x", "", "", "0-"), "0"),
        (("limit", "Piecewise((x, x <= 1), (5, True))", "x", "", "", "1+"), "5"),
        (("series", "sqrt(x)", "x", "", "", "4", 3), "2 + (x - 4)/4 - (x - 4)**2/64"),
        (("sum", "(-1)^(n+1)/n", "n", "1", "oo"), "log(2)"),
        (("sum", "1/n", "n", "1", "oo"), "oo"),
        (("solve", "x^2 + 4"), ["-2*I", "2*I"]),
        (("solve", "cos x = x"), ["0.739085133215161"]),
        (("solve", "sin x = 0", "x", "1", "10"), ["pi", "2*pi", "3*pi"]),
        (("solve", "(x^2 - 1)/(x - 1) = 2"), []),
        (("solve", "x + y = 1 and x - y = 3"), ["(2, -1)"]),
        (("solve", "3y + 7 = 52", "x"), ["15"]),
        (("solve", "(x - 1)/(x + 2) <= 0"), "(-2 < x) & (x <= 1)"),
        (("ode", r"\frac{dy}{dt} = -k y, y(0) = 5"), "5*exp(-k*t)"),
        (("ode", "y'' + 4y = 0, y(0) = 0, y'(0) = 2"), "sin(2*x)"),
        (("determinant", "[[1,200],[3,400]]"), "-200"),
        (("inverse", "[[1, 2], [0, 1]]"), "Matrix([[1, -2], [0, 1]])"),
        (("eigenvalues", "[[1, 1], [0, 1]]"), ["1", "1"]),
    ],
    ids=str,
)
def test_a_result_is_right_and_verified(arguments, result):
    answer = math_solver(*arguments)
    assert (answer["result"], answer["check"]) == (result, "verified")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("integrate", "tan x", "x", "0", "pi"), "does not exist"),
        (("integrate", "x", "x", "0"), "both lower and upper"),
        (("limit", "floor(x)", "x", "", "", "2"), "1 from the left and 2 from the right"),
        (("limit", "sin(1/x)", "x", "", "", "0"), "oscillating"),
        (("sum", "(-2)^n", "n", "0", "oo"), "does not converge"),
        (("sum", "1/n^2", "n", "0", "oo"), "n = 0 is undefined"),
        (("differentiate", "|x|", "x", "", "", "0"), "undefined at that point"),
        (("differentiate", "p q"), "p or q"),
        (("inverse", "[[3, 6], [1, 2]]"), "no inverse"),
        (("determinant", "[[1, 2, 3], [4, 5, 6]]"), "square matrix"),
        (("multiply", "2"), "one of: evaluate"),
    ],
    ids=str,
)
def test_a_problem_with_no_answer_is_refused_with_the_cause(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        math_solver(*arguments)


def test_a_long_sum_gets_a_numeric_value_that_says_so():
    answer = math_solver("sum", "1/k", "k", "1", "10**9")
    assert answer["result"] == "21.3004815023479"  # log(10**9) + Euler's constant + 1/(2*10**9)
    assert "numeric" in answer["note"]


def test_a_tail_that_quadrature_cannot_reach_does_not_overrule_the_exact_value():
    answer = math_solver("integrate", "1/x^1.01", "x", "1", "oo")
    assert (answer["result"], answer["check"]) == ("100", "unverified")


def test_an_antiderivative_is_one_formula_for_both_signs():
    found = math_solver("integrate", "sqrt(x^2 - 4)/x^4")["result"]
    assert "Piecewise" not in found
    assert math_solver("simplify", f"{found} - (x^2 - 4)^(3/2)/(12x^3)")["result"] == "0"


def test_a_list_of_roots_says_when_it_is_partial():
    assert "multiple of 2*pi" in math_solver("solve", "sin x = 1/2")["note"]
    assert "may be incomplete" in math_solver("solve", "e^x = 3")["note"]
    assert math_solver("solve", "x^2 = 3")["note"] == ""


async def test_a_models_call_gets_every_field():
    call = {"reasoning": "To see.", "operation": "integrate", "expression": "x^2", "lower": 0, "upper": 1}
    assert await Tool.of(math_solver).run(call) == {
        "result": "1/3",
        "decimal": "0.333333333333333",
        "read_as": "integrate(x**2, (x, 0, 1))",
        "latex": r"\frac{1}{3}",
        "check": "verified",
        "method": "numeric quadrature",
        "note": "",
        "_display": {"latex": r"\int_{0}^{1} {x}^{2} \, dx"},
    }
