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
LTR_RUN_PATTERN = re.compile(rf"\d*{LTR_LETTER}(?:[^{RTL}]*(?:{LTR_LETTER}|\d%?))?[+#]*|{NUMBER}")
RTL_RUN_PATTERN = re.compile(rf"[{RTL}](?:(?:(?!{LTR_LETTER}).)*[{RTL}])?")
PRESENTATION_FORM_PATTERN = re.compile("[\ufb1d-\ufdff\ufe70-\ufefc]")
BRACKET_AT_WORD_START_PATTERN = re.compile(r"(?<!\S)[)\]](?=\w)")
BRACKET_AT_WORD_END_PATTERN = re.compile(r"(?<=\S)[(\[](?=[\s.,:;،]|$)")
MIRRORED_BRACKETS = str.maketrans("()[]", ")(][")


def has_right_to_left(text: str) -> bool:
    return not text.isascii() and bool(RTL_PATTERN.search(text))


def is_mostly_right_to_left(text: str) -> bool:
    if not has_right_to_left(text):
        return False
    return len(RTL_PATTERN.findall(text)) > len(LTR_LETTER_PATTERN.findall(text))


def to_logical_order(visual: str, is_right_to_left: bool) -> str:
    """`is_right_to_left` is the direction of the line as a whole."""
    if is_right_to_left:
        logical = reverse_around_ltr_runs(visual)
    else:
        logical = RTL_RUN_PATTERN.sub(lambda run: reverse_around_ltr_runs(run[0]), visual)
    # Some programs store a bracket by its shape and others by its meaning, so its place has to decide.
    for pattern in (BRACKET_AT_WORD_START_PATTERN, BRACKET_AT_WORD_END_PATTERN):
        logical = pattern.sub(lambda bracket: bracket[0].translate(MIRRORED_BRACKETS), logical)
    return PRESENTATION_FORM_PATTERN.sub(lambda letter: normalize("NFKC", letter[0]), logical)


def reverse_around_ltr_runs(visual: str) -> str:
    """Reverse a text, except within each Latin phrase and number."""
    return LTR_RUN_PATTERN.sub(lambda run: run[0][::-1], visual)[::-1]
