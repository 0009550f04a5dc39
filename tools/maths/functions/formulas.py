"""Named functions of a formula in one variable: partial fractions, division, residues, convergence."""

from functools import partial
from itertools import combinations

import mpmath as mp
import sympy as sp

from ...workers import Refusal
from ..answers import call_assuming, try_simplify
from ..checking import sums
from ..checking.identities import is_same
from ..checking.matrices import compute_determinant
from ..checking.numbers import Number, Values, agree, all_agree, function_of, samples, to_sympy, value_of
from ..checking.roots import satisfies
from ..reading.building import Expr
from .arguments import choose_variable, subtract_sides
from .definition import NamedFunction

X, N = sp.symbols("x n")
# Convergence does not depend on the first terms, and those may be undefined, as 1/log(n) is at n = 1.
FIRST_TERM = 10
CIRCLE_POINTS = 32
INVERSE_CIRCLE_RADIUS = 10**8  # the circle is so small that no other pole lies inside it


def find_partial_fractions(f: Expr, x: Expr | None) -> Expr:
    return sp.apart(f, choose_variable(f, x, X))


def divide_with_remainder(top: Expr, bottom: Expr, x: Expr | None) -> dict[str, Expr]:
    if (top / bottom).is_number:
        quotient, remainder = divmod(top, bottom)
    else:
        quotient, remainder = sp.div(top, bottom, choose_variable(top, x, X))
    return {"quotient": quotient, "remainder": remainder}


def is_division(result: dict[str, Expr], top: Expr, bottom: Expr, _x: Expr | None) -> bool | None:
    return is_same(result["quotient"] * bottom + result["remainder"], top)


def find_discriminant(polynomial: Expr, x: Expr | None) -> Expr:
    return sp.discriminant(polynomial, choose_variable(polynomial, x, X))


def is_discriminant(result: Expr, polynomial: Expr, x: Expr | None) -> bool:
    """Check against the definition, which multiplies the squared differences between the roots."""
    x = choose_variable(polynomial, x, X)
    with mp.workdps(40):
        point = next(samples(polynomial.free_symbols, 1))
        coefficients = [value_of(each, point) for each in sp.Poly(polynomial, x).all_coeffs()]
        roots = mp.polyroots(coefficients, maxsteps=500, extraprec=400)
        differences = mp.fprod((a - b) ** 2 for a, b in combinations(roots, 2))
        expected = differences * coefficients[0] ** (2 * len(roots) - 2)
        return bool(abs(expected - value_of(result, point)) <= 1e-15 * abs(expected) + 1e-30)


def find_root_near(equation: Expr, x: Expr, start: Expr) -> Expr:
    with mp.workdps(40):
        root = mp.findroot(function_of(subtract_sides(equation), x), value_of(start))
        return to_sympy(root, 30)


def is_root(result: Expr, equation: Expr, x: Expr, _start: Expr) -> bool | None:
    return satisfies([result], [subtract_sides(equation)], [x])


def find_wronskian(functions: list[Expr], x: Expr | None) -> Expr:
    return try_simplify(sp.wronskian(functions, choose_variable(sp.Tuple(*functions), x, X)))


def is_wronskian(result: Expr, functions: list[Expr], x: Expr | None) -> bool | None:
    """Check against the determinant of a matrix of numeric derivatives."""
    variable = choose_variable(sp.Tuple(*functions), x, X)

    def compute_both(point: Values) -> tuple[Number, Number]:
        rows = []
        for order in range(len(functions)):
            rows.append([mp.diff(function_of(f, variable, point), point[variable], order) for f in functions])
        return value_of(result, point), compute_determinant(mp.matrix(rows))

    points = samples(sp.Tuple(*functions, variable).free_symbols, 3)
    return all_agree(agree(partial(compute_both, point)) for point in points)


def is_residue(result: Expr, f: Expr, z: Expr, pole: Expr) -> bool | None:
    """Check against the mean of f(z)*(z - pole) on a small circle around the pole."""
    parameters = next(samples((f.free_symbols | pole.free_symbols) - {z}, 1))
    with mp.workdps(200):
        centre = value_of(pole, parameters)
        numeric_f = function_of(f, z, parameters)
        offsets = [direction / INVERSE_CIRCLE_RADIUS for direction in mp.unitroots(CIRCLE_POINTS)]
        mean = mp.fsum(numeric_f(centre + offset) * offset for offset in offsets) / CIRCLE_POINTS
        return bool(abs(mean - value_of(result, parameters)) <= abs(mean) * 1e-20 + 1e-100)


def decide_convergence(term: Expr, n: Expr | None) -> Expr:
    """Return whether the infinite sum of a term converges."""
    n = choose_variable(term, n, N)
    if term.free_symbols - {n}:
        raise Refusal("That depends on the other letters. Give them values, or take the limit of the ratio.")
    if term.has(sp.factorial, sp.binomial):  # SymPy's own test stalls on these, so use the ratio test
        ratio = abs(sp.limit(sp.combsimp(term.subs(n, n + 1) / term), n, sp.oo))
        if ratio != 1:
            return ratio < 1

    def ask_sympy(term: Expr, n: Expr) -> Expr:
        return sp.Sum(term, (n, FIRST_TERM, sp.oo)).is_convergent()

    return call_assuming(ask_sympy, term, n, symbols=[n], integer=True)


def check_convergence(converges: Expr, term: Expr, n: Expr | None) -> bool | None:
    total = sums.estimate_sum(function_of(term, choose_variable(term, n, N)), FIRST_TERM, mp.inf)
    if total is None:
        return None
    return bool(mp.isfinite(total.value)) == bool(converges)


FUNCTIONS = {
    "apart": NamedFunction(
        takes=["formula", "symbol"],
        find=find_partial_fractions,
        check=lambda result, f, _x: is_same(result, f),
        method="compared with the input at sample points",
    ),
    "div": NamedFunction(
        takes=["formula", "formula", "symbol"],
        find=divide_with_remainder,
        check=is_division,
        method="multiplied back",
    ),
    "discriminant": NamedFunction(
        takes=["formula", "symbol"],
        find=find_discriminant,
        check=is_discriminant,
        method="the numeric roots",
    ),
    "nsolve": NamedFunction(
        takes=["equation", "symbol", "number"],
        find=find_root_near,
        check=is_root,
        method="substituted back",
        note="This is one solution; there may be others.",
    ),
    "wronskian": NamedFunction(
        takes=["list", "symbol"],
        find=find_wronskian,
        check=is_wronskian,
        method="finite differences",
    ),
    "residue": NamedFunction(
        takes=["formula", "symbol", "formula"],
        find=lambda f, z, pole: try_simplify(sp.residue(f, z, pole)),
        check=is_residue,
        method="integrated round a small circle",
    ),
    "converges": NamedFunction(
        takes=["formula", "symbol"],
        find=decide_convergence,
        check=check_convergence,
        method="the terms added up numerically",
        note="This is whether the sum of these terms converges.",
    ),
}
