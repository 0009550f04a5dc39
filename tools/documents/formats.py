"""From a file to its document: choosing the reader, and reading each content only once."""

import hashlib
import io
import os
import re
from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter

from ..saving import code_version, save
from . import pdf, pictures, sheets, slides, web_pages, word
from .document import Document, Heading, Paragraph, split_at_headings
from .errors import UnreadableFile
from .kinds import HEAD_BYTES, WEB_PAGES, Limits, kind_of, named
from .office import OfficePackage
from .plain import decode, lines_of

UNPACKING_FACTOR = 10  # of the limit on a file's size
ADVICE = {
    "old Office file": "it has a password or is in an old Office format. "
    "Save it as .docx, .xlsx or .pptx with no password.",
    "HEIC or AVIF picture": "it is a HEIC or AVIF picture. Save it as JPEG or PNG.",
    "archive": "it is an archive or another unsupported format. Unpack it, or save it as PDF or text.",
}


class Shelf:
    """Opens documents within limits, and keeps what it has read in a folder, the least used going first."""

    def __init__(self, cache: str | None, **limits: int) -> None:
        self.folder, self.limits = Path(cache) if cache else None, Limits(**limits)

    def open(self, file: Path, encoding: str | None = None) -> Document:
        data = self.limits.bytes_of(file)
        is_page = file.suffix.lower() in WEB_PAGES and not encoding
        if kind_of(data[:HEAD_BYTES], file.name) == "text" and not is_page:
            return plain(data, file.name, encoding)
        key = hashlib.sha256(data)
        key.update(f"{code_version(Path(__file__).parent)} {self.limits}".encode())
        kept = self.folder / f"{key.hexdigest()}.json" if self.folder else None
        if kept:
            with suppress(OSError, ValueError, TypeError, KeyError):
                document = TypeAdapter(Document).validate_json(kept.read_bytes())
                with suppress(OSError):
                    os.utime(kept)
                return document
        document = self.parse(data, file.name)
        if kept:
            with suppress(OSError, ValueError):
                self.keep(kept, TypeAdapter(Document).dump_json(document))
        return document

    def keep(self, file: Path, data: bytes) -> None:
        if (room := self.limits.cached_bytes - len(data)) < 0:
            return
        others = [(each.stat(), each) for each in file.parent.glob("?" * len(file.stem) + ".json")]
        for status, other in sorted(others, key=lambda each: -each[0].st_mtime):
            if (room := room - status.st_size) < 0:
                other.unlink()
        save(file, data)

    def parse(self, data: bytes, name: str) -> Document:
        try:
            match kind := kind_of(data[:HEAD_BYTES], name):
                case "text":
                    return web_pages.saved(data)
                case "PDF":
                    return pdf.read(data, self.limits.pages)
                case "picture":
                    return pictures.read(data, self.limits.pages)
                case "archive" if document := self.unpack(OfficePackage(io.BytesIO(data))):
                    return document
        except (UnreadableFile, MemoryError):
            raise
        except Exception:  # the parsers have no common exception for a broken file
            raise UnreadableFile("it is damaged or incomplete. Save or download it again.") from None
        raise UnreadableFile(ADVICE[kind])

    def unpack(self, package: OfficePackage) -> Document | None:
        # zipfile never unpacks more than an entry declares, so the declared sizes can be trusted.
        if sum(entry.file_size for entry in package.infolist()) > (
            most := self.limits.size * UNPACKING_FACTOR
        ):
            raise UnreadableFile(f"it unpacks to more than {most // 10**6:,} MB. Split it.")
        main = next(iter(package.related_parts("", "officeDocument").values()), "word/document.xml")
        if main not in package.NameToInfo or not main.endswith(".xml"):
            return None
        readers = {"word": word.read, "xl": sheets.read, "ppt": slides.read}
        reader = readers.get(main.partition("/")[0])
        return reader(package, main) if reader else None


def plain(data: bytes, name: str, encoding: str | None) -> Document:
    if kind := named(name):
        raise UnreadableFile(f"it is not a real {kind} file, despite its name. Save it again, or rename it.")
    text, guess = decode(data, encoding)
    is_markdown = name.lower().endswith((".md", ".markdown"))
    parts = split_at_headings(
        Heading(line, 1) if is_markdown and re.match("#{1,6} ", line) else Paragraph(line)
        for line in lines_of(text)
    )
    note = f"The file is not UTF-8; {guess} is a guess. If it is garbled, give an encoding." if guess else ""
    return Document("text", parts, note=note)
