"""Parsing tokens into a tree of arithmetic, and working out what the tree comes to."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Context, Decimal

from .numbers import Figure
from .sum_tokens import SumToken

ARITHMETIC = Context(prec=100, Emax=9999, Emin=-9999)
MAX_WORDS_AFTER_NUMBER = 5  # as in "20 min prep + 75 min rise"
MAX_WORDS_BEFORE_NUMBER = 6  # as in "+ long-term debt of 14,001"
# Beside a number, these change its value, so they cannot be passed over as its name.
MATHS_WORD_PATTERN = re.compile(
    r"mod|modulo|choose|squared?|cubed?|root|factorial|pi|dozen|half|halves|twice|double|triple|thirds?|quarters?"
    r"|fifths?|tenths?|percent|sin|cos|tan|log|ln|exp|less|more|than|over|out",
    re.IGNORECASE,
)
NEW_CLAUSE_PATTERN = re.compile(r"and|or|but|so|if|then|to|from|that|by", re.IGNORECASE)
UNIT_LETTERS = frozenset("mgshLNW")  # any other single letter is a variable
PRECEDENCE = ["+-", "*÷", "/"]


@dataclass(frozen=True)
class Expression:
    operator: str  # empty for a number. "neg" and "root" have one operand, and the others two.
    operands: tuple["Expression", ...]
    start: int
    end: int
    figure: Figure | None = None

    def parts(self) -> Iterator["Expression"]:
        """Itself, and every expression inside it."""
        yield self
        for operand in self.operands:
            yield from operand.parts()

    def with_number(self, figure: Figure, number: Decimal) -> "Expression":
        """A copy in which one figure has another value."""
        if self.figure == figure:
            return replace(self, figure=replace(figure, number=number))
        return replace(self, operands=tuple(operand.with_number(figure, number) for operand in self.operands))

    @property
    def figures(self) -> list[Figure]:
        return [part.figure for part in self.parts() if part.figure]

    @property
    def is_single_number(self) -> bool:
        return len(self.figures) == 1 and all(part.operator in ("", "neg") for part in self.parts())


class NotArithmeticError(Exception):
    pass


class ExpressionParser:
    """A recursive descent parser. It reads as much as it can, and `position` says where it stopped."""

    def __init__(self, tokens: Sequence[SumToken]) -> None:
        self.tokens = tokens
        self.position = 0

    def peek(self, ahead: int = 0) -> SumToken:
        index = self.position + ahead
        return self.tokens[index] if index < len(self.tokens) else SumToken("stop", "", 0, 0)

    def take(self, kind: str) -> SumToken:
        token = self.peek()
        if token.kind != kind:
            raise NotArithmeticError
        self.position += 1
        return token

    def next_is(self, operators: str) -> bool:
        return self.peek().kind == "operator" and self.peek().text in operators

    def next_is_binary(self, operators: str) -> bool:
        """The last word of "9.95 times" or "4.0×" multiplies nothing."""
        if not self.next_is(operators):
            return False
        following = self.peek(1)
        is_last_word = (
            self.tokens[self.position].end - self.tokens[self.position].start > 1 or self.is_attached()
        )
        return self.peek().text != "*" or not (
            following.kind in ("stop", "close", "equals") or (following.kind == "word" and is_last_word)
        )

    def is_attached(self) -> bool:
        return self.peek().start == self.tokens[self.position - 1].end

    def expression(self, level: int = 0) -> Expression:
        if level == len(PRECEDENCE):
            return self.signed()
        left = self.expression(level + 1)
        operators = PRECEDENCE[level]
        while self.next_is_binary(operators) or ("*" in operators and self.is_implied_product()):
            operator = self.take("operator").text if self.peek().kind == "operator" else "*"
            self.skip_words(MAX_WORDS_BEFORE_NUMBER, ends_at_clause=False)
            right = self.expression(level + 1)
            left = Expression(operator, (left, right), left.start, right.end)
        return left

    def is_implied_product(self) -> bool:
        """As in 2(3 + 4) or 3√2, with no space between."""
        return self.peek().kind in ("open", "root") and self.is_attached()

    def signed(self) -> Expression:
        if self.next_is("+-"):
            sign = self.take("operator")
            operand = self.signed()
            return Expression("neg", (operand,), sign.start, operand.end) if sign.text == "-" else operand
        base = self.atom()
        self.skip_words(MAX_WORDS_AFTER_NUMBER, ends_at_clause=True)
        if not self.next_is("^"):
            return base
        self.take("operator")
        exponent = self.signed()
        return Expression("^", (base, exponent), base.start, exponent.end)

    def atom(self) -> Expression:
        token = self.peek()
        if token.kind == "fraction":
            self.take("fraction")
            top, bottom = self.group(), self.group()
            return Expression("/", (top, bottom), token.start, bottom.end)
        if token.kind == "root":
            self.take("root")
            operand = self.atom()
            return Expression("root", (operand,), token.start, operand.end)
        if token.kind == "open":
            return self.group()
        self.take("number")
        return Expression("", (), token.start, token.end, token.figure)

    def group(self) -> Expression:
        opening = self.take("open")
        inner = self.expression()
        closing = self.take("close")
        return Expression(inner.operator, inner.operands, opening.start, closing.end, inner.figure)

    def skip_words(self, most: int, ends_at_clause: bool) -> None:
        """Pass over a number's unit or name."""
        for _ in range(most):
            token = self.peek()
            is_article = token.text == "a" and self.peek(1).kind == "word"  # as in "10 minutes a puzzle"
            if token.kind != "word" or MATHS_WORD_PATTERN.fullmatch(token.text):
                return
            if (is_variable(token) and not is_article) or (
                ends_at_clause and NEW_CLAUSE_PATTERN.fullmatch(token.text)
            ):
                return
            self.position += 1


def is_variable(token: SumToken) -> bool:
    letter = token.text.rstrip("²³")
    return token.kind == "word" and len(letter) == 1 and letter.isalpha() and letter not in UNIT_LETTERS


def evaluate(expression: Expression, value_of: Callable[[Figure], Decimal], percent_of: str = "") -> Decimal:
    """With `percent_of`, 80 - 25% takes off a share: of the "running" total, or of the "first" figure."""
    if expression.figure:
        return value_of(expression.figure)
    first, *others = (evaluate(operand, value_of, percent_of) for operand in expression.operands)
    if not others:
        return ARITHMETIC.minus(first) if expression.operator == "neg" else ARITHMETIC.sqrt(first)
    second = others[0]
    base, share = expression.figures[0], expression.operands[1].figure
    if percent_of and expression.operator in "+-" and share and share.percent and not base.percent:
        second = ARITHMETIC.multiply(second, first if percent_of == "running" else value_of(base))
    operations = {
        "+": ARITHMETIC.add,
        "-": ARITHMETIC.subtract,
        "*": ARITHMETIC.multiply,
        "/": ARITHMETIC.divide,
        "÷": ARITHMETIC.divide,
        "^": ARITHMETIC.power,
    }
    return operations[expression.operator](first, second)
