"""Loading a file as a document. What has been parsed is cached, so later questions about it are fast.

Laying out a PDF's pages is slow. So at first only their plain text is extracted, and a page is laid out when
it is asked for. A file of any other format is parsed whole.
"""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import pypdfium2
from pydantic import TypeAdapter

from .. import workers
from ..cache_entries import entry_name
from ..saving import code_version
from . import pdf
from .caching import CacheEntry
from .document import Document, Section
from .errors import refuse_if_damaged
from .formats import PDF, TEXT, SourceFile, read_document
from .limits import ReadingLimits, read_within_limit
from .ocr.stored_pages import StoredPages, recognised_section
from .ocr.text_layers import has_recognised_layer
from .outline import OutlineEntry, outline_from_blocks
from .scans import waiting_pages

PAGES_BETWEEN_SAVES = 50  # so that a job that runs out of time has not worked in vain


@dataclass
class ParsedFile:
    """What is cached for one file."""

    draft: Document
    plain_pdf: pdf.PlainPdf | None = None
    laid_out: dict[int, pdf.LaidOutPage] = field(default_factory=dict)  # a PDF's pages, by number
    outline: list[OutlineEntry] | None = None  # a PDF's, once it has been asked for


PARSED_FILE_JSON = TypeAdapter(ParsedFile)


class LazyDocument:
    """A document whose sections are given on request."""

    def __init__(self, source: SourceFile, entry: CacheEntry | None = None) -> None:
        self.source = source
        self.entry = entry
        self.stored_pages: StoredPages | None = None  # the recognised words of its scans, if it has any
        cached = entry.read(PARSED_FILE_JSON) if entry else None
        self.parsed = cached or parse(source)
        if cached is None:
            self.save()

    @property
    def draft(self) -> Document:
        """The document for counting and searching. A PDF's pages may hold only their plain text here.

        A page that may be a scan is always laid out. The draft is the same whichever pages have been read.
        """
        return self.parsed.draft

    def sections(self, numbers: Iterable[int], max_chars: int | None = None) -> list[Section]:
        """The finished sections with these numbers, from 1. It stops once they have over `max_chars`."""
        plain, laid_out = self.parsed.plain_pdf, self.parsed.laid_out
        if plain is None:
            return [self.draft.sections[number - 1] for number in numbers]
        sections = []
        chars = 0
        saved_count = len(laid_out)
        with refuse_if_damaged(), pdf.open_pdf(self.source.data) as file:

            def get_page(number: int) -> pdf.LaidOutPage:
                if number not in laid_out:
                    workers.report(f"Reading {self.source.name}, page {number} of {len(plain.pages)}")
                    laid_out[number] = lay_out_pdf_page(file, plain, number)
                return laid_out[number]

            for number in numbers:
                sections.append(pdf.finish_section(number, get_page))
                chars += len(sections[-1].text)
                if max_chars is not None and chars > max_chars:
                    break
                if len(laid_out) >= saved_count + PAGES_BETWEEN_SAVES:
                    self.save()
                    saved_count = len(laid_out)
        if len(laid_out) > saved_count:
            self.save()
        return sections

    def outline(self) -> list[OutlineEntry]:
        if self.parsed.plain_pdf is None:
            return outline_from_blocks(self.draft)
        if self.parsed.outline is None:
            with refuse_if_damaged(), pdf.open_pdf(self.source.data) as file:
                self.parsed.outline = pdf.read_outline(file, self.source.name)
            self.save()
        return self.parsed.outline

    def whole(self) -> Document:
        draft = self.draft
        sections = self.sections(range(1, len(draft.sections) + 1))
        return Document(draft.kind, sections, draft.unit, draft.note, draft.contents)

    def add_recognised_pages(self, stored: StoredPages) -> None:
        """Put the scans that have been recognised since the document was saved in place of their pictures."""
        self.stored_pages = stored
        pages = {
            number: page for number in waiting_pages(self.draft.sections) if (page := stored.read(number))
        }
        for number, page in pages.items():
            section = recognised_section(self.draft.sections[number - 1], page)
            self.draft.sections[number - 1] = section
            self.parsed.laid_out[number] = pdf.LaidOutPage(section)
        if pages:
            self.save()

    def save(self) -> None:
        if self.entry:
            self.entry.write(PARSED_FILE_JSON, self.parsed)


@dataclass
class DocumentLoader:
    limits: ReadingLimits
    cache: Path | None  # a folder

    def open(self, file: Path, encoding: str | None = None) -> SourceFile:
        return SourceFile(file.name, read_within_limit(file, self.limits), self.limits, encoding)

    def load(self, file: Path, encoding: str | None = None) -> LazyDocument:
        source = self.open(file, encoding)
        if self.cache is None or source.format is TEXT:  # text is as quick to read as its copy would be
            return LazyDocument(source)
        path = self.cache / f"{entry_name(file, cache_key(source))}.json"
        document = LazyDocument(source, CacheEntry(path, file, self.limits.max_cache_bytes))
        if any(section.is_picture or section.is_recognised for section in document.draft.sections):
            document.add_recognised_pages(StoredPages(file, source, self.cache))
        return document

    def load_file(self, file: Path) -> Document:
        """The whole document. For a long PDF, that is slow."""
        return self.load(file).whole()


def parse(source: SourceFile) -> ParsedFile:
    if source.format is not PDF:
        return ParsedFile(read_document(source))
    with refuse_if_damaged(), pdf.open_pdf(source.data) as file:
        plain = pdf.read_plain(file, source.limits.max_pages, source.name)
        sections, laid_out = [], {}
        for number, page in enumerate(plain.pages, 1):
            if page.is_reliable:
                sections.append(pdf.plain_section(file, plain, number))
            else:
                workers.report(f"Reading {source.name}, page {number} of {len(plain.pages)}")
                laid_out[number] = lay_out_pdf_page(file, plain, number)
                sections.append(laid_out[number].section)
        return ParsedFile(pdf.make_document(file, sections), plain, laid_out)


def lay_out_pdf_page(file: pypdfium2.PdfDocument, plain: pdf.PlainPdf, number: int) -> pdf.LaidOutPage:
    page = pdf.lay_out(file, plain, number)
    page.section.is_recognised = not page.section.is_picture and has_recognised_layer(file, number)
    return page


def cache_key(source: SourceFile) -> str:
    """A hash of all that the document depends on, which includes the readers' own code."""
    key = hashlib.sha256(source.data)
    key.update(f"{code_version(Path(__file__).parent)} {source.limits} {source.encoding}".encode())
    return key.hexdigest()
