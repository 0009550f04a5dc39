"""Setting aside the labels of a page's charts, which may line up like cells but are not a table."""

from collections import Counter
from itertools import groupby

from .aligned_tables import LineGroup, count_heading_lines, has_amount
from .drawings import Drawings
from .figures import is_figure
from .geometry import Box, bounding_box
from .lines import TextLine, word_count
from .words import Word

MAX_LABEL_DISTANCE_EMS = 2.5
MAX_LABEL_WORDS = 5
MIN_CHART_FIGURES = 3  # a shape with fewer beside it is more likely a logo


def take_chart_labels(
    groups: list[LineGroup], areas: list[Box], pictures: list[Box], drawings: Drawings
) -> tuple[list[list[TextLine]], list[LineGroup]]:
    """The lines of each chart, and the groups that remain. A table is taken whole or not at all."""
    if not areas and not pictures:
        return [], groups
    pieces = []
    for group in groups:
        pieces += [group] if group.is_table else [LineGroup([line], False) for line in group.lines]
    charts, remaining = [], []
    for is_chart, grouped in groupby(
        pieces,
        key=lambda piece: is_on_chart(piece, areas, drawings) or is_on_picture(piece, pictures, drawings),
    ):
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


def is_on_chart(group: LineGroup, areas: list[Box], drawings: Drawings) -> bool:
    """Whether a table lies over a chart, or a line is a short text at a chart's height."""
    box = bounding_box(group.lines)
    reach = group.lines[0].size * MAX_LABEL_DISTANCE_EMS
    if group.is_table:
        if has_headings(group, drawings):  # otherwise, it may be labels that stand just above or below
            reach = 0
        return any(box.overlap_x(area) > 0 and box.overlap_y(area) > -reach for area in areas)
    [line] = group.lines
    is_short = all(word_count(phrase) <= MAX_LABEL_WORDS for phrase in line.phrases)
    return is_short and any(box.overlap_y(area) > -reach for area in areas)


def is_on_picture(group: LineGroup, pictures: list[Box], drawings: Drawings) -> bool:
    """Whether a picture is under most of a text. A table with headings stays one, as a heat map does."""
    box = bounding_box(group.lines)
    is_covered = any(
        box.overlap_x(picture) > box.width / 2 and box.overlap_y(picture) > box.height / 2
        for picture in pictures
    )
    return is_covered and not (group.is_table and has_headings(group, drawings) and is_full(group))


def has_headings(table: LineGroup, drawings: Drawings) -> bool:
    """Whether it has headings over figures. A chart's categories over its legend are not that."""
    return any(has_amount(line) for line in table.lines) and count_heading_lines(table.lines, drawings) > 0


def is_full(table: LineGroup) -> bool:
    """Whether most lines have the same number of cells. The labels on a map do not."""
    counts = Counter(len(line.phrases) for line in table.lines)
    return max(counts.values()) > len(table.lines) / 2
