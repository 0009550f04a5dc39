"""Integrates a rational function whose denominator is too hard for SymPy, such as 1/(x^5 - x - 1).

The antiderivative is a rational function, plus a logarithm for each real root of the denominator, and a
logarithm and an arctangent for each pair of complex roots.
"""

import math
from typing import NamedTuple

import sympy as sp
from sympy.integrals.rationaltools import ratint_ratpart

from ..reading.building import Expr

DIGITS = 40


class PolarRoot(NamedTuple):
    radius: Expr
    angle: Expr


def needs_roots(f: Expr, x: Expr) -> bool:
    """Whether f is a quotient of polynomials with rational coefficients that SymPy would integrate badly."""
    if f.free_symbols != {x} or not f.is_rational_function(x):
        return False
    numerator, denominator = (sp.Poly(part, x) for part in sp.fraction(sp.together(f)))
    if not all(coefficient.is_Rational for coefficient in numerator.coeffs() + denominator.coeffs()):
        return False
    _, factors = denominator.factor_list()
    return any(is_hard_for_sympy(factor) for factor, _ in factors)


def is_hard_for_sympy(factor: sp.Poly) -> bool:
    """SymPy manages a quadratic in x or x^2. Beyond that it stalls, or writes a page of Cardano's formula."""
    is_quadratic_in_square = factor.degree() == 4 and all(power % 2 == 0 for (power,) in factor.monoms())
    return bool(factor.degree() > 2 and not is_quadratic_in_square)


def integrate_by_roots(f: Expr, x: Expr) -> Expr:
    numerator, denominator = split_quotient(sp.cancel(f), x)
    polynomial, remainder = numerator.div(denominator)
    # Ostrogradsky's method integrates a part, and leaves a fraction whose denominator has no repeated root.
    rational_part, rest = ratint_ratpart(remainder, denominator, x)
    fractions = sp.Add.make_args(sp.apart(rest, x))
    logarithmic_part = sum(integrate_partial_fraction(fraction, x) for fraction in fractions)
    return polynomial.integrate().as_expr() + sp.factor(rational_part) + logarithmic_part


def split_quotient(f: Expr, x: Expr) -> tuple[sp.Poly, sp.Poly]:
    numerator, denominator = sp.fraction(f)
    return sp.Poly(numerator, x, domain=sp.QQ), sp.Poly(denominator, x, domain=sp.QQ)


def integrate_partial_fraction(fraction: Expr, x: Expr) -> Expr:
    numerator, denominator = split_quotient(sp.together(fraction), x)
    numerator = numerator.quo_ground(denominator.LC())
    denominator = denominator.monic()
    if numerator.monic() == denominator.diff().monic():  # a multiple of g'/g
        return numerator.LC() / denominator.degree() * sp.log(denominator.as_expr())

    # The substitution u = x^step may lower the degree, as u = x^3 does for x^2/(x^6 + 2).
    powers = [power for (power,) in denominator.monoms()] + [power + 1 for (power,) in numerator.monoms()]
    step = math.gcd(*powers)
    if step > 1:
        u = sp.Dummy()
        integrand = sp.cancel(fraction * x).subs(x**step, u) / (step * u)
        return integrate_partial_fraction(sp.cancel(integrand), u).subs(u, x**step)

    if not is_hard_for_sympy(denominator):
        return sp.integrate(fraction, x)
    # The residue at a root is numerator/denominator' there. This polynomial has that value at every root.
    residue = (numerator * denominator.diff().invert(denominator)).rem(denominator)
    return sp.Add(*(term_for_root(root, residue, x) for root in find_polar_roots(denominator)))


def term_for_root(root: PolarRoot, residue: sp.Poly, x: Expr) -> Expr:
    """Return what a root a + ib with the residue p + iq adds to the antiderivative, with its conjugate."""
    radius, angle = root
    a = radius * sp.cos(angle)
    b = radius * sp.sin(angle)
    p = q = sp.S.Zero
    for (power,), coefficient in residue.terms():
        p += coefficient * radius**power * sp.cos(power * angle)
        q += coefficient * radius**power * sp.sin(power * angle)
    if b == 0:
        return p * sp.log(x - a)
    return p * sp.log(x**2 - 2 * a * x + radius**2) - 2 * q * sp.atan((x - a) / b)


def find_polar_roots(polynomial: sp.Poly) -> list[PolarRoot]:
    """Return the roots on or above the real axis.

    They are exact if all have one radius and simple angles, as those of x^n = c do, and otherwise decimals.
    """
    degree = polynomial.degree()
    common_radius = abs(polynomial.TC() / polynomial.LC()) ** sp.Rational(1, degree)
    numeric_roots = []
    exact_roots = []
    for root in polynomial.nroots(DIGITS, maxsteps=500):
        if sp.im(root) < 0:
            continue
        angle = sp.arg(root)
        is_real = angle in (0, sp.pi)
        numeric_roots.append(PolarRoot(abs(root), angle if is_real else angle.n(DIGITS)))
        share_of_pi = sp.Rational((angle / sp.pi).n(DIGITS)).limit_denominator(12 * degree)
        exact_roots.append(PolarRoot(common_radius, share_of_pi * sp.pi))
    return exact_roots if all(map(is_same_root, numeric_roots, exact_roots)) else numeric_roots


def is_same_root(first: PolarRoot, second: PolarRoot) -> bool:
    gaps = (first.radius - second.radius, first.angle - second.angle)
    return all(abs(gap.n(DIGITS)) < 1e-30 for gap in gaps)
