"""Measuring the squares and circles in a picture: whether an outline is closed, and what is inside it."""

from typing import Literal

import cv2
import numpy as np

from ..pdf.geometry import Box
from .engine import Pixels
from .ink import find_patches

# These two are in heights of a capital.
MIN_SIDE = 0.7
MAX_SIDE = 3.4
MAX_FRAME_ASPECT = 1.6  # with what is left of a tick
MAX_SQUARE_ASPECT = 1.25
MAX_CIRCLE_ASPECT = 1.08
# These are shares of a box's side.
OUTLINE_SHARE = 0.13
BORDER_SHARE = 0.27  # what is further in than this is its inside
# These are shares of the usual darkness of a box's outline.
MIN_OUTLINE_DARKNESS = 0.55
MIN_TICK_DARKNESS = 0.55
MAX_EMPTY_DARKNESS = 0.3
MIN_SOLID_DARKNESS = 0.75

Filling = Literal["empty", "faint", "marked", "solid"]


def find_squares(ink: Pixels, ascent: float) -> list[Box]:
    # Keeping only level and upright strokes parts a square from its tick.
    length = int(ascent * MIN_SIDE * 0.9) | 1
    across = cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones((1, length), np.uint8))
    down = cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones((length, 1), np.uint8))
    frames = [
        trim(box, ink)
        for box in find_patches(cv2.bitwise_or(across, down))
        if has_shape(box, ascent, MAX_FRAME_ASPECT)
    ]
    return [box for box in frames if has_shape(box, ascent, MAX_SQUARE_ASPECT)]


def has_shape(box: Box, ascent: float, max_aspect: float) -> bool:
    shorter, longer = sorted((box.width, box.height))
    return shorter > ascent * MIN_SIDE and longer < min(ascent * MAX_SIDE, shorter * max_aspect)


def trim(box: Box, ink: Pixels) -> Box:
    """The part of a box between its outermost rows and columns that are mostly ink."""
    area = crop(ink, box, margin=0)
    rows, columns = (
        np.flatnonzero(sums > sums.max() * 0.65) for sums in (area.sum(axis=1), area.sum(axis=0))
    )
    return Box(box.left + columns[0], box.top + rows[0], box.left + columns[-1] + 1, box.top + rows[-1] + 1)


def square_levels(darkness: Pixels) -> Pixels:
    """The darkness all along the four sides of a square, with the corners that a round letter lacks."""
    top, bottom = darkest_near_ends(darkness.mean(axis=1))
    left, right = darkest_near_ends(darkness.mean(axis=0))
    across, down = darkness[[top, bottom], left : right + 1], darkness[top : bottom + 1, [left, right]]
    return np.concatenate([across.ravel(), down.ravel()])


def darkest_near_ends(levels: Pixels) -> tuple[int, int]:
    depth = max(round(len(levels) * OUTLINE_SHARE), 2) + 1
    return int(levels[:depth].argmax()), len(levels) - 1 - int(levels[::-1][:depth].argmax())


def circle_levels(darkness: Pixels) -> Pixels:
    """The darkness at each place around a circle. It is zero if there is ink outside the circle."""
    side, steps = 41, 48
    # Thickened, so that a thin outline is not missed between two of the places that are tried.
    scaled = cv2.dilate(cv2.resize(darkness, (side, side), interpolation=cv2.INTER_AREA), np.ones((3, 3)))
    angles = np.linspace(0, 2 * np.pi, steps, endpoint=False)[:, np.newaxis]
    radii = np.linspace(1 - OUTLINE_SHARE * 2, 1, 6) * (side // 2)
    rows, columns = (np.round(side // 2 + radii * wave(angles)).astype(int) for wave in (np.sin, np.cos))
    levels = scaled[rows, columns].max(axis=1)
    has_corner = scaled[np.ix_([2, -3], [2, -3])].max() > np.median(levels) * MAX_EMPTY_DARKNESS
    return np.asarray(np.append(levels, 0) if has_corner else levels)


def whole_mark(box: Box, marks: list[Box]) -> Box:
    """A box with any tick that reaches out of it, but without a rule or a word that it touches."""
    around = [mark for mark in marks if mark.holds_center_of(box) and mark.overlap_x(box) >= box.width]
    fitting = [
        mark for mark in around if box.height <= mark.height and max(mark.width, mark.height) < box.height * 2
    ]
    return max(fitting, key=lambda mark: mark.width, default=box)


def judge_filling(darkness: Pixels) -> Filling:
    """`darkness` is in shares of the outline's."""
    border = round(len(darkness) * BORDER_SHARE)
    inside = darkness[border:-border, border:-border]
    edge = border // 2
    if np.quantile(darkness[edge:-edge, edge:-edge], 0.1) > MIN_SOLID_DARKNESS:
        return "solid"
    darkest = np.quantile(inside, 0.97)
    if darkest > MIN_TICK_DARKNESS:
        return "marked"
    return "empty" if darkest < MAX_EMPTY_DARKNESS else "faint"


def has_dot(darkness: Pixels) -> bool:
    border = round(len(darkness) * 0.4)
    return bool(darkness[border:-border, border:-border].mean() > darkness.max() * MIN_SOLID_DARKNESS)


def crop(picture: Pixels, box: Box, margin: int) -> Pixels:
    top, left = max(int(box.top) - margin, 0), max(int(box.left) - margin, 0)
    return picture[top : int(box.bottom) + margin, left : int(box.right) + margin]
