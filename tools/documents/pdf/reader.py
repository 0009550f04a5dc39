"""Opening a PDF, and reading it in two steps: the plain text of all pages, and then any page in full."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field

import pypdfium2
import pypdfium2.raw as pdfium

from ... import workers
from ..document import Block, Document, Paragraph, Section
from ..errors import UnreadableFile
from ..marks import BLANK_MARK
from ..table import DocumentTable
from .continued_tables import LaidOutPage, finish_section
from .hyphens import Vocabulary, collect_vocabulary
from .margins import PlainEdges, find_edges, find_margins
from .page_content import read_content
from .page_layout import lay_out_page
from .plain_pages import PlainPage, read_plain_page
from .table_ends import TableEnds

DAMAGED_MARK = "[No text: the page is damaged.]"
XFA_NOTE = "This is an XFA form, whose entries cannot be read. Print it to a new PDF."
NEIGHBOUR_DISTANCES = (-2, -1, 0, 1, 2)  # a book's left and right pages have different headers


@dataclass
class PlainPdf:
    """All that laying out a page needs from other pages."""

    pages: list[PlainPage]
    vocabulary: Vocabulary


@dataclass
class ReadPage:
    blocks: list[Block]
    printed_number: str = ""
    ends: TableEnds = field(default_factory=TableEnds)


@contextmanager
def open_pdf(data: bytes) -> Iterator[pypdfium2.PdfDocument]:
    try:
        pdf = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code == pdfium.FPDF_ERR_PASSWORD:
            raise UnreadableFile("it is protected by a password. Save a copy without one.") from None
        raise
    with closing(pdf):
        pdf.init_forms()
        yield pdf


def read(data: bytes, max_pages: int) -> Document:
    """The whole document, with every page laid out."""
    with open_pdf(data) as pdf:
        plain = read_plain(pdf, max_pages)
        pages = {number: lay_out(pdf, plain, number) for number in range(1, len(pdf) + 1)}
        return make_document(pdf, [finish_section(number, pages.__getitem__) for number in pages])


def read_plain(pdf: pypdfium2.PdfDocument, max_pages: int, name: str = "a PDF") -> PlainPdf:
    if len(pdf) > max_pages:
        raise UnreadableFile(f"it has {len(pdf):,} pages, and the limit is {max_pages:,}. Split it.")
    pages = []
    for index in range(len(pdf)):
        workers.report(f"Opening {name}, page {index + 1} of {len(pdf)}")
        pages.append(read_plain_page(pdf, index))
    vocabulary = collect_vocabulary("\n".join(page.text for page in pages))
    for page in pages:
        page.text = vocabulary.resolve(page.text)
    return PlainPdf(pages, vocabulary)


def make_document(pdf: pypdfium2.PdfDocument, sections: list[Section]) -> Document:
    if all(section.blocks == [Paragraph(BLANK_MARK)] for section in sections):
        raise UnreadableFile(
            "its pages are blank. If it is meant to be a scan, scan it again, best with OCR."
        )
    note = XFA_NOTE if pdf.get_formtype() == pdfium.FORMTYPE_XFA_FULL else ""
    return Document("PDF", sections, "page", note, table_of_contents(pdf))


def lay_out(pdf: pypdfium2.PdfDocument, plain: PlainPdf, number: int) -> LaidOutPage:
    """Lay out the page with this number, which counts from 1. `finish_section` makes it ready to be shown."""
    index = number - 1
    nearby = {other - index: plain.pages[other].edges for other in nearby_indexes(pdf, index)}
    page = read_page(pdf, index, nearby)
    for block in page.blocks:
        resolve_hyphens(block, plain.vocabulary)
    if page.ends.opening:
        for row in page.ends.opening.rows:
            row[:] = [plain.vocabulary.resolve(text) for text in row]
    return LaidOutPage(make_section(page, number, pdf.get_page_label(index)), page.ends)


def plain_section(pdf: pypdfium2.PdfDocument, plain: PlainPdf, number: int) -> Section:
    page = ReadPage([Paragraph(plain.pages[number - 1].text)])
    return make_section(page, number, pdf.get_page_label(number - 1))


def nearby_indexes(pdf: pypdfium2.PdfDocument, index: int) -> list[int]:
    return [index + distance for distance in NEIGHBOUR_DISTANCES if 0 <= index + distance < len(pdf)]


def read_page(pdf: pypdfium2.PdfDocument, index: int, nearby: dict[int, PlainEdges]) -> ReadPage:
    try:
        page = pdf[index]
    except pypdfium2.PdfiumError:
        return ReadPage([Paragraph(DAMAGED_MARK)])
    with closing(page):
        content = read_content(page)
    margins = find_margins(find_edges(content.phrases, content.box), nearby)
    layout = lay_out_page(content, margins)
    return ReadPage(layout.blocks, margins.page_number, layout.ends)


def resolve_hyphens(block: Block, vocabulary: Vocabulary) -> None:
    if not isinstance(block, DocumentTable):
        block.text = vocabulary.resolve(block.text)
        return
    block.caption = vocabulary.resolve(block.caption)
    for texts in [*block.column_headings, block.row_labels, *block.cells]:
        texts[:] = [vocabulary.resolve(text) for text in texts]


def make_section(page: ReadPage, number: int, label: str) -> Section:
    """`label` is the page's name in the file, such as "iv", if it has one."""
    names = [name for name in (label, page.printed_number) if name not in ("", str(number))]
    if not names:
        return Section(page.blocks, number, f"[Page {number}]")
    return Section(page.blocks, number, f"[Page {number}] [printed as {names[0]}]", names[0])


def table_of_contents(pdf: pypdfium2.PdfDocument) -> list[str]:
    entries = []
    for bookmark in pdf.get_toc():
        destination = bookmark.get_dest()
        if bookmark.level == 0 and destination:
            entries.append(f"{bookmark.get_title()} (page {(destination.get_index() or 0) + 1})")
    return entries
