"""Converts the values that DuckDB returns to values that JSON can hold."""

import datetime
import math
from decimal import Decimal
from typing import Any

ResultRow = tuple[Any, ...]
MAX_EXACT_INTEGER = 2**53  # JavaScript rounds larger ones


def to_json_value(value: Any) -> Any:
    """A number that a JSON reader would round is given as a string of its digits."""
    match value:
        case None | bool() | str():
            return value
        case float():
            return value if math.isfinite(value) else str(value)
        case int() | Decimal() if value == int(value):
            whole = int(value)
            return whole if abs(whole) <= MAX_EXACT_INTEGER else str(whole)
        case Decimal():
            is_exact_as_float = Decimal(repr(float(value))) == value
            return float(value) if is_exact_as_float else f"{value:f}"
        case datetime.datetime() if value.time() == datetime.time():
            return str(value.date())  # date_trunc gives a timestamp even for a date
        case list() | tuple():
            return [to_json_value(item) for item in value]
        case dict():
            return {str(key): to_json_value(item) for key, item in value.items()}
    return str(value)


def truncate(value: Any, max_chars: int) -> Any:
    """The value itself, or the start of its text if that is too long."""
    text = str(value)
    return value if len(text) <= max_chars else f"{text[:max_chars]}…"
