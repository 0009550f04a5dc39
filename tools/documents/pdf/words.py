"""Characters become words. A word has one baseline and no gap in it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import median
from unicodedata import combining

from ..marks import TextStyle
from .characters import Character, Font, TextLayer
from .geometry import Box, bounding_box
from .right_to_left import has_right_to_left
from .symbols import clean_text, compose

ASCENT_EMS = 0.75
DESCENT_EMS = 0.2
MAX_LETTER_GAP_EMS = 0.45  # headings are often set with spaced letters
MAX_RTL_LETTER_GAP_EMS = 0.2
MAX_LETTER_WIDTH_EMS = 0.7  # on average over a word
MAX_BASELINE_SHIFT = 0.6
MAX_DETACHED_SHARE = 0.6  # TeX and some other programs draw no spaces at all
MIN_DETACHED_SPACES = 1.35
MAX_STRIKE_OVERHANG_EMS = 1.0
DOT_LEADER_PATTERN = re.compile(r"(?:[.·…] ?){5,}(?<! )")  # as in "Revenue ........ 1,200"
# Characters between spaces. A blank to fill in is a word of its own, and a line's last hyphen ends a word.
UNSPACED_PATTERN = re.compile(r"_{3,}|(?:[^\s\xad_]+|_{1,2}(?!_))+\xad?|\xad")
PLAIN_WORD_PATTERN = re.compile(r"[A-Za-z]{2,}[,.;:]?")
LAM_ALEF_PATTERN = re.compile("ل([اأإآ])")


@dataclass(slots=True, eq=False)
class Word(Box):
    text: str  # in visual order
    baseline: float
    font: Font
    start: int = -1  # the range of its characters in the text layer, if it comes from there
    end: int = -1
    style: TextStyle = ""
    is_detached: bool = False  # see `mark_detached_words`
    is_doubtful_formula: bool = False  # it is in a formula that was not read with confidence
    is_field: bool = False  # the value of a form field
    is_mirrored: bool = False  # see `Orientation`


def make_word(text: str, box: Box, baseline: float, font: Font) -> Word:
    """Fonts claim very different heights, so a word's top and bottom are set from its size."""
    if font.is_turned:
        return Word(box.left, box.top, box.right, box.bottom, text, box.bottom, font)
    top, bottom = baseline - font.size * ASCENT_EMS, baseline + font.size * DESCENT_EMS
    return Word(box.left, top, box.right, bottom, text, baseline, font)


def read_words(layer: TextLayer) -> list[Word]:
    """The page's words, in the order of drawing."""
    text = DOT_LEADER_PATTERN.sub(lambda leader: " " * len(leader[0]), layer.text)
    words: list[Word] = []
    for match in UNSPACED_PATTERN.finditer(text):
        word = read_plain_word(layer, *match.span())
        if word:
            words.append(word)
        else:
            pieces = split_characters(layer, compose_overprinted(layer.characters(*match.span())))
            words += [word_from_characters(layer, piece) for piece in pieces]
    mark_detached_words(layer, words)
    return [word for word in words if word.text]


def mark_detached_words(layer: TextLayer, words: list[Word]) -> None:
    """On a page that draws its spaces, mark each word that has none before it.

    Such a word begins a cell, even if it is only a little further from the cell before it than a space would
    put it. A gap of a space's own width shows nothing, because PDFium drops some spaces that are drawn.
    """
    drawn_gaps: list[float] = []
    inferred_gaps: dict[Word, float] = {}
    for previous, word in pairwise(words):
        if layer.text[word.start - 1] == " ":
            gap = -word.overlap_x(previous) / word.font.size
            if layer.is_inferred(word.start - 1):
                inferred_gaps[word] = gap
            else:
                drawn_gaps.append(gap)
    if len(inferred_gaps) < (len(inferred_gaps) + len(drawn_gaps)) * MAX_DETACHED_SHARE:
        space = median(drawn_gaps)
        for word, gap in inferred_gaps.items():
            word.is_detached = gap > space * MIN_DETACHED_SPACES


def read_plain_word(layer: TextLayer, start: int, end: int) -> Word | None:
    """Measure an ordinary word by its two ends, which halves the time that a page of prose takes."""
    if not PLAIN_WORD_PATTERN.fullmatch(layer.text, start, end):
        return None
    box, last = layer.box(start), layer.box(end - 1)
    font = layer.font(start)
    is_level = abs(box.bottom - last.bottom) < MAX_BASELINE_SHIFT and not font.is_turned
    is_compact = 0 < last.right - box.left < (end - start) * font.size * MAX_LETTER_WIDTH_EMS
    if not is_level or not is_compact or layer.orientation.is_mirrored:
        return None
    box.right = last.right
    word = make_word(clean_text(layer.text[start:end], font.name), box, layer.baseline(start), font)
    word.start, word.end = start, end
    return word


def compose_overprinted(characters: list[Character]) -> list[Character]:
    """Make one character of two that are printed on each other, such as a stroke and "="."""
    composed = characters[:1]
    for character in characters[1:]:
        previous = composed[-1]
        sign = compose(previous.text, character.text) if is_overprinted(previous, character) else None
        if sign is None:
            composed.append(character)
            continue
        base = character if character.width >= previous.width else previous
        left, right = min(previous.left, character.left), max(previous.right, character.right)
        composed[-1] = Character(left, base.top, right, base.bottom, sign, base.index)
    return composed


def is_overprinted(first: Box, second: Box) -> bool:
    if second.left >= first.right and second.left > first.left:
        return False
    return first.overlap_x(second) >= min(first.width, second.width) / 2


def split_characters(layer: TextLayer, characters: list[Character]) -> Iterator[list[Character]]:
    """Split at each wide gap and each change of baseline. PDFium puts no space at many of these."""
    piece = characters[:1]
    font = layer.font(piece[0].index)
    # PDFium may move the spaces of right-to-left text, so there a gap is all that shows one.
    is_right_to_left = has_right_to_left(layer.text[piece[0].index : characters[-1].index + 1])
    max_gap_ems = MAX_RTL_LETTER_GAP_EMS if is_right_to_left else MAX_LETTER_GAP_EMS
    for character in characters[1:]:
        previous = piece[-1]
        gap = max(character.left - previous.right, previous.left - character.right)
        has_moved = character.bottom != previous.bottom and not font.is_turned
        if has_moved and not combining(character.text[0]) and not combining(previous.text[0]):
            shift = abs(layer.baseline(character.index) - layer.baseline(previous.index))
        else:
            shift = 0
        begins_figure = character.text == "$" and previous.text in "0123456789)%"
        if gap > font.size * max_gap_ems or shift > MAX_BASELINE_SHIFT or begins_figure:
            yield piece
            piece = []
            font = layer.font(character.index)
        piece.append(character)
    yield piece


def word_from_characters(layer: TextLayer, characters: list[Character]) -> Word:
    font = layer.font(characters[0].index)
    text = "".join([character.text for character in characters])
    # Among right-to-left words, PDFium may reorder even a word that is only signs, such as "₪).".
    if has_right_to_left(text) or (layer.has_right_to_left and not font.is_turned):
        text = visual_text(characters, layer.orientation.is_mirrored)
    baseline = layer.baseline(characters[0].index)
    word = make_word(clean_text(text, font.name), bounding_box(characters), baseline, font)
    word.start, word.end = characters[0].index, characters[-1].index + 1
    word.is_mirrored = layer.orientation.is_mirrored
    return word


def visual_text(characters: list[Character], is_mirrored: bool) -> str:
    """The characters from left to right. PDFium's own order for Arabic and Hebrew cannot be relied on."""
    letters = [character for character in characters if not combining(character.text[0])] or characters
    vowel_marks = [character for character in characters if character not in letters]
    glyphs = []
    for _, group in groupby(letters, key=lambda letter: (letter.left, letter.right)):
        first, *others = group  # the letters of a ligature share one box
        ligature = first.text + "".join(letter.text for letter in others)
        text = LAM_ALEF_PATTERN.sub(r"\1ل", ligature)
        glyphs.append(Character(first.left, first.top, first.right, first.bottom, text, first.index))
    for mark in vowel_marks:
        base = min(glyphs, key=lambda glyph: abs(glyph.center_x - mark.center_x))
        base.text = mark.text + base.text
    glyphs.sort(key=lambda glyph: glyph.center_x, reverse=is_mirrored)
    return "".join(glyph.text for glyph in glyphs)


def mark_struck_words(layer: TextLayer, words: list[Word], lines: list[Box]) -> list[Word]:
    """Mark the characters that a horizontal line runs through, splitting a word where the line ends."""
    strikes: dict[Word, list[Box]] = {}
    for line, crossed in words_crossed(words, lines):
        # A strike begins and ends with its text, and the grid of a chart does not.
        overhang = max(
            min(word.left for word in crossed) - line.left, line.right - max(word.right for word in crossed)
        )
        if overhang < crossed[0].font.size * MAX_STRIKE_OVERHANG_EMS:
            for word in crossed:
                strikes.setdefault(word, []).append(line)
    marked = []
    for word in words:
        marked += split_struck_word(layer, word, strikes[word]) if word in strikes else [word]
    return marked


def words_crossed(words: list[Word], lines: list[Box]) -> Iterator[tuple[Box, list[Word]]]:
    """Each line that runs through the middle of some words, with those words."""
    by_extent: dict[tuple[float, float], list[Word]] = {}
    for word in words:
        if not word.font.is_turned:
            by_extent.setdefault((word.top, word.bottom), []).append(word)
    for (top, bottom), level_words in by_extent.items():
        margin = (bottom - top) * 0.3
        for line in lines:
            if top + margin < line.top + (line.bottom - line.top) / 2 < bottom - margin * 1.25:
                crossed = [word for word in level_words if word.overlap_x(line) > 1]
                if crossed:
                    yield line, crossed


def split_struck_word(layer: TextLayer, word: Word, strikes: list[Box]) -> list[Word]:
    def is_struck(character: Character) -> bool:
        return any(strike.left < character.center_x < strike.right for strike in strikes)

    pieces = []
    for struck, characters in groupby(layer.characters(word.start, word.end), key=is_struck):
        piece = word_from_characters(layer, list(characters))
        piece.style = "struck out" if struck else ""
        pieces.append(piece)
    return pieces
