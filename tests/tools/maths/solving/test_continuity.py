"""Subtracting two values of an antiderivative gives the integral, or the result says where it does."""

import mpmath as mp
import pytest
import sympy as sp

from glassloop.tools.maths import math_solver
from glassloop.tools.maths.claims import judge

x = sp.Symbol("x")


@pytest.mark.parametrize(
    ("integrand", "points"),  # the bounds, with any kinks between them
    [
        ("1/(2 + cos(x))", [-4, 7]),
        ("1/(1 + sin(x)**2)", [-4, 7]),
        ("Abs(sin(x))", [-1, 0, mp.pi, 2 * mp.pi, 7]),
        ("sqrt(1 - cos(x))", [-1, 0, 2 * mp.pi, 7]),
        ("sqrt(1 + cos(2*x))", [0, mp.pi / 2, 3]),
        ("sqrt(x**2 + x**4)", [-1, 0, 2]),
        ("1/(1 + tan(x))", [1, 2]),
    ],
    ids=str,
)
def test_two_values_of_an_antiderivative_differ_by_the_integral(integrand, points):
    answer = math_solver("integrate", integrand)
    antiderivative = sp.sympify(answer["result"])
    difference = antiderivative.subs(x, points[-1]) - antiderivative.subs(x, points[0])
    expected = mp.quad(sp.lambdify(x, sp.sympify(integrand), "mpmath"), points, maxdegree=8)
    assert complex(difference) == pytest.approx(complex(expected))
    assert answer["check"] == "verified"


def test_an_antiderivative_whose_jumps_remain_says_where_it_holds():
    answer = math_solver("integrate", "x |sin x|")
    assert (answer["check"], answer["holds_for"]) == ("unverified", "sin(x) != 0")
    assert "only on an interval that has no point where sin(x) = 0" in answer["note"]


@pytest.mark.parametrize(
    ("formula", "verdict"),
    [
        (r"\frac{1}{\sqrt{2}} \arctan(\sqrt{2} \tan x) + C", "same"),
        (r"\frac{\arctan(\sqrt{2} \tan x) + \pi \lfloor x/\pi + 1/2 \rfloor}{\sqrt{2}} + C", "same"),
        (r"\frac{\arctan(\sqrt{2} \tan x) + 3 \lfloor x/\pi + 1/2 \rfloor}{\sqrt{2}} + C", None),
        (r"\arctan(\sqrt{2} \tan x) + C", "differs"),
    ],
)
def test_the_textbook_form_is_accepted_and_a_wrong_step_is_not(formula, verdict):
    result = {
        "read_as": "integrate(1/(1 + sin(x)**2), x)",
        "result": "sqrt(2)*atan(sqrt(2)*tan(x))/2 + sqrt(2)*pi*floor(x/pi + 1/2)/2",
    }
    assert judge(result, formula) == verdict
