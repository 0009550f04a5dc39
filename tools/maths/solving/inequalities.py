"""Solves a problem in one real variable whose answer is a region: an inequality, or an identity."""

from dataclasses import replace
from itertools import pairwise

import sympy as sp
from sympy.core.relational import Relational

from ...workers import Refusal
from ..answers import Answer, CheckVerdict, Method, check_value, find_best_answer, make_not_found_error
from ..checking.identities import is_same
from ..checking.inequalities import is_solution_set
from ..checking.integrals import list_singular_parts
from ..checking.numbers import function_of, value_of
from ..checking.roots import find_real_roots
from ..odd_roots import make_roots_real
from ..printing import TextPrinter, value_to_latex
from ..reading.building import Expr
from .exact_forms import to_exact_if_simple

MAX_ROOTS = 20
TEST_SHARE = sp.Rational(382, 1000)  # how far along an interval it is tested. The middle is often special.


def solve(condition: Expr, unknowns: list[Expr], lower: Expr, upper: Expr) -> Answer:
    """Find the region between lower and upper in which the condition holds."""
    x = unknowns[0]
    if len(unknowns) > 1 or condition.free_symbols - {x}:
        raise Refusal("An inequality can have one variable only. Give the other letters values.")
    condition = make_roots_real(condition)
    differences = [relation.lhs - relation.rhs for relation in condition.atoms(Relational)]

    domain = sp.Interval(lower, upper)
    notes = []
    if domain == sp.Reals and len(differences) == 1 and (period := sp.periodicity(differences[0], x)):
        domain = sp.Interval.Ropen(0, period)
        notes.append(f"This is one period: add any whole multiple of {period} for the rest.")
    start = value_of(domain.inf)
    end = value_of(domain.sup)

    methods: list[Method] = [
        (2, lambda: solve_with_sympy(condition, x, domain)),
        (4, lambda: solve_by_sign_chart(condition, x, domain)),
    ]
    answer = find_best_answer(
        methods, lambda region: is_solution_set(region, condition, x, start, end), "tested along the line"
    )
    if not answer:
        raise make_not_found_error(
            "The inequality could not be solved. Give lower and upper to choose a range."
        )
    is_rational = all(difference.is_rational_function(x) for difference in differences)
    if answer.value == sp.EmptySet and not is_rational:
        answer = Answer(answer.value, CheckVerdict("unverified", "a search cannot prove that there is none"))
    return present_region(answer, x).with_notes(*notes)


def solve_identity(difference: Expr, x: Expr, condition: Expr) -> Answer:
    """Answer an equation whose sides are always equal: it holds wherever the condition does."""
    zero = check_value(
        sp.S.Zero, lambda zero: is_same(zero, difference), "both sides compared at sample points"
    )
    region = sp.Reals if condition == sp.true else condition.as_set()
    return present_region(Answer(region, zero.verdict), x).with_notes(
        "It holds wherever both sides are defined."
    )


def solve_with_sympy(condition: Expr, x: Expr, domain: Expr) -> Expr | None:
    """Return SymPy's region, unless it is more than plain intervals and points."""

    def find_region(part: Expr) -> Expr:
        if isinstance(part, sp.And):
            return sp.Intersection(*map(find_region, part.args))
        if isinstance(part, sp.Or):
            return sp.Union(*map(find_region, part.args))
        return sp.solveset(part, x, domain)

    region = find_region(condition)
    return None if region.has(sp.ConditionSet, sp.ImageSet, sp.Intersection, sp.CRootOf) else region


def solve_by_sign_chart(condition: Expr, x: Expr, domain: Expr) -> Expr:
    """Cut the domain at every root and pole, and test each interval and each cut."""
    cuts = {domain.inf, domain.sup}
    for expr in list_singular_parts(condition, x):
        roots = find_real_roots(expr, x, value_of(domain.inf), value_of(domain.sup), MAX_ROOTS)
        cuts.update(to_exact_if_simple(root) for root in roots)

    holds = function_of(condition, x)  # It gives nan where the condition is undefined.
    intervals = []
    for a, b in pairwise(sorted(cuts)):
        if holds(value_of(choose_test_point(a, b))) is True:
            intervals.append(sp.Interval.open(a, b))
    points = [cut for cut in sorted(cuts) if holds_at_cut(condition, x, cut)]
    return sp.Union(*intervals, sp.FiniteSet(*points)) & domain


def choose_test_point(a: Expr, b: Expr) -> Expr:
    if a.is_finite and b.is_finite:
        return a + (b - a) * TEST_SHARE
    if a.is_finite:
        return a + 1
    if b.is_finite:
        return b - 1
    return TEST_SHARE


def holds_at_cut(condition: Expr, x: Expr, cut: Expr) -> bool:
    """Test the condition at a cut. That may be a rounded root, so a tiny difference counts as zero."""
    if not cut.is_finite:
        return False
    try:
        truths = {}
        for relation in condition.atoms(Relational):
            difference = (relation.lhs - relation.rhs).subs(x, cut).evalf(20, chop=1e-18)
            truths[relation] = relation.func(difference, 0)
        return bool(condition.xreplace(truths))
    except TypeError:  # A side is undefined there, or not real.
        return False


def present_region(answer: Answer, x: Expr) -> Answer:
    """Write the answer's region as conditions on x, such as (x < -2) | (x > 2)."""
    region = answer.value
    name = TextPrinter().doprint(x)
    answer = replace(answer, latex=rf"{value_to_latex(x)} \in {value_to_latex(region)}")
    if region == sp.Reals:
        return replace(
            answer, text=f"(-oo < {name}) & ({name} < oo)", notes=(f"Every real {x} is a solution.",)
        )
    if region == sp.EmptySet:
        note = "There is no solution." if answer.verdict.check == "verified" else "No solution was found."
        return replace(answer, text="False", notes=(note,))

    parts = region.args if isinstance(region, sp.Union) else [region]
    texts = []
    for part in sorted(parts, key=lambda part: part.inf):
        if isinstance(part, sp.FiniteSet):
            texts += [f"Eq({name}, {TextPrinter().doprint(point)})" for point in part]
        else:
            texts.append(format_interval(part, name))
    if len(texts) == 1:
        return replace(answer, text=texts[0])
    return replace(answer, text=" | ".join(f"({text})" for text in texts))


def format_interval(interval: Expr, name: str) -> str:
    lower = TextPrinter().doprint(interval.inf)
    upper = TextPrinter().doprint(interval.sup)
    below_upper = f"{name} < {upper}" if interval.right_open else f"{name} <= {upper}"
    if interval.inf.is_infinite:
        return below_upper
    if interval.sup.is_infinite:
        return f"{name} > {lower}" if interval.left_open else f"{name} >= {lower}"
    above_lower = f"{lower} < {name}" if interval.left_open else f"{lower} <= {name}"
    return f"({above_lower}) & ({below_upper})"
