"""maximize and minimize: linear programmes by the simplex method, and the rest by Lagrange's multipliers.

A minimum is found as the maximum of the negated objective. Below `optimize`, `f` is always to be maximised.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import mpmath as mp
import sympy as sp
from sympy.solvers.simplex import InfeasibleLPError, UnboundedLPError, lpmax

from ...workers import Refusal
from ..answers import Answer, check_value, make_not_found_error, try_simplify
from ..checking.integrals import list_singular_parts
from ..checking.numbers import Number, Values, compile_expression, compute_or_nan, is_real, samples, value_of
from ..checking.roots import real_derivative
from ..clock import attempt
from ..reading.building import Expr
from ..solving.single_equations import find_search_range, solve_one
from ..solving.systems import solve_system
from .definition import NamedFunction

SOLVING_SECONDS = 3
TRIAL_POINTS = 240
TRIAL_DISTANCES = [10.0**exponent for exponent in range(-3, 5)]
MIN_FEASIBLE_TRIALS = 20
MAX_NEWTON_STEPS = 12
FEASIBILITY_TOLERANCE = 1e-13
ADD_BOUNDS = "Add constraints, such as x >= 0, x <= 5."

Point = dict[Expr, Expr]  # a value for each variable


@dataclass(frozen=True)
class Constraint:
    relation: Expr  # such as x + y <= 4

    @property
    def is_equality(self) -> bool:
        return bool(self.relation.is_Equality)

    @property
    def slack(self) -> Expr:
        """The formula that must be 0 for an equality, and at least 0 otherwise, such as 4 - x - y."""
        if self.is_equality:
            return self.relation.lhs - self.relation.rhs
        return self.relation.gts - self.relation.lts

    def allows(self, slack: Number) -> bool:
        if slack == 0:
            return self.relation.rel_op not in ("<", ">")
        return not self.is_equality and bool(slack > 0)


def optimize(goal: str, objective: Expr, conditions: list[Expr] | None) -> Answer:
    """Return the optimum and the point that reaches it. `goal` is "maximum" or "minimum"."""
    constraints, variables = read_constraints(objective, conditions or [])
    f = objective if goal == "maximum" else -objective
    if constraints and is_linear(f) and all(is_linear(each.slack) for each in constraints):
        points = [solve_linear_programme(goal, f, constraints, variables)]
        check, method = has_dual_solution, "a solution of the dual programme"
    else:
        candidates = find_candidates(f, constraints, variables)
        points = select_highest(f, [point for point in candidates if is_feasible(constraints, point)])
        check, method = has_no_better_point, "a numeric search for a better point"
    if not points:
        raise make_not_found_error(f"No {goal} was found; there may be none. {ADD_BOUNDS}")

    point, *tied_points = points
    verdict = check_value(point, partial(check, f, constraints), method).verdict
    value = try_simplify(objective.subs(point))
    if verdict.check == "refuted":
        where = ", ".join(f"{x} = {point[x]}" for x in variables)
        raise Refusal(
            f"No {goal} was found. The best candidate, {value} at {where}, is beaten elsewhere. {ADD_BOUNDS}"
        )
    return Answer(
        value=[value, *(point[x] for x in variables)],
        verdict=verdict,
        notes=("The variables are real, not only whole.", describe_ties(tied_points, variables)),
        names=(goal, *map(str, variables)),
    )


def read_constraints(objective: Expr, conditions: list[Expr]) -> tuple[list[Constraint], list[Expr]]:
    """Return the constraints and the variables. A lone letter among the conditions names a variable."""
    named_variables = set()
    relations = []
    for condition in conditions:
        if condition.is_Symbol:
            named_variables.add(condition)
        else:
            relations += sp.And.make_args(condition)
    variables = sorted(sp.Tuple(objective, *relations).free_symbols, key=str)
    are_supported = all(each.is_Relational and each.rel_op != "!=" for each in relations)
    if not are_supported or (named_variables and named_variables != set(variables)):
        raise Refusal("Write constraints like x + y <= 4, x >= 0, and give other letters values.")
    return [Constraint(relation) for relation in dict.fromkeys(relations)], variables


def describe_ties(points: list[Point], variables: list[Expr]) -> str:
    if not points:
        return "Other points may tie with it."
    texts = []
    for point in points:
        coordinates = tuple(point[x] for x in variables)
        texts.append(str(coordinates if len(coordinates) > 1 else coordinates[0]))
    return f"It is also reached at {', '.join(texts)}."


def is_linear(formula: Expr) -> bool:
    return bool(formula.is_polynomial() and sp.total_degree(formula) < 2)


def solve_linear_programme(goal: str, f: Expr, constraints: list[Constraint], variables: list[Expr]) -> Point:
    relations = [sp.Eq(each.slack, 0) if each.is_equality else each.slack >= 0 for each in constraints]
    try:
        _, point = lpmax(f, relations)
    except UnboundedLPError:
        raise Refusal(f"The simplex method finds no {goal}: it is unbounded. {ADD_BOUNDS}") from None
    except InfeasibleLPError:
        raise Refusal("The simplex method finds no point that meets every constraint. Check them.") from None
    # SymPy leaves out some variables that are zero, and gives others as Python's own integers.
    return {x: sp.S(point.get(x, 0)) for x in variables}


def has_dual_solution(f: Expr, constraints: list[Constraint], point: Point) -> bool | None:
    """Check a linear programme's optimum by duality.

    No feasible point is better if f, plus multiples of the slacks that are zero at this point, is constant.
    The multiple of an inequality's slack must not be negative.
    """
    if not all(each.relation.subs(point) for each in constraints):
        return False
    tight = [each for each in constraints if each.slack.subs(point) == 0]
    for size in range(len(point) + 1):
        if any(has_multipliers(f, chosen, list(point)) for chosen in combinations(tight, size)):
            return True
    return False


def has_multipliers(f: Expr, constraints: tuple[Constraint, ...], variables: list[Expr]) -> bool:
    """Whether allowed multiples of these constraints' slacks, added to f, make it constant."""
    multipliers = [sp.Dummy() for _ in constraints]
    lagrangian = f + sum(m * each.slack for m, each in zip(multipliers, constraints, strict=True))
    slopes = [lagrangian.diff(x) for x in variables]
    if not constraints:
        return not any(slopes)
    for values in sp.linsolve(slopes, multipliers):
        if all(each.is_equality or m.is_nonnegative for each, m in zip(constraints, values, strict=True)):
            return True
    return False


def find_candidates(f: Expr, constraints: list[Constraint], variables: list[Expr]) -> Iterator[Point]:
    """Yield the stationary points inside the region, on each part of its boundary, and along f's kinks."""
    equalities = [each.slack for each in constraints if each.is_equality]
    boundaries = [each.slack for each in constraints if not each.is_equality]
    for x in variables:
        boundaries += list_singular_parts(f, x)
    boundaries = list(dict.fromkeys(boundaries))

    dimensions = max(len(variables) - len(equalities), 0)
    for size in range(dimensions + 1):
        for active_boundaries in combinations(boundaries, size):
            yield from find_stationary_points(f, [*equalities, *active_boundaries], constraints, variables)


def find_stationary_points(
    f: Expr, zeros: list[Expr], constraints: list[Constraint], variables: list[Expr]
) -> Iterator[Point]:
    """Yield the stationary points of f among those where each formula in `zeros` is zero."""
    system = list(zeros)
    multipliers = []
    if len(zeros) < len(variables):  # otherwise the zeros alone fix the points
        multipliers = [sp.Dummy() for _ in zeros]
        lagrangian = f + sum(m * zero for m, zero in zip(multipliers, zeros, strict=True))
        system += [real_derivative(lagrangian, x) for x in variables]

    def solve() -> list[Expr]:
        if len(system) == len(variables) == 1:
            lower, upper = find_search_range([each.relation for each in constraints], variables[0])
            return list(solve_one(system[0], variables[0], lower, upper)[0])
        return list(solve_system(system, [*multipliers, *variables])[0])

    for solution in attempt(SOLVING_SECONDS, solve) or []:
        # Where the solutions are a whole family, one member stands for it.
        member = solution.subs(dict.fromkeys(solution.free_symbols, 0))
        yield dict(zip(variables, member[len(multipliers) :], strict=True))


def is_feasible(constraints: list[Constraint], point: Point) -> bool:
    with mp.workdps(50):
        coordinates = {x: value_of(value) for x, value in point.items()}
        if not all(is_real(value) for value in coordinates.values()):
            return False
        for constraint in constraints:
            slack = mp.chop(value_of(constraint.slack, coordinates), 1e-20)
            if not is_real(slack) or not constraint.allows(slack):
                return False
    return True


def select_highest(f: Expr, points: list[Point]) -> list[Point]:
    """Return the distinct points where f is highest, those with the largest coordinates first."""
    with mp.workdps(50):
        heights = {}
        for point in points:
            height = value_of(f.subs(point))
            if is_real(height):
                heights[sp.Dict(point)] = mp.re(height)  # SymPy's Dict can be a key
        top = max(heights.values(), default=0)
        highest = [dict(point) for point, height in heights.items() if mp.almosteq(height, top, 1e-25)]
        return sorted(highest, key=list_coordinates, reverse=True)


def list_coordinates(point: Point) -> list[Number]:
    return [mp.re(value_of(point[x])) for x in sorted(point, key=str)]


def has_no_better_point(f: Expr, constraints: list[Constraint], point: Point) -> bool | None:
    """Compare f at this point with f at many others, near and far, which are first moved into the region."""
    numeric_f = compile_expression(f)
    numeric_constraints = [NumericConstraint(each, list(point)) for each in constraints]
    centre = {x: mp.re(value_of(value)) for x, value in point.items()}

    def find_height_near(start: Values) -> Number:
        trial = move_into_region(start, numeric_constraints)
        return mp.nan if trial is None else numeric_f(trial)

    heights = []
    with mp.workdps(25):
        for index, direction in enumerate(samples(point, TRIAL_POINTS, signed=True)):
            distance = TRIAL_DISTANCES[index % len(TRIAL_DISTANCES)]
            start = {x: centre[x] + direction[x] * distance for x in point}
            height = compute_or_nan(partial(find_height_near, start))
            if is_real(height):
                heights.append(mp.re(height))
        top = mp.re(value_of(f.subs(point)))
        if any(height > top + 1e-9 * abs(top) + 1e-11 for height in heights):
            return False
    return True if len(heights) >= MIN_FEASIBLE_TRIALS else None


class NumericConstraint:
    """A constraint whose slack and gradient are compiled, to be evaluated at many points."""

    def __init__(self, constraint: Constraint, variables: list[Expr]) -> None:
        self.is_equality = constraint.is_equality
        self.slack = compile_expression(constraint.slack)
        self.gradient = {x: compile_expression(real_derivative(constraint.slack, x)) for x in variables}

    def is_violated_at(self, point: Values) -> bool:
        slack = self.slack(point)
        return bool(slack < -FEASIBILITY_TOLERANCE or (self.is_equality and slack > FEASIBILITY_TOLERANCE))

    def step_towards_boundary(self, point: Values) -> Values:
        """Take one step of Newton's method along the gradient."""
        gradient = {x: derivative(point) for x, derivative in self.gradient.items()}
        step = self.slack(point) / mp.fsum(gradient.values(), squared=True)
        return {x: point[x] - step * gradient[x] for x in point}


def move_into_region(point: Values, constraints: list[NumericConstraint]) -> Values | None:
    """Return a nearby point that meets every constraint, or None if a few steps do not reach one."""
    for _ in range(MAX_NEWTON_STEPS):
        has_moved = False
        for constraint in constraints:
            if constraint.is_violated_at(point):
                point = constraint.step_towards_boundary(point)
                has_moved = True
        if not has_moved:
            return point
    return None


FUNCTIONS = {
    "maximize": NamedFunction(takes=["formula", "conditions"], find=partial(optimize, "maximum")),
    "minimize": NamedFunction(takes=["formula", "conditions"], find=partial(optimize, "minimum")),
}
