"""solve: one equation, or a system. Polynomials get all their roots, and other equations their real ones."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import mpmath as mp
import sympy as sp

from ..answers import Answer, Verdict, assuming, tidy
from ..checking.identities import is_same
from ..checking.numbers import all_agree, is_real, to_sympy, value_of
from ..checking.roots import is_among, is_flat, real_roots, satisfies, system_roots
from ..clock import attempt
from ..limits import Refusal
from ..printing import latex
from ..reading.building import Builder, Expr
from ..reading.statement import equation
from ..reading.tree import Node
from . import inequalities
from .algebra import refuse_high_degree

LONGEST_ROOT = 30  # operations; Cardano's formula is exact, but nobody can read it
MOST_ROOTS = 20
MOST_COMPLEX_ROOTS = 30  # above this degree, as in a loan over 360 months, only real roots are sought
SUBSTITUTED = "substituted back"
INCOMPLETE = "These are the real solutions that were found; the list may be incomplete."
SOME_NUMERIC = "Solutions with no short closed form are numeric."


def solve(
    items: Sequence[Node], builder: Builder, unknowns: list[Expr], lower: Expr | None, upper: Expr | None
) -> Answer:
    relations = [part for item in items for part in (item.args if item.kind == "and" else (equation(item),))]
    ends = (-sp.oo if lower is None else lower, sp.oo if upper is None else upper)
    if not all(end.is_extended_real for end in ends) or ends[0] >= ends[1]:
        raise Refusal("lower and upper must be real numbers, with lower the smaller. Or leave them out.")
    conditions = [builder.build(node) for node in relations if node.text != "="]
    sides = [[builder.build(side) for side in node.args] for node in relations if node.text == "="]
    if not sides:
        return inequalities.solve(sp.And(*conditions), unknowns, *ends)
    if not all(isinstance(side, sp.Expr | sp.MatrixBase) for pair in sides for side in pair):
        raise Refusal("Each side of an equation must be one expression. Write decimals with a point.")
    equations = [
        cell for left, right in sides for cell in ((left - right) if left.is_Matrix else [left - right])
    ]
    for expr in equations:
        refuse_high_degree(expr)
    x = unknowns[0]
    if lower is not None or upper is not None:
        conditions += [x >= ends[0], x <= ends[1]]
    if len(equations) == len(unknowns) == 1:
        if is_same(sp.S.Zero, equations[0]) and attempt(1, lambda: sp.simplify(equations[0])) == 0:
            return inequalities.identity(equations[0], x, sp.And(*conditions))
        if is_flat(equations[0], x):
            return inequalities.solve(sp.And(sp.Eq(equations[0], 0), *conditions), unknowns, *ends)
        solutions, notes = solve_one(equations[0], x, *span(conditions, x))
    else:
        solutions, notes = solve_system(equations, unknowns)

    def is_allowed(solution: Sequence[Expr]) -> bool:
        """SymPy cancels x/x as it builds it, so only the tree still knows where the equation is undefined."""
        at = dict(zip(unknowns, solution, strict=True))
        original = replace(
            builder, values={**builder.values, **{x.name: v for x, v in at.items()}}, operate=None
        )
        try:
            for node in (n for r in relations for n in r.walk() if n.kind == "divide"):
                original.build(node)
            return all(condition.subs(at) != sp.false for condition in conditions)
        except Refusal as refusal:
            return "undefined" not in str(refusal)
        except TypeError:  # a complex number cannot meet an inequality
            return False

    outcomes = {s: attempt(1, partial(satisfies, s, equations, unknowns)) for s in solutions if is_allowed(s)}
    kept = {solution: outcome for solution, outcome in outcomes.items() if outcome is not False}
    if len(kept) < len(outcomes):
        notes.append("Candidates that failed the check were discarded, so the list may be incomplete.")
    if not kept:
        return no_solutions(equations, unknowns, notes, excluded=bool(solutions) and not outcomes)
    values = in_order([solution[0] if len(unknowns) == 1 else solution for solution in kept])
    names = latex(x if len(unknowns) == 1 else sp.Tuple(*unknowns))
    return Answer(
        values,
        Verdict.of(all_agree(kept.values(), fewest=len(kept)), SUBSTITUTED),
        (*notes, *([SOME_NUMERIC] if any(value.has(sp.Float) for value in values) else [])),
        latex=r",\quad ".join(f"{names} = {latex(value)}" for value in values),
    )


def no_solutions(equations: list[Expr], unknowns: list[Expr], notes: list[str], excluded: bool) -> Answer:
    if all(expr.is_rational_function(*unknowns) for expr in equations) and not notes:
        # A Groebner basis of just 1 is a proof that the equations contradict each other.
        tops = [sp.together(expr).as_numer_denom()[0] for expr in equations]
        if excluded or attempt(2, lambda: sp.groebner(tops, *unknowns).exprs) == [1]:
            method = "every candidate is ruled out" if excluded else "the equations reduce to 1 = 0"
            return Answer([], Verdict("verified", method), ("There is no solution.",))
    verdict = Verdict("unverified", "a search cannot prove that there is none")
    return Answer([], verdict, ("No real solution was found.", *(n for n in notes if n != INCOMPLETE)))


def span(conditions: list[Expr], x: Expr) -> tuple[Expr, Expr]:
    """The range in which to look for solutions."""
    region = (
        attempt(1, lambda: sp.And(*conditions).as_set()) if sp.And(*conditions).free_symbols == {x} else None
    )
    return (region.inf, region.sup) if region else (-sp.oo, sp.oo)


def in_order(values: list[Expr]) -> list[Expr]:
    def place(value: Expr) -> list[tuple[bool, float, float]]:
        numbers = [
            value_of(part) if part.is_number else 0
            for part in (value if isinstance(value, sp.Tuple) else [value])
        ]
        return [(not is_real(number), float(mp.re(number)), float(mp.im(number))) for number in numbers]

    return sorted(values, key=place)


def readable(root: Expr) -> Expr:
    if root.is_number and (root.has(sp.CRootOf) or sp.count_ops(root) > LONGEST_ROOT):
        with mp.workdps(60):
            return to_sympy(value_of(root), 30)
    return root if root.is_Atom or root.is_Add else tidy(root, 0.2)


def solve_one(expr: Expr, x: Expr, lower: Expr, upper: Expr) -> tuple[list[Expr], list[str]]:
    is_complex, roots = expr.has(sp.I), None
    if not expr.is_rational_function(x):
        roots = attempt(2, lambda: assuming(sp.solve, expr, x, symbols=[] if is_complex else [x], real=True))
    elif expr.free_symbols != {x} or all(
        abs(p.exp) <= MOST_COMPLEX_ROOTS for p in expr.atoms(sp.Pow) if p.has(x)
    ):
        return polynomial_roots(sp.together(expr).as_numer_denom()[0], x)
    if expr.free_symbols != {x} or is_complex:
        if roots := roots or attempt(2, lambda: sp.solve(expr, x)):
            return [sp.Tuple(readable(root)) for root in roots], ["The list may be incomplete."]
        raise Refusal(f"No formula for {x} was found. Give the other letters values, for a numeric answer.")
    roots = [
        *(roots or []),
        *(root.replace(sp.LambertW, lambda z, *_: sp.LambertW(z, -1)) for root in roots or []),
    ]
    with mp.workdps(30):
        roots = [readable(root) for root in dict.fromkeys(roots) if is_real(value_of(root))]
    roots = [root for root in roots if attempt(1, partial(satisfies, [root], [expr], [x])) is not False]
    notes = [INCOMPLETE]
    period = (
        attempt(1, lambda: sp.periodicity(expr, x))
        if expr.has(sp.sin, sp.cos, sp.tan, sp.cot, sp.sec, sp.csc)
        else None
    )
    if period:
        if not (lower.is_finite and upper.is_finite):
            lower = lower if lower.is_finite else upper - period if upper.is_finite else sp.S.Zero
            upper = lower + period * (1 - sp.Rational(1, 10**9))
            notes = [f"These are in one period: add any whole multiple of {period} for the rest."]
        turns = range(min(int((upper - lower) / period) + 1, MOST_ROOTS))
        firsts = (root - period * sp.floor((root - lower) / period) for root in roots)
        roots = [root for first in firsts for turn in turns if (root := first + turn * period) <= upper]
    with mp.workdps(30):
        known = [value_of(root) for root in roots]
        more = attempt(2.5, lambda: real_roots(expr, x, value_of(lower), value_of(upper), MOST_ROOTS)) or []
    roots += [recognised(root, expr, x) for root in more if not is_among(root, known)]
    if len(more) >= MOST_ROOTS:
        notes.append("There are more: give lower and upper to choose a range.")
    return [sp.Tuple(root) for root in dict.fromkeys(roots)], notes


def recognised(root: Expr, expr: Expr, x: Expr) -> Expr:
    """A numeric root in exact form, if it is a simple fraction or a simple fraction of pi."""
    for unit in (sp.S.One, sp.pi):
        guess = sp.Rational(float(root / value_of(unit))).limit_denominator(100) * unit
        if is_among(root, [value_of(guess)]) and satisfies([guess], [expr], [x]):
            return guess
    return to_sympy(root, 30)


def polynomial_roots(polynomial: Expr, x: Expr) -> tuple[list[Expr], list[str]]:
    roots: list[Expr] = []
    notes = []
    whole = sp.Poly(polynomial, x)
    factors = attempt(2, lambda: [factor for factor, _ in whole.factor_list()[1]]) or [whole.sqf_part()]
    for factor in factors:
        exact = attempt(2, partial(sp.roots, factor, cubics=bool(factor.free_symbols - {x}))) or {}
        if sum(exact.values()) == factor.degree():
            roots += map(readable, exact)
        elif factor.free_symbols == {x}:
            roots += factor.nroots(n=30, maxsteps=500)
        else:
            raise Refusal(
                f"No formula for {x} was found. Give the other letters values, for a numeric answer."
            )
    if whole.degree() > 0 and whole.LC().free_symbols:
        notes.append(f"This takes {sp.factor(whole.LC()).as_coeff_Mul()[1]} not to be 0.")
    return [sp.Tuple(root) for root in dict.fromkeys(roots)], notes


def solve_system(equations: list[Expr], unknowns: list[Expr]) -> tuple[list[Expr], list[str]]:
    is_polynomial = all(expr.is_rational_function(*unknowns) for expr in equations)

    def exact(system: Expr, names: Expr) -> list[Expr]:
        found = sp.solve(list(system), list(names), dict=True)
        return [sp.Tuple(*(readable(solution.get(name, name)) for name in names)) for solution in found]

    system, names = sp.Tuple(*equations), sp.Tuple(*unknowns)
    solutions = attempt(
        4, lambda: assuming(exact, system, names, symbols=[] if is_polynomial else names, real=True)
    )
    notes = [] if is_polynomial and solutions is not None else [INCOMPLETE]
    if not solutions and system.free_symbols == set(unknowns) and len(equations) >= len(unknowns):
        ordered = sorted(unknowns, key=str)
        found = attempt(3, lambda: system_roots(equations, ordered)) or []
        solutions = [sp.Tuple(*(to_sympy(root[ordered.index(x)], 30) for x in unknowns)) for root in found]
        notes = [INCOMPLETE] if solutions else notes
    if solutions is None:
        raise Refusal(
            "No formula was found. Give as many equations as unknowns, and values for other letters."
        )
    if free := sorted(str(x) for x in unknowns if any(solution.has(x) for solution in solutions)):
        notes.append(f"There are infinitely many solutions: {', '.join(free)} can take any value.")
    elif solutions and system.free_symbols - set(unknowns) and len(equations) > len(unknowns):
        notes.append("The list may be incomplete.")
    return solutions, notes
