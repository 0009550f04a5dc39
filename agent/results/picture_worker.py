"""The program that decodes one picture file, and scales it for a model. `pictures.py` starts it.

It reads the file from standard input, and prints JSON with a `picture` or a `refusal`. It imports nothing
else of glassloop, so that it starts quickly.
"""

import base64
import io
import json
import sys
from contextlib import suppress
from typing import IO

from PIL import Image, ImageOps

MAX_PIXELS = 64_000_000
MAX_JPEG_PIXELS = 210_000_000  # a JPEG is decoded at a fraction of its size, and some phones take 200 million
MAX_MEMORY_BYTES = 2**30
MAX_SIDE_PIXELS = 1568  # the vendors scale anything larger down
MAX_PNG_COLOURS = 2**15  # a picture with more colours is like a photograph, and is far smaller as a JPEG
JPEG_QUALITY = 85
FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "TIFF", "BMP", "AVIF")
PHOTO_FORMATS = ("JPEG", "MPO")  # Pillow calls the JPEG files of many phones MPO
DAMAGED = "cannot be read as a picture. Save it as a JPEG or a PNG."


def prepare_picture(image: Image.Image) -> str:
    """The image as a data URI: upright, scaled down, flattened on white and without its metadata.

    A very large `image` is also shrunk in place.
    """
    is_photo = image.format in PHOTO_FORMATS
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


def read_picture(file: IO[bytes]) -> dict[str, str]:
    Image.init()
    installed_formats = [name for name in FORMATS if name in Image.OPEN]
    with Image.open(file, formats=installed_formats) as image:  # this reads only the header
        max_pixels = MAX_JPEG_PIXELS if image.format in PHOTO_FORMATS else MAX_PIXELS
        if image.width * image.height > max_pixels:
            size = f"{image.width:,} × {image.height:,} pixels"
            return {"refusal": f"has {size}, and the limit is {max_pixels // 10**6} million. Scale it down."}
        shrinking = max(max(image.size) // (MAX_SIDE_PIXELS * 2), 1)
        image.draft(None, (max(image.width // shrinking, 1), max(image.height // shrinking, 1)))
        return {"picture": prepare_picture(image)}


def main() -> None:
    if sys.platform == "linux":  # other systems do not enforce this limit
        import resource

        with suppress(ValueError):  # a lower limit is already in force
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    Image.MAX_IMAGE_PIXELS = None  # `read_picture` has limits of its own
    try:
        reply = read_picture(sys.stdin.buffer)
    except MemoryError:
        reply = {"refusal": f"needs more than the limit of {MAX_MEMORY_BYTES // 2**30} GB. Scale it down."}
    except (OSError, ValueError, SyntaxError):  # what Pillow raises for a damaged file
        reply = {"refusal": DAMAGED}
    print(json.dumps(reply))


if __name__ == "__main__":
    main()
