"""Rewrites a query so that each of its aggregates also reports the values that it takes in."""

import re
from typing import NamedTuple

from ..sql import tokenize

# The aggregates that make one figure of many. Others, such as list() and arg_max(), only pick or collect.
AGGREGATE_PATTERN = re.compile(
    r"[fw]?(sum|avg)|sumkahan|kahan_sum|weighted_avg|(geo|geometric_)?mean|median|mode|mad|min|max|product"
    r"|(approx_|reservoir_)?quantile\w*|std\w+|var_\w+|variance|sem|skewness|kurtosis\w*|corr|covar_\w+|regr_\w+"
)
# Those that count rows, or choose one of them.
COUNT_PATTERN = re.compile(r"count|count_?if|arg_?(max|min)|(max|min)_by")
RECORD_FUNCTION = "record_inputs"  # takes a call's number and a list of numbers, and returns the list


class AggregateCall(NamedTuple):
    name: str
    start: int
    end: int
    argument: str  # the first
    clauses: str  # FILTER and OVER


def find_aggregate_calls(sql: str, names: re.Pattern[str] = AGGREGATE_PATTERN) -> list[AggregateCall]:
    tokens = tokenize(sql)
    words = [token[0].lower() for token in tokens] + ["", ""]
    calls = []
    for index, token in enumerate(tokens):
        if not names.fullmatch(words[index]) or words[index + 1] != "(":
            continue
        first = index + 3 if words[index + 2] in ("distinct", "all") else index + 2
        argument_end = find_outside_brackets(words, first, (",", "order", ")"))
        last = closing = find_outside_brackets(words, first, (")",))
        while words[last + 1] in ("filter", "over"):
            last += 2  # to a bracket, or to the name of a window
            if words[last] == "(":
                last = find_outside_brackets(words, last + 1, (")",))
        argument = sql[tokens[first].start() : tokens[argument_end].start()]
        clauses = sql[tokens[closing].end() : tokens[last].end()]
        if words[index] == "count" and words[argument_end - 1] in ("(", "*"):  # count(), count(*), count(t.*)
            argument = "1"
        if argument and words[last + 1] != "within":
            calls.append(AggregateCall(words[index], token.start(), tokens[last].end(), argument, clauses))
    return calls


def find_outside_brackets(words: list[str], start: int, wanted: tuple[str, ...]) -> int:
    """The index of the next wanted word that is in no further brackets. The query has to be valid."""
    depth = 0
    for index in range(start, len(words)):
        if depth == 0 and words[index] in wanted:
            return index
        if words[index] in ("(", "[", "{"):
            depth += 1
        elif words[index] in (")", "]", "}"):
            depth -= 1
    raise ValueError("A bracket of the query is not closed.")


def record_aggregate_inputs(sql: str, names: re.Pattern[str] = AGGREGATE_PATTERN) -> str:
    """The same query, in which every aggregate passes the list of its inputs to RECORD_FUNCTION."""
    has_pivot = any(token[0].lower() == "pivot" for token in tokenize(sql))
    # From the last call to the first, so that a rewrite moves the start of no call that is still to come.
    for number in reversed(range(len(find_aggregate_calls(sql, names)))):
        call = find_aggregate_calls(sql, names)[number]
        inputs = f"{RECORD_FUNCTION}({number}, list({input_sql(call)}){call.clauses})"
        if has_pivot and call.name in ("sum", "avg", "mean", "median", "min", "max", "count"):
            rewritten = f"list_aggregate({inputs}, '{call.name}')"  # a PIVOT allows only one aggregate
        else:
            rewritten = f"if({inputs} IS NULL, NULL, {sql[call.start : call.end]})"
        sql = sql[: call.start] + rewritten + sql[call.end :]
    return sql


def input_sql(call: AggregateCall) -> str:
    """The number that a call takes from a row. For a count, it is 1 if the row is counted."""
    if call.name in ("count_if", "countif"):
        return f"if({call.argument}, 1, NULL)"
    if COUNT_PATTERN.fullmatch(call.name):
        return f"if(({call.argument}) IS NULL, NULL, 1)"
    return f"try_cast({call.argument} AS DOUBLE)"
