"""Values as they are written, and whether two are equal: by number, at points, allowing for rounding."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

import sympy as sp

from ..reading.building import Builder, Expr
from ..reading.parser import parse
from ..reading.text import clean
from ..reading.tree import Node

Sample = tuple[Expr, Expr, Expr]  # at one point: the gap, what rounding could explain, and the size

DIGITS = 50
PLACES = ("0.317", "-0.683", "1.291", "0.739", "-1.877", "2.443", "0.0871", "-4.19", "5.87", "13.3", "-11.7")
FEWEST_POINTS = 3
NOISE = 1e-30
COARSE = 0.06  # rounding that moves a formula by more than this share would excuse a different one


@dataclass(frozen=True)
class Value:
    expr: Expr
    nudged: tuple[Expr, ...] = ()  # again for each rounded number, with half a last digit added to it

    def map(self, change: Callable[[Expr], Expr]) -> "Value":
        return Value(change(self.expr), tuple(map(change, self.nudged)))

    def parts(self) -> list["Value"]:
        """The entries of a matrix or a point."""
        return [
            Value(one, tuple(rest))
            for one, *rest in zip(*map(entries, (self.expr, *self.nudged)), strict=True)
        ]


def tree(text: str, names: Collection[str] = ()) -> Node | None:
    try:
        (node,) = parse(clean(text.lstrip("≈").replace(") | (", ") or (")), names)
    except ValueError:
        return None
    return node


def value(text: str, names: Collection[str] = (), exact: Collection[str] = ()) -> Value | None:
    """Decimals may be rounded, unless they are among the `exact`. After ≈, so may a whole number."""
    if not (node := tree(text, names)):
        return None
    numbers = [part for part in node.walk() if part.kind == "number"]
    rounded = [part for part in numbers if "." in part.text and (part.text not in exact or part is node)]
    if not rounded and re.fullmatch(r"≈ ?-?[\d,]+ ?(?:%|°|\* ?10\^.*)?", text):
        rounded = numbers[:1]
    try:
        return Value(Builder().build(node), tuple(Builder().build(nudge(node, part)) for part in rounded))
    except (ValueError, TypeError, KeyError):
        return None


def nudge(node: Node, number: Node) -> Node:
    if node is not number:
        return replace(node, args=tuple(nudge(arg, number) for arg in node.args))
    written = Decimal(node.text)
    last = (written if "." in node.text else written.normalize()).as_tuple().exponent
    return replace(node, text=str(written + Decimal(5).scaleb(int(last) - 1)).lower())


def entries(expr: Expr) -> list[Expr]:
    return list(expr) if expr.is_Matrix or isinstance(expr, sp.Tuple) else [expr]


def shape(expr: Expr) -> tuple[int, ...]:
    """A row, a column and a point count as one shape."""
    return tuple(expr.shape) if expr.is_Matrix and 1 not in expr.shape else (len(entries(expr)),)


def agree(one: Value | None, other: Value | None) -> bool | None:
    """None where they cannot be compared, or are equal only in part, as x and |x| are."""
    if not one or not other or shape(one.expr) != shape(other.expr):
        return None
    return every(map(agree_as_scalars, one.parts(), other.parts()))


def every(outcomes: Iterable[bool | None]) -> bool | None:
    found = set(outcomes)
    return False if False in found else None if None in found else True


def agree_as_scalars(one: Value, other: Value) -> bool | None:
    a, b = one.expr, other.expr
    if a == b or not (isinstance(a, sp.Expr) and isinstance(b, sp.Expr)):
        return a == b or None
    if a.is_infinite or b.is_infinite or (a.is_Rational and b.is_Rational and not one.nudged + other.nudged):
        return False
    symbols = sorted(a.free_symbols | b.free_symbols, key=str)
    real: list[Sample] = []
    unreal: list[Sample] = []
    for point in points(symbols):
        x, y = at(a, point), at(b, point)
        if x.is_finite and y.is_finite:
            slack = sum(abs(at(n, point) - v) for each, v in ((one, x), (other, y)) for n in each.nudged)
            size = max(abs(x), abs(y))
            is_real = abs(sp.im(x)) + abs(sp.im(y)) <= size * NOISE
            noise = NOISE * size + (NOISE if symbols or 0 in (a, b) else 0)
            (real if is_real else unreal).append((max(abs(x - y) - noise, 0), slack, size))
    enough = FEWEST_POINTS if symbols else 1
    samples = real if len(real) >= enough else real + unreal
    if len(samples) < enough:
        return None
    if all(gap <= slack * 1.0001 for gap, slack, _ in samples):
        coarse = sum(bool(gap and slack > COARSE * size) for gap, slack, size in samples)
        return None if symbols and coarse > len(samples) / 2 else True
    # A digit that was cut off, not rounded, is no miscopy. Nor is another branch of a root or a logarithm.
    is_apart = any(gap > 2 * slack for gap, slack, _ in samples) and all(g or s < 1e-9 for g, _, s in samples)
    return False if is_apart and (samples is real or not symbols or (a + b).has(sp.I)) else None


def points(symbols: list[Expr]) -> Iterator[dict[Expr, Expr]]:
    """Several symbols are tried with mixed signs, and then all positive, where more formulas are real."""
    for start in range(len(PLACES) if symbols else 1):
        point = {
            symbol: sp.Float(PLACES[(start + 3 * i) % len(PLACES)], DIGITS) * (1 + sp.Rational(i, 17))
            for i, symbol in enumerate(symbols)
        }
        yield point
        if len(symbols) > 1 and start < FEWEST_POINTS:
            yield {symbol: abs(place) for symbol, place in point.items()}


def at(expr: Expr, point: dict[Expr, Expr]) -> Expr:
    number = expr.xreplace(point).evalf(DIGITS)
    return number if all(part.is_Number for part in number.as_real_imag()) else sp.nan


def slope(expr: Expr, x: Expr) -> Expr:
    """The derivative, in which ln|u| counts as log(u)."""
    real = sp.Dummy(real=True)
    plain = expr.replace(sp.log, lambda inside: sp.log(inside.replace(sp.Abs, lambda u: u)))
    return plain.xreplace({x: real}).diff(real).xreplace({real: x})
