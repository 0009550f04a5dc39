"""Reads JSON records as rows. They may be in a list, one on each line, or in lists under an object's keys."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from ...workers import Refusal
from .rows import SourceRow, to_cell_text

RECORDS_ADVICE = 'A table needs records such as {"name": "Bolt", "count": 4}.'
NOT_SPACE_PATTERN = re.compile(r"\S")
DECODER = json.JSONDecoder(parse_float=Decimal, parse_constant=str)  # keeps 0.1 exact, and NaN as text


class RecordList(NamedTuple):
    read: Callable[[], Iterable[Any]]  # called more than once, so that a large file need not be in memory
    key: str = ""  # where the list is in the file, such as "data.items"


def find_record_lists(file: Path) -> list[RecordList]:
    """The lists of records in a UTF-8 file. Each is a table."""
    if has_record_on_each_line(file):
        return [RecordList(lambda: read_lines(file))]
    values = parse_values(file.read_text("utf-8-sig"))
    if len(values) != 1:
        return [RecordList(lambda: values)]
    (document,) = values
    if isinstance(document, list):
        return [RecordList(lambda: document)]

    lists = dict(find_lists(document))
    record_keys = [key for key, items in lists.items() if any(isinstance(item, dict) for item in items)]
    # A list that is empty or holds lists was meant as the rows too. Its refusal will say what is wrong.
    other_keys = [key for key, items in lists.items() if all(isinstance(item, list) for item in items)]
    if keys := record_keys or other_keys[:1]:
        return [RecordList(lists[key].copy, key) for key in keys]

    # As one record, {"a": [1, 2], "b": [3, 4]} would count as one row. Its keys may be columns or rows.
    fields = list(document.values()) if isinstance(document, dict) else []
    if fields and all(isinstance(field, dict | list) for field in fields):
        raise Refusal(f"it is valid JSON, but has no list of records. {RECORDS_ADVICE}")
    return [RecordList(lambda: [document])]


def has_record_on_each_line(file: Path) -> bool:
    """Whether the first line is a whole object, and is either followed by more or in a JSON Lines file."""
    with file.open(encoding="utf-8-sig") as text:
        lines = list(islice((line for line in text if line.strip()), 2))
    if not lines or (len(lines) == 1 and file.suffix.lower() == ".json"):
        return False
    try:
        return isinstance(DECODER.decode(lines[0]), dict)
    except json.JSONDecodeError:
        return False


def read_lines(file: Path) -> Iterator[Any]:
    with file.open(encoding="utf-8-sig") as text:
        for number, line in enumerate(text, 1):
            yield from parse_values(line.rstrip(), first_line=number)


def parse_values(text: str, first_line: int = 1) -> list[Any]:
    """The JSON values that follow one another in a text. Usually there is one."""
    values = []
    position = 0
    while start := NOT_SPACE_PATTERN.search(text, position):
        try:
            value, position = DECODER.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            place = f"line {first_line + error.lineno - 1:,}, column {error.colno:,}"
            raise Refusal(f"it is not valid JSON at {place} ({error.msg}). Mend it there.") from None
        values.append(value)
    return values


def find_lists(value: Any, path: str = "") -> Iterator[tuple[str, list[Any]]]:
    """Each list that is reached through objects alone, with its keys joined by points."""
    if isinstance(value, list):
        yield path, value
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from find_lists(item, f"{path}.{key}" if path else key)


def find_keys(records: RecordList) -> dict[str, bool]:
    """Every key of any record, with whether it holds only objects and lists."""
    under_key = f" under {records.key}" if records.key else ""
    is_nested: dict[str, bool] = {}
    for number, record in enumerate(records.read(), 1):
        if not isinstance(record, dict):
            raise Refusal(
                f"it is valid JSON, but item {number:,}{under_key} is not an object. {RECORDS_ADVICE}"
            )
        for key, value in record.items():
            may_be_nested = value is None or isinstance(value, dict | list)
            is_nested[key] = is_nested.get(key, True) and may_be_nested
    if not is_nested:
        raise Refusal(f"it is empty: there are no records{under_key}.")
    return is_nested


def read_json_rows(records: RecordList, keys: list[str]) -> Iterator[SourceRow]:
    for number, record in enumerate(records.read(), 1):
        yield SourceRow(number, [to_cell_text(record.get(key)) for key in keys])
