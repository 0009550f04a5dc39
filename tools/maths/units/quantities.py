"""A tree's value in Pint, with the cases that Pint would get quietly wrong settled first."""

import math
import operator
from dataclasses import replace
from functools import reduce
from typing import Any

from ..limits import Refusal
from ..reading.tree import Node, as_text
from .names import registry
from .reading import Reading

Quantity = Any

DEGREES = {"degree_Celsius", "degree_Fahrenheit"}
ANGLES = {"radian", "degree", "turn", "revolutions_per_minute"}
OPERATORS = {"multiply": operator.mul, "divide": operator.truediv, "negate": operator.neg, "Abs": abs}
OPERATORS |= {"sqrt": lambda value: value**0.5, "root": lambda value, n: value ** (1 / n.m_as(""))}
OPERATORS |= {"power": lambda value, n: value ** n.m_as("")}
OF_NUMBERS = ("sin", "cos", "tan", "asin", "acos", "atan", "exp", "log")
UNCLEAR_DEGREES = (
    "Those degrees could be a temperature or a difference. "
    "Write a temperature in K, or a difference as delta_degC or delta_degF."
)


class Mismatch(Refusal):
    """The dimensions do not fit, so another reading of the words may be the one meant."""


def quantity(node: Node) -> Quantity:
    make = registry().Quantity
    match node.kind, node.text:
        case "number", _:
            return make(float(node.text))
        case "constant", "pi":
            return make(math.pi)
        case "name", _:
            return make(1.0, node.text)
    args = [quantity(arg) for arg in node.args]
    if node.kind == "multiply" and node.args[1].kind == "name" and not node.args[0].names:
        return make(args[0].magnitude, node.args[1].text)  # 20 °C is no product
    if node.kind == "add":
        return reduce(added, node.args[1:], args[0])
    if not all(arg._is_multiplicative for arg in args):
        raise Mismatch(UNCLEAR_DEGREES if DEGREES & set(node.names) else "Convert decibels on their own.")
    if node.text in OF_NUMBERS:
        return make(getattr(math, node.text)(*(converted(arg, make(1.0)) for arg in args)))
    if not (operate := OPERATORS.get(node.text or node.kind)):
        raise Refusal(f"{as_text(node)[:80]} cannot be worked out with units. Use evaluate for that part.")
    return operate(*args)  # type: ignore[operator]


def added(total: Quantity, term: Node) -> Quantity:
    is_taken = term.kind == "negate"
    other = quantity(term.args[0] if is_taken else term)
    if dimension(total) != dimension(other):
        raise Mismatch(
            f"{dimension(total).capitalize()} and {dimension(other)} cannot be added or subtracted."
        )
    units = [str(total.units), str(other.units)]
    is_clear = units[1].startswith("delta_") or (is_taken and set(units) <= DEGREES)
    if not (is_clear or (total._is_multiplicative and other._is_multiplicative)):
        raise Mismatch(UNCLEAR_DEGREES if DEGREES & set(units) else "Convert decibels on their own.")
    return total - other if is_taken else total + other


def converted(value: Quantity, unit: Quantity) -> float:
    if dimension(value) != dimension(unit):
        raise Mismatch(f"That is {dimension(value)}, which cannot be converted to {dimension(unit)}.")
    return float(value.m_as(unit.units) / unit.magnitude)


def dimension(value: Quantity) -> str:
    """Pint counts bits as plain numbers."""
    powers = {name.strip("[]"): power for name, power in value.dimensionality.items()}
    powers["information"] = dict(registry().Quantity(1, value.units).to_root_units().unit_items()).get(
        "bit", 0
    )
    above, below = (
        [
            name + (f"^{n * sign:g}" if n * sign != 1 else "")
            for name, n in sorted(powers.items())
            if n * sign > 0
        ]
        for sign in (1, -1)
    )
    return "/".join(["*".join(above) or ("1" if below else "a plain number"), *below])


def settled(reading: Reading) -> Reading:
    """The reading with its degrees, cycles and fuel figures spelt out as they are meant."""
    source, targets = reading.source, reading.targets
    names = {name for node in (source, *targets) for name in node.names}
    is_lone = source.kind == "multiply" and not source.args[0].names
    if any(name.endswith("hertz") for name in names) and names & ANGLES:
        if not is_lone or any(part.kind == "constant" for part in source.walk()):
            raise Refusal("Hz beside an angle is ambiguous. Write 1/s, or turn/s for whole cycles.")
        source, *rest = (cycles(node) for node in (source, *targets))
        targets = tuple(rest)
    # Beside a rate per degree, as in a heat capacity, or within any larger unit, degrees are a difference.
    if any(is_per_degree(part) for node in (source, *targets) for part in node.walk()):
        source, targets = differences(source), tuple(map(differences, targets))
    value = quantity(source)
    if any(name.startswith("delta_") for name, _ in value.unit_items()):
        targets = tuple(map(differences, targets))
    elif any(name.startswith("delta_") for target in targets for name in target.names):
        source = differences(source) if is_lone else source
    elif DEGREES & names and source.kind == "add" and not DEGREES & set(source.names):
        raise Refusal(UNCLEAR_DEGREES)  # 300 K - 280 K to °C
    if targets and {dimension(value), dimension(quantity(targets[0]))} == {"length^2", "1/length^2"}:
        is_fuel = all(
            len(node.names) == 2 or "gallon" in "".join(node.names) for node in (source, targets[0])
        )
        source = Node("divide", (Node("number", text="1"), source)) if is_fuel else source
    return Reading(source, targets)


def is_per_degree(node: Node) -> bool:
    if node.kind == "divide":
        return any(name in DEGREES or name == "kelvin" for name in node.args[1].names) and not is_amount(node)
    return node.kind == "power" and node.args[1].kind == "negate" and bool(DEGREES & set(node.names))


def is_amount(ratio: Node) -> bool:
    """Whether the divisor is a temperature such as 20 °C, and not the bare unit."""
    return any(part.kind == "number" for part in ratio.args[1].walk())


def differences(node: Node) -> Node:
    """A sum is left alone, since one temperature less another is a difference already."""
    if node.kind == "add" and all(DEGREES & set(arg.names) for arg in node.args):
        return node
    text = "delta_" + node.text if node.text in DEGREES else node.text
    return replace(node, text=text, args=tuple(map(differences, node.args)))


def cycles(node: Node) -> Node:
    if node.text.endswith("hertz"):
        return Node("multiply", (node, Node("name", text="turn")))
    return replace(node, args=tuple(map(cycles, node.args)))
