"""The tools `describe_table`, `query_tables` and `analyse_table`. Their docstrings are sent to the model."""

import threading
from pathlib import Path
from typing import Any, Literal, get_args

from .. import workers
from ..advice import without_advice
from ..files.conversation import use_files
from ..files.tools import Files
from ..traits import examples_of, traits
from .analysis_description import describe_analysis_result
from .cache import TableCache
from .catalog import TableCatalog, TableLocation, choose_sheet, is_document
from .choosing import choose_table
from .description import (
    count_rows_and_columns,
    describe_query_result,
    describe_table_result,
    summarize_tables,
)
from .limits import (
    EXPORTING_WORKER,
    MAX_SQL_CHARS,
    MAX_TABLES_DESCRIBED,
    MAX_TABLES_IN_QUERY,
    QUERYING_WORKER,
)
from .loaded_table import LoadedTable, PreparedQuery, TableView, tables_of
from .read_as import parse_read_as
from .sql import (
    TableReference,
    find_table_references,
    possible_column_names,
    quote_name,
    strip_final_semicolon,
)
from .wording import list_some

ChartKind = Literal["bar", "stacked_bar", "bar_and_line", "line", "pie", "scatter", "histogram"]
MethodName = Literal[
    "t_test",
    "paired_t_test",
    "mann_whitney",
    "anova",
    "kruskal",
    "chi_square",
    "shapiro",
    "pearson",
    "spearman",
    "linear_regression",
]
SHARED_TRAITS = {
    "private": True,
    "repeatable": True,
    "checkable": True,
    "timed": False,  # loading and querying have their own limits, in processor time
    "receive": "receive",
    "use_files": use_files,
}
MAX_TITLE_CHARS = 200
MAX_FILE_NAMES_SENT = 500  # to a worker, for its error messages


class Tables:
    """SQL over the tables among `files`. Each is read once, and kept in the folder `cache`."""

    def __init__(self, files: Files, cache: Path | None = None) -> None:
        self.catalog = TableCatalog(files)
        self.cache = TableCache(cache, files)
        if cache:
            files.caches.append(self.cache.folder)

    @traits(**SHARED_TRAITS, describe=describe_table_result, examples=examples_of("describe_table"))
    def describe_table(
        self, path: str, read_as: str = "", *, stop: threading.Event | None = None
    ) -> dict[str, Any]:
        """List a data file's tables, columns, types, ranges and first rows, before you query it.

        Args:
            path: A file, or a document's table, such as "c.pdf/page 58".
        """
        location = self.catalog.find(path, stop)
        if not location:
            raise self.catalog.no_such_table(path)
        sheets = [location.sheet] if location.sheet else self.catalog.sheet_names(location.file, stop)

        tables = []
        for sheet in sheets[:MAX_TABLES_DESCRIBED] or [""]:
            try:
                tables += self._describe_sheet(location._replace(sheet=sheet), read_as, stop)
            except ValueError as refusal:
                # One sheet that is empty or unreadable should not hide the others.
                if len(sheets) <= 1 or " cannot be read: " not in str(refusal):
                    raise
                tables.append(describe_unreadable(f"{location.file_name}/{sheet}", str(refusal)))

        if sheets and not is_document(location.file):
            return {"path": location.file_name, "sheets": sheets, "tables": tables}
        return {"path": location.file_name, "tables": tables}

    @traits(
        **SHARED_TRAITS,
        describe=describe_query_result,
        download="download",
        examples=examples_of("query_tables"),
    )
    def query_tables(
        self,
        sql: str,
        chart: ChartKind | None = None,
        read_as: str = "",
        title: str = "",
        *,
        stop: threading.Event | None = None,
    ) -> dict[str, Any]:
        """Total, filter, rank, join or chart the user's CSV, Excel, JSON Lines or Parquet files with SQL.

        It reads tables in PDF, Word and PowerPoint files too. The user sees your last query under your
        answer, with its rows and CSV and Excel downloads. So never retype rows into write_file, or many into
        the answer. Tell the user of `notes` that bear on the answer.

        Args:
            sql: One DuckDB SELECT, such as SELECT Region, sum("Net pay") AS Pay FROM 'a.csv' GROUP BY 1.
                A sheet is 'b.xlsx/Sheet2'. A document's table is 'c.pdf/page 58', 'd.pptx/slide 3' or
                'e.docx/Heading', with #2 for the second there. Its columns are item and its headings.
            chart: Draws the rows. Select x, an optional series label, then numbers. Column names label
                the axes, so give units: AS "Pay (USD)". bar_and_line puts the last number on a second scale.
            read_as: Only as a message offers, such as Date=day_first. Ask the user if unsure.
            title: Of the result and its chart.
        """
        if chart and chart not in get_args(ChartKind):
            raise ValueError(f"The chart must be one of: {', '.join(get_args(ChartKind))}.")
        query = self._prepare(sql, read_as, stop)
        arguments = {"query": query, "chart": chart, "title": title[:MAX_TITLE_CHARS]}
        result = workers.run(QUERYING_WORKER, "run_query", arguments, stop=stop)
        result["_display"] |= describe_origin(sql, query) | {"title": arguments["title"]}
        return {"tables": [table["name"] for table in tables_of(query)], **result}

    @traits(**SHARED_TRAITS, describe=describe_analysis_result)
    def analyse_table(
        self, sql: str, method: MethodName, read_as: str = "", *, stop: threading.Event | None = None
    ) -> dict[str, Any]:
        """Run a statistical test, correlation or regression on every row of a query of the user's tables.

        Tell the user of `notes` that bear on the answer.

        Args:
            sql: A SELECT as for query_tables, of single rows. For t_test (Welch's), mann_whitney, anova and
                kruskal, select the group and then the value. For chi_square, two categories, and their count
                if already counted. For shapiro, one number. For linear_regression, the predictors and then
                the outcome. Otherwise two numbers.
            read_as: As for query_tables.
        """
        if method not in get_args(MethodName):
            raise ValueError(f"The method must be one of: {', '.join(get_args(MethodName))}.")
        query = self._prepare(sql, read_as, stop)
        result = workers.run(QUERYING_WORKER, "analyse", {"query": query, "method": method}, stop=stop)
        return {
            "tables": [table["name"] for table in tables_of(query)],
            **result,
            "_display": describe_origin(sql, query),
        }

    def download(self, arguments: dict[str, Any], format: str) -> bytes:
        """The whole result of a call of `query_tables`, from the files as they are now."""
        if format not in ("csv", "xlsx"):
            raise ValueError("A result downloads as csv or xlsx.")
        query = self._prepare(str(arguments.get("sql")), str(arguments.get("read_as") or ""), stop=None)
        with self.cache.scratch_folder() as scratch:
            file = Path(scratch, "result")
            workers.run(EXPORTING_WORKER, "export", {"query": query, "format": format, "file": str(file)})
            return file.read_bytes()

    def receive(self, file: Path, stop: threading.Event | None = None) -> dict[str, str] | None:
        """What the model and the user are told of an attached file, or None if it is not a table."""
        if file.suffix.lower() in (".txt", ".json"):  # these are seldom tables
            return None
        names = [each.file_name for each in self.catalog.data_files() if each.file == file.resolve()]
        if not names:
            return None
        try:
            tables = self.describe_table(names[0], stop=stop)["tables"]
        except ValueError as refusal:
            return {"note": str(refusal), "summary": without_advice(str(refusal))}
        return {"note": summarize_tables(tables), "summary": count_rows_and_columns(tables)}

    def _describe_sheet(
        self, location: TableLocation, read_as: str, stop: threading.Event | None
    ) -> list[dict[str, Any]]:
        """Describe each table of a sheet or file, or the one whose number the location has."""
        tables = self._load(location, read_as, stop)
        if location.table_number is not None or len(tables) == 1:
            tables = [choose_table(tables, location.table_number, column_words=set())]
        descriptions = []
        for table in tables:
            if table["refusal"]:
                descriptions.append(describe_unreadable(table["name"], table["refusal"]))
                continue
            if table["doubt"]:
                table["notes"].insert(0, table["doubt"])
            if len(tables) > 1:
                table["notes"].insert(0, f"{table['name']} is one of several tables: {table['place']}.")
            descriptions.append(workers.run(QUERYING_WORKER, "describe", {"table": table}, stop=stop))
        return descriptions

    def _prepare(self, sql: str, read_as: str, stop: threading.Event | None) -> PreparedQuery:
        """Load each table that a query names, and rewrite the query to read it through a view."""
        if len(sql) + len(read_as) > MAX_SQL_CHARS:
            raise ValueError(f"The query is over the limit of {MAX_SQL_CHARS:,} characters.")
        sql = strip_final_semicolon(sql)
        references = find_table_references(sql)
        if len({reference.name for reference in references}) > MAX_TABLES_IN_QUERY:
            raise ValueError(f"A query may name up to {MAX_TABLES_IN_QUERY} tables.")

        column_words = possible_column_names(sql)
        views: list[TableView] = []
        for reference in reversed(references):  # from the end, so that a rewrite moves no earlier name
            location = self.catalog.find(reference.name, stop)
            if location:
                table = choose_table(self._load(location, read_as, stop), location.table_number, column_words)
                if table["doubt"]:
                    raise ValueError(f"{table['name']}: {table['doubt']}")
                view = make_view(sql, reference, location, table)
                views.insert(0, view)
                sql = replace_reference(sql, reference, view)
            elif sql[reference.start] == "'":  # DuckDB would try to open this as a path
                raise self.catalog.no_such_table(reference.name)

        check_chosen_columns_exist(read_as, [view["table"] for view in views])
        available = self.catalog.file_names()[:MAX_FILE_NAMES_SENT]
        options = parse_read_as(read_as)
        return PreparedQuery(
            sql=sql,
            views=views,
            available=available,
            percentages_as_printed=options.percentages_as_printed,
            rows_as_selected=options.rows_as_selected,
        )

    def _load(self, location: TableLocation, read_as: str, stop: threading.Event | None) -> list[LoadedTable]:
        """Load the sheet that a location names, or else the first, with a note that there are others."""
        if is_document(location.file):
            name = f"{location.file_name}/{location.sheet}".rstrip("/")
            return self.cache.load(location, name, read_as, stop)
        sheets = self.catalog.sheet_names(location.file, stop)
        sheet = choose_sheet(location, sheets)
        name = location.file_name
        notes = []
        if len(sheets) > 1:
            name += f"/{sheet}"
            if not location.sheet:
                notes.append(f"This is the first sheet. The others are: {list_some(sheets[1:], 12)}.")
        try:
            tables = self.cache.load(location._replace(sheet=sheet), name, read_as, stop)
        except ValueError as refusal:
            raise ValueError(" ".join([str(refusal), *notes])) from None
        for table in tables:
            table["notes"] = notes + table["notes"]
        return tables


def describe_origin(sql: str, query: PreparedQuery) -> dict[str, Any]:
    """What a reader is shown of how a result was made. A document's table has its caption, with its scale."""
    sources = [table["place"] if "printed" in table else table["name"] for table in tables_of(query)]
    return {"sql": sql, "sources": sources}


def describe_unreadable(name: str, refusal: str) -> dict[str, Any]:
    return {"name": name, "row_count": 0, "notes": [refusal], "columns": [], "rows": []}


def make_view(sql: str, reference: TableReference, location: TableLocation, table: LoadedTable) -> TableView:
    """Choose a view's name so that the rest of the query can qualify columns as it would in DuckDB."""
    if "." not in reference.name:
        return TableView(schema="main", name=reference.name, table=table)
    # FROM 'sales.csv' goes by sales elsewhere in the query, unless the query writes "sales.csv".Region.
    is_spelled_out = f'{reference.name}".' in sql
    name = reference.name if is_spelled_out else (location.sheet or location.file.stem)
    # Its own schema keeps it apart from another file with the same stem.
    return TableView(schema=f"t{reference.start}", name=name, table=table)


def replace_reference(sql: str, reference: TableReference, view: TableView) -> str:
    name = quote_name(view["name"])
    if view["schema"] != "main":  # a bare name stays bare, so that a name from a WITH clause comes first
        name = f"{view['schema']}.{name}"
    return f"{sql[: reference.start]} {name}{sql[reference.end :]}"


def check_chosen_columns_exist(read_as: str, tables: list[LoadedTable]) -> None:
    """Refuse a choice for a column that no table has. It would otherwise be ignored without a word."""
    columns = {column["name"].lower() for table in tables for column in table["columns"]}
    for chosen in parse_read_as(read_as).column_choices:
        if not any(chosen == column or chosen.endswith(f".{column}") for column in columns):
            raise ValueError(
                f"read_as names no column {chosen}. There are: {list_some(sorted(columns), 60)}."
            )
