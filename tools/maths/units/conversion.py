"""Answers the `units` operation. Pint is slow to load, so only a worker process imports this."""

import math
import re
from dataclasses import replace
from itertools import pairwise
from typing import Any

import pint

from ...workers import Refusal
from ..answers import CheckVerdict
from ..reading.tree import Node, as_text
from ..reading.typesetting import as_latex
from .checking import matches_definitions
from .names import CONVENTIONS, DEGREE_UNITS, get_registry, is_constant
from .quantities import (
    DIMENSIONLESS,
    DimensionMismatch,
    Quantity,
    convert_to,
    describe_dimension,
    evaluate_quantity,
    get_root_power,
    is_proportional,
)
from .rates import resolve_rates
from .readings import UnitReading, list_readings, parse_one
from .temperatures import is_temperature_difference, mark_differences
from .text import split_conversion

SIGNIFICANT_DIGITS = 12
CHECK_METHOD = "worked out again exactly, from a second table of definitions"
# A result that has no requested unit is given in one of these, if one fits.
SI_UNITS = (
    "newton",
    "joule",
    "watt",
    "pascal",
    "volt",
    "ampere",
    "ohm",
    "coulomb",
    "farad",
    "second",
    "meter",
    "kilogram",
)
# degree_Celsius, delta_degC, Δ°F and the like
DEGREE_SPELLING_PATTERN = re.compile(r"(?:delta_|Δ)?(?:degree_|deg|°)([CF])[a-z]*")


def convert(expression: str, unit: str = "") -> dict[str, Any]:
    """Return the tool's result for an expression. `unit` is the wanted unit, if the expression names none."""
    source, targets = split_conversion(expression)
    if unit and not targets:
        source, targets = split_conversion(f"{expression} to {unit}")
    failures = []
    for reading in list_readings(source, targets):
        try:
            return answer_reading(resolve_rates(mark_differences(reading)), targets)
        except DimensionMismatch as mismatch:
            failures.append((reading, str(mismatch)))
        except Refusal:  # a kind of ValueError, but one that no other reading would avoid
            raise
        except (ArithmeticError, TypeError, ValueError, pint.PintError) as error:
            failures.append((reading, describe_error(error)))
    likeliest_reading, cause = failures[0]
    raise Refusal(f"{cause} It was read as {format_reading(likeliest_reading)[:300]}.")


def describe_error(error: Exception) -> str:
    cause = "It divides by zero" if isinstance(error, ZeroDivisionError) else "It has no value in units"
    return f"{cause}. Check it, and write it like 100 m / 9.58 s to km/h."


def answer_reading(reading: UnitReading, written_units: list[str]) -> dict[str, Any]:
    """Work out one reading. `written_units` are its targets as the user wrote them."""
    value = evaluate_quantity(reading.source)
    if not reading.targets:
        unit = choose_unit(reading.source, value)
        reading = replace(reading, targets=(make_unit_tree(unit),))
        written_units = [f"{unit.units:~C}".replace("**", "^")]  # in symbols, such as m/s
    amounts = split_into_units(value, [evaluate_quantity(target) for target in reading.targets])
    verdict = check_amounts(reading, amounts)

    numbers = [f"{amount:.{SIGNIFICANT_DIGITS}g}".replace("e+", "e") for amount in amounts]
    units = [format_unit(text, target) for text, target in zip(written_units, reading.targets, strict=True)]
    parts = list(zip(numbers, units, strict=True))
    return {
        "result": " ".join(f"{number} {unit}".strip() for number, unit in parts),
        "decimal": numbers[0] if len(numbers) == 1 else None,
        "read_as": format_reading(reading),
        "latex": r"\ ".join(typeset_amount(number, unit) for number, unit in parts),
        "check": verdict.check,
        "method": verdict.method,
        "note": describe_conventions(reading),
        "_display": {"latex": typeset_reading(reading)},
    }


def choose_unit(source: Node, value: Quantity) -> Quantity:
    """Return a quantity in the unit to use when none is requested.

    A sum keeps its first unit. A product cancels what it can, and takes an SI name if it has one.
    """
    has_constant = any(is_constant(name) for name, _ in value.unit_items())
    if not has_constant and (source.kind == "add" or len(value.unit_items()) < 2):
        return value
    dimension = describe_dimension(value)
    if dimension == DIMENSIONLESS and get_root_power(value, "radian") == 1:
        counts_turns = "turn" in source.names or "revolutions_per_minute" in source.names
        return value.to("turn" if counts_turns else "radian")
    if "information" in dimension:
        return value.to_base_units()
    reduced = value.to_base_units() if has_constant else value.to_reduced_units()
    if len(reduced.unit_items()) > 1:
        for name in SI_UNITS:
            if value.is_compatible_with(name):
                return get_registry().Quantity(1, name)
    return reduced


def make_unit_tree(quantity: Quantity) -> Node:
    names = [name for name, _ in quantity.unit_items()]
    text = f"{quantity.units:C}".replace("**", "^") if names else "1"  # in full, such as meter/second
    return parse_one(text, names)


def split_into_units(value: Quantity, units: list[Quantity]) -> list[float]:
    """Return an amount of each unit. All but the last are whole, as in 5 feet 11.5 inches."""
    amounts: list[float] = []
    for unit, next_unit in pairwise(units):
        if not is_whole_multiple(unit, next_unit):
            raise DimensionMismatch("Ask for one unit at a time, or for a mixed one such as feet and inches.")
        whole_amount = math.trunc(round(convert_to(value, unit), 9))  # 5.9999999999 is 6
        amounts.append(whole_amount)
        value = value - whole_amount * unit
    last_amount = convert_to(value, units[-1])
    if not math.isfinite(last_amount):
        raise OverflowError
    if amounts or not is_proportional(units[-1]):
        # A subtraction leaves a rounding error where it should leave 0. Adding 0.0 turns -0.0 into 0.0.
        last_amount = round(last_amount, 10) + 0.0
    return [*amounts, last_amount]


def is_whole_multiple(unit: Quantity, smaller_unit: Quantity) -> bool:
    if not is_proportional(unit):
        return False
    ratio = round(convert_to(unit, smaller_unit), 9)
    return ratio > 1 and ratio.is_integer()


def check_amounts(reading: UnitReading, amounts: list[float]) -> CheckVerdict:
    parts = list(zip(amounts, reading.targets, strict=True))
    try:
        return CheckVerdict.of(matches_definitions(reading.source, parts), CHECK_METHOD)
    except KeyError as unknown:
        return CheckVerdict(
            "unverified", f"there is no second definition of {unknown.args[0]} to check it by"
        )


def describe_conventions(reading: UnitReading) -> str:
    """Return the notes on the units that have several definitions, such as the gallon."""
    is_in_degrees = reading.targets[0].text in (*DEGREE_UNITS, "kelvin")
    has_temperatures = any(name in DEGREE_UNITS for name in reading.names)
    is_temperature = is_in_degrees and has_temperatures and not is_temperature_difference(reading.source)
    # A reading can hold both temperatures and differences. The note says which of them the result is.
    skipped_prefix = "delta_" if is_temperature else "degree_"
    names = [name for name in reading.names if not name.startswith(skipped_prefix)]
    notes = [CONVENTIONS[name] for name in names if name in CONVENTIONS]
    return " ".join(dict.fromkeys(notes))


def format_unit(written: str, unit: Node) -> str:
    """Return a unit as the user wrote it, without the internal spellings that `text.py` put in."""
    text = unit.text if unit.text in DEGREE_UNITS else written.replace("pound_sterling", "GBP")
    return DEGREE_SPELLING_PATTERN.sub(r"°\1", text).replace("_", " ")


def format_reading(reading: UnitReading) -> str:
    source = as_text(reading.source)
    if not reading.targets:
        return source
    return f"{source} to {' and '.join(map(as_text, reading.targets))}"


def typeset_reading(reading: UnitReading) -> str:
    nodes = (reading.source, *reading.targets)
    return r" \;\to\; ".join(as_latex(make_units_upright(node)) for node in nodes)


def make_units_upright(node: Node) -> Node:
    """Replace each name by LaTeX text, so that a unit is not set in italics like a variable."""
    if node.kind == "name":
        return Node("constant", text=rf"\text{{{node.text.replace('_', ' ')}}}")
    return replace(node, args=tuple(map(make_units_upright, node.args)))


def typeset_amount(number: str, unit: str) -> str:
    number = re.sub(r"e(-?)0*(\d+)", r" \\times 10^{\1\2}", number)
    unit = re.sub("[_ ]", r"\\,", unit)
    unit = re.sub(r"\^(-?[\d.]+)", r"^{\1}", unit)
    unit = unit.replace("%", r"\%").replace("*", r"\cdot ").replace("°", r"{}^\circ ")
    return rf"{number}\ \mathrm{{{unit}}}"
