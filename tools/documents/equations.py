"""Writing an equation of Word or PowerPoint on one line, with the brackets that its layout stood for.

The tags are those of Office Math Markup Language. In most of them, the child `e` is the main operand.
"""

from .marks import bracket_operand, mark_style
from .office import Xml, attribute_at

COMBINING_HAT = "\u0302"
COMBINING_BAR = "\u0305"
SAFE_BESIDE_FRACTION = " =+-−<>≤≥≈,."  # beside any other character, a fraction needs brackets


def equation_text(node: Xml) -> str:
    match node.tag:
        case "t":
            return node.text or ""
        case "del":  # a tracked deletion
            return ""
        case "f":
            return fraction_text(node)
        case "sSup" | "sSub" | "sSubSup":
            base = child_text(node, "e")
            if node.find("e/f") is not None:
                base = f"({base})"
            return base + scripts_text(node)
        case "sPre":
            return scripts_text(node) + child_text(node, "e")
        case "rad":
            degree = mark_style(child_text(node, "deg"), "raised")
            return f"{degree}√({child_text(node, 'e')})"
        case "nary":  # a sum, a product or an integral
            return f"{setting(node, 'chr', '∫')}{scripts_text(node)} {child_text(node, 'e')}"
        case "d":  # brackets
            inside = setting(node, "sepChr", "|").join(map(equation_text, node.findall("e")))
            return setting(node, "begChr", "(") + inside + setting(node, "endChr", ")")
        case "func":
            argument = child_text(node, "e")
            if not argument.startswith("("):
                argument = f"({argument})"
            return child_text(node, "fName") + argument
        case "limLow" | "limUpp":
            sign = "_" if node.tag == "limLow" else "^"
            return f"{child_text(node, 'e')}{sign}({child_text(node, 'lim')})"
        case "acc" | "bar":
            accent = setting(node, "chr", COMBINING_HAT if node.tag == "acc" else COMBINING_BAR)
            return bracket_operand(child_text(node, "e")) + accent
        case "mr":  # a row of a matrix
            return ", ".join(map(equation_text, node.findall("e")))
        case "m" | "eqArr" | "oMathPara" if rows := node.xpath("mr | e | oMath"):
            return "; ".join(map(equation_text, rows))
    return "".join(map(equation_text, node))


def fraction_text(node: Xml) -> str:
    numerator, denominator = child_text(node, "num"), child_text(node, "den")
    if setting(node, "type", "") == "noBar":
        return f"{numerator} over {denominator}"
    fraction = f"{bracket_operand(numerator)}/{bracket_operand(denominator)}"
    before = "".join(node.xpath("preceding-sibling::*[1]//t/text()"))
    after = "".join(node.xpath("following-sibling::*[1]//t/text()"))
    neighbours = before[-1:] + after[:1]
    return f"({fraction})" if neighbours.strip(SAFE_BESIDE_FRACTION) else fraction


def scripts_text(node: Xml) -> str:
    return mark_style(child_text(node, "sub"), "lowered") + mark_style(child_text(node, "sup"), "raised")


def child_text(node: Xml, tag: str) -> str:
    return "".join(map(equation_text, node.findall(tag)))


def setting(node: Xml, name: str, default: str) -> str:
    """One of the node's properties, which stand in a child named after it: `fPr` for `f`."""
    return attribute_at(node, f"{node.tag}Pr/{name}", default=default)
