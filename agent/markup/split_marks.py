"""Puts a receipt around a figure that formatting has split, such as 10<sup>3</sup> or **2** million."""

import re
from collections.abc import Sequence
from typing import Any

from ..results.verdicts import Mark

FORMATTING_PATTERN = re.compile(r"</?su[bp]>|\*+", re.IGNORECASE)
FORMATTING_TAGS = ("sub", "sup", "strong", "em")


def fill_empty_receipts(nodes: list[Any], marks: Sequence[Mark]) -> list[Any]:
    """Move into each empty receipt the nodes before it that show its mark's text, if there are such."""
    filled: list[Any] = []
    for node in nodes:
        match node:
            case ["receipt", {"marks": [index]}] if marks[index].kind != "link":
                shown_text = FORMATTING_PATTERN.sub("", marks[index].text)
                content = take_from_end(filled, shown_text)
                filled.append([*node, *content])
            case _:
                filled.append(node)
    return filled


def take_from_end(nodes: list[Any], text: str) -> list[Any]:
    """Remove and return the last nodes, if they show exactly `text`. Only a string can be cut in two."""
    for position in reversed(range(len(nodes))):
        match nodes[position]:
            case str(piece) if text and piece.endswith(text):
                taken = [text, *nodes[position + 1 :]]
                rest = piece.removesuffix(text)
                nodes[position:] = [rest] if rest else []
                return taken
            case str(piece) if text.endswith(piece):
                text = text.removesuffix(piece)
            case [tag, _, str(piece)] if tag in FORMATTING_TAGS and text.endswith(piece):
                text = text.removesuffix(piece)
            case _:
                break
        if not text:
            taken = nodes[position:]
            del nodes[position:]
            return taken
    return []
