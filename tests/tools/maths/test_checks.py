"""Every check can fail: it accepts the right value, and refutes one that is nearly right."""

import mpmath as mp
import pytest
import sympy as sp

from glassloop.tools.maths.answers import REPLACED, best
from glassloop.tools.maths.checking import integrals as check_integrals
from glassloop.tools.maths.checking import sums as check_sums
from glassloop.tools.maths.checking.arithmetic import is_value_of
from glassloop.tools.maths.checking.identities import is_derivative, is_same, is_series
from glassloop.tools.maths.checking.inequalities import is_solution_set
from glassloop.tools.maths.checking.limits import estimate_limit, matches_limit
from glassloop.tools.maths.checking.matrices import are_eigenvalues, is_determinant, is_inverse
from glassloop.tools.maths.checking.numbers import function_of, value_of
from glassloop.tools.maths.checking.odes import solves
from glassloop.tools.maths.checking.roots import satisfies
from glassloop.tools.maths.reading.parser import parse

x = sp.Symbol("x")
y = sp.Function("y")
A = sp.Matrix([[2, 1], [1, 2]])
SLIGHTLY = 1 + sp.Rational(1, 10**4)


def integral(f, lower, upper):
    expected = check_integrals.estimate(f, x, sp.S(lower), sp.S(upper), {})
    return lambda value: near(value, expected)


def near(value, expected):
    with mp.workdps(40):
        return check_integrals.is_near(value_of(value), expected)


CASES = {
    "fractions": (lambda v: is_value_of(v, parse("10^30 + 1")[0], {}), sp.S(10**30 + 1), sp.S(10**30)),
    "irrationals": (lambda v: is_value_of(v, parse("atan(1)")[0], {}), sp.pi / 4, sp.Rational(355, 452)),
    "tiny values": (lambda v: is_same(v, sp.exp(-200)), sp.exp(-100) ** 2, sp.S.Zero),
    "forms": (lambda v: is_same(v, sp.sqrt(x**2)), abs(x), x),
    "negative x": (lambda v: is_derivative(abs(x), v, x, domain=abs(x)), x * abs(x) / 2, x**2 / 2),
    "series": (lambda v: is_series(v, sp.sin(x), x, sp.S.Zero, 4), x - x**3 / 6, x - x**3 / 6 * SLIGHTLY),
    "kinks": (lambda v: integral(abs(sp.sin(x)), 0, 3 * sp.pi)(v), sp.S(6), 6 * SLIGHTLY),
    "waves": (lambda v: integral(sp.sin(x) / x, 0, sp.oo)(v), sp.pi / 2, sp.pi / 2 * SLIGHTLY),
    "poles": (lambda v: integral(1 / (x - 1) ** 2, 0, 3)(v), sp.oo, sp.Rational(-3, 2)),
    "sums": (
        lambda v: near(v, check_sums.estimate(lambda k: k**-2, 1, mp.inf)),
        sp.zeta(2),
        sp.zeta(2) * SLIGHTLY,
    ),
    "divergent sums": (lambda v: near(v, check_sums.estimate(lambda k: 2**k, 0, mp.inf)), sp.oo, sp.S(-1)),
    "limits": (
        lambda v: matches_limit(v, estimate_limit(function_of(sp.sin(x) / x, x), lambda: 0, 1)),
        1,
        1.0001,
    ),
    "roots": (lambda v: satisfies([v], [sp.sqrt(x + 2) - x], [x]), sp.S(2), sp.S(-1)),
    "regions": (
        lambda v: is_solution_set(v, x**2 < 4, x, -mp.inf, mp.inf),
        sp.Interval.open(-2, 2),
        sp.Interval(-2, 3),
    ),
    "odes": (lambda v: solves([v], [y(x)], [y(x).diff(x) - y(x)], {y(0): sp.S(2)}), 2 * sp.exp(x), sp.exp(x)),
    "determinants": (lambda v: is_determinant(v, A), sp.S(3), sp.S(-3)),
    "inverses": (lambda v: is_inverse(v, A), A.inv(), A.inv() * SLIGHTLY),
    "eigenvalues": (lambda v: are_eigenvalues(v, A), [sp.S(1), sp.S(3)], [sp.S(3)]),
}


@pytest.mark.parametrize(("check", "right", "wrong"), CASES.values(), ids=CASES)
def test_a_check_tells_right_from_wrong(check, right, wrong):
    assert (check(right), check(wrong)) == (True, False)


def test_a_refuted_value_gives_way_to_the_first_that_verifies():
    methods = [(1, lambda value=value: sp.S(value)) for value in (1, 2, 3, 4)]
    answer = best(methods, {1: False, 2: None, 3: True, 4: True}.get, "a table")
    assert (answer.value, answer.verdict.check, answer.notes) == (3, "verified", (REPLACED,))


def test_a_refuted_value_is_never_the_answer():
    assert best([(1, lambda: sp.S.One)], lambda _: False, "a table") is None
