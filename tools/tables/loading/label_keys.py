"""Decides which spellings are one label, such as "North" and "north ", and which are different codes."""

import re

from ..sql import quote_text
from .cells import FULL_WIDTH_TO_ASCII

CODE_PATTERN = re.compile(
    r"""
      (?=.*[a-z]\d*[A-Z]) (\S{2,4} | \S*\d\S*)    # a small letter before a capital, as in mW or x7aQ2
    | (\w*?[a-z][A-Z]){2}\w*                      # or two of them, as in xkQpZr
    """,
    re.VERBOSE,
)
# Nothing in the cells shows that the genotypes AA and aa differ, while the states CA and ca do not.
CODE_HEADING_PATTERN = re.compile(
    r"(?<![a-z])(gene|genotype|allele|token|hash|password)s?(?![a-z])", re.IGNORECASE
)
PLAIN_CHARACTERS = FULL_WIDTH_TO_ASCII | str.maketrans("\u2018\u2019\u2013\u2014", "''--")


def are_codes(spellings: list[str]) -> bool:
    return any(map(CODE_PATTERN.fullmatch, spellings))


def plain_spelling_sql(label: str) -> str:
    """SQL for a label with plain apostrophes and dashes, and no extra spaces or final full stop."""
    special = quote_text("".join(map(chr, PLAIN_CHARACTERS)))
    plain = quote_text("".join(map(chr, PLAIN_CHARACTERS.values())))
    is_ascii = f"strlen({label}) = length({label})"  # `translate` is slow, and most labels do not need it
    text = f"if({is_ascii}, {label}, translate({label}, {special}, {plain}))"
    spaced = rf"trim(regexp_replace({text}, '[\s\pZ]+', ' ', 'g'))"
    return rf"regexp_replace({spaced}, '(\pL{{2}})\.$', '\1')"


def label_key_sql(label: str) -> str:
    """SQL for what is the same in all spellings of a label."""
    return f"lower({plain_spelling_sql(label)})"
