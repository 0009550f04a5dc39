"""Every check can fail: it accepts the right value, and refutes one that is nearly right."""

import mpmath as mp
import pytest
import sympy as sp

from glassloop.tools.maths.answers import REPLACED, find_best_answer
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
MATRIX = sp.Matrix([[2, 1], [1, 2]])
NEARLY_ONE = 1 + sp.Rational(1, 10**4)


def test_arithmetic_on_integers_is_checked_to_the_last_digit():
    (tree,) = parse("10^30 + 1")
    assert is_value_of(sp.S(10**30 + 1), tree, {}) is True
    assert is_value_of(sp.S(10**30), tree, {}) is False


def test_a_close_fraction_does_not_pass_for_an_irrational_value():
    (tree,) = parse("atan(1)")
    assert is_value_of(sp.pi / 4, tree, {}) is True
    assert is_value_of(sp.Rational(355, 452), tree, {}) is False


def test_zero_does_not_pass_for_a_tiny_value():
    assert is_same(sp.exp(-100) ** 2, sp.exp(-200)) is True
    assert is_same(sp.S.Zero, sp.exp(-200)) is False


def test_a_rewritten_form_must_hold_for_negative_x():
    assert is_same(abs(x), sp.sqrt(x**2)) is True
    assert is_same(x, sp.sqrt(x**2)) is False


def test_an_antiderivative_must_hold_for_negative_x():
    assert is_derivative(abs(x), x * abs(x) / 2, x, domain=abs(x)) is True
    assert is_derivative(abs(x), x**2 / 2, x, domain=abs(x)) is False


def test_the_last_coefficient_of_a_series_is_checked():
    assert is_series(x - x**3 / 6, sp.sin(x), x, sp.S.Zero, 4) is True
    assert is_series(x - x**3 / 6 * NEARLY_ONE, sp.sin(x), x, sp.S.Zero, 4) is False


@pytest.mark.parametrize(
    ("integrand", "upper", "right", "wrong"),
    [
        pytest.param(abs(sp.sin(x)), 3 * sp.pi, sp.S(6), 6 * NEARLY_ONE, id="kinks"),
        pytest.param(sp.sin(x) / x, sp.oo, sp.pi / 2, sp.pi / 2 * NEARLY_ONE, id="oscillating tail"),
        pytest.param(1 / (x - 1) ** 2, sp.S(3), sp.oo, sp.Rational(-3, 2), id="pole"),
    ],
)
def test_a_definite_integral_is_compared_with_quadrature(integrand, upper, right, wrong):
    estimate = check_integrals.estimate_integral(integrand, x, sp.S.Zero, upper, {})
    with mp.workdps(40):
        assert check_integrals.matches_estimate(value_of(right), estimate) is True
        assert check_integrals.matches_estimate(value_of(wrong), estimate) is False


@pytest.mark.parametrize(
    ("term", "right", "wrong"),
    [
        pytest.param(x**-2, sp.zeta(2), sp.zeta(2) * NEARLY_ONE, id="convergent"),
        pytest.param(2 ** (x - 1), sp.oo, sp.S(-1), id="divergent"),
    ],
)
def test_an_infinite_sum_is_compared_with_its_terms(term, right, wrong):
    estimate = check_sums.estimate_sum(function_of(term, x), 1, mp.inf)
    with mp.workdps(40):
        assert check_integrals.matches_estimate(value_of(right), estimate) is True
        assert check_integrals.matches_estimate(value_of(wrong), estimate) is False


def test_a_limit_is_compared_with_nearby_values():
    estimate = estimate_limit(function_of(sp.sin(x) / x, x), lambda: 0, side=1)
    assert matches_limit(1, estimate) is True
    assert matches_limit(1.0001, estimate) is False


def test_a_root_that_comes_only_from_squaring_is_refuted():
    equation = sp.sqrt(x + 2) - x
    assert satisfies([sp.S(2)], [equation], [x]) is True
    assert satisfies([sp.S(-1)], [equation], [x]) is False


def test_the_solution_of_an_inequality_may_not_be_too_wide():
    assert is_solution_set(sp.Interval.open(-2, 2), x**2 < 4, x, -mp.inf, mp.inf) is True
    assert is_solution_set(sp.Interval(-2, 3), x**2 < 4, x, -mp.inf, mp.inf) is False


def test_the_solution_of_a_differential_equation_must_meet_its_condition():
    equation = y(x).diff(x) - y(x)
    assert solves([2 * sp.exp(x)], [y(x)], [equation], {y(0): sp.S(2)}) is True
    assert solves([sp.exp(x)], [y(x)], [equation], {y(0): sp.S(2)}) is False


def test_the_sign_of_a_determinant_is_checked():
    assert is_determinant(sp.S(3), MATRIX) is True
    assert is_determinant(sp.S(-3), MATRIX) is False


def test_an_inverse_is_multiplied_back():
    assert is_inverse(MATRIX.inv(), MATRIX) is True
    assert is_inverse(MATRIX.inv() * NEARLY_ONE, MATRIX) is False


def test_a_missing_eigenvalue_is_noticed():
    assert are_eigenvalues([sp.S(1), sp.S(3)], MATRIX) is True
    assert are_eigenvalues([sp.S(3)], MATRIX) is False


def test_a_refuted_value_gives_way_to_the_first_that_verifies():
    methods = [(1, lambda value=value: sp.S(value)) for value in (1, 2, 3, 4)]
    answer = find_best_answer(methods, {1: False, 2: None, 3: True, 4: True}.get, "a table")
    assert (answer.value, answer.verdict.check, answer.notes) == (3, "verified", (REPLACED,))


def test_a_refuted_value_is_never_the_answer():
    assert find_best_answer([(1, lambda: sp.S.One)], lambda _: False, "a table") is None
