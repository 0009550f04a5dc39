"""maximize and minimize: linear programmes by the simplex method, and the rest by Lagrange's multipliers."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations

import mpmath as mp
import sympy as sp
from sympy.solvers.simplex import InfeasibleLPError, UnboundedLPError, lpmax

from ..answers import Answer, checked, not_found, tidy
from ..checking.integrals import switches
from ..checking.numbers import Number, Values, compiled, is_real, or_nan, samples, value_of
from ..checking.roots import slope
from ..clock import attempt
from ..limits import Refusal
from ..reading.building import Expr
from ..solving.single_equations import find_search_range, solve_one
from ..solving.systems import solve_system
from .table import Row

Point = dict[Expr, Expr]
ADD_BOUNDS = "Add constraints, such as x >= 0, x <= 5."


def optimum(name: str, sign: int, objective: Expr, given: list[Expr] | None) -> Answer:
    conditions = [c for each in given or [] if not each.is_Symbol for c in sp.And.make_args(each)]
    names = sorted(sp.Tuple(objective, *conditions).free_symbols, key=str)
    listed = {each for each in given or [] if each.is_Symbol}
    if not all(c.is_Relational and c.rel_op != "!=" for c in conditions) or listed not in (set(), set(names)):
        raise Refusal("Write constraints like x + y <= 4, x >= 0, and give other letters values.")
    # From here on, f is to be made large, and each gap is 0 or, for an inequality, at least 0.
    f, gaps = sign * objective, {c: c.lhs - c.rhs if c.is_Equality else c.gts - c.lts for c in conditions}
    if all(e.is_polynomial() and sp.total_degree(e) < 2 for e in (f, *gaps.values())) and gaps:
        points = [vertex(name, f, gaps, names)]
        answer = checked(points[0], partial(has_multipliers, f, gaps), "a solution of the dual programme")
    else:
        points = highest(f, [point for point in candidates(f, gaps, names) if is_feasible(gaps, point)])
        if not points:
            raise not_found(f"No {name} was found; there may be none. {ADD_BOUNDS}")
        answer = checked(points[0], partial(is_unbeaten, f, gaps), "a numeric search for a better point")
    value, places = tidy(objective.subs(points[0])), [tuple(p[x] for x in names) for p in points]
    if answer.verdict.check == "refuted":
        where = ", ".join(f"{x} = {points[0][x]}" for x in names)
        raise Refusal(
            f"No {name} was found. The best candidate, {value} at {where}, is beaten elsewhere. {ADD_BOUNDS}"
        )
    others = f"It is also reached at {', '.join(str(p if p[1:] else p[0]) for p in places[1:])}."
    return Answer([value, *places[0]], answer.verdict, names=(name, *map(str, names))).noting(
        "The variables are real, not only whole.", others if places[1:] else "Other points may tie with it."
    )


def vertex(name: str, f: Expr, gaps: Point, names: list[Expr]) -> Point:
    try:
        found = lpmax(f, [sp.Eq(gap, 0) if c.is_Equality else gap >= 0 for c, gap in gaps.items()])[1]
    except UnboundedLPError:
        raise Refusal(f"The simplex method finds no {name}: it is unbounded. {ADD_BOUNDS}") from None
    except InfeasibleLPError:
        raise Refusal("The simplex method finds no point that meets every constraint. Check them.") from None
    return {x: found.get(x, sp.S.Zero) for x in names}


def has_multipliers(f: Expr, gaps: Point, point: Point) -> bool:
    """No point is better if f plus multiples of the tight gaps, none of them negative, is constant."""
    tight = {sp.Dummy(): c for c, gap in gaps.items() if gap.subs(point) == 0}
    for chosen in (each for size in range(len(point) + 1) for each in combinations(tight, size)):
        slopes = [(f + sum(m * gaps[tight[m]] for m in chosen)).diff(x) for x in point]
        for values in sp.linsolve(slopes, chosen) if chosen else [()] * (not any(slopes)):
            if all(tight[m].is_Equality or v.is_nonnegative for m, v in zip(chosen, values, strict=True)):
                return all(c.subs(point) for c in gaps)
    return False


def candidates(f: Expr, gaps: Point, names: list[Expr]) -> Iterator[Point]:
    """The stationary points on each face of the region, and along each kink."""
    fixed = [gap for c, gap in gaps.items() if c.is_Equality]
    walls = [gap for c, gap in gaps.items() if not c.is_Equality] + [k for x in names for k in switches(f, x)]
    sizes = range(max(len(names) - len(fixed), 0) + 1)
    for face in ([*fixed, *more] for size in sizes for more in combinations(dict.fromkeys(walls), size)):
        multipliers = [sp.Dummy() for _ in face] if len(face) < len(names) else []
        total = f + sum(m * gap for m, gap in zip(multipliers, face, strict=False))
        system = face + ([slope(total, x) for x in names] if len(face) < len(names) else [])
        if len(system) == len(names) == 1:
            solver = partial(solve_one, system[0], names[0], *find_search_range(list(gaps), names[0]))
        else:
            solver = partial(solve_system, system, [*multipliers, *names])
        for solution in (attempt(3, solver) or [[]])[0]:
            values = solution[len(multipliers) :].subs(dict.fromkeys(solution.free_symbols, 0))
            yield dict(zip(names, values, strict=True))


def is_feasible(gaps: Point, point: Point) -> bool:
    with mp.workdps(50):
        at = {x: value_of(value) for x, value in point.items()}
        sizes = {c: mp.chop(value_of(gap, at), 1e-20) for c, gap in gaps.items()}
        return all(map(is_real, [*at.values(), *sizes.values()])) and all(
            size == 0 if c.is_Equality else size > 0 or (size == 0 and "=" in c.rel_op)
            for c, size in sizes.items()
        )


def highest(f: Expr, points: list[Point]) -> list[Point]:
    with mp.workdps(50):
        heights = {sp.Dict(p): value_of(f.subs(p)) for p in points}
        real = {point: mp.re(height) for point, height in heights.items() if is_real(height)}
        tops = [dict(p) for p, height in real.items() if mp.almosteq(height, max(real.values()), 1e-25)]
        return sorted(tops, key=lambda p: [-mp.re(value_of(p[x])) for x in sorted(p, key=str)])


def is_unbeaten(f: Expr, gaps: Point, point: Point) -> bool | None:
    """Points near and far are each pulled into the region, by Newton's steps, and compared."""
    walls = [(c.is_Equality, compiled(g), [compiled(slope(g, x)) for x in point]) for c, g in gaps.items()]
    height, centre = compiled(f), {x: mp.re(value_of(value)) for x, value in point.items()}

    def pulled(at: Values) -> Number:
        for _ in range(12):
            before = at
            for is_equality, gap, slopes in walls:
                if (size := gap(at)) < -1e-13 or (is_equality and size > 1e-13):
                    normal = [each(at) for each in slopes]
                    step = size / mp.fsum(normal, squared=True)
                    at = {x: at[x] - step * part for x, part in zip(at, normal, strict=True)}
            if at is before:
                return height(at)
        return mp.nan

    with mp.workdps(25):
        top, steps = mp.re(value_of(f.subs(point))), enumerate(samples(point, 240, signed=True))
        starts = ({x: centre[x] + step[x] * 10.0 ** (index % 8 - 3) for x in point} for index, step in steps)
        found = [mp.re(value) for start in starts if is_real(value := or_nan(partial(pulled, start)))]
        if any(value > top + 1e-9 * abs(top) + 1e-11 for value in found):
            return False
    return len(found) >= 20 or None


ROWS = {
    "maximize": Row("formula conditions", partial(optimum, "maximum", 1)),
    "minimize": Row("formula conditions", partial(optimum, "minimum", -1)),
}
