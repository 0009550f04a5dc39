"""Solves one equation in one unknown. A polynomial gets all its roots, and any other its real ones."""

from functools import partial

import mpmath as mp
import sympy as sp

from ...workers import Refusal
from ..answers import call_assuming, make_not_found_error, make_readable
from ..checking.numbers import Number, is_real, to_sympy, value_of
from ..checking.roots import find_real_roots, is_among, satisfies
from ..clock import attempt
from ..reading.building import Expr
from .exact_forms import guess_exact_forms
from .substitutions import TRIGONOMETRIC_FUNCTIONS
from .systems import INCOMPLETE

DIGITS = 30
MAX_ROOTS = 20
MAX_COMPLEX_DEGREE = 30  # Above this degree, as in a loan over 360 months, only real roots are sought.


def solve_one(expr: Expr, x: Expr, lower: Expr, upper: Expr) -> tuple[list[Expr], list[str]]:
    """Return candidates for the x that makes an expression zero, each in a Tuple, and notes about them.

    `lower` and `upper` say where to search. Candidates from a formula may lie outside them.
    """
    has_parameters = expr.free_symbols != {x}
    is_rational = expr.is_rational_function(x)
    if is_rational and (has_parameters or has_low_degree(expr, x)):
        numerator, _ = sp.together(expr).as_numer_denom()
        roots, notes = solve_polynomial(numerator, x)
    else:
        roots = [] if is_rational else solve_with_sympy(expr, x)
        if has_parameters or expr.has(sp.I):  # No numeric search is possible.
            roots = roots or attempt(2, lambda: sp.solve(expr, x)) or []
            if not roots:
                raise no_formula_refusal(x)
            return [sp.Tuple(make_readable(root)) for root in roots], ["The list may be incomplete."]
        roots, notes = complete_real_roots(select_real_roots(roots, expr, x), expr, x, lower, upper)
    return [sp.Tuple(root) for root in dict.fromkeys(roots)], notes


def find_search_range(conditions: list[Expr], x: Expr) -> tuple[Expr, Expr]:
    """Return the least and the greatest x that the conditions allow, or infinities if that is not known."""
    condition = sp.And(*conditions)
    if condition.free_symbols == {x} and (region := attempt(1, condition.as_set)):
        return region.inf, region.sup
    return -sp.oo, sp.oo


def has_low_degree(expr: Expr, x: Expr) -> bool:
    return all(abs(power.exp) <= MAX_COMPLEX_DEGREE for power in expr.atoms(sp.Pow) if power.has(x))


def no_formula_refusal(x: Expr) -> Refusal:
    return make_not_found_error(
        f"No formula for {x} was found. Give the other letters values, for a numeric answer."
    )


def solve_polynomial(expr: Expr, x: Expr) -> tuple[list[Expr], list[str]]:
    """Return every root, real or complex, and notes. A factor with no short formula gets numeric roots."""
    polynomial = sp.Poly(expr, x)
    factors = attempt(2, lambda: [factor for factor, _ in polynomial.factor_list()[1]])
    roots: list[Expr] = []
    for factor in factors or [polynomial.sqf_part()]:
        has_parameters = bool(factor.free_symbols - {x})
        # The cubic formula is too long to read, so it is used only where a decimal is not possible.
        multiplicities = attempt(2, partial(sp.roots, factor, cubics=has_parameters)) or {}
        if sum(multiplicities.values()) == factor.degree():
            roots += [make_readable(root) for root in multiplicities]
        elif factor.free_symbols == {x}:
            roots += factor.nroots(n=DIGITS, maxsteps=500)
        else:
            raise no_formula_refusal(x)

    if polynomial.degree() > 0 and polynomial.LC().free_symbols:
        _, leading_coefficient = sp.factor(polynomial.LC()).as_coeff_Mul()
        return roots, [f"This takes {leading_coefficient} not to be 0."]
    return roots, []


def solve_with_sympy(expr: Expr, x: Expr) -> list[Expr]:
    """Return the roots that SymPy finds, with x taken to be real unless the equation is complex."""
    if signs := expr.atoms(sp.sign):
        # SymPy cannot solve with sign(u), as in a real cube root, so each sign is tried. The caller checks.
        (u,) = min(signs, key=str).args
        cases = [expr.xreplace({sp.sign(u): sign, abs(u): sign * u}) for sign in (sp.S.One, -sp.S.One)]
        return [root for case in cases for root in solve_with_sympy(case, x)]
    real_symbols = [] if expr.has(sp.I) else [x]
    return attempt(2, lambda: call_assuming(sp.solve, expr, x, symbols=real_symbols, real=True)) or []


def select_real_roots(candidates: list[Expr], expr: Expr, x: Expr) -> list[Expr]:
    """Keep SymPy's candidates that are real and not refuted, trying both real branches of Lambert's W."""
    other_branch = [root.replace(sp.LambertW, lambda z, *_: sp.LambertW(z, -1)) for root in candidates]
    with mp.workdps(DIGITS):
        roots = [
            make_readable(root)
            for root in dict.fromkeys(candidates + other_branch)
            if is_real(value_of(root))
        ]
    return [root for root in roots if attempt(1, partial(satisfies, [root], [expr], [x])) is not False]


def complete_real_roots(
    roots: list[Expr], expr: Expr, x: Expr, lower: Expr, upper: Expr
) -> tuple[list[Expr], list[str]]:
    """Add to the known roots their repeats in other periods, and those that a numeric search finds."""
    notes = []
    period = attempt(1, lambda: sp.periodicity(expr, x)) if expr.has(*TRIGONOMETRIC_FUNCTIONS) else None
    if period:
        if not (lower.is_finite and upper.is_finite):
            lower, upper = choose_one_period(lower, upper, period)
            notes.append(f"These are in one period: add any whole multiple of {period} for the rest.")
        roots = repeat_roots(roots, period, lower, upper)
    notes.append(INCOMPLETE)

    with mp.workdps(DIGITS):
        known = [value_of(root) for root in roots]
        found = attempt(2.5, lambda: find_real_roots(expr, x, value_of(lower), value_of(upper), MAX_ROOTS))
    if found is None:
        return roots, [*notes, "The search for more ran out of time."]
    if len(found) >= MAX_ROOTS:
        notes.append("There are more: give lower and upper to choose a range.")
    new_roots = [recognise_root(root, expr, x) for root in found if not is_among(root, known)]
    return roots + new_roots, notes


def choose_one_period(lower: Expr, upper: Expr, period: Expr) -> tuple[Expr, Expr]:
    """Return a range of one period within an unbounded one. It stops just short, so no root occurs twice."""
    if lower.is_finite:
        start = lower
    elif upper.is_finite:
        start = upper - period
    else:
        start = sp.S.Zero
    return start, start + period * (1 - sp.Rational(1, 10**9))


def repeat_roots(roots: list[Expr], period: Expr, lower: Expr, upper: Expr) -> list[Expr]:
    """Return the roots between lower and upper that differ from the given ones by whole periods."""
    periods = min(int((upper - lower) / period) + 1, MAX_ROOTS)
    repeats = []
    for root in roots:
        first = root - period * sp.floor((root - lower) / period)
        repeats += [first + count * period for count in range(periods)]
    return [root for root in repeats if root <= upper]


def recognise_root(root: Number, expr: Expr, x: Expr) -> Expr:
    """Return a numeric root in exact form if a simple one solves the equation, and otherwise as a decimal."""
    for guess in guess_exact_forms(root):
        if is_among(root, [value_of(guess)]) and satisfies([guess], [expr], [x]):
            return guess
    return to_sympy(root, DIGITS)
