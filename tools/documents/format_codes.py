"""Parses a spreadsheet's number format code, such as `#,##0.00;[Red](#,##0.00);"nil"`.

A code has up to four sections, separated by semicolons: for positive numbers, negative numbers, zero and
text. A section may instead start with a condition of its own, such as `[>=1000]`.
"""

import operator
import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

# The formats that a workbook uses by number, without writing out their codes. ¤ stands for the currency
# of the reader's own country, which is not known, so nothing is shown for it.
BUILT_IN_FORMATS = {
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    **dict.fromkeys([5, 6, 42], "¤#,##0;(¤#,##0)"),
    **dict.fromkeys([7, 8, 44], "¤#,##0.00;(¤#,##0.00)"),
    **dict.fromkeys([37, 38, 41], "#,##0;(#,##0)"),
    **dict.fromkeys([39, 40, 43], "#,##0.00;(#,##0.00)"),
    9: "0%",
    10: "0.00%",
    11: "0.00E+00",
    12: "# ?/?",
    13: "# ??/??",
    **dict.fromkeys([14, 15, 16, 17, 22, *range(27, 32), 36, *range(50, 59)], "yyyy-mm-dd"),
    **dict.fromkeys([18, 19, 20, 21, *range(32, 36), 45, 47], "h:mm:ss"),
    46: "[h]:mm:ss",
    48: "##0.0E+0",
    49: "@",
}
TOKEN_PATTERN = re.compile(
    r"""
      "[^"]*"               # quoted text
    | [\\_*].               # an escaped character, a gap of its width, or padding with it
    | \[ [^\]]* \]          # a colour, a condition, a currency or elapsed time
    | general | am/pm | a/p
    | (?<=[0#?.]) e[+-]     # the start of an exponent
    | .
    """,
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
CONDITION_PATTERN = re.compile(r"\[(<=|>=|<>|<|>|=)\s*([-+]?\d*\.?\d+(?:[eE][-+]?\d+)?)\]")  # [>=1000]
ELAPSED_PATTERN = re.compile(r"\[(h+|m+|s+)\]", re.IGNORECASE)  # [h] counts hours beyond 24
COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
DIGIT_TOKENS = ("0", "#", "?")


class FormatCondition(NamedTuple):
    comparison: str
    limit: float

    def holds_for(self, number: float) -> bool:
        return bool(COMPARISONS[self.comparison](number, self.limit))


@dataclass
class FormatSection:
    tokens: list[str]
    condition: FormatCondition | None = None  # with none, it takes every number that reaches it

    @cached_property
    def symbols(self) -> str:
        """The characters that are not quoted, escaped or in brackets, in lower case."""
        return "".join(token.lower() for token in self.tokens if len(token) == 1)

    @cached_property
    def elapsed_unit(self) -> str:
        """For a duration, its largest unit: "h", "m" or "s". Otherwise ""."""
        for token in self.tokens:
            if ELAPSED_PATTERN.fullmatch(token):
                return token[1].lower()
        return ""

    @cached_property
    def has_date_letters(self) -> bool:
        return bool(re.search("[ymdhs]", self.symbols))

    @cached_property
    def is_date_or_time(self) -> bool:
        """Letters beside digits, as in `0.00 DM`, are a unit. The digits of `ss.00` are part of the time."""
        has_digits = re.search("[0#?]", re.sub(r"s\.0+", "s", self.symbols))
        return self.has_date_letters and not has_digits

    @cached_property
    def is_time_of_day(self) -> bool:
        return (
            self.is_date_or_time
            and bool(re.search("[hs]", self.symbols))
            and not re.search("[yd]", self.symbols)
        )

    @cached_property
    def wording(self) -> str:
        """What the section shows apart from its digits and spaces, such as "Cr" or "()"."""
        words = [literal_text(token) for token in self.tokens if not is_digit(token) and token not in ".,"]
        return "".join("".join(words).split())


@dataclass
class FormatCode:
    number_sections: list[FormatSection]
    text_section: FormatSection | None

    @cached_property
    def has_date_letters(self) -> bool:
        return any(section.has_date_letters for section in self.number_sections)

    def section_for(self, number: float) -> FormatSection:
        for section in self.number_sections:
            if not section.condition or section.condition.holds_for(number):
                return section
        return GENERAL_SECTION

    def is_only_for_negatives(self, section: FormatSection) -> bool:
        """Whether no number from zero up takes this section. Trying at and beside each limit is enough."""
        limits = {0.0} | {each.condition.limit for each in self.number_sections if each.condition}
        numbers = [limit + step for limit in limits for step in (-1e-6, 0, 1e-6)]
        return all(self.section_for(number) is not section for number in numbers if number >= 0)


GENERAL_SECTION = FormatSection(["General"])


@lru_cache(1000)  # a workbook has millions of cells, and few codes
def parse_format_code(code: str) -> FormatCode:
    sections = [FormatSection([])]
    for token in TOKEN_PATTERN.findall(code or "General"):
        if token == ";":
            sections.append(FormatSection([]))
        elif condition := CONDITION_PATTERN.fullmatch(token):
            sections[-1].condition = FormatCondition(condition[1], float(condition[2]))
        else:
            sections[-1].tokens.append(token)

    text_section = None
    if len(sections) > 3 or "@" in sections[-1].tokens:
        text_section = sections.pop()
    add_default_conditions(sections)
    return FormatCode(sections, text_section)


def add_default_conditions(sections: list[FormatSection]) -> None:
    if len(sections) == 2 and not sections[0].condition:
        sections[0].condition = FormatCondition(">=", 0)
    elif len(sections) > 2:
        sections[0].condition = sections[0].condition or FormatCondition(">", 0)
        sections[1].condition = sections[1].condition or FormatCondition("<", 0)


def is_digit(token: str) -> bool:
    """Whether a token is a place for digits."""
    return token in DIGIT_TOKENS or token.lower() == "general"


def literal_text(token: str) -> str:
    """What a token shows, if it is not a place for digits."""
    if token.startswith("[$"):  # a currency and a locale, as in [$€-407]
        return token[2:-1].partition("-")[0]
    if token[0] in "[_*@¤":  # a colour, padding, the place for text, or an unknown currency
        return ""
    if token.startswith("\\"):
        return token[1:]
    return token.strip('"')
