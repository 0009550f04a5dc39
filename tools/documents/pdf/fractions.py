"""Writing a fraction that is set over and under a bar on one line, as "(a/b)"."""

from ..marks import bracket_operand
from .geometry import Box, bounding_box
from .phrases import join_words
from .words import Word, make_word

MAX_BAR_EMS = 18
MAX_DISTANCE_FROM_BAR_EMS = 1.5
MIN_NUMERATOR_LIFT_EMS = 0.19  # an underline is closer to its text
MAX_BAR_OVERHANG_EMS = 0.3
MAX_OFF_CENTER = 1


def join_fractions(words: list[Word], rules: list[Box]) -> list[Word]:
    """Replace the words of each fraction by one word. `words` are in the order of drawing.

    A figure over a rule over a total looks much the same. But a denominator is drawn straight after its
    numerator, both are centred on the bar, and the bar is no longer than they are.
    """
    words = list(words)
    index = len(words) - 1
    while rules and index > 0:
        above, below = words[index - 1], words[index]
        size = max(above.font.size, below.font.size)  # the numerator may end in a small exponent
        if 0 < below.baseline - above.baseline < size * MAX_DISTANCE_FROM_BAR_EMS * 2:
            for bar in rules:
                if above.baseline < bar.bottom and bar.top < below.baseline and is_near(above, bar, size):
                    index = join_fraction(words, index, bar, size)
                    break
        index -= 1
    return words


def join_fraction(words: list[Word], middle: int, bar: Box, size: float) -> int:
    """Join the fraction whose denominator begins at `middle`, if there is one. Return where it begins."""
    start = end = middle
    while start > 0 and is_near(words[start - 1], bar, size) and words[start - 1].baseline < bar.center_y:
        start -= 1
    while end < len(words) and is_near(words[end], bar, size) and words[end].baseline > bar.center_y:
        end += 1
    numerator, denominator = words[start:middle], words[middle:end]
    if not numerator or not denominator or not fits_bar(numerator, denominator, bar):
        return middle
    if start > 0 and words[start - 1].baseline == numerator[0].baseline:  # the last cell of a row
        return middle
    above, below = bracket_operand(join_words(numerator)), bracket_operand(join_words(denominator))
    font = denominator[0].font
    words[start:end] = [make_word(f"({above}/{below})", bar, bar.center_y + font.size / 4, font)]
    return start


def is_near(word: Word, bar: Box, size: float) -> bool:
    is_within = bar.left - 1 < word.left and word.right < bar.right + 2
    return is_within and abs(word.baseline - bar.center_y) < size * MAX_DISTANCE_FROM_BAR_EMS


def fits_bar(numerator: list[Word], denominator: list[Word], bar: Box) -> bool:
    size = numerator[0].font.size
    halves = [bounding_box(numerator), bounding_box(denominator)]
    is_centered = all(abs(half.center_x - bar.center_x) < MAX_OFF_CENTER for half in halves)
    overhang = (bar.width - max(half.width for half in halves)) / 2
    is_lifted = bar.center_y - numerator[0].baseline > size * MIN_NUMERATOR_LIFT_EMS
    # A heading that is stacked over a rule has whole words in both halves.
    is_heading = all(
        any(word.text.istitle() and len(word.text) > 3 for word in half) for half in (numerator, denominator)
    )
    is_short = bar.width < size * MAX_BAR_EMS
    return (
        is_centered and is_lifted and is_short and not is_heading and overhang < size * MAX_BAR_OVERHANG_EMS
    )
