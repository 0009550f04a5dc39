"""Takes one table from its rows to a Parquet file with typed columns."""

from collections.abc import Iterable
from pathlib import Path

from ..database import Database, fetch_value
from ..loaded_table import LoadedColumn, LoadedTable, parquet_column
from ..read_as import ReadOptions
from ..sql import quote_name, quote_path, quote_text
from .body import TableBody
from .column_types import infer_types, make_columns
from .columns import StagedColumn, staged_with_shapes, type_for_floats
from .json_rows import RecordList, find_keys, read_json_rows
from .label_keys import CODE_HEADING_PATTERN
from .record_totals import decide_record_totals, stage_parquet_if_labelled
from .rows import SourceRow
from .spellings import find_spellings, usual_spelling_sql
from .staging import delete_staged_lines, stage_rows
from .totals import TotalsDecision, decide_totals, question_hidden_subtotals

# Small dictionaries and no Bloom filters make the file much quicker to write.
PARQUET_OPTIONS = "FORMAT parquet, dictionary_size_limit 2000, write_bloom_filter false"


class TableLoader:
    """Each `load_` method writes the table to `parquet`, adds to `notes`, and returns the columns."""

    def __init__(self, database: Database, folder: Path, name: str, options: ReadOptions) -> None:
        self.database = database
        self.folder = folder  # for temporary files
        self.name = name
        self.options = options
        self.parquet = folder / "table.parquet"
        self.notes: list[str] = []
        self.doubt = ""  # see LoadedTable

    def load_rows(self, rows: Iterable[SourceRow], separator: str = "") -> list[LoadedColumn]:
        """Load the rows of a sheet, or of a text file with this separator."""
        headers = self.stage_table(rows)
        return self.save_staged(self.typed_columns(headers, separator))

    def load_json(self, records: RecordList) -> list[LoadedColumn]:
        is_nested = find_keys(records)
        keys = list(is_nested)
        stage_rows(self.database, read_json_rows(records, keys), len(keys), self.folder)
        self._set_aside(decide_record_totals(self.database, len(keys), self.options.totals))
        columns = self.typed_columns(keys)
        for column in columns:
            if is_nested.get(column.name):
                column.type = "JSON"
                column.sql = f"{column.cell}::JSON"
        return self.save_staged(columns)

    def load_parquet(self, file: Path) -> list[LoadedColumn]:
        source = f"read_parquet({quote_path(file)}, hive_partitioning=false)"
        columns = []
        for name, type_name, *_ in self.database.sql(f"DESCRIBE FROM {source}").fetchall():
            column = StagedColumn(self.database, name, quote_name(name), type=type_name, sql=quote_name(name))
            column.choice = self.options.choice_for(self.name, name)
            if type_name == "DOUBLE":
                column.type = type_for_floats(self.database, column.cell, source)
                column.sql = f"{column.cell}::{column.type}"
            columns.append(column)
        if stage_parquet_if_labelled(self.database, source, {column.cell: column.type for column in columns}):
            totals = decide_record_totals(self.database, len(columns), self.options.totals)
            self._set_aside(totals)
            is_total = f"list_contains({totals.lines_to_drop}::BIGINT[], row_number() OVER ())"
            source = f"(FROM {source} QUALIFY NOT {is_total})"
        return self.save(columns, source)

    def to_table(self, columns: list[LoadedColumn]) -> LoadedTable:
        return LoadedTable(
            name=self.name,
            parquet=str(self.parquet),
            columns=columns,
            notes=self.notes,
            doubt=self.doubt,
            place="",
            is_minor=False,
            may_be_part=False,
            refusal="",
        )

    def stage_table(self, rows: Iterable[SourceRow]) -> list[str]:
        """Find the table among the rows, put its data into `staged`, and return its headers."""
        body = TableBody(rows, self.options.header_line, self.notes)
        stage_rows(self.database, body.data_rows(), len(body.names), self.folder)
        blocks_apart = body.blocks.blocks_apart(self.database)
        totals = decide_totals(self.database, body.total_candidates, blocks_apart, self.options.totals)
        question_hidden_subtotals(self.database, totals, self.options.totals)
        self._set_aside(totals)
        return body.names

    def _set_aside(self, totals: TotalsDecision) -> None:
        delete_staged_lines(self.database, totals.lines_to_drop)
        self.notes += totals.notes
        self.doubt = totals.doubt

    def typed_columns(self, headers: list[str], separator: str = "") -> list[StagedColumn]:
        columns = make_columns(self.database, headers, self.name, self.options, self.notes)
        infer_types(columns, self.options, separator)
        return columns

    def save_staged(self, columns: list[StagedColumn]) -> list[LoadedColumn]:
        return self.save(columns, staged_with_shapes(*columns))

    def save(self, columns: list[StagedColumn], source: str) -> list[LoadedColumn]:
        """Select each column's values from `source`, and write them to the Parquet file."""
        values = [f"{column.sql} AS {parquet_column(index)}" for index, column in enumerate(columns)]
        query = f"SELECT {', '.join(values)} FROM {source}"
        self.database.sql(f"COPY ({query}) TO {quote_text(self.parquet)} ({PARQUET_OPTIONS})")

        saved = f"read_parquet({quote_path(self.parquet)})"
        for index, column in enumerate(columns):
            is_exact = self.options.choice_for(self.name, column.name) == "text"
            is_code = bool(CODE_HEADING_PATTERN.search(column.name))
            column.has_labels = column.type == "VARCHAR" and not (is_exact or is_code)
            if find_spellings(column, parquet_column(index), saved):
                self._write_usual_spellings(parquet_column(index), saved)
        return [column.to_loaded_column() for column in columns]

    def _write_usual_spellings(self, value: str, saved: str) -> None:
        """A query can ignore case, but no other difference, so "New  York" is stored as "New York"."""
        self.database.sql(f"CREATE OR REPLACE TABLE spellings AS FROM {usual_spelling_sql(value, saved)}")
        if not fetch_value(self.database, "SELECT count(*) FROM spellings"):
            return
        rewritten = self.folder / "rewritten.parquet"
        query = f"""
            SELECT saved.* REPLACE (coalesce(usual, {value}) AS {value})
            FROM {saved} AS saved LEFT JOIN spellings ON {value} = label ORDER BY saved.file_row_number
        """
        self.database.sql(f"COPY ({query}) TO {quote_text(rewritten)} ({PARQUET_OPTIONS})")
        rewritten.replace(self.parquet)
