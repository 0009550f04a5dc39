"""Telling figures, years and notes of scale from other text."""

import re

CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₪])"
CURRENCY_PATTERN = re.compile(CURRENCY)
CLOSING_SIGNS = ("%", ")", ")%", "%)")  # accounts set these in a narrow column after the figure
FOOTNOTE_MARK = r"(?:[⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾*†‡][⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾*†‡,]*|\^\(\S+\))"
FOOTNOTE_MARK_PATTERN = re.compile(FOOTNOTE_MARK)
FIGURE_PATTERN = re.compile(
    rf"""
    [(+\-–−]? {CURRENCY}? [(+\-–−]?
    (?: \.?\d (?: [\d.,'’]*\d )? (?: [ ]\d{{3}} )* (?: ,\d+ )?   # 1,577.5 or 1 577,5
      | [-–—−]{{1,3}}                                            # a dash for nothing
    )
    [ ]? [%)]* (?: [ ]? (?: {CURRENCY} | x | pts? | bps ) )? [ ]? {FOOTNOTE_MARK}?
    """,
    re.VERBOSE,
)
YEAR_PATTERN = re.compile(r"(?<![\d,.$])(?:19|20)\d\d(?![\d%]|[,.]\d)")
# Such as "(Dollars in millions, except per share data)", "In Thousands", "£000" or "(€m)".
SCALE_PATTERN = re.compile(
    rf"\b(?:in|of) (?:thousand|million|billion)s\b|\((?:{CURRENCY} ?)?(?:thousand|million|billion)s?\b"
    rf"|{CURRENCY} ?(?:['’]?000s?|m|bn|millions?)\b",
    re.IGNORECASE,
)


def is_figure(text: str) -> bool:
    return bool(FIGURE_PATTERN.fullmatch(text))


def is_amount(text: str) -> bool:
    """Whether this is a figure that could not be a column's heading, as a year or "£000" could."""
    if not is_figure(text):
        return False
    bare = FOOTNOTE_MARK_PATTERN.sub("", text).strip()
    return not YEAR_PATTERN.fullmatch(bare) and not SCALE_PATTERN.fullmatch(bare)
