"""Finding the figures that may have been misread, although the model was certain of each character."""

import re

from ..pdf.geometry import Box
from .ink import InkLine, is_flat
from .page import RecognisedWord

NUMBER_PATTERN = re.compile(r"\d[\d.,]*\d")
WELL_FORMED_PATTERN = re.compile(
    r"""
      \d+ (?: ,\d{2,3} )* ,\d{3} (?: \.\d+ )?     # 1,234.50 or 12,34,567
    | \d+ (?: \.\d{3} )* (?: ,\d+ )?              # 1.234,50
    | \d+ \. \d+                                  # 12.5
    | \d+ (?: \.\d{1,2} )+ (?: \.\d{4} )?         # a clause or a date: 2.1.3 or 31.12.2024
    """,
    re.VERBOSE,
)
LETTER_FOR_DIGIT_PATTERN = re.compile(r"\d[.,]?[OoIlSB][.,]?\d|\d[.,]?[OoIl]\b|\b[OoIlS][.,]?\d")
THOUSANDS_PATTERN = re.compile(r"(?<![\d.,])[1-9]\d{0,2}([.,])\d{3}(?!\d)")  # 1,234 or 1.234
# The signs that stand above the baseline, each with its number of marks.
HIGH_SIGN_MARKS = dict.fromkeys("%'’‘*°®=", 1) | dict.fromkeys('"“”™', 2)
MAX_DEGREE_ASPECT = 1.2
MIN_FIGURES_TO_JUDGE_PAGE = 8
MAX_DOUBTFUL_SHARE = 0.25


def has_digit(text: str) -> bool:
    return any(character.isdigit() for character in text)


def looks_misread(text: str, marks: list[Box], line: InkLine) -> bool:
    """Whether a figure is ill-formed, or disagrees with its ink."""
    if not has_digit(text):
        return False
    is_whole_line = len(line.marks) <= len(marks) + 1  # in a sentence, a bracket may close after other words
    if is_whole_line and text.count("(") != text.count(")"):
        return True
    if LETTER_FOR_DIGIT_PATTERN.search(text):
        return True
    if not all(WELL_FORMED_PATTERN.fullmatch(number) for number in NUMBER_PATTERN.findall(text)):
        return True
    return bool(marks) and disagrees_with_ink(text, marks, line)


def disagrees_with_ink(text: str, marks: list[Box], line: InkLine) -> bool:
    ascent, baseline = line.ascent, line.baseline
    marks = [mark for mark in marks if mark not in line.raised_marks] or marks
    # A raised mark that was not read as one may have become one more digit, so that $250¹ is $2501.
    raised = [mark for mark in marks if mark.bottom < baseline - ascent * 0.3 and mark.height > ascent * 0.4]
    if len(raised) > sum(HIGH_SIGN_MARKS.get(character, 0) for character in text):
        return True
    if "°" in text and any(mark.height > mark.width * MAX_DEGREE_ASPECT for mark in raised):  # 10⁹ as 10°
        return True
    first = marks[0]
    has_minus = is_flat(first) and first.height < ascent * 0.3 and first.bottom < baseline - ascent * 0.2
    if has_minus and text[0] not in "-–—−":
        return True
    points = [mark for mark in marks[1:-1] if mark.top > baseline - ascent * 0.35]
    return len(points) > sum(text.count(sign) for sign in ".,:;_ij")


def mark_doubts_from_page(words: list[RecognisedWord]) -> None:
    """Mark the figures that the rest of their page throws doubt on."""
    figures = [word for word in words if has_digit(word.text) and not word.is_struck]

    # A blurred comma looks like a point. A page that writes 1,234 is unlikely to write 1.234 too.
    by_separator: dict[str, list[RecognisedWord]] = {",": [], ".": []}
    for word in figures:
        if match := THOUSANDS_PATTERN.search(word.text):
            by_separator[match[1]].append(word)
    for word in min(by_separator["."], by_separator[","], key=len):
        word.is_doubtful = True

    # In a poor scan, some of the figures that seem clear are misread too.
    doubtful_count = sum(word.is_doubtful for word in figures)
    if len(figures) >= MIN_FIGURES_TO_JUDGE_PAGE and doubtful_count > len(figures) * MAX_DOUBTFUL_SHARE:
        for word in figures:
            word.is_doubtful = True
