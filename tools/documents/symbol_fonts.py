"""Reading text that is set in a font such as Symbol or Wingdings.

These fonts keep their signs where letters would be, so a file stores "50 µg" as "50 mg" with the m in Symbol.
"""

import re

SYMBOL_MARK = "[Symbol, not read]"
MAX_CODE = 0xFF
# A file may add this to a sign's code, which puts it in Unicode's private use area.
PRIVATE_OFFSET = 0xF000
PRIVATE_CODES = range(0xF020, 0xF100)
SYMBOL_FIELD_PATTERN = re.compile(
    r'\s*SYMBOL\s+(0x[\da-f]{1,4}|\d{1,5})(?:.*\\f\s*("[^"]*"|[^\s\\]+))?', re.IGNORECASE
)


def signs_from(first_code: int, signs: str) -> dict[int, str]:
    return dict(enumerate(signs, first_code))


SYMBOL = {
    **signs_from(0x20, " !∀#∃%&∋()∗+,−./0123456789:;<=>?"),
    **signs_from(0x40, "≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_"),
    **signs_from(0x60, "‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼"),
    **signs_from(0xA0, "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵"),
    **signs_from(0xC0, "ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓"),
    **signs_from(0xE0, "◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪"),
    **signs_from(0xF1, "⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭"),
}
# Of the picture fonts, only the ticks, boxes, bullets, arrows, faces and contact signs are known.
WINGDINGS = {
    0x28: "☎",
    0x2A: "✉",
    **signs_from(0x43, "👍👎"),
    **signs_from(0x4A, "☺😐☹"),
    **signs_from(0x6C, "●❍■☐☐☐☐⬧⧫◆❖⬥☒"),
    **signs_from(0x9E, "·•▪○"),
    **signs_from(0xA4, "◉◎"),
    **signs_from(0xA7, "▪☐"),
    0xAB: "★",
    0xD8: "➢",
    **signs_from(0xDF, "←→↑↓↖↗↙↘←→↑↓↖↗↙↘⇦⇨⇧⇩⬄⇳"),
    **signs_from(0xFB, "✗✓☒☑"),
}
WINGDINGS_2 = {0x2A: "☐", **signs_from(0x4F, "✗✓☒☑☒☒"), 0x97: "•", 0x98: "●", 0x99: "○", 0xA3: "☐"}
WINGDINGS_3 = signs_from(0x70, "▲▼△▽◀▶")
WEBDINGS = {**signs_from(0x33, "◀▶▲▼"), 0x61: "✓", 0x63: "☐", 0x67: "■", 0x6E: "●", 0x72: "✗"}
DINGBATS = {**signs_from(0x33, "✓✓✗✗✗✗"), 0x48: "★", **signs_from(0x6C, "●❍■☐☐☐☐▲▼◆")}
SIGNS_BY_FONT: dict[str, dict[int, str]] = {
    "symbol": SYMBOL,
    "symbolmt": SYMBOL,
    "symbolps": SYMBOL,
    "standardsymbolsps": SYMBOL,
    "standardsymbolsl": SYMBOL,
    "euclidsymbol": SYMBOL,
    "wingdings": WINGDINGS,
    "wingdings2": WINGDINGS_2,
    "wingdings3": WINGDINGS_3,
    "webdings": WEBDINGS,
    "zapfdingbats": DINGBATS,
    "itczapfdingbats": DINGBATS,
    "monotypesorts": DINGBATS,
    "mtextra": {},
    "marlett": {},
    "bookshelfsymbol7": {},
}
MEANINGFUL_BULLETS = ("✓", "✔", "✗", "✘", "☐", "☑", "☒")


def decode_symbols(text: str, font: str) -> str:
    """The text as the font shows it. A sign that is not known is marked, and never given as its letter."""
    signs = SIGNS_BY_FONT.get(font_key(font))
    return "".join(decode_character(character, signs) for character in text)


def decode_symbol_field(instruction: str) -> str:
    r"""The sign for a field such as `SYMBOL 109 \f "Symbol"`. Any other field gives nothing."""
    field = SYMBOL_FIELD_PATTERN.match(instruction)
    if not field:
        return ""
    code = int(field[1], 16 if "x" in field[1].lower() else 10)
    return decode_symbols(chr(code), field[2] or "")


def is_symbol_font(font: str) -> bool:
    return font_key(font) in SIGNS_BY_FONT


def format_bullet(bullet: str, font: str) -> str:
    """A list's bullet. Only a tick or a box says anything, so all others are written alike."""
    sign = decode_symbols(bullet.strip(), font)
    return sign if sign in MEANINGFUL_BULLETS else "•"


def font_key(font: str) -> str:
    """Make "'Wingdings 2', serif" into "wingdings2"."""
    first_font = font.replace(";", ",").partition(",")[0]
    return "".join(filter(str.isalnum, first_font.lower()))


def decode_character(character: str, signs: dict[int, str] | None) -> str:
    """`signs` is None for an ordinary font."""
    if ord(character) in PRIVATE_CODES:
        code = ord(character) - PRIVATE_OFFSET
        return " " if code == ord(" ") else (signs or {}).get(code, SYMBOL_MARK)
    if signs is None or character.isspace():
        return character
    if ord(character) <= MAX_CODE:
        return signs.get(ord(character), SYMBOL_MARK)
    # Windows keeps a few more characters among its 256 codes. Any other is shown as itself, in another font.
    codes = character.encode("cp1252", "ignore")
    return signs.get(codes[0], character) if codes else character
