"""Characters that a PDF does not store as what they look like: ligatures, dingbats and overprinted signs."""

import re
from functools import lru_cache
from unicodedata import normalize

from ..symbol_fonts import PRIVATE_OFFSET, SIGNS_BY_FONT, SYMBOL, font_key

UNKNOWN_CHARACTER = "\ufffd"
# Control codes, halves of surrogate pairs and private-use codes: the font does not say what they show.
UNKNOWN_PATTERN = re.compile("[\x00-\x08\x0e-\x1f\ud800-\uf8ff]")
INVISIBLE_CODES = [0x200B, 0x200E, 0x200F, *range(0x202A, 0x202F), 0xFEFF]
REPLACEMENTS = {
    **{code: normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)},  # ligatures, such as "fi"
    **dict.fromkeys(INVISIBLE_CODES, ""),
    0xAD: "-",  # a soft hyphen that is drawn is a hyphen
    0xF0B7: "•",
    0xF0A7: "•",
}
WINGDINGS = {0x6F: "☐", 0x71: "☐", 0xA8: "☐", 0x78: "☒", 0xFD: "☒", 0xFE: "☒", 0xFB: "✗", 0xFC: "✓"}
WINGDINGS |= {0xF000 + code: symbol for code, symbol in WINGDINGS.items()}
WINGDINGS_FONT_PATTERN = re.compile(r"wingdings(?![ -]?[23])", re.IGNORECASE)

# Symbol has no Latin letters and no "£" or "³", so where a file gives one, it is the code of another sign.
SYMBOL_CODES = {
    code: sign
    for code, sign in SYMBOL.items()
    if (chr(code).isalpha() or code > 0xA0) and chr(code) not in [*SYMBOL.values(), "·", "\xad"]
}
PRIVATE_SYMBOL_CODES = {PRIVATE_OFFSET + code: sign for code, sign in SYMBOL.items()}

TEX_LARGE_SIGNS = str.maketrans("PXQYRZpqrs\x10\x12\x11\x13", "∑∑∏∏∫∫√√√√(())")

# TeX draws an accent as a character of its own, over the letter.
COMBINING_ACCENTS = dict(
    zip(
        "`´ˆ^˜~¯˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
# In TeX's symbol font, the stroke of "≠" has the code of "6", and the bar of "↦" has the code of "7".
NEGATION_STROKES = "6/\u0338"
NEGATABLE_SIGNS = "=<>≤≥≡≈∼≃≅∈∋⊂⊃⊆⊇∃|∣∥≺≻⊢→←↔⇒⇐⇔"
OVERPRINTED_PAIRS = {"7→": "↦", "7−": "↦", "∼=": "≅", "=∼": "≅"}


@lru_cache
def symbol_codes(font_name: str) -> dict[int, str]:
    """The characters that stand for other signs in this font. For most fonts there are none."""
    key = font_key(font_name.rpartition("+")[2])  # an embedded font has a prefix, as in "BAAAAA+Symbol"
    if SIGNS_BY_FONT.get(key) is SYMBOL:
        return SYMBOL_CODES | PRIVATE_SYMBOL_CODES
    # LibreOffice puts this in place of Symbol and of Wingdings, so its private codes may be those of either.
    return SYMBOL_CODES if key == "opensymbol" else {}


def clean_text(text: str, font_name: str) -> str:
    if "CMEX" in font_name:
        text = text.translate(TEX_LARGE_SIGNS)
    if "ingdings" in font_name and WINGDINGS_FONT_PATTERN.search(font_name):
        text = text.translate(WINGDINGS)
    if text.isascii() and text.isprintable():
        return text
    # PDFium gives a character beyond U+FFFF as two surrogates, which this joins.
    paired = text.translate(REPLACEMENTS).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return UNKNOWN_PATTERN.sub(UNKNOWN_CHARACTER, paired)


def compose(first: str, second: str) -> str | None:
    """The sign that two characters make when one is printed over the other, if they make one."""
    for mark, base in ((first, second), (second, first)):
        if mark in NEGATION_STROKES and base in NEGATABLE_SIGNS:
            return normalize("NFC", base + "\u0338")
        if mark in COMBINING_ACCENTS and base.isalpha() and base not in COMBINING_ACCENTS:
            return normalize("NFC", base.replace("ı", "i") + COMBINING_ACCENTS[mark])
    return OVERPRINTED_PAIRS.get(first + second)
