"""ode: one differential equation or a system, with any conditions."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import sympy as sp

from .answers import NUMERIC, Answer, Method, Verdict, best, is_finished, tidy
from .building import Builder, Expr
from .check_numbers import to_sympy
from .check_odes import integrate_numerically, solves
from .clock import attempt
from .limits import Refusal
from .printing import latex
from .statement import equation
from .tree import Node

SUBSTITUTED = "substituted back, with finite differences"
MOST_HINTS = 4


def solve(items: Sequence[Node], names: Sequence[str], x: Expr, point: Expr | None) -> Answer:
    functions = [sp.Function(name)(x) for name in names]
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

    hints = (
        attempt(1, lambda: sp.classify_ode(equations[0], functions[0])) or () if len(functions) == 1 else ()
    )
    hints = [hint for hint in hints if "series" not in hint and not hint.endswith("Integral")][1:MOST_HINTS]
    methods: list[Method] = [(2.5, closed), (2, fitted), *((1, partial(closed, hint=hint)) for hint in hints)]
    if answer := best(methods, check, SUBSTITUTED):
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
    results = []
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
