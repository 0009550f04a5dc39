"""Words become phrases. A phrase is a line of one column of prose, or of one table cell."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from ..marks import FORMULA_MARK, StyledRun, TextStyle, join_runs
from .figures import CLOSING_SIGNS, CURRENCY_PATTERN, FOOTNOTE_MARK, is_figure
from .geometry import Box, bounding_box
from .right_to_left import has_right_to_left, is_right_to_left_line, to_logical_order
from .words import Word

MAX_WORD_GAP_EMS = 0.8
MAX_GAP_IN_FIGURE_EMS = 0.45  # as in "1 250 000"
MIN_SPACE_EMS = 0.15
MIN_CELL_GAP_EMS = 0.24
MAX_CHARS_BETWEEN_WORDS = 4
MAX_SCRIPT_SHIFT_EMS = 0.6
MAX_SCRIPT_SIZE_RATIO = 2.2
SMALLER_SIZE_RATIO = 0.92
BAND_HEIGHT = 12
FIGURE_ENDINGS = "0123456789%)—–-"
MARK_AFTER_FIGURE_PATTERN = re.compile(rf"(?<=[\d%)—–]){FOOTNOTE_MARK}$")
POWER_PATTERN = re.compile(r"\d{1,2}[⁰¹²³⁴⁵⁶⁷⁸⁹]+")  # such as "10³"
DECIMAL_PATTERN = re.compile(r"[(\-−$€£]*[\d.,]+[.,]\d\d\)?")
# The spaces that accounts leave in a figure: "$ 28,021", "( 72 )" and "20 %".
SPACE_IN_FIGURE_PATTERN = re.compile(r"(?<=[($€£¥₹]) (?=[\d(.\-–—−])|(?<=[\d)—–-]) (?=[%)])")


@dataclass(slots=True, eq=False)
class Phrase(Box):
    words: list[Word]
    text: str
    baseline: float
    size: float
    is_bold: bool


def make_phrase(words: list[Word]) -> Phrase:
    box = bounding_box(words)
    main = max(words, key=lambda word: word.font.size)
    text = tidy_figure(join_words(words))
    if any(word.is_doubtful_formula for word in words):
        text += " " + FORMULA_MARK
    is_bold = words[0].font.is_bold and words[len(words) // 2].font.is_bold
    return Phrase(
        box.left, box.top, box.right, box.bottom, words, text, main.baseline, main.font.size, is_bold
    )


def tidy_figure(text: str) -> str:
    """If the text is one figure, attach its signs to it and part its footnote mark from it."""
    if text.startswith(")") and text.endswith("("):  # as a right-to-left table may store "(300)"
        text = f"({text[1:-1]})"
    figure = SPACE_IN_FIGURE_PATTERN.sub("", text)
    if not is_figure(figure):
        return text
    return figure if POWER_PATTERN.fullmatch(figure) else MARK_AFTER_FIGURE_PATTERN.sub(r" \g<0>", figure)


def find_phrases(words: list[Word], vertical_rules: list[Box]) -> list[Phrase]:
    phrases = []
    for chain in chain_words([word for word in words if not word.font.is_turned]):
        box = bounding_box(chain) if vertical_rules else chain[0]
        rules = [
            rule
            for rule in vertical_rules
            if box.left < rule.left < box.right and rule.top < box.center_y < rule.bottom
        ]
        start = 0
        for index in range(1, len(chain)):
            if begins_cell(chain, index, rules):
                phrases.append(make_phrase(chain[start:index]))
                start = index
        phrases.append(make_phrase(chain[start:]))
    return phrases


@dataclass(slots=True)
class Chain:
    """Words that follow one another closely, while they are being collected."""

    words: list[Word]
    main: Word  # the last word that is neither raised nor lowered
    right: float


def chain_words(words: list[Word]) -> list[list[Word]]:
    """Go across the page, and add each word to the chain that ends just before it at its height."""
    chains: list[Chain] = []
    bands: dict[int, list[Chain]] = defaultdict(list)  # so that only chains at about one height are tried
    for word in sorted(words, key=lambda word: word.left):
        band = int(word.baseline // BAND_HEIGHT)
        chain = nearest_chain(word, bands[band])
        if chain is None:
            chain = Chain([], word, word.right)
            chains.append(chain)
            for nearby in (band - 1, band, band + 1):
                bands[nearby].append(chain)
        chain.words.append(word)
        if word.right > chain.right:
            chain.right = word.right
        if word.font.size > chain.main.font.size * SMALLER_SIZE_RATIO:
            chain.main = word
    return [chain.words for chain in chains]


def nearest_chain(word: Word, chains: list[Chain]) -> Chain | None:
    nearest = None
    least_shift = word.font.size * MAX_SCRIPT_SIZE_RATIO * MAX_SCRIPT_SHIFT_EMS
    for chain in chains:
        shift = abs(word.baseline - chain.main.baseline)
        if shift >= least_shift:
            continue
        smaller, larger = sorted((word.font.size, chain.main.font.size))
        gap = word.left - chain.right
        if shift > larger * MAX_SCRIPT_SHIFT_EMS or not -larger < gap < larger * MAX_WORD_GAP_EMS:
            continue
        # Text of one size on another baseline is another cell, unless it touches.
        is_other_cell = (
            shift > larger / 4 and smaller > larger * SMALLER_SIZE_RATIO and gap > larger * MIN_CELL_GAP_EMS
        )
        if not is_other_cell:
            nearest, least_shift = chain, shift
    return nearest


def begins_cell(words: list[Word], index: int, vertical_rules: list[Box]) -> bool:
    """Whether a word that is close to the one before it belongs to another cell all the same."""
    previous, word = words[index - 1], words[index]
    if previous.is_field or word.is_field:
        return True
    for rule in vertical_rules:
        if previous.right - 1 < rule.center_x < word.left + 1:
            return True
    # PDFium reorders the words of a right-to-left line, so there the order of drawing shows nothing.
    if is_drawn_apart(previous, word) and not any(has_right_to_left(other.text) for other in words):
        return True
    if word.text == "$" and index == len(words) - 1:  # it stands at the far left of the next figure's column
        return True
    if previous.text[-1] not in FIGURE_ENDINGS or word.font.size < previous.font.size * SMALLER_SIZE_RATIO:
        return False
    if not is_figure(previous.text) and previous.text not in CLOSING_SIGNS:
        return False
    if not is_figure(word.text) and not CURRENCY_PATTERN.fullmatch(word.text):
        return False
    gap = (word.left - previous.right) / word.font.size
    if gap > MAX_GAP_IN_FIGURE_EMS:
        return True
    is_in_sentence = any(later.text[0].isalpha() for later in words[index:])
    # A space may stand within a figure, but not after its decimals or before its dollar sign.
    are_decimals = DECIMAL_PATTERN.fullmatch(previous.text) and DECIMAL_PATTERN.fullmatch(word.text)
    return not is_in_sentence and (bool(are_decimals) or word.text.startswith("$"))


def is_drawn_apart(previous: Word, word: Word) -> bool:
    """Whether the file shows that the gap between two words is not a space within one text."""
    if word.left - previous.right < word.font.size * MIN_CELL_GAP_EMS or min(previous.start, word.start) < 0:
        return False
    if word.is_mirrored:
        previous, word = word, previous
    is_drawn_next = 0 <= word.start - previous.end <= MAX_CHARS_BETWEEN_WORDS
    return not is_drawn_next or (word.is_detached and previous.text != "(")


def find_turned_phrases(words: list[Word]) -> list[Phrase]:
    """Phrases of the text that runs in another direction, such as upright column headings or a watermark."""
    groups: list[list[Word]] = []
    for word in words:
        if not word.font.is_turned:
            continue
        if groups and is_next_turned_word(groups[-1][-1], word):
            groups[-1].append(word)
        else:
            groups.append([word])
    return [make_phrase(group) for group in groups]


def is_next_turned_word(previous: Word, word: Word) -> bool:
    vertical_gap = max(word.top - previous.bottom, previous.top - word.bottom)
    return word.start - previous.end <= 2 and previous.overlap_x(word) > 1 and vertical_gap < word.font.size


def join_words(words: list[Word]) -> str:
    """The text of words that stand side by side, with raised, lowered and struck text marked."""
    if words[0].font.is_turned:
        return " ".join(word.text for word in words)
    is_mirrored = any(word.is_mirrored for word in words)
    if is_mirrored:
        words = [replace(word, left=-word.right, right=-word.left) for word in reversed(words)]
    texts = [words[0].text]
    texts += [
        " " + word.text if has_space(previous, word) else word.text for previous, word in pairwise(words)
    ]
    runs = list(zip(texts, word_styles(words), strict=True))
    visual = "".join(texts)
    if has_right_to_left(visual) and not words[0].is_field:
        runs = logical_runs(runs, is_right_to_left_line(visual, is_mirrored))
    elif not any(style for _, style in runs):
        return visual
    return join_runs(runs)


def has_space(previous: Word, word: Word) -> bool:
    gap = (word.left - previous.right) / word.font.size
    if word.is_mirrored or has_right_to_left(previous.text + word.text):
        return gap > MIN_SPACE_EMS
    if word.start == previous.end:  # the page's text has nothing between them
        return gap > MAX_GAP_IN_FIGURE_EMS
    if gap > MIN_SPACE_EMS or previous.start < 0 or word.start < 0:
        return True
    # Italic letters lean over the space between them.
    return word.baseline == previous.baseline and word.start == previous.end + 1


def word_styles(words: list[Word]) -> Iterator[TextStyle]:
    """The style of each word. It is raised or lowered if it is off the baseline of the text before it."""
    # A large sign, such as that of a sum, is off the baseline itself, so it is not taken for the main text.
    candidates = [word for word in words if word.text[0].isalnum() or len(word.text) > 1] or words
    largest = max(word.font.size for word in candidates)
    main = next(word for word in candidates if word.font.size > largest * SMALLER_SIZE_RATIO)
    for word in words:
        lift = (main.baseline - word.baseline) / main.font.size
        is_smaller = word.font.size < main.font.size * SMALLER_SIZE_RATIO
        if word.style or has_right_to_left(word.text):  # a vowel mark moves a letter's baseline
            yield word.style
        elif lift > (0.12 if is_smaller else 0.25):
            yield "raised"
        elif lift < (-0.07 if is_smaller else -0.25):
            yield "lowered"
        else:
            yield ""
            if not is_smaller and word in candidates:
                main = word  # the lines of a scan slope


def logical_runs(runs: list[StyledRun], is_right_to_left: bool) -> list[StyledRun]:
    """Put runs of text, and the text within each, from visual into logical order."""
    joined: list[StyledRun] = []
    for text, style in runs:
        if joined and joined[-1][1] == style:
            joined[-1] = (joined[-1][0] + text, style)
        else:
            joined.append((text, style))
    if is_right_to_left:
        joined.reverse()
    return [(to_logical_order(text, is_right_to_left), style) for text, style in joined]
