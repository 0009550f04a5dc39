"""Deciding which strokes strike text out. The model reads through them as if they were not there."""

from typing import NamedTuple

import numpy as np

from ..pdf.geometry import Box
from .engine import Pixels, ReadCharacter, is_ideograph
from .ink import InkLine, is_light_on_dark, read_characters
from .strokes import LinePicture

# Lengths and heights are in heights of a capital.
# The shorter a stroke is, the more easily letters imitate it, and so the clearer it must be.
LENGTHS = (1, 2, 3)
MIN_CLARITIES = (1.4, 1.25, 1.15)
MIN_CLARITY_FOR_DOUBT = 0.9
END_WEIGHT = 2  # how much ink just beyond the ends of a stroke counts against it
# A stroke this clear and long may end anywhere, as the one through the 60 of a tracked change "6090" does.
MIN_CLARITY_WITHIN_WORD = 1.58
MIN_LENGTH_WITHIN_WORD = 1.3
MAX_HEIGHT_OF_LOW_BAR = 0.36
MIN_HEIGHT_OF_HIGH_BAR = 0.55
MIN_ASCENT_PIXELS = 5
MIN_CONFIDENCE = 0.6  # below this, what a stroke crosses is not one line of text


class Strike(NamedTuple):
    box: Box
    is_clear: bool  # if not, the text is not marked as struck out, but its figures are doubtful

    def covers(self, character: ReadCharacter, margin: float = 0) -> bool:
        return self.box.left - margin < character.x < self.box.right + margin


def take_strikes(line: InkLine, picture: Pixels, ink: Pixels) -> list[Strike]:
    """A line's strikes. They are erased from `ink` between the letters, so that none is taken for a rule."""
    if not line.marks or line.is_dash or line.ascent < MIN_ASCENT_PIXELS or is_light_on_dark(line, picture):
        return []
    line_picture = LinePicture(line, picture)
    strikes, clear_strokes = [], []
    characters: list[ReadCharacter] = []
    for stroke in line_picture.crossing_strokes():
        box = line_picture.place(stroke)
        clarity = line_picture.clarity(stroke)
        if clarity < MIN_CLARITY_FOR_DOUBT:
            continue
        characters = characters or read_characters(line, picture)
        covered = [each for each in characters if box.left < each.x < box.right and each.text.isalnum()]
        if not could_be_struck(covered, line_picture.height_of(stroke)):
            continue
        length = box.width / line.ascent
        crosses_space = length > LENGTHS[-1] and any(each.follows_space for each in covered[1:])
        is_clear = crosses_space or (clarity > MIN_CLARITY_WITHIN_WORD and length > MIN_LENGTH_WITHIN_WORD)
        if not is_clear:
            clarity -= line_picture.darkness_at_ends(stroke) * END_WEIGHT
            if clarity < MIN_CLARITY_FOR_DOUBT or not is_whole_word(covered, characters):
                continue
            is_clear = bool(clarity > np.interp(length, LENGTHS, MIN_CLARITIES))
        strikes.append(Strike(box, is_clear))
        if is_clear:
            clear_strokes.append(stroke)
    if clear_strokes:
        line_picture.erase_between_letters(clear_strokes, ink)
    return strikes


def could_be_struck(covered: list[ReadCharacter], height: float) -> bool:
    """In bold print, the bars of characters such as "44" or "ff" run together into a clear stroke."""
    if not covered or np.median([each.confidence for each in covered]) < MIN_CONFIDENCE:
        return False
    if len(covered) == 1 and not covered[0].text.isdigit():
        return False
    return not all(has_bar(each.text, height) for each in covered)


def has_bar(character: str, height: float) -> bool:
    """Whether a character has a level stroke of its own at this height."""
    if is_ideograph(character):
        return True
    if height > MIN_HEIGHT_OF_HIGH_BAR:
        return character.islower()
    return character in "eEFH" or (height < MAX_HEIGHT_OF_LOW_BAR and character in "4A")


def is_whole_word(covered: list[ReadCharacter], characters: list[ReadCharacter]) -> bool:
    """Whether no other letter or digit stands between the covered ones and the spaces around them."""
    start, end = characters.index(covered[0]), characters.index(covered[-1]) + 1
    while start > 0 and not characters[start].follows_space:
        start -= 1
    while end < len(characters) and not characters[end].follows_space:
        end += 1
    return sum(each.text.isalnum() for each in characters[start:end]) == len(covered)
