"""The syntax tree of an expression, exactly as it was read, and its plain text form."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum, auto


@dataclass(frozen=True)
class Node:
    """One node of a syntax tree.

    `kind` is one of these:

    - number, name or constant: a leaf, whose `text` is the digits or the name
    - add, negate, multiply, divide, power, and, or: an operator applied to `args`
    - relation: a comparison of two `args`, whose sign is `text`
    - call: the function `text` applied to `args`
    - unknown: the function that an ODE or a recurrence is solved for, as in y(0)
    - list or tuple: items in square or round brackets

    `written_as` records notation that does not change the value, but shows whether input is ambiguous:

    - bracketed: (x + 1)
    - adjacent: a product with no sign, as in 2x
    - bare: a call with no brackets, as in sin x
    - percent, degrees, "in degrees": 15%, 30°, degrees(x)
    - mod or %: the sign of a remainder
    - log: a logarithm with no base, as opposed to ln
    - inner: an operation inside another, which is worked out first
    """

    kind: str
    args: tuple["Node", ...] = ()
    text: str = ""
    written_as: str = field(default="", compare=False)

    def walk(self) -> Iterator["Node"]:
        """Yield this node and every node below it."""
        yield self
        for arg in self.args:
            yield from arg.walk()

    @property
    def names(self) -> list[str]:
        """The variables in this tree, sorted."""
        return sorted({node.text for node in self.walk() if node.kind == "name"})

    def is_call(self, *names: str) -> bool:
        return self.kind == "call" and self.text in names


class Precedence(IntEnum):
    """How tightly an operator binds, from the loosest to the tightest."""

    OR = auto()
    AND = auto()
    RELATION = auto()
    SUM = auto()
    PRODUCT = auto()
    POWER = auto()
    ATOM = auto()


PRECEDENCES = {
    "or": Precedence.OR,
    "and": Precedence.AND,
    "relation": Precedence.RELATION,
    "add": Precedence.SUM,
    "negate": Precedence.PRODUCT,
    "multiply": Precedence.PRODUCT,
    "divide": Precedence.PRODUCT,
    "power": Precedence.POWER,
}


def make_call(name: str, *args: Node) -> Node:
    return Node("call", args, name)


def make_number(value: int | str) -> Node:
    return Node("number", text=str(value))


def make_name(name: str) -> Node:
    return Node("name", text=name)


def make_equation(left: Node, right: Node) -> Node:
    return Node("relation", (left, right), "=")


def as_equation(node: Node) -> Node:
    """Return `node = 0` for an expression. An equation or an inequality is returned as it is."""
    if node.kind in ("relation", "and", "or"):
        return node
    return make_equation(node, make_number(0))


def is_assignment(node: Node) -> bool:
    """Whether the node is an equation with a variable alone on its left, such as x = 3."""
    return node.kind == "relation" and node.text == "=" and node.args[0].kind == "name"


def strip_minus(node: Node) -> Node:
    """Return x for -x, and any other node as it is."""
    return node.args[0] if node.kind == "negate" else node


def substitute(node: Node, values: Mapping[str, Node]) -> Node:
    """Return the tree with each variable in `values` replaced by its value."""
    if node.kind == "name":
        return values.get(node.text, node)
    return replace(node, args=tuple(substitute(arg, values) for arg in node.args))


def get_precedence(node: Node) -> Precedence:
    return PRECEDENCES.get(node.kind, Precedence.ATOM)


def as_text(node: Node, min_precedence: int = Precedence.OR) -> str:
    """Print a tree with every product and bracket spelled out, so that it reads back as the same tree.

    The text is put in brackets if the node binds more loosely than `min_precedence`.
    """
    if get_precedence(node) < min_precedence:
        return f"({as_text(node)})"
    match node.kind, node.args:
        case "add", (first, *rest):
            text = as_text(first, Precedence.SUM)
            for term in rest:
                sign = "-" if term.kind == "negate" else "+"
                text += f" {sign} {as_text(strip_minus(term), Precedence.PRODUCT)}"
            return text
        case "negate", (value,) if value.kind == "negate":
            return f"-({as_text(value)})"
        case "negate", (value,):
            return f"-{as_text(value, Precedence.PRODUCT)}"
        case "multiply" | "divide", (left, right):
            sign = "*" if node.kind == "multiply" else "/"
            return as_text(left, Precedence.PRODUCT) + sign + as_text(right, Precedence.POWER)
        case "power", (base, exponent):
            return f"{as_text(base, Precedence.ATOM)}**{as_text(exponent, Precedence.ATOM)}"
        case "relation" | "and" | "or", sides:
            sign = node.text or node.kind
            return f" {sign} ".join(as_text(side, get_precedence(node) + 1) for side in sides)
        case "list", items:
            return f"[{', '.join(map(as_text, items))}]"
        case "call" | "unknown" | "tuple", items:
            return f"{node.text}({', '.join(map(as_text, items))})"
    return node.text
