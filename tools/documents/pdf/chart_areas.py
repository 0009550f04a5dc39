"""Finding a page's charts: by their curves, bars, tiles or axes, or by a picture under their labels."""

from collections import defaultdict
from itertools import pairwise
from statistics import median

from .drawings import Drawings
from .figures import is_amount
from .geometry import Box, bounding_box
from .lines import word_count
from .phrases import Phrase

MAX_GAP_IN_BARS = 3  # between two horizontal bars, in multiples of their height
MIN_BAR_HEIGHTS = 3  # the shaded cells of a table's row have one height, or two if some are merged
MIN_TILE_HEIGHT_EMS = 3
MAX_TILE_TEXT_SHARE = 0.4  # of its height
MAX_TILE_PAGE_SHARE = 0.8  # of the page's width or height. A larger shape is a band of the page's design.
MIN_AXIS_LABELS = 4
MAX_AXIS_GAP_EMS = 3  # between an axis's labels and the lines that belong to it
MAX_TICK_GAP_EMS = 0.7
MAX_TICK_LENGTH = 8
MAX_PICTURE_SHARE = 0.7  # of the page's area. A larger picture is a background or a scan.
MIN_SENTENCE_WORDS = 9


def find_chart_areas(phrases: list[Phrase], drawings: Drawings, page: Box) -> list[Box]:
    shades = drawings.shades
    bars = find_bar_groups(shades) + find_horizontal_bars(shades) + find_uneven_tiles(drawings, phrases, page)
    return drawings.curves + bars + find_plots_with_axes(phrases, drawings, page)


def find_labelled_pictures(phrases: list[Phrase], drawings: Drawings, page: Box) -> list[Box]:
    """The pictures that have only short texts on them. They may be charts, maps or heat maps."""
    pictures = []
    for picture in drawings.pictures:
        labels = [phrase for phrase in phrases if picture.holds_center_of(phrase)]
        is_background = picture.width * picture.height > page.width * page.height * MAX_PICTURE_SHARE
        if labels and not is_background and all(word_count(label) < MIN_SENTENCE_WORDS for label in labels):
            pictures.append(picture)
    return pictures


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


def find_uneven_tiles(drawings: Drawings, phrases: list[Phrase], page: Box) -> list[Box]:
    """Tall shapes with little text that form no grid, as in a waterfall, a funnel or a tree map.

    The cells of a table or a heat map do form one: two cells share all of a row or a column, or none of it.
    """
    if not phrases:
        return []
    min_height = median(phrase.size for phrase in phrases) * MIN_TILE_HEIGHT_EMS
    tall = [shade for shade in drawings.shades if shade.height > min_height]
    tiles = {shade for shade in tall if is_tile(shade, phrases, page) and not is_patch(shade, drawings)}
    areas = []
    for tile in tiles:
        alike = [shade for shade in drawings.shades if shade in tiles or abs(shade.width - tile.width) < 1]
        if neighbours := [shade for shade in alike if is_out_of_step(tile, shade)]:
            areas.append(bounding_box([tile, *neighbours]))
    return areas


def is_tile(shade: Box, phrases: list[Phrase], page: Box) -> bool:
    if shade.width > page.width * MAX_TILE_PAGE_SHARE or shade.height > page.height * MAX_TILE_PAGE_SHARE:
        return False
    lines = {round(phrase.baseline): phrase.size for phrase in phrases if shade.holds_center_of(phrase)}
    return sum(lines.values()) < shade.height * MAX_TILE_TEXT_SHARE


def is_patch(shade: Box, drawings: Drawings) -> bool:
    """Whether a shade adjoins another of its colour. A table's background may be pieced together so."""
    for other in drawings.shades:
        shorter, longer = sorted([shade.overlap_x(other), shade.overlap_y(other)])
        if abs(shorter) < 1 < longer and drawings.shade_colors[other] == drawings.shade_colors[shade]:
            return True
    return False


def is_out_of_step(tile: Box, other: Box) -> bool:
    """Whether two shapes are neighbours, in a row or in a column, and yet their edges do not line up."""
    overlap_x, overlap_y = tile.overlap_x(other), tile.overlap_y(other)
    is_next_step = overlap_y > -1 and overlap_x < -1  # a waterfall's bar begins where the last one ends
    if (overlap_y > 1 or is_next_step) and -tile.width < overlap_x < 1:
        return abs(tile.top - other.top) > 1 or abs(tile.bottom - other.bottom) > 1
    if overlap_x > 1 and -tile.height / 2 < overlap_y < 1:
        return abs(tile.left - other.left) > 2 or abs(tile.right - other.right) > 2
    return False


def find_plots_with_axes(phrases: list[Phrase], drawings: Drawings, page: Box) -> list[Box]:
    """The area beside each vertical axis of values, and above each horizontal one."""
    numbers = [phrase for phrase in phrases if axis_value(phrase) is not None]
    areas = []
    vertical_axes = find_vertical_axes(numbers)
    on_axes = {label for axis in vertical_axes for label in axis}
    others = [phrase for phrase in phrases if phrase not in on_axes]
    for axis in vertical_axes:
        # In a table, each figure of such a column would have other cells in its row.
        alone = [label for label in axis if all(abs(label.baseline - other.baseline) > 1 for other in others)]
        if len(alone) >= max(2, len(axis) / 3):
            areas.append(area_beside(axis, drawings.horizontal_rules, page))
    for axis in find_horizontal_axes(numbers):
        areas += area_above(axis, drawings.vertical_rules)
    return areas


def is_axis_tick(rule: Box, vertical_rules: list[Box]) -> bool:
    """Whether a short horizontal rule is joined to an axis. It strikes out no label that it crosses."""
    if rule.width > MAX_TICK_LENGTH:
        return False
    return any(rule.overlap_x(axis) >= 0 and rule.overlap_y(axis) >= 0 for axis in vertical_rules)


def axis_value(phrase: Phrase) -> float | None:
    """The number in a label such as "−2.5", "40%" or "$10k", without its separators. A year has none."""
    text = phrase.text.rstrip("kKmMbBn")
    digits = "".join(character for character in text if character.isdecimal())
    if not digits or not is_amount(text):
        return None
    _, point, decimals = text.rstrip("%)").rpartition(".")
    value = float(digits) / 10 ** len(decimals) if point and len(decimals) < 3 else float(digits)
    return -value if any(sign in text for sign in "-−–(") else value


def find_vertical_axes(numbers: list[Phrase]) -> list[list[Phrase]]:
    """Labels that stand above one another, aligned at the right or the left."""
    columns = defaultdict(list)
    for label in sorted(numbers, key=lambda label: -label.baseline):
        columns["right", round(label.right / 2)].append(label)
        columns["left", round(label.left / 2)].append(label)
    return [
        run for labels in columns.values() for run in even_runs(labels, [-each.baseline for each in labels])
    ]


def find_horizontal_axes(numbers: list[Phrase]) -> list[list[Phrase]]:
    rows = defaultdict(list)
    for label in sorted(numbers, key=lambda label: label.left):
        rows[round(label.baseline)].append(label)
    return [run for labels in rows.values() for run in even_runs(labels, [each.center_x for each in labels])]


def even_runs(labels: list[Phrase], places: list[float]) -> list[list[Phrase]]:
    """The runs in which each label is greater by the same amount, and further on by the same distance."""
    values = [axis_value(label) or 0 for label in labels]
    runs: list[list[Phrase]] = []
    last_rise = last_distance = 0.0
    for index, (label, following) in enumerate(pairwise(labels)):
        rise, distance = round(values[index + 1] - values[index], 6), places[index + 1] - places[index]
        if rise > 0 and rise == last_rise and abs(distance - last_distance) < 1.5:
            runs[-1].append(following)
        else:
            runs.append([label, following])
        last_rise, last_distance = rise, distance
    return [run for run in runs if len(run) >= MIN_AXIS_LABELS]


def area_beside(axis: list[Phrase], horizontal_rules: list[Box], page: Box) -> Box:
    """The plot is as wide as its base line or its grid. If it has neither, it may reach across the page."""
    box = bounding_box(axis)
    reach = axis[0].size * MAX_AXIS_GAP_EMS
    rules = [
        rule
        for rule in horizontal_rules
        if rule.overlap_y(box) > -reach and rule.overlap_x(box) > -reach and rule.width > reach
    ]
    return bounding_box([box, *rules]) if rules else Box(page.left, box.top, page.right, box.bottom)


def area_above(axis: list[Phrase], vertical_rules: list[Box]) -> list[Box]:
    """The plot, if a tick or a line of its grid ends above each label. The headings of a table have none."""
    box = bounding_box(axis)
    rules = [rule for rule in vertical_rules if -1 < box.top - rule.bottom < axis[0].size * MAX_TICK_GAP_EMS]
    if all(any(label.left < rule.center_x < label.right for rule in rules) for label in axis):
        return [bounding_box([box, *rules])]
    return []
