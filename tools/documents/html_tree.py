"""Parsing HTML into a tree whose text says all that its formatting meant, since only the text is kept."""

import re
from collections import deque
from typing import Any

from lxml import html

from .list_numbers import format_list_number
from .marks import TextStyle, mark_style
from .table import merged_cell_text

Html = Any  # an element of lxml, which ships no types

HEADING_TAGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
# Each of these stands on lines of its own.
BLOCK_TAGS = HEADING_TAGS | {
    *("address", "article", "aside", "blockquote", "br", "caption", "dd", "details", "div", "dl", "dt"),
    *("figcaption", "footer", "form", "header", "hr", "li", "main", "nav", "ol", "p", "pre", "section"),
    *("summary", "table", "title", "tr", "ul"),
}
TAG_STYLES: dict[str, TextStyle] = {
    "sup": "raised",
    "sub": "lowered",
    "s": "struck out",
    "del": "struck out",
    "strike": "struck out",
}
CSS_STYLES: dict[str, TextStyle] = {
    "line-through": "struck out",
    "align:super": "raised",
    "align:sub": "lowered",
}
MATHML_TEMPLATES = {
    "mfrac": "({})/({})",
    "msup": "{}^({})",
    "msub": "{}_({})",
    "mroot": "({})^(1/{})",
    "msubsup": "{}_({})^({})",
    "munderover": "{}_({})^({})",
    "munder": "{}_({})",
}
NEVER_SHOWN_XPATH = "//script | //style | //template | //annotation | //input[@type='hidden']"
CONTROL_CHARACTER_PATTERN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")  # lxml refuses these
SMALL_INTEGER_PATTERN = re.compile(r"[0-9]{1,6}")
MAX_CELL_SPAN = 200


def parse_html(text: str) -> Html:
    text = CONTROL_CHARACTER_PATTERN.sub(" ", text)
    if not text.strip():
        text = "<p>"  # lxml refuses an empty document
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    tree = html.document_fromstring(text.encode(), parser)
    for element in tree.xpath(NEVER_SHOWN_XPATH):
        element.drop_tree()
    for element in reversed(tree.findall("body//*")):  # in reverse, so that the innermost comes first
        replacement = replacement_text(element)
        if replacement is not None:
            replace_with_text(element, replacement)
    for ordered_list in tree.iter("ol"):
        number_items(ordered_list)
    for table in tree.iter("table"):
        fill_merged_cells(table)
    return tree


def replacement_text(element: Html) -> str | None:
    """The text for styled text, a form field or a formula. Any other element gives None."""
    if style := text_style(element):
        return mark_style(element.text_content(), style)
    match element.tag:
        case "input" if element.get("type") in ("checkbox", "radio"):
            return "☐ " if element.get("checked") is None else "☒ "
        case "input" if element.get("type") != "password":
            return f" {element.get('value', '')} "
        case "select":
            chosen = element.xpath(".//option[@selected]/text()") or element.xpath("option[1]/text()")
            return " " + ", ".join(chosen)
        case "msqrt":
            return f"√({element.text_content()})"
        case tag if tag in MATHML_TEMPLATES and len(element) == MATHML_TEMPLATES[tag].count("{}"):
            operands = [child.text_content().strip() for child in element]
            return MATHML_TEMPLATES[tag].format(*operands)
    return None


def text_style(element: Html) -> TextStyle:
    if element.tag in TAG_STYLES:
        return TAG_STYLES[element.tag]
    css = inline_css(element)
    for declaration, style in CSS_STYLES.items():
        if declaration in css:
            return style
    return ""


def inline_css(element: Html) -> str:
    """The element's `style` attribute without spaces, such as "display:none"."""
    return str(element.get("style", "")).replace(" ", "")


def replace_with_text(element: Html, text: str) -> None:
    element.clear(keep_tail=True)
    element.text = text
    if element.tag not in BLOCK_TAGS and element.tag != "td":
        element.tag = "span"


def number_items(ordered_list: Html) -> None:
    """Put each item's number before its text."""
    number = parse_integer(ordered_list.get("start"), default=1)
    for item in ordered_list.findall("li"):
        number = parse_integer(item.get("value"), default=number)
        label = format_list_number(number, ordered_list.get("type", "1"))
        item.text = f"{label}. {item.text or ''}"
        number += 1


def fill_merged_cells(table: Html) -> None:
    """Give every row a cell for each column, so that a figure stays under its heading."""
    covered: dict[tuple[int, int], str] = {}  # the text for each row and column that a merged cell covers
    for row_index, row in enumerate(table.xpath("tr | */tr")):
        own_cells = deque(row.xpath("td | th"))
        cells: list[Html] = []
        while own_cells or (row_index, len(cells)) in covered:
            position = (row_index, len(cells))
            if position in covered:
                cell = row.makeelement("td")
                cell.text = covered[position]
            else:
                cell = own_cells.popleft()
                covered |= unmerge_cell(cell, *position)
            cells.append(cell)
        row[:] = cells


def unmerge_cell(cell: Html, top: int, left: int) -> dict[tuple[int, int], str]:
    """Remove a cell's spans, and return the text for each row and column that it covered."""
    height = min(parse_integer(cell.attrib.pop("rowspan", None), default=1), MAX_CELL_SPAN)
    width = min(parse_integer(cell.attrib.pop("colspan", None), default=1), MAX_CELL_SPAN)
    covered = {(top + down, left + across): "" for down in range(height) for across in range(width)}
    for down in range(1, height):
        covered[top + down, left] = merged_cell_text(cell.text_content())
    return covered


def parse_integer(text: str | None, default: int) -> int:
    return int(text) if text and SMALL_INTEGER_PATTERN.fullmatch(text) else default
