"""Which files count as tables, and the limits on reading and querying them."""

from dataclasses import replace

from ..workers import WorkerSpec

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
DOCUMENT_SUFFIXES = (".pdf", ".docx", ".docm", ".odt", ".rtf", ".pptx", ".pptm", ".html", ".htm")
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".parquet", *WORKBOOK_SUFFIXES, *JSON_SUFFIXES)

LOADING_WORKER = WorkerSpec(
    module="tables.loading.jobs",
    seconds=300,
    memory=3 * 2**30,
    advice="Split the file, or save it as a plain CSV or Parquet.",
)
DOCUMENT_WORKER = WorkerSpec(
    module="tables.printed.jobs",
    seconds=300,
    memory=3 * 2**30,
    advice="Name one page, or split the file.",
)
QUERYING_WORKER = WorkerSpec(
    module="tables.querying.jobs",
    seconds=20,
    memory=2 * 2**30,
    advice="Filter or group the rows, and check each join.",
)
EXPORTING_WORKER = replace(QUERYING_WORKER, seconds=120)  # writing the largest download outlasts any query
DATABASE_GIGABYTES = 1  # DuckDB's part of a worker's memory. The rest is for Python and the result.

MAX_FILE_BYTES = 2 * 10**9
MAX_IN_MEMORY_BYTES = 200 * 10**6  # a workbook, or text that is not UTF-8, is read whole
MAX_COLUMNS = 1_000
MAX_SQL_CHARS = 20_000
MAX_TABLES_IN_QUERY = 60
MAX_TABLES_DESCRIBED = 30
