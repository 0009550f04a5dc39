"""Parsing HTML into a tree whose text says all that its formatting meant, since only the text is kept."""

import re
from collections import deque
from typing import Any

from lxml import html

from .list_numbers import format_list_number
from .marks import TextStyle, mark_style
from .mathml import mathml_text
from .merged_cells import MAX_CELL_SPAN
from .symbol_fonts import decode_symbols
from .table import merged_cell_text

Html = Any  # an element of lxml, which ships no types

HEADING_TAGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
# Each of these stands on lines of its own.
BLOCK_TAGS = HEADING_TAGS | {
    *("address", "article", "aside", "blockquote", "br", "caption", "dd", "details", "div", "dl", "dt"),
    *("figcaption", "footer", "form", "header", "hr", "li", "main", "nav", "ol", "p", "pre", "section"),
    *("summary", "table", "td", "th", "title", "tr", "ul"),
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
CLASS_RULE_PATTERN = re.compile(r"(?:^|(?<=\}))\s*(?:span|p)?\.([\w-]+)\s*\{([^{}]*)\}")  # .c1 { color: red }
FONT_FAMILY_PATTERN = re.compile(r"(?:^|;)font(?:-family)?:([^;]*)")
NEVER_SHOWN_XPATH = "//script | //style | //template | //annotation | //input[@type='hidden']"
CONTROL_CHARACTER_PATTERN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")  # lxml refuses these
SMALL_INTEGER_PATTERN = re.compile(r"[0-9]{1,6}")


def parse_html(text: str) -> Html:
    text = CONTROL_CHARACTER_PATTERN.sub(" ", text)
    if not text.strip():
        text = "<p>"  # lxml refuses an empty document
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    tree = html.document_fromstring(text.encode(), parser)
    apply_class_rules(tree)
    for element in tree.xpath(NEVER_SHOWN_XPATH):
        element.drop_tree()
    decode_symbol_fonts(tree, font="")
    for element in reversed(tree.findall("body//*")):  # in reverse, so that the innermost comes first
        replacement = replacement_text(element)
        if replacement is not None:
            replace_with_text(element, replacement)
    for ordered_list in tree.iter("ol"):
        number_items(ordered_list)
    for table in tree.iter("table"):
        add_continuation_cells(table)
    return tree


def apply_class_rules(tree: Html) -> None:
    """Copy the rules for single classes into `style`. Word processors export raised text and fonts so."""
    rules: dict[str, str] = {}
    for sheet in tree.iter("style"):
        rules.update(CLASS_RULE_PATTERN.findall(sheet.text or ""))
    for element in tree.xpath("//span[@class] | //p[@class]"):
        declarations = [rules[name] for name in element.get("class").split() if name in rules]
        element.set("style", ";".join([*declarations, element.get("style", "")]))


def decode_symbol_fonts(element: Html, font: str) -> None:
    """Write the signs that fonts such as Symbol show. `font` is the one that the element inherits."""
    families = FONT_FAMILY_PATTERN.findall(inline_css(element))
    font = families[-1] if families else element.get("face", font)
    element.text = element.text and decode_symbols(element.text, font)
    for child in element:
        decode_symbol_fonts(child, font)
        child.tail = child.tail and decode_symbols(child.tail, font)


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
        case "math":
            return mathml_text(element)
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
    return "".join(element.get("style", "").lower().split())


def replace_with_text(element: Html, text: str) -> None:
    del element[:]
    element.text = text
    if element.tag not in BLOCK_TAGS:
        element.tag = "span"


def number_items(ordered_list: Html) -> None:
    """Put each item's number before its text."""
    number = parse_integer(ordered_list.get("start"), default=1)
    for item in ordered_list.findall("li"):
        number = parse_integer(item.get("value"), default=number)
        label = format_list_number(number, ordered_list.get("type", "1"))
        begins_with_heading = len(item) and item[0].tag in HEADING_TAGS and not (item.text or "").strip()
        first = item[0] if begins_with_heading else item
        first.text = f"{label}. {first.text or ''}"
        number += 1


def add_continuation_cells(table: Html) -> None:
    """Put a cell, marked `data-continues`, in each later row that a cell spans."""
    continuations: dict[tuple[int, int], Html] = {}  # by row and column
    for row_index, row in enumerate(table.xpath("tr | */tr")):
        own_cells = deque(row.xpath("td | th"))
        cells: list[Html] = []
        column = 0
        while own_cells or (row_index, column) in continuations:
            cell = continuations.get((row_index, column))
            if cell is None:
                cell = own_cells.popleft()
            height = min(parse_integer(cell.attrib.pop("rowspan", None), default=1), MAX_CELL_SPAN)
            for down in range(1, height):
                attributes = {"colspan": str(cell_width(cell)), "data-continues": cell.text_content()}
                continuations[row_index + down, column] = row.makeelement(cell.tag, attributes)
            cells.append(cell)
            column += cell_width(cell)
        row[:] = cells


def fill_merged_cells(table: Html) -> None:
    """Give every row a cell for each column, for a reader that knows nothing of merged cells."""
    for cell in table.xpath("tr/* | */tr/*"):
        if "data-continues" in cell.attrib:
            cell.text = merged_cell_text(cell.get("data-continues"))
        for _ in range(cell_width(cell) - 1):
            cell.addnext(cell.makeelement("td"))
        cell.attrib.pop("colspan", None)


def cell_width(cell: Html) -> int:
    return min(parse_integer(cell.get("colspan"), default=1) or 1, MAX_CELL_SPAN)


def parse_integer(text: str | None, default: int) -> int:
    return int(text) if text and SMALL_INTEGER_PATTERN.fullmatch(text) else default
