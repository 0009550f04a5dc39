"""Finds the tables in the part of a document that a table's name gives."""

from dataclasses import dataclass
from typing import NamedTuple

from ...documents.description import make_source
from ...documents.document import Section
from ...documents.loading import LazyDocument
from ...documents.reading import select_sections
from ...documents.table import DocumentTable, build_table
from ...documents.text_view import cell_starts, section_lines
from ...workers import Refusal
from ..loaded_table import Excerpt, WholeTable
from ..sql import quote_text
from .continued import continues, pages_of_table

MAX_PAGES = 20  # laying a page out is slow, and a longer list of tables would be of no use
MAX_TABLES = 100
CONTEXT_CHARS = 400
FINDING_ADVICE = (
    f"search_documents finds it. Name a longer table in parts of {MAX_PAGES} pages, with UNION ALL."
)


class RowPlace(NamedTuple):
    excerpt: int  # the index of the one that the row is in
    cell_starts: list[int]  # in that excerpt's text


@dataclass
class FoundTable:
    table: DocumentTable
    text_above: str  # the heading or paragraph just before it, which may state its scale
    excerpts: list[Excerpt]  # one for each page
    row_places: list[RowPlace]  # for each row under the headings
    first_block: DocumentTable  # the part on its first page
    sections: list[Section]  # those that the excerpts are from
    part_of: WholeTable | None = None

    @property
    def place(self) -> str:
        """Such as "report.pdf, page 3", or "report.pdf, page 3 to 5"."""
        first, last = self.excerpts[0], self.excerpts[-1]
        return first["name"] if first is last else f"{first['name']} to {last['page']}"


def find_tables(loaded: LazyDocument, file_name: str, part: str) -> list[FoundTable]:
    """The tables of the pages, slides or heading that `part` names, or else of the whole document."""
    document = loaded.draft
    numbers = list(range(1, len(document.sections) + 1))
    if part:
        numbers = select_sections(file_name, loaded, part)
    if document.unit == "page" and len(numbers) > MAX_PAGES:
        example = quote_text(f"{file_name}/page {numbers[0]}")
        raise Refusal(f"Name the table's page, as in {example}. {FINDING_ADVICE}")

    sections = loaded.sections(numbers)
    # A sum of figures that were recognised in a picture would hide any that was misread.
    typed = [section for section in sections if not (section.is_picture or section.is_recognised)]
    found: list[FoundTable] = []
    for section in typed:
        tables = tables_in(section, file_name, document.unit)
        if found and tables and continues(found[-1].sections[-1], section):
            found[-1] = join_tables(found[-1], tables.pop(0))
        found += tables
    where = f"{file_name}, {part}" if part else file_name
    # Leaving out one of the pages that were named would give only a part of their table.
    if len(typed) < len(sections) and (part or not found):
        scanned = "has a scanned page" if typed else "is scanned"
        raise Refusal(f"{where} {scanned}, and a scanned table cannot be queried. Use read_file.")
    if not found:
        advice = "Use search_documents to find its place, or read_file to read the text."
        if document.unit == "page":
            advice += " Pages count from the file's first, whatever number is printed on them."
        raise Refusal(f"No table was found in {where}. {advice}")
    if len(found) > MAX_TABLES:
        raise Refusal(f"{where} has {len(found):,} tables. Name a part that has up to {MAX_TABLES}.")
    if document.has_numbered_sections:
        for each in found:
            each.part_of = find_whole_table(each, loaded, file_name)
    return found


def join_tables(first: FoundTable, second: FoundTable) -> FoundTable:
    """One table, with the rows of the next page under those that it has so far."""
    body = second.table.rows()[len(second.table.column_headings) :]
    table = build_table(
        first.table.rows() + body, caption=first.table.caption, heading_rows=len(first.table.column_headings)
    )
    places = [RowPlace(len(first.excerpts), place.cell_starts) for place in second.row_places]
    return FoundTable(
        table,
        first.text_above,
        first.excerpts + second.excerpts,
        first.row_places + places,
        first.first_block,
        first.sections + second.sections,
    )


def find_whole_table(found: FoundTable, loaded: LazyDocument, file_name: str) -> WholeTable | None:
    """None if the table has no rows on other pages than its own."""
    pages, number = pages_of_table(loaded, found.sections[0], found.first_block)
    if len(pages) <= len(found.sections):
        return None
    name = f"{file_name}/{loaded.draft.unit}s {pages[0]}-{pages[-1]}"
    return WholeTable(name=f"{name}#{number}" if number else name, pages=pages)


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
            places = [RowPlace(0, [offset - start for offset, _ in cell_starts(line)]) for line in body]
            found.append(FoundTable(block, text_above, [excerpt], places, block, [section]))
        text_above = ""
    return found


def with_context(text: str, start: int, end: int) -> tuple[int, int]:
    """Widen a span by the whole lines that are near it, which tell a table from another that reads alike."""
    start = 0 if start <= CONTEXT_CHARS else text.find("\n", start - CONTEXT_CHARS) + 1
    if len(text) - end <= CONTEXT_CHARS:
        return start, len(text)
    return start, text.rfind("\n", end, end + CONTEXT_CHARS)
