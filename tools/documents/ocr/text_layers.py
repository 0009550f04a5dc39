"""Telling whether a PDF page's text is a layer that another program recognised from the page's picture."""

from contextlib import closing

import pypdfium2
import pypdfium2.raw as pdfium
from PIL import ImageChops

MIN_PICTURE_SHARE = 0.25  # of the page's area
MAX_SIDE_PIXELS = 1200
# A character that can be seen changes over ten pixels. A scan may have a few, in a stamp.
MAX_PIXELS_PER_CHARACTER = 3


def has_recognised_layer(file: pypdfium2.PdfDocument, number: int) -> bool:
    """Whether the page is a picture that looks the same without its text.

    Such text may be invisible, transparent or under the picture. That of a slide is on top of it.
    """
    try:
        page = file[number - 1]
    except pypdfium2.PdfiumError:
        return False
    with closing(page):
        objects = list(page.get_objects(filter=[pdfium.FPDF_PAGEOBJ_IMAGE, pdfium.FPDF_PAGEOBJ_TEXT]))
        pictures = [each.get_bounds() for each in objects if each.type == pdfium.FPDF_PAGEOBJ_IMAGE]
        picture_area = sum((right - left) * (top - bottom) for left, bottom, right, top in pictures)
        width, height = page.get_size()
        if picture_area <= width * height * MIN_PICTURE_SHARE:
            return False
        character_count: int = page.get_textpage().count_chars()
        scale = min(MAX_SIDE_PIXELS / max(width, height), 1)
        with_text = page.render(scale=scale, grayscale=True).to_pil()
        for each in objects:
            if each.type == pdfium.FPDF_PAGEOBJ_TEXT:  # the change is forgotten when the page is closed
                pdfium.FPDFTextObj_SetTextRenderMode(each, pdfium.FPDF_TEXTRENDERMODE_INVISIBLE)
        without_text = page.render(scale=scale, grayscale=True).to_pil()
        changed_count = sum(ImageChops.difference(with_text, without_text).histogram()[1:])
    return bool(changed_count < character_count * MAX_PIXELS_PER_CHARACTER * scale**2)
