"""Removes the jumps from an antiderivative, so that the difference of two of its values is the integral."""

from dataclasses import replace
from functools import partial

import sympy as sp

from ..answers import Answer, CheckVerdict, call_assuming, is_finished, try_simplify
from ..checking.identities import is_derivative
from ..checking.jumps import find_jump_cause
from ..clock import attempt
from ..reading.building import Expr

CHECK_SECONDS = 3
REPAIR_SECONDS = 3
MAX_REPAIRS = 3


def make_continuous(answer: Answer, f: Expr, x: Expr) -> Answer:
    """Return an antiderivative of f with no jumps, or else the given one, unverified and with its range."""
    causes = attempt(CHECK_SECONDS, lambda: [find_jump_cause(answer.value, f, x)])
    if causes is None:
        return replace(answer, verdict=CheckVerdict("unverified", "the search for jumps did not finish"))
    (cause,) = causes
    if cause is None:
        return answer

    for repair in (use_real_logarithms, subtract_jumps):
        repaired = attempt(REPAIR_SECONDS, partial(repair, answer.value, f, x))
        if repaired is not None:
            return replace(answer, value=repaired)
    return restrict_to_intervals(answer, cause).with_notes("Give lower and upper for a definite integral.")


def restrict_to_intervals(answer: Answer, cause: Expr) -> Answer:
    """Say that a formula, which jumps at zeros of `cause`, holds only between them."""
    answer = replace(answer, verdict=CheckVerdict("unverified", "its slope is right, but it has jumps"))
    note = f"It holds only on an interval that has no point where {cause} = 0."
    return answer.with_conditions(sp.Ne(cause, 0, evaluate=False)).with_notes(note)


def use_real_logarithms(antiderivative: Expr, f: Expr, x: Expr) -> Expr | None:
    """Write log|u| for log(u), which jumps by pi*I where u changes sign. Then remove any other jumps."""
    real = antiderivative.replace(sp.atanh, lambda u: sp.log((1 + u) / (1 - u)) / 2)
    real = real.replace(sp.log, lambda u: sp.log(sp.Abs(u, evaluate=False) if u.has(x) else u))
    if real == antiderivative or not is_derivative(f, real, x, domain=f):
        return None
    return subtract_jumps(real, f, x)


def subtract_jumps(antiderivative: Expr, f: Expr, x: Expr) -> Expr | None:
    """Subtract step functions until no jump is left. Return None if that does not succeed."""
    parameters = f.free_symbols - {x}
    causes: list[Expr] = []
    while (cause := find_jump_cause(antiderivative, f, x)) is not None:
        if cause in causes or len(causes) == MAX_REPAIRS:
            return None
        causes.append(cause)
        steps = call_assuming(find_steps, antiderivative, cause, x, symbols=parameters, positive=True)
        if not is_finished(steps) or steps.has(sp.oo, -sp.oo) or (steps.has(sp.I) and not f.has(sp.I)):
            return None
        antiderivative -= steps
    return antiderivative if is_derivative(f, antiderivative, x, domain=f) else None


def find_steps(antiderivative: Expr, cause: Expr, x: Expr) -> Expr:
    """Return a step function that jumps as the antiderivative does at the zeros of `cause`."""
    zeros = [zero for zero in sp.solve(cause, x) if zero.is_real]
    period = sp.periodicity(cause, x)
    if not period:
        signs = {zero: (x - zero) / abs(x - zero) for zero in zeros}
        return sp.Add(*(measure_jump(antiderivative, x, zero) / 2 * sign for zero, sign in signs.items()))

    while cause.subs(x, x + period / 2).expand() == cause.expand():  # SymPy's may not be the shortest.
        period /= 2
    zeros = sorted({zero % period for zero in zeros}, key=lambda zero: zero / period)
    sizes = [measure_jump(antiderivative, x, zero) for zero in zeros]
    if len(zeros) == 2 and zeros[1] - zeros[0] == period / 2 and sizes[0] == sizes[1]:
        zeros, sizes, period = zeros[:1], sizes[:1], period / 2  # One term does for both zeros of a cosine.
    # Each step is 0 just to the right of x = 0, so that the textbook's values there do not change.
    offsets = [sp.ceiling(zero / period) - zero / period for zero in zeros]
    return sp.Add(
        *(size * sp.floor(x / period + offset) for size, offset in zip(sizes, offsets, strict=True))
    )


def measure_jump(antiderivative: Expr, x: Expr, point: Expr) -> Expr:
    """Return the limit from the right less the limit from the left."""
    h = sp.Dummy("h", positive=True)
    right = sp.limit(antiderivative.subs(x, point + h), h, 0, "+")
    left = sp.limit(antiderivative.subs(x, point - h), h, 0, "+")
    return try_simplify(right - left)
