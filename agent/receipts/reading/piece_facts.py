"""Finding all the facts in the evidence, by giving each part of a piece to the reader for its form."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import lru_cache

from .facts import Fact, FactContext, Found
from .numbers import BLANK, Figure, stated_scales, uses_decimal_comma
from .pieces import Piece, leaves, without_struck_out
from .prose_facts import is_short_line, paragraphs, read_prose
from .result_facts import describe_field, read_calculation, read_result_table
from .statements import find_quantities, hide_non_quantities
from .table_facts import read_table
from .tables import (
    join_stacked_cells,
    split_tables,
)
from .words import words_in

MAX_DIRECT_FIGURES = 3
ANY_SCALE = frozenset([0, 3, 6, 9])
# A line that is only a page's number, a header or footer that a reader has marked, or a reader's own remark.
NOT_CONTENT_PATTERN = re.compile(r"^\W*\d{1,4}\W*$|^\[(?:Page|Slide|Header|Footer)\b.*", re.M)


def find_facts(pieces: list[Piece]) -> list[Fact]:
    texts_by_document = defaultdict(list)
    for piece in pieces:
        texts_by_document[piece.document].append(piece.text)
    has_decimal_comma = {
        name: uses_decimal_comma("\n".join(texts)) for name, texts in texts_by_document.items()
    }

    facts: list[Fact] = []
    has_scale = False  # whether any earlier piece has figures in thousands, millions or the like
    read_as_printed: set[tuple[int, int, int]] = set()  # the event, row and column of cells of results
    for piece in pieces:
        found = read_data(piece, has_decimal_comma[piece.document])
        if piece.copied_cells:
            copies = find_copied_cells(found, piece)
            read_as_printed.update((piece.seq, row, column) for row, column in copies)
            found = list({figure.start: (figure, about) for figure, about in copies.values()}.values())
        found = without_arguments(read_result_table(piece) + found, piece)
        max_figures = MAX_DIRECT_FIGURES if all(about.is_cell for _, about in found) else 1
        is_short_result = not piece.is_document and not piece.source.statistics and len(found) <= max_figures
        is_result = piece.is_from_tool and (piece.source.calculation is not None or is_short_result)
        for figure, about in found:
            if about.cell and (piece.seq, about.cell.row, about.cell.column) in read_as_printed:
                continue
            if has_scale and (piece.source.calculation or piece.is_earlier_working):
                about = replace(about, scales=ANY_SCALE)  # 48,210 - 44,915 is in the scale of its inputs
            is_direct = is_result or (not piece.is_from_tool and not about.row_id)
            facts.append(Fact(figure, about, piece, is_direct, order=len(facts)))
        has_scale = has_scale or bool(stated_scales(piece.text)) or any(figure.scale for figure, _ in found)
    return facts


def find_copied_cells(found: Found, piece: Piece) -> dict[tuple[int, int], tuple[Figure, FactContext]]:
    """Those of an excerpt's figures that a result holds, by their row and column in the result."""
    by_start = {figure.start: (figure, about) for figure, about in found if about.row_id}
    copies = {}
    for cell, scale in piece.copied_cells:
        starts = range(cell.start, min(cell.end, len(piece.text)))
        if first := next((by_start[start] for start in starts if start in by_start), None):
            figure, about = first
            if scale is not None:
                about = replace(about, scales=frozenset([scale]))
            copies[cell.row, cell.column] = (figure, about)
    return copies


def without_arguments(found: Found, piece: Piece) -> Found:
    """A tool's line such as "17 * 23 = 391" is evidence only for the 391."""
    if not piece.call or piece.edited or piece.is_document or piece.source.calculation:
        return found
    given = {each.size for _, text in leaves(piece.call.inputs) for each in find_quantities(text, False)}
    return [(figure, about) for figure, about in found if figure.size not in given]


def read_data(piece: Piece, decimal_comma: bool) -> Found:
    if piece.source.calculation:
        result = "\n".join(text for _, text in leaves(piece.source.text))
        return read_calculation(result, piece.source.calculation.read_as)
    found: Found = []
    for keys, text in leaves(piece.source.text):
        figures = find_quantities(text, False) if len(text.split()) == 1 else []
        is_one_number = len(figures) == 1 and text.strip("-− ") == figures[0].text
        is_field = bool(keys) or not piece.is_document  # a page with only a number on it is not one
        if is_one_number and is_field:
            found.append((figures[0], describe_field(keys)))
        else:
            found += read_text(text, decimal_comma, piece.source.title)
    return found


@lru_cache(maxsize=256)  # every later answer in a conversation is checked against the same pages
def read_text(text: str, decimal_comma: bool, title: str) -> tuple[tuple[Figure, FactContext], ...]:
    text = join_stacked_cells(text)
    standing = without_struck_out(text)
    tables, other_lines = split_tables(standing)
    other_lines = [line for line in other_lines if not NOT_CONTENT_PATTERN.match(text, *line)]
    readable = hide_non_quantities(NOT_CONTENT_PATTERN.sub(lambda line: BLANK * len(line[0]), standing))
    scales = stated_scales(text)
    found: Found = []
    for index, table in enumerate(tables):
        for figure, about in read_table(table, index, readable, decimal_comma, scales):
            found.append((figure, replace(about, context=about.context | words_in(title))))
    heading = ""
    for start, end in paragraphs(text, other_lines):
        prose = read_prose(text, readable, start, end, decimal_comma, f"{title} {heading}")
        if is_short_line(text[start:end]) and prose:  # it may be a table's row that has only one figure
            prose = [(figure, replace(about, scales=scales and scales | {0})) for figure, about in prose]
        elif is_short_line(text[start:end]):
            heading = text[start:end]
        found += prose
    return tuple(found)
