"""integrate."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise

import mpmath as mp
import sympy as sp

from ..answers import NUMERIC, Answer, Method, Verdict, assuming, best, not_found, readable, tidy
from ..checking.identities import is_derivative
from ..checking.integrals import DIGITS, Estimate, breaks, estimate, is_near
from ..checking.numbers import all_agree, samples, to_sympy, value_of
from ..clock import attempt
from ..limits import Refusal
from ..reading.building import Expr
from . import antiderivatives
from .algebra import refuse_high_degree
from .inequalities import cut


def integrate(f: Expr, x: Expr, lower: Expr | None, upper: Expr | None) -> Answer:
    return indefinite(f, x) if lower is None or upper is None else definite(f, x, lower, upper)


def indefinite(f: Expr, x: Expr) -> Answer:
    if not f.is_polynomial(x) or f.has(sp.Add):
        refuse_high_degree(f)
    check = partial(is_derivative, f, x=x, domain=f)
    answer = best(antiderivatives.methods(f, x), check, "differentiated back numerically")
    if not answer:
        raise not_found(
            "No antiderivative in closed form was found. Give lower and upper for a numeric value."
        )
    parameters = f.free_symbols - {x}
    has_logarithm = any(part.has(x) and not part.args[0].is_positive for part in answer.value.atoms(sp.log))
    return answer.noting(
        "Add a constant C.",
        "For real values, read each new log(u) as log|u|."
        if has_logarithm and not f.has(sp.log, sp.I)
        else "",
        "" if f.is_polynomial(*parameters or [x]) else positive(parameters, ", and not a special case"),
    )


def positive(parameters: set[Expr], more: str = "") -> str:
    names = ", ".join(sorted(map(str, parameters)))
    return names and f"This takes {names} to be positive{more}."


def definite(f: Expr, x: Expr, lower: Expr, upper: Expr) -> Answer:
    parameters = (f.free_symbols - {x}) | lower.free_symbols | upper.free_symbols
    cases = list(samples(parameters, 2))
    estimates = [attempt(3 / len(cases), partial(estimate, f, x, lower, upper, values)) for values in cases]
    first = estimates[0]
    if not parameters and first and mp.isnan(first.value):
        raise Refusal(
            "The integral does not exist: it diverges to +oo in one place and to -oo in another. "
            "Choose bounds that avoid the pole."
        )
    if not parameters and first and mp.isinf(first.value):
        verdict = Verdict(
            "verified", "the integrand is at least as large as 1/distance near a point or an end"
        )
        return Answer(sp.oo if first.value > 0 else -sp.oo, verdict, ("The integral diverges.",))

    def check(result: Expr) -> bool | None:
        with mp.workdps(DIGITS + 30):
            return all_agree(map(is_near, (value_of(result, values) for values in cases), estimates))

    def direct(f: Expr, lower: Expr, upper: Expr) -> Expr:
        result: Expr = sp.integrate(f, (x, lower, upper))
        if result.is_Piecewise and result.args[-1].expr.has(sp.Integral):
            result = sp.Piecewise(*result.args[:-1])
        return readable(result.evalf(30)) if result.has(sp.RootSum) and not parameters else tidy(result)

    def methods() -> Iterator[Method]:
        yield 2.5, lambda: assuming(direct, f, lower, upper, symbols=parameters, positive=True)
        if not parameters:
            yield 2, lambda: between_breaks(f, x, lower, upper)

    answer = best(methods(), check, "numeric quadrature", decidable=any(estimates))
    if answer and (answer.verdict.check == "verified" or parameters or not first or answer.value.is_infinite):
        return answer.noting(
            "The integral diverges." if answer.value.is_infinite else "",
            "" if f.is_polynomial(x, *parameters) else positive(parameters),
        )
    if parameters or not first:
        raise not_found(
            "No value was found. Try finite bounds that avoid any pole, and give other letters values."
        )
    return numeric(first, attempt(1.5, lambda: estimate(f, x, lower, upper, {}, "gauss-legendre")))


def numeric(first: Estimate, second: Estimate | None) -> Answer:
    with mp.workdps(DIGITS):
        digits = int(mp.log10(abs(first.value) / first.error)) if first.value else 0
        value = to_sympy(first.value) if digits > 1 else sp.S.Zero
        agrees = is_near(first.value, second) or None
    notes = (NUMERIC, *([f"Only about {digits} digits are reliable."] if 1 < digits < 15 else []))
    return Answer(value, Verdict.of(agrees, "a second quadrature rule"), notes)


def between_breaks(f: Expr, x: Expr, lower: Expr, upper: Expr) -> Expr | None:
    """Use an antiderivative on each stretch between kinks, where an absolute value is just a sign."""
    if lower > upper:
        return -between_breaks(f, x, upper, lower)  # type: ignore[operator]
    with mp.workdps(DIGITS + 30):
        inner = [cut(point) for point in breaks(f, x, value_of(lower), value_of(upper), {})[1:-1]]
    total = sp.S.Zero
    for a, b in pairwise([lower, *(point for point in inner if not point.is_Float), upper]):
        middle = {x: value_of(a + 1 if b.is_infinite else b - 1 if a.is_infinite else (a + b) / 2)}
        smooth = f.replace(sp.Abs, lambda u: u * int(mp.sign(value_of(u, middle))))  # noqa: B023
        for step in (sp.floor, sp.ceiling, sp.sign):
            smooth = smooth.replace(step, lambda u: sp.Integer(int(value_of(step(u), middle))))  # noqa: B023
        antiderivative = indefinite_or_none(smooth, x)
        if antiderivative is None:
            return None
        total += sp.limit(antiderivative, x, b, "-") - sp.limit(antiderivative, x, a, "+")
    return tidy(total)


def indefinite_or_none(f: Expr, x: Expr) -> Expr | None:
    ways = (antiderivatives.quickly, antiderivatives.by_substitution, antiderivatives.by_parts)
    return next((found for way in ways if (found := attempt(1, partial(way, f, x))) is not None), None)
