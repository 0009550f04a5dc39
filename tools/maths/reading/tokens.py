"""Splits plain text into the tokens of grammar.lark.

Lark's own lexer cannot do this, because a token depends on its context: | opens or closes an absolute
value, % is a percentage or a remainder, and xy is two variables. `words.py` handles the words.
"""

import re
from collections.abc import Collection
from typing import NamedTuple

from lark import Token

from ...workers import Refusal
from ..limits import MAX_NESTING, TOO_DEEP
from .spellings import find_keyword_parameter
from .words import WordReader

PIECE_PATTERN = re.compile(
    r"""
      (?P<number> (?:\d+\.?\d*|\.\d+) (?:[eE][+-]?\d+)? )      # 12, .5, 6.02e23
    | Symbol\(['"] (?P<symbol> [A-Za-z]\w{0,30} ) ['"]\)       # Symbol('I'), as a result is printed
    | (?P<word> (?i:log)(?=_) | [A-Za-z][A-Za-z0-9_]*'* )      # the log of log_2, sinx, v_0, y''
    | (?P<sign> <= | >= | == | != | !! | // | \S )
    """,
    re.VERBOSE | re.ASCII,
)
SIGN_TYPES = {
    **dict.fromkeys(("<=", ">=", "==", "!=", "=", "<", ">"), "RELATION"),
    **dict.fromkeys(("!!", "!", "°", "%"), "POSTFIX"),
    **dict.fromkeys(("+", "-"), "SIGN"),
    **dict.fromkeys(("*", "@"), "_TIMES"),
    **dict.fromkeys((",", ";"), "_COMMA"),
    "/": "_OVER",
    "//": "_FLOOR",
    "^": "_POWER",
    "√": "_ROOT",
    "_": "_BASE",
    "&": "_AND",
    "(": "_OPEN",
    ")": "_CLOSE",
    "[": "_LIST",
    "]": "_END_LIST",
    "{": "_BRACE",
    "}": "_END_BRACE",
    "|": "_BAR",
}
REFUSED_SIGNS = {
    "±": "Work out ± as two problems, one with + and one with -.",
    "'": "Quotes cannot be read. A prime belongs in the ode operation, and a transpose is ^T.",
    ":": "A colon cannot be read. Write a ratio as 3/4, and use the date_time tool for times.",
}
OPENING_TYPES = ("_OPEN", "_LIST", "_BRACE", "_BAR")
CLOSING_TYPES = ("_CLOSE", "_END_LIST", "_END_BRACE", "_END_BAR")
VALUE_ENDING_TYPES = ("NUMBER", "NAME", "CONSTANT", "POSTFIX", *CLOSING_TYPES)


class OpenBracket(NamedTuple):
    sign: str
    function: str  # the function whose arguments it holds, if any


def tokenize(text: str, declared: Collection[str], unknowns: Collection[str] = ()) -> list[Token]:
    """Return the tokens of a text. `parse` describes `declared` and `unknowns`."""
    word_reader = WordReader(declared, unknowns)
    tokens: list[Token] = []
    brackets: list[OpenBracket] = []
    for piece in PIECE_PATTERN.finditer(text):
        before, after = text[: piece.start()], text[piece.end() :]
        if piece["number"]:
            new_tokens = [Token("NUMBER", piece[0])]
        elif piece["symbol"]:
            new_tokens = [Token("NAME", piece["symbol"])]
        elif parameter := read_keyword(piece[0], after, brackets):
            # The = in the name tells a keyword argument from an equation, which a function may also take.
            new_tokens = [Token("NAME", parameter + "=")]
        elif piece["word"]:
            new_tokens = word_reader.read(piece[0], before, after)
        elif piece[0] == "|" and closes_absolute_value(tokens, brackets):
            new_tokens = [Token("_END_BAR", "|")]
        else:
            new_tokens = [Token(classify_sign(piece[0], before, after), piece[0])]
        tokens += [Token(token.type, token.value, piece.start()) for token in new_tokens]
        track_brackets(tokens, brackets)
    if brackets:
        raise Refusal(f"A {brackets[-1].sign} is never closed. Close it.")
    return tokens


def track_brackets(tokens: list[Token], brackets: list[OpenBracket]) -> None:
    """Update the stack of open brackets for the last token."""
    token = tokens[-1]
    if token.type in OPENING_TYPES:
        follows_function = len(tokens) > 1 and tokens[-2].type == "FUNCTION"
        brackets.append(OpenBracket(token.value, tokens[-2].value if follows_function else ""))
        if len(brackets) > MAX_NESTING:
            raise Refusal(TOO_DEEP)
    elif token.type in CLOSING_TYPES and brackets:
        brackets.pop()


def read_keyword(word: str, after: str, brackets: list[OpenBracket]) -> str | None:
    """Return the parameter's name if the word begins a keyword argument, as in std(data, ddof=1)."""
    if brackets and re.match(r" ?=(?!=)", after):
        return find_keyword_parameter(brackets[-1].function, word)
    return None


def closes_absolute_value(tokens: list[Token], brackets: list[OpenBracket]) -> bool:
    return bool(brackets) and brackets[-1].sign == "|" and tokens[-1].type in VALUE_ENDING_TYPES


def classify_sign(sign: str, before: str, after: str) -> str:
    """Return the token type of a sign that stands between the two texts."""
    if sign == "|" and re.search(r"[<>=][^()]*\)+ $", before) and after.startswith(" ("):
        return "_OR"  # (x < 1) | (x > 2), as SymPy prints it
    if sign == "%" and is_remainder_sign(before, after):
        return "MOD"
    if sign == "!=" and before[-1:].strip():
        raise Refusal("That != is ambiguous. Write n! = 6 for a factorial, or x != 6 for not equal.")
    if sign in REFUSED_SIGNS:
        raise Refusal(REFUSED_SIGNS[sign])
    if sign not in SIGN_TYPES:
        raise Refusal(f"The character {sign!r} cannot be read. Write plain maths, such as 2*x^2 + sqrt(3)/4.")
    return SIGN_TYPES[sign]


def is_remainder_sign(before: str, after: str) -> bool:
    """Whether a % is a remainder, as in 7 % 3, 7%3 and 7 % -3, and not a percentage."""
    has_space_before = before.endswith(" ")
    has_value_after = re.match(r" ?(?!of\b)[\w.(]", after)
    if not has_value_after:
        return has_space_before and bool(re.match(r" -\d", after))
    if after.startswith(" ") and not has_space_before:
        raise Refusal("That % is ambiguous. Write 15% * 80 for a percentage, or 15 mod 4 for a remainder.")
    return True
