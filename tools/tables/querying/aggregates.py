"""Refuses an aggregate over a document's table that would count figures twice, mix units or miss pages.

A query can choose its rows in countless ways, so its text does not tell which cells an aggregate takes in.
Instead the query is run with every aggregate recording its inputs, and then again with some cells changed.
The inputs that change are those that come from these cells.
"""

import re
from collections import defaultdict
from itertools import combinations
from typing import NamedTuple

import duckdb
from duckdb.func import FunctionNullHandling

from ...workers import Refusal
from ..database import Database
from ..loaded_table import CellChange, LoadedTable, PreparedQuery, is_number_type, tables_of
from ..sql import lowercase_tokens, names_in, quote_name, quote_text
from ..wording import list_some
from .aggregate_calls import RECORD_FUNCTION, find_aggregate_calls, record_aggregate_inputs
from .execution import create_views, locked_database, selects_all_columns
from .tracing import CONVERSION_PATTERN

# The first that moves no row across one of the query's filters is used.
CHANGES = (1, -1, 0.000001, -0.000001)
MAX_LABELS_LISTED = 40
SUMMARIZE_PATTERN = re.compile(
    r"\s*summarize\s+(?:(?P<query>(?:select|from|with)\b.*)|(?P<table>.*))", re.IGNORECASE | re.DOTALL
)
WAY_TO_INSIST = 'If the query is meant as it stands, pass read_as="rows=as_selected".'

Group = tuple[int, int]  # the number of an aggregate in the query, and of one group of rows that it takes in
Inputs = dict[Group, list[float | None]]
Effect = dict[Group, dict[int, int]]  # for each input that depends on some cells, 1 if it rises with them


class CellsOfUnit(NamedTuple):
    table: LoadedTable
    column: int
    rows: list[int]
    unit: str
    scale: int | None


def check_aggregates(query: PreparedQuery, aggregates_result: bool = False) -> None:
    """Call this once the query has run. With `aggregates_result`, as in an analysis, its rows count too."""
    tables = [table for table in tables_of(query) if "printed" in table]
    if not tables or query["rows_as_selected"]:
        return
    sql = query["sql"]
    if summarized := SUMMARIZE_PATTERN.fullmatch(sql):
        sql = summarized["query"] or f"FROM {summarized['table']}"
    if aggregates_result or summarized:
        sql = f"SELECT max(COLUMNS(*)) FROM ({sql}\n)"
    has_aggregates = bool(find_aggregate_calls(sql))
    if has_aggregates or counts_or_ranks(sql):
        check_tables_are_whole(tables)
    has_totals = any(table["printed"]["totals"] for table in tables)
    units = {cell["unit"] for table in tables for cell in table["printed"]["cells"]}
    if not has_aggregates or not (has_totals or len(units) > 1):
        return
    with locked_database(query["views"], names_in(sql)) as database:
        probe = InputProbe(database, query, sql)
        for table in tables:
            check_totals(probe, table, used_number_columns(table, query["sql"]))
        check_units(probe, tables, query["sql"])


class InputProbe:
    """Finds out which inputs of a query's aggregates come from which cells."""

    def __init__(self, database: Database, query: PreparedQuery, sql: str) -> None:
        self.database = database
        self.views = query["views"]
        self.used_names = names_in(sql)
        self.sql = record_aggregate_inputs(sql)
        self.recorded: defaultdict[int, list[list[float | None]]] = defaultdict(list)
        database.create_function(
            RECORD_FUNCTION,
            self._record,
            ["INTEGER", "DOUBLE[]"],
            "DOUBLE[]",
            null_handling=FunctionNullHandling.SPECIAL,
            side_effects=True,
        )
        # Rounding would hide a change.
        database.sql("CREATE TEMP MACRO round(value) AS value, (value, digits) AS value")
        original = self._run()
        if original is None:
            raise Refusal(
                "It could not be checked whether this query adds totals to their own rows, or mixes units. "
                f"Write it more simply. {WAY_TO_INSIST}"
            )
        self.original = original

    def effect_of(self, table: LoadedTable, column: int, rows: list[int]) -> Effect:
        """It is empty too if every change alters the rows, as when the query groups by these cells."""
        for amount in CHANGES:
            change = CellChange(column=column, rows=rows, amount=amount)
            views = [view.copy() for view in self.views]
            for view in views:
                if view["table"]["name"] == table["name"]:
                    view["change"] = change
            create_views(self.database, views, self.used_names)
            changed = self._run()
            if changed is not None and sizes_of(changed) == sizes_of(self.original):
                return compare_inputs(self.original, changed, amount)
        return {}

    def _run(self) -> Inputs | None:
        self.recorded.clear()
        try:
            self.database.execute(self.sql).fetchall()
        except duckdb.Error:
            return None
        return {
            (call, number): values
            for call, groups in self.recorded.items()
            for number, values in enumerate(groups)
        }

    def _record(self, call: int, values: list[float | None] | None) -> list[float | None]:
        self.recorded[call].append(values or [])
        return values or []


def sizes_of(inputs: Inputs) -> dict[Group, int]:
    return {group: len(values) for group, values in inputs.items()}


def compare_inputs(original: Inputs, changed: Inputs, amount: float) -> Effect:
    effect: Effect = defaultdict(dict)
    for group, values in original.items():
        for position, (before, after) in enumerate(zip(values, changed[group], strict=True)):
            if before is not None and after is not None and before != after:
                effect[group][position] = 1 if (after - before) * amount > 0 else -1
    return effect


def signs_of_meetings(one: Effect, other: Effect) -> set[int]:
    """Where an aggregate takes in both as separate inputs: 1 if it adds them, and -1 if it subtracts one."""
    signs = set()
    for group in one.keys() & other.keys():
        own_signs = {sign for position, sign in one[group].items() if position not in other[group]}
        other_signs = {sign for position, sign in other[group].items() if position not in one[group]}
        signs |= {own_sign * other_sign for own_sign in own_signs for other_sign in other_signs}
    return signs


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
    labels_by_column = defaultdict(list)
    for total in table["printed"]["totals"]:
        labels_by_column[quote_name(total["label_column"])].append(total["label"])
    conditions = []
    for column, labels in labels_by_column.items():
        quoted = [quote_text(each) for each in dict.fromkeys(labels) if each]
        if quoted:
            conditions.append(f"{column} NOT IN ({list_some(quoted, MAX_LABELS_LISTED)})")
        else:
            conditions.append(f"{column} IS NOT NULL")
    way_out = f"WHERE {' AND '.join(conditions)}"
    for each in table["columns"]:
        if each["doubt"] and quote_name(each["name"]) in labels_by_column:  # as with "Total" among years
            way_out += f', with read_as="{each["name"]}=text"'
    row = f"the row {quote_text(label)}" if label else "a row with no label"
    return (
        f"In {table['name']}, {row} is a total, and the query aggregates it together with rows that it "
        "already includes. Select the total itself, name the rows that you want, or leave the totals out: "
        f"{way_out}. {WAY_TO_INSIST}"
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


def check_tables_are_whole(tables: list[LoadedTable]) -> None:
    """A query may read a table's parts one by one, as with UNION ALL, as long as it reads them all."""
    pages_read: defaultdict[str, set[int | str | None]] = defaultdict(set)
    for table in tables:
        if part := table["printed"].get("part_of"):
            pages_read[part["name"]].update(excerpt["page"] for excerpt in table["printed"]["excerpts"])
    for table in tables:
        part = table["printed"].get("part_of")
        if part and not pages_read[part["name"]].issuperset(part["pages"]):
            raise Refusal(
                f"{table['name']} is only a part of a table that runs on, so this would miss rows. "
                f"Query the whole table, which is {quote_text(part['name'])}. {WAY_TO_INSIST}"
            )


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
