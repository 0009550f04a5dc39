"""What lies on top of a page and is not in its text: form fields, comments and strike-outs."""

import ctypes
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from .characters import DEFAULT_FONT_SIZE, Font
from .geometry import Box, Orientation
from .tick_boxes import TICKED, UNTICKED
from .words import Word, make_word

TICK_FIELD_TYPES = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)
TYPES_WITHOUT_COMMENT = (pdfium.FPDF_ANNOT_LINK, pdfium.FPDF_ANNOT_POPUP)
FIELD_PADDING = 2
MAX_ONE_LINE_FIELD_HEIGHT = 26
STRIKE_HEIGHTS = (0.5, 0.65)  # as shares of the marked area, whose height differs between programs


@dataclass
class PlacedText:
    box: Box
    text: str


@dataclass
class Annotations:
    fields: list[PlacedText] = field(default_factory=list)
    comments: list[PlacedText] = field(default_factory=list)
    strikes: list[Box] = field(default_factory=list)


def read_annotations(page: pypdfium2.PdfPage, orientation: Orientation) -> Annotations:
    found = Annotations()
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium.FPDFPage_GetAnnot(page, index)
        rectangle = pdfium.FS_RECTF()
        is_hidden = pdfium.FPDFAnnot_GetFlags(annotation) & pdfium.FPDF_ANNOT_FLAG_HIDDEN
        if pdfium.FPDFAnnot_GetRect(annotation, rectangle) and not is_hidden:
            left, right = sorted([rectangle.left, rectangle.right])
            bottom, top = sorted([rectangle.bottom, rectangle.top])
            box = orientation.box(left, bottom, right, top)
            kind = pdfium.FPDFAnnot_GetSubtype(annotation)
            contents = read_string(pdfium.FPDFAnnot_GetStringValue, annotation, b"Contents")
            if kind == pdfium.FPDF_ANNOT_WIDGET:
                found.fields.append(PlacedText(box, field_value(page.formenv, annotation)))
            elif kind == pdfium.FPDF_ANNOT_FREETEXT:
                found.fields.append(PlacedText(box, contents))
            elif contents and kind not in TYPES_WITHOUT_COMMENT:
                found.comments.append(PlacedText(box, contents))
            if kind == pdfium.FPDF_ANNOT_STRIKEOUT:
                found.strikes += strike_lines(annotation, orientation)
        pdfium.FPDFPage_CloseAnnot(annotation)
    return found


def has_entries(page: pypdfium2.PdfPage) -> bool:
    """Whether the page has any annotation other than links."""
    kinds = set()
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium.FPDFPage_GetAnnot(page, index)
        kinds.add(pdfium.FPDFAnnot_GetSubtype(annotation))
        pdfium.FPDFPage_CloseAnnot(annotation)
    return not kinds.issubset(TYPES_WITHOUT_COMMENT)


def field_value(form: Any, widget: Any) -> str:
    if not form:
        return read_string(pdfium.FPDFAnnot_GetStringValue, widget, b"V")
    if pdfium.FPDFAnnot_GetFormFieldType(form, widget) in TICK_FIELD_TYPES:
        return TICKED if pdfium.FPDFAnnot_IsChecked(form, widget) else UNTICKED
    # A list stores a code for each choice, such as "2", and shows its label.
    labels = [
        read_string(pdfium.FPDFAnnot_GetOptionLabel, form, widget, index)
        for index in range(pdfium.FPDFAnnot_GetOptionCount(form, widget))
        if pdfium.FPDFAnnot_IsOptionSelected(form, widget, index)
    ]
    return ", ".join(labels) or read_string(pdfium.FPDFAnnot_GetFormFieldValue, form, widget)


def strike_lines(annotation: Any, orientation: Orientation) -> list[Box]:
    lines = []
    for index in range(pdfium.FPDFAnnot_CountAttachmentPoints(annotation)):
        corners = pdfium.FS_QUADPOINTSF()
        pdfium.FPDFAnnot_GetAttachmentPoints(annotation, index, corners)
        xs = (corners.x1, corners.x2, corners.x3, corners.x4)
        ys = (corners.y1, corners.y2, corners.y3, corners.y4)
        area = orientation.box(min(xs), min(ys), max(xs), max(ys))
        for share in STRIKE_HEIGHTS:
            y = area.top + area.height * share
            lines.append(Box(area.left, y, area.right, y))
    return lines


def read_string(getter: Callable[..., int], *arguments: Any) -> str:
    """Call a PDFium function twice: for the length of its UTF-16 text, and then for the text."""
    buffer = (ctypes.c_ushort * (getter(*arguments, None, 0) // 2))()
    getter(*arguments, buffer, ctypes.sizeof(buffer))
    return " ".join(bytes(buffer).decode("utf-16-le", "replace").rstrip("\0").split())


def field_word(value: PlacedText, words: list[Word]) -> Word:
    """A field's value or a tick box as a word, on the baseline of the nearest text beside it."""
    box = value.box
    first_line_bottom = min(box.bottom, box.top + MAX_ONE_LINE_FIELD_HEIGHT)
    beside = [word for word in words if box.top - 1 < word.center_y < first_line_bottom + 1]
    if beside:
        label = max(beside, key=box.overlap_x)
        baseline, size = label.baseline, label.font.size
    else:
        size = DEFAULT_FONT_SIZE
        baseline = (box.top + first_line_bottom) / 2 + size / 4
    inside = Box(box.left + FIELD_PADDING, box.top, box.right - FIELD_PADDING, box.bottom)
    word = make_word(value.text, inside, baseline, Font("", size))
    word.is_field = value.text not in (TICKED, UNTICKED)
    return word
