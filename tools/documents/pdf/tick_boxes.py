"""Tick boxes that are drawn as shapes. A tick can be drawn in any way, so the page's picture decides."""

import pypdfium2
from PIL import Image

from .geometry import Box, Orientation, to_pixels
from .words import Word

TICKED = "☒"
UNTICKED = "☐"
UNCLEAR = "[Tick box, not read]"
TICK_CHARACTERS = set("xX×✓✔✗✘√•●■\ufffd")
MAX_SQUARES = 400
PICTURE_SIDE_PIXELS = 2400
BORDER_SHARE = 0.27  # of a box's side; what is further in than this is its inside
MIN_CONTRAST = 60  # between grey levels, which run from 0 to 255
MIN_FAINT_CONTRAST = 15
MIN_PAPER_LEVEL = 200
MAX_SIZE_DIFFERENCE = 2.5


def find_tick_boxes(
    page: pypdfium2.PdfPage, orientation: Orientation, squares: list[Box], words: list[Word]
) -> dict[Box, str]:
    """The squares and circles that are tick boxes, each with its sign."""
    if len(squares) > MAX_SQUARES:
        return {}
    candidates = [square for square in outermost(squares) if could_be_tick_box(square, words)]
    if not candidates:
        return {}
    scale = PICTURE_SIDE_PIXELS / max(page.get_size())
    picture = page.render(scale=scale, grayscale=True).to_pil().convert("L")
    empty, marked, solid, faint = [], [], [], []
    for square in candidates:
        whole = crop(picture, page, orientation, square)
        border = round(whole.width * BORDER_SHARE)
        darkest, lightest = grey_range(
            whole.crop((border, border, whole.width - border, whole.height - border))
        )
        if lightest - darkest > MIN_CONTRAST:
            marked.append(square)
        elif darkest < MIN_PAPER_LEVEL:
            solid.append(square)
        elif darkest - grey_range(whole)[0] > MIN_CONTRAST:  # it has an outline
            empty.append(square)
        elif lightest - grey_range(whole)[0] > MIN_FAINT_CONTRAST:  # such as a box that is greyed out
            faint.append(square)
    # Bullets, icons and the keys of a chart look like ticked boxes, but have no empty box of their size.
    ticked = [square for square in marked + solid if has_same_size(square, empty)]
    ticked += [square for square in marked if has_square_outline(crop(picture, page, orientation, square))]
    unclear = [square for square in faint if has_same_size(square, empty + ticked)]
    return dict.fromkeys(empty, UNTICKED) | dict.fromkeys(ticked, TICKED) | dict.fromkeys(unclear, UNCLEAR)


def outermost(squares: list[Box]) -> list[Box]:
    """Leave out each square that lies in another, such as a box's own filling or its tick."""
    kept: list[Box] = []
    for square in sorted(squares, key=lambda square: -square.width):
        if not any(other.holds_center_of(square) for other in kept):
            kept.append(square)
    return kept


def could_be_tick_box(square: Box, words: list[Word]) -> bool:
    """Whether there is text on the square's line, and none in it but a tick."""
    level_words = [word for word in words if square.top < word.center_y < square.bottom]
    inside = [word for word in level_words if word.overlap_x(square) > min(word.width, square.width) / 2]
    return len(level_words) > len(inside) and all(word.text in TICK_CHARACTERS for word in inside)


def has_same_size(square: Box, others: list[Box]) -> bool:
    return any(abs(square.width - other.width) < MAX_SIZE_DIFFERENCE for other in others)


def has_square_outline(picture: Image.Image) -> bool:
    """Whether ink reaches all four corners, as it does in a box and does not in most icons."""
    side = max(round(picture.width * BORDER_SHARE * 0.7), 1)
    for left in (0, picture.width - side):
        for top in (0, picture.height - side):
            if grey_range(picture.crop((left, top, left + side, top + side)))[0] > MIN_PAPER_LEVEL:
                return False
    return True


def grey_range(picture: Image.Image) -> tuple[int, int]:
    levels = picture.tobytes() or b"\xff"
    return min(levels), max(levels)


def crop(picture: Image.Image, page: pypdfium2.PdfPage, orientation: Orientation, box: Box) -> Image.Image:
    pixels = to_pixels(page, orientation, box, picture.size)
    return picture.crop((int(pixels.left), int(pixels.top), int(pixels.right), int(pixels.bottom)))
