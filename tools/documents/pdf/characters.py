"""A page's characters, with their places and fonts, as PDFium gives them."""

import ctypes
import math
import re
from dataclasses import dataclass
from statistics import mode
from string import digits

import pypdfium2
import pypdfium2.raw as pdfium

from ..marks import SUPERSCRIPTS
from .doubled_letters import restore_double_f
from .geometry import Box, Orientation
from .right_to_left import has_right_to_left, is_mostly_right_to_left
from .symbols import symbol_codes

DIRECTION_SAMPLES = 60
MAX_SLOPE = 0.1  # the lines of a scan slope a little
DEFAULT_FONT_SIZE = 10
MAX_FONT_NAME_BYTES = 128
BOLD_FONT_PATTERN = re.compile(r"bold|black|heavy|demi|cmbx|-medi\b", re.IGNORECASE)
# PDFium puts one of these in place of a hyphen at the end of a line, and leaves out the line break.
LINE_END_HYPHEN_PATTERN = re.compile("[\x02\ufffe]")


@dataclass(slots=True, eq=False)
class Character(Box):
    text: str
    index: int  # in the page's text


@dataclass(slots=True)
class Font:
    name: str
    size: float
    is_bold: bool = False
    is_turned: bool = False  # the text does not run in the page's main direction


class TextLayer:
    """A page's text in the order of drawing, and the place and font of each character by its index."""

    def __init__(self, page: pypdfium2.PdfPage) -> None:
        self.text_page = page.get_textpage()
        quarter_turns = main_direction(self.text_page)
        upright_rotation = -quarter_turns % 4 * 90
        if self.text_page.count_chars() and page.get_rotation() != upright_rotation:
            page.set_rotation(upright_rotation)  # PDFium jumbles text that is shown sideways
            self.text_page = page.get_textpage()
        self.handle = self.text_page.raw
        self.text = LINE_END_HYPHEN_PATTERN.sub("\xad", text_by_index(self.text_page))
        self.text = restore_double_f(page, self.text_page, self.text)
        self.has_right_to_left = has_right_to_left(self.text)
        self.orientation = Orientation(quarter_turns, is_mostly_right_to_left(self.text))
        self.fonts: dict[bytes, Font] = {}  # by the address of the object that draws the text
        self.rectangle = pdfium.FS_RECTF()

    def show_symbols(self, page: pypdfium2.PdfPage) -> None:
        """Replace each character of the Symbol font with the sign that it shows."""
        # One letter of a word may be in Symbol, as in "µg". Asking for each letter's font is slow.
        if any(symbol_codes(name) for name in font_names(page)):
            self.text = "".join(map(self.shown_character, range(len(self.text))))

    def shown_character(self, index: int) -> str:
        character = self.text[index]
        return character if character.isspace() else character.translate(symbol_codes(self.font(index).name))

    def box(self, index: int) -> Box:
        """The room that a character takes in its line, which is more than its ink covers."""
        rectangle = self.rectangle
        pdfium.FPDFText_GetLooseCharBox(self.handle, index, rectangle)
        return self.orientation.box(rectangle.left, rectangle.bottom, rectangle.right, rectangle.top)

    def characters(self, start: int, end: int) -> list[Character]:
        characters = []
        for index in range(start, end):
            box = self.box(index)
            text = self.text[index]
            if text in digits and self.is_raised_glyph(index):
                text = text.translate(SUPERSCRIPTS)
            characters.append(Character(box.left, box.top, box.right, box.bottom, text, index))
        return characters

    def ink(self, index: int) -> Box:
        return self.orientation.box(*self.text_page.get_charbox(index))

    def is_raised_glyph(self, index: int) -> bool:
        """Whether the ink is well above the baseline. A font's footnote marks are stored as plain digits."""
        ink = self.ink(index)
        lift = self.baseline(index) - ink.bottom
        return lift > ink.height / 2 > 0 and not self.font(index).is_turned

    def baseline(self, index: int) -> float:
        x, y = ctypes.c_double(), ctypes.c_double()
        pdfium.FPDFText_GetCharOrigin(self.handle, index, x, y)
        return self.orientation.point(x.value, y.value)[1]

    def is_inferred(self, index: int) -> bool:
        """Whether this is a space or a line break that PDFium added, and that the page does not draw."""
        return bool(pdfium.FPDFText_IsGenerated(self.handle, index) == 1)

    def font(self, index: int) -> Font:
        address = bytes(pdfium.FPDFText_GetTextObject(self.handle, index))
        if address not in self.fonts:
            self.fonts[address] = self.read_font(index)
        return self.fonts[address]

    def read_font(self, index: int) -> Font:
        matrix = pdfium.FS_MATRIX()
        pdfium.FPDFText_GetMatrix(self.handle, index, matrix)
        along, across = self.orientation.point(matrix.a, matrix.b)
        size = abs(pdfium.FPDFText_GetFontSize(self.handle, index)) * math.hypot(matrix.c, matrix.d)
        buffer = ctypes.create_string_buffer(MAX_FONT_NAME_BYTES)
        pdfium.FPDFText_GetFontInfo(self.handle, index, buffer, MAX_FONT_NAME_BYTES, None)
        name = buffer.value.decode("latin-1")
        is_bold = bool(BOLD_FONT_PATTERN.search(name))
        return Font(name, size or DEFAULT_FONT_SIZE, is_bold, abs(across) > abs(along) * MAX_SLOPE)


def font_names(page: pypdfium2.PdfPage) -> set[str]:
    fonts = {}  # by address, since thousands of objects may share one
    objects = [pdfium.FPDFPage_GetObject(page.raw, i) for i in range(pdfium.FPDFPage_CountObjects(page))]
    while objects:
        item = objects.pop()
        if font := pdfium.FPDFTextObj_GetFont(item):
            fonts[bytes(font)] = font
        else:  # a form object holds others. For any other kind, the count is -1.
            count = pdfium.FPDFFormObj_CountObjects(item)
            objects += [pdfium.FPDFFormObj_GetObject(item, index) for index in range(count)]
    names = set()
    buffer = ctypes.create_string_buffer(MAX_FONT_NAME_BYTES)
    for font in fonts.values():
        pdfium.FPDFFont_GetBaseFontName(font, buffer, MAX_FONT_NAME_BYTES)
        names.add(buffer.value.decode("latin-1"))
    return names


def main_direction(text_page: pypdfium2.PdfTextPage) -> int:
    """By how many quarter turns most of the text is turned."""
    count = text_page.count_chars()
    turns = []
    for index in range(0, count, count // DIRECTION_SAMPLES + 1):
        if not pdfium.FPDFText_IsGenerated(text_page.raw, index):
            turns.append(round(pdfium.FPDFText_GetCharAngle(text_page.raw, index) / (math.pi / 2)) % 4)
    return mode(turns) if turns else 0


def text_by_index(text_page: pypdfium2.PdfTextPage) -> str:
    """The page's text, with exactly one character for each of PDFium's indexes."""
    count = text_page.count_chars()
    text: str = text_page.get_text_range()
    if len(text) == count:
        return text
    codes = (pdfium.FPDFText_GetUnicode(text_page, index) for index in range(count))
    return "".join(chr(min(code, 0x10FFFF)) for code in codes)
