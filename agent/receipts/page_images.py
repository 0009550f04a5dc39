"""Giving marks their places on pictures of a document's pages. The tool that read a page draws it."""

import hashlib
import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence

from .. import history
from ..events import Event, Review
from ..results.verdicts import Mark, PageImage
from ..tool import Tool
from .checks.findings import Finding
from .reading.pieces import Piece

MAX_IMAGES = 6
logger = logging.getLogger(__name__)


def page_images(events: Sequence[Event]) -> dict[str, PageImage]:
    """Every cited page that a log holds, by the key that a mark's `image` gives."""
    return {image.key: image for review in history.of_type(Review, events) for image in review.images}


def place_on_pages(
    marks: list[Mark], findings: list[Finding], tools: Mapping[str, Tool], events: Sequence[Event]
) -> tuple[list[Mark], tuple[PageImage, ...]]:
    """The marks with their places, and the images that the log does not hold yet."""
    indices_by_piece: defaultdict[Piece, list[int]] = defaultdict(list)
    # The number of pictures is limited, so the pages that show a mistake come first.
    for index in sorted(range(len(marks)), key=lambda index: findings[index].is_sound):
        piece = findings[index].piece
        has_place = findings[index].found or marks[index].kind == "page"
        if piece and piece.source.path and not piece.edited and has_place:
            indices_by_piece[piece].append(index)

    placed = list(marks)
    images: dict[str, PageImage] = {}
    pages: set[tuple[str, int | str | None]] = set()
    for piece, indices in indices_by_piece.items():
        page = (piece.source.path, piece.source.page)
        tool = tools.get(piece.call.name) if piece.call else None
        if not tool or not tool.show or (page not in pages and len(pages) >= MAX_IMAGES):
            continue
        highlights = [highlight_of(marks[index], findings[index]) for index in indices]
        source = piece.source.model_dump() | {"offsets": [offset for _, offset in highlights]}
        try:
            if shown := tool.show(source, [text for text, _ in highlights]):
                key = hashlib.sha256(shown["image"].encode()).hexdigest()[:16]
                image = PageImage(key=key, name=piece.source.name, image=shown["image"])
                for index, boxes in zip(indices, shown["boxes"], strict=True):
                    placed[index] = Mark.model_validate(dict(marks[index]) | {"image": key, "boxes": boxes})
                images[key] = image
                pages.add(page)
        except Exception:  # a receipt without its picture is better than none
            logger.debug("A page could not be shown.", exc_info=True)
    held = page_images(events)
    return placed, tuple(image for key, image in images.items() if key not in held)


def highlight_of(mark: Mark, finding: Finding) -> tuple[str, int | None]:
    """The text to highlight and, if it is known, its offset in the source's text: a cell, or a sentence."""
    if mark.kind == "page":
        return "", None
    if not finding.fact:
        return finding.found, None
    about, figure = finding.fact.about, finding.fact.figure
    if about.sentence_start is None:
        return figure.text, figure.start
    return about.name, about.sentence_start
