"""Finds the places where a tree follows a convention that the writer may not expect, such as radians."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...workers import Refusal
from .lookalikes import USE_UNITS
from .tree import Node, as_text
from .vocabulary import CIRCULAR_FUNCTIONS

FUNCTION_NOTES = {
    "stdev": "stdev is the sample deviation, which divides by n - 1. For a population, write pstdev.",
    "pstdev": "pstdev is the population deviation, which divides by n. For a sample, write stdev.",
    "Heaviside": "Heaviside is the unit step, which is 1/2 at its jump.",
    "DiracDelta": "DiracDelta is the unit impulse.",
}
USUAL_DEGREE_BOUNDS = ("90", "180", "360")
MIN_LIKELY_DEGREES = 10
MAX_LIKELY_DEGREES = 360
MAX_USUAL_BASE = 10  # of a logarithm, or the index of a root


class Caution(NamedTuple):
    """A note on how the input was read."""

    note: str
    blocks_verification: bool = False  # another meaning is so likely that the answer cannot be "verified"


def find_cautions(item: Node, upper: Node | None = None) -> Iterator[Caution]:
    """Yield the cautions for one item of a problem, whose upper bound is `upper`."""
    if find_loose_degrees(item):
        refuse_degrees_used_as_numbers(item)
        value = item.args[1] if item.kind == "relation" else item
        yield Caution(
            "Degrees were read as an angle and turned into radians. To keep degrees, leave them out.",
            blocks_verification=value.written_as != "degrees",
        )
    yield from find_constant_cautions(item)
    for node in item.walk():
        if node.kind == "call":
            refuse_unclear_percentile(node)
            if caution := find_call_caution(node, item, upper):
                yield caution


def find_constant_cautions(item: Node) -> Iterator[Caution]:
    """Say that i or e was read as a constant, as the writer may have meant an interest rate or an energy."""
    constants = [node.text for node in item.walk() if node.kind == "constant"]
    bases = [node.args[0] for node in item.walk() if node.kind == "power"]
    if "I" in constants:
        yield Caution("i and I are the imaginary unit. For a variable, use another letter.")
    if constants.count("E") > bases.count(Node("constant", text="E")):  # e^x leaves no doubt
        yield Caution("e and E are Euler's number. For a variable, use another letter.")


def find_call_caution(call: Node, item: Node, upper: Node | None) -> Caution | None:
    first = call.args[0]
    if call.text in FUNCTION_NOTES:
        return Caution(FUNCTION_NOTES[call.text])
    if call.written_as == "log" and (item.kind == "relation" or not first.names):
        return Caution("log is the natural logarithm. For base 10, write log10.")
    if call.text in CIRCULAR_FUNCTIONS:
        return find_radians_caution(call, upper)
    if call.text == "round" and first.kind == "number" and first.text.endswith("5"):
        return Caution("Halves are rounded away from zero.")
    if call.text == "Mod" and first.kind == "negate":
        return Caution("The remainder has the sign of the divisor.")
    if len(call.args) == 2 and all(map(is_whole_number, call.args)):
        return find_argument_order_caution(call)
    return None


def find_radians_caution(call: Node, upper: Node | None) -> Caution | None:
    """Return a caution if the angle of a call such as sin(30) looks like degrees."""
    angle = call.args[0]
    if angle.kind == "name" and upper and upper.text in USUAL_DEGREE_BOUNDS:
        note = f"Angles are in radians. For degrees, write the bound as {upper.text}°."
        return Caution(note, blocks_verification=True)
    if is_whole_number(angle) and int(angle.text) >= MIN_LIKELY_DEGREES:
        note = f"The angle is in radians. For degrees, write {call.text}({angle.text}°)."
        return Caution(note, blocks_verification=int(angle.text) <= MAX_LIKELY_DEGREES)
    return None


def find_argument_order_caution(call: Node) -> Caution | None:
    """Return a caution if two whole numbers look swapped, as in log(2, 64), root(3, 27) and C(2, 5)."""
    first, second = (int(arg.text) for arg in call.args)
    if first >= second:
        return None
    if call.text in ("binomial", "perm"):
        return Caution(f"In {as_text(call)}, {second} are chosen from {first}.", blocks_verification=True)
    if first <= 1 or second <= MAX_USUAL_BASE:
        return None
    if call.text == "log":
        return Caution(f"In {as_text(call)}, {second} is the base.", blocks_verification=True)
    if call.text == "root":
        # The twelfth root of 3 is a real question. The 27th root of 3 is probably not.
        return Caution(f"In {as_text(call)}, {second} is the index.", blocks_verification=second >= first**3)
    return None


def is_whole_number(node: Node) -> bool:
    return node.kind == "number" and node.text.isdigit()


def refuse_unclear_percentile(call: Node) -> None:
    """Refuse percentile(data, 0.9), which is the 90th percentile in Excel but the 0.9th in NumPy.

    The message offers `quantile`, whose argument runs from 0 to 1 everywhere, with the user's own number.
    """
    if call.text != "percentile":
        return
    rank = call.args[-1]
    cause = "Excel's percentile runs from 0 to 1, and NumPy's from 0 to 100."
    if rank.written_as == "percent":
        raise Refusal(f"{cause} Write quantile(data, {as_text(rank)}).")
    if rank.kind == "number" and 0 < float(rank.text) <= 1:
        raise Refusal(
            f"{cause} Write quantile(data, {rank.text}) for Excel's meaning, "
            f"or quantile(data, {rank.text}/100) for NumPy's."
        )


def find_loose_degrees(node: Node) -> list[Node]:
    """Return the values in degrees that are not inside a function, such as sin, that needs an angle."""
    if node.written_as == "degrees":
        return [node]
    if node.is_call(*CIRCULAR_FUNCTIONS, "exp") or node.written_as == "in degrees":
        return []
    if node.kind == "power":  # an exponent is an angle too, as in e^(i*30°)
        return find_loose_degrees(node.args[0])
    return [degrees for arg in node.args for degrees in find_loose_degrees(arg)]


def refuse_degrees_used_as_numbers(item: Node) -> None:
    """Refuse 30° + 5 and 30° * pi/180, whose writer does not expect the degrees to become radians."""
    loose_degrees = set(find_loose_degrees(item))
    for node in item.walk():
        if node.written_as == "degrees" or loose_degrees.isdisjoint(find_loose_degrees(node)):
            continue
        other_operands = [as_text(arg) for arg in node.args if not find_loose_degrees(arg)]
        if any(treats_degrees_as_number(node.kind, operand) for operand in other_operands):
            raise Refusal(
                f"Degrees are read as an angle, and turned into radians. Leave them out. {USE_UNITS}"
            )


def treats_degrees_as_number(operator: str, other_operand: str) -> bool:
    """Whether the operation adds a plain number to degrees, or converts them to radians a second time."""
    if operator == "add":
        return bool(re.fullmatch(r"[-\d. */+()]+", other_operand))
    return operator in ("multiply", "divide") and ("pi" in other_operand or other_operand == "180")
