"""Parses plain text into a syntax tree. What two careful readers could read differently is refused."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache, reduce
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from lark import Lark, Token, Transformer, UnexpectedToken, v_args
from lark.lexer import Lexer

from ...workers import Refusal
from .calls import bind_arguments, normalize_call
from .spellings import SPELLINGS
from .tokens import tokenize
from .tree import Node, Precedence, as_text, make_call, make_equation, make_name, make_number, strip_minus
from .vocabulary import TRIGONOMETRIC_FUNCTIONS

# A number as an exponent, with a letter straight after it: e^2x, 2^3n. In 2^1e3, the e is part of the number.
AMBIGUOUS_EXPONENT_PATTERN = re.compile(r"(?<![\w.])(?:e|[\d.]+)\^-?[\d.]+(?![eE][+-]?\d)[A-Za-z]")
# Leading zeros, a point with no digit after it, and the + of an exponent: 007, 5., 1e+3.
REDUNDANT_IN_NUMBER_PATTERN = re.compile(r"^0+(?=\d)|\.(?!\d)|\+")


def parse(text: str, declared: Collection[str] = (), unknowns: Collection[str] = ()) -> tuple[Node, ...]:
    """Return a tree for each comma-separated item of a text that `normalize_text` has rewritten.

    `declared` names are variables, whatever else they could be.
    `unknowns` are the functions that an ODE or a recurrence is solved for.
    """
    if not text.strip():
        raise Refusal("The expression is empty. Write one, such as 2*(3 + 4).")
    if match := AMBIGUOUS_EXPONENT_PATTERN.search(text):
        raise Refusal(f"{match[0]} is ambiguous. Put the exponent in brackets, as in e^(2x) or e^(2)*x.")
    tokens: Any = tokenize(text, declared, unknowns)  # Lark's annotation allows only text
    try:
        items: Any = load_parser().parse(tokens)
    except UnexpectedToken as error:
        raise Refusal(describe_syntax_error(text, error.token)) from None
    for item in items:
        for node in item.walk():
            if node.kind == "add":
                refuse_added_percentage(node)
                refuse_added_remainder(node)
    return tuple(items)


def describe_syntax_error(text: str, token: Token) -> str:
    if token.type == "$END":
        return "The expression stops too soon. Complete it, or remove its last sign."
    start = max(0, (token.start_pos or 0) - 15)
    excerpt = text[start : start + 30]
    return f"{token.value!r} is out of place in {excerpt!r}. Write it like 2*(x + 1)^2."


def refuse_added_percentage(total: Node) -> None:
    """Refuse 100 + 15%, which is 115 on a calculator and 100.15 on paper."""
    first, *rest = map(strip_minus, total.args)
    if first.written_as == "percent":
        return
    # 1 + 5% is the same either way, and (2 + 150%) is a growth factor.
    if first.text == "1" or (total.written_as == "bracketed" and re.fullmatch(r"\d", first.text)):
        return
    if any(term.written_as == "percent" for term in rest):
        raise Refusal("Adding a percentage is ambiguous. Write 100*(1 + 15%) for a rise, or 100 + 0.15.")


def refuse_added_remainder(total: Node) -> None:
    """Refuse a + b mod n. Mathematicians apply mod to the whole sum, and programs to b alone."""
    last_term = total.args[-1]
    if last_term.written_as == "mod" or (last_term.args and last_term.args[0].written_as == "mod"):
        raise Refusal("It is unclear how far back mod reaches. Write (a + b) mod n, or a + (b mod n).")


@cache
def load_parser() -> Lark:
    grammar = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", lexer=PassThroughLexer, transformer=TreeTransformer())


class PassThroughLexer(Lexer):
    """Hands Lark the tokens that `tokenize` has already made."""

    def __init__(self, lexer_conf: object) -> None:
        pass

    def lex(self, tokens: list[Token]) -> Iterator[Token]:  # type: ignore[override]
        return iter(tokens)


def resolve_call(name: str, args: tuple[Node, ...]) -> Node:
    """Return the tree for a call. A name in spellings.txt takes the first line that its arguments fit."""
    if name not in SPELLINGS:
        return normalize_call(name, args)
    for spelling in SPELLINGS[name]:
        values = bind_arguments(spelling, args)
        if values is None:
            continue
        if not spelling.formula:
            return make_call(spelling.function, *values.values())
        (formula,) = parse(spelling.formula, [parameter.name for parameter in spelling.parameters])
        return fill_formula(formula, values)
    usages = " or ".join(spelling.usage(name) for spelling in SPELLINGS[name])
    raise Refusal(f"Write it as {usages}.")


def fill_formula(formula: Node, values: dict[str, Node]) -> Node:
    """Put the arguments of a call in the place of the parameters of its formula."""
    if formula.kind == "name":
        return values[formula.text]
    args = tuple(fill_formula(arg, values) for arg in formula.args)
    if formula.is_call("stdev", "pstdev", "mean", "sum"):
        return normalize_call(formula.text, args)  # the parameter is now a list, which has to be unpacked
    return replace(formula, args=args)


class FunctionHead(NamedTuple):
    """What comes before a function's arguments, as in log_2^3."""

    name: str
    base: Node | None
    power: Node | None


@v_args(inline=True)
class TreeTransformer(Transformer[Token, Any]):
    """Builds the tree. Lark calls the method that has the name of each rule of grammar.lark."""

    def start(self, items: tuple[Node, ...]) -> tuple[Node, ...]:
        return items

    def items(self, *items: Node) -> tuple[Node, ...]:
        return items

    def disjunction(self, *sides: Node) -> Node:
        return Node("or", sides)

    def conjunction(self, *sides: Node) -> Node:
        return Node("and", sides)

    def congruence(self, value: Node, modulus: Node) -> Node:
        """Read a = b (mod n) as Mod(a - b, n) = 0, and a (mod n) as Mod(a, n)."""
        if value.text != "=":
            return normalize_call("Mod", (value, modulus))
        left, right = value.args
        difference = Node("add", (left, Node("negate", (right,))))
        return make_equation(normalize_call("Mod", (difference, modulus)), make_number(0))

    def relation(self, *parts: Any) -> Node:
        """Read a < b < c as a < b and b < c. Values and signs alternate in `parts`."""
        values, signs = parts[::2], parts[1::2]
        relations = []
        for sides, sign in zip(pairwise(values), signs, strict=True):
            relations.append(Node("relation", sides, str(sign).replace("==", "=")))
        return relations[0] if len(relations) == 1 else Node("and", tuple(relations))

    def sum(self, first: Node, *rest: Any) -> Node:
        signs, terms = rest[::2], rest[1::2]
        return Node("add", (first, *map(self.sign, signs, terms)))

    def sign(self, sign: str, value: Node) -> Node:
        return Node("negate", (value,)) if sign == "-" else value

    def multiply(self, left: Node, right: Node) -> Node:
        return Node("multiply", (left, right))

    def divide(self, top: Node, bottom: Node) -> Node:
        if strip_minus(bottom).written_as == "adjacent":  # 1/2x
            dividend = as_text(top, Precedence.PRODUCT)
            product = as_text(strip_minus(bottom))
            raise Refusal(
                f"A product after / is ambiguous. "
                f"Write {dividend}/({product}), or {dividend}/{product} with its *."
            )
        if top.written_as == "bare" and top.text in TRIGONOMETRIC_FUNCTIONS and bottom.kind == "number":
            raise Refusal(f"That is ambiguous. Write {top.text}(x/2) or {top.text}(x)/2, with brackets.")
        return Node("divide", (top, bottom))

    def floor_divide(self, top: Node, bottom: Node) -> Node:
        return make_call("floor", self.divide(top, bottom))

    def modulo(self, value: Node, sign: str, modulus: Node) -> Node:
        return replace(normalize_call("Mod", (value, modulus)), written_as=sign.lower())

    def implicit_product(self, *factors: Node) -> Node:
        for left, right in pairwise(factors):
            refuse_unclear_neighbours(left, right)
        return reduce(lambda left, right: Node("multiply", (left, right), written_as="adjacent"), factors)

    def exponentiate(self, base: Node, exponent: Node) -> Node:
        return Node("power", (base, exponent))

    def postfix(self, value: Node, sign: str) -> Node:
        if sign == "%":
            return Node("divide", (value, make_number(100)), written_as="percent")
        if sign == "°":
            return replace(normalize_call("radians", (value,)), written_as="degrees")
        return make_call("factorial" if sign == "!" else "factorial2", value)

    def number(self, digits: str) -> Node:
        text = REDUNDANT_IN_NUMBER_PATTERN.sub("", digits.lower())
        return make_number("0" + text if text.startswith(".") else text)

    def name(self, name: str) -> Node:
        return make_name(str(name))

    def constant(self, name: str) -> Node:
        return Node("constant", text=str(name))

    def absolute_value(self, value: Node) -> Node:
        return make_call("Abs", value)

    def square_root(self, value: Node) -> Node:
        return make_call("sqrt", value)

    def parentheses(self, items: tuple[Node, ...]) -> Node:
        if len(items) > 1:
            return Node("tuple", items)
        if items[0].written_as in ("degrees", "in degrees", "log"):
            return items[0]  # these still need their caution inside brackets
        return replace(items[0], written_as="bracketed")

    def braces(self, items: tuple[Node, ...]) -> Node:
        return self.parentheses(items) if len(items) == 1 else Node("list", items)

    def square_brackets(self, items: tuple[Node, ...]) -> Node:
        """Return a list even for one item, because it may be a row of a matrix."""
        return Node("list", items, written_as="bracketed")

    def head(self, name: str, base: Node | None, power: Node | None) -> FunctionHead:
        return FunctionHead(str(name), base, power)

    def call(self, head: FunctionHead, args: tuple[Node, ...]) -> Node:
        if head.base:
            args = (*args, head.base)
        if head.power is None:
            return resolve_call(head.name, args)
        if as_text(head.power) != "-1":
            return Node("power", (resolve_call(head.name, args), head.power))
        if head.name in TRIGONOMETRIC_FUNCTIONS:  # sin^-1 is asin
            return resolve_call("a" + head.name, args)
        raise Refusal(f"{head.name}^-1 is ambiguous. Write 1/{head.name}(x), or name the inverse function.")

    def bare_call(self, head: FunctionHead, *factors: Node) -> Node:
        return replace(self.call(head, (self.implicit_product(*factors),)), written_as="bare")

    def signed_bare_call(self, head: FunctionHead, sign: str, *factors: Node) -> Node:
        return self.bare_call(head, self.sign(sign, self.implicit_product(*factors)))

    def unknown_at(self, name: str, args: tuple[Node, ...]) -> Node:
        return Node("unknown", args, str(name))


def refuse_unclear_neighbours(left: Node, right: Node) -> None:
    """Refuse two values side by side that may not be a product, as in 2 3, x 2 and sin x (y + 1)."""
    right_base = right.args[0] if right.kind == "power" else right
    starts_with_number = right_base.kind == "number" and not right_base.written_as
    follows_leaf = not left.args and left.written_as != "bracketed"
    if starts_with_number and follows_leaf:
        written = f"{as_text(left)} {as_text(right_base)}"
        if re.fullmatch(r"\d{1,3} \d{3}(\.\d+)?", written):
            raise Refusal(
                f"The space in {written} may mark thousands or separate two values. "
                f"Write {written.replace(' ', '')} for one number, or put +, * or a comma there."
            )
        raise Refusal(
            f"An operator is missing between {as_text(left)} and {as_text(right)}. "
            "Write +, * or a comma there."
        )
    if left.written_as == "bare" and right.written_as == "bracketed":
        raise Refusal(f"It is unclear where the argument of {left.text} ends. Put it in brackets.")
