"""Finding the columns of a table from the way its cells line up, and putting each phrase in its column."""

from dataclasses import dataclass
from itertools import pairwise

from .figures import is_figure
from .geometry import Box, bounding_box
from .lines import TextLine, merge_phrases
from .phrases import Phrase, make_phrase

MIN_CELL_GAP_EMS = 0.36  # an ordinary space is narrower


class UnclearLayout(Exception):
    """The text could be put into rows and columns in more than one way."""


@dataclass(eq=False)
class CellLine:
    """A line of a table's body, with its phrases by the index of their column."""

    line: TextLine
    cells: dict[int, Phrase]


def find_columns(body: list[TextLine], heading_lines: list[TextLine]) -> list[Box]:
    """The box of each column, from left to right."""
    columns: list[Box] = []
    for line in sorted(body, key=lambda line: -len(line.phrases)):  # the fullest rows show the columns best
        for phrase in line.phrases:
            add_to_columns(phrase, line, columns)
    columns.sort(key=lambda column: column.left)
    headings = [
        piece for line in heading_lines for phrase in line.phrases for piece in split_phrase(phrase, columns)
    ]
    columns = merge_split_columns(columns, body, headings)
    if heading_lines:
        columns = add_empty_columns(columns, heading_lines[-1])
    if len(columns) < 2:
        raise UnclearLayout
    return columns


def add_to_columns(phrase: Phrase, line: TextLine, columns: list[Box]) -> None:
    under = columns_under(phrase, columns)
    if not under:
        columns.append(bounding_box([phrase]))
    elif len(under) == 1:
        column = columns[under[0]]
        is_shared = any(other is not phrase and other.overlap_x(column) > 0 for other in line.phrases)
        if not is_shared:
            column.left, column.right = min(column.left, phrase.left), max(column.right, phrase.right)


def columns_under(box: Box, columns: list[Box]) -> list[int]:
    return [
        index for index, column in enumerate(columns) if column.left < box.right and box.left < column.right
    ]


def merge_split_columns(columns: list[Box], body: list[TextLine], headings: list[Phrase]) -> list[Box]:
    """Merge neighbours that are one column with two alignments, such as figures and centred dashes.

    No line has text in both, and they do not each have a heading.
    """
    merged = columns[:1]
    for column in columns[1:]:
        previous = merged[-1]
        left_cells, right_cells = cells_in(previous, body), cells_in(column, body)
        is_label_column = len(merged) == 1
        if left_cells.keys() & right_cells.keys():
            is_one_column = False
        elif is_label_column:
            is_one_column = not headings_over(column, previous, headings) and all(
                len(cell.text) > 3 and not is_figure(cell.text) for cell in right_cells.values()
            )
        else:
            has_own_headings = headings_over(column, previous, headings) and headings_over(
                previous, column, headings
            )
            is_near = column.left - previous.right < body[0].size * 2.5
            has_heading = any(heading.overlap_x(bounding_box([previous, column])) > 0 for heading in headings)
            are_dashes = any(
                all(len(cell.text) <= 2 and not cell.text[-1].isalnum() for cell in cells.values())
                for cells in (left_cells, right_cells)
            )
            is_one_column = is_near and not has_own_headings and (has_heading or are_dashes)
        if is_one_column:
            merged[-1] = bounding_box([previous, column])
        else:
            merged.append(column)
    return merged


def cells_in(column: Box, body: list[TextLine]) -> dict[TextLine, Phrase]:
    return {line: phrase for line in body for phrase in line.phrases if phrase.overlap_x(column) > 0}


def headings_over(column: Box, neighbour: Box, headings: list[Phrase]) -> bool:
    """Whether a heading stands over this column and not over its neighbour."""
    return any(
        heading.overlap_x(column) > -heading.size
        and heading.overlap_x(neighbour) <= 0
        and heading.overlap_x(column) > heading.overlap_x(neighbour)
        for heading in headings
    )


def add_empty_columns(columns: list[Box], heading_line: TextLine) -> list[Box]:
    """Add a column for each heading that has nothing under it, and widen those beside their headings.

    A heading that is aligned to the left need not reach over figures that are aligned to the right.
    """
    headings = [piece for phrase in heading_line.phrases for piece in split_phrase(phrase, columns)]
    columns = list(columns)
    for heading in headings:
        if columns_under(heading, columns):
            continue
        position = sum(column.left < heading.left for column in columns)
        neighbours = [index for index in (position - 1, position) if 0 <= index < len(columns)]
        bare = [
            index for index in neighbours if all(other.overlap_x(columns[index]) <= 0 for other in headings)
        ]
        if position == 1 and len(headings) < len(columns) and 0 in bare:
            bare.remove(0)  # the labels need no heading
        if not bare:
            columns.insert(position, bounding_box([heading]))
        elif len(headings) >= len(columns) - 1:
            columns[bare[0]] = bounding_box([columns[bare[0]], heading])
    return columns


def split_phrase(phrase: Phrase, columns: list[Box]) -> list[Phrase]:
    """Split a phrase that lies over several columns, at each gap that is wider than a space."""
    under = columns_under(phrase, columns)
    if len(under) < 2 or phrase.words[0].font.is_turned:
        return [phrase]
    letter_width = sum(word.width for word in phrase.words) / sum(len(word.text) for word in phrase.words)
    is_monospaced = all(abs(word.width / len(word.text) - letter_width) < 0.01 for word in phrase.words)
    min_gap = letter_width * 1.2 if is_monospaced else phrase.size * MIN_CELL_GAP_EMS
    groups = [phrase.words[:1]]
    for previous, word in pairwise(phrase.words):
        is_in_one_column = any(
            previous.center_x > column.left and word.center_x < column.right for column in columns
        )
        if word.left - previous.right > min_gap and not is_in_one_column:
            groups.append([])
        groups[-1].append(word)
    return [make_phrase(group) for group in groups]


def place_in_columns(line: TextLine, columns: list[Box]) -> CellLine:
    cells: dict[int, Phrase] = {}
    for phrase in [piece for whole in line.phrases for piece in split_phrase(whole, columns)]:
        under = columns_under(phrase, columns)
        if not under or (len(under) > 1 and is_figure(phrase.text)):
            raise UnclearLayout
        index = under[0]
        if index not in cells:
            cells[index] = phrase
        elif (index > 0 and (is_figure(phrase.text) or is_figure(cells[index].text))) or (
            is_figure(phrase.text) and phrase.left - cells[index].right > phrase.size * 2
        ):
            raise UnclearLayout
        else:
            cells[index] = merge_phrases([cells[index], phrase])
    return CellLine(line, cells)
