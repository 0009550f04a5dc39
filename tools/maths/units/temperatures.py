"""Decides whether °C and °F are a temperature or a difference.

The two convert differently: 10 °C is 50 °F, but a rise of 10 °C is a rise of 18 °F.
"""

from dataclasses import replace

from ...workers import Refusal
from ..reading.tree import Node, strip_minus
from .names import DEGREE_UNITS
from .readings import UnitReading

UNCLEAR_DEGREES = (
    "Those degrees could be a temperature or a difference. "
    "Write a temperature in K, or a difference as delta_degC or delta_degF."
)


def mark_differences(reading: UnitReading) -> UnitReading:
    """Return the reading with Pint's delta_ units wherever degrees are a difference."""
    target = reading.targets[0].text if reading.targets else ""
    # A heat capacity in J/(kg °C) is multiplied by a difference. One in J/(mol K) may be the gas constant.
    has_rate_per_degree = any(map(is_per_degree, reading.source.walk()))
    asks_for_difference = target.startswith("delta_") and is_temperature(reading.source)
    source = use_delta_units(reading.source, include_amounts=has_rate_per_degree or asks_for_difference)

    if target and gives_temperature(source):
        return UnitReading(source, reading.targets)
    if target in DEGREE_UNITS and not has_degrees(source):
        raise Refusal("That could be a temperature or a difference. Ask for it in K, then convert that.")
    # Amounts that were taken for differences may be temperatures after all, as in a weighted mean.
    # That changes the result only if it is converted to another scale.
    has_marked_amounts = source != use_delta_units(reading.source, include_amounts=False)
    changes_scale = target in (*DEGREE_UNITS, "kelvin") and target not in reading.source.names
    if has_rate_per_degree and has_marked_amounts and changes_scale:
        raise Refusal(UNCLEAR_DEGREES)
    targets = tuple(use_delta_units(unit, include_amounts=True) for unit in reading.targets)
    return UnitReading(source, targets)


def gives_temperature(source: Node) -> bool:
    """Whether a result in degrees would be a temperature, as for 300 K, 20 °C and 20 °C + 5 delta_degC."""
    if source.kind == "add":
        return is_temperature(source.args[0]) and not is_temperature_difference(source)
    return is_temperature(source) or (len(source.names) == 1 and not has_degrees(source))


def has_degrees(node: Node) -> bool:
    return any(name.removeprefix("delta_") in DEGREE_UNITS for name in node.names)


def is_temperature(node: Node) -> bool:
    """Whether the node is a number of degrees, such as 20 °C."""
    return node.kind == "multiply" and node.args[1].text in DEGREE_UNITS and not node.args[0].names


def is_temperature_difference(node: Node) -> bool:
    """Whether the node is one temperature minus another, such as 80 °C - 20 °C."""
    if node.kind != "add" or len(node.args) != 2:
        return False
    first, second = node.args
    return is_temperature(first) and second.kind == "negate" and is_temperature(second.args[0])


def is_per_degree(node: Node) -> bool:
    """Whether the node divides by the unit °C or °F, as J/(g °C) and °C^-1 do. J/(20 °C) does not."""
    if node.kind == "power":
        base, exponent = node.args
        return base.text in DEGREE_UNITS and exponent.kind == "negate"
    if node.kind != "divide":
        return False
    divisor_parts = list(node.args[1].walk())
    has_number = any(part.kind == "number" for part in divisor_parts)
    return not has_number and any(part.text in DEGREE_UNITS for part in divisor_parts)


def use_delta_units(node: Node, include_amounts: bool) -> Node:
    """Turn degrees inside a larger unit, as in °C/min, into differences.

    With `include_amounts`, do the same for an amount such as 20 °C, unless it is a term of a sum.
    """
    if is_temperature_difference(node) or (is_temperature(node) and not include_amounts):
        return node
    if node.text in DEGREE_UNITS:
        return replace(node, text="delta_" + node.text)
    if node.kind == "divide" and node.args[1].kind == "name" and is_temperature(node.args[0]):
        include_amounts = True  # 5 °C/min is parsed as (5 °C)/min
    args = []
    for arg in node.args:
        is_temperature_in_sum = node.kind == "add" and is_temperature(strip_minus(arg))
        args.append(arg if is_temperature_in_sum else use_delta_units(arg, include_amounts))
    return replace(node, args=tuple(args))
