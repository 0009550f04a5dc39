"""Writes the whole result of a query as a CSV or Excel file, in which text never becomes a formula."""

import csv
import datetime
import json
import re
from collections.abc import Iterable
from decimal import Decimal
from itertools import chain
from pathlib import Path
from typing import Any

import xlsxwriter

from ...workers import Refusal
from .json_values import ResultRow, to_json_value

MAX_CSV_CHARS = 100 * 10**6
MAX_XLSX_CELLS = 1_000_000
# A spreadsheet may pass over spaces and control characters, and in East Asia it takes the full-width signs.
FORMULA_START = r"[\s\x00-\x1f\ufeff]*+[-=+@＝＋－＠]"
# Where lists are separated by semicolons, it ignores the quotes, and starts a cell at a semicolon or a line.
FORMULA_PLACE_PATTERN = re.compile(rf'^(?={FORMULA_START}|[\t\r\n])|(?<=[;\t\r\n])(?=[" ]*+[-=+@＝＋－＠])')
EXCEL_INTEGER_LIMIT = 10**15  # Excel keeps 15 digits
MIN_COLUMN_WIDTH = 18
MAX_COLUMN_WIDTH = 40


def write_csv(file: Path, columns: list[str], rows: Iterable[ResultRow]) -> None:
    # Excel reads a CSV as UTF-8 only if it starts with a byte order mark.
    with file.open("w", encoding="utf-8-sig", newline="") as text:
        writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
        total_chars = 0
        for row in chain([columns], rows):
            total_chars += writer.writerow([to_csv_cell(value) for value in row])
            if total_chars > MAX_CSV_CHARS:
                raise Refusal(f"A download holds up to {MAX_CSV_CHARS // 10**6} MB. Select less.")


def to_csv_cell(value: Any) -> Any:
    if isinstance(value, int | Decimal):
        return value
    cell = to_scalar(value)
    if isinstance(value, str | list | dict):
        return FORMULA_PLACE_PATTERN.sub("'", cell)  # or a spreadsheet would run it
    return cell


def write_xlsx(file: Path, columns: list[str], rows: Iterable[ResultRow]) -> None:
    options = {"constant_memory": True, "tmpdir": file.parent, "remove_timezone": True}
    with xlsxwriter.Workbook(file, options) as book:
        sheet = book.add_worksheet("Result")
        bold = book.add_format({"bold": True})
        date_format = book.add_format({"num_format": "yyyy-mm-dd"})
        time_format = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})

        sheet.freeze_panes(1, 0)
        for column, name in enumerate(columns):
            width = min(max(len(name) + 2, MIN_COLUMN_WIDTH), MAX_COLUMN_WIDTH)
            sheet.set_column(column, column, width)
            sheet.write_string(0, column, name, bold)

        for row, values in enumerate(rows, 1):
            if row * len(columns) > MAX_XLSX_CELLS:
                raise Refusal(f"An .xlsx download holds up to {MAX_XLSX_CELLS:,} cells. Take the CSV.")
            for column, value in enumerate(values):
                cell = to_scalar(value)
                if isinstance(value, datetime.date) and value.year > 1900:  # Excel has no earlier dates
                    sheet.write_datetime(row, column, value, time_format if ":" in cell else date_format)
                elif isinstance(cell, float) or (isinstance(cell, int) and abs(cell) < EXCEL_INTEGER_LIMIT):
                    sheet.write(row, column, cell)
                elif cell is not None:
                    error_code = sheet.write_string(row, column, str(cell))
                    if error_code:
                        raise Refusal(f"A cell in row {row:,} is longer than Excel allows. Take the CSV.")


def to_scalar(value: Any) -> Any:
    """A JSON value, with a list or an object written out as text."""
    cell = to_json_value(value)
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False)
    return cell
