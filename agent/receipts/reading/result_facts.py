"""The facts in a tool's structured result: a calculation, a field of JSON or a query's rows."""

import re
from dataclasses import replace

from ...results.verdicts import Cell
from .facts import FactContext, Found
from .numbers import stated_scales
from .pieces import Piece, scale_at
from .statements import find_quantities, hide_non_quantities
from .statistics import RESULT_HEADINGS, statistic_named
from .table_facts import row_name
from .tables import (
    TextCell,
    mark_columns_of_figures,
)
from .words import (
    identifiers_in,
    variable_before,
    words_in,
    years_in,
)

UNKNOWNS_PATTERN = re.compile(r" for (\w+(?:, \w+)+)\Z")  # as the maths tool reads "x + y = 6, x - y = 2"
NEGATION_PATTERN = re.compile(r"!=|<>|\bnot\b(?! null)", re.IGNORECASE)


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
            scale = scale_at(piece.source, row_index, column_index)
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
                    scales=stated_scales(heading) if not scale else frozenset([scale]),
                    has_unknown_scale=bool(piece.source.scales) and scale is None,
                    may_be_percent=not scale,
                    row_id=(0, row_index),
                    cell=Cell(row=row_index, column=column_index, heading=heading),
                )
                if piece.source.statistics:
                    about = with_statistic(about, cells[0].text, len(columns))
                found.append((figure, about))
    return found


def with_statistic(about: FactContext, row_label: str, column_count: int) -> FactContext:
    """A table has a column for each statistic and a row for each group, or else a row for each statistic."""
    if about.cell and about.cell.column == 0:
        return about
    if in_heading := RESULT_HEADINGS.get(about.heading) or statistic_named(about.heading):
        return replace(about, statistic=in_heading, record=row_label)
    if column_count == 2:  # the heading is only such as "Value", which adds nothing to a receipt
        about = replace(about, heading="")
    return replace(about, statistic=RESULT_HEADINGS.get(row_label) or statistic_named(row_label))


def years_in_filter(piece: Piece) -> frozenset[int]:
    """The result of a query with "WHERE year = 2023" is about that year, although no cell says so."""
    where = " ".join(condition.text for condition in piece.source.filters or ())
    # An open range, such as "year > 2020", is about years that it does not name.
    if ("<" in where) != (">" in where) or NEGATION_PATTERN.search(where):
        return frozenset()
    years = years_in(where.replace(",", ", ").replace("%", ""))
    return frozenset(range(min(years), max(years) + 1) if years else ())
