"""Reading a web page: all of a saved one, or the main part of one that was fetched."""

import email
import email.policy
import re
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from .captions import attach_captions
from .decoding import DecodedText, codec_for_label, decode
from .document import Block, Document, Heading, Paragraph, Section, render_blocks, split_at_headings
from .html_tree import BLOCK_TAGS, HEADING_TAGS, Html, cell_width, fill_merged_cells, inline_css, parse_html
from .marks import PICTURE_MARK, mark_style
from .merged_cells import SourceCell, SourceRow, assemble_table
from .table import DocumentTable

MAX_TITLE_CHARS = 300
PICTURE_TAGS = ("img", "svg", "canvas")
MHTML_PATTERN = re.compile(rb"(from|mime-version):", re.IGNORECASE)  # a page saved as a single file
ITEM_NUMBER_PATTERN = re.compile(r"^(\w+\.)\s+")  # "7." and the space or line break after it


@dataclass
class HtmlRow:
    cells: SourceRow


# What an element gives: running text, rows that are not yet in a table, and finished blocks.
Piece = str | HtmlRow | Block


def read_saved(data: bytes) -> Document:
    charset = None
    if MHTML_PATTERN.match(data):
        body: Any = email.message_from_bytes(data, policy=email.policy.default).get_body(("html",))
        data, charset = body.get_payload(decode=True), body.get_content_charset()
    source = decode_html(data, charset)
    blocks = read_html(source.text)
    note = f'This is the page\'s text. For its HTML, give encoding "{source.guess or "utf-8"}".'
    return Document("web page", split_at_headings(blocks), note=note)


def read_html(text: str) -> list[Block]:
    return attach_captions(to_blocks(read_element(parse_html(text))))


def read_fetched(data: bytes, charset: str | None) -> tuple[str, Document]:
    """The title, and the text without menus, adverts and footers."""
    # The warning is about trafilatura's own downloader, which is not used.
    warnings.filterwarnings("ignore", "SOCKS support in urllib3")
    import trafilatura

    tree = parse_html(decode_html(data, charset).text)
    title = " ".join(tree.findtext(".//title", "").split())[:MAX_TITLE_CHARS]
    for table in tree.iter("table"):
        fill_merged_cells(table)
    text = trafilatura.extract(tree, include_comments=False, favor_recall=True) or ""
    return title, Document("web page", [Section([Paragraph(text)])])


def decode_html(data: bytes, charset: str | None) -> DecodedText:
    """`charset` is what a header declares. chardet itself reads one in a `<meta>` tag."""
    return decode(data, codec_for_label(charset), is_html=True)


def read_element(element: Html, keep_spaces: bool = False) -> list[Piece]:
    # A row that holds another table is there for layout, and is read as running text.
    if element.tag == "tr" and element.find(".//table") is None:
        return [read_row(element)]
    if element.tag in PICTURE_TAGS and element.get("alt") != "":  # an empty alt marks a decoration
        return [f" {PICTURE_MARK} {element.get('alt', '')} "]

    pieces = read_contents(element, keep_spaces or element.tag == "pre")
    if element.get("hidden") is not None or "display:none" in inline_css(element):
        pieces = [mark_style(to_text(pieces), "hidden")]
    if element.tag == "li" and isinstance(pieces[0], str):
        pieces[0] = ITEM_NUMBER_PATTERN.sub(r"\1 ", pieces[0])
    elif element.tag in HEADING_TAGS:
        first_line, _, other_lines = to_text(pieces).strip().partition("\n")
        if first_line:
            pieces = [Heading(first_line.strip(), int(element.tag[1])), other_lines]
    elif element.tag in ("table", "figure"):
        pieces = list(table_blocks(element, pieces))
    return ["\n", *pieces, "\n"] if element.tag in BLOCK_TAGS else pieces


def read_contents(element: Html, keep_spaces: bool) -> list[Piece]:
    """The pieces of an element's text and children."""

    def as_shown(text: str | None) -> str:
        return (text or "") if keep_spaces else re.sub(r"\s+", " ", text or "")

    pieces: list[Piece] = [as_shown(element.text)]
    for child in element:
        pieces += read_element(child, keep_spaces)
        pieces.append(as_shown(child.tail))
    return join_texts(pieces)


def read_row(row: Html) -> HtmlRow:
    cells = []
    for cell in row:
        is_heading = cell.tag == "th" or row.getparent().tag == "thead"
        text = to_text(read_element(cell))
        cells.append(SourceCell(text, cell_width(cell), "data-continues" in cell.attrib, is_heading))
    return HtmlRow(cells)


def table_blocks(element: Html, pieces: list[Piece]) -> list[Block]:
    """The blocks of a `<table>` or `<figure>`. If they are a table and its caption, these are joined."""
    blocks = to_blocks(pieces)
    tables = [block for block in blocks if isinstance(block, DocumentTable)]
    captions = element.xpath("caption | figcaption")
    if len(tables) != 1 or not captions:
        return blocks
    caption_blocks = to_blocks(read_element(captions[0]))
    caption = " ".join(render_blocks(caption_blocks))
    tables[0].caption = f"{caption} {tables[0].caption}".strip()
    return [block for block in blocks if block not in caption_blocks]


def to_blocks(pieces: list[Piece]) -> list[Block]:
    """A paragraph for each line of text, and a table for each run of rows. Blank ones are left out."""
    items: list[HtmlRow | Block] = []
    for piece in join_texts(pieces):
        if isinstance(piece, str):
            items += [Paragraph(line.strip()) for line in piece.split("\n") if line.strip()]
        else:
            items.append(piece)
    blocks: list[Block] = []
    rows: list[HtmlRow] = []
    for item in items:
        if isinstance(item, HtmlRow):
            rows.append(item)
        else:
            blocks += [*rows_as_table(rows), item]
            rows = []
    return blocks + rows_as_table(rows)


def rows_as_table(rows: list[HtmlRow]) -> list[Block]:
    """One table of the rows that have text, or no block if none has."""
    filled_rows = [row.cells for row in rows if any(cell.text.strip() for cell in row.cells)]
    return [assemble_table(filled_rows)] if filled_rows else []


def to_text(pieces: list[Piece]) -> str:
    """The pieces as one text, for a cell, a heading or something hidden."""
    texts = []
    for piece in pieces:
        if isinstance(piece, str):
            texts.append(piece)
        else:
            texts.append("\n".join(["", *render_blocks(to_blocks([piece])), ""]))
    return "".join(texts)


def join_texts(pieces: Iterable[Piece]) -> list[Piece]:
    """Join each run of neighbouring texts into one."""
    joined: list[Piece] = []
    for is_text, run in groupby(pieces, key=lambda piece: isinstance(piece, str)):
        if is_text:
            joined.append("".join(map(str, run)))
        else:
            joined += run
    return joined
