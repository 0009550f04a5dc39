"""Refuses text that would parse as arithmetic but probably means something else, such as 2027-03-15."""

import re

from ...workers import Refusal

USE_UNITS = "For a quantity with units, use the units operation, as in 98.6 °F to °C."

DAY = r"(?:0?[1-9]|[12]\d|3[01])"
MONTH = r"(?:0?[1-9]|1[0-2])"
YEAR = r"(?:1[6-9]|2[01])\d\d"
DATE_PATTERN = re.compile(
    rf"""
    (?<![\w.])
    (?: {YEAR} ([-/.]) {MONTH} \1 {DAY}                         # 2027-03-15
      | {DAY} ([-/.]) {MONTH} \2 {YEAR}                         # 15.3.2027
      | {MONTH} ([-/.]) {DAY} \3 {YEAR}                         # 3/15/2027
      | (?=0\d|\d+[-/]0\d) {DAY} ([-/]) {DAY} \4 \d\d           # 15/03/27, with a leading zero
      | {DAY}/{DAY}/\d\d (?=[ ]?-[ ]?{DAY}/{DAY}/\d\d)          # 15/3/27 - 1/2/26
      | {YEAR} [-/] 0[1-9]                                      # 2027-03
      | 0[1-9] / (?:{YEAR}|{DAY})                               # 03/2027, 03/15
    )
    (?![\d.])
    """,
    re.VERBOSE,
)
TIME_PATTERN = re.compile(
    r"""
      \d:[0-5]\d (?!\d)                         # 9:15
    | \d [ ]? [ap]\.m\.                         # 9 a.m.
    | \d [ ] [ap]m\b (?![*/^])                  # 9 am
    | \d (?:am|pm) [ ]? (?:-|to) [ ]? \d        # 9am to 5
    """,
    re.VERBOSE | re.IGNORECASE,
)
UNIT_PATTERN = re.compile(
    r"""
      (?:°|\bdeg(?:rees?)?) [ ]? (?:[CFK]\b|(?i:celsius|fahrenheit))    # 20 °C, 20 degrees Celsius
    | [℃℉]
    | \d [ ]? sec\b (?![ ]?[\w(^{\\²³])                                 # 30 sec, but not 2 sec x
    """,
    re.VERBOSE,
)
UNCLEAR_NOTATIONS = {
    # 0.(3)
    r"\d\.\(\d+\)": "Write a repeating decimal as a fraction, such as 1/3.",
    # a / 5*10^14
    r"/ ?\d(?:\.\d+)? ?\* ?10 ?\^": "It is unclear what is divided by. Write a/(5*10^14), or a/5e14.",
    # a / 2% of b
    r"/ ?[\d.]+ ?% of": "It is unclear what is divided by. Write a/(2% of b).",
    # pmt(0.005,360,350,000)
    r"\d,0\d\d(?!\d)": "A comma may part thousands or arguments here. Write 1000 for 1,000.",
    # a / b*c
    r" / [\w.]+\*": "The spaces suggest brackets after /. Write a/(b*c), or a/b*c unspaced.",
    # a / 2/3
    r"(?: / ?|/ )\d+/\d": "It is unclear what is divided by. Write a/(2/3), or a/2/3 unspaced.",
    # dy/dx
    r"(?<![A-Za-z])d[A-Za-z] ?/ ?d[a-z]\b": "A derivative such as dy/dx goes in ode, or use differentiate.",
    # x dx + y dy, or a final dx
    r"(?<![A-Za-z])d[xyrt]\b.*(?<![A-Za-z])d[xyzrt]\b|[\w)] d[xyzrt]$": (
        "A differential cannot be read here. Write integrate(f, (x, 0, 1), (y, 0, 2)), or y' = ... for ode."
    ),
}
USUAL_VARIABLES = frozenset("abcnxyz")
# A word that is not called, and the digit or slash before it, if there is one
WORD_AFTER_NUMBER_PATTERN = re.compile(r"([\d/]?) ?([A-Za-z]+)(?![A-Za-z(])")


def refuse_dates_times_and_units(expression: str) -> None:
    """Check an expression as it was typed."""
    if date := DATE_PATTERN.search(expression):
        raise Refusal(
            f"{date[0]} looks like a date. Use the date_time tool. For arithmetic, space out the signs."
        )
    if TIME_PATTERN.search(expression):
        raise Refusal(
            "That looks like a time. Use the date_time tool, or write 9 + 15/60, or a ratio as 3/40."
        )
    if UNIT_PATTERN.search(expression):
        raise Refusal(f"This operation reads no units. {USE_UNITS}")


def refuse_unclear_notation(text: str) -> None:
    """Check an expression after `normalize_text` has rewritten it."""
    for pattern, message in UNCLEAR_NOTATIONS.items():
        if re.search(pattern, text):
            raise Refusal(message)


def may_be_units(expression: str, letters: set[str]) -> bool:
    """Whether these letters, which have no values, all follow numbers as units do, as in 12 V / 4 A."""
    if letters <= USUAL_VARIABLES:
        return False
    for digit_or_slash, word in WORD_AFTER_NUMBER_PATTERN.findall(expression):
        if not digit_or_slash and letters.intersection(word):
            return False
    return True
