"""The operation ode: solves one differential equation or a system, with any conditions.

A solution is a formula or, for a system, a Tuple of formulas. Each method returns a list of solutions.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import sympy as sp

from ...workers import Refusal
from ..answers import (
    CHECK_SECONDS,
    Answer,
    CheckVerdict,
    Method,
    call_assuming,
    find_best_answer,
    is_finished,
    make_not_found_error,
    try_simplify,
)
from ..checking.jumps import find_jump_cause, is_broken_between
from ..checking.numbers import all_agree
from ..checking.odes import solves, solves_at, split_term
from ..checking.roots import real_derivative
from ..clock import attempt
from ..printing import value_to_latex
from ..reading.building import Builder, Expr
from ..reading.tree import Node, as_equation
from .conditions import add_conditions
from .continuity import restrict_to_intervals
from .integrals import list_names
from .numeric_odes import solve_numerically

MAX_ORDER = 9
DISTANCES_FROM_CONDITION = [sp.Rational(thirds, 3) for thirds in (5, -5, 14, -14, 130, -130)]
CONSTANT_PATTERN = re.compile(r"C\d+")  # SymPy's constants of integration: C1, C2 and so on
# SymPy's names for its methods. Naming one saves the second or two that SymPy takes to classify an equation.
COMMON_HINTS = ("nth_linear_constant_coeff_homogeneous", "1st_linear", "separable")
RARE_HINTS = ("Bernoulli", "1st_exact", "nth_linear_constant_coeff_variation_of_parameters", "lie_group")


@dataclass(frozen=True)
class OdeProblem:
    x: Expr
    functions: list[Expr]  # such as y(x)
    equations: list[Expr]  # Each is an expression that must be zero.
    conditions: dict[Expr, Expr]  # the value of each term such as y(0) or y'(1)

    @property
    def parameters(self) -> set[Expr]:
        return set(self.equations[0].free_symbols - {self.x})

    @property
    def condition_points(self) -> set[Expr]:
        return {split_term(term).point for term in self.conditions}


def solve(items: Sequence[Node], names: Sequence[str], x: Expr, point: Expr | None) -> Answer:
    """Find the functions that have these names or, if there is a `point`, their values there."""
    problem = build_problem(items, names, x)
    check = partial(are_solutions, problem=problem)
    if answer := find_best_answer(
        list_methods(problem, point), check, "substituted back, with finite differences"
    ):
        answer = add_parameter_conditions(answer, problem)
        if point is None:
            answer = flag_change_of_branch(flag_jumps(answer, problem), problem)
        else:
            refuse_point_out_of_reach(answer.value, problem, point)
        return present_solutions(answer, problem, point).with_notes(*list_caveats(answer.value, problem))
    if point is not None:
        answer = attempt(
            4, partial(solve_numerically, problem.equations, problem.functions, problem.conditions, point)
        )
    if not answer:
        raise make_not_found_error(
            "No explicit solution that meets the conditions was found. For a numeric value, give every "
            "initial condition at one place, and a point."
        )
    return answer


def build_problem(items: Sequence[Node], names: Sequence[str], x: Expr) -> OdeProblem:
    """Build each item, and sort it into the equations or the conditions."""
    functions: list[Expr] = [sp.Function(name)(x) for name in names]
    meanings = {"": x}  # The builder looks for the independent variable under the empty name.
    for y in functions:
        for order in range(MAX_ORDER + 1):
            meanings[y.name + "'" * order] = y.diff(x, order)
    builder = Builder(meanings, real_roots=False)

    equations = []
    conditions = {}
    for node in map(as_equation, items):
        if node.text != "=":
            raise Refusal("Write equations only, such as y' = 2y, y(0) = 3.")
        left, right = map(builder.build, node.args)
        if node.args[0].kind == "unknown" and x not in left.free_symbols:
            conditions[left] = right
        elif (left - right).has(*functions):
            equations.append(left - right)
        else:
            raise Refusal("Write each condition like y(0) = 3, and put numbers in place of other letters.")
    if len(equations) != len(functions):
        raise Refusal("Give one equation for each unknown function, and conditions such as y(0) = 3.")
    return OdeProblem(x, functions, equations, conditions)


def are_solutions(solutions: list[Expr], problem: OdeProblem) -> bool | None:
    if not solutions:
        return False
    outcomes = []
    for solution in solutions:
        formulas = solution if len(problem.functions) > 1 else [solution]
        outcomes.append(solves(formulas, problem.functions, problem.equations, problem.conditions))
    return all_agree(outcomes, fewest=len(outcomes))


def add_parameter_conditions(answer: Answer, problem: OdeProblem) -> Answer:
    def check(solutions: Expr, equations: Expr, conditions: Expr) -> bool | None:
        with_values = replace(problem, equations=list(equations), conditions=dict(conditions))
        return are_solutions(list(solutions), with_values)

    equations, conditions = sp.Tuple(*problem.equations), sp.Tuple(*problem.conditions.items())
    parameters = sp.Tuple(equations, *problem.conditions.values()).free_symbols - {problem.x}
    return add_conditions(answer, parameters, check, equations, conditions)


def flag_jumps(answer: Answer, problem: OdeProblem) -> Answer:
    """Restrict a solution such as atan(tan(x)), which jumps with no impulse to make it."""
    if sp.Tuple(*problem.equations).has(sp.DiracDelta):
        return answer
    for formula in sp.flatten(answer.value):
        slope = real_derivative(formula, problem.x).replace(sp.Subs, lambda *_: sp.S.Zero)  # floor's slope
        cause = attempt(CHECK_SECONDS, partial(find_jump_cause, formula, slope, problem.x))
        if cause is not None:
            return restrict_to_intervals(answer, cause)
    return answer


def flag_change_of_branch(answer: Answer, problem: OdeProblem) -> Answer:
    """Test a solution far from its conditions. (1 - x)^2 solves y' = -2*sqrt(y) only as far as x = 1."""
    if not problem.conditions or sp.Tuple(*problem.equations).has(sp.DiracDelta):
        return answer
    start = min(problem.condition_points, key=str)
    for solution, distance in product(answer.value, DISTANCES_FROM_CONDITION):
        point = start + distance
        check = partial(solves_at, sp.flatten([solution]), problem.functions, problem.equations, point)
        if attempt(0.3, check) is False:
            method = f"it holds near {problem.x} = {start}, but not as far as {problem.x} = {point}"
            return replace(answer, verdict=CheckVerdict("unverified", method))
    return answer


def refuse_point_out_of_reach(solutions: list[Expr], problem: OdeProblem, point: Expr) -> None:
    """Refuse a point at which a formula has a value, but is no longer the solution.

    For y' = y^2 and y(0) = 1, the solution 1/(1 - x) ends at its pole, so y(2) is not -1.
    """
    x = problem.x
    ends = sp.Tuple(point, *problem.condition_points)
    equations = sp.Tuple(*problem.equations)
    has_letters = ends.free_symbols or sp.Tuple(*solutions, equations).free_symbols != {x}
    if has_letters or point.is_infinite or equations.has(sp.DiracDelta, sp.Heaviside, sp.Piecewise):
        return
    for solution in solutions:
        formulas = sp.flatten([solution])
        is_broken = any(is_broken_between(formula, x, min(ends), max(ends)) for formula in formulas)
        if is_broken or solves_at(formulas, problem.functions, problem.equations, point) is False:
            raise Refusal(
                f"The solution is {solution} near its conditions, but that formula stops holding before "
                f"{x} = {point}, at a pole, a jump or the end of a branch. Choose a nearer point."
            )


def list_methods(problem: OdeProblem, point: Expr | None) -> list[Method]:
    # With a point, the search for a formula is cut short, to leave time for a numeric solution.
    general_seconds = 4 if point is None else 1.5
    if len(problem.functions) > 1:
        return [(general_seconds, partial(solve_system_with_sympy, problem))]

    methods: list[Method] = []
    if len(problem.condition_points) == 1:
        methods.append((0.5, partial(find_equilibrium, problem)))
    if problem.equations[0].has(sp.Heaviside, sp.DiracDelta):
        methods.append((3, partial(solve_by_laplace_transform, problem)))
    if len(problem.conditions) == 1:
        methods.append((2.5, partial(solve_quadratic_drag, problem)))
    methods += [(2.5, partial(solve_with_sympy, problem, hint)) for hint in COMMON_HINTS]
    methods.append((general_seconds, partial(solve_with_sympy, problem, "default")))
    if point is None:
        methods.append((2, partial(fit_general_solution, problem)))
        methods += [(1, partial(solve_with_sympy, problem, hint)) for hint in RARE_HINTS]
    return methods


def solve_system_with_sympy(problem: OdeProblem) -> list[Expr]:
    results = sp.dsolve(problem.equations, problem.functions, ics=problem.conditions)
    formulas = {result.lhs: result.rhs for result in results}
    return [sp.Tuple(*(try_simplify(formulas[y]) for y in problem.functions))]


def solve_with_sympy(problem: OdeProblem, hint: str) -> list[Expr]:
    (y,) = problem.functions
    return to_explicit(sp.dsolve(problem.equations[0], y, ics=problem.conditions, hint=hint), y)


def to_explicit(results: Expr, y: Expr) -> list[Expr]:
    """Solve for y the equation, or the list of them, that `dsolve` gave. Truncated series are left out."""
    formulas: list[Expr] = []
    for result in results if isinstance(results, list) else [results]:
        if result.lhs == y and not result.rhs.has(y):
            formulas.append(result.rhs)
        else:
            formulas += sp.solve(result, y)
    return [try_simplify(formula, 0.3) for formula in formulas if not formula.has(sp.Order)]


def fit_general_solution(problem: OdeProblem) -> list[Expr]:
    """Fit the constants here, as SymPy gives up when several values or branches could meet the conditions."""
    (y,) = problem.functions
    solutions = []
    for general in to_explicit(sp.dsolve(problem.equations[0], y), y):
        as_function = sp.Lambda(problem.x, general)
        residuals = [
            term.subs(y.func, as_function).doit() - value for term, value in problem.conditions.items()
        ]
        constants = sorted(general.free_symbols - problem.parameters - {problem.x}, key=str)
        solutions += [
            try_simplify(general.subs(values)) for values in sp.solve(residuals, constants, dict=True)
        ]
    return [solution for solution in dict.fromkeys(solutions) if are_solutions([solution], problem)]


def find_equilibrium(problem: OdeProblem) -> list[Expr] | None:
    """Return the constant solution, if the conditions call for it. A general solution often leaves it out."""
    (y,) = problem.functions
    (ode,) = problem.equations
    initial_values = {split_term(term).order: value for term, value in problem.conditions.items()}
    if 0 not in initial_values or len(initial_values) != sp.ode_order(ode, y):
        return None
    level = initial_values.pop(0)
    starts_at_rest = all(derivative == 0 for derivative in initial_values.values())
    stays_at_rest = ode.subs(y, level).doit().expand() == 0
    return [level] if starts_at_rest and stays_at_rest else None


def solve_by_laplace_transform(problem: OdeProblem) -> list[Expr]:
    """Solve an equation with constant coefficients, conditions at 0, and a force with steps or impulses."""
    (y,) = problem.functions
    (ode,) = problem.equations
    x = problem.x
    s = sp.Dummy()
    initial_values = {}
    for term, value in problem.conditions.items():
        if split_term(term).point == 0:
            initial_values[split_term(term).order] = value
    force, homogeneous = ode.expand().as_independent(y, as_Add=True)

    # The transform of the nth derivative is s^n Y - s^(n-1) y(0) - s^(n-2) y'(0) - ...
    characteristic = sp.S.Zero
    initial_terms = sp.S.Zero
    for n in range(sp.ode_order(ode, y) + 1):
        coefficient = homogeneous.coeff(y.diff(x, n))
        characteristic += coefficient * s**n
        for k in range(n):
            initial_terms += coefficient * s ** (n - 1 - k) * initial_values[k]

    numerator = (initial_terms - sp.laplace_transform(force, x, s, noconds=True)).expand()
    parts = [
        sp.inverse_laplace_transform(term / characteristic, s, x) for term in sp.Add.make_args(numerator)
    ]
    return [sp.Add(*parts).subs(sp.Heaviside(x), 1)]


def solve_quadratic_drag(problem: OdeProblem) -> list[Expr] | None:
    """Solve y' = a + b*y^2 with a and b of opposite signs, as in a fall with drag.

    SymPy answers with logarithms, none of whose branches starts at rest.
    """
    (y,) = problem.functions
    x = problem.x

    def solve_with_tanh(ode: Expr, conditions: Expr) -> list[Expr] | None:
        ((term, initial_value),) = conditions.items()
        (rate,) = sp.solve(ode, y.diff(x))
        b, linear_coefficient, a = sp.Poly(rate, y).all_coeffs()
        if linear_coefficient != 0 or rate.subs(y, 1).has(x) or not (a * b).is_negative:
            return None
        terminal_value = sp.sqrt(-a / b)
        growth = sp.sqrt(-a * b) * (x - split_term(term).point) * sp.sign(a)
        return [terminal_value * sp.tanh(growth + sp.atanh(initial_value / terminal_value))]

    arguments = problem.equations[0], sp.Dict(problem.conditions)
    solutions: list[Expr] | None = call_assuming(
        solve_with_tanh, *arguments, symbols=problem.parameters, positive=True
    )
    return solutions


def present_solutions(answer: Answer, problem: OdeProblem, point: Expr | None) -> Answer:
    """Evaluate the solutions at any point, and say which function they are and which constants are free."""
    x = problem.x
    solutions = answer.value
    subject = problem.functions[0] if len(problem.functions) == 1 else sp.Tuple(*problem.functions)
    if point is not None:
        solutions = [try_simplify(solution.subs(x, point)) for solution in solutions]
        subject = subject.subs(x, point)
        if not is_finished(solutions):
            raise Refusal(f"The solution, {answer.value[0]}, is undefined at {x} = {point}.")

    shown = r",\quad ".join(
        f"{value_to_latex(subject)} = {value_to_latex(solution)}" for solution in solutions
    )
    value = solutions[0] if len(solutions) == 1 else solutions
    answer = replace(answer, value=value, latex=shown).with_notes(f"This is {subject}.")
    symbols = sp.Tuple(*solutions).free_symbols
    if constants := {symbol for symbol in symbols if CONSTANT_PATTERN.fullmatch(symbol.name)}:
        return answer.with_notes(f"Arbitrary constants: {list_names(constants)}.")
    return answer


def list_caveats(solutions: list[Expr], problem: OdeProblem) -> list[str]:
    ode = problem.equations[0]
    formulas = sp.Tuple(*solutions)
    caveats = []
    # A root of y, as in y' = sqrt(y), or conditions at two points can allow more than one solution.
    has_root = any(power.has(*problem.functions) and not power.exp.is_Integer for power in ode.atoms(sp.Pow))
    may_have_others = has_root or len(problem.condition_points) > 1
    has_constants = bool(formulas.free_symbols - problem.parameters - {problem.x})
    if problem.conditions and not has_constants and may_have_others:
        caveats.append("Other solutions may meet the same conditions.")
    if ode.has(sp.DiracDelta):
        caveats.append("The conditions hold just before any impulse.")
    return caveats
