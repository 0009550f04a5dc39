"""Builds powers within the limits on size.

SymPy works out 9**9**9 as it builds it, in one C call that cannot be interrupted. So the size of a power is
estimated first.
"""

import math
from typing import Any

import sympy as sp

from ...workers import Refusal
from ..limits import MAX_DIGITS, TOO_LARGE

WORKING_DIGITS = 50  # of a power that is kept as a decimal
SMALL_POWER_DIGITS = 10_000  # a power of fewer digits needs no closer estimate
MAX_EXACT_FRACTION_DIGITS = 100_000
MAX_RADICAND_DIGITS = 2000
MAX_EXACT_ROOT_INDEX = 100  # SymPy stalls on the exact form of 7^0.123456


def power(base: Any, exponent: Any) -> Any:
    """Return base**exponent. An odd root of a negative number is real, and too large a result is refused."""
    if base.is_Matrix and exponent.is_Rational and abs(exponent) * count_digits(base) > MAX_DIGITS:
        raise Refusal(TOO_LARGE)
    if base.is_Matrix or not (exponent.is_number and exponent.is_finite):
        return base**exponent

    coefficient = base if base.is_number else base.as_coeff_Mul()[0]
    exact_digits = abs(exponent) * count_digits(coefficient)
    if coefficient.is_finite and coefficient != 0 and exact_digits > SMALL_POWER_DIGITS:
        refuse_large_power(coefficient, exponent)
        if coefficient.is_Rational and coefficient.q > 1 and exact_digits > MAX_EXACT_FRACTION_DIGITS:
            # (1 + 1/10^6)^(10^6) is near e, but its exact fraction has millions of digits.
            decimal_base = base.evalf(WORKING_DIGITS + count_digits(exponent))
            return (decimal_base**exponent).evalf(WORKING_DIGITS)

    if base.is_Rational and exponent.is_Rational and exponent.q > 1:
        refuse_large_radicand(base, exponent.q)
        if exponent.q > MAX_EXACT_ROOT_INDEX and base > 0 and base != 1:
            return sp.Pow(base, exponent, evaluate=False).evalf(WORKING_DIGITS)
    if base.is_number and base.is_negative and exponent.is_Rational and exponent.q % 2 == 1:
        return sp.S.NegativeOne**exponent.p * (-base) ** exponent
    return base**exponent


def refuse_large_power(base: Any, exponent: Any) -> None:
    # A base very near 1 needs all its digits, or its logarithm would be 0. The remainder caps the work.
    precision = WORKING_DIGITS + count_digits(base) % SMALL_POWER_DIGITS
    result_digits = abs(sp.log(abs(base).evalf(precision), 10) * exponent)
    if result_digits > MAX_DIGITS:
        raise Refusal(TOO_LARGE)


def refuse_large_radicand(radicand: Any, index: int) -> None:
    """Refuse the root of a long number, which SymPy would try to factor, unless the root is whole."""
    if count_digits(radicand) > MAX_RADICAND_DIGITS:
        _, is_exact = sp.integer_nthroot(abs(radicand.p), index)
        if not is_exact:
            raise Refusal(f"Roots are limited to numbers of {MAX_RADICAND_DIGITS:,} digits. Use logarithms.")


def count_digits(value: Any) -> int:
    """Return about how many digits the longest numerator or denominator in an expression has."""
    bits = [max(abs(number.p), number.q).bit_length() for number in value.atoms(sp.Rational)]
    return int(max(bits, default=0) * math.log10(2)) + 1
