"""The rows of a text file, a sheet or JSON records, each with its line number, and every cell as text."""

import csv
import json
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import timedelta
from decimal import Decimal
from html import unescape
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ..workers import Refusal
from .cells import CURRENCY, STORED, UNCALCULATED, as_number
from .names import listed

Row = tuple[int, list[str]]
MOST_CELLS = 20_000_000
ODD_CELL = re.compile(rb'<c ([^>]*t="e"[^>]*)>(?:<f[^>]*/>|<f[^>]*>[^<]*</f>)?<v>([^<]*)')
FORMULA = re.compile(rb"<c ([^>]*)><f(?:[^>]*/>|[^>]*>[^<]*</f>)(?:<v>([^<]*))?")
NUMBER_CELL = re.compile(
    rb'<c ((?![^>]*t="[^n])[^>]*\bs="(\d+)"[^>]*)>(?:<f[^>]*/>|<f[^>]*>[^<]*</f>)?<v>([^<]+)'
)
BUILT_IN_MONEY = dict.fromkeys(["5", "6", "7", "8", "42", "44"], "$")


def separator_of(file: Path) -> str:
    with file.open(encoding="utf-8-sig") as text:
        lines = [line for line in text.read(50_000).split("\n")[:200] if line.strip()]
    if lines and (declared := re.match(r'"?sep=(.)', lines[0])):
        return declared[1]
    if (
        len(lines) > 1
        and "," not in lines[0]
        and all(as_number(line.strip()) for line in lines[1:-1] or lines[1:])
    ):
        return ";"  # one column, whose commas are in its numbers

    def regularity(separator: str) -> int:
        widths = Counter(len(row) for row in csv.reader(lines, delimiter=separator, skipinitialspace=True))
        return max((count for width, count in widths.items() if width > 1), default=0)

    best = max("\t;|,", key=regularity)
    return best if regularity(best) * 4 > len(lines) or regularity(best) > 1 else ","


def text_rows(file: Path, separator: str, notes: list[str]) -> Iterator[Row]:
    csv.field_size_limit(10**6)
    record: list[str] = []

    def remembered(lines: Iterable[str]) -> Iterator[str]:
        for line in lines:
            record.append(line)
            yield line

    number, trimmed = 1, False
    with file.open(encoding="utf-8-sig", newline="") as lines:
        try:
            for row in csv.reader(remembered(lines), delimiter=separator, skipinitialspace=True):
                if len(record) > 1:  # a stray quote would swallow the rows after it
                    list(csv.reader(record, delimiter=separator, skipinitialspace=True, strict=True))
                cells = list(map(str.strip, row))
                trimmed = trimmed or cells != row
                if '="' in record[0]:  # how exports keep Excel from dropping zeros
                    cells = [re.sub(r'^="(.*)"$', r"\1", cell) for cell in cells]
                if number > 1 or not re.match(r'"?sep=', record[0]):
                    yield number, cells
                number += len(record)
                record.clear()
        except csv.Error:
            raise Refusal(f"a quote on line {number:,} is never closed. Close it or remove it.") from None
    notes += ["Spaces around cells were trimmed."] * trimmed


def as_cell(value: Any) -> str:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, float):  # a spreadsheet keeps 15 digits; the rest is noise from binary fractions
        return f"{STORED}{value:.0f}" if value.is_integer() and abs(value) < 1e18 else f"{STORED}{value:.15g}"
    if isinstance(value, timedelta):  # which would print as "1 day, 13:30:00"
        minutes, seconds = divmod(round(abs(value).total_seconds()), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(value, bool | dict | list):
        return json.dumps(value, ensure_ascii=False, default=float)
    return f"{STORED}{value}" if isinstance(value, int | Decimal) else "" if value is None else str(value)


def sheet_names(file: str) -> list[str]:
    """Hidden sheets come last, so that the first is the one that a person sees first."""
    with Path(file).open("rb") as data:  # by content, since many an .xls is an .xlsx
        sheets = CalamineWorkbook.from_filelike(data).sheets_metadata
    sheets = [sheet for sheet in sheets if sheet.typ == SheetTypeEnum.WorkSheet]
    return [sheet.name for sheet in sorted(sheets, key=lambda s: s.visible != SheetVisibleEnum.Visible)]


def sheet_rows(file: Path, name: str, notes: list[str]) -> Iterator[Row]:
    with file.open("rb") as data:
        sheet = CalamineWorkbook.from_filelike(data).get_sheet_by_name(name)
    if sheet.end and (sheet.end[0] + 1) * (sheet.end[1] + 1) > MOST_CELLS:
        raise Refusal(f"it spans over {MOST_CELLS:,} cells. Save it as CSV.")
    rows = [list(map(as_cell, row)) for row in sheet.to_python(skip_empty_area=False)]
    for attributes, text in unseen_cells(file, name, notes):
        if place := re.search(r'\br="([A-Z]+)(\d+)"', attributes.decode()):
            column = sum((ord(letter) - 64) * 26**n for n, letter in enumerate(reversed(place[1])))
            rows += [[] for _ in range(int(place[2]) - len(rows))]
            row = rows[int(place[2]) - 1]
            row += [""] * (column - len(row))
            row[column - 1] = text
    merged = [(a, b) for a, b in sheet.merged_cell_ranges or [] if a[0] < min(b[0], len(rows))]
    for (top, left), (bottom, _) in merged:
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row) and not as_number(rows[top][left]):  # an amount must not count twice
                row[left] = rows[top][left]
    notes += ["A label merged over several rows was given to each; a number, to the first."] * bool(merged)
    width = max(map(len, rows), default=0)
    return enumerate((row + [""] * (width - len(row)) for row in rows), 1)


def unseen_cells(file: Path, name: str, notes: list[str]) -> list[tuple[bytes, str]]:
    """calamine gives errors and uncalculated formulas as empty, and knows no hidden rows or currencies."""
    if not zipfile.is_zipfile(file) or "xl/workbook.xml" not in zipfile.ZipFile(file).namelist():
        notes.append("In this format, any error cells are read as empty, and any hidden rows are included.")
        return []
    with zipfile.ZipFile(file) as archive:
        book = archive.read("xl/workbook.xml")
        entry = next(e for e in ElementTree.fromstring(book).iterfind(".//{*}sheet") if e.get("name") == name)
        key = next(value for attribute, value in entry.items() if attribute.endswith("}id"))
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        target = next(link.attrib["Target"] for link in links if link.get("Id") == key)
        xml = archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
        money = currencies(archive.read("xl/styles.xml")) if "xl/styles.xml" in archive.namelist() else {}
    xml = re.sub(rb"(</?)\w+:", rb"\1", xml) if b":sheetData" in xml else xml
    if b"hidden=" in xml and (hidden := re.findall(rb'<row (?=[^>]*hidden="[1t])[^>]*?\br="(\d+)"', xml)):
        notes.append(f"Hidden or filtered rows are included: {listed([n.decode() for n in hidden])}.")
    formulas = FORMULA.findall(xml) if b"</f>" in xml else []
    # Some libraries store 0 for every formula, and ask Excel to calculate when it opens the file.
    stale = b'fullCalcOnLoad="1"' in book and all(value in (b"", b"0") for _, value in formulas)
    cells = [(at, UNCALCULATED) for at, value in formulas if stale or not (value or b't="str"' in at)]
    errors = ODD_CELL.findall(xml) if b't="e"' in xml else []
    styled = NUMBER_CELL.findall(xml) if len(set(money.values())) > 1 else []
    prices = [(at, f"{money[int(s)]}{float(v):.15g}") for at, s, v in styled if int(s) in money]
    return prices + cells + [(at, unescape(value.decode())) for at, value in errors]


def currencies(styles: bytes) -> dict[int, str]:
    """The currency that each cell style shows, which is all that tells $30 from €30 in a workbook."""
    root = ElementTree.fromstring(styles)
    codes = BUILT_IN_MONEY | {
        e.get("numFmtId"): e.get("formatCode", "") for e in root.iterfind(".//{*}numFmt")
    }
    used = (codes.get(style.get("numFmtId"), "") for style in root.iterfind("{*}cellXfs/{*}xf"))
    signs = (CURRENCY.search(code.replace("[$", "")) for code in used)
    return {index: sign[0] for index, sign in enumerate(signs) if sign}


def records(file: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    read = json.JSONDecoder(parse_float=Decimal, parse_constant=str).decode
    with file.open(encoding="utf-8-sig") as text:
        is_list = text.read(1000).lstrip().startswith("[")
        text.seek(0)
        number = 0
        try:
            for number, item in enumerate(read(text.read()) if is_list else text, 1):
                if is_list or item.strip():
                    if not isinstance(record := item if is_list else read(item), dict):
                        raise Refusal(f"record {number:,} is not a JSON object. Give one object a line.")
                    yield number, record
        except json.JSONDecodeError as error:
            raise Refusal(f"line {number or error.lineno:,} is not JSON. Give one object a line.") from None


def record_rows(file: Path) -> tuple[dict[str, bool], Iterator[Row]]:
    """Each key, with whether it holds only objects or lists; and the rows."""
    keys: dict[str, bool] = {}
    for _, record in records(file):
        for key, value in record.items():
            keys[key] = keys.get(key, True) and (value is None or isinstance(value, dict | list))
    return keys, ((n, [as_cell(record.get(key)) for key in keys]) for n, record in records(file))
