"""Finding the conditions by which a query picks its rows, for the review to compare with the answer."""

import re
from itertools import pairwise
from typing import TypedDict

from .sql import tokenize, unquote

KEYWORDS_BEFORE_FILTER = {"where", "having"}
KEYWORDS_AFTER_FILTER = {
    "select",
    "group",
    "order",
    "window",
    "qualify",
    "limit",
    "union",
    "except",
    "intersect",
}
COMPARISONS = {"=", "<", ">", "like", "ilike", "between", "and"}  # this "and" is that of a BETWEEN
NEGATION_PATTERN = re.compile(r"!=|<>|\bnot\b", re.IGNORECASE)


class Filter(TypedDict):
    text: str
    values: list[str]  # those that it compares with. A condition that only leaves values out has none.


def find_filters(sql: str) -> list[Filter]:
    """Each condition of each WHERE and HAVING clause, as AND divides them."""
    conditions: list[list[re.Match[str]]] = []
    in_filter = [False]  # at each depth of brackets
    is_in_between = False
    for token in tokenize(sql):
        word = token[0].lower()
        if word in KEYWORDS_BEFORE_FILTER or (word == "and" and in_filter[-1] and not is_in_between):
            in_filter[-1] = True
            conditions.append([])
            continue
        if word == "(":
            in_filter.append(in_filter[-1])
        elif word == ")":
            in_filter = in_filter[:-1] or [False]
        elif word in KEYWORDS_AFTER_FILTER:
            in_filter[-1] = False
        elif word in ("between", "and"):
            is_in_between = word == "between"
        if in_filter[-1]:
            conditions[-1].append(token)
    return [describe_condition(sql, tokens) for tokens in conditions if tokens]


def describe_condition(sql: str, tokens: list[re.Match[str]]) -> Filter:
    text = " ".join(sql[tokens[0].start() : tokens[-1].end()].split())
    words = [token[0] for token in tokens]
    without_strings = "".join(word if len(word) == 1 else f" {word} " for word in words if word[0] != "'")
    if NEGATION_PATTERN.search(without_strings):
        return Filter(text=text, values=[])
    values = []
    is_in_list = False
    for previous, word in pairwise(words):
        is_in_list = previous.lower() == "in" or (is_in_list and previous != ")")
        is_literal = word.startswith("'") or word[0].isdecimal()
        if is_literal and (is_in_list or previous.lower() in COMPARISONS):
            values.append(unquote(word))
    return Filter(text=text, values=values)
