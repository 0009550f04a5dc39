"""Rewrites Unicode maths, such as x², ½, × and θ, in ASCII. The signs °, ÷, √, ∑ and ∫ are kept."""

import re
import unicodedata

from ...workers import Refusal
from .vocabulary import GREEK_LETTERS

INVISIBLE_CHARACTERS = "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"
SIGN_TRANSLATIONS = str.maketrans(
    {
        **dict.fromkeys("−–—‐‑", "-"),
        **dict.fromkeys("×·⋅∙•∗✕✖", "*"),
        **dict.fromkeys("∕⁄", "/"),
        **dict.fromkeys("′’", "'"),
        **dict.fromkeys("º˚", "°"),
        **dict.fromkeys("⌋⌉", ")"),
        **dict.fromkeys(INVISIBLE_CHARACTERS, ""),
        "`": "",  # Markdown's mark for code
        "″": "''",
        "≤": "<=",
        "≥": ">=",
        "≠": "!=",
        "→": "->",
        "∞": " oo ",
        "∛": " cbrt ",
        "∜": "⁴√",
        "⌊": " floor(",
        "⌈": " ceil(",
        "∂": "d",
        "Σ": "∑",
        "ˆ": "^",
        "ᵀ": "^T",
    }
)
# [1, 2, 3] × [4, 5, 6]
CROSS_PRODUCT_PATTERN = re.compile(r"(?<![\])])[\])] ?× ?[\[(][^\[\]()]*,[^\[\]()]*,")
# The subscript of aₙ₊₁
SHIFTED_SUBSCRIPT_PATTERN = re.compile("[₀-₉]*[ₙₖ][₊₋][₀-₉]+")
SUBSCRIPT_PATTERN = re.compile("[₀-₉ₙ]+")
SUPERSCRIPT_PATTERN = re.compile("[⁰¹²³⁴-⁹⁺⁻⁽⁾ⁿⁱˣʸᵗᵏ]+")
# ³√8 or ⁴√(x + 1). In x²√2, the superscript is a power of x.
ROOT_PATTERN = re.compile(r"(?<![\w)])(?P<index>[²³⁴-⁹])√(?P<value>[\w.]+|\([^()]*\))")
# A no-break or thin space between groups of three digits
THOUSANDS_SPACE_PATTERN = re.compile(r"(?<=\d)[\u00a0\u2009\u202f](?=\d{3}(?!\d))")
FRACTION_PATTERN = re.compile("[¼-¾⅐-⅞]")
MIXED_NUMBER_PATTERN = re.compile(rf"(\d+) ?({FRACTION_PATTERN.pattern})")
# 1.5½ or 1,200½, where the digits before the fraction are only the end of a number
SPLIT_MIXED_NUMBER_PATTERN = re.compile(rf"\d+(?:\.\d+|,\d{{3}}) ?{FRACTION_PATTERN.pattern}")
GREEK_LETTER_PATTERN = re.compile(r"(?P<letter>[Α-ω])(?=(?P<subscript>[_\d])?)")


def normalize_unicode(text: str) -> str:
    if CROSS_PRODUCT_PATTERN.search(text):
        raise Refusal("For a cross product, write cross([1, 2, 3], [4, 5, 6]).")
    if match := SPLIT_MIXED_NUMBER_PATTERN.search(text):
        raise Refusal(f"{match[0]} is ambiguous. Write a mixed number with no comma or point, as in 1200½.")
    text = text.translate(SIGN_TRANSLATIONS).replace("χ²", "chi2")

    # These come before `to_ascii`, which alone would turn 2³ into 23, and 2½ into 21/2.
    text = SHIFTED_SUBSCRIPT_PATTERN.sub(lambda match: "_{" + to_ascii(match[0]) + "}", text)
    text = ROOT_PATTERN.sub(lambda match: f"root({match['value']}, {to_ascii(match['index'])})", text)
    text = THOUSANDS_SPACE_PATTERN.sub("", text)
    text = SUPERSCRIPT_PATTERN.sub(lambda match: f"^({to_ascii(match[0])})", text)
    text = SUBSCRIPT_PATTERN.sub(lambda match: f"_{to_ascii(match[0])} ", text)
    text = MIXED_NUMBER_PATTERN.sub(lambda match: "{" + match[1] + "+" + to_ascii(match[2]) + "}", text)
    text = FRACTION_PATTERN.sub(lambda match: "{" + to_ascii(match[0]) + "}", text)

    text = to_ascii(text)
    text = re.sub(r"\d", lambda digit: str(int(digit[0])), text)  # the digits of other scripts
    return GREEK_LETTER_PATTERN.sub(spell_greek_letter, text)


def to_ascii(text: str) -> str:
    """Replace each variant of a character, such as a superscript or a full-width one, by the ordinary one."""
    return unicodedata.normalize("NFKC", text).translate(SIGN_TRANSLATIONS)


def spell_greek_letter(match: re.Match[str]) -> str:
    """Replace a Greek letter by its name, with spaces that part it from the letters beside it."""
    letter = match["letter"]
    # Unicode's name is like GREEK SMALL LETTER LAMDA.
    name = unicodedata.name(letter, "").rpartition(" ")[2].lower().replace("lamda", "lambda")
    if name not in GREEK_LETTERS:
        return letter
    if letter.isupper():
        name = name.title()
    if match["subscript"] and name.lower() != "pi":  # θ1 is one variable, but π2 is a product
        return f" {name}"
    return f" {name} "
