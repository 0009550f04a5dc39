"""Runs one read-only query in a new, locked database that holds only the tables which the query names."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise

import duckdb

from ...workers import Refusal
from ..database import Database, connect
from ..limits import DATABASE_GIGABYTES, QUERYING_WORKER
from ..loaded_table import LoadedColumn, LoadedTable, PreparedQuery, TableView, parquet_column, tables_of
from ..loading.label_keys import plain_spelling_sql
from ..sql import lowercase_tokens, names_in, quote_name, quote_path, quote_text, split_name
from ..wording import list_available_tables, list_some

ONLY_OWN_TABLES = "A query reaches only the user's own tables. Name a file itself, as in FROM 'sales.csv'."
# The lock is what protects the machine. These functions get a clearer refusal than the lock would give,
# or tell only of the engine and its settings.
INTERNAL_FUNCTION_PATTERN = re.compile(
    r"(duckdb|pragma|read|parquet|enable|sniff|json_execute)_\w+|current_setting|query(_table)?|glob"
)
# Matches tokens joined by spaces, as in "select *", "t . *", "columns ( ..." or a query that starts "from".
ALL_COLUMNS_PATTERN = re.compile(r"(select|distinct|[,.]) \*|columns \(|^(from|summarize|pivot|unpivot)")
# What DuckDB adds to a message: a copy of the rewritten query, and suggestions that may not work here.
ERROR_TAIL_PATTERN = re.compile(r"\n+(?:LINE \d|\s*Candidate|Did you mean)| Use TRY\(")
ERROR_PREFIX_PATTERN = re.compile(r"^[\w ]+ Error: ")
MAX_ERROR_CHARS = 600
INTERVAL_TYPE_PATTERN = re.compile(r'\bINTERVAL\b(?!")')  # also within a type, as in INTERVAL[]


@contextmanager
def execute(query: PreparedQuery) -> Iterator[Database]:
    """Start a query, and yield the database from which to fetch its rows. An error becomes a refusal."""
    sql = query["sql"]
    if lowercase_tokens(sql)[:2] == ["show", "tables"]:
        raise Refusal(list_available_tables(query["available"]))
    with locked_database(query["views"], names_in(sql)) as database:
        try:
            check_is_one_select(database, sql)
            check_functions(sql)
            check_utc_offsets(query)
            check_percentages(query)
            yield start_query(database, sql)
        except duckdb.OutOfMemoryException:
            limit = f"the limit of {DATABASE_GIGABYTES} GB of memory for a query"
            raise Refusal(f"This needs more than {limit}. {QUERYING_WORKER.advice}") from None
        except duckdb.Error as error:
            raise Refusal(explain_error(error, query)) from None


@contextmanager
def locked_database(views: list[TableView], used_names: set[str]) -> Iterator[Database]:
    """A database that has these views, can open no other file, and whose settings cannot be changed."""
    # With one thread, rows come in the same order every time, and floating sums to the same last digit.
    with connect(threads=1, temp_directory="") as database:
        create_views(database, views, used_names)
        files = [view["table"]["parquet"] for view in views]
        allowed_paths = [*map(quote_text, files), *map(quote_path, files)]
        database.sql(f"SET allowed_paths = [{', '.join(allowed_paths)}]")
        database.sql("SET ieee_floating_point_ops = false")  # so that 1 / 0 is an error, and not infinity
        database.sql("SET enable_external_access = false")
        database.sql("SET lock_configuration = true")
        yield database


def create_views(database: Database, views: list[TableView], used_names: set[str]) -> None:
    for view in views:
        name = f"{view['schema']}.{quote_name(view['name'])}"
        database.sql(f"CREATE SCHEMA IF NOT EXISTS {view['schema']}")
        database.sql(f"CREATE OR REPLACE VIEW {name} AS {view_sql(view, used_names)}")


def view_sql(view: TableView, used_names: set[str]) -> str:
    """An ambiguous column can be seen as it was written, through *, but fails if the query names it."""
    table = view["table"]
    columns = []
    for index, column in enumerate(table["columns"]):
        value = parquet_column(index)
        if by_row := view.get("replaced_values", {}).get(index):
            values = ", ".join(
                repr(by_row[row]) if row in by_row else "NULL" for row in range(max(by_row) + 1)
            )
            value = f"('[{values}]'::DOUBLE[])[file_row_number + 1]"
        if (change := view.get("change")) and change["column"] == index:
            is_changed = "true" if change["rows"] is None else is_among_rows_sql(change["rows"])
            value += f" + if({is_changed}, {change['amount']}, 0)"
        if column.get("is_spelled_plainly"):
            value = plain_spelling_sql(value)
        if column["ignores_case"]:
            value += " COLLATE NOCASE"
        if column["doubt"] and column["name"].lower() in used_names:
            value = f"error({quote_text(column['doubt'])})::VARCHAR"
        columns.append(f"{value} AS {quote_name(column['name'])}")
    source = f"read_parquet({quote_path(table['parquet'])}, hive_partitioning=false)"
    if "without_rows" in view:
        source += f" WHERE NOT {is_among_rows_sql(view['without_rows'])}"
    if "row_limit" in view:
        source += f" LIMIT {view['row_limit']}"
    return f"SELECT {', '.join(columns)} FROM {source}"


def is_among_rows_sql(rows: list[int]) -> str:
    return f"list_contains('{rows}'::BIGINT[], file_row_number)"


def start_query(database: Database, sql: str) -> Database:
    """Intervals are fetched as text, since Python has no months and would count each as 30 days."""
    database.execute(sql)
    columns = [(name, str(type_name)) for name, type_name, *_ in database.description]
    if not any(INTERVAL_TYPE_PATTERN.search(type_name) for _, type_name in columns):
        return database
    database.abort()
    selected = []
    for number, (name, type_name) in enumerate(columns, 1):
        value = f"#{number}"
        if INTERVAL_TYPE_PATTERN.search(type_name):
            value += "::" + INTERVAL_TYPE_PATTERN.sub("VARCHAR", type_name)
        selected.append(f"{value} AS {quote_name(name)}")
    return database.execute(f"SELECT {', '.join(selected)} FROM ({sql}\n)")


def check_utc_offsets(query: PreparedQuery) -> None:
    """Times that are kept as written can be compared only with others that have the same offset."""
    used_names = names_in(query["sql"])
    columns_by_offset = {}
    for table in tables_of(query):
        for column in used_columns(table, used_names):
            if column["utc_offset"]:
                columns_by_offset[column["utc_offset"]] = f"{column['name']} ({column['utc_offset']})"
    if len(columns_by_offset) > 1:
        raise Refusal(
            f"The times in {list_some(list(columns_by_offset.values()))} have different offsets from UTC. "
            'To compare or subtract them, pass read_as="utc". To keep each, pass read_as="as_written".'
        )


def check_percentages(query: PreparedQuery) -> None:
    """14% is 14 in a document's table and 0.14 in a data file, so a query of both has to convert one."""
    tables = tables_of(query)
    data_files = [table["name"] for table in tables if "printed" not in table]
    used_names = names_in(query["sql"])
    uses_all_columns = selects_all_columns(query["sql"])
    percent_columns = []
    for table in tables:
        if "printed" in table:
            names = table["printed"]["percent_columns"]
            percent_columns += [quote_name(n) for n in names if uses_all_columns or n.lower() in used_names]
    if data_files and percent_columns and not query["percentages_as_printed"]:
        raise Refusal(
            f"The percentages in {list_some(percent_columns)} are as printed, so 14% is 14, but in a file "
            f"such as {data_files[0]}, 14% is 0.14. Divide the printed ones by 100 wherever the query needs "
            'fractions, and pass read_as="percentages=as_printed".'
        )


def selects_all_columns(sql: str) -> bool:
    return bool(ALL_COLUMNS_PATTERN.search(" ".join(lowercase_tokens(sql))))


def check_is_one_select(database: Database, sql: str) -> None:
    kinds = [statement.type.name for statement in database.extract_statements(sql)]
    if not kinds:
        raise Refusal("The query is empty. Write one SELECT.")
    is_select = kinds == ["SELECT"]
    if kinds == ["MULTI"]:  # DuckDB's kind for any statement that holds a PIVOT
        tokens = lowercase_tokens(sql)
        writes = any(token in ("insert", "update", "delete", "merge") for token in tokens)
        is_select = tokens[0] in ("(", "select", "from", "with", "pivot") and not writes
    if not is_select:
        raise Refusal("Only one read-only SELECT can run: nothing is written, set, attached or installed.")


def check_functions(sql: str) -> None:
    for token, following in pairwise(lowercase_tokens(sql)):
        if following == "(" and any(INTERNAL_FUNCTION_PATTERN.fullmatch(part) for part in split_name(token)):
            raise Refusal(f"{token} is not available. {ONLY_OWN_TABLES}")


def explain_error(error: duckdb.Error, query: PreparedQuery) -> str:
    """DuckDB's message, shortened, with what a model needs in order to mend the query."""
    message = ERROR_TAIL_PATTERN.split(str(error))[0]
    message = ERROR_PREFIX_PATTERN.sub("", message).strip()[:MAX_ERROR_CHARS]
    tables = tables_of(query)
    used_names = names_in(query["sql"])

    doubts = []
    for table in tables:
        doubts += [column["doubt"] for column in used_columns(table, used_names) if column["doubt"]]
    if doubts and ("VARCHAR" in message or "read_as" in message):
        return " ".join(doubts)
    if isinstance(error, duckdb.PermissionException):
        return ONLY_OWN_TABLES
    if isinstance(error, duckdb.CatalogException) and "extension" in message:
        return f"{message.partition(',')[0]}, and extensions cannot be loaded."
    if message.startswith("Table with name"):
        return f"{message} {list_available_tables(query['available'])}"
    if "by zero" in message:
        return f"{message} Write a / nullif(b, 0) to get NULL there."
    if "Overflow" in message:
        return f"{message} Cast to DECIMAL(38, 4), HUGEINT or DOUBLE first."
    return "\n".join([message, *(list_columns(table, used_names) for table in tables)])


def list_columns(table: LoadedTable, used_names: set[str]) -> str:
    """A table's columns and their types, with the notes on those that the query uses."""
    columns = [f"{quote_name(column['name'])} {column['type']}" for column in table["columns"]]
    sentences = [f"The columns of {table['name']} are: {list_some(columns, 100)}."]
    for column in used_columns(table, used_names):
        sentences += column["notes"]
    return " ".join(sentences)


def query_notes(query: PreparedQuery) -> list[str]:
    """The notes on the tables that a query reads, and on those of their columns that it uses."""
    tables = tables_of(query)
    used_names = names_in(query["sql"])
    uses_all_columns = selects_all_columns(query["sql"])
    notes = []
    for table in tables:
        columns = table["columns"] if uses_all_columns else used_columns(table, used_names)
        prefix = f"{table['name']}: " if len(tables) > 1 else ""
        notes += [prefix + note for note in table["notes"] + column_notes(columns)]
    return notes


def used_columns(table: LoadedTable, used_names: set[str]) -> list[LoadedColumn]:
    return [column for column in table["columns"] if column["name"].lower() in used_names]


def column_notes(columns: list[LoadedColumn]) -> list[str]:
    notes = []
    for column in columns:
        notes += column["notes"]
        if column["doubt"]:
            notes.append(column["doubt"])
    return notes
