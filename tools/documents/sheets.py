"""Reads a workbook as a document, with a section for each sheet and its cells as the sheet shows them."""

import datetime
from itertools import pairwise

from .document import Block, Document, Paragraph, Section
from .marks import format_remark, mark_style
from .number_formats import format_date, format_value
from .sheet_details import column_letters
from .table import build_table, is_heading_row, merged_cell_text
from .workbook import CellValue, Workbook, Worksheet

UNCALCULATED_NOTE = "Some formulas have no saved result, so the formula itself is shown."
VALUES_ONLY_NOTE = (
    "Only the stored values of this format are read, so 5% is 0.05, currency signs are missing, errors are "
    "empty and hidden rows are not marked. Save it as .xlsx to have those."
)


def read(data: bytes, kind: str) -> Document:
    workbook = Workbook(data)
    sections = []
    note = ""
    for entry in workbook.sheets:
        sheet = workbook.read_sheet(entry.name)
        marker = f"[Sheet {entry.name}]"
        if entry.is_hidden:
            marker += " [hidden]"
        sections.append(Section(sheet_blocks(sheet), entry.name, marker))
        if sheet.details.uncalculated_formulas:
            note = UNCALCULATED_NOTE
        elif not sheet.has_details:
            note = VALUES_ONLY_NOTE
    return Document(kind, sections, "sheet", note, contents=[entry.name for entry in workbook.sheets])


def sheet_blocks(sheet: Worksheet) -> list[Block]:
    """A remark on any hidden columns, the cells as tables, and then the charts and text boxes."""
    grid = sheet_text(sheet)
    blocks: list[Block] = []
    hidden_columns = [column for column in sheet.details.hidden_columns if has_text(grid, column)]
    if hidden_columns:
        letters = ", ".join(column_letters(column) for column in hidden_columns)
        blocks.append(Paragraph(format_remark("Hidden columns", letters)))
    for start, end in pairwise([*find_table_starts(grid), len(grid)]):
        hidden_rows = [row - start for row in sheet.details.hidden_rows if start <= row < end]
        blocks.append(build_table(grid[start:end], hidden_rows=hidden_rows))
    blocks += sheet.details.charts
    blocks += [Paragraph(text) for text in sheet.details.drawings]
    return blocks


def find_table_starts(grid: list[list[str]]) -> list[int]:
    """The first row, and each row of headings that stands between a title or an empty row and some data.

    A figure would otherwise be put under the headings of the table above its own.
    """
    starts = [0] if grid else []
    for row in range(1, len(grid) - 1):
        follows_break = len([cell for cell in grid[row - 1] if cell]) <= 1
        has_data_below = any(grid[row + 1][1:]) and not is_heading_row(grid[row + 1])
        if follows_break and has_data_below and is_heading_row(grid[row]):
            starts.append(row)
    return starts


def sheet_text(sheet: Worksheet) -> list[list[str]]:
    """The text of each cell, without the empty cells that end a row or the empty rows that end the sheet."""
    grid = []
    for row, values in enumerate(sheet.values):
        grid.append([cell_text(sheet, row, column) for column in range(len(values))])
    for merge in sheet.vertical_merges():
        for row in range(merge.top + 1, merge.bottom + 1):
            grid[row][merge.left] = merged_cell_text(grid[merge.top][merge.left])
    for (row, column), comment in sheet.details.comments.items():
        grid[row][column] += " " + format_remark("Comment", comment)

    for cells in grid:
        while cells and not cells[-1]:
            cells.pop()
    while grid and not grid[-1]:
        grid.pop()
    return grid


def cell_text(sheet: Worksheet, row: int, column: int) -> str:
    details = sheet.details
    style = details.style_at(row, column)
    if (row, column) in details.uncalculated_formulas:
        text = details.uncalculated_formulas[row, column]
    else:
        value = details.marked_texts.get((row, column), sheet.values[row][column])
        text = format_cell_value(value, style.number_format)
    return mark_style(text, style.text_style)


def format_cell_value(value: CellValue, number_format: str) -> str:
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, datetime.date | datetime.time):
        return format_date(value)
    if isinstance(value, datetime.timedelta):
        return format_value(value / datetime.timedelta(days=1), number_format or "[h]:mm:ss")
    return format_value(value, number_format)


def has_text(grid: list[list[str]], column: int) -> bool:
    return any(column < len(cells) and cells[column] for cells in grid)
