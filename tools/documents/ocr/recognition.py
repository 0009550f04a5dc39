"""From the picture of a page to its words, each with its place and whether it may have been misread."""

import math
from statistics import median

import numpy as np
from PIL import Image

from ..pdf.geometry import Box, bounding_box
from .doubts import mark_doubts_from_page
from .engine import Corners, Pixels
from .ink import InkLine, find_ink, measure_lines, stroke_width, take_rules
from .page import RecognisedPage, RecognisedWord, Sides
from .straightening import long_sides, straighten
from .strikes import take_strikes
from .tick_boxes import take_tick_boxes
from .words import mend_dollar_signs, read_words

PAGE_PIXELS = 4_500_000  # a letter at about 220 dots an inch
MAX_ENLARGEMENT = 2
MIN_SIDE_PIXELS = 32
BODY_SIZE_POINTS = 10  # a photo has no scale, so the page is scaled until its usual text has this size
ASCENT_EMS = 0.7
MIN_LEGIBLE_ASCENT_PIXELS = 7  # in smaller print, the model is certain of digits that it has misread
MIN_BOLD_RATIO = 1.2
MAX_ROW_DRIFT = 0.75  # across the page, in heights of a line


def recognise(image: Image.Image) -> RecognisedPage:
    """`image` is in shades of grey."""
    enlargement = min(math.sqrt(PAGE_PIXELS / (image.width * image.height)), MAX_ENLARGEMENT)
    width, height = (round(side * enlargement) for side in image.size)
    if min(width, height) < MIN_SIDE_PIXELS:
        return RecognisedPage()
    picture = straighten(np.array(image.resize((width, height), Image.Resampling.LANCZOS)))
    if len(picture.lines) == 0:
        return RecognisedPage()

    boxes = join_overlapping([level_box(corners) for corners in picture.lines])
    line_height = median(box.height for box in boxes)
    # Tick boxes and strikes are taken out first, since they would pass for letters and rules.
    first_lines = measure_lines(boxes, find_ink(picture.pixels), line_height)
    tick_boxes = take_tick_boxes(first_lines, picture.pixels, median_ascent(first_lines))
    ink = find_ink(picture.pixels)
    strikes = [strike for line in first_lines for strike in take_strikes(line, picture.pixels, ink)]
    horizontal_rules, vertical_rules, ink = take_rules(ink, line_height)
    lines = measure_lines(boxes, ink, line_height)
    usual_ascent = median_ascent(lines)
    points_per_pixel = BODY_SIZE_POINTS * ASCENT_EMS / usual_ascent
    bold_lines = find_bold_lines(lines, picture.pixels)
    is_bent = has_bent_rows(picture.lines, line_height)

    words = []
    for line in lines:
        line_strikes = [strike for strike in strikes if line.is_level_with(strike.box)]
        line_boxes = [box for box in tick_boxes if line.is_level_with(box)]
        if not line.marks and any(line.box.overlap_x(box) > 0 for box in line_boxes):
            continue  # all that it held was a tick box
        line_words = read_words(line, picture.pixels, line_strikes, line_boxes)
        is_small = not line.is_dash and line.ascent / max(enlargement, 1) < MIN_LEGIBLE_ASCENT_PIXELS
        ascent = usual_ascent if line.is_dash else line.ascent
        baseline = line.marks[0].center_y + ascent * 0.4 if line.is_dash else line.baseline
        for text, box, is_doubtful, is_struck in line_words:
            left, right, bottom, size = (
                length * points_per_pixel for length in (box.left, box.right, baseline, ascent / ASCENT_EMS)
            )
            is_doubtful = is_doubtful or is_small or is_bent
            words.append(
                RecognisedWord(text, left, right, bottom, size, line in bold_lines, is_doubtful, is_struck)
            )
    mend_dollar_signs(words)
    mark_doubts_from_page(words)
    words += [
        tick_word(sign, Box(*scale_sides(box, points_per_pixel)), words) for box, sign in tick_boxes.items()
    ]

    from_points = np.diag([1 / points_per_pixel, 1 / points_per_pixel, 1])
    to_picture = np.diag([1 / width, 1 / height, 1]) @ np.linalg.inv(picture.from_original) @ from_points
    return RecognisedPage(
        picture.pixels.shape[1] * points_per_pixel,
        picture.pixels.shape[0] * points_per_pixel,
        words,
        [scale_sides(rule, points_per_pixel) for rule in horizontal_rules],
        [scale_sides(rule, points_per_pixel) for rule in vertical_rules],
        to_picture.tolist(),
    )


def median_ascent(lines: list[InkLine]) -> float:
    return median([line.ascent for line in lines if not line.is_dash] or [lines[0].ascent])


def tick_word(sign: str, box: Box, words: list[RecognisedWord]) -> RecognisedWord:
    """A tick box as a word, on the baseline of the nearest text beside it."""
    beside = [word for word in words if abs(word.baseline - word.size / 3 - box.center_y) < word.size * 0.6]
    if not beside:
        return RecognisedWord(
            sign, box.left, box.right, box.center_y + BODY_SIZE_POINTS / 3, BODY_SIZE_POINTS
        )
    label = min(beside, key=lambda word: max(word.left - box.right, box.left - word.right))
    return RecognisedWord(sign, box.left, box.right, label.baseline, label.size)


def level_box(corners: Corners) -> Box:
    xs, ys = np.sort(corners[:, 0]), np.sort(corners[:, 1])
    return Box(float(xs[0]), float(ys[:2].mean()), float(xs[3]), float(ys[2:].mean()))


def join_overlapping(boxes: list[Box]) -> list[Box]:
    """Join the boxes of a row that overlap. A digit that is in both would be read twice."""
    joined: list[Box] = []
    for box in sorted(boxes, key=lambda box: box.left):
        for index, other in enumerate(joined):
            is_level = abs(other.center_y - box.center_y) < min(other.height, box.height) / 3
            if is_level and other.overlap_x(box) > 0:
                joined[index] = bounding_box([other, box])
                break
        else:
            joined.append(box)
    return joined


def scale_sides(box: Box, scale: float) -> Sides:
    return box.left * scale, box.top * scale, box.right * scale, box.bottom * scale


def find_bold_lines(lines: list[InkLine], picture: Pixels) -> set[InkLine]:
    widths = {line: stroke_width(line, picture) for line in lines if line.marks and not line.is_dash}
    if not widths:
        return set()
    regular = float(np.quantile(list(widths.values()), 0.3))
    return {line for line, width in widths.items() if width > regular * MIN_BOLD_RATIO}


def has_bent_rows(lines: Corners, line_height: float) -> bool:
    """Whether lines still slope, as on a curled page, so much that a figure may be put in the wrong row."""
    sides = np.abs(long_sides(lines))
    sides = sides[sides[:, 0] > line_height * 8]
    if len(sides) < 4:
        return False
    slope = np.quantile(sides[:, 1] / sides[:, 0], 0.75)
    return bool(slope * np.ptp(lines[:, :, 0]) > line_height * MAX_ROW_DRIFT)
