"""What a page draws besides text: rules, shaded areas, small squares, curves and pictures."""

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from .geometry import Box, Orientation

# A map or a chart can have very many shapes, and none of them belongs to a table.
MAX_BACKGROUND_SHAPES = 2
MAX_OBJECTS = 50_000
MAX_RULES = 1_000
MAX_RULE_THICKNESS = 3.1
MIN_RULE_LENGTH = 3
MAX_RULE_GAP = 1.1  # a table's rule is often drawn in pieces, one for each cell
RECTANGLE_SEGMENTS = 5
MAX_PATH_SEGMENTS = 2_000
MAX_SLANT = 0.5
MIN_SQUARE_SIDE = 6
MAX_SQUARE_SIDE = 22
MIN_CURVE_SIDE = 25  # a smaller shape is an icon, or a letter of a logo
MIN_FLAT_PLOT_WIDTH = 150  # a shorter line may be a sparkline in a table's cell
WHITE = (255, 255, 255)

Color = tuple[int, ...]  # red, green, blue and alpha


class Segment(NamedTuple):
    """A piece of a path."""

    box: Box
    is_rule: bool  # it is a horizontal or vertical line


@dataclass
class Drawings:
    horizontal_rules: list[Box] = field(default_factory=list)
    vertical_rules: list[Box] = field(default_factory=list)
    shades: list[Box] = field(default_factory=list)  # filled areas, such as the stripes of a table
    shade_colors: dict[Box, Color] = field(default_factory=dict)
    squares: list[Box] = field(default_factory=list)  # shapes of the size of a tick box
    curves: list[Box] = field(default_factory=list)  # such as the slices of a pie, or a plotted line
    pictures: list[Box] = field(default_factory=list)
    is_empty: bool = True  # or it has nothing but a background, such as a band of colour


def read_drawings(page: pypdfium2.PdfPage, orientation: Orientation) -> Drawings:
    drawings = Drawings()
    objects = (pdfium.FPDFPage_GetObject(page.raw, i) for i in range(pdfium.FPDFPage_CountObjects(page)))
    for count, (shape, placement) in enumerate(islice(walk_shapes(objects, None), MAX_OBJECTS), 1):
        sides = [ctypes.c_float() for _ in range(4)]
        if not pdfium.FPDFPageObj_GetBounds(shape, *sides):
            continue
        bounds = [side.value for side in sides]
        box = orientation.box(*(placement.on_rect(*bounds) if placement else bounds))
        is_rectangle = 0 < pdfium.FPDFPath_CountSegments(shape) <= RECTANGLE_SEGMENTS
        if not is_rectangle or count > MAX_BACKGROUND_SHAPES:
            drawings.is_empty = False
        if pdfium.FPDFPageObj_GetType(shape) == pdfium.FPDF_PAGEOBJ_IMAGE and not is_thin(box):
            drawings.pictures.append(box)
        elif is_thin(box) and pdfium.FPDFPath_CountSegments(shape) <= RECTANGLE_SEGMENTS:
            if not is_white(shape):
                add_rule(drawings, box)
        elif is_small_square(box):
            drawings.squares.append(box)
        else:
            add_path(drawings, shape, box, placement, orientation)
    drawings.horizontal_rules = join_rules(drawings.horizontal_rules)[:MAX_RULES]
    vertical_rules = join_rules([transpose(rule) for rule in drawings.vertical_rules])
    drawings.vertical_rules = [transpose(rule) for rule in vertical_rules[:MAX_RULES]]
    drawings.shades = drawings.shades[:MAX_RULES]
    return drawings


def walk_shapes(objects: Iterator[Any], placement: Any) -> Iterator[tuple[Any, Any]]:
    """Each object that is not text, with the matrix that places it if it is inside a form object."""
    for shape in objects:
        kind = pdfium.FPDFPageObj_GetType(shape)
        if kind == pdfium.FPDF_PAGEOBJ_FORM:
            count = pdfium.FPDFFormObj_CountObjects(shape)
            children = (pdfium.FPDFFormObj_GetObject(shape, index) for index in range(count))
            yield from walk_shapes(children, object_matrix(shape, placement))
        elif kind != pdfium.FPDF_PAGEOBJ_TEXT:
            yield shape, placement


def object_matrix(shape: Any, placement: Any) -> Any:
    raw_matrix = pdfium.FS_MATRIX()
    pdfium.FPDFPageObj_GetMatrix(shape, raw_matrix)
    matrix = pypdfium2.PdfMatrix.from_raw(raw_matrix)
    return matrix.multiply(placement) if placement else matrix


def is_thin(box: Box) -> bool:
    return min(box.width, box.height) < MAX_RULE_THICKNESS


def is_small_square(box: Box) -> bool:
    return MIN_SQUARE_SIDE < box.width < MAX_SQUARE_SIDE and abs(box.width - box.height) < box.width / 8


def add_rule(drawings: Drawings, box: Box) -> None:
    if box.width >= box.height:
        drawings.horizontal_rules.append(box)
    else:
        drawings.vertical_rules.append(box)


def add_path(drawings: Drawings, path: Any, box: Box, placement: Any, orientation: Orientation) -> None:
    """Add a shape that may be a shaded area, a cell's outline, several rules, or a curve."""
    fill_mode, is_stroked = ctypes.c_int(), ctypes.c_int()
    if not pdfium.FPDFPath_GetDrawMode(path, fill_mode, is_stroked):
        return
    segment_count = pdfium.FPDFPath_CountSegments(path)
    is_one_rectangle = segment_count <= RECTANGLE_SEGMENTS
    if fill_mode.value and is_one_rectangle and not is_white(path):
        drawings.shades.append(box)
        drawings.shade_colors[box] = read_color(path, pdfium.FPDFPageObj_GetFillColor)
    if segment_count > MAX_PATH_SEGMENTS or (is_one_rectangle and not is_stroked.value):
        return
    segments = list(path_segments(path, object_matrix(path, placement), orientation))
    if is_curve(box, segments):  # its level pieces are no rules, and do not strike out a label
        drawings.curves.append(box)
    elif not is_white(path):
        for segment in segments:
            if segment.is_rule:
                add_rule(drawings, segment.box)


def is_curve(box: Box, segments: list[Segment]) -> bool:
    """Whether a shape is large and mostly bent. A rounded frame is not, nor is one line across a cell."""
    bent = [segment.box for segment in segments if not segment.is_rule]
    bent_length = sum(piece.width + piece.height for piece in bent)
    is_large = min(box.width, box.height) > MIN_CURVE_SIDE
    is_flat_plot = (
        box.width > MIN_FLAT_PLOT_WIDTH and bent_length > box.width / 2 and box.height < MIN_CURVE_SIDE
    )
    return len(bent) > 1 and (is_flat_plot or (is_large and bent_length > max(box.width, box.height)))


def is_white(shape: Any) -> bool:
    """Whether a path is white or transparent. Web pages hide a table's borders in that way."""
    fill_mode, is_stroked = ctypes.c_int(), ctypes.c_int()
    if not pdfium.FPDFPath_GetDrawMode(shape, fill_mode, is_stroked):
        return False
    get_color = pdfium.FPDFPageObj_GetStrokeColor if is_stroked.value else pdfium.FPDFPageObj_GetFillColor
    color = read_color(shape, get_color)
    return bool(color) and (color[3] == 0 or color[:3] == WHITE)


def read_color(shape: Any, get_color: Any) -> Color:
    """Empty if the shape has none."""
    parts = [ctypes.c_uint() for _ in range(4)]
    return tuple(part.value for part in parts) if get_color(shape, *parts) else ()


def path_segments(path: Any, matrix: Any, orientation: Orientation) -> Iterator[Segment]:
    raw_x, raw_y = ctypes.c_float(), ctypes.c_float()
    last_x = last_y = 0.0
    for index in range(pdfium.FPDFPath_CountSegments(path)):
        segment = pdfium.FPDFPath_GetPathSegment(path, index)
        pdfium.FPDFPathSegment_GetPoint(segment, raw_x, raw_y)
        x, y = orientation.point(*matrix.on_point(raw_x.value, raw_y.value))
        kind = pdfium.FPDFPathSegment_GetType(segment)
        box = Box(min(x, last_x), min(y, last_y), max(x, last_x), max(y, last_y))
        if kind != pdfium.FPDF_SEGMENT_MOVETO:
            yield Segment(box, kind == pdfium.FPDF_SEGMENT_LINETO and min(box.width, box.height) < MAX_SLANT)
        last_x, last_y = x, y


def join_rules(pieces: list[Box]) -> list[Box]:
    """Join the horizontal pieces that continue one another. The result is sorted from top to bottom."""
    rules: list[Box] = []
    pieces = sorted(pieces, key=lambda piece: (round(piece.center_y), piece.left))
    for piece in pieces:
        is_level = bool(rules) and round(piece.center_y) == round(rules[-1].center_y)
        if is_level and piece.left - rules[-1].right < MAX_RULE_GAP:
            rules[-1].right = max(rules[-1].right, piece.right)
        else:
            rules.append(piece)
    return [rule for rule in rules if rule.width > MIN_RULE_LENGTH]


def transpose(box: Box) -> Box:
    return Box(box.top, box.left, box.bottom, box.right)
