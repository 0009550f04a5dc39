"""Giving each column of a table its whole heading, from headings that are stacked or span columns."""

from dataclasses import dataclass, field
from itertools import combinations, pairwise, product
from statistics import median

from .drawings import Drawings
from .figures import SCALE_PATTERN
from .geometry import Box, bounding_box
from .heading_groups import (
    DATE_OPENING_PATTERN,
    UpperHeading,
    could_span_more,
    find_groups,
    names_year,
    period_columns,
)
from .hyphens import join_lines
from .lines import TextLine
from .phrases import Phrase
from .table_columns import UnclearLayout, columns_under, split_phrase
from .table_rows import OPEN_ENDING_PATTERN, TIGHT_STEP_SHARE

MAX_OFF_CENTER_EMS = 1.2
MAX_MISALIGNMENT_EMS = 0.7
MAX_RULE_DISTANCE_EMS = 1.2
MAX_WRAPPED_STEP_EMS = 1.45
CELL_PADDING_EMS = 1.3  # on both sides of a cell together, with one space
CELL_GAP_EMS = (0.4, 2)  # from the text of one cell to the start of the next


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
    row_step: float  # the usual distance between the lines of the table's body
    highest: dict[int, Phrase] = field(default_factory=dict)  # the top phrase so far, by column

    def add_line(self, spans: dict[Phrase, range]) -> None:
        for phrase, span in reversed(spans.items()):
            if len(span) == 1 and columns_under(phrase, self.slots) in ([span.start], []):
                self.slots[span.start] = bounding_box([self.slots[span.start], phrase])
            for index in span:
                self.texts[index] = join_heading_parts([phrase.text, self.texts[index]])
                self.highest[index] = phrase
        self.last_line = spans


def read_headings(
    lines: list[TextLine], body: list[TextLine], columns: list[Box], drawings: Drawings
) -> ColumnHeadings:
    """Go up from the lowest line, because what a heading spans depends on the headings under it."""
    steps = [below.baseline - above.baseline for above, below in pairwise(lines[-1:] + body)]
    slots = [bounding_box([column]) for column in columns]
    stack = HeadingStack(slots, [""] * len(columns), {}, median(steps or [0]))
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
    groups = group_columns(phrases, slots, stack.texts)
    spans: dict[Phrase, range] = {}
    guessed = []  # the headings that have no more than their place to show their columns
    for phrase in phrases:
        own = nearest[phrase]
        span = shaded_columns(phrase, phrases, slots, drawings.shades)
        if phrase in over_figures or phrase in groups:
            span = span or underlined_columns(phrase, phrases, slots, drawings.horizontal_rules)
            span = span or groups.get(phrase)
            if len(over_figures) == 1:
                span = span or lone_heading_columns(phrase, own, stack)
            if not span:
                guessed.append(phrase)
            span = span or stacked_columns(phrase, stack.last_line)
            taken = [*spans.values(), *(nearest[other] for other in phrases if other is not phrase)]
            span = span or centered_columns(phrase, own, taken, stack)
        spans[phrase] = span or own
    for one, other in combinations(spans.values(), 2):
        if set(one) & set(other) and max(len(one), len(other)) > 1:
            raise UnclearLayout
    if any(is_span_in_doubt(phrase, spans, stack) for phrase in guessed):
        raise UnclearLayout
    return spans


def is_span_in_doubt(phrase: Phrase, spans: dict[Phrase, range], stack: HeadingStack) -> bool:
    """Whether a heading that was given one column may be meant for several, or for the next one."""
    column = spans[phrase].start
    if len(spans[phrase]) > 1 or not stack.texts[column] or is_wrapped(phrase, column, stack):
        return False
    if begins_cell(phrase, stack.slots) and stack.slots[column].right < phrase.left:
        return True
    # Headings for groups would differ, or they would not tell one group from the next.
    if sum(other.text == phrase.text for other in spans) == len(spans) > 1:
        return False
    return could_span_more(column, list(spans.values()), stack.texts)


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


def group_columns(phrases: list[Phrase], slots: list[Box], below: list[str]) -> dict[Phrase, range]:
    """The columns of each heading of a line, if the lower headings fall into a group for each."""
    after_labels = [phrase for phrase in phrases if nearest_columns(phrase, slots).stop > 1]
    # The first heading may be nearer to the labels than to its own figures.
    beside_labels = [phrase for phrase in phrases if phrase.left > slots[0].right or phrase in after_labels]
    for members in (beside_labels, after_labels):
        if groups := find_groups([place_heading(phrase, slots) for phrase in members], below):
            return widen_last_group(dict(zip(members, groups, strict=True)), slots, below)
    return {}


def place_heading(phrase: Phrase, slots: list[Box]) -> UpperHeading:
    after = sum(slot.right <= phrase.left for slot in slots)
    if 0 < after < len(slots) and phrase.right <= slots[after].left:
        return UpperHeading(phrase.text, range(after - 1, after + 1), is_between=True)
    return UpperHeading(phrase.text, nearest_columns(phrase, slots))


def widen_last_group(groups: dict[Phrase, range], slots: list[Box], below: list[str]) -> dict[Phrase, range]:
    """Give the last heading the next column too, if it then stands in its group as the first heading does."""
    if len(groups) < 2:
        return groups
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


def lone_heading_columns(phrase: Phrase, own: range, stack: HeadingStack) -> range | None:
    """The years under a line's only heading. "Restated" over just one of them may be meant for that one."""
    slots = stack.slots
    fits_one_cell = len(own) == 1 and phrase.width < cell_width(own.start, slots)
    is_over_one = fits_one_cell and (is_aligned(phrase, slots[own.start]) or begins_cell(phrase, slots))
    if phrase.text.startswith("(") or (is_over_one and not DATE_OPENING_PATTERN.search(phrase.text)):
        return None
    return period_columns(own, stack.texts)


def cell_width(column: int, slots: list[Box]) -> float:
    """An estimate, from how far the column is from each of its neighbours."""
    widths = [slots[column].right - slots[column - 1].right]
    if column + 1 < len(slots):
        widths.append(slots[column + 1].left - slots[column].left)
    return min(widths)


def begins_cell(phrase: Phrase, slots: list[Box]) -> bool:
    """Whether a heading begins just after a column, as it does at the left of the next column's cell."""
    low, high = CELL_GAP_EMS
    return any(
        low < (phrase.left - before.right) / phrase.size < high and phrase.right < after.right
        for before, after in pairwise(slots)
    )


def is_wrapped(phrase: Phrase, column: int, stack: HeadingStack) -> bool:
    """Whether a phrase is only an earlier line of the heading under it, and so is in that column's cell."""
    lower = stack.highest[column]
    if not is_aligned(phrase, lower):
        return False
    # "May 31," may be completed by each of several years, so its comma shows nothing.
    is_unfinished = OPEN_ENDING_PATTERN.search(phrase.text) and not phrase.text.endswith(",")
    if lower.text[0].islower() or lower.text[0] == "(" or is_unfinished:
        return True
    step = lower.baseline - phrase.baseline
    if step < stack.row_step * TIGHT_STEP_SHARE:
        return True
    # The lines of a cell are as far apart as the rows are. So it counts whether the cell had room for more.
    needed = phrase.width + lower.words[0].width + phrase.size * CELL_PADDING_EMS
    is_full = needed > cell_width(column, stack.slots)
    return is_full and step < phrase.size * MAX_WRAPPED_STEP_EMS and not names_year(phrase.text)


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
    if begins_cell(phrase, slots):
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
