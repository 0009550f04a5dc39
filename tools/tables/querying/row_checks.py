"""Refuses a count or a ranking that takes a document's totals for rows, and a query that misses pages.

Each check runs the query again without some of a table's rows, to see whether they mattered.
"""

import re
from collections import Counter, defaultdict
from typing import Any

import duckdb

from ...workers import Refusal
from ..database import Database, fetch_value
from ..loaded_table import LoadedTable, PreparedQuery, parquet_column, tables_of
from ..sql import lowercase_tokens, names_in, quote_name, quote_path, quote_text, tokenize
from ..wording import list_some
from .aggregate_calls import COUNT_PATTERN, find_aggregate_calls, record_aggregate_inputs
from .execution import create_views, locked_database
from .matching import IGNORING_CASE, find_compared_texts
from .probe import WAY_TO_INSIST, InputProbe, Inputs

MAX_LABELS_LISTED = 40
FINAL_LIMIT_PATTERN = re.compile(
    r"\border by .* (?P<limit>limit \d+( offset \d+)?)$", re.DOTALL
)  # of tokens joined by spaces


def check_counts(query: PreparedQuery, table: LoadedTable) -> None:
    printed = table["printed"]
    rows = [total["row"] for total in printed["totals"]] + [row for row, _ in printed["subheadings"]]
    if rows and counts_rows_with_others(query, query["sql"], table, rows):
        way_out = where_without_totals(table, [label for _, label in printed["subheadings"]])
        raise Refusal(
            f"In {table['name']}, the query counts or compares totals or subheadings together with ordinary "
            f"rows. Leave them out: {way_out}. {WAY_TO_INSIST}"
        )


def check_ranking(query: PreparedQuery, table: LoadedTable) -> None:
    sql = query["sql"]
    rows = [total["row"] for total in table["printed"]["totals"]]
    ranking = FINAL_LIMIT_PATTERN.search(" ".join(lowercase_tokens(sql)))
    if not rows or not ranking:
        return
    limit_start = tokenize(sql)[-len(ranking["limit"].split())].start()
    count_of_ranked = f"SELECT count(*) FROM ({sql[:limit_start]}\n)"
    with locked_database(query["views"], names_in(sql)) as database:
        if fetch_value(database, count_of_ranked) == fetch_value(database, f"SELECT count(*) FROM ({sql}\n)"):
            return  # the limit leaves nothing out
    if counts_rows_with_others(query, count_of_ranked, table, rows) and rows_matter(query, table, rows):
        raise Refusal(
            f"In {table['name']}, the query ranks totals among ordinary rows. Select a total by its name, "
            f"or leave the totals out: {where_without_totals(table)}. {WAY_TO_INSIST}"
        )


def counts_rows_with_others(query: PreparedQuery, sql: str, table: LoadedTable, rows: list[int]) -> bool:
    """Whether some count becomes smaller without these rows, but not zero."""
    if not find_aggregate_calls(sql, COUNT_PATTERN):
        return False
    with locked_database(query["views"], names_in(sql)) as database:
        probe = InputProbe(database, query, record_aggregate_inputs(sql, COUNT_PATTERN))
        return bool(counts_of(probe.inputs_without(table, rows)) - counts_of(probe.original))


def counts_of(inputs: Inputs) -> Counter[tuple[int, int]]:
    """How often each call in the query has each count other than zero."""
    counts = [(call, len(values) - values.count(None)) for (call, _), values in inputs.items()]
    return Counter((call, count) for call, count in counts if count)


def rows_matter(query: PreparedQuery, table: LoadedTable, rows: list[int]) -> bool:
    """Whether the result changes without these rows."""
    used_names = names_in(query["sql"])
    views = [view.copy() for view in query["views"]]
    with locked_database(views, used_names) as database:
        result = database.execute(query["sql"]).fetchall()
        for view in views:
            if view["table"]["name"] == table["name"]:
                view["without_rows"] = rows
        create_views(database, views, used_names)
        try:
            return database.execute(query["sql"]).fetchall() != result
        except duckdb.Error:
            return True


def where_without_totals(table: LoadedTable, subheadings: list[str] | None = None) -> str:
    labels_by_column = defaultdict(list)
    for total in table["printed"]["totals"]:
        labels_by_column[quote_name(total["label_column"])].append(total["label"])
    if subheadings:
        labels_by_column[quote_name(table["columns"][0]["name"])] += subheadings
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
    return way_out


def check_tables_are_whole(query: PreparedQuery, tables: list[LoadedTable]) -> None:
    """A query may read a table's parts one by one, as with UNION ALL, as long as it reads them all."""
    pages_read: defaultdict[str, set[int | str | None]] = defaultdict(set)
    for table in tables:
        if part := table["printed"].get("part_of"):
            pages_read[part["name"]].update(excerpt["page"] for excerpt in table["printed"]["excerpts"])
    for table in tables:
        part = table["printed"].get("part_of")
        if not part or pages_read[part["name"]].issuperset(part["pages"]):
            continue
        if not uses_only_named_rows(query, table):
            raise Refusal(
                f"{table['name']} is only a part of a table that runs on, so this would miss rows. "
                f"Query the whole table, which is {quote_text(part['name'])}. {WAY_TO_INSIST}"
            )


def uses_only_named_rows(query: PreparedQuery, table: LoadedTable) -> bool:
    """Whether every row that the query names is there, and no other row matters to it."""
    named = {each.text.lower() for each in find_compared_texts(query["sql"].replace(IGNORING_CASE, ""))}
    has_pattern = bool({"like", "ilike", "or"}.intersection(lowercase_tokens(query["sql"])))
    if not named or has_pattern or not table["printed"]["has_distinct_labels"]:
        return False
    with locked_database(query["views"], used_names=set()) as database:
        labels = {each["name"]: first_cells(database, each) for each in tables_of(query)}
    if named.difference(*labels.values()):
        return False
    other_rows = [row for row, label in enumerate(labels[table["name"]]) if label not in named]
    return not rows_matter(query, table, other_rows)


def first_cells(database: Database, table: LoadedTable) -> list[Any]:
    source = f"read_parquet({quote_path(table['parquet'])}, hive_partitioning=false)"
    cells = database.sql(f"SELECT lower({parquet_column(0)}::VARCHAR) FROM {source}").fetchall()
    return [cell for (cell,) in cells]
