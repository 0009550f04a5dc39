"""Rewrites the rates that Pint would convert wrongly or not at all: hertz, fuel figures and paces."""

import re
from dataclasses import replace

from ...workers import Refusal
from ..reading.tree import Node, as_text, make_name, make_number
from .quantities import DimensionMismatch, describe_dimension, evaluate_quantity, get_root_power
from .readings import UnitReading

ANGLE_UNITS = ("radian", "degree", "turn", "revolutions_per_minute")
# Fuel use and pace are quoted either way up: mpg or L/100km, and km/h or min/km.
RECIPROCAL_DIMENSIONS = ({"length^2", "1/length^2"}, {"length/time", "time/length"})
# A number or pi that is not an exponent
FACTOR_PATTERN = re.compile(r"(?<![\w.])(?<!\*\*)(?:\d[\d.]*|pi\b)")


def resolve_rates(reading: UnitReading) -> UnitReading:
    """Return the reading with its cycles and reciprocals written out."""
    is_single_quantity = len(FACTOR_PATTERN.findall(as_text(reading.source))) <= 1
    source, targets = reading.source, reading.targets
    has_hertz = any(name.endswith("hertz") for name in reading.names)
    has_angle = any(name in ANGLE_UNITS for name in reading.names)
    if has_hertz and has_angle:
        if not is_single_quantity:  # 2*pi*60 Hz to rad/s already has its 2*pi
            raise Refusal("Hz beside an angle is ambiguous. Write 1/s, or turn/s for whole cycles.")
        source = hertz_to_turns(source)
        targets = tuple(map(hertz_to_turns, targets))
    if not targets:
        return UnitReading(source, targets)

    value = evaluate_quantity(source)
    unit = evaluate_quantity(targets[0])
    dimensions = {describe_dimension(value), describe_dimension(unit)}
    if dimensions in RECIPROCAL_DIMENSIONS and is_rate(source):
        return UnitReading(Node("divide", (make_number(1), source)), targets)

    # Pint treats a radian as the number 1. That is right for torque times speed, but not for 60 rpm to 1/s.
    if len(dimensions) == 1 and source.names:
        is_frequency = dimensions == {"1/time"} and all(map(is_time_unit, source.names))
        angles_differ = get_root_power(value, "radian") != get_root_power(unit, "radian")
        if angles_differ and (is_single_quantity or is_frequency):
            raise DimensionMismatch(
                "Only one side has an angle. Write turn/s or rad/s, or tan(5 deg) for a slope."
            )
    return UnitReading(source, targets)


def hertz_to_turns(node: Node) -> Node:
    """Multiply each hertz by a turn. Pint would read 1 Hz as one radian a second."""
    if node.text.endswith("hertz"):
        return Node("multiply", (node, make_name("turn")))
    return replace(node, args=tuple(map(hertz_to_turns, node.args)))


def is_rate(source: Node) -> bool:
    """Whether it is one unit per another. L/km and an acre are both areas, but only L/km is a rate."""
    return len(source.names) > 1 or any("_per_" in name or name == "knot" for name in source.names)


def is_time_unit(name: str) -> bool:
    return describe_dimension(evaluate_quantity(make_name(name))) == "time"
