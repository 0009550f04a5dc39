"""The chi-square test of whether two categories are independent, from single rows or from their counts."""

import numpy as np
from scipy import stats

from ...workers import Refusal
from .sample import MAX_CATEGORIES, Array, Json, Sample, number_categories

MIN_EXPECTED_COUNT = 5
MAX_CELLS_LISTED = 200
ALREADY_COUNTED = (
    "If the rows are already counted, select both categories and then the count; UNPIVOT counts that stand "
    "side by side. To test the counts of one category against expected ones, use math_solver's chisquare."
)


def chi_square(sample: Sample) -> Json:
    row_names, column_names, observed = cross_tabulate(sample)
    result = stats.chi2_contingency(observed)
    report = {
        "test": "Chi-square test of independence",
        "statistic_name": "chi-square",
        "statistic": result.statistic,
        "p_value": result.pvalue,
        "df": result.dof,
        "n": int(observed.sum()),
        "effect_size": {"name": "Cramér's V", "value": stats.contingency.association(observed)},
    }
    if observed.shape == (2, 2):
        report["test"] += ", with Yates's continuity correction"
        uncorrected = stats.chi2_contingency(observed, correction=False)
        report["other_tests"] = [
            {"name": "Uncorrected", "statistic": uncorrected.statistic, "p_value": uncorrected.pvalue},
            {"name": "Fisher's exact", "statistic": None, "p_value": stats.fisher_exact(observed).pvalue},
        ]

    small_cells = int((result.expected_freq < MIN_EXPECTED_COUNT).sum())
    if small_cells:
        advice = "Use that of Fisher's exact test." if observed.shape == (2, 2) else "Merge rare categories."
        sample.notes.append(
            f"Caution: {small_cells:,} of {observed.size:,} cells have an expected count below "
            f"{MIN_EXPECTED_COUNT}, so the chi-square p-value may be wrong. {advice}"
        )
    if observed.size <= MAX_CELLS_LISTED:
        report["observed"] = {
            "columns": [sample.names[0], *column_names],
            "rows": [[name, *counts] for name, counts in zip(row_names, observed.tolist(), strict=True)],
        }
    return report


def cross_tabulate(sample: Sample) -> tuple[list[str], list[str], Array]:
    """The categories of the first column, those of the second, and the count of each pair."""
    sample.require_rows(2)
    counts = read_counts(sample)
    occurs = counts > 0  # a category that never occurs has no expected count
    row_names, row_indexes = number_categories(sample.columns[0][occurs])
    column_names, column_indexes = number_categories(sample.columns[1][occurs])
    for name, categories, labels in zip(
        sample.names, (row_names, column_names), sample.columns, strict=False
    ):
        if not 2 <= len(categories) <= MAX_CATEGORIES:
            raise Refusal(
                f"Each column needs 2 to {MAX_CATEGORIES} categories, and {name} has {len(categories):,}."
            )
        if len(set(labels)) == sample.size:
            raise Refusal(f"Too few rows: each value of {name} is in only one. {ALREADY_COUNTED}")

    observed = np.zeros((len(row_names), len(column_names)), dtype=np.int64)
    np.add.at(observed, (row_indexes, column_indexes), counts[occurs])
    if observed.max() == 1:
        raise Refusal(f"Too few rows: no pair of categories occurs more than once. {ALREADY_COUNTED}")
    return row_names, column_names, observed


def read_counts(sample: Sample) -> Array:
    """How many cases each row stands for."""
    if len(sample.columns) == 2:
        return np.ones(sample.size, dtype=np.int64)
    name, counts = sample.names[2], sample.columns[2]
    if (counts < 0).any() or (counts != counts.round()).any():
        raise Refusal(
            f"{name} must hold counts, which are whole and not negative. Shares or amounts won't do."
        )
    sample.notes.append(f"{name} was taken as a count of cases. The test does not hold for other amounts.")
    return counts.astype(np.int64)
