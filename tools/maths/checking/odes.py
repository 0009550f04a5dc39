"""Checks a solution of differential equations by substituting it, with finite differences as derivatives."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import mpmath as mp
import sympy as sp

from ..reading.building import Expr
from .numbers import POINTS, Number, Values, agree, all_agree, function_of, is_real, samples, value_of

POSITIVE_POINTS = [point for point in POINTS if point > 0][:4]
STEPS_FROM_CONDITION = (0.013, 0.11, 0.23)
STEP_FROM_JUMP = 0.017


class FunctionTerm(NamedTuple):
    """An unknown function, or one of its derivatives, at a point. y'(1) is ("y", 1, 1)."""

    name: str
    order: int
    point: Expr


def split_term(term: Expr) -> FunctionTerm:
    """Take apart a term such as y(0), y''(x) or y'(1)."""
    if isinstance(term, sp.Subs):  # SymPy writes y'(1) as y'(x) with 1 substituted for x.
        return split_term(term.expr)._replace(point=term.point[0])
    if term.is_Derivative:
        return split_term(term.expr)._replace(order=int(term.derivative_count))
    return FunctionTerm(term.name, 0, term.args[0])


def solves(
    results: Sequence[Expr],
    functions: Sequence[Expr],
    equations: Sequence[Expr],
    conditions: Mapping[Expr, Expr],
) -> bool | None:
    """Check that the results, one for each function, make every equation zero and meet the conditions."""
    check = OdeSolutionCheck(results, functions, equations, conditions)
    everything = sp.Tuple(*results, *equations, *conditions.values(), *check.condition_points)
    parameters = everything.free_symbols - {check.x}
    return all_agree(check.holds_at(values) for values in samples(parameters, 2))


def solves_at(
    results: Sequence[Expr], functions: Sequence[Expr], equations: Sequence[Expr], point: Expr
) -> bool | None:
    """Check the equations at one point. Return None if the results are not real there."""
    check = OdeSolutionCheck(results, functions, equations, {})
    residuals = [equation.xreplace(check.term_symbols) for equation in equations]
    parameters = sp.Tuple(*results, *equations, point).free_symbols - {check.x}
    values = next(samples(parameters, 1))
    values[check.x] = value_of(point, values)
    if not all(is_real(value_of(result, values)) for result in results):
        return None
    return all_agree(agree(partial(check.residual_and_zero, residual, values)) for residual in residuals)


class OdeSolutionCheck:
    """The tests of one solution. In each method, `values` holds numbers for the parameters and constants."""

    def __init__(
        self,
        results: Sequence[Expr],
        functions: Sequence[Expr],
        equations: Sequence[Expr],
        conditions: Mapping[Expr, Expr],
    ) -> None:
        self.results = results
        self.functions = functions
        self.equations = equations
        self.conditions = conditions
        self.x = functions[0].args[0]
        self.order = sp.ode_order(equations[0], functions[0])
        self.formulas = {y.name: result for y, result in zip(functions, results, strict=True)}
        self.condition_points = [split_term(term).point for term in conditions]

        # Symbols stand in for the functions, derivatives and impulses, so that numbers can be put there.
        system = sp.Tuple(*equations)
        self.term_symbols = {term: sp.Dummy() for term in (*system.atoms(sp.Derivative), *functions)}
        self.impulse_symbols = {impulse: sp.Dummy() for impulse in system.atoms(sp.DiracDelta)}

        self.jump_points: set[Expr] = set()
        for step_or_impulse in system.atoms(sp.Heaviside, sp.DiracDelta):
            self.jump_points.update(sp.solve(step_or_impulse.args[0], self.x))

    def holds_at(self, values: Values) -> bool | None:
        """Test the equations, the conditions, and the solution's continuity at each step or impulse."""
        outcomes = []
        points = self.choose_points(values)
        no_impulses = dict.fromkeys(self.impulse_symbols, sp.S.Zero)
        for equation in self.equations:
            residual = equation.xreplace(self.term_symbols | no_impulses)
            for point in points:
                outcomes.append(agree(partial(self.residual_and_zero, residual, {**values, self.x: point})))
        for term in self.conditions:
            outcomes.append(agree(partial(self.both_sides_of_condition, term, values)))
        for point in self.jump_points:
            if point not in self.condition_points:
                outcomes.append(self.joins_up_at(point, values))
        return all_agree(outcomes, fewest=len(outcomes))

    def choose_points(self, values: Values) -> list[Number]:
        """Return the points at which to test the equations, preferring those where the solution is real."""
        if self.condition_points:
            # Conditions fix a solution only near their point. Further off, a formula may change branch.
            start = value_of(self.condition_points[0], values)
            points = [start + step for step in STEPS_FROM_CONDITION]
        else:
            points = list(POSITIVE_POINTS)
        points += [value_of(point, values) + STEP_FROM_JUMP for point in self.jump_points]

        curves = [function_of(result, self.x, values) for result in self.results]
        real_points = [point for point in points if all(is_real(curve(point)) for curve in curves)]
        return real_points or points

    def evaluate_term(self, term: Expr, values: Values) -> Number:
        """Evaluate a term such as y'(1) from the solution's formula."""
        name, order, point = split_term(term)
        return mp.diff(function_of(self.formulas[name], self.x, values), value_of(point, values), order)

    def residual_and_zero(self, residual: Expr, values: Values) -> tuple[Number, Number]:
        term_values = {symbol: self.evaluate_term(term, values) for term, symbol in self.term_symbols.items()}
        return value_of(residual, {**values, **term_values}), 0

    def both_sides_of_condition(self, term: Expr, values: Values) -> tuple[Number, Number]:
        """A condition holds just before any impulse at its point, and the formula just after it."""
        _, order, point = split_term(term)
        expected = self.conditions[term]
        if self.impulse_symbols and order == self.order - 1:
            expected += self.jump_size(point)
        return self.evaluate_term(term, values), value_of(expected, values)

    def jump_size(self, point: Expr) -> Expr:
        """Return what the impulses at a point add to the second highest derivative."""
        (y,) = self.functions
        equation = self.equations[0].xreplace(self.term_symbols | self.impulse_symbols)
        strength = sp.S.Zero
        for impulse, symbol in self.impulse_symbols.items():
            argument = impulse.args[0]
            if not argument.subs(self.x, point):
                strength += equation.diff(symbol) / abs(argument.diff(self.x))
        leading_coefficient = equation.diff(self.term_symbols[y.diff(self.x, self.order)])
        return (-strength / leading_coefficient).subs(self.x, point)

    def joins_up_at(self, point: Expr, values: Values) -> bool | None:
        """Check that the solution and its lower derivatives are continuous, apart from an impulse's jump."""
        if len(self.functions) > 1:
            return None
        with mp.workdps(50):
            curve = function_of(self.results[0], self.x, values)
            before = value_of(point, values) - mp.mpf("1e-25")
            after = value_of(point, values) + mp.mpf("1e-25")
            gaps = [mp.diff(curve, after, n) - mp.diff(curve, before, n) for n in range(self.order)]
            gaps[-1] -= value_of(self.jump_size(point), values)
            error = mp.norm(gaps)
            return bool(error < 1e-15) if mp.isfinite(error) else None
