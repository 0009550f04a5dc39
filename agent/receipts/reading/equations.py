"""Finding the arithmetic that an answer writes out: "2,318 + 744 = 3,062", or "3,062 (2,318 + 744)"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from .answer_text import AnswerText
from .expressions import MATHS_WORD_PATTERN, Expression, ExpressionParser, NotArithmeticError, is_variable
from .numbers import BLANK, find_figures
from .sum_tokens import SumToken, tokenise

MAX_SIDE_TOKENS = 150
MAX_WORDS_BEFORE_BRACKET = 3
# The sentence reports or denies a sum, or the result goes on in a way that is not read here.
DENIAL_PATTERN = re.compile(
    r"\b(?:not (?:true|right|correct|equal|valid|the case)|wrong\w*|incorrect\w*"
    r"|false\w*|mistake\w*|error|claim\w*|mod(?:ulo)?)\b|n't (?:true|right|add)|≡",
    re.I,
)
REMAINDER_PATTERN = re.compile(
    r"[^.\n]{0,25}?(?:\bremainder\b|\bwith \d|\b[rR] ?\d)| \d+/\d| and \d+/\d|[!…]|\.\.\."
)
PLAIN_FOR_LATEX = {"}{": ") / (", "{": "(", "}": ")", "\\times": "×", "\\cdot": "×", "\\div": "÷"}
RANGE_OR_RATIO_PATTERN = re.compile(r"\(?\$?[\d.,]+%?(?:[-–/x]| – )\$?[\d.,]+[^-+*/×÷]*")


@dataclass(frozen=True)
class Equation:
    working: Expression
    result: Expression  # one number or, in a chain of equals signs, the next step
    text: str  # the working as people read it
    is_certain: bool  # it cannot be anything but a sum, so it is a slip if it does not hold
    is_total: bool = False  # it is the "Total" under a table or a list


def find_equations(answer: AnswerText) -> list[Equation]:
    tokens = tokenise(answer.quantities, find_figures(answer.quantities, answer.decimal_comma))
    equations: list[Equation] = []
    for index, token in enumerate(tokens):
        if token.kind == "equals":
            equations += equation_at_sign(tokens, index, answer)
        elif token.kind == "open" and token.text == "(":
            equations += equation_in_brackets(tokens, index, answer)
    return equations


def equation_at_sign(tokens: list[SumToken], index: int, answer: AnswerText) -> Iterator[Equation]:
    left, left_is_whole = side_before(tokens, index)
    right, stop = side_after(tokens, index + 1)
    if not left or not right or (left.is_single_number and right.is_single_number):
        return
    following = tokens[stop] if stop < len(tokens) else None
    if following and (is_variable(following) and following.start == right.end):
        return
    if left.is_single_number:
        is_end_of_chain = any(token.kind == "equals" for token in tokens[max(index - 4, 0) : index])
        if is_end_of_chain or tokens[index].text != "=" or (following and following.kind == "equals"):
            return
        left, right = right, left
    text = plain_text(left, answer)
    is_certain = (
        left_is_whole
        and (tokens[index].text == "=" or bool(re.search(r"[+×÷*]", text)))
        and not (following and following.kind == "number")
        and not REMAINDER_PATTERN.match(answer.prose, right.end)
        and not is_denied(left, answer)
        and not re.search(r"[-–−] [A-Za-z]", text)  # the dash of "Day 1 - walked 5 + 3" is no minus
    )
    yield Equation(left, right, text, is_certain)


def equation_in_brackets(tokens: list[SumToken], index: int, answer: AnswerText) -> Iterator[Equation]:
    before = index - 1
    while before >= 0 and tokens[before].kind == "word" and index - before <= MAX_WORDS_BEFORE_BRACKET:
        before -= 1
    figure = tokens[before].figure if before >= 0 else None
    if not figure or figure.is_year:
        return
    if figure.end == tokens[index].start:  # 2(3 + 4) is a product
        return
    working, stop = side_after(tokens, index + 1)
    if not working or working.is_single_number or stop >= len(tokens) or tokens[stop].kind != "close":
        return
    is_inside_sum = stop + 1 < len(tokens) and tokens[stop + 1].kind in ("operator", "equals")
    if is_inside_sum and tokens[stop + 1].text != "is":
        return
    result = Expression("", (), figure.start, figure.end, figure)
    if figure.negative:
        result = Expression("neg", (result,), figure.start, figure.end)
    text = plain_text(working, answer)
    if any(operand.number == figure.number for operand in working.figures):
        return  # the working is that of an earlier figure, as in "9.6 more than 186.4 (196 - 186.4)"
    is_certain = not RANGE_OR_RATIO_PATTERN.fullmatch(text) and not is_denied(working, answer)
    yield Equation(working, result, text, is_certain)


def side_before(tokens: list[SumToken], end: int) -> tuple[Expression | None, bool]:
    """The longest arithmetic that ends at a token, and whether it is surely all of that side."""
    first = end
    while first > max(end - MAX_SIDE_TOKENS, 0) and tokens[first - 1].kind not in ("stop", "equals"):
        first -= 1
    for start in range(first, end):
        if is_bullet(tokens, start):
            continue
        expression, stop = side_after(tokens[start:end], 0)
        if expression and start + stop == end:
            return expression, start == 0 or can_precede_sum(tokens, start)
    return None, False


def is_bullet(tokens: list[SumToken], index: int) -> bool:
    """A dash with a space after it, at the start of a line, is a bullet and not a minus."""
    token = tokens[index]
    return (
        token.kind == "operator"
        and index + 1 < len(tokens)
        and tokens[index + 1].start > token.end
        and (index == 0 or tokens[index - 1].text == "\n")
    )


def can_precede_sum(tokens: list[SumToken], start: int) -> bool:
    """In "x + 3 + 4", "sin(30) + 1" or "half of 10 + 10", the arithmetic is only the end of something."""
    previous, first = tokens[start - 1], tokens[start]
    if first.kind == "operator" and previous.kind in ("word", "close", "number") and previous.text != "is":
        return False
    if previous.kind == "operator":
        return start < 2 or tokens[start - 2].text == "\n"
    if previous.kind == "word":
        if previous.text == "of" and start > 1:  # "a total of" may, but "3/4 of" may not
            previous = tokens[start - 2]
        is_attached = previous.end == first.start
        return previous.kind == "word" and not is_attached and not MATHS_WORD_PATTERN.fullmatch(previous.text)
    if previous.kind == "stop":
        return previous.text[0] not in "\\_!|" and not (
            previous.text in (BLANK, ":", ",") and previous.end == first.start
        )
    return previous.kind in ("equals", "open")


def side_after(tokens: list[SumToken], start: int) -> tuple[Expression | None, int]:
    """The arithmetic that begins at a token, and the index of the token after it."""
    # The braces of \boxed{42} are a group like any other.
    parser = ExpressionParser(tokens[start : start + MAX_SIDE_TOKENS])
    try:
        return parser.expression(), start + parser.position
    except (NotArithmeticError, RecursionError):
        return None, start


def is_denied(expression: Expression, answer: AnswerText) -> bool:
    start, end = answer.sentence_at(expression.start)
    return bool(DENIAL_PATTERN.search(answer.prose, start, end))


def plain_text(expression: Expression, answer: AnswerText) -> str:
    """The arithmetic without its Markdown and LaTeX."""
    text = answer.text[expression.start : expression.end].replace("{,}", ",")
    text = re.sub(r"\\(?:text\w*|mathrm)\{([^{}]*)\}", r"\1", text)
    text = re.sub(r"\\[dt]?frac|\\left|\\right|\\[,;:!]|\*\*(?!\d)|\\?\$|&", "", text)
    for latex, plain in PLAIN_FOR_LATEX.items():
        text = text.replace(latex, plain)
    text = re.sub(r"\(([\d.,]+)\)(?= /)|(?<=/ )\(([\d.,]+)\)", r"\1\2", text)
    return " ".join(text.replace("\\sqrt", "√").replace("\\", "").split())
