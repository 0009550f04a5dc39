"""A tree to a SymPy expression. Only numbers and symbols are ever handed to SymPy, never text.

SymPy works out 9**9**9 while it builds it, inside one C call, so sizes are estimated first.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce
from typing import Any

import sympy as sp

from ..limits import MOST_DIGITS, TOO_LARGE, Refusal
from .tree import Node, as_text
from .vocabulary import WORKED

Expr = Any  # SymPy's own annotations are too partial to check against

RELATIONS = {"=": sp.Eq, "!=": sp.Ne, "<": sp.Lt, "<=": sp.Le, ">": sp.Gt, ">=": sp.Ge}
# The largest argument that keeps each function within the limits on digits and time.
LARGEST = dict.fromkeys(("factorial", "factorial2", "gamma"), 200_000)
LARGEST |= {"fibonacci": 4_000_000, "lucas": 4_000_000, "harmonic": 20_000, "zeta": 2000}
LARGEST |= dict.fromkeys(("exp", "sinh", "cosh"), 2 * MOST_DIGITS)
LONGEST_RADICAND = 2000
WORKING_DIGITS = 50


def rounded(value: Expr, places: Expr = sp.S.Zero) -> Expr:
    """Halves go away from zero, as at school."""
    scale = power(sp.Integer(10), places)
    return sp.sign(value) * sp.floor(abs(value) * scale + sp.S.Half) / scale


def mean(*values: Expr) -> Expr:
    return sp.Add(*values) / len(values)


def deviation(values: tuple[Expr, ...], count: int) -> Expr:
    centre = mean(*values)
    return sp.sqrt(sp.Add(*((value - centre) ** 2 for value in values)) / count)


OWN_FUNCTIONS: dict[str, Callable[..., Expr]] = {
    "round": rounded,
    "trunc": lambda value: sp.sign(value) * sp.floor(abs(value)),
    "perm": lambda n, k: sp.binomial(n, k) * sp.factorial(k),
    "gcd": lambda *values: reduce(sp.gcd, values),
    "lcm": lambda *values: reduce(sp.lcm, values),
    "mean": mean,
    "median": lambda *values: mean(*sorted(values)[(len(values) - 1) // 2 : len(values) // 2 + 1]),
    "stdev": lambda *values: deviation(values, len(values) - 1),
    "pstdev": lambda *values: deviation(values, len(values)),
    "hypot": lambda *values: sp.sqrt(sp.Add(*(value**2 for value in values))),
    "isprime": lambda n: sp.true if sp.isprime(n) else sp.false,
    "transpose": lambda matrix: matrix.T,
    "trace": lambda matrix: matrix.trace(),
    "dot": lambda left, right: left.dot(right) if 1 in left.shape else left * right,
    "cross": lambda left, right: left.cross(right),
}
OF_MATRICES = ("transpose", "trace", "dot", "cross")


@dataclass
class Builder:
    values: Mapping[str, Expr] = field(default_factory=dict)  # what stands for a name, if not a plain symbol
    operate: Callable[[Node], Expr] | None = None  # works out a call such as integrate(...)
    # cbrt(x) is real for negative x, at the price of a form that is hard to integrate.
    real_roots: bool = True

    def build(self, node: Node) -> Expr:
        value = self.combine(node)
        if value is sp.nan or value is sp.zoo:
            cause = " It divides by zero." if node.kind in ("divide", "power") else ""
            raise Refusal(f"{as_text(node)[:200]} is undefined.{cause} Check it, or ask for a limit.")
        if isinstance(value, sp.Rational) and digits(value) > MOST_DIGITS:
            raise Refusal(TOO_LARGE)
        return value

    def combine(self, node: Node) -> Expr:
        if node.kind == "call" and node.text in WORKED:
            if not self.operate:
                raise Refusal(f"Work out {node.text}(...) first, then use its result here.")
            return self.operate(node)
        if node.is_call("Mod") and node.args[0].kind == "power":
            parts = [self.build(part) for part in (*node.args[0].args, node.args[1])]
            if all(isinstance(part, sp.Integer) and part > 0 for part in parts):
                return sp.Integer(pow(*map(int, parts)))
        args = [self.build(arg) for arg in node.args]
        if node.kind in ("add", "negate", "multiply", "divide", "power") and not all(map(is_value, args)):
            raise Refusal(f"{as_text(node)[:200]} does sums with a list or a comparison. Use . for decimals.")
        if node.kind in ("and", "or") and any(map(is_value, args)):
            raise Refusal("and, or and & join comparisons. For bits, write bitand(a, b), bitor or bitxor.")
        if any(arg.is_Matrix for arg in args):
            refuse_misfit(node, args)
        if node.is_call("Mod") and is_fraction_of_wholes(node.args[0], args[0]) and args[1].is_Integer:
            raise Refusal(
                "A fraction before mod is ambiguous. Write 3*mod_inverse(4, 7) mod 7, or 0.75 mod 7."
            )
        match node.kind:
            case "number":
                return exact(node.text)
            case "name":
                return self.values.get(node.text, sp.Symbol(node.text))
            case "constant":
                return getattr(sp, node.text)
            case "add":
                return reduce(lambda a, b: a + b, args) if any(a.is_Matrix for a in args) else sp.Add(*args)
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
            case "and" | "or":
                return (sp.And if node.kind == "and" else sp.Or)(*args)
            case "list":
                return matrix(node, args)
            case "tuple":
                return sp.Tuple(*args)
            case "unknown":
                return self.values[node.text].subs(self.values[""], args[0])
        return self.apply(node.text, args)

    def apply(self, name: str, args: list[Expr]) -> Expr:
        if any(arg.is_Matrix != (name in OF_MATRICES) for arg in args):
            raise Refusal(
                f"{name} needs {'a matrix, such as [[1, 2], [3, 4]]' if name in OF_MATRICES else 'numbers'}."
            )
        if name in LARGEST and args[0].is_number and args[0].is_finite and abs(args[0]) > LARGEST[name]:
            raise Refusal(
                f"The argument of {name} is over the limit of {LARGEST[name]:,}. Use a smaller one."
            )
        if name in ("binomial", "perm") and all(arg.is_Integer for arg in args):
            n, k = args
            if (min(k, n - k) if name == "binomial" and n > 0 else k) * digits(n) > MOST_DIGITS:
                raise Refusal(TOO_LARGE)
        if name == "Mod" and args[1] == 0:
            return sp.nan
        if name == "sqrt":
            return power(args[0], sp.S.Half)
        if name == "root":
            value, index = args
            if self.real_roots and index.is_odd and not value.is_number:
                return sp.sign(value) * abs(value) ** (1 / index)
            return power(value, 1 / index)
        return (OWN_FUNCTIONS.get(name) or getattr(sp, name))(*args)


def refuse_misfit(node: Node, args: list[Expr]) -> None:
    shapes = [arg.shape if arg.is_Matrix else None for arg in args]
    if node.kind == "add" and len(set(shapes)) > 1:
        raise Refusal("Only matrices of one shape can be added. For the identity matrix, write eye(2).")
    if node.kind == "multiply" and shapes[0] and shapes[1] and shapes[0][1] != shapes[1][0]:
        raise Refusal("The shapes do not fit a matrix product. For vectors, write dot(a, b) or cross(a, b).")
    if (node.kind == "divide" and shapes[1]) or (
        node.kind == "power" and not args[0].is_square if shapes[0] else False
    ):
        raise Refusal("Only a square matrix has powers, and nothing is divided by a matrix. Use inverse(A).")


def is_fraction_of_wholes(node: Node, value: Expr) -> bool:
    return value.is_Rational and not value.is_Integer and "/" in (text := as_text(node)) and "." not in text


def is_value(value: Expr) -> bool:
    return isinstance(value, sp.Expr | sp.MatrixBase)


def exact(text: str) -> Expr:
    if abs(int(text.partition("e")[2] or 0)) > MOST_DIGITS:
        raise Refusal(TOO_LARGE)
    return sp.Rational(*Fraction(text).as_integer_ratio())


def digits(value: Expr) -> int:
    """About how long the longest number in an expression is."""
    lengths = (max(abs(part.p), part.q).bit_length() for part in value.atoms(sp.Rational))
    return int(max(lengths, default=0) * 0.30103) + 1


def power(base: Expr, exponent: Expr) -> Expr:
    if exponent.is_Rational and base.is_Matrix and abs(exponent) * digits(base) > MOST_DIGITS:
        raise Refusal(TOO_LARGE)
    if base.is_Matrix or not (exponent.is_number and exponent.is_finite):
        return base**exponent
    factor = base if base.is_number else base.as_coeff_Mul()[0]
    if factor.is_finite and factor != 0 and abs(exponent) * digits(factor) > 10_000:
        if (
            abs(sp.log(abs(factor).evalf(WORKING_DIGITS + digits(factor) % 10_000), 10) * exponent)
            > MOST_DIGITS
        ):
            raise Refusal(TOO_LARGE)
        if factor.is_Rational and factor.q > 1 and abs(exponent) * digits(factor) > 100_000:
            # (1 + 1/10^6)^(10^6) is a small number, though its exact fraction is vast.
            return (base.evalf(WORKING_DIGITS + digits(exponent)) ** exponent).evalf(WORKING_DIGITS)
    if base.is_Rational and exponent.is_Rational and exponent.q > 1:
        if digits(base) > LONGEST_RADICAND and not sp.integer_nthroot(abs(base.p), exponent.q)[1]:
            raise Refusal(f"Roots are limited to numbers of {LONGEST_RADICAND:,} digits. Use logarithms.")
        if exponent.q > 100 and base > 0 and base != 1:
            return sp.Pow(base, exponent, evaluate=False).evalf(
                WORKING_DIGITS
            )  # SymPy would stall on 7^0.123456
    if base.is_number and base.is_negative and exponent.is_Rational and exponent.q % 2:
        return (-1) ** exponent.p * (-base) ** exponent  # the real root
    return base**exponent


def matrix(node: Node, items: list[Expr]) -> Expr:
    if all(row.kind in ("list", "tuple") for row in node.args):
        rows = [
            list(row) if len(written.args) > 1 else [row]
            for row, written in zip(items, node.args, strict=True)
        ]
        if len({len(row) for row in rows}) > 1:
            raise Refusal("The rows of a matrix must be equally long, as in [[1, 2], [3, 4]].")
        return sp.ImmutableMatrix(rows)
    if not all(isinstance(item, sp.Expr) for item in items):
        raise Refusal("Write a matrix as a list of rows, such as [[1, 2], [3, 4]].")
    return items[0] if len(items) == 1 else sp.ImmutableMatrix(items)
