"""Reads from the XML of an .ods file what calamine leaves out: see `SheetDetails`."""

import datetime
import re
from collections.abc import Iterator
from functools import cached_property

from lxml import etree

from .marks import PICTURE_MARK, format_remark
from .ods_styles import ELAPSED_TIME_FORMAT, LOCAL_CURRENCY, escape, read_ods_styles
from .office import PARSER_OPTIONS, OfficePackage, Xml, remove_namespaces
from .sheet_details import NO_STYLE, CellRange, CellStyle, SheetDetails, check_sheet_size

OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
DRAW = "{urn:oasis:names:tc:opendocument:xmlns:drawing:1.0}"
LIBREOFFICE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"
DURATION_PATTERN = re.compile(r"(-?)PT(\d+)H(\d+)M([\d.]+)S")  # PT36H00M00S
CURRENCY_SIGN_PATTERN = re.compile(r"[^\d\s.,'()+\-−]+")
MAX_SHEET_COLUMNS = 16_384
MAX_SHEET_ROWS = 1_048_576


class OdsDetailsReader:
    def __init__(self, package: OfficePackage) -> None:
        self.package = package

    def read_sheet(self, name: str) -> SheetDetails:
        return self.sheets[name]

    @cached_property
    def sheets(self) -> dict[str, SheetDetails]:
        """The details of every sheet, which are all in one part. Each row is dropped after use."""
        style_containers = []
        if "styles.xml" in self.package.NameToInfo:
            style_containers += self.package.read_xml("styles.xml").findall("styles")
        sheets = {}
        scanner = OdsSheetScanner(read_ods_styles(style_containers))
        tags = [f"{OFFICE}automatic-styles", f"{TABLE}table-column", f"{TABLE}table-row", f"{TABLE}table"]
        for _, element in etree.iterparse(self.package.open("content.xml"), tag=tags, **PARSER_OPTIONS):
            if element.tag == f"{OFFICE}automatic-styles":  # these come before the first sheet
                remove_namespaces(element)
                scanner = OdsSheetScanner(read_ods_styles([*style_containers, element]))
            elif element.tag == f"{TABLE}table-column":
                scanner.scan_column(element)
            elif element.tag == f"{TABLE}table-row":
                scanner.scan_row(element)
            else:
                scanner.scan_drawings(element)
                sheets[element.get(f"{TABLE}name")] = scanner.details
                scanner = OdsSheetScanner(scanner.styles)
            element.clear()
        return sheets


class OdsSheetScanner:
    """Takes the columns and rows of one sheet in order. One element may stand for many that are alike."""

    def __init__(self, styles: dict[str, CellStyle]) -> None:
        self.styles = styles
        self.details = SheetDetails()
        self.column_styles: dict[int, str] = {}  # the style of a cell that names none
        self.next_row = 0

    def scan_column(self, element: Xml) -> None:
        first = len(self.column_styles)
        columns = range(first, min(first + repeat_count(element, "columns"), MAX_SHEET_COLUMNS))
        self.column_styles |= dict.fromkeys(columns, element.get(f"{TABLE}default-cell-style-name", ""))
        if is_hidden(element):
            self.details.hidden_columns += columns

    def scan_row(self, element: Xml) -> None:
        rows = range(self.next_row, self.next_row + repeat_count(element, "rows"))
        self.next_row = rows.stop
        cells = list(filled_cells(element))
        if cells and is_hidden(element):
            self.details.hidden_rows += rows[:MAX_SHEET_ROWS]
        for columns, cell in cells:
            self.details.extend_to(rows[-1], columns[-1])
            check_sheet_size(self.details.row_count, self.details.column_count)
            for row in rows:
                for column in columns:
                    self.scan_cell(cell, row, column)
        self.scan_drawings(element)

    def scan_cell(self, cell: Xml, row: int, column: int) -> None:
        details = self.details
        style_name = cell.get(f"{TABLE}style-name") or self.column_styles.get(column, "")
        if (style := self.styles.get(style_name, NO_STYLE)) != NO_STYLE:
            details.set_style(row, column, fill_in_currency(style, cell))

        formula = cell.get(f"{TABLE}formula")
        duration = parse_duration(cell.get(f"{OFFICE}time-value", ""))
        if cell.get(f"{LIBREOFFICE}value-type") == "error":
            details.corrected_values[row, column] = paragraphs_text(cell)
        elif formula and cell.get(f"{OFFICE}value-type") is None and not len(cell):
            details.uncalculated_formulas[row, column] = formula.removeprefix("of:")
        elif duration and (duration.days != 0 or style.number_format == ELAPSED_TIME_FORMAT):
            details.corrected_values[row, column] = duration  # calamine reads only a time of day

        if (height := int(cell.get(f"{TABLE}number-rows-spanned", 1))) > 1:
            width = int(cell.get(f"{TABLE}number-columns-spanned", 1))
            details.merged_ranges.append(CellRange(row, column, row + height - 1, column + width - 1))
        for comment in cell.iterchildren(f"{OFFICE}annotation"):
            details.comments[row, column] = paragraphs_text(comment)

    def scan_drawings(self, element: Xml) -> None:
        for shape in element.iter(f"{DRAW}frame", f"{DRAW}custom-shape"):
            text = " ".join("".join(paragraph.itertext()) for paragraph in shape.iter(f"{TEXT}p"))
            self.details.drawings.append(format_remark("Text box", text) or PICTURE_MARK)


def fill_in_currency(style: CellStyle, cell: Xml) -> CellStyle:
    if LOCAL_CURRENCY not in style.number_format:
        return style
    sign = CURRENCY_SIGN_PATTERN.search(paragraphs_text(cell))
    code = style.number_format.replace(LOCAL_CURRENCY, escape(sign[0]) if sign else "")
    return style._replace(number_format=code)


def filled_cells(row: Xml) -> Iterator[tuple[range, Xml]]:
    """Each cell of a row that holds something, with the columns that it stands for."""
    next_column = 0
    for cell in row:
        columns = range(next_column, next_column + repeat_count(cell, "columns"))
        next_column = columns.stop
        if len(cell) or cell.get(f"{OFFICE}value-type") or cell.get(f"{TABLE}formula"):
            yield columns, cell


def repeat_count(element: Xml, direction: str) -> int:
    return max(int(element.get(f"{TABLE}number-{direction}-repeated", 1)), 1)


def is_hidden(row_or_column: Xml) -> bool:
    return row_or_column.get(f"{TABLE}visibility") in ("collapse", "filter")


def paragraphs_text(element: Xml) -> str:
    return " ".join("".join(paragraph.itertext()) for paragraph in element.iterchildren(f"{TEXT}p"))


def parse_duration(text: str) -> datetime.timedelta | None:
    match = DURATION_PATTERN.fullmatch(text)
    if not match:
        return None
    sign, hours, minutes, seconds = match.groups()
    duration = datetime.timedelta(hours=int(hours), minutes=int(minutes), seconds=float(seconds))
    return -duration if sign else duration
