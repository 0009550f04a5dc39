"""LaTeX to MathML, which browsers typeset with no script and no font from elsewhere."""

import html
import re
from functools import lru_cache
from typing import Any
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

# Text, or [tag, attributes, *children]. The browser builds elements from these and never parses HTML.
Node = str | list[Any]

LONGEST_FORMULA = 5_000
# LaTeX can also ask for links, styles and colours, which a model's text may not have.
TAGS = re.compile(
    r"m(ath|row|i|n|o|text|space|frac|sqrt|root|style|table|tr|td|su[bp]|subsup|under|over|underover)"
)
ATTRIBUTES = {
    "display",
    "displaystyle",
    "mathvariant",
    "stretchy",
    "fence",
    "form",
    "accent",
    "linethickness",
}
TALL = {"mfrac", "mtable", "msqrt", "mroot", "msubsup", "munder", "munderover"}
SPACE = re.compile(r"[0-2](\.\d+)?em")
CHARACTER = re.compile(r"&#x[0-9A-Fa-f]+;")


@lru_cache(maxsize=512)
def typeset(latex: str, block: bool = False) -> Node:
    """The formula or, if it cannot be typeset, its source."""
    if len(latex) > LONGEST_FORMULA:
        return ["code", {}, latex]
    # The converter lays out align*, but not its twin.
    source = latex.replace("{aligned}", "{align*}")
    try:
        return as_node(convert_to_element(source, display="block" if block else "inline"))
    except Exception:  # it has an exception class for each kind of slip
        return ["code", {}, latex]


def as_node(element: Element, tall_row: bool = False) -> Node:
    attributes = {name: value for name, value in element.attrib.items() if name in ATTRIBUTES}
    if element.tag == "mspace" and SPACE.fullmatch(width := element.get("width", "")):
        attributes["width"] = width
    text = CHARACTER.sub(lambda found: html.unescape(found[0]), element.text or "")
    if element.tag == "mo" and text in "()[]" and not (tall_row and "fence" in attributes):
        attributes["stretchy"] = "false"  # one that may stretch is drawn wide, even round a single letter
    if attributes.get("display") == "block":
        attributes["tabindex"] = "0"  # a wide formula scrolls, also by keyboard
    if element.tag == "mi" and len(text) > 1:
        attributes["class"] = "name"  # sin or log, which needs room on both sides
    tag = element.tag if TAGS.fullmatch(element.tag) else "mrow"
    tall = any(part.tag in TALL for part in element.iter())
    return [tag, attributes, *([text] if text else []), *(as_node(child, tall) for child in element)]
