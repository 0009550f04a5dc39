"""Measuring the printed marks of a straightened picture. All lengths here are in pixels.

The models give loose boxes, and overlook small things that matter in a table: a lone digit, a dash, or the
minus sign before a figure. The marks themselves give exact places, and show what was overlooked.
"""

from dataclasses import dataclass, field
from statistics import median

import cv2
import numpy as np

from ..pdf.geometry import Box, bounding_box
from .engine import Pixels, ReadCharacter, read_line

NEIGHBOURHOOD_PIXELS = 41
MIN_CONTRAST = 40  # of 255, between ink and the paper around it
# These are in multiples of the usual height of a line's box.
MIN_RULE_LENGTH = 1.6
MAX_RULE_THICKNESS = 0.3
MIN_MARK_SIDE = 0.06
MAX_GAP_IN_WORD = 0.35
MIN_CHARACTER_HEIGHT = 0.35
MIN_DASH_LENGTH = 0.15
MAX_DASH_THICKNESS = 0.22


@dataclass(eq=False)
class InkLine:
    """A line of text, or one cell of it."""

    box: Box
    line_height: float  # the usual height of a line's box on its page
    marks: list[Box] = field(default_factory=list)  # each is a connected patch of ink, such as a letter
    raised_marks: list[Box] = field(default_factory=list)  # those of the marks that were read as raised

    @property
    def tall_marks(self) -> list[Box]:
        """The letters and digits, without the punctuation."""
        marks = [mark for mark in self.marks if mark not in self.raised_marks] or self.marks
        tallest = max(mark.height for mark in marks)
        return [mark for mark in marks if mark.height > tallest * 0.45]

    @property
    def baseline(self) -> float:
        if not self.marks:  # the text is faint, or lighter than its background
            return self.box.bottom - self.box.height / 4
        # Some letters and all brackets reach below the baseline, so the higher bottoms count for more.
        bottoms = sorted(mark.bottom for mark in self.tall_marks)
        return bottoms[(len(bottoms) - 1) * 2 // 5]

    @property
    def ascent(self) -> float:
        """The height of a capital or a digit."""
        if not self.marks:
            return self.box.height / 2
        tops = sorted(mark.top for mark in self.tall_marks)
        return max(self.baseline - tops[len(tops) // 10], 1)

    @property
    def is_dash(self) -> bool:
        """Blurred digits can run together into one flat mark too, but it is much thicker."""
        if len(self.marks) != 1:
            return False
        return is_flat(self.marks[0]) and self.marks[0].height < self.line_height * MAX_DASH_THICKNESS

    def is_level_with(self, box: Box) -> bool:
        return self.box.top < box.center_y < self.box.bottom


def is_flat(mark: Box) -> bool:
    return mark.width > mark.height * 2


def find_ink(
    picture: Pixels, threshold_share: float = 1, neighbourhood: int = NEIGHBOURHOOD_PIXELS
) -> Pixels:
    """1 where a pixel is darker than the paper around it, which a shadow or a stripe may have darkened."""
    smooth = cv2.GaussianBlur(picture, (3, 3), 0)
    paper = cv2.medianBlur(smooth, neighbourhood)
    darkness = cv2.subtract(paper, smooth)
    threshold, _ = cv2.threshold(darkness, 0, 1, cv2.THRESH_OTSU)
    return np.asarray(darkness > max(threshold, MIN_CONTRAST) * threshold_share, dtype=np.uint8)


def darkness_in(picture: Pixels, box: Box) -> Pixels:
    """How much darker each pixel of a box is than the paper in and around the box."""
    left, top, right, bottom = int(box.left), int(box.top), int(box.right), int(box.bottom)
    margin = (bottom - top) // 2
    around = picture[max(top - margin, 0) : bottom + margin, max(left - margin, 0) : right + margin]
    paper = float(np.quantile(around, 0.7))
    return np.asarray((paper - picture[top:bottom, left:right].astype(np.float32)).clip(0))


def find_patches(ink: Pixels) -> list[Box]:
    _, _, statistics, _ = cv2.connectedComponentsWithStats(ink)
    return [Box(x, y, x + width, y + height) for x, y, width, height, _ in statistics[1:].tolist()]


def take_rules(ink: Pixels, line_height: float) -> tuple[list[Box], list[Box], Pixels]:
    """The horizontal rules, the vertical ones, and the ink that is left without them."""
    length = int(line_height * MIN_RULE_LENGTH) | 1  # an even length would shift the result
    across = cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones((1, length), np.uint8))
    down = cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones((length, 1), np.uint8))
    thickness = line_height * MAX_RULE_THICKNESS
    horizontal = [rule for rule in find_patches(across) if rule.height < thickness]
    vertical = [rule for rule in find_patches(down) if rule.width < thickness]
    with_ragged_edges = cv2.dilate(cv2.bitwise_or(across, down), np.ones((3, 3), np.uint8))
    return horizontal, vertical, ink & (1 - with_ragged_edges)


def measure_lines(boxes: list[Box], ink: Pixels, line_height: float) -> list[InkLine]:
    """Give each mark to its line. Marks in no line extend the line beside them, or make one of their own."""
    lines = [InkLine(box, line_height) for box in boxes]
    sides = np.array([[box.left, box.top, box.right, box.bottom] for box in boxes])
    left_over = []
    for mark in find_patches(ink):
        if max(mark.width, mark.height) < line_height * MIN_MARK_SIDE:
            continue
        centre = (mark.center_x, mark.center_y)
        around = np.flatnonzero((sides[:, :2] <= centre).all(axis=1) & (sides[:, 2:] >= centre).all(axis=1))
        if len(around):
            line = min((lines[i] for i in around), key=lambda line: abs(line.box.center_y - mark.center_y))
            if mark.height < line.box.height * 1.2:
                line.marks.append(mark)
        elif could_be_character(mark, line_height):
            left_over.append(mark)

    for mark in sorted(left_over, key=lambda mark: mark.left):
        # A mark is text only if there is other text at its height. So a stain or a logo is left out.
        in_row = [line for line in lines if abs(line.box.center_y - mark.center_y) < line.box.height / 4]
        if not in_row:
            continue
        nearest = max(in_row, key=lambda line: line.box.overlap_x(mark))
        place = Box(mark.left, nearest.box.top, mark.right, nearest.box.bottom)
        if -nearest.box.overlap_x(mark) < line_height * MAX_GAP_IN_WORD:
            nearest.box = bounding_box([nearest.box, place])
            nearest.marks.append(mark)
        else:
            lines.append(InkLine(place, line_height, [mark]))
    return lines


def could_be_character(mark: Box, line_height: float) -> bool:
    if is_flat(mark) and mark.height < line_height * MAX_DASH_THICKNESS:
        return MIN_DASH_LENGTH < mark.width / line_height < 1.2
    return MIN_CHARACTER_HEIGHT < mark.height / line_height < 1 and mark.width < line_height * 4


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


def is_light_on_dark(line: InkLine, picture: Pixels) -> bool:
    """The marks of such a line are only the gaps between its letters."""
    box = line.box
    area = picture[max(int(box.top), 0) : int(box.bottom) + 1, max(int(box.left), 0) : int(box.right) + 1]
    if area.size == 0:
        return False
    darkest, usual, lightest = np.quantile(area, [0.02, 0.5, 0.98])
    return bool(lightest - usual > (usual - darkest) * 2)


def stroke_width(line: InkLine, picture: Pixels) -> float:
    """How thick the strokes of a line's letters are. Grey edges count in part, as they do to the eye."""
    widths = []
    for mark in line.tall_marks[:12]:
        patch = picture[
            max(int(mark.top) - 2, 0) : int(mark.bottom) + 2, max(int(mark.left) - 2, 0) : int(mark.right) + 2
        ]
        darkness = float(patch.max()) - patch.astype(float)
        down, across = np.gradient(darkness)
        widths.append(2 * darkness.sum() / max(np.hypot(down, across).sum(), 1))  # area over half the outline
    return float(median(widths))
