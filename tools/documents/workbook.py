"""The one workbook parser, which both `read_file` and the table tools use.

python-calamine reads the values of every format: .xlsx, .xlsb, .xls and .ods. It leaves out what else a
sheet shows, such as number formats, errors and hidden rows, and `xlsx_details.py` adds those.
"""

import datetime
import io
from dataclasses import dataclass
from typing import NamedTuple

from lxml import etree
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from .errors import UnreadableFile
from .sheet_details import CellRange, SheetDetails
from .xlsx_details import open_xlsx

MAX_SHEET_CELLS = 20_000_000
NOT_A_WORKBOOK = "it is damaged, has a password, or is not what its name says. Save it again as .xlsx or CSV."

# An empty cell is "". A datetime is a date too.
CellValue = str | bool | int | float | datetime.date | datetime.time | datetime.timedelta


class SheetEntry(NamedTuple):
    name: str
    is_hidden: bool
    has_cells: bool  # a sheet that is only a chart has none


@dataclass
class Worksheet:
    values: list[list[CellValue]]  # a rectangle that starts at A1
    details: SheetDetails
    has_details: bool  # false for a format of which only the values can be read

    def vertical_merges(self) -> list[CellRange]:
        """The merged ranges that span several rows, cut off at the last row that has a value."""
        merges = []
        for merge in self.details.merged_ranges:
            bottom = min(merge.bottom, len(self.values) - 1)
            if merge.top < bottom and merge.left < len(self.values[0]):
                merges.append(merge._replace(bottom=bottom))
        return merges


class Workbook:
    """A workbook, whose format is known by its contents, since many an .xls is really an .xlsx."""

    def __init__(self, data: bytes) -> None:
        try:
            self._values_reader = CalamineWorkbook.from_filelike(io.BytesIO(data))
        except CalamineError:
            raise UnreadableFile(NOT_A_WORKBOOK) from None
        self._details_reader = open_xlsx(data)
        self.sheets = [
            SheetEntry(
                name=sheet.name,
                is_hidden=sheet.visible != SheetVisibleEnum.Visible,
                has_cells=sheet.typ == SheetTypeEnum.WorkSheet,
            )
            for sheet in self._values_reader.sheets_metadata
        ]

    def read_sheet(self, name: str) -> Worksheet:
        try:
            details = self._details_reader.read_sheet(name) if self._details_reader else SheetDetails()
            # calamine makes room for every cell of the rectangle, so check its size first, if known.
            check_size(name, details.row_count, details.column_count)
            values = self._read_values(name, details)
        except (CalamineError, etree.XMLSyntaxError):
            raise UnreadableFile(NOT_A_WORKBOOK) from None
        for (row, column), value in details.corrected_values.items():
            values[row][column] = value
        return Worksheet(values, details, has_details=self._details_reader is not None)

    def _read_values(self, name: str, details: SheetDetails) -> list[list[CellValue]]:
        """The values, in a rectangle that also covers the details. Merged ranges are added to those."""
        values: list[list[CellValue]] = []
        if any(sheet.name == name and sheet.has_cells for sheet in self.sheets):
            sheet = self._values_reader.get_sheet_by_name(name)
            if sheet.end:
                check_size(name, sheet.end[0] + 1, sheet.end[1] + 1)
            values += sheet.to_python(skip_empty_area=False)
            details.merged_ranges += [
                CellRange(*start, *end) for start, end in sheet.merged_cell_ranges or []
            ]

        width = max(details.column_count, len(values[0]) if values else 0)
        values += [[] for _ in range(details.row_count - len(values))]
        for row in values:
            row += [""] * (width - len(row))
        return values


def check_size(name: str, row_count: int, column_count: int) -> None:
    if row_count * column_count > MAX_SHEET_CELLS:
        raise UnreadableFile(
            f"the sheet {name} spans over {MAX_SHEET_CELLS:,} cells, in {row_count:,} rows and "
            f"{column_count:,} columns. Delete any stray cell far from the data, or save it as CSV."
        )
