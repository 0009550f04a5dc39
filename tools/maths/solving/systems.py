"""Solves several equations together. A polynomial system is split into cases, so that no solution is lost."""

from collections.abc import Iterator

import mpmath as mp
import sympy as sp

from ..answers import call_assuming, make_not_found_error, make_readable
from ..checking.numbers import to_sympy, value_of
from ..checking.roots import find_system_roots, satisfies
from ..clock import attempt
from ..reading.building import Expr

INCOMPLETE = "These are the real solutions that were found; the list may be incomplete."
DIGITS = 80

Assignment = dict[Expr, Expr]  # values for some of the unknowns


def solve_system(equations: list[Expr], unknowns: list[Expr]) -> tuple[list[Expr], list[str]]:
    """Return candidates that make every expression zero, each a Tuple of values, and notes about them."""
    notes = []
    solutions = find_all_solutions(equations, unknowns)
    if solutions is None:
        solutions = search_for_real_solutions(equations, unknowns)
        notes.append(INCOMPLETE)
    if solutions is None:
        raise make_not_found_error(
            "No solution was found. Give as many equations as unknowns, and values for other letters."
        )

    free = sorted(str(x) for x in unknowns if any(solution.has(x) for solution in solutions))
    if free:
        notes.append(
            f"There are infinitely many solutions: where {', '.join(free)} is left, it takes any value."
        )
    parameters = sorted(str(symbol) for symbol in sp.Tuple(*equations).free_symbols - set(unknowns))
    if solutions and parameters:
        letters = ", ".join(parameters)
        notes.append(f"This is for general values of {letters}; special ones may have other solutions.")
    return solutions, notes


def find_all_solutions(equations: list[Expr], unknowns: list[Expr]) -> list[Expr] | None:
    """Solve a linear or a polynomial system completely. Return None for another kind, or if that fails."""
    is_linear = all(
        expr.is_polynomial(*unknowns) and sp.total_degree(expr, *unknowns) < 2 for expr in equations
    )
    if is_linear and any(expr != 0 for expr in equations):  # SymPy finds no solution for 0 = 0.
        return attempt(4, lambda: solve_with_sympy(sp.Tuple(*equations), sp.Tuple(*unknowns)))
    if all(expr.is_rational_function(*unknowns) for expr in equations):
        return attempt(3, lambda: solve_polynomials(numerators(equations), unknowns))
    return None


def search_for_real_solutions(equations: list[Expr], unknowns: list[Expr]) -> list[Expr] | None:
    """Return the real solutions that SymPy and Newton's method find, or None if both fail."""
    system = sp.Tuple(*equations)
    exact = attempt(
        3, lambda: call_assuming(solve_with_sympy, system, sp.Tuple(*unknowns), symbols=unknowns, real=True)
    )
    solutions: list[Expr] = exact or []

    # Newton's method works only on numbers, and finds only isolated solutions.
    has_parameters = bool(system.free_symbols - set(unknowns))
    has_families = any(solution.free_symbols for solution in solutions)
    if not has_parameters and not has_families and len(equations) >= len(unknowns):
        known = [mp.matrix([value_of(value) for value in solution]) for solution in solutions]
        seconds = 1.5 if solutions else 3
        for root in attempt(seconds, lambda: find_system_roots(equations, unknowns)) or []:
            if all(mp.norm(mp.matrix(root) - other) > 1e-8 for other in known):
                solutions.append(sp.Tuple(*(to_sympy(value, 30) for value in root)))
    if exact is None and not solutions:
        return None
    return solutions


def solve_with_sympy(system: Expr, unknowns: Expr) -> list[Expr]:
    """Both arguments are SymPy Tuples, so that `call_assuming` can replace the symbols in them."""
    assignments = sp.solve(list(system), list(unknowns), dict=True)
    return [to_solution(assignment, unknowns) for assignment in assignments]


def to_solution(assignment: Assignment, unknowns: list[Expr]) -> Expr:
    """Return the values in order. An unknown that has none is free, and stands for itself."""
    return sp.Tuple(*(make_readable(assignment.get(x, x)) for x in unknowns))


def numerators(equations: list[Expr]) -> list[Expr]:
    return [sp.together(expr).as_numer_denom()[0] for expr in equations]


def solve_polynomials(polynomials: list[Expr], unknowns: list[Expr]) -> list[Expr]:
    """Return every solution, leaving out any that is a special case of another."""
    candidates = [to_solution(assignment, unknowns) for assignment in split_into_cases(polynomials, unknowns)]
    most_general_first = sorted(dict.fromkeys(candidates), key=lambda solution: -len(solution.free_symbols))
    solutions: list[Expr] = []
    for candidate in most_general_first:
        is_covered = any(is_special_case(candidate, solution, unknowns) for solution in solutions)
        if not is_covered and satisfies(candidate, polynomials, unknowns) is not False:
            solutions.append(candidate)
    return solutions


def is_special_case(candidate: Expr, general: Expr, unknowns: list[Expr]) -> bool:
    """Whether a candidate is one of a family of solutions, as (0, 1) is of (0, y)."""
    member = general.xreplace(dict(zip(unknowns, candidate, strict=True)))
    return all(is_zero(a - b) for a, b in zip(member, candidate, strict=True))


def split_into_cases(polynomials: list[Expr], unknowns: list[Expr]) -> Iterator[Assignment]:
    """Yield candidates that include every solution.

    A Groebner basis in lexical order is triangular, so it can be solved from the last unknown to the first.
    Each factor of a product is a case of its own, and so is a leading coefficient that may be zero.
    """
    basis = list(sp.groebner(polynomials, *unknowns, order="lex", field=True).exprs)
    if any(not polynomial.has(*unknowns) for polynomial in basis):
        return  # The equations imply that a non-zero constant is zero.
    for polynomial in basis:
        _, all_factors = sp.factor_list(polynomial)
        powers = {factor: power for factor, power in all_factors if factor.has(*unknowns)}
        if sum(powers.values()) > 1:
            for factor in powers:
                yield from split_into_cases([*basis, factor], unknowns)
            return

    # Of the polynomials that start with the same unknown, the last one is the simplest.
    polynomial_for = {}
    for polynomial in basis:
        contained = [x for x in unknowns if polynomial.has(x)]
        polynomial_for[contained[0]] = polynomial

    assignments: list[Assignment] = [{}]
    for x in reversed(unknowns):
        if x in polynomial_for:
            coefficients = sp.Poly(polynomial_for[x], x).all_coeffs()
            assignments = extend_assignments(assignments, x, coefficients)
            if coefficients[0].has(*unknowns):
                yield from split_into_cases([*basis, coefficients[0]], unknowns)
    yield from assignments


def extend_assignments(assignments: list[Assignment], x: Expr, coefficients: list[Expr]) -> list[Assignment]:
    """Add to each assignment, in turn, each root of the polynomial in x that has these coefficients."""
    extended = []
    for assignment in assignments:
        for root in find_roots([coefficient.xreplace(assignment) for coefficient in coefficients]):
            extended.append(assignment | {x: root})
    return extended


def find_roots(coefficients: list[Expr]) -> list[Expr]:
    """Return a polynomial's roots: exact if they are short or contain letters, and otherwise as decimals."""
    if is_zero(coefficients[0]):
        return []  # `split_into_cases` treats this as a case of its own.
    polynomial = sp.Poly([sp.expand(coefficient) for coefficient in coefficients], sp.Dummy())
    has_letters = not all(coefficient.is_number for coefficient in coefficients)
    if not polynomial.has(sp.Float):
        multiplicities = sp.roots(polynomial, cubics=has_letters, quartics=has_letters)
        if sum(multiplicities.values()) == polynomial.degree():
            return list(multiplicities)
    return list(polynomial.nroots(n=DIGITS, maxsteps=500))


def is_zero(value: Expr) -> bool:
    """Whether a value is zero, apart from the rounding of a numeric root."""
    if not value.is_number:
        return bool(sp.expand(value) == 0)
    with mp.workdps(DIGITS):
        return bool(abs(value_of(value)) < 1e-28)
