"""Making a `DocumentTable` from rows whose cells may be merged, as word processors and web pages have."""

from dataclasses import dataclass

from .table import DocumentTable, build_table, is_heading_row, merged_cell_text

MAX_CELL_SPAN = 200


@dataclass
class SourceCell:
    """A cell as a file stores it. One that spans rows has a continuation in each later row."""

    text: str = ""
    width: int = 1  # in columns
    continues_above: bool = False
    is_heading: bool = False


SourceRow = list[SourceCell]


def assemble_table(rows: list[SourceRow]) -> DocumentTable:
    """A heading is repeated in each column that it spans, so that every figure has all its headings."""
    caption = ""
    if has_title_row(rows):
        caption, rows = " ".join(rows[0][0].text.split()), rows[1:]
    heading_rows = count_heading_rows(rows)
    grid: list[list[str]] = []
    for index, row in enumerate(rows):
        grid.append(spread_row(row, grid[-1] if grid else [], is_heading=index < heading_rows))
    table = build_table(grid, caption=caption, heading_rows=heading_rows)
    body = rows[heading_rows:]
    if not table.row_labels and all(len(row) > 1 and row[0].is_heading for row in body):
        table.row_labels = [cells.pop(0) for cells in table.cells]
    return table


def spread_row(row: SourceRow, row_above: list[str], is_heading: bool) -> list[str]:
    """The text for each column."""
    texts: list[str] = []
    for cell in row:
        text = cell.text
        if cell.continues_above and not text.strip() and len(texts) < len(row_above):
            above = row_above[len(texts)]
            text = above if is_heading else merged_cell_text(above)
        texts.append(text)
        texts += [text if is_heading else ""] * (min(cell.width, MAX_CELL_SPAN) - 1)
    return texts


def has_title_row(rows: list[SourceRow]) -> bool:
    """Whether the first row is one cell across the table, with the column headings under it."""
    if len(rows) < 3 or len(rows[0]) != 1 or len(rows[1]) < 2:
        return False
    return rows[0][0].width >= sum(cell.width for cell in rows[1]) and looks_like_headings(rows[1])


def count_heading_rows(rows: list[SourceRow]) -> int:
    """The rows that are marked as headings or look like them, and those that divide a merged heading."""
    if len(rows) < 2 or not looks_like_headings(rows[0]):
        return 0
    count = 1
    while count < len(rows) - 1 and continues_headings(rows[count], rows[count - 1]):
        count += 1
    return count


def continues_headings(row: SourceRow, row_above: SourceRow) -> bool:
    if len(row) < 2:  # a subheading across the table belongs to the rows under it
        return False
    if is_marked_as_heading(row):
        return True
    divides_heading = len(row) > len(row_above) and any(cell.width > 1 for cell in row_above)
    has_no_label = row[0].continues_above or not row[0].text.strip()
    label_is_above = bool(row_above) and bool(row_above[0].text.strip())
    return divides_heading and (has_no_label or (not label_is_above and looks_like_headings(row)))


def looks_like_headings(row: SourceRow) -> bool:
    texts = [cell.text.strip() for cell in row]
    # A merged heading over a table's figures may be a date or a number, such as "31.12.2024".
    heads_columns = len(row) > 1 and not texts[0] and any(cell.width > 1 for cell in row[1:])
    return is_marked_as_heading(row) or heads_columns or is_heading_row(texts)


def is_marked_as_heading(row: SourceRow) -> bool:
    filled = [cell for cell in row if cell.text.strip()]
    return bool(filled) and all(cell.is_heading for cell in filled)
