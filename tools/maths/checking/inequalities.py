"""Checks the solution of an inequality in one variable."""

import mpmath as mp

from ..reading.building import Expr
from .numbers import Number, all_agree, function_of, value_of
from .roots import make_grid


def is_solution_set(region: Expr, condition: Expr, x: Expr, lower: Number, upper: Number) -> bool | None:
    """Check that the condition holds inside the region and nowhere else between lower and upper.

    It is tested all along the range, and just inside and outside each end of the region.
    """
    with mp.workdps(50):
        ends = [value_of(end) for end in region.boundary]
        points = make_grid(lower, upper)
        for end in ends:
            step = (abs(end) or 1) * mp.mpf("1e-12")
            points += [end + step, end - step]
        points = [point for point in points if lower < point < upper and point not in ends]

        holds = function_of(condition, x)  # It gives nan where the condition is undefined.
        is_in_region = function_of(region.as_relational(x), x)
        return all_agree((holds(point) is True) == bool(is_in_region(point)) for point in points)
