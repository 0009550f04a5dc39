"""Reads the rows of one sheet of a workbook."""

from ...documents.workbook import Worksheet
from ..wording import list_some
from .numbers import CURRENCY_PATTERN, parse_number
from .rows import UNCALCULATED, SourceRow, to_cell_text


def read_sheet_rows(sheet: Worksheet, notes: list[str]) -> list[SourceRow]:
    grid = [[to_cell_text(value) for value in row] for row in sheet.values]
    write_currencies(sheet, grid)
    for (row, column), marked_text in sheet.details.marked_texts.items():
        if parse_number(grid[row][column]):  # 250 with a raised 1 is not 2501
            grid[row][column] = marked_text
    for row, column in sheet.details.uncalculated_formulas:
        grid[row][column] = UNCALCULATED

    if not sheet.has_details:
        notes.append(
            "In this format, errors are read as empty, hidden rows count, and currencies are not seen."
        )
    if sheet.details.hidden_rows:
        numbers = [str(row + 1) for row in sheet.details.hidden_rows]
        notes.append(f"Hidden or filtered rows are included: {list_some(numbers)}.")
    if repeat_merged_labels(sheet, grid):
        notes.append("A label merged over several rows was given to each; a number, to the first.")
    return [SourceRow(line, cells) for line, cells in enumerate(grid, 1)]


def write_currencies(sheet: Worksheet, grid: list[list[str]]) -> None:
    """If a sheet has several currencies, write each into its cells. Only the format tells $30 from €30."""
    currencies = {code: currency_of(code) for code in sheet.details.number_formats()}
    if len(set(currencies.values()) - {""}) < 2:
        return
    for row, values in enumerate(sheet.values):
        for column, value in enumerate(values):
            currency = currencies.get(sheet.details.style_at(row, column).number_format)
            if currency and type(value) in (int, float):
                grid[row][column] = f"{currency}{value:.15g}"


def currency_of(number_format: str) -> str:
    # In [$€-407], the dollar sign only opens the currency and locale. ¤ is the reader's own currency.
    currency = CURRENCY_PATTERN.search(number_format.replace("[$", "").replace("¤", "$"))
    return currency[0] if currency else ""


def repeat_merged_labels(sheet: Worksheet, grid: list[list[str]]) -> bool:
    """Copy a label that is merged over several rows into each. Returns whether any cell is so merged."""
    merges = sheet.vertical_merges()
    for merge in merges:
        text = grid[merge.top][merge.left]
        if not parse_number(text):  # an amount must not count twice
            for row in range(merge.top + 1, merge.bottom + 1):
                grid[row][merge.left] = text
    return bool(merges)
