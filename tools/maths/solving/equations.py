"""solve: one equation, or a system. Polynomials get all their roots, and other equations their real ones."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import mpmath as mp
import sympy as sp

from ..answers import Answer, Verdict, assuming, not_found, readable
from ..checking.identities import is_same
from ..checking.numbers import all_agree, is_real, to_sympy, value_of
from ..checking.roots import find_real_roots, is_among, is_zero_on_an_interval, satisfies
from ..clock import attempt, stalls
from ..limits import Refusal
from ..printing import latex
from ..reading.building import Builder, Expr
from ..reading.statement import equation
from ..reading.tree import Node
from . import congruences, inequalities
from .algebra import refuse_high_degree
from .systems import INCOMPLETE, numerators, solve_system

MOST_ROOTS = 20
MOST_COMPLEX_ROOTS = 30  # above this degree, as in a loan over 360 months, only real roots are sought
SUBSTITUTED = "substituted back"
SOME_NUMERIC = "Solutions with no short closed form are numeric."


def solve(
    items: Sequence[Node], builder: Builder, unknowns: list[Expr], lower: Expr | None, upper: Expr | None
) -> Answer:
    relations = [part for item in items for part in (item.args if item.kind == "and" else (equation(item),))]
    ends = (-sp.oo if lower is None else lower, sp.oo if upper is None else upper)
    if not all(end.is_extended_real for end in ends) or ends[0] >= ends[1]:
        raise Refusal("lower and upper must be real numbers, with lower the smaller. Or leave them out.")
    conditions = [builder.build(node) for node in relations if node.text != "="]
    x = unknowns[0]
    limits = [] if lower is None and upper is None else [x >= ends[0], x <= ends[1]]
    remainders = [congruences.read(node, builder, unknowns) for node in relations if node.text == "="]
    if remainders and all(remainders):
        conditions += limits
        return congruences.solve([*filter(None, remainders)], unknowns, conditions, span(conditions, x))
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
    conditions += limits
    if len(equations) == len(unknowns) == 1:
        if is_same(sp.S.Zero, equations[0]) and attempt(1, lambda: sp.simplify(equations[0])) == 0:
            return inequalities.identity(equations[0], x, sp.And(*conditions))
        if is_zero_on_an_interval(equations[0], x):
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
    """Only a proof shows that there is none."""
    others = sorted(sp.Tuple(*equations).free_symbols - set(unknowns), key=str)
    is_rational = all(expr.is_rational_function(*unknowns) for expr in equations)
    real = {x: sp.Dummy(real=True) for x in unknowns}
    basis = is_rational and attempt(2, lambda: sp.groebner(numerators(equations), *unknowns, *others).exprs)
    if basis == [1]:
        return Answer([], Verdict("verified", "the equations reduce to 1 = 0"), ("There is no solution.",))
    if is_rational and excluded and not others and not notes:
        verdict = Verdict("verified", "every candidate is ruled out")
        return Answer([], verdict, ("There is no solution where it is defined and any conditions hold.",))
    if any(e.xreplace(real).is_positive or e.xreplace(real).is_negative for e in equations):
        return Answer([], Verdict("verified", "one side is always larger"), ("There is no real solution.",))
    if stalls:
        raise not_found("No solution was found. Give lower and upper, or fewer equations.")
    needs = [f"{sp.factor(g)} = 0" for g in basis or [] if not g.has(*unknowns)]
    note = (
        f"There can be a solution only if {' and '.join(needs)}." if needs else "No real solution was found."
    )
    verdict = Verdict("unverified", "a search cannot prove that there is none")
    return Answer([], verdict, (note, *(n for n in notes if "discarded" in n)))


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
        raise not_found(f"No formula for {x} was found. Give the other letters values, for a numeric answer.")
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
            notes.insert(0, f"These are in one period: add any whole multiple of {period} for the rest.")
        turns = range(min(int((upper - lower) / period) + 1, MOST_ROOTS))
        firsts = (root - period * sp.floor((root - lower) / period) for root in roots)
        roots = [root for first in firsts for turn in turns if (root := first + turn * period) <= upper]
    with mp.workdps(30):
        known = [value_of(root) for root in roots]
        more = attempt(2.5, lambda: find_real_roots(expr, x, value_of(lower), value_of(upper), MOST_ROOTS))
    if more is None:
        more, notes = [], [*notes, "The search for more ran out of time."]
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
            raise not_found(
                f"No formula for {x} was found. Give the other letters values, for a numeric answer."
            )
    if whole.degree() > 0 and whole.LC().free_symbols:
        notes.append(f"This takes {sp.factor(whole.LC()).as_coeff_Mul()[1]} not to be 0.")
    return [sp.Tuple(root) for root in dict.fromkeys(roots)], notes
