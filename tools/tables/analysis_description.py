"""Describes a result of `analyse_table` for people and for receipts.

The result is laid out as tables whose headings have the usual symbols, such as "t" and "p". An answer quotes
its figures by those symbols, so each receipt leads to one cell.
"""

from typing import Any

from ..advice import note_blocks
from .description import Json
from .wording import list_some

SHOWN_DIGITS = 5
HEADINGS = {
    "p_value": "p-value",
    "df": "Degrees of freedom (df)",
    "df_residual": "Residual degrees of freedom (df)",
    "difference": "Mean difference",
    "r_squared": "Variance explained (R²)",
    "adjusted_r_squared": "Adjusted R²",
    "residual_sd": "Residual standard error",
    "skewness": "Skewness",
    "excess_kurtosis": "Excess kurtosis",
    "n": "Rows (n)",
    "rows_left_out": "Rows left out as missing",
    "mean": "Mean",
    "sd": "Standard deviation (SD)",
    "median": "Median (Mdn)",
    "coefficient": "Coefficient (b)",
    "standard_error": "Standard error (SE)",
    "t": "t",
    "confidence_level": "Confidence level",
    "ci_low": "95% CI, lower",
    "ci_high": "95% CI, upper",
}
METHOD_NAMES = {
    "t_test": "t-test",
    "paired_t_test": "paired t-test",
    "mann_whitney": "Mann-Whitney test",
    "anova": "ANOVA",
    "kruskal": "Kruskal-Wallis test",
    "chi_square": "chi-square test",
    "shapiro": "Shapiro-Wilk test",
    "pearson": "Pearson correlation",
    "spearman": "Spearman correlation",
    "linear_regression": "linear regression",
}
CORRELATIONS = ("r", "rho")


def describe_analysis_result(result: Json) -> Json:
    table_names = result.get("tables")
    method = METHOD_NAMES.get(result["method"], result["method"])  # a person may have edited the result
    name = f"the {method} of {list_some(table_names) if table_names else 'a query of no table'}"
    tables = [headline_table(result), *detail_tables(result)]
    sources = [
        {"name": name, "columns": table["columns"], "rows": table["rows"], "statistics": True}
        for table in tables
    ]
    if "observed" in result:
        tables.append({"title": f"Counts by {result['columns'][1]}", **result["observed"]})
        sources.append({"name": name, **result["observed"]})
    sources.append({"name": name, "text": {"notes": result["notes"]}})
    remarks = [result["direction"], *result["notes"]] if "direction" in result else result["notes"]

    display = result.get("_display", {})
    tables[0] |= {"with_answer": True, "query": display.get("sql", ""), "name": name.removeprefix("the ")}

    blocks = []
    if "_display" in result:  # a result that a person has edited has none
        blocks.append({"type": "text", "title": "SQL", "text": result["_display"]["sql"]})
    for table in tables:
        rows = [[shorten_number(cell) for cell in row] for row in table["rows"]]
        blocks.append({"type": "table", **table, "rows": rows})

    return {"blocks": blocks + note_blocks(*remarks), "sources": sources}


def headline_table(result: Json) -> Json:
    """The figures that are about the whole test, each in a row."""
    symbol = result["statistic_name"]
    rows = [[f"Correlation ({symbol})" if symbol in CORRELATIONS else symbol, result["statistic"]]]
    rows += [[heading, result[field]] for field, heading in HEADINGS.items() if field in result]
    if interval := result.get("confidence_interval"):
        rows.append([HEADINGS["confidence_level"], interval["level"]])
        rows.append([HEADINGS["ci_low"], interval["low"]])
        rows.append([HEADINGS["ci_high"], interval["high"]])
    if effect := result.get("effect_size"):
        rows.append([f"Effect size, {effect['name']}", effect["value"]])
    return {"title": result["test"], "columns": ["Statistic", "Value"], "rows": rows}


def detail_tables(result: Json) -> list[Json]:
    tables = []
    headings = HEADINGS | {"name": "Name", "statistic": result["statistic_name"]}
    for field, title in (("groups", "Groups"), ("coefficients", "Terms"), ("other_tests", "Other tests")):
        if records := result.get(field):
            columns = [headings[key] for key in records[0]]
            rows = [list(record.values()) for record in records]
            tables.append({"title": title, "columns": columns, "rows": rows})
    return tables


def shorten_number(value: Any) -> Any:
    """Round a number for display, but never its whole part."""
    if not isinstance(value, float):
        return value
    whole_digits = len(str(int(abs(value))))
    return float(f"{value:.{max(SHOWN_DIGITS, whole_digits)}g}")
