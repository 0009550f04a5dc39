"""Prints a syntax tree as LaTeX."""

from .tree import Node, Precedence, get_precedence, strip_minus
from .vocabulary import CIRCULAR_FUNCTIONS, GREEK_LETTERS

# The other Greek capitals look like Latin ones, so LaTeX has no command for them.
GREEK_CAPITALS = ("Gamma", "Delta", "Theta", "Lambda", "Xi", "Pi", "Sigma", "Upsilon", "Phi", "Psi", "Omega")
FUNCTIONS_WITH_COMMANDS = (*CIRCULAR_FUNCTIONS, "sinh", "cosh", "tanh", "exp")
SYMBOLS = {
    "pi": r"\pi",
    "E": "e",
    "I": "i",
    "oo": r"\infty",
    "EulerGamma": r"\gamma",
    "true": r"\text{otherwise}",  # the last condition of a piecewise function
    "<=": r"\le",
    ">=": r"\ge",
    "!=": r"\ne",
    "and": r"\text{ and }",
    "or": r"\text{ or }",
}
# Templates for str.format, by a function's name and its number of arguments.
CALL_TEMPLATES = {
    ("sqrt", 1): r"\sqrt{{{0}}}",
    ("root", 2): r"\sqrt[{1}]{{{0}}}",
    ("Abs", 1): r"\left|{0}\right|",
    ("floor", 1): r"\left\lfloor {0}\right\rfloor",
    ("ceiling", 1): r"\left\lceil {0}\right\rceil",
    ("binomial", 2): r"\binom{{{0}}}{{{1}}}",
    ("log", 1): r"\ln\left({0}\right)",
    ("log", 2): r"\log_{{{1}}}\left({0}\right)",
}


def as_latex(node: Node, min_precedence: int = Precedence.OR) -> str:
    """Print a tree as LaTeX, in brackets if it binds more loosely than `min_precedence`."""
    # A fraction's bar already groups it, so it needs brackets only where a power would.
    precedence = Precedence.POWER if node.kind == "divide" else get_precedence(node)
    if precedence < min_precedence:
        return add_brackets(as_latex(node))
    match node.kind, node.args:
        case "add", (first, *rest):
            latex = as_latex(first, Precedence.SUM)
            for term in rest:
                sign = "-" if term.kind == "negate" else "+"
                latex += f" {sign} {as_latex(strip_minus(term), Precedence.PRODUCT)}"
            return latex
        case "negate", (value,) if value.kind == "negate":
            return "-" + add_brackets(as_latex(value))
        case "negate", (value,):
            return "-" + as_latex(value, Precedence.PRODUCT)
        case "multiply", (left, right):
            return typeset_product(left, right)
        case "divide", (top, bottom):
            return rf"\frac{{{as_latex(top)}}}{{{as_latex(bottom)}}}"
        case "power", (base, exponent):
            return f"{{{as_latex(base, Precedence.ATOM)}}}^{{{as_latex(exponent)}}}"
        case "relation" | "and" | "or", sides:
            sign = node.text or node.kind
            return f" {SYMBOLS.get(sign, sign)} ".join(as_latex(side, precedence + 1) for side in sides)
        case "list", rows if all(row.kind == "list" for row in rows):
            cells = r" \\ ".join(" & ".join(map(as_latex, row.args)) for row in rows)
            return rf"\begin{{bmatrix}}{cells}\end{{bmatrix}}"
        case "call", _:
            return typeset_call(node)
        case "unknown", items:
            return latex_name(node.text) + typeset_items(items)
        case "tuple" | "list", items:
            return typeset_items(items)
        case "number", _ if "e" in node.text:
            mantissa, power = node.text.split("e")
            return add_brackets(rf"{mantissa} \times 10^{{{power}}}")
        case "name", _:
            return latex_name(node.text)
    return SYMBOLS.get(node.text, node.text)


def typeset_product(left: Node, right: Node) -> str:
    second = as_latex(right, Precedence.POWER)
    # With only a space, 2*3 would look like 23, and 2*(1/2) like a mixed number.
    needs_dot = second[0].isdigit() or right.kind == "divide"
    separator = r" \cdot " if needs_dot else r" \, "
    return as_latex(left, Precedence.PRODUCT) + separator + second


def typeset_call(call: Node) -> str:
    if call.text == "factorial":
        return as_latex(call.args[0], Precedence.ATOM) + "!"
    if template := CALL_TEMPLATES.get((call.text, len(call.args))):
        return template.format(*map(as_latex, call.args))
    if call.text in FUNCTIONS_WITH_COMMANDS:
        return "\\" + call.text + typeset_items(call.args)
    name = call.text.replace("_", r"\_")
    return rf"\operatorname{{{name}}}" + typeset_items(call.args)


def typeset_items(items: tuple[Node, ...]) -> str:
    return add_brackets(", ".join(map(as_latex, items)))


def add_brackets(latex: str) -> str:
    return rf"\left({latex}\right)"


def latex_name(name: str) -> str:
    """Return the LaTeX for a variable such as x1, v_0, omega_max or y''."""
    stem = name.rstrip("'")
    primes = name[len(stem) :]
    letters, _, subscript = stem.partition("_")
    if not subscript:
        letters = stem.rstrip("0123456789")
        subscript = stem[len(letters) :]

    if letters in GREEK_LETTERS or letters in GREEK_CAPITALS:
        latex = "\\" + letters
    elif len(letters) > 1:
        latex = rf"\mathrm{{{letters}}}"
    else:
        latex = letters
    if subscript:
        latex += "_{" + subscript.replace("_", ",") + "}"
    return latex + primes
