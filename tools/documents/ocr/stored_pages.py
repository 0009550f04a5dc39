"""The cache of recognised pages. One worker writes a page there, and another makes a section of it."""

import hashlib
from pathlib import Path

from pydantic import TypeAdapter

from ...cache_entries import entry_name
from ...saving import code_version
from ..caching import CacheEntry
from ..document import Block, Paragraph, Section, render_blocks
from ..formats import SourceFile
from ..marks import SCAN_MARK
from ..pdf.hyphens import collect_vocabulary
from ..pdf.reader import resolve_hyphens
from .layout import lay_out
from .page import RecognisedPage

PAGE_JSON = TypeAdapter(RecognisedPage)


class StoredPages:
    """The recognised pages of one file. Each is an entry of its own, so Stop loses none that is finished."""

    def __init__(self, file: Path, source: SourceFile, cache: Path) -> None:
        key = hashlib.sha256(source.data)
        key.update(code_version(Path(__file__).parent).encode())
        self.stem = cache / entry_name(file, key.hexdigest())
        self.file = file
        self.max_cache_bytes = source.limits.max_cache_bytes

    def read(self, number: int) -> RecognisedPage | None:
        return self._entry(number).read(PAGE_JSON)

    def write(self, number: int, page: RecognisedPage) -> None:
        self._entry(number).write(PAGE_JSON, page)

    def _entry(self, number: int) -> CacheEntry:
        return CacheEntry(self.stem.with_suffix(f".{number}.json"), self.file, self.max_cache_bytes)


def page_blocks(page: RecognisedPage) -> list[Block]:
    if not page.words:
        return [Paragraph(SCAN_MARK)]
    blocks = lay_out(page)
    vocabulary = collect_vocabulary("\n".join(render_blocks(blocks)))
    for block in blocks:
        resolve_hyphens(block, vocabulary)
    return blocks


def recognised_section(scan: Section, page: RecognisedPage) -> Section:
    """The section that takes the place of a scanned page's."""
    figures = [word.text for word in page.words if word.is_doubtful and any(map(str.isdigit, word.text))]
    doubtful = list(dict.fromkeys(figures))
    return Section(
        page_blocks(page), scan.page, scan.marker, scan.printed, is_recognised=True, doubtful=doubtful
    )
