"""A file that comes with a question: a picture is shown to the model, and any other goes to the tools."""

from collections.abc import Iterable
from pathlib import Path

from ..events import Attachment
from ..model import Provider
from ..tool import Tool
from .pictures import prepared

MAX_ATTACHMENTS = 20
PICTURES = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".avif", ".heic", ".heif")
KINDS = {
    "pdf": "PDF",
    "docx": "Word document",
    "pptx": "presentation",
    "html": "web page",
    **dict.fromkeys(["csv", "tsv", "jsonl", "parquet"], "table"),
    **dict.fromkeys(["xlsx", "xlsm", "xls", "ods"], "workbook"),
    **dict.fromkeys(["txt", "md"], "text"),
}


def attach(file: Path, tools: Iterable[Tool], model: Provider | None = None) -> Attachment:
    if not file.is_file():
        raise ValueError(f"There is no file {file.name} to attach.")
    name, size, suffix = file.name, file.stat().st_size, file.suffix.lower()
    if suffix in PICTURES:
        if model and not model.sees:
            raise ValueError(f"{model.spec} cannot see pictures. Pick another model, or remove {name}.")
        return Attachment(name=name, kind="picture", size=size, image=read_picture(file))
    notes = []
    for receive in dict.fromkeys(tool.receive for tool in tools if tool.receive):
        if taken := receive(file):
            name, file = taken.get("name", name), Path(taken.get("file", file))
            notes.append(taken.get("note", ""))
    notes = notes or ["None of your tools takes attachments, so you may be unable to read it."]
    note = ". ".join(filter(None, notes))
    return Attachment(name=name, kind=KINDS.get(suffix[1:], "file"), size=size, note=note)


def read_picture(file: Path) -> str:
    from PIL import Image

    try:
        with Image.open(file) as image:
            return prepared(image)
    except (OSError, ValueError, Image.DecompressionBombError):
        raise ValueError(f"{file.name} cannot be read as a picture. Save it as a JPEG or a PNG.") from None
