"""Turns LaTeX into a Word equation that can be edited.

latex2mathml reads the LaTeX. Word has a format of its own, OMML, in which each of MathML's layouts has a
close counterpart, so the rest is a translation from one tree to the other.
"""

import html
import re
import unicodedata
from collections.abc import Sequence
from xml.etree.ElementTree import Element

from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.oxml.xmlchemy import BaseOxmlElement as Omml
from latex2mathml.converter import convert_to_element

from .text import printable

MAX_LATEX_CHARS = 5_000
# What models write that latex2mathml would misread. The page's formula.js makes similar repairs.
REPAIRS = [
    (re.compile(r"(?<!\\)%"), r"\\%"),  # as in "15% of 80", where % would begin a comment
    (re.compile(r"\\label\{[^{}]*\}"), ""),
    (re.compile(r"\{(aligned|gathered|align)\}"), "{align*}"),
    (re.compile(r"\\not *="), r"\\neq "),
    (re.compile(r"\\tag\{"), r"\\qquad\\tag{"),
]
# The OMML element for each layout that has a fixed number of parts, and their names in MathML's order.
LAYOUTS = {
    "mfrac": ("f", ["num", "den"]),
    "msub": ("sSub", ["e", "sub"]),
    "msup": ("sSup", ["e", "sup"]),
    "msubsup": ("sSubSup", ["e", "sub", "sup"]),
    "munder": ("limLow", ["e", "lim"]),
    "mover": ("limUpp", ["e", "lim"]),
}
# MathML puts an ordinary character over a letter, and Word needs the combining form of that character.
ACCENTS = {"^": "\u0302", "~": "\u0303", "¯": "\u0305", "˙": "\u0307", "¨": "\u0308", "→": "\u20d7"}
OVERLINE = "―"
BRACKETS = {"(": ")", "[": "]", "{": "}", "|": "|", "‖": "‖"}
BRACE_POSITIONS = {"⏟": "bot", "⏞": "top"}
LARGE_OPERATORS = set("∑∏∫∬∭∮⋃⋂")
# These are written as ordinary text. Otherwise LibreOffice reads them as its own syntax, and shows | as ∨.
LITERAL_CHARACTERS = set("()[]|‖,.%$#*_^~")
WIDE_SPACE_EM = 1


def to_equation(latex: str) -> Omml | None:
    """The equation, or None if any part of the formula would be lost or misread."""
    if len(latex) > MAX_LATEX_CHARS:
        return None
    for pattern, replacement in REPAIRS:
        latex = pattern.sub(replacement, latex)
    try:
        return element("oMath", *convert(convert_to_element(latex, display="block")))
    except Exception:  # latex2mathml's errors have no common base class
        return None


def convert(node: Element, is_at_edge: bool = True) -> list[Omml]:
    """Convert one node. `is_at_edge` says that it is the first or the last of its row."""
    children = list(node)
    match node.tag:
        case "mo" | "mi" if is_at_edge and is_symbol(text_of(node)):
            return [text_run(text_of(node))]  # or LibreOffice would mark the + of 0^+ as lacking an operand
        case "mi" | "mn" | "mo" | "mtext":
            return [convert_token(node)]
        case "mspace" if node.get("linebreak"):
            raise ValueError("A line break outside a table has no counterpart.")
        case "mspace":
            width = float(node.get("width", "0").removesuffix("em"))
            return [text_run("\u2003" if width >= WIDE_SPACE_EM else "\u2009")] if width > 0 else []
        case "math" | "mrow" | "mstyle" | "mpadded" | "mtd":
            return convert_row(children)
        case "msqrt":
            no_degree = properties("radPr", degHide="1")
            return [element("rad", no_degree, element("deg"), element("e", *convert_row(children)))]
        case "mroot":
            base, degree = children
            return [element("rad", part("deg", degree), part("e", base))]
        case "mover" if text_of(children[1]) in ACCENTS:
            accent = properties("accPr", chr=ACCENTS[text_of(children[1])])
            return [element("acc", accent, part("e", children[0]))]
        case "mover" if text_of(children[1]) == OVERLINE:
            return [element("bar", properties("barPr", pos="top"), part("e", children[0]))]
        case "mover" | "munder" if text_of(children[1]) in BRACE_POSITIONS:
            brace = text_of(children[1])
            placement = properties("groupChrPr", chr=brace, pos=BRACE_POSITIONS[brace])
            return [element("groupChr", placement, part("e", children[0]))]
        case "msubsup" | "munderover" if text_of(children[0]) in LARGE_OPERATORS:
            operator, lower, upper = children
            # MathML does not say where the operand ends, so it follows the operator and is not inside it.
            parts = [part("sub", lower), part("sup", upper), element("e", text_run(""))]
            return [element("nary", properties("naryPr", chr=text_of(operator)), *parts)]
        case "munderover":
            base, under, over = children
            with_under = element("limLow", part("e", base), part("lim", under))
            return [element("limUpp", element("e", with_under), part("lim", over))]
        case "menclose" if node.get("notation") == "box":
            return [element("borderBox", element("e", *convert_row(children)))]
        case "menclose" if node.get("notation") == "updiagonalstrike":  # \cancel
            no_border = dict.fromkeys(["hideTop", "hideBot", "hideLeft", "hideRight"], "1")
            strike = properties("borderBoxPr", **no_border, strikeBLTR="1")
            return [element("borderBox", strike, element("e", *convert_row(children)))]
        case "mtable":
            return [convert_table(children)]
    name, part_names = LAYOUTS[node.tag]
    layout = element(name, *(part(*pair) for pair in zip(part_names, children, strict=True)))
    if node.get("linethickness") == "0":  # a binomial coefficient
        layout.insert(0, properties("fPr", type="noBar"))
    return [layout]


def convert_row(nodes: Sequence[Element]) -> list[Omml]:
    """Convert parts that stand side by side. Brackets around a tall part are made to grow with it."""
    if len(nodes) >= 2 and nodes[0].get("form") == "prefix" and nodes[0].get("fence"):  # \left, or cases
        is_closed = nodes[-1].get("form") == "postfix"
        inside = nodes[1:-1] if is_closed else nodes[1:]
        return [brackets(text_of(nodes[0]), convert_row(inside), text_of(nodes[-1]) if is_closed else "")]
    converted = []
    position = 0
    while position < len(nodes):
        three = nodes[position : position + 3]
        if is_bracketed_matrix(three):
            converted.append(brackets(text_of(three[0]), convert(three[1]), text_of(three[2])))
            position += 3
        else:
            converted += convert(nodes[position], is_at_edge=position in (0, len(nodes) - 1))
            position += 1
    return converted


def is_bracketed_matrix(nodes: Sequence[Element]) -> bool:
    """Whether the nodes are an opening bracket, a matrix or a binomial coefficient, and a closing bracket."""
    if len(nodes) < 3 or BRACKETS.get(text_of(nodes[0])) != text_of(nodes[2]):
        return False
    return nodes[1].tag == "mtable" or nodes[1].get("linethickness") == "0"


def convert_table(rows: Sequence[Element]) -> Omml:
    width = max(len(row) for row in rows)
    columns = []
    for cell in max(rows, key=len):
        alignment = cell.get("columnalign", "center")
        columns.append(element("mc", properties("mcPr", count="1", mcJc=alignment)))
    matrix = element("m", element("mPr", element("mcs", *columns)))
    for row in rows:
        cells = [part("e", cell) for cell in row]
        cells += [element("e", text_run("")) for _ in range(width - len(row))]
        matrix.append(element("mr", *cells))
    return matrix


def convert_token(node: Element) -> Omml:
    text = text_of(node)
    if node.tag == "mtext":
        return text_run(re.sub(r"\\([%$&#_])", r"\1", text))
    if text == "&" or (text.startswith("\\") and len(text) > 1):
        raise ValueError(f"latex2mathml does not know {text}.")
    if len(text) > 1 and text.isalpha():  # a function's name, such as sin, is upright and has space around it
        return text_run(f"\u2009{text}\u2009")
    if node.get("mathvariant") == "normal" or text in LITERAL_CHARACTERS or not text:
        return text_run(text)
    return run(text)


def is_symbol(text: str) -> bool:
    return len(text) == 1 and unicodedata.category(text) == "Sm"


def text_of(node: Element) -> str:
    return html.unescape(node.text or "")  # latex2mathml leaves entities such as &#x0003D; in its tree


# OMML's elements


def element(name: str, *children: Omml) -> Omml:
    made = OxmlElement(f"m:{name}")
    made.extend(children)
    return made


def part(name: str, node: Element) -> Omml:
    """A part of a layout. Word would draw an empty one as a dotted box, so it gets an empty run."""
    return element(name, *(convert(node) or [text_run("")]))


def properties(name: str, **values: str) -> Omml:
    return element(name, *(OxmlElement(f"m:{key}", {qn("m:val"): value}) for key, value in values.items()))


def brackets(opening: str, inside: list[Omml], closing: str) -> Omml:
    return element("d", properties("dPr", begChr=opening, endChr=closing), element("e", *inside))


def text_run(text: str) -> Omml:
    """Upright text that is not read as mathematics."""
    return run(text, properties("rPr", nor="1"))


def run(text: str, *run_properties: Omml) -> Omml:
    font = OxmlElement("w:rPr")
    font.append(OxmlElement("w:rFonts", {qn("w:ascii"): "Cambria Math", qn("w:hAnsi"): "Cambria Math"}))
    content = OxmlElement("m:t", {qn("xml:space"): "preserve"})
    content.text = printable(text) or "\u200b"
    return element("r", *run_properties, font, content)
