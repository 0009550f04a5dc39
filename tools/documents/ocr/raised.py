"""Finding raised characters. The model often reads them as ordinary ones, so that $250¹ becomes $2501."""

import re
from unicodedata import normalize

from ..pdf.geometry import Box, bounding_box
from .engine import Pixels, ReadCharacter, spell
from .ink import InkLine, darkness_in

RAISED_TEXT_PATTERN = re.compile(r"[(\d)]+|\(?[a-z]\)?|(?:\([a-z]\))+")
WORD_GOES_ON_PATTERN = re.compile(r"[a-z]|[.,]?\d")
MAX_DARKNESS_BELOW = 0.3  # as a share of the darkness of the mark
# These are in heights of a capital.
MIN_LIFT = 0.18  # of a raised mark's bottom above the baseline
MAX_LIFT = 0.85  # a higher mark belongs to the line above
MIN_TOP = 0.9
MIN_HEIGHT = 0.36
MAX_GAP = 0.35  # between the raised marks of one group
MAX_PLACE_ERROR = 0.12  # in where the model says that a character is


def take_raised(characters: list[ReadCharacter], line: InkLine, picture: Pixels) -> set[ReadCharacter]:
    """The raised characters. Their marks are noted in `line`, so that they do not shift its baseline.

    A group of marks that does not match what was read is left alone, and makes its figure doubtful.
    """
    if not line.marks or not characters:
        return set()
    raised: set[ReadCharacter] = set()
    slack = line.ascent * MAX_PLACE_ERROR
    for group in group_marks(raised_marks(characters, line, picture), line.ascent):
        place = bounding_box(group)
        within = [each for each in characters if place.left - slack < each.x < place.right + slack]
        while within and within[0].text in ".,":  # a mark that follows a full stop may overhang it
            del within[0]
        texts = [normalize("NFKC", each.text) for each in within if each.text != ","]
        is_read = len(texts) == len(group) and RAISED_TEXT_PATTERN.fullmatch("".join(texts))
        if is_read and is_at_edge_of_word(within, characters):
            raised.update(within)
            line.raised_marks += group
    return raised


def is_at_edge_of_word(group: list[ReadCharacter], characters: list[ReadCharacter]) -> bool:
    """A high mark anywhere else is more likely a badly printed letter or digit."""
    start, end = characters.index(group[0]), characters.index(group[-1]) + 1
    if start == 0 or group[0].follows_space:
        return not group[0].text.isalpha()
    return not WORD_GOES_ON_PATTERN.match(spell(characters[end : end + 2]))


def raised_marks(characters: list[ReadCharacter], line: InkLine, picture: Pixels) -> list[Box]:
    """The marks that stand clear of the baseline, from left to right."""
    baseline, ascent = line.baseline, line.ascent
    # In a cell such as "5¹", so many of the marks are raised that the baseline was measured on them.
    first = min(line.tall_marks, key=lambda mark: abs(mark.center_x - first_digit_x(characters)))
    if first.bottom - baseline > first.height * MIN_LIFT and first.top > baseline - ascent * 0.9:
        baseline, ascent = first.bottom, first.height
    high = [
        mark
        for mark in line.marks
        if ascent * MIN_LIFT < baseline - mark.bottom < ascent * MAX_LIFT
        and mark.top < baseline - ascent * MIN_TOP
        and mark.height > ascent * MIN_HEIGHT
    ]
    clear = [mark for mark in high if has_paper_below(mark, baseline, picture)]
    return sorted(clear, key=lambda mark: mark.left)


def has_paper_below(mark: Box, baseline: float, picture: Pixels) -> bool:
    """The upper half of a badly printed letter has its faint lower half under it."""
    inset = mark.width // 4
    darkness = darkness_in(picture, Box(mark.left + inset, mark.top, mark.right - inset, baseline))
    gap_start = int(mark.height + (baseline - mark.bottom) / 3)
    return bool(darkness[gap_start:].max(initial=0) < darkness.max() * MAX_DARKNESS_BELOW)


def first_digit_x(characters: list[ReadCharacter]) -> float:
    return next((each.x for each in characters if each.text.isdecimal()), characters[0].x)


def group_marks(marks: list[Box], ascent: float) -> list[list[Box]]:
    groups: list[list[Box]] = []
    for mark in marks:
        if groups and mark.left - groups[-1][-1].right < ascent * MAX_GAP:
            groups[-1].append(mark)
        else:
            groups.append([mark])
    return groups
