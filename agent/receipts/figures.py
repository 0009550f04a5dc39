"""Reading numbers as people, tools and LaTeX write them."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

WORDS = {
    "hundred": 2, "thousand": 3, "lakh": 5, "lac": 5, "million": 6, "crore": 7, "billion": 9, "trillion": 12,
    "quadrillion": 15, "millionen": 6, "millones": 6, "mio": 6, "milliard": 9, "milliarde": 9, "milliarden": 9,
    "mrd": 9, "mn": 6, "mln": 6, "cr": 7, "bn": 9, "bln": 9, "tn": 12, "trn": 12, "lakh crore": 12,
    "thousand crore": 10, "thousand million": 9, "万": 4, "萬": 4, "亿": 8, "億": 8,
}  # fmt: skip
# A letter may be a unit instead: 5m is five million or five metres. Both readings are kept.
LETTERS = {"k": 3, "K": 3, "L": 5, "m": 6, "M": 6, "b": 9, "B": 9, "T": 12}
PLAIN = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺−–", "0123456789-+--", "{}() ")

GAP = r"(?:[ \u00a0\u2009\u202f~]|\\[,;! ])"
GROUPER = rf"(?:{GAP}|['’_]|,\\!)"
FIGURE = re.compile(
    rf"""
    (?=[\d.])
    (?P<digits>
        (?: [1-9]\d{{0,2}} (?:{GROUPER}\d{{3}}(?!\d))+ | \d+ | (?<![\w.)\]])(?=\.\d) )
        (?: (?:[.,]|\{{[.,]\}}) \d+ (?:(?:\\,|[\u2009\u202f])\d+)* )*
    )
    (?: [eE](?P<e>[-+−]?\d{{1,4}})(?!\w)
      | {GAP}*(?:[×x*·⋅]|\\times|\\cdot){GAP}*10
        (?P<power> (?:\^|\*\*)(?:[{{(][-+−–]?\d{{1,4}}[}})]|[-+−–]?\d{{1,4}}) | [⁻⁺]?[⁰¹²³⁴⁵⁶⁷⁸⁹]{{1,4}} )
    )?
    (?: {GAP}?(?P<percent>\\?%|(?i:per\ ?cent\b))
      | (?:{GAP}|-)?(?P<word>(?i:{"|".join(sorted(map(re.escape, WORDS), key=len, reverse=True))}))s?(?![A-Za-z])
      | (?P<letter>[{"".join(LETTERS)}]|\ [kMB])(?![\w/^])
      # A word that markup parts from its number, as in **68.4** million, scales it from outside the mark.
      | (?=(?:\*\*|\$|\\\)|{GAP}*\\(?:text|mathrm)\{{)\ ?
            (?P<outside>%|(?:thousand|lakh|crore|[mb]illion|trillion)))
    )?
    """,
    re.VERBOSE,
)
SEPARATOR = re.compile(rf"{GROUPER}|[{{}}]")
POINT_STYLE = re.compile(r"(?:\d*|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3})(?:\.\d+)?")
COMMA_STYLE = re.compile(r"(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?")
PIECE = re.compile(r"\d+(?:\.\d+)?")


class Figure(NamedTuple):
    start: int
    end: int
    text: str
    # Without the sign, likeliest first. A Decimal keeps its last written place, and so its precision.
    values: tuple[Decimal, ...]
    percent: bool = False
    scaled: bool = False  # by a word or a power of ten


def figures(text: str, start: int = 0, end: int | None = None) -> Iterator[Figure]:
    for match in FIGURE.finditer(text, start, len(text) if end is None else end):
        if figure := read(match):
            yield figure
        else:  # a list such as 1,2,3, a row of a CSV file, or a version
            yield from pieces(text, *match.span("digits"))


def pieces(text: str, start: int, end: int) -> list[Figure]:
    return [
        Figure(*piece.span(), piece[0], (Decimal(piece[0]),)) for piece in PIECE.finditer(text, start, end)
    ]


def read(match: re.Match[str]) -> Figure | None:
    if match[0].isdecimal() and not match["outside"]:
        return Figure(*match.span(), match[0], (Decimal(match[0]),))
    if not (numbers := spellings(SEPARATOR.sub("", match["digits"]))):
        return None
    power = int((match["e"] or match["power"] or "0").lstrip("^*").translate(PLAIN))
    power += WORDS.get((match["word"] or match["outside"] or "").casefold(), 0)
    powers = [power + LETTERS[match["letter"].strip()], power] if match["letter"] else [power]
    values = tuple(Decimal(f"{number}e{power}") for power in powers for number in numbers)
    percent = bool(match["percent"]) or match["outside"] == "%"
    return Figure(*match.span(), match[0], values, percent, scaled=any(powers))


def spellings(digits: str) -> list[str]:
    """1,234 is a thousand and more in London, and a little over one in Berlin."""
    found = []
    if digits and POINT_STYLE.fullmatch(digits):
        found.append(digits.replace(",", ""))
    if not digits.isdecimal() and COMMA_STYLE.fullmatch(digits):
        found.append(digits.replace(".", "").replace(",", "."))
    return found
