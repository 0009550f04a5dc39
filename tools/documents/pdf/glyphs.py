"""What stands where on a PDF page. A PDF holds no words, lines or tables: only glyphs at places."""

import ctypes
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import mode
from typing import Any
from unicodedata import normalize

import pypdfium2.raw as pdfium
from pypdfium2 import PdfMatrix

from ..marks import PICTURE_MARK, TextStyle, format_remark

Box = tuple[float, float, float, float]  # left, bottom, right, top
Bar = tuple[float, float, float]  # a thin line's two ends, and its place across them
SOFT_HYPHEN = "\xad"
WORD = re.compile(r"[^\s\xad]+\xad?")
UNKNOWN = re.compile("[\x00-\x08\x0e-\x1f\ud800-\uf8ff]")
TIDY = {code: normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)} | {0xF0B7: "•", 0xF0A7: "•"}
SMALLEST_PICTURE = 0.03  # of the page
TICKED = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)
NO_COMMENT = [getattr(pdfium, f"FPDF_ANNOT_{kind}") for kind in ("LINK", "POPUP", "WIDGET", "FREETEXT")]


@dataclass(slots=True)
class PdfWord:
    """Letters on one baseline, measured along the page's main direction of writing."""

    text: str
    left: float
    right: float
    base: float
    size: float
    before: str = "\n"  # the space that parts it from the last word
    style: TextStyle = ""


class Glyphs:
    def __init__(self, page: Any) -> None:
        self.page, self.layer = page, page.get_textpage()
        total = self.layer.count_chars()
        sample = (pdfium.FPDFText_GetCharAngle(self.layer, at) for at in range(0, total, total // 15 + 1))
        quarters = mode([round(angle / math.pi * 2) % 4 for angle in sample] or [0])
        self.turn = 1j**quarters
        if total and page.get_rotation() != -quarters % 4 * 90:  # PDFium jumbles what is shown sideways
            page.set_rotation(-quarters % 4 * 90)
            self.layer = page.get_textpage()
        self.raw, total = self.layer.raw, self.layer.count_chars()
        text = self.layer.get_text_range()
        if len(text) != total:  # its places would not be those of the characters
            text = "".join(
                chr(min(pdfium.FPDFText_GetUnicode(self.raw, at), 0x10FFFF)) for at in range(total)
            )
        self.text = re.sub("[\x02\ufffe]", SOFT_HYPHEN, text.replace(SOFT_HYPHEN, "-"))
        self.matrix = pdfium.FS_MATRIX()

    def text_object(self, index: int) -> int | None:
        """The address of the object that drew a character."""
        return ctypes.cast(pdfium.FPDFText_GetTextObject(self.raw, index), ctypes.c_void_p).value

    def upright(self, box: Box) -> Box:
        if self.turn == 1:
            return box
        one, other = (complex(*corner) * self.turn for corner in (box[:2], box[2:]))
        (left, right), (bottom, top) = sorted([one.real, other.real]), sorted([one.imag, other.imag])
        return left, bottom, right, top

    def extent(self, start: int, end: int) -> tuple[float, float]:
        """Where a stretch of characters begins and ends."""
        sides = []
        for index in (start, end - 1):
            box = pdfium.FS_RECTF()
            pdfium.FPDFText_GetLooseCharBox(self.raw, index, box)
            sides += [box.left, box.top, box.right, box.bottom]
        along = sides[::2] if self.turn.real else sides[1::2]
        sign = self.turn.real - self.turn.imag
        return (min(along), max(along)) if sign > 0 else (-max(along), -min(along))

    def baseline(self, index: int) -> float:
        x, y = ctypes.c_double(), ctypes.c_double()
        pdfium.FPDFText_GetCharOrigin(self.raw, index, x, y)
        return float((complex(x.value, y.value) * self.turn).imag)

    def words(self) -> Iterator[PdfWord]:
        """Words that were drawn in one go share a baseline and a size, which saves asking for each."""
        end = 0
        drawn: int | None = None
        model: PdfWord | None = None
        for found in WORD.finditer(self.text):
            before, (start, end) = self.text[end : found.start()], found.span()
            earlier, drawn = drawn, self.text_object(end - 1)
            if model and drawn == earlier:
                yield PdfWord(tidy(found[0]), *self.extent(start, end), model.base, model.size, before)
                continue
            is_whole = drawn == self.text_object(start)
            yield from (pieces := list(self.pieces(start, end, before, is_whole)))
            last = pieces[-1]
            model = None if any(abs(y - last.base) < last.size for *_, y in self.rules) else last

    def pieces(self, start: int, end: int, before: str, is_whole: bool) -> Iterator[PdfWord]:
        """A word, broken wherever it leaves its baseline."""
        bases = [] if is_whole else [self.baseline(at) for at in range(start, end)]
        breaks = [start + at for at in range(1, len(bases)) if abs(bases[at] - bases[at - 1]) > 0.6]
        for first, last in pairwise([start, *breaks, end]):
            word = self.word(first, last, before)
            if breaks and abs((complex(self.matrix.a, self.matrix.b) * self.turn).imag) > self.scale / 10:
                yield self.word(first, end, before)  # it runs another way, as a watermark does
                return
            yield from self.parted(word, first, last) if self.rules else [word]
            before = ""

    def word(self, start: int, end: int, before: str) -> PdfWord:
        pdfium.FPDFText_GetMatrix(self.raw, start, self.matrix)
        self.scale = math.hypot(self.matrix.c, self.matrix.d)
        size = abs(pdfium.FPDFText_GetFontSize(self.raw, start)) * self.scale or 10
        return PdfWord(
            tidy(self.text[start:end]), *self.extent(start, end), self.baseline(start), size, before
        )

    def parted(self, word: PdfWord, start: int, end: int) -> Iterator[PdfWord]:
        """The word, or its pieces where a line runs through some of it."""
        low, high = word.base + word.size * 0.18, word.base + word.size * 0.48
        near = [(a, b) for a, b, y in self.rules if low < y < high and a < word.right and b > word.left]
        if not near:
            yield word
            return
        middles = (sum(self.extent(at, at + 1)) / 2 for at in range(start, end))
        struck = [any(a < middle < b for a, b in near) for middle in middles]
        breaks = [at for at in range(1, len(struck)) if struck[at] != struck[at - 1]]
        for first, last in pairwise([0, *breaks, len(struck)]):
            piece = self.word(start + first, start + last, "" if first else word.before)
            piece.style = "struck out" if struck[first] else ""
            yield piece

    @cached_property
    def shapes(self) -> list[tuple[int, Box]]:
        return list(
            self.shapes_in(self.page.raw, pdfium.FPDFPage_CountObjects, pdfium.FPDFPage_GetObject, [])
        )

    def shapes_in(self, parent: Any, total: Any, nth: Any, outer: list[Any]) -> Iterator[tuple[int, Box]]:
        sides = [ctypes.c_float() for _ in range(4)]
        for at in range(min(total(parent), 20_000)):
            kind = pdfium.FPDFPageObj_GetType(shape := nth(parent, at))
            if kind == pdfium.FPDF_PAGEOBJ_FORM:
                pdfium.FPDFPageObj_GetMatrix(shape, matrix := pdfium.FS_MATRIX())
                inside = pdfium.FPDFFormObj_CountObjects, pdfium.FPDFFormObj_GetObject
                yield from self.shapes_in(shape, *inside, [PdfMatrix.from_raw(matrix), *outer])
            elif kind != pdfium.FPDF_PAGEOBJ_TEXT and pdfium.FPDFPageObj_GetBounds(shape, *sides):
                box = sides[0].value, sides[1].value, sides[2].value, sides[3].value
                for placing in outer:
                    box = placing.on_rect(*box)
                yield kind, self.upright(box)

    @cached_property
    def bars(self) -> list[Bar]:
        thin = (box for _, box in self.shapes if box[3] - box[1] < 2.6 and box[2] - box[0] > 3)
        return [(left, right, (bottom + top) / 2) for left, bottom, right, top in thin][:2000]

    @cached_property
    def posts(self) -> list[Bar]:
        thin = (box for _, box in self.shapes if box[2] - box[0] < 2.6 and box[3] - box[1] > 6)
        return [(bottom, top, round((left + right) / 2, 0)) for left, bottom, right, top in thin][:2000]

    @cached_property
    def rules(self) -> list[Bar]:
        """Bars that begin and end at a character, as a strike does and a chart's grid does not."""
        found = []
        for left, right, y in self.bars:
            ends = (complex(x, y) / self.turn for x in (left + 2, right - 2))
            if all(pdfium.FPDFText_GetCharIndexAtPos(self.raw, at.real, at.imag, 8, 2) >= 0 for at in ends):
                found.append((left, right, y))
        for kind, _, note in self.annotations():
            for at in range(
                pdfium.FPDFAnnot_CountAttachmentPoints(note) * (kind == pdfium.FPDF_ANNOT_STRIKEOUT)
            ):
                pdfium.FPDFAnnot_GetAttachmentPoints(note, at, quad := pdfium.FS_QUADPOINTSF())
                xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
                left, bottom, right, top = self.upright((min(xs), min(ys), max(xs), max(ys)))
                found += [(left, right, bottom + (top - bottom) * share) for share in (0.35, 0.5)]
        return found

    def annotations(self) -> Iterator[tuple[int, Box, Any]]:
        for at in range(pdfium.FPDFPage_GetAnnotCount(self.page.raw)):
            note, box = pdfium.FPDFPage_GetAnnot(self.page.raw, at), pdfium.FS_RECTF()
            if pdfium.FPDFAnnot_GetRect(note, box):
                yield (
                    pdfium.FPDFAnnot_GetSubtype(note),
                    self.upright((box.left, box.bottom, box.right, box.top)),
                    note,
                )
            pdfium.FPDFPage_CloseAnnot(note)

    def fields(self) -> Iterator[PdfWord]:
        """What was filled in, which the page's own text does not hold."""
        form = self.page.formenv
        for kind, (left, bottom, right, top), note in self.annotations():
            text = string(
                pdfium.FPDFAnnot_GetStringValue,
                note,
                b"Contents" if kind == pdfium.FPDF_ANNOT_FREETEXT else b"V",
            )
            if kind == pdfium.FPDF_ANNOT_WIDGET and form:
                text = string(pdfium.FPDFAnnot_GetFormFieldValue, form, note)
                if pdfium.FPDFAnnot_GetFormFieldType(form, note) in TICKED:
                    text = "☒" if pdfium.FPDFAnnot_IsChecked(form, note) else "☐"
            if text.strip() and not pdfium.FPDFAnnot_GetFlags(note) & pdfium.FPDF_ANNOT_FLAG_HIDDEN:
                yield PdfWord(
                    " ".join(text.split()), left + 2, right - 2, max((bottom + top) / 2 - 4, top - 16), 12
                )

    def remarks(self) -> Iterator[tuple[float, str]]:
        """Comments and pictures, each with its height on the page."""
        for kind, box, note in self.annotations():
            if kind not in NO_COMMENT and (
                text := string(pdfium.FPDFAnnot_GetStringValue, note, b"Contents")
            ):
                yield box[1], format_remark("Comment", text)
        yield from ((top, PICTURE_MARK) for share, top in self.pictures() if share > SMALLEST_PICTURE)

    def pictures(self) -> Iterator[tuple[float, float]]:
        """The share of the page that each covers, and its top."""
        for kind, (left, bottom, right, top) in self.shapes:
            if kind == pdfium.FPDF_PAGEOBJ_IMAGE:
                yield (right - left) * (top - bottom) / math.prod(self.page.get_size()), top


def tidy(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text
    paired = text.translate(TIDY).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return UNKNOWN.sub("\ufffd", paired)


def string(getter: Any, *arguments: Any) -> str:
    buffer = (ctypes.c_ushort * (getter(*arguments, None, 0) // 2))()
    getter(*arguments, buffer, ctypes.sizeof(buffer))
    return bytes(buffer).decode("utf-16-le", "replace").rstrip("\0")
