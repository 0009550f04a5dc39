"""The facts in a table that stands in a text. Each figure is described by its row, column and caption."""

import re
from collections import defaultdict
from dataclasses import replace

from .facts import PERCENT_WORD_PATTERN, FactContext, Found
from .numbers import stated_scales
from .prose_facts import read_prose
from .statements import find_quantities
from .tables import (
    Row,
    TextCell,
    TextTable,
    holds_figure,
)
from .units import unit_in_brackets
from .words import (
    CHANGE_PATTERN,
    identifiers_in,
    initials_of,
    mentions_change,
    months_in,
    words_in,
    years_in,
)

MAX_IDENTIFIED_LABEL_WORDS = 5  # the numbers in a longer label are amounts, such as a par value
AMOUNT_PATTERN = re.compile(r"[$€£₹¥]|\d,\d{3}")
ABBREVIATION_PATTERN = re.compile(r"\([“\"]?([A-Z]{3,})[”\"]?\)")
PER_UNIT_PATTERN = re.compile(r"\bper\b|\bEPS\b", re.IGNORECASE)


def read_table(
    table: TextTable, table_index: int, readable: str, decimal_comma: bool, page_scales: frozenset[int]
) -> Found:
    found: Found = []
    currencies = set(re.findall("[$€£₹¥]", " ".join([table.caption, *map(row_text, table.rows)])))
    # A table with no caption may say what it lists only in its total, such as "Total sales".
    totals = words_in(" ".join(row.cells[0].text for row in table.rows[-1:] if is_total(row)))
    percent_columns = find_percent_columns(table)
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
                if index in percent_columns:
                    about = replace(about, may_be_percent=True)
                unit = unit_in_brackets(about.heading) or unit_in_brackets(about.name)
                for figure in find_quantities(readable, decimal_comma, cell.start, end):
                    has_own_unit = figure.unit or figure.percent
                    found.append((figure if has_own_unit else replace(figure, unit=unit), about))
            elif cell.text:  # words with figures in them, such as a clause in a table of terms
                prose = read_prose(readable, readable, cell.start, end, decimal_comma, about_row.name)
                found += [
                    (figure, replace(about, label=about.label | about_row.label))
                    for figure, about in prose
                    if figure.text not in about_row.identifiers
                ]
    return with_ages(found)


def find_percent_columns(table: TextTable) -> set[int]:
    """Printed tables often have the percent sign only in a column's first row and in its total."""
    texts_by_column: defaultdict[int, list[str]] = defaultdict(list)
    for row in table.rows:
        for index, cell in enumerate(row.cells):
            if is_value_cell(row.cells, index):
                texts_by_column[index].append(cell.text)
    return {
        index
        for index, texts in texts_by_column.items()
        if "%" in texts[0] and not any(AMOUNT_PATTERN.search(text) for text in texts)
    }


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
    is_short_label = len(plain_name.split()) <= MAX_IDENTIFIED_LABEL_WORDS
    table_year = caption_years if len(caption_years) == 1 else set()
    may_be_change = CHANGE_PATTERN.search(around) or mentions_change(name) or not row.headings
    return FactContext(
        name=name,
        label=words_in(plain_name),
        initials=abbreviation_in(name) or initials_of(plain_name),
        group=words_in(group),
        is_cell=True,
        context=words_in(f"{around} {name}"),
        identifiers=identifiers_in(plain_name) if is_short_label else frozenset(),
        years=frozenset(years_in(name) or years_in(group) or table_year),
        scales=scales,
        may_be_percent=bool(PERCENT_WORD_PATTERN.search(f"{name} {group}")) or "%" in table.caption,
        is_change=None if may_be_change else False,
        is_in_unknown_column=is_in_unknown_column,
    )


def abbreviation_in(label: str) -> str:
    """The one that a label such as "Revenue per available room (REVPAR)" gives for itself."""
    match = ABBREVIATION_PATTERN.search(label)
    return min(words_in(match[1]), default="") if match else ""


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
    scales = stated_scales(heading) or about_row.scales
    if PER_UNIT_PATTERN.search(heading) and not stated_scales(heading):
        scales |= {0}
    return replace(
        about_row,
        label=about_row.label or words,
        heading=heading,
        column=words - shared,
        context=about_row.context | shared,
        years=frozenset(years) or about_row.years,
        scales=scales,
        may_be_percent=about_row.may_be_percent or bool(PERCENT_WORD_PATTERN.search(heading)),
        is_change=True if is_change else about_row.is_change,
    )


def year_of_change(earlier_headings: list[str]) -> list[int]:
    """A column of changes compares the two years to its left, and belongs to the later."""
    years = [year for heading in earlier_headings for year in years_in(heading)]
    return [max(years[-2:])] if years else []
