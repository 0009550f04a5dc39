"""An expression exactly as it was read, before anything is worked out, and two ways to print it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from .vocabulary import GREEK, TRIGONOMETRIC, spaced

BINDING = {"or": 0, "and": 1, "relation": 2, "add": 3, "negate": 4, "multiply": 4, "divide": 4, "power": 6}
TIGHTEST = 7
CAPITALS = spaced("Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega")  # the ones that LaTeX has


@dataclass(frozen=True)
class Node:
    """`kind` is a key of BINDING, or number, name, constant, call, unknown, list or tuple."""

    kind: str
    args: tuple["Node", ...] = ()
    text: str = ""
    # What decides an ambiguity: bracketed, adjacent, bare, percent, degrees, mod or inner.
    written: str = field(default="", compare=False)

    def walk(self) -> Iterator["Node"]:
        yield self
        for arg in self.args:
            yield from arg.walk()

    @property
    def names(self) -> list[str]:
        return sorted({node.text for node in self.walk() if node.kind == "name"})

    def is_call(self, *names: str) -> bool:
        return self.kind == "call" and self.text in names


def call(name: str, *args: Node) -> Node:
    return Node("call", args, name)


def number(value: int | str) -> Node:
    return Node("number", text=str(value))


def substituted(node: Node, values: Mapping[str, Node]) -> Node:
    if node.kind == "name":
        return values.get(node.text, node)
    return replace(node, args=tuple(substituted(arg, values) for arg in node.args)) if values else node


def as_text(node: Node, binding: int = 0) -> str:
    """Text with every product and bracket spelled out, which reads back as the same expression."""
    if BINDING.get(node.kind, TIGHTEST) < binding:
        return f"({as_text(node)})"
    match node.kind, node.args:
        case "add", (first, *rest):
            return as_text(first, 3) + "".join(
                f" - {as_text(term.args[0], 4)}" if term.kind == "negate" else f" + {as_text(term, 4)}"
                for term in rest
            )
        case "negate", (value,):
            return f"-{as_text(value, 5 if value.kind == 'negate' else 4)}"
        case "multiply" | "divide", (left, right):
            return f"{as_text(left, 4)}{'*' if node.kind == 'multiply' else '/'}{as_text(right, 5)}"
        case "power", (base, exponent):
            return f"{as_text(base, TIGHTEST)}**{as_text(exponent, TIGHTEST)}"
        case "relation" | "and" | "or", sides:
            return f" {node.text or node.kind} ".join(as_text(side, BINDING[node.kind] + 1) for side in sides)
        case "list", items:
            return f"[{', '.join(map(as_text, items))}]"
        case "call" | "unknown" | "tuple", items:
            return f"{node.text}({', '.join(map(as_text, items))})"
    return node.text


LATEX = {
    "pi": r"\pi",
    "E": "e",
    "I": "i",
    "oo": r"\infty",
    "EulerGamma": r"\gamma",
    "true": r"\text{otherwise}",
}
LATEX |= {"<=": r"\le", ">=": r"\ge", "!=": r"\ne", "and": r"\text{ and }", "or": r"\text{ or }"}
LATEX_CALLS = {
    ("sqrt", 1): r"\sqrt{{{0}}}",
    ("root", 2): r"\sqrt[{1}]{{{0}}}",
    ("Abs", 1): r"\left|{0}\right|",
    ("floor", 1): r"\left\lfloor {0}\right\rfloor",
    ("ceiling", 1): r"\left\lceil {0}\right\rceil",
    ("binomial", 2): r"\binom{{{0}}}{{{1}}}",
    ("log", 1): r"\ln\left({0}\right)",
    ("log", 2): r"\log_{{{1}}}\left({0}\right)",
}


def as_latex(node: Node, binding: int = 0) -> str:
    if BINDING.get(node.kind, TIGHTEST) < binding and (node.kind != "divide" or binding == TIGHTEST):
        return rf"\left({as_latex(node)}\right)"
    match node.kind, node.args:
        case "add", (first, *rest):
            return as_latex(first, 3) + "".join(
                f" - {as_latex(term.args[0], 4)}" if term.kind == "negate" else f" + {as_latex(term, 4)}"
                for term in rest
            )
        case "negate", (value,):
            return f"-{as_latex(value, 5 if value.kind == 'negate' else 4)}"
        case "multiply", (left, right):
            second = as_latex(right, 5)
            joint = r" \cdot " if second[0].isdigit() or right.kind == "divide" else r" \, "
            return as_latex(left, 4) + joint + second
        case "divide", (top, bottom):
            return rf"\frac{{{as_latex(top)}}}{{{as_latex(bottom)}}}"
        case "power", (base, exponent):
            return f"{{{as_latex(base, TIGHTEST)}}}^{{{as_latex(exponent)}}}"
        case "relation" | "and" | "or", sides:
            sign = node.text or node.kind
            return f" {LATEX.get(sign, sign)} ".join(as_latex(side, BINDING[node.kind] + 1) for side in sides)
        case "list", rows if all(row.kind == "list" for row in rows):
            cells = r" \\ ".join(" & ".join(map(as_latex, row.args)) for row in rows)
            return rf"\begin{{bmatrix}}{cells}\end{{bmatrix}}"
        case "call", (value,) if node.text == "factorial":
            return as_latex(value, TIGHTEST) + "!"
        case "call", items if (node.text, len(items)) in LATEX_CALLS:
            return LATEX_CALLS[node.text, len(items)].format(*map(as_latex, items))
        case "call" | "unknown" | "tuple" | "list", items:
            return rf"{latex_function(node)}\left({', '.join(map(as_latex, items))}\right)"
        case "number", _ if "e" in node.text:
            return r"\left({} \times 10^{{{}}}\right)".format(*node.text.split("e"))
        case "name", _:
            return latex_name(node.text)
    return LATEX.get(node.text, node.text)


def latex_function(node: Node) -> str:
    if node.kind != "call":
        return node.text and latex_name(node.text)
    name = node.text.replace("_", r"\_")
    return "\\" + name if name in (*TRIGONOMETRIC[:9], "exp") else rf"\operatorname{{{name}}}"


def latex_name(name: str) -> str:
    stem = name.rstrip("'")
    letters, _, subscript = stem.partition("_")
    if not subscript:
        letters = stem.rstrip("0123456789")
        subscript = stem[len(letters) :]
    if len(letters) > 1:
        letters = "\\" + letters if letters in GREEK or letters in CAPITALS else rf"\mathrm{{{letters}}}"
    return letters + (f"_{{{subscript.replace('_', ',')}}}" if subscript else "") + name[len(stem) :]
