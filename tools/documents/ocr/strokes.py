"""Finding the thin strokes that run through a line of text, and measuring how clearly each is a drawn line.

In blurred print, letters run together into strokes too. Those are short and uneven.
"""

import math
from functools import cache

import cv2
import numpy as np

from ..pdf.geometry import Box
from .engine import Pixels
from .ink import InkLine, darkness_in, find_patches

ASCENT_PIXELS = 20  # each line is scaled until its capitals are this high
SLOPES_DEGREES = (0, 3, -3, 6, -6, 10, -10, 14, -14, 19, -19, 24, -24, 30, -30)
# These are in heights of a capital. Heights are measured up from the baseline.
MIN_LENGTH = 1.15
MIN_LENGTH_ON_ONE_CHARACTER = 0.75
MAX_STRAIGHT_LENGTH = 3.5  # a longer stroke of a pen may bend
MAX_THICKNESS = 0.45
MIN_HEIGHT = 0.2
MAX_HEIGHT = 0.75
SERIF_HEIGHTS = (0.13, 0.85)  # letters run together below the first and above the second
MIN_CROSSING = 0.18  # how far a letter reaches beyond a stroke that crosses it
# These are shares of the darkness of the line's letters.
MIN_STROKE_DARKNESS = 0.33
MIN_LETTER_DARKNESS = 0.45
MIN_CROSSED_SHARE = 0.3  # of a stroke's length, that has ink above it, and also that has ink below it


class LinePicture:
    """The darkness of a line, from 0 for paper to 1 for its letters. A stroke is a mask of the same size."""

    def __init__(self, line: InkLine, picture: Pixels) -> None:
        ascent, baseline = line.ascent, line.baseline
        self.area = Box(
            max(int(line.box.left - ascent), 0),
            max(int(baseline - ascent * 1.1), 0),
            min(int(line.box.right + ascent), picture.shape[1]),
            min(int(baseline + ascent * 0.1) + 1, picture.shape[0]),
        )
        self.scale = ASCENT_PIXELS / ascent
        self.baseline = (baseline - self.area.top) * self.scale
        darkness = cv2.resize(darkness_in(picture, self.area), None, fx=self.scale, fy=self.scale)
        self.darkness = darkness / max(float(np.quantile(darkness, 0.97)), 1)
        self.ink = self.darkness > MIN_LETTER_DARKNESS

    def crossing_strokes(self) -> list[Pixels]:
        pieces = self.find_strokes(MIN_LENGTH_ON_ONE_CHARACTER)
        strokes = self.find_strokes(MIN_LENGTH) + [piece for piece in pieces if is_short_and_flat(piece)]
        return [stroke for stroke in strokes if self.crosses_letters(stroke)]

    def sticks_out(self, stroke: Pixels, strokes: list[Pixels]) -> bool:
        """Whether both ends of a stroke are clear of letters, as those of a character's own bar are not."""
        has_letter = self.letter_columns(np.any(strokes, axis=0))
        left, right = extent(stroke)
        return (
            not has_letter[max(left - 2, 0) : left + 1].any() and not has_letter[right - 1 : right + 2].any()
        )

    def find_strokes(self, length: float) -> list[Pixels]:
        levels = (self.darkness.clip(0, 1) * 255).astype(np.uint8)
        upright = np.ones((int(MAX_THICKNESS * ASCENT_PIXELS) | 1, 1), np.uint8)
        mask = np.zeros_like(levels)
        for slope in SLOPES_DEGREES:
            along = cv2.morphologyEx(levels, cv2.MORPH_OPEN, sloped_line(length, slope), borderValue=(0,))
            mask |= cv2.morphologyEx(along, cv2.MORPH_TOPHAT, upright) > MIN_STROKE_DARKNESS * 255
        mask[self.row_at(SERIF_HEIGHTS[0]) :] = 0
        mask[: self.row_at(SERIF_HEIGHTS[1])] = 0
        count, labels, statistics, _ = cv2.connectedComponentsWithStats(mask)
        widths = statistics[:, cv2.CC_STAT_WIDTH]
        strokes = [labels == label for label in range(1, count) if widths[label] >= length * ASCENT_PIXELS]
        return [stroke for stroke in strokes if MIN_HEIGHT < self.height_of(stroke) < MAX_HEIGHT]

    def row_at(self, height: float) -> int:
        return max(round(self.baseline - height * ASCENT_PIXELS), 0)

    def length_of(self, stroke: Pixels) -> float:
        left, right = extent(stroke)
        return (right - left) / ASCENT_PIXELS

    def height_of(self, stroke: Pixels) -> float:
        rows, _ = np.nonzero(stroke)
        return float(self.baseline - rows.mean() - 0.5) / ASCENT_PIXELS

    def letter_columns(self, strokes: Pixels) -> Pixels:
        """Which columns have ink besides the strokes."""
        with_edges = cv2.dilate(strokes.astype(np.uint8), np.ones((3, 3), np.uint8))
        return np.asarray((self.ink & (with_edges == 0)).any(axis=0))

    def crosses_letters(self, stroke: Pixels) -> bool:
        """A dash has no ink above or below it, and an underline has none below."""
        columns = stroke.any(axis=0)
        rows = np.arange(len(stroke))[:, np.newaxis]
        middles = (stroke * rows).sum(axis=0) / np.maximum(stroke.sum(axis=0), 1)
        # Widened, so that a narrow letter counts for as much as a wide one.
        ink = cv2.dilate(self.ink.astype(np.uint8), np.ones((1, 5), np.uint8)) > 0
        above = (ink & (rows < middles - ASCENT_PIXELS * MIN_CROSSING)).any(axis=0)
        below = (ink & (rows > middles + ASCENT_PIXELS * MIN_CROSSING)).any(axis=0)
        # Small letters hardly reach above a high strike, but no dash is as long as several words.
        is_long = columns.sum() > MAX_STRAIGHT_LENGTH * ASCENT_PIXELS * 2
        is_crossed_above = above[columns].mean() > (MIN_CROSSED_SHARE / 5 if is_long else MIN_CROSSED_SHARE)
        return bool(is_crossed_above and below[columns].mean() > MIN_CROSSED_SHARE)

    def clarity(self, stroke: Pixels) -> float:
        """How evenly dark a stroke is, plus its contrast with what is beside it. Each is at most about 1."""
        left, right = extent(stroke)
        surplus = max(right - left - int(MAX_STRAIGHT_LENGTH * ASCENT_PIXELS), 0) // 2
        columns = np.arange(left + surplus + 1, right - surplus - 1)
        rows = self.darkest_straight_path(columns)
        along = self.sample(rows, columns)
        distances = np.array([2, 3, 4, 5])[:, np.newaxis]
        above = self.sample(rows - distances, columns).min(axis=0)
        below = self.sample(rows + distances, columns).min(axis=0)
        evenness = along.min() / max(np.median(along), MIN_STROKE_DARKNESS)
        contrast = np.quantile(along - np.maximum(above, below), 0.9)  # it shows only between letters
        return float(evenness + contrast)

    def darkness_at_ends(self, stroke: Pixels) -> float:
        """Near 0 if the stroke has paper just beyond both of its ends."""
        left, right = extent(stroke)
        columns = np.pad(self.darkness[self.row_at(0.95) : self.row_at(MIN_HEIGHT)].max(axis=0), 3)
        return float(max(columns[left : left + 3].min(), columns[right + 3 : right + 6].min()))

    def darkest_straight_path(self, columns: Pixels) -> Pixels:
        """Its row in each of the columns."""
        ends = np.arange(self.baseline - ASCENT_PIXELS * 0.9, self.baseline - 1, 0.5)
        first, last = (grid.ravel() for grid in np.meshgrid(ends, ends))
        paths = np.linspace(first, last, len(columns), axis=1)
        levels = self.sample(paths, columns)
        return np.asarray(paths[np.argmax(levels.min(axis=1) + levels.mean(axis=1))])

    def sample(self, rows: Pixels, columns: Pixels) -> Pixels:
        """The darkness at places that may lie between two rows."""
        upper = np.floor(rows).astype(int).clip(0, len(self.darkness) - 2)
        share = (rows - upper).clip(0, 1)
        return np.asarray(
            self.darkness[upper, columns] * (1 - share) + self.darkness[upper + 1, columns] * share
        )

    def place(self, stroke: Pixels) -> Box:
        """Where a stroke lies in the page's picture."""
        [box] = find_patches(stroke.astype(np.uint8))
        left, right = (self.area.left + x / self.scale for x in (box.left, box.right))
        top, bottom = (self.area.top + y / self.scale for y in (box.top, box.bottom))
        return Box(left, top, right, bottom)

    def erase_between_letters(self, strokes: list[Pixels], page_ink: Pixels) -> None:
        mask = np.any(strokes, axis=0)
        is_gap = mask.any(axis=0) & ~self.letter_columns(mask)
        area = page_ink[
            int(self.area.top) : int(self.area.bottom), int(self.area.left) : int(self.area.right)
        ]
        columns = (np.arange(area.shape[1]) * self.scale).round().astype(int).clip(0, len(is_gap) - 1)
        area[:, is_gap[columns]] = 0


@cache
def sloped_line(length: float, degrees: float) -> Pixels:
    """A kernel that is one straight line."""
    reach = int(length * ASCENT_PIXELS / 2)
    xs = np.arange(-reach, reach + 1)
    ys = np.round(xs * math.tan(math.radians(degrees))).astype(int)
    kernel = np.zeros((ys.max() * 2 + 1, len(xs)), np.uint8)
    kernel[ys + ys.max(), xs + reach] = 1
    return kernel


def extent(stroke: Pixels) -> tuple[int, int]:
    columns = np.flatnonzero(stroke.any(axis=0))
    return int(columns[0]), int(columns[-1]) + 1


def is_short_and_flat(stroke: Pixels) -> bool:
    left, right = extent(stroke)
    is_flat = stroke.any(axis=1).sum() < (right - left) * 0.6
    return bool(is_flat and right - left < MIN_LENGTH * ASCENT_PIXELS * 1.2)
