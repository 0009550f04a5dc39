"""Turns the table that goes with an answer into the elements that `AnswerWriter` writes."""

from typing import Any

from ...markup.elements import Node
from ...results.description import TableBlock

MAX_ROWS = 50
MAX_COLUMNS = 12  # more do not fit across a page


def table_nodes(table: TableBlock) -> list[Node]:
    columns = table.columns[:MAX_COLUMNS]
    rows = [(row + [None] * len(columns))[: len(columns)] for row in table.rows[:MAX_ROWS]]
    alignments = [alignment_of([row[index] for row in rows]) for index in range(len(columns))]

    def row_node(tag: str, values: list[Any]) -> Node:
        texts = ["" if value is None else str(value) for value in values]
        return ["tr", {}, *([tag, align, text] for align, text in zip(alignments, texts, strict=True))]

    head: Node = ["thead", {}, row_node("th", columns)]
    body: Node = ["tbody", {}, *(row_node("td", row) for row in rows)]
    return [["table", {}, head, body]] if columns else []


def alignment_of(values: list[Any]) -> dict[str, str]:
    are_numbers = all(isinstance(value, int | float) for value in values if value is not None)
    return {"class": "right"} if values and are_numbers else {}


def describe_omissions(table: TableBlock) -> str:
    """What the document leaves out of the table, or "" if nothing."""
    row_count = table.row_count or len(table.rows)
    shown_rows = min(len(table.rows), MAX_ROWS)
    parts = []
    if row_count > shown_rows:
        parts.append(f"the first {shown_rows} of {row_count:,} rows")
    if len(table.columns) > MAX_COLUMNS:
        parts.append(f"the first {MAX_COLUMNS} of {len(table.columns):,} columns")
    return f"These are {' and '.join(parts)}." if parts else ""
