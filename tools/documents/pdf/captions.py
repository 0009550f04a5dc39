"""Finding a table's caption: its title, and its scale wherever that is printed."""

import re

from ..table import DocumentTable
from .figures import SCALE_PATTERN
from .geometry import Box
from .hyphens import join_lines
from .lines import LIST_MARK_PATTERN, TextLine

MAX_TITLE_LINES = 7
MAX_SENTENCE_LINES = 5
MAX_TITLE_WORDS = 14
MAX_GAP_TO_TABLE_EMS = 4.5
MAX_GAP_IN_TITLE_EMS = 1.8
MAX_GAP_IN_PARAGRAPH_EMS = 0.6
NUMBERED_CAPTION_PATTERN = re.compile(
    r"(Table|TABLE|Tabelle|Tableau|Tabla|Exhibit|Schedule) [A-Z]?[\dIVX][\d.\-–]*[:.]?(\s+[^a-z\s]|$)"
)
DIGITS_PATTERN = re.compile(r"\d+")
BRACKETED_PATTERN = re.compile(r"\([^()]*\)")


def take_caption_above(table: DocumentTable, box: Box, above: list[TextLine], body_size: float) -> None:
    """Move the table's title, or the sentence that introduces it, from the end of `above` to its caption."""
    count = 0
    if above and box.top - above[-1].bottom < above[-1].size * MAX_GAP_TO_TABLE_EMS:
        count = count_title_lines(above, body_size) or count_introduction_lines(above)
    parts = [join_lines(line.text for line in above[len(above) - count :]), table.caption]
    del above[len(above) - count :]
    scale = corner_scale(table)
    if scale not in parts[0]:
        parts.append(scale)
    if (
        not SCALE_PATTERN.search(" ".join(parts))
        and above
        and box.top - above[-1].bottom < above[-1].size * MAX_GAP_TO_TABLE_EMS * 2
    ):
        parts.append(scale_in(join_lines(line.text for line in last_paragraph(above)[-2:])))
    table.caption = " ".join(part for part in parts if part)


def take_caption_below(table: DocumentTable, box: Box, below: list[TextLine]) -> None:
    """Move a numbered caption, or a note of scale, from the start of `below` to the table's caption."""
    if not below or below[0].top - box.bottom > below[0].size * MAX_GAP_IN_TITLE_EMS * 1.5:
        return
    first = below[0].text
    is_caption = NUMBERED_CAPTION_PATTERN.match(first) and not NUMBERED_CAPTION_PATTERN.search(table.caption)
    is_scale = (
        BRACKETED_PATTERN.fullmatch(first)
        and SCALE_PATTERN.search(first)
        and not SCALE_PATTERN.search(table.caption)
    )
    if not is_caption and not is_scale:
        return
    count = 1
    while (
        is_caption
        and count < min(len(below), MAX_SENTENCE_LINES)
        and is_same_paragraph(below[count - 1], below[count])
    ):
        count += 1
    table.caption = f"{table.caption} {join_lines(line.text for line in below[:count])}".strip()
    del below[:count]


def share_caption(first: DocumentTable, second: DocumentTable) -> None:
    """Give a table the caption of the one straight above it, if their headings differ only in period."""
    first_headings, second_headings = (
        {DIGITS_PATTERN.sub("", heading) for heading in table.full_headings() if heading}
        for table in (first, second)
    )
    is_same_kind = len(first_headings & second_headings) > len(first_headings) / 2
    if is_same_kind and second.caption in first.caption and not NUMBERED_CAPTION_PATTERN.match(first.caption):
        second.caption = first.caption


def count_title_lines(above: list[TextLine], body_size: float) -> int:
    paragraph = last_paragraph(above)
    if NUMBERED_CAPTION_PATTERN.match(paragraph[0].text) and len(paragraph) <= MAX_SENTENCE_LINES:
        return len(paragraph)
    count = 0
    for index in reversed(range(max(len(above) - MAX_TITLE_LINES, 0), len(above))):
        line = above[index]
        if count and above[index + 1].top - line.bottom > line.size * MAX_GAP_IN_TITLE_EMS:
            break
        if index > 0 and continues_other_text(above[index - 1], line):
            break
        ends_paragraph = (
            index > 0
            and is_same_paragraph(above[index - 1], line)
            and not is_title(above[index - 1], body_size)
        )
        if not is_title(line, body_size) or (ends_paragraph and above[index - 1].text[-1] not in ".:"):
            break
        count += 1
        if NUMBERED_CAPTION_PATTERN.match(line.text):
            break
    return count


def continues_other_text(above: TextLine, line: TextLine) -> bool:
    """Whether a line is the next item of a list, or is in one of two blocks that stand side by side."""
    are_items = all(LIST_MARK_PATTERN.fullmatch(each.phrases[0].words[0].text) for each in (above, line))
    is_beside = above.bottom > line.top + 1 and above.overlap_x(line) < 0
    return is_beside or (are_items and not line.is_bold and is_same_paragraph(above, line))


def is_title(line: TextLine, body_size: float) -> bool:
    text = line.text
    if BRACKETED_PATTERN.fullmatch(text) or NUMBERED_CAPTION_PATTERN.match(text):
        return True
    if len(line.phrases) > 2:
        return False
    if text.endswith(".") and not text.lower().endswith(("inc.", "corp.", "ltd.", "co.")):
        return False
    is_prominent = line.is_bold or text.isupper() or line.size > body_size * 1.1
    return is_prominent or (len(text.split()) <= MAX_TITLE_WORDS and not text[0].islower())


def count_introduction_lines(above: list[TextLine]) -> int:
    """The length of a short last paragraph such as "Sales by region were as follows (in millions):"."""
    paragraph = last_paragraph(above)
    text = " ".join(line.text for line in paragraph)
    is_introduction = text.endswith(":") or "following table" in text or "table below" in text
    return len(paragraph) if is_introduction and len(paragraph) <= MAX_SENTENCE_LINES else 0


def last_paragraph(lines: list[TextLine]) -> list[TextLine]:
    start = len(lines) - 1
    while start > 0 and is_same_paragraph(lines[start - 1], lines[start]):
        start -= 1
    return lines[start:]


def is_same_paragraph(above: TextLine, below: TextLine) -> bool:
    return below.top - above.bottom < below.size * MAX_GAP_IN_PARAGRAPH_EMS and above.is_bold == below.is_bold


def corner_scale(table: DocumentTable) -> str:
    """The note of scale in the first column's heading. It is removed there if it is all of that heading."""
    if not table.column_headings or not table.row_labels:
        return ""
    headings = table.column_headings[0]
    corner = headings[0]
    if not SCALE_PATTERN.search(corner):
        return ""
    scale = scale_in(corner) or corner
    if scale == corner:
        headings[0] = ""
    return scale


def scale_in(text: str) -> str:
    """A note of scale in brackets, such as "(in millions, except per share data)"."""
    notes = [note for note in BRACKETED_PATTERN.findall(text) if SCALE_PATTERN.search(note)]
    return notes[-1] if notes else ""
