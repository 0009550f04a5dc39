"""Writing an equation on one line, with the brackets that its layout stood for.

The tags are those of Office Math Markup Language. In most of them, the child `e` is the main operand. The
readers of other formats convert their equations to these tags.
"""

import re
from typing import NamedTuple

from .marks import SUBSCRIPTS, SUPERSCRIPTS, bracket_operand, mark_style
from .office import Xml, attribute_at, is_on
from .symbol_fonts import decode_symbols

COMBINING_HAT = "\u0302"
COMBINING_OVERLINE = "\u0305"
COMBINING_UNDERLINE = "\u0332"
RELATIONS = "=<>≤≥≈≠≡→⇒⇔∈"
# Beside any other character, a loose term needs brackets.
SAFE_BEFORE = RELATIONS + "+-−±∓,;([{"
SAFE_AFTER = RELATIONS + "+-−±∓,;.)]}"
SUM_PATTERN = re.compile(r".[-+−±∓].")
OPERATOR_PATTERN = re.compile(r".[-+−±∓×·⋅*/÷].")
INNERMOST_BRACKETS_PATTERN = re.compile(r"[(\[{][^()\[\]{}]*[)\]}]")
SIMPLE_FRACTION_PATTERN = re.compile(r"\d+/\d+")
ALREADY_RAISED = "′″‴'°"
# Under a raised or lowered script, these need brackets: (x²)³ is not x²³.
COMPOUND_BASE_XPATH = "f | sSup | sSubSup | rad | nary | func"
DOUBLE_STRUCK = str.maketrans("CHNPQRZ", "ℂℍℕℙℚℝℤ")


class EquationTerm(NamedTuple):
    text: str
    is_loose: bool = False  # whether a neighbour could be read as part of it, as with a fraction


def equation_text(node: Xml) -> str:
    """The text of an equation, or of one operand of it."""
    if node.tag == "oMathPara":
        return "; ".join(equation_text(line) for line in node.iter("oMath"))
    terms = read_terms(node)
    text = ""
    for index, term in enumerate(terms):
        following = terms[index + 1].text if index + 1 < len(terms) else ""
        text += place_term(term, text, following)
    return text


def place_term(term: EquationTerm, before: str, after: str) -> str:
    """The term's text, in brackets if its neighbours would otherwise change its meaning."""
    if not term.is_loose:
        return term.text
    is_safe_before = before.rstrip()[-1:] in SAFE_BEFORE
    is_safe_after = after.lstrip()[:1] in SAFE_AFTER
    if is_safe_before and is_safe_after:
        return term.text
    if before.rstrip()[-1:].isdecimal() and SIMPLE_FRACTION_PATTERN.fullmatch(term.text):
        return term.text if before.endswith(" ") else f" {term.text}"  # a mixed number, such as 1 1/2
    return f"({term.text})"


def read_terms(parent: Xml) -> list[EquationTerm]:
    terms = []
    for child in parent:
        if child.tag in ("del", "moveFrom") or child.tag.endswith("Pr"):  # tracked deletions, and properties
            continue
        term = read_term(child)
        if term is None:
            terms += read_terms(child)
        elif term.text:
            terms.append(term)
    return terms


def read_term(node: Xml) -> EquationTerm | None:
    """The term for one construct, or None for an element that only holds others."""
    match node.tag:
        case "r":
            return EquationTerm(run_text(node))
        case "f":
            return EquationTerm(fraction_text(node), is_loose=True)
        case "sSup" | "sSub" | "sSubSup":
            return EquationTerm(base_text(node) + scripts_text(node))
        case "sPre":
            return EquationTerm(scripts_text(node) + base_text(node), is_loose=True)
        case "rad":
            degree = "" if is_on(node, "radPr/degHide") else child_text(node, "deg")
            root = f"{script_text(degree, SUPERSCRIPTS, '^')}√{in_brackets(child_text(node, 'e'))}"
            return EquationTerm(root, is_loose=bool(degree))
        case "nary":  # a sum, a product or an integral
            body = child_text(node, "e")
            if SUM_PATTERN.search(outside_brackets(body)):
                body = f"({body})"
            return EquationTerm(f"{setting(node, 'chr', '∫')}{scripts_text(node)} {body}")
        case "d":
            return delimited_term(node)
        case "func":
            argument = child_text(node, "e")
            return EquationTerm(child_text(node, "fName") + (in_brackets(argument) if argument else ""))
        case "limLow" | "limUpp":
            sign = "_" if node.tag == "limLow" else "^"
            return EquationTerm(f"{base_text(node)}{sign}({child_text(node, 'lim')})")
        case "acc" | "bar":
            return EquationTerm(operand_text(node, "e") + accent_of(node))
        case "groupChr":  # a brace or an arrow that spans its operand
            return EquationTerm(setting(node, "chr", "⏟") + in_brackets(child_text(node, "e")))
        case "box" | "borderBox" | "phant":
            return boxed_term(node)
        case "m":  # a matrix
            rows = [", ".join(map(equation_text, row.findall("e"))) for row in node.findall("mr")]
            return EquationTerm("; ".join(rows), is_loose=True)
        case "eqArr":  # several lines, which are lined up at each &
            lines = [equation_text(line).replace("&", "") for line in node.findall("e")]
            return EquationTerm("; ".join(lines), is_loose=True)
    return None


def run_text(run: Xml) -> str:
    text = ""
    for child in run.xpath(".//*[self::t or self::sym][not(ancestor::del or ancestor::moveFrom)]"):
        if child.tag == "sym":
            text += decode_symbols(chr(int(child.get("char"), 16)), child.get("font", ""))
        else:
            text += decode_symbols(child.text or "", attribute_at(run, "rPr/rFonts", "ascii"))
    return text.translate(DOUBLE_STRUCK) if attribute_at(run, "rPr/scr") == "double-struck" else text


def fraction_text(node: Xml) -> str:
    if setting(node, "type", "") != "noBar":
        return f"{operand_text(node, 'num')}/{operand_text(node, 'den')}"
    # With no bar there is no division. In round brackets it is a binomial coefficient.
    brackets = node.xpath("parent::e/parent::d")
    if brackets and setting(brackets[0], "begChr", "(") == "(":
        return f"{operand_text(node, 'num')} choose {operand_text(node, 'den')}"
    return f"{child_text(node, 'num')}; {child_text(node, 'den')}"


def delimited_term(node: Xml) -> EquationTerm:
    opening, closing = setting(node, "begChr", "("), setting(node, "endChr", ")")
    inside = setting(node, "sepChr", "|").join(map(equation_text, node.findall("e")))
    if not opening and not closing:
        return group_term(inside)
    return EquationTerm(opening + inside + closing, is_loose=not opening or not closing)


def boxed_term(node: Xml) -> EquationTerm:
    text = child_text(node, "e")
    if node.find("phantPr/show") is not None and not is_on(node, "phantPr/show"):  # it only takes up room
        return EquationTerm("")
    if any(is_on(node, f"borderBoxPr/strike{direction}") for direction in ("H", "V", "BLTR", "TLBR")):
        return EquationTerm(mark_style(text, "struck out"))
    return group_term(text)


def group_term(text: str) -> EquationTerm:
    """A group that shows no brackets of its own."""
    return EquationTerm(text, is_loose=has_operator(text))


def accent_of(node: Xml) -> str:
    if node.tag == "acc":
        return setting(node, "chr", COMBINING_HAT)
    return COMBINING_OVERLINE if setting(node, "pos", "bot") == "top" else COMBINING_UNDERLINE


def base_text(node: Xml) -> str:
    """The operand that a script or a limit belongs to."""
    text = child_text(node, "e")
    is_compound = any(base.xpath(COMPOUND_BASE_XPATH) for base in node.findall("e"))
    return in_brackets(text) if is_compound or has_operator(text) else text


def scripts_text(node: Xml) -> str:
    lower = "" if is_on(node, "naryPr/subHide") else child_text(node, "sub")
    upper = "" if is_on(node, "naryPr/supHide") else child_text(node, "sup")
    return script_text(lower, SUBSCRIPTS, "_") + script_text(upper, SUPERSCRIPTS, "^")


def script_text(text: str, characters: dict[int, int], sign: str) -> str:
    """Unlike in prose, every script is marked: a raised "st" is here a product, and not part of "1st"."""
    text = text.strip()
    if all(ord(character) in characters or character in ALREADY_RAISED for character in text):
        return text.translate(characters)
    return sign + in_brackets(text)


def operand_text(node: Xml, tag: str) -> str:
    text = child_text(node, tag)
    return text if is_in_brackets(text) else bracket_operand(text)


def in_brackets(text: str) -> str:
    return text if is_in_brackets(text) else f"({text})"


def is_in_brackets(text: str) -> bool:
    """True of "(a+b)", but not of "(a)/(b)"."""
    return text.startswith("(") and outside_brackets(text) == "_"


def has_operator(text: str) -> bool:
    """Whether the text is an expression such as "a+b", and not a single term or a whole equation."""
    outside = outside_brackets(text)
    return bool(OPERATOR_PATTERN.search(outside)) and not set(outside) & set(RELATIONS + "()")


def outside_brackets(text: str) -> str:
    """The text with each pair of brackets, and all that it holds, replaced by an underscore."""
    count = 1
    while count:
        text, count = INNERMOST_BRACKETS_PATTERN.subn("_", text)
    return text


def child_text(node: Xml, tag: str) -> str:
    return "".join(map(equation_text, node.findall(tag))).strip()


def setting(node: Xml, name: str, default: str) -> str:
    """One of the node's properties, which stand in a child named after it: `fPr` for `f`."""
    return attribute_at(node, f"{node.tag}Pr/{name}", default=default)
