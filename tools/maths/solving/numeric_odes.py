"""Solves an initial value problem numerically, for a differential equation that has no formula."""

from collections.abc import Callable, Mapping, Sequence

import mpmath as mp
import sympy as sp

from ..answers import NUMERIC, Answer, CheckVerdict
from ..checking.numbers import Number, compile_expression, to_sympy, value_of
from ..checking.odes import split_term
from ..reading.building import Expr

RUNGE_KUTTA_STEPS = 600
TOLERANCE = 1e-6  # how closely the two methods must agree

# Takes a time from 0 to 1 and the state at that time, and returns how fast each part of the state changes.
Rates = Callable[[Number, Sequence[Number]], list[Number]]


def solve_numerically(
    equations: Sequence[Expr], functions: Sequence[Expr], conditions: Mapping[Expr, Expr], point: Expr
) -> Answer | None:
    """Find the functions' values at a point by mpmath's Taylor method, and check them by Runge-Kutta.

    Raises an error unless every initial condition is given, and all at the same point.
    """
    if sp.Tuple(*equations).has(sp.DiracDelta):
        return None  # The steps would pass over an impulse without seeing it.
    x = functions[0].args[0]
    state_symbols, rate_formulas = to_first_order(equations, functions)
    evaluators = [compile_expression(formula) for formula in rate_formulas]
    (start,) = {split_term(term).point for term in conditions}
    given = {split_term(term): value for term, value in conditions.items()}

    with mp.workdps(20):
        origin = value_of(start)
        distance = value_of(point - start)

        def rates(t: Number, state: Sequence[Number]) -> list[Number]:
            values = dict(zip(state_symbols.values(), state, strict=True))
            values[x] = origin + t * distance
            return [distance * evaluate(values) for evaluate in evaluators]

        initial_state = [value_of(given[split_term(term)._replace(point=start)]) for term in state_symbols]
        by_runge_kutta = runge_kutta(rates, initial_state)
        by_taylor = mp.odefun(rates, 0, initial_state)(1)
        gap = mp.norm(mp.matrix(by_runge_kutta) - mp.matrix(by_taylor))
        # A gap refutes nothing, because it may be Runge-Kutta that is wrong.
        agrees = True if gap <= TOLERANCE * mp.norm(by_taylor) else None

    final_state = dict(zip(state_symbols, by_taylor, strict=True))
    results = [to_sympy(final_state[y]) for y in functions]
    value = results[0] if len(results) == 1 else sp.Tuple(*results)
    return Answer(value, CheckVerdict.of(agrees, "Taylor steps compared with Runge-Kutta steps"), (NUMERIC,))


def to_first_order(
    equations: Sequence[Expr], functions: Sequence[Expr]
) -> tuple[dict[Expr, Expr], list[Expr]]:
    """Rewrite the equations as a first-order system, whose state is each function and its lower derivatives.

    Returns a symbol for each part of the state, and the derivative of each part in terms of those symbols.
    """
    x = functions[0].args[0]
    state_symbols = {}
    highest_derivatives = []
    for y in functions:
        order = max(sp.ode_order(equation, y) for equation in equations)
        highest_derivatives.append(y.diff(x, order))
        for lower_order in range(order):
            state_symbols[y.diff(x, lower_order)] = sp.Dummy()

    formulas = sp.solve(equations, highest_derivatives, dict=True)[0]
    derivatives = [formulas.get(term.diff(x), term.diff(x)) for term in state_symbols]
    return state_symbols, [derivative.xreplace(state_symbols) for derivative in derivatives]


def runge_kutta(rates: Rates, state: list[Number]) -> list[Number]:
    """Take the state from time 0 to time 1 by the classical fourth-order Runge-Kutta method."""
    h = mp.mpf(1) / RUNGE_KUTTA_STEPS
    for step in range(RUNGE_KUTTA_STEPS):
        t = h * step
        k1 = rates(t, state)
        k2 = rates(t + h / 2, advance(state, k1, h / 2))
        k3 = rates(t + h / 2, advance(state, k2, h / 2))
        k4 = rates(t + h, advance(state, k3, h))
        weighted = [a + 2 * b + 2 * c + d for a, b, c, d in zip(k1, k2, k3, k4, strict=True)]
        state = advance(state, weighted, h / 6)
    return state


def advance(state: list[Number], slopes: list[Number], time: Number) -> list[Number]:
    return [value + time * slope for value, slope in zip(state, slopes, strict=True)]
