"""Converting whatever a tool returns into plain JSON data, and cutting such data down to a size."""

import io
import json
from collections.abc import Callable
from typing import Any

from PIL import Image
from pydantic_core import from_json, to_json

from ..events import Json
from .picture_worker import prepare_picture

# An item that does not fit is cut only if this much room is left, and is cut this much shorter.
MARGIN_CHARS = 100


def to_plain_data(value: Any) -> tuple[Any, Json]:
    """The value as JSON data, and the pictures that were in it. What JSON cannot hold is put in words."""
    pictures: Json = {}

    def convert_unknown(part: Any) -> Any:
        classes = class_names(part)
        if "matplotlib.Artist" in classes or "PIL.Image" in classes:
            name = f"image_{len(pictures) + 1}" if pictures else "image"
            pictures[name] = picture_from(part)
            return "[a picture, which the user sees]"
        if "pandas.DataFrame" in classes or "pandas.Series" in classes:
            return table_from_pandas(part)
        if "polars.DataFrame" in classes:
            return {"columns": part.columns, "rows": part.rows()}
        if "numpy.ndarray" in classes or "numpy.generic" in classes:
            return part.tolist()
        return str(part)

    if isinstance(value, str):
        return value, pictures
    if isinstance(value, bytes | bytearray):
        return f"[{len(value):,} bytes of binary data]", pictures
    try:
        encoded = to_json(value, inf_nan_mode="strings", bytes_mode="base64", fallback=convert_unknown)
    except Exception:  # such as a list that contains itself
        return safe_repr(value), pictures
    try:
        # The parser limits nesting, so test the value two levels down, where it will be in a line of the log.
        [[data]] = from_json(b"[[" + encoded + b"]]")
    except ValueError:  # it is nested too deeply, or has a number too long, to be read back
        return encoded.decode(), pictures
    return data, pictures


def class_names(value: Any) -> set[str]:
    """Names such as "pandas.DataFrame", for a value's class and its bases. No library has to be imported."""
    names = set()
    for cls in type(value).__mro__:
        library = cls.__module__.partition(".")[0]
        names.add(f"{library}.{cls.__name__}")
    return names


def safe_repr(value: Any) -> str:
    try:
        return repr(value)
    except Exception:
        return f"[a value of type {type(value).__name__} that cannot be written down]"


def table_from_pandas(data: Any) -> Json:
    frame = data
    if data.ndim == 1:
        frame = data.to_frame("value" if data.name is None else data.name)
    has_only_row_numbers = frame.index.dtype.kind == "i" and not any(frame.index.names)
    if not has_only_row_numbers:
        frame = frame.reset_index(allow_duplicates=True)
    with_none_for_missing = frame.astype(object).where(frame.notna(), None)
    return {
        "columns": [column_name(name) for name in frame.columns],
        "rows": with_none_for_missing.to_numpy().tolist(),
    }


def column_name(name: Any) -> str:
    """A column under several levels of headings has a tuple for its name."""
    if isinstance(name, tuple):
        return " ".join(map(str, name)).strip()
    return str(name)


def picture_from(drawing: Any) -> str:
    """A data URI from a PIL image, a matplotlib figure, or the axes that `DataFrame.plot` returns."""
    if not hasattr(drawing, "figure"):
        return prepare_picture(drawing.copy())
    file = io.BytesIO()
    drawing.figure.savefig(file, format="png", bbox_inches="tight")
    return prepare_picture(Image.open(file))


def replace_strings(data: Any, replace: Callable[[str], str]) -> Any:
    """A copy of JSON data with `replace` applied to each string in it, apart from the keys."""
    if isinstance(data, str):
        return replace(data)
    if isinstance(data, dict):
        return {key: replace_strings(item, replace) for key, item in data.items()}
    if isinstance(data, list):
        return [replace_strings(item, replace) for item in data]
    return data


def truncate(data: Any, max_chars: int) -> Any:
    """The start of JSON data, in about `max_chars`. It keeps its shape, so that it can be described."""
    if isinstance(data, str):
        return truncate_text(data, max_chars)
    if json_length(data) <= max_chars:
        return data
    if isinstance(data, list):
        return truncate_list(data, max_chars)
    if isinstance(data, dict):
        return truncate_dict(data, max_chars)
    return data


def truncate_text(text: str, max_chars: int) -> str:
    escaped_length = json_length(text) - len('""')
    if escaped_length <= len(text):
        return text[:max_chars]
    # Some characters take more room once JSON escapes them, so keep fewer in proportion.
    return text[: max_chars * len(text) // escaped_length]


def truncate_list(items: list[Any], room: int) -> list[Any]:
    """Keep the first items. If not even the first fits, keep the start of it."""
    kept: list[Any] = []
    for item in items:
        needed = json_length(item) + len(", ")
        if needed > room:
            if not kept and room > MARGIN_CHARS:
                kept.append(truncate(item, room - MARGIN_CHARS))
            break
        kept.append(item)
        room -= needed
    return kept


def truncate_dict(fields: Json, room: int) -> Json:
    """Keep the smallest fields whole, and the start of the first one that does not fit."""
    needed = {key: json_length({key: value}) + len(", ") for key, value in fields.items()}
    kept: Json = {}
    for key in sorted(fields, key=lambda key: needed[key]):
        if needed[key] > room:
            if room > MARGIN_CHARS:
                kept[key] = truncate(fields[key], room - MARGIN_CHARS)
            break
        kept[key] = fields[key]
        room -= needed[key]
    return {key: kept[key] for key in fields if key in kept}


def json_length(data: Any) -> int:
    return len(json.dumps(data, ensure_ascii=False))
