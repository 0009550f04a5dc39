"""Tokens to a tree. Whatever two careful readers could read differently is refused, with a hint."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache, reduce
from itertools import pairwise
from pathlib import Path
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedToken, v_args
from lark.lexer import Lexer

from ..limits import Refusal
from .spellings import SPELLINGS, Spelling
from .tokens import tokens
from .tree import Node, as_text, call, number
from .vocabulary import FUNCTIONS, TRIGONOMETRIC

PI = Node("constant", text="pi")
RELATIONS = {"Eq": "=", "Ne": "!=", "Lt": "<", "Le": "<=", "Gt": ">", "Ge": ">="}

Head = tuple[str, Node | None, Node | None]  # a function's name, base and power, as in log_2^3


def parse(text: str, declared: Collection[str] = (), unknowns: Collection[str] = ()) -> tuple[Node, ...]:
    """The comma-separated items of a text that `clean` has been over."""
    if not text.strip():
        raise Refusal("The expression is empty. Write one, such as 2*(3 + 4).")
    if match := re.search(r"(?<![\w.])(?:e|[\d.]+)\^-?[\d.]+(?![eE][+-]?\d)[A-Za-z]", text):
        raise Refusal(f"{match[0]} is ambiguous. Put the exponent in brackets, as in e^(2x) or e^(2)*x.")
    try:
        items: Any = grammar().parse(tokens(text, declared, unknowns))
    except UnexpectedToken as error:
        if error.token.type == "$END":
            raise Refusal("The expression stops too soon. Complete it, or remove its last sign.") from None
        near = text[max(0, (error.token.start_pos or 0) - 15) :][:30]
        raise Refusal(
            f"{error.token.value!r} is out of place in {near!r}. Write it like 2*(x + 1)^2."
        ) from None
    for node in (node for item in items for node in item.walk() if node.kind == "add"):
        refuse_added_percentage(node)
        if node.args[-1].written == "mod" or any(arg.written == "mod" for arg in node.args[-1].args[:1]):
            raise Refusal("It is unclear how far back mod reaches. Write (a + b) mod n, or a + (b mod n).")
    return tuple(items)


def refuse_added_percentage(total: Node) -> None:
    """100 + 15% is 115 on a calculator and 100.15 on paper. 1 + 5%, and a growth factor, are safe."""
    first, *rest = (term.args[0] if term.kind == "negate" else term for term in total.args)
    is_factor = first.text == "1" or (total.written == "bracketed" and re.fullmatch(r"\d", first.text))
    if any(term.written == "percent" for term in rest) and first.written != "percent" and not is_factor:
        raise Refusal("Adding a percentage is ambiguous. Write 100*(1 + 15%) for a rise, or 100 + 0.15.")


class Ready(Lexer):
    """Lark is handed tokens, not text."""

    def __init__(self, _: object) -> None:
        pass

    def lex(self, found: list[Token]) -> Iterator[Token]:  # type: ignore[override]
        return iter(found)


@cache
def grammar() -> Lark:
    rules = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")
    return Lark(rules, parser="lalr", lexer=Ready, transformer=ToTree())


def times(left: Node, right: Node, written: str = "") -> Node:
    return Node("multiply", (left, right), written=written)


def over(top: Node, bottom: Node, written: str = "") -> Node:
    return Node("divide", (top, bottom), written=written)


def applied(name: str, args: tuple[Node, ...]) -> Node:
    """A call, with the many spellings of one idea reduced to one."""
    if name in SPELLINGS:
        return spelled(name, args)
    fewest, most = FUNCTIONS[name]
    if len(args) == 1 and args[0].kind == "list" and most > 3 and name not in ("determinant", "inverse"):
        args = args[0].args if name not in ("eigenvalues", "solve", "ode", "simplify") else args
    if not fewest <= len(args) <= most:
        raise Refusal(f"{name} takes {fewest if fewest == most else f'{fewest} or {most}'} argument(s).")
    match name, args:
        case "ln", _:
            return call("log", *args)
        case "log", (_,):
            return Node("call", args, name, written="log")
        case "Max" | "Min", (value,) if value.names:
            raise Refusal(
                f"For the {name.lower()}imum of a function, write {name.lower()}imize(f, constraints)."
            )
        case "Mod", (value, modulus):
            return call("Mod", with_inverses(value, modulus), modulus)
        case "log10" | "log2", (value,):
            return call("log", value, number(name[3:]))
        case "cbrt", (value,):
            return call("root", value, number(3))
        case "radians", (angle,):
            return over(times(angle, PI), number(180))
        case "degrees", (angle,):
            return over(times(angle, number(180)), PI, "in degrees")
        case "Rational", (top, bottom):
            return over(top, bottom)
        case "pow", (base, exponent, *modulus):
            power = Node("power", (base, exponent))
            return applied("Mod", (power, *modulus)) if modulus else power
        case "N" | "Matrix", (value, *_):
            return value
        case "And" | "Or", _:
            return Node(name.lower(), args)
        case "sum" | "product", _ if not any(arg.names or arg.kind == "tuple" for arg in args):
            return Node("add", args) if name == "sum" else reduce(times, args)
    return Node("relation", args, RELATIONS[name]) if name in RELATIONS else call(name, *args)


def with_inverses(node: Node, modulus: Node) -> Node:
    """In 17^-1 mod 3120, the power is an inverse in the arithmetic of that modulus."""
    if node.kind == "power" and node.args[1].kind == "negate":
        inverse, (count,) = call("mod_inverse", node.args[0], modulus), node.args[1].args
        return inverse if count.text == "1" else Node("power", (inverse, count))
    if node.kind in ("add", "negate", "multiply"):
        return replace(node, args=tuple(with_inverses(arg, modulus) for arg in node.args))
    return node


def spelled(name: str, args: tuple[Node, ...]) -> Node:
    """A call of a name in spellings.txt, as the function or the formula that it stands for."""
    for spelling in SPELLINGS[name]:
        if (values := bound(spelling, args)) is not None:
            if not spelling.formula:
                return call(spelling.function, *values.values())
            return filled(formula_of(spelling), values)
    raise Refusal(f"Write it as {' or '.join(each.usage(name) for each in SPELLINGS[name])}.")


def bound(spelling: Spelling, args: tuple[Node, ...]) -> dict[str, Node] | None:
    """Each parameter's value, or None if the arguments do not fit."""
    flags = {"true": number(1), "false": number(0)}
    named = {a.args[0].text[:-1]: a.args[1] for a in args if a.text == "=" and a.args[0].text[-1:] == "="}
    rest, values = list(args[: len(args) - len(named)]), {}
    for name, mark, default in spelling.parameters:
        if mark == "*" and rest:
            is_listed = len(rest) == 1 and rest[0].kind == "list"
            values[name], rest = rest[0] if is_listed else Node("list", tuple(rest)), []
        elif value := rest.pop(0) if rest else named.pop(name, number(default) if "=" in mark else None):
            values[name] = flags.get(value.text, value)
            if ":" in mark and values[name] != number(default):
                return None
        elif mark != "?" and (mark != "*" or not values):
            return None
    return None if rest or named else values


@cache
def formula_of(spelling: Spelling) -> Node:
    return parse(spelling.formula, [parameter.name for parameter in spelling.parameters])[0]


def filled(node: Node, values: dict[str, Node]) -> Node:
    if node.kind == "name":
        return values[node.text]
    args = tuple(filled(arg, values) for arg in node.args)
    return (
        applied(node.text, args)
        if node.is_call("stdev", "pstdev", "mean", "sum")
        else replace(node, args=args)
    )


@v_args(inline=True)
class ToTree(Transformer[Token, Any]):
    """One method for each rule of the grammar."""

    def start(self, items: tuple[Node, ...]) -> tuple[Node, ...]:
        return items

    def items(self, *items: Node) -> tuple[Node, ...]:
        return items

    def either(self, *sides: Node) -> Node:
        return Node("or", sides)

    def both(self, *sides: Node) -> Node:
        return Node("and", sides)

    def modular(self, value: Node, modulus: Node) -> Node:
        """a = b (mod n) says that n divides a - b."""
        if value.text != "=":
            return applied("Mod", (value, modulus))
        difference = Node("add", (value.args[0], Node("negate", value.args[1:])))
        return Node("relation", (applied("Mod", (difference, modulus)), number(0)), "=")

    def relation(self, *parts: Any) -> Node:
        links = [
            Node("relation", sides, str(sign).replace("==", "="))
            for sides, sign in zip(pairwise(parts[::2]), parts[1::2], strict=True)
        ]
        return links[0] if len(links) == 1 else Node("and", tuple(links))

    def sum(self, first: Node, *rest: Any) -> Node:
        return Node("add", (first, *map(self.sign, rest[::2], rest[1::2])))

    def sign(self, sign: str, value: Node) -> Node:
        return Node("negate", (value,)) if sign == "-" else value

    def multiply(self, left: Node, right: Node) -> Node:
        return times(left, right)

    def divide(self, top: Node, bottom: Node) -> Node:
        unsigned = bottom.args[0] if bottom.kind == "negate" else bottom
        if unsigned.written == "adjacent":
            a, product = as_text(top, 4), as_text(unsigned)
            raise Refusal(
                f"A product after / is ambiguous. Write {a}/({product}), or {a}/{product} with its *."
            )
        if top.written == "bare" and bottom.kind == "number" and top.text in TRIGONOMETRIC:
            raise Refusal(f"That is ambiguous. Write {top.text}(x/2) or {top.text}(x)/2, with brackets.")
        return over(top, bottom)

    def floor_divide(self, top: Node, bottom: Node) -> Node:
        return call("floor", self.divide(top, bottom))

    def modulo(self, value: Node, sign: str, modulus: Node) -> Node:
        return replace(applied("Mod", (value, modulus)), written=sign.lower())

    def chain(self, *factors: Node) -> Node:
        for left, right in pairwise(factors):
            base = right.args[0] if right.kind == "power" else right
            if base.kind == "number" and not base.written and left.written != "bracketed" and not left.args:
                a, b = as_text(left), as_text(right)
                raise Refusal(f"An operator is missing between {a} and {b}. Write +, * or a comma there.")
            if left.written == "bare" and right.written == "bracketed":
                raise Refusal(f"It is unclear where the argument of {left.text} ends. Put it in brackets.")
        return reduce(lambda left, right: times(left, right, "adjacent"), factors)

    def raised(self, base: Node, exponent: Node) -> Node:
        return Node("power", (base, exponent))

    def postfix(self, value: Node, sign: str) -> Node:
        if sign == "%":
            return over(value, number(100), "percent")
        if sign == "°":
            return replace(applied("radians", (value,)), written="degrees")
        return applied("factorial" if sign == "!" else "factorial2", (value,))

    def number(self, digits: str) -> Node:
        text = re.sub(r"^0+(?=\d)|\.(?!\d)|\+", "", digits.lower())
        return number("0" + text if text[0] == "." else text)

    def name(self, name: str) -> Node:
        return Node("name", text=str(name))

    def constant(self, name: str) -> Node:
        return Node("constant", text=str(name))

    def absolute(self, value: Node) -> Node:
        return call("Abs", value)

    def square_root(self, value: Node) -> Node:
        return call("sqrt", value)

    def parentheses(self, items: tuple[Node, ...]) -> Node:
        if len(items) > 1:
            return Node("tuple", items)
        is_marked = items[0].written in ("degrees", "in degrees", "log")
        return items[0] if is_marked else replace(items[0], written="bracketed")

    def braces(self, items: tuple[Node, ...]) -> Node:
        return self.parentheses(items) if len(items) == 1 else Node("list", items)

    def square_brackets(self, items: tuple[Node, ...]) -> Node:
        """A single item keeps its brackets, as it may be a row. Elsewhere it is just a bracketed value."""
        return Node("list", items, written="bracketed")

    def head(self, name: str, base: Node | None, power: Node | None) -> Head:
        return str(name), base, power

    def call(self, head: Head, args: tuple[Node, ...]) -> Node:
        name, base, power = head
        if power and as_text(power) == "-1":
            if name not in TRIGONOMETRIC:
                raise Refusal(f"{name}^-1 is ambiguous. Write 1/{name}(x), or name the inverse function.")
            name, power = "a" + name, None
        value = applied(name, (*args, base) if base else args)
        return Node("power", (value, power)) if power else value

    def bare(self, head: Head, *parts: Any) -> Node:
        value = (
            self.sign(parts[0], self.chain(*parts[1:])) if isinstance(parts[0], str) else self.chain(*parts)
        )
        return replace(self.call(head, (value,)), written="bare")

    def unknown_at(self, name: str, args: tuple[Node, ...]) -> Node:
        return Node("unknown", args, str(name))
