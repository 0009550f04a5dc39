"""A PDF as pages of text, and a page as a picture with the places of words on it."""

import ctypes
import re
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from itertools import groupby, islice
from pathlib import Path
from typing import Any
from unicodedata import normalize

import pypdfium2
import pypdfium2.raw as pdfium

from ..document import Block, Document, Paragraph, Section, render_blocks
from ..errors import UnreadableFile
from ..marks import SCAN_MARK
from ..table import build_table
from .glyphs import SOFT_HYPHEN, Glyphs, PdfWord
from .grids import lines_with_grids
from .layout import WrittenLine, centred, in_rows, lines_from, place, with_fractions, written

BLANK = "[No text: the page is blank.]"
FEW_WORDS = 25  # a scanner or a court may stamp as many on a scan
PAGE_NUMBER = re.compile(
    r"(?i)\bpage (\d{1,4})\b|^\W*([1-9]\d{0,3})(?![.,]?\w)|(?<![\w.,/])([1-9]\d{0,3})\W*$"
)
BROKEN_WORD = re.compile(rf"\b(\w+){SOFT_HYPHEN}(\s)(\w+)(\S*) ?")
TOKEN = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]")
SCRIPT = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹₀-₉]+")
MOST_BOXES = 40


@contextmanager
def opened(file: Path | bytes) -> Iterator[Any]:
    try:
        document = pypdfium2.PdfDocument(file)
    except pypdfium2.PdfiumError as error:
        if error.err_code == pdfium.FPDF_ERR_PASSWORD:
            raise UnreadableFile("it is protected by a password. Save a copy without one.") from None
        raise
    with closing(document):
        document.init_forms()
        yield document


def read(data: bytes, most_pages: int) -> Document:
    with opened(data) as document:
        if len(document) > most_pages:
            raise UnreadableFile(
                f"it has {len(document):,} pages, and the limit is {most_pages:,}. Split it."
            )
        pages, borne = zip(*(read_page(document, at) for at in range(len(document))), strict=True)
        texts = ["\n".join(render_blocks(blocks_of(lines))) for lines in pages]
        labels = [document.get_page_label(at) for at in range(len(document))]
        marks = [(mark.get_title(), mark.get_dest()) for mark in document.get_toc() if not mark.level]
        contents = [f"{title} (page {(to.get_index() or 0) + 1})" for title, to in marks if to]
        is_xfa = document.get_formtype() == pdfium.FORMTYPE_XFA_FULL
    if set(texts) == {BLANK}:
        raise UnreadableFile(
            "its pages are blank. If it is meant to be a scan, scan it again, best with OCR."
        )
    known, parts = set(re.findall(r"[\w-]+", "\n".join(texts).lower().replace(SOFT_HYPHEN + "\n", "_"))), []
    for at, lines in enumerate(pages):
        # A number in the margin is the page's only if a page nearby counts on from it.
        near = [other for other in range(max(at - 2, 0), min(at + 3, len(texts))) if other != at]
        votes = {n: sum(n + other - at in borne[other] for other in near) for n in sorted(borne[at])}
        counted = max(filter(votes.__getitem__, votes), key=votes.__getitem__, default=at + 1)
        printed = next((each for each in (labels[at], str(counted)) if each not in ("", str(at + 1))), "")
        marker = f"[Page {at + 1}]" + f" [printed as {printed}]" * bool(printed)
        parts.append(Section(blocks_of(lines, lambda text: mended(text, known)), at + 1, marker, printed))
    note = "This is an XFA form, whose entries cannot be read. Print it to a new PDF." * is_xfa
    return Document("PDF", parts, "page", note, contents)


def page_text(document: Any, index: int) -> str:
    lines, _ = read_page(document, index)
    return "\n".join(render_blocks(blocks_of(lines)))


def blocks_of(lines: list[WrittenLine], mend: Callable[[str], str] = str) -> list[Block]:
    """A table for each run of rows, and a paragraph for each run of other lines. `mend` gets each text."""
    blocks: list[Block] = []
    for table_start, run in groupby(lines, key=lambda line: line.table_start):
        if table_start is None:
            blocks.append(Paragraph(mend("\n".join(line.cells[0] for line in run))))
        else:
            blocks.append(build_table([map(mend, line.cells) for line in run], separator="|"))
    return blocks


def read_page(document: Any, index: int) -> tuple[list[WrittenLine], set[int]]:
    """A page's lines, and the numbers at its top and bottom that could be its own."""
    try:
        page = document[index]
    except pypdfium2.PdfiumError:
        return [WrittenLine(["[No text: the page is damaged.]"])], set()
    with closing(page):
        glyphs = Glyphs(page)
        words = list(glyphs.words())
        fields = list(glyphs.fields())
        lines = centred(list(lines_with_grids(with_fractions(words, glyphs.bars), fields, glyphs)))
        if lines and lines[0].base < min((line.base for line in lines[1:]), default=0):
            lines.append(lines.pop(0))  # a footer is often drawn first
        lines = in_rows(lines)
        for field in fields:
            place(next(lines_from([field])), lines, lines)
        texts = [[text] for text in written(lines)] or [[]]
        for height, text in glyphs.remarks():
            above = [at for at, line in enumerate(lines) if line.base > height]
            nearest = min(above, key=lambda at: lines[at].base, default=0)
            texts[nearest].insert(len(texts[nearest]) if above else 0, WrittenLine([text]))
        content = [each for group in texts for each in group]
        if sum("\ufffd" in word.text for word in words) > len(words) / 2 or (not lines and glyphs.shapes):
            return [WrittenLine([SCAN_MARK])], set()
        if len(words) < FEW_WORDS and sum(area for area, _ in glyphs.pictures()) > 0.5:
            content.insert(0, WrittenLine([SCAN_MARK]))
    ordered = sorted(lines, key=lambda line: line.base)
    edges = [cell.text for line in ordered[:2] + ordered[-2:] if len(line.cells) < 5 for cell in line.cells]
    return content or [WrittenLine([BLANK])], {
        int("".join(found)) for edge in edges for found in PAGE_NUMBER.findall(edge)
    }


def mended(text: str, known: set[str]) -> str:
    """Join a word that a line's end broke. The hyphen stays between two words, as in "third-party"."""

    def join(found: re.Match[str]) -> str:
        head, space, tail, rest = found.groups()
        start = head.lower()
        compound = {start, tail} <= known or rest[:1] == "-" or text[found.start() - 1] == "-"
        apart = f"{start}-{tail}" in known or (compound and start + tail not in known)
        broken = head.isalpha() and tail.isalpha() and tail.islower() and not apart
        return head + "-" * (not broken) + tail + rest + space * found[0].endswith(" ")

    return BROKEN_WORD.sub(join, text).replace(SOFT_HYPHEN, "-") if SOFT_HYPHEN in text else text


def rendered(page: Any, side: int) -> Any:
    return page.render(scale=(side - 0.5) / max(page.get_size())).to_pil()


def spelling(text: str) -> str:
    """Letters without what parts them, and numbers between marks, so that 50 is not found in 250 or 50.5."""
    plain = normalize("NFKC", SCRIPT.sub(r" \g<0> ", text)).casefold()
    return "".join(token if token.isalpha() else f"<{token}>" for token in TOKEN.findall(plain))


def boxes(page: Any, texts: list[str]) -> list[list[list[float]]]:
    """For each text, a box on each line of each place where it stands, as shares of the page."""
    glyphs = Glyphs(page)
    words = [*glyphs.words(), *glyphs.fields()]
    spellings = [spelling(word.text) for word in words]
    whole, owners = "".join(spellings), [at for at, each in enumerate(spellings) for _ in each]

    def box(line: list[PdfWord]) -> list[float]:
        xs, ys, x, y = [], [], ctypes.c_int(), ctypes.c_int()
        for word in line:
            for along, up in ((word.left, -0.25), (word.right, 0.9)):
                at = complex(along, word.base + word.size * up) / glyphs.turn
                pdfium.FPDF_PageToDevice(page, 0, 0, 10_000, 10_000, 0, at.real, at.imag, x, y)
                xs.append(min(max(x.value, 0), 10_000))
                ys.append(min(max(y.value, 0), 10_000))
        return [each / 10_000 for each in (min(xs), min(ys), max(xs), max(ys))]

    def places(text: str) -> Iterator[list[float]]:
        for found in re.finditer(re.escape(spelling(text)) or "(?!)", whole):
            lines: list[list[PdfWord]] = []
            for word in words[owners[found.start()] : owners[found.end() - 1] + 1]:
                if not lines or abs(word.base - lines[-1][0].base) > lines[-1][0].size * 0.6:
                    lines.append([])
                lines[-1].append(word)
            yield from map(box, lines)

    return [list(islice(places(text), MOST_BOXES)) for text in texts]
