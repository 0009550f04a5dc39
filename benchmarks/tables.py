"""query_tables beside pandas, on the same invented files. Linux only, since it reads the workers' memory.

python benchmarks/tables.py [ROWS ...]    by default 1000000; 24000000 rows make 1 GB
"""

import sys
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import duckdb
import pandas
from xlsxwriter import Workbook

from glassloop.tools import Files
from glassloop.tools.tables import Tables

ROWS = """
SELECT i id, ['North', 'South', 'East', 'West'][i % 4 + 1] region, 'Product ' || hash(i) % 50 product,
    DATE '2024-01-01' + (hash(i + 1) % 700)::INT AS day, (hash(i + 2) % 20)::INT units,
    (hash(i + 3) % 100000 / 100)::DECIMAL(9, 2) amount
FROM range({}) t(i)
"""
FIRST = "SELECT region, sum(amount) FROM '{}' GROUP BY 1 ORDER BY 1"
LATER = (
    "SELECT product, sum(units * amount) FROM '{}' GROUP BY 1 ORDER BY 2 DESC LIMIT 5",
    "SELECT date_trunc('month', day), avg(amount) FROM '{}' WHERE region = 'East' GROUP BY 1",
    "SELECT * FROM '{}' WHERE amount > 900",
)


def write(file: Path, rows: int) -> None:
    if file.suffix == ".xlsx":
        table = duckdb.sql(ROWS.format(rows))
        with Workbook(file, {"default_date_format": "yyyy-mm-dd"}) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate([table.columns, *table.fetchall()]):
                sheet.write_row(number, 0, row)
        return
    duckdb.sql(f"COPY ({ROWS.format(rows)}) TO '{file}'")
    if file.stem == "missing":
        with file.open("a") as text:
            text.write(f"{rows},North,Product 1,2025-01-01,1,N/A\n")
    if file.stem == "total":
        with file.open("a") as text:
            text.write(
                f"Total,,,,,{duckdb.sql(f'SELECT sum(amount) FROM ({ROWS.format(rows)})').fetchall()[0][0]}\n"
            )


def peak_mb(process: str) -> int:
    return int(Path(f"/proc/{process}/status").read_text().partition("VmHWM:")[2].split()[0]) // 1000


def descendants(process: str) -> list[str]:
    found = []
    with suppress(OSError):
        for children in Path(f"/proc/{process}/task").glob("*/children"):
            found += [each for child in children.read_text().split() for each in (child, *descendants(child))]
    return found


def with_pandas(file: Path) -> tuple[float, int, list[float]]:
    warnings.simplefilter("ignore")  # of the word Total among the ids
    start = time.perf_counter()
    frame = pandas.read_excel(file, engine="calamine") if file.suffix == ".xlsx" else pandas.read_csv(file)
    sums = frame.groupby("region")["amount"].sum()
    return time.perf_counter() - start, peak_mb("self"), list(sums)


def with_tables(file: Path) -> tuple[float, int, list[Decimal], float]:
    file.with_name("small.csv").write_text("a\n1\n")
    with TemporaryDirectory() as cache:
        tables = Tables(Files(file.parent), Path(cache))
        for _ in range(2):  # the workers have started, as pandas has been imported
            tables.query_tables("FROM small")
        times, results = [], []
        for sql in (FIRST, *LATER):
            start = time.perf_counter()
            results.append(tables.query_tables(sql.format(file.name))["rows"])
            times.append(time.perf_counter() - start)
    return times[0], max(map(peak_mb, descendants("self"))), [row[1] for row in results[0]], max(times[1:])


def alone(work, *arguments):
    with ProcessPoolExecutor(1) as process:
        return process.submit(work, *arguments).result()


def compare(name: str, rows: int) -> None:
    with TemporaryDirectory() as folder:
        alone(write, file := Path(folder, name), rows)
        runs = [
            (alone(with_tables, file), alone(with_pandas, file)) for _ in range(3 if rows <= 10**6 else 1)
        ]
        ours, theirs = zip(*runs, strict=True)
        assert all(abs(float(a) - b) < 0.01 for a, b in zip(ours[0][2], theirs[0][2], strict=True))
        print(
            f"{name}, {rows:,} rows, {file.stat().st_size / 1e6:.0f} MB: "
            f"first answer {median(run[0] for run in ours):.2f} s, {ours[0][1]} MB; "
            f"pandas {median(run[0] for run in theirs):.2f} s, {theirs[0][1]} MB; "
            f"slowest later query {median(run[3] for run in ours) * 1000:.0f} ms",
            flush=True,
        )


if __name__ == "__main__":
    for rows in map(int, sys.argv[1:] or [10**6]):
        compare("plain.csv", rows)
        if rows <= 10**7:
            compare("missing.csv", rows)
            compare("total.csv", rows)
            compare("book.xlsx", rows // 10)
