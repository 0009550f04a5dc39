"""Reading a line of a picture, and dividing it into words."""

import re
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from ..pdf.figures import is_figure
from ..pdf.geometry import Box, bounding_box
from .doubts import has_digit, looks_misread
from .engine import Pixels, ReadCharacter, read_line
from .ink import InkLine
from .page import RecognisedWord

MIN_CONFIDENCE = 0.9  # for every character of a word
MIN_LINE_CONFIDENCE = 0.5  # below this, a line with no digit is taken for a stain or a drawing
# These two are in heights of a capital.
MAX_GAP_IN_WORD = 0.8
MAX_CHARACTER_DISTANCE = 1.5
DOT_LEADER_PATTERN = re.compile(r"[.·…]{3,}")  # as in "Revenue ........ 1,200"
# The model may drop the space of "May 31, 2023", which would make one number of the day and the year.
DAY_BEFORE_YEAR_PATTERN = re.compile(r"[A-Za-z]{3}\.?\d{1,2},(?=(?:19|20)\d\d(?!\d))")


class InkWord(NamedTuple):
    text: str
    box: Box
    is_doubtful: bool


def read_words(line: InkLine, picture: Pixels) -> list[InkWord]:
    if line.is_dash:
        return [InkWord("—", line.marks[0], is_doubtful=False)]
    characters = read_characters(line, picture)
    is_legible = any(has_digit(each.text) or each.confidence > MIN_LINE_CONFIDENCE for each in characters)
    if not is_legible:
        return []

    groups = split_into_words(characters, line)
    words = []
    for group, marks in zip(groups, share_marks(groups, line), strict=True):
        read_text = "".join(character.text for character in group)
        text = DOT_LEADER_PATTERN.sub("", read_text)
        if not text:
            continue
        if marks:
            box = bounding_box(marks)
        else:
            box = Box(
                group[0].x - line.ascent / 3, line.box.top, group[-1].x + line.ascent / 3, line.box.bottom
            )
        is_uncertain = min(character.confidence for character in group) < MIN_CONFIDENCE
        words.append(InkWord(text, box, is_uncertain or looks_misread(text, marks, line)))
    return words


def read_characters(line: InkLine, picture: Pixels) -> list[ReadCharacter]:
    box = bounding_box([line.box, *line.marks])
    left, top = max(int(box.left) - 2, 0), max(int(box.top), 0)
    crop = picture[top : max(int(box.bottom) + 1, 0), left : max(int(box.right) + 3, 0)]
    if crop.size == 0:
        return []
    margin = crop.shape[0] // 4  # the model drops a character that touches the edge
    paper = (float(np.median(crop)),)
    padded = cv2.copyMakeBorder(crop, 0, 0, margin, margin, cv2.BORDER_CONSTANT, value=paper)
    return read_line(padded, left - margin)


def split_into_words(characters: list[ReadCharacter], line: InkLine) -> list[list[ReadCharacter]]:
    """Split at each space, and at each wide gap in the ink, where the model often writes no space."""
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
        if character.follows_space or has_gap or begins_figure or index in starts:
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
