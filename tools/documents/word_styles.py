"""The formatting of a Word paragraph or run, which comes from the element itself and from its styles."""

from .marks import TextStyle
from .office import EMPTY_ELEMENT, Xml, attribute_at, is_on

ALIGNMENTS: dict[str, TextStyle] = {"superscript": "raised", "subscript": "lowered"}
# Some people raise or lower text by hand. Its position is in half points.
MIN_RAISED_POSITION = 3
MAX_LOWERED_POSITION = -2
MAX_MOVED_SCRIPT_CHARS = 4  # a longer run was moved only to line it up


class WordStyles:
    def __init__(self, styles: Xml) -> None:
        self.styles = {style.get("styleId"): style for style in styles.iter("style")}

    def paragraph_properties(self, paragraph: Xml) -> list[Xml]:
        return self.properties(paragraph, "pPr", "pPr/pStyle")

    def paragraph_style_name(self, paragraph: Xml) -> str:
        """A built-in style's name is in English, whatever the language of its id."""
        style = self.styles.get(attribute_at(paragraph, "pPr/pStyle"), EMPTY_ELEMENT)
        return attribute_at(style, "name").lower()

    def run_style(self, run: Xml) -> TextStyle:
        paragraph = next(run.iterancestors("p"), EMPTY_ELEMENT)
        properties = self.properties(run, "rPr", "rPr/rStyle")
        properties += self.properties(paragraph, "rPr", "pPr/pStyle")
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
        owners = [element]
        style = self.styles.get(attribute_at(element, style_path))
        while style is not None and style not in owners:
            owners.append(style)
            style = self.styles.get(attribute_at(style, "basedOn"))
        return [found for owner in owners for found in owner.findall(tag)]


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
