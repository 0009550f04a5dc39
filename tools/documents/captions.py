"""Giving each table the caption that stands above or below it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby, pairwise

from .document import Block, Paragraph
from .marks import PICTURE_MARK
from .table import DocumentTable

# "Table 3: Sales" or "Table 3 Sales", but not the sentence "Table 3 shows the sales".
TABLE_CAPTION_PATTERN = re.compile(
    r"(?i:table|tableau|tabelle|tabla|tabela|tabella|tabel|tab\.)\s+[A-Z]?[\dIVX][\dIVX.-]*(?!\w|\s+[a-z]|[\d.,-])"
)
FIGURE_CAPTION_PATTERN = re.compile(r"(fig|abb|chart|graph|illustration|image|photo)\S*\s+\d", re.IGNORECASE)


@dataclass
class Caption:
    """A paragraph in a caption's style, before it is known what it describes."""

    text: str


def attach_captions(items: Iterable[Block | Caption]) -> list[Block]:
    """Move each table's caption into it. Any other caption becomes a paragraph."""
    blocks: list[Block] = []
    for _, group in groupby(find_table_captions(items), key=may_join_table):
        run = list(group)
        pair_captions(run)
        for item in run:
            if not isinstance(item, Caption):
                blocks.append(item)
            elif item.text:
                blocks.append(Paragraph(item.text))
    return blocks


def find_table_captions(items: Iterable[Block | Caption]) -> list[Block | Caption]:
    """The items, with a `Caption` only for text that may describe a table."""
    found: list[Block | Caption] = []
    follows_figure = False
    for item in items:
        if isinstance(item, Paragraph | Caption):
            text = item.text
            is_for_figure = follows_figure or FIGURE_CAPTION_PATTERN.match(text)
            if TABLE_CAPTION_PATTERN.match(text):
                item = Caption(text)
            elif is_for_figure or not text.strip():
                item = Paragraph(text)
            if text.strip():
                follows_figure = text.lstrip().startswith((PICTURE_MARK, "[Chart", "[Diagram"))
        else:
            follows_figure = is_chart(item)
        found.append(item)
    return found


def may_join_table(item: Block | Caption) -> bool:
    is_blank = isinstance(item, Paragraph) and not item.text.strip()
    return is_blank or (isinstance(item, Caption | DocumentTable) and not is_chart(item))


def is_chart(item: Block | Caption) -> bool:
    return isinstance(item, DocumentTable) and item.caption.startswith("[Chart")


def pair_captions(run: list[Block | Caption]) -> None:
    """In a run of tables and captions, move each caption's text into its table."""
    items = [item for item in run if isinstance(item, Caption | DocumentTable)]
    if items and isinstance(items[0], DocumentTable) and isinstance(items[-1], Caption):
        items.reverse()  # these captions stand below their tables
    for caption, table in pairwise(items):
        if isinstance(caption, Caption) and isinstance(table, DocumentTable):
            table.caption = " ".join(f"{caption.text} {table.caption}".split())
            caption.text = ""
