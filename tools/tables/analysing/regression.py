"""Linear regression by ordinary least squares, with an intercept and one or more predictors."""

import numpy as np
from scipy import linalg, stats

from ...workers import Refusal
from ..wording import list_some
from .sample import CONFIDENCE_LEVEL, Array, Json, Sample

MAX_VARIANCE_INFLATION = 10  # the usual rule of thumb for predictors that overlap too much
MIN_UNEXPLAINED_SHARE = 1e-20  # of a column's variance. Less than this is rounding noise.
MIN_OWN_SHARE = 1e-7  # of a predictor's spread, which the predictors before it must leave unexplained


def linear_regression(sample: Sample) -> Json:
    *predictor_names, outcome_name = sample.names
    sample.require_rows(len(predictor_names) + 2)
    for index in range(len(sample.columns)):
        sample.require_variation(index)
    predictors = np.column_stack(sample.columns[:-1])
    outcome = sample.columns[-1]

    # Centring and scaling keep the fit accurate for predictors such as years, or of very different sizes.
    means = predictors.mean(axis=0)
    centred = predictors - means
    lengths = linalg.norm(centred, axis=0)
    q, r = linalg.qr(centred / lengths, mode="economic")
    check_collinearity(r, sample)
    inverse = linalg.inv(r) / lengths[:, np.newaxis]

    deviations = outcome - outcome.mean()
    slopes = inverse @ (q.T @ deviations)
    intercept = outcome.mean() - means @ slopes
    residual_squares = np.sum((deviations - centred @ slopes) ** 2)
    unexplained_share = min(1, residual_squares / np.sum(deviations**2))
    df, df_residual = len(slopes), sample.size - len(slopes) - 1
    coefficients = [
        {"name": name, "coefficient": value}
        for name, value in zip(["intercept", *predictor_names], [intercept, *slopes], strict=True)
    ]
    report = {
        "test": f"Linear regression of {outcome_name} on {list_some(predictor_names)}",
        "statistic_name": "F",
        "statistic": None,
        "p_value": 0.0,
        "df": df,
        "df_residual": df_residual,
        "r_squared": 1 - unexplained_share,
        "adjusted_r_squared": 1 - unexplained_share * (sample.size - 1) / df_residual,
        "direction": (
            f"A coefficient is the change in {outcome_name} for one more unit of its predictor, "
            "with any others held fixed."
        ),
        "coefficients": coefficients,
    }
    if unexplained_share < MIN_UNEXPLAINED_SHARE:
        sample.notes.append(
            f"Caution: the fit is perfect, so F is infinite and there are no standard errors. {outcome_name} "
            "may be computed from the predictors."
        )
        return report

    residual_sd = np.sqrt(residual_squares / df_residual)
    intercept_error = residual_sd * np.sqrt(1 / sample.size + np.sum((means @ inverse) ** 2))
    slope_errors = residual_sd * linalg.norm(inverse, axis=1)
    for row, error in zip(coefficients, [intercept_error, *slope_errors], strict=True):
        row.update(judge_coefficient(row["coefficient"], error, df_residual))
    f = (1 / unexplained_share - 1) * df_residual / df
    return report | {
        "statistic": f,
        "p_value": stats.f.sf(f, df, df_residual),
        "residual_sd": residual_sd,
        "confidence_level": CONFIDENCE_LEVEL,
    }


def check_collinearity(r: Array, sample: Sample) -> None:
    """`r` is from the QR decomposition of the predictors, each centred and scaled to length 1."""
    names = sample.names[:-1]
    for index, own_share in enumerate(np.abs(np.diag(r))):
        if own_share < MIN_OWN_SHARE:
            raise Refusal(
                f"The predictors are collinear: {names[index]} follows exactly from "
                f"{list_some(names[:index])}, so their effects cannot be told apart. Leave it out."
            )
    inflations = np.sum(linalg.inv(r) ** 2, axis=1)
    overlapping = [
        name for name, each in zip(names, inflations, strict=True) if each > MAX_VARIANCE_INFLATION
    ]
    if overlapping:
        sample.notes.append(
            f"Caution: these predictors are nearly collinear, so their separate coefficients are unstable: "
            f"{list_some(overlapping)}."
        )


def judge_coefficient(coefficient: float, standard_error: float, df: int) -> Json:
    t = coefficient / standard_error
    low, high = stats.t.interval(CONFIDENCE_LEVEL, df, coefficient, standard_error)
    return {
        "standard_error": standard_error,
        "t": t,
        "p_value": 2 * stats.t.sf(abs(t), df),
        "ci_low": low,
        "ci_high": high,
    }
