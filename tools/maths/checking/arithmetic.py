"""Arithmetic done a second time, from the tree as it was read, without SymPy.

It uses Python's exact fractions for as long as it can, and mpmath after that.
"""

import math
import operator
import statistics
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import reduce
from typing import Any

import mpmath as mp
import sympy as sp

from ..reading.building import Expr, digits
from ..reading.tree import Node
from .numbers import FUNCTIONS, Number, agree, all_agree, samples, value_of

COMPARISONS = {"=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt}
COMPARISONS |= {">=": operator.ge}
CONSTANTS = {"pi": mp.pi, "E": mp.e, "I": mp.j, "oo": mp.inf, "EulerGamma": mp.euler, "GoldenRatio": mp.phi}
MOST_EXACT_BITS = 400_000


def inexact(value: Number) -> Number:
    return mp.mpf(value.numerator) / value.denominator if isinstance(value, Fraction | int) else value


def power(base: Number, exponent: Number) -> Number:
    if isinstance(exponent, Fraction) and exponent.denominator == 1:
        is_small = isinstance(base, Fraction) and abs(exponent) * size(base) < MOST_EXACT_BITS
        return (base if is_small else inexact(base)) ** int(exponent)
    base = inexact(base)
    if isinstance(exponent, Fraction) and exponent.denominator % 2 and mp.im(base) == 0 and mp.re(base) < 0:
        return (-1) ** (exponent.numerator % 2) * (-base) ** inexact(exponent)
    return base ** inexact(exponent)


def size(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def rounded(value: Fraction, places: Fraction = Fraction(0)) -> Fraction:
    scale = Fraction(10) ** int(places)
    return math.floor(abs(value) * scale + Fraction(1, 2)) / scale * (-1 if value < 0 else 1)


def is_prime(n: int) -> bool:
    """Fermat's test, to many bases, after trial division."""
    divisors = range(2, min(math.isqrt(max(n, 0)), 10**5) + 1)
    return n > 1 and all(n % d for d in divisors) and all(pow(a, n, n) == a % n for a in range(2, 20))


OF_INTEGERS: dict[str, Callable[..., int]] = {"factorial": math.factorial, "gcd": math.gcd, "lcm": math.lcm}
OF_INTEGERS |= {"binomial": math.comb, "perm": math.perm, "isprime": is_prime}
OF_FRACTIONS: dict[str, Callable[..., Fraction | int]] = {
    "floor": math.floor,
    "ceiling": math.ceil,
    "trunc": math.trunc,
    "round": rounded,
    "Mod": operator.mod,
    "Abs": abs,
}
OF_LISTS: dict[str, Callable[..., Fraction]] = {"Max": max, "Min": min}
OF_LISTS |= {"mean": statistics.mean, "median": statistics.median}
OTHERS: dict[str, Any] = {
    "root": lambda value, index: power(value, 1 / index),
    "stdev": lambda *values: mp.sqrt(inexact(statistics.variance(values))),
    "pstdev": lambda *values: mp.sqrt(inexact(statistics.pvariance(values))),
    "hypot": lambda *values: mp.norm([inexact(value) for value in values]),
    "transpose": lambda matrix: matrix.T,
    "trace": lambda matrix: mp.fsum(matrix[i, i] for i in range(matrix.rows)),
    "dot": lambda left, right: mp.fdot(left, right) if 1 in (left.rows, left.cols) else left * right,
    "cross": lambda a, b: mp.matrix([a[i] * b[j] - a[j] * b[i] for i, j in ((1, 2), (2, 0), (0, 1))]),
}


def as_fraction(value: Number) -> Fraction:
    """Guard digits are dropped, so that floor(log(1000, 10)) is not thrown by rounding."""
    return value if isinstance(value, Fraction) else Fraction(mp.nstr(mp.mpf(value), mp.mp.dps - 10))


def apply(name: str, args: list[Number]) -> Number:
    if name in OF_INTEGERS and all(isinstance(a, Fraction) and a.denominator == 1 and a >= 0 for a in args):
        return Fraction(OF_INTEGERS[name](*map(int, args)))
    if name in OF_FRACTIONS and not any(isinstance(arg, mp.mpc) for arg in args):
        return Fraction(OF_FRACTIONS[name](*map(as_fraction, args)))
    if name in OF_LISTS:
        return OF_LISTS[name](list(map(as_fraction, args)))
    return OTHERS[name](*args) if name in OTHERS else FUNCTIONS[name](*map(inexact, args))


def recompute(node: Node, known: Mapping[Node, Number]) -> Number:
    if node in known:
        return known[node]
    if node.is_call("Mod") and node.args[0].kind == "power":
        parts = [recompute(part, known) for part in (*node.args[0].args, node.args[1])]
        if all(isinstance(part, Fraction) and part.denominator == 1 and part > 0 for part in parts):
            return Fraction(pow(*map(int, parts)))
    args = [recompute(arg, known) for arg in node.args]
    if node.kind not in ("call", "power") and not all(isinstance(arg, Fraction) for arg in args):
        args = [inexact(arg) for arg in args]
    match node.kind:
        case "number":
            return Fraction(node.text)
        case "constant":
            return +CONSTANTS[node.text]
        case "add":
            return reduce(operator.add, args)
        case "negate":
            return -args[0]
        case "multiply":
            return args[0] * args[1]
        case "divide":
            return args[0] / args[1]
        case "power":
            return power(*args)
        case "relation":
            return Fraction(COMPARISONS[node.text](*map(as_fraction, args)))
        case "and" | "or":
            return Fraction((all if node.kind == "and" else any)(args))
        case "list" if any(row.kind == "list" for row in node.args):
            return mp.matrix([list(row) if isinstance(row, mp.matrix) else [inexact(row)] for row in args])
        case "list":
            return args[0] if len(args) == 1 else mp.matrix([inexact(arg) for arg in args])
    return apply(node.text, args)


def is_value_of(result: Expr, node: Node, parts: Mapping[Node, Expr]) -> bool | None:
    """`parts` are the values of given variables, and of inner operations, which have their own checks."""
    symbols = {sp.Symbol(name) for name in node.names}.union(*(part.free_symbols for part in parts.values()))

    def again(values: Mapping[Expr, Number]) -> Number:
        known = {Node("name", text=symbol.name): value for symbol, value in values.items()}
        known |= {part: number_of(value, values) for part, value in parts.items()}
        return recompute(node, known)

    def matches(values: Mapping[Expr, Number]) -> bool | None:
        with mp.workdps(60):
            expected = again(values)
        if isinstance(expected, Fraction) and result.is_Rational:
            return expected == Fraction(result.p, result.q)
        if result.is_Matrix:
            cells = [divmod(index, result.cols) for index in range(len(result))]
            return all_agree(
                (agree(lambda at=at: (again(values)[at], value_of(result[at], values))) for at in cells),  # type: ignore[misc]
                fewest=len(cells),
            )
        extra = min(max(digits(result), *(len(each.text) for each in node.walk())), 300)
        return agree(lambda: (inexact(again(values)), value_of(result, values)), extra)

    return all_agree(map(matches, samples(symbols, 3)))


def number_of(value: Expr, values: Mapping[Expr, Number]) -> Number:
    if value.is_Matrix:
        return mp.matrix([[value_of(cell, values) for cell in row] for row in value.tolist()])
    return Fraction(value.p, value.q) if value.is_Rational else value_of(value, values)
