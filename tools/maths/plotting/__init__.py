"""The work of the `plot` tool: a small picture for people, and a description of it for the model.

This file reads the request and decides what kind of thing each item is. `graphs` and `curves` turn an item
into a `PlotLine` (`lines`), and `picture` draws those.
"""

import base64
import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

import sympy as sp

from ...workers import Refusal
from ..checking.numbers import value_of
from ..odd_roots import make_roots_real
from ..reading.arguments import read_value, read_variables
from ..reading.building import Builder, Expr
from ..reading.parser import parse
from ..reading.text import normalize_text
from ..reading.tree import Node, as_text, is_assignment
from .curves import make_dots, make_implicit_curve, make_parametric_curve
from .graphs import make_graph
from .lines import PlotLine, PlotPoint, select_finite, to_coordinate
from .picture import COLOURS, render_png

MAX_LABEL_LENGTH = 60
# The start of a point such as (1,200), up to its comma. Without a space there, it would be twelve hundred.
POINT_START_PATTERN = re.compile(r"((?:^|[,;\[])\s*[(\[]-?[\d.]+,)(?=[\d.]+[)\]])")
# A coordinate written as a function of the parameter: "x(t) =" or "r(theta) =".
COORDINATE_FUNCTION_PATTERN = re.compile(r"\b([xyr])\((?:t|theta)\) ?=")
# A name given to a function at the start of an item: "y1 =" or "f(x) =".
FUNCTION_NAME_PATTERN = re.compile(r"(?:^|(?<=[,;\[])) ?(?:y\d|[A-Za-z]\(\w+\)) ?=(?!=)")
WHAT_TO_GIVE = (
    "Give functions of one variable such as sin(x), an equation in x and y, a pair such as (cos t, sin t), "
    "or points such as (1, 2). Put numbers in place of other letters."
)


def draw(expressions: str, variable: str, lower: str, upper: str) -> dict[str, Any]:
    declared_variables = read_variables(variable)
    items = read_items(expressions, declared_variables)
    start, end = read_bound(lower or "-10"), read_bound(upper or "10")
    if not (start < end and math.isfinite(end - start)):
        raise Refusal("lower and upper must be finite numbers, with lower the smaller, such as -5 and 5.")

    points = [item for item in items if is_point(item)]
    shapes = [item for item in items if not is_point(item)]
    colours_needed = len(shapes) + 1 if points else len(shapes)
    if colours_needed > len(COLOURS):
        raise Refusal(f"A plot holds up to {len(COLOURS)} functions. Draw the rest in another.")
    functions = [shape for shape in shapes if not is_pair(shape) and shape.kind != "relation"]
    x_name = choose_horizontal_variable(functions, declared_variables)

    lines = [make_line(shape, sp.Symbol(x_name), start, end) for shape in shapes]
    if points:
        lines.append(make_dots([read_point(point) for point in points]))
    if not any(select_finite(line.points) for line in lines):
        raise Refusal(f"There are no real values from {start:g} to {end:g}. Choose another range.")

    range_text = f" for {x_name} from {start:g} to {end:g}" if functions else ""
    descriptions = " ".join(line.description for line in lines)
    names = ", ".join(line.name for line in lines)
    png = base64.b64encode(render_png(lines, x_name)).decode()
    return {
        "description": f"The user sees a plot{range_text}. {descriptions}",
        "_display": {"image": f"data:image/png;base64,{png}", "title": f"Plot of {names}"},
    }


def read_items(expressions: str, declared_variables: Sequence[str]) -> list[Node]:
    """Return a tree for each thing to draw."""
    text = re.sub("['\"]", "", expressions)  # models also send a list of quoted texts
    text = normalize_text(POINT_START_PATTERN.sub(r"\1 ", text))
    text = COORDINATE_FUNCTION_PATTERN.sub(r"\1 =", text)
    text = FUNCTION_NAME_PATTERN.sub("", text)
    if "<" not in text:  # otherwise "and" may join the conditions of a piecewise function
        text = text.replace(" and ", ", ")
    return list(flatten_items(parse(text, declared_variables)))


def flatten_items(nodes: Sequence[Node]) -> Iterator[Node]:
    """Yield the items of nested lists. x = cos(t), y = sin(t) becomes one pair, and y = f(x) becomes f(x)."""
    if len(nodes) == 2 and is_parametric_equation(nodes[0], "x") and is_parametric_equation(nodes[1], "y"):
        nodes = [Node("tuple", (nodes[0].args[1], nodes[1].args[1]))]
    for node in nodes:
        if is_assignment(node) and node.args[0].text == "y" and "y" not in node.args[1].names:
            yield node.args[1]
        elif node.kind in ("list", "tuple") and not is_pair(node):
            yield from flatten_items(node.args)
        else:
            yield node


def depends_on_parameter(node: Node) -> bool:
    """Whether the only letter in a tree is one of the usual parameters of a curve."""
    return node.names in (["t"], ["theta"])


def is_parametric_equation(node: Node, coordinate: str) -> bool:
    return is_assignment(node) and node.args[0].text == coordinate and depends_on_parameter(node.args[1])


def is_pair(node: Node) -> bool:
    """Whether a tree is a point or a parametric curve, as opposed to a list of two functions."""
    if node.kind not in ("list", "tuple") or len(node.args) != 2:
        return False
    if any(arg.kind in ("list", "tuple", "relation") for arg in node.args):
        return False
    return not node.names or (node.kind == "tuple" and depends_on_parameter(node))


def is_point(node: Node) -> bool:
    return is_pair(node) and not node.names


def choose_horizontal_variable(functions: list[Node], declared_variables: Sequence[str]) -> str:
    names = {name for function in functions for name in function.names}
    if len(names) > 1:
        raise Refusal(WHAT_TO_GIVE)
    if names:
        return names.pop()
    return declared_variables[0] if functions and declared_variables else "x"


def make_line(node: Node, x: Expr, start: float, end: float) -> PlotLine:
    name = make_label(node)
    if is_pair(node):
        across, up = (build_formula(coordinate) for coordinate in node.args)
        return make_parametric_curve(name, across, up, sp.Symbol(node.names[0]), start, end)
    if is_parametric_equation(node, "r"):
        radius, angle = build_formula(node.args[1]), sp.Symbol(node.args[1].names[0])
        return make_parametric_curve(name, radius * sp.cos(angle), radius * sp.sin(angle), angle, start, end)
    if node.kind == "relation" and node.text == "=" and set(node.names) <= {str(x), "y"}:
        difference = build_formula(node.args[0]) - build_formula(node.args[1])
        return make_implicit_curve(name, difference, x, sp.Symbol("y"), start, end)
    return make_graph(name, build_formula(node), x, start, end)


def build_formula(node: Node) -> Expr:
    value = make_roots_real(Builder().build(node))
    if not isinstance(value, sp.Expr) or value.is_Matrix:
        raise Refusal(WHAT_TO_GIVE)
    return value


def make_label(node: Node) -> str:
    text = as_text(node).replace("**", "^")
    return text if len(text) <= MAX_LABEL_LENGTH else text[: MAX_LABEL_LENGTH - 1] + "…"


def read_point(pair: Node) -> PlotPoint:
    coordinates = []
    for node in pair.args:
        coordinate = to_coordinate(value_of(build_formula(node)))
        if math.isnan(coordinate):
            raise Refusal(f"{make_label(node)} is not a real number that can be drawn.")
        coordinates.append(coordinate)
    return PlotPoint(*coordinates)


def read_bound(text: str) -> float:
    """Return one end of the range, or NaN if the text is not a real number."""
    node = read_value(text, set())
    if node is None:
        return math.nan
    value = make_roots_real(Builder().build(node))
    return to_coordinate(value_of(value)) if value.is_number else math.nan
