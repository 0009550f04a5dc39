"""sum, and products written as product(...)."""

from collections.abc import Iterator
from functools import partial

import mpmath as mp
import sympy as sp

from ..answers import NUMERIC, Answer, Method, Verdict, assuming, best, not_found, shortest, tidy
from ..checking.integrals import is_near
from ..checking.numbers import Values, agree, all_agree, function_of, samples, to_sympy, value_of
from ..checking.sums import DIGITS, MAX_ADDED_TERMS, estimate
from ..clock import attempt
from ..limits import Refusal
from ..reading.building import Expr

ADDED = "the terms added up numerically"


def refuse_bad_bounds(f: Expr, k: Expr, lower: Expr, upper: Expr) -> None:
    if any(end.is_number and not (end.is_Integer or end in (sp.oo, -sp.oo)) for end in (lower, upper)):
        raise Refusal("The bounds must be whole numbers, letters or oo.")
    if (upper - lower).is_extended_negative:
        raise Refusal("The lower bound is above the upper one. Swap them.")
    if lower.is_number and upper.is_number:
        start = lower if lower.is_finite else min(-20, upper - 40)
        for index in range(int(start), int(min(upper, start + 40)) + 1):
            if f.subs(k, index).has(sp.zoo, sp.nan):
                raise Refusal(f"The term for {k} = {index} is undefined. Choose bounds that leave it out.")


def cases_for(f: Expr, k: Expr, lower: Expr, upper: Expr) -> Iterator[Values]:
    """Whole numbers for letters in the bounds. Other letters are small, so that a power series converges."""
    for index, values in enumerate(samples((f.free_symbols - {k}) | (lower + upper).free_symbols, 3)):
        scaled = {name: value / 4 if index < 2 else value + 1 for name, value in values.items()}
        yield (
            scaled
            | dict.fromkeys(lower.free_symbols, 1 + index)
            | dict.fromkeys(upper.free_symbols, 5 + 3 * index)
        )


def total(f: Expr, k: Expr, lower: Expr, upper: Expr) -> Answer:
    refuse_bad_bounds(f, k, lower, upper)
    cases = list(cases_for(f, k, lower, upper))
    estimates = [
        attempt(
            3 / len(cases), partial(estimate, function_of(f, k, at), value_of(lower, at), value_of(upper, at))
        )
        for at in cases
    ]
    first = None if cases[0] else estimates[0]
    if first and mp.isnan(first.value):
        raise Refusal("The sum does not converge: its terms do not tend to 0. Give a finite upper bound.")
    if first and mp.isinf(first.value):
        verdict = Verdict("verified", f"the terms are at least as large as a multiple of 1/({k} log {k})")
        return Answer(sp.oo if first.value > 0 else -sp.oo, verdict, ("The sum diverges.",))

    def check(result: Expr) -> bool | None:
        with mp.workdps(DIGITS):
            pairs = zip(cases, estimates, strict=True)
            return all_agree(
                is_near(value_of(result, at), e) for at, e in pairs if e and mp.isfinite(e.value)
            )

    def closed(term: Expr) -> Expr:
        counts = (lower + upper).free_symbols
        result = assuming(
            sp.summation, term, sp.Tuple(k, lower, upper), symbols=counts, integer=True, positive=True
        )
        if result.is_Piecewise and result.args[-1].expr.has(sp.Sum):
            result, condition = result.args[0]
            conditions.append(f"This holds where {condition}.")
        return shortest(tidy(result), attempt(0.3, lambda: sp.factor(result)))

    conditions: list[str] = []
    methods: list[Method] = [
        (2.5, lambda: closed(f)),
        (1.5, lambda: by_partial_fractions(f, k, lower, upper)),
    ]
    if (upper - lower).is_Integer and upper - lower < MAX_ADDED_TERMS:
        methods.insert(0, (2, lambda: sp.Add(*(f.subs(k, n) for n in range(lower, upper + 1)))))
    answer = best(methods, check, ADDED, decidable=any(estimates))
    is_long = answer and first and sp.count_ops(answer.value) > 100
    if answer and not is_long:
        return answer.noting(*conditions, "The sum diverges." if answer.value.is_infinite else "")
    if not first:
        raise not_found("No value was found for the sum. Try fewer terms, and give other letters values.")
    verdict = (
        answer.verdict if answer else Verdict("unverified", "two numeric estimates agree; no second method")
    )
    return Answer(to_sympy(first.value), verdict, (NUMERIC,))


def by_partial_fractions(f: Expr, k: Expr, lower: Expr, upper: Expr) -> Expr | None:
    """An endless sum of a rational function is a sum of polygamma values, one for each pole."""
    f = sp.combsimp(f)
    if upper != sp.oo or not f.is_rational_function(k):
        return None
    if lower == -sp.oo:
        right: Expr = by_partial_fractions(f, k, sp.S.Zero, upper)
        return tidy(right + by_partial_fractions(f.subs(k, -k), k, sp.S.One, upper))
    result = sp.S.Zero
    for term in sp.Add.make_args(sp.apart(f, k, full=True).doit()):
        coefficient, rest = term.as_independent(k, as_Add=False)
        base, power = rest.as_base_exp()
        slope, offset = sp.Poly(base, k).all_coeffs()
        scale = coefficient * slope**power * (-1) ** power / sp.factorial(-power - 1)
        result += scale * sp.polygamma(-power - 1, lower + offset / slope)
    return tidy(sp.expand_func(result).expand())


def product(f: Expr, k: Expr, lower: Expr, upper: Expr) -> Answer:
    refuse_bad_bounds(f, k, lower, upper)

    def pair(result: Expr, at: Values) -> tuple[Expr, Expr]:
        indices = range(int(value_of(lower, at)), int(value_of(upper, at)) + 1)
        return value_of(result, at), mp.fprod(map(function_of(f, k, at), indices))

    def check(result: Expr) -> bool | None:
        return all_agree(agree(partial(pair, result, at)) for at in cases_for(f, k, lower, upper))

    if answer := best(
        [(5, lambda: tidy(sp.product(f, (k, lower, upper))))], check, "the factors multiplied out"
    ):
        return answer
    raise not_found("No value was found for the product. Try the sum of the logarithms of its factors.")
