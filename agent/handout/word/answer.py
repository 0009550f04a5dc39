"""Writes one answer, from the same tree of elements that the page draws."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.shared import Pt
from docx.text.paragraph import Paragraph

from ...markup.elements import Node
from ...results.verdicts import Mark
from ..annotations import annotate
from . import styles
from .equations import to_equation
from .footnotes import WordFootnotes
from .lists import ListNumbering, WordLists, indent_of
from .text import PLAIN, TextFormat, add_link, add_text

BLOCK_TAGS = ("p", "ul", "ol", "blockquote", "pre", "table", "hr")
ALIGNMENTS = {"center": WD_ALIGN_PARAGRAPH.CENTER, "right": WD_ALIGN_PARAGRAPH.RIGHT}
MAX_COLUMNS = 63  # Word cannot open a file with a wider table, so the other columns go into another
WARNING_SIZE = Pt(8.5)


@dataclass(frozen=True)
class Nesting:
    """What a block is inside of."""

    list_depth: int = 0
    is_quoted: bool = False


class AnswerWriter:
    def __init__(
        self, document: Document, footnotes: WordFootnotes, lists: WordLists, marks: Sequence[Mark]
    ) -> None:
        self._document = document
        self._footnotes = footnotes
        self._lists = lists
        self._marks = marks
        self._unwritten_marks = set(range(len(marks)))
        self._top_heading_level = 1
        self._open_item: ListNumbering | None = None  # the next paragraph begins an item of this list

    def write(self, nodes: Sequence[Node]) -> None:
        self._top_heading_level = min(heading_levels(nodes), default=1)
        self._write_blocks(nodes, Nesting())
        # A very long text is not parsed, so its marks have no place in it. Their warnings must not be lost.
        for index in sorted(self._unwritten_marks):
            paragraph = styles.add_paragraph(self._document, styles.REMARK)
            self._write_receipt(paragraph, [index], [self._marks[index].text], PLAIN)

    # Blocks

    def _write_blocks(self, nodes: Sequence[Node], nesting: Nesting) -> None:
        # The text of a list's item may stand beside blocks, with no paragraph around it.
        for are_blocks, group in groupby(nodes, key=is_block):
            if are_blocks:
                for block in group:
                    self._write_block(list(block), nesting)
            else:
                self._write_inline(self._new_paragraph(nesting), list(group), PLAIN)

    def _write_block(self, block: list[Any], nesting: Nesting) -> None:
        tag, attributes, *children = block
        match tag:
            case "p" if "data-level" in attributes:
                # The question is the first level, so the answer's highest heading becomes the second.
                level = max(int(attributes["data-level"]) - self._top_heading_level, 0) + 2
                self._write_inline(self._new_paragraph(nesting, f"Heading {level}"), children, PLAIN)
            case "p":
                self._write_blocks(children, nesting)
            case "blockquote":
                self._write_blocks(children, replace(nesting, is_quoted=True))
            case "pre":
                _, _, *code = children[0]
                if code and isinstance(code[-1], str):
                    code[-1] = code[-1].removesuffix("\n")
                self._write_inline(self._new_paragraph(nesting, styles.CODE_BLOCK), code, PLAIN)
            case "ul" | "ol":
                self._write_list(children, int(attributes["start"]) if tag == "ol" else None, nesting)
            case "table":
                self._write_open_item(nesting)
                rows = [cells for _, _, *section in children for _, _, *cells in section]
                for start in range(0, len(rows[0]), MAX_COLUMNS):
                    self._write_table([cells[start : start + MAX_COLUMNS] for cells in rows])
            case "hr":
                add_text(self._new_paragraph(nesting, styles.FIGURE), "* * *")
            case _:  # a formula on a line of its own, perhaps inside a receipt
                self._write_inline(self._new_paragraph(nesting, styles.FIGURE), [block], PLAIN)

    def _new_paragraph(self, nesting: Nesting, style: str | None = None) -> Paragraph:
        if style is None and nesting.is_quoted:
            style = "Quote"
        elif style is None and nesting.list_depth:
            style = "List Paragraph"
        paragraph = styles.add_paragraph(self._document, style)
        if self._open_item:
            self._open_item.apply_to(paragraph)
            self._open_item = None
        elif nesting.list_depth:
            paragraph.paragraph_format.left_indent = indent_of(nesting.list_depth)
        return paragraph

    def _write_open_item(self, nesting: Nesting) -> None:
        """Give an item its number, if it is empty or begins with something that is not a paragraph."""
        if self._open_item:
            self._new_paragraph(nesting)

    def _write_list(self, items: list[Any], start: int | None, nesting: Nesting) -> None:
        self._write_open_item(nesting)
        numbering = self._lists.add(nesting.list_depth, start)
        inside = replace(nesting, list_depth=nesting.list_depth + 1)
        for _, _, *children in items:
            self._open_item = numbering
            self._write_blocks(children, inside)
            self._write_open_item(inside)

    def _write_table(self, rows: list[list[Any]]) -> None:
        table = self._document.add_table(rows=0, cols=len(rows[0]), style="Table Grid")
        for cells in rows:
            for word_cell, (tag, attributes, *children) in zip(table.add_row().cells, cells, strict=True):
                paragraph = word_cell.paragraphs[0]
                styles.apply_style(paragraph, styles.TABLE_TEXT)
                paragraph.alignment = ALIGNMENTS.get(attributes.get("class"))
                self._write_inline(paragraph, children, TextFormat(bold=tag == "th"))
        # Repeat the headings on each page, unless one has a footnote, which Word would then leave out.
        heading_row = table.rows[0]._tr
        if not heading_row.xpath(".//w:footnoteReference"):
            heading_row.get_or_add_trPr().append(OxmlElement("w:tblHeader"))
        # Word puts no space under a table, and joins two tables that have no paragraph between them.
        styles.add_paragraph(self._document, styles.TABLE_TEXT)

    # Inside a paragraph

    def _write_inline(self, paragraph: Paragraph, nodes: Sequence[Node], format: TextFormat) -> None:
        for node in nodes:
            if isinstance(node, str):
                add_text(paragraph, node, format)
                continue
            tag, attributes, *children = node
            match tag:
                case "receipt":
                    self._write_receipt(paragraph, attributes["marks"], children, format)
                case "a":
                    add_link(paragraph, attributes["href"], children[0], format)
                case "math":
                    write_formula(paragraph, children[0], format)
                case "br":
                    paragraph.add_run().add_break()
                case _:
                    self._write_inline(paragraph, children, format_inside(tag, format))

    def _write_receipt(
        self, paragraph: Paragraph, indices: list[int], content: list[Node], format: TextFormat
    ) -> None:
        self._unwritten_marks.difference_update(indices)
        marks = [self._marks[index] for index in indices]
        if any(mark.is_wrong for mark in marks):
            format = replace(format, style=styles.WRONG)
        self._write_inline(paragraph, content, format)
        is_formula = any(not isinstance(node, str) and node[0] in ("math", "sup") for node in content)
        for warning, footnote, is_wrong in annotate(marks):
            style = styles.WRONG if is_wrong else styles.UNCONFIRMED
            if warning:
                add_text(paragraph, f" ({warning})", TextFormat(style)).font.size = WARNING_SIZE
            if footnote:
                # A bare number would read as a formula's exponent, and footnotes 1 and 2 together as 12.
                in_brackets = is_formula or len(marks) > 1
                note_format = TextFormat(styles.WRONG) if is_wrong else PLAIN
                self._footnotes.add(paragraph, footnote, note_format, in_brackets)


def is_block(node: Node) -> bool:
    if isinstance(node, str):
        return False
    tag, attributes, *children = node
    if tag == "receipt":
        return any(is_block(child) for child in children)
    return tag in BLOCK_TAGS or (tag == "math" and attributes["display"])


def heading_levels(nodes: Sequence[Node]) -> Iterator[int]:
    for node in nodes:
        if not isinstance(node, str) and "data-level" in node[1]:
            yield int(node[1]["data-level"])


def format_inside(tag: str, outside: TextFormat) -> TextFormat:
    match tag:
        case "strong":
            return replace(outside, bold=True)
        case "em":
            return replace(outside, italic=True)
        case "s":
            return replace(outside, strike=True)
        case "sub":
            return replace(outside, subscript=True)
        case "sup":
            return replace(outside, superscript=True)
        case "code":
            return replace(outside, style=styles.CODE)
    return outside


def write_formula(paragraph: Paragraph, latex: str, format: TextFormat) -> None:
    """Write an equation or, as the page does, the LaTeX itself if it cannot be converted."""
    equation = to_equation(latex)
    if equation is None:
        add_text(paragraph, latex.strip(), replace(format, style=format.style or styles.CODE))
    else:
        paragraph._p.append(equation)
