"""Fetches every row of a query as arrays, leaves out rows with a missing value, and checks the rest."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ...workers import Refusal
from ..database import Database
from ..loaded_table import PreparedQuery, tables_of

Json = dict[str, Any]
Array = NDArray[Any]
ColumnKind = Literal["label", "number"]

CONFIDENCE_LEVEL = 0.95
MAX_CATEGORIES = 100
ROUNDING_NOISE = 1e-14  # values that differ by no more than this share of their size count as equal
NUMBER_TYPES = {
    *("tinyint", "smallint", "integer", "bigint", "hugeint"),
    *("utinyint", "usmallint", "uinteger", "ubigint", "uhugeint"),
    *("float", "double", "decimal", "boolean"),
}


@dataclass
class Sample:
    names: list[str]
    columns: list[Array]  # of equal length, with no missing value
    rows_left_out: int
    notes: list[str]  # a method adds its cautions here

    @property
    def size(self) -> int:
        return len(self.columns[0])

    def require_rows(self, minimum: int) -> None:
        if self.size >= minimum:
            return
        message = f"Too few rows: this needs at least {minimum}, and the query gives {self.size}."
        if self.rows_left_out:
            message += f" Another {self.rows_left_out:,} have a missing value."
        raise Refusal(f"{message} Select the rows themselves, not their totals or means.")

    def require_variation(self, index: int) -> None:
        if is_constant(self.columns[index]):
            raise Refusal(f"{self.names[index]} has the same value in every row, so it cannot be tested.")


def fetch_sample(database: Database, query: PreparedQuery, kinds: list[ColumnKind], advice: str) -> Sample:
    """`database` has started the query. `advice` says which columns the method takes."""
    sql = query["sql"]
    ignores_case = any(column["ignores_case"] for table in tables_of(query) for column in table["columns"])
    names = [name for name, *_ in database.description]
    types = [column_type for _, column_type, *_ in database.description]
    selected = []
    for number, (name, column_type, kind) in enumerate(zip(names, types, kinds, strict=True), 1):
        if kind == "number" and column_type.id not in NUMBER_TYPES:
            found = "text" if column_type.id == "varchar" else column_type
            raise Refusal(
                f"{name} must hold numbers, but holds {found}. {advice} "
                "If it has numbers among words, TRY_CAST it AS DOUBLE, which leaves the words out."
            )
        value = f"#{number}::DOUBLE" if kind == "number" else f"#{number}::VARCHAR"
        if kind == "label" and column_type.id == "varchar" and ignores_case:
            value = f"first(#{number}) OVER (PARTITION BY #{number})"  # one spelling for North and north
        selected.append(f"{value} AS column_{number}")
    database.abort()
    source = f"({sql}\n)"
    if ignores_case:  # a window changes the order of the rows
        source = f"(SELECT *, row_number() OVER () FROM {source}) ORDER BY #{len(names) + 1}"
        selected.append(f"#{len(names) + 1}")
    arrays = database.execute(f"SELECT {', '.join(selected)} FROM {source}").fetchnumpy()
    columns = list(arrays.values())[: len(names)]

    is_missing = np.zeros(len(columns[0]), dtype=bool)
    for name, column, kind, column_type in zip(names, columns, kinds, types, strict=True):
        is_null = np.ma.getmaskarray(column)
        values = np.ma.getdata(column)
        is_missing |= is_null
        # Programs such as pandas write NaN for a missing number.
        if kind == "number":
            is_missing |= np.isnan(values)
            if np.isinf(values[~is_null]).any():
                raise Refusal(f"{name} has infinite values. Leave them out with WHERE isfinite(...).")
        elif column_type.id in ("float", "double"):
            is_missing |= np.isin(values, ["nan", "-nan"])
    complete = [np.ma.getdata(column)[~is_missing] for column in columns]
    return Sample(names, complete, int(is_missing.sum()), notes=[])


def number_categories(labels: Array) -> tuple[list[str], Array]:
    """The distinct labels in the order in which they first appear, and each row's index among them."""
    indexes = {label: index for index, label in enumerate(dict.fromkeys(labels))}
    return list(indexes), np.array([indexes[label] for label in labels], dtype=int)


def is_constant(values: Array) -> bool:
    return bool(np.ptp(values) <= ROUNDING_NOISE * np.abs(values).max())


def summarize(name: str, values: Array) -> Json:
    return {
        "name": name,
        "n": len(values),
        "mean": values.mean(),
        "sd": values.std(ddof=1) if len(values) > 1 else None,
        "median": np.median(values),
    }


def confidence_interval(of: str, interval: Any) -> Json:
    """`interval` is one of SciPy's."""
    return {"of": of, "level": CONFIDENCE_LEVEL, "low": interval.low, "high": interval.high}


def compare_in_words(difference: float) -> str:
    if difference == 0:
        return "the same as"
    return "higher than" if difference > 0 else "lower than"


def t_test_fields(result: Any, difference: float, sd: float, first_name: str, second_name: str) -> Json:
    """What both t-tests report. `result` is SciPy's, and `sd` is the standard deviation for Cohen's d."""
    return {
        "statistic_name": "t",
        "statistic": result.statistic,
        "p_value": result.pvalue,
        "df": result.df,
        "difference": difference,
        "confidence_interval": confidence_interval(
            "difference", result.confidence_interval(CONFIDENCE_LEVEL)
        ),
        "effect_size": {"name": "Cohen's d", "value": difference / sd},
        "direction": (
            f"The mean of {first_name} is {compare_in_words(difference)} that of {second_name}. "
            f"The difference is {first_name} minus {second_name}."
        ),
    }
