"""Reading a picture file, and handing pictures over as data URIs.

A picture for a model is not scaled or turned here, since the agent prepares every picture that it sends.
"""

import base64
import io

from PIL import Image, ImageOps

from .document import Document, Paragraph, Section
from .marks import SCAN_MARK

PILLOW_FORMATS = ["PNG", "JPEG", "WEBP", "GIF", "TIFF", "BMP"]
# The kinds of picture that a tool's result may hold. Pillow calls the JPEG files of many phones MPO.
RESULT_KINDS = {"PNG": "png", "JPEG": "jpeg", "MPO": "jpeg", "WEBP": "webp", "GIF": "gif"}
PNG_MODES = ("1", "L", "LA", "P", "RGB", "RGBA", "I;16", "I;16B")


def read(data: bytes, max_pages: int) -> Document:
    """A page with no text for the picture, or for each page of a TIFF file."""
    with Image.open(io.BytesIO(data), formats=PILLOW_FORMATS) as image:
        page_count = min(getattr(image, "n_frames", 1), max_pages) if image.format == "TIFF" else 1
        kind = f"picture of {image.width} × {image.height} pixels"
    pages = []
    for number in range(1, page_count + 1):
        marker = f"[Page {number}]" if page_count > 1 else ""
        pages.append(Section([Paragraph(SCAN_MARK)], number, marker))
    return Document(kind, pages, "page")


def page_data_uri(data: bytes, number: int) -> str:
    """The picture file as it is, or one page of a TIFF or BMP file as a PNG."""
    with Image.open(io.BytesIO(data), formats=PILLOW_FORMATS) as image:
        if image.format in RESULT_KINDS:
            return to_data_uri(data, RESULT_KINDS[image.format])
        image.seek(number - 1)
        return encode_image(image if image.mode in PNG_MODES else image.convert("RGB"), "png")


def upright_page(data: bytes, number: int, side: int) -> Image.Image:
    """A page as a person sees it, with at most this many pixels on its longer side."""
    with Image.open(io.BytesIO(data), formats=PILLOW_FORMATS) as image:
        image.seek(number - 1)
        page = ImageOps.exif_transpose(image)
    if page.mode.startswith("I"):  # 16 bits a pixel, which converting would clip to white
        page = page.convert("I").point(lambda level: level / 256)
    page = page.convert("RGBA")
    page.thumbnail((side, side))
    return page


def encode_image(image: Image.Image, kind: str, **options: int) -> str:
    """The image as a data URI. `options` are those of Pillow's `save`."""
    file = io.BytesIO()
    image.save(file, kind, **options)
    return to_data_uri(file.getvalue(), kind)


def to_data_uri(data: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
