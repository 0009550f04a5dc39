"""Estimates a one-sided limit from a function's values ever closer to the point.

A `side` is 1 for an approach from the right, and -1 for one from the left.
"""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

import mpmath as mp

from ..clock import attempt
from .numbers import Number, is_close
from .roots import Curve

# The function is evaluated at distances of about 10^-exponent. The later sets of exponents are for functions
# that overflow, or take too long, at the distances of the first.
EXPONENT_SETS = ((8, 16, 32, 64), (2, 4, 8, 16), (1, 1.5, 2, 2.5))


def point_near(point: Number, side: int, exponent: float) -> Number:
    """Return a number about 10^-exponent from the point, or of size 10^exponent if the point is infinite."""
    # Euler's constant keeps the distance from being a round number, at which sin(pi*x) would be zero.
    distance = mp.mpf(10) ** -exponent * mp.euler
    if mp.isfinite(point):
        return point + side * distance
    return mp.sign(point) / distance


def estimate_limit(f: Curve, compute_point: Callable[[], Number], side: int) -> Number | None:
    """Return the limit as a number or an infinity, or None if the values show no clear trend.

    The point comes from a function because a point such as pi must be computed at the working precision.
    """

    def evaluate(exponents: tuple[float, ...]) -> list[Number]:
        return [f(point_near(compute_point(), side, exponent)) for exponent in exponents]

    for exponents in EXPONENT_SETS:
        with mp.workdps(int(exponents[-1] * 6) + 40):  # enough for (1 - cos(x^2))/x^4 to keep its digits
            values = attempt(0.4, partial(evaluate, exponents))
            if values and all(mp.isfinite(value) for value in values):
                return find_trend(values)
    return None


def find_trend(values: list[Number]) -> Number | None:
    """Return the value that a sequence settles on or the infinity that it grows towards, or else None."""
    last_step = abs(values[-1] - values[-2])
    step_before = abs(values[-2] - values[-3])
    # An error that is squared at each step is far smaller, in the end, than the last step.
    tolerance = 1e-8 if last_step < step_before * 1e-3 else 1e-14
    if is_close(values[-1], values[-2], tolerance):
        return values[-1]

    sizes = [abs(value) for value in values]
    if sizes[-1] < sizes[-2] * 1e-6 and sizes[-2] < sizes[-3] * 1e-3:
        return mp.mpf(0)

    # The distance is squared each time, so even log(log(x)) grows by steps that do not shrink.
    steps = [mp.re(later - earlier) for earlier, later in pairwise(values)]
    steps_keep_size = all(earlier != 0 and later / earlier > 0.97 for earlier, later in pairwise(steps))
    is_growing = sizes == sorted(sizes) and sizes[-1] > 3
    is_nearly_real = abs(mp.im(values[-1])) < sizes[-1] * 1e-9
    if steps_keep_size and is_growing and is_nearly_real:
        return mp.inf * mp.sign(steps[-1])
    return None


def matches_limit(value: Number, estimate: Number | None) -> bool | None:
    """Check a value against the result of `estimate_limit`."""
    if estimate is None or mp.isnan(value):
        return None
    if mp.isinf(value) or mp.isinf(estimate):
        return bool(value == estimate)
    return is_close(value, estimate, 1e-12) or bool(estimate == 0 and abs(value) < 1e-25)
