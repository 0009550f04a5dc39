"""Finds out which cells a query's aggregates take in.

A query can choose its rows in countless ways, so its text does not tell. Instead the query is run with every
aggregate recording its inputs, and then again with some cells changed. The inputs that change are those that
come from these cells.
"""

from collections import defaultdict

import duckdb
from duckdb.func import FunctionNullHandling

from ...workers import Refusal
from ..database import Database
from ..loaded_table import CellChange, LoadedTable, PreparedQuery
from ..sql import names_in
from .aggregate_calls import RECORD_FUNCTION
from .execution import create_views

# The first that moves no row across one of the query's filters is used.
CHANGES = (1, -1, 0.000001, -0.000001)
WAY_TO_INSIST = 'If the query is meant as it stands, pass read_as="rows=as_selected".'

Group = tuple[int, int]  # the number of an aggregate in the query, and of one group of rows that it takes in
Inputs = dict[Group, list[float | None]]
Effect = dict[Group, dict[int, int]]  # for each input that depends on some cells, 1 if it rises with them


class InputProbe:
    """Runs `sql`, which comes from `record_aggregate_inputs`, on the query's tables and on changed copies."""

    def __init__(self, database: Database, query: PreparedQuery, sql: str) -> None:
        self.database = database
        self.views = query["views"]
        self.used_names = names_in(sql)
        self.sql = sql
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

    def effect_of(self, table: LoadedTable, column: int, rows: list[int] | None) -> Effect:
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

    def inputs_without(self, table: LoadedTable, rows: list[int]) -> Inputs:
        views = [view.copy() for view in self.views]
        for view in views:
            if view["table"]["name"] == table["name"]:
                view["without_rows"] = rows
        create_views(self.database, views, self.used_names)
        return self._run() or {}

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
