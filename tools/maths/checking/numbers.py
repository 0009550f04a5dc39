"""Evaluates SymPy expressions with mpmath, and compares the values.

Every check rests on this module, so that no check depends on SymPy's algebra. SymPy's `lambdify` would do the
same job by generating source code and running it. This module builds closures, so no input is run as code.
"""

import random
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import mpmath as mp
import sympy as sp

from ..reading.building import Expr
from .mpmath_functions import CONSTANTS, FUNCTIONS

Number = Any  # an mpmath number, real or complex
Values = Mapping[Expr, Number]  # a number for each symbol
Evaluator = Callable[[Values], Number]

TOLERANCE = 1e-15
PRECISIONS = (40, 120, 400)  # decimal digits
MAX_EXTRA_DIGITS = 300  # that a check adds to PRECISIONS when a problem has long numbers

# Points with no special properties. They have both signs, as many wrong answers are right for positive x.
POINTS = (
    *(0.43, -0.61, 1.27, -1.37, 2.31, -2.83, 0.083, -0.17),
    *(0.87, -0.94, 1.73, -4.19, 3.61, 4.91, -6.7, 7.9),
)
# For functions that are real at few of the points above, such as sqrt(x - 10).
FAR_POINTS = (13.7, -14.9, 43.1, -57.3, 311.3, -473.9, 0.0031, 1e4 + 0.7)


def compile_expression(expr: Expr) -> Evaluator:
    """Return a function that evaluates the expression, given a number for each of its symbols.

    The function works at the precision that mpmath has when it is called.
    """
    if expr.is_Symbol:
        return lambda values: mp.mpmathify(values[expr])
    if expr.is_Rational:
        return compile_rational(expr)
    if expr.is_Float:
        return lambda _: mp.make_mpf(expr._mpf_)
    if expr.is_Pow and expr.exp.is_Integer:
        base = compile_expression(expr.base)
        exponent = int(expr.exp)
        return lambda values: base(values) ** exponent
    if expr.is_Atom and expr in CONSTANTS:
        return lambda _: +CONSTANTS[expr]  # The plus makes mpmath compute the constant's digits.
    if expr.is_Piecewise:
        return compile_piecewise(expr)
    if function := FUNCTIONS.get(type(expr).__name__):
        arguments = [compile_expression(arg) for arg in expr.args]
        return lambda values: function(*[argument(values) for argument in arguments])
    # What is left is rare, such as a hypergeometric function, and SymPy knows which mpmath call it is.
    return lambda values: expr.evalf(mp.mp.dps, subs=dict(values))._to_mpmath(mp.mp.prec)


def compile_rational(expr: Expr) -> Evaluator:
    numerator = mp.make_mpf(mp.libmp.from_int(expr.p))  # Unlike mp.mpf, this does not round.
    denominator = expr.q
    if denominator == 1:
        return lambda _: numerator
    return lambda _: numerator / denominator


def compile_piecewise(expr: Expr) -> Evaluator:
    pieces = [
        (compile_expression(formula), compile_expression(condition)) for formula, condition in expr.args
    ]

    def evaluate(values: Values) -> Number:
        for formula, condition in pieces:
            if condition(values):
                return formula(values)
        return mp.nan

    return evaluate


def compute_or_nan(compute: Callable[[], Number]) -> Number:
    """Return the result of a numeric computation, or nan if it fails."""
    try:
        return compute()
    except (ArithmeticError, ValueError, TypeError, AttributeError, mp.libmp.NoConvergence):
        return mp.nan


def value_of(expr: Expr, values: Values | None = None) -> Number:
    """Evaluate an expression once. The value is nan where the expression is undefined."""
    return compute_or_nan(lambda: compile_expression(expr)(values or {}))


def function_of(expr: Expr, x: Expr, others: Values | None = None) -> Callable[[Number], Number]:
    """Return the expression as a numeric function of x, with `others` as the values of its other symbols."""
    evaluate = compile_expression(expr)
    fixed = dict(others or {})
    return lambda point: compute_or_nan(lambda: evaluate(fixed | {x: point}))


def is_real(value: Number) -> bool:
    """Whether a value is finite, and real apart from rounding noise."""
    return bool(mp.isfinite(value) and abs(mp.im(value)) <= abs(value) * 1e-14)


def is_close(a: Number, b: Number, tolerance: float = TOLERANCE) -> bool:
    """Whether two values are equal within a relative tolerance. Only 0 is close to 0."""
    return bool(a == b or abs(a - b) <= tolerance * min(abs(a), abs(b)))


def agree(pair: Callable[[], tuple[Number, Number]], extra_digits: int = 0) -> bool | None:
    """Decide whether the two values that `pair` computes are equal.

    They are computed again at higher and higher precision. Rounding noise shrinks as the precision grows,
    and a true difference stays the same.
    """
    previous_gap = None
    for precision in PRECISIONS:
        with mp.workdps(precision + extra_digits):
            a, b = pair()
            if not (mp.isfinite(a) and mp.isfinite(b)):
                return True if a == b else None
            if is_close(a, b):
                return True
            gap = abs(a - b)
            if previous_gap:
                if gap < previous_gap * mp.mpf("1e-20"):
                    return True
                # A 0 may be a tiny value that was rounded away, so only the highest precision refutes it.
                can_refute = (a != 0 and b != 0) or precision == PRECISIONS[-1]
                if can_refute and is_close(gap, previous_gap, 1e-6):
                    return False
            previous_gap = gap
    return None


def all_agree(outcomes: Iterable[bool | None], fewest: int = 1) -> bool | None:
    """Combine checks: False if any failed, True if at least `fewest` passed, and otherwise None."""
    passed = 0
    for outcome in outcomes:
        if outcome is False:
            return False
        if outcome:
            passed += 1
    return True if passed >= fewest else None


def samples(symbols: Iterable[Expr], count: int, *, signed: bool = False) -> Iterator[dict[Expr, Number]]:
    """Yield `count` sets of random values for the symbols, or one empty set if there are no symbols.

    The values are the same on every run. They are positive, unless `signed` lets those after the first set
    take either sign.
    """
    ordered = sorted(symbols, key=str)
    if not ordered:
        yield {}
        return
    generator = random.Random(1)
    for index in range(count):
        signs = (-1, 1) if signed and index > 0 else (1,)
        yield {symbol: mp.mpf(generator.uniform(0.2, 3) * generator.choice(signs)) for symbol in ordered}


def to_sympy(value: Number, digits: int = 20) -> Expr:
    """Convert an mpmath number to a SymPy one, dropping a real or imaginary part that is only noise."""

    def convert(part: Number) -> Expr:
        return sp.Float(part, digits) if abs(part) > abs(value) * 1e-16 else sp.S.Zero

    return convert(mp.re(value)) + convert(mp.im(value)) * sp.I
