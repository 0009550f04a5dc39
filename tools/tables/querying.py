"""What a querying worker does. Each query gets a new, locked database that holds only the tables it names."""

import datetime
import json
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from itertools import pairwise
from pathlib import Path
from typing import Any

import duckdb

from ..workers import Refusal
from .limits import LONGEST_CELL, LONGEST_RESULT, MOST_ROWS
from .names import exactly, listed, literal, parts, quoted, tables_in, tokens

Json = dict[str, Any]
MOST_CELLS_DRAWN = 2_000_000
ONLY_FILES = "A query reaches only the user's own tables. Name a file itself, as in FROM 'sales.csv'."
# The lock is what protects. These tell only of the engine and the machine, or would meet the lock anyway.
INTERNAL = re.compile(
    r"(duckdb|pragma|read|parquet|enable|sniff|json_execute)_\w+|current_setting|query(_table)?|glob"
)


def connect(**settings: Any) -> Any:
    extensions = dict.fromkeys(("autoinstall_known_extensions", "autoload_known_extensions"), False)
    fixed: Json = {"memory_limit": "1GiB", "python_enable_replacements": False, "async_threads": 1}
    database = duckdb.connect(config=extensions | fixed | settings)
    database.sql("SET TimeZone = 'UTC'")
    return database


@contextmanager
def locked(tables: list[Json], words: set[str]) -> Iterator[Any]:
    # With one thread, rows come in the same order every time, and floating sums to the same last digit.
    with connect(threads=1, temp_directory="") as database:
        for table in tables:
            columns = ", ".join(
                # A doubtful column may be looked at as it was written, through *, but not worked with.
                f"error({literal(column['doubt'])})::VARCHAR AS {quoted(column['name'])}"
                if column["doubt"] and column["name"].lower() in words
                else f"v{n} AS {quoted(column['name'])}"
                for n, column in enumerate(table["columns"])
            )
            source = f"read_parquet({exactly(table['parquet'])}, hive_partitioning=false)"
            for schema, view in table["views"]:
                database.sql(f"CREATE SCHEMA IF NOT EXISTS {schema}")
                database.sql(f"CREATE OR REPLACE VIEW {schema}.{view} AS SELECT {columns} FROM {source}")
        allowed = ", ".join(f"{literal(t['parquet'])}, {exactly(t['parquet'])}" for t in tables)
        database.sql(f"SET allowed_paths = [{allowed}]; SET ieee_floating_point_ops = false")
        database.sql("SET enable_external_access = false; SET lock_configuration = true")
        yield database


@contextmanager
def running(sql: str, tables: list[Json], available: list[str]) -> Iterator[tuple[Any, list[str]]]:
    """A database in which the query has started, and the notes on what it reads."""
    found = [token[0].lower() for token in tokens(sql)]
    words = {part for token in found if not token.startswith("'") for part in parts(token)}
    starred = re.search(
        r"(select|distinct|[,.]) \*|columns \(|^(from|summarize|pivot|unpivot)", " ".join(found)
    )
    notes = [
        f"{table['name']}: {note}" if len(tables) > 1 else note
        for table in tables
        for note in table["notes"]
        + notes_on([c for c in table["columns"] if starred or c["name"].lower() in words])
    ]
    if found[:2] == ["show", "tables"]:
        raise Refusal(tables_in(available))
    with locked(tables, words) as database:
        try:
            check(database, sql, found)
            yield database.execute(sql), notes
        except duckdb.OutOfMemoryException:
            raise MemoryError from None
        except duckdb.Error as error:
            raise Refusal(explained(error, tables, available, words)) from None


def notes_on(columns: list[Json]) -> list[str]:
    return [note for column in columns for note in [*column["notes"], column["doubt"]] if note]


def check(database: Any, sql: str, found: list[str]) -> None:
    kinds = [statement.type.name for statement in database.extract_statements(sql)]
    if kinds == ["MULTI"]:  # as a PIVOT is; it reads only if it can stand as a subquery
        kinds = ["SELECT"] if found[0] in ("(", "select", "from", "with", "pivot") else kinds
        kinds += [word for word in found if word in ("insert", "update", "delete", "merge")]
    if kinds != ["SELECT"]:
        raise Refusal("Only one read-only SELECT can run: nothing is written, set, attached or installed.")
    for word, after in pairwise(found):
        if after == "(" and any(map(INTERNAL.fullmatch, parts(word))):
            raise Refusal(f"{word} is not available. {ONLY_FILES}")


def explained(error: Exception, tables: list[Json], available: list[str], words: set[str]) -> str:
    text = re.split(r"\n+(?:LINE \d|\s*Candidate|Did you mean)| Use TRY\(", str(error))[0]
    text = re.sub(r"^[\w ]+ Error: ", "", text).strip()[:600]
    doubts = [c["doubt"] for t in tables for c in t["columns"] if c["doubt"] and c["name"].lower() in words]
    if doubts and ("VARCHAR" in text or "read_as" in text):
        return " ".join(doubts)
    if isinstance(error, duckdb.PermissionException):
        return ONLY_FILES
    if "extension" in text and isinstance(error, duckdb.CatalogException):
        return f"{text.partition(',')[0]}, and extensions cannot be loaded."
    if text.startswith("Table with name"):
        return f"{text} {tables_in(available)}"
    if "by zero" in text:
        return f"{text} Write a / nullif(b, 0) to get NULL there."
    if "Overflow" in text:
        return f"{text} Cast to DECIMAL(38, 4), HUGEINT or DOUBLE first."
    for table in tables:
        columns = [f"{quoted(column['name'])} {column['type']}" for column in table["columns"]]
        notes = [note for c in table["columns"] if c["name"].lower() in words for note in c["notes"]]
        text += " ".join([f"\nThe columns of {table['name']} are: {listed(columns, 100)}.", *notes])
    return text


def query(sql: str, tables: list[Json], available: list[str], chart: str | None) -> Json:
    with running(sql, tables, available) as (database, notes):
        columns = [column[0] for column in database.description]
        wanted = max(MOST_ROWS, MOST_CELLS_DRAWN // len(columns) if chart else 0)
        fetched = database.fetchmany(wanted + 1)
        count = len(fetched)
        if count > wanted:
            database.abort()
            count = database.execute(f"SELECT count(*) FROM ({sql}\n)").fetchall()[0][0]
    rows, room = [], LONGEST_RESULT
    for row in fetched[:MOST_ROWS]:
        cells = [plain(value) for value in row]
        if any(len(str(cell)) > LONGEST_CELL for cell in cells):
            cells = [c if len(str(c)) <= LONGEST_CELL else f"{str(c)[:LONGEST_CELL]}…" for c in cells]
            notes.append(f"Cells are cut at {LONGEST_CELL:,} characters; the download has them whole.")
        if any(isinstance(value, float) and not math.isfinite(value) for value in row):
            notes.append("Some values are infinite or undefined (inf, nan), as after an overflow.")
        if (room := room - len(json.dumps(cells, ensure_ascii=False))) < 0:
            break
        rows.append(cells)
    if len(rows) < count:
        notes.append(f"These are the first {len(rows):,} of {count:,} rows. The user can download them all.")
    display = {}
    if chart:
        from .charts import draw  # matplotlib is slow to load

        try:
            if count > wanted:
                raise Refusal(f"it takes up to {wanted:,} rows. Group or sample them.")
            display = draw(chart, columns, fetched, notes)
        except Refusal as cause:
            notes.append(f"No chart was drawn: {cause}")
    result = {"notes": list(dict.fromkeys(notes)), "row_count": count, "columns": columns, "rows": rows}
    return result | {"_display": display}


def export(sql: str, tables: list[Json], available: list[str], format: str, file: str) -> None:
    from .exports import WRITERS

    with running(sql, tables, available) as (database, _):
        columns = [column[0] for column in database.description]
        rows = (row for batch in iter(lambda: database.fetchmany(2048), []) for row in batch)
        WRITERS[format](Path(file), columns, rows)


def describe(table: Json) -> Json:
    with locked([table | {"views": [["main", "t"]]}], set()) as database:

        def ask(question: str, columns: list[Json]) -> dict[str, Any]:
            asked = "".join(f", {question.format(quoted(column['name']))}" for column in columns)
            answers = database.sql(f"SELECT count(*){asked} FROM t").fetchall()[0]
            return dict(zip(["", *(column["name"] for column in columns)], answers, strict=True))

        facts = ask(
            "(count(*) - count({0}), min({0}), max({0}), approx_count_distinct({0}))", table["columns"]
        )
        few = [c for c in table["columns"] if c["type"] == "VARCHAR" and 0 < facts[c["name"]][3] < 20]
        values = ask("list_sort(list(DISTINCT {0}))", few)
        rows = [list(map(brief, row)) for row in database.sql("FROM t LIMIT 3").fetchall()]
    columns = []
    for name, type in ((column["name"], column["type"]) for column in table["columns"]):
        nulls, low, high, _ = map(brief, facts[name])
        seen = [brief(value) for value in values.get(name, []) if value is not None]
        span = {"values": seen} if seen else {"min": low, "max": high}
        columns.append({"name": name, "type": type, "nulls": nulls, **span})
    notes, count = table["notes"] + notes_on(table["columns"]), facts[""]
    return {"name": table["name"], "row_count": count, "notes": notes, "columns": columns, "rows": rows}


def brief(value: Any) -> Any:
    return cell if len(str(cell := plain(value))) <= 80 else f"{str(cell)[:80]}…"


def plain(value: Any) -> Any:
    """As JSON. A number that a JSON reader would round goes as its digits."""
    match value:
        case None | bool() | str():
            return value
        case float():
            return value if math.isfinite(value) else str(value)
        case int() | Decimal() if value == int(value):
            return int(value) if abs(int(value)) <= 2**53 else str(int(value))
        case Decimal():
            return float(value) if Decimal(repr(float(value))) == value else f"{value:f}"
        case datetime.datetime() if value.time() == datetime.time():  # date_trunc gives a timestamp
            return str(value.date())
        case list() | tuple():
            return list(map(plain, value))
        case dict():
            return {str(key): plain(item) for key, item in value.items()}
    return str(value)
