"""solve, for several equations. A polynomial system is split into cases, so that no solution is lost."""

from collections.abc import Iterator

import mpmath as mp
import sympy as sp

from ..answers import assuming, not_found, readable
from ..checking.numbers import to_sympy, value_of
from ..checking.roots import find_system_roots, satisfies
from ..clock import attempt
from ..reading.building import Expr

INCOMPLETE = "These are the real solutions that were found; the list may be incomplete."
DIGITS = 80


def solve_system(equations: list[Expr], unknowns: list[Expr]) -> tuple[list[Expr], list[str]]:
    system, names = sp.Tuple(*equations), sp.Tuple(*unknowns)
    others, solutions, notes = system.free_symbols - set(unknowns), None, []

    def direct(system: Expr, names: Expr) -> list[Expr]:
        found = sp.solve(list(system), list(names), dict=True)
        return [sp.Tuple(*(readable(solution.get(name, name)) for name in names)) for solution in found]

    if all(e.is_polynomial(*unknowns) and sp.total_degree(e, *unknowns) < 2 for e in equations) and any(
        system
    ):
        solutions = attempt(4, lambda: direct(system, names))
    elif all(expr.is_rational_function(*unknowns) for expr in equations):
        solutions = attempt(3, lambda: every_solution(numerators(equations), unknowns))
    if solutions is None:
        solutions, notes = (
            attempt(3, lambda: assuming(direct, system, names, symbols=names, real=True)),
            [INCOMPLETE],
        )
    if notes and not others and len(equations) >= len(unknowns):
        known = [[value_of(part) for part in each] for each in solutions or [] if not each.free_symbols]
        for root in attempt(1.5 if solutions else 3, lambda: find_system_roots(equations, unknowns)) or []:
            is_new = all(mp.norm(mp.matrix(root) - mp.matrix(each)) > 1e-8 for each in known)
            if is_new and not sp.Tuple(*solutions or []).free_symbols:
                solutions = [*(solutions or []), sp.Tuple(*(to_sympy(part, 30) for part in root))]
    if solutions is None:
        raise not_found(
            "No solution was found. Give as many equations as unknowns, and values for other letters."
        )
    if free := sorted(str(x) for x in unknowns if any(solution.has(x) for solution in solutions)):
        notes.append(
            f"There are infinitely many solutions: where {', '.join(free)} is left, it takes any value."
        )
    if solutions and others:
        letters = ", ".join(sorted(map(str, others)))
        notes.append(f"This is for general values of {letters}; special ones may have other solutions.")
    return solutions, notes


def numerators(equations: list[Expr]) -> list[Expr]:
    return [sp.together(expr).as_numer_denom()[0] for expr in equations]


def every_solution(polynomials: list[Expr], unknowns: list[Expr]) -> list[Expr]:
    found = [sp.Tuple(*(readable(at.get(x, x)) for x in unknowns)) for at in cases(polynomials, unknowns)]
    kept: list[Expr] = []
    for solution in sorted(dict.fromkeys(found), key=lambda each: -len(each.free_symbols)):
        at = dict(zip(unknowns, solution, strict=True))
        is_known = any(
            all(map(is_zero, sp.Matrix(other.xreplace(at)) - sp.Matrix(solution))) for other in kept
        )
        if not is_known and satisfies(solution, polynomials, unknowns) is not False:
            kept.append(solution)
    return kept


def cases(polynomials: list[Expr], unknowns: list[Expr]) -> Iterator[dict[Expr, Expr]]:
    """Candidates that include every solution. A product is 0 by each factor, and a divisor may be 0 too."""
    basis = list(sp.groebner(polynomials, *unknowns, order="lex", field=True).exprs)
    if any(not g.has(*unknowns) for g in basis):
        return
    for g in basis:
        factors = [(factor, power) for factor, power in sp.factor_list(g)[1] if factor.has(*unknowns)]
        if sum(power for _, power in factors) > 1:
            for factor, _ in factors:
                yield from cases([*basis, factor], unknowns)
            return
    lowest = {next(x for x in unknowns if g.has(x)): g for g in basis}
    partial: list[dict[Expr, Expr]] = [{}]
    for x in reversed([x for x in unknowns if x in lowest]):
        coefficients = sp.Poly(lowest[x], x).all_coeffs()
        partial = [at | {x: root} for at in partial for root in roots([c.xreplace(at) for c in coefficients])]
        if coefficients[0].has(*unknowns):
            yield from cases([*basis, coefficients[0]], unknowns)
    yield from partial


def roots(coefficients: list[Expr]) -> list[Expr]:
    if is_zero(coefficients[0]):
        return []  # that is a case of its own
    polynomial = sp.Poly([sp.expand(c) for c in coefficients], sp.Dummy())
    is_numeric = all(c.is_number for c in coefficients)
    if not polynomial.has(sp.Float):
        exact = sp.roots(polynomial, cubics=not is_numeric, quartics=not is_numeric)
        if sum(exact.values()) == polynomial.degree():
            return list(exact)
    return list(polynomial.nroots(n=DIGITS, maxsteps=500))


def is_zero(value: Expr) -> bool:
    with mp.workdps(DIGITS):
        return bool(abs(value_of(value)) < 1e-28 if value.is_number else sp.expand(value) == 0)
