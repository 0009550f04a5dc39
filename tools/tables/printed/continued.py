"""Follows a table that runs on over several pages or slides."""

import re

from ...documents.document import Section
from ...documents.loading import LazyDocument
from ...documents.table import DocumentTable

CONTINUED_TITLE_PATTERN = re.compile(
    r"\b(continued|cont['’]?d?)\b|\(([2-9]|\d\d) ?(/|of) ?\d+\)", re.IGNORECASE
)


def continues(before: Section, after: Section) -> bool:
    """Whether the first table of a page or slide has further rows of the last table of the one before."""
    if not isinstance(before.page, int) or after.page != before.page + 1:
        return False
    earlier, later = tables_of_section(before), tables_of_section(after)
    if not earlier or not later:
        return False
    if later[0].continues_previous:
        return True
    has_same_headings = later[0].column_headings == earlier[-1].column_headings
    return has_same_headings and bool(CONTINUED_TITLE_PATTERN.search(f"{after.title} {later[0].caption}"))


def pages_of_table(loaded: LazyDocument, section: Section, table: DocumentTable) -> tuple[list[int], int]:
    """All the pages of a table, and its number among their tables, or 0 if it is the only one."""
    sections = [section]
    position = [each is table for each in tables_of_section(section)].index(True)
    ends_page = position == len(tables_of_section(section)) - 1
    while position == 0 and (before := neighbour(loaded, sections[0], -1)) and continues(before, sections[0]):
        sections.insert(0, before)
        position = len(tables_of_section(before)) - 1
    while ends_page and (after := neighbour(loaded, sections[-1], 1)) and continues(sections[-1], after):
        sections.append(after)
        ends_page = len(tables_of_section(after)) == 1
    is_only_table = all(len(tables_of_section(each)) == 1 for each in sections)
    pages = [each.page for each in sections if isinstance(each.page, int)]
    return pages, 0 if is_only_table else position + 1


def neighbour(loaded: LazyDocument, section: Section, step: int) -> Section | None:
    if not isinstance(section.page, int) or not 1 <= section.page + step <= len(loaded.draft.sections):
        return None
    return loaded.sections([section.page + step])[0]


def tables_of_section(section: Section) -> list[DocumentTable]:
    return [block for block in section.blocks if isinstance(block, DocumentTable)]
