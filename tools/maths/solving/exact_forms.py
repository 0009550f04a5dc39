"""Recognises a root that was found numerically, such as 1.5707963..., as an exact value, such as pi/2."""

import mpmath as mp
import sympy as sp

from ..checking.numbers import Number, to_sympy, value_of
from ..reading.building import Expr

MAX_DENOMINATOR = 100
DIGITS = 30


def to_exact_if_simple(number: Number) -> Expr:
    """Return the simple fraction, or fraction of pi, that equals the number, or else a decimal."""
    for guess in guess_exact_forms(number):
        with mp.workdps(DIGITS):
            if abs(value_of(guess) - number) < 1e-25:
                return guess
    return to_sympy(number, DIGITS)


def guess_exact_forms(number: Number) -> list[Expr]:
    """Return the simple fraction that is nearest to the number, and the nearest simple fraction of pi."""
    guesses = []
    for unit in (sp.S.One, sp.pi):
        multiple = sp.Rational(float(number / value_of(unit)))
        guesses.append(multiple.limit_denominator(MAX_DENOMINATOR) * unit)
    return guesses
