"""Reading a MathML equation, as web pages and OpenDocument files hold them.

It is converted to Office's tags, so that `equations.py` writes an equation alike whatever its format.
"""

from lxml.builder import E

from .equations import COMBINING_HAT, COMBINING_OVERLINE, equation_text
from .office import Xml

# For each MathML tag: Office's tag, and then the tags of its operands in MathML's order.
CONSTRUCTS = {
    "mfrac": ("f", ["num", "den"]),
    "msup": ("sSup", ["e", "sup"]),
    "msub": ("sSub", ["e", "sub"]),
    "msubsup": ("sSubSup", ["e", "sub", "sup"]),
    "munderover": ("sSubSup", ["e", "sub", "sup"]),
    "munder": ("limLow", ["e", "lim"]),
    "mover": ("limUpp", ["e", "lim"]),
    "mroot": ("rad", ["e", "deg"]),
}
ACCENTS = {
    **dict.fromkeys("^ˆ", COMBINING_HAT),
    **dict.fromkeys("¯‾―", COMBINING_OVERLINE),
    **dict.fromkeys("~˜", "\u0303"),
    **dict.fromkeys("→\u20d7", "\u20d7"),
    "˙": "\u0307",
    "¨": "\u0308",
}
LARGE_OPERATORS = {*"∑∏∐∫∬∭∮∯∰⋃⋂", "lim", "max", "min"}  # a space parts their limits from what follows
INVISIBLE_OPERATORS = "\u2061\u2062\u2063\u2064"
SKIPPED_TAGS = ("annotation", "annotation-xml", "mphantom", "none")


def mathml_text(math: Xml) -> str:
    return equation_text(E.oMath(*convert(math))).strip()


def convert(node: Xml) -> list[Xml]:
    """Office's elements for one element of MathML."""
    if node.tag in SKIPPED_TAGS:
        return []
    if len(node) == 0:
        return [token(node)]
    if node.tag == "mover" and (accent := ACCENTS.get(node[-1].text or "")):
        return [E.acc(E.accPr(E.chr(val=accent)), E.e(*convert(node[0])))]
    if node.tag in CONSTRUCTS:
        tag, operand_tags = CONSTRUCTS[node.tag]
        operands = [E(name, *convert(child)) for name, child in zip(operand_tags, node, strict=False)]
        if node.get("linethickness", "").rstrip("ptxem") in ("0", "0.0"):
            operands.append(E.fPr(E.type(val="noBar")))
        if "".join(node[0].itertext()).strip() in LARGE_OPERATORS:
            return [E(tag, *operands), E.r(E.t(" "))]
        return [E(tag, *operands)]
    match node.tag:
        case "msqrt":
            return [E.rad(E.e(*convert_children(node)))]
        case "mfenced":
            properties = E.dPr(
                E.begChr(val=node.get("open", "(")),
                E.endChr(val=node.get("close", ")")),
                E.sepChr(val=node.get("separators", ",")[:1]),
            )
            return [E.d(properties, *[E.e(*convert(child)) for child in node])]
        case "mtable":
            return [E.m(*[E.mr(*[E.e(*convert(cell)) for cell in row]) for row in node])]
        case "mmultiscripts":
            return [convert_multiscripts(node)]
    return convert_children(node)


def convert_children(node: Xml) -> list[Xml]:
    return [element for child in node for element in convert(child)]


def convert_multiscripts(node: Xml) -> Xml:
    """Its children are a base and pairs of scripts. Those after `mprescripts` stand before the base."""
    result = E.e(*convert(node[0]))
    tag = "sSubSup"
    scripts = []
    for child in node[1:]:
        if child.tag == "mprescripts":
            tag = "sPre"
            continue
        scripts.append(convert(child))
        if len(scripts) == 2:
            result = E.e(E(tag, result, E.sub(*scripts[0]), E.sup(*scripts[1])))
            scripts = []
    return result


def token(node: Xml) -> Xml:
    text = node.text or ""
    if node.tag != "mtext":
        text = text.strip().strip(INVISIBLE_OPERATORS)
    return E.r(E.t(" " if node.tag == "mspace" else text))
