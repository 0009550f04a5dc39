"""Boxes on a page, and the coordinates in which the rest of the reader works.

Coordinates are in points. x grows in the direction of reading and y grows down the page, however the page
is rotated. A constant whose name ends in `_EMS` is a distance in multiples of the font's size.
"""

import ctypes
from collections.abc import Iterable
from dataclasses import dataclass

import pypdfium2
import pypdfium2.raw as pdfium


@dataclass(slots=True, eq=False)
class Box:
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def center_x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def center_y(self) -> float:
        return (self.top + self.bottom) / 2

    def overlap_x(self, other: "Box") -> float:
        """The width that both boxes share. If they share none, this is minus the gap between them."""
        return min(self.right, other.right) - max(self.left, other.left)

    def overlap_y(self, other: "Box") -> float:
        return min(self.bottom, other.bottom) - max(self.top, other.top)

    def holds_center_of(self, other: "Box") -> bool:
        return self.left <= other.center_x <= self.right and self.top <= other.center_y <= self.bottom


def bounding_box(boxes: Iterable[Box]) -> Box:
    first, *others = boxes
    bounds = Box(first.left, first.top, first.right, first.bottom)
    for box in others:
        if box.left < bounds.left:
            bounds.left = box.left
        if box.top < bounds.top:
            bounds.top = box.top
        if box.right > bounds.right:
            bounds.right = box.right
        if box.bottom > bounds.bottom:
            bounds.bottom = box.bottom
    return bounds


@dataclass(frozen=True)
class Orientation:
    """Converts between a PDF's own coordinates and the reader's."""

    quarter_turns: int  # clockwise, of most of the page's text
    is_mirrored: bool  # true if most of the text is written from right to left

    def point(self, x: float, y: float) -> tuple[float, float]:
        for _ in range(self.quarter_turns):
            x, y = -y, x
        return (-x if self.is_mirrored else x), -y

    def pdf_point(self, x: float, y: float) -> tuple[float, float]:
        x, y = (-x if self.is_mirrored else x), -y
        for _ in range(self.quarter_turns):
            x, y = y, -x
        return x, y

    def box(self, left: float, bottom: float, right: float, top: float) -> Box:
        """Convert a rectangle, whose sides are given in the order that PDF uses."""
        if self.quarter_turns or self.is_mirrored:
            (left, top), (right, bottom) = self.point(left, top), self.point(right, bottom)
            return Box(min(left, right), min(top, bottom), max(left, right), max(top, bottom))
        return Box(left, -top, right, -bottom)


def to_pixels(page: pypdfium2.PdfPage, orientation: Orientation, box: Box, size: tuple[int, int]) -> Box:
    """Where a box lies in a picture of the page that has this width and height."""
    xs, ys = [], []
    x, y = ctypes.c_int(), ctypes.c_int()
    for corner in ((box.left, box.top), (box.right, box.bottom)):
        pdfium.FPDF_PageToDevice(page, 0, 0, *size, 0, *orientation.pdf_point(*corner), x, y)
        xs.append(min(max(x.value, 0), size[0]))
        ys.append(min(max(y.value, 0), size[1]))
    return Box(min(xs), min(ys), max(xs), max(ys))
