"""ode: one differential equation or a system, with any conditions."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import sympy as sp

from ..answers import NUMERIC, Answer, Method, Verdict, best, is_finished, tidy
from ..checking.numbers import to_sympy
from ..checking.odes import integrate_numerically, solves
from ..clock import attempt
from ..limits import Refusal
from ..printing import latex
from ..reading.building import Builder, Expr
from ..reading.statement import equation
from ..reading.tree import Node

SUBSTITUTED = "substituted back, with finite differences"
COMMON = ("nth_linear_constant_coeff_homogeneous", "1st_linear", "separable")
OTHERS = ("Bernoulli", "1st_exact", "nth_linear_constant_coeff_variation_of_parameters", "lie_group")


def solve(items: Sequence[Node], names: Sequence[str], x: Expr, point: Expr | None) -> Answer:
    functions: list[Expr] = [sp.Function(name)(x) for name in names]
    values = {y.name + "'" * order: y.diff(x, order) for y in functions for order in range(10)}
    builder = Builder(values | {"": x}, real_roots=False)
    equations, conditions = [], {}
    for node in map(equation, items):
        if node.text != "=":
            raise Refusal("Write equations only, such as y' = 2y, y(0) = 3.")
        left, right = map(builder.build, node.args)
        if node.args[0].kind == "unknown" and x not in left.free_symbols:
            conditions[left] = right
        elif (left - right).has(*functions):
            equations.append(left - right)
        else:
            raise Refusal("Write each condition like y(0) = 3, and put numbers in place of other letters.")
    if len(equations) != len(functions):
        raise Refusal("Give one equation for each unknown function, and conditions such as y(0) = 3.")

    def closed(**options: str) -> list[Expr]:
        if len(functions) > 1:
            found = {each.lhs: each.rhs for each in sp.dsolve(equations, functions, ics=conditions)}
            return [sp.Tuple(*(tidy(found[y]) for y in functions))]
        return explicit(sp.dsolve(equations[0], functions[0], ics=conditions, **options), functions[0])

    def fitted() -> list[Expr]:
        """SymPy gives up when several constants, or several branches, could meet the conditions."""
        results = []
        for general in explicit(sp.dsolve(equations[0], functions[0]), functions[0]):
            demands = [
                left.subs(functions[0].func, sp.Lambda(x, general)).doit() - v
                for left, v in conditions.items()
            ]
            constants = sorted(general.free_symbols - equations[0].free_symbols - {x}, key=str)
            results += [tidy(general.subs(fit)) for fit in sp.solve(demands, constants, dict=True)]
        return [result for result in dict.fromkeys(results) if check([result])]

    def check(results: list[Expr]) -> bool | None:
        outcomes = [
            solves(r if len(functions) > 1 else [r], functions, equations, conditions) for r in results
        ]
        return False if False in outcomes or not outcomes else None if None in outcomes else True

    def methods() -> Iterator[Method]:
        if len(functions) == 1:  # naming the method spares SymPy a second or two of classifying
            yield from ((2.5, partial(closed, hint=hint)) for hint in COMMON)
        yield 4 if point is None else 1.5, closed
        if len(functions) == 1 and point is None:
            yield 2, fitted
            yield from ((1, partial(closed, hint=hint)) for hint in OTHERS)

    if answer := best(methods(), check, SUBSTITUTED):
        return presented(answer, functions, point)
    if point is not None and (
        found := attempt(4, lambda: integrate_numerically(equations, functions, conditions, point))
    ):
        numbers = [to_sympy(value) for value in found[0]]
        verdict = Verdict.of(found[1] or None, "Taylor steps compared with Runge-Kutta steps")
        return Answer(numbers[0] if len(numbers) == 1 else sp.Tuple(*numbers), verdict, (NUMERIC,))
    raise Refusal(
        "No explicit solution that meets the conditions was found. For a numeric value, give every initial "
        "condition at one place, and a point."
    )


def explicit(found: Expr, y: Expr) -> list[Expr]:
    results: list[Expr] = []
    for each in found if isinstance(found, list) else [found]:
        results += [each.rhs] if each.lhs == y and not each.rhs.has(y) else sp.solve(each, y)
    return [tidy(result, 0.3) for result in results if not result.has(sp.Order)]


def presented(answer: Answer, functions: list[Expr], point: Expr | None) -> Answer:
    results, subject = answer.value, functions[0] if len(functions) == 1 else sp.Tuple(*functions)
    x = functions[0].args[0]
    if point is not None:
        results, subject = [tidy(result.subs(x, point)) for result in results], subject.subs(x, point)
        if not is_finished(results):
            raise Refusal(f"The solution, {answer.value[0]}, is undefined at {x} = {point}.")
    constants = sorted(
        {str(s) for r in results for s in r.free_symbols if s.name[0] == "C" and s.name[1:].isdigit()}
    )
    return replace(
        answer,
        value=results[0] if len(results) == 1 else results,
        latex=r",\quad ".join(f"{latex(subject)} = {latex(result)}" for result in results),
    ).noting(f"This is {subject}.", f"Arbitrary constants: {', '.join(constants)}." if constants else "")
