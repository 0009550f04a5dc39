"""Deciding which strokes strike text out. The model reads through them as if they were not there."""

import re
from typing import NamedTuple

import numpy as np

from ..pdf.geometry import Box
from .engine import Pixels, ReadCharacter, is_ideograph, spell
from .ink import InkLine, is_light_on_dark, read_characters
from .strokes import MIN_LENGTH, LinePicture

# Lengths and heights are in heights of a capital.
# The shorter a stroke is, the more easily letters imitate it, and so the clearer it must be.
LENGTHS = (1, 2, 3, 4)
MIN_CLARITIES = (1.4, 1.25, 1.15, 1.05)
MIN_CLARITY_FOR_DOUBT = 0.9
END_WEIGHT = 2  # how much ink just beyond the ends of a stroke counts against it
# A stroke this clear and long may end anywhere, as the one through the 60 of a tracked change "6090" does.
MIN_CLARITY_WITHIN_WORD = 1.58
MIN_LENGTH_WITHIN_WORD = 1.3
MIN_LENGTH_OVER_SPACE = 3
USUAL_HEIGHT_OF_LOW_BAR = 0.3
MAX_HEIGHT_OF_LOW_BAR = 0.36
MIN_HEIGHT_OF_HIGH_BAR = 0.55
GOES_ON_PATTERN = re.compile(r"\d[.,]?\d|[^\W\d]{2}")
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
    strokes = line_picture.crossing_strokes()
    candidates = [stroke for stroke in strokes if line_picture.clarity(stroke) > MIN_CLARITY_FOR_DOUBT]
    if not candidates:
        return []
    characters = read_characters(line, picture)
    strikes, clear_strokes = [], []
    for stroke in candidates:
        strike = judge_stroke(stroke, strokes, line_picture, characters)
        if strike:
            strikes.append(strike)
            if strike.is_clear:
                clear_strokes.append(stroke)
    if clear_strokes:
        line_picture.erase_between_letters(clear_strokes, ink)
    return strikes


def judge_stroke(
    stroke: Pixels, strokes: list[Pixels], line: LinePicture, characters: list[ReadCharacter]
) -> Strike | None:
    box = line.place(stroke)
    covered = [each for each in characters if box.left < each.x < box.right and each.text.isalnum()]
    if not covered or np.median([each.confidence for each in covered]) < MIN_CONFIDENCE:
        return None
    length, height, clarity = line.length_of(stroke), line.height_of(stroke), line.clarity(stroke)
    if length > MIN_LENGTH_OVER_SPACE and any(each.follows_space for each in covered[1:]):
        return Strike(box, is_clear=True)  # letters do not run together across a space
    if len(covered) == 1 and not covered[0].text.isdigit():
        return None
    # In bold print, the bars of characters such as "44" or "ff" run together into a clear stroke.
    if all(has_bar(each.text, height) for each in covered):
        return (
            Strike(box, is_clear=False)
            if height > USUAL_HEIGHT_OF_LOW_BAR and is_whole_word(covered, characters)
            else None
        )
    if clarity > MIN_CLARITY_WITHIN_WORD and length > MIN_LENGTH_WITHIN_WORD:
        return Strike(box, is_clear=True)
    clarity -= line.darkness_at_ends(stroke) * END_WEIGHT
    if clarity < MIN_CLARITY_FOR_DOUBT or not is_whole_word(covered, characters):
        return None
    could_be_bar = length < MIN_LENGTH and not line.sticks_out(stroke, strokes)
    return Strike(
        box, is_clear=bool(clarity > np.interp(length, LENGTHS, MIN_CLARITIES)) and not could_be_bar
    )


def has_bar(character: str, height: float) -> bool:
    """Whether a character has a level stroke of its own at this height."""
    if is_ideograph(character):
        return True
    if height > MIN_HEIGHT_OF_HIGH_BAR:
        return character.islower()
    return character in "eEFH" or (height < MAX_HEIGHT_OF_LOW_BAR and character in "4A")


def is_whole_word(covered: list[ReadCharacter], characters: list[ReadCharacter]) -> bool:
    """Whether the word or the figure goes on at neither end. The model may drop a space beside a strike."""
    start, end = characters.index(covered[0]), characters.index(covered[-1]) + 1
    before = spell(characters[: start + 1])[-3:]
    after = spell(characters[end - 1 : end + 2]).lstrip()
    return not GOES_ON_PATTERN.match(before[::-1]) and not GOES_ON_PATTERN.match(after)
