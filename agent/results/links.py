"""Finding the links in a text, and telling when two links lead to the same page."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

LINK = re.compile(
    r"""(?:https?://|www\.)
    (?:
        [^\0\s<>"`|()\[\]{}“”。，、）]  # anything but a space, a quote, a bracket or Chinese punctuation
      | \([^\0\s()]{0,200}\)           # or brackets in a pair, as in /wiki/Mercury_(planet)
    )+""",
    re.VERBOSE,
)
TRAILING_PUNCTUATION = ".,;:!?*_~'’\\"  # this belongs to the sentence or its Markdown, not to the link
TRACKING_PARAMETER = re.compile(r"[?&]utm_\w+=[^&]*")


class Link(NamedTuple):
    """A link, and where it is in the text that it was found in."""

    start: int
    end: int
    text: str


def links(text: str, start: int = 0, end: int | None = None) -> Iterator[Link]:
    """Each link in `text[start:end]`."""
    for match in LINK.finditer(text, start, len(text) if end is None else end):
        link = match[0].rstrip(TRAILING_PUNCTUATION)
        yield Link(match.start(), match.start() + len(link), link)


def address(link: str) -> str:
    """The link without the parts that do not change the page: scheme, www, fragment, trackers and escapes."""
    link = link.partition("#")[0]
    link = TRACKING_PARAMETER.sub("", link)
    link = link.replace("\\", "").replace("&amp;", "&")  # as Markdown and HTML escape it
    without_scheme = link.split("://", 1)[-1]
    host, _, path = without_scheme.partition("/")
    host = host.lower().removeprefix("www.")
    return f"{host}/{unquote(path)}".rstrip("/")


def site(link: str) -> str:
    """The link's host, such as "example.com"."""
    return address(link).partition("/")[0]
