"""Finding links in text, and telling when two are the same."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

# Brackets belong to a link only in pairs, as in /wiki/Mercury_(planet).
LINK = re.compile(r"""(?:https?://|www\.)(?:[^\0\s<>"`|()\[\]{}“”。，、）]|\([^\0\s()]{0,200}\))+""")
TRACKER = re.compile(r"[?&]utm_\w+=[^&]*")


class Link(NamedTuple):
    start: int
    end: int
    text: str


def links(text: str, start: int = 0, end: int | None = None) -> Iterator[Link]:
    for match in LINK.finditer(text, start, len(text) if end is None else end):
        link = match[0].rstrip(".,;:!?*_~'’\\")
        yield Link(match.start(), match.start() + len(link), link)


def address(link: str) -> str:
    """The link without what leaves the page the same: scheme, www, fragment, trackers and escapes."""
    link = TRACKER.sub("", link.partition("#")[0]).replace("\\", "").replace("&amp;", "&")
    host, _, path = link.split("://", 1)[-1].partition("/")
    return f"{host.lower().removeprefix('www.')}/{unquote(path)}".rstrip("/")


def site(link: str) -> str:
    return address(link).partition("/")[0]
