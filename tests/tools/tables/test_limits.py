"""The limits on time, memory and size."""

import os
import sys
import threading
from dataclasses import replace

import pytest

from fakes.systems import needs_processor_time
from glassloop.tools.tables import limits, tools
from glassloop.tools.tables.querying import exports

ENDLESS = "SELECT sum(hash(a.range + b.range)) FROM range(1000000) a, range(1000000) b"


@pytest.fixture(autouse=True)
def small_table(save):
    save("mine.csv", "A\n1\n")


@pytest.mark.skipif(sys.platform != "linux", reason="The cap on a worker's memory is Linux's.")
def test_a_query_that_needs_too_much_memory_is_refused(tables):
    with pytest.raises(ValueError, match=r"limit of .*memory"):
        tables.query_tables("SELECT length(repeat('abc', 1000000000 + A)) FROM mine")
    assert tables.query_tables("FROM mine")["rows"] == [[1]]


@needs_processor_time
def test_a_query_that_takes_too_long_is_refused(tables, monkeypatch):
    monkeypatch.setattr(tools, "QUERYING_WORKER", replace(limits.QUERYING_WORKER, seconds=0.6))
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
    monkeypatch.setattr(exports, "MAX_CSV_CHARS", 100)
    monkeypatch.setattr(exports, "MAX_XLSX_CELLS", 10)
    for write in (exports.write_csv, exports.write_xlsx):
        with pytest.raises(ValueError, match="download holds up to"):
            write(tmp_path / "result", ["A"], [["some text"]] * 20)


def test_a_file_over_the_limit_is_refused_unread(tables, save):
    os.truncate(save("huge.csv", ""), limits.MAX_FILE_BYTES + 1)
    with pytest.raises(ValueError, match="over the limit of 2,000 MB"):
        tables.query_tables("FROM huge")
