"""Reading a text file. In Markdown, each heading begins a section."""

import re
from collections.abc import Iterator
from itertools import groupby

from .decoding import decode, split_lines
from .document import Block, Document, Heading, Paragraph, split_at_headings

MARKDOWN_SUFFIXES = (".md", ".markdown")
MARKDOWN_HEADING_PATTERN = re.compile(r"#{1,6} ")


def read(data: bytes, name: str, encoding: str | None) -> Document:
    text, guess = decode(data, encoding)
    lines = split_lines(text)
    blocks: list[Block] = []
    if name.lower().endswith(MARKDOWN_SUFFIXES):
        blocks += markdown_blocks(lines)
    elif lines:
        blocks.append(Paragraph("\n".join(lines)))
    note = f"The file is not UTF-8; {guess} is a guess. If it is garbled, give an encoding." if guess else ""
    return Document("text", split_at_headings(blocks), note=note)


def markdown_blocks(lines: list[str]) -> Iterator[Block]:
    for is_heading, run in groupby(lines, key=lambda line: bool(MARKDOWN_HEADING_PATTERN.match(line))):
        if is_heading:
            yield from (Heading(line, level=line.index(" ")) for line in run)
        else:
            yield Paragraph("\n".join(run))
