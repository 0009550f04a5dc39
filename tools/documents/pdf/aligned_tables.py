"""Tables that have few rules or none. They are found by the way their text lines up."""

import re
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from ..document import Paragraph
from ..table import build_table, is_heading_row
from .captions import NUMBERED_CAPTION_PATTERN
from .drawings import Drawings
from .false_tables import is_false_table
from .figures import SCALE_PATTERN, YEAR_PATTERN, is_amount, is_figure
from .geometry import Box, bounding_box
from .heading_groups import has_unheaded_figures
from .lines import TextLine, is_wide_gap, word_count
from .regions import PlacedBlock, PlacedTable
from .right_to_left import in_reading_direction
from .table_columns import UnclearLayout, find_columns, place_in_columns
from .table_headings import read_headings
from .table_rows import has_rule_between, join_rows

LAYOUT_MARK = "[Layout not understood: the lines below are arranged as on the page.]"
LEADING_FIGURE_PATTERN = re.compile(r"[$€£]\d|\d+[.,]\d+\b(?![./])")
MAX_ROW_GAP_EMS = 3.6
MAX_HEADING_GAP_EMS = 1.6
MAX_HEADING_GAP_RATIO = 1.5  # to the gap between rows
MAX_LINES_BETWEEN_ROWS = 8
MAX_HEADING_LINES = 12
MAX_LABEL_INDENT_EMS = 4
MAX_HEADING_WORDS = 12
MIN_TITLE_SIZE_RATIO = 1.15
MAX_LAYOUT_CHARS = 200
MIN_FILLED_SHARE = 0.3  # of the cells of a table without headings; the labels of a chart fill fewer


@dataclass
class LineGroup:
    """Consecutive lines that are all in one table, or all outside any."""

    lines: list[TextLine]
    is_table: bool


def group_lines(lines: list[TextLine], drawings: Drawings) -> list[LineGroup]:
    groups = []
    done = index = 0
    while index < len(lines):
        end = find_table_end(lines, index) if len(lines[index].phrases) > 1 else index
        if not is_table(lines[index:end]):
            index += 1
            continue
        start = index
        while start > done and is_upper_heading(lines[start - 1], lines[start:end], drawings):
            start -= 1
        groups += [LineGroup(lines[done:start], False), LineGroup(lines[start:end], True)]
        done = index = end
    groups.append(LineGroup(lines[done:], False))
    return [group for group in groups if group.lines]


def find_table_end(lines: list[TextLine], start: int) -> int:
    """The index after the last line of the table whose first line with several cells is at `start`."""
    labels_left = min(line.left for line in lines[start : start + MAX_HEADING_LINES])
    rows = [lines[start]]
    end = start + 1
    for index in range(start + 1, len(lines)):
        line, above = lines[index], lines[index - 1]
        # Upper headings stand to the right of the labels, and need not line up with what is under them.
        is_in_headings = all(is_indented(row, labels_left) and not has_amount(row) for row in rows)
        max_gap = (
            MAX_ROW_GAP_EMS * 2 if is_in_headings and is_indented(line, labels_left) else MAX_ROW_GAP_EMS
        )
        if line.top - above.bottom > line.size * max_gap or index - end > MAX_LINES_BETWEEN_ROWS:
            break
        if is_next_title(line, rows):
            break
        if len(line.phrases) > 1:
            if not is_in_headings and begins_new_table(rows, lines[end:index], line):
                break
            rows.append(line)
            end = index + 1
        elif index + 1 < len(lines) and is_wrapped_label(line, lines[index + 1]):
            continue
        elif is_text_across_columns(line, rows) and not (is_in_headings and is_indented(line, labels_left)):
            break
        elif end == index and continues_row(line, above, rows):
            end = index + 1
    return end


def is_next_title(line: TextLine, rows: list[TextLine]) -> bool:
    """Whether a line is in larger type than the figures above it. Headings may be smaller than the body."""
    sizes = [row.size for row in rows if has_amount(row)]
    return len(line.phrases) == 1 and bool(sizes) and line.size > max(sizes) * MIN_TITLE_SIZE_RATIO


def is_wrapped_label(line: TextLine, cells: TextLine) -> bool:
    """Whether a line begins a label of two lines, on whose middle the row's figures are centred."""
    return has_amount(cells) and line.bottom > cells.top + 1 and line.right < cells.left


def is_indented(line: TextLine, left: float) -> bool:
    return line.left > left + line.size * MAX_LABEL_INDENT_EMS


def is_table(lines: list[TextLine]) -> bool:
    """Whether two lines have cells. Gaps as narrow as a space count only if figures stand beside them."""
    row_count = 0
    for line in lines:
        has_wide_gap = any(is_wide_gap(first, second) for first, second in pairwise(line.phrases))
        has_field = len(line.phrases) > 1 and line.phrases[-1].words[0].is_field
        if has_wide_gap or has_field or is_amount(line.phrases[-1].text):
            row_count += 1
    return row_count >= 2


def has_amount(line: TextLine) -> bool:
    """Whether a cell after the first holds a figure."""
    return any(is_amount(phrase.text) for phrase in line.phrases[1:])


def begins_new_table(rows: list[TextLine], between: list[TextLine], line: TextLine) -> bool:
    """Whether a line has new column headings, or does not keep to the columns of the rows above."""
    last = rows[-1]
    is_set_apart = bool(between) or line.top - last.bottom > line.size * 1.2
    amount_rows = [row for row in rows if has_amount(row)]
    if amount_rows and not any(is_amount(phrase.text) for phrase in line.phrases):
        amounts = [phrase for phrase in amount_rows[-1].phrases[1:] if is_amount(phrase.text)]
        over_amounts = [
            phrase for phrase in line.phrases if any(phrase.overlap_x(amount) > 0 for amount in amounts)
        ]
        has_year = any(YEAR_PATTERN.search(phrase.text) for phrase in over_amounts)
        has_label = line.left < last.phrases[0].right
        is_heading = is_set_apart or (has_year and not has_label) or (line.is_bold and not last.is_bold)
        if over_amounts and is_heading and not all(is_placeholder(phrase.text) for phrase in over_amounts):
            return True
        if not over_amounts and not between and is_set_apart:
            return True
    if amount_rows and any(is_over_figures(other, amount_rows[-1]) for other in between):
        return True
    if not is_set_apart or (has_amount(line) and not amount_rows and len(rows) <= MAX_HEADING_LINES):
        return False
    known = [phrase for row in rows for phrase in row.phrases[1:]]
    strangers = [
        phrase for phrase in line.phrases[1:] if all(phrase.overlap_x(other) <= 0 for other in known)
    ]
    # Such as the headings of an invoice's items, under its address and its date.
    has_more_cells = len(line.phrases) > max(len(row.phrases) for row in rows)
    is_after_space = line.top - [last, *between][-1].bottom > line.size * 1.2
    if strangers and has_more_cells and is_after_space and not has_amount(line):
        return True
    second_column = min(row.phrases[1].left for row in rows)
    if not has_amount(line) and line.phrases[0].left < second_column < line.phrases[0].right:
        return True
    is_new_heading = line.is_bold and not last.is_bold and not has_amount(line)
    return len(strangers) == len(line.phrases) - 1 or is_new_heading


def is_placeholder(text: str) -> bool:
    """Whether this stands in a column of figures for a missing one, as "n/a" or "NM" does."""
    return len(text) <= 3 and not text[0].isdigit() and not text[-1].isdigit()


def is_over_figures(line: TextLine, row: TextLine) -> bool:
    """Whether a line of one phrase is a heading that stands in the columns of a row's figures."""
    if is_amount(line.text) or is_placeholder(line.text) or line.left < row.phrases[0].right:
        return False
    amounts = bounding_box(phrase for phrase in row.phrases[1:] if is_amount(phrase.text))
    return line.overlap_x(amounts) > 0


def is_text_across_columns(line: TextLine, rows: list[TextLine]) -> bool:
    """Whether a line of one phrase begins in the first column and runs on through the second."""
    seconds = [row.phrases[1] for row in rows if row.phrases[0].left < line.left + line.size * 4]
    if not seconds:  # so far there are only headings, and this line begins to the left of them
        seconds = [row.phrases[0] for row in rows]
    second = min(seconds, key=lambda phrase: phrase.left)
    if line.left > second.left - line.size:
        return False
    is_subheading = line.is_bold or line.text.endswith(":")
    if is_subheading and line.right < rows[-1].phrases[-1].left and len(rows[-1].phrases) > 2:
        return False
    return line.right > second.center_x and word_count(line.phrases[0]) > 2


def continues_row(line: TextLine, above: TextLine, rows: list[TextLine]) -> bool:
    """Whether a line of one phrase, straight after a row, is a lone figure or the rest of a cell."""
    is_first_column = line.left < min(row.phrases[0].right for row in rows)
    gap = line.top - above.bottom
    if is_amount(line.text):
        return not is_first_column and gap < line.size * MAX_HEADING_GAP_EMS
    if gap > line.size * 0.5 or line.size < above.size * 0.95:
        return False
    return not is_first_column or line.text[0].islower() or gap < -1


def is_upper_heading(line: TextLine, table: list[TextLine], drawings: Drawings) -> bool:
    """Whether the line above a table is part of its column headings, and not a title or a sentence."""
    box = bounding_box(table)
    max_gap = line.size * MAX_HEADING_GAP_EMS
    if any(has_amount(row) for row in table):  # if its rows are loosely spaced, so are its headings
        row_gap = median(below.top - above.bottom for above, below in pairwise(table))
        max_gap = max(max_gap, row_gap * MAX_HEADING_GAP_RATIO)
    if table[0].top - line.bottom > max_gap or line.size > table[0].size * 1.3:
        return False
    if is_wrapped_label(line, table[0]):
        return True
    if has_amount(table[0]) and line.left < table[0].phrases[0].right:
        return False
    if is_in_title_bar(line, table, drawings) or NUMBERED_CAPTION_PATTERN.match(line.text):
        return False
    if line.bottom > table[0].top + 1:  # a cell that wraps, beside cells that are centred on it
        return True
    rows = [row for row in table if len(row.phrases) > 1]
    fullest = max(rows, key=lambda row: (has_amount(row), len(row.phrases)))
    labels_right = median(row.phrases[0].right for row in rows if row.left < fullest.phrases[0].right)
    if line.left < labels_right or line.right < fullest.phrases[1].left - line.size * 2:
        return False
    is_centered_on_table = abs(line.center_x - box.center_x) < line.size * 1.5
    for rule in drawings.horizontal_rules:
        if (
            line.baseline < rule.center_y < table[0].center_y
            and rule.left > labels_right
            and rule.overlap_x(line) > 0
        ):
            return True
    is_stacked = any(
        abs(line.center_x - phrase.center_x) < 2 and line.width < phrase.width * 2
        for phrase in table[0].phrases
    )
    return is_stacked or not is_centered_on_table


def is_in_title_bar(line: TextLine, table: list[TextLine], drawings: Drawings) -> bool:
    """Whether a line has a shaded bar to itself that is as wide as the table."""
    box = bounding_box(table)
    bars = [shade for shade in drawings.shades if shade.holds_center_of(line)]
    return any(bar.overlap_x(box) > box.width - 1 and bar.bottom < table[0].center_y for bar in bars)


def read_aligned_table(lines: list[TextLine], drawings: Drawings) -> PlacedBlock:
    """The lines as a table or, if their columns or rows are in doubt, as they are arranged on the page."""
    try:
        heading_count = count_heading_lines(lines, drawings)
        heading_lines, body = lines[:heading_count], lines[heading_count:]
        columns, rows = read_body(body, heading_lines, drawings)
        headings = read_headings(heading_lines, body, columns, drawings)
    except UnclearLayout:
        return arranged_text(lines)
    if not any(cell for row in rows for cell in row[1:]):  # headings with nothing under them
        return arranged_text(lines)
    if is_false_table(lines, columns, rows, drawings) or has_unheaded_figures(headings.texts, rows):
        return arranged_text(lines)
    is_mirrored = lines[0].phrases[0].words[0].is_mirrored
    headings.texts, *rows = in_reading_direction([headings.texts, *rows], is_mirrored)
    if any(headings.texts):
        table = build_table([headings.texts, *rows], caption=headings.scale, heading_rows=1, separator="|")
    else:
        filled_count = sum(bool(cell) for row in rows for cell in row)
        full_rows = [row for row in rows if sum(bool(cell) for cell in row) > 1]
        if len(full_rows) < 2 or filled_count < len(rows) * len(columns) * MIN_FILLED_SHARE:
            return arranged_text(lines)
        table = build_table(rows, caption=headings.scale, heading_rows=0, separator="|")
    box = bounding_box(lines)
    return PlacedTable(box.left, box.top, box.right, box.bottom, table, columns, lines, is_ruled=False)


def read_body(
    body: list[TextLine], heading_lines: list[TextLine], drawings: Drawings
) -> tuple[list[Box], list[list[str]]]:
    """The box of each column, and the cells of each row."""
    columns = find_columns(body, heading_lines)
    return columns, join_rows([place_in_columns(line, columns) for line in body], columns, drawings)


def count_heading_lines(lines: list[TextLine], drawings: Drawings) -> int:
    """How many of a table's lines are column headings."""
    left = min(line.left for line in lines)
    rows = [line for line in lines if len(line.phrases) > 1]
    label_limit = min(
        row.phrases[1].left for row in rows if row.left < left + row.size * 8 or row is rows[-1]
    )
    count = 0
    has_corner = False  # whether a heading line has had text in the first column
    for index, line in enumerate(lines[:-1]):
        if has_data(line) or (index and is_amount(line.phrases[-1].text)) or index > MAX_HEADING_LINES:
            break
        first = line.phrases[0]
        has_label = first.right <= label_limit and first.left < (left + label_limit) / 2
        if len(line.phrases) == 1 and (has_label or (count and first.right < label_limit - line.size)):
            continue  # a subheading, unless more headings follow
        if (
            has_label
            and has_corner
            and not continues_headings(line, lines[index - 1], lines[index + 1 :], drawings)
        ):
            break
        if (
            has_label
            and count
            and not has_corner
            and is_first_text_row(line, lines[index - 1], lines[index + 1 :], drawings)
        ):
            break
        if (
            not has_label
            and has_corner
            and is_wrapped_body(lines[index - 1], line, lines[index + 1 :], drawings)
        ):
            break
        has_corner = has_corner or has_label
        count = index + 1
    return 0 if count and is_entry(lines[:count], lines[count:], drawings) else count


def has_data(line: TextLine) -> bool:
    """Whether a cell after the first holds a figure, alone or as in "5.9% and 6.0%"."""
    is_labelled = not line.is_bold and len(line.phrases) > 1
    begin_with_figures = all(LEADING_FIGURE_PATTERN.match(phrase.text) for phrase in line.phrases[1:])
    return has_amount(line) or (is_labelled and begin_with_figures and line.text[0].isalpha())


def continues_headings(line: TextLine, above: TextLine, below: list[TextLine], drawings: Drawings) -> bool:
    """Whether a second line with text in the first column is still part of the headings."""
    if SCALE_PATTERN.search(line.phrases[0].text):
        return True
    if has_rule_between(above, line, drawings):
        return False
    is_bolder = above.is_bold and line.is_bold and not all(other.is_bold for other in below)
    is_ruled_off = has_rule_between(line, below[0], drawings) and has_amount(below[0])
    return is_bolder or is_ruled_off


def is_first_text_row(line: TextLine, above: TextLine, below: list[TextLine], drawings: Drawings) -> bool:
    """Whether a labelled line, under headings that leave the corner blank, is a row that holds words."""
    label, *cells = line.phrases
    if line.is_bold or SCALE_PATTERN.search(line.text):
        return False
    if len(above.phrases) == len(cells) > 1:  # each column already has a heading
        is_ruled_off = has_rule_between(above, line, drawings)
        is_in_style_of_headings = above.is_bold == cells[0].is_bold and not is_ruled_off
        if not is_in_style_of_headings:
            return True
    cells_below = [phrase for other in below[:3] for phrase in other.phrases[1:]]
    amount_count = sum(is_amount(phrase.text) for phrase in cells_below)
    if label.is_bold and not cells[0].is_bold:
        return amount_count <= len(cells_below) / 2
    return amount_count == 0


def is_wrapped_body(above: TextLine, line: TextLine, below: list[TextLine], drawings: Drawings) -> bool:
    """Whether an unlabelled line under the headings begins a row whose other cells stand lower."""
    if SCALE_PATTERN.search(line.text) or all(is_figure(phrase.text) for phrase in line.phrases):
        return False
    if above.is_bold and not line.is_bold:
        return len(line.phrases) == 1 or not any(has_amount(other) for other in below[:2])
    is_nearer_below = below[0].baseline - line.baseline < line.baseline - above.baseline - 1
    return is_nearer_below or (has_rule_between(above, line, drawings) and len(line.phrases) == 1)


def is_entry(headings: list[TextLine], body: list[TextLine], drawings: Drawings) -> bool:
    """Whether what stands above the other rows is a label and its value, such as "Name: | Ada"."""
    first = headings[0]
    texts = [phrase.text for phrase in first.phrases]
    if not first.is_bold and any(word_count(phrase) > MAX_HEADING_WORDS for phrase in first.phrases):
        return True
    if len(headings) > 1 or len(texts) < 2:
        return False
    if (
        any(word.is_field for phrase in first.phrases for word in phrase.words)
        or "☐" in first.text
        or "☒" in first.text
    ):
        return True
    if first.is_bold and not body[0].is_bold:
        return False
    if any(YEAR_PATTERN.search(text) for text in texts[1:]) and any(has_amount(line) for line in body):
        return len(texts) == 2 and texts[0].endswith(":")
    is_plain_pair = len(texts) == 2 and not has_rule_between(first, body[0], drawings)
    figure_count = sum(has_amount(line) for line in body)
    if is_plain_pair and not first.is_bold and figure_count <= len(body) / 2:
        return True
    is_label_bold = first.phrases[0].is_bold and not first.phrases[1].is_bold
    return texts[0].endswith(":") or is_label_bold or not is_heading_row(["", *texts[1:]])


def arranged_text(lines: list[TextLine]) -> PlacedBlock:
    """The lines with spaces that keep each phrase at its place across the page."""
    box = bounding_box(lines)
    phrases = [phrase for line in lines for phrase in line.phrases]
    char_width = max(
        median(phrase.width / len(phrase.text) for phrase in phrases) * 0.8, box.width / MAX_LAYOUT_CHARS
    )
    texts = [LAYOUT_MARK]
    for line in lines:
        text = ""
        for phrase in line.phrases:
            indent = round((phrase.left - box.left) / char_width)
            text = (text + "  " if text else text).ljust(indent) + phrase.text
        texts.append(text)
    return PlacedBlock(box.left, box.top, box.right, box.bottom, Paragraph("\n".join(texts)))
