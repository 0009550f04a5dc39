"""Finds the conditions on a result's parameters, such as a > 0, under which the result is true.

SymPy often finds a result only by taking the parameters to be positive, and the first check tries them only
there. Here the same check is repeated at other values. A parameter must be positive unless the result is
confirmed with it negative, so a check that cannot decide makes the claim narrower, and never wrong.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace

import sympy as sp

from ..answers import Answer, CheckVerdict
from ..clock import attempt
from ..reading.building import Expr

Point = dict[Expr, Expr]  # an exact number for each parameter

SEARCH_SECONDS = 3
POINT_SECONDS = 1
SPECIAL_VALUES = (sp.S.Zero, sp.S.One, sp.S.NegativeOne)


def add_conditions(
    answer: Answer,
    parameters: Iterable[Expr],
    check: Callable[..., bool | None],
    *problem: Expr,
    integers: Iterable[Expr] = (),
) -> Answer:
    """Return the answer with the conditions that it needs.

    `check` takes the result and then each part of the problem, all with numbers in place of the parameters.
    `integers` are those of the parameters that take only whole numbers.
    """
    ordered = sorted(parameters, key=str)
    if not ordered:
        return answer
    value = sp.Tuple(*answer.value) if isinstance(answer.value, list) else answer.value
    parts = sp.Tuple(value, *problem)

    def holds_at(point: Point) -> bool | None:
        if is_ruled_out(answer.conditions, point):
            return True
        return attempt(POINT_SECONDS, lambda: check(*parts.xreplace(point)))

    def search() -> Answer:
        points = make_positive_points(ordered, sp.Tuple(*problem))
        for point in points:
            point.update({symbol: sp.ceiling(point[symbol]) for symbol in integers})
        outcomes = [(point, holds_at(point)) for point in points]
        confirmed = [point for point, outcome in outcomes if outcome]
        found = answer.with_conditions(*find_conditions(ordered, confirmed, holds_at))
        for point, outcome in outcomes:
            if outcome is False:
                values = ", ".join(f"{symbol} = {float(number):g}" for symbol, number in point.items())
                return replace(found, verdict=CheckVerdict("unverified", f"the check fails at {values}"))
        return found

    return attempt(SEARCH_SECONDS, search) or answer.with_conditions(*(symbol > 0 for symbol in ordered))


def is_ruled_out(conditions: Iterable[Expr], point: Point) -> bool:
    """Whether one of the conditions is false at the point."""
    try:
        return any(condition.subs(point, simultaneous=True) == sp.false for condition in conditions)
    except TypeError:  # A complex number cannot meet an inequality.
        return True


def make_positive_points(parameters: list[Expr], problem: Expr) -> list[Point]:
    """Return points with values below 1, above 1 in the opposite order, and above the problem's numbers."""
    largest = max([sp.S.One, *(abs(number) for number in problem.atoms(sp.Rational))])
    small, medium, large = {}, {}, {}
    for index, symbol in enumerate(parameters):
        growth = sp.Rational(index, index + 7)  # from 0 towards 1
        small[symbol] = sp.Rational(37, 100) + growth / 2
        medium[symbol] = sp.Rational(263, 100) - growth
        large[symbol] = largest * (sp.Rational(331, 100) + growth)
    return [small, medium, large]


def find_conditions(
    parameters: list[Expr], confirmed: list[Point], holds_at: Callable[[Point], bool | None]
) -> list[Expr]:
    """Try each parameter negative and at special values, starting from the points that were confirmed."""
    conditions = []
    of_either_sign: list[Expr] = []
    for symbol in parameters:
        points = [negate(point, [symbol]) for point in confirmed]
        if of_either_sign:
            points += [negate(point, [symbol, *of_either_sign]) for point in confirmed]
        if not points or not all(map(holds_at, points)):
            conditions.append(symbol > 0)
            continue
        of_either_sign.append(symbol)
        for special in SPECIAL_VALUES:
            if holds_at(confirmed[0] | {symbol: special}) is False:
                conditions.append(sp.Ne(symbol, special))
    return conditions


def negate(point: Point, symbols: list[Expr]) -> Point:
    return point | {symbol: -point[symbol] for symbol in symbols}


def exclude_zero_denominators(answer: Answer, x: Expr) -> Answer:
    """Add conditions such as n != -1, for which x^(n + 1)/(n + 1) is not the integral of x^n."""
    denominators = [power.base for power in answer.value.atoms(sp.Pow) if power.exp.is_negative]
    positive = {condition.lhs for condition in answer.conditions if isinstance(condition, sp.Gt)}
    as_positive = {symbol: sp.Dummy(positive=True) for symbol in positive}
    for denominator in sorted(denominators, key=str):
        may_be_zero = denominator.xreplace(as_positive).is_zero is not False
        if may_be_zero and denominator.free_symbols and not denominator.has(x):
            constant, rest = denominator.as_coeff_Add()
            answer = answer.with_conditions(sp.Ne(rest, -constant))
    return answer
