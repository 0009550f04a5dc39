"""The operation solve: decides what kind of problem it is, and checks and presents the solutions.

From here on, an equation is held as an expression that must be zero: its left side minus its right side.
A solution is a SymPy Tuple, with one value for each unknown.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import mpmath as mp
import sympy as sp

from ...workers import Refusal
from ..answers import Answer, CheckVerdict, make_not_found_error
from ..checking.identities import is_same
from ..checking.numbers import Number, all_agree, is_real, value_of
from ..checking.roots import is_zero_on_an_interval, satisfies
from ..clock import attempt, expired_budgets
from ..odd_roots import make_roots_real
from ..printing import value_to_latex
from ..reading.building import Builder, Expr
from ..reading.tree import Node, as_equation
from . import congruences, inequalities
from .algebra import refuse_high_degree
from .conditions import add_conditions
from .single_equations import find_search_range, solve_one
from .systems import numerators, solve_system

DISCARDED = "Candidates that failed the check were discarded, so the list may be incomplete."


def solve(
    items: Sequence[Node], builder: Builder, unknowns: list[Expr], lower: Expr | None, upper: Expr | None
) -> Answer:
    """Solve equations, inequalities or congruences. `lower` and `upper` bound the first unknown."""
    x = unknowns[0]
    start, end = read_range(lower, upper)
    relations = list_relations(items)
    equation_nodes = [node for node in relations if node.text == "="]
    conditions = [builder.build(node) for node in relations if node.text != "="]
    if not equation_nodes:
        return inequalities.solve(sp.And(*conditions), unknowns, start, end)
    if lower is not None or upper is not None:
        conditions += [x >= start, x <= end]

    if system := congruences.read_system(equation_nodes, builder, unknowns):
        return congruences.solve(system, unknowns, conditions)

    equations = build_equations(equation_nodes, builder)
    if len(unknowns) == 1 and sp.Tuple(*equations).free_symbols == {x}:
        equations = [make_roots_real(equation) for equation in equations]
    if len(equations) == len(unknowns) == 1:
        (expr,) = equations
        if is_same(sp.S.Zero, expr) and attempt(1, lambda: sp.simplify(expr)) == 0:
            return inequalities.solve_identity(expr, x, sp.And(*conditions))
        if is_zero_on_an_interval(expr, x):
            return inequalities.solve(sp.And(sp.Eq(expr, 0), *conditions), unknowns, start, end)
        candidates, notes = solve_one(expr, x, *find_search_range(conditions, x))
    else:
        candidates, notes = solve_system(equations, unknowns)

    allowed = []
    for candidate in candidates:
        values = dict(zip(unknowns, candidate, strict=True))
        if is_allowed(values, relations, conditions, builder):
            allowed.append(candidate)
    if not allowed:
        return explain_no_solutions(equations, unknowns, notes, were_ruled_out=bool(candidates))
    return check_solutions(allowed, equations, unknowns, notes)


def read_range(lower: Expr | None, upper: Expr | None) -> tuple[Expr, Expr]:
    start = -sp.oo if lower is None else lower
    end = sp.oo if upper is None else upper
    if not (start.is_extended_real and end.is_extended_real) or start >= end:
        raise Refusal("lower and upper must be real numbers, with lower the smaller. Or leave them out.")
    return start, end


def list_relations(items: Sequence[Node]) -> list[Node]:
    """Split the items at "and", and set an expression that stands alone equal to 0."""
    relations: list[Node] = []
    for item in items:
        if item.kind == "and":
            relations += item.args
        else:
            relations.append(as_equation(item))
    return relations


def build_equations(nodes: list[Node], builder: Builder) -> list[Expr]:
    """Return left minus right for each equation. An equation between matrices gives one for each cell."""
    equations: list[Expr] = []
    for node in nodes:
        left, right = map(builder.build, node.args)
        if not all(isinstance(side, sp.Expr | sp.MatrixBase) for side in (left, right)):
            raise Refusal("Each side of an equation must be one expression. Write decimals with a point.")
        if left.is_Matrix:
            equations.extend(left - right)
        else:
            equations.append(left - right)
    for expr in equations:
        refuse_high_degree(expr)
    return equations


def is_allowed(
    values: dict[Expr, Expr], relations: list[Node], conditions: list[Expr], builder: Builder
) -> bool:
    """Whether a candidate meets the conditions, and makes no division in the problem undefined.

    SymPy cancels x/x as it builds it, so the divisions are built again from the tree, with the values put in.
    """
    named_values = {unknown.name: value for unknown, value in values.items()}
    with_values = replace(builder, values={**builder.values, **named_values}, operate=None)
    try:
        for relation in relations:
            for node in relation.walk():
                if node.kind == "divide":
                    with_values.build(node)
        return all(condition.subs(values) != sp.false for condition in conditions)
    except Refusal as refusal:
        return "undefined" not in str(refusal)
    except TypeError:  # A complex number cannot meet an inequality.
        return False


def check_solutions(
    candidates: list[Expr], equations: list[Expr], unknowns: list[Expr], notes: list[str]
) -> Answer:
    """Substitute each candidate back, and answer with those that are not refuted."""
    outcomes = {}
    for candidate in dict.fromkeys(candidates):
        outcome = attempt(1, partial(satisfies, candidate, equations, unknowns))
        if outcome is not False:
            outcomes[candidate] = outcome
    if len(outcomes) < len(set(candidates)):
        notes = [*notes, DISCARDED]
    if not outcomes:
        return explain_no_solutions(equations, unknowns, notes, were_ruled_out=False)

    if len(unknowns) == 1:
        subject = value_to_latex(unknowns[0])
        solutions = sort_solutions([solution[0] for solution in outcomes])
    else:
        subject = value_to_latex(sp.Tuple(*unknowns))
        solutions = sort_solutions(list(outcomes))
    if any(solution.has(sp.Float) for solution in solutions):
        notes = [*notes, "Solutions with no short closed form are numeric."]
    verdict = CheckVerdict.of(all_agree(outcomes.values(), fewest=len(outcomes)), "substituted back")
    shown = r",\quad ".join(f"{subject} = {value_to_latex(solution)}" for solution in solutions)
    answer = Answer(solutions, verdict, tuple(notes), latex=shown)

    def check(_solutions: Expr, candidates: Expr, equations: Expr) -> bool | None:
        checks = (satisfies(candidate, equations, unknowns) for candidate in candidates)
        return all_agree(checks, fewest=len(candidates))

    # Clearing fractions cannot make a solution depend on a sign, but squaring can: sqrt(x) = a gives a^2.
    if all(equation.is_rational_function(*unknowns) for equation in equations):
        return answer
    parameters = sp.Tuple(*equations).free_symbols - set(unknowns)
    return add_conditions(answer, parameters, check, sp.Tuple(*outcomes), sp.Tuple(*equations))


def explain_no_solutions(
    equations: list[Expr], unknowns: list[Expr], notes: list[str], *, were_ruled_out: bool
) -> Answer:
    """Answer with an empty list, which is verified only if there is a proof that no solution exists.

    `were_ruled_out` means that there were candidates, and that `is_allowed` rejected them all.
    """
    parameters = sorted(sp.Tuple(*equations).free_symbols - set(unknowns), key=str)
    basis: list[Expr] = []  # a Groebner basis: simpler polynomials that have the same solutions
    if all(expr.is_rational_function(*unknowns) for expr in equations):
        basis = attempt(2, lambda: sp.groebner(numerators(equations), *unknowns, *parameters).exprs) or []
        if basis == [1]:
            return Answer(
                [], CheckVerdict("verified", "the equations reduce to 1 = 0"), ("There is no solution.",)
            )
        if were_ruled_out and not parameters and not notes:  # With no notes, the candidates were complete.
            verdict = CheckVerdict("verified", "every candidate is ruled out")
            return Answer([], verdict, ("There is no solution where it is defined and any conditions hold.",))
    if any(has_constant_sign(expr, unknowns) for expr in equations):
        return Answer(
            [], CheckVerdict("verified", "one side is always larger"), ("There is no real solution.",)
        )
    if expired_budgets:
        raise make_not_found_error("No solution was found. Give lower and upper, or fewer equations.")

    answer = Answer([], CheckVerdict("unverified", "a search cannot prove that there is none"))
    requirements = [f"{sp.factor(polynomial)} = 0" for polynomial in basis if not polynomial.has(*unknowns)]
    if requirements:
        answer = answer.with_notes(f"There can be a solution only if {' and '.join(requirements)}.")
    else:
        answer = answer.with_notes("No real solution was found.")
    return answer.with_notes(DISCARDED) if DISCARDED in notes else answer


def has_constant_sign(expr: Expr, unknowns: list[Expr]) -> bool:
    """Whether SymPy can tell that an expression is always positive, or always negative, for real unknowns."""
    real_expr = expr.xreplace({unknown: sp.Dummy(real=True) for unknown in unknowns})
    return bool(real_expr.is_positive or real_expr.is_negative)


def sort_solutions(solutions: list[Expr]) -> list[Expr]:
    """Sort numbers or tuples of them: real ones first, in rising order, and then complex ones."""

    def sort_key(solution: Expr) -> list[Number]:
        key = []
        for part in solution if isinstance(solution, sp.Tuple) else [solution]:
            number = value_of(part) if part.is_number else 0
            key += [not is_real(number), float(mp.re(number)), float(mp.im(number))]
        return key

    return sorted(solutions, key=sort_key)
