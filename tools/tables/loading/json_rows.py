"""Reads JSON records as rows: a list of objects, or one object on each line."""

import json
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

from ...workers import Refusal
from .rows import SourceRow, to_cell_text

JsonRecord = dict[str, Any]
DECODER = json.JSONDecoder(parse_float=Decimal, parse_constant=str)  # keeps 0.1 exact, and NaN as text


def find_keys(file: Path) -> dict[str, bool]:
    """Every key of any record, with whether it holds only objects and lists."""
    is_nested: dict[str, bool] = {}
    for _, record in read_records(file):
        for key, value in record.items():
            may_be_nested = value is None or isinstance(value, dict | list)
            is_nested[key] = is_nested.get(key, True) and may_be_nested
    return is_nested


def read_json_rows(file: Path, keys: list[str]) -> Iterator[SourceRow]:
    for number, record in read_records(file):
        yield SourceRow(number, [to_cell_text(record.get(key)) for key in keys])


def read_records(file: Path) -> Iterator[tuple[int, JsonRecord]]:
    for number, value in read_values(file):
        if not isinstance(value, dict):
            raise Refusal(f"record {number:,} is not a JSON object. Give one object a line.")
        yield number, value


def read_values(file: Path) -> Iterator[tuple[int, Any]]:
    """The items of the list that the file holds, or else the value on each line, with their numbers."""
    with file.open(encoding="utf-8-sig") as text:
        is_list = text.read(1000).lstrip().startswith("[")
        text.seek(0)
        if is_list:
            yield from enumerate(parse_json(text.read(), first_line=1), 1)
            return
        for number, line in enumerate(text, 1):
            if line.strip():
                yield number, parse_json(line.rstrip(), first_line=number)


def parse_json(text: str, first_line: int) -> Any:
    try:
        return DECODER.decode(text)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise Refusal(f"line {line:,} is not JSON. Give one object a line.") from None
