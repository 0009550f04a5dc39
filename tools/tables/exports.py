"""A whole result as a file, in which text stays text."""

import csv
import datetime
import json
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import chain
from pathlib import Path
from typing import Any

from xlsxwriter import Workbook

from ..workers import Refusal
from .limits import LARGEST_DOWNLOAD
from .querying import plain

Rows = Iterable[Sequence[Any]]
MOST_CELLS = 1_000_000


def flat(value: Any) -> Any:
    return json.dumps(cell, ensure_ascii=False) if isinstance(cell := plain(value), list | dict) else cell


def write_csv(file: Path, columns: list[str], rows: Rows) -> None:
    def cell(value: Any) -> Any:
        if isinstance(value, str):  # a spreadsheet would run it as a formula
            return f"'{value}" if value.lstrip(" ").startswith((*"=+-@\t\r\n",)) else value
        return value if isinstance(value, int | Decimal) else flat(value)

    with file.open("w", encoding="utf-8-sig", newline="") as text:  # Excel needs the mark
        writer, size = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC), 0
        for row in chain([columns], rows):
            if (size := size + writer.writerow(map(cell, row))) > LARGEST_DOWNLOAD:
                raise Refusal(f"A download holds up to {LARGEST_DOWNLOAD // 10**6} MB. Select less.")


def write_xlsx(file: Path, columns: list[str], rows: Rows) -> None:
    with Workbook(file, {"constant_memory": True, "tmpdir": file.parent, "remove_timezone": True}) as book:
        sheet, bold = book.add_worksheet("Result"), book.add_format({"bold": True})
        day, moment = (book.add_format({"num_format": f"yyyy-mm-dd{time}"}) for time in ("", " hh:mm:ss"))
        sheet.freeze_panes(1, 0)
        for x, name in enumerate(columns):
            sheet.set_column(x, x, min(max(len(name) + 2, 18), 40))
            sheet.write_string(0, x, name, bold)
        for y, row in enumerate(rows, 1):
            if y * len(columns) > MOST_CELLS:
                raise Refusal(f"An .xlsx download holds up to {MOST_CELLS:,} cells. Take the CSV.")
            for x, value in enumerate(row):
                cell = flat(value)
                if isinstance(value, datetime.date) and value.year > 1900:
                    sheet.write_datetime(y, x, value, moment if ":" in cell else day)
                elif isinstance(cell, float) or (isinstance(cell, int) and abs(cell) < 10**15):
                    sheet.write(y, x, cell)
                elif cell is not None and sheet.write_string(y, x, str(cell)):
                    raise Refusal(f"A cell in row {y:,} is longer than Excel allows. Take the CSV.")


WRITERS = {"csv": write_csv, "xlsx": write_xlsx}
