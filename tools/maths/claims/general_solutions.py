"""Judges a claim against the general solution of an ODE, whose constants may be named and arranged freely."""

from itertools import permutations

import sympy as sp

from ..reading.building import Builder, Expr
from ..reading.parser import parse
from . import Judgement
from .values import ZERO, WrittenValue, are_equal

MAX_CONSTANTS_TO_RENAME = 3


def judge_general_solution(
    claim: WrittenValue, result: WrittenValue, problem: str, y: str, x: Expr
) -> Judgement:
    """The claim is the same if it solves the ODE for y(x), with as many independent constants."""
    equations = parse(problem, [str(x)], [y])
    problem_letters = {x} | {sp.Symbol(name) for equation in equations for name in equation.names}
    true_constants = sorted(result.expr.free_symbols - problem_letters, key=str)
    claimed_constants = sorted(claim.expr.free_symbols - problem_letters, key=str)
    has_as_many_constants = len(claimed_constants) == len(true_constants)
    if has_as_many_constants and is_same_when_renamed(claim, claimed_constants, result, true_constants):
        return "same"

    def find_residuals(solution: Expr) -> Expr:
        # The ODE's order is at most the number of free constants plus the number of initial conditions.
        orders = range(len(true_constants) + len(equations))
        derivatives = {y + "'" * order: solution.diff(x, order) for order in orders}
        builder = Builder(derivatives | {"": x})  # the empty name tells it which variable y depends on
        return sp.Tuple(*(builder.build(each.args[0]) - builder.build(each.args[1]) for each in equations))

    zeros = WrittenValue(sp.Tuple(*[0] * len(equations)))
    # If the tool's own result fails this test, the test says nothing about the claim.
    if x not in claim.expr.free_symbols or not are_equal(result.map(find_residuals), zeros):
        return None
    is_solution = are_equal(claim.map(find_residuals), zeros)
    if not is_solution:
        return "differs" if is_solution is False and has_as_many_constants else None
    if not has_as_many_constants:
        return "step"
    return "same" if are_independent(claimed_constants, claim.expr, x) else None


def is_same_when_renamed(
    claim: WrittenValue, claimed_constants: list[Expr], result: WrittenValue, true_constants: list[Expr]
) -> bool:
    if len(true_constants) > MAX_CONSTANTS_TO_RENAME:
        return False
    for constants in permutations(true_constants):
        if are_equal(rename(claim, dict(zip(claimed_constants, constants, strict=True))), result):
            return True
    return False


def rename(value: WrittenValue, new_symbols: dict[Expr, Expr]) -> WrittenValue:
    return value.map(lambda expr: expr.xreplace(new_symbols))


def are_independent(constants: list[Expr], solution: Expr, x: Expr) -> bool:
    """Whether the constants can meet any initial conditions, which those of A*sin(x) + B*sin(x) cannot."""
    derivatives = sp.Matrix([solution.diff(x, order) for order in range(len(constants))])
    wronskian = derivatives.jacobian(constants).det(method="berkowitz")
    return are_equal(WrittenValue(wronskian), ZERO) is False
