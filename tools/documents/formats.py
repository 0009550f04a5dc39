"""The text of a document: plain text, PDF, Word or Excel."""

import csv
import io
import re
import time
import zipfile
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import PurePath
from typing import Any

from .plain import Text, Unreadable, decode

MOST_UNPACKED_BYTES = 50_000_000
MOST_CHARACTERS = 20_000_000
READING_S = 20.0
FORMATS = {".pdf": "PDF", ".docx": "Word", ".xlsx": "Excel", ".xlsm": "Excel"}
OLD_OR_LOCKED_OFFICE = b"\xd0\xcf\x11\xe0"
WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
WORD_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"


def text_of(data: bytes, name: str, charset: str | None = None) -> Text:
    """The contents decide the format, since names are often wrong. The name helps to explain a failure."""
    if data.startswith(OLD_OR_LOCKED_OFFICE):
        raise Unreadable(
            "it has a password or is in an old Office format. Save it as .docx or .xlsx with no password."
        )
    named = FORMATS.get(PurePath(name).suffix.lower())
    try:
        if data.startswith(b"%PDF-") or (named == "PDF" and b"%PDF-" in data[:1024]):
            return Text(gather(pdf_pages(data)))
        if data.startswith(b"PK\x03\x04"):
            return Text(gather(office_lines(data)))
    except Unreadable:
        raise
    except Exception:  # the parsers have no common exception for a broken file
        raise Unreadable("it is damaged or incomplete. Save or download it again.") from None
    if named:
        raise Unreadable(f"it is not a real {named} file, despite its name. Save it again, or rename it.")
    return decode(data, charset)


def gather(pieces: Iterable[str]) -> str:
    """Join the pieces, giving up on a small file that unfolds into endless work."""
    deadline, size, kept = time.monotonic() + READING_S, 0, []
    for piece in pieces:
        kept.append(piece)
        size += len(piece) + 1
        if size > MOST_CHARACTERS or time.monotonic() > deadline:
            raise Unreadable(
                f"it has over {MOST_CHARACTERS:,} characters or takes over {READING_S:g} seconds. Split it."
            )
    return "\n".join(kept)


def pdf_pages(data: bytes) -> Iterator[str]:
    from pypdf import PdfReader

    reader = PdfReader(io.BytesIO(data))
    # A PDF that only forbids printing or editing opens with the empty password.
    if reader.is_encrypted and not reader.decrypt(""):
        raise Unreadable("it is protected by a password. Save a copy without one.")
    has_text = False
    for number, page in enumerate(reader.pages, 1):
        text = page.extract_text().strip()
        has_text = has_text or bool(text)
        yield f"[Page {number}]\n{text or '[No text; it may be a picture.]'}"
    if not has_text:
        raise Unreadable("it has no text, and is probably a scan. Run text recognition (OCR) on it first.")


def office_lines(data: bytes) -> Iterator[str]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        # zipfile never unpacks more than an entry declares, so the declared sizes can be trusted.
        if sum(entry.file_size for entry in archive.infolist()) > MOST_UNPACKED_BYTES:
            raise Unreadable(f"it unpacks to more than {MOST_UNPACKED_BYTES // 10**6} MB. Split it.")
        folders = {name.partition("/")[0] for name in archive.namelist()}
    if "word" in folders:
        return word_lines(data)
    if "xl" in folders:
        return sheet_lines(data)
    raise Unreadable("it is an archive or another unsupported format. Unpack it, or save it as PDF or text.")


def word_lines(data: bytes) -> Iterator[str]:
    from docx import Document
    from docx.oxml import parse_xml

    document = Document(io.BytesIO(data))
    yield from word_blocks(document.element.body)
    for relation in document.part.rels.values():
        kind = relation.reltype.rpartition("/")[2]
        if kind in ("header", "footer", "footnotes", "endnotes"):
            lines = word_blocks(parse_xml(relation.target_part.blob))
            yield from (f"[{kind.capitalize()}] {line}" for line in lines if line.strip())


def word_blocks(parent: Any) -> Iterator[str]:
    """Walk the XML itself: python-docx's paragraphs skip tracked insertions, form fields and text boxes."""
    for child in parent:
        if child.tag == f"{WORD}tr":
            cells = (cell for cell in child.iter(f"{WORD}tc") if next(cell.iterancestors(child.tag)) is child)
            yield csv_line(" ".join(word_blocks(cell)) for cell in cells)
        elif child.tag != WORD_FALLBACK:
            if child.tag == f"{WORD}p":
                yield "".join(run.text for run in word_runs(child))
            yield from word_blocks(child)


def word_runs(parent: Any) -> Iterator[Any]:
    for child in parent:
        if child.tag == f"{WORD}r":
            yield child
        elif child.tag not in (f"{WORD}del", f"{WORD}moveFrom"):
            yield from word_runs(child)


def sheet_lines(data: bytes) -> Iterator[str]:
    from openpyxl import load_workbook

    # A workbook that a program wrote has formulas but no values for them, so it is read both ways.
    values, formulas = (load_workbook(io.BytesIO(data), read_only=True, data_only=x) for x in (True, False))
    for sheet, formula_sheet in zip(values.worksheets, formulas.worksheets, strict=True):
        yield f"[Sheet {sheet.title}]"
        for each in (sheet, formula_sheet):
            each.reset_dimensions()  # some programs declare a size that would cut rows off
        for row, formula_row in zip(
            sheet.iter_rows(), formula_sheet.iter_rows(values_only=True), strict=True
        ):
            yield csv_line(map(cell_text, row, formula_row))


def cell_text(cell: Any, formula: Any) -> str:
    match cell.value:
        case None:
            return "" if cell.data_type == "str" else str(getattr(formula, "text", formula) or "")
        case bool() as value:
            return str(value).upper()
        case int() | float() as value if "%" in re.sub(r'".*?"|\\.', "", cell.number_format):
            return f"{value * 100:.15g}%"
        case float() as value:
            return f"{value:.15g}"  # Excel's own precision
        case datetime() as value:
            return str(value).removesuffix(" 00:00:00")
        case value:
            return str(value)


def csv_line(cells: Iterable[str]) -> str:
    line, row = io.StringIO(), list(cells)
    if any(row):
        csv.writer(line).writerow(row)
    return line.getvalue().removesuffix("\r\n")
