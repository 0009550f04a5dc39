"""Pictures for a model. The log holds each once, and a request's body names it by a mark."""

import base64
import hashlib
import io
from collections.abc import Mapping
from typing import Any

from ..events import Event, ToolResult, UserMessage
from ..results.describing import pictures_for_model

LONGEST_SIDE = 1568  # the vendors scale anything larger down


def prepared(image: Any) -> str:
    """A PIL image as a data URI: upright, scaled, and without its metadata."""
    from PIL import Image, ImageOps

    is_photo = image.format in ("JPEG", "MPO")
    if image.mode.startswith("I"):  # 16 bits a pixel, which a conversion would clip to white
        image = image.point(lambda level: level / 256)
    image.thumbnail((LONGEST_SIDE * 2, LONGEST_SIDE * 2))
    upright = ImageOps.exif_transpose(image).convert("RGBA")
    upright.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    flat, file = Image.new("RGB", upright.size, "white"), io.BytesIO()
    flat.paste(upright, mask=upright)
    kind = "jpeg" if is_photo or not flat.getcolors(2**15) else "png"
    flat.save(file, kind, quality=85)
    return f"data:image/{kind};base64,{base64.b64encode(file.getvalue()).decode()}"


def pictures_by_placeholder(event: Event) -> dict[str, str]:
    """The data URIs that an event brings, by their marks."""
    found = pictures_for_model(event) if type(event) is ToolResult else []
    if type(event) is UserMessage:
        found = event.pictures
    return {f"[picture {hashlib.sha256(uri.encode()).hexdigest()[:16]}]": uri for uri in found}


def folded(body: Any, pictures: Mapping[str, str]) -> Any:
    return swapped(body, {uri.partition(",")[2]: mark for mark, uri in pictures.items()})


def unfolded(body: Any, pictures: Mapping[str, str]) -> Any:
    return swapped(body, {mark: uri.partition(",")[2] for mark, uri in pictures.items()})


def swapped(value: Any, swaps: Mapping[str, str]) -> Any:
    """A vendor takes the bytes alone, or as the end of a data URI."""
    if not swaps:
        return value
    if isinstance(value, str):
        head, comma, tail = value.partition(",") if value.startswith("data:") else ("", "", value)
        return head + comma + swaps[tail] if tail in swaps else value
    if isinstance(value, dict):
        return {key: swapped(item, swaps) for key, item in value.items()}
    return [swapped(item, swaps) for item in value] if isinstance(value, list) else value
