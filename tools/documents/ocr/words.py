"""Reading a line of a picture, and dividing it into words."""

import re
from itertools import pairwise
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from ..marks import StyledRun, join_runs
from ..pdf.figures import is_figure
from ..pdf.geometry import Box, bounding_box
from ..pdf.tick_boxes import UNCLEAR
from .doubts import has_digit, looks_misread
from .engine import Pixels, ReadCharacter
from .ink import InkLine, read_characters
from .page import RecognisedWord
from .raised import take_raised
from .strikes import Strike

MIN_CONFIDENCE = 0.9  # for every character of a word
MIN_LINE_CONFIDENCE = 0.5  # below this, a line with no digit is taken for a stain or a drawing
# These three are in heights of a capital.
MAX_GAP_IN_WORD = 0.8
MAX_CHARACTER_DISTANCE = 1.5
MAX_PLACE_ERROR = 0.25  # in where the model says that a character is
DOT_LEADER_PATTERN = re.compile(r"[.·…]{3,}")  # as in "Revenue ........ 1,200"
# The model may drop the space of "May 31, 2023", which would make one number of the day and the year.
DAY_BEFORE_YEAR_PATTERN = re.compile(r"[A-Za-z]{3}\.?\d{1,2},(?=(?:19|20)\d\d(?!\d))")
OPENING_SIGNS = set("($€£¥₹")
CLOSING_SIGNS = set(".,;:)%")
DASHES = set("-–—−=")
BOX_SIGNS = set("☐☑☒□▢")


class InkWord(NamedTuple):
    text: str
    box: Box
    is_doubtful: bool
    is_struck: bool = False


def read_words(line: InkLine, picture: Pixels, strikes: list[Strike], tick_boxes: list[Box]) -> list[InkWord]:
    """`strikes` and `tick_boxes` are those at the height of the line."""
    if line.is_dash:
        return [InkWord("—", line.marks[0], is_doubtful=False)]
    clear_strikes = [strike for strike in strikes if strike.is_clear]
    characters = without_struck_dashes(read_characters(line, picture), clear_strikes, line)
    is_legible = any(has_digit(each.text) or each.confidence > MIN_LINE_CONFIDENCE for each in characters)
    if not is_legible:
        return []

    struck = {each for each in characters if any(strike.covers(each) for strike in clear_strikes)}
    raised = take_raised([each for each in characters if each not in struck], line, picture)
    breaks = [box.center_x for box in tick_boxes] + strike_ends(characters, struck)
    groups = split_into_words(characters, line, breaks)
    words = []
    for group, marks in zip(groups, share_marks(groups, line), strict=True):
        read_text = join_runs(styled_run(each, each in raised) for each in group)
        text = DOT_LEADER_PATTERN.sub("", read_text)
        if not text:
            continue
        if marks:
            box = bounding_box(marks)
        else:
            box = Box(
                group[0].x - line.ascent / 3, line.box.top, group[-1].x + line.ascent / 3, line.box.bottom
            )
        is_uncertain = any(
            each.confidence < MIN_CONFIDENCE or is_near_strike(each, strikes, line) for each in group
        )
        is_doubtful = is_uncertain or looks_misread(text, marks, line)
        words.append(InkWord(text, box, is_doubtful, is_struck=not struck.isdisjoint(group)))
    return words


def without_struck_dashes(
    characters: list[ReadCharacter], strikes: list[Strike], line: InkLine
) -> list[ReadCharacter]:
    """The model reads a dash where a strike crosses a space or sticks out of its word."""
    kept = []
    follows_dash = False
    for character in characters:
        is_on_strike = any(strike.covers(character, line.ascent * MAX_PLACE_ERROR) for strike in strikes)
        if is_on_strike and character.text in DASHES:
            follows_dash = True
        else:
            kept.append(character._replace(follows_space=character.follows_space or follows_dash))
            follows_dash = False
    return kept


def is_near_strike(character: ReadCharacter, strikes: list[Strike], line: InkLine) -> bool:
    """A strike hides part of each digit, and its end may be read as the next figure's minus sign."""
    margin = line.ascent if character.text in DASHES else 0
    return any(strike.covers(character, margin) for strike in strikes)


def strike_ends(characters: list[ReadCharacter], struck: set[ReadCharacter]) -> list[float]:
    """The places where a strike begins or ends. A sign such as $ or % stays with its word."""
    return [
        (previous.x + character.x) / 2
        for previous, character in pairwise(characters)
        if (previous in struck) != (character in struck)
        and previous.text not in OPENING_SIGNS
        and character.text not in CLOSING_SIGNS
    ]


def styled_run(character: ReadCharacter, is_raised: bool) -> StyledRun:
    if character.text in BOX_SIGNS:  # `tick_boxes.py` did not find it, and the model often overlooks a tick
        return UNCLEAR, ""
    if is_raised:
        return normalize("NFKC", character.text), "raised"
    return character.text, ""


def split_into_words(
    characters: list[ReadCharacter], line: InkLine, breaks: list[float]
) -> list[list[ReadCharacter]]:
    """Split at each space, each break, and each wide gap in the ink, where the model may write no space."""
    gap_middles = []
    marks = sorted(line.marks, key=lambda mark: mark.left)
    right = marks[0].right if marks else 0
    for mark in marks:
        if mark.left - right > line.ascent * MAX_GAP_IN_WORD:
            gap_middles.append((right + mark.left) / 2)
        right = max(right, mark.right)

    text = "".join(character.text for character in characters)
    starts = {edge for leader in DOT_LEADER_PATTERN.finditer(text) for edge in leader.span()}
    starts |= {day.end() for day in DAY_BEFORE_YEAR_PATTERN.finditer(text)}
    groups = [characters[:1]]
    for index, (previous, character) in enumerate(pairwise(characters), 1):
        # Faint letters leave gaps in the ink too, so the model must agree that the two are far apart.
        are_apart = character.x - previous.x > line.ascent * MAX_CHARACTER_DISTANCE
        has_gap = are_apart and any(previous.x < middle < character.x for middle in gap_middles)
        begins_figure = character.text == "$" and previous.text in "0123456789)%-—"
        has_break = any(previous.x < x < character.x for x in breaks)
        if character.follows_space or has_break or has_gap or begins_figure or index in starts:
            groups.append([])
        groups[-1].append(character)
    return groups


def share_marks(words: list[list[ReadCharacter]], line: InkLine) -> list[list[Box]]:
    """The marks of each word, from left to right."""
    borders = [(word[-1].x + following[0].x) / 2 for word, following in pairwise(words)]
    shares: list[list[Box]] = [[] for _ in words]
    for mark in sorted(line.marks, key=lambda mark: mark.left):
        shares[int(np.searchsorted(borders, mark.center_x))].append(mark)
    return shares


def mend_dollar_signs(words: list[RecognisedWord]) -> None:
    """Accounts set a "$" alone at the left of its figure's column, where the model takes it for S or 5.

    A letter is mended if the page has clear dollar signs, and a digit only if its own column has one.
    """
    signs = [word for word in words if word.text.startswith("$")]
    for word in words:
        could_be_sign = word.text in ("s", "S", "§") or (word.text in ("5", "8") and word.is_doubtful)
        if not could_be_sign:
            continue
        row = [other for other in words if abs(other.baseline - word.baseline) < word.size / 2]
        after = [other for other in row if other.left > word.left]
        if not after or not is_figure(min(after, key=lambda other: other.left).text):
            continue
        is_in_column = any(abs(sign.left - word.left) < word.size / 2 for sign in signs)
        if is_in_column or (signs and not word.text.isdigit()):
            word.text = "$"
