"""solve, for a recurrence such as a(n) = 2a(n - 1) + 1, or T(n) = 2T(n/2) + n."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import mpmath as mp
import sympy as sp

from ..answers import Answer, Method, best, checked, not_found, tidy
from ..checking.numbers import Number, Values, agree, all_agree, samples, value_of
from ..limits import Refusal
from ..printing import latex
from ..reading.building import Builder, Expr, digits
from ..reading.statement import equation
from ..reading.tree import Node

MOST_STEPS = 5000
EXAMPLE = "Write one recurrence and its first terms, such as a(n) = 2a(n - 1) + 1, a(0) = 0."


def solve(items: Sequence[Node], name: str, n: Expr, point: Expr | None) -> Answer:
    a = sp.Function(name)
    builder = Builder({name: a(n), "": n}, real_roots=False)
    rules, starts = [], {}
    for item in items:
        left, right = map(builder.build, equation(item).args[:2])
        if item.kind == "unknown" and left.args[0].is_Integer:
            point = left.args[0]
        elif left.func == a and left.args[0].is_Integer and not right.has(a):
            starts[left.args[0]] = right
        else:
            rules.append(left - right)
    if len(rules) != 1 or any(equation(item).text != "=" for item in items):
        raise Refusal(EXAMPLE)
    rule, index, notes = rules[0], n, []
    ratios = {n / term.args[0] for term in rule.atoms(a)} - {1}
    if len(ratios) == 1 and (base := ratios.pop()).is_Integer:  # with n = 2^k, halving is a step back
        if not all(sp.log(place, base).is_Integer for place in [*starts, point or 1]):
            raise Refusal(f"Terms are defined only where {n} is a power of {base}. Start from {name}(1).")
        rule = rule.xreplace({a(n): a(n), a(n / base): a(n - 1), n: base**n})
        starts, index = {sp.log(place, base): v for place, v in starts.items()}, sp.log(n, base)
        notes = [f"This is exact where {n} is a power of {base}."]
    shifts = [term.args[0] - n for term in rule.atoms(a)]
    if not shifts or not all(shift.is_Integer for shift in shifts):
        raise Refusal(EXAMPLE)
    rule, order = rule.subs(n, n - min(shifts)), int(max(shifts) - min(shifts))
    place = None if point is None else index.subs(n, point)
    if answer := closed(rule, a(n), order, starts):
        value = tidy(answer.value.subs(n, index if place is None else place).expand())
        notes += [f"In general it is {answer.value}."] * (place is not None and index == n)
        notes += ["C0, C1 and so on are arbitrary constants."] * (len(starts) < order)
        answer = replace(answer, value=value)
    elif place is not None and len(starts) == order and 0 <= place - min(starts) <= MOST_STEPS:
        answer = stepped(rule, a(n), starts, place)
    else:
        raise not_found("No closed form was found. For one term, give the first terms and a point.")
    subject = a(n if point is None else point)
    return replace(answer, latex=f"{latex(subject)} = {latex(answer.value)}").noting(
        f"This is {subject}.", *notes
    )


def closed(rule: Expr, term: Expr, order: int, starts: dict[Expr, Expr]) -> Answer | None:
    a, (n,), first = term.func, term.args, min(starts, default=sp.S.One)

    def check(formula: Expr) -> bool | None:
        def residual(expr: Expr, at: Values) -> tuple[Number, Number]:
            known = {t: value_of(formula, {**at, n: value_of(t.args[0], at)}) for t in expr.atoms(a)}
            names = {t: sp.Dummy() for t in known}
            return value_of(expr.xreplace(names), {**at, **{names[t]: v for t, v in known.items()}}), 0

        if len(formula.free_symbols - letters) != max(order - len(starts), 0):
            return False  # a solution, perhaps, but not the general one
        at = next(samples((formula.free_symbols | letters) - {n}, 1))
        tests = [(rule, first + step) for step in range(12)] + [(a(k) - v, k) for k, v in starts.items()]
        return all_agree((agree(partial(residual, e, at | {n: mp.mpf(k)})) for e, k in tests), len(tests))

    def unrolled() -> Expr:
        """Any linear recurrence of the first order is a product and a sum."""
        ((following,), k) = sp.solve(rule, a(n + 1)), sp.Dummy(integer=True, positive=True)
        growth = tidy(sp.product(following.diff(term).subs(n, k), (k, first, n - 1)))
        added = sp.summation(
            tidy((following.subs(term, 0) / growth.subs(n, n + 1)).subs(n, k)), (k, first, n - 1)
        )
        return growth * (starts.get(first, sp.Symbol("C0")) + added)

    letters = sp.Tuple(rule, *starts.values()).free_symbols
    methods: list[Method] = [(3, lambda: sp.rsolve(rule, term, {a(k): v for k, v in starts.items()}))]
    methods += [(2, unrolled)] * (order == 1)
    return best(methods, check, "substituted back")


def stepped(rule: Expr, term: Expr, starts: dict[Expr, Expr], place: Expr) -> Answer:
    a, (n,), order = term.func, term.args, len(starts)
    names = [sp.Dummy() for _ in range(order)]
    formulas = sp.solve(rule, a(n + order))
    if len(formulas) != 1 or max(starts) - min(starts) != order - 1:
        raise Refusal(EXAMPLE)
    following = formulas[0].xreplace({a(n + k): name for k, name in enumerate(names)})

    def run(convert: Expr, step: Expr) -> Expr:
        terms = [convert(starts[k]) for k in sorted(starts)]
        for k in range(min(starts), place - order + 1):
            terms.append(step({n: convert(sp.S(k)), **dict(zip(names, terms[-order:], strict=True))}))
        return terms[place - min(starts)]

    def exactly(at: Values) -> Expr:
        value = following.xreplace(at)
        return value if value.is_Rational and digits(value) < 1000 else value.evalf(200)

    def pair() -> tuple[Number, Number]:
        return value_of(value), run(value_of, partial(value_of, following))

    value = run(sp.S, exactly)
    answer = checked(value, lambda _: agree(pair), "stepped again without SymPy")
    if answer.verdict.check == "refuted" or value.free_symbols:
        raise Refusal("That term could not be confirmed. Ask for an earlier one, and give letters values.")
    return answer
