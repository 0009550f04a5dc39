"""The operation sum, and products that are written as product(...)."""

from collections.abc import Callable
from functools import partial

import mpmath as mp
import sympy as sp

from ...workers import Refusal
from ..answers import (
    NUMERIC,
    Answer,
    CheckVerdict,
    Method,
    call_assuming,
    choose_shortest,
    find_best_answer,
    make_not_found_error,
    try_simplify,
)
from ..checking.integrals import Estimate, matches_estimate
from ..checking.numbers import Number, Values, agree, all_agree, function_of, samples, to_sympy, value_of
from ..checking.sums import DIGITS, MAX_ADDED_TERMS, estimate_sum
from ..clock import attempt
from ..reading.building import Expr
from .conditions import add_conditions

INSPECTED_TERMS = 40  # how many terms are searched for one that is undefined
MAX_EXACT_OPERATIONS = 100  # A longer exact value is given as a decimal.
DIVERGES = "The sum diverges."


def summation(f: Expr, k: Expr, lower: Expr, upper: Expr) -> Answer:
    """Add up f for k from lower to upper inclusive."""
    refuse_bad_bounds(f, k, lower, upper)
    cases = sample_parameters(f, k, lower, upper)
    estimates = []
    for values in cases:
        bounds = value_of(lower, values), value_of(upper, values)
        estimates.append(attempt(3 / len(cases), partial(estimate_sum, function_of(f, k, values), *bounds)))

    # With parameters, an estimate is only of one sample, and so cannot stand as the answer.
    has_parameters = bool(cases[0])
    numeric = None if has_parameters else estimates[0]
    if numeric and not mp.isfinite(numeric.value):
        return report_divergence(numeric, k)

    check = partial(matches_each_estimate, cases=cases, estimates=estimates)
    answer = find_exact_sum(f, k, lower, upper, check, decidable=any(estimates))
    if numeric and not answer:
        verdict = CheckVerdict("unverified", "two numeric estimates agree; no second method")
        return Answer(to_sympy(numeric.value), verdict, (NUMERIC,))
    if not answer:
        raise make_not_found_error(
            "No value was found for the sum. Try fewer terms, and give other letters values."
        )
    if numeric and sp.count_ops(answer.value) > MAX_EXACT_OPERATIONS:
        return Answer(to_sympy(numeric.value), answer.verdict, (NUMERIC,))
    if answer.value.is_infinite:
        answer = answer.with_notes(DIVERGES)
    return add_series_conditions(answer, is_sum, f, k, lower, upper)


def add_series_conditions(
    answer: Answer, check: Callable[..., bool | None], f: Expr, k: Expr, lower: Expr, upper: Expr
) -> Answer:
    """Add the conditions that a sum or a product needs. The letters in its bounds stand for whole numbers."""
    counts = lower.free_symbols | upper.free_symbols
    parameters = (f.free_symbols - {k}) | counts
    return add_conditions(answer, parameters, check, f, k, lower, upper, integers=counts)


def is_sum(result: Expr, f: Expr, k: Expr, lower: Expr, upper: Expr) -> bool | None:
    """Check a sum that has no parameters. Nothing is claimed about bounds that are in the wrong order."""
    if lower > upper:
        return True
    estimate = estimate_sum(function_of(f, k), value_of(lower), value_of(upper))
    with mp.workdps(DIGITS):
        return matches_estimate(value_of(result), estimate)


def is_product(result: Expr, f: Expr, k: Expr, lower: Expr, upper: Expr) -> bool | None:
    """Check a product as `is_sum` checks a sum."""
    if lower > upper:
        return True
    indices = range(int(lower), int(upper) + 1)
    return agree(lambda: (value_of(result), mp.fprod(map(function_of(f, k), indices))))


def report_divergence(numeric: Estimate, k: Expr) -> Answer:
    """Answer for a sum whose estimate is infinite, or refuse one that has no limit at all."""
    if mp.isnan(numeric.value):
        raise Refusal("The sum does not converge: its terms do not tend to 0. Give a finite upper bound.")
    verdict = CheckVerdict("verified", f"the terms are at least as large as a multiple of 1/({k} log {k})")
    return Answer(sp.oo if numeric.value > 0 else -sp.oo, verdict, (DIVERGES,))


def matches_each_estimate(result: Expr, cases: list[Values], estimates: list[Estimate | None]) -> bool | None:
    """Check a result at each sample of the parameters for which the sum converges."""
    outcomes = []
    with mp.workdps(DIGITS):
        for values, expected in zip(cases, estimates, strict=True):
            if expected and mp.isfinite(expected.value):
                outcomes.append(matches_estimate(value_of(result, values), expected))
    return all_agree(outcomes)


def find_exact_sum(
    f: Expr, k: Expr, lower: Expr, upper: Expr, check: Callable[[Expr], bool | None], *, decidable: bool
) -> Answer | None:
    conditions = []

    def term_by_term() -> Expr:
        return sp.Add(*(f.subs(k, index) for index in range(lower, upper + 1)))

    def by_formula() -> Expr:
        counts = (lower + upper).free_symbols
        bounds = sp.Tuple(k, lower, upper)
        result = call_assuming(sp.summation, f, bounds, symbols=counts, integer=True, positive=True)
        # For x^k, SymPy gives 1/(1 - x) where |x| < 1, and otherwise the sum unevaluated.
        if result.is_Piecewise and result.args[-1].expr.has(sp.Sum):
            result, condition = result.args[0]
            conditions.extend(sp.And.make_args(condition))
        return choose_shortest(try_simplify(result), attempt(0.3, lambda: sp.factor(result)))

    methods: list[Method] = []
    if (upper - lower).is_Integer and upper - lower < MAX_ADDED_TERMS:
        methods.append((2, term_by_term))
    methods.append((2.5, by_formula))
    methods.append((1.5, lambda: sum_partial_fractions(f, k, lower, upper)))
    answer = find_best_answer(methods, check, "the terms added up numerically", decidable=decidable)
    return answer.with_conditions(*conditions) if answer else None


def sum_partial_fractions(f: Expr, k: Expr, lower: Expr, upper: Expr) -> Expr | None:
    """Sum a rational function to infinity. Each of its partial fractions gives a polygamma value."""
    f = sp.combsimp(f)
    if upper != sp.oo or not f.is_rational_function(k):
        return None
    if lower == -sp.oo:
        from_zero: Expr = sum_partial_fractions(f, k, sp.S.Zero, upper)
        below_zero = sum_partial_fractions(f.subs(k, -k), k, sp.S.One, upper)
        return try_simplify(from_zero + below_zero)

    total = sp.S.Zero
    for fraction in sp.Add.make_args(sp.apart(f, k, full=True).doit()):
        # The fraction is coefficient * (slope*k + offset)^exponent, with a negative exponent.
        coefficient, power = fraction.as_independent(k, as_Add=False)
        base, exponent = power.as_base_exp()
        slope, offset = sp.Poly(base, k).all_coeffs()
        order = -exponent - 1
        scale = coefficient * slope**exponent * (-1) ** exponent / sp.factorial(order)
        total += scale * sp.polygamma(order, lower + offset / slope)
    return try_simplify(sp.expand_func(total).expand())


def product(f: Expr, k: Expr, lower: Expr, upper: Expr) -> Answer:
    """Multiply f for k from lower to upper inclusive."""
    refuse_bad_bounds(f, k, lower, upper)

    def both_values(result: Expr, values: Values) -> tuple[Number, Number]:
        indices = range(int(value_of(lower, values)), int(value_of(upper, values)) + 1)
        factors = map(function_of(f, k, values), indices)
        return value_of(result, values), mp.fprod(factors)

    def check(result: Expr) -> bool | None:
        cases = sample_parameters(f, k, lower, upper)
        return all_agree(agree(partial(both_values, result, values)) for values in cases)

    methods: list[Method] = [(5, lambda: try_simplify(sp.product(f, (k, lower, upper))))]
    if answer := find_best_answer(methods, check, "the factors multiplied out"):
        return add_series_conditions(answer, is_product, f, k, lower, upper)
    raise make_not_found_error(
        "No value was found for the product. Try the sum of the logarithms of its factors."
    )


def refuse_bad_bounds(f: Expr, k: Expr, lower: Expr, upper: Expr) -> None:
    for bound in (lower, upper):
        if bound.is_number and not (bound.is_Integer or bound in (sp.oo, -sp.oo)):
            raise Refusal("The bounds must be whole numbers, letters or oo.")
    if (upper - lower).is_extended_negative:
        raise Refusal("The lower bound is above the upper one. Swap them.")
    if lower.is_number and upper.is_number:
        # With no lower bound, the terms around 0 are the likeliest to be undefined.
        first = lower if lower.is_finite else min(-INSPECTED_TERMS // 2, upper - INSPECTED_TERMS)
        last = min(upper, first + INSPECTED_TERMS)
        for index in range(int(first), int(last) + 1):
            if f.subs(k, index).has(sp.zoo, sp.nan):
                raise Refusal(f"The term for {k} = {index} is undefined. Choose bounds that leave it out.")


def sample_parameters(f: Expr, k: Expr, lower: Expr, upper: Expr) -> list[Values]:
    """Return up to three sets of values for the letters other than k, at which to check a result.

    Letters in the bounds get whole numbers. The others are below 1 in the first two sets, so that a series in
    x^k converges, and above 1 in the third, so that one in 1/x^k does.
    """
    parameters = (f.free_symbols - {k}) | (lower + upper).free_symbols
    cases: list[Values] = []
    for index, sample in enumerate(samples(parameters, 3)):
        values = {symbol: value / 4 if index < 2 else value + 1 for symbol, value in sample.items()}
        values |= dict.fromkeys(lower.free_symbols, 1 + index)
        values |= dict.fromkeys(upper.free_symbols, 5 + 3 * index)
        cases.append(values)
    return cases
