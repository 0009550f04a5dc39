"""Makes scans of pages of real reports, recognises them, and compares the result with each page's own text.

python benchmarks/scans.py [NUMBER ...]    by default every case; needs GLASSLOOP_DATA and the ocr extra
"""

import io
import os
import re
import sys
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import pypdfium2
from PIL import Image, ImageFilter

from glassloop.tools.documents import pdf
from glassloop.tools.documents.document import Block, render_blocks
from glassloop.tools.documents.ocr.recognition import recognise
from glassloop.tools.documents.ocr.stored_pages import page_blocks
from glassloop.tools.documents.table import DocumentTable

FIGURE_PATTERN = re.compile(r"\(?\d(?:[\d,.]*\d)?\)?")
STRIKE_OR_BOX_PATTERN = re.compile(r"\[struck out|\[Tick box|[☐☒]")  # these pages have none
YEAR_PATTERN = re.compile(r"\b20\d\d\b")


def clean(page: Image.Image) -> Image.Image:
    return page


def office_scan(page: Image.Image, degrees: float = 1.3) -> Image.Image:
    """Skewed, a little blurred, noisy, and saved as a poor JPEG."""
    skewed = page.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=255)
    pixels = np.array(skewed.filter(ImageFilter.GaussianBlur(0.6))) * 0.9
    pixels += np.random.default_rng(0).normal(0, 10, pixels.shape)
    file = io.BytesIO()
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(file, "JPEG", quality=50)
    return Image.open(file)


def sideways(page: Image.Image) -> Image.Image:
    return office_scan(page, 88)


def upside_down(page: Image.Image) -> Image.Image:
    return office_scan(page, 180.7)


def photo(page: Image.Image) -> Image.Image:
    """Seen at an angle, on a dark desk, and in shadow on one side."""
    corners = np.float32([[0, 0], [1, 0], [1, 1], [0, 1]]) * np.float32(page.size)
    seen = np.float32([[0.06, 0.03], [0.95, 0.05], [0.98, 0.96], [0.03, 0.98]]) * np.float32(page.size)
    matrix = cv2.getPerspectiveTransform(corners, seen)
    pixels = cv2.warpPerspective(np.array(page), matrix, page.size, borderValue=70)
    return office_scan(Image.fromarray((pixels * np.linspace(0.6, 1, page.width)).astype(np.uint8)), 0)


# The report, its page, the dots an inch, and what happens to the picture.
CASES: list[tuple[str, int, int, Callable[[Image.Image], Image.Image]]] = [
    ("NIKE_2023_10K", 61, 200, clean),
    ("AMD_2015_10K", 56, 200, office_scan),
    ("GENERALMILLS_2022_10K", 49, 200, sideways),
    ("MGMRESORTS_2022Q4_EARNINGS", 11, 200, upside_down),
    ("PEPSICO_2023Q1_EARNINGS", 7, 250, photo),
    ("NIKE_2023_10K", 59, 100, office_scan),
    ("NIKE_2023_10K", 34, 200, office_scan),
    ("GENERALMILLS_2022_10K", 19, 150, office_scan),
]


def count_figures(blocks: list[Block]) -> Counter[str]:
    return Counter(FIGURE_PATTERN.findall("\n".join(render_blocks(blocks))))


def count_cells(blocks: list[Block]) -> Counter[tuple[str, str, str]]:
    """Each figure of a table, with the letters of its row's label and the years in its column's heading."""
    cells: Counter[tuple[str, str, str]] = Counter()
    for table in blocks:
        if not isinstance(table, DocumentTable):
            continue
        for label, row in zip(table.row_labels, table.cells, strict=False):
            letters = re.sub(r"[^a-z]", "", label.lower())
            for heading, cell in zip(table.full_headings(), row, strict=False):
                years = " ".join(YEAR_PATTERN.findall(heading))
                cells.update((letters, years, figure) for figure in FIGURE_PATTERN.findall(cell))
    return cells


def measure(name: str, number: int, dpi: int, spoil: Callable[[Image.Image], Image.Image]) -> Counter[str]:
    document = pypdfium2.PdfDocument(Path(os.environ["GLASSLOOP_DATA"]) / "real" / f"{name}.pdf")
    picture = spoil(document[number - 1].render(scale=dpi / 72).to_pil().convert("L"))
    expected = pdf.lay_out(document, pdf.read_plain(document, len(document)), number).section
    start = time.process_time()
    page = recognise(picture)
    seconds = time.process_time() - start
    blocks = page_blocks(page)

    true_figures, figures = count_figures(expected.blocks), count_figures(blocks)
    doubtful = FIGURE_PATTERN.findall(" ".join(word.text for word in page.words if word.is_doubtful))
    misread = figures - true_figures
    return Counter(
        {
            "figures": true_figures.total(),
            "read rightly": (true_figures & figures).total(),
            "right but doubtful": (true_figures & Counter(doubtful)).total(),
            "wrong and not doubtful": sum(count for text, count in misread.items() if text not in doubtful),
            "cells": count_cells(expected.blocks).total(),
            "in the right row and column": (count_cells(expected.blocks) & count_cells(blocks)).total(),
            "false strikes and boxes": len(STRIKE_OR_BOX_PATTERN.findall("\n".join(render_blocks(blocks)))),
            "processor seconds": round(seconds),
        }
    )


def main() -> None:
    total: Counter[str] = Counter()
    for name, number, dpi, spoil in [CASES[int(number) - 1] for number in sys.argv[1:]] or CASES:
        counts = measure(name, number, dpi, spoil)
        total.update(counts)
        print(f"{name}, page {number}, {dpi} dpi, {spoil.__name__}: {dict(counts)}", flush=True)
    print(f"In all: {dict(total)}")


if __name__ == "__main__":
    main()
