"""Reads the rows of a text file whose cells are separated by commas, semicolons, tabs or bars."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from ...workers import Refusal
from .numbers import parse_number
from .rows import SourceRow
from .staging import MAX_ROW_CHARS

SEPARATORS = "\t;|,"  # the first wins a tie
SAMPLE_CHARS = 50_000
SAMPLE_LINES = 200
DECLARED_SEPARATOR_PATTERN = re.compile(r'"?sep=(.)')  # a first line that Excel understands
PROTECTED_CELL_PATTERN = re.compile(r'^="(.*)"$')  # ="007", which keeps Excel from dropping the zeros


def read_csv_rows(file: Path, separator: str, notes: list[str]) -> Iterator[SourceRow]:
    """The rows of a UTF-8 file, with their cells trimmed."""
    csv.field_size_limit(MAX_ROW_CHARS)
    row_lines: list[str] = []  # the lines of the current row, which are several if a cell has line breaks

    def record_lines(lines: Iterable[str]) -> Iterator[str]:
        for line in lines:
            row_lines.append(line)
            yield line

    line_number = 1
    was_trimmed = False
    with file.open(encoding="utf-8-sig", newline="") as text:
        try:
            for row in csv.reader(record_lines(text), delimiter=separator, skipinitialspace=True):
                if len(row_lines) > 1 or (row and row[-1].endswith("\n")):
                    check_quotes(row_lines, separator)
                cells = [cell.strip() for cell in row]
                was_trimmed = was_trimmed or cells != row
                if '="' in row_lines[0]:
                    cells = [PROTECTED_CELL_PATTERN.sub(r"\1", cell) for cell in cells]
                if line_number > 1 or not DECLARED_SEPARATOR_PATTERN.match(row_lines[0]):
                    yield SourceRow(line_number, cells)
                line_number += len(row_lines)
                row_lines.clear()
        except csv.Error as error:
            raise Refusal(explain_csv_error(error, line_number, len(row_lines))) from None
    if was_trimmed:
        notes.append("Spaces around cells were trimmed.")


def explain_csv_error(error: csv.Error, line_number: int, line_count: int) -> str:
    if "field limit" in str(error) and line_count == 1:
        return f"line {line_number:,} is over the limit of {MAX_ROW_CHARS:,} characters."
    if "expected after" in str(error):
        return (
            f"a quote on line {line_number:,} is not closed at the end of its cell. "
            "Close it or remove it, and double any quote inside a cell."
        )
    return f"a quote on line {line_number:,} is never closed. Close it or remove it."


def check_quotes(lines: list[str], separator: str) -> None:
    """Raise csv.Error if a row spans lines because of a stray quote, which swallows the rows after it."""
    # The strict reader also rejects spaces after a closing quote, which do no harm.
    lines = [re.sub(rf'" +(?={re.escape(separator)}|\s*$)', '"', line) for line in lines]
    list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))


def detect_separator(file: Path) -> str:
    """The separator that gives the most rows of one width."""
    with file.open(encoding="utf-8-sig") as text:
        first_lines = text.read(SAMPLE_CHARS).split("\n")[:SAMPLE_LINES]
    lines = [line for line in first_lines if line.strip()]

    if lines and (declared := DECLARED_SEPARATOR_PATTERN.match(lines[0])):
        return declared[1]
    if is_one_column_of_numbers(lines):
        return ";"  # any commas are inside the numbers
    scores = {separator: count_rows_of_usual_width(lines, separator) for separator in SEPARATORS}
    best = max(scores, key=lambda separator: scores[separator])
    is_convincing = scores[best] > 1 or scores[best] > len(lines) / 4
    return best if is_convincing else ","


def is_one_column_of_numbers(lines: list[str]) -> bool:
    if len(lines) < 2 or "," in lines[0]:
        return False
    data_lines = lines[1:-1] or lines[1:]  # the sample may end in the middle of its last line
    return all(parse_number(line.strip()) for line in data_lines)


def count_rows_of_usual_width(lines: list[str], separator: str) -> int:
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(widths.values(), default=0)
