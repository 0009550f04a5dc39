"""Reads a value from text, and compares two values numerically, allowing for the rounding of decimals."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

import sympy as sp

from ..reading.building import Builder, Expr
from ..reading.parser import parse
from ..reading.text import normalize_text
from ..reading.tree import Node

WORKING_DIGITS = 50
COORDINATES = (
    "0.317", "-0.683", "1.291", "0.739", "-1.877", "2.443", "0.0871", "-4.19", "5.87", "13.3", "-11.7",
)  # fmt: skip
MIN_POINTS = 3
NOISE = 1e-30  # a relative difference this small comes from the arithmetic itself
# If rounding could move a formula by more than this share, it would excuse a different formula too.
MAX_ROUNDING_SHARE = 0.06
# A whole number after ≈, such as ≈ 1629, ≈ 25% or ≈ 3 * 10^8.
APPROXIMATE_INTEGER_PATTERN = re.compile(r"≈ ?-?[\d,]+ ?(?:%|°|\* ?10\^.*)?")


@dataclass(frozen=True)
class WrittenValue:
    """A value whose decimals may have been rounded.

    For each such decimal, `variants` has the whole value again with half a unit added in that decimal's last
    place. The variants of 0.33*x + 1.5 are 0.335*x + 1.5 and 0.33*x + 1.55.
    """

    expr: Expr
    variants: tuple[Expr, ...] = ()

    def map(self, change: Callable[[Expr], Expr]) -> "WrittenValue":
        return WrittenValue(change(self.expr), tuple(change(variant) for variant in self.variants))

    def split(self) -> list["WrittenValue"]:
        """Return the entries of a matrix or a point, or else the value alone."""
        entries = zip(list_entries(self.expr), *map(list_entries, self.variants), strict=True)
        return [WrittenValue(entry, tuple(variants)) for entry, *variants in entries]


ZERO = WrittenValue(sp.S.Zero)


@dataclass(frozen=True)
class PointComparison:
    """How two values compare at one point."""

    difference: Expr
    rounding_error: Expr  # the largest difference that rounding could explain
    size: Expr  # of the larger value
    is_real: bool


def read_tree(text: str, names: Collection[str] = ()) -> Node | None:
    """Return the tree of one expression, or None if the text is not one. `names` are known variables."""
    text = text.lstrip("≈").replace(") | (", ") or (")  # SymPy prints "or" as a bar
    try:
        (node,) = parse(normalize_text(text), names)
    except ValueError:
        return None
    return node


def read_written_value(
    text: str, names: Collection[str] = (), exact_decimals: Collection[str] = ()
) -> WrittenValue | None:
    """Return the value of a text, or None if it cannot be read.

    Any decimal may have been rounded, except one of `exact_decimals` inside a larger expression. After ≈, a
    whole number may have been rounded too.
    """
    node = read_tree(text, names)
    if node is None:
        return None
    numbers = [part for part in node.walk() if part.kind == "number"]
    decimals = [number for number in numbers if "." in number.text]
    rounded = [number for number in decimals if number.text not in exact_decimals or number is node]
    if not rounded and APPROXIMATE_INTEGER_PATTERN.fullmatch(text):
        rounded = numbers[:1]
    try:
        expr = Builder().build(node)
        variants = tuple(Builder().build(add_half_unit(node, number)) for number in rounded)
    except (ValueError, TypeError, KeyError):
        return None
    return WrittenValue(expr, variants)


def add_half_unit(node: Node, number: Node) -> Node:
    """Return the tree with half a unit added in the last place of one number: 1.27 becomes 1.275."""
    if node is not number:
        return replace(node, args=tuple(add_half_unit(arg, number) for arg in node.args))
    written = Decimal(node.text)
    # The zeros that end a whole number are not significant, so 1600 becomes 1650.
    significant = written if "." in node.text else written.normalize()
    last_place = int(significant.as_tuple().exponent)
    return replace(node, text=str(written + Decimal(5).scaleb(last_place - 1)).lower())


def list_entries(expr: Expr) -> list[Expr]:
    return list(expr) if expr.is_Matrix or isinstance(expr, sp.Tuple) else [expr]


def find_shape(expr: Expr) -> tuple[int, ...]:
    """Return a matrix's rows and columns. A row, a column, a point and a scalar have only a length."""
    if expr.is_Matrix and 1 not in expr.shape:
        return tuple(expr.shape)
    return (len(list_entries(expr)),)


def are_equal(one: WrittenValue | None, other: WrittenValue | None) -> bool | None:
    """Return None where the values cannot be compared, or are equal only in part, as x and |x| are."""
    if one is None or other is None or find_shape(one.expr) != find_shape(other.expr):
        return None
    return combine_outcomes(map(are_equal_scalars, one.split(), other.split()))


def combine_outcomes(outcomes: Iterable[bool | None]) -> bool | None:
    """Return False if any outcome is False, or else None if any is None, or else True."""
    found = set(outcomes)
    if False in found:
        return False
    return None if None in found else True


def are_equal_scalars(one: WrittenValue, other: WrittenValue) -> bool | None:
    a, b = one.expr, other.expr
    if a == b:
        return True
    if not (isinstance(a, sp.Expr) and isinstance(b, sp.Expr)):
        return None
    are_exact_fractions = a.is_Rational and b.is_Rational and not one.variants and not other.variants
    if a.is_infinite or b.is_infinite or are_exact_fractions:
        return False

    symbols = sorted(a.free_symbols | b.free_symbols, key=str)
    comparisons = list(compare_at_points(one, other, symbols))
    real_comparisons = [each for each in comparisons if each.is_real]
    points_needed = MIN_POINTS if symbols else 1
    has_enough_real_points = len(real_comparisons) >= points_needed
    if has_enough_real_points:
        comparisons = real_comparisons
    if len(comparisons) < points_needed:
        return None

    if all(each.difference <= each.rounding_error * 1.0001 for each in comparisons):
        return None if symbols and is_rounding_too_coarse(comparisons) else True
    # Real formulas that were compared at complex values may only be on different branches of a root or a log.
    may_be_another_branch = symbols and not has_enough_real_points and not (a + b).has(sp.I)
    return False if are_clearly_different(comparisons) and not may_be_another_branch else None


def is_rounding_too_coarse(comparisons: list[PointComparison]) -> bool:
    """Whether the values agree at most points only because the rounding is very coarse."""
    inexact = [each for each in comparisons if each.difference]
    coarse = [each for each in inexact if each.rounding_error > MAX_ROUNDING_SHARE * each.size]
    return len(coarse) > len(comparisons) / 2


def are_clearly_different(comparisons: list[PointComparison]) -> bool:
    # A last digit that was cut off, not rounded, is wrong by up to twice the rounding error.
    is_beyond_rounding = any(each.difference > 2 * each.rounding_error for each in comparisons)
    is_equal_somewhere = any(not each.difference and each.size >= 1e-9 for each in comparisons)
    return is_beyond_rounding and not is_equal_somewhere


def compare_at_points(
    one: WrittenValue, other: WrittenValue, symbols: list[Expr]
) -> Iterator[PointComparison]:
    """Yield a comparison for each sample point at which both values are finite."""
    for point in make_points(symbols):
        x, y = evaluate_at(one.expr, point), evaluate_at(other.expr, point)
        if not (x.is_finite and y.is_finite):
            continue
        errors = [abs(evaluate_at(variant, point) - x) for variant in one.variants]
        errors += [abs(evaluate_at(variant, point) - y) for variant in other.variants]
        size = max(abs(x), abs(y))
        noise = NOISE * size
        if symbols or 0 in (one.expr, other.expr):  # a value that is really zero has no size to go by
            noise += NOISE
        yield PointComparison(
            difference=max(abs(x - y) - noise, 0),
            rounding_error=sum(errors),
            size=size,
            is_real=bool(abs(sp.im(x)) + abs(sp.im(y)) <= size * NOISE),
        )


def make_points(symbols: list[Expr]) -> Iterator[dict[Expr, Expr]]:
    """Yield values for the symbols, with mixed signs. Some are repeated all positive, where more is real."""
    if not symbols:
        yield {}
        return
    for start in range(len(COORDINATES)):
        point = {}
        for index, symbol in enumerate(symbols):
            # Each symbol gets a different coordinate and a different factor, so that no two are equal.
            coordinate = COORDINATES[(start + 3 * index) % len(COORDINATES)]
            point[symbol] = sp.Float(coordinate, WORKING_DIGITS) * (1 + sp.Rational(index, 17))
        yield point
        if len(symbols) > 1 and start < MIN_POINTS:
            yield {symbol: abs(coordinate) for symbol, coordinate in point.items()}


def evaluate_at(expr: Expr, point: dict[Expr, Expr]) -> Expr:
    number = expr.xreplace(point).evalf(WORKING_DIGITS)
    return number if all(part.is_Number for part in number.as_real_imag()) else sp.nan
