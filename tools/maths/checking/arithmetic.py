"""Does arithmetic a second time, without SymPy, from the tree that the parser made.

It uses Python's exact fractions for as long as it can, and mpmath after that.
"""

import math
import operator
import statistics
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial, reduce

import mpmath as mp
import sympy as sp

from ..reading.building import Expr
from ..reading.powers import count_digits
from ..reading.tree import Node
from .matrices import to_mpmath_matrix
from .mpmath_functions import FUNCTIONS
from .numbers import MAX_EXTRA_DIGITS, Number, Values, agree, all_agree, samples, value_of

MAX_EXACT_BITS = 400_000  # A larger power is computed in floating point.
MAX_TRIAL_DIVISOR = 10**5
GUARD_DIGITS = 10

COMPARISONS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
CONSTANTS = {"pi": mp.pi, "E": mp.e, "I": mp.j, "oo": mp.inf, "EulerGamma": mp.euler, "GoldenRatio": mp.phi}


def is_value_of(result: Expr, node: Node, parts: Mapping[Node, Expr]) -> bool | None:
    """Check a result by recomputing the tree, at sample values of any symbols.

    `parts` holds the values of the given variables and of inner operations, which have their own checks.
    """
    symbols = {sp.Symbol(name) for name in node.names}
    for part in parts.values():
        symbols |= part.free_symbols

    def recompute_at(values: Values) -> Number:
        known = {Node("name", text=symbol.name): value for symbol, value in values.items()}
        for part, value in parts.items():
            known[part] = from_sympy(value, values)
        return recompute(node, known)

    def both_cells(values: Values, row: int, column: int) -> tuple[Number, Number]:
        return recompute_at(values)[row, column], value_of(result[row, column], values)

    def matches_at(values: Values) -> bool | None:
        with mp.workdps(60):
            expected = recompute_at(values)
        if isinstance(expected, Fraction) and result.is_Rational:
            return expected == Fraction(result.p, result.q)
        if result.is_Matrix:
            cells = [divmod(index, result.cols) for index in range(len(result))]
            outcomes = (agree(partial(both_cells, values, row, column)) for row, column in cells)
            return all_agree(outcomes, fewest=len(cells))
        longest_input = max(len(child.text) for child in node.walk())
        extra_digits = min(max(count_digits(result), longest_input), MAX_EXTRA_DIGITS)
        return agree(lambda: (to_mpmath(recompute_at(values)), value_of(result, values)), extra_digits)

    return all_agree(matches_at(values) for values in samples(symbols, 3))


def recompute(node: Node, known: Mapping[Node, Number]) -> Number:
    """Evaluate a tree to a Fraction, an mpmath number or an mpmath matrix. True is 1 and false is 0."""
    if node in known:
        return known[node]
    if node.is_call("Mod") and node.args[0].kind == "power":
        # In 7^(10^20) mod 13, the power alone is too large to compute.
        operands = [recompute(operand, known) for operand in (*node.args[0].args, node.args[1])]
        if all(is_integer(operand) and operand > 0 for operand in operands):
            base, exponent, modulus = map(int, operands)
            return Fraction(pow(base, exponent, modulus))

    args = [recompute(arg, known) for arg in node.args]
    # Fractions do not mix with mpmath's numbers. Calls and powers convert their own arguments.
    if node.kind not in ("call", "power") and not all(isinstance(arg, Fraction) for arg in args):
        args = [to_mpmath(arg) for arg in args]
    match node.kind:
        case "number":
            return Fraction(node.text)
        case "constant":
            return +CONSTANTS[node.text]  # The plus makes mpmath compute the constant's digits.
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
            return Fraction(COMPARISONS[node.text](*map(to_fraction, args)))
        case "and":
            return Fraction(all(args))
        case "or":
            return Fraction(any(args))
        case "list":
            return build_matrix(node, args)
    return call_function(node.text, args)


def build_matrix(node: Node, items: list[Number]) -> Number:
    """Make a matrix of a list of lists, and a column of a flat list. A list of one item is that item."""
    if any(child.kind == "list" for child in node.args):
        rows = [list(item) if isinstance(item, mp.matrix) else [to_mpmath(item)] for item in items]
        return mp.matrix(rows)
    if len(items) == 1:
        return items[0]
    return mp.matrix([to_mpmath(item) for item in items])


def call_function(name: str, args: list[Number]) -> Number:
    """Call a function by its SymPy name, exactly if its arguments allow that."""
    if name in INTEGER_FUNCTIONS and all(is_integer(arg) and arg >= 0 for arg in args):
        return Fraction(INTEGER_FUNCTIONS[name](*map(int, args)))
    if name in FRACTION_FUNCTIONS and not any(isinstance(arg, mp.mpc) for arg in args):
        return Fraction(FRACTION_FUNCTIONS[name](*map(to_fraction, args)))
    if name in LIST_FUNCTIONS:
        return LIST_FUNCTIONS[name]([to_fraction(arg) for arg in args])
    if name in OTHER_FUNCTIONS:
        return OTHER_FUNCTIONS[name](*args)
    return FUNCTIONS[name](*map(to_mpmath, args))


def is_integer(value: Number) -> bool:
    return isinstance(value, Fraction) and value.denominator == 1


def to_mpmath(value: Number) -> Number:
    if isinstance(value, Fraction | int):
        return mp.mpf(value.numerator) / value.denominator
    return value


def to_fraction(value: Number) -> Fraction:
    """Convert a number without its last digits, so that rounding cannot turn floor(log(1000, 10)) into 2."""
    if isinstance(value, Fraction):
        return value
    return Fraction(mp.nstr(mp.mpf(value), mp.mp.dps - GUARD_DIGITS))


def from_sympy(value: Expr, values: Values) -> Number:
    if value.is_Matrix:
        return to_mpmath_matrix(value, values)
    if value.is_Rational:
        return Fraction(value.p, value.q)
    return value_of(value, values)


def power(base: Number, exponent: Number) -> Number:
    """Raise to a power. An odd root of a negative number is real, so (-8)^(1/3) is -2."""
    if is_integer(exponent):
        if isinstance(base, Fraction) and abs(exponent) * bit_length(base) < MAX_EXACT_BITS:
            return base ** int(exponent)
        return to_mpmath(base) ** int(exponent)
    base = to_mpmath(base)
    is_odd_root = isinstance(exponent, Fraction) and exponent.denominator % 2 == 1
    if is_odd_root and mp.im(base) == 0 and mp.re(base) < 0:
        magnitude = (-base) ** to_mpmath(exponent)
        return magnitude if exponent.numerator % 2 == 0 else -magnitude
    return base ** to_mpmath(exponent)


def bit_length(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def round_half_away_from_zero(value: Fraction, places: Fraction = Fraction(0)) -> Fraction:
    scale = Fraction(10) ** int(places)
    magnitude = math.floor(abs(value) * scale + Fraction(1, 2)) / scale
    return -magnitude if value < 0 else magnitude


def is_prime(n: int) -> bool:
    """Test for primality by trial division, and then by Fermat's test to many bases."""
    if n < 2:
        return False
    largest_divisor = min(math.isqrt(n), MAX_TRIAL_DIVISOR)
    if any(n % divisor == 0 for divisor in range(2, largest_divisor + 1)):
        return False
    return all(pow(base, n, n) == base % n for base in range(2, 20))


def nth_root(value: Number, index: Number) -> Number:
    return power(value, 1 / index)


def trace(matrix: Number) -> Number:
    return mp.fsum(matrix[i, i] for i in range(matrix.rows))


def dot(left: Number, right: Number) -> Number:
    """The dot product of two vectors, or the product of two matrices."""
    is_vector = left.rows == 1 or left.cols == 1
    return mp.fdot(left, right) if is_vector else left * right


def cross(a: Number, b: Number) -> Number:
    return mp.matrix([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])


INTEGER_FUNCTIONS: dict[str, Callable[..., int]] = {
    "factorial": math.factorial,
    "gcd": math.gcd,
    "lcm": math.lcm,
    "binomial": math.comb,
    "perm": math.perm,
    "isprime": is_prime,
}
FRACTION_FUNCTIONS: dict[str, Callable[..., Fraction | int]] = {
    "floor": math.floor,
    "ceiling": math.ceil,
    "trunc": math.trunc,
    "round": round_half_away_from_zero,
    "Mod": operator.mod,
    "Abs": abs,
}
LIST_FUNCTIONS: dict[str, Callable[..., Fraction]] = {
    "Max": max,
    "Min": min,
    "mean": statistics.mean,
    "median": statistics.median,
}
OTHER_FUNCTIONS: dict[str, Callable[..., Number]] = {
    "root": nth_root,
    "stdev": lambda *values: mp.sqrt(to_mpmath(statistics.variance(values))),
    "pstdev": lambda *values: mp.sqrt(to_mpmath(statistics.pvariance(values))),
    "hypot": lambda *values: mp.norm([to_mpmath(value) for value in values]),
    "transpose": operator.attrgetter("T"),
    "trace": trace,
    "dot": dot,
    "cross": cross,
}
