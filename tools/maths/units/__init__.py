"""Sums in which letters are units and physical constants. Only workers import this."""

import math
import re
from dataclasses import replace
from itertools import pairwise
from typing import Any

import pint

from ..answers import Verdict
from ..limits import Refusal
from ..reading.tree import Node, as_latex, as_text
from ..reading.vocabulary import spaced
from .checking import agrees
from .names import CONVENTIONS, is_constant, registry
from .quantities import Mismatch, Quantity, converted, dimension, quantity, root_power, settled
from .reading import Reading, one, readings
from .temperatures import DEGREES, is_gap, with_differences
from .text import sides

DIGITS = 12
METHOD = "worked out again exactly, from a second table of definitions"
NAMED = spaced("newton joule watt pascal volt ampere ohm coulomb farad second meter kilogram")


def convert(expression: str, unit: str = "") -> dict[str, Any]:
    source, targets = sides(expression)
    if unit and not targets:
        source, targets = sides(f"{expression} to {unit}")
    refusals = []
    for reading in readings(source, targets):
        try:
            return answer(settled(with_differences(reading)), targets)
        except Mismatch as refusal:
            refusals.append(refusal)
        except (ArithmeticError, TypeError, ValueError, pint.PintError) as error:
            if isinstance(error, Refusal):
                raise
            cause = (
                "It divides by zero" if isinstance(error, ZeroDivisionError) else "It has no value in units"
            )
            refusals.append(Mismatch(f"{cause}. Check it, and write it like 100 m / 9.58 s to km/h."))
    raise Refusal(f"{refusals[0]} It was read as {in_text(next(readings(source, targets)))[:300]}.")


def answer(reading: Reading, written: list[str]) -> dict[str, Any]:
    value = quantity(reading.source)
    if not reading.targets:
        unit = natural_unit(reading.source, value)
        names = [name for name, _ in unit.unit_items()]
        reading = replace(
            reading, targets=(one(f"{unit.units:C}".replace("**", "^") if names else "1", names),)
        )
        written = [f"{unit.units:~C}".replace("**", "^")]
    amounts = shares(value, [quantity(target) for target in reading.targets])
    try:
        verdict = Verdict.of(agrees(reading.source, list(zip(amounts, reading.targets, strict=True))), METHOD)
    except KeyError as unknown:
        verdict = Verdict("unverified", f"there is no second definition of {unknown.args[0]} to check it by")
    numbers = [f"{amount:.{DIGITS}g}".replace("e+", "e") for amount in amounts]
    units = [shown(text, unit) for text, unit in zip(written, reading.targets, strict=True)]
    is_temperature = reading.targets[0].text in {*DEGREES, "kelvin"} and not is_gap(reading.source)
    other_sense = "delta_" if is_temperature and DEGREES & set(reading.names) else "degree_"
    names = [name for name in reading.names if not name.startswith(other_sense)]
    pairs = list(zip(numbers, units, strict=True))
    return {
        "result": " ".join(f"{number} {unit}".strip() for number, unit in pairs),
        "decimal": None if numbers[1:] else numbers[0],
        "read_as": in_text(reading),
        "latex": r"\ ".join(typeset(number, unit) for number, unit in pairs),
        "check": verdict.check,
        "method": verdict.method,
        "note": " ".join(dict.fromkeys(filter(None, map(CONVENTIONS.get, names)))),
        "_display": {
            "latex": r" \;\to\; ".join(as_latex(upright(n)) for n in (reading.source, *reading.targets))
        },
    }


def shares(value: Quantity, units: list[Quantity]) -> list[float]:
    """Whole amounts of each unit but the last, as in feet and inches."""
    amounts: list[float] = []
    for unit, smaller in pairwise(units):
        if not (unit._is_multiplicative and (ratio := round(converted(unit, smaller), 9)) > 1) or ratio % 1:
            raise Mismatch("Ask for one unit at a time, or for a mixed one such as feet and inches.")
        amounts.append(math.trunc(round(converted(value, unit), 9)))
        value = value - amounts[-1] * unit
    last = converted(value, units[-1])
    if not math.isfinite(last):
        raise OverflowError
    # A subtraction leaves dust where it should leave zero.
    return [*amounts, round(last, 10) + 0.0 if amounts or not units[-1]._is_multiplicative else last]


def natural_unit(source: Node, value: Quantity) -> Quantity:
    """A sum keeps its first unit. A product cancels what it can, or else takes an SI name."""
    has_constant = any(is_constant(name) for name, _ in value.unit_items())
    if not has_constant and (source.kind == "add" or len(value.unit_items()) < 2):
        return value
    if dimension(value) == "a plain number" and root_power(value, "radian") == 1:
        return value.to("turn" if {"turn", "revolutions_per_minute"} & set(source.names) else "radian")
    if "information" in dimension(value):
        return value.to_base_units()
    reduced = value.to_base_units() if has_constant else value.to_reduced_units()
    named = (registry().Quantity(1, name) for name in NAMED if value.is_compatible_with(name))
    return next(named, reduced) if len(reduced.unit_items()) > 1 else reduced


def shown(text: str, unit: Node) -> str:
    """A unit as it was written, but for the spellings that are only ours."""
    text = unit.text if unit.text in DEGREES else text.replace("pound_sterling", "GBP")
    return re.sub(r"(?:delta_|Δ)?(?:degree_|deg|°)([CF])[a-z]*", r"°\1", text).replace("_", " ")


def in_text(reading: Reading) -> str:
    return " to ".join(filter(None, [as_text(reading.source), " and ".join(map(as_text, reading.targets))]))


def upright(node: Node) -> Node:
    if node.kind == "name":
        return Node("constant", text=rf"\text{{{node.text.replace('_', ' ')}}}")
    return replace(node, args=tuple(map(upright, node.args)))


def typeset(number: str, unit: str) -> str:
    unit = re.sub(r"\^(-?[\d.]+)", r"^{\1}", re.sub("[_ ]", r"\\,", unit)).replace("%", r"\%")
    unit = unit.replace("*", r"\cdot ").replace("°", r"{}^\circ ")
    return re.sub(r"e(-?)0*(\d+)", r" \\times 10^{\1\2}", number) + rf"\ \mathrm{{{unit}}}"
