"""A fact is one figure in the evidence, with what the evidence says that it is.

In a table, that is its row's label and its column's heading. In prose it is the clause around the figure, and
in JSON the keys above it.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import lru_cache

from ...results.verdicts import Cell
from .numbers import BLANK, Figure, stated_scales, uses_decimal_comma
from .pieces import Piece, leaves
from .statements import Direction, find_quantities, hide_non_quantities, read_sentence, sentence_spans
from .tables import (
    Row,
    TextCell,
    TextTable,
    holds_figure,
    join_stacked_cells,
    mark_columns_of_figures,
    split_tables,
)
from .units import unit_in_brackets
from .words import (
    CHANGE_PATTERN,
    identifiers_in,
    initials_of,
    mentions_change,
    months_in,
    numbered_things,
    variable_before,
    words_in,
    years_in,
)

MAX_DIRECT_FIGURES = 3
MAX_SENTENCE_CHARS = 400
MAX_HEADING_CHARS = 80
MAX_RUN_IN_HEADING_WORDS = 5
MAX_IDENTIFIED_LABEL_WORDS = 5  # the numbers in a longer label are amounts, such as a par value
ANY_SCALE = frozenset([0, 3, 6, 9])
PERCENT_WORD_PATTERN = re.compile(r"%|percent|\b(?:margin|rate|yield|ratio|pct)\b", re.IGNORECASE)
PER_UNIT_PATTERN = re.compile(r"\bper\b|\bEPS\b", re.IGNORECASE)
# A line that is only a page's number, a header or footer that a reader has marked, or a reader's own remark.
NOT_CONTENT_PATTERN = re.compile(r"^\W*\d{1,4}\W*$|^\[(?:Page|Slide|Header|Footer)\b.*", re.M)
UNKNOWNS_PATTERN = re.compile(r" for (\w+(?:, \w+)+)\Z")  # as the maths tool reads "x + y = 6, x - y = 2"
WHERE_PATTERN = re.compile(r"\bwhere\b.*", re.IGNORECASE | re.DOTALL)
NEGATION_PATTERN = re.compile(r"!=|<>|\bnot\b(?! null)", re.IGNORECASE)
LINE_GOES_ON_PATTERN = re.compile(r"[a-z$€£(\d]")


@dataclass(frozen=True)
class FactContext:
    """What the evidence says that a figure is."""

    name: str  # for people: a row's label, or a whole sentence
    label: frozenset[str]  # the words of that label, or of the figure's clause
    is_cell: bool = False  # False in prose
    variable: str = ""  # the "p" of a result such as "t = 2.69, p = 0.02"
    is_solution: bool = False  # its variable is one of the unknowns of several equations
    initials: str = ""  # of a row's label, which an answer may write in its place
    sentence_start: int | None = None  # in prose, the offset of `name` in its text
    identifiers: frozenset[str] = frozenset()  # in the row's label, such as the 17 of "Store 17"
    heading: str = ""  # for people: the column's heading
    column: frozenset[str] = frozenset()  # the words that tell this column from the others
    context: frozenset[str] = frozenset()  # of the caption and subheading, or of the rest of the sentence
    group: str = ""  # the subheading above the row
    years: frozenset[int] = frozenset()
    # If it has no year: in prose, that of the sentence before, and in a query's result, those of its filter.
    implied_years: frozenset[int] = frozenset()
    numbered: frozenset[tuple[str, str]] = frozenset()  # in prose, such as "week 12"
    age: int | None = None  # 0 for its table's latest date, 1 for the one before or for a comparison in prose
    has_monthly_columns: bool = False
    scales: frozenset[int] = frozenset()  # the powers of ten that a caption may mean it to be in
    may_be_percent: bool = False  # though it has no % of its own
    currency: str = ""  # of the table
    is_change: bool | None = None  # None if it may be either
    direction: Direction = ""
    is_in_unknown_column: bool = False
    row_id: tuple[int, int] | None = None  # the same for all the cells of one row of one table
    cell: Cell | None = None  # its place in a result that is a table


@dataclass(frozen=True, eq=False)
class Fact:
    figure: Figure
    about: FactContext
    piece: Piece
    is_direct: bool  # it is a tool's whole answer, or the user's own figure, so it needs no label
    order: int  # among all the facts

    def is_in_row_of(self, other: "Fact") -> bool:
        return (
            self.piece is other.piece
            and self.about.row_id is not None
            and self.about.row_id == other.about.row_id
        )

    @property
    def is_percentage(self) -> bool:
        return self.figure.percent or "%" in self.about.heading

    @property
    def is_negative(self) -> bool:
        return self.figure.negative or (self.figure.bracketed and self.about.is_cell)

    @property
    def text(self) -> str:
        """The figure with its sign."""
        if self.figure.bracketed and self.about.is_cell:
            return f"({self.figure.text})"
        return f"-{self.figure.text}" if self.figure.negative else self.figure.text


Found = list[tuple[Figure, FactContext]]


def find_facts(pieces: list[Piece]) -> list[Fact]:
    texts_by_document = defaultdict(list)
    for piece in pieces:
        texts_by_document[piece.document].append(piece.text)
    has_decimal_comma = {
        name: uses_decimal_comma("\n".join(texts)) for name, texts in texts_by_document.items()
    }

    facts: list[Fact] = []
    has_scale = False
    for piece in pieces:
        found = read_result_table(piece)
        found += read_data(piece, has_decimal_comma[piece.document])
        found = without_arguments(found, piece)
        most = MAX_DIRECT_FIGURES if all(about.is_cell for _, about in found) else 1
        is_short_result = not piece.is_document and len(found) <= most
        is_result = piece.is_from_tool and (piece.source.calculation is not None or is_short_result)
        for figure, about in found:
            if has_scale and (piece.source.calculation or piece.is_earlier_working):
                about = replace(about, scales=ANY_SCALE)  # 48,210 - 44,915 is in the scale of its inputs
            is_direct = is_result or (not piece.is_from_tool and not about.row_id)
            facts.append(Fact(figure, about, piece, is_direct, order=len(facts)))
        has_scale = has_scale or bool(stated_scales(piece.text)) or any(figure.scale for figure, _ in found)
    return facts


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
        figures = find_quantities(text, False) if "\n" not in text else []
        is_one_number = len(figures) == 1 and text.strip("-− ") == figures[0].text
        if is_one_number and not (piece.is_document and not keys):
            found.append((figures[0], describe_field(keys)))
        else:
            found += read_text(text, decimal_comma, piece.source.title)
    return found


def read_calculation(result: str, problem: str) -> Found:
    """The numbers of a result such as "(4, 2)" or "t = -2.1", each with the name of its variable."""
    found: Found = []
    unknowns = UNKNOWNS_PATTERN.search(problem)
    figures = find_quantities(hide_non_quantities(result), False)
    unit = next((figure.unit for figure in figures if figure.unit), "")  # the result's decimal form shares it
    for figure in figures:
        before, after = result[: figure.start], result[figure.end :]
        if before.endswith(("/", "*", "sqrt(")) or after.startswith(("/", "*")):
            continue  # a part of a fraction or of a formula, which is right or wrong only as a whole
        if unknowns:  # a solution such as (4, 2) has the values of the unknowns, in their order
            _, bracket, earlier_values = before.rpartition("(")
            before = f"({unknowns[1]}) = {bracket}{earlier_values}"
        name = variable_before(before)
        about = replace(describe_field((name,)), variable=name, is_solution=bool(unknowns))
        found.append((replace(figure, unit=unit), about))
    return found


def describe_field(keys: tuple[str, ...]) -> FactContext:
    name = " ".join(keys)
    return FactContext(
        name=name.replace("_", " "),
        label=words_in(name),
        is_cell=True,
        years=frozenset(years_in(name)),
        scales=stated_scales(name),
        may_be_percent=True,
    )


def read_result_table(piece: Piece) -> Found:
    """A result that has columns and rows, as a query's does."""
    columns, rows = piece.source.columns, piece.source.rows
    filter_years = years_in_filter(piece) if rows else frozenset()
    found: Found = []
    text_rows = [[TextCell("" if value is None else str(value), 0) for value in row] for row in rows]
    mark_columns_of_figures(text_rows)
    for row_index, cells in enumerate(text_rows):
        is_numbered = len(rows) > 1 and len(cells) > 1 and cells[0].text.isdecimal()
        name = row_name(cells) or (cells[0].text if is_numbered else "")
        for column_index, (heading, cell) in enumerate(zip(columns, cells, strict=False)):
            for figure in find_quantities(hide_non_quantities(cell.text), False):
                about = FactContext(
                    name=name,
                    label=words_in(name) or words_in(heading),
                    is_cell=True,
                    identifiers=identifiers_in(name),
                    heading=heading,
                    column=words_in(heading),
                    years=frozenset(years_in(heading.replace("_", " ")) or years_in(name)),
                    implied_years=filter_years,
                    scales=stated_scales(heading),
                    may_be_percent=True,
                    row_id=(0, row_index),
                    cell=Cell(row=row_index, column=column_index, heading=heading),
                )
                found.append((figure, about))
    return found


def years_in_filter(piece: Piece) -> frozenset[int]:
    """The result of a query with "WHERE year = 2023" is about that year, although no cell says so."""
    arguments = " ".join(text for _, text in leaves(piece.call.inputs)) if piece.call else ""
    where = WHERE_PATTERN.search(arguments)
    # An open range, such as "year > 2020", is about years that it does not name.
    if not where or ("<" in where[0]) != (">" in where[0]) or NEGATION_PATTERN.search(where[0]):
        return frozenset()
    years = years_in(where[0].replace(",", ", ").replace("%", ""))
    return frozenset(range(min(years), max(years) + 1) if years else ())


@lru_cache(maxsize=256)  # every later answer in a conversation is checked against the same pages
def read_text(text: str, decimal_comma: bool, title: str) -> tuple[tuple[Figure, FactContext], ...]:
    text = join_stacked_cells(text)
    tables, other_lines = split_tables(text)
    readable = hide_non_quantities(NOT_CONTENT_PATTERN.sub(lambda line: BLANK * len(line[0]), text))
    scales = stated_scales(text)
    found: Found = []
    for index, table in enumerate(tables):
        found += read_table(table, index, readable, decimal_comma, scales)
    heading = ""
    for start, end in paragraphs(text, other_lines):
        prose = read_prose(text, readable, start, end, decimal_comma, f"{title} {heading}")
        if is_short_line(text[start:end]) and prose:  # it may be a table's row that has only one figure
            prose = [(figure, replace(about, scales=scales and scales | {0})) for figure, about in prose]
        elif is_short_line(text[start:end]):
            heading = text[start:end]
        found += prose
    return tuple(found)


def is_short_line(text: str) -> bool:
    return len(text) < MAX_HEADING_CHARS and not text.rstrip().endswith((".", ";", ","))


def paragraphs(text: str, lines: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Join the lines of a sentence that a page has wrapped."""
    joined: list[tuple[int, int]] = []
    for start, end in lines:
        if (
            joined
            and joined[-1][1] + 1 == start
            and continues(text[joined[-1][0] : start - 1], text[start:end])
        ):
            joined[-1] = (joined[-1][0], end)
        else:
            joined.append((start, end))
    return joined


def continues(paragraph: str, line: str) -> bool:
    last_line = paragraph.rpartition("\n")[2]
    if last_line.endswith((".", ";")) and is_short_line(line):  # a heading
        return False
    if line[:1].islower() and last_line[-1:].isalpha():
        return True
    return len(last_line) > 60 or (len(last_line) > 30 and bool(LINE_GOES_ON_PATTERN.match(line)))


def read_prose(text: str, readable: str, start: int, end: int, decimal_comma: bool, heading: str) -> Found:
    found: Found = []
    paragraph_year: frozenset[int] = frozenset()  # a sentence with no year goes on about the one before it
    for span in sentence_spans(text, start, end):
        statements = read_sentence(readable, *span, decimal_comma)
        is_range = "from" in text[slice(*span)] and not mentions_change(text[slice(*span)])
        compares = any(statement.is_comparison for statement in statements) and not is_range
        if years := years_in(text[slice(*span)]):
            paragraph_year = frozenset([max(years)])
        context = words_in(f"{heading} {text[slice(*span)]}") if statements else frozenset()
        if not statements and len(text[slice(*span)].split()) <= MAX_RUN_IN_HEADING_WORDS:
            heading += f" {text[slice(*span)]}"  # as in "6.2 Liability cap. The total shall not exceed"
        for statement in statements:
            first = max(span[0], statement.figure.start - MAX_SENTENCE_CHARS * 3 // 4)
            about = FactContext(
                name=" ".join(text[first : min(span[1], first + MAX_SENTENCE_CHARS)].split()),
                label=frozenset() if statement.is_unpaired else statement.subject,
                sentence_start=span[0] if span[1] - span[0] <= MAX_SENTENCE_CHARS else None,
                context=context,
                years=statement.years,
                implied_years=frozenset() if years or statement.is_comparison else paragraph_year,
                numbered=numbered_things(text[slice(*span)]),
                age=int(statement.is_comparison) if compares else None,
                is_change=statement.is_change,
                direction=statement.direction,
            )
            found.append((statement.figure, about))
    return found


def read_table(
    table: TextTable, table_index: int, readable: str, decimal_comma: bool, page_scales: frozenset[int]
) -> Found:
    found: Found = []
    currencies = set(re.findall("[$€£₹¥]", " ".join([table.caption, *map(row_text, table.rows)])))
    # A table with no caption may say what it lists only in its total, such as "Total sales".
    totals = words_in(" ".join(row.cells[0].text for row in table.rows[-1:] if is_total(row)))
    for row_index, row in enumerate(table.rows):
        about_row = describe_row(table, row, page_scales)
        about_row = replace(
            about_row,
            context=about_row.context | totals,
            row_id=(table_index, row_index),
            currency=min(currencies) if len(currencies) == 1 else "",
        )
        for index, cell in enumerate(row.cells):
            end = cell.start + len(cell.text)
            if is_value_cell(row.cells, index):
                about = describe_cell(about_row, row, index)
                unit = unit_in_brackets(about.heading) or unit_in_brackets(about.name)
                for figure in find_quantities(readable, decimal_comma, cell.start, end):
                    found.append(
                        (replace(figure, unit=figure.unit or ("" if figure.percent else unit)), about)
                    )
            elif cell.text:  # words with figures in them, such as a clause in a table of terms
                prose = read_prose(readable, readable, cell.start, end, decimal_comma, about_row.name)
                found += [
                    (figure, replace(about, label=about.label | about_row.label))
                    for figure, about in prose
                    if figure.text not in about_row.identifiers
                ]
    return with_ages(found)


def with_ages(found: Found) -> Found:
    """Rank the cells of one table by their dates."""
    years = {max(about.years) for _, about in found if about.years}
    is_monthly = len(years) == 1

    def date_of(about: FactContext) -> int:
        return max(months_in(about.column), default=0) if is_monthly else max(about.years)

    dates = sorted({date_of(about) for _, about in found if about.years} - {0}, reverse=True)
    aged = []
    for figure, about in found:
        if len(dates) > 1 and about.years and date_of(about):
            about = replace(about, age=dates.index(date_of(about)), has_monthly_columns=is_monthly)
        aged.append((figure, about))
    return aged


def is_total(row: Row) -> bool:
    return row.cells[0].text.lower().startswith("total")


def row_text(row: Row) -> str:
    return " ".join(cell.text for cell in row.cells)


def is_value_cell(cells: list[TextCell], index: int) -> bool:
    if cells[index].is_among_figures and cells[index].text.isdecimal():
        return True
    return holds_figure(cells[index].text) and (index > 0 or not re.search(r"[^\W\d]", cells[0].text))


def row_name(cells: list[TextCell]) -> str:
    """The cells that say what a row is: its first or, in a table of records, all that are not figures."""
    names = [cell.text for index, cell in enumerate(cells) if not is_value_cell(cells, index)]
    return ", ".join(name for name in names if re.search(r"\w", name) and name.lower() not in ("nm", "n/a"))


def describe_row(table: TextTable, row: Row, page_scales: frozenset[int]) -> FactContext:
    name = row_name(row.cells)
    group = row.group.strip(": ")
    if not words_in(name) - {"total"} and not years_in(name) and not identifiers_in(name):
        # A total under a subheading often has no label of its own.
        name = f"{name or 'Total'} {group}".strip()
    around = f"{table.caption}\n{group}"
    scales = stated_scales(name) or stated_scales(group) or stated_scales(table.caption) or page_scales
    if PER_UNIT_PATTERN.search(f"{name} {group}") and not stated_scales(name):
        scales |= {0}
    is_in_unknown_column = not row.headings and sum(holds_figure(cell.text) for cell in row.cells) > 1
    dated_lines = [line for line in table.caption.splitlines() if years_in(line)]
    caption_years = set(years_in(dated_lines[-1])) if dated_lines and not is_in_unknown_column else set()
    # Words in brackets are alternatives, as in "Income (loss)", so a sentence need not have them.
    plain_name = re.sub(r"\([^()]*\)", "", name)
    return FactContext(
        name=name,
        label=words_in(plain_name),
        initials=initials_of(plain_name),
        is_cell=True,
        context=words_in(f"{around} {name}"),
        identifiers=identifiers_in(plain_name)
        if len(plain_name.split()) <= MAX_IDENTIFIED_LABEL_WORDS
        else frozenset(),
        group=group,
        years=frozenset(
            years_in(name) or years_in(group) or (caption_years if len(caption_years) == 1 else ())
        ),
        scales=scales,
        may_be_percent=bool(PERCENT_WORD_PATTERN.search(f"{name} {group}")) or "%" in table.caption,
        is_change=None
        if CHANGE_PATTERN.search(around) or mentions_change(name) or not row.headings
        else False,
        is_in_unknown_column=is_in_unknown_column,
    )


def describe_cell(about_row: FactContext, row: Row, index: int) -> FactContext:
    if not row.headings:
        return about_row
    heading = row.headings[index]
    words = words_in(heading)
    others = [words_in(other) for other in row.headings[1:] if other]
    shared = words.intersection(*others) if len(others) > 1 else frozenset()
    is_change = bool(CHANGE_PATTERN.search(heading))
    years = years_in(heading)
    if years_in(about_row.name) and len({year for each in row.headings for year in years_in(each)}) == 1:
        years = []  # the rows are the years, and the heading's is only the date of the table
    if is_change:
        years = [max(years)] if years else year_of_change(row.headings[:index])
    return replace(
        about_row,
        label=about_row.label or words,
        heading=heading,
        column=words - shared,
        context=about_row.context | shared,
        years=frozenset(years) or about_row.years,
        scales=stated_scales(heading) or about_row.scales,
        may_be_percent=about_row.may_be_percent or bool(PERCENT_WORD_PATTERN.search(heading)),
        is_change=True if is_change else about_row.is_change,
    )


def year_of_change(earlier_headings: list[str]) -> list[int]:
    """A column of changes compares the two years to its left, and belongs to the later."""
    years = [year for heading in earlier_headings for year in years_in(heading)]
    return [max(years[-2:])] if years else []
