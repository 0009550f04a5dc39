"""What is known about a table once it is loaded. These are dicts because they travel to workers as JSON."""

from typing import NotRequired, TypedDict


class LoadedColumn(TypedDict):
    name: str
    type: str  # DuckDB's name for it, such as DECIMAL(18,2)
    notes: list[str]  # how its cells were read
    doubt: str  # if it can be read in several ways, the refusal that a query which uses it gets
    unit: str  # such as "$" or "kg", if its numbers were written with one
    utc_offset: str  # such as "-05:00", if all its times were written with that one and are kept as written
    has_labels: bool  # it holds text in which the spelling does not matter, unlike in codes
    ignores_case: bool  # it has labels such as North and north, which a query takes for one value
    is_spelled_plainly: NotRequired[bool]  # for one query; see querying/matching.py


class Excerpt(TypedDict):
    """The text of a table in a document, with a few lines around it."""

    name: str  # "report.pdf, page 58"
    path: str
    page: int | str | None
    printed: str  # the number that is printed on the page, if it differs
    text: str


class PrintedCell(TypedDict):
    row: int
    column: int
    value: float
    scale: int | None  # the power of ten that it is in, or None if that is not stated
    unit: str  # in words, such as "millions" or "per share"
    excerpt: int  # the index of the one that it is in
    start: int  # in the excerpt's text
    end: int


class PrintedTotal(TypedDict):
    """A row that is the sum or the difference of other rows."""

    row: int
    label: str
    label_column: str
    added: list[int]  # the rows that it includes, also through other totals
    subtracted: list[int]


class WholeTable(TypedDict):
    """A table that runs over several pages or slides."""

    name: str  # as a query writes it, such as "report.pdf/pages 3-5"
    pages: list[int]


class PrintedCells(TypedDict):
    """Where the figures of a document's table are printed."""

    excerpts: list[Excerpt]  # one for each page
    cells: list[PrintedCell]
    totals: list[PrintedTotal]
    subheadings: list[tuple[int, str]]  # the row and the label of each
    has_distinct_labels: bool  # its first column names each row, as in a statement
    part_of: NotRequired[WholeTable]  # only if the table has more rows on other pages
    percent_columns: list[str]  # the names of the columns in which 14% is 14


class LoadedTable(TypedDict):
    name: str  # as a query writes it, such as "book.xlsx/Costs", or "book.xlsx/Costs#2" for a second table
    parquet: str  # the path of the file that holds its rows
    columns: list[LoadedColumn]
    notes: list[str]  # how the table was found in its file
    doubt: str  # if it is unclear which rows are totals, the refusal that any query of the table gets
    printed: NotRequired[PrintedCells]  # only if it is from a document
    # The rest matters only if the file or sheet has several tables.
    place: str  # such as "'Budget', lines 1-4"
    is_minor: bool  # it looks like a box of details beside the main table
    may_be_part: bool  # it and the table that touches it may be one
    refusal: str  # why it could not be read. Then it has no columns and no Parquet file.


class CellChange(TypedDict):
    """An amount that is added to some of a table's cells."""

    column: int
    rows: list[int] | None  # None means all
    amount: float


class TableView(TypedDict):
    """A name under which a query reads a table."""

    schema: str
    name: str
    table: LoadedTable
    replaced_values: NotRequired[dict[int, dict[int, float]]]  # by column and row; see querying/tracing.py
    change: NotRequired[CellChange]  # see querying/probe.py
    without_rows: NotRequired[list[int]]  # see querying/row_checks.py
    row_limit: NotRequired[int]  # see querying/aggregates.py


class PreparedQuery(TypedDict):
    sql: str  # with each file's name replaced by that of a view
    views: list[TableView]
    available: list[str]  # the names of the user's data files, for error messages
    percentages_as_printed: bool  # the caller knows that a document's 14% is 14, and a data file's 0.14
    rows_as_selected: bool  # the caller wants no check of what its aggregates take in


def tables_of(query: PreparedQuery) -> list[LoadedTable]:
    """The tables that a query reads, each once."""
    tables_by_name = {view["table"]["name"]: view["table"] for view in query["views"]}
    return list(tables_by_name.values())


def is_number_type(type_name: str) -> bool:
    return type_name.startswith(("BIGINT", "HUGEINT", "DECIMAL", "DOUBLE"))


def parquet_column(index: int) -> str:
    """A column's name in the Parquet file. The real name may hold characters that Parquet refuses."""
    return f"v{index}"
