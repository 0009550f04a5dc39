"""Reads a workbook as a document, with a section for each sheet and its cells as the sheet shows them."""

import datetime

from .document import Block, Document, Paragraph, Section
from .marks import format_remark, mark_style
from .number_formats import format_date, format_value
from .sheet_details import column_letters
from .table import build_table, merged_cell_text
from .workbook import CellValue, Workbook, Worksheet

UNCALCULATED_NOTE = "Some formulas have no saved result, so the formula itself is shown."


def read(data: bytes) -> Document:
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
    return Document("Excel", sections, "sheet", note, contents=[entry.name for entry in workbook.sheets])


def sheet_blocks(sheet: Worksheet) -> list[Block]:
    """A remark on any hidden columns, the cells as one table, and then the charts and text boxes."""
    grid = sheet_text(sheet)
    blocks: list[Block] = []
    hidden_columns = [column for column in sheet.details.hidden_columns if has_text(grid, column)]
    if hidden_columns:
        letters = ", ".join(column_letters(column) for column in hidden_columns)
        blocks.append(Paragraph(format_remark("Hidden columns", letters)))
    if grid:
        hidden_rows = [row for row in sheet.details.hidden_rows if row < len(grid)]
        blocks.append(build_table(grid, hidden_rows=hidden_rows))
    blocks += [Paragraph(text) for text in sheet.details.drawings]
    return blocks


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
