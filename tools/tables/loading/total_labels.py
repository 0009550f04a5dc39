"""Recognises the labels that people give to a row of totals. Each pattern is for lower-case text."""

import re

from .rows import filled_cells

TOTAL_WORDS = (
    "total|totaal|totale|totalt|totaux|totals|subtotal|sum|summe|summa|suma|somme|gesamt|insgesamt|gesamtsumme"
    "|gesamtergebnis|ergebnis|zwischensumme|razem|celkem|yhteensä|toplam|итого|всего|合計|合计|总计|小計|총계|합계"
)
AVERAGE_WORDS = "average|mean"

# Labels that cannot be the name of a firm or a product, such as "Grand Total".
CERTAIN_TOTAL_PATTERN = re.compile(
    rf"(grand|sub|sous|overall)[- ]?({TOTAL_WORDS})|total (général|general|geral)"
    "|gesamtsumme|gesamtergebnis|zwischensumme|insgesamt|итого|合計|合计|总计|小計|총계|합계"
)
BALANCE_PATTERN = re.compile(
    r"(opening|closing|beginning|ending) balance( as of .*)?|(anfangs|end)saldo|(alter|neuer) kontostand"
)
AVERAGE_PATTERN = re.compile(AVERAGE_WORDS)
# Labels that have no other words, such as "Total" or "Closing balance".
PLAIN_TOTAL_PATTERN = re.compile(
    f"{CERTAIN_TOTAL_PATTERN.pattern}|{BALANCE_PATTERN.pattern}|{TOTAL_WORDS}|{AVERAGE_WORDS}"
)
# Those, and labels that also say what is summed, such as "Total for Alpha" or "East Total".
LIKELY_TOTAL_PATTERN = re.compile(rf"^({PLAIN_TOTAL_PATTERN.pattern})\b|\btotal$")

# A row with any of these words has its figures checked. Most such rows are data, like "All-purpose flour".
HINT_WORDS = f"{TOTAL_WORDS}|{AVERAGE_WORDS}|balance|anfangssaldo|endsaldo|kontostand|^all"
HINT_PATTERN = re.compile(rf"\b(?:{HINT_WORDS})\b")
ROW_HINT_PATTERN = re.compile(HINT_WORDS, re.MULTILINE)


def find_total_label(cells: list[str]) -> str:
    """The first cell that hints at a total, in lower case, or ""."""
    # One search of the whole row halves the time that a large file takes.
    if ROW_HINT_PATTERN.search("\n".join(cells).lower()):
        for cell in filled_cells(cells):
            if HINT_PATTERN.search(cell.lower()):
                return cell.lower().strip(" :*")
    return ""
