"""Telling what a file is without reading it, and what reading one may cost."""

import re
import threading
from dataclasses import asdict, dataclass
from pathlib import Path, PurePath
from typing import Any

from .. import workers
from .errors import UnreadableFile

FORMATS = {".pdf": "PDF", ".docx": "Word", ".xlsx": "Excel", ".xlsm": "Excel", ".pptx": "PowerPoint"}
WEB_PAGES = (".html", ".htm", ".xhtml", ".mhtml", ".mht")
SIGNATURES = {
    "PDF": rb"%PDF-",
    "archive": rb"PK\x03\x04",
    "old Office file": rb"\xd0\xcf\x11\xe0",
    "picture": rb"\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\0|MM\0\*|BM....\0\0\0\0",
    "HEIC or AVIF picture": rb"....ftyp(hei[cx]|mif1|avif)",
}
HEAD_BYTES = 1024


def kind_of(head: bytes, name: str) -> str:
    """The contents decide, since names are often wrong."""
    if name.lower().endswith(".pdf") and b"%PDF-" in head[:HEAD_BYTES]:
        return "PDF"
    return next((kind for kind, mark in SIGNATURES.items() if re.match(mark, head, re.DOTALL)), "text")


def named(name: str) -> str | None:
    return FORMATS.get(PurePath(name).suffix.lower())


@dataclass(frozen=True)
class Limits:
    size: int  # in bytes
    pages: int
    seconds: int  # of processor time
    cached_bytes: int

    def bytes_of(self, file: Path) -> bytes:
        try:
            if not file.is_file():
                raise UnreadableFile("it is a folder or a device. Use search_files to list files.")
            if file.stat().st_size > self.size:
                raise UnreadableFile(f"it is larger than {self.size // 10**6} MB. Split it.")
            return file.read_bytes()
        except OSError as error:  # whose own text holds the machine's paths
            raise UnreadableFile(f"{error.strerror}.") from None

    def run(self, job: str, cache: Path | None, stop: threading.Event | None, **arguments: Any) -> Any:
        """Run a function of jobs.py in a worker, since parsing holds the GIL and cannot be interrupted."""
        advice = "Name one file, or split it. What has been read is kept."
        subject = workers.WorkerSpec("documents.jobs", self.seconds, 2**30 + self.size * 20, advice)
        shelf = {"cache": cache and str(cache), **asdict(self)}
        return workers.run(subject, job, {"shelf": shelf, **arguments}, stop=stop)


OWN = Limits(size=100_000_000, pages=2_000, seconds=120, cached_bytes=200_000_000)
VISITORS = Limits(size=20_000_000, pages=500, seconds=30, cached_bytes=20_000_000)
