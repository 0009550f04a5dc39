"""The same sum again, in SymPy's exact arithmetic and from definitions that are not Pint's."""

import re
from functools import cache

import sympy as sp
from sympy.physics.units.prefixes import BIN_PREFIXES, PREFIXES

from ..reading.building import Builder, Expr
from ..reading.parser import parse
from ..reading.tree import Node
from .names import DEFINITIONS
from .text import CURRENCIES

BASE = ("meter", "gram", "second", "ampere", "kelvin", "mole", "bit", *CURRENCIES.values())
ZERO_POINTS = {"degree_Celsius": sp.Rational("273.15"), "degree_Fahrenheit": sp.Rational("459.67")}
TOLERANCE = 1e-9  # measured constants are known no better


def agrees(source: Node, parts: list[tuple[float, Node]]) -> bool:
    """Whether the source is the sum of these amounts of these units. An unknown unit is a KeyError."""
    total = sum((amount + ZERO_POINTS.get(unit.text, 0)) * built(unit) for amount, unit in parts)
    expected = built(from_absolute_zero(source))
    if expected == 0:
        return bool(total == 0 or abs(total.as_coeff_Mul()[0]) < TOLERANCE)
    ratio = sp.simplify(total / expected)
    return bool(ratio.is_number and abs(ratio - 1) < TOLERANCE)


def from_absolute_zero(node: Node) -> Node:
    if node.kind == "multiply" and (zero := ZERO_POINTS.get(node.args[1].text)):
        amount = Node("add", (node.args[0], Node("number", text=str(zero))))
        return Node("multiply", (amount, node.args[1]))
    return Node(node.kind, tuple(map(from_absolute_zero, node.args)), node.text)


def built(node: Node) -> Expr:
    return Builder({name: size(name) for name in node.names}).build(node)


@cache
def size(name: str) -> Expr:
    if name in BASE:
        return sp.Symbol(name, positive=True)
    if text := DEFINITIONS.get(name):
        return built(parse(text, set(re.findall(r"[A-Za-z_]{3,}", text)))[0])
    for prefix in (*PREFIXES.values(), *BIN_PREFIXES.values()):
        if name.startswith(str(prefix.name)):
            return prefix.scale_factor * size(name.removeprefix(str(prefix.name)))
    raise KeyError(name)
