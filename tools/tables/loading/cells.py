"""Classifies the text of one cell as a number, a date, text or a missing value."""

import re
from typing import Literal
from unicodedata import normalize

from .dates import parse_date
from .numbers import parse_number

CellKind = Literal["missing", "number", "date", "text"]

# Maps the full-width characters of East Asian keyboards, such as "１２", to ASCII.
FULL_WIDTH_TO_ASCII = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
MISSING_PATTERN = re.compile(
    r"""
      n[/.]?[ad]\.? | k\.\s?a\. | null | none | nan | nil | missing | \\N
    | [$€£]? \s* [-–—]+ \s* €?              # a dash, as accounting formats write nothing
    | \.+ | […:?x*] | \[[a-z]\]             # the signs of statistics offices
    | \#(n/a|nv|div/0!|value!|wert!|ref!|name\?|num!|null!|spill!|calc!)    # a spreadsheet's errors
    """,
    re.IGNORECASE | re.VERBOSE,
)


def cell_kind(cell: str) -> CellKind:
    cell = cell.translate(FULL_WIDTH_TO_ASCII)
    if not cell or MISSING_PATTERN.fullmatch(cell):
        return "missing"
    if parse_number(cell):
        return "number"
    if parse_date(cell):
        return "date"
    return "text"


def normalize_cell(cell: str) -> str:
    """Make cells that look the same compare the same, whatever their accents, spaces and line ends."""
    narrow = cell.translate(FULL_WIDTH_TO_ASCII)
    if parse_number(narrow) or parse_date(narrow):
        return narrow
    return normalize("NFC", cell).replace("\xa0", " ").replace("\r\n", "\n").replace("\r", "\n")
