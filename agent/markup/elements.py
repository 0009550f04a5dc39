"""Turns a model's Markdown into a tree of safe elements, with a receipt at each figure that was checked."""

import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import unquote

from markdown_it.tree import SyntaxTreeNode

from ..results.links import links
from ..results.verdicts import Mark
from . import placeholders
from .markdown import parse_markdown
from .placeholders import MARK_PLACEHOLDER_PATTERN
from .split_marks import fill_empty_receipts

# Text, or [tag, attributes, *children]. The browser builds elements from these and never parses HTML.
Node = str | list[Any]

MAX_MARKS = 5_000
MAX_MARKDOWN_CHARS = 100_000
# A mark's placeholder after the parser has percent-encoded it as part of a URL, such as %F3%B0%80%80.
ENCODED_PLACEHOLDER_PATTERN = re.compile(r"%F3%B[01]%[89AB][0-9A-F]%[89AB][0-9A-F]")


def render(text: str, marks: Sequence[Mark] = ()) -> list[Node]:
    """Return the elements that show `text`. Very long or deeply nested text is left unformatted."""
    unformatted: list[Node] = [["p", {"class": "plain"}, text]]
    if len(text) > MAX_MARKDOWN_CHARS:
        return unformatted
    text = placeholders.replace_reserved_characters(text)
    text = insert_placeholders(text, marks[:MAX_MARKS])
    try:
        return convert_children(parse_markdown(text), marks)
    except RecursionError:  # hundreds of asterisks are hundreds of nested emphases
        return unformatted


def insert_placeholders(text: str, marks: Sequence[Mark]) -> str:
    """Put each mark's placeholder right after the text that it marks."""
    pieces = []
    position = 0
    for index, mark in enumerate(marks):
        pieces.append(text[position : mark.end])
        pieces.append(placeholders.placeholder_for_mark(index))
        position = mark.end
    pieces.append(text[position:])
    return "".join(pieces)


def convert_children(parent: SyntaxTreeNode, marks: Sequence[Mark]) -> list[Node]:
    nodes = []
    for child in parent.children:
        nodes += convert_node(child, marks)
    return fill_empty_receipts(nodes, marks)


def convert_node(node: SyntaxTreeNode, marks: Sequence[Mark]) -> list[Node]:
    """Convert one node of the parser's tree into any number of ours."""
    match node.type:
        case "text":
            return convert_text(node.content, marks)
        case "inline":
            return convert_children(node, marks)
        case "paragraph" if node.hidden:  # the text of an item in a list that has no blank lines
            return convert_children(node, marks)
        case "softbreak" | "hardbreak":
            return [["br", {}]]
        case "html_break":  # only a cell has no other way to break a line
            return [["br", {}]] if is_in_cell(node) else [node.content]
        case "code_inline":
            return [["code", {}, *convert_text(node.content, marks)]]
        case "fence" | "code_block":
            language, _, _ = placeholders.remove_placeholders(node.info).strip().partition(" ")
            return [["pre", {"data-language": language}, ["code", {}, *convert_text(node.content, marks)]]]
        case "formula":
            formula: Node = ["math", {"display": node.block}, placeholders.remove_placeholders(node.content)]
            return [wrap_in_receipt(formula, node.content, marks)]
        case "link" | "image":
            return [convert_link(node, marks)]
        case "heading":
            level = node.tag.removeprefix("h")
            return [["p", {"class": "heading", "data-level": level}, *convert_children(node, marks)]]
        case "ordered_list":
            return [["ol", {"start": str(node.attrs.get("start", 1))}, *convert_children(node, marks)]]
        case "th" | "td" if "style" in node.attrs:
            alignment = str(node.attrs["style"]).removeprefix("text-align:")
            return [[node.tag, {"class": alignment}, *convert_children(node, marks)]]
        case _:
            return [[node.tag, {}, *convert_children(node, marks)]]


def is_in_cell(node: SyntaxTreeNode) -> bool:
    return node.parent is not None and (node.parent.type in ("th", "td") or is_in_cell(node.parent))


def convert_text(text: str, marks: Sequence[Mark]) -> list[Node]:
    """Turn each placeholder in `text` into a receipt, and each URL into a link."""
    text = placeholders.restore_bars(text)
    nodes: list[Node] = []
    position = 0
    for placeholder in MARK_PLACEHOLDER_PATTERN.finditer(text):
        before = text[position : placeholder.start()]
        position = placeholder.end()
        index = placeholders.index_of_mark(placeholder[0])
        if index >= len(marks):  # the model wrote the character as an entity, such as &#xF0000;
            nodes += link_urls(before)
            continue
        mark = marks[index]
        if mark.kind != "link" and before.endswith(mark.text):
            nodes += link_urls(before.removesuffix(mark.text))
            nodes.append(["receipt", {"marks": [index]}, mark.text])
        else:
            # The marked text is a link, or formatting has split it. The receipt is left empty.
            nodes += link_urls(before)
            nodes.append(["receipt", {"marks": [index]}])
    return nodes + link_urls(text[position:])


def link_urls(text: str) -> list[Node]:
    """Split plain text into pieces of text and a link for each URL."""
    nodes: list[Node] = []
    position = 0
    for link in links(text):
        url = f"https://{link.text}" if link.text.startswith("www.") else link.text
        nodes.append(text[position : link.start])
        nodes.append(["a", {"href": url}, link.text])
        position = link.end
    nodes.append(text[position:])
    return [node for node in nodes if node != ""]


def convert_link(node: SyntaxTreeNode, marks: Sequence[Mark]) -> Node:
    """Convert a link or an image.

    An image becomes a link too. Loading it would send its URL, into which a model can put anything from the
    conversation, to another host.
    """
    marked_url = str(node.attrs.get("href") or node.attrs.get("src") or "")
    url = ENCODED_PLACEHOLDER_PATTERN.sub("", marked_url)
    url_placeholders = unquote("".join(ENCODED_PLACEHOLDER_PATTERN.findall(marked_url)))
    marked_label = label_text(node)
    label = placeholders.remove_placeholders(marked_label) or url
    if node.type == "image":
        label = f"Image: {label}"
    return wrap_in_receipt(["a", {"href": url}, label], marked_label + url_placeholders, marks)


def label_text(node: SyntaxTreeNode) -> str:
    """A link's label as plain text. A superscript gets a "^", so that 10<sup>3</sup> does not read as 103."""
    if node.type in ("text", "code_inline", "formula"):
        return node.content
    if node.tag == "br":
        return " "
    text = "".join(label_text(child) for child in node.children)
    return f"^{text}" if node.type == "sup" else text


def wrap_in_receipt(node: Node, marked_text: str, marks: Sequence[Mark]) -> Node:
    """Give a formula or a link, which cannot be split, one receipt for all the marks in `marked_text`."""
    indices = []
    for placeholder in MARK_PLACEHOLDER_PATTERN.findall(marked_text):
        index = placeholders.index_of_mark(placeholder)
        if index < len(marks):
            indices.append(index)
    return ["receipt", {"marks": indices}, node] if indices else node
