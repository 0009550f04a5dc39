"""Finds where one table ends and the next begins below it.

An empty row is not enough, since people put those between the sections of one table. A new table needs a
header of its own, or the same header under another title.
"""

import re
from collections import Counter

from .body import HEAD_ROWS, REMARK_PATTERN
from .cells import cell_kind
from .headers import YEAR_PATTERN, clean_name, count_filled, find_header, is_label_row, is_labelled_value
from .rows import SourceRow, filled_cells
from .total_labels import LIKELY_TOTAL_PATTERN, find_total_label

Cells = list[str]
ROWS_COMPARED = 3  # above and below a possible header
MAX_PREAMBLE_ROWS = 12
MAX_TITLE_CHARS = 60
MAX_POSSIBLE_HEADERS = 5  # more rows with words in place of figures are a feature of the data
CONTINUED_PATTERN = re.compile(r"\b(continued|cont'?d|cont\.|page \d+|seite \d+)", re.IGNORECASE)
# Words that stand in for a figure, and so are data although they are above other figures.
STATUS_PATTERN = re.compile(r"tb[acd]|pending|unknown|closed|cancell?ed|free|paid", re.IGNORECASE)


def find_table_starts(rows: list[SourceRow]) -> list[int]:
    """The line on which each table after the first starts. A table starts with its title."""
    table_indexes = find_table_rows(rows)
    starts: list[int] = []
    table: list[Cells] = []  # the header and data of the current table, so far
    title = title_of(rows)
    for position, index in enumerate(table_indexes):
        cells = rows[index].cells
        below = [rows[each].cells for each in table_indexes[position + 1 : position + 1 + ROWS_COMPARED]]
        if len(table) > 1 and below and is_label_row(cells, below[0]):
            between = rows[table_indexes[position - 1] + 1 : index]
            lead_in = find_lead_in(between)
            new_title = title_of([*lead_in, rows[index]])
            has_own_title = new_title not in ("", title) and not CONTINUED_PATTERN.search(new_title)
            if is_new_header(cells, table, below, follows_break=bool(between), has_own_title=has_own_title):
                if starts or not is_preamble(table, cells):
                    starts.append((lead_in or [rows[index]])[0].line)
                table, title = [], new_title
        table.append(cells)
    return starts


def find_possible_headers(rows: list[SourceRow]) -> list[int]:
    """The lines within one table that may each start another, or may be data with a word for a figure.

    "Region, Units" straight under "Food, 300" is such a line, and so is "Fuel, Included".
    """
    table = [rows[index] for index in find_table_rows(rows)]
    if not table:
        return []
    head = [row for row in rows if any(row.cells)][:HEAD_ROWS]
    header_line = head[find_header(head).start].line
    table = [row for row in table if row.line >= header_line]  # details may stand above the header
    text_counts = Counter(cell for row in table for cell in row.cells)
    lines = []
    for index in range(2, len(table) - 1):
        line, cells = table[index]
        texts = filled_cells(cells)
        if not all(is_heading(text, table[0].cells) for text in texts):
            continue
        has_new_words = all(text_counts[text] == 1 or text in table[0].cells for text in texts)
        above, below = table[index - 1].cells, table[index + 1].cells
        figures = figure_columns([above]) & figure_columns([below]) & used_columns([cells])
        if figures and has_new_words and cells != table[0].cells and not find_total_label(cells):
            lines.append(line)
    return lines if len(lines) <= MAX_POSSIBLE_HEADERS else []


def find_table_rows(rows: list[SourceRow]) -> list[int]:
    """The indexes of the rows that are headers or data, and not empty rows, titles or remarks."""
    indexes = [index for index, row in enumerate(rows) if count_filled(row.cells) > 1]
    if indexes:
        return indexes
    # In a single column, take the figures and the cell above each.
    has_figure = [any(is_figure(cell) for cell in row.cells) for row in rows]
    return [index for index, row in enumerate(rows) if any(row.cells) and any(has_figure[index : index + 2])]


def find_lead_in(between: list[SourceRow]) -> list[SourceRow]:
    """Of the empty rows and lone cells between two tables, those that belong to the lower table."""
    for index, row in enumerate(between):
        if not any(row.cells):
            return between[index:]
    return [row for row in between[-1:] if not REMARK_PATTERN.match(filled_cells(row.cells)[0])]


def is_new_header(
    cells: Cells, table: list[Cells], below: list[Cells], follows_break: bool, has_own_title: bool
) -> bool:
    """Whether a row of labels starts another table."""
    header = table[0]
    if filled_cells(cells) == filled_cells(header):
        # A printed report repeats its header on each page.
        return has_own_title or (follows_break and (ends_in_total(table) or repeats_labels(table, below)))
    if count_filled(cells) < count_filled(below[0]) / 2:
        return False

    figures_above = figure_columns(table[1:][-ROWS_COMPARED:])
    figures_below = figure_columns(below)
    is_set_apart = follows_break or ends_in_total(table)
    if has_year_headings(cells, header, below, is_set_apart):
        return True
    if any(is_figure(cell) for cell in cells) and not is_set_apart:
        return False
    headings = {index for index, cell in enumerate(cells) if is_heading(cell, header)}
    if not is_set_apart:  # then a word in one column of figures is more likely a remark
        return len({cells[index] for index in headings & figures_above & figures_below}) > 1
    if headings & (figures_above | figures_below):
        return not any(cell_kind(cell) == "number" for cell in cells)
    # Between two tables of text, only a change of columns shows the border.
    has_other_columns = used_columns([cells]) != used_columns([header])
    is_within_header = used_columns([cells]) <= used_columns([header])
    is_all_text = not any(is_figure(cell) for row in [cells, *below] for cell in row)
    return is_all_text and has_other_columns and (has_own_title or not is_within_header)


def has_year_headings(cells: Cells, header: Cells, below: list[Cells], is_set_apart: bool) -> bool:
    """Whether a row has years or dates that head columns of amounts, and are not amounts themselves."""
    columns = [index for index in figure_columns(below) if is_period(cell_at(cells, index))]
    if not columns or any(is_period(cell_at(below[0], index)) for index in columns):
        return False
    periods = [clean_name(cells[index]) for index in sorted(columns)]
    if periods == [clean_name(cell) for cell in header if is_period(cell)]:
        return is_set_apart or len(periods) > 1
    if not is_set_apart:
        return False
    if not all(period.isdigit() for period in periods):
        return True  # dates above numbers
    years = sorted(int(period) for period in periods)
    are_consecutive = years == list(range(years[0], years[0] + len(years)))
    return are_consecutive and (len(years) > 1 or any(is_period(cell) for cell in header))


def is_heading(cell: str, header: Cells) -> bool:
    """Whether a word is written as the headings above are. Under "Amount", "overdue" is not a heading."""
    if cell_kind(cell) != "text" or STATUS_PATTERN.fullmatch(cell):
        return False
    has_digits_first = cell[0].isdigit() and not cell[-1].isdigit()  # 11.2 p, or 5 boxes
    is_in_other_case = cell[0].islower() and not any(name[:1].islower() for name in header)
    return not is_in_other_case and not (has_digits_first and len(cell.split()[0]) != len("2025"))


def ends_in_total(table: list[Cells]) -> bool:
    return bool(LIKELY_TOTAL_PATTERN.search(find_total_label(table[-1])))


def repeats_labels(table: list[Cells], below: list[Cells]) -> bool:
    """Whether the rows below list the same things again, as a plan and its outcome do."""
    labels = [filled_cells(cells)[0] for cells in table[1:]]
    starts_alike = all(filled_cells(cells)[0] in labels for cells in below[:2])
    return starts_alike and len(set(labels)) == len(labels)


def is_preamble(rows: list[Cells], header_below: Cells) -> bool:
    """Whether the rows above the first header are only details, such as "Account:" and its number."""
    if len(rows) > MAX_PREAMBLE_ROWS:
        return False
    is_small = len(rows) <= 2 and count_filled(rows[0]) < count_filled(header_below)
    return is_labelled_value(rows[0]) or is_small or not is_label_row(rows[0], rows[1])


def is_minor_table(rows: list[SourceRow]) -> bool:
    """Whether a table looks like a box of details or assumptions, and not like what the file is about."""
    table = [rows[index].cells for index in find_table_rows(rows)]
    if len(table) < 2 or not is_label_row(table[0], table[1]):
        return True
    return len(used_columns(table)) <= 2 and (len(table) == 2 or not figure_columns(table[1:]))


def title_of(rows: list[SourceRow]) -> str:
    """The first lone cell above a table's header, unless it is a remark."""
    title = ""
    for row in rows:
        texts = filled_cells(row.cells)
        if len(texts) > 1:
            return clean_name(title)[:MAX_TITLE_CHARS]
        if texts and not title and not REMARK_PATTERN.match(texts[0]):
            title = texts[0]
    return ""


def figure_columns(rows: list[Cells]) -> set[int]:
    """The columns in which these rows have more numbers and dates than words."""
    columns = set()
    for column in used_columns(rows):
        kinds = [cell_kind(cell_at(cells, column)) for cells in rows]
        if kinds.count("number") + kinds.count("date") > kinds.count("text"):
            columns.add(column)
    return columns


def used_columns(rows: list[Cells]) -> set[int]:
    return {index for cells in rows for index, cell in enumerate(cells) if cell}


def is_figure(cell: str) -> bool:
    return cell_kind(cell) in ("number", "date")


def is_period(cell: str) -> bool:
    return bool(YEAR_PATTERN.fullmatch(clean_name(cell))) or cell_kind(cell) == "date"


def cell_at(cells: Cells, index: int) -> str:
    return cells[index] if index < len(cells) else ""
