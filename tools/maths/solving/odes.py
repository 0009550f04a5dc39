"""ode: one differential equation or a system, with any conditions."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import sympy as sp

from ..answers import Answer, Method, assuming, best, is_finished, not_found, tidy
from ..checking.odes import solves, split_term
from ..clock import attempt
from ..limits import Refusal
from ..printing import latex
from ..reading.building import Builder, Expr
from ..reading.statement import equation
from ..reading.tree import Node
from .integrals import positive
from .numeric_odes import solve_numerically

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

    letters = equations[0].free_symbols - {x}

    places = {split_term(term)[2] for term in conditions}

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

    def at_rest() -> list[Expr] | None:
        """An equilibrium is often not among the general solution's curves."""
        start = next(value for term, value in conditions.items() if split_term(term)[1] == 0)
        is_level = all(value == (0 if split_term(term)[1] else start) for term, value in conditions.items())
        is_full = len(conditions) == sp.ode_order(equations[0], functions[0])
        is_still = equations[0].subs(functions[0], start).doit().expand() == 0
        return [start] if is_level and is_full and is_still else None

    def check(results: list[Expr]) -> bool | None:
        outcomes = [
            solves(r if len(functions) > 1 else [r], functions, equations, conditions) for r in results
        ]
        return False if False in outcomes or not outcomes else None if None in outcomes else True

    def methods() -> Iterator[Method]:
        if len(functions) == 1 and len(places) == 1:
            yield 0.5, at_rest
        if len(functions) == 1 and equations[0].has(sp.Heaviside, sp.DiracDelta):
            yield 3, lambda: by_transform(equations[0], functions[0], conditions)
        if len(functions) == 1 and len(conditions) == 1:
            yield (
                2.5,
                lambda: assuming(
                    with_drag, equations[0], functions[0], sp.Dict(conditions), symbols=letters, positive=True
                ),
            )
        if len(functions) == 1:  # naming the method spares SymPy a second or two of classifying
            yield from ((2.5, partial(closed, hint=hint)) for hint in COMMON)
        yield 4 if point is None else 1.5, closed
        if len(functions) == 1 and point is None:
            yield 2, fitted
            yield from ((1, partial(closed, hint=hint)) for hint in OTHERS)

    if answer := best(methods(), check, SUBSTITUTED):
        is_smooth = not any(p.has(*functions) and not p.exp.is_Integer for p in equations[0].atoms(sp.Pow))
        is_unique = is_smooth and len(places) < 2
        is_fixed = conditions and not sp.Tuple(*answer.value).free_symbols - letters - {x}
        return presented(answer, functions, point).noting(
            "Other solutions may meet the same conditions." if is_fixed and not is_unique else "",
            "The conditions hold just before any impulse." if equations[0].has(sp.DiracDelta) else "",
            positive(letters) if sp.Tuple(*answer.value).has(sp.tanh) else "",
        )
    if point is not None and (
        answer := attempt(4, lambda: solve_numerically(equations, functions, conditions, point))
    ):
        return answer
    raise not_found(
        "No explicit solution that meets the conditions was found. For a numeric value, give every initial "
        "condition at one place, and a point."
    )


def by_transform(equation: Expr, y: Expr, conditions: dict[Expr, Expr]) -> list[Expr]:
    """Laplace's transform, for constant coefficients and a force with steps or impulses."""
    x, s, order = y.args[0], sp.Dummy(), sp.ode_order(equation, y)
    starts = {split_term(term)[1]: value for term, value in conditions.items() if split_term(term)[2] == 0}
    force, rest = equation.expand().as_independent(y, as_Add=True)
    weights = [rest.coeff(y.diff(x, n)) for n in range(order + 1)]
    held = sum(w * s ** (n - 1 - k) * starts[k] for n, w in enumerate(weights) for k in range(n))
    bottom = sum(w * s**n for n, w in enumerate(weights))
    parts = sp.Add.make_args((held - sp.laplace_transform(force, x, s, noconds=True)).expand())
    result = sp.Add(*(sp.inverse_laplace_transform(part / bottom, s, x) for part in parts))
    return [result.subs(sp.Heaviside(x), 1)]


def with_drag(equation: Expr, y: Expr, conditions: Expr) -> list[Expr] | None:
    """y' = a - b*y^2, as in a fall with drag. SymPy's logarithms leave it no branch that starts at rest."""
    x, ((term, start),) = y.args[0], conditions.items()
    (rate,) = sp.solve(equation, y.diff(x))
    b, middle, a = sp.Poly(rate, y).all_coeffs()
    if middle or rate.subs(y, 1).has(x) or not (a * b).is_negative:
        return None
    level = sp.sqrt(-a / b)
    return [
        level * sp.tanh(sp.sqrt(-a * b) * (x - split_term(term)[2]) * sp.sign(a) + sp.atanh(start / level))
    ]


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
