"""Everything that stands on one page, read as far as phrases and with no order yet."""

from dataclasses import dataclass, field

import pypdfium2

from ..document import Paragraph
from ..marks import PICTURE_MARK, format_remark
from .annotations import Annotations, PlacedText, field_word, read_annotations
from .characters import TextLayer
from .chart_areas import is_axis_tick
from .drawings import Drawings, read_drawings
from .formulas import read_formulas
from .geometry import Box, Orientation
from .phrases import Phrase, find_phrases, find_turned_phrases
from .regions import PlacedBlock
from .symbols import UNKNOWN_CHARACTER
from .tick_boxes import find_tick_boxes
from .words import Word, mark_struck_words, read_words

MIN_PICTURE_SHARE = 0.03  # of the page's area
MIN_SCAN_SHARE = 0.5
MAX_STAMPED_WORDS = 25  # a scanner or a court may stamp as many on a scan


@dataclass
class PageContent:
    box: Box
    orientation: Orientation
    phrases: list[Phrase] = field(default_factory=list)
    turned_phrases: list[Phrase] = field(default_factory=list)
    drawings: Drawings = field(default_factory=Drawings)
    remarks: list[PlacedBlock] = field(default_factory=list)  # comments, and the marks of pictures
    is_scan: bool = False


def read_content(page: pypdfium2.PdfPage) -> PageContent:
    layer = TextLayer(page)
    layer.show_symbols(page)
    orientation = layer.orientation
    box = orientation.box(*page.get_bbox())
    drawings = read_drawings(page, orientation)
    annotations = read_annotations(page, orientation)

    words = read_words(layer)
    if sum(UNKNOWN_CHARACTER in word.text for word in words) > len(words) / 2:
        return PageContent(box, orientation, is_scan=True)  # its fonts do not say what their letters are
    strikes = [rule for rule in drawings.horizontal_rules if not is_axis_tick(rule, drawings.vertical_rules)]
    words = mark_struck_words(layer, words, strikes + annotations.strikes)
    words = read_formulas(layer, words, drawings.horizontal_rules)
    squares = [square for square in drawings.squares if not is_in_field(square, annotations)]
    ticks = [PlacedText(*tick) for tick in find_tick_boxes(page, orientation, squares, words).items()]
    words = add_entries(words, annotations.fields, ticks)
    if not words:
        return PageContent(box, orientation, is_scan=not drawings.is_empty, remarks=comments(annotations))

    pictures = [picture for picture in drawings.pictures if area_share(picture, box) > MIN_PICTURE_SHARE]
    picture_share = sum(area_share(picture, box) for picture in drawings.pictures)
    return PageContent(
        box,
        orientation,
        find_phrases(words, drawings.vertical_rules),
        find_turned_phrases(words),
        drawings,
        comments(annotations)
        + [remark_at(picture.center_x, picture.top, PICTURE_MARK) for picture in pictures],
        is_scan=len(words) < MAX_STAMPED_WORDS and picture_share > MIN_SCAN_SHARE,
    )


def is_in_field(square: Box, annotations: Annotations) -> bool:
    return any(value.box.holds_center_of(square) for value in annotations.fields)


def add_entries(words: list[Word], fields: list[PlacedText], ticks: list[PlacedText]) -> list[Word]:
    """Add what was filled in or ticked, in place of the blank line or the printed box under it."""
    entries = [field_word(entry, words) for entry in fields + ticks if entry.text]
    kept = []
    for word in words:
        if word.text.startswith("___"):
            others = [other for other in words + entries if other is not word]
            is_replaced = any(
                word.overlap_x(other) > other.width / 2
                and abs(word.baseline - other.baseline) < word.height * 0.7
                for other in others
            )
        elif len(word.text) == 1:
            is_replaced = any(entry.holds_center_of(word) for entry in entries if not entry.is_field)
        else:
            is_replaced = False
        if not is_replaced:
            kept.append(word)
    return kept + entries


def comments(annotations: Annotations) -> list[PlacedBlock]:
    return [
        remark_at(comment.box.center_x, comment.box.bottom, format_remark("Comment", comment.text))
        for comment in annotations.comments
    ]


def remark_at(x: float, y: float, text: str) -> PlacedBlock:
    return PlacedBlock(x, y, x, y, Paragraph(text))


def area_share(box: Box, page: Box) -> float:
    return box.width * box.height / max(page.width * page.height, 1)
