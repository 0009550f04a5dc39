"""Formats the texts and numbers on a chart, and fits them to the room that there is."""

import datetime
import math
import textwrap
import unicodedata
from decimal import Decimal
from typing import Any

from matplotlib import ticker

from ..querying.json_values import to_json_value
from .chart import Axes

AXIS_WIDTH_CHARS = 40  # how many characters of labels fit side by side
MAX_SLANTED_LABELS = 15
SLANTED_LABEL_CHARS = 16
MAX_TICKS = 7
ROUND_STEPS = [1, 2, 5, 10]
LARGE_NUMBER_SUFFIXES = ((1e12, "T"), (1e9, "B"), (1e6, "M"))
MAX_SUFFIXED_NUMBER = 1e15


def format_labels(values: list[Any]) -> list[str]:
    """Dates that all start a month are shown as months, and those that all start a year as years."""
    if not all(is_start_of_month(value) for value in values):
        return [format_label(value) for value in values]
    date_format = "%Y" if all(value.month == 1 for value in values) else "%b %Y"
    return [value.strftime(date_format) for value in values]


def format_label(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "(empty)" if value is None else " ".join(str(to_json_value(value)).split())


def wrap(text: str, width: int, max_lines: int = 2) -> str:
    """Break a text into lines. A very long one loses its middle, since labels often differ at the end."""
    chars_per_line = width * len(text) // display_width(text) if text else width
    lines = textwrap.wrap(text, chars_per_line)
    if len(lines) > max_lines:
        lines = [*lines[: max_lines - 1], f"…{text[1 - chars_per_line :]}"]
    return "\n".join(lines)


def display_width(text: str) -> int:
    """In Latin letters. A Chinese or Japanese character is as wide as two."""
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in text)


def width_side_by_side(labels: list[str]) -> int:
    return len(labels) * (max(display_width(line) for label in labels for line in label.split("\n")) + 1)


def set_x_labels(axes: Axes, positions: list[float], labels: list[str], are_times: bool) -> None:
    """Where labels do not fit side by side, times are thinned out. Names cannot be inferred, and slant."""
    if width_side_by_side(labels) <= AXIS_WIDTH_CHARS:
        axes.set_xticks(positions, labels)
    elif are_times:
        labels = [label.replace(" ", "\n") for label in labels]
        step = math.ceil(width_side_by_side(labels) / AXIS_WIDTH_CHARS)
        axes.set_xticks(positions[::step], labels[::step])
    else:
        step = math.ceil(len(labels) / MAX_SLANTED_LABELS)
        labels = [wrap(label, SLANTED_LABEL_CHARS, max_lines=1) for label in labels[::step]]
        axes.set_xticks(positions[::step], labels, rotation=45, ha="right", rotation_mode="anchor")


def style_value_axis(
    axis: Any, values: list[float], has_grid: bool = True, width_chars: int = AXIS_WIDTH_CHARS
) -> None:
    are_whole = all(value.is_integer() for value in values)
    tick_count = MAX_TICKS
    if axis.axis_name == "x":
        tick_chars = len(format_tick(float(f"{max(values, key=abs):.2g}"))) + 2
        tick_count = min(MAX_TICKS, max(2, width_chars // tick_chars))
    axis.set_major_locator(ticker.MaxNLocator(tick_count, integer=are_whole, steps=ROUND_STEPS))
    axis.set_major_formatter(format_tick)
    axis.grid(has_grid)


def format_tick(value: float, _position: object = None) -> str:
    for size, suffix in LARGE_NUMBER_SUFFIXES:
        if size <= abs(value) < MAX_SUFFIXED_NUMBER:
            return f"{value / size:,.10g}{suffix}"
    return f"{value:,.10g}"


def format_value(value: float) -> str:
    """A short form of a value, to stand at the end of its bar."""
    is_shown_whole = 1_000 <= abs(value) < 1_000_000
    return format_tick(round(value) if is_shown_whole else float(f"{value:.4g}"))


def is_number(value: Any) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


def is_start_of_month(value: Any) -> bool:
    if isinstance(value, datetime.datetime) and value.time() != datetime.time():
        return False
    return isinstance(value, datetime.date) and value.day == 1
