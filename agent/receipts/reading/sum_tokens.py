"""Splitting an answer into the tokens of arithmetic, whether it is plain text, Markdown or LaTeX."""

import re
from dataclasses import dataclass
from typing import Literal

from .numbers import CURRENCY, Figure

TokenKind = Literal["number", "operator", "open", "close", "fraction", "root", "equals", "word", "stop"]

TOKEN_PATTERN = re.compile(
    rf"""
      (?P<equals> [=≈] | \\approx | \b(?:equals|is[ ]equal[ ]to)\b )
    | (?P<loose_equals> → | ,?[ ]?\b(?:which[ ])?(?:is|gives|makes|yields|comes[ ]to)\b )
    | (?P<markup> {CURRENCY} | \\(?:left|right|boxed|displaystyle|q?quad)\b | \\[,;:!()\[\] ] | [&~\ \t\u00a0]
        | (?<![\d)])\*\* | \*\*(?![\d(]) | \\(?:begin|end)\{{align\w*\*?\}} | \\\\(?=[\s&]*(?:[=≈]|\\approx))
        | (?:about|approximately|roughly)\b )
    | (?P<label> \\(?:text\w*|mathrm)\{{[^{{}}]*\}}(?:\^\d)?
        | \((?=[^()]*[A-Za-z]{{2}})(?:[^\W\d]|[\ ,'&/-]|(?:19|20)\d\d)+\) | \((?:19|20)\d\d\) )
    | (?P<fraction> \\[dt]?frac ) | (?P<root> \\sqrt | √ | \bsqrt\b )
    | (?P<times> [×·⋅] | \\times | \\cdot | \\?\*(?!\*) | (?<![A-Za-z])[xX](?=\ ?\$?[\d(.])
        | \b(?:times|multiplied\ by)\b )
    | (?P<divide> ÷ | \\div | (?<=\s)/ | /(?=\s) | \bdivided\ by\b )
    | (?P<word> (?:/|-(?=[a-z]{{2}}))?[^\W\d]+(?:[-'’/][^\W\d]+)*[²³]? | °[CF]? | \\?% )
    | (?P<slash> / ) | (?P<power> \^ | \*\* ) | (?P<plus> \+ ) | (?P<minus> [-−–] )
    | (?P<open> [(\[{{] ) | (?P<close> [)\]}}] )
    | (?P<stop> \\[A-Za-z]+ | (?s:.) )
    """,
    re.VERBOSE,
)
# A slash with no spaces binds more tightly than other division, so that 1/2 ÷ 3/4 divides two fractions.
OPERATORS = {"times": "*", "divide": "÷", "slash": "/", "power": "^", "plus": "+", "minus": "-"}
WORD_OPERATORS = {"plus": "+", "minus": "-"}
PLAIN_KINDS: dict[str, TokenKind] = {
    "fraction": "fraction",
    "root": "root",
    "open": "open",
    "close": "close",
    "label": "word",
    "word": "word",
    "stop": "stop",
}
LINE_LABEL_PATTERN = re.compile(r"(?P<label>[^=≈\n]{0,80}?)(?:[=≈]|\\approx)")


@dataclass(frozen=True)
class SumToken:
    kind: TokenKind
    text: str
    start: int
    end: int
    figure: Figure | None = None


def tokenise(text: str, figures: list[Figure]) -> list[SumToken]:
    text = join_continued_lines(text)
    tokens: list[SumToken] = []
    position = 0
    figure_at = {figure.start: figure for figure in figures}
    while position < len(text):
        if figure := figure_at.get(position):
            tokens.append(SumToken("number", figure.text, figure.start, figure.end, figure))
            position = figure.end
            continue
        match = TOKEN_PATTERN.match(text, position)
        assert match  # its last choice is any character
        position = match.end()
        if token := make_token(match, tokens):
            tokens.append(token)
    return tokens


def make_token(match: re.Match[str], earlier: list[SumToken]) -> SumToken | None:
    group = str(match.lastgroup)
    if group == "markup":
        return None
    if group in ("equals", "loose_equals"):
        return SumToken("equals", "=" if group == "equals" else "is", *match.span())
    if group in OPERATORS:
        return SumToken("operator", OPERATORS[group], *match.span())
    if match[0] in WORD_OPERATORS:
        return SumToken("operator", WORD_OPERATORS[match[0]], *match.span())
    if match[0] == "of" and earlier and earlier[-1].figure and earlier[-1].figure.percent:
        return SumToken("operator", "*", *match.span())
    return SumToken(PLAIN_KINDS[group], match[0], *match.span())


def join_continued_lines(text: str) -> str:
    """Join a line to the one before if it begins with "=", or repeats that line's "Gross profit =".

    The line break and the repeated words become spaces, so every other character keeps its offset.
    """
    characters = list(text)
    previous_label = None
    previous_end = 0
    for line in re.finditer(r"[^\n]*[^\s$\\\[\]][^\n]*", text):
        match = LINE_LABEL_PATTERN.match(line[0])
        label = re.sub(r"\\text|[\W_]", "", match["label"]) if match else None
        is_repeated = label == previous_label and len(label or "") > 1
        if match and (label == "" or is_repeated):
            end = line.start() + match.end("label")
            characters[previous_end:end] = " " * (end - previous_end)
        if label != "":
            previous_label = label
        previous_end = line.end()
    return "".join(characters)
