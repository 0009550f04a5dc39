"""Loading a file as a document. It is parsed once and cached, so later questions about it are fast."""

import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from ..cache_entries import entry_name, list_entries
from ..saving import code_version, save
from .document import Document
from .formats import TEXT, SourceFile, read_document
from .limits import ReadingLimits, read_within_limit

DOCUMENT_JSON = TypeAdapter(Document)


@dataclass
class DocumentLoader:
    limits: ReadingLimits
    cache: Path | None  # a folder

    def open(self, file: Path, encoding: str | None = None) -> SourceFile:
        return SourceFile(file.name, read_within_limit(file, self.limits), self.limits, encoding)

    def load(self, file: Path, source: SourceFile) -> Document:
        """The document in `source`, which `open` made from `file`."""
        if self.cache is None or source.format is TEXT:  # text is as quick to read as its copy would be
            return read_document(source)
        cache_file = self.cache / f"{entry_name(file, cache_key(source))}.json"
        document = read_cached(cache_file)
        if document is None:
            document = read_document(source)
            with suppress(OSError, ValueError):  # a document that cannot be cached can still be used
                write_cached(cache_file, document, self.limits.max_cache_bytes)
                if not file.exists():  # it was deleted while it was being parsed
                    cache_file.unlink()
        return document

    def load_file(self, file: Path) -> Document:
        return self.load(file, self.open(file))


def cache_key(source: SourceFile) -> str:
    """A hash of all that the document depends on, which includes the readers' own code."""
    key = hashlib.sha256(source.data)
    key.update(f"{code_version(Path(__file__).parent)} {source.limits} {source.encoding}".encode())
    return key.hexdigest()


def read_cached(file: Path) -> Document | None:
    try:
        document = DOCUMENT_JSON.validate_json(file.read_bytes())
    except (OSError, ValidationError):
        return None
    with suppress(OSError):
        os.utime(file)  # marks it as recently used
    return document


def write_cached(file: Path, document: Document, max_cache_bytes: int) -> None:
    """Store a document, and make room for it by deleting those that were used longest ago."""
    data = DOCUMENT_JSON.dump_json(document)
    room = max_cache_bytes - len(data)
    if room < 0:
        return
    newest_first = sorted(list_entries(file.parent), key=os.path.getmtime, reverse=True)
    for other in newest_first:
        room -= other.stat().st_size
        if room < 0:
            other.unlink()
    save(file, data)
