"""Chooses which table a query means, when the file or sheet that it names holds several."""

from .loaded_table import LoadedTable
from .sql import quote_name, quote_text
from .wording import list_some


def choose_table(tables: list[LoadedTable], number: int | None, column_words: set[str]) -> LoadedTable:
    """The table with this number, or else the only one that fits the query. It is never a guess.

    `column_words` are the words of the query that may name columns, in lower case.
    """
    if number is not None and not 1 <= number <= len(tables):
        raise ValueError(f"There is no table #{number}. The tables there are: {list_tables(tables)}.")
    if number is not None or len(tables) == 1:
        table = tables[(number or 1) - 1]
        if table["refusal"]:
            raise ValueError(table["refusal"])
        return table

    fitting = find_fitting_tables(tables, column_words)
    source = tables[0]["name"].removesuffix("#1")
    # A document's tables often have like columns, and differ in what only their captions say.
    if "printed" in tables[0]:
        raise ValueError(
            f"{source} has {len(tables)} tables: {list_tables(tables)}. Name the one that you mean."
        )
    if any(table["may_be_part"] for table in fitting):
        raise ValueError(
            f"{source} has a row of words among its figures, which may be data or the header of another "
            f"table. If it is a header, name the table that you mean: {list_tables(tables)}. "
            'If it is data, pass read_as="tables=one".'
        )
    # The columns of a table that could not be read are not known, so it might fit too.
    if len(fitting) != 1 or any(table["refusal"] for table in tables):
        raise ValueError(
            f"{source} has {len(tables)} tables: {list_tables(tables)}. Name the one that you mean, or "
            'combine them with UNION ALL. If they are parts of one table, pass read_as="tables=one".'
        )
    (table,) = fitting
    others = [other for other in tables if other is not table]
    table["notes"].insert(
        0, f"This is {table['name']} ({table['place']}). The others are: {list_tables(others)}."
    )
    return table


def find_fitting_tables(tables: list[LoadedTable], column_words: set[str]) -> list[LoadedTable]:
    """The tables that have every column which the query names. If it names none, the main tables."""
    columns_by_table = [{column["name"].lower() for column in table["columns"]} for table in tables]
    named = column_words & set().union(*columns_by_table)
    if not named:
        return [table for table in tables if not table["is_minor"]]
    return [table for table, columns in zip(tables, columns_by_table, strict=True) if named <= columns]


def list_tables(tables: list[LoadedTable]) -> str:
    descriptions = []
    for table in tables:
        columns = list_some([quote_name(column["name"]) for column in table["columns"]], 6)
        place = f"{table['place']}: " if table["place"] else ""
        descriptions.append(f"{quote_text(table['name'])} ({place}{columns or 'unreadable'})")
    return list_some(descriptions, 8)
