"""Follows a table that runs on over several pages or slides."""

import re
from itertools import takewhile

from ...documents.document import Block, Section
from ...documents.loading import LazyDocument
from ...documents.table import DocumentTable
from ..loading.total_labels import PLAIN_TOTAL_PATTERN, find_total_label
from .totals import SUBTOTAL_PATTERN

MAX_FOOTER_CHARS = 200  # more text than this after a table shows that it has ended
PAGE_NUMBER_PATTERN = re.compile(r"(page|seite) \d+( ?(of|von|/) ?\d+)?", re.IGNORECASE)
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
    above, below = earlier[-1], later[0]
    if below.continues_previous:  # the reader lined it up with the table above, and copied the headings
        return True
    if below.column_headings != above.column_headings or len(below.rows()[0]) != len(above.rows()[0]):
        return False
    titles = lines_before(after.blocks, below) + below.caption.splitlines()
    if any(CONTINUED_TITLE_PATTERN.search(title) for title in [after.title, *titles]):
        return True

    # The headings are repeated. That may also be a new table, such as the next invoice or another year's.
    has_new_title = any(title not in before.text for title in titles)
    ends_page = sum(map(len, lines_before(before.blocks[::-1], above))) <= MAX_FOOTER_CHARS
    is_finished = ends_in_total(above) or repeats_labels(above, below)
    return bool(below.column_headings) and ends_page and not has_new_title and not is_finished


def lines_before(blocks: list[Block], table: DocumentTable) -> list[str]:
    """The text up to a table, without the reader's marks, such as that of a running header."""
    lines = []
    for block in takewhile(lambda block: block is not table, blocks):
        if not isinstance(block, DocumentTable):
            lines += block.text.splitlines()
    return [line for line in lines if not line.startswith("[") and not PAGE_NUMBER_PATTERN.fullmatch(line)]


def ends_in_total(table: DocumentTable) -> bool:
    label = find_total_label(table.rows()[-1])
    return bool(PLAIN_TOTAL_PATTERN.fullmatch(label)) and not SUBTOTAL_PATTERN.match(label)


def repeats_labels(above: DocumentTable, below: DocumentTable) -> bool:
    """Whether both tables list the same things, once each."""
    labels = above.row_labels
    return len(labels) > 1 and labels == below.row_labels and len(set(labels)) == len(labels)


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
