"""The formatting of a Word paragraph or run, which comes from the element itself and from its styles."""

from itertools import groupby

from .marks import TextStyle
from .office import EMPTY_ELEMENT, Xml, attribute_at, is_on
from .symbol_fonts import decode_symbols

ALIGNMENTS: dict[str, TextStyle] = {"superscript": "raised", "subscript": "lowered"}
# Some people raise or lower text by hand. Its position is in half points.
MIN_RAISED_POSITION = 3
MAX_LOWERED_POSITION = -2
MAX_MOVED_SCRIPT_CHARS = 4  # a longer run was moved only to line it up


class WordStyles:
    def __init__(self, styles: Xml) -> None:
        self.styles = {style.get("styleId"): style for style in styles.iter("style")}
        self.default_run_properties: list[Xml] = styles.findall("docDefaults/rPrDefault/rPr")

    def paragraph_properties(self, paragraph: Xml) -> list[Xml]:
        return self.properties(paragraph, "pPr", "pPr/pStyle")

    def run_properties(self, run: Xml) -> list[Xml]:
        paragraph = next(run.iterancestors("p"), EMPTY_ELEMENT)
        own = self.properties(run, "rPr", "rPr/rStyle")
        return own + self.properties(paragraph, "rPr", "pPr/pStyle") + self.default_run_properties

    def is_caption(self, paragraph: Xml) -> bool:
        """A built-in style's name is in English, whatever the language of its id."""
        styles = self.style_chain(attribute_at(paragraph, "pPr/pStyle"))
        return any("caption" in attribute_at(style, "name").lower() for style in styles)

    def shown_text(self, text: Xml) -> str:
        """The characters of a `t` element as its run's fonts show them. ASCII has a font of its own."""
        properties = self.run_properties(text.getparent())
        ascii_font = font_name(properties, "ascii")
        other_font = font_name(properties, "hAnsi") or ascii_font
        pieces = []
        for is_ascii, characters in groupby(text.text or "", key=str.isascii):
            pieces.append(decode_symbols("".join(characters), ascii_font if is_ascii else other_font))
        return "".join(pieces)

    def run_style(self, run: Xml) -> TextStyle:
        properties = self.run_properties(run)
        if is_switched_on(properties, "vanish"):
            return "hidden"
        if is_switched_on(properties, "strike") or is_switched_on(properties, "dstrike"):
            return "struck out"
        alignment = first_value(properties, "vertAlign")
        if alignment in ALIGNMENTS:
            return ALIGNMENTS[alignment]
        if len(run.findtext("t", "")) > MAX_MOVED_SCRIPT_CHARS:
            return ""
        position = float(first_value(properties, "position", "0").rstrip("ptcmin"))  # without pt, cm or in
        if position >= MIN_RAISED_POSITION:
            return "raised"
        return "lowered" if position <= MAX_LOWERED_POSITION else ""

    def properties(self, element: Xml, tag: str, style_path: str) -> list[Xml]:
        """An element's own properties, then those of its style and of that style's ancestors."""
        owners = [element, *self.style_chain(attribute_at(element, style_path))]
        return [found for owner in owners for found in owner.findall(tag)]

    def style_chain(self, style_id: str) -> list[Xml]:
        """A style, and then those that it is based on."""
        chain = []
        style = self.styles.get(style_id)
        while style is not None and style not in chain:
            chain.append(style)
            style = self.styles.get(attribute_at(style, "basedOn"))
        return chain


def font_name(properties: list[Xml], characters: str) -> str:
    """The font for "ascii" or "hAnsi" characters. A theme's font has a name such as "minorHAnsi"."""
    for each in properties:
        theme_font = attribute_at(each, "rFonts", f"{characters}Theme")
        if name := theme_font or attribute_at(each, "rFonts", characters):
            return name
    return ""


def first_value(properties: list[Xml], path: str, default: str = "") -> str:
    """The value that applies: that of the first properties to give one."""
    for each in properties:
        if value := attribute_at(each, path):
            return value
    return default


def is_switched_on(properties: list[Xml], tag: str) -> bool:
    """Whether the first properties to mention a switch turn it on."""
    for each in properties:
        if each.find(tag) is not None:
            return is_on(each, tag)
    return False
