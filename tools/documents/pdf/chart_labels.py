"""Finding a page's charts and their labels, which may line up like cells but are not a table."""

from collections import defaultdict
from itertools import groupby

from .aligned_tables import LineGroup
from .drawings import Drawings
from .figures import is_figure
from .geometry import Box, bounding_box
from .lines import TextLine, word_count
from .words import Word

MAX_LABEL_DISTANCE_EMS = 2.5
MAX_LABEL_WORDS = 5
MIN_CHART_FIGURES = 3  # a shape with fewer beside it is more likely a logo
MAX_GAP_IN_BARS = 3  # between two horizontal bars, in multiples of their height
MIN_BAR_HEIGHTS = 3  # the shaded cells of a table's row have one height, or two if some are merged


def find_chart_areas(drawings: Drawings) -> list[Box]:
    """The box of each slice, plotted line and group of bars."""
    return drawings.curves + find_bar_groups(drawings.shades) + find_horizontal_bars(drawings.shades)


def find_horizontal_bars(shades: list[Box]) -> list[Box]:
    """These bars have one height, begin on one line, and end in different places.

    The shaded cells of a table differ in width too, so a bar is measured with all that is level with it.
    """
    runs: list[list[Box]] = []
    for shade in sorted(shades, key=lambda shade: (round(shade.height), round(shade.left), shade.top)):
        if runs and is_next_bar(runs[-1][-1], shade):
            runs[-1].append(shade)
        else:
            runs.append([shade])
    groups = []
    for bars in runs:
        if len({round(bar.width) for bar in bars}) < MIN_BAR_HEIGHTS:
            continue
        rows = [bounding_box(shade for shade in shades if is_level_with(shade, bar)) for bar in bars]
        ends = {round(row.right) for row in rows}
        if len(ends) >= max(MIN_BAR_HEIGHTS, len(rows) / 2):
            groups.append(bounding_box(rows))
    return groups


def is_next_bar(above: Box, bar: Box) -> bool:
    is_alike = round(bar.height) == round(above.height) and round(bar.left) == round(above.left)
    return is_alike and bar.top - above.bottom < bar.height * MAX_GAP_IN_BARS


def is_level_with(shade: Box, bar: Box) -> bool:
    """A chart's background is too tall to count."""
    return shade.top <= bar.center_y <= shade.bottom and shade.height <= bar.height * 3


def find_bar_groups(shades: list[Box]) -> list[Box]:
    """Bars have one width, stand on one line and differ in height. Others may be stacked on them."""
    by_base = defaultdict(list)
    for shade in shades:
        by_base[round(shade.width), round(shade.bottom)].append(shade)
    groups = []
    for bars in by_base.values():
        heights, places = {round(bar.height) for bar in bars}, {round(bar.left) for bar in bars}
        if min(len(heights), len(places)) >= MIN_BAR_HEIGHTS:
            groups.append(bounding_box(whole_stack(bar, shades) for bar in bars))
    return groups


def whole_stack(bar: Box, shades: list[Box]) -> Box:
    stack = bar
    for shade in sorted(shades, key=lambda shade: -shade.bottom):
        is_in_line = abs(shade.left - bar.left) < 1 and abs(shade.right - bar.right) < 1
        if is_in_line and abs(shade.bottom - stack.top) < 2:
            stack = bounding_box([stack, shade])
    return stack


def take_chart_labels(
    groups: list[LineGroup], areas: list[Box]
) -> tuple[list[list[TextLine]], list[LineGroup]]:
    """The lines of each chart, and the groups that remain. A table is taken whole or not at all."""
    if not areas:
        return [], groups
    pieces = []
    for group in groups:
        pieces += [group] if group.is_table else [LineGroup([line], False) for line in group.lines]
    charts, remaining = [], []
    for is_chart, grouped in groupby(pieces, key=lambda piece: is_on_chart(piece, areas)):
        run = list(grouped)
        lines = [line for piece in run for line in piece.lines]
        figure_count = sum(is_figure(word.text) for line in lines for word in words_of(line))
        if is_chart and figure_count >= MIN_CHART_FIGURES:
            charts.append(lines)
        else:
            remaining += run
    return charts, remaining


def words_of(line: TextLine) -> list[Word]:
    return [word for phrase in line.phrases for word in phrase.words]


def is_on_chart(group: LineGroup, areas: list[Box]) -> bool:
    """Whether a table lies over a chart, or a line is a short text at a chart's height."""
    box = bounding_box(group.lines)
    if group.is_table:
        return any(box.overlap_x(area) > 0 and overlap_y(box, area) > 0 for area in areas)
    [line] = group.lines
    is_short = all(word_count(phrase) <= MAX_LABEL_WORDS for phrase in line.phrases)
    return is_short and any(overlap_y(box, area) > -line.size * MAX_LABEL_DISTANCE_EMS for area in areas)


def overlap_y(first: Box, second: Box) -> float:
    return min(first.bottom, second.bottom) - max(first.top, second.top)
