"""Checks a result by working it out again exactly with SymPy, from definitions that are not Pint's."""

import re

import sympy as sp
from sympy.physics.units.prefixes import BIN_PREFIXES, PREFIXES

from ..reading.building import Builder, Expr
from ..reading.parser import parse
from ..reading.tree import Node, make_number
from .names import CURRENCY_SIGNS, DEFINITIONS

BASE_UNITS = ("meter", "gram", "second", "ampere", "kelvin", "mole", "bit", *CURRENCY_SIGNS.values())
# How many of its own degrees each scale's zero is above absolute zero.
ZERO_OFFSETS = {"degree_Celsius": sp.Rational("273.15"), "degree_Fahrenheit": sp.Rational("459.67")}
TOLERANCE = 1e-9  # measured constants are known no better than this


def matches_definitions(source: Node, parts: list[tuple[float, Node]]) -> bool:
    """Whether the source is the sum of these amounts of these units. Raise KeyError for an undefined unit."""
    total = sp.S.Zero
    for amount, unit in parts:
        total += (amount + ZERO_OFFSETS.get(unit.text, 0)) * to_base_units(unit)
    expected = to_base_units(measure_from_absolute_zero(source))
    if expected == 0:
        coefficient, _ = total.as_coeff_Mul()
        return bool(abs(coefficient) < TOLERANCE)
    ratio = sp.simplify(total / expected)
    return bool(ratio.is_number and abs(ratio - 1) < TOLERANCE)


def measure_from_absolute_zero(node: Node) -> Node:
    """Rewrite each temperature such as 20 °C as (20 + 273.15) degrees."""
    if node.kind == "multiply" and node.args[1].text in ZERO_OFFSETS:
        amount, unit = node.args
        absolute_amount = Node("add", (amount, make_number(str(ZERO_OFFSETS[unit.text]))))
        return Node("multiply", (absolute_amount, unit))
    return Node(node.kind, tuple(map(measure_from_absolute_zero, node.args)), node.text)


def to_base_units(node: Node) -> Expr:
    """Return a tree's value as an expression in which each base unit is a symbol."""
    return Builder({name: expand_unit(name) for name in node.names}).build(node)


def expand_unit(name: str) -> Expr:
    """Return the size of a unit in base units."""
    if name in BASE_UNITS:
        return sp.Symbol(name, positive=True)
    if definition := DEFINITIONS.get(name):
        unit_names = re.findall(r"[A-Za-z_]{3,}", definition)  # the length leaves out pi and the e of 1e-19
        (tree,) = parse(definition, unit_names)
        return to_base_units(tree)
    for prefix in (*PREFIXES.values(), *BIN_PREFIXES.values()):
        if name.startswith(str(prefix.name)):
            return prefix.scale_factor * expand_unit(name.removeprefix(str(prefix.name)))
    raise KeyError(name)
