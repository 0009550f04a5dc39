"""Preparing a picture for a model or the page. Attachments and tools' pictures all pass through here."""

import base64
import io
from pathlib import Path
from typing import IO

from PIL import Image, ImageOps

MAX_SIDE_PIXELS = 1568  # the vendors scale anything larger down
MAX_PNG_COLOURS = 2**15  # a picture with more colours is like a photograph, and is far smaller as a JPEG
JPEG_QUALITY = 85
# What Pillow raises for a file that is damaged, is no picture, or has too many pixels.
UNREADABLE = (OSError, ValueError, SyntaxError, Image.DecompressionBombError)


def prepare_picture(image: Image.Image) -> str:
    """The image as a data URI: upright, scaled down, flattened on white and without its metadata.

    A very large `image` is also shrunk in place.
    """
    is_photo = image.format in ("JPEG", "MPO")
    if image.mode.startswith("I"):  # 16 bits a pixel, which converting would clip to white
        image = image.convert("I").point(lambda level: level / 256)
    # The next steps copy the image, so a very large one is first scaled roughly, to save memory.
    image.thumbnail((MAX_SIDE_PIXELS * 2, MAX_SIDE_PIXELS * 2))
    upright = ImageOps.exif_transpose(image).convert("RGBA")
    upright.thumbnail((MAX_SIDE_PIXELS, MAX_SIDE_PIXELS))
    # A new image has none of the old one's metadata, such as the place where a photograph was taken.
    flat = Image.new("RGB", upright.size, "white")
    flat.paste(upright, mask=upright)

    has_many_colours = flat.getcolors(MAX_PNG_COLOURS) is None
    kind = "jpeg" if is_photo or has_many_colours else "png"
    file = io.BytesIO()
    flat.save(file, kind, quality=JPEG_QUALITY)
    return f"data:image/{kind};base64,{base64.b64encode(file.getvalue()).decode()}"


def prepare_picture_file(file: Path | IO[bytes]) -> str:
    """As `prepare_picture`, from a file. Raises one of `UNREADABLE`."""
    with Image.open(file) as image:
        return prepare_picture(image)


def prepare_data_uri(uri: str) -> str:
    """As `prepare_picture`, from a data URI. Raises one of `UNREADABLE`."""
    _, _, encoded = uri.partition(";base64,")
    return prepare_picture_file(io.BytesIO(base64.b64decode(encoded)))
