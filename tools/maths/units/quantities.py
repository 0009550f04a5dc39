"""Evaluates a syntax tree as a Pint quantity, and refuses arithmetic whose dimensions do not fit."""

import math
import operator
import re
from collections.abc import Callable
from typing import Any

from ...workers import Refusal
from ..reading.tree import Node, as_text, strip_minus
from .names import DEGREE_UNITS, EXCHANGE_RATE_HINT, get_registry
from .temperatures import UNCLEAR_DEGREES, is_temperature_difference

Quantity = Any  # a pint.Quantity

DIMENSIONLESS = "a plain number"
ABSOLUTE_ZERO_TOLERANCE = 1e-9  # kelvin
FLOAT_PRECISION = 1e-15
OPERATORS: dict[str, Callable[..., Quantity]] = {
    "multiply": operator.mul,
    "divide": operator.truediv,
    "negate": operator.neg,
    "power": lambda base, exponent: base ** exponent.m_as(""),
    "Abs": abs,
    "sqrt": lambda value: value**0.5,
    "root": lambda value, index: value ** (1 / index.m_as("")),
}
# These take plain numbers or angles, and have the same names in the math module.
NUMBER_FUNCTIONS = ("sin", "cos", "tan", "asin", "acos", "atan", "exp", "log")
# What to suggest for two dimensions that people often try to convert between.
MISMATCH_HINTS = {
    frozenset(("mass", "length^3")): "Use a density, as in 2 cups * 0.53 g/mL to g.",
    frozenset(("mass", "length*mass/time^2")): "For a weight, multiply by g.",
    frozenset(("mass", "substance")): "Use a molar mass, as in 36 g / (18 g/mol) to mol.",
    frozenset(("length", "length^2*mass/time^2")): "For a photon, write h*c/(500 nm). A torque is in N*m.",
    frozenset((DIMENSIONLESS, "temperature")): "Write °C or °F.",
}


class DimensionMismatch(Refusal):
    """The dimensions do not fit in this reading, so another reading of the words may be the one meant."""


def evaluate_quantity(node: Node) -> Quantity:
    registry = get_registry()
    if node.kind == "name":
        return registry.Quantity(1.0, node.text)
    if node.kind == "number":
        return registry.Quantity(float(node.text))
    if node.text == "pi":
        return registry.Quantity(math.pi)
    if node.kind == "add":
        return evaluate_sum(node)

    args = [evaluate_quantity(arg) for arg in node.args]
    if node.kind == "multiply" and node.args[1].kind == "name" and not node.args[0].names:
        return attach_unit(args[0].magnitude, node.args[1].text)
    refuse_non_proportional(*args)
    if node.text in NUMBER_FUNCTIONS:
        numbers = [convert_to(arg, registry.Quantity(1.0)) for arg in args]
        return registry.Quantity(getattr(math, node.text)(*numbers))
    operation = OPERATORS.get(node.text or node.kind)
    if not operation:
        raise Refusal(f"{as_text(node)[:80]} cannot be worked out with units. Use evaluate for that part.")
    return operation(*args)


def attach_unit(amount: float, unit: str) -> Quantity:
    """Return an amount of a unit. Multiplying would not do, because 20 °C is not 20 times 1 °C."""
    value = get_registry().Quantity(amount, unit)
    if unit in DEGREE_UNITS and value.m_as("kelvin") < -ABSOLUTE_ZERO_TOLERANCE:
        raise Refusal("That is below absolute zero. For a difference, write delta_degC or delta_degF.")
    return value


def evaluate_sum(node: Node) -> Quantity:
    total = evaluate_quantity(node.args[0])
    for term in node.args[1:]:
        value = evaluate_quantity(strip_minus(term))
        refuse_mismatch(total, value, "{} and {} cannot be added or subtracted.")
        if str(total.units) in DEGREE_UNITS and any(name.startswith("delta_") for name in term.names):
            value = value.to(f"delta_{total.units}")
        elif not is_temperature_difference(node):
            refuse_non_proportional(total, value)
        result = total - value if term.kind == "negate" else total + value
        # 0.1 m + 0.2 m - 0.3 m should be 0, and not a rounding error.
        if is_proportional(result) and abs(result.magnitude) < FLOAT_PRECISION * abs(total.magnitude):
            result = 0 * result
        total = result
    return total


def is_proportional(value: Quantity) -> bool:
    """Whether twice the number means twice the amount. That is not so for °C, °F and decibels."""
    return bool(value._is_multiplicative)  # Pint has no public way to ask


def refuse_non_proportional(*values: Quantity) -> None:
    for value in values:
        if str(value.units) in DEGREE_UNITS:
            raise DimensionMismatch(UNCLEAR_DEGREES)
        if not is_proportional(value):
            raise DimensionMismatch("Convert decibels on their own.")


def convert_to(value: Quantity, unit: Quantity) -> float:
    """Return how many of the unit make the value. The unit may hold a number, as L/100km does."""
    refuse_mismatch(value, unit, "{} cannot be converted to {}.")
    return float(value.m_as(unit.units) / unit.magnitude)


def refuse_mismatch(first: Quantity, second: Quantity, template: str) -> None:
    """Refuse two quantities of different dimensions. The template has a place for each dimension."""
    first_dimension = describe_dimension(first)
    second_dimension = describe_dimension(second)
    if first_dimension == second_dimension:
        return
    if re.findall(r"money\w+", first_dimension) != re.findall(r"money\w+", second_dimension):
        hint = EXCHANGE_RATE_HINT
    else:
        hint = MISMATCH_HINTS.get(frozenset((first_dimension, second_dimension)), "")
    cause = template.format(first_dimension, second_dimension)
    raise DimensionMismatch(f"The dimensions differ: {cause} {hint}".strip())


def describe_dimension(value: Quantity) -> str:
    """Return a quantity's dimension as text, such as "length*mass/time^2"."""
    powers = {name.strip("[]"): power for name, power in value.dimensionality.items()}
    powers["information"] = get_root_power(value, "bit")
    above, below = [], []
    for name, power in sorted(powers.items()):
        factor = name if abs(power) == 1 else f"{name}^{abs(power):g}"
        if power > 0:
            above.append(factor)
        elif power < 0:
            below.append(factor)
    if not above and not below:
        return DIMENSIONLESS
    return "/".join(["*".join(above) or "1", *below])


def get_root_power(value: Quantity, root_unit: str) -> float:
    """Return the power of "bit" or "radian" in a quantity. Pint gives neither of them a dimension."""
    in_root_units = get_registry().Quantity(1, value.units).to_root_units()
    return float(dict(in_root_units.unit_items()).get(root_unit, 0))
