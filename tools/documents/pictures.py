"""Reading a picture file, and handing pictures over as data URIs.

Nothing is scaled or turned here: the agent prepares every picture before it goes to a model.
"""

import base64
import io

from PIL import Image

from .document import Document, Paragraph, Section
from .marks import SCAN_MARK

PILLOW_FORMATS = ["PNG", "JPEG", "WEBP", "GIF", "TIFF", "BMP"]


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
    """The picture file as it is, or one page of a TIFF file."""
    with Image.open(io.BytesIO(data), formats=PILLOW_FORMATS) as image:
        if image.format != "TIFF":
            return to_data_uri(data, str(image.format).lower())
        image.seek(number - 1)
        return encode_image(image.copy(), "tiff", compression="tiff_deflate")


def encode_image(image: Image.Image, kind: str, **options: int | str) -> str:
    """The image as a data URI. `options` are those of Pillow's `save`."""
    file = io.BytesIO()
    image.save(file, kind, **options)
    return to_data_uri(file.getvalue(), kind)


def to_data_uri(data: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
