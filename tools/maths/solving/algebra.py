"""evaluate, simplify, expand and factor."""

import math
from collections.abc import Mapping
from functools import partial

import sympy as sp

from ..answers import Answer, Method, Verdict, best, checked, not_found, shortest, tidy
from ..checking.arithmetic import is_prime, is_value_of
from ..checking.identities import is_same
from ..clock import attempt
from ..limits import HIGHEST_DEGREE, Refusal
from ..reading.building import Expr, digits
from ..reading.tree import Node

SAME = "compared with the input at sample points"
MOST_TERMS = 2000


def evaluate(value: Expr, node: Node, parts: Mapping[Node, Expr]) -> Answer:
    if isinstance(value, sp.Tuple):
        raise Refusal("Give one expression. Write decimals with a point, such as 1.5.")
    forms = [value]
    if isinstance(value, sp.Expr) and not value.is_Atom and digits(value) < 100:
        expanded = attempt(
            1, lambda: sp.expand_complex(value) if value.is_number and value.has(sp.I) else None
        )
        forms.insert(0, tidy(shortest(value, expanded, attempt(0.3, value.expand))))
    methods: list[Method] = [(1, partial(lambda form: form, form)) for form in forms]
    answer = best(methods, lambda form: is_value_of(form, node, parts), "recomputed without SymPy")
    if not answer:
        raise not_found("No value could be confirmed. Check it, or work it out in parts.")
    return answer


def simplify(value: Expr) -> Answer:
    def simplest() -> Expr:
        others = (sp.factor, sp.expand, sp.cancel, sp.trigsimp, sp.sqrtdenest, sp.radsimp)
        first = sp.simplify(value)
        return shortest(first, *(attempt(0.3, partial(method, first)) for method in others))

    methods: list[Method] = [(5, simplest), (1, lambda: sp.trigsimp(value)), (1, lambda: sp.cancel(value))]
    answer = best(methods, lambda form: is_same(form, value), SAME, decidable=False)
    return answer or checked(value, lambda form: is_same(form, value), SAME).noting(
        "No simpler form was found."
    )


def expand(value: Expr) -> Answer:
    for power in value.atoms(sp.Pow):
        if power.base.is_Add and power.exp.is_Integer and power.base.free_symbols:
            terms = len(power.base.args)
            if math.comb(abs(int(power.exp)) + terms - 1, terms - 1) > MOST_TERMS:
                raise Refusal(f"The expansion is over the limit of {MOST_TERMS:,} terms. Use a lower power.")

    def expanded() -> Expr:
        result = sp.expand(value)
        return sp.expand(value, trig=True, func=True) if result == value else result

    return same_or_refused([(8, expanded)], value)


def factor(value: Expr) -> Answer:
    if value.is_Rational:
        return factor_number(value)
    refuse_high_degree(value)
    answer = same_or_refused([(8, lambda: sp.factor(value))], value)
    return answer.noting("It has no factors with rational coefficients." if answer.value.is_Add else "")


def same_or_refused(methods: list[Method], value: Expr) -> Answer:
    if answer := best(methods, lambda form: is_same(form, value), SAME):
        return answer
    raise Refusal("No answer was found within the time limit. Try a smaller expression.")


def refuse_high_degree(value: Expr) -> None:
    for power in value.atoms(sp.Pow):
        if power.base.free_symbols and power.exp.is_Rational and abs(power.exp) > HIGHEST_DEGREE:
            raise Refusal(f"The power {power.exp} is over the limit of {HIGHEST_DEGREE:,}. Use a lower one.")


def factor_number(value: Expr) -> Answer:
    if value in (0, 1, -1):
        raise Refusal(f"{value} has no prime factors. Give a larger whole number, or a polynomial.")
    found = attempt(8, lambda: sp.factorrat(abs(value)))
    if found is None:
        raise Refusal("The prime factors were not found within the time limit. Try a smaller number.")
    powers = sorted((int(prime), int(count)) for prime, count in found.items())
    product = sp.prod(sp.Integer(prime) ** count for prime, count in powers)
    holds = product == abs(value) and all(is_prime(prime) for prime, _ in powers)
    sign = "-" if value < 0 else ""
    return Answer(
        value,
        Verdict.of(holds, "multiplied back, and each factor tested for primality"),
        (f"{value} is prime.",) if powers == [(value, 1)] else (),
        text=sign + "*".join(f"{prime}**{count}" if count != 1 else str(prime) for prime, count in powers),
        latex=sign + r" \cdot ".join(f"{p}^{{{count}}}" if count != 1 else str(p) for p, count in powers),
    )
