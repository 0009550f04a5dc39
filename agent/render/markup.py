"""A model's text as a tree of harmless elements, with its receipts in place."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from markdown_it.tree import SyntaxTreeNode

from ..receipts import Mark
from .markdown import BARE_LINK, PINS, parser
from .mathml import Node, typeset

PIN = re.compile(f"([{PINS}])")
FIRST_PIN = ord(PINS[0])
MOST_PINS = 5_000
LONGEST_MARKDOWN = 100_000
# How a pin looks once the parser has encoded it as part of an address.
ENCODED_PIN = re.compile(r"%F3%B[01]%[89AB][0-9A-F]%[89AB][0-9A-F]")


def render(text: str, marks: Sequence[Mark] = ()) -> list[Node]:
    """The parser forgets offsets, so a pin is put after each marked figure, and found again in the tree."""
    plain: list[Node] = [["p", {"class": "plain"}, text]]
    if len(text) > LONGEST_MARKDOWN:
        return plain
    text = PIN.sub("\ufffd", text)
    for index, mark in sorted(enumerate(marks[:MOST_PINS]), key=lambda pair: -pair[1].end):
        text = text[: mark.end] + chr(FIRST_PIN + index) + text[mark.end :]
    try:
        return children(SyntaxTreeNode(parser().parse(text)), marks)
    except RecursionError:  # hundreds of asterisks are hundreds of nested emphases
        return plain


def children(parent: SyntaxTreeNode, marks: Sequence[Mark]) -> list[Node]:
    return [node for child in parent.children for node in convert(child, marks)]


def convert(node: SyntaxTreeNode, marks: Sequence[Mark]) -> list[Node]:
    match node.type:
        case "text":
            return words(node.content, marks)
        case "inline":
            return children(node, marks)
        case "paragraph" if node.hidden:
            return children(node, marks)
        case "softbreak" | "hardbreak":
            return [["br", {}]]
        case "code_inline":
            return [["code", {}, *words(node.content, marks)]]
        case "fence" | "code_block":
            return [["pre", {"tabindex": "0"}, ["code", {}, *words(node.content, marks)]]]
        case "formula":
            return [typeset(PIN.sub("", node.content), node.block), *badges(node.content, marks)]
        case "link" | "image":  # an image is only linked to: loading it would tell its host what was said
            return link(node, marks)
        case "heading":
            return [["p", {"class": "heading"}, *children(node, marks)]]
        case "ordered_list":
            return [["ol", {"start": str(node.attrs.get("start", 1))}, *children(node, marks)]]
        case _:
            return [[node.tag, {}, *children(node, marks)]]


def words(text: str, marks: Sequence[Mark]) -> list[Node]:
    *pieces, tail = PIN.split(text)
    nodes: list[Node] = []
    for before, pin in zip(pieces[::2], pieces[1::2], strict=True):
        index = ord(pin) - FIRST_PIN
        if index >= len(marks):  # the text spelled a pin as an entity
            nodes += with_links(before)
        elif marks[index].kind == "figure" and before.endswith(figure := marks[index].text):
            nodes += [*with_links(before.removesuffix(figure)), ["receipt", {"mark": index}, figure]]
        else:
            nodes += [*with_links(before), ["receipt", {"mark": index}]]
    return nodes + with_links(tail)


def badges(text: str, marks: Sequence[Mark]) -> list[Node]:
    """Receipts for what cannot be wrapped, such as a figure inside a formula, follow it instead."""
    shown: dict[object, int] = {}
    for index in (ord(pin) - FIRST_PIN for pin in PIN.findall(text)):
        if index < len(marks):  # one badge stands for all the figures that match one call
            shown.setdefault(marks[index].call_id if marks[index].verdict == "matched" else index, index)
    return [["receipt", {"mark": index}] for index in shown.values()]


def with_links(text: str) -> list[Node]:
    nodes: list[Node] = []
    position = 0
    for found in BARE_LINK.finditer(text):
        nodes += [text[position : found.start()], ["a", {"href": found[0]}, found[0]]]
        position = found.end()
    return [node for node in [*nodes, text[position:]] if node]


def link(node: SyntaxTreeNode, marks: Sequence[Mark]) -> list[Node]:
    address = str(node.attrs.get("href") or node.attrs.get("src") or "")
    label = "".join(leaf.content for leaf in node.walk() if leaf.type in ("text", "code_inline", "formula"))
    pins = "".join(pin for index in range(len(marks)) if quote(pin := chr(FIRST_PIN + index)) in address)
    address = ENCODED_PIN.sub("", address)
    shown = ("Image: " if node.type == "image" else "") + (PIN.sub("", label) or address)
    return [["a", {"href": address}, shown], *badges(label + pins, marks)]
