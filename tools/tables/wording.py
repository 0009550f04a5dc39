"""Wording that the notes and refusals of the table tools share."""

from collections.abc import Sequence

from .sql import quote_text


def list_some(items: Sequence[str], limit: int = 5) -> str:
    """The first items, and a count of the rest: "a, b and 3 more"."""
    text = ", ".join(items[:limit])
    if len(items) > limit:
        text += f" and {len(items) - limit:,} more"
    return text


def list_available_tables(file_names: Sequence[str]) -> str:
    names = list_some([quote_text(name) for name in file_names], 30)
    return f"The tables are: {names or 'none'}."
