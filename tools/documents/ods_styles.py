"""Translates the cell styles of an OpenDocument spreadsheet, whose number formats are XML, to codes."""

import math

from .marks import TextStyle
from .office import Xml
from .sheet_details import CellStyle

NUMBER_STYLE_TAGS = ("number-style", "currency-style", "percentage-style", "text-style", "time-style")
LOCAL_CURRENCY = "¤"  # the sign of the computer that saved the file, which only a cell's own text shows
ELAPSED_TIME_FORMAT = "[h]:mm:ss"


def read_ods_styles(containers: list[Xml]) -> dict[str, CellStyle]:
    """The cell styles by name, from elements that hold styles. Their namespaces must have been removed."""
    elements = [element for container in containers for element in container]
    number_styles = {each.get("name"): each for each in elements if each.tag in NUMBER_STYLE_TAGS}
    cell_styles = {each.get("name"): each for each in elements if each.get("family") == "table-cell"}

    styles = {}
    for name, element in cell_styles.items():
        parent = cell_styles.get(element.get("parent-style-name"), element)
        number_style = number_styles.get(element.get("data-style-name") or parent.get("data-style-name"))
        code = "" if number_style is None else format_code(number_style, number_styles)
        styles[name] = CellStyle(code, text_style(element))
    return styles


def text_style(cell_style: Xml) -> TextStyle:
    font = cell_style.find("text-properties")
    is_struck = font is not None and font.get("text-line-through-style", "none") != "none"
    return "struck out" if is_struck else ""


def format_code(style: Xml, number_styles: dict[str, Xml]) -> str:
    """A style maps conditions, such as "value()>=0", to other styles, and itself takes what is left."""
    if style.tag == "time-style":
        return ELAPSED_TIME_FORMAT if style.get("truncate-on-overflow") == "false" else ""
    sections = []
    for mapping in style.findall("map"):
        condition = mapping.get("condition", "").removeprefix("value()").replace("!=", "<>")
        target = number_styles.get(mapping.get("apply-style-name"))
        if target is not None:
            sections.append(f"[{condition}]{section_code(target)}")
    return ";".join([*sections, section_code(style)])


def section_code(style: Xml) -> str:
    code = ""
    for part in style:
        if part.tag == "number":
            code += number_code(part)
        elif part.tag == "scientific-number":
            whole_places = "0".rjust(int(part.get("exponent-interval", 1)), "#")
            exponent_places = "0" * int(part.get("min-exponent-digits", 2))
            code += f"{whole_places}{decimals_code(part)}E+{exponent_places}"
        elif part.tag == "fraction":
            whole_places = "# " if part.get("min-integer-digits") else ""
            denominator = part.get("denominator-value") or "?" * len(part.get("max-denominator-value", "99"))
            code += f"{whole_places}?/{denominator}"
        elif part.tag == "text-content":
            code += "@"
        elif part.tag == "currency-symbol" and not part.text:
            code += LOCAL_CURRENCY
        elif part.tag in ("text", "currency-symbol"):
            text = escape(part.text or "")
            code += text.replace("\\%", "%", 1) if style.tag == "percentage-style" else text
    return code


def number_code(number: Xml) -> str:
    if number.get("decimal-places") is None and number.get("grouping") != "true":
        return "General"
    # Text may stand among the digits, at a position that is counted from the right.
    texts = {int(each.get("position")): each.text or "" for each in number.findall("embedded-text")}
    zero_count = int(number.get("min-integer-digits", 1))
    whole_places = ""
    for position in range(max(zero_count, max(texts, default=0) + 1)):
        place = "0" if position < zero_count else "#"
        whole_places = place + escape(texts.get(position, "")) + whole_places

    grouping = "#," if number.get("grouping") == "true" else ""
    scaling_commas = "," * round(math.log(float(number.get("display-factor", 1)), 1000))
    return f"{grouping}{whole_places}{decimals_code(number)}{scaling_commas}"


def decimals_code(number: Xml) -> str:
    count = int(number.get("min-decimal-places") or number.get("decimal-places", 0))
    return "." + "0" * count if count else ""


def escape(text: str) -> str:
    return "".join(f"\\{character}" for character in text)
