"""A query reads the user's own tables, and can do nothing else."""

import pytest

from fakes.systems import HAS_SYMLINKS, IS_WINDOWS
from glassloop.tools.tables.querying import execution


@pytest.fixture(autouse=True)
def other(save, tmp_path):
    save("mine.csv", "A\n1\n")
    (tmp_path / "other.csv").write_text("A\nnot yours\n")
    return tmp_path / "other.csv"


def test_files_that_are_outside_hidden_or_ignored_are_not_tables(tables, save, folder, other):
    for name in (".hidden.csv", "ignored.csv"):
        save(name, "A\nnot yours\n")
    save(".gitignore", "ignored.csv")
    if HAS_SYMLINKS:
        (folder / "link.csv").symlink_to(other)
    for name in (other, "../other.csv", "link.csv", ".hidden.csv", "ignored.csv", "ignored", "*.csv"):
        for call, argument in ((tables.query_tables, f"FROM '{name}'"), (tables.describe_table, str(name))):
            with pytest.raises(ValueError, match=r"out of the folder|hidden or ignored|There is no table"):
                call(argument)


@pytest.mark.skipif(IS_WINDOWS, reason="Windows allows no star in a name.")
def test_a_name_with_a_star_reads_only_its_own_file(tables, save):
    save("z*.csv", "A,B\n" + "a fairly long name of a thing,5\n" * 20_000)
    save("z2.csv", "A,B\nnot asked for,1\n")
    assert tables.query_tables("SELECT count(*) FROM 'z*.csv'")["rows"] == [[20_000]]


@pytest.mark.parametrize(
    "sql",
    [
        "FROM read_csv('{}')",
        "FROM read_text('{}')",
        "FROM glob('{}')",
        "FROM duckdb_settings()",
        "FROM $${}$$",
    ],
)
def test_a_query_cannot_open_a_file_itself(tables, other, sql):
    with pytest.raises(ValueError, match=r"only the user's own tables|syntax error"):
        tables.query_tables(sql.format(other))


@pytest.mark.parametrize(
    "sql",
    [
        "COPY mine TO '{}'",
        "COPY (PIVOT mine ON A) TO '{}'",
        "CREATE TABLE t AS PIVOT mine ON A",
        "DELETE FROM mine",
        "DROP VIEW mine",
        "ATTACH '{}'",
        "SET enable_external_access = true",
        "PRAGMA threads = 8",
        "LOAD json",
        "SELECT 1; SELECT 2",
    ],
)
def test_only_one_select_runs(tables, other, sql):
    with pytest.raises(ValueError, match="Only one read-only SELECT"):
        tables.query_tables(sql.format(other))
    assert other.read_text() == "A\nnot yours\n"


def test_the_database_is_locked_even_without_those_checks(other):
    import duckdb

    with execution.locked_database([], set()) as database:
        for sql in ("FROM read_csv('{}')", "COPY (SELECT 1) TO '{}'", "LOAD '{}'", "SET threads = 8"):
            with pytest.raises(duckdb.Error, match=r"disabled|locked"):
                database.execute(sql.format(other)).fetchall()
        automatic = "SELECT value FROM duckdb_settings() WHERE name LIKE 'auto%known_extensions'"
        assert database.sql(automatic).fetchall() == [("false",), ("false",)]


def test_a_function_of_an_extension_is_refused(tables):
    with pytest.raises(ValueError, match="extensions cannot be loaded"):
        tables.query_tables("SELECT excel_text(1, '0')")
