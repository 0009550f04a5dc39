"""Finding the tables in a text, and giving each cell its row's label and its column's heading.

The check reads the very text that the model read. Every reader writes a table there with one line for each
row, and with bars or commas between the cells. Text files and web pages may use tabs or spaces instead.
"""

import re
from dataclasses import dataclass, field, replace

from .numbers import CURRENCY
from .statements import find_quantities, hide_days, hide_non_quantities
from .words import years_in

MAX_LABEL_CHARS = 130  # a longer line with no cells is prose, and ends a table
MAX_LABEL_LINES = 4  # so do this many such lines in a row
MAX_SPACES_IN_LABEL = 6  # and a line with more spaces that ends in a full stop
MAX_SPACED_CELL_CHARS = 30
MAX_SPACED_ROW_CHARS = 400
CAPTION_LINES = 5

RULE_PATTERN = re.compile(r"[\s|:+=-]*-{3}[\s|:+=-]*")  # |---|---|
# Such as "$ (1,577)", "12.5 %" or a dash, alone or at the end of a line.
VALUE = rf"(?:{CURRENCY} *)?\(?[-−+]?{CURRENCY}?\d[\d.,]*(?<![.,])(?: ?%)?\)?(?: ?%)?|(?:\$ *)?[—–-]"
VALUE_PATTERN = re.compile(VALUE)
TRAILING_VALUES_PATTERN = re.compile(rf"(?:(?:^| +)(?>{VALUE})){{2,}} *$")
STACKED_CELLS_PATTERN = re.compile(
    rf"(?<=[^\d\n])(?:\n(?:{CURRENCY}\n)?(?>{VALUE}) *(?=\n|\Z)){{2,6}}(?!\n\W*\d+\W*\n)"
)
SPACED_TEXT_PATTERN = re.compile(rf"(?:{CURRENCY} +)?\S+(?: {{1,2}}\S+)*")
SPACED_NUMBER_PATTERN = re.compile(r"\d{1,3}( \d{3})+")  # 1 234 567
COMMA_IN_NUMBER_PATTERN = re.compile(r"\d,(?=\d)(?!(?:19|20)\d\d\b)")  # but not those of "£000,2024,2025"
WORD_PATTERN = re.compile(r"[^\W\d]{2,}")


@dataclass(frozen=True)
class TextCell:
    text: str
    start: int  # in the whole text
    is_among_figures: bool = False  # its column holds figures, so a 1968 in it is not a year


@dataclass
class Row:
    cells: list[TextCell]
    headings: list[str]  # one for each cell, or none if the columns cannot be told
    group: str = ""  # the subheading that the row stands under, such as "Current assets:"


@dataclass
class TextTable:
    caption: str
    rows: list[Row] = field(default_factory=list)


def join_stacked_cells(text: str) -> str:
    """Text that was copied from a PDF often has each cell on its own line. Put them back in a row."""
    return STACKED_CELLS_PATTERN.sub(lambda cells: cells[0].replace("\n", " "), text)


def split_tables(text: str) -> tuple[list[TextTable], list[tuple[int, int]]]:
    """The tables of a text, and the spans of its other lines."""
    reader = TableReader()
    for line in re.finditer(r"[^\n]+", text):
        reader.read_line(line[0], line.start())
    for table in reader.tables:
        mark_columns_of_figures([row.cells for row in table.rows])
    return reader.tables, reader.other_lines


def mark_columns_of_figures(rows: list[list[TextCell]]) -> None:
    columns = {
        index for cells in rows for index, cell in enumerate(cells) if index and holds_figure(cell.text)
    }
    for cells in rows:
        for index in columns & set(range(len(cells))):
            cells[index] = replace(cells[index], is_among_figures=True)


class TableReader:
    """Reads a text line by line, and remembers the headings that apply to the next row."""

    def __init__(self) -> None:
        self.tables: list[TextTable] = []
        self.other_lines: list[tuple[int, int]] = []
        self.table: TextTable | None = None
        self.heading_rows: list[list[str]] = []
        self.recent_labels: list[str] = []  # the lines with no cells since the last row
        self.group = ""
        self.width = 0  # the number of cells in the last line, if it was CSV
        self.is_spaced = False  # it had no separators, only spaces

    def read_line(self, line: str, start: int) -> None:
        if RULE_PATTERN.fullmatch(line) or not line.strip():
            return
        cells = split_row(line, start, self.width)
        self.is_spaced = not cells
        self.width = 0 if "|" in line or "\t" in line else len(cells)
        cells = cells or split_at_spaces(line, start, is_in_table=self.table is not None)
        if not any(cell.text for cell in cells[1:]):
            self.other_lines.append((start, start + len(line)))
            self.read_label(cells[0].text if cells else line.strip())
        elif self.is_heading_row(cells):
            self.read_headings(cells)
        else:
            self.read_row(cells)

    def read_label(self, line: str) -> None:
        self.recent_labels.append(line)
        is_sentence = len(line) > MAX_LABEL_CHARS or (
            line.endswith(".") and line.count(" ") > MAX_SPACES_IN_LABEL
        )
        if is_sentence or len(self.recent_labels) >= MAX_LABEL_LINES:
            self.table = None

    def is_heading_row(self, cells: list[TextCell]) -> bool:
        """A table's first rows are headings if they hold no figures. Later, only a row of years is."""
        texts = [cell.text for cell in cells[1:] if cell.text]
        if any(holds_figure(text) for text in texts):
            return False
        if not self.table or not self.table.rows:
            return True
        has_years = sum(1 for text in texts if years_in(text)) >= min(2, len(texts))
        had_years = any(years_in(text) for row in self.heading_rows for text in row[1:])
        begins_new_table = has_years and (had_years or not self.heading_rows)
        return begins_new_table or (bool(self.recent_labels) and all(map(WORD_PATTERN.search, texts)))

    def read_headings(self, cells: list[TextCell]) -> None:
        if not self.table or self.table.rows:
            self.begin_table()
        assert self.table
        self.heading_rows.append([cell.text for cell in cells])
        self.table.caption += f"\n{cells[0].text}"  # the corner often holds the title or the scale
        self.recent_labels = []

    def read_row(self, cells: list[TextCell]) -> None:
        if not self.table:
            self.begin_table()
        assert self.table
        if self.recent_labels:
            self.group = " ".join(self.recent_labels)
            self.recent_labels = []
        self.table.rows.append(Row(cells, self.headings_for(len(cells)), self.group))
        if cells[0].text.lower().startswith("total"):
            self.group = ""

    def begin_table(self) -> None:
        self.table = TextTable(caption="\n".join(self.recent_labels[-CAPTION_LINES:]))
        self.tables.append(self.table)
        self.heading_rows = []
        self.recent_labels = []
        self.group = ""

    def headings_for(self, width: int) -> list[str]:
        """Each column's whole heading. A blank in an upper row is under the heading that spans it."""
        heading_rows = self.heading_rows
        if self.is_spaced:  # there is no telling which cells are missing, apart from the corner
            heading_rows = [["", *row] if len(row) == width - 1 else row for row in heading_rows]
            heading_rows = [row for row in heading_rows if len(row) == width]
        if not heading_rows or width > max(len(row) for row in heading_rows):
            return []
        headings = [""] * width
        for row in heading_rows:
            spanning = ""
            for index, text in enumerate(row[1:width], 1):
                spanning = text if text or row is heading_rows[-1] else spanning
                headings[index] = f"{headings[index]} {spanning}".strip()
        headings[0] = heading_rows[-1][0]
        return headings


def holds_figure(text: str) -> bool:
    """Whether a cell is a figure. A heading such as "May 31, 2023" or "12 Weeks Ended" is not."""
    figures = [each for each in find_quantities(hide_non_quantities(text), False) if not each.is_year]
    return bool(figures) and len(WORD_PATTERN.findall(text)) <= 1


def split_row(line: str, start: int, csv_width: int = 0) -> list[TextCell]:
    """The cells of a line, or none if it has no separators. `csv_width` is that of the line before."""
    if " | " in line or line.startswith("|") or line.endswith(" |"):
        cells = split_at(line, start, r"(?:[^|\\]|\\.)*", "|")
        is_markdown = line.startswith("|") and line.rstrip().endswith("|")
        return cells[1:-1] if is_markdown else cells
    if "\t" in line.strip():
        return split_at(line, start, r"[^\t]*", "\t")
    for separator in ",;":
        if is_separated_by(separator, line, csv_width):
            return split_at(line, start, rf'"(?:[^"]|"")*"(?={separator}|$)|[^{separator}]*', separator)
    return []


def is_separated_by(separator: str, line: str, csv_width: int) -> bool:
    """Unlike one in prose, a comma of CSV has no space after it, and is not only inside a number."""
    unquoted = re.sub(r'"[^"]*"', "Q", line.strip())
    if separator not in unquoted or f"{separator} " in unquoted:
        return False
    if unquoted.count(separator) + 1 == csv_width and not unquoted.endswith("."):
        return True
    inside_numbers = len(COMMA_IN_NUMBER_PATTERN.findall(unquoted)) if separator == "," else 0
    ends_sentence_part = unquoted.endswith(separator) and not unquoted.endswith(separator * 2)
    return unquoted.count(separator) > inside_numbers + ends_sentence_part


def split_at(line: str, start: int, cell_pattern: str, separator: str) -> list[TextCell]:
    cells: list[TextCell] = []
    for match in re.finditer(rf"(?:^|(?<={re.escape(separator)}))(?:{cell_pattern})", line):
        is_empty_repeat = bool(cells) and not match[0] and line[match.start() - 1] != separator
        if not is_empty_repeat:
            text = match[0].strip(' "')
            cells.append(TextCell(text, start + match.start() + match[0].find(text)))
    return cells


def split_at_spaces(line: str, start: int, is_in_table: bool) -> list[TextCell]:
    """A label and then two or more figures, as in "Net sales $ 48,210 $ 44,915", or texts with wide gaps."""
    values = TRAILING_VALUES_PATTERN.search(hide_days(line)) if len(line) <= MAX_SPACED_ROW_CHARS else None
    is_one_figure = values and not is_in_table and SPACED_NUMBER_PATTERN.fullmatch(values[0].strip())
    if not values or is_one_figure:
        texts = list(SPACED_TEXT_PATTERN.finditer(line))
        is_row = len(texts) > 1 and all(len(text[0]) <= MAX_SPACED_CELL_CHARS for text in texts[1:])
        return [TextCell(text[0], start + text.start()) for text in texts] if is_row else []
    label = line[: values.start()].strip()
    figures = VALUE_PATTERN.finditer(line, values.start())
    return [
        TextCell(label, start + line.find(label)),
        *(TextCell(each[0], start + each.start()) for each in figures),
    ]
