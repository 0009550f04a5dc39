"""Finds the tables in the part of a document that a table's name gives."""

from dataclasses import dataclass

from ...documents.description import make_source
from ...documents.document import Section
from ...documents.loading import LazyDocument
from ...documents.reading import select_sections
from ...documents.table import DocumentTable
from ...documents.text_view import cell_starts, section_lines
from ...workers import Refusal
from ..loaded_table import Excerpt
from ..sql import quote_text

MAX_PAGES = 20  # laying a page out is slow, and a longer list of tables would be of no use
MAX_TABLES = 100
CONTEXT_CHARS = 400


@dataclass
class FoundTable:
    table: DocumentTable
    text_above: str  # the heading or paragraph just before it, which may state its scale
    excerpt: Excerpt
    cell_starts: list[list[int]]  # in the excerpt's text, for each cell of the rows under the headings


def find_tables(loaded: LazyDocument, file_name: str, part: str) -> list[FoundTable]:
    """The tables of the pages, slides or heading that `part` names, or else of the whole document."""
    document = loaded.draft
    numbers = list(range(1, len(document.sections) + 1))
    if part:
        numbers = select_sections(file_name, loaded, part)
    if document.unit == "page" and len(numbers) > MAX_PAGES:
        example = quote_text(f"{file_name}/page {numbers[0]}")
        raise Refusal(f"Name the table's page, as in {example}. search_documents finds it.")

    sections = loaded.sections(numbers)
    # A sum of figures that were recognised in a picture would hide any that was misread.
    typed = [section for section in sections if not (section.is_picture or section.is_recognised)]
    found = [table for section in typed for table in tables_in(section, file_name, document.unit)]
    where = f"{file_name}, {part}" if part else file_name
    if not found and len(typed) < len(sections):
        raise Refusal(f"{where} is scanned, and a scanned table cannot be queried. Use read_file.")
    if not found:
        advice = "Use search_documents to find its place, or read_file to read the text."
        if document.unit == "page":
            advice += " Pages count from the file's first, whatever number is printed on them."
        raise Refusal(f"No table was found in {where}. {advice}")
    if len(found) > MAX_TABLES:
        raise Refusal(f"{where} has {len(found):,} tables. Name a part that has up to {MAX_TABLES}.")
    return found


def tables_in(section: Section, file_name: str, unit: str) -> list[FoundTable]:
    all_lines = list(section_lines(section))
    source = make_source(file_name, {"page": section.page, "title": section.title}, "", unit)
    found = []
    text_above = ""
    for number, block in enumerate(section.blocks):
        if not isinstance(block, DocumentTable):
            text_above = block.text if block.text.strip() else text_above
            continue
        lines = [line for line in all_lines if line.block == number]
        body = [line for line in lines if line.cells is not None and not line.is_heading_row]
        if body:
            start, end = with_context(section.text, lines[0].start, lines[-1].start + len(lines[-1].text))
            excerpt = Excerpt(
                name=source["name"],
                path=file_name,
                page=section.page,
                printed=section.printed,
                text=section.text[start:end],
            )
            starts = [[offset - start for offset, _ in cell_starts(line)] for line in body]
            found.append(FoundTable(block, text_above, excerpt, starts))
        text_above = ""
    return found


def with_context(text: str, start: int, end: int) -> tuple[int, int]:
    """Widen a span by the whole lines that are near it, which tell a table from another that reads alike."""
    start = 0 if start <= CONTEXT_CHARS else text.find("\n", start - CONTEXT_CHARS) + 1
    if len(text) - end <= CONTEXT_CHARS:
        return start, len(text)
    return start, text.rfind("\n", end, end + CONTEXT_CHARS)
