import os
import sys
import threading
from dataclasses import replace

import pytest

from glassloop.tools import Files
from glassloop.tools.tables import Tables, exports, limits, querying, tools

ENDLESS = "SELECT sum(hash(a.range + b.range)) FROM range(1000000) a, range(1000000) b"


@pytest.fixture(autouse=True)
def other(save, tmp_path):
    save("mine.csv", "A\n1\n")
    (tmp_path / "other.csv").write_text("A\nnot yours\n")
    return tmp_path / "other.csv"


def test_files_that_are_outside_hidden_or_ignored_are_not_tables(tables, save, folder, other):
    for name in (".hidden.csv", "ignored.csv"):
        save(name, "A\nnot yours\n")
    save(".gitignore", "ignored.csv")
    (folder / "link.csv").symlink_to(other)
    for name in (other, "../other.csv", "link.csv", ".hidden.csv", "ignored.csv", "ignored", "*.csv"):
        for call, argument in ((tables.query_tables, f"FROM '{name}'"), (tables.describe_table, str(name))):
            with pytest.raises(ValueError, match=r"out of the folder|hidden or ignored|There is no table"):
                call(argument)


def test_a_name_with_a_star_reads_only_its_own_file(tables, save):
    save("z*.csv", "A,B\n" + "a fairly long name of a thing,5\n" * 20_000)
    save("z2.csv", "A,B\nnot asked for,1\n")
    assert tables.query_tables("SELECT count(*) FROM 'z*.csv'")["rows"] == [[20_000]]


def test_visitors_do_not_share_tables(tables, tmp_path):
    tables.query_tables("FROM mine")
    (tmp_path / "second").mkdir()
    with pytest.raises(ValueError, match="The tables are: none"):
        Tables(Files(tmp_path / "second")).query_tables("FROM mine")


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

    with querying.locked([], set()) as database:
        for sql in ("FROM read_csv('{}')", "COPY (SELECT 1) TO '{}'", "LOAD '{}'", "SET threads = 8"):
            with pytest.raises(duckdb.Error, match=r"disabled|locked"):
                database.execute(sql.format(other)).fetchall()
        automatic = "SELECT value FROM duckdb_settings() WHERE name LIKE 'auto%known_extensions'"
        assert database.sql(automatic).fetchall() == [("false",), ("false",)]


def test_a_function_of_an_extension_is_refused(tables):
    with pytest.raises(ValueError, match="extensions cannot be loaded"):
        tables.query_tables("SELECT excel_text(1, '0')")


@pytest.mark.skipif(sys.platform != "linux", reason="The cap on a worker's memory is Linux's.")
def test_a_query_that_needs_too_much_memory_is_refused(tables):
    with pytest.raises(ValueError, match=r"limit of .*memory"):
        tables.query_tables("SELECT length(repeat('abc', 1000000000 + A)) FROM mine")
    assert tables.query_tables("FROM mine")["rows"] == [[1]]


def test_a_query_that_takes_too_long_is_refused(tables, monkeypatch):
    monkeypatch.setattr(tools, "QUERYING", replace(limits.QUERYING, seconds=0.6))
    with pytest.raises(ValueError, match=r"limit of 0\.6 seconds"):
        tables.query_tables(ENDLESS)


def test_stop_ends_a_query(tables):
    stop = threading.Event()
    stop.set()
    with pytest.raises(ValueError, match="The work was stopped"):
        tables.query_tables(ENDLESS, stop=stop)


def test_a_large_result_is_cut_and_says_so(tables):
    result = tables.query_tables("FROM range(1000000)")
    assert (len(result["rows"]), result["row_count"]) == (1000, 1_000_000)
    assert "first 1,000 of 1,000,000" in result["notes"][0]
    result = tables.query_tables("SELECT repeat('x', 100000) FROM range(100)")
    assert len(str(result)) < 105_000 and "Cells are cut" in result["notes"][0]


def test_a_download_past_its_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(exports, "LARGEST_DOWNLOAD", 100)
    monkeypatch.setattr(exports, "MOST_CELLS", 10)
    for write in exports.WRITERS.values():
        with pytest.raises(ValueError, match="download holds up to"):
            write(tmp_path / "result", ["A"], [["some text"]] * 20)


def test_a_file_over_the_limit_is_refused_unread(tables, save):
    os.truncate(save("huge.csv", ""), limits.LARGEST_FILE + 1)
    with pytest.raises(ValueError, match="over the limit of 2,000 MB"):
        tables.query_tables("FROM huge")


def test_the_cache_drops_what_was_used_longest_ago(tables, save, monkeypatch):
    monkeypatch.setattr(limits, "LARGEST_CACHE", 1)
    tables.query_tables("FROM mine")
    for file in (old := list(tables.cache.iterdir())):
        os.utime(file, (0, 0))
    save("next.csv", "A\n2\n")
    tables.query_tables("FROM next")
    assert len(old) == len(list(tables.cache.iterdir())) == 2 and not any(file.exists() for file in old)
    assert tables.query_tables("FROM mine")["rows"] == [[1]]
