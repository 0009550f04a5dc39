"""Keeping loaded tables on disk."""

import os

import pytest

from glassloop.tools import Files
from glassloop.tools.tables import Tables, cache


@pytest.fixture(autouse=True)
def small_table(save):
    save("mine.csv", "A\n1\n")


def test_visitors_do_not_share_tables(tables, tmp_path):
    tables.query_tables("FROM mine")
    (tmp_path / "second").mkdir()
    with pytest.raises(ValueError, match="The tables are: none"):
        Tables(Files(tmp_path / "second")).query_tables("FROM mine")


def test_the_cache_drops_what_was_used_longest_ago(tables, save, monkeypatch):
    monkeypatch.setattr(cache, "MAX_CACHE_BYTES", 1)
    tables.query_tables("FROM mine")
    for file in (old := list(tables.cache.folder.iterdir())):
        os.utime(file, (0, 0))
    save("next.csv", "A\n2\n")
    tables.query_tables("FROM next")
    assert len(old) == len(list(tables.cache.folder.iterdir())) == 2 and not any(
        file.exists() for file in old
    )
    assert tables.query_tables("FROM mine")["rows"] == [[1]]


def test_a_changed_file_is_read_again(ask, save):
    for number in (1, 2):
        save("t.csv", f"N\n{number}\n")
        assert ask("FROM t")[0] == [[number]]


DAMAGE = {
    "emptied": lambda data: b"",
    "cut short": lambda data: data[: len(data) // 2],
    "one byte changed": lambda data: data[:30] + bytes([data[30] ^ 1]) + data[31:],
    "other JSON": lambda data: b"[]",
}


@pytest.mark.parametrize("pattern", ["*.parquet", "*.json"])
@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_entry_is_rebuilt(tables, ask, pattern, damage):
    ask("FROM mine")
    (file,) = tables.cache.folder.glob(pattern)
    whole = file.read_bytes()
    file.write_bytes(damage(whole))
    assert ask("FROM mine")[0] == [[1]]
    assert file.read_bytes() == whole
