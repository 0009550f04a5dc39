"""Every rational function has an antiderivative, in real terms."""

import pytest
import sympy as sp

from glassloop.tools import math_solver


@pytest.mark.parametrize(
    ("f", "is_exact"),
    [("1/(x**6-3)", True), ("x**2/(x**6+2)", True), ("1/(x**5-x-1)", False), ("x**7/(x**3+x+1)**2", False)],
)
def test_it_is_exact_where_the_roots_are_and_else_says_that_it_is_rounded(f, is_exact):
    answer = math_solver("integrate", f)
    result = sp.sympify(answer["result"])
    assert answer["check"] == "verified" and not result.has(sp.I)
    assert ("rounded" not in answer["note"]) == is_exact
    assert float(result.diff("x").subs("x", 2)) == pytest.approx(float(sp.sympify(f).subs("x", 2)))
