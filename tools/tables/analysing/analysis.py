"""Runs one statistical method on a query, and gives its report as JSON."""

import math
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ...workers import Refusal
from ..loaded_table import PreparedQuery
from ..querying.execution import execute, query_notes
from ..sql import lowercase_tokens
from . import columns, counts, groups, regression
from .sample import ColumnKind, Json, Sample, fetch_sample

MAX_PREDICTORS = 50
SIGNIFICANT_DIGITS = 12  # later digits differ between machines, which would make `verify` report a change


class StatisticalMethod(NamedTuple):
    run: Callable[[Sample], Json]
    layouts: list[list[ColumnKind]]  # each list of columns that it accepts
    advice: str


GROUP_AND_VALUE = "Select the group's column, and then the value."
TWO_NUMBERS = "Select two columns of numbers."
METHODS = {
    "t_test": StatisticalMethod(groups.t_test, [["label", "number"]], GROUP_AND_VALUE),
    "mann_whitney": StatisticalMethod(groups.mann_whitney, [["label", "number"]], GROUP_AND_VALUE),
    "anova": StatisticalMethod(groups.anova, [["label", "number"]], GROUP_AND_VALUE),
    "kruskal": StatisticalMethod(groups.kruskal, [["label", "number"]], GROUP_AND_VALUE),
    "paired_t_test": StatisticalMethod(
        columns.paired_t_test,
        [["number", "number"]],
        "Select two columns of numbers, with a pair in each row.",
    ),
    "pearson": StatisticalMethod(columns.pearson, [["number", "number"]], TWO_NUMBERS),
    "spearman": StatisticalMethod(columns.spearman, [["number", "number"]], TWO_NUMBERS),
    "shapiro": StatisticalMethod(columns.shapiro, [["number"]], "Select one column of numbers."),
    "chi_square": StatisticalMethod(
        counts.chi_square,
        [["label", "label"], ["label", "label", "number"]],
        f"Select two columns of categories. {counts.ALREADY_COUNTED}",
    ),
    "linear_regression": StatisticalMethod(
        regression.linear_regression,
        [["number"] * (predictors + 1) for predictors in range(1, MAX_PREDICTORS + 1)],
        f"Select 1 to {MAX_PREDICTORS} predictors, and then the outcome. "
        "Give a category as a column of 0 and 1, such as (Region = 'North') AS North.",
    ),
}


def analyse_query(query: PreparedQuery, method_name: str) -> Json:
    method = METHODS[method_name]
    with execute(query) as database:
        column_count = len(database.description)
        kinds = next((layout for layout in method.layouts if len(layout) == column_count), None)
        if not kinds:
            raise Refusal(f"{method_name} cannot take {column_count} column(s). {method.advice}")
        sample = fetch_sample(database, query, kinds, method.advice)

    # Each method checks for what SciPy would warn of, and says it in a note or a refusal.
    with warnings.catch_warnings(action="ignore"):
        report = to_json(method.run(sample))
    if report["p_value"] == 0:
        sample.notes.append(
            "The p-value is too small to compute. Report it as below a threshold, not as zero."
        )
    if "limit" in lowercase_tokens(query["sql"]):
        sample.notes.append("The query has a LIMIT, so this may not cover all of the data.")
    return {
        "notes": list(dict.fromkeys(sample.notes + query_notes(query))),
        "method": method_name,
        "columns": sample.names,
        "n": sample.size,
        "rows_left_out": sample.rows_left_out,
        **report,
    }


def to_json(value: Any) -> Any:
    """Turn NumPy's numbers into Python's."""
    match value:
        case dict():
            return {key: to_json(item) for key, item in value.items()}
        case list():
            return [to_json(item) for item in value]
        case np.integer():
            return int(value)
        case float() if not math.isfinite(value):
            raise Refusal("The values are too large or too small to compute with. Rescale them in the query.")
        case float():
            return float(f"{value:.{SIGNIFICANT_DIGITS}g}")
    return value
