"""Opens DuckDB with the settings that both loading and querying need."""

from typing import Any

import duckdb

from .limits import DATABASE_GIGABYTES

Database = duckdb.DuckDBPyConnection

SETTINGS: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,  # or a query could read a Python variable by its name
    "memory_limit": f"{DATABASE_GIGABYTES}GiB",
    "async_threads": 1,
}


def connect(*, threads: int, temp_directory: str) -> Database:
    """A new database in memory. With an empty `temp_directory`, it never spills to disk."""
    database = duckdb.connect(config=SETTINGS | {"threads": threads, "temp_directory": temp_directory})
    database.sql("SET TimeZone = 'UTC'")
    database.sql("SET enable_progress_bar = false")  # it would be drawn in the user's terminal
    return database


def fetch_row(database: Database, sql: str) -> tuple[Any, ...]:
    return database.sql(sql).fetchall()[0]


def fetch_value(database: Database, sql: str) -> Any:
    return fetch_row(database, sql)[0]
