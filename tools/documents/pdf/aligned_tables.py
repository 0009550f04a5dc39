"""Tables that have few rules or none. They are found by the way their text lines up."""

from dataclasses import dataclass
from statistics import median

from ..document import Block, Paragraph
from ..table import build_table, is_heading_row
from .drawings import Drawings
from .figures import SCALE_PATTERN, YEAR_PATTERN, is_amount, is_figure
from .geometry import bounding_box
from .lines import TextLine, word_count
from .table_columns import UnclearLayout, find_columns, place_in_columns
from .table_headings import read_headings
from .table_rows import has_rule_between, join_rows

LAYOUT_MARK = "[Layout not understood: the lines below are arranged as on the page.]"
MAX_ROW_GAP_EMS = 3.6
MAX_HEADING_GAP_EMS = 1.6
MAX_LINES_BETWEEN_ROWS = 8
MAX_HEADING_LINES = 10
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
        if sum(len(line.phrases) > 1 or is_amount(line.text) for line in lines[index:end]) < 2:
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
    rows = [lines[start]]
    end = start + 1
    for index in range(start + 1, len(lines)):
        line = lines[index]
        if (
            line.top - lines[index - 1].bottom > line.size * MAX_ROW_GAP_EMS
            or index - end > MAX_LINES_BETWEEN_ROWS
        ):
            break
        if len(line.phrases) > 1:
            if begins_new_table(rows, lines[end:index], line):
                break
            rows.append(line)
            end = index + 1
        elif is_text_across_columns(line, rows):
            break
        elif end == index and continues_row(line, lines[index - 1], rows):
            end = index + 1
    return end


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
        is_heading = is_set_apart or has_year or (line.is_bold and not last.is_bold)
        if over_amounts and is_heading and not all(is_placeholder(phrase.text) for phrase in over_amounts):
            return True
    if amount_rows and any(is_over_figures(other, amount_rows[-1]) for other in between):
        return True
    if not is_set_apart or (has_amount(line) and not amount_rows and len(rows) <= MAX_HEADING_LINES):
        return False
    known = [phrase for row in rows for phrase in row.phrases[1:]]
    strangers = [
        phrase for phrase in line.phrases[1:] if all(phrase.overlap_x(other) <= 0 for other in known)
    ]
    is_new_heading = line.is_bold and not last.is_bold and not has_amount(line)
    return len(strangers) == len(line.phrases) - 1 or is_new_heading


def is_placeholder(text: str) -> bool:
    """Whether this stands in a column of figures for a missing one, as "n/a" or "NM" does."""
    return len(text) <= 3 and not text[0].isdigit() and not text[-1].isdigit()


def is_over_figures(line: TextLine, row: TextLine) -> bool:
    """Whether a line of one phrase is a heading that stands in the columns of a row's figures."""
    amounts = [phrase for phrase in row.phrases[1:] if is_amount(phrase.text)]
    is_heading = not is_amount(line.text) and not is_placeholder(line.text)
    return (
        is_heading
        and line.left > amounts[0].left - line.size * 3
        and line.left < amounts[-1].right
        and line.right > amounts[0].left
    )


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
    if table[0].top - line.bottom > line.size * MAX_HEADING_GAP_EMS or line.size > table[0].size * 1.3:
        return False
    if has_amount(table[0]) and line.left < table[0].phrases[0].right:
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


def read_aligned_table(lines: list[TextLine], drawings: Drawings) -> Block:
    """The lines as a table or, if their columns or rows are in doubt, as they are arranged on the page."""
    try:
        heading_count = count_heading_lines(lines, drawings)
        heading_lines, body = lines[:heading_count], lines[heading_count:]
        columns = find_columns(body, heading_lines)
        headings = read_headings(heading_lines, columns, drawings.horizontal_rules)
        rows = join_rows([place_in_columns(line, columns) for line in body], columns, drawings)
    except UnclearLayout:
        return arranged_text(lines)
    if not any(headings.texts):
        filled_count = sum(bool(cell) for row in rows for cell in row)
        if filled_count < len(rows) * len(columns) * MIN_FILLED_SHARE:
            return arranged_text(lines)
        return build_table(rows, caption=headings.scale, heading_rows=0, separator="|")
    return build_table([headings.texts, *rows], caption=headings.scale, heading_rows=1, separator="|")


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
        if has_amount(line) or (index and is_amount(line.phrases[-1].text)) or index > MAX_HEADING_LINES:
            break
        first = line.phrases[0]
        has_label = first.right <= label_limit and first.left < (left + label_limit) / 2
        if has_label and len(line.phrases) == 1:
            continue  # a subheading, unless more headings follow
        if (
            has_label
            and has_corner
            and not continues_headings(line, lines[index - 1], lines[index + 1 :], drawings)
        ):
            break
        if has_label and count and not has_corner and is_first_text_row(line, lines[index + 1 :]):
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


def continues_headings(line: TextLine, above: TextLine, below: list[TextLine], drawings: Drawings) -> bool:
    """Whether a second line with text in the first column is still part of the headings."""
    if SCALE_PATTERN.search(line.phrases[0].text):
        return True
    if has_rule_between(above, line, drawings):
        return False
    is_bolder = above.is_bold and line.is_bold and not all(other.is_bold for other in below)
    is_ruled_off = has_rule_between(line, below[0], drawings) and has_amount(below[0])
    return is_bolder or is_ruled_off


def is_first_text_row(line: TextLine, below: list[TextLine]) -> bool:
    """Whether a labelled line, under headings that leave the corner blank, is a row of a table of text."""
    if any(has_amount(other) for other in below[:3]) or line.is_bold:
        return False
    return not SCALE_PATTERN.search(line.phrases[0].text)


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
    is_label_bold = first.phrases[0].is_bold and not first.phrases[1].is_bold
    return texts[0].endswith(":") or is_label_bold or not is_heading_row(["", *texts[1:]])


def arranged_text(lines: list[TextLine]) -> Paragraph:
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
    return Paragraph("\n".join(texts))
