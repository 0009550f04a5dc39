"""Turning a picture until its text is upright and its rows are level.

The layout pairs a figure with the label on its baseline, so a slope of even half a degree would give it to
the wrong row. Each step is a 3 × 3 matrix, so that a word can be found again in the original picture.
"""

from dataclasses import dataclass
from itertools import product
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from .engine import Corners, Pixels, find_lines, read_line
from .ink import find_ink

Matrix = NDArray[Any]
Points = NDArray[Any]  # an x and a y in each row

MIN_LINE_ASPECT = 2.5  # a shorter line, such as one figure, does not show which way the text runs
SAMPLE_LINES = 5
MAX_SAMPLE_ASPECT = 12
MAX_INK_POINTS = 20_000
# How far from the coarse estimate the slope of the rows is sought, and by how much it may differ between
# the middle and the edge of a page that was photographed at an angle.
MAX_SLOPE = 0.03
MAX_FAN = 0.06
SEARCH_STEPS = 15
MIN_GAIN = 1.02  # in sharpness. A smaller gain is chance.
MIN_LINES_FOR_COLUMNS = 20
MIN_COLUMN_GAIN = 1.3


@dataclass
class StraightPicture:
    pixels: Pixels
    lines: Corners
    from_original: Matrix


def straighten(original: Pixels) -> StraightPicture:
    lines = find_lines(original)
    if len(lines) == 0:
        return StraightPicture(original, lines, np.eye(3))
    angle = text_angle(lines)
    picture = transform(original, lines, rotation(angle))
    if is_upside_down(picture):
        angle += 180
        picture = transform(original, lines, rotation(angle))
    matrix = level_rows(picture) @ picture.from_original
    matrix = align_columns(move_points(lines, matrix)) @ matrix
    picture = transform(original, lines, matrix)
    if abs(angle) > 45:  # the model finds upright lines better
        picture.lines = find_lines(picture.pixels)
    return picture


def long_sides(lines: Corners) -> Points:
    """A vector along each line that is much longer than it is high."""
    across, down = lines[:, 1] - lines[:, 0], lines[:, 3] - lines[:, 0]
    width, height = np.linalg.norm(across, axis=1), np.linalg.norm(down, axis=1)
    sides = np.concatenate([across[width > height * MIN_LINE_ASPECT], down[height > width * MIN_LINE_ASPECT]])
    return np.asarray(sides)


def text_angle(lines: Corners) -> float:
    """The direction of most of the text, in degrees clockwise, from -45 to 135."""
    sides = long_sides(lines)
    if len(sides) == 0:
        return 0
    angles = (np.degrees(np.arctan2(sides[:, 1], sides[:, 0])) + 45) % 180 - 45
    return float(np.quantile(angles, 0.5, weights=np.linalg.norm(sides, axis=1), method="inverted_cdf"))


def rotation(degrees: float) -> Matrix:
    return np.vstack([cv2.getRotationMatrix2D((0, 0), degrees, 1), [0, 0, 1]])


def shift(x: float, y: float) -> Matrix:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], dtype=float)


def move_points(points: Points, matrix: Matrix) -> Points:
    return cv2.perspectiveTransform(points.reshape(-1, 1, 2).astype(float), matrix).reshape(points.shape)


def transform(original: Pixels, lines: Corners, matrix: Matrix) -> StraightPicture:
    """Apply a matrix to a picture and its lines, on a canvas that holds all of the result."""
    height, width = original.shape
    corners = move_points(np.array([[0, 0], [width, 0], [width, height], [0, height]]), matrix)
    matrix = shift(*-corners.min(axis=0)) @ matrix
    size = np.ptp(corners, axis=0).round().astype(int).tolist()
    paper = (float(np.median(original)),)
    pixels = cv2.warpPerspective(original, matrix, size, flags=cv2.INTER_CUBIC, borderValue=paper)
    return StraightPicture(pixels, move_points(lines, matrix), matrix)


def is_upside_down(picture: StraightPicture) -> bool:
    """Read the starts of the longest lines both ways up, and see which way gives more certain letters."""
    upright = turned = 0.0
    longest = sorted(picture.lines, key=lambda line: np.ptp(line[:, 0]), reverse=True)
    for line in longest[:SAMPLE_LINES]:
        left, top, width, height = cv2.boundingRect(line.clip(0).astype(np.float32))
        sample = picture.pixels[top : top + height, left : left + min(width, height * MAX_SAMPLE_ASPECT)]
        if sample.size:
            upright += legibility(sample)
            turned += legibility(cv2.rotate(sample, cv2.ROTATE_180))
    return turned > upright


def legibility(line: Pixels) -> float:
    return sum(character.confidence**4 for character in read_line(line))


def level_rows(picture: StraightPicture) -> Matrix:
    """The correction under which the text's ink falls into the sharpest rows."""
    in_lines = np.zeros_like(picture.pixels)
    for line in picture.lines:
        cv2.fillConvexPoly(in_lines, line.astype(np.int32), (1,))
    points = np.argwhere(find_ink(picture.pixels) & in_lines)[:, ::-1].astype(float)
    if len(points) == 0:
        return np.eye(3)
    random = np.random.default_rng(0)
    points = random.permutation(points)[:MAX_INK_POINTS]
    # Whole pixels form perfect rows of their own, which would favour no correction at all.
    return sharpest_rows(points + random.random(points.shape), bin_size=2, min_gain=MIN_GAIN)


def align_columns(lines: Corners) -> Matrix:
    """The correction under which the ends of the lines fall into the sharpest columns."""
    if len(lines) < MIN_LINES_FOR_COLUMNS:
        return np.eye(3)
    middles = lines[:, :, 1].mean(axis=1)
    ends = [np.column_stack([middles, xs]) for xs in (lines[:, :, 0].min(axis=1), lines[:, :, 0].max(axis=1))]
    swap_axes = np.array([[0, 1, 0], [1, 0, 0], [0, 0, 1]])
    matrix = sharpest_rows(np.concatenate(ends), bin_size=8, min_gain=MIN_COLUMN_GAIN)
    return np.asarray(swap_axes @ matrix @ swap_axes)


def sharpest_rows(points: Points, bin_size: int, min_gain: float) -> Matrix:
    """Try slopes, and fans as of rows seen in perspective, first in coarse steps and then in fine ones."""
    centre = points.mean(axis=0)
    xs, ys = (points - centre).T
    reach = max(np.abs(xs).max(), np.abs(ys).max(), 1)

    def sharpness(correction: tuple[float, float]) -> float:
        slope, fan = correction
        heights = (ys - slope * xs) / (1 + fan * xs / reach)
        counts = np.bincount(((heights - heights.min()) / bin_size).astype(int))
        return float(np.square(np.convolve(counts, [1, 2, 1])).sum())

    best = (0.0, 0.0)
    steps = np.linspace(-1, 1, SEARCH_STEPS * 2 + 1)
    for span in (1, 1 / SEARCH_STEPS):
        slopes, fans = best[0] + steps * span * MAX_SLOPE, best[1] + steps * span * MAX_FAN
        best = max(product(slopes, fans), key=sharpness)
        steps = np.linspace(-1, 1, 9)
    if sharpness(best) < sharpness((0, 0)) * min_gain:
        return np.eye(3)
    slope, fan = best
    return np.asarray(np.array([[1, 0, 0], [-slope, 1, 0], [fan / reach, 0, 1]]) @ shift(*-centre))
