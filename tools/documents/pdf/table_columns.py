"""Finding the columns of a table from the way its cells line up, and putting each phrase in its column."""

from dataclasses import dataclass
from itertools import pairwise

from .figures import CLOSING_SIGNS, is_figure
from .geometry import Box, bounding_box
from .lines import TextLine, merge_phrases
from .phrases import MIN_SPACE_EMS, Phrase, make_phrase

MAX_GRAZE = 2.5  # text in a substituted font may run a little into the next cell
MAX_SPACE_RATIO = 1.5
MAX_GAP_IN_CELL_EMS = 2
MAX_DASH_OFFSET_EMS = 2.5
MAX_SPACE_EMS = 0.36  # unless a line is justified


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
        if not is_subheading(line, columns):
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


def is_subheading(line: TextLine, columns: list[Box]) -> bool:
    """Whether a line is only words that stand between the first two columns, as a centred "ASSETS" does."""
    if len(line.phrases) > 1 or len(columns) < 2 or not is_words(line.phrases[0]):
        return False
    first, second, *_ = sorted(columns, key=lambda column: column.left)
    return first.right - MAX_GRAZE < line.left and line.right < second.left


def add_to_columns(phrase: Phrase, line: TextLine, columns: list[Box]) -> None:
    under = columns_under(phrase, columns)
    if not under:
        columns.append(bounding_box([phrase]))
    elif len(under) == 1:
        column = columns[under[0]]
        is_shared = any(other is not phrase and columns_under(other, [column]) for other in line.phrases)
        if not is_shared:
            column.left, column.right = min(column.left, phrase.left), max(column.right, phrase.right)


def columns_under(box: Box, columns: list[Box]) -> list[int]:
    """The columns that a box lies over, without one that it only grazes."""
    overlaps = {index: box.overlap_x(column) for index, column in enumerate(columns)}
    return [
        index
        for index, overlap in overlaps.items()
        if overlap > min(MAX_GRAZE, box.width / 2, columns[index].width / 2)
    ]


def merge_split_columns(columns: list[Box], body: list[TextLine], headings: list[Phrase]) -> list[Box]:
    """Merge neighbours that are one column with two alignments, such as figures and centred dashes."""
    merged = columns[:1]
    for column in columns[1:]:
        previous = merged[-1]
        left_cells, right_cells = cells_in(previous, body), cells_in(column, body)
        has_own_heading = has_heading(column, previous, headings)
        if any(
            right_cells.get(line, cell) is not cell for line, cell in left_cells.items()
        ):  # a line fills both
            is_one_column = False
        elif len(merged) == 1:  # labels that are indented or centred
            is_one_column = not has_own_heading and all(is_words(cell) for cell in right_cells.values())
        elif has_own_heading and has_heading(previous, column, headings):
            is_one_column = False
        else:
            is_near = column.left - previous.right < body[0].size * MAX_DASH_OFFSET_EMS
            share_heading = any(columns_under(heading, [previous, column]) for heading in headings)
            is_one_column = is_near and (share_heading or are_dashes(left_cells) or are_dashes(right_cells))
        if is_one_column:
            merged[-1] = bounding_box([previous, column])
        else:
            merged.append(column)
    return merged


def is_words(phrase: Phrase) -> bool:
    """Whether this is text, and neither a figure nor a mark such as "X" or "Yes"."""
    return len(phrase.text) > len("Yes") and not is_figure(phrase.text)


def are_dashes(cells: dict[TextLine, Phrase]) -> bool:
    return all(not cell.text.strip("-–—−") for cell in cells.values())


def cells_in(column: Box, body: list[TextLine]) -> dict[TextLine, Phrase]:
    return {line: phrase for line in body for phrase in line.phrases if columns_under(phrase, [column])}


def has_heading(column: Box, neighbour: Box, headings: list[Phrase]) -> bool:
    """Whether a heading stands over this column, or close to it, and not over its neighbour."""
    for heading in headings:
        overlap, other_overlap = heading.overlap_x(column), heading.overlap_x(neighbour)
        if other_overlap <= 0 and overlap > max(other_overlap, -heading.size):
            return True
    return False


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
            index
            for index in neighbours
            if not any(columns_under(other, [columns[index]]) for other in headings)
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
    if len(phrase.words) < 2 or phrase.words[0].font.is_turned or len(columns_under(phrase, columns)) < 2:
        return [phrase]
    max_space = widest_space(phrase)
    groups = [phrase.words[:1]]
    for previous, word in pairwise(phrase.words):
        gap = word.left - previous.right
        is_in_one_column = any(
            column.left < previous.center_x and word.center_x < column.right for column in columns
        )
        goes_on = word.text.islower() and phrase.text[0].isupper() and gap < max_space * MAX_SPACE_RATIO
        is_sign = previous.text == "$" or word.text in CLOSING_SIGNS
        if gap > max_space and not (is_in_one_column or goes_on or is_sign):
            groups.append([])
        groups[-1].append(word)
    return [make_phrase(group) for group in groups]


def widest_space(phrase: Phrase) -> float:
    """The widest gap in a phrase that could be a space."""
    letter_widths = [word.width / len(word.text) for word in phrase.words]
    is_monospaced = max(letter_widths) - min(letter_widths) < 0.01
    if is_monospaced and phrase.text[0].isalpha():
        return letter_widths[0] * MAX_SPACE_RATIO
    gaps = [word.left - previous.right for previous, word in pairwise(phrase.words)]
    spaces = [gap for gap in gaps if gap > phrase.size * MIN_SPACE_EMS]
    return min([phrase.size * MAX_SPACE_EMS, *(space * MAX_SPACE_RATIO for space in spaces)])


def could_share_cell(first: Phrase, second: Phrase, is_label: bool) -> bool:
    """Whether two phrases in one column can be one text, as "8.5" and "years" can and two figures cannot."""
    is_close = second.left - first.right < first.size * MAX_GAP_IN_CELL_EMS
    if is_figure(second.text):
        return is_label and is_close
    return is_label or not is_figure(first.text) or (is_close and second.text[0].islower())


def place_in_columns(line: TextLine, columns: list[Box]) -> CellLine:
    if is_subheading(line, columns):
        return CellLine(line, {0: line.phrases[0]})
    cells: dict[int, Phrase] = {}
    for phrase in [piece for whole in line.phrases for piece in split_phrase(whole, columns)]:
        under = columns_under(phrase, columns)
        if not under or (len(under) > 1 and (under[0] > 0 or is_figure(phrase.text))):
            raise UnclearLayout
        index = under[0]
        if index not in cells:
            cells[index] = phrase
        elif could_share_cell(cells[index], phrase, is_label=index == 0):
            cells[index] = merge_phrases([cells[index], phrase])
        else:
            raise UnclearLayout
    return CellLine(line, cells)
