"""Loads one printed table, with every row that it has, and says in notes how to read it."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

from ..loaded_table import LoadedTable, PrintedCell, PrintedCells, PrintedTotal, is_number_type
from ..loading.column_types import infer_types, make_columns
from ..loading.columns import StagedColumn
from ..loading.loader import TableLoader
from ..loading.numbers import parse_number
from ..loading.rows import SourceRow
from ..loading.staging import stage_rows, staged_column
from ..sql import quote_name, quote_path, quote_text
from ..wording import list_some
from .figure_rows import read_figure_rows
from .figures import (
    PrintedFigure,
    has_decimal_points,
    holds_figures,
    is_empty,
    read_figure,
    without_footnote_marks,
)
from .finding import FoundTable
from .labels import RowLabel, distinct_names, read_labels
from .scales import PERCENT, UNKNOWN, Measure, measures_in_column, stated_scale
from .totals import describe_totals

LABEL_COLUMN = "item"
SUBHEADING_COLUMN = "section"
UNIT_COLUMN = "unit"
MAX_TITLE_CHARS = 200


@dataclass
class MeasuredFigure:
    row: int
    column: int  # in the printed table, whose first column may hold the labels
    measure: Measure
    printed: PrintedFigure


class PrintedTableLoader:
    def __init__(self, found: FoundTable, loader: TableLoader) -> None:
        self.found = found
        self.loader = loader
        table = found.table
        body = table.rows()[len(table.column_headings) :]
        width = max(len(row) for row in table.rows())
        self.printed_rows = [row + [""] * (width - len(row)) for row in body]
        self.rows = [[without_footnote_marks(cell) for cell in row] for row in self.printed_rows]
        self.headings = [without_footnote_marks(heading) for heading in table.full_headings()]
        self.caption = table.caption
        self.labels = [RowLabel("", "", is_subheading=False) for _ in body]
        self.figures: list[MeasuredFigure] = []
        self.figure_columns: list[int] = []
        self.text_columns: list[int] = []  # which stay text, whatever they look like

    def load(self) -> LoadedTable:
        if self.found.table.row_labels:
            self._read_labels()
        if stated_scale(self.caption) is None and stated_scale(self.found.text_above[-MAX_TITLE_CHARS:]):
            self.caption = f"{self.found.text_above[-MAX_TITLE_CHARS:]} {self.caption}".strip()
        for column in range(1 if self.found.table.row_labels else 0, len(self.headings)):
            if holds_figures([row[column] for row in self.printed_rows]):
                self._read_figures(column)
        if any(label.subheading for label in self.labels):
            self._add_text_column(SUBHEADING_COLUMN, [label.subheading for label in self.labels])
        self.loader.notes[:0] = [self._title_note(), *self._describe_units()]

        columns = self._typed_columns()
        table = self.loader.to_table(self.loader.save_staged(columns))
        title = self.caption or self.found.text_above
        table["place"] = ": ".join(filter(None, [self.found.place, title[-MAX_TITLE_CHARS:].strip()]))
        values = self.loader.database.sql(f"FROM read_parquet({quote_path(self.loader.parquet)})").fetchall()
        cells = self._printed_cells(columns, values)
        totals = self._totals(columns, values, cells)
        table["printed"] = PrintedCells(
            excerpts=self.found.excerpts,
            cells=cells,
            totals=totals,
            subheadings=self._subheadings(),
            has_distinct_labels=0 in self.text_columns,
            percent_columns=self._percent_columns(columns),
        )
        if labels := [quote_text(total["label"]) for total in totals if total["label"]]:
            table["notes"].append(f"These rows are totals of other rows: {list_some(labels, 12)}.")
        if whole := self.found.part_of:
            table["printed"]["part_of"] = whole
            table["notes"].insert(0, f"This is only a part of the table {quote_text(whole['name'])}.")
        return table

    def _read_labels(self) -> None:
        table = self.found.table
        self.labels = read_labels(table.row_labels, table.cells)
        corner = " ".join(dict.fromkeys(row[0] for row in table.column_headings if row and row[0]))
        if stated_scale(corner):
            self.caption = f"{self.caption} {corner}".strip()
            corner = ""
        self.headings.insert(0, without_footnote_marks(corner) or LABEL_COLUMN)
        if corner:  # these are records, in which a value such as "North" is meant to repeat
            return
        self.text_columns.append(0)
        renamed = []
        for row, label, name in zip(self.rows, self.labels, distinct_names(self.labels), strict=True):
            row[0] = name
            if name != label.text:
                renamed.append(quote_text(name))
        if renamed:
            self.loader.notes.append(
                f"Repeated or blank labels are told apart, as in {list_some(renamed, 3)}."
            )

    def _read_figures(self, column: int) -> None:
        """Replace each figure of a column with its plain number. Other cells are left to be refused."""
        self.figure_columns.append(column)
        if any(parse_number(row[column]) and not read_figure(row[column]) for row in self.rows):
            return  # a cell such as "40 kg" is found to differ from "$3" only if that keeps its sign
        figures = {}
        for index, row in enumerate(self.printed_rows):
            if is_empty(row[column]):
                self.rows[index][column] = ""
            elif figure := read_figure(row[column]):
                figures[index] = figure
        labels = [self.labels[index] for index in figures]
        measures = measures_in_column(list(figures.values()), labels, self.headings[column], self.caption)
        has_one_currency = len({figure.currency for figure in figures.values()} - {""}) <= 1
        for (index, figure), measure in zip(figures.items(), measures, strict=True):
            self.rows[index][column] = figure.number if has_one_currency else figure.currency + figure.number
            self.figures.append(MeasuredFigure(index, column, measure, figure))

    def _add_text_column(self, name: str, cells: list[str]) -> None:
        self.text_columns.append(len(self.headings))
        self.headings.append(name)
        for row, cell in zip(self.rows, cells, strict=True):
            row.append(cell)

    def _typed_columns(self) -> list[StagedColumn]:
        loader = self.loader
        if has_decimal_points([figure.printed for figure in self.figures]):
            for figure in self.figures:
                row = self.rows[figure.row]
                row[figure.column] = row[figure.column].replace(",", "")
        rows = [SourceRow(line, cells) for line, cells in enumerate(self.rows, 1)]
        stage_rows(loader.database, rows, len(self.headings), loader.folder)
        columns = make_columns(loader.database, self.headings, loader.name, loader.options, loader.notes)
        for column in columns:
            if column.cell in map(staged_column, self.text_columns):
                column.choice = column.choice or "text"
        # Where no figure has a point, 1,577 has a thousands mark, as it would in a file separated by commas.
        has_points = any("." in self.rows[figure.row][figure.column] for figure in self.figures)
        infer_types(columns, loader.options, separator="" if has_points else ",")
        for column in columns:
            if not column.shapes and column.cell in map(staged_column, self.figure_columns):
                column.convert("BIGINT", {})
            column.unit = self._unit_for_charts(column) or column.unit
        return columns

    def _unit_for_charts(self, column: StagedColumn) -> str:
        """Such as "$ millions", or "" if the column's figures are not all in one unit."""
        figures = [figure for figure in self.figures if staged_column(figure.column) == column.cell]
        measures = {figure.measure for figure in figures}
        currencies = {figure.printed.currency for figure in figures} - {""}
        if len(measures) != 1 or len(currencies) > 1:
            return ""
        (measure,) = measures
        return " ".join([*currencies, measure.unit if measure.scale is not None else ""]).strip()

    def _title_note(self) -> str:
        title = f' under "{self.caption[-MAX_TITLE_CHARS:].strip()}"' if self.caption else ""
        return f"The table is printed in {self.found.place}{title}."

    def _describe_units(self) -> list[str]:
        """Notes on what the figures are in. If that differs within a column, each row is given its unit."""
        if not self.figures:
            return []
        units_by_column = defaultdict(set)
        for figure in self.figures:
            units_by_column[figure.column].add(figure.measure.unit)
        counts = Counter(figure.measure for figure in self.figures if figure.measure != PERCENT)
        usual = counts.most_common(1)[0][0] if counts else PERCENT
        currencies = sorted({figure.printed.currency for figure in self.figures} - {""})

        notes = [f"Its figures are {describe_unit(usual.unit)}."]
        if currencies:
            notes.append(f"Amounts are in {' and '.join(currencies)}.")
        columns_by_unit = defaultdict(list)
        mixed_columns = []
        for column, units in units_by_column.items():
            if len(units) > 1:
                mixed_columns.append(column)
            elif units != {usual.unit}:
                columns_by_unit[min(units)].append(quote_name(self.headings[column] or f"column{column + 1}"))
        for unit, names in columns_by_unit.items():
            notes.append(f"But those of {list_some(names, 12)} are {describe_unit(unit)}.")
        if mixed_columns:
            notes.append(self._add_unit_column(mixed_columns, usual.unit))
        return [" ".join(notes)]

    def _add_unit_column(self, mixed_columns: list[int], usual_unit: str) -> str:
        """Returns a note that names the rows which are in another unit."""
        units_by_row: defaultdict[int, dict[str, None]] = defaultdict(dict)
        for figure in self.figures:
            if figure.column in mixed_columns:
                units_by_row[figure.row][figure.measure.unit] = None
        units = [" and ".join(units_by_row[row]) for row in range(len(self.rows))]
        self._add_text_column(UNIT_COLUMN, units)
        rows_by_unit = defaultdict(list)
        for row, unit in zip(self.rows, units, strict=True):
            if unit and unit != usual_unit:
                rows_by_unit[unit].append(quote_text(row[0]))
        others = [f"{list_some(rows, 4)} {describe_unit(unit)}" for unit, rows in rows_by_unit.items()]
        return f"But the rows differ, as the column {UNIT_COLUMN} says: {'; '.join(others)}."

    def _totals(
        self, columns: list[StagedColumn], values: list[tuple[Any, ...]], cells: list[PrintedCell]
    ) -> list[PrintedTotal]:
        printed = {staged_column(index) for index in range(len(self.printed_rows[0]))}
        own_columns = [column for column in columns if column.cell in printed]  # added ones come last
        printed_labels = [label.text for label in self.labels] if 0 in self.text_columns else []
        return describe_totals(read_figure_rows(own_columns, values, cells, printed_labels))

    def _subheadings(self) -> list[tuple[int, str]]:
        if 0 not in self.text_columns:  # among records, a row without figures is one more record
            return []
        return [(row, self.rows[row][0]) for row, label in enumerate(self.labels) if label.is_subheading]

    def _percent_columns(self, columns: list[StagedColumn]) -> list[str]:
        staged = {staged_column(figure.column) for figure in self.figures if figure.measure == PERCENT}
        return [column.name for column in columns if column.cell in staged]

    def _printed_cells(self, columns: list[StagedColumn], values: list[tuple[Any, ...]]) -> list[PrintedCell]:
        """The figures of the columns that became numbers, each with its value and its place."""
        numeric = {column.cell: index for index, column in enumerate(columns) if is_number_type(column.type)}
        cells = []
        for figure in self.figures:
            index = numeric.get(staged_column(figure.column))
            if index is None or values[figure.row][index] is None:
                continue
            place = self.found.row_places[figure.row]
            start = place.cell_starts[figure.column]
            cell = PrintedCell(
                row=figure.row,
                column=index,
                value=float(values[figure.row][index]),
                scale=figure.measure.scale,
                unit=figure.measure.unit,
                excerpt=place.excerpt,
                start=start,
                end=start + len(self.printed_rows[figure.row][figure.column]),
            )
            cells.append(cell)
        return cells


def describe_unit(unit: str) -> str:
    """Words that finish the sentence "Its figures are"."""
    if unit == PERCENT.unit:
        return "in percent, as printed, and not fractions"
    if unit == UNKNOWN.unit:
        return "as printed, with no scale stated"
    return unit if unit.startswith(("per ", "shares")) else f"in {unit}"
