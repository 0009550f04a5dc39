"""Reading numbers as people, tools and LaTeX write them."""

import re
from collections.abc import Iterator
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, ROUND_HALF_UP, Context, Decimal
from typing import NamedTuple

# Results can have thousands of digits, and the default context keeps 28.
EXACT = Context(prec=MAX_PREC, rounding=ROUND_HALF_UP, Emax=MAX_EMAX, Emin=MIN_EMIN)
SCALES = {
    2: "hundred",
    3: "thousand|tausend",
    4: "万|萬",
    5: "lakh|lac",
    6: "million|millionen|millones|milhões|milioni|mio|mln|mn",
    7: "crore|cr",
    8: "亿|億",
    9: "billion|thousand million|milliard|milliarde|milliarden|mil millones|mrd|bln|bn",
    10: "thousand crore",
    12: "trillion|lakh crore|trn|tn",
    15: "quadrillion",
    18: "quintillion",
}
WORDS = {word: power for power, words in SCALES.items() for word in words.split("|")}
ANY_WORD = "|".join(sorted(map(re.escape, WORDS), key=len, reverse=True))
INITIALS = "".join({word[0] + word[0].upper() for word in WORDS})  # lets the pattern give up early
# A letter may be a unit instead: 5m is five million or five metres. Both readings are kept.
LETTERS = {"k": 3, "K": 3, "L": 5, "m": 6, "M": 6, "b": 9, "B": 9, "G": 9, "T": 12}
# A figure in one of these units is also read in the plain unit: 251 kB may stand in a result as 251377 bytes.
UNITS = {
    f"{prefix}{unit}": LETTERS[prefix] for prefix in "kKMGT" for unit in ("B", "W", "Wh", "Hz", "J", "Pa")
}
UNITS |= {"km": 3, "kg": 3, "cm": -2, "mm": -3, "mg": -3, "ml": -3, "ms": -3, "bp": -2, "basis": -2}
PLAIN = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺−–", "0123456789-+--", "{}() ^*<sup/>")

GAP = r"(?:[ \u00a0\u2009\u202f~]|\\[,;! ])"
GROUPER = rf"(?:{GAP}|['’_]|,\\!)"
FIGURE = re.compile(
    rf"""
    (?P<digits>
        (?: [1-9]\d{{0,2}} (?:{GROUPER}\d{{3}}(?!\d))+ | \d+ | (?<![\w.)\]])(?=\.\d) )
        (?: (?:[.,]|\{{[.,]\}}) (?: \d{{3}}(?:{GAP}\d{{3}}\b)+(?:{GAP}\d{{1,4}}\b)?(?![.,]\d) | \d+ ) )*
    )
    (?: [eE](?P<e>[-+−]?\d{{1,4}})(?!\w)
      | {GAP}*(?:[×x*·⋅]|\\times|\\cdot){GAP}*10
        (?P<power> (?:\^|\*\*)(?:[{{(][-+−–]?\d{{1,4}}[}})]|[-+−–]?\d{{1,4}})
                 | [⁻⁺]?[⁰¹²³⁴⁵⁶⁷⁸⁹]{{1,4}} | <sup>[-+−–]?\d{{1,4}}</sup> )
    )?
    (?: {GAP}?(?P<percent>\\?%|(?i:per\ ?cent\b))
      | (?:{GAP}|-)?(?=[{INITIALS}])(?P<word>(?i:{ANY_WORD}))s?(?![A-Za-z])
      | (?P<letter>[{"".join(LETTERS)}]|\ [kMB])(?![\w/^])
      # A word that markup parts from its number, as in **68.4** million, scales it from outside the mark.
      | (?=(?:\*\*|\$|\\?\)|\}}|{GAP}*\\(?:text|mathrm)\{{)\ ?
            (?P<outside>\\?%|(?:thousand|lakh|crore|[mb]illion|trillion)))
      | (?=\*{{0,2}}{GAP}?(?P<unit>{"|".join(UNITS)})s?\b)
    )?
    """,
    re.VERBOSE,
)
DIGIT = re.compile(r"[0-9]")
SEPARATOR = re.compile(rf"{GROUPER}|[{{}}]")
POINT_STYLE = re.compile(r"(?:\d*|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3})(?:\.\d+)?")
COMMA_STYLE = re.compile(r"(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?")
# "In millions", "$ million", "€m" or "£'000" over a table, but not the "million" of one figure.
STATED_SCALE = re.compile(
    r"(?<![\d.])(?<!\d\s)(?<!\d\)\s)(thousand|million|billion|lakh|crore)"
    r"|[$€£₹] ?(m|bn|k)\b|(['’($]000)s?\b(?![,.]\d)"
)
PIECE = re.compile(r"\d+(?:\.\d+)?")


class Figure(NamedTuple):
    start: int
    end: int
    text: str
    # Without the sign, likeliest first. A Decimal keeps its last written place, and so its precision.
    values: tuple[Decimal, ...]
    percent: bool = False
    scaled: bool = False  # by a word or a power of ten
    scale: int = 0  # the power that its word or letter stands for

    @property
    def bare(self) -> Decimal:
        """The 48.3 of "48.3 billion"."""
        return self.values[0].scaleb(-self.scale, EXACT)


def figures(text: str, start: int = 0, end: int | None = None) -> Iterator[Figure]:
    end = len(text) if end is None else end
    # Skipping to a digit with a plain pattern is many times quicker than trying the whole one everywhere.
    while digit := DIGIT.search(text, start, end):
        match = FIGURE.search(text, max(digit.start() - 1, start), end)
        assert match
        start = match.end()
        if figure := read(match):
            yield figure
        else:  # a list such as 1,2,3, a row of a CSV file, or a version
            yield from pieces(text, *match.span("digits"))


def stated_scales(text: str) -> frozenset[int]:
    found = set(STATED_SCALE.findall(text.lower()))
    return frozenset(WORDS.get(word or short) or LETTERS.get(short, 3) for word, short, _ in found)


def pieces(text: str, start: int, end: int) -> list[Figure]:
    return [
        Figure(*piece.span(), piece[0], (Decimal(piece[0]),)) for piece in PIECE.finditer(text, start, end)
    ]


def read(match: re.Match[str]) -> Figure | None:
    if not (numbers := spellings(match["digits"])):
        return None
    if match.lastgroup == "digits":  # nothing follows it, as with most
        return Figure(match.start(), match.end(), match[0], tuple(map(Decimal, numbers)))
    power = int((match["e"] or match["power"] or "0").translate(PLAIN))
    if power:  # 9.109e-31 holds no thousands
        numbers = [min(numbers, key=Decimal)]
    letter = (match["letter"] or "").strip()
    scale = LETTERS.get(letter) or WORDS.get((match["word"] or match["outside"] or "").casefold(), 0)
    powers = [power + scale, power] if letter else [power + scale]
    values = tuple(Decimal(f"{number}e{power}") for power in powers for number in numbers)
    if not any(powers) and (prefix := UNITS.get(match["unit"])):
        values += (Decimal(f"{numbers[0]}e{prefix}"),)
    percent = bool(match["percent"]) or "%" in (match["outside"] or "")
    return Figure(*match.span(), match[0], values, percent, any(powers), scale)


def spellings(digits: str) -> list[str]:
    """1,234 is a thousand and more in London, and a little over one in Berlin."""
    if digits.isdecimal() or (digits := SEPARATOR.sub("", digits)).isdecimal():
        return [digits]
    found = []
    if POINT_STYLE.fullmatch(digits):
        found.append(digits.replace(",", ""))
    if COMMA_STYLE.fullmatch(digits):
        found.append(digits.replace(".", "").replace(",", "."))
    # Nobody writes ten as 10,000, though ten thousand may be 10.000.
    return found[:1] if digits.endswith(",000") else found
