"""Finding the tick boxes in a picture. The model drops many, and reads a ticked one as an empty one."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ..pdf.geometry import Box
from ..pdf.tick_boxes import TICKED, UNCLEAR, UNTICKED
from .box_shapes import (
    MAX_CIRCLE_ASPECT,
    MAX_SIDE,
    MIN_OUTLINE_DARKNESS,
    MIN_SIDE,
    OUTLINE_SHARE,
    Filling,
    circle_levels,
    crop,
    find_squares,
    has_dot,
    has_shape,
    judge_filling,
    square_levels,
    whole_mark,
)
from .engine import Pixels, ReadCharacter, is_ideograph, read_line
from .ink import InkLine, darkness_in, find_ink, find_patches, read_characters

# These are in heights of a capital.
MAX_LETTER_HEIGHT = 1.25
MIN_CLEARANCE = 0.3
MAX_SIZE_RATIO = 1.2  # between the boxes of one list
MIN_LONE_BOX_PIXELS = 16  # a smaller ticked box looks like a blurred letter
FAINT_INK_SHARE = 0.6  # of the usual threshold, since a box's outline is often thinner than the letters
MIN_ENTRY_CONFIDENCE = 0.4
MIN_LONE_LETTER_CONFIDENCE = 0.95
TICK_LETTERS = "xXvV"


@dataclass(eq=False)
class Outline:
    """A square or a circle that may be a tick box."""

    box: Box
    with_tick: Box  # a tick may reach out of its box
    is_round: bool
    filling: Filling
    ascent: float  # of the text beside it
    has_label: bool

    @property
    def is_large(self) -> bool:
        """Whether it is larger than any letter beside it."""
        return self.box.height > self.ascent * MAX_LETTER_HEIGHT


def take_tick_boxes(lines: list[InkLine], picture: Pixels, ascent: float) -> dict[Box, str]:
    """Each tick box with its sign. The boxes are erased from `picture`, so that none is read as a letter."""
    # In a neighbourhood of the usual size, a box that is filled in would be taken for dark paper.
    ink = find_ink(picture, FAINT_INK_SHARE, neighbourhood=min(int(ascent * MAX_SIDE * 1.5) | 1, 255))
    outlines = find_outlines(lines, picture, ink, ascent)
    signs = {outline: sign for outline in outlines if (sign := choose_sign(outline, outlines))}
    signs |= dict.fromkeys(find_scribbles(list(signs), lines, picture, ink), UNCLEAR)
    for outline in signs:
        area = crop(picture, outline.with_tick, margin=2)
        area[:] = np.quantile(crop(picture, outline.with_tick, margin=int(ascent)), 0.75)
    return {outline.box: sign for outline, sign in signs.items()}


def choose_sign(outline: Outline, outlines: list[Outline]) -> str:
    """Bullets, icons and letters can look like boxes, so some count only beside others of their kind."""
    fillings = {other.filling for other in outlines if other is not outline and are_alike(outline, other)}
    if not outline.has_label and not fillings:
        return ""
    if outline.is_round:
        if outline.filling == "empty":
            return UNTICKED if (outline.is_large and fillings) or "marked" in fillings else ""
        if "empty" not in fillings or (outline.filling == "solid" and not outline.is_large):
            return ""
    is_blot = outline.filling == "solid" or outline.box.height < MIN_LONE_BOX_PIXELS
    if is_blot and outline.filling != "empty" and "empty" not in fillings:
        return ""
    return {"empty": UNTICKED, "faint": UNCLEAR, "marked": TICKED, "solid": TICKED}[outline.filling]


def are_alike(one: Outline, other: Outline) -> bool:
    smaller, larger = sorted((one.box.height, other.box.height))
    return (
        one.is_round == other.is_round
        and are_in_line(one.box, other.box)
        and larger < smaller * MAX_SIZE_RATIO
    )


def find_scribbles(found: list[Outline], lines: list[InkLine], picture: Pixels, ink: Pixels) -> list[Outline]:
    """Marks that are in line with a box and are not text. A heavy tick or a blot may hide a box's shape."""
    scribbles = []
    for mark in find_patches(ink):
        like = next((each for each in found if could_hide(mark, each.box)), None)
        if like is None or any(
            mark.holds_center_of(each.box) or each.box.holds_center_of(mark) for each in found
        ):
            continue
        scribble = replace(like, box=mark, with_tick=mark)
        if count_clear_sides(scribble, ink) == 2 and not is_read_as_text(mark, lines, picture):
            scribbles.append(scribble)
    return scribbles


def could_hide(mark: Box, box: Box) -> bool:
    """Whether a mark is in line with a box, and is a little larger."""
    shorter, longer = sorted((mark.width, mark.height))
    return box.height * 0.95 < shorter and longer < box.height * 2 and are_in_line(mark, box)


def are_in_line(one: Box, other: Box) -> bool:
    return one.overlap_x(other) > 0 or abs(one.center_y - other.center_y) < other.height / 2


def find_outlines(lines: list[InkLine], picture: Pixels, ink: Pixels, ascent: float) -> list[Outline]:
    marks = find_patches(ink)
    outlines: list[Outline] = []
    candidates = [(box, False) for box in find_squares(ink, ascent)]
    candidates += [(box, True) for box in marks if has_shape(box, ascent, MAX_CIRCLE_ASPECT)]
    for box, is_round in sorted(candidates, key=lambda candidate: -candidate[0].height):
        darkness = darkness_in(picture, box)
        levels = circle_levels(darkness) if is_round else square_levels(darkness)
        is_closed = levels.min() > np.median(levels) * MIN_OUTLINE_DARKNESS
        if not is_closed or any(outline.box.holds_center_of(box) for outline in outlines):
            continue
        labels = [line for line in lines if line.is_level_with(box) and line.box.width > box.width * 2]
        outline = Outline(
            box,
            whole_mark(box, marks),
            is_round,
            judge_filling(darkness / np.median(levels)),
            ascent=label_ascent(box, labels) if labels else ascent,
            has_label=bool(labels),
        )
        holds_entry = outline.filling == "marked" and not is_round and holds_character(box, marks, picture)
        if not holds_entry and not is_character(outline, lines, picture, ink):
            outlines.append(outline)
    return outlines


def label_ascent(box: Box, labels: list[InkLine]) -> float:
    """The height of the capitals of the nearest line, measured without the boxes in that line."""
    line = max(labels, key=lambda line: line.box.overlap_x(box))
    letters = [mark for mark in line.marks if min(mark.width, mark.height) < box.height * 0.9]
    return replace(line, marks=letters).ascent


def is_character(outline: Outline, lines: list[InkLine], picture: Pixels, ink: Pixels) -> bool:
    """Whether an outline is a letter, or a sign such as ©."""
    box = outline.box
    clear_sides = count_clear_sides(outline, ink)
    if box.height < outline.ascent * MIN_SIDE:
        return True
    if outline.is_large:
        return clear_sides < 2 and is_read_as_text(box, lines, picture)
    if not outline.is_round:
        return clear_sides == 0 or is_read_as_text(box, lines, picture, only_in_word=clear_sides == 2)
    if clear_sides < 2 or (outline.filling != "empty" and not has_dot(darkness_in(picture, box))):
        return True
    return is_read_as_text(box, lines, picture, only_in_word=outline.filling == "empty")


def count_clear_sides(outline: Outline, ink: Pixels) -> int:
    """On how many of its two sides a box has a space. A letter within a word has none."""
    box, with_tick = outline.box, outline.with_tick
    rows = ink[int(box.top + box.height / 4) : int(box.bottom) - 1]
    left, right, clearance = int(with_tick.left), int(with_tick.right), round(outline.ascent * MIN_CLEARANCE)
    sides = (rows[:, max(left - clearance, 0) : left], rows[:, right : right + clearance])
    return sum(not side.any() for side in sides)


def is_read_as_text(box: Box, lines: list[InkLine], picture: Pixels, only_in_word: bool = False) -> bool:
    """A bold or blurred O or D can have the very shape of a box, and so has the Chinese character 口."""
    for line in lines:
        if not line.box.holds_center_of(box):
            continue
        characters = read_characters(line, picture)
        is_chinese = sum(is_ideograph(each.text) for each in characters) > max(len(characters) / 2, 2)
        in_words: set[ReadCharacter] = set()
        for pair in pairwise(characters):
            if not pair[1].follows_space and all(each.text.isalpha() for each in pair):
                in_words.update(pair)
        for each in characters:
            # A box that stands alone is sometimes read as a nought, or with little confidence as a letter.
            is_sure_letter = each.text.isalpha() and each.confidence > MIN_LONE_LETTER_CONFIDENCE
            is_text = is_entry(each) and (each in in_words or is_sure_letter or not only_in_word)
            if box.left < each.x < box.right and (is_text or (is_chinese and is_ideograph(each.text))):
                return True
    return False


def is_entry(character: ReadCharacter) -> bool:
    """Whether the model is sure of a character that is neither a box nor a tick."""
    is_text = (character.text.isalnum() and not is_ideograph(character.text)) or character.text in "©®"
    return is_text and character.text not in TICK_LETTERS and character.confidence > MIN_ENTRY_CONFIDENCE


def holds_character(box: Box, marks: list[Box], picture: Pixels) -> bool:
    """Whether a digit or a letter is written in the box, as in a form's field for a number."""
    inside = [
        mark
        for mark in marks
        if box.holds_center_of(mark) and box.height * 0.3 < mark.height < box.height * 0.85
    ]
    if not inside:
        return False
    content = crop(picture, box, margin=-round(box.height * OUTLINE_SHARE))
    padded = np.pad(content, len(content) // 3, constant_values=int(np.quantile(content, 0.75)))
    return any(is_entry(each) for each in read_line(padded))
