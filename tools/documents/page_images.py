"""Pages as pictures: scans for a model to read, and cited PDF pages for a person to check."""

from itertools import zip_longest
from typing import Any

from . import pdf, pictures
from .errors import DAMAGED, UnreadableFile
from .formats import PDF, SourceFile

SCAN_SIDE_PIXELS = 1568  # the most that a model is sent
SCAN_JPEG_QUALITY = 95
# A cited page is stored in the conversation's log, so it is kept small.
CITED_SIDE_PIXELS = 1300
CITED_WEBP_QUALITY = 45


def add_scan_images(reading: dict[str, Any], source: SourceFile) -> None:
    """Give an `image` to each scanned page or picture that a reading lists."""
    for picture in reading["_display"]["pictures"]:
        try:
            picture["image"] = scan_image(source, picture["page"])
        except OSError:
            raise UnreadableFile(DAMAGED) from None


def scan_image(source: SourceFile, number: int) -> str:
    if source.format is not PDF:
        return pictures.page_data_uri(source.data, number)
    with pdf.open_pdf(source.data) as document:
        image = pdf.render_page(document[number - 1], SCAN_SIDE_PIXELS)
        return pictures.encode_image(image, "jpeg", quality=SCAN_JPEG_QUALITY)


def cited_page(
    source: SourceFile, number: int, cited_text: str, texts: list[str], offsets: list[int | None]
) -> dict[str, Any] | None:
    """A PDF page's `image` and the `boxes` of each text on it, or None if it is not the cited page.

    `offsets` says where each text stands in `cited_text`, if that is known.
    """
    if source.format is not PDF:
        return None
    with pdf.open_pdf(source.data) as document:
        if not 1 <= number <= len(document):
            return None
        # The file may have been replaced since it was cited, and another page would prove nothing.
        current_text = pdf.search_key(pdf.page_text(document, number - 1))
        if not all(pdf.search_key(word) in current_text for word in cited_text.split()):
            return None
        page = document[number - 1]
        highlights = [
            make_highlight(text, offset, cited_text) for text, offset in zip_longest(texts, offsets)
        ]
        boxes = pdf.find_boxes(page, highlights)
        image = pdf.render_page(page, CITED_SIDE_PIXELS)
        return {"image": pictures.encode_image(image, "webp", quality=CITED_WEBP_QUALITY), "boxes": boxes}


def make_highlight(text: str, offset: int | None, cited_text: str) -> pdf.Highlight:
    if offset is None:
        return pdf.Highlight(text)
    return pdf.Highlight(text, before=cited_text[:offset], after=cited_text[offset + len(text) :])
