"""Putting back the second letter of an italic "ff", which PDFium may drop.

Some files make bold type by drawing each letter twice, so PDFium drops a letter that mostly covers the same
letter before it. An italic "f" leans so far that two in a row pass for that, and "effect" becomes "ef ect".
"""

import ctypes
import re
from itertools import pairwise

import pypdfium2
import pypdfium2.raw as pdfium

F_BEFORE_SPACE_PATTERN = re.compile(r"f(?=\s|\Z)")
# Both are shares of the width of the letter's ink. A letter that is drawn twice for bold type moves less.
MIN_SHIFT = 0.25
MAX_SHIFT = 0.55
# The next letter of the same word begins under the second "f", by at least this share of its width.
MIN_OVERLAP = 0.2
BOX_TOLERANCE = 0.05  # in points

Bounds = tuple[float, ...]  # left, bottom, right and top


def restore_double_f(page: pypdfium2.PdfPage, text_page: pypdfium2.PdfTextPage, text: str) -> str:
    """The text with each "ff" whole. It keeps its length, since each character has its index in PDFium."""
    suspects = [match.start() for match in F_BEFORE_SPACE_PATTERN.finditer(text)]
    suspects = [index for index in suspects if is_leaning_and_alone(text_page, index)]
    if not suspects:
        return text
    objects = [pdfium.FPDFPage_GetObject(page.raw, i) for i in range(pdfium.FPDFPage_CountObjects(page))]
    next_objects = {bytes(first): second for first, second in pairwise(objects)}

    characters = list(text)
    for index in suspects:
        own = pdfium.FPDFText_GetTextObject(text_page.raw, index)
        following = next_objects.get(bytes(own))
        if not following or not is_same_letter_again(bounds_of(own), bounds_of(following)):
            continue
        left, _, right, _ = bounds_of(following)
        has_next = text[index + 1 : index + 2] == " " and index + 2 < len(text)
        if has_next and text_page.get_charbox(index + 2)[0] < right - (right - left) * MIN_OVERLAP:
            characters[index + 1] = "f"  # PDFium put a space where the letter was
        else:
            characters[index] = "ﬀ"
    return "".join(characters)


def is_leaning_and_alone(text_page: pypdfium2.PdfTextPage, index: int) -> bool:
    """Whether an "f" is drawn by itself, and its ink begins left of its origin, as an italic one's does."""
    x, y = ctypes.c_double(), ctypes.c_double()
    pdfium.FPDFText_GetCharOrigin(text_page.raw, index, x, y)
    left, _, right, _ = text_page.get_charbox(index)
    if left >= x.value:
        return False
    object_left, _, object_right, _ = bounds_of(pdfium.FPDFText_GetTextObject(text_page.raw, index))
    return bool(object_right - object_left < right - left + BOX_TOLERANCE)


def is_same_letter_again(first: Bounds, second: Bounds) -> bool:
    """Whether the second has the first one's size and height, and stands one letter further on."""
    left, bottom, right, top = (theirs - ours for ours, theirs in zip(first, second, strict=True))
    has_same_size = max(abs(right - left), abs(bottom), abs(top)) < BOX_TOLERANCE
    width = first[2] - first[0]
    return has_same_size and MIN_SHIFT * width < left < MAX_SHIFT * width


def bounds_of(page_object: object) -> Bounds:
    sides = [ctypes.c_float() for _ in range(4)]
    pdfium.FPDFPageObj_GetBounds(page_object, *sides)
    return tuple(side.value for side in sides)
