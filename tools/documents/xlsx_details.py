"""Reads from the XML of an .xlsx file what calamine leaves out: see `SheetDetails`."""

import datetime
import re
from collections.abc import Iterator
from functools import cached_property, partial

from lxml import etree

from .charts import ChartSource
from .format_codes import BUILT_IN_FORMATS, parse_format_code
from .marks import TextStyle, format_remark, join_runs
from .number_formats import is_duration
from .office import EMPTY_ELEMENT, PARSER_OPTIONS, OfficePackage, Xml, attribute_at, is_on
from .sheet_details import (
    NO_STYLE,
    CellPosition,
    CellStyle,
    SheetDetails,
    check_sheet_size,
    column_index,
    column_letters,
    parse_cell_reference,
)

TRUE_VALUES = ("1", "true")
VERTICAL_STYLES: dict[str, TextStyle] = {"superscript": "raised", "subscript": "lowered"}
ESCAPED_CHARACTER_PATTERN = re.compile(r"_x([0-9A-Fa-f]{4})_")  # _x000D_ is a carriage return
RANGE_PATTERN = re.compile(r"'?(?P<sheet>.+?)'?!(?P<first>[A-Z]{1,3}\d+)(?::(?P<last>[A-Z]{1,3}\d+))?")
# A reference in a formula, such as B7 or $B$7. Text and sheets' names are matched so as to be skipped.
FORMULA_REFERENCE_PATTERN = re.compile(
    r"""
      "[^"]*" | '[^']*'
    | (?<![\w.]) (?P<fixed_column>\$?) (?P<column>[A-Z]{1,3}) (?P<fixed_row>\$?) (?P<row>\d+) (?![\w(!])
    """,
    re.VERBOSE,
)


class XlsxDetailsReader:
    """Holds what all the sheets of a workbook share."""

    def __init__(self, package: OfficePackage, book_part: str) -> None:
        self.package = package
        self.book_part = book_part
        self.book = package.read_xml(book_part)
        self.styles = read_cell_styles(package.read_related(book_part, "styles"))
        self.part_ids = {sheet.get("name"): sheet.get("rid") for sheet in self.book.findall("sheets/sheet")}

    def sheet_part(self, name: str) -> str:
        return self.package.related_parts(self.book_part)[self.part_ids[name]]

    def read_sheet(self, name: str) -> SheetDetails:
        part = self.sheet_part(name)
        details = XlsxSheetScanner(self).scan(part)
        date1904 = attribute_at(self.book, "workbookPr", "date1904") in TRUE_VALUES
        source = ChartSource(partial(self.range_formats, scanned={name: details}), date1904)

        for comment in self.package.read_related(part, "comments").iter("comment"):
            position = parse_cell_reference(comment.get("ref"))
            details.comments[position] = rich_text(comment.find("text"))
            details.extend_to(*position)
        for drawing in self.package.related_parts(part, "drawing").values():
            for shape in self.package.read_xml(drawing):
                text_box = format_remark("Text box", " ".join(shape.xpath(".//t/text()")))
                if text := self.package.describe_drawing(drawing, shape) or text_box:
                    details.drawings.append(text)
                details.charts += self.package.read_charts(drawing, shape, source)
        return details

    def range_formats(self, reference: str, scanned: dict[str, SheetDetails]) -> list[str]:
        """The number format of each cell of a range. A sheet that had to be scanned is added to `scanned`."""
        match = RANGE_PATTERN.fullmatch(reference.replace("$", ""))
        name = match["sheet"].replace("''", "'") if match else ""
        if not match or name not in self.part_ids:  # a defined name, or a range of another workbook
            return []
        if name not in scanned:
            scanned[name] = XlsxSheetScanner(self).scan(self.sheet_part(name))
        details = scanned[name]
        top, left = parse_cell_reference(match["first"])
        bottom, right = parse_cell_reference(match["last"] or match["first"])
        rows = range(top, min(bottom + 1, details.row_count))
        columns = range(left, min(right + 1, details.column_count))
        check_sheet_size(len(rows), len(columns))
        return [details.style_at(row, column).number_format for row in rows for column in columns]

    @cached_property
    def marked_strings(self) -> dict[str, str]:
        """The shared strings that are partly raised, lowered or struck out, by the index that cells give."""
        marked = {}
        for part in self.package.related_parts(self.book_part, "sharedStrings").values():
            for index, string in enumerate(self.stream_elements(part, "si")):
                if has_marked_runs(string):
                    marked[str(index)] = rich_text(string)
        return marked

    def stream_elements(self, part: str, *tags: str) -> Iterator[Xml]:
        """The elements with these tags. Each is dropped after use, since a part can be a gigabyte."""
        in_any_namespace = [f"{{*}}{tag}" for tag in tags]
        for _, element in etree.iterparse(self.package.open(part), tag=in_any_namespace, **PARSER_OPTIONS):
            yield element
            element.clear()


class XlsxSheetScanner:
    """Goes once through the rows and cells of one sheet."""

    def __init__(self, book: XlsxDetailsReader) -> None:
        self.book = book
        self.details = SheetDetails()
        self.shared_formulas: dict[str, tuple[str, CellPosition]] = {}  # by id, with where each is written
        self.formulas_with_zero: dict[CellPosition, str] = {}
        self.calculated_columns: set[int] = set()  # these have a formula whose result is not zero

    def scan(self, part: str) -> SheetDetails:
        row = -1
        for element in self.book.stream_elements(part, "row", "col"):
            is_hidden = element.get("hidden") in TRUE_VALUES
            if element.tag.endswith("row"):
                row = int(element.get("r")) - 1 if element.get("r") else row + 1
                self.scan_row(element, row)
                if is_hidden:
                    self.details.hidden_rows.append(row)
            elif is_hidden:
                self.details.hidden_columns += range(int(element.get("min")) - 1, int(element.get("max")))
        self.find_placeholder_zeros()
        return self.details

    def scan_row(self, element: Xml, row: int) -> None:
        column = -1
        last_filled_column = None
        for cell in element.iterchildren("{*}c"):
            reference = cell.get("r")
            column = column_index(reference.rstrip("0123456789")) if reference else column + 1
            if len(cell):  # a cell without children is empty, and has only a style
                self.scan_cell(cell, row, column)
                last_filled_column = column
        if last_filled_column is not None:
            self.details.extend_to(row, last_filled_column)

    def scan_cell(self, cell: Xml, row: int, column: int) -> None:
        position = (row, column)
        style = self.book.styles.get(cell.get("s", "0"), NO_STYLE)
        if style != NO_STYLE:
            self.details.set_style(row, column, style)

        kind = cell.get("t", "n")
        stored = ""
        formula = None
        for child in cell:
            if child.tag.endswith("}v"):
                stored = child.text or ""
            elif child.tag.endswith("}f"):
                formula = child
            elif child.tag.endswith("}is") and has_marked_runs(child):
                self.details.marked_texts[position] = rich_text(child)

        if formula is not None:
            self.scan_formula(formula, position, stored, kind)
        if kind == "s" and stored in self.book.marked_strings:
            self.details.marked_texts[position] = self.book.marked_strings[stored]
        elif kind == "e":
            self.details.corrected_values[position] = stored
        elif kind == "n" and stored and parse_format_code(style.number_format).has_date_letters:
            self.correct_false_date(position, float(stored), style.number_format)

    def correct_false_date(self, position: CellPosition, number: float, code: str) -> None:
        """calamine makes a date or a time of day of any number whose format has a letter such as d or h."""
        section = parse_format_code(code).section_for(number)
        if is_duration(number, section):
            if not section.elapsed_unit:
                self.details.corrected_values[position] = datetime.timedelta(
                    seconds=round(number * 86_400, 3)
                )
        elif number < 0 or not section.is_date_or_time:
            self.details.corrected_values[position] = number

    def scan_formula(self, formula: Xml, position: CellPosition, stored: str, kind: str) -> None:
        if formula.text and formula.get("si"):
            self.shared_formulas[formula.get("si")] = (formula.text, position)
        if stored == "0":
            self.formulas_with_zero[position] = self.formula_text(formula, position)
        elif stored:
            self.calculated_columns.add(position[1])
        elif kind != "str":  # a formula that gives text may rightly give none
            self.details.uncalculated_formulas[position] = self.formula_text(formula, position)

    def formula_text(self, formula: Xml, position: CellPosition) -> str:
        """A formula that was copied to a range of cells is written only in the first of them."""
        if formula.text or formula.get("si") not in self.shared_formulas:
            return f"={formula.text or ''}"
        text, origin = self.shared_formulas[formula.get("si")]
        return "=" + move_references(text, rows=position[0] - origin[0], columns=position[1] - origin[1])

    def find_placeholder_zeros(self) -> None:
        """A program that cannot calculate stores 0 for each formula, and asks Excel to work them out."""
        if attribute_at(self.book.book, "calcPr", "fullCalcOnLoad") not in TRUE_VALUES:
            return
        for (row, column), formula in self.formulas_with_zero.items():
            if column not in self.calculated_columns:
                self.details.uncalculated_formulas[row, column] = formula


def read_cell_styles(styles: Xml) -> dict[str, CellStyle]:
    """The styles of a workbook, by the index that cells give."""
    codes = dict(BUILT_IN_FORMATS)
    for number_format in styles.findall("numFmts/numFmt"):
        codes[int(number_format.get("numFmtId"))] = number_format.get("formatCode", "")
    fonts = {index: font_style(font) for index, font in enumerate(styles.findall("fonts/font"))}

    cell_styles = {}
    for index, style in enumerate(styles.findall("cellXfs/xf")):
        code = codes.get(int(style.get("numFmtId", 0)), "")
        cell_styles[str(index)] = CellStyle(code, fonts.get(int(style.get("fontId", 0)), ""))
    return cell_styles


def font_style(font: Xml) -> TextStyle:
    if is_on(font, "{*}strike"):
        return "struck out"
    return VERTICAL_STYLES.get(attribute_at(font, "{*}vertAlign"), "")


def has_marked_runs(string: Xml) -> bool:
    return any(run_style(run) for run in string.iterchildren("{*}r"))


def run_style(run: Xml) -> TextStyle:
    return font_style(next(run.iterchildren("{*}rPr"), EMPTY_ELEMENT))


def rich_text(string: Xml) -> str:
    """A string's text, with its styles marked. The reading aids that Japanese text has are left out."""
    runs = [(run.findtext("{*}t", ""), run_style(run)) for run in string.iterchildren("{*}r")]
    text = join_runs(runs) if runs else string.findtext("{*}t", "")
    return ESCAPED_CHARACTER_PATTERN.sub(lambda match: chr(int(match[1], 16)), text)


def move_references(formula: str, rows: int, columns: int) -> str:
    """A formula as it reads when copied some rows down and columns across. A part with $ stays fixed."""

    def move(match: re.Match[str]) -> str:
        if not match["column"]:
            return match[0]
        column = column_index(match["column"]) + (0 if match["fixed_column"] else columns)
        row = int(match["row"]) + (0 if match["fixed_row"] else rows)
        return f"{match['fixed_column']}{column_letters(column)}{match['fixed_row']}{row}"

    return FORMULA_REFERENCE_PATTERN.sub(move, formula)
