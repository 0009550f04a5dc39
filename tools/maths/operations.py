"""Hands a problem to the module of solving/ that performs its operation."""

from collections.abc import Iterator
from dataclasses import replace

import sympy as sp

from ..workers import Refusal
from .answers import Answer
from .odd_roots import list_points_beside, list_points_between, make_roots_real_at
from .reading.building import Builder, Expr
from .reading.problem import Problem
from .reading.tree import Node
from .reading.vocabulary import SUBPROBLEM_FUNCTIONS
from .solving import (
    algebra,
    derivatives,
    equations,
    integrals,
    limits,
    matrices,
    odes,
    recurrences,
    series,
    sums,
)

MATRIX_OPERATIONS = ("differentiate", "simplify", "expand", "determinant", "inverse", "eigenvalues")


def perform(problem: Problem, builder: Builder) -> Answer:
    """Perform the problem's operation. `builder` turns the problem's trees into SymPy expressions."""
    symbols = [sp.Symbol(name) for name in problem.variables]
    lower = builder.build(problem.lower) if problem.lower else None
    upper = builder.build(problem.upper) if problem.upper else None
    point = builder.build(problem.point) if problem.point else None

    # These take the trees, which may be equations.
    match problem.operation:
        case "evaluate":
            return evaluate(problem.items[0], builder)
        case "solve":
            return equations.solve(problem.items, builder, symbols, lower, upper)
        case "ode":
            return odes.solve(problem.items, problem.unknowns, symbols[0], point)
        case "recurrence":
            return recurrences.solve(problem.items, problem.unknowns[0], symbols[0], point)

    operand = build_operand(problem, builder)
    if lower is not None and upper is not None:
        operand = make_roots_real_at(operand, list_points_between(symbols[0], lower, upper))
    elif problem.operation in ("limit", "series"):
        side = problem.side if problem.operation == "limit" else "+"
        operand = make_roots_real_at(operand, list_points_beside(symbols[0], point, side))

    match problem.operation:
        case "differentiate":
            return differentiate(operand, symbols, problem.order)
        case "integrate":
            return integrals.integrate(operand, symbols[0], lower, upper)
        case "limit":
            return limits.limit(operand, symbols[0], point, problem.side)
        case "series":
            return series.series(operand, symbols[0], point, problem.order)
        case "sum":
            return sums.summation(operand, symbols[0], lower, upper)
        case "product":
            return sums.product(operand, symbols[0], lower, upper)
        case "simplify":
            return algebra.simplify(operand)
        case "expand":
            return algebra.expand(operand)
        case "factor":
            return algebra.factor(operand)
        case "determinant":
            return matrices.determinant(operand)
        case "inverse":
            return matrices.inverse(operand)
        case "eigenvalues":
            return matrices.eigenvalues(operand)
    raise ValueError(f"There is no operation called {problem.operation}.")


def build_operand(problem: Problem, builder: Builder) -> Expr:
    """Return the one expression or matrix that the operation works on. `f = 0` counts as `f`."""
    node = problem.items[0]
    if node.kind == "relation":
        if node.args[1].text != "0":
            raise Refusal(
                f"{problem.operation} takes an expression, not an equation. Use solve, or one side."
            )
        node = node.args[0]
    operand = builder.build(node)
    is_scalar = isinstance(operand, sp.Expr) and not operand.is_Matrix
    if is_scalar or (operand.is_Matrix and problem.operation in MATRIX_OPERATIONS):
        return operand
    raise Refusal(f"{problem.operation} takes one expression. Write decimals with a point, such as 1.5.")


def evaluate(node: Node, builder: Builder) -> Answer:
    value = builder.build(node)
    # The check calculates the tree again without SymPy, so it needs the values that it cannot find itself.
    known_values = {}
    for part in find_names_and_inner_calls(node):
        if part.is_call(*SUBPROBLEM_FUNCTIONS) or part.text in builder.values:
            known_values[part] = builder.build(part)
    return algebra.evaluate(value, node, known_values)


def find_names_and_inner_calls(node: Node) -> Iterator[Node]:
    """Yield the names in a tree, and its calls such as integrate(...), without looking inside those calls."""
    if node.kind == "name" or node.is_call(*SUBPROBLEM_FUNCTIONS):
        yield node
    else:
        for arg in node.args:
            yield from find_names_and_inner_calls(arg)


def differentiate(operand: Expr, symbols: list[Expr], order: int) -> Answer:
    """Differentiate by each symbol in turn. The result is verified only if every step is."""
    answer = derivatives.differentiate(operand, symbols[0], order)
    for symbol in symbols[1:]:
        earlier_verdict = answer.verdict
        answer = derivatives.differentiate(answer.value, symbol, order)
        if earlier_verdict.check != "verified":
            answer = replace(answer, verdict=earlier_verdict)
    return answer
