"""A page as it was recognised. Its coordinates are points on the straightened page, as in `pdf.geometry`."""

from dataclasses import dataclass, field

Sides = tuple[float, float, float, float]  # left, top, right and bottom


@dataclass
class RecognisedWord:
    text: str
    left: float
    right: float
    baseline: float
    size: float  # of its font
    is_bold: bool = False
    is_doubtful: bool = False  # it may have been misread
    is_struck: bool = False


@dataclass
class RecognisedPage:
    width: float = 1
    height: float = 1
    words: list[RecognisedWord] = field(default_factory=list)
    horizontal_rules: list[Sides] = field(default_factory=list)
    vertical_rules: list[Sides] = field(default_factory=list)
    # A 3 × 3 matrix, from a point to its place in the original picture, as shares of its width and height.
    to_picture: list[list[float]] = field(default_factory=list)

    def place_in_picture(self, left: float, top: float, right: float, bottom: float) -> list[float]:
        """The upright box of the original picture that encloses a box of this page."""
        xs, ys = [], []
        for x, y in ((left, top), (right, top), (right, bottom), (left, bottom)):
            across, down, divisor = (row[0] * x + row[1] * y + row[2] for row in self.to_picture)
            xs.append(across / divisor)
            ys.append(down / divisor)
        return [round(min(max(side, 0), 1), 4) for side in (min(xs), min(ys), max(xs), max(ys))]
