"""Pictures for a model or a person: upright, small enough, and without their metadata."""

import base64
import io
from typing import Any

from PIL import Image, ImageOps

from .document import Document, Paragraph, Section
from .marks import SCAN_MARK

LONGEST_SIDE = 1568  # the services scale down anything larger
FORMATS = ["PNG", "JPEG", "WEBP", "GIF", "TIFF", "BMP"]


def read(data: bytes, most_pages: int) -> Document:
    with Image.open(io.BytesIO(data), formats=FORMATS) as image:
        pages = min(getattr(image, "n_frames", 1), most_pages) if image.format == "TIFF" else 1
        parts = [Section([Paragraph(SCAN_MARK)], n, f"[Page {n}]" * (pages > 1)) for n in range(1, pages + 1)]
        return Document(f"picture of {image.width} × {image.height} pixels", parts, "page")


def upright(data: bytes, index: int) -> Any:
    image = Image.open(io.BytesIO(data), formats=FORMATS)
    image.seek(index)
    image.draft("RGB", (LONGEST_SIDE, LONGEST_SIDE))
    turned = ImageOps.exif_transpose(image)
    return turned.convert("I").point(lambda level: level / 256) if turned.mode.startswith("I;16") else turned


def address(image: Any, kind: str, quality: int) -> str:
    """Drawn on a new white sheet, which takes none of the metadata, and leaves nothing see-through."""
    image = image.convert("RGBA")
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    sheet, file = Image.new("RGB", image.size, "white"), io.BytesIO()
    sheet.paste(image, mask=image)
    sheet.save(file, kind, quality=quality, method=2)
    return f"data:image/{kind};base64,{base64.b64encode(file.getvalue()).decode()}"
