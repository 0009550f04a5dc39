"""Reading a figure as people, tools and LaTeX write it: its digits, sign, scale, currency and unit."""

import re
from dataclasses import dataclass, replace
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, ROUND_HALF_UP, Context, Decimal
from itertools import pairwise

from .units import UNIT_PATTERN, read_unit

# A result can have thousands of digits, and the default context keeps 28.
EXACT = Context(prec=MAX_PREC, rounding=ROUND_HALF_UP, Emax=MAX_EMAX, Emin=MIN_EMIN)
BLANK = "\0"  # stands in for text that is not to be read. Unlike a space, it cannot join two numbers.
MAX_PREFIX_CHARS = 16  # enough for "(negative US$ "

SCALE_WORDS_BY_POWER = {
    3: ("thousand", "tausend"),
    4: ("万", "萬"),
    5: ("lakh", "lac"),
    6: ("million", "millionen", "millones", "milhões", "milioni", "mio", "mln", "mn"),
    7: ("crore", "cr"),
    8: ("亿", "億"),
    9: ("billion", "milliard", "milliarde", "milliarden", "mil millones", "mrd", "bln", "bn"),
    12: ("trillion", "lakh crore", "trn", "tn"),
}
SCALE_WORDS = {word: power for power, words in SCALE_WORDS_BY_POWER.items() for word in words}
SCALE_LETTERS = {"k": 3, "K": 3, "M": 6, "B": 9, "T": 12}
SCALE_LETTERS_AFTER_CURRENCY = {"m": 6, "b": 9}  # otherwise 5m is five metres
CURRENCY_CODES = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "INR": "₹", "Rs": "₹", "JPY": "¥"}
CURRENCY = r"(?:US\$|\\?[$€£₹¥]|Rs\.?|USD|EUR|GBP|INR|JPY)"

SPACE = r"(?:[ \u00a0\u2009\u202f~]|\\[,;! ])"  # of text or of LaTeX
NUMBER_PATTERN = re.compile(
    rf"""
    (?P<digits>
        (?: [1-9][0-9]{{0,2}} (?: (?:{SPACE}|['’]|,\\!) [0-9]{{3}} (?![0-9]|,[0-9]{{3}}) )+  # 1 234 or 1'234
          | [0-9]+
          | (?<![\w.)\]]) (?=\.[0-9])                                                    # .5
        )
        (?: (?:[.,]|\{{[.,]\}}) [0-9]+ )*                                            # 1,234.5 or 1{{,}}234
    )
    (?: [eE] (?P<exponent>[-+−]?[0-9]{{1,4}}) (?!\w)
      | {SPACE}* (?:[×x*·⋅]|\\times|\\cdot) {SPACE}* 10
        (?P<power> (?:\^|\*\*) (?: [{{(][-+−–]?[0-9]{{1,4}}[}})] | [-+−–]?[0-9]{{1,4}} )
                 | [⁻⁺]?[⁰¹²³⁴⁵⁶⁷⁸⁹]{{1,4}}
                 | <sup>[-+−–]?[0-9]{{1,4}}</sup> )
    )?
    """,
    re.VERBOSE,
)
ANY_SCALE_WORD = "|".join(re.escape(word) for word in sorted(SCALE_WORDS, key=len, reverse=True))
SUFFIX_PATTERN = re.compile(
    rf"""
    (?P<markup> \*\* | \$ | \\?\) | \}} | {SPACE}* \\(?:text|mathrm)\{{ )?   # as in **68.4** million
    (?: {SPACE}? (?P<percent> \\?% | (?i:per\ ?cent\b) )
      | (?:{SPACE}|-)? (?P<word>(?i:{ANY_SCALE_WORD})) s? (?![A-Za-z])
      | (?P<letter> [kKMBTmb] | \ [MB] ) (?![\w/^²³])
    )
    """,
    re.VERBOSE,
)
PREFIX_PATTERN = re.compile(
    rf"""
    (?P<bracket>\()?
    (?P<minus> (?<![\w)}}%]) [-−–] | \bminus\  | \bnegative\  )?
    (?: (?P<currency>{CURRENCY}) \ ? (?P<late_minus>[-−–])? (?P<late_bracket>\()? )?
    \Z""",
    re.VERBOSE,
)
CURRENCY_AFTER_PATTERN = re.compile(r" ?(?:(?P<sign>[€£₹]|USD|EUR|GBP)(?! ?\d)|(?P<name>dollar|euro)s?\b)")
COUNTED_PATTERN = re.compile(
    r" (?!versus|plus|minus|less|across|was|has|this|its|times|\w+es (?:a|the) )(?:[a-z]{3,}s|people)\b"
)
POWER_CHARACTERS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺−–", "0123456789-+--", "{}() ^*<sup/>")
POINT_STYLE = re.compile(r"(?:\d*|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3})(?:\.\d+)?")  # 1,234.5 or 12,34,567
COMMA_STYLE = re.compile(r"(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?")  # 1.234,5
RANGE_PATTERN = re.compile(rf"(?:[–-]| to | and ){CURRENCY}?")
YEAR_PATTERN = re.compile(r"1[5-9]\d\d|20\d\d")
# "In millions", "$ million", "€m" or "£'000" over a table, but not the "million" of one figure.
STATED_SCALE_PATTERN = re.compile(
    r"""(?<![\d.]) (?<!\d\s) (?<!\d\)\s) (?<!\d\*\*\s) (?P<word>thousand|million|billion|lakh|crore)
    | (?:[$€£₹]|usd|eur|gbp) \ ? (?P<letters>mm|m|bn|b|k)\b
    | \((?P<bracketed>m|bn|k)\) | \b[tk](?:eur\b|€)
    | ['’($€£₹]000s?\b (?![,.]\d)""",
    re.VERBOSE,
)
COMMA_LANGUAGE_WORDS = re.compile(r"\b(?:der|die|und|ist|les|des|est|los|las|del|della|het|een|não|uma)\b")
ENGLISH_WORDS = re.compile(r"\b(?:the|and|of|is|was|were|to)\b")


@dataclass(frozen=True)
class Figure:
    start: int
    end: int
    text: str
    number: Decimal  # the 48.3 of "-$48.3 billion". A Decimal keeps its last place, and so its precision.
    scale: int = 0  # the power of ten of its word or letter
    percent: bool = False
    negative: bool = False  # it has a minus
    bracketed: bool = False  # as in (1,577), which is negative in accounts
    currency: str = ""
    unit: str = ""
    is_counted: bool = False  # a plural noun follows it, as in "58 stores"

    @property
    def size(self) -> Decimal:
        """The value without its sign."""
        return self.number.scaleb(self.scale, EXACT)

    @property
    def is_bare(self) -> bool:
        return not (self.scale or self.percent or self.currency or self.unit or self.negative)

    @property
    def is_year(self) -> bool:
        return self.is_bare and bool(YEAR_PATTERN.fullmatch(self.text))

    @property
    def is_lone_digit(self) -> bool:
        return self.is_bare and len(self.text) == 1

    @property
    def significant_digits(self) -> int:
        return len(digits_of(self.number).rstrip("0"))


def digits_of(number: Decimal) -> str:
    return "".join(str(digit) for digit in number.as_tuple().digits)


def blank_out(text: str, pattern: re.Pattern[str]) -> str:
    """Hide each match, and keep every other character where it is."""
    return pattern.sub(lambda match: BLANK * len(match[0]), text)


def find_figures(text: str, decimal_comma: bool, start: int = 0, end: int | None = None) -> list[Figure]:
    """The figures in `text[start:end]`. `decimal_comma` decides whether 1.234 is over a thousand."""
    end = len(text) if end is None else end
    figures = []
    for match in NUMBER_PATTERN.finditer(text, start, end):
        number = read_digits(match, decimal_comma)
        if number is not None:
            figures.append(read_figure(text, match, number, start, end))
        elif "," in match["digits"]:  # a list, such as 1,2,3
            for item in re.compile(r"\d+(?:\.\d+)?").finditer(text, *match.span("digits")):
                figures.append(Figure(item.start(), item.end(), item[0], Decimal(item[0])))
    return with_shared_suffixes(figures, text)


def read_digits(match: re.Match[str], decimal_comma: bool) -> Decimal | None:
    digits = re.sub(r"[^\d.,]|(?<=\\),", "", match["digits"].replace(",\\!", ""))
    power = int((match["exponent"] or match["power"] or "0").translate(POWER_CHARACTERS))
    fits_point, fits_comma = POINT_STYLE.fullmatch(digits), COMMA_STYLE.fullmatch(digits)
    if not decimal_comma and not fits_point and match.string.endswith(("(", "["), 0, match.start()):
        return None  # a point or a list, such as (3,4)
    if fits_comma and (not fits_point or (decimal_comma and not power)):
        digits = digits.replace(".", "").replace(",", ".")
    elif fits_point:
        digits = digits.replace(",", "")
    else:
        return None
    return Decimal(f"{digits}e{power}")


def read_figure(text: str, match: re.Match[str], number: Decimal, start: int, end: int) -> Figure:
    """Add what stands before and after the digits."""
    prefix = PREFIX_PATTERN.search(text, max(match.start() - MAX_PREFIX_CHARS, start), match.start())
    assert prefix  # it can match nothing
    currency = (prefix["currency"] or "").strip("\\.")
    figure_end = after = match.end()
    scale, percent = 0, False
    if suffix := SUFFIX_PATTERN.match(text, match.end(), end):
        letter = (suffix["letter"] or "").strip()
        scale = SCALE_WORDS.get((suffix["word"] or "").casefold(), SCALE_LETTERS.get(letter, 0))
        if currency:
            scale = SCALE_LETTERS_AFTER_CURRENCY.get(letter, scale)
        percent = bool(suffix["percent"])
        if scale or percent:
            after = suffix.end()
            if not suffix["markup"]:  # a mark must not hold half of a pair such as ** or $
                figure_end = suffix.end()
    if currency == "$" and re.match(r"\$(?!\d)|\\|[\^=]", text[after : after + 2]):
        currency = ""  # the dollar sign opened LaTeX
    if not currency and (following := CURRENCY_AFTER_PATTERN.match(text, after, end)):
        currency = following["sign"] or {"dollar": "$", "euro": "€"}[following["name"]]
    unit = UNIT_PATTERN.match(text, after, end)
    closes_bracket = ")" in (text[match.end() : match.end() + 1], text[after : after + 1])
    return Figure(
        start=match.start(),
        end=figure_end,
        text=text[match.start() : figure_end],
        number=number,
        scale=scale,
        percent=percent,
        negative=bool(prefix["minus"] or prefix["late_minus"]),
        bracketed=bool(prefix["bracket"] or prefix["late_bracket"]) and closes_bracket,
        currency=CURRENCY_CODES.get(currency, currency),
        unit=read_unit(unit) if unit and not percent else "",
        is_counted=not currency and bool(COUNTED_PATTERN.match(text, after, end)),
    )


def with_shared_suffixes(figures: list[Figure], text: str) -> list[Figure]:
    """In "3 to 4 million" and "5-7%", the first number has the second one's scale or percent sign."""
    shared = list(figures)
    for index, (first, second) in enumerate(pairwise(figures)):
        is_range = RANGE_PATTERN.fullmatch(text, first.end, second.start) and first.number < second.number
        has_own_suffix = first.scale or first.percent or first.unit or first.is_year
        if is_range and not has_own_suffix:
            shared[index] = replace(first, scale=second.scale, percent=second.percent)
    return shared


def stated_scales(text: str) -> frozenset[int]:
    """The powers of ten that a caption such as "(Dollars in millions)" gives to the figures under it."""
    powers = set()
    for match in STATED_SCALE_PATTERN.finditer(text.lower()):
        if match["word"]:
            powers.add(SCALE_WORDS[match["word"]])
        else:
            letters = match["letters"] or match["bracketed"] or "k"  # '000 and TEUR are thousands
            powers.add((SCALE_LETTERS | SCALE_LETTERS_AFTER_CURRENCY)[letters[0]])
    return frozenset(powers)


def uses_decimal_comma(text: str) -> bool:
    """Judged by the numbers that can be read only one way or, if there are none, by the language."""
    point_votes = comma_votes = 0
    for digits in re.findall(r"(?<![\w.,])\d+(?:[.,]\d+)+(?![\w,]\S|\.\d)", text):
        fits_point, fits_comma = POINT_STYLE.fullmatch(digits), COMMA_STYLE.fullmatch(digits)
        if fits_point and not fits_comma:
            point_votes += 1
        elif fits_comma and not fits_point:
            comma_votes += 1
    other_language = len(COMMA_LANGUAGE_WORDS.findall(text.lower()))
    english = len(ENGLISH_WORDS.findall(text.lower()))
    # English text has lists such as "notes 3,4", so there a comma needs more than one vote.
    if english > other_language:
        point_votes += 1
    if point_votes != comma_votes:
        return comma_votes > point_votes
    return other_language > english
