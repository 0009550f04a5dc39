"""Giving each column of a table its whole heading, from headings that are stacked or span columns."""

import re
from dataclasses import dataclass
from itertools import combinations, product

from .drawings import Drawings
from .figures import SCALE_PATTERN, YEAR_PATTERN
from .geometry import Box, bounding_box
from .hyphens import join_lines
from .lines import TextLine
from .phrases import Phrase
from .table_columns import UnclearLayout, columns_under, split_phrase

MAX_OFF_CENTER_EMS = 1.2
MAX_MISALIGNMENT_EMS = 0.7
MAX_RULE_DISTANCE_EMS = 1.2
# What differs between the headings of periods, such as "May 29, 2022" and "June 1, 2021".
DATE_PART_PATTERN = re.compile(
    r"\d+|\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?", re.IGNORECASE
)


@dataclass
class ColumnHeadings:
    texts: list[str]  # one for each column
    scale: str  # a note such as "(In millions)" that stood among them and applies to the whole table


@dataclass
class HeadingStack:
    """The headings that have been read so far, from the bottom up."""

    slots: list[Box]  # one for each column, widened to hold its own headings
    texts: list[str]  # one for each column
    last_line: dict[Phrase, range]  # the columns of each heading of the line that was added last

    def add_line(self, spans: dict[Phrase, range]) -> None:
        for phrase, span in reversed(spans.items()):
            if len(span) == 1 and columns_under(phrase, self.slots) in ([span.start], []):
                self.slots[span.start] = bounding_box([self.slots[span.start], phrase])
            for index in span:
                self.texts[index] = join_heading_parts([phrase.text, self.texts[index]])
        self.last_line = spans


def read_headings(lines: list[TextLine], columns: list[Box], drawings: Drawings) -> ColumnHeadings:
    """Go up from the lowest line, because what a heading spans depends on the headings under it."""
    stack = HeadingStack([bounding_box([column]) for column in columns], [""] * len(columns), {})
    scales = []
    for line in reversed(lines):
        phrases = [piece for phrase in line.phrases for piece in split_phrase(phrase, stack.slots)]
        if is_table_scale(phrases[-1], phrases, columns):
            scales.append(phrases.pop().text)
        stack.add_line(find_spans(phrases, stack, drawings))
    return ColumnHeadings(stack.texts, " ".join(scales))


def join_heading_parts(parts: list[str]) -> str:
    return join_lines(part for part in parts if part)


def is_table_scale(phrase: Phrase, line: list[Phrase], columns: list[Box]) -> bool:
    """Whether this is a note of scale that stands alone over all the columns of figures."""
    others = [other for other in line if other is not phrase and other.left > columns[0].right]
    if others or phrase.left < columns[0].right or not SCALE_PATTERN.search(phrase.text):
        return False
    figures = bounding_box(columns[1:])
    return phrase.text.startswith("(") and abs(phrase.center_x - figures.center_x) < figures.width / 4


def find_spans(phrases: list[Phrase], stack: HeadingStack, drawings: Drawings) -> dict[Phrase, range]:
    """The columns that each heading of a line applies to. The surest kind of evidence is tried first."""
    slots = stack.slots
    nearest = {phrase: nearest_columns(phrase, slots) for phrase in phrases}
    over_figures = [phrase for phrase in phrases if nearest[phrase].stop > 1]
    groups = repeating_groups(over_figures, slots, stack.texts)
    spans: dict[Phrase, range] = {}
    for phrase in phrases:
        own = nearest[phrase]
        span = shaded_columns(phrase, phrases, slots, drawings.shades)
        if phrase in over_figures:
            span = span or underlined_columns(phrase, phrases, slots, drawings.horizontal_rules)
            span = span or groups.get(phrase)
            if len(over_figures) == 1 and not phrase.text.startswith("("):
                span = span or period_columns(own, stack.texts)
            span = span or stacked_columns(phrase, stack.last_line)
            taken = [*spans.values(), *(nearest[other] for other in phrases if other is not phrase)]
            span = span or centered_columns(phrase, own, taken, stack)
        spans[phrase] = span or own
    for one, other in combinations(spans.values(), 2):
        if set(one) & set(other) and max(len(one), len(other)) > 1:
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
        if len(line) > 1 and covered[:1] == [0]:  # the first heading's rule may begin at the table's edge
            covered.pop(0)
        if covered and covered[0] > 0 and rule.width > phrase.width + 1:
            return range(covered[0], covered[-1] + 1)
    return None


def shaded_columns(phrase: Phrase, line: list[Phrase], slots: list[Box], shades: list[Box]) -> range | None:
    """The columns under a shaded area that holds this heading, and not the others of its line."""
    for shade in shades:
        held = [other for other in line if shade.holds_center_of(other)]
        if len(line) > 1 and held == [phrase]:
            covered = [index for index, slot in enumerate(slots) if shade.left < slot.center_x < shade.right]
            if len(covered) > 1:
                return range(covered[0], covered[-1] + 1)
    return None


def repeating_groups(phrases: list[Phrase], slots: list[Box], below: list[str]) -> dict[Phrase, range]:
    """The columns of each heading, if different headings each stand over the same run of lower headings.

    "2023" and "2022" over "Shares, Amount, Shares, Amount" is such a case, however they are aligned. So
    are two years over four columns that have no headings of their own.
    """
    if len(phrases) < 2 or len({phrase.text for phrase in phrases}) < len(phrases):
        return {}
    for size in range((len(slots) - 1) // len(phrases), 1, -1):
        for start in range(1, len(slots) - size * len(phrases) + 1):
            groups = [range(start + size * n, start + size * (n + 1)) for n in range(len(phrases))]
            runs = {tuple(below[index] for index in group) for group in groups}
            is_over_own = all(
                set(nearest_columns(phrase, slots)) <= set(group)
                for phrase, group in zip(phrases, groups, strict=True)
            )
            has_lower_headings = all(below[start : start + size])
            covers_all_columns = size * len(phrases) == len(slots) - 1
            if len(runs) == 1 and is_over_own and (has_lower_headings or covers_all_columns):
                return widen_last_group(dict(zip(phrases, groups, strict=True)), slots, below)
    return {}


def widen_last_group(groups: dict[Phrase, range], slots: list[Box], below: list[str]) -> dict[Phrase, range]:
    """Give the last heading the next column too, if it then stands in its group as the first heading does."""
    first, *_, last = groups
    group = groups[last]
    if group.stop == len(slots) or not below[group.stop]:
        return groups
    wider = range(group.start, group.stop + 1)
    usual = offsets_in(first, groups[first], slots)

    def misfit(columns: range) -> float:
        offsets = offsets_in(last, columns, slots)
        return min(abs(one - other) for one, other in zip(offsets, usual, strict=True))

    return groups | {last: wider} if misfit(wider) < misfit(group) - last.size / 2 else groups


def offsets_in(phrase: Phrase, columns: range, slots: list[Box]) -> tuple[float, float, float]:
    return edge_offsets(phrase, bounding_box(slots[columns.start : columns.stop]))


def edge_offsets(box: Box, other: Box) -> tuple[float, float, float]:
    """How far apart the left edges, the centres and the right edges of two boxes are."""
    return box.left - other.left, box.center_x - other.center_x, box.right - other.right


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


def stacked_columns(phrase: Phrase, line_below: dict[Phrase, range]) -> range | None:
    """The columns of the heading in the next line, if this is an earlier line of that same heading."""
    under = [other for other in line_below if phrase.overlap_x(other) > phrase.size / 2]
    if len(under) == 1 and is_aligned(phrase, under[0]):
        return line_below[under[0]]
    return None


def is_aligned(phrase: Phrase, other: Box) -> bool:
    return min(abs(offset) for offset in edge_offsets(phrase, other)) < phrase.size * MAX_MISALIGNMENT_EMS


def centered_columns(phrase: Phrase, own: range, taken: list[range], stack: HeadingStack) -> range | None:
    """The widest run of columns on which a heading is centred, among those that no other heading has."""
    slots = stack.slots
    if len(own) == 1 and (is_aligned(phrase, slots[own.start]) or not stack.texts[own.start]):
        return None
    first = max([1, *(span.stop for span in taken if span.stop <= own.start)])
    last = min([len(slots), *(span.start for span in taken if span.start >= own.stop)])
    margin = phrase.size * MAX_OFF_CENTER_EMS
    candidates = []
    for start, stop in product(range(first, own.start + 1), range(own.stop, last + 1)):
        # Figures stand at the right of their columns, so a column may begin well before its text.
        left = slots[start].left
        earliest_left = slots[start - 1].right if start > 1 else left - margin * 3
        right = slots[stop - 1].right
        is_centered = (earliest_left + right) / 2 - margin < phrase.center_x < (left + right) / 2 + margin
        if is_centered and all(stack.texts[start:stop]):
            candidates.append(range(start, stop))
    return max(candidates, key=len, default=None)
