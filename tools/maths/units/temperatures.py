"""Whether degrees are a temperature or a difference, which Pint would settle by raising or by guessing."""

from dataclasses import replace

from ..limits import Refusal
from ..reading.tree import Node
from .reading import Reading

DEGREES = {"degree_Celsius", "degree_Fahrenheit"}
UNCLEAR = (
    "Those degrees could be a temperature or a difference. "
    "Write a temperature in K, or a difference as delta_degC or delta_degF."
)


def with_differences(reading: Reading) -> Reading:
    """Afterwards, the only temperatures are whole values and the terms of sums."""
    source, targets = reading.source, reading.targets
    wanted = targets[0].text if targets else ""
    # A heat capacity in J/(kg °C) is multiplied by a difference. One in J/(mol K) may be the gas constant.
    has_rate = any(map(is_per_degree, source.walk()))
    source = marked(source, has_rate or (wanted.startswith("delta_") and is_temperature(source)))
    has_degrees = any("degree_C" in name or "degree_F" in name for name in source.names)
    is_whole = not has_degrees and len(source.names) == 1 and source.kind != "add"
    is_whole |= is_temperature(source.args[0] if source.kind == "add" else source) and not is_gap(source)
    if wanted in DEGREES and not (is_whole or has_degrees):
        raise Refusal("That could be a temperature or a difference. Ask for it in K, then convert that.")
    is_mixture = has_rate and source != marked(reading.source, False)  # such as a weighted mean
    if is_mixture and not is_whole and wanted in {*DEGREES, "kelvin"} - set(reading.source.names):
        raise Refusal(UNCLEAR)
    return Reading(source, tuple(unit if is_whole and wanted else marked(unit, True) for unit in targets))


def is_temperature(node: Node) -> bool:
    return node.kind == "multiply" and node.args[1].text in DEGREES and not node.args[0].names


def is_gap(node: Node) -> bool:
    """As 80 °C - 20 °C is."""
    first, taken = node.args if node.kind == "add" and len(node.args) == 2 else (node, node)
    return taken.kind == "negate" and is_temperature(first) and is_temperature(taken.args[0])


def is_per_degree(node: Node) -> bool:
    if node.kind == "power":
        return node.args[0].text in DEGREES and node.args[1].kind == "negate"
    divisor = list(node.args[1].walk()) if node.kind == "divide" else []
    return any(part.text in DEGREES for part in divisor) and all(part.kind != "number" for part in divisor)


def marked(node: Node, amounts_too: bool) -> Node:
    """Degrees within a larger unit, as in °C/min, are always a difference."""
    if is_gap(node) or (is_temperature(node) and not amounts_too):
        return node
    if node.kind == "add":
        terms = ((term, term.args[0] if term.kind == "negate" else term) for term in node.args)
        return replace(node, args=tuple(t if is_temperature(n) else marked(t, amounts_too) for t, n in terms))
    is_rate = node.kind == "divide" and node.args[1].kind == "name" and is_temperature(node.args[0])
    text = "delta_" + node.text if node.text in DEGREES else node.text
    return replace(node, text=text, args=tuple(marked(arg, amounts_too or is_rate) for arg in node.args))
