"""Describes the results of the table tools for people, for receipts and for small models.

Each description has `blocks` to show on a card, `sources` to check an answer against, and a `brief` text.
"""

import re
from typing import Any

from ..advice import note_blocks, without_advice
from ..documents.wording import pluralize
from .filters import find_filters
from .sql import quote_name, quote_text
from .wording import list_some

Json = dict[str, Any]
MAX_SUMMARY_CHARS = 800
MAX_BRIEF_ROWS = 20
MAX_COLUMNS_IN_NAME = 3
FILE_SUFFIX_PATTERN = re.compile(r"\.[a-z]\w{1,6}(?=$|[/#])", re.IGNORECASE)
COLUMN_FACTS = ["name", "type", "nulls", "min", "max", "values"]


def describe_query_result(result: Json) -> Json:
    notes = result.get("notes", [])
    row_count = result.get("row_count", 0)
    table_names = result.get("tables")
    name = f"the query of {list_some(table_names)}" if table_names else "a query of no table"
    for_review = {
        key: value for key, value in result.get("_display", {}).items() if key in ("scales", "excerpts")
    }
    if sql := result.get("_display", {}).get("sql"):
        for_review["filters"] = find_filters(sql)
    return {
        "blocks": query_blocks(result),
        "sources": [
            {"name": name, "columns": result["columns"], "rows": result["rows"], **for_review},
            {"name": name, "text": {"row_count": row_count, "notes": notes}},
        ],
        "brief": "\n".join([*brief_rows(result), *notes]),
    }


def query_blocks(result: Json) -> list[Json]:
    """The query, its rows, the notes and any chart."""
    # A result that a person has edited has no display, and a download would not give its rows.
    display = result.get("_display", {})
    blocks = []
    if display:
        blocks.append({"type": "text", "title": "SQL", "text": display["sql"]})

    table = {"type": "table", "columns": result["columns"], "rows": result["rows"]}
    if result.get("row_count", 0) > len(result["rows"]):
        table["row_count"] = result["row_count"]
    table["downloads"] = ["csv", "xlsx"] if display else []
    table |= {"with_answer": True, "query": display.get("sql", ""), "name": download_name(result)}
    table["title"] = caption(display.get("title", ""), display.get("sources", []))
    blocks.append(table)

    warning = display.get("warning")
    blocks += note_blocks(*[note for note in result.get("notes", []) if note != warning])
    if "image" in display:
        blocks.append({"type": "image", **{key: display[key] for key in ("image", "dark", "alt", "name")}})
    if warning:
        blocks.append({"type": "text", "text": without_advice(warning), "warning": True})
    return blocks


def caption(title: str, sources: list[str]) -> str:
    origin = f"From {'; '.join(sources)}" if sources else ""
    return " · ".join(part for part in (title, origin) if part)


def download_name(result: Json) -> str:
    """The result's title or else, such as "sales Region Revenue", its first table and its first columns."""
    if title := result.get("_display", {}).get("title"):
        return str(title)
    tables = [FILE_SUFFIX_PATTERN.sub("", name) for name in result.get("tables", [])]
    return " ".join([*tables[:1], *map(str, result["columns"][:MAX_COLUMNS_IN_NAME])])


def brief_rows(result: Json) -> list[str]:
    """The first rows, each as a line such as "Region: North, Pay: 11.5"."""
    lines = []
    for row in result["rows"][:MAX_BRIEF_ROWS]:
        cells = ["NULL" if cell is None else cell for cell in row]
        pairs = zip(result["columns"], cells, strict=False)
        lines.append(", ".join(f"{column}: {cell}" for column, cell in pairs))
    if result.get("row_count", 0) > len(lines):
        lines.append(f"({result['row_count']:,} rows in all)")
    return lines or ["No rows match."]


def describe_table_result(result: Json) -> Json:
    blocks = []
    sources = []
    for table in result["tables"]:
        columns = table["columns"]
        fact_rows = [[column.get(fact, "") for fact in COLUMN_FACTS] for column in columns]
        facts = {"columns": COLUMN_FACTS, "rows": fact_rows}
        first_rows = {"columns": [column["name"] for column in columns], "rows": table["rows"]}
        if columns:
            blocks.append(
                {"type": "table", "title": f"{table['name']}: {table['row_count']:,} rows", **facts}
            )
            blocks.append({"type": "table", "title": "First rows", **first_rows})
        blocks += note_blocks(*table["notes"])

        counts = {"row_count": table["row_count"], "column_count": len(columns), "notes": table["notes"]}
        for content in ({"text": counts}, facts, first_rows):
            sources.append({"name": f"the description of {table['name']}", **content})
    return {"blocks": blocks, "sources": sources, "brief": summarize_tables(result["tables"])}


def count_rows_and_columns(tables: list[Json]) -> str:
    """What a person is told of an attached file: the size of each table, or why it cannot be read."""
    sizes = []
    for table in tables:
        if table["columns"]:
            sizes.append(
                f"{pluralize(table['row_count'], 'row')}, {pluralize(len(table['columns']), 'column')}"
            )
        else:
            sizes += [without_advice(note) for note in table["notes"]]
    return "; ".join(sizes)


def summarize_tables(tables: list[Json]) -> str:
    """A short text from which a model can write its first query.

    If it is too long, it is tried with fewer example values, and at last cut off.
    """
    for example_count in (6, 1, 0):
        lines = ["Use query_tables."]
        lines += [summarize_table(table, example_count) for table in tables if table["columns"]]
        lines += [note for table in tables for note in table["notes"]]
        text = "\n".join(lines)
        if len(text) <= MAX_SUMMARY_CHARS:
            return text
    ending = "… describe_table has the rest."
    return text[: MAX_SUMMARY_CHARS - len(ending)] + ending


def summarize_table(table: Json, example_count: int) -> str:
    columns = ", ".join(summarize_column(column, example_count) for column in table["columns"])
    return f"Table {quote_text(table['name'])}, {table['row_count']:,} rows: {columns}"


def summarize_column(column: Json, example_count: int) -> str:
    type_name = column["type"].partition("(")[0]
    text = f"{quote_name(column['name'])} {type_name}"
    if example_count > 0 and column.get("values"):
        values = [quote_text(value) for value in column["values"]]
        return f"{text} ({list_some(values, example_count)})"
    if example_count > 1 and column.get("min") is not None:
        return f"{text} ({column['min']} to {column['max']})"
    return text
