"""Lets a label match although another table, or the query itself, spells it differently.

The spellings within one column are merged when it is loaded. Those of two tables, and those in a filter, are
known only now. A query is changed only if such a difference is really there, and a note then says so.
"""

import re
from collections.abc import Iterator
from copy import deepcopy
from itertools import combinations
from typing import NamedTuple

from ..database import Database, fetch_value
from ..loaded_table import LoadedColumn, LoadedTable, PreparedQuery, parquet_column, tables_of
from ..loading.label_keys import are_codes, label_key_sql, plain_spelling_sql
from ..sql import lowercase_tokens, names_in, quote_path, quote_text, split_name, tokenize, unquote
from .execution import locked_database

MAX_DISTINCT_LABELS = 200_000  # a column with more holds identifiers
IGNORING_CASE = " COLLATE NOCASE "
WORDS_THAT_COMPARE_ALL_COLUMNS = {"natural", "union", "intersect", "except"}


class LabelColumn(NamedTuple):
    table: LoadedTable
    column: LoadedColumn
    position: int

    @property
    def labels_sql(self) -> str:
        """A subquery of its cells, as the query will see them."""
        value = parquet_column(self.position)
        if self.column.get("is_spelled_plainly"):
            value = plain_spelling_sql(value)
        source = f"read_parquet({quote_path(self.table['parquet'])}, hive_partitioning=false)"
        return f"(SELECT {value} AS label FROM {source})"


class ComparedText(NamedTuple):
    """A string that a query tests for equality."""

    text: str
    column_name: str  # in lower case, or "" if the query does not show it
    start: int
    end: int


def match_labels(query: PreparedQuery) -> PreparedQuery:
    """A copy of the query in which the spellings of a label match."""
    query = deepcopy(query)
    tables = {table["name"]: table for table in tables_of(query)}
    for view in query["views"]:  # so that a change to a table reaches each of its views
        view["table"] = tables[view["table"]["name"]]
    columns = used_label_columns(query)
    compared = list(find_compared_texts(query["sql"]))
    if not columns or (len(tables) == 1 and not compared):
        return query

    with locked_database(query["views"], used_names=set()) as database:
        columns = [column for column in columns if has_few_labels(database, column)]
        if len(tables) > 1:
            match_across_tables(database, columns)
        all_names = {column["name"].lower() for table in tables.values() for column in table["columns"]}
        for text in reversed(compared):  # from the end, so that a rewrite moves no earlier text
            candidates = columns
            if text.column_name in all_names:
                candidates = [each for each in columns if each.column["name"].lower() == text.column_name]
            query["sql"] = respell(database, query["sql"], text, candidates)
    return query


def used_label_columns(query: PreparedQuery) -> list[LabelColumn]:
    used_names = names_in(query["sql"])
    uses_all = bool(WORDS_THAT_COMPARE_ALL_COLUMNS.intersection(lowercase_tokens(query["sql"])))
    return [
        LabelColumn(table, column, position)
        for table in tables_of(query)
        for position, column in enumerate(table["columns"])
        if column["has_labels"] and (uses_all or column["name"].lower() in used_names)
    ]


def has_few_labels(database: Database, column: LabelColumn) -> bool:
    count = fetch_value(database, f"SELECT approx_count_distinct(label) FROM {column.labels_sql}")
    return bool(count <= MAX_DISTINCT_LABELS)


def match_across_tables(database: Database, columns: list[LabelColumn]) -> None:
    labels = [
        f"SELECT DISTINCT {number} AS number, label FROM {column.labels_sql}"
        for number, column in enumerate(columns)
    ]
    if not labels:
        return
    groups = database.sql(f"""
        SELECT list((number, label) ORDER BY number, label) FROM ({" UNION ALL ".join(labels)})
        GROUP BY {label_key_sql("label")} HAVING min(label) <> max(label) AND min(number) <> max(number)
        ORDER BY 1
    """).fetchall()

    differences: dict[tuple[int, int], list[list[str]]] = {}  # by the numbers of two columns
    for (group,) in groups:
        for (one, one_label), (other, other_label) in combinations(group, 2):
            if one_label != other_label and columns[one].table is not columns[other].table:
                differences.setdefault((one, other), []).append([one_label, other_label])

    for (one, other), pairs in differences.items():
        if sum(map(are_codes, pairs)) > len(pairs) / 2:
            continue
        differ_beyond_case = any(first.lower() != second.lower() for first, second in pairs)
        for each in (columns[one], columns[other]):
            each.column["ignores_case"] = True
            if differ_beyond_case:
                each.column["is_spelled_plainly"] = True
        first, second = pairs[0]
        columns[one].table["notes"].append(
            f"Spellings such as {first!r} here and {second!r} in {columns[other].table['name']} count as one "
            f'value. To keep them apart, pass read_as="{columns[one].column["name"]}=text".'
        )


def respell(database: Database, sql: str, compared: ComparedText, columns: list[LabelColumn]) -> str:
    """If no cell has the compared text, put in the spelling that the cells have."""
    text = quote_text(compared.text)
    for each in columns:
        if database.sql(f"FROM {each.labels_sql} WHERE label = {text} LIMIT 1").fetchall():
            return sql
    for each in columns:
        spelling = fetch_value(
            database,
            f"SELECT min(label) FROM (SELECT DISTINCT label FROM {each.labels_sql}) "
            f"WHERE {label_key_sql('label')} = {label_key_sql(text)}",
        )
        if spelling and not are_codes([spelling, compared.text]):
            each.table["notes"].append(
                f"The query's {compared.text!r} was taken to mean {spelling!r}. "
                f'To match it exactly, pass read_as="{each.column["name"]}=text".'
            )
            # The query may have changed the column's case itself, in a subquery.
            return f"{sql[: compared.start]}{quote_text(spelling)}{IGNORING_CASE}{sql[compared.end :]}"
    return sql


def find_compared_texts(sql: str) -> Iterator[ComparedText]:
    """The strings in Region = 'a', Region <> 'a', Region IN ('a', 'b') and CASE Region WHEN 'a'."""
    tokens = tokenize(sql)
    words = [token[0].lower() for token in tokens] + ["", "", ""]
    for index, token in enumerate(tokens):
        is_word = re.fullmatch(r"'.*[^\W\d].*'", token[0], re.DOTALL)
        if is_word and words[index + 1] not in ("|", ":", "collate"):
            column_name = compared_column(words, index)
            if column_name is not None:
                yield ComparedText(unquote(token[0]), column_name, *token.span())


def compared_column(words: list[str], index: int) -> str | None:
    """What the string at an index is compared with. It is None if that is no plain test for equality."""
    if words[index + 1] == "=":  # as in 'a' = Region
        name = split_name(words[index + 2])
        return name[-1] if name and words[index + 3] != "(" else None
    start = index - 1
    while start > 1 and words[start] == "," and words[start - 1].startswith("'"):
        start -= 2
    if words[start - 1 : start + 1] == ["in", "("]:
        start -= 2 if words[start - 2] == "not" else 1
        if words[start - 2] in ("on", "for"):  # the list of a PIVOT names its columns
            return None
    elif start != index - 1:
        return None
    elif words[start] == "when":
        return "" if words[index + 1] == "then" else None
    elif words[start - 1] + words[start] in ("<>", "!=", "=="):
        start -= 1
    elif words[start] != "=":
        return None
    name = split_name(words[start - 1])  # there is none after a call, such as lower(Region)
    return name[-1] if name else None
