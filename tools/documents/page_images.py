"""Pages as pictures: scans for a model to read, and cited pages for a person to check."""

from itertools import zip_longest
from typing import Any

from . import pdf, pictures
from .errors import DAMAGED, UnreadableFile
from .formats import PDF, SourceFile
from .loading import LazyDocument
from .ocr.layout import find_recognised_boxes

Json = dict[str, Any]

SCAN_SIDE_PIXELS = 1568  # the most that a model is sent
SCAN_JPEG_QUALITY = 95
VIEW_WEBP_QUALITY = 60
VIEW_WEBP_EFFORT = 2  # of 6. More makes the reader wait, for a picture that is hardly smaller.


def add_scan_images(reading: Json, source: SourceFile) -> None:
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


def page_view(loaded: LazyDocument, source: Json, texts: list[str]) -> Json | None:
    """A page's `image` and the `boxes` of each text on it, or None if the cited page has changed.

    It is the page that `source` cites, unless that asks for another `part`.
    """
    page_count = len(loaded.draft.sections)
    number = source.get("part") or source["page"]
    if not isinstance(number, int) or not 1 <= number <= page_count:
        return None
    highlights = []
    if number == source["page"]:
        # The file may have been replaced since it was cited, and another page would prove nothing.
        [section] = loaded.sections([number])
        current_text = pdf.search_key(section.text)
        if not all(pdf.search_key(word) in current_text for word in source["text"].split()):
            return None
        for text, offset in zip_longest(texts, source["offsets"]):
            highlights.append(make_highlight(text, offset, source["text"]))

    if loaded.source.format is PDF:
        with pdf.open_pdf(loaded.source.data) as document:
            page = document[number - 1]
            boxes = pdf.find_boxes(page, highlights) if highlights else []
            image = pdf.render_page(page, source["pixels"])
    else:
        boxes = []
        image = pictures.upright_page(loaded.source.data, number, source["pixels"])
    if highlights and loaded.stored_pages and (recognised := loaded.stored_pages.read(number)):
        boxes = find_recognised_boxes(recognised, highlights)
    uri = pictures.encode_image(image, "webp", quality=VIEW_WEBP_QUALITY, method=VIEW_WEBP_EFFORT)
    return {"image": uri, "boxes": boxes, "part": number, "part_count": page_count}


def make_highlight(text: str, offset: int | None, cited_text: str) -> pdf.Highlight:
    if offset is None:
        return pdf.Highlight(text)
    return pdf.Highlight(text, before=cited_text[:offset], after=cited_text[offset + len(text) :])
