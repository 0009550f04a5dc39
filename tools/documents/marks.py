"""How readers write what plain text cannot show: raised or struck-out text, comments and pictures."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import Literal

# No mark holds a digit, so that none can be taken for a figure of the document.
SCAN_MARK = "[No text: this is a picture, which only a model that sees can read.]"
BLANK_MARK = "[No text: the page is blank.]"
PICTURE_MARK = "[Picture, not read]"
FORMULA_MARK = "[Formula of several levels, which may not be read rightly]"
CONTINUED_MARK = "[Table continued from the page before. Its headings are repeated here.]"
NO_HEADINGS_MARK = "[This table has no column headings here. They may be on an earlier page.]"

SUPERSCRIPTS = str.maketrans("0123456789+-−–=()n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿ")
SUBSCRIPTS = str.maketrans("0123456789+-−–=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎")
# Text that means the same whether or not it is raised: the "st" of "1st", "[3]", or a sign such as "®".
NEEDS_NO_MARK_PATTERN = re.compile(r"st|nd|rd|th|\[.*\]|[^\w+−-]*")

TextStyle = Literal["", "raised", "lowered", "struck out", "hidden"]
StyledRun = tuple[str, TextStyle]


def mark_style(text: str, style: TextStyle) -> str:
    """Write a style into the text: $250 with a raised 1 is not $2501, and a struck price is not the price."""
    content = text.strip()
    if not style or not content:
        return text
    if style == "raised":
        marked = write_script(content, SUPERSCRIPTS, "^")
    elif style == "lowered":
        marked = write_script(content, SUBSCRIPTS, "_")
    else:
        marked = f"[{style}: {content}]"
    return text.replace(content, marked)


def write_script(text: str, characters: dict[int, int], sign: str) -> str:
    """Use Unicode's raised or lowered characters if it has them all, and otherwise a form such as ^(ab)."""
    if NEEDS_NO_MARK_PATTERN.fullmatch(text):
        return text
    if all(ord(character) in characters or character in ", " for character in text):
        return text.translate(characters)
    return f"{sign}({text})"


def join_runs(runs: Iterable[StyledRun]) -> str:
    """Join runs of text and mark their styles. Editors break runs anywhere, so neighbours share one mark."""
    filled_runs = [(text, style) for text, style in runs if text]
    pieces = []
    for style, neighbours in groupby(filled_runs, key=lambda run: run[1]):
        pieces.append(mark_style("".join(text for text, _ in neighbours), style))
    return "".join(pieces)


def bracket_operand(text: str) -> str:
    """Put brackets round one half of a fraction, unless it is a single character or a number."""
    is_number = text.replace(".", "").isdecimal()
    return text if len(text) < 2 or is_number else f"({text})"


def format_remark(kind: str, text: str) -> str:
    """Text that stands outside the body, such as "[Comment: Check this]". Blank text gives nothing."""
    words = text.split()
    return f"[{kind}: {' '.join(words)}]" if words else ""
