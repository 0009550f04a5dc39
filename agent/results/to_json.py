"""Whatever a tool returns, as JSON of a bounded size."""

import base64
import io
import json
from contextlib import suppress
from typing import Any

from pydantic_core import from_json, to_json

from ..events import Json

LONGEST_SIDE = 1600


def storable(value: Any) -> tuple[Any, Json]:
    """The value as plain data, and the pictures that were in it. What JSON cannot hold is put in words."""
    pictures: Json = {}

    def plain(part: Any) -> Any:
        kinds = {f"{kind.__module__.partition('.')[0]}.{kind.__name__}" for kind in type(part).__mro__}
        if kinds & {"matplotlib.Artist", "PIL.Image"}:
            pictures[f"image_{len(pictures) + 1}" if pictures else "image"] = as_picture(part)
            return "[a picture, which the user sees]"
        if kinds & {"pandas.DataFrame", "pandas.Series"}:
            return from_pandas(part)
        if "polars.DataFrame" in kinds:
            return {"columns": part.columns, "rows": part.rows()}
        return part.tolist() if kinds & {"numpy.ndarray", "numpy.generic"} else str(part)

    if isinstance(value, str):
        return value, pictures
    if isinstance(value, bytes | bytearray):
        return f"[{len(value):,} bytes of binary data]", pictures
    with suppress(Exception):
        text = to_json(value, inf_nan_mode="strings", bytes_mode="base64", fallback=plain)
        with suppress(ValueError):
            return from_json(b"[[%s]]" % text)[0][0], pictures  # as deep as it will lie in a line of the log
        return text.decode(), pictures  # nested too deeply, or a number too long, to be read back
    with suppress(Exception):
        return repr(value), pictures
    return f"[a value of type {type(value).__name__} that cannot be written down]", pictures


def from_pandas(data: Any) -> Json:
    frame = data.to_frame("value" if data.name is None else data.name) if data.ndim == 1 else data
    if any(frame.index.names) or frame.index.dtype.kind != "i":  # row numbers alone say nothing
        frame = frame.reset_index(allow_duplicates=True)
    names = [" ".join(map(str, name)).strip() if type(name) is tuple else str(name) for name in frame.columns]
    return {"columns": names, "rows": frame.astype(object).where(frame.notna(), None).to_numpy().tolist()}


def as_picture(drawing: Any) -> str:
    file = io.BytesIO()
    if hasattr(drawing, "figure"):  # a figure, or the axes that DataFrame.plot returns
        drawing.figure.savefig(file, format="png", bbox_inches="tight")
    else:
        image = drawing.convert("RGBA")
        image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
        image.save(file, "png")
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"


def as_table(value: Any) -> Json | None:
    match value:
        case {"columns": [*names], "rows": [*rows], **more} if not more:
            if all(isinstance(row, list) and len(row) == len(names) for row in rows):
                return {"columns": list(map(str, names)), "rows": rows}
        case [dict(first), *_] if first and all(type(r) is dict and r.keys() == first.keys() for r in value):
            return {"columns": list(first), "rows": [[row[name] for name in first] for row in value]}
    return None


def shortened(value: Any, room: int) -> Any:
    """The start of a value, in about `room` characters and in its own shape, so that it can be described."""
    if isinstance(value, str):
        return value[:room] if size(value) <= len(value) + 2 else value[: room * len(value) // size(value)]
    if size(value) <= room or not isinstance(value, dict | list):
        return value
    items = list(value.items() if isinstance(value, dict) else enumerate(value))
    sizes = {key: size(item) + (size(key) + 4 if isinstance(key, str) else 2) for key, item in items}
    kept: dict[Any, Any] = {}
    # A record keeps its small fields, and a list its first items.
    for key, item in sorted(items, key=lambda pair: sizes[pair[0]]) if isinstance(value, dict) else items:
        if sizes[key] > room and (isinstance(value, dict) or not kept) and room > 100:
            kept[key] = shortened(item, room - 100)
        if (room := room - sizes[key]) < 0:
            break
        kept[key] = item
    return {key: kept[key] for key in value if key in kept} if isinstance(value, dict) else [*kept.values()]


def size(value: Any) -> int:
    return len(json.dumps(value, ensure_ascii=False))
