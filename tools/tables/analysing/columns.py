"""Tests on one or two columns of numbers: normality, a paired difference and correlations."""

import numpy as np
from scipy import stats

from ...workers import Refusal
from .sample import (
    CONFIDENCE_LEVEL,
    ROUNDING_NOISE,
    Json,
    Sample,
    confidence_interval,
    summarize,
    t_test_fields,
)

MAX_SHAPIRO_ROWS = 5_000  # the approximation of its p-value was fitted up to this size
MIN_SPEARMAN_ROWS = 10  # with fewer, the approximation of its p-value is poor


def shapiro(sample: Sample) -> Json:
    sample.require_rows(3)
    sample.require_variation(0)
    (values,) = sample.columns
    # W does not depend on the scale, and SciPy takes values with a tiny range for constant.
    result = stats.shapiro(stats.zscore(values))
    if sample.size > MAX_SHAPIRO_ROWS:
        sample.notes.append(
            f"Caution: with over {MAX_SHAPIRO_ROWS:,} rows the p-value is not accurate, and even a trivial "
            "departure from normality makes it small. Judge by W, the skewness and a histogram."
        )
    return {
        "test": "Shapiro-Wilk test of normality",
        "statistic_name": "W",
        "statistic": result.statistic,
        "p_value": result.pvalue,
        "skewness": stats.skew(values),
        "excess_kurtosis": stats.kurtosis(values),
        "direction": "A small p-value is evidence that the values are not normally distributed.",
        "groups": [summarize(sample.names[0], values)],
    }


def paired_t_test(sample: Sample) -> Json:
    sample.require_rows(2)
    first, second = sample.columns
    first_name, second_name = sample.names
    differences = first - second
    if np.ptp(differences) <= ROUNDING_NOISE * np.abs(sample.columns).max():
        raise Refusal(f"{first_name} minus {second_name} is the same in every row, so it cannot be tested.")
    result = stats.ttest_rel(first, second)
    difference = differences.mean()
    return {
        "test": "Paired t-test, two-sided",
        **t_test_fields(result, difference, differences.std(ddof=1), first_name, second_name),
        "groups": [summarize(first_name, first), summarize(second_name, second)],
    }


def pearson(sample: Sample) -> Json:
    require_two_variables(sample)
    result = stats.pearsonr(*sample.columns)
    return {
        "test": "Pearson correlation, two-sided",
        "statistic_name": "r",
        "statistic": result.statistic,
        "p_value": result.pvalue,
        "df": sample.size - 2,
        "confidence_interval": confidence_interval("r", result.confidence_interval(CONFIDENCE_LEVEL)),
        "r_squared": result.statistic**2,
        "direction": describe_correlation(sample, result.statistic),
    }


def spearman(sample: Sample) -> Json:
    require_two_variables(sample)
    result = stats.spearmanr(*sample.columns)
    if sample.size < MIN_SPEARMAN_ROWS:
        sample.notes.append("Caution: with so few rows, the p-value is only a rough approximation.")
    return {
        "test": "Spearman rank correlation, two-sided",
        "statistic_name": "rho",
        "statistic": result.statistic,
        "p_value": result.pvalue,
        "df": sample.size - 2,
        "direction": describe_correlation(sample, result.statistic),
    }


def require_two_variables(sample: Sample) -> None:
    sample.require_rows(3)
    sample.require_variation(0)
    sample.require_variation(1)


def describe_correlation(sample: Sample, correlation: float) -> str:
    first, second = sample.names
    if correlation == 0:
        return f"{first} and {second} are uncorrelated in these rows."
    return f"In these rows, {second} tends to {'rise' if correlation > 0 else 'fall'} as {first} rises."
