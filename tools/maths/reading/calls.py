"""Checks the arguments of a function call, and reduces the many ways to write one idea to a single tree."""

from dataclasses import replace
from functools import reduce

from ...workers import Refusal
from .spellings import Spelling
from .tree import Node, make_call, make_number
from .vocabulary import ARGUMENT_COUNTS, MAX_ARGUMENTS

PI = Node("constant", text="pi")
HALF_TURN_DEGREES = make_number(180)
RELATION_FUNCTIONS = {"Eq": "=", "Ne": "!=", "Lt": "<", "Le": "<=", "Gt": ">", "Ge": ">="}
# For these a list is one argument, such as a matrix. For the others, max([1, 2]) is max(1, 2).
FUNCTIONS_OF_A_LIST = ("determinant", "inverse", "eigenvalues", "solve", "ode", "simplify")
BOOLEAN_NUMBERS = {"true": make_number(1), "false": make_number(0)}


def normalize_call(name: str, args: tuple[Node, ...]) -> Node:
    """Return the tree for a call of a function that is not in spellings.txt."""
    args = check_arguments(name, args)
    match name, args:
        case "ln", _:
            return make_call("log", *args)
        case "log", (_,):
            return Node("call", args, name, written_as="log")
        case "log10" | "log2", (value,):
            return make_call("log", value, make_number(name.removeprefix("log")))
        case "Max" | "Min", (value,) if value.names:
            prefix = name.lower()
            raise Refusal(f"For the {prefix}imum of a function, write {prefix}imize(f, constraints).")
        case "Mod", (value, modulus):
            return make_call("Mod", use_modular_inverses(value, modulus), modulus)
        case "cbrt", (value,):
            return make_call("root", value, make_number(3))
        case "radians", (angle,):
            return Node("divide", (Node("multiply", (angle, PI)), HALF_TURN_DEGREES))
        case "degrees", (angle,):
            return Node("divide", (Node("multiply", (angle, HALF_TURN_DEGREES)), PI), written_as="in degrees")
        case "Rational", _:
            return Node("divide", args)
        case "pow", (_, _):
            return Node("power", args)
        case "pow", (base, exponent, modulus):
            return normalize_call("Mod", (Node("power", (base, exponent)), modulus))
        case "N" | "Matrix", (value, *_):
            return value
        case "And" | "Or", _:
            return Node(name.lower(), args)
        case "sum", _ if are_plain_values(args):
            return Node("add", args)
        case "product", _ if are_plain_values(args):
            return reduce(lambda left, right: Node("multiply", (left, right)), args)
    if name in RELATION_FUNCTIONS:
        return Node("relation", args, RELATION_FUNCTIONS[name])
    return make_call(name, *args)


def check_arguments(name: str, args: tuple[Node, ...]) -> tuple[Node, ...]:
    """Return the arguments, with a single list unpacked. Refuse too few or too many."""
    fewest, most = ARGUMENT_COUNTS[name]
    is_one_list = len(args) == 1 and args[0].kind == "list"
    if is_one_list and most == MAX_ARGUMENTS and name not in FUNCTIONS_OF_A_LIST:
        args = args[0].args
    if not fewest <= len(args) <= most:
        expected = str(fewest) if fewest == most else f"{fewest} or {most}"
        raise Refusal(f"{name} takes {expected} argument(s).")
    return args


def are_plain_values(args: tuple[Node, ...]) -> bool:
    """Whether these are numbers, as in sum(1, 2, 3), and not a term and a range, as in sum(k, (k, 1, 3))."""
    return not any(arg.names or arg.kind == "tuple" for arg in args)


def use_modular_inverses(node: Node, modulus: Node) -> Node:
    """Rewrite negative powers as modular inverses, which is what 17^-1 mod 3120 means."""
    if node.kind == "power" and node.args[1].kind == "negate":
        base, negative_exponent = node.args
        exponent = negative_exponent.args[0]
        inverse = make_call("mod_inverse", base, modulus)
        return inverse if exponent.text == "1" else Node("power", (inverse, exponent))
    if node.kind in ("add", "negate", "multiply"):
        return replace(node, args=tuple(use_modular_inverses(arg, modulus) for arg in node.args))
    return node


def bind_arguments(spelling: Spelling, args: tuple[Node, ...]) -> dict[str, Node] | None:
    """Return the value of each parameter of a line of spellings.txt, or None if the arguments do not fit."""
    keywords = collect_keyword_arguments(args)
    positional = list(args[: len(args) - len(keywords)])
    values: dict[str, Node] = {}
    for parameter in spelling.parameters:
        if parameter.is_variadic and positional:
            is_one_list = len(positional) == 1 and positional[0].kind == "list"
            values[parameter.name] = positional[0] if is_one_list else Node("list", tuple(positional))
            positional = []
            continue

        if positional:
            value = positional.pop(0)
        elif parameter.name in keywords:
            value = keywords.pop(parameter.name)
        elif parameter.has_default:
            value = make_number(parameter.value)
        elif parameter.is_optional or (parameter.is_variadic and values):
            continue
        else:
            return None
        value = BOOLEAN_NUMBERS.get(value.text, value)
        if parameter.is_fixed and value != make_number(parameter.value):
            return None
        values[parameter.name] = value
    return None if positional or keywords else values


def collect_keyword_arguments(args: tuple[Node, ...]) -> dict[str, Node]:
    """Return the keyword arguments. Each was parsed as an equation whose left side is a name ending in =."""
    keywords = {}
    for arg in args:
        if arg.text == "=" and arg.args[0].text.endswith("="):
            name, value = arg.args
            keywords[name.text.removesuffix("=")] = value
    return keywords
