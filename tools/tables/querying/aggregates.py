"""Refuses an aggregate that would count figures twice, mix units or miss pages."""

import re
from collections import defaultdict
from itertools import combinations
from typing import NamedTuple

from ...workers import Refusal
from ..loaded_table import LoadedTable, PreparedQuery, is_number_type, tables_of
from ..sql import lowercase_tokens, names_in, quote_name, quote_text
from .aggregate_calls import find_aggregate_calls, record_aggregate_inputs
from .execution import locked_database, selects_all_columns
from .probe import WAY_TO_INSIST, InputProbe, signs_of_meetings
from .row_checks import check_counts, check_ranking, check_tables_are_whole, where_without_totals
from .total_columns import find_total_columns
from .tracing import CONVERSION_PATTERN

SAMPLE_ROWS = 200
SUMMARIZE_PATTERN = re.compile(
    r"\s*summarize\s+(?:(?P<query>(?:select|from|with)\b.*)|(?P<table>.*))", re.IGNORECASE | re.DOTALL
)


class CellsOfUnit(NamedTuple):
    table: LoadedTable
    column: int
    rows: list[int]
    unit: str
    scale: int | None


def check_aggregates(query: PreparedQuery, aggregates_result: bool = False) -> None:
    """Call this once the query has run. With `aggregates_result`, as for a pie chart, its rows count too."""
    if query["rows_as_selected"]:
        return
    sql = query["sql"]
    if summarized := SUMMARIZE_PATTERN.fullmatch(sql):
        sql = summarized["query"] or f"FROM {summarized['table']}"
    if aggregates_result or summarized:
        sql = f"SELECT max(COLUMNS(*)) FROM ({sql}\n)"
    has_aggregates = bool(find_aggregate_calls(sql))
    if has_aggregates and "unpivot" in lowercase_tokens(sql):
        check_total_columns(query, sql)

    tables = [table for table in tables_of(query) if "printed" in table]
    if has_aggregates or counts_or_ranks(sql):
        check_tables_are_whole(query, tables)
    has_totals = any(table["printed"]["totals"] for table in tables)
    units = {cell["unit"] for table in tables for cell in table["printed"]["cells"]}
    if has_aggregates and (has_totals or len(units) > 1):
        with locked_database(query["views"], names_in(sql)) as database:
            probe = InputProbe(database, query, record_aggregate_inputs(sql))
            for table in tables:
                check_totals(probe, table, used_number_columns(table, query["sql"]))
            check_units(probe, tables, query["sql"])
    for table in tables:
        check_counts(query, table)
        check_ranking(query, table)


def check_total_columns(query: PreparedQuery, sql: str) -> None:
    with locked_database(query["views"], used_names=set()) as database:
        totals = [
            (table, column, parts)
            for table in tables_of(query)
            for column, parts in find_total_columns(database, table).items()
        ]
    if not totals:
        return
    # Recording every input of a large file is slow. Its first rows will do, unless the query uses none.
    sample = query.copy()
    sample["views"] = [{**view, "row_limit": SAMPLE_ROWS} for view in query["views"]]
    for probed in (sample, query):
        with locked_database(probed["views"], names_in(sql)) as database:
            probe = InputProbe(database, probed, record_aggregate_inputs(sql))
            if not any(value is not None for values in probe.original.values() for value in values):
                continue
            for table, column, parts in totals:
                effect = probe.effect_of(table, column, None)
                if effect and any(
                    1 in signs_of_meetings(effect, probe.effect_of(table, part, None)) for part in parts
                ):
                    raise Refusal(
                        f"In {table['name']}, the column {quote_name(table['columns'][column]['name'])} is "
                        "a total of other columns, and the query aggregates it together with them. "
                        f"Leave it out of the UNPIVOT. {WAY_TO_INSIST}"
                    )
            return


def check_totals(probe: InputProbe, table: LoadedTable, columns: list[int]) -> None:
    """Adding a cost back to a profit counts nothing twice, so the sign of each part matters."""
    totals = table["printed"]["totals"]
    for column in columns:
        if not totals or not probe.effect_of(table, column, [total["row"] for total in totals]):
            continue
        for total in totals:
            effect = probe.effect_of(table, column, [total["row"]])
            for sign, rows in ((1, total["added"]), (-1, total["subtracted"])):
                if not effect or not rows:
                    continue
                if sign in signs_of_meetings(effect, probe.effect_of(table, column, rows)):
                    raise Refusal(explain_double_count(table, total["label"]))


def explain_double_count(table: LoadedTable, label: str) -> str:
    row = f"the row {quote_text(label)}" if label else "a row with no label"
    return (
        f"In {table['name']}, {row} is a total, and the query aggregates it together with rows that it "
        "already includes. Select the total itself, name the rows that you want, or leave the totals out: "
        f"{where_without_totals(table)}. {WAY_TO_INSIST}"
    )


def check_units(probe: InputProbe, tables: list[LoadedTable], sql: str) -> None:
    """Two tables may well call one unit differently, so between tables only stated scales are compared."""
    groups = [group for table in tables for group in group_by_unit(table, sql)]
    if len({group.unit for group in groups}) < 2:
        return
    effects = [probe.effect_of(group.table, group.column, group.rows) for group in groups]
    for (one, one_effect), (other, other_effect) in combinations(zip(groups, effects, strict=True), 2):
        if one.unit == other.unit or not signs_of_meetings(one_effect, other_effect):
            continue
        if one.scale and other.scale and one.scale != other.scale:
            if CONVERSION_PATTERN.search(sql):
                continue
            way_out = "Convert them to one scale first, as with / 1000"
        elif one.table is not other.table:
            continue
        elif any(column["name"] == "unit" for column in one.table["columns"]):
            way_out = f"Select rows of one unit, as with WHERE unit = {quote_text(one.unit)}"
        else:
            way_out = "Select columns of one unit"
        names = " and ".join(dict.fromkeys([one.table["name"], other.table["name"]]))
        raise Refusal(
            f"In {names}, the query aggregates figures that are in different units: "
            f"{quote_text(one.unit)} and {quote_text(other.unit)}. {way_out}. {WAY_TO_INSIST}"
        )


def group_by_unit(table: LoadedTable, sql: str) -> list[CellsOfUnit]:
    columns = used_number_columns(table, sql)
    rows = defaultdict(list)
    for cell in table["printed"]["cells"]:
        if cell["column"] in columns:
            rows[cell["column"], cell["unit"], cell["scale"]].append(cell["row"])
    return [CellsOfUnit(table, column, own, unit, scale) for (column, unit, scale), own in rows.items()]


def counts_or_ranks(sql: str) -> bool:
    words = set(lowercase_tokens(sql))
    return {"order", "limit"} <= words or bool(words & {"count", "count_if", "arg_max", "arg_min", "over"})


def used_number_columns(table: LoadedTable, sql: str) -> list[int]:
    used_names = names_in(sql)
    uses_all_columns = selects_all_columns(sql) or "#" in lowercase_tokens(sql)  # as in sum(#2)
    return [
        index
        for index, column in enumerate(table["columns"])
        if is_number_type(column["type"]) and (uses_all_columns or column["name"].lower() in used_names)
    ]
