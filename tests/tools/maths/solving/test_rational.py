"""A rational function with a hard denominator gets an antiderivative, in real terms."""

import pytest
import sympy as sp

from glassloop.tools import math_solver


@pytest.mark.parametrize("integrand", ["1/(x**6-3)", "x**2/(x**6+2)"])
def test_the_antiderivative_is_exact_where_the_roots_are(integrand):
    answer = math_solver("integrate", integrand)
    assert_is_real_antiderivative(answer, integrand)
    assert "rounded" not in answer["note"]


@pytest.mark.parametrize("integrand", ["1/(x**5-x-1)", "x**7/(x**3+x+1)**2"])
def test_an_antiderivative_from_numeric_roots_says_that_it_is_rounded(integrand):
    answer = math_solver("integrate", integrand)
    assert_is_real_antiderivative(answer, integrand)
    assert "rounded" in answer["note"]


def assert_is_real_antiderivative(answer, integrand):
    result = sp.sympify(answer["result"])
    assert answer["check"] == "verified"
    assert not result.has(sp.I)
    slope = float(result.diff("x").subs("x", 2))
    assert slope == pytest.approx(float(sp.sympify(integrand).subs("x", 2)))
