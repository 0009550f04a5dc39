"""Giving each column of a table its whole heading, from headings that are stacked or span columns."""

import re
from dataclasses import dataclass
from itertools import combinations

from .figures import SCALE_PATTERN, YEAR_PATTERN
from .geometry import Box, bounding_box
from .hyphens import join_lines
from .lines import TextLine
from .phrases import Phrase
from .table_columns import UnclearLayout, columns_under, split_phrase

MAX_OFF_CENTER_EMS = 1.2
MAX_RULE_DISTANCE_EMS = 1.2
DIGITS_PATTERN = re.compile(r"\d+")


@dataclass
class ColumnHeadings:
    texts: list[str]  # one for each column
    scale: str  # a note such as "(In millions)" that stood among them and applies to the whole table


def read_headings(lines: list[TextLine], columns: list[Box], rules: list[Box]) -> ColumnHeadings:
    """Go up from the lowest line, because what a heading spans depends on the headings under it."""
    texts = [""] * len(columns)
    scales = []
    slots = [bounding_box([column]) for column in columns]  # each grows to the width of its headings
    for line in reversed(lines):
        phrases = [piece for phrase in line.phrases for piece in split_phrase(phrase, columns)]
        if is_table_scale(phrases[-1], phrases, columns):
            scales.append(phrases.pop().text)
        spans = find_spans(phrases, slots, texts, rules)
        for phrase, span in zip(phrases, spans, strict=True):
            if len(span) == 1:
                widen_slot(slots, span[0], phrase)
        for phrase, span in reversed(list(zip(phrases, spans, strict=True))):
            for index in span:
                texts[index] = join_heading_parts([phrase.text, texts[index]])
    return ColumnHeadings(texts, " ".join(scales))


def join_heading_parts(parts: list[str]) -> str:
    return join_lines(part for part in parts if part)


def is_table_scale(phrase: Phrase, line: list[Phrase], columns: list[Box]) -> bool:
    """Whether this is a note of scale that stands alone over all the columns of figures."""
    others = [other for other in line if other is not phrase and other.left > columns[0].right]
    if others or phrase.left < columns[0].right or not SCALE_PATTERN.search(phrase.text):
        return False
    figures = bounding_box(columns[1:])
    return phrase.text.startswith("(") and abs(phrase.center_x - figures.center_x) < figures.width / 8


def widen_slot(slots: list[Box], index: int, phrase: Phrase) -> None:
    if columns_under(phrase, slots) in ([index], []):
        slots[index] = bounding_box([slots[index], phrase])


def find_spans(phrases: list[Phrase], slots: list[Box], below: list[str], rules: list[Box]) -> list[range]:
    """The columns that each heading of a line applies to."""
    nearest = [nearest_columns(phrase, slots) for phrase in phrases]
    over_figures = [phrase for phrase, span in zip(phrases, nearest, strict=True) if span[-1] > 0]
    groups = repeating_groups(over_figures, slots, below)
    spans: list[range] = []
    for position, phrase in enumerate(phrases):
        own = nearest[position]
        if phrase not in over_figures:
            spans.append(own)
            continue
        first_free = max(spans[-1].stop if spans else 1, 1)
        last_free = nearest[position + 1].start if position + 1 < len(phrases) else len(slots)
        free = range(min(first_free, own.start), max(last_free, own.stop))
        span = underlined_columns(phrase, phrases, slots, rules) or groups.get(phrase)
        if span is None and len(over_figures) == 1:
            span = columns_of_one_kind(own, below)
        spans.append(span or centered_columns(phrase, own, free, slots, below))
    for one, other in combinations(spans, 2):
        if set(one) & set(other) - {0} and (len(one) > 1 or len(other) > 1):
            raise UnclearLayout
    return spans


def nearest_columns(phrase: Phrase, slots: list[Box]) -> range:
    """The columns that a heading stands over, or else the nearest one."""
    under = columns_under(phrase, slots)
    if under and under[0] == 0 and phrase.left < slots[0].center_x:
        return range(1)  # the corner's text may be wider than the labels
    real = [
        index
        for index in under
        if index and phrase.overlap_x(slots[index]) > min(phrase.size, slots[index].width / 2)
    ]
    if real:
        return range(real[0], real[-1] + 1)
    index = max(range(len(slots)), key=lambda index: phrase.overlap_x(slots[index]))
    return range(index, index + 1)


def underlined_columns(
    phrase: Phrase, line: list[Phrase], slots: list[Box], rules: list[Box]
) -> range | None:
    """The columns under a rule that underlines this heading and no other."""
    for rule in rules:
        is_under = 0 < rule.center_y - phrase.baseline < phrase.size * MAX_RULE_DISTANCE_EMS
        if not is_under or not rule.left < phrase.center_x < rule.right:
            continue
        if any(other is not phrase and rule.left < other.center_x < rule.right for other in line):
            continue
        covered = [index for index, slot in enumerate(slots) if rule.left < slot.center_x < rule.right]
        if covered and covered[0] > 0 and rule.width > phrase.width + 1:
            return range(covered[0], covered[-1] + 1)
    return None


def repeating_groups(phrases: list[Phrase], slots: list[Box], below: list[str]) -> dict[Phrase, range]:
    """The columns of each heading, if different headings each stand over the same run of lower headings.

    "2023" and "2022" over "Shares, Amount, Shares, Amount" is such a case, however they are aligned.
    """
    if len(phrases) < 2 or len({phrase.text for phrase in phrases}) < len(phrases):
        return {}
    shapes = [DIGITS_PATTERN.sub("0", text) for text in below]
    for size in range((len(slots) - 1) // len(phrases), 1, -1):
        for start in range(1, len(slots) - size * len(phrases) + 1):
            groups = [range(start + size * n, start + size * (n + 1)) for n in range(len(phrases))]
            runs = {tuple(shapes[index] for index in group) for group in groups}
            is_over_own = all(
                set(nearest_columns(phrase, slots)) <= set(group)
                for phrase, group in zip(phrases, groups, strict=True)
            )
            if len(runs) == 1 and all(shapes[start : start + size]) and is_over_own:
                return dict(zip(phrases, groups, strict=True))
    return {}


def columns_of_one_kind(own: range, below: list[str]) -> range | None:
    """The run of periods, such as "2023, 2022, 2021", that a line's only heading stands over."""

    def is_period(index: int) -> bool:
        return 0 < index < len(below) and bool(YEAR_PATTERN.search(below[index]))

    if not all(is_period(index) for index in own):
        return None
    start, stop = own.start, own.stop
    while is_period(start - 1):
        start -= 1
    while is_period(stop):
        stop += 1
    are_distinct = len(set(below[start:stop])) == stop - start
    word_counts = {len(text.split()) for text in below[start:stop]}
    return range(start, stop) if are_distinct and len(word_counts) == 1 else None


def centered_columns(phrase: Phrase, own: range, free: range, slots: list[Box], below: list[str]) -> range:
    """The widest run of free columns on which a heading is centred, unless it belongs to one column."""
    slot = slots[own.start]
    if len(own) == 1:
        offsets = (phrase.left - slot.left, phrase.center_x - slot.center_x, phrase.right - slot.right)
        is_aligned = min(abs(offset) for offset in offsets) < phrase.size * 0.7
        if is_aligned or not below[own.start]:
            return own
    candidates = []
    for start in range(max(free.start, 1), own.start + 1):
        for stop in range(own.stop, free.stop + 1):
            # Figures stand at the right of their columns, so a column may begin well before its text.
            earliest = (slots[start - 1].right + slots[stop - 1].right) / 2
            latest = (slots[start].left + slots[stop - 1].right) / 2
            if start == 1:
                earliest = max(earliest, latest - phrase.size * 2)
            margin = phrase.size * MAX_OFF_CENTER_EMS
            if earliest - margin < phrase.center_x < latest + margin and all(below[start:stop]):
                candidates.append(range(start, stop))
    return max(candidates, key=len, default=own)
