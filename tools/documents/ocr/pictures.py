"""The picture of one page of a file, as it is given to recognition."""

import math

import pypdfium2
import pypdfium2.raw as pdfium
from PIL import Image

from .. import pdf
from ..formats import PDF, SourceFile
from ..pictures import upright_page


def page_picture(source: SourceFile, number: int, max_side: int) -> Image.Image:
    """The page as a viewer shows it, on white."""
    if source.format is PDF:
        with pdf.open_pdf(source.data) as document:
            page = document[number - 1]
            return pdf.render_page(page, min(max_side, scanned_side(page) or max_side)).convert("RGB")
    upright = upright_page(source.data, number, max_side)
    flat = Image.new("RGB", upright.size, "white")
    flat.paste(upright, mask=upright)
    return flat


def scanned_side(page: pypdfium2.PdfPage) -> int | None:
    """The page's longer side in the pixels of its scan. Drawing it larger would hide how coarse that is."""
    objects = list(page.get_objects(max_depth=1))
    if len(objects) != 1 or objects[0].type != pdfium.FPDF_PAGEOBJ_IMAGE:
        return None
    left, bottom, right, top = objects[0].get_bounds()
    pixels_per_point = max(objects[0].get_px_size()) / max(right - left, top - bottom, 1)
    return math.ceil(float(max(page.get_size()) * pixels_per_point))
