"""The one workbook parser, which both `read_file` and the table tools use.

python-calamine reads the values of every format: .xlsx, .xlsb, .xls and .ods. It leaves out what else a
sheet shows, such as number formats, errors and hidden rows, which
`xlsx_details.py` and `ods_details.py` add.
"""

import datetime
import io
import zipfile
import zlib
from dataclasses import dataclass
from typing import NamedTuple

from lxml import etree
from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from .errors import DAMAGED, UnreadableFile
from .ods_details import OdsDetailsReader
from .office import OfficePackage
from .sheet_details import CellRange, SheetDetails, check_sheet_size
from .xlsx_details import XlsxDetailsReader

ZIP_SIGNATURE = b"PK\x03\x04"
OLD_OFFICE_SIGNATURE = b"\xd0\xcf\x11\xe0"
HAS_PASSWORD = "it has a password. Save a copy without one."
PARSING_ERRORS = (CalamineError, etree.XMLSyntaxError, zipfile.BadZipFile, zlib.error, KeyError)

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
            self._details_reader = open_details_reader(data)
        except PasswordError:
            raise UnreadableFile(HAS_PASSWORD) from None
        except PARSING_ERRORS:
            raise UnreadableFile(explain_unreadable(data)) from None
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
            check_sheet_size(details.row_count, details.column_count)
            values = self._read_values(name, details)
        except PARSING_ERRORS:
            raise UnreadableFile(DAMAGED) from None
        for (row, column), value in details.corrected_values.items():
            values[row][column] = value
        return Worksheet(values, details, has_details=self._details_reader is not None)

    def _read_values(self, name: str, details: SheetDetails) -> list[list[CellValue]]:
        """The values, in a rectangle that also covers the details. Merged ranges are added to those."""
        values: list[list[CellValue]] = []
        if any(sheet.name == name and sheet.has_cells for sheet in self.sheets):
            # calamine cannot read the merged ranges of an .ods file, so its details reader does that.
            load_merges = not isinstance(self._details_reader, OdsDetailsReader)
            sheet = self._values_reader.get_sheet_by_name(name, load_merged_cells=load_merges)
            if sheet.end:
                check_sheet_size(sheet.end[0] + 1, sheet.end[1] + 1)
            values += sheet.to_python(skip_empty_area=False)
            if load_merges:
                details.merged_ranges += [CellRange(*start, *end) for start, end in sheet.merged_cell_ranges]

        width = max(details.column_count, len(values[0]) if values else 0)
        values += [[] for _ in range(details.row_count - len(values))]
        for row in values:
            row += [""] * (width - len(row))
        return values


def open_details_reader(data: bytes) -> XlsxDetailsReader | OdsDetailsReader | None:
    """There is none for .xls and .xlsb, which are binary formats."""
    if not data.startswith(ZIP_SIGNATURE):
        return None
    package = OfficePackage(io.BytesIO(data))
    if "content.xml" in package.NameToInfo:
        return OdsDetailsReader(package)
    for name in package.related_parts("", "officeDocument").values():
        if name.endswith(".xml"):
            return XlsxDetailsReader(package, name)
    return None


def explain_unreadable(data: bytes) -> str:
    """Why calamine could not open a file."""
    if data.startswith(OLD_OFFICE_SIGNATURE):
        # Such a file lists its streams by name, in UTF-16. A newer format is wrapped in it to be encrypted.
        if "EncryptedPackage".encode("utf-16-le") in data:
            return HAS_PASSWORD
        if "Workbook".encode("utf-16-le") not in data:
            return "it is in an old Office format, and is incomplete or not a workbook. Save it as .xlsx."
    elif zipfile.is_zipfile(io.BytesIO(data)):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if not any(name.startswith("xl/") for name in archive.namelist()):
                return "it is an archive or a document of another kind, and not a workbook."
    return DAMAGED
