"""Where a function is heading, judged from its values ever closer to a point."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

import mpmath as mp

from ..clock import attempt
from .numbers import Number, is_close

# Powers of ten for the distance. The later sets serve functions that overflow or stall so close in.
APPROACHES = ((8, 16, 32, 64), (2, 4, 8, 16), (1, 1.5, 2, 2.5))


def near(point: Number, side: int, exponent: float) -> Number:
    """The factor keeps the distance from being a round number, at which sin(pi*x) would be zero."""
    distance = mp.mpf(10) ** -exponent * mp.euler
    return point + side * distance if mp.isfinite(point) else mp.sign(point) / distance


def heading(f: Callable[[Number], Number], point: Callable[[], Number], side: int) -> Number | None:
    """A number, an infinity, or None if the values show no clear trend."""
    for exponents in APPROACHES:
        with mp.workdps(int(exponents[-1] * 6) + 40):  # enough for (1 - cos(x^2))/x^4 to keep its digits
            places = [near(point(), side, exponent) for exponent in exponents]
            values: list[Number] | None = attempt(0.4, partial(list, map(f, places)))
            if values and all(map(mp.isfinite, values)):
                return trend(values)
    return None


def trend(values: list[Number]) -> Number | None:
    # An error that is squared at each step is far smaller, in the end, than the last step.
    is_closing = abs(values[-1] - values[-2]) < abs(values[-2] - values[-3]) * 1e-3
    if is_close(values[-1], values[-2], 1e-8 if is_closing else 1e-14):
        return values[-1]
    sizes = [abs(value) for value in values]
    if sizes[-1] < sizes[-2] * 1e-6 and sizes[-2] < sizes[-3] * 1e-3:
        return mp.mpf(0)
    steps = [mp.re(b - a) for a, b in pairwise(values)]
    # Steps that do not shrink, as the distance is squared each time: even log(log(x)) takes those.
    is_steady = all(a and b / a > 0.97 for a, b in pairwise(steps))
    if is_steady and sizes == sorted(sizes) and abs(mp.im(values[-1])) < sizes[-1] * 1e-9:
        return mp.inf * mp.sign(steps[-1]) if sizes[-1] > 3 else None
    return None


def matches(value: Number, estimate: Number | None, tolerance: float = 1e-12) -> bool | None:
    if estimate is None or mp.isnan(value):
        return None
    if mp.isinf(value) or mp.isinf(estimate):
        return bool(value == estimate)
    return is_close(value, estimate, tolerance) or bool(abs(value) < 1e-25 and not estimate)
