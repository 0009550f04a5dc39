"""Turns a syntax tree into a SymPy expression.

SymPy is given only numbers and symbols. It is never given text, which it would run with `eval`.
"""

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce
from typing import Any

import sympy as sp

from ...workers import Refusal
from ..limits import MAX_DIGITS, TOO_LARGE
from .powers import count_digits, power
from .tree import Node, as_text
from .vocabulary import SUBPROBLEM_FUNCTIONS

Expr = Any  # a SymPy object; SymPy's own annotations are too incomplete to check against

RELATIONS = {"=": sp.Eq, "!=": sp.Ne, "<": sp.Lt, "<=": sp.Le, ">": sp.Gt, ">=": sp.Ge}
ARITHMETIC_KINDS = ("add", "negate", "multiply", "divide", "power")
MATRIX_FUNCTIONS = ("transpose", "trace", "dot", "cross")
# The largest argument that keeps each function within the limits on digits and time.
MAX_ARGUMENT_VALUES = {
    **dict.fromkeys(("factorial", "factorial2", "gamma"), 200_000),
    **dict.fromkeys(("fibonacci", "lucas"), 4_000_000),
    **dict.fromkeys(("exp", "sinh", "cosh"), 2 * MAX_DIGITS),
    "harmonic": 20_000,
    "zeta": 2000,
}


@dataclass
class Builder:
    """Builds SymPy expressions from trees, and refuses those that are undefined or too large."""

    # The value of each name that is not a plain symbol. In an ODE, the key "" holds the independent variable.
    values: Mapping[str, Expr] = field(default_factory=dict)
    # Works out a call that is a problem of its own, such as integrate(...).
    operate: Callable[[Node], Expr] | None = None
    # Whether cbrt(x) is real for negative x. That form is harder to integrate and to simplify.
    real_roots: bool = True

    def build(self, node: Node) -> Expr:
        value = self.evaluate(node)
        if value is sp.nan or value is sp.zoo:
            cause = " It divides by zero." if node.kind in ("divide", "power") else ""
            raise Refusal(f"{as_text(node)[:200]} is undefined.{cause} Check it, or ask for a limit.")
        if isinstance(value, sp.Rational) and count_digits(value) > MAX_DIGITS:
            raise Refusal(TOO_LARGE)
        return value

    def evaluate(self, node: Node) -> Expr:
        if node.kind == "call" and node.text in SUBPROBLEM_FUNCTIONS:
            if not self.operate:
                raise Refusal(f"Work out {node.text}(...) first, then use its result here.")
            return self.operate(node)
        if node.is_call("Mod") and node.args[0].kind == "power":
            # Python finds 3^(10^12) mod 7 without the power itself, which would be too large.
            base, exponent = map(self.build, node.args[0].args)
            modulus = self.build(node.args[1])
            if all(isinstance(number, sp.Integer) and number > 0 for number in (base, exponent, modulus)):
                return sp.Integer(pow(int(base), int(exponent), int(modulus)))
        args = [self.build(arg) for arg in node.args]
        refuse_wrong_operands(node, args)
        return self.combine(node, args)

    def combine(self, node: Node, args: list[Expr]) -> Expr:
        """Return the value of a node, given the values of its children."""
        match node.kind:
            case "number":
                return parse_exact_number(node.text)
            case "name":
                return self.values.get(node.text, sp.Symbol(node.text))
            case "constant":
                return getattr(sp, node.text)
            case "add" if any(arg.is_Matrix for arg in args):
                return reduce(operator.add, args)
            case "add":
                return sp.Add(*args)
            case "negate":
                return -args[0]
            case "multiply":
                return args[0] * args[1]
            case "divide":
                return sp.nan if args[1] == 0 else args[0] * args[1] ** -1
            case "power":
                return power(*args)
            case "relation":
                return RELATIONS[node.text](*args)
            case "and":
                return sp.And(*args)
            case "or":
                return sp.Or(*args)
            case "list":
                return build_matrix(node, args)
            case "tuple":
                return sp.Tuple(*args)
            case "unknown":
                return self.values[node.text].subs(self.values[""], args[0])
        return self.apply_function(node.text, args)

    def apply_function(self, name: str, args: list[Expr]) -> Expr:
        if name in MATRIX_FUNCTIONS and not all(arg.is_Matrix for arg in args):
            raise Refusal(f"{name} needs a matrix, such as [[1, 2], [3, 4]].")
        if name not in MATRIX_FUNCTIONS and any(arg.is_Matrix for arg in args):
            raise Refusal(f"{name} needs numbers.")
        refuse_large_arguments(name, args)
        if name == "Mod" and args[1] == 0:
            return sp.nan
        if name == "root":
            value, index = args
            if self.real_roots and index.is_odd and not value.is_number:
                return sp.sign(value) * abs(value) ** (1 / index)
            return power(value, 1 / index)
        function = CUSTOM_FUNCTIONS.get(name) or getattr(sp, name)
        return function(*args)


def refuse_wrong_operands(node: Node, args: list[Expr]) -> None:
    if node.kind in ARITHMETIC_KINDS and not all(map(is_value, args)):
        raise Refusal(f"{as_text(node)[:200]} does sums with a list or a comparison. Use . for decimals.")
    if node.kind in ("and", "or") and any(map(is_value, args)):
        raise Refusal("and, or and & join comparisons. For bits, write bitand(a, b), bitor or bitxor.")
    if any(arg.is_Matrix for arg in args):
        refuse_wrong_shapes(node, args)
    if node.is_call("Mod") and is_fraction_of_integers(node.args[0], args[0]) and args[1].is_Integer:
        raise Refusal("A fraction before mod is ambiguous. Write 3*mod_inverse(4, 7) mod 7, or 0.75 mod 7.")


def refuse_wrong_shapes(node: Node, args: list[Expr]) -> None:
    shapes = {arg.shape if arg.is_Matrix else None for arg in args}
    if node.kind == "add" and len(shapes) > 1:
        raise Refusal("Only matrices of one shape can be added. For the identity matrix, write eye(2).")
    if node.kind == "multiply" and None not in shapes and args[0].cols != args[1].rows:
        raise Refusal("The shapes do not fit a matrix product. For vectors, write dot(a, b) or cross(a, b).")
    divides_by_matrix = node.kind == "divide" and args[1].is_Matrix
    is_power_of_non_square = node.kind == "power" and args[0].is_Matrix and not args[0].is_square
    if divides_by_matrix or is_power_of_non_square:
        raise Refusal("Only a square matrix has powers, and nothing is divided by a matrix. Use inverse(A).")


def refuse_large_arguments(name: str, args: list[Expr]) -> None:
    limit = MAX_ARGUMENT_VALUES.get(name)
    if limit and args[0].is_number and args[0].is_finite and abs(args[0]) > limit:
        raise Refusal(f"The argument of {name} is over the limit of {limit:,}. Use a smaller one.")
    if name in ("binomial", "perm") and all(arg.is_Integer for arg in args):
        n, k = args
        factor_count = min(k, n - k) if name == "binomial" and n > 0 else k
        if factor_count * count_digits(n) > MAX_DIGITS:
            raise Refusal(TOO_LARGE)


def is_value(value: Expr) -> bool:
    """Whether this is a number, a formula or a matrix, and not a tuple or a comparison."""
    return isinstance(value, sp.Expr | sp.MatrixBase)


def is_fraction_of_integers(node: Node, value: Expr) -> bool:
    """Whether the value is not whole and was written like 3/4, as opposed to 0.75."""
    if not value.is_Rational or value.is_Integer:
        return False
    text = as_text(node)
    return "/" in text and "." not in text


def parse_exact_number(text: str) -> Expr:
    """Return a decimal such as 0.1 or 6.02e23 as an exact fraction."""
    _, _, exponent = text.partition("e")
    if exponent and abs(int(exponent)) > MAX_DIGITS:
        raise Refusal(TOO_LARGE)
    return sp.Rational(*Fraction(text).as_integer_ratio())


def build_matrix(node: Node, items: list[Expr]) -> Expr:
    """Return a list of rows as a matrix, a list of values as a column, and [x] as x."""
    if all(row.kind in ("list", "tuple") for row in node.args):
        rows = []
        for row_node, row in zip(node.args, items, strict=True):
            rows.append(list(row) if len(row_node.args) > 1 else [row])
        if len({len(row) for row in rows}) > 1:
            raise Refusal("The rows of a matrix must be equally long, as in [[1, 2], [3, 4]].")
        return sp.ImmutableMatrix(rows)
    if not all(isinstance(item, sp.Expr) for item in items):
        raise Refusal("Write a matrix as a list of rows, such as [[1, 2], [3, 4]].")
    return items[0] if len(items) == 1 else sp.ImmutableMatrix(items)


def round_half_away_from_zero(value: Expr, places: Expr = sp.S.Zero) -> Expr:
    scale = power(sp.Integer(10), places)
    return sp.sign(value) * sp.floor(abs(value) * scale + sp.S.Half) / scale


def mean(*values: Expr) -> Expr:
    return sp.Add(*values) / len(values)


def median(*values: Expr) -> Expr:
    ordered = sorted(values)
    middle = len(ordered) // 2
    if len(ordered) % 2 == 1:
        return ordered[middle]
    return mean(ordered[middle - 1], ordered[middle])


def standard_deviation(values: tuple[Expr, ...], divisor: int) -> Expr:
    centre = mean(*values)
    squares = [(value - centre) ** 2 for value in values]
    return sp.sqrt(sp.Add(*squares) / divisor)


# The functions that SymPy lacks, or defines in another way. Any other name is SymPy's own function.
CUSTOM_FUNCTIONS: dict[str, Callable[..., Expr]] = {
    "sqrt": lambda value: power(value, sp.S.Half),
    "round": round_half_away_from_zero,
    "trunc": lambda value: sp.sign(value) * sp.floor(abs(value)),
    "perm": lambda n, k: sp.binomial(n, k) * sp.factorial(k),
    "gcd": lambda *values: reduce(sp.gcd, values),
    "lcm": lambda *values: reduce(sp.lcm, values),
    "mean": mean,
    "median": median,
    "stdev": lambda *values: standard_deviation(values, len(values) - 1),
    "pstdev": lambda *values: standard_deviation(values, len(values)),
    "hypot": lambda *values: sp.sqrt(sp.Add(*(value**2 for value in values))),
    "isprime": lambda n: sp.true if sp.isprime(n) else sp.false,
    "transpose": lambda matrix: matrix.T,
    "trace": lambda matrix: matrix.trace(),
    "dot": lambda left, right: left.dot(right) if 1 in left.shape else left * right,
    "cross": lambda left, right: left.cross(right),
}
