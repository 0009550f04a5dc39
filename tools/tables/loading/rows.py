"""The form in which every kind of file gives its rows: a line number, and every cell as text."""

import json
from datetime import timedelta
from decimal import Decimal
from typing import Any, NamedTuple

from ..wording import list_some

# Starts a cell that a workbook or JSON holds as a number, so that no locale's marks are looked for in it.
STORED_NUMBER = "\x01"
UNCALCULATED = "#UNCALCULATED"  # stands for a formula that has no saved result
MAX_CITED_CHARS = 60


class SourceRow(NamedTuple):
    line: int  # counted from 1, as an editor or a spreadsheet shows it
    cells: list[str]


def to_cell_text(value: Any) -> str:
    """A value from a workbook or from JSON, as the text of a cell."""
    if value is None:
        return ""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, bool | dict | list):
        return json.dumps(value, ensure_ascii=False, default=float)
    if isinstance(value, int | Decimal):
        return f"{STORED_NUMBER}{value}"
    if isinstance(value, float):
        if value.is_integer() and abs(value) < 1e18:
            return f"{STORED_NUMBER}{value:.0f}"
        return f"{STORED_NUMBER}{value:.15g}"  # a spreadsheet keeps 15 digits, and the rest is binary noise
    if isinstance(value, timedelta):
        return format_duration(value)
    return str(value)


def format_duration(duration: timedelta) -> str:
    """Such as "37:30:00", where Python would write "1 day, 13:30:00"."""
    sign = "-" if duration < timedelta(0) else ""
    minutes, seconds = divmod(round(abs(duration).total_seconds()), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{sign}{hours}:{minutes:02}:{seconds:02}"


def filled_cells(cells: list[str]) -> list[str]:
    return [cell for cell in cells if cell]


def first_filled_index(cells: list[str]) -> int:
    return cells.index(filled_cells(cells)[0])


def cite_rows(rows: list[SourceRow]) -> str:
    """The first few rows for a note, each as in "7 ('Total 2254.75')"."""
    citations = []
    for row in rows:
        text = " ".join(filled_cells(row.cells)).replace(STORED_NUMBER, "")
        citations.append(f"{row.line:,} ({text[:MAX_CITED_CHARS]!r})")
    return list_some(citations, 3)
