"""The operations evaluate, simplify, expand and factor."""

import math
from collections.abc import Callable, Mapping
from functools import partial

import sympy as sp

from ...workers import Refusal
from ..answers import (
    Answer,
    CheckVerdict,
    Method,
    check_value,
    choose_shortest,
    find_best_answer,
    make_not_found_error,
    try_simplify,
)
from ..checking.arithmetic import is_prime, is_value_of
from ..checking.identities import is_same
from ..clock import attempt
from ..limits import MAX_DEGREE
from ..reading.building import Expr
from ..reading.powers import count_digits
from ..reading.tree import Node

COMPARED = "compared with the input at sample points"
MAX_EXPANDED_TERMS = 2000
MAX_SIMPLIFIED_DIGITS = 100  # A value with longer numbers in it is too slow to simplify.


def evaluate(value: Expr, node: Node, parts: Mapping[Node, Expr]) -> Answer:
    """Simplify the value that SymPy built from the tree `node`, and check it by recomputing the tree.

    `parts` holds the values of the given variables and of inner operations.
    """
    if isinstance(value, sp.Tuple):
        raise Refusal("Give one expression. Write decimals with a point, such as 1.5.")
    methods = [as_method(value)]
    if isinstance(value, sp.Expr) and not value.is_Atom and count_digits(value) < MAX_SIMPLIFIED_DIGITS:
        methods.insert(0, as_method(shorten_value(value)))
    answer = find_best_answer(
        methods, lambda form: is_value_of(form, node, parts), "recomputed without SymPy"
    )
    if not answer:
        raise make_not_found_error("No value could be confirmed. Check it, or work it out in parts.")
    return answer


def as_method(result: Expr) -> Method:
    """Wrap a result that is already known, so that `find_best_answer` can check it like any other."""
    return 1, lambda: result


def shorten_value(value: Expr) -> Expr:
    """Return the shortest form of a value. For a complex number, a + bi is one of those tried."""
    forms = [value]
    if value.has(sp.I) and value.is_number:
        forms.append(attempt(1, lambda: sp.expand_complex(value)))
    forms.append(attempt(0.3, value.expand))
    return try_simplify(choose_shortest(*forms))


def simplify(value: Expr) -> Answer:
    methods: list[Method] = [
        (5, lambda: find_simplest_form(value)),
        (1, lambda: sp.trigsimp(value)),
        (1, lambda: sp.cancel(value)),
    ]
    check = partial(is_same, original=value)
    if answer := find_best_answer(methods, check, COMPARED, decidable=False):
        return answer
    return check_value(value, check, COMPARED).with_notes("No simpler form was found.")


def find_simplest_form(value: Expr) -> Expr:
    """Apply SymPy's general simplifier, and then see whether a special one shortens its result."""
    simplified = sp.simplify(value)
    rewriters = (sp.factor, sp.expand, sp.cancel, sp.trigsimp, sp.sqrtdenest, sp.radsimp)
    forms = [attempt(0.3, partial(rewriter, simplified)) for rewriter in rewriters]
    return choose_shortest(simplified, *forms)


def expand(value: Expr) -> Answer:
    refuse_long_expansion(value)
    return rewrite(value, expand_products_or_functions)


def refuse_long_expansion(value: Expr) -> None:
    for power in value.atoms(sp.Pow):
        if power.base.is_Add and power.exp.is_Integer and power.base.free_symbols:
            base_terms = len(power.base.args)
            expanded_terms = math.comb(abs(int(power.exp)) + base_terms - 1, base_terms - 1)
            if expanded_terms > MAX_EXPANDED_TERMS:
                raise Refusal(
                    f"The expansion is over the limit of {MAX_EXPANDED_TERMS:,} terms. Use a lower power."
                )


def expand_products_or_functions(value: Expr) -> Expr:
    """Multiply out. If that changes nothing, expand functions such as sin(x + y) instead."""
    expanded = sp.expand(value)
    if expanded == value:
        return sp.expand(value, trig=True, func=True)
    return expanded


def factor(value: Expr) -> Answer:
    if value.is_Rational:
        return factor_number(value)
    refuse_high_degree(value)
    answer = rewrite(value, sp.factor)
    if answer.value.is_Add:
        return answer.with_notes("It has no factors with rational coefficients.")
    return answer


def factor_number(value: Expr) -> Answer:
    """Write an integer or a fraction as a product of powers of primes."""
    if value in (0, 1, -1):
        raise Refusal(f"{value} has no prime factors. Give a larger whole number, or a polynomial.")
    exponents = attempt(8, lambda: sp.factorrat(abs(value)))
    if exponents is None:
        raise Refusal("The prime factors were not found within the time limit. Try a smaller number.")
    powers = sorted((int(prime), int(exponent)) for prime, exponent in exponents.items())

    product = sp.prod(sp.Integer(prime) ** exponent for prime, exponent in powers)
    is_right = product == abs(value) and all(is_prime(prime) for prime, _ in powers)
    verdict = CheckVerdict.of(is_right, "multiplied back, and each factor tested for primality")

    texts = []
    latex_texts = []
    for prime, exponent in powers:
        texts.append(str(prime) if exponent == 1 else f"{prime}**{exponent}")
        latex_texts.append(str(prime) if exponent == 1 else f"{prime}^{{{exponent}}}")
    sign = "-" if value < 0 else ""
    answer = Answer(value, verdict, text=sign + "*".join(texts), latex=sign + r" \cdot ".join(latex_texts))
    if powers == [(value, 1)]:
        return answer.with_notes(f"{value} is prime.")
    return answer


def rewrite(value: Expr, rewriter: Callable[[Expr], Expr]) -> Answer:
    """Put an expression into another form, and check that its value is still the same."""
    if answer := find_best_answer([(8, lambda: rewriter(value))], partial(is_same, original=value), COMPARED):
        return answer
    raise Refusal("No answer was found within the time limit. Try a smaller expression.")


def refuse_high_degree(value: Expr) -> None:
    for power in value.atoms(sp.Pow):
        if power.base.free_symbols and power.exp.is_Rational and abs(power.exp) > MAX_DEGREE:
            raise Refusal(f"The power {power.exp} is over the limit of {MAX_DEGREE:,}. Use a lower one.")
