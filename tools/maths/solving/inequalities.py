"""solve, for inequalities in one real variable."""

from itertools import pairwise

import mpmath as mp
import sympy as sp

from ..answers import Answer, Method, Verdict, best, checked, not_found
from ..checking.identities import is_same
from ..checking.inequalities import is_solution_set
from ..checking.integrals import switches
from ..checking.numbers import function_of, to_sympy, value_of
from ..checking.roots import find_real_roots
from ..limits import Refusal
from ..printing import Text, latex
from ..reading.building import Expr

MOST_ENDS = 20


def solve(condition: Expr, unknowns: list[Expr], lower: Expr, upper: Expr) -> Answer:
    x, notes = unknowns[0], []
    if len(unknowns) > 1 or condition.free_symbols - {x}:
        raise Refusal("An inequality can have one variable only. Give the other letters values.")
    condition = condition.replace(
        is_odd_root, lambda p: sp.sign(p.base) ** (p.exp.p % 2) * abs(p.base) ** p.exp
    )
    domain = sp.Interval(lower, upper)
    relations = list(condition.atoms(sp.core.relational.Relational))
    differences = [relation.lhs - relation.rhs for relation in relations]
    if domain == sp.Reals and len(relations) == 1 and (period := sp.periodicity(differences[0], x)):
        domain = sp.Interval.Ropen(0, period)
        notes.append(f"This is one period: add any whole multiple of {period} for the rest.")
    start, end = value_of(domain.inf), value_of(domain.sup)

    def exact(part: Expr) -> Expr:
        if isinstance(part, sp.And | sp.Or):
            return (sp.Intersection if isinstance(part, sp.And) else sp.Union)(*map(exact, part.args))
        return sp.solveset(part, x, domain)

    def by_signs() -> Expr:
        """Cut the line at every root, pole and edge of the domain, and test each piece."""
        parts = switches(condition, x)
        cuts = {cut(root) for part in parts for root in find_real_roots(part, x, start, end, MOST_ENDS)}
        ends, holds = sorted({domain.inf, domain.sup, *cuts}), function_of(condition, x)
        pieces = [sp.Interval.open(a, b) for a, b in pairwise(ends) if holds(value_of(between(a, b))) is True]
        return sp.Union(*pieces, sp.FiniteSet(*filter(includes, ends))) & domain

    def includes(point: Expr) -> bool:
        try:
            at = {
                r: r.func(d.subs(x, point).evalf(20, chop=1e-18), 0)
                for r, d in zip(relations, differences, strict=True)
            }
            return bool(point.is_finite and condition.xreplace(at))
        except TypeError:  # undefined, or not real
            return False

    def plain() -> Expr | None:
        region = exact(condition)
        return None if region.has(sp.ConditionSet, sp.ImageSet, sp.Intersection, sp.CRootOf) else region

    methods: list[Method] = [(2, plain), (4, by_signs)]
    answer = best(
        methods, lambda region: is_solution_set(region, condition, x, start, end), "tested along the line"
    )
    if not answer:
        raise not_found("The inequality could not be solved. Give lower and upper to choose a range.")
    if not answer.value and not all(difference.is_rational_function(x) for difference in differences):
        answer = Answer(answer.value, Verdict("unverified", "a search cannot prove that there is none"))
    return described(answer, x).noting(*notes)


def is_odd_root(part: Expr) -> bool:
    """SymPy takes x^(2/3) to be complex where x is negative."""
    return bool(part.is_Pow and part.exp.is_Rational and part.exp.q > 1 and part.exp.q % 2)


def cut(root: Expr) -> Expr:
    for unit in (sp.S.One, sp.pi):
        guess = sp.Rational(float(root / value_of(unit))).limit_denominator(100) * unit
        with mp.workdps(30):
            if abs(value_of(guess) - root) < 1e-25:
                return guess
    return to_sympy(root, 30)


def between(a: Expr, b: Expr) -> Expr:
    if a.is_finite and b.is_finite:
        return a + (b - a) * sp.Rational(382, 1000)
    return a + 1 if a.is_finite else b - 1 if b.is_finite else sp.Rational(382, 1000)


def identity(difference: Expr, x: Expr, condition: Expr) -> Answer:
    answer = checked(
        sp.S.Zero, lambda zero: is_same(zero, difference), "both sides compared at sample points"
    )
    region = sp.Reals if condition == sp.true else condition.as_set()
    return described(Answer(region, answer.verdict), x).noting("It holds wherever both sides are defined.")


def described(answer: Answer, x: Expr) -> Answer:
    region, name = answer.value, Text().doprint(x)
    if region in (sp.Reals, sp.EmptySet):
        none = "There is no solution." if answer.verdict.check == "verified" else "No solution was found."
        note = f"Every real {x} is a solution." if region else none
        text = f"(-oo < {name}) & ({name} < oo)" if region else "False"
        return Answer(region, answer.verdict, (note,), text, rf"{latex(x)} \in {latex(region)}")
    parts = sorted(region.args if isinstance(region, sp.Union) else [region], key=lambda part: part.inf)
    texts = [text for part in parts for text in as_conditions(part, name)]
    text = texts[0] if len(texts) == 1 else " | ".join(f"({text})" for text in texts)
    return Answer(region, answer.verdict, answer.notes, text, rf"{latex(x)} \in {latex(region)}")


def as_conditions(part: Expr, name: str) -> list[str]:
    show = Text().doprint
    if isinstance(part, sp.FiniteSet):
        return [f"Eq({name}, {show(point)})" for point in part]
    below = f"{name} {'<' if part.right_open else '<='} {show(part.sup)}"
    if part.inf.is_infinite:
        return [below]
    if part.sup.is_infinite:
        return [f"{name} {'>' if part.left_open else '>='} {show(part.inf)}"]
    return [f"({show(part.inf)} {'<' if part.left_open else '<='} {name}) & ({below})"]
