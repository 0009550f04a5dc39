"""Tables in which rules enclose every cell. The rules say where each cell is, however its text wraps."""

from bisect import bisect
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise, product

from ..table import DocumentTable, build_table, is_label, merged_cell_text
from .aligned_tables import arranged_text
from .drawings import Drawings
from .figures import YEAR_PATTERN, is_amount, is_figure
from .geometry import Box, bounding_box
from .heading_groups import (
    DATE_OPENING_PATTERN,
    UpperHeading,
    could_span_more,
    find_groups,
    has_unheaded_figures,
    period_columns,
)
from .hyphens import join_lines
from .lines import TextLine, find_lines, group_by_baseline
from .phrases import Phrase
from .regions import PlacedBlock, PlacedTable
from .right_to_left import in_reading_direction
from .table_columns import UnclearLayout
from .table_headings import join_heading_parts

TOLERANCE = 3.5  # rules that are closer than this meet, or are the two strokes of a double rule
MAX_GRID_PLACES = 10_000
MAX_CELL_LINES = 25  # more is a column of a framed page
MAX_HEADING_ROWS = 4

Place = tuple[int, int]  # a row and a column


@dataclass
class RuleGrid:
    """Rules that touch one another."""

    horizontal: list[Box]
    vertical: list[Box]


@dataclass
class RuledCell:
    row: int  # the first row and column that it covers
    column: int
    lines: list[TextLine]

    @property
    def text(self) -> str:
        return join_lines(line.text for line in self.lines)


def take_ruled_tables(
    phrases: list[Phrase], drawings: Drawings, chart_areas: list[Box]
) -> tuple[list[PlacedBlock], list[Phrase]]:
    """The page's fully ruled tables, and the phrases that are in none of them."""
    tables = []
    for grid in find_grids(drawings):
        box = bounding_box(grid.horizontal + grid.vertical)
        inside = [phrase for phrase in phrases if box.holds_center_of(phrase)]
        table = read_grid(grid, box, inside) if inside and not is_chart_grid(box, chart_areas) else None
        if table:
            tables.append(table)
            phrases = [phrase for phrase in phrases if not box.holds_center_of(phrase)]
    return tables, phrases


def is_chart_grid(box: Box, chart_areas: list[Box]) -> bool:
    """Whether a chart runs across most of a grid. A logo or a signature in one cell does not."""
    return any(box.holds_center_of(area) and area.width > box.width / 2 for area in chart_areas)


def find_grids(drawings: Drawings) -> list[RuleGrid]:
    grids: list[RuleGrid] = []
    for vertical in drawings.vertical_rules:
        touching = {rule for rule in drawings.horizontal_rules if touches(rule, vertical)}
        merged = RuleGrid([], [vertical])
        for grid in [grid for grid in grids if touching.intersection(grid.horizontal)]:
            grids.remove(grid)
            merged.vertical += grid.vertical
            touching.update(grid.horizontal)
        merged.horizontal = list(touching)
        if touching:
            grids.append(merged)
    return sorted(grids, key=lambda grid: bounding_box(grid.vertical).height)  # a table before its frame


def touches(horizontal: Box, vertical: Box) -> bool:
    return (
        vertical.top - TOLERANCE < horizontal.top < vertical.bottom + TOLERANCE
        and horizontal.left - TOLERANCE < vertical.left < horizontal.right + TOLERANCE
    )


def read_grid(grid: RuleGrid, box: Box, phrases: list[Phrase]) -> PlacedBlock | None:
    """The grid as a table, or None if its rules do not part all the rows and columns."""
    xs = distinct([box.left, box.right, *(rule.center_x for rule in grid.vertical)])
    ys = distinct([box.top, box.bottom, *(rule.center_y for rule in grid.horizontal)])
    if len(xs) < 3 or len(ys) < 3 or len(xs) * len(ys) > MAX_GRID_PLACES:
        return None
    owners = find_cell_owners(grid, xs, ys)
    if not are_rectangles(owners):
        return None
    contents: dict[Place, list[Phrase]] = defaultdict(list)
    for phrase in phrases:
        place = (bisect(ys[1:-1], phrase.center_y), bisect(xs[1:-1], phrase.center_x))
        contents[owners[place]].append(phrase)
    cells = {place: RuledCell(*place, find_lines(contents[place])) for place in set(owners.values())}
    filled = [cell for cell in cells.values() if cell.lines]
    row_indexes = sorted({cell.row for cell in filled})
    column_indexes = sorted({cell.column for cell in filled})
    if len(row_indexes) < 2 or len(column_indexes) < 2 or not is_fully_ruled(filled):
        return None
    rows = [[cells[owners[row, column]] for column in column_indexes] for row in row_indexes]
    try:
        table = make_table(rows, phrases[0].words[0].is_mirrored)
    except UnclearLayout:
        return arranged_text(find_lines(phrases))
    columns = [Box(xs[index], box.top, xs[index + 1], box.bottom) for index in column_indexes]
    lines = group_by_baseline(phrases)
    return PlacedTable(box.left, box.top, box.right, box.bottom, table, columns, lines, is_ruled=True)


def distinct(positions: list[float]) -> list[float]:
    kept: list[float] = []
    for position in sorted(positions):
        if not kept or position - kept[-1] > TOLERANCE:
            kept.append(position)
    return kept


def find_cell_owners(grid: RuleGrid, xs: list[float], ys: list[float]) -> dict[Place, Place]:
    """For each place of the grid, the first place of its cell. Where a rule is missing, cells are merged."""
    verticals = [[rule for rule in grid.vertical if abs(rule.center_x - x) <= TOLERANCE] for x in xs]
    horizontals = [[rule for rule in grid.horizontal if abs(rule.center_y - y) <= TOLERANCE] for y in ys]
    owners: dict[Place, Place] = {}
    for row, column in product(range(len(ys) - 1), range(len(xs) - 1)):
        x, y = (xs[column] + xs[column + 1]) / 2, (ys[row] + ys[row + 1]) / 2
        if column and not any(rule.top < y < rule.bottom for rule in verticals[column]):
            owners[row, column] = owners[row, column - 1]
        elif row and not any(rule.left < x < rule.right for rule in horizontals[row]):
            owners[row, column] = owners[row - 1, column]
        else:
            owners[row, column] = (row, column)
    return owners


def are_rectangles(owners: dict[Place, Place]) -> bool:
    """Whether every cell is a rectangle. The space around the boxes of a diagram is not."""
    places: dict[Place, list[Place]] = defaultdict(list)
    for place, owner in owners.items():
        places[owner].append(place)
    for cell_places in places.values():
        rows, columns = zip(*cell_places, strict=True)
        if len(set(rows)) * len(set(columns)) != len(cell_places):
            return False
    return True


def is_fully_ruled(cells: list[RuledCell]) -> bool:
    """Whether no cell holds what looks like several columns or several rows."""
    rows: dict[int, list[RuledCell]] = defaultdict(list)
    for cell in cells:
        rows[cell.row].append(cell)
        split_lines = [line for line in cell.lines if len(line.phrases) > 1]
        amounts = [phrase for line in cell.lines for phrase in line.phrases if is_amount(phrase.text)]
        if len(cell.lines) > MAX_CELL_LINES or len(amounts) > 1 or len(split_lines) > 2:
            return False
    if len(rows) > MAX_HEADING_ROWS:
        return True
    return not any(holds_several_rows(rows[index]) for index in sorted(rows)[1:])


def holds_several_rows(cells: list[RuledCell]) -> bool:
    """Whether every cell has the same lines, none of which goes on from the one above."""
    if len(cells) < 2 or len({len(cell.lines) for cell in cells}) > 1 or len(cells[0].lines) < 2:
        return False
    return not all(line.text[0].islower() for line in cells[0].lines[1:])


def make_table(rows: list[list[RuledCell]], is_mirrored: bool) -> DocumentTable:
    caption = ""
    if len(rows) > 2 and rows[0][0] is rows[0][-1]:  # a title across the whole table
        caption, rows = rows[0][0].text, rows[1:]
    heading_count = count_heading_rows(rows)
    grid = []
    for index in range(heading_count, len(rows)):
        above = rows[index - 1] if index > heading_count else []
        grid.append(row_texts(rows[index], above))
    if heading_count:
        headings = join_heading_rows(rows[:heading_count])
        if has_unheaded_figures(headings, grid):
            raise UnclearLayout
        grid.insert(0, headings)
    grid = in_reading_direction(grid, is_mirrored)
    return build_table(grid, caption=caption, heading_rows=min(heading_count, 1), separator="|")


def count_heading_rows(rows: list[list[RuledCell]]) -> int:
    """The first row if it looks like headings, and the row under each heading that spans columns."""
    if not has_headings(rows) or is_label_and_value(rows):
        return 0
    count = 1
    while count < min(len(rows) - 1, MAX_HEADING_ROWS):
        has_span = any(cell is following and cell.lines for cell, following in pairwise(rows[count - 1][1:]))
        if any(is_amount(cell.text) for cell in rows[count]):
            break
        if not has_span and not completes_headings(rows[count - 1], rows[count], rows[-1]):
            break
        count += 1
    return count


def completes_headings(above: list[RuledCell], row: list[RuledCell], last_row: list[RuledCell]) -> bool:
    """Whether a row has headings under the blank cells of the headings above it."""
    if all(cell.lines for cell in above[1:]) or not any(cell.lines for cell in row[1:]):
        return False
    is_bold = is_bold_row(row) and not is_bold_row(last_row)
    is_full = all(cell.lines for cell in row[1:])
    return is_bold or (is_full and any(is_figure(cell.text) for cell in last_row[1:]))


def has_headings(rows: list[list[RuledCell]]) -> bool:
    """Whether the first row holds words or periods, such as "2031 £000", or is the only bold one of two."""
    texts = [cell.text for cell in rows[0][1:] if cell.lines]
    if texts and all(is_label(text) or YEAR_PATTERN.search(text) for text in texts):
        return True
    return is_bold_row(rows[0]) and not is_bold_row(rows[1])


def is_bold_row(cells: list[RuledCell]) -> bool:
    return all(line.is_bold for cell in cells for line in cell.lines)


def is_label_and_value(rows: list[list[RuledCell]]) -> bool:
    """Whether the first row is an entry of a form, such as "Name: | Ada"."""
    label, value = rows[0][:2]
    is_label_bold, is_value_bold = (any(line.is_bold for line in cell.lines) for cell in (label, value))
    return label.text.endswith(":") or (is_label_bold and bool(value.lines) and not is_value_bold)


def join_heading_rows(rows: list[list[RuledCell]]) -> list[str]:
    """One whole heading for each column. Go up, because what a heading spans depends on those under it."""
    texts = [""] * len(rows[0])
    for index in reversed(range(len(rows))):
        upper = spread_headings(rows[index], texts)
        for column, cell in enumerate(rows[index]):
            if not index or cell is not rows[index - 1][column]:  # a cell that spans rows is added once
                texts[column] = join_heading_parts([upper[column], texts[column]])
    return texts


def spread_headings(row: list[RuledCell], below: list[str]) -> list[str]:
    """The texts of a row of headings, each repeated in the blank cells beside it that it applies to."""
    texts = [cell.text for cell in row]
    has_merged_cells = any(cell is following and cell.lines for cell, following in pairwise(row))
    if has_merged_cells:  # then a heading that was meant for more columns would have been merged too
        return texts
    headings = [
        UpperHeading(text, range(index, index + 1)) for index, text in enumerate(texts) if index and text
    ]
    groups = find_groups(headings, below)
    if len(headings) == 1 and not groups and DATE_OPENING_PATTERN.search(headings[0].text):
        years = period_columns(headings[0].columns, below)
        groups = [years] if years else []
    for heading, group in zip(headings, groups, strict=False):
        texts[group.start : group.stop] = [heading.text] * len(group)
    spans = [heading.columns for heading in headings]
    if not groups and any(below[span.start] and could_span_more(span.start, spans, below) for span in spans):
        raise UnclearLayout
    return texts


def row_texts(cells: list[RuledCell], cells_above: list[RuledCell]) -> list[str]:
    texts = []
    for index, cell in enumerate(cells):
        if index and cell is cells[index - 1]:
            texts.append("")
        elif cells_above and cell is cells_above[index]:
            texts.append(merged_cell_text(cell.text))
        else:
            texts.append(cell.text)
    return texts
