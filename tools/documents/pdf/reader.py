"""Opening a PDF, and reading its pages into a document."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

import pypdfium2
import pypdfium2.raw as pdfium

from ..document import Block, Document, Paragraph, Section, render_blocks
from ..errors import UnreadableFile
from ..table import DocumentTable
from .hyphens import Vocabulary
from .margins import PageEdges, find_edges, find_margins
from .page_content import PageContent, read_content
from .page_layout import BLANK_MARK, lay_out_page

DAMAGED_MARK = "[No text: the page is damaged.]"
XFA_NOTE = "This is an XFA form, whose entries cannot be read. Print it to a new PDF."
NEIGHBOUR_DISTANCES = (-2, -1, 1, 2)  # a book's left and right pages have different headers


@dataclass
class LoadedPage:
    content: PageContent
    edges: PageEdges


@dataclass
class ReadPage:
    blocks: list[Block]
    printed_number: int | None = None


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
    with open_pdf(data) as pdf:
        if len(pdf) > max_pages:
            raise UnreadableFile(f"it has {len(pdf):,} pages, and the limit is {max_pages:,}. Split it.")
        pages = list(read_pages(pdf, range(len(pdf))))
        if all(page.blocks == [Paragraph(BLANK_MARK)] for page in pages):
            raise UnreadableFile(
                "its pages are blank. If it is meant to be a scan, scan it again, best with OCR."
            )
        blocks = [block for page in pages for block in page.blocks]
        vocabulary = Vocabulary("\n".join(render_blocks(blocks)))
        for block in blocks:
            resolve_hyphens(block, vocabulary)
        sections = [
            make_section(page, index + 1, pdf.get_page_label(index)) for index, page in enumerate(pages)
        ]
        note = XFA_NOTE if pdf.get_formtype() == pdfium.FORMTYPE_XFA_FULL else ""
        return Document("PDF", sections, "page", note, table_of_contents(pdf))


def page_text(pdf: pypdfium2.PdfDocument, index: int) -> str:
    """One page's text. Hyphens at the ends of lines are left undecided."""
    [page] = read_pages(pdf, range(index, index + 1))
    return "\n".join(render_blocks(page.blocks))


def read_pages(pdf: pypdfium2.PdfDocument, indexes: range) -> Iterator[ReadPage]:
    """Read pages in turn. Only a page and its neighbours are held in memory."""
    loaded: dict[int, LoadedPage | None] = {}
    for index in indexes:
        nearby = [
            index + distance for distance in (0, *NEIGHBOUR_DISTANCES) if 0 <= index + distance < len(pdf)
        ]
        loaded = {n: loaded[n] if n in loaded else load_page(pdf, n) for n in sorted(nearby)}
        page = loaded[index]
        if page is None:
            yield ReadPage([Paragraph(DAMAGED_MARK)])
            continue
        neighbours = {n - index: other.edges for n, other in loaded.items() if other and n != index}
        margins = find_margins(page.edges, neighbours)
        yield ReadPage(lay_out_page(page.content, margins), margins.page_number)


def load_page(pdf: pypdfium2.PdfDocument, index: int) -> LoadedPage | None:
    """None means that the page is damaged."""
    try:
        page = pdf[index]
    except pypdfium2.PdfiumError:
        return None
    with closing(page):
        content = read_content(page)
    return LoadedPage(content, find_edges(content.phrases, content.box))


def resolve_hyphens(block: Block, vocabulary: Vocabulary) -> None:
    if not isinstance(block, DocumentTable):
        block.text = vocabulary.resolve(block.text)
        return
    block.caption = vocabulary.resolve(block.caption)
    for texts in [*block.column_headings, block.row_labels, *block.cells]:
        texts[:] = [vocabulary.resolve(text) for text in texts]


def make_section(page: ReadPage, number: int, label: str) -> Section:
    """`label` is the page's name in the file, such as "iv", if it has one."""
    names = [name for name in (label, str(page.printed_number or "")) if name not in ("", str(number))]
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
