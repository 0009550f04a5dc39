"""Checks of solutions to differential equations, and numeric solutions where there is no formula."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import mpmath as mp
import sympy as sp

from ..reading.building import Expr
from .numbers import (
    POINTS,
    Number,
    Values,
    agree,
    all_agree,
    compiled,
    function_of,
    is_real,
    samples,
    value_of,
)

STEPS = 600


def parts_of(term: Expr) -> tuple[str, int, Expr]:
    """The function, order and place of a term such as y(0), y''(x) or y'(1)."""
    inner = term.expr if isinstance(term, sp.Subs) else term
    function, order = (inner.expr, inner.derivative_count) if inner.is_Derivative else (inner, 0)
    return function.name, int(order), term.point[0] if isinstance(term, sp.Subs) else function.args[0]


def solves(
    results: Sequence[Expr],
    functions: Sequence[Expr],
    equations: Sequence[Expr],
    conditions: Mapping[Expr, Expr],
) -> bool | None:
    x = functions[0].args[0]
    formulas = {y.name: result for y, result in zip(functions, results, strict=True)}
    terms = {term: sp.Dummy() for term in (*sp.Tuple(*equations).atoms(sp.Derivative), *functions)}
    impulses = {delta: sp.Dummy() for delta in sp.Tuple(*equations).atoms(sp.DiracDelta)}
    residuals = [equation.xreplace(terms | dict.fromkeys(impulses, sp.S.Zero)) for equation in equations]
    switches = [part.args[0] for part in sp.Tuple(*equations).atoms(sp.Heaviside, sp.DiracDelta)]
    jumps = {place for switch in switches for place in sp.solve(switch, x)}
    top = sp.ode_order(equations[0], functions[0])
    places = [parts_of(term)[2] for term in conditions]
    parameters = sp.Tuple(*results, *equations, *conditions.values(), *places).free_symbols - {x}

    def measured(term: Expr, values: Values) -> Number:
        name, order, place = parts_of(term)
        return mp.diff(function_of(formulas[name], x, values), value_of(place, values), order)

    def residual(expr: Expr, values: Values) -> tuple[Number, Number]:
        return value_of(expr, {**values, **{name: measured(term, values) for term, name in terms.items()}}), 0

    def jump(place: Expr) -> Expr:
        """What an impulse at a place adds to the last derivative but one."""
        (y,), plain = functions, equations[0].xreplace(terms | impulses)
        here = {name: abs(d.args[0].diff(x)) for d, name in impulses.items() if not d.args[0].subs(x, place)}
        kick = sp.Add(*(plain.diff(name) / rate for name, rate in here.items()))
        return (-kick / plain.diff(terms[y.diff(x, top)])).subs(x, place)

    def condition(term: Expr, values: Values) -> tuple[Number, Number]:
        _, order, place = parts_of(term)
        added = jump(place) if impulses and order == top - 1 else 0
        return measured(term, values), value_of(conditions[term] + added, values)

    def joins(place: Expr, values: Values) -> bool | None:
        with mp.workdps(50):
            at, curve = value_of(place, values), function_of(results[0], x, values)
            gaps = [
                mp.diff(curve, at + mp.mpf("1e-25"), n) - mp.diff(curve, at - mp.mpf("1e-25"), n)
                for n in range(top)
            ]
            size = mp.norm([*gaps[:-1], gaps[-1] - value_of(jump(place), values)])
            return bool(size < 1e-15) if mp.isfinite(size) else None

    def holds(values: Values) -> bool | None:
        # Conditions fix a solution near their own place: further off, a formula may be on another branch.
        points = (
            [value_of(places[0], values) + step for step in (0.013, 0.11, 0.23)] if places else POINTS[:8:2]
        )
        points = [*points, *(value_of(place, values) + 0.017 for place in jumps)]
        real = [p for p in points if all(is_real(function_of(r, x, values)(p)) for r in results)] or points
        outcomes = [agree(partial(residual, expr, {**values, x: p})) for expr in residuals for p in real]
        outcomes += [agree(partial(condition, term, values)) for term in conditions]
        later = [p for p in jumps if p not in places]
        outcomes += [joins(place, values) if len(functions) == 1 else None for place in later]
        return all_agree(outcomes, fewest=len(outcomes))

    return all_agree(map(holds, samples(parameters, 2)))


def integrate_numerically(
    equations: Sequence[Expr], functions: Sequence[Expr], conditions: Mapping[Expr, Expr], point: Expr
) -> tuple[list[Number], bool] | None:
    """The functions' values at a point, and whether a second method agrees."""
    x = functions[0].args[0]
    orders = {y: max(sp.ode_order(equation, y) for equation in equations) for y in functions}
    state = [y.diff(x, n) for y in functions for n in range(orders[y])]
    highest = sp.solve(equations, [y.diff(x, orders[y]) for y in functions], dict=True)[0]
    names = {term: sp.Dummy() for term in state}
    slopes = [compiled(highest.get(term.diff(x), term.diff(x)).xreplace(names)) for term in state]
    given = {parts_of(term)[:2]: value for term, value in conditions.items()}
    (start,) = {parts_of(term)[2] for term in conditions}

    with mp.workdps(20):
        origin, span = value_of(start), value_of(point - start)

        def rates(t: Number, values: Sequence[Number]) -> list[Number]:
            at = {x: origin + t * span, **dict(zip(names.values(), values, strict=True))}
            return [span * slope(at) for slope in slopes]

        first = [value_of(given[parts_of(term)[:2]]) for term in state]
        if sp.Tuple(*equations).has(sp.DiracDelta):
            return None  # steps would pass over it
        stepped, ending = runge_kutta(rates, first), mp.odefun(rates, 0, first)(1)
        agrees = mp.norm(mp.matrix(stepped) - mp.matrix(ending)) <= 1e-6 * mp.norm(ending)
        return [ending[state.index(y)] for y in functions], bool(agrees)


def runge_kutta(
    rates: Callable[[Number, Sequence[Number]], list[Number]], values: list[Number]
) -> list[Number]:
    h = mp.mpf(1) / STEPS

    def moved(step: Number, slopes: list[Number]) -> list[Number]:
        return [value + step * slope for value, slope in zip(values, slopes, strict=True)]

    for t in (h * step for step in range(STEPS)):
        a = rates(t, values)
        b = rates(t + h / 2, moved(h / 2, a))
        c = rates(t + h / 2, moved(h / 2, b))
        d = rates(t + h, moved(h, c))
        values = moved(h / 6, [p + 2 * q + 2 * r + s for p, q, r, s in zip(a, b, c, d, strict=True)])
    return values
