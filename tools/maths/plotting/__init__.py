"""plot: a small picture for people, and a description for the model."""

import base64
import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

import sympy as sp

from ..checking.numbers import value_of
from ..limits import Refusal
from ..reading.building import Builder, Expr
from ..reading.parser import parse
from ..reading.problem import is_assignment, read_value, read_variables
from ..reading.text import clean
from ..reading.tree import Node, as_text
from .curves import dots, finite, implicit, parametric
from .graphs import Line, graph, real
from .picture import COLOURS, picture

PARAMETERS = (["t"], ["theta"])
WHAT_TO_GIVE = (
    "Give functions of one variable such as sin(x), an equation in x and y, a pair such as (cos t, sin t), "
    "or points such as (1, 2). Put numbers in place of other letters."
)


def draw(expressions: str, variable: str, lower: str, upper: str) -> dict[str, Any]:
    # (1,200) is a point, and not twelve hundred.
    text = re.sub(r"((?:^|[,;\[])\s*[(\[]-?[\d.]+,)(?=[\d.]+[)\]])", r"\1 ", re.sub("['\"]", "", expressions))
    declared, text = read_variables(variable), clean(text)
    text = re.sub(r"\b([xyr])\((?:t|theta)\) ?=", r"\1 =", text)
    text = re.sub(r"(?:^|(?<=[,;\[])) ?(?:y\d|[A-Za-z]\(\w+\)) ?=(?!=)", "", text)
    nodes = list(flattened(parse(text.replace(" and ", ", ") if "<" not in text else text, declared)))
    start, end = bound(lower or "-10"), bound(upper or "10")
    if not (start < end and math.isfinite(end - start)):
        raise Refusal("lower and upper must be finite numbers, with lower the smaller, such as -5 and 5.")
    points = [node for node in nodes if is_pair(node) and not node.names]
    shapes = [node for node in nodes if node not in points]
    if len(shapes) + bool(points) > len(COLOURS):
        raise Refusal(f"A plot holds up to {len(COLOURS)} functions. Draw the rest in another.")
    functions = [node for node in shapes if not is_pair(node) and node.kind != "relation"]
    across, *others = sorted({name for node in functions for name in node.names}) or (*declared[:1], "x")[:1]
    if others:
        raise Refusal(WHAT_TO_GIVE)
    across = across if functions else "x"
    lines = [line(node, sp.Symbol(across), start, end) for node in shapes]
    lines += [dots([(number(x), number(y)) for x, y in (node.args for node in points)])] if points else []
    if not any(finite(each.points) for each in lines):
        raise Refusal(f"There are no real values from {start:g} to {end:g}. Choose another range.")
    span = f" for {across} from {start:g} to {end:g}" if functions else ""
    return {
        "description": f"The user sees a plot{span}. {' '.join(each.facts for each in lines)}",
        "_display": {"image": "data:image/png;base64," + base64.b64encode(picture(lines, across)).decode()},
    }


def flattened(nodes: Sequence[Node]) -> Iterator[Node]:
    """Each thing to draw. x = cos(t), y = sin(t) is one pair, and y = f(x) is f(x)."""
    subjects = [
        node.args[0].text for node in nodes if is_assignment(node) and node.args[1].names in PARAMETERS
    ]
    if subjects == ["x", "y"] and len(nodes) == 2:
        nodes = [Node("tuple", tuple(node.args[1] for node in nodes))]
    for node in nodes:
        if is_assignment(node) and node.args[0].text == "y" and "y" not in node.args[1].names:
            yield node.args[1]
        elif node.kind in ("list", "tuple") and not is_pair(node):
            yield from flattened(node.args)
        else:
            yield node


def is_pair(node: Node) -> bool:
    """A point or a parametric curve, as opposed to a list of two functions."""
    is_flat = len(node.args) == 2 and not any(arg.kind in ("list", "tuple", "relation") for arg in node.args)
    return is_flat and (node.kind, node.names) in (
        ("list", []),
        *(("tuple", names) for names in ([], *PARAMETERS)),
    )


def line(node: Node, x: Expr, start: float, end: float) -> Line:
    name, y = label(node), sp.Symbol("y")
    if is_pair(node):
        return parametric(name, [*map(built, node.args)], sp.Symbol(node.names[0]), start, end)
    if is_assignment(node) and node.args[0].text == "r" and node.args[1].names in PARAMETERS:
        radius, angle = built(node.args[1]), sp.Symbol(node.args[1].names[0])
        return parametric(name, [radius * sp.cos(angle), radius * sp.sin(angle)], angle, start, end)
    if node.kind == "relation" and node.text == "=" and set(node.names) <= {str(x), "y"}:
        return implicit(name, built(node.args[0]) - built(node.args[1]), x, y, start, end)
    return graph(name, built(node), x, start, end)


def built(node: Node) -> Expr:
    value = Builder().build(node)
    if not isinstance(value, sp.Expr) or value.is_Matrix:
        raise Refusal(WHAT_TO_GIVE)
    return value


def label(node: Node) -> str:
    text = as_text(node).replace("**", "^")
    return text if len(text) <= 60 else text[:59] + "…"


def number(node: Node) -> float:
    if math.isnan(value := real(value_of(built(node)))):
        raise Refusal(f"{label(node)} is not a real number that can be drawn.")
    return value


def bound(text: str) -> float:
    node = read_value(text, set())
    value = Builder().build(node) if node else sp.nan
    return real(value_of(value)) if value.is_number else math.nan
