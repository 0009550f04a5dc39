"""The one structure that a table has, whatever file it came from, and its form as text."""

import csv
import io
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

LETTER_PATTERN = re.compile(r"[^\W\d_]")
DIGIT_PATTERN = re.compile(r"\d")
YEAR_PATTERN = re.compile(r"(19|20)\d\d")


@dataclass
class DocumentTable:
    """A table in a document. Readers make one with `build_table`.

    A row may be shorter than the others, and then its last cells are blank. A heading that spans columns is
    repeated in each, and any other such cell has its text in the first. For one that spans rows, see
    `merged_cell_text`.
    """

    caption: str
    # One list for each row of headings, from the table's first column, even if that holds the row labels.
    column_headings: list[list[str]]
    row_labels: list[str]  # one for each row of `cells`, or none if the first column holds data
    cells: list[list[str]]
    hidden_rows: list[int] = field(default_factory=list)  # indexes into `rows()`
    separator: Literal[",", "|"] = ","  # between the cells of a row, in the text
    # Whether these are further rows of the table that ends the page before. If so, the caption and the column
    # headings are copies of that table's, or are empty if it began too many pages earlier.
    continues_previous: bool = False

    def rows(self) -> list[list[str]]:
        """The whole grid as the file shows it, with the headings and labels in their places."""
        if not self.row_labels:
            return self.column_headings + self.cells
        body = [[label, *cells] for label, cells in zip(self.row_labels, self.cells, strict=True)]
        return self.column_headings + body

    def full_headings(self) -> list[str]:
        """One heading for each column of `cells`, such as "Year Ended May 31, 2023". It may be blank.

        Rows of headings are joined from the top down. A heading that spans rows is given once.
        """
        first_column = 1 if self.row_labels else 0
        width = max((len(row) for row in self.rows()), default=0)
        headings = []
        for column in range(first_column, width):
            parts = [row[column] for row in self.column_headings if column < len(row) and row[column]]
            headings.append(" ".join(dict.fromkeys(parts)))
        return headings


def build_table(
    grid: Iterable[Iterable[str]],
    *,
    caption: str = "",
    heading_rows: int | None = None,
    hidden_rows: Iterable[int] = (),
    separator: Literal[",", "|"] = ",",
) -> DocumentTable:
    """Divide a grid into column headings, row labels and cells.

    Give `heading_rows` if the file says how many rows are headings. Otherwise the first row is taken for
    headings if it looks like them.
    """
    rows = [[" ".join(cell.split()) for cell in row] for row in grid]
    if heading_rows is None:
        heading_rows = 1 if len(rows) > 1 and is_heading_row(rows[0]) else 0
    headings, body = rows[:heading_rows], rows[heading_rows:]
    labels = []
    if has_row_labels(body):
        labels = [row[0] if row else "" for row in body]
        body = [row[1:] for row in body]
    return DocumentTable(caption, headings, labels, body, list(hidden_rows), separator)


def render_table(table: DocumentTable) -> list[str]:
    """The table as text: its caption, and then one line for each row."""
    format_row = format_csv_row if table.separator == "," else format_barred_row
    lines = [format_row(row) for row in table.rows()]
    for index in table.hidden_rows:
        if lines[index]:
            lines[index] += " [hidden row]"
    return [table.caption, *lines] if table.caption else lines


def is_heading_row(row: list[str]) -> bool:
    """Whether there is text after the first column, and all of it is words or years."""
    texts = [cell for cell in row[1:] if cell]
    return bool(texts) and all(is_label(text) for text in texts)


def has_row_labels(rows: list[list[str]]) -> bool:
    """Whether there are several columns, and all the text in the first is words or years."""
    texts = [row[0] for row in rows if row and row[0]]
    has_more_columns = any(len(row) > 1 for row in rows)
    return bool(texts) and has_more_columns and all(is_label(text) for text in texts)


def is_label(text: str) -> bool:
    return bool(LETTER_PATTERN.search(text) or YEAR_PATTERN.fullmatch(text))


def merged_cell_text(text_above: str) -> str:
    """The text of a cell that is merged with the one above. A repeated figure would be counted twice."""
    return "[as above]" if DIGIT_PATTERN.search(text_above) else text_above


def format_csv_row(cells: list[str]) -> str:
    if not any(cells):
        return ""
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return line.getvalue().removesuffix("\r\n")


def format_barred_row(cells: list[str]) -> str:
    """The cells with bars between them. A row that has only a label, such as a subheading, gets no bars."""
    if not any(cells[1:]):
        return "".join(cells)
    return " | ".join(cells).strip()
