"""Times query_tables beside pandas on the same invented files, and measures the memory of each.

python benchmarks/tables.py [ROWS ...]    by default 1000000; 24000000 rows make 1 GB
"""

import sys
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory, mkdtemp

import duckdb
import pandas
import psutil
import xlsxwriter

from glassloop.tools import Files, Tables

INVENTED_ROWS = """
SELECT i id, ['North', 'South', 'East', 'West'][i % 4 + 1] region, 'Product ' || hash(i) % 50 product,
    DATE '2024-01-01' + (hash(i + 1) % 700)::INT AS day, (hash(i + 2) % 20)::INT units,
    (hash(i + 3) % 100000 / 100)::DECIMAL(9, 2) amount
FROM range({}) t(i)
"""
FIRST_QUERY = "SELECT region, sum(amount) FROM '{}' GROUP BY 1 ORDER BY 1"
LATER_QUERIES = (
    "SELECT product, sum(units * amount) FROM '{}' GROUP BY 1 ORDER BY 2 DESC LIMIT 5",
    "SELECT date_trunc('month', day), avg(amount) FROM '{}' WHERE region = 'East' GROUP BY 1",
    "SELECT * FROM '{}' WHERE amount > 900",
)
MEMORY_SAMPLE_SECONDS = 0.02


@dataclass
class TimedSums:
    sums: list[float]
    seconds: float
    slowest_later_seconds: float = 0
    peak_mb: int = 0


def main() -> None:
    for row_count in map(int, sys.argv[1:] or [10**6]):
        compare("plain.csv", row_count)
        if row_count <= 10**7:
            compare("missing.csv", row_count)
            compare("total.csv", row_count)
            compare("book.xlsx", row_count // 10)


def compare(name: str, row_count: int) -> None:
    repeats = 3 if row_count <= 10**6 else 1
    with TemporaryDirectory() as folder:
        file = Path(folder, name)
        with ProcessPoolExecutor(1) as process:  # so that the rows do not stay in this process's memory
            process.submit(write_file, file, row_count).result()
        file_mb = file.stat().st_size / 1e6
        ours = [measure(sum_with_tables, file) for _ in range(repeats)]
        theirs = [measure(sum_with_pandas, file) for _ in range(repeats)]

    for our_sum, their_sum in zip(ours[0].sums, theirs[0].sums, strict=True):
        assert abs(our_sum - their_sum) < 0.01
    print(
        f"{name}, {row_count:,} rows, {file_mb:.0f} MB: "
        f"first answer {median(run.seconds for run in ours):.2f} s, {ours[0].peak_mb} MB; "
        f"pandas {median(run.seconds for run in theirs):.2f} s, {theirs[0].peak_mb} MB; "
        f"slowest later query {median(run.slowest_later_seconds for run in ours) * 1000:.0f} ms",
        flush=True,
    )


def write_file(file: Path, row_count: int) -> None:
    """The file's name says whether it is a workbook, and whether it ends in an N/A or a Total row."""
    rows = INVENTED_ROWS.format(row_count)
    if file.suffix == ".xlsx":
        table = duckdb.sql(rows)
        with xlsxwriter.Workbook(file, {"default_date_format": "yyyy-mm-dd"}) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate([table.columns, *table.fetchall()]):
                sheet.write_row(number, 0, row)
        return

    duckdb.sql(f"COPY ({rows}) TO '{file}'")
    with file.open("a") as text:
        if file.stem == "missing":
            text.write(f"{row_count},North,Product 1,2025-01-01,1,N/A\n")
        elif file.stem == "total":
            total = duckdb.sql(f"SELECT sum(amount) FROM ({rows})").fetchall()[0][0]
            text.write(f"Total,,,,,{total}\n")


def measure(work: Callable[[Path], TimedSums], file: Path) -> TimedSums:
    """Run the work in a new process, and record the most memory that it or any one of its workers held."""
    peak_bytes = 0
    with ProcessPoolExecutor(1) as process:
        future = process.submit(work, file)
        while not future.done():
            for child in psutil.Process().children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    peak_bytes = max(peak_bytes, child.memory_info().rss)
            wait([future], timeout=MEMORY_SAMPLE_SECONDS)
    result = future.result()
    result.peak_mb = peak_bytes // 10**6
    return result


def sum_with_pandas(file: Path) -> TimedSums:
    warnings.simplefilter("ignore")  # pandas warns of the word Total among the ids
    start = time.perf_counter()
    frame = pandas.read_excel(file, engine="calamine") if file.suffix == ".xlsx" else pandas.read_csv(file)
    sums = frame.groupby("region")["amount"].sum()
    return TimedSums(list(sums), time.perf_counter() - start)


def sum_with_tables(file: Path) -> TimedSums:
    tables = Tables(Files(file.parent), cache=Path(mkdtemp(prefix=".cache", dir=file.parent)))
    file.with_name("small.csv").write_text("a\n1\n")
    for _ in range(2):  # start the workers, just as pandas has been imported
        tables.query_tables("FROM small")

    start = time.perf_counter()
    rows = tables.query_tables(FIRST_QUERY.format(file.name))["rows"]
    result = TimedSums([float(total) for _, total in rows], time.perf_counter() - start)
    for sql in LATER_QUERIES:
        start = time.perf_counter()
        tables.query_tables(sql.format(file.name))
        result.slowest_later_seconds = max(result.slowest_later_seconds, time.perf_counter() - start)
    return result


if __name__ == "__main__":
    main()
