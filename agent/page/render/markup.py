"""A model's text as a tree of harmless elements, with its receipts in place."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any
from urllib.parse import unquote

from markdown_it.tree import SyntaxTreeNode

from ...results.links import links
from ...results.verdicts import Mark
from .markdown import BAR, PIN, PINS, parse

# Text, or [tag, attributes, *children]. The browser builds elements from these and never parses HTML.
Node = str | list[Any]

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
    text = PIN.sub("\ufffd", text).replace(BAR, "\ufffd")
    ends = [mark.end for mark in marks[:MOST_PINS]]
    pinned = (text[start:end] + chr(FIRST_PIN + n) for n, (start, end) in enumerate(pairwise([0, *ends])))
    text = "".join(pinned) + text[max(ends, default=0) :]
    try:
        return children(parse(text), marks)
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
            latex = PIN.sub("", node.content).replace(BAR, "|")
            return [marked(["math", {"display": node.block}, latex], node.content, marks)]
        case "link" | "image":  # an image is only linked to: loading it would tell its host what was said
            return [link(node, marks)]
        case "heading":
            return [["p", {"class": "heading"}, *children(node, marks)]]
        case "ordered_list":
            return [["ol", {"start": str(node.attrs.get("start", 1))}, *children(node, marks)]]
        case "th" | "td" if style := str(node.attrs.get("style", "")):
            return [[node.tag, {"class": style.removeprefix("text-align:")}, *children(node, marks)]]
        case _:
            return [[node.tag, {}, *children(node, marks)]]


def words(text: str, marks: Sequence[Mark]) -> list[Node]:
    *pieces, tail = PIN.split(text.replace(BAR, "|"))
    nodes: list[Node] = []
    for before, pin in zip(pieces[::2], pieces[1::2], strict=True):
        index = ord(pin) - FIRST_PIN
        if index >= len(marks):  # the text spelled a pin as an entity
            nodes += with_links(before)
        elif marks[index].kind != "link" and before.endswith(figure := marks[index].text):
            nodes += [*with_links(before.removesuffix(figure)), ["receipt", {"marks": [index]}, figure]]
        else:
            nodes += [*with_links(before), ["receipt", {"marks": [index]}]]
    return nodes + with_links(tail)


def marked(node: Node, pinned: str, marks: Sequence[Mark]) -> Node:
    """What cannot be marked in parts, a formula or a link, has one receipt for all that is in it."""
    indices = [index for pin in PIN.findall(pinned) if (index := ord(pin) - FIRST_PIN) < len(marks)]
    return ["receipt", {"marks": indices}, node] if indices else node


def with_links(text: str) -> list[Node]:
    nodes: list[Node] = []
    position = 0
    for start, end, found in links(text):
        address = f"https://{found}" if found.startswith("www.") else found
        nodes += [text[position:start], ["a", {"href": address}, found]]
        position = end
    return [node for node in [*nodes, text[position:]] if node]


def link(node: SyntaxTreeNode, marks: Sequence[Mark]) -> Node:
    address = str(node.attrs.get("href") or node.attrs.get("src") or "")
    label = "".join(leaf.content for leaf in node.walk() if leaf.type in ("text", "code_inline", "formula"))
    pins = unquote("".join(ENCODED_PIN.findall(address)))
    address = ENCODED_PIN.sub("", address)
    shown = ("Image: " if node.type == "image" else "") + (PIN.sub("", label).replace(BAR, "|") or address)
    return marked(["a", {"href": address}, shown], label + pins, marks)
