"""Pairing a list of figures with the list of names before it.

In "Factories in Vietnam, China and Cambodia made 29%, 18% and 16%", each figure belongs to one country. If
every figure had all three names, any of them would be confirmed for any country.
"""

import re
from itertools import pairwise

from .numbers import CURRENCY, Figure

BETWEEN_FIGURES_PATTERN = re.compile(rf"\s*(?:,|,?\s*and)\s+(?:{CURRENCY}\s?)?")
NAME = r"[A-Z][\w&.-]*(?:\s[A-Z][\w&.-]*)*"
NAME_LIST_PATTERN = re.compile(rf"{NAME}(?:,\s{NAME})*,?\sand\s{NAME}")
BETWEEN_NAMES_PATTERN = re.compile(r",?\sand\s|,\s")


def names_of_series(figures: list[Figure], text: str, sentence_start: int) -> list[str]:
    """The name that belongs to each figure, or none if the sentence is not two lists of one length."""
    between = [text[first.end : second.start] for first, second in pairwise(figures)]
    if not between or not all(BETWEEN_FIGURES_PATTERN.fullmatch(each) for each in between):
        return []
    name_lists = NAME_LIST_PATTERN.findall(text, sentence_start, figures[0].start)
    names = BETWEEN_NAMES_PATTERN.split(name_lists[-1]) if name_lists else []
    return names if len(names) == len(figures) else []
