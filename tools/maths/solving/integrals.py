"""The operation integrate."""

from functools import partial
from itertools import pairwise

import mpmath as mp
import sympy as sp

from ...workers import Refusal
from ..answers import (
    NUMERIC,
    Answer,
    CheckVerdict,
    Method,
    call_assuming,
    find_best_answer,
    make_not_found_error,
    make_readable,
    try_simplify,
)
from ..checking.identities import is_derivative
from ..checking.integrals import (
    BREAK_DIGITS,
    DIGITS,
    Estimate,
    estimate_integral,
    find_breaks,
    matches_estimate,
)
from ..checking.jumps import find_jump_cause
from ..checking.numbers import all_agree, samples, to_sympy, value_of
from ..checking.quadrature import GAUSS_LEGENDRE
from ..clock import attempt
from ..reading.building import Expr
from . import antiderivatives
from .algebra import refuse_high_degree
from .conditions import add_conditions, exclude_zero_denominators
from .continuity import make_continuous
from .exact_forms import to_exact_if_simple

PRINTED_DIGITS = 15
DIVERGES = "The integral diverges."


def integrate(f: Expr, x: Expr, lower: Expr | None, upper: Expr | None) -> Answer:
    if lower is None or upper is None:
        return integrate_indefinite(f, x)
    return integrate_definite(f, x, lower, upper)


def integrate_indefinite(f: Expr, x: Expr) -> Answer:
    is_single_power = f.is_polynomial(x) and not f.has(sp.Add)  # This is quick at any degree.
    if not is_single_power:
        refuse_high_degree(f)
    check = partial(is_derivative, f, x=x, domain=f)
    answer = find_best_answer(
        antiderivatives.generate_methods(f, x), check, "differentiated back numerically"
    )
    if not answer:
        raise make_not_found_error(
            "No antiderivative in closed form was found. Give lower and upper for a numeric value."
        )

    answer = make_continuous(answer.with_notes("Add a constant C."), f, x)
    logarithms = [call for call in answer.value.atoms(sp.log) if call.has(x)]
    may_be_complex = any(not (call.args[0].is_positive or call.args[0].func == sp.Abs) for call in logarithms)
    if may_be_complex and not f.has(sp.log, sp.I):
        answer = answer.with_notes("For real values, read each new log(u) as log|u|.")
    parameters = f.free_symbols - {x}
    if not parameters or f.is_polynomial(x, *parameters):
        return answer
    jumps_already = any(condition.has(x) for condition in answer.conditions)

    def is_antiderivative(result: Expr, f: Expr) -> bool | None:
        has_right_slope = is_derivative(f, result, x, domain=f)
        return has_right_slope and (jumps_already or find_jump_cause(result, f, x) is None)

    return exclude_zero_denominators(add_conditions(answer, parameters, is_antiderivative, f), x)


def integrate_definite(f: Expr, x: Expr, lower: Expr, upper: Expr) -> Answer:
    parameters = (f.free_symbols - {x}) | lower.free_symbols | upper.free_symbols
    cases = list(samples(parameters, 2))
    estimates = [
        attempt(3 / len(cases), partial(estimate_integral, f, x, lower, upper, values)) for values in cases
    ]
    # With parameters, an estimate is only of one sample, and so cannot stand as the answer.
    numeric = None if parameters else estimates[0]
    if numeric and not mp.isfinite(numeric.value):
        return report_divergence(numeric)

    def check(result: Expr) -> bool | None:
        with mp.workdps(BREAK_DIGITS):
            numbers = (value_of(result, values) for values in cases)
            return all_agree(map(matches_estimate, numbers, estimates))

    methods: list[Method] = [(2.5, lambda: integrate_with_sympy(f, x, lower, upper, parameters))]
    if not parameters:
        methods.append((2, lambda: integrate_between_breaks(f, x, lower, upper)))
    answer = find_best_answer(methods, check, "numeric quadrature", decidable=any(estimates))

    # The estimate replaces an unconfirmed value, but not an infinite one: it can miss a slow divergence.
    is_preferred = answer is not None and (answer.verdict.check == "verified" or answer.value.is_infinite)
    if numeric and not is_preferred:
        second = attempt(1.5, lambda: estimate_integral(f, x, lower, upper, {}, GAUSS_LEGENDRE))
        return answer_from_estimates(numeric, second)
    if not answer:
        raise make_not_found_error(
            "No value was found. Try finite bounds that avoid any pole, and give other letters values."
        )
    if answer.value.is_infinite:
        answer = answer.with_notes(DIVERGES)
    has_finite_polynomial_bounds = all(
        bound.is_polynomial() and not bound.is_infinite for bound in (lower, upper)
    )
    if f.is_polynomial(x, *parameters) and has_finite_polynomial_bounds:
        return answer
    return add_conditions(answer, parameters, partial(is_integral, x=x), f, lower, upper)


def is_integral(result: Expr, f: Expr, lower: Expr, upper: Expr, x: Expr) -> bool | None:
    """Check the value of a definite integral that has no parameters."""
    estimate = estimate_integral(f, x, lower, upper, {})
    with mp.workdps(BREAK_DIGITS):
        return matches_estimate(value_of(result), estimate)


def list_names(symbols: set[Expr]) -> str:
    return ", ".join(sorted(str(symbol) for symbol in symbols))


def report_divergence(numeric: Estimate) -> Answer:
    """Answer for an integral whose estimate is infinite, or refuse one that diverges in both directions."""
    if mp.isnan(numeric.value):
        raise Refusal(
            "The integral does not exist: it diverges to +oo in one place and to -oo in another. "
            "Choose bounds that avoid the pole."
        )
    verdict = CheckVerdict(
        "verified", "the integrand is at least as large as 1/distance near a point or an end"
    )
    return Answer(sp.oo if numeric.value > 0 else -sp.oo, verdict, (DIVERGES,))


def answer_from_estimates(first: Estimate, second: Estimate | None) -> Answer:
    """Give the first estimate as the answer. The second can confirm it, but is too rough to refute it."""
    with mp.workdps(DIGITS):
        reliable_digits = int(mp.log10(abs(first.value) / first.error)) if first.value else 0
        value = to_sympy(first.value) if reliable_digits > 1 else sp.S.Zero
        agrees = True if matches_estimate(first.value, second) else None
    answer = Answer(value, CheckVerdict.of(agrees, "a second quadrature rule"), (NUMERIC,))
    if 1 < reliable_digits < PRINTED_DIGITS:
        return answer.with_notes(f"Only about {reliable_digits} digits are reliable.")
    return answer


def integrate_with_sympy(f: Expr, x: Expr, lower: Expr, upper: Expr, parameters: set[Expr]) -> Expr:
    """Use SymPy's definite integration, with the parameters taken to be positive."""

    def integrate_and_simplify(f: Expr, lower: Expr, upper: Expr) -> Expr:
        result: Expr = sp.integrate(f, (x, lower, upper))
        if result.is_Piecewise and result.args[-1].expr.has(sp.Integral):
            result = sp.Piecewise(*result.args[:-1])  # The last case is the one that SymPy could not do.
        if result.has(sp.RootSum) and not parameters:
            return make_readable(result.evalf(30))
        return try_simplify(result)

    return call_assuming(integrate_and_simplify, f, lower, upper, symbols=parameters, positive=True)


def integrate_between_breaks(f: Expr, x: Expr, lower: Expr, upper: Expr) -> Expr | None:
    """Split the range at each kink and jump, and use an antiderivative on each interval."""
    if lower > upper:
        forwards = integrate_between_breaks(f, x, upper, lower)
        return None if forwards is None else -forwards
    with mp.workdps(BREAK_DIGITS):
        points = find_breaks(f, x, value_of(lower), value_of(upper), {})
        inner_points = [to_exact_if_simple(point) for point in points[1:-1]]
    exact_points = [point for point in inner_points if not point.is_Float]

    total = sp.S.Zero
    for a, b in pairwise([lower, *exact_points, upper]):
        antiderivative = antiderivatives.find_unchecked(smooth_form(f, x, a, b), x)
        if antiderivative is None:
            return None
        total += sp.limit(antiderivative, x, b, "-") - sp.limit(antiderivative, x, a, "+")
    return try_simplify(total)


def smooth_form(f: Expr, x: Expr, a: Expr, b: Expr) -> Expr:
    """Return f as it is between two neighbouring breaks, where |u| is u or -u and floor(u) is a constant."""
    if b.is_infinite:
        inside = a + 1
    elif a.is_infinite:
        inside = b - 1
    else:
        inside = (a + b) / 2
    values = {x: value_of(inside)}

    def to_constant(step_function: Expr, argument: Expr) -> Expr:
        return sp.Integer(int(value_of(step_function(argument), values)))

    f = f.replace(sp.Abs, lambda u: u * int(mp.sign(value_of(u, values))))
    for step_function in (sp.floor, sp.ceiling, sp.sign):
        f = f.replace(step_function, partial(to_constant, step_function))
    return f
