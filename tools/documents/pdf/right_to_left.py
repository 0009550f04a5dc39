"""Putting Arabic and Hebrew into the order in which they are read.

A PDF stores where each letter stands. "Visual order" is the order of those places from left to right, and
"logical order" is the order in which the text is typed, read and searched.
"""

import re
from unicodedata import normalize

RTL = "\u0590-\u065f\u066d-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"  # without the Arabic digits
RTL_PATTERN = re.compile(f"[{RTL}]")
LTR_LETTER = rf"[^\W\d_{RTL}]"
LTR_LETTER_PATTERN = re.compile(LTR_LETTER)
NUMBER = r"[$€£₪#]?\d+(?:[.,:/\-\u066b\u066c]\d+)*[%°]?"
# What runs from left to right inside right-to-left text, such as "Alpha 7", "5G" or "4,750".
LTR_RUN_PATTERN = re.compile(
    rf"\d*{LTR_LETTER}(?:[^{RTL}]*(?:{LTR_LETTER}|\d%?|\([^(){RTL}]*\)))?[+#]*|{NUMBER}"
)
RTL_RUN_PATTERN = re.compile(rf"[{RTL}](?:(?:(?!{LTR_LETTER}).)*[{RTL}])?")
PRESENTATION_FORM_PATTERN = re.compile("[\ufb1d-\ufdff\ufe70-\ufefc]")
BRACKET_AT_WORD_START_PATTERN = re.compile(r"(?<![\w%])[)\]](?=[\w$€£₪%])")
BRACKET_AT_WORD_END_PATTERN = re.compile(r"(?<=[\w%])[(\[](?!\w)")
# Arabic and Hebrew put prefixes on a Latin word but no suffixes, so a letter after one begins a new word.
LATIN_WORD_END_PATTERN = re.compile(rf"(?<=[A-Za-z])(?=\w)(?=[{RTL}])")
SPACE_IN_BRACKETS_PATTERN = re.compile(r"(?<=\() | (?=\))")  # a bracket's own room can look like a space
MIRRORED_BRACKETS = str.maketrans("()[]", ")(][")


def has_right_to_left(text: str) -> bool:
    return not text.isascii() and bool(RTL_PATTERN.search(text))


def is_mostly_right_to_left(text: str) -> bool:
    if not has_right_to_left(text):
        return False
    return len(RTL_PATTERN.findall(text)) > len(LTR_LETTER_PATTERN.findall(text))


def is_right_to_left_line(visual: str, is_page_right_to_left: bool) -> bool:
    """The direction of a line that has some right-to-left text in it."""
    if is_mostly_right_to_left(visual):
        return True
    words = visual.split()
    return is_page_right_to_left and has_right_to_left(words[0] + words[-1])


def in_reading_direction(grid: list[list[str]], is_page_right_to_left: bool) -> list[list[str]]:
    """Reverse the columns of a table that is written in the other direction than its page."""
    text = " ".join(cell for row in grid for cell in row)
    if is_page_right_to_left:
        is_reversed = not has_right_to_left(text) and bool(LTR_LETTER_PATTERN.search(text))
    else:
        is_reversed = is_mostly_right_to_left(text)
    return [row[::-1] for row in grid] if is_reversed else grid


def to_logical_order(visual: str, is_right_to_left: bool) -> str:
    """`is_right_to_left` is the direction of the line as a whole."""
    # Some programs store a bracket by its shape and others by its meaning, so its place has to decide.
    for pattern in (BRACKET_AT_WORD_START_PATTERN, BRACKET_AT_WORD_END_PATTERN):
        visual = pattern.sub(lambda bracket: mirror(bracket[0]), visual)
    if is_right_to_left:
        logical = reverse_around_ltr_runs(visual)
    else:
        logical = RTL_RUN_PATTERN.sub(lambda run: reverse_around_ltr_runs(run[0]), visual)
    logical = PRESENTATION_FORM_PATTERN.sub(lambda letter: normalize("NFKC", letter[0]), logical)
    return LATIN_WORD_END_PATTERN.sub(" ", SPACE_IN_BRACKETS_PATTERN.sub("", logical))


def reverse_around_ltr_runs(visual: str) -> str:
    """Reverse a text, except within each Latin phrase and number."""
    return mirror(LTR_RUN_PATTERN.sub(lambda run: mirror(run[0]), visual))


def mirror(text: str) -> str:
    return text[::-1].translate(MIRRORED_BRACKETS)
