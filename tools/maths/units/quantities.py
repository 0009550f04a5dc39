"""A tree's value in Pint, with the cases that Pint would get quietly wrong settled first."""

import math
import operator
import re
from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from typing import Any

from ..limits import Refusal
from ..reading.tree import Node, as_text, number
from .names import RATES, registry
from .reading import Reading
from .temperatures import DEGREES, UNCLEAR, is_gap

Quantity = Any

ANGLES = {"radian", "degree", "turn", "revolutions_per_minute"}
OPERATORS: dict[str, Callable[..., Quantity]] = {
    **{"multiply": operator.mul, "divide": operator.truediv, "negate": operator.neg, "Abs": abs},
    "sqrt": lambda value: value**0.5,
    "root": lambda value, n: value ** (1 / n.m_as("")),
    "power": lambda value, n: value ** n.m_as(""),
}
OF_NUMBERS = ("sin", "cos", "tan", "asin", "acos", "atan", "exp", "log")
# Fuel and pace are quoted either way up.
EITHER_WAY = ({"length^2", "1/length^2"}, {"length/time", "time/length"})
BRIDGES = {
    frozenset(("mass", "length^3")): "Use a density, as in 2 cups * 0.53 g/mL to g.",
    frozenset(("mass", "length*mass/time^2")): "For a weight, multiply by g.",
    frozenset(("mass", "substance")): "Use a molar mass, as in 36 g / (18 g/mol) to mol.",
    frozenset(("length", "length^2*mass/time^2")): "For a photon, write h*c/(500 nm). A torque is in N*m.",
    frozenset(("a plain number", "temperature")): "Write °C or °F.",
}


class Mismatch(Refusal):
    """The dimensions do not fit, so another reading of the words may be the one meant."""


def quantity(node: Node) -> Quantity:
    make = registry().Quantity
    if node.kind == "name":
        return make(1.0, node.text)
    if node.kind == "number" or node.text == "pi":
        return make(math.pi if node.text == "pi" else float(node.text))
    if node.kind == "add":
        return reduce(
            lambda total, term: added(total, term, is_gap(node)), node.args[1:], quantity(node.args[0])
        )
    args = [quantity(arg) for arg in node.args]
    if node.kind == "multiply" and node.args[1].kind == "name" and not node.args[0].names:
        value = make(args[0].magnitude, node.args[1].text)  # 20 °C is no product
        if node.args[1].text in DEGREES and value.m_as("kelvin") < -1e-9:
            raise Refusal("That is below absolute zero. For a difference, write delta_degC or delta_degF.")
        return value
    refuse_scales(*args)
    if node.text in OF_NUMBERS:
        return make(getattr(math, node.text)(*(converted(arg, make(1.0)) for arg in args)))
    if not (operate := OPERATORS.get(node.text or node.kind)):
        raise Refusal(f"{as_text(node)[:80]} cannot be worked out with units. Use evaluate for that part.")
    return operate(*args)


def refuse_scales(*values: Quantity) -> None:
    """Sums with degrees or decibels are not sums of the amounts that they stand for."""
    for value in values:
        if not value._is_multiplicative:
            raise Mismatch(UNCLEAR if str(value.units) in DEGREES else "Convert decibels on their own.")


def added(total: Quantity, term: Node, is_clear: bool) -> Quantity:
    is_taken = term.kind == "negate"
    other = quantity(term.args[0] if is_taken else term)
    refuse_mismatch(total, other, "{} and {} cannot be added or subtracted.")
    if str(total.units) in DEGREES and any(name.startswith("delta_") for name in term.names):
        other = other.to(f"delta_{total.units}")
    elif not is_clear:
        refuse_scales(total, other)
    result = total - other if is_taken else total + other
    is_dust = result._is_multiplicative and abs(result.magnitude) < 1e-15 * abs(total.magnitude)
    return 0 * result if is_dust else result


def converted(value: Quantity, unit: Quantity) -> float:
    refuse_mismatch(value, unit, "{} cannot be converted to {}.")
    return float(value.m_as(unit.units) / unit.magnitude)


def refuse_mismatch(one: Quantity, other: Quantity, message: str) -> None:
    a, b = dimension(one), dimension(other)
    if a != b:
        is_exchange = re.findall(r"money\w+", a) != re.findall(r"money\w+", b)
        advice = RATES if is_exchange else BRIDGES.get(frozenset((a, b)), "")
        raise Mismatch(f"The dimensions differ: {message.format(a, b)} {advice}".strip())


def dimension(value: Quantity) -> str:
    powers = {name.strip("[]"): power for name, power in value.dimensionality.items()}
    powers["information"] = root_power(value, "bit")
    above, below = (
        [name + f"^{abs(n):g}" * (abs(n) != 1) for name, n in sorted(powers.items()) if n * sign > 0]
        for sign in (1, -1)
    )
    return "/".join(["*".join(above) or ("1" if below else "a plain number"), *below])


def root_power(value: Quantity, root: str) -> float:
    """Pint counts bits and radians as plain numbers."""
    return float(dict(registry().Quantity(1, value.units).to_root_units().unit_items()).get(root, 0))


def settled(reading: Reading) -> Reading:
    """The reading with its cycles, fuel figures and paces spelt out as they are meant."""
    source, targets = reading.source, reading.targets
    is_lone = len(re.findall(r"(?<![\w.])(?<!\*\*)(?:\d[\d.]*|pi\b)", as_text(source))) <= 1
    if any(name.endswith("hertz") for name in reading.names) and ANGLES & set(reading.names):
        if not is_lone:
            raise Refusal("Hz beside an angle is ambiguous. Write 1/s, or turn/s for whole cycles.")
        source, targets = cycles(source), tuple(map(cycles, targets))
    if not targets:
        return Reading(source, targets)
    value, unit = quantity(source), quantity(targets[0])
    pair = {dimension(value), dimension(unit)}
    if pair in EITHER_WAY and (len(source.names) > 1 or "_per_" in as_text(source) or "knot" in source.names):
        source = Node("divide", (number(1), source))
    is_timed = source.names and all(dimension(quantity(Node("name", text=n))) == "time" for n in source.names)
    is_bare = len(pair) == 1 and ((is_lone and source.names) or (is_timed and "1/time" in pair))
    if is_bare and root_power(value, "radian") != root_power(unit, "radian"):
        raise Mismatch("Only one side has an angle. Write turn/s or rad/s, or tan(5 deg) for a slope.")
    return Reading(source, targets)


def cycles(node: Node) -> Node:
    if node.text.endswith("hertz"):
        return Node("multiply", (node, Node("name", text="turn")))
    return replace(node, args=tuple(map(cycles, node.args)))
