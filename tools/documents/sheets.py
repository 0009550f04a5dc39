"""An Excel file, each sheet as CSV. openpyxl's quick mode sees no merged cell, hidden row or comment."""

from collections.abc import Callable, Iterator

from lxml import etree
from openpyxl.formula.translate import Translator
from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils import column_index_from_string, coordinate_to_tuple, get_column_letter, range_boundaries
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH
from openpyxl.utils.escape import unescape

from .document import Block, Document, Paragraph, Section
from .marks import TextStyle, format_remark, join_runs, mark_style
from .number_formats import formatter
from .office import EMPTY_ELEMENT, PARSER_OPTIONS, OfficePackage, Xml, attribute_at, is_on
from .table import build_table, merged_cell_text

POSITIONS: dict[str, TextStyle] = {"superscript": "raised", "subscript": "lowered"}
TRUE = ("1", "true")
# The currency of formats 5 to 8 is that of the reader's own country, and 27 to 58 are East Asian dates.
BUILT_IN = dict.fromkeys([*range(27, 37), *range(50, 59)], "y") | {
    number: code.replace('"$"', "") for number, code in BUILTIN_FORMATS.items()
}
UNCALCULATED = "Some formulas have no saved result, so the formula itself is shown."


class Workbook:
    def __init__(self, package: OfficePackage, name: str) -> None:
        self.package, self.name, self.note = package, name, ""
        self.book, styles = package.read_xml(name), package.read_related(name, "styles")
        self.strings = list(map(rich_text, package.read_related(name, "sharedStrings")))
        epoch = MAC_EPOCH if attribute_at(self.book, "workbookPr", "date1904") in TRUE else WINDOWS_EPOCH
        own = {int(each.get("numFmtId")): each.get("formatCode") for each in styles.findall("numFmts/numFmt")}
        codes, fonts = BUILT_IN | own, dict(enumerate(map(style_of, styles.findall("fonts/font"))))
        self.looks = [
            (
                formatter(codes.get(int(each.get("numFmtId", 0)), ""), epoch),
                fonts.get(int(each.get("fontId", 0)), ""),
            )
            for each in styles.findall("cellXfs/xf") or [EMPTY_ELEMENT]
        ]
        # A program that cannot calculate stores 0 for each formula, and asks Excel to work them out.
        self.placeholder = "0" if attribute_at(self.book, "calcPr", "fullCalcOnLoad") in TRUE else None
        self.formulas: dict[str, Translator] = {}

    def read(self) -> Document:
        parts, links = [], self.package.related_parts(self.name)
        for sheet in self.book.findall("sheets/sheet"):
            title, hidden = sheet.get("name"), sheet.get("state", "visible") != "visible"
            blocks = list(self.blocks(links[sheet.get("rid")]))
            parts.append(Section(blocks, title, f"[Sheet {title}]" + " [hidden]" * hidden))
        return Document("Excel", parts, "sheet", self.note, [str(part.page) for part in parts])

    def blocks(self, name: str) -> Iterator[Block]:
        rows: dict[int, dict[int, str]] = {}
        hidden_rows, hidden_columns, number = set[int](), list[int](), 0
        wanted = ("{*}row", "{*}col", "{*}mergeCell")
        for _, element in etree.iterparse(self.package.open(name), tag=wanted, **PARSER_OPTIONS):
            hidden = element.get("hidden") in TRUE
            if element.tag.endswith("row"):
                number = int(element.get("r", number + 1))
                rows[number] = dict(self.cells(element))
                hidden_rows |= {number} if hidden else set()
            elif hidden:
                hidden_columns += range(int(element.get("min")), int(element.get("max")) + 1)
            elif element.tag.endswith("mergeCell"):
                left, top, _, bottom = range_boundaries(element.get("ref"))
                for below in range(top + 1, min(bottom, number) + 1):
                    rows.setdefault(below, {})[left] = merged_cell_text(rows.get(top, {}).get(left, ""))
            element.clear()
        for comment in self.package.read_related(name, "comments").iter("comment"):
            row, column = coordinate_to_tuple(comment.get("ref"))
            cells = rows.setdefault(row, {})
            cells[column] = (
                f"{cells.get(column, '')} {format_remark('Comment', rich_text(comment.find('text')))}"
            )
        used = {column for cells in rows.values() for column in cells}
        if letters := ", ".join(get_column_letter(each) for each in hidden_columns if each in used):
            yield Paragraph(format_remark("Hidden columns", letters))
        grid = []
        for number in range(1, max((at for at, cells in rows.items() if any(cells.values())), default=0) + 1):
            cells = rows.get(number, {})
            grid.append([cells.get(column, "") for column in range(1, max(cells, default=0) + 1)])
        if grid:
            yield build_table(grid, hidden_rows=[number - 1 for number in hidden_rows if number <= len(grid)])
        for drawing in self.package.related_parts(name, "drawing").values():
            for shape in self.package.read_xml(drawing):
                text = self.package.describe_drawing(drawing, shape) or format_remark(
                    "Text box", " ".join(shape.xpath(".//t/text()"))
                )
                if text:
                    yield Paragraph(text)

    def cells(self, row: Xml) -> Iterator[tuple[int, str]]:
        column = 0
        for cell in row.iterchildren("{*}c"):
            place = cell.get("r")
            column = column_index_from_string(place.rstrip("0123456789")) if place else column + 1
            show, style = self.looks[int(cell.get("s", 0))]
            if text := self.text(cell, show):
                yield column, mark_style(text, style)

    def text(self, cell: Xml, show: Callable[[float], str]) -> str:
        stored, formula, kind = None, None, cell.get("t", "n")
        for child in cell:
            if child.tag.endswith("}v"):
                stored = child.text
            elif child.tag.endswith("}is"):
                return rich_text(child)
            elif child.tag.endswith("}f"):
                formula = child
        if formula is not None:
            if formula.text and formula.get("si"):
                self.formulas[formula.get("si")] = Translator(f"={formula.text}", cell.get("r"))
            if stored in (None, self.placeholder) and (kind != "str" or stored):
                self.note = UNCALCULATED
                shared = None if formula.text else self.formulas.get(formula.get("si"))
                return shared.translate_formula(cell.get("r")) if shared else f"={formula.text or ''}"
        if not stored:
            return ""
        if kind == "s":
            return self.strings[int(stored)]
        if kind == "b":
            return "TRUE" if stored in TRUE else "FALSE"
        if kind != "n":
            return str(stored)
        return show(float(stored))


def style_of(font: Xml) -> TextStyle:
    return "struck out" if is_on(font, "{*}strike") else POSITIONS.get(attribute_at(font, "{*}vertAlign"), "")


def rich_text(string: Xml) -> str:
    """A plain string, or runs. The reading aids of Japanese stand beside both, and are left out."""
    runs = [
        (run.findtext("{*}t", ""), style_of(next(run.iterchildren("{*}rPr"), EMPTY_ELEMENT)))
        for run in string.iterchildren("{*}r")
    ]
    return str(unescape(join_runs(runs) if runs else string.findtext("{*}t", "")))


def read(package: OfficePackage, name: str) -> Document:
    return Workbook(package, name).read()
