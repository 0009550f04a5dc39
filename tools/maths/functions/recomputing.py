"""Checks a statistic by computing it a second time, with another formula and without SymPy."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import mpmath as mp
import sympy as sp

from ..checking.numbers import Number, is_close, value_of
from .definition import NamedFunction

Data = list[Any]  # SymPy's numbers in a `find` function, and Python's fractions in a `recompute` function


def define_statistic(
    takes: list[str], find: Callable[..., Any], recompute: Callable[..., Any], note: str = ""
) -> NamedFunction:
    """`recompute` gets the arguments as fractions, and must give the values of `find` in the same order."""

    def check(result: Any, *args: Any) -> bool:
        values = list(result.values()) if isinstance(result, dict) else sp.flatten([result])
        with mp.workdps(30):
            expected_values = sp.flatten([recompute(*map(to_fractions, args))])
            return all(
                matches(value_of(sp.S(value)), to_mpf(expected))
                for value, expected in zip(values, expected_values, strict=True)
            )

    return NamedFunction(takes, find, check, "recomputed by another formula, without SymPy", note)


def matches(value: Number, expected: Number) -> bool:
    # Some of the second formulas use floats, which leave rounding noise in place of an exact zero.
    is_zero_with_noise = value == 0 and abs(expected) < 1e-13
    return is_zero_with_noise or is_close(value, expected, 1e-10)


def to_fractions(value: Any) -> Any:
    """Convert the SymPy numbers in an argument to Python's fractions."""
    if isinstance(value, list):
        return [to_fractions(item) for item in value]
    if value is None or isinstance(value, int):
        return value
    return Fraction(str(value if value.is_Rational else value.evalf(30)))


def to_mpf(value: Any) -> Number:
    if isinstance(value, Fraction):
        return mp.mpf(value.numerator) / value.denominator
    return mp.mpf(value)
