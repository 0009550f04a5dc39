"""Reading the simple roots and fractions of a page, and marking the formulas that have more levels."""

import math
import re
from functools import partial
from itertools import pairwise

from .characters import TextLayer
from .fractions import join_fractions
from .geometry import Box, bounding_box
from .phrases import SMALLER_SIZE_RATIO
from .roots import join_roots
from .words import Word

OPERATOR_PATTERN = re.compile(r"[=≈≤≥≠+−±×÷]")
TAKES_LIMITS_PATTERN = re.compile(r"[∑∏∫∬∭∮⋃⋂]|\blim$")
BRACKET_PIECE_PATTERN = re.compile("[\u239b-\u23b3]")  # of the tall brackets round a matrix or cases
TEX_LARGE_SIGNS_FONT_PATTERN = re.compile(r"CMEX|MathExtension")
BRACKETS = "()[]{}|"
MIN_TALL_BRACKET_EMS = 2
MAX_LEVEL_DISTANCE_EMS = 1.3
MAX_FRACTION_REACH_EMS = 2
MAX_OPERATOR_DISTANCE_EMS = 2
MAX_BAR_OVERHANG_EMS = 0.8
MIN_SCRIPT_SHIFT_EMS = 0.12


def read_formulas(layer: TextLayer, words: list[Word], rules: list[Box]) -> list[Word]:
    """The words with each simple root and fraction as one, and with each other formula marked."""
    rooted_words, doubts = join_roots(layer, words, rules)
    joined_words = join_fractions(rooted_words, rules)
    fractions = set(joined_words) - set(rooted_words)
    roots_and_fractions = set(joined_words) - set(words)
    words = joined_words

    doubts += [word for word in words if word in fractions and not is_whole_fraction(word, words, rules)]
    operators = [word for word in words if OPERATOR_PATTERN.search(word.text)]
    for rule in rules:
        is_read = any(word.holds_center_of(rule) for word in roots_and_fractions)
        if not is_read and is_formula_bar(rule, operators, words):
            doubts.append(rule)
    doubts += [word for word in words if is_large_sign(word)]
    for word, following in pairwise(words):
        for sign, other in ((word, following), (following, word)):
            if has_limit(sign, other) or has_tall_bracket(layer, sign, other):
                doubts.append(bounding_box([sign, other]))
    for base, script, following in zip(words, words[1:], words[2:], strict=False):
        if is_script(script, base) and is_script(following, script):
            doubts.append(bounding_box([base, following]))
    mark_formulas(doubts, words)
    return words


def is_whole_fraction(fraction: Word, words: list[Word], rules: list[Box]) -> bool:
    """Whether nothing was left over or under a fraction, and it is neither nested nor an exponent."""
    size = fraction.font.size
    reach = size * MAX_FRACTION_REACH_EMS
    bars = [
        rule
        for rule in rules
        if abs(rule.center_y - fraction.center_y) < reach
        and rule.overlap_x(fraction) > 0
        and rule.width < fraction.width + reach
    ]
    root_count = len(re.findall("[√∛∜]", fraction.text))  # each has a bar of its own
    if len(bars) > 1 + root_count:
        return False
    for other in words:
        if other is fraction or abs(other.baseline - fraction.baseline) > reach:
            continue
        # Text of the same size over or under it is more likely the next line of prose.
        is_left_over = other.overlap_x(fraction) > -size / 3 and is_smaller(other, fraction)
        if is_left_over or is_script(fraction, other):
            return False
    return True


def is_smaller(word: Word, other: Word) -> bool:
    return word.font.size < other.font.size * SMALLER_SIZE_RATIO


def is_script(word: Word, base: Word) -> bool:
    """Whether a word is the exponent or the subscript of another."""
    if not is_smaller(word, base):
        return False
    size = base.font.size
    is_shifted = size * MIN_SCRIPT_SHIFT_EMS < abs(word.baseline - base.baseline) < size
    return is_shifted and abs(word.left - base.right) < size / 3


def is_formula_bar(rule: Box, operators: list[Word], words: list[Word]) -> bool:
    """Whether a rule stands beside an operator, has text under it, and is only as long as its text."""
    if not any(is_beside(rule, word) for word in operators):
        return False
    near = [
        word
        for word in words
        if rule.left - 1 < word.left
        and word.right < rule.right + 2
        and abs(word.baseline - rule.center_y) < word.font.size * MAX_LEVEL_DISTANCE_EMS
    ]
    under = [word for word in near if word.center_y - rule.center_y > word.font.size / 4]
    if not under:
        return False
    overhang = (rule.width - bounding_box(near).width) / 2
    return overhang < under[0].font.size * MAX_BAR_OVERHANG_EMS


def is_beside(rule: Box, operator: Word) -> bool:
    size = operator.font.size
    is_level = operator.top - size / 2 < rule.center_y < operator.baseline
    return is_level and -1 < -rule.overlap_x(operator) < size * MAX_OPERATOR_DISTANCE_EMS


def is_large_sign(word: Word) -> bool:
    return bool(
        BRACKET_PIECE_PATTERN.search(word.text) or TEX_LARGE_SIGNS_FONT_PATTERN.search(word.font.name)
    )


def has_limit(sign: Word, other: Word) -> bool:
    """Whether a sign such as ∑ has smaller text over it, under it or at its corner."""
    if not TAKES_LIMITS_PATTERN.search(sign.text):
        return False
    size = sign.font.size
    shift = abs(other.baseline - sign.baseline)
    is_near = sign.overlap_x(other) > -size / 2 and size * MIN_SCRIPT_SHIFT_EMS < shift < size * 2
    return is_near and is_smaller(other, sign)


def has_tall_bracket(layer: TextLayer, word: Word, neighbour: Word) -> bool:
    """Whether a word begins or ends with a bracket that is stretched over several levels of text."""
    for text, index in ((word.text[0], word.start), (word.text[-1], word.end - 1)):
        if text in BRACKETS and word.start >= 0 and not word.font.is_turned:
            ink = layer.ink(index)
            is_tall = ink.height > neighbour.font.size * MIN_TALL_BRACKET_EMS
            is_at_level = ink.top < neighbour.center_y < ink.bottom
            if is_tall and is_at_level and ink.overlap_x(neighbour) > -neighbour.font.size / 2:
                return True
    return False


def mark_formulas(doubts: list[Box], words: list[Word]) -> None:
    """Mark the word that is nearest to each doubt, unless one beside it is marked already."""
    marked: list[Word] = []
    for doubt in doubts:
        word = min(words, key=partial(distance_between, doubt))
        if all(distance_between(word, other) > min(word.font.size, other.font.size) for other in marked):
            word.is_doubtful_formula = True
            marked.append(word)


def distance_between(first: Box, second: Box) -> float:
    return math.hypot(max(-first.overlap_x(second), 0), first.center_y - second.center_y)
