"""Telling which columns an upper heading applies to from the headings under it, or that it cannot be told.

People often type a heading in the first or the last of its columns, and do not merge their cells. Columns are
given by their indexes, and column 0 holds the row labels. `below` has the lower heading of each column.
"""

import re
from dataclasses import dataclass
from itertools import pairwise

from .figures import YEAR_PATTERN, is_amount

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])\.?"
)
# "Q1", "H2", "3Q" or "March"
PART_OF_YEAR_PATTERN = re.compile(rf"[QH] ?[1-4]|[1-4][QH]|{MONTH}", re.IGNORECASE)
FISCAL_YEAR_PATTERN = re.compile(r"\bFY ?\d\d\b")
# What differs between the headings of periods, such as "May 29, 2022" and "June 1, 2021".
DATE_PART_PATTERN = re.compile(rf"\d+|\b{MONTH}", re.IGNORECASE)
# Such as "Year ended" or "As of May 31", which every year under it completes.
DATE_OPENING_PATTERN = re.compile(
    rf"\b(?:end(?:ed|ing)|as (?:of|at)|fiscal|years?)\b|\b{MONTH}", re.IGNORECASE
)


@dataclass
class UpperHeading:
    text: str
    columns: range  # those that it stands over
    is_between: bool = False  # it stands in the gap between these two columns, so it may be in either

    def is_within(self, group: range) -> bool:
        inside = [index in group for index in self.columns]
        return any(inside) if self.is_between else all(inside)


def find_groups(headings: list[UpperHeading], below: list[str]) -> list[range]:
    """The columns of each heading of one line, or nothing if the lower headings do not show them."""
    return repeating_groups(headings, below) or year_groups(headings, below)


def repeating_groups(headings: list[UpperHeading], below: list[str]) -> list[range]:
    """Groups in which the same run of lower headings is repeated.

    "2023" and "2022" over "Shares, Amount, Shares, Amount" is such a case, however they are aligned. So
    are two years over four columns that have no headings of their own.
    """
    count = len(headings)
    if count < 2 or any(one.text == other.text for one, other in pairwise(headings)):
        return []
    for size in range((len(below) - 1) // count, 1, -1):
        for start in range(1, len(below) - size * count + 1):
            groups = [range(start + size * n, start + size * (n + 1)) for n in range(count)]
            runs = {tuple(below[index] for index in group) for group in groups}
            is_over_own = all(
                heading.is_within(group) for heading, group in zip(headings, groups, strict=True)
            )
            has_lower_headings = all(below[start : start + size])
            covers_all_columns = size * count == len(below) - 1
            if len(runs) == 1 and is_over_own and (has_lower_headings or covers_all_columns):
                return groups
    return []


def year_groups(headings: list[UpperHeading], below: list[str]) -> list[range]:
    """Groups of quarters or months that follow one another, if each has a year at its start or its end."""
    groups = consecutive_periods(below)
    if len(groups) != len(headings) or not all(names_year(heading.text) for heading in headings):
        return []
    if any(one.stop != other.start for one, other in pairwise(groups)):  # such as a total between two years
        return []
    for heading, group in zip(headings, groups, strict=True):
        is_at_end = group[0] in heading.columns or group[-1] in heading.columns
        if not heading.is_within(group) or not (is_at_end or len(groups) == 1):
            return []
    return groups


def consecutive_periods(below: list[str]) -> list[range]:
    """The runs of columns such as "Q3, Q4" and "Q1, Q2". A run may also count down."""
    numbers = {index: period_number(text) for index, text in enumerate(below)}
    runs: list[range] = []
    for index, number in numbers.items():
        if number is None or index == 0:
            continue
        earlier = [numbers[other] for other in runs[-1]] if runs and runs[-1].stop == index else []
        if earlier and earlier[-1] in (number - 1, number + 1) and number not in earlier:
            runs[-1] = range(runs[-1].start, index + 1)
        else:
            runs.append(range(index, index + 1))
    return runs


def period_number(text: str) -> int | None:
    """The place of a quarter, a half or a month in its year."""
    if not PART_OF_YEAR_PATTERN.fullmatch(text):
        return None
    month = text[:3].lower()
    return MONTHS.index(month) + 1 if month in MONTHS else int(text.strip("QHqh "))


def names_year(text: str) -> bool:
    return bool(YEAR_PATTERN.search(text) or FISCAL_YEAR_PATTERN.search(text))


def period_columns(own: range, below: list[str]) -> range | None:
    """The run of different periods, such as "2023, 2022, 2021", that a line's only heading stands over."""
    shapes = [DATE_PART_PATTERN.sub("", text) if YEAR_PATTERN.search(text) else None for text in below]
    shape = shapes[own.start]
    if shape is None or any(shapes[index] != shape for index in own):
        return None
    start, stop = own.start, own.stop
    while start > 1 and shapes[start - 1] == shape:
        start -= 1
    while stop < len(shapes) and shapes[stop] == shape:
        stop += 1
    return range(start, stop) if len(set(below[start:stop])) == stop - start else None


def could_span_more(column: int, spans: list[range], below: list[str]) -> bool:
    """Whether the heading over one column could as well apply to a neighbour that has none in its line."""
    neighbours = [index for index in (column - 1, column + 1) if 0 < index < len(below)]
    free = [index for index in neighbours if below[index] and not any(index in span for span in spans)]
    # In "2023 £m, 2022 £m, Change", the years show each other to be one column wide.
    shapes = [DATE_PART_PATTERN.sub("", text) for text in below]
    is_pair = any(
        range(index, index + 1) in spans and shapes[index] == shapes[column] for index in neighbours
    )
    if is_pair and not any(shapes[index] == shapes[column] for index in free):
        return False
    # "Percent" over the "Change" of "2023, 2022, Change" is not meant for a year.
    return any(names_year(below[index]) == names_year(below[column]) for index in free)


def has_unheaded_figures(headings: list[str], rows: list[list[str]]) -> bool:
    """Whether a column of figures has no heading, and could share that of the column on either side."""
    for index in range(1, len(headings)):
        cells = [row[index] for row in rows if row[index]]
        holds_figures = sum(is_amount(cell) for cell in cells) > len(rows) / 2
        if holds_figures and not headings[index] and any(headings[1:index]) and any(headings[index:]):
            return True
    return False
