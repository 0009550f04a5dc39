"""Gives a result's columns readable names, with the unit that their cells were written in."""

import re
from itertools import groupby

from ..loaded_table import PreparedQuery, tables_of
from ..sql import lowercase_tokens, split_name

# These give a value in the unit of their argument.
AGGREGATE_WORDS = {"sum": "Total", "avg": "Average", "median": "Median", "min": "Lowest", "max": "Highest"}
AGGREGATE_PATTERN = re.compile(rf'({"|".join(AGGREGATE_WORDS)})\((?:\w+\.)?(?:(\w+)|"([^"]+)")\)')
DATE_PART_PATTERN = re.compile(
    r"""(?:main\.)?(?:date_part\('|date_trunc\('|")?(year|quarter|month|week)["'(].*"""
)
RESCALING_TOKENS = {"*", "/", "%", "^"}


def readable_name(column: str) -> str:
    """A name for a column that DuckDB named after its formula, such as sum("Net pay")."""
    if column == "count_star()":
        return "Count"
    if aggregate := AGGREGATE_PATTERN.fullmatch(column):
        return f"{AGGREGATE_WORDS[aggregate[1]]} {aggregate[2] or aggregate[3]}"
    if date_part := DATE_PART_PATTERN.fullmatch(column):
        return date_part[1].capitalize()
    return column


def unit_of(column: str, query: PreparedQuery) -> str:
    """The unit of a result's column, if it is surely a table's column or its total, mean or the like."""
    tokens = lowercase_tokens(query["sql"].replace("(*)", "()"))
    if RESCALING_TOKENS & set(tokens) or tokens.count("select") != 1:
        return ""
    source = source_column(column.lower(), tokens)
    units = {
        each["unit"]
        for table in tables_of(query)
        for each in table["columns"]
        if each["name"].lower() == source
    }
    return units.pop() if len(units) == 1 else ""


def source_column(column: str, tokens: list[str]) -> str:
    """The name of the table's column that a result's column shows or aggregates, or else ""."""
    if aggregate := AGGREGATE_PATTERN.fullmatch(column):
        return aggregate[2] or aggregate[3]
    # A name is reduced to its last part, without quotes.
    words = [(split_name(token) or [token])[-1] for token in tokens if token != "as"]
    selected = words[words.index("select") + 1 : words.index("from")] if "from" in words else []
    for _, item in groupby(selected, key=lambda word: word == ","):
        match list(item):
            case [source] | [source, _] as parts if parts[-1] == column:
                return source
            case [function, "(", source, ")", alias] if function in AGGREGATE_WORDS and alias == column:
                return source
    return ""


def with_unit(name: str, unit: str) -> str:
    return f"{name} ({unit})" if unit and not name.endswith(")") else name
