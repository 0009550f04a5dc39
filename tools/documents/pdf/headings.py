"""Finding a PDF's outline without laying out its pages: from bookmarks, and from the type of each line."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple

import pypdfium2

from ... import workers
from ..outline import CAPTION_LEVEL, OutlineEntry, set_ends, title_key
from .captions import BRACKETED_PATTERN, NUMBERED_CAPTION_PATTERN
from .characters import Font, TextLayer
from .figures import SCALE_PATTERN, YEAR_PATTERN, is_amount
from .hyphens import BREAK
from .plain_pages import LINE_PATTERN
from .right_to_left import has_right_to_left
from .symbols import UNKNOWN_CHARACTER, clean_text

LARGER_SIZE_RATIO = 1.12
SMALLER_SIZE_RATIO = 0.85
MAX_HEADING_CHARS = 170
MAX_LINE_SPACING_EMS = 1.4  # within one heading or paragraph
MAX_CHARACTER_WIDTH_EMS = 0.85  # on average. A line that is wider has gaps, as a table's row does.
MIN_PROSE_CHARS = 40
MIN_BODY_CHARS = 400  # a page with less text does not show the size of its body
MAX_INDENT_EMS = 4
MAX_OFF_CENTER_EMS = 2
MIN_RUNNING_PAGES = 4
ROWS_AFTER_CAPTION = 8
ITALIC_FONT_PATTERN = re.compile(r"ital|oblique|-it\b|cmti", re.IGNORECASE)
WORD_PATTERN = re.compile(r"[^\W\d_]{2}")
UNSPACED_PATTERN = re.compile(r"\S+")
NUMBERED_TITLE_PATTERN = re.compile(
    r"[A-Z][A-Za-z]+ (\d{1,2}(\.\d+)*[A-Z]?|[IVX]+)($|[.:]| [-–—A-Z])"
)  # "Note 7"
EDGE_NUMBER_PATTERN = re.compile(r"^\d{1,4}\b|\b\d{1,4}$")
SENTENCE_END_PATTERN = re.compile(r"(?<=[a-z)]{2}\.) (?=[A-Z])")


class Style(NamedTuple):
    size: int
    is_bold: bool
    is_upright: bool


class Prominence(NamedTuple):
    """Of two headings, the one with the greater value has the higher level."""

    relative_size: float
    is_numbered: bool
    is_title: bool  # and not a sentence
    is_bold: bool
    is_upright: bool
    is_upper_case: bool


@dataclass
class StyledText:
    """One line, or several that follow each other closely in one style."""

    text: str
    style: Style | None  # None if it ends in another style than it begins in
    size: float
    left: float
    baseline: float  # of the last line
    is_centered: bool
    has_gaps: bool


def read_outline(pdf: pypdfium2.PdfDocument, name: str) -> list[OutlineEntry]:
    pages = []
    for index in range(len(pdf)):
        workers.report(f"Finding the headings of {name}, page {index + 1} of {len(pdf)}")
        pages.append(read_lines(pdf, index))
    found = find_entries(pages)
    bookmarks = read_bookmarks(pdf)
    for entries in (found, bookmarks):
        set_ends(entries, len(pdf), shares_last_page=True)
    known = {(entry.first, title_key(entry.title)) for entry in found}
    others = [entry for entry in bookmarks if (entry.first, title_key(entry.title)) not in known]
    return sorted(others + found, key=lambda entry: entry.first)


def read_bookmarks(pdf: pypdfium2.PdfDocument) -> list[OutlineEntry]:
    entries = []
    for bookmark in pdf.get_toc():
        destination = bookmark.get_dest()
        index = destination.get_index() if destination else None
        if index is not None and index < len(pdf):
            title = " ".join(bookmark.get_title().split())
            entries.append(OutlineEntry(title, bookmark.level + 1, index + 1, index + 1))
    return entries


def read_lines(pdf: pypdfium2.PdfDocument, index: int) -> list[StyledText]:
    try:
        page = pdf[index]
    except pypdfium2.PdfiumError:
        return []
    with closing(page):
        layer = TextLayer(page)
        center = layer.orientation.box(*page.get_bbox()).center_x
        return [read_line(layer, first, last, center) for first, last in line_spans(layer)]


def line_spans(layer: TextLayer) -> Iterator[tuple[int, int]]:
    """The indexes of each line's first and last characters. PDFium leaves out some line breaks."""
    for line in LINE_PATTERN.finditer(layer.text):
        first, last = line.start(), line.start() + len(line[0].rstrip()) - 1
        size = layer.font(first).size
        if abs(layer.baseline(last) - layer.baseline(first)) > size / 2:
            end_of_previous = first
            for word in UNSPACED_PATTERN.finditer(layer.text, first, last + 1):
                if abs(layer.baseline(word.start()) - layer.baseline(first)) > size / 2:
                    yield first, end_of_previous
                    first = word.start()
                end_of_previous = word.end() - 1
        yield first, last


def read_line(layer: TextLayer, first: int, last: int, page_center: float) -> StyledText:
    text = layer.text[first : last + 1]
    font = layer.font(first)
    style = style_of(font)
    left, right = layer.box(first).left, layer.box(last).right
    return StyledText(
        text=" ".join(clean_text(text.replace(BREAK, "-"), font.name).split()),
        style=style if style == style_of(layer.font(last)) and not font.is_turned else None,
        size=font.size,
        left=left,
        baseline=layer.baseline(last),
        is_centered=abs((left + right) / 2 - page_center) < font.size * MAX_OFF_CENTER_EMS,
        has_gaps=right - left > len(text) * font.size * MAX_CHARACTER_WIDTH_EMS,
    )


def style_of(font: Font) -> Style:
    return Style(round(font.size), font.is_bold, not ITALIC_FONT_PATTERN.search(font.name))


def find_entries(pages: list[list[StyledText]]) -> list[OutlineEntry]:
    body = body_style([line for lines in pages for line in lines])
    if body is None:
        return []
    titles = []
    for number, lines in enumerate(without_running_lines(pages), 1):
        titles += [(title, prominence, number) for title, prominence in page_titles(lines, body)]
    ranking = sorted({prominence for _, prominence, _ in titles if prominence}, reverse=True)
    entries = []
    for title, prominence, number in dict.fromkeys(titles):
        level = ranking.index(prominence) + 1 if prominence else CAPTION_LEVEL
        entries.append(OutlineEntry(title, level, number, number))
    return entries


def page_titles(lines: list[StyledText], body: Style) -> Iterator[tuple[str, Prominence | None]]:
    """A page's headings, and its table captions, which have no prominence."""
    # An appendix may be in larger type than the rest, and a page of tables in smaller.
    page_size = (body_style(lines) or body).size
    smallest, largest = sorted([max(page_size, 1), max(body.size, 1)])
    margins = {line.left for line in lines if len(line.text) >= MIN_PROSE_CHARS}
    texts = join_close_lines(lines)
    for index, text in enumerate(texts):
        words, style = text.text, text.style
        is_large = text.size > (largest + 0.5) * LARGER_SIZE_RATIO
        is_legible = text.size >= smallest * SMALLER_SIZE_RATIO
        if NUMBERED_CAPTION_PATTERN.match(words) and not words.startswith(("Exhibit", "Schedule")):
            yield words, None
        elif (
            style
            and could_be_heading(text)
            and (is_large or (is_legible and stands_out(text, body, margins)))
        ):
            yield words, Prominence(
                relative_size=round(max(style.size / largest, 1), 1),
                is_numbered=bool(NUMBERED_TITLE_PATTERN.match(words)),
                is_title=not words.endswith("."),
                is_bold=style.is_bold,
                is_upright=style.is_upright,
                is_upper_case=words.isupper(),
            )  # fmt: skip
        elif introduces_table(text, texts[index + 1 : index + 1 + ROWS_AFTER_CAPTION]):
            yield SENTENCE_END_PATTERN.split(words)[-1], None


def body_style(lines: list[StyledText]) -> Style | None:
    """The style that most of the text has, if there is enough of it."""
    chars: Counter[Style] = Counter()
    for line in lines:
        if line.style:
            chars[line.style] += len(line.text)
    return chars.most_common(1)[0][0] if chars.total() >= MIN_BODY_CHARS else None


def without_running_lines(pages: list[list[StyledText]]) -> Iterator[list[StyledText]]:
    """Leave out what many pages have at one height. The first stays, as it may begin a long statement."""
    keys = [[running_key(line, index) for line in lines] for index, lines in enumerate(pages)]
    counts = Counter(key for page_keys in keys for key in set(page_keys))
    seen: set[tuple[str, int]] = set()
    for lines, page_keys in zip(pages, keys, strict=True):
        yield [line for line, key in zip(lines, page_keys, strict=True) if key not in seen]
        seen.update(key for key in page_keys if counts[key] >= MIN_RUNNING_PAGES)


def running_key(line: StyledText, page_index: int) -> tuple[str, int]:
    """A key that is the same for "Report 12" on one page and "Report 13" on the next."""
    text = line.text
    if not NUMBERED_TITLE_PATTERN.fullmatch(text):
        text = EDGE_NUMBER_PATTERN.sub(lambda number: count_from_page(number[0], page_index), text)
    return text, round(line.baseline)


def count_from_page(number: str, page_index: int) -> str:
    return number if YEAR_PATTERN.fullmatch(number) else str(int(number) - page_index)


def join_close_lines(lines: list[StyledText]) -> list[StyledText]:
    texts: list[StyledText] = []
    for line in lines:
        if texts and continues(texts[-1], line):
            texts[-1].text += f" {line.text}"
            texts[-1].baseline = line.baseline
        else:
            texts.append(line)
    return texts


def continues(above: StyledText, line: StyledText) -> bool:
    is_close = 0 <= line.baseline - above.baseline < line.size * MAX_LINE_SPACING_EMS
    is_aligned = abs(line.left - above.left) < line.size * MAX_INDENT_EMS or (
        line.is_centered and above.is_centered
    )
    is_row = above.has_gaps or line.has_gaps or BRACKETED_PATTERN.fullmatch(line.text)
    return is_close and is_aligned and above.style == line.style and not is_row


def could_be_heading(text: StyledText) -> bool:
    words = text.text
    if len(words) > MAX_HEADING_CHARS or not WORD_PATTERN.search(words) or words.startswith(("(", "•", "*")):
        return False
    # Right-to-left text is out of order until its page is laid out.
    if has_right_to_left(words) or UNKNOWN_CHARACTER in words or SCALE_PATTERN.match(words):
        return False
    if words.split()[0].islower() or words.endswith((",", ";")):
        return False
    return not ends_in_amount(text) or bool(NUMBERED_TITLE_PATTERN.match(words) and not text.has_gaps)


def stands_out(text: StyledText, body: Style, margins: set[float]) -> bool:
    """`margins` holds where the page's long lines begin. A column's heading begins elsewhere."""
    if text.style is None or (text.has_gaps and not NUMBERED_TITLE_PATTERN.match(text.text)):
        return False
    is_bolder = text.style.is_bold and not body.is_bold
    is_slanted = body.is_upright and not text.style.is_upright
    is_at_margin = any(abs(text.left - margin) < text.size * MAX_INDENT_EMS for margin in margins)
    is_placed = text.is_centered or is_at_margin or not margins
    return is_placed and (is_bolder or is_slanted or text.text.isupper())


def introduces_table(text: StyledText, following: list[StyledText]) -> bool:
    """Whether this is a sentence such as "Sales were as follows:", with rows of figures after it."""
    rows = [line for line in following if ends_in_amount(line)]
    return text.text.endswith(":") and len(text.text) >= MIN_PROSE_CHARS and len(rows) > 1


def ends_in_amount(text: StyledText) -> bool:
    return is_amount(text.text.rstrip(" %)").rpartition(" ")[2])
