"""Decides what a printed figure is in: millions, percent, an amount per share, and so on.

A caption's "in millions" holds for the amounts, and not for the other figures that stand among them.
"""

import re
from typing import NamedTuple

from .figures import PrintedFigure
from .labels import RowLabel

SCALE_NAMES = {3: "thousands", 5: "lakhs", 6: "millions", 7: "crores", 9: "billions"}
CURRENCY = r"(?:[$€£¥₹]|\b(?:USD|EUR|GBP|CHF|JPY|INR|Rs\.?|dollars|euros|pounds))"
SCALE_WORDS = {
    3: r"thousands?|['’]?000['’]?s?|k|Tsd",
    5: r"lakhs?",
    6: r"millions?|mm?|mn|Mio",
    7: r"crores?",
    9: r"billions?|bn|Mrd",
}
# "in millions", "$m", "(thousands)" or "(£'000)", but not the amount "$5 million".
SCALE_PATTERNS = {
    power: re.compile(rf"(?:\bin |{CURRENCY} ?|\((?![mk]m?\)))(?:{words})\b(?![,.]\d)", re.IGNORECASE)
    for power, words in SCALE_WORDS.items()
}
SCALE_PATTERNS_OF_CURRENCY = {
    power: re.compile(rf"(?<!\d )\b(?:{words})\.? (?:of (?:\S+ )?)?{CURRENCY}", re.IGNORECASE)
    for power, words in SCALE_WORDS.items()
}
MONEY_ONLY_PATTERN = re.compile(CURRENCY, re.IGNORECASE)
PERCENT_PATTERN = re.compile(r"(?<![\d ])\s*%|^%|\bper ?cent(?:age)?\b", re.IGNORECASE)
PER_UNIT_PATTERN = re.compile(r"\bper[- ](?:[\w-]+ ){0,3}(?:share|unit|ADS)\b|\bEPS\b", re.IGNORECASE)
# "Dividends ($1.07 per share)" and "Common stock, par value $0.01 per share" label whole amounts.
QUOTED_AMOUNT_PATTERN = re.compile(r"[$€£¥] ?[\d.]|\d¢|\bpar value\b", re.IGNORECASE)
# In a row's label, the word is not enough: "Repurchase of shares" is an amount.
SHARE_COUNT_PATTERN = re.compile(
    r"^(?:(?:basic|diluted|common) )*shares(?:$| used)|\b(?:average|number of)\b.*\bshares\b"
    r"|^\D*\bshares outstanding",
    re.IGNORECASE,
)
SHARES_HEADING_PATTERN = re.compile(r"\bshares$|^(?:number of )?shares\b", re.IGNORECASE)
PERCENT_NOTE_PATTERN = re.compile(r"\((?:in )?(?:%|percent)\)|\s%$", re.IGNORECASE)
CENTS_PATTERN = re.compile(r"[.,](?:\d\d|\d{4})$|^-?0[.,]\d\d")
COUNT_OR_RATIO_PATTERN = re.compile(r"^number of\b|^employees\b|\b(?:headcount|ratio)\b", re.IGNORECASE)
SHARES_CLAUSE_PATTERN = re.compile(
    r"(?<!per )(?<!per-)(?<!and )\b(?:shares|share (?:data|amounts|counts?))\b[^;:()]{0,40}?\bin \w+",
    re.IGNORECASE,
)
SHARES_EXCEPTED_PATTERN = re.compile(r"\bexcept\b.*(?<!per )(?<!per-)(?<!per common )\bshares?\b", re.I)


class Measure(NamedTuple):
    unit: str  # in words
    scale: int | None  # the power of ten that the figure is in, or None if that is not known


PERCENT = Measure("percent", 0)
PER_SHARE = Measure("per share", 0)
UNKNOWN = Measure("not stated", None)


def stated_scale(text: str) -> int | None:
    """The first scale that a text states."""
    found = []
    for patterns in (SCALE_PATTERNS, SCALE_PATTERNS_OF_CURRENCY):
        for power, pattern in patterns.items():
            found += [(match.start(), power) for match in pattern.finditer(text)]
    return min(found)[1] if found else None


def scale_of_amounts(caption: str) -> int | None:
    return stated_scale(SHARES_CLAUSE_PATTERN.sub("", caption))


def scale_of_shares(caption: str) -> int | None:
    if (clause := SHARES_CLAUSE_PATTERN.search(caption)) and stated_scale(clause[0]):
        return stated_scale(clause[0])
    if SHARES_EXCEPTED_PATTERN.search(caption):
        return 0
    if MONEY_ONLY_PATTERN.search(caption) and "and shares" not in caption.lower():
        return None  # "Dollars in millions" says nothing of shares
    return stated_scale(caption)


def measures_in_column(
    figures: list[PrintedFigure], labels: list[RowLabel], heading: str, caption: str
) -> list[Measure]:
    """The measure of each figure in a column. `labels` has the label of each figure's row."""
    has_currency = any(figure.currency for figure in figures)
    is_headed_percent = bool(PERCENT_PATTERN.search(heading)) and not has_currency
    few_have_cents = sum(map(has_cents, figures)) < len(figures) / 2
    measures = []
    for figure, label in zip(figures, labels, strict=True):
        if figure.rate or is_headed_percent:
            measures.append(Measure(figure.rate or PERCENT.unit, 0))
        elif measure := stated_measure(figure, label, heading, caption):
            measures.append(measure)
        elif figures[0].rate and not has_currency and may_be_rate(figure, figures[0].rate):
            measures.append(Measure(figures[0].rate, 0))  # the sign is often printed only in the first row
        elif has_cents(figure) and few_have_cents and PER_UNIT_PATTERN.search(caption):
            measures.append(UNKNOWN)  # it may be one of the figures per share that the caption excepts
        else:
            measures.append(measure_in(scale_of_amounts(caption)))
    return measures


def may_be_rate(figure: PrintedFigure, rate: str) -> bool:
    """A figure in the thousands is seldom a percentage."""
    return rate != PERCENT.unit or not re.search(r"\d[,.]\d{3}|\d{4}", figure.number)


def has_cents(figure: PrintedFigure) -> bool:
    return bool(CENTS_PATTERN.search(figure.number))


def stated_measure(figure: PrintedFigure, label: RowLabel, heading: str, caption: str) -> Measure | None:
    """What the figure's row, its column or else its subheading says that it is in."""
    for text in (label.text, heading, label.subheading):
        pattern = SHARES_HEADING_PATTERN if text == heading else SHARE_COUNT_PATTERN
        if pattern.search(text) and not figure.currency:
            return measure_in(stated_scale(text) or scale_of_shares(caption), "shares")
        if scale := stated_scale(text):
            return measure_in(scale)
        if PER_UNIT_PATTERN.search(text) and not QUOTED_AMOUNT_PATTERN.search(text):
            # It is not known where the rows under a subheading end, but those per share have cents.
            return PER_SHARE if has_cents(figure) or text != label.subheading else UNKNOWN
        if PERCENT_NOTE_PATTERN.search(text) and not figure.currency:
            return PERCENT
        if COUNT_OR_RATIO_PATTERN.search(text) and not figure.currency:
            return UNKNOWN
    return None


def measure_in(scale: int | None, things: str = "") -> Measure:
    if scale is None:
        return Measure(f"{things}, scale not stated", None) if things else UNKNOWN
    return Measure(" of ".join(filter(None, [SCALE_NAMES.get(scale), things])), scale)
