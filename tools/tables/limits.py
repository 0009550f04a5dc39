"""What is read, and what it may cost."""

from ..workers import WorkerSpec

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
RECORDS = (".jsonl", ".ndjson", ".json")
SUFFIXES = (".csv", ".tsv", ".parquet", *WORKBOOKS, *RECORDS, ".tab", ".txt")

LOADING = WorkerSpec(
    "tables.loading", 300, 3 * 2**30, "Split the file, or save it as a plain CSV or Parquet."
)
QUERYING = WorkerSpec("tables.querying", 20, 2 * 2**30, "Filter or group the rows, and check each join.")

LARGEST_FILE = 2 * 10**9
LARGEST_HELD = 200 * 10**6  # a workbook, or text that is not UTF-8, is read whole
LARGEST_CACHE = 10**9
LARGEST_DOWNLOAD = 100 * 10**6
LONGEST_SQL = 20_000
MOST_TABLES = 30
MOST_COLUMNS = 1_000
MOST_ROWS = 1_000
LONGEST_RESULT = 100_000
LONGEST_CELL = 2_000
