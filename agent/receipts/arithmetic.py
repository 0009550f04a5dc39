"""Working a sum out, in each of the ways that its writer may have meant it."""

import ast
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from decimal import Context, Decimal
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from .claims import CONSTANTS
from .figures import Figure
from .likeness import digits, last_place
from .sums import Side

ROOMY = Context(prec=120, Emax=99_999, Emin=-99_999)
OPERATIONS: dict[type, Callable[[Decimal, Decimal], Decimal]] = {
    ast.Add: ROOMY.add,
    ast.Sub: ROOMY.subtract,
    ast.Mult: ROOMY.multiply,
    ast.Div: ROOMY.divide,
    ast.Pow: ROOMY.power,
}
MOST_TOKENS = 200


class Value(NamedTuple):
    """As written, and the least and the most that it could be, given that operands were rounded."""

    middle: Decimal
    low: Decimal
    high: Decimal

    def scaled(self, places: int) -> "Value":
        return Value(*(each.scaleb(places, ROOMY) for each in self))


def spelt(side: Side, text: str, name: Callable[[int, Figure], str]) -> str:
    """The side in Python's notation, with its figures named as the caller likes."""
    parts, count, depth, closing = [], 0, 0, []
    for token, following in zip(side.tokens, [*side.tokens[1:], None], strict=True):
        kind = token.kind
        depth += (kind == "(") - (kind == ")")
        if token.figure:
            parts.append(name(count, token.figure))
            count += 1
        elif kind == "frac":
            parts.append("(")
            closing.append(depth)
        elif kind == ")" and following and text[token.start : following.end] == "}{":
            parts.append(")/")
        elif kind == ")" and closing[-1:] == [depth]:
            parts.append("))")
            closing.pop()
        else:
            raised = "**2" if text[token.start : token.end] == "²" else "**3"
            parts.append({"^": "**", "raised": raised, "root": "√", "unknown": "?"}.get(kind, kind))
    return re.sub(r"√(\w+)", r"√(\1)", "".join(parts)).replace("√", "sqrt")


def shown(side: Side, text: str) -> str:
    def named(_: int, figure: Figure) -> str:
        return re.sub(r"[\\{}]", "", figure.text)

    plain = re.sub(
        r"(?<!t)\(([\d.,]+[ \w%]*)\)(?=[/)])|(?<=/)\(([\d.,]+[ \w%]*)\)", r"\1\2", spelt(side, text, named)
    )
    plain = re.sub(r"(?<=[\w)%])([-+*/])", r" \1 ", plain.replace("**", "^")).replace("*", "×")
    return plain[1:-1] if re.fullmatch(r"\((?:[^()]|\([^()]*\))*\)", plain) else plain


def forms(code: str) -> Iterator[str]:
    """The sum as it stands, and as people loosely write it."""
    yield code
    yield re.sub(r"(?<![\w*])\((n\d+)\)", r"(-\1)", code)  # an accountant's minus
    yield re.sub(r"/(n\d+/n\d+)", r"/(\1)", code)  # 6 ÷ 3/4
    yield re.sub(r"^(n\d+(?:[-+]n\d+)+)/", r"(\1)/", code)  # an average without its brackets


@lru_cache(maxsize=1024)
def parsed(code: str) -> ast.expr:
    return ast.parse(code, mode="eval").body


def evaluate(node: ast.expr, operands: Mapping[str, Value], steps: list[Value]) -> Value:
    match node:
        case ast.Name(name) if name in operands:
            return operands[name]
        case ast.Constant(int(number)):
            return Value(*[Decimal(number)] * 3)
        case ast.UnaryOp(op, inner):
            value = evaluate(inner, operands, steps)
            return (
                Value(*(each.copy_negate() for each in (value.middle, value.high, value.low)))
                if type(op) is ast.USub
                else value
            )
        case ast.Call(ast.Name("sqrt"), [inner]):
            steps.append(Value(*map(ROOMY.sqrt, evaluate(inner, operands, steps))))
        case ast.BinOp(left, op, right) if type(op) in OPERATIONS:
            one, other, apply = (
                evaluate(left, operands, steps),
                evaluate(right, operands, steps),
                OPERATIONS[type(op)],
            )
            corners = [apply(*pair) for pair in product({*one[1:]}, {*other[1:]})]
            steps.append(Value(apply(one.middle, other.middle), min(corners), max(corners)))
        case _:
            raise SyntaxError
    if not all(each.is_finite() for each in steps[-1]):
        raise ArithmeticError
    return steps[-1]


def values(
    side: Side, text: str, rounded: Callable[[Figure], bool], steps: list[Value] | None = None
) -> list[Value]:
    """What the side comes to, the plainest reading first. There are none if it is no arithmetic."""
    figures = side.figures
    if len(side.tokens) > MOST_TOKENS or any(len(digits(figure.bare)) > 100 for figure in figures):
        return []
    spellings = [[figure.values[0] for figure in figures]]
    if len({figure.scale for figure in figures} - {0}) == 1 and not all_scaled(figures):
        spellings.append([figure.bare for figure in figures])  # $2,318 + $744 million
    # 1.500 may be fifteen hundred.
    spellings.append([max(f.values) if "." in f.text and not f.scaled else f.values[0] for f in figures])
    code = spelt(side, text, lambda index, _: f"n{index}")
    codes = list(forms(code))
    shares = [bool(re.search("%|per ?cent", f.text)) for f in figures]  # as written: 80 - 25% is no range
    if re.fullmatch(r"n([-+]n)+", side.shape) and any(shares) and not shares[0]:
        codes[:0] = with_percentages(side)
    found = []
    for form, spelling in product(dict.fromkeys(codes), dict.fromkeys(map(tuple, spellings))):
        with suppress(SyntaxError, ArithmeticError, RecursionError):
            operands = {}
            for index, (figure, value) in enumerate(zip(figures, spelling, strict=True)):
                half = last_place(value) / 2 if rounded(figure) else 0
                operand = Value(value, ROOMY.subtract(value, half), ROOMY.add(value, half))
                operands[f"n{index}"] = operand.scaled(-2 * figure.percent)
            found.append(evaluate(parsed(form), operands, [] if steps is None else steps))
    return found


def with_percentages(side: Side) -> list[str]:
    """$80 + 25% - 10%: each is a share of the total so far, or else of the first figure."""
    running = first = "n0"
    for index, (sign, figure) in enumerate(zip(side.shape[1::2], side.figures[1:], strict=True), 1):
        running = f"({running})*(1{sign}n{index})" if figure.percent else f"{running}{sign}n{index}"
        first += f"{sign}n{index}" + "*n0" * figure.percent
    return [running, first]


def all_scaled(figures: list[Figure]) -> bool:
    return all(figure.scale or (figure.bare in CONSTANTS and figure.bare < 1000) for figure in figures)
