"""The styles of an OpenDocument text, and the numbers of its lists and headings, which are counted here."""

import re

from .list_numbers import format_list_number
from .marks import TextStyle
from .office import EMPTY_ELEMENT, Xml, attribute_at
from .symbol_fonts import format_bullet

PLACEHOLDER_PATTERN = re.compile(r"%(\d+)%")  # "%1%.%2%" is written as "7.2"
MIN_SCRIPT_PERCENT = 10  # of the font's height; text that was moved less was only lined up

Counts = dict[int, int]  # the last number used at each level, from 1


class OdtStyles:
    def __init__(self, parts: list[Xml]) -> None:
        """A style in a later part replaces one of the same name in an earlier part."""
        self.styles = {}
        self.list_styles = {}
        self.fonts = {}
        self.outline = EMPTY_ELEMENT  # the list style of headings
        for part in parts:
            for element in part.xpath("styles/* | automatic-styles/* | font-face-decls/*"):
                if element.tag == "style":
                    self.styles[element.get("family"), element.get("name")] = element
                elif element.tag == "list-style":
                    self.list_styles[element.get("name")] = element
                elif element.tag == "font-face":
                    self.fonts[element.get("name")] = element.get("font-family")
                elif element.tag == "outline-style":
                    self.outline = element

    def chain(self, element: Xml) -> list[Xml]:
        """The style of a paragraph or a span, and then those that it is based on."""
        family = "paragraph" if element.tag in ("p", "h") else "text"
        chain = []
        style = self.styles.get((family, element.get("style-name")))
        while style is not None and style not in chain:
            chain.append(style)
            style = self.styles.get((family, style.get("parent-style-name")))
        return chain

    def text_properties(self, element: Xml) -> dict[str, str]:
        """What an element's style says of its text. The font's family is under "font"."""
        properties: dict[str, str] = {}
        for style in reversed(self.chain(element)):
            for own in style.findall("text-properties"):
                properties.update(own.attrib)
                name = own.get("font-name")
                if font := self.fonts.get(name) or own.get("font-family") or name:
                    properties["font"] = font
        return properties

    def inherited(self, paragraph: Xml, attribute: str) -> str | None:
        for style in self.chain(paragraph):
            if attribute in style.attrib:
                return str(style.get(attribute))
        return None

    def is_caption(self, paragraph: Xml) -> bool:
        return any("caption" in style.get("name").lower() for style in self.chain(paragraph))


def text_style(properties: dict[str, str]) -> TextStyle:
    if properties.get("display") == "none":
        return "hidden"
    if properties.get("text-line-through-style", "none") != "none":
        return "struck out"
    position = (properties.get("text-position") or "0").split()[0]  # as in "super 58%" or "-33% 58%"
    percent = {"super": 100, "sub": -100}.get(position) or float(position.rstrip("%"))
    if percent >= MIN_SCRIPT_PERCENT:
        return "raised"
    return "lowered" if percent <= -MIN_SCRIPT_PERCENT else ""


def next_label(list_style: Xml, counts: Counts, level: int, start: str | None = None) -> str:
    """Count one more item, and return what stands before its text, such as "7.2 "."""
    definitions = {int(each.get("level", "1")): each for each in list_style}
    own = definitions.get(level, EMPTY_ELEMENT)
    if level in counts:
        counts[level] += 1
    for each_level in range(1, level + 1):
        counts.setdefault(each_level, int(definitions.get(each_level, EMPTY_ELEMENT).get("start-value", "1")))
    if start:
        counts[level] = int(start)
    for deeper in [each for each in counts if each > level]:
        del counts[deeper]
    if own.tag in ("list-level-style-bullet", "list-level-style-image"):
        font = attribute_at(own, "text-properties", "font-name") or attribute_at(
            own, "text-properties", "font-family"
        )
        return format_bullet(own.get("bullet-char", ""), font) + " "

    def format_level(its_level: int) -> str:
        first = definitions.get(its_level, EMPTY_ELEMENT).get("num-format", "")
        return (
            format_list_number(counts.get(its_level, 1), "01" if first.startswith("01") else first[0])
            if first
            else ""
        )

    if template := own.get("num-list-format"):
        label = PLACEHOLDER_PATTERN.sub(lambda placeholder: format_level(int(placeholder[1])), template)
    else:
        first_shown = level - int(own.get("display-levels", "1")) + 1
        numbers = filter(None, map(format_level, range(first_shown, level + 1)))
        label = own.get("num-prefix", "") + ".".join(numbers) + own.get("num-suffix", "")
    return f"{label.strip()} ".lstrip()
