"""A table's results as people, receipts and a small model get them."""

from typing import Any

from .names import listed, literal, quoted

Json = dict[str, Any]
LONGEST_NOTE = 800
ROWS_IN_BRIEF = 20


def remarks(notes: list[str]) -> list[Json]:
    return [{"type": "text", "text": note, "quiet": True} for note in notes]


def describe_result(result: Json) -> Json:
    shown, notes = result.get("_display", {}), result.get("notes", [])
    cells, count = {"columns": result["columns"], "rows": result["rows"]}, result.get("row_count", 0)
    more = {"row_count": count} if count > len(result["rows"]) else {}
    # An edited result has no display, and a download would not give its rows.
    blocks = [{"type": "text", "title": "SQL", "text": shown["sql"]}] if shown else []
    blocks += [
        {"type": "table", **cells, **more, "downloads": ["csv", "xlsx"] if shown else []},
        *remarks(notes),
    ]
    if "image" in shown:
        blocks.append({"type": "image", **{key: shown[key] for key in ("image", "dark", "alt")}})
    name = f"the query of {listed(result['tables'])}" if result.get("tables") else "a query of no table"
    lines = [
        ", ".join(
            f"{column}: {'NULL' if cell is None else cell}"
            for column, cell in zip(result["columns"], row, strict=False)
        )
        for row in result["rows"][:ROWS_IN_BRIEF]
    ]
    lines += [f"({count:,} rows in all)"] * (count > len(lines))
    return {
        "blocks": blocks,
        "sources": [{"name": name, **cells}, {"name": name, "text": {"row_count": count, "notes": notes}}],
        "brief": "\n".join([*(lines or ["No rows match."]), *notes]),
    }


def describe_tables(result: Json) -> Json:
    blocks, sources, facts = [], [], ["name", "type", "nulls", "min", "max", "values"]
    for table in result["tables"]:
        name, columns = table["name"], table["columns"]
        about = {"columns": facts, "rows": [[column.get(fact, "") for fact in facts] for column in columns]}
        first = {"columns": [column["name"] for column in columns], "rows": table["rows"]}
        if columns:
            blocks.append({"type": "table", "title": f"{name}: {table['row_count']:,} rows", **about})
            blocks.append({"type": "table", "title": "First rows", **first})
        blocks += remarks(table["notes"])
        summary = {"row_count": table["row_count"], "column_count": len(columns), "notes": table["notes"]}
        sources += [
            {"name": f"the description of {name}", **part} for part in ({"text": summary}, about, first)
        ]
    return {"blocks": blocks, "sources": sources, "brief": in_brief(result["tables"])}


def in_brief(tables: list[Json]) -> str:
    """Enough to get a first query right. Examples go first when there is no room, and then the end."""
    for examples in (6, 1, 0):
        lines = [
            f"Table {literal(table['name'])}, {table['row_count']:,} rows: "
            + ", ".join(column_in_brief(column, examples) for column in table["columns"])
            for table in tables
            if table["columns"]
        ]
        text = "\n".join(
            ["Use query_tables.", *lines, *(note for table in tables for note in table["notes"])]
        )
        if len(text) <= LONGEST_NOTE:
            return text
    rest = "… describe_table has the rest."
    return text[: LONGEST_NOTE - len(rest)] + rest


def column_in_brief(column: Json, examples: int) -> str:
    text = f"{quoted(column['name'])} {column['type'].partition('(')[0]}"
    if examples and column.get("values"):
        return f"{text} ({listed([literal(value) for value in column['values']], examples)})"
    return (
        f"{text} ({column['min']} to {column['max']})"
        if examples > 1 and column.get("min") is not None
        else text
    )
