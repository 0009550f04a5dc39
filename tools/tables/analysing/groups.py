"""Compares a value between groups: Welch's t-test, Mann-Whitney, one-way ANOVA and Kruskal-Wallis."""

import numpy as np
from scipy import stats

from ...workers import Refusal
from ..wording import list_some
from .sample import (
    MAX_CATEGORIES,
    Array,
    Json,
    Sample,
    compare_in_words,
    is_constant,
    number_categories,
    summarize,
    t_test_fields,
)

Groups = dict[str, Array]
SMALL_GROUP_ROWS = 5
MAX_SD_RATIO = 2  # the usual rule of thumb for ANOVA's assumption of equal variances
MAX_ROWS_FOR_EXACT_P = 1_000  # with more, an exact p-value is slow to compute


def t_test(sample: Sample) -> Json:
    groups = split_in_two(sample, "anova")
    require_variation_within(groups, sample)
    (first_name, first), (second_name, second) = groups.items()
    result = stats.ttest_ind(first, second, equal_var=False)
    difference = first.mean() - second.mean()
    pooled_sd = np.sqrt(squares_within(groups) / (sample.size - 2))
    return {
        "test": "Welch's t-test, two-sided",
        **t_test_fields(result, difference, pooled_sd, first_name, second_name),
        "groups": summarize_groups(groups),
    }


def mann_whitney(sample: Sample) -> Json:
    groups = split_in_two(sample, "kruskal")
    (first_name, first), (second_name, second) = groups.items()
    method = "auto" if sample.size <= MAX_ROWS_FOR_EXACT_P else "asymptotic"
    result = stats.mannwhitneyu(first, second, method=method)
    rank_biserial = 2 * result.statistic / (len(first) * len(second)) - 1
    return {
        "test": "Mann-Whitney U test, two-sided",
        "statistic_name": "U",
        "statistic": result.statistic,
        "p_value": result.pvalue,
        "effect_size": {"name": "rank-biserial r", "value": rank_biserial},
        "direction": (
            f"Values of {first_name} tend to be {compare_in_words(rank_biserial)} those of {second_name}. "
            f"U is that of {first_name}."
        ),
        "groups": summarize_groups(groups),
    }


def anova(sample: Sample) -> Json:
    groups = split_into_groups(sample)
    require_variation_within(groups, sample)
    result = stats.f_oneway(*groups.values())
    sds = [values.std(ddof=1) for values in groups.values() if len(values) > 1]
    if max(sds) > MAX_SD_RATIO * min(sds):
        sample.notes.append(
            "Caution: ANOVA assumes that the groups vary alike, but one's standard deviation is over twice "
            "another's. The p-value may be wrong."
        )
    total_squares = sample.columns[1].var() * sample.size
    return {
        "test": "One-way ANOVA",
        "statistic_name": "F",
        "statistic": result.statistic,
        "p_value": result.pvalue,
        "df": len(groups) - 1,
        "df_residual": sample.size - len(groups),
        "effect_size": {"name": "eta squared", "value": max(0, 1 - squares_within(groups) / total_squares)},
        "groups": summarize_groups(groups),
    }


def kruskal(sample: Sample) -> Json:
    groups = split_into_groups(sample)
    result = stats.kruskal(*groups.values())
    return {
        "test": "Kruskal-Wallis test",
        "statistic_name": "H",
        "statistic": result.statistic,
        "p_value": result.pvalue,
        "df": len(groups) - 1,
        "effect_size": {"name": "epsilon squared", "value": result.statistic / (sample.size - 1)},
        "groups": summarize_groups(groups),
    }


def split_into_groups(sample: Sample) -> Groups:
    """The values of each group. The groups are in the order in which the query first gives them."""
    sample.require_rows(3)
    labels, values = sample.columns
    names, indexes = number_categories(labels)
    if not 2 <= len(names) <= MAX_CATEGORIES:
        raise Refusal(
            f"This compares at least 2 groups and at most {MAX_CATEGORIES}, but {list_groups(sample, names)} "
            "Select the group's column first, and then the value."
        )
    if len(names) == sample.size:
        raise Refusal("Too few rows: each group has only one. Select the rows themselves, without GROUP BY.")
    sample.require_variation(1)

    groups = {name: values[indexes == index] for index, name in enumerate(names)}
    small = [name for name, group in groups.items() if len(group) < SMALL_GROUP_ROWS]
    if small:
        sample.notes.append(
            f"Caution: the p-value is rough, since these groups have very few rows: {list_some(small)}."
        )
    return groups


def split_in_two(sample: Sample, method_for_more: str) -> Groups:
    groups = split_into_groups(sample)
    if len(groups) != 2:
        raise Refusal(
            f"This compares exactly 2 groups, but {list_groups(sample, list(groups))} "
            f"Choose two with WHERE, or use {method_for_more}. The group's column comes before the value."
        )
    for name, values in groups.items():
        if len(values) < 2:
            raise Refusal(f"Too few rows: each group needs at least 2, and {name} has 1.")
    return groups


def list_groups(sample: Sample, names: list[str]) -> str:
    return f"{sample.names[0]} has {len(names):,}: {list_some(names)}."


def require_variation_within(groups: Groups, sample: Sample) -> None:
    if all(is_constant(values) for values in groups.values()):
        raise Refusal(f"{sample.names[1]} has the same value throughout each group, so it cannot be tested.")


def squares_within(groups: Groups) -> float:
    """The sum of the squared distances of all values from their own group's mean."""
    return float(sum(values.var() * len(values) for values in groups.values()))


def summarize_groups(groups: Groups) -> list[Json]:
    return [summarize(name, values) for name, values in groups.items()]
