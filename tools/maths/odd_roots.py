"""Makes an odd root of a negative value real, as the cube root of -8 is -2. SymPy takes it to be complex.

The real form, sign(x)*|x|^(1/3), is harder to integrate and to read. So calculus uses it only where needed.
"""

from collections.abc import Sequence

import sympy as sp

from .reading.building import Expr

RANGE_STEPS = 40
NEAR = sp.Rational(1, 10**9)
FAR = sp.Integer(10**9)


def is_odd_root(expr: Expr) -> bool:
    is_root = expr.is_Pow and expr.exp.is_Rational and expr.exp.q > 1
    return bool(is_root and expr.exp.q % 2 == 1 and expr.base.free_symbols)


def to_real_root(power: Expr) -> Expr:
    """Rewrite a power such as x^(2/3) so that it is real for either sign of its base."""
    magnitude = abs(power.base) ** power.exp
    return magnitude if power.exp.p % 2 == 0 else sp.sign(power.base) * magnitude


def make_roots_real(expr: Expr) -> Expr:
    return expr.replace(is_odd_root, to_real_root)


def make_roots_real_at(expr: Expr, points: Sequence[dict[Expr, Expr]]) -> Expr:
    """Rewrite only those odd roots whose base is negative at one of the points."""

    def rewrite(power: Expr) -> Expr:
        is_negative = [power.base.subs(point, simultaneous=True).is_extended_negative for point in points]
        if not any(is_negative):
            return power
        if all(is_negative):
            return sp.S.NegativeOne**power.exp.p * (-power.base) ** power.exp
        return to_real_root(power)

    return expr.replace(is_odd_root, rewrite)


def list_points_between(x: Expr, lower: Expr, upper: Expr) -> list[dict[Expr, Expr]]:
    """Return evenly spaced points from one bound to the other. A large number stands for infinity."""
    start, end = replace_infinity(lower), replace_infinity(upper)
    return [{x: start + (end - start) * step / RANGE_STEPS} for step in range(RANGE_STEPS + 1)]


def list_points_beside(x: Expr, point: Expr, side: str = "") -> list[dict[Expr, Expr]]:
    """Return a point on the side "+" or "-", or one on each side."""
    offsets = {"+": [NEAR], "-": [-NEAR], "": [NEAR, -NEAR]}[side]
    return [{x: replace_infinity(point) + offset} for offset in offsets]


def replace_infinity(value: Expr) -> Expr:
    return sp.sign(value) * FAR if value.is_infinite else value
