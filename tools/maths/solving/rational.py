"""Every rational function has an antiderivative: a fraction, and a logarithm or arctangent for each root."""

import math
from collections.abc import Iterator

import sympy as sp
from sympy.integrals.rationaltools import ratint_ratpart

from ..reading.building import Expr

DIGITS = 40


def needs_roots(f: Expr, x: Expr) -> bool:
    if f.free_symbols != {x} or not f.is_rational_function(x):
        return False
    top, bottom = (sp.Poly(part, x) for part in sp.fraction(sp.together(f)))
    is_exact = all(c.is_Rational for c in (*top.coeffs(), *bottom.coeffs()))
    return is_exact and any(is_hard(factor) for factor, _ in bottom.factor_list()[1])


def is_hard(factor: sp.Poly) -> bool:
    """SymPy manages a quadratic in x or x^2. Beyond that it stalls, or writes a page of Cardano's formula."""
    return bool(factor.degree() > 2 and not (factor.degree() == 4 and factor.deflate()[0][0] > 1))


def by_roots(f: Expr, x: Expr) -> Expr:
    top, bottom = (sp.Poly(part, x, domain=sp.QQ) for part in sp.fraction(sp.cancel(f)))
    whole, top = top.div(bottom)
    fraction, rest = ratint_ratpart(top, bottom, x)
    total = whole.integrate().as_expr() + sp.factor(fraction)
    return total + sum(of_partial_fraction(term, x) for term in sp.Add.make_args(sp.apart(rest, x)))


def of_partial_fraction(term: Expr, x: Expr) -> Expr:
    top, bottom = (sp.Poly(part, x, domain=sp.QQ) for part in sp.fraction(sp.together(term)))
    top, bottom = top.quo_ground(bottom.LC()), bottom.monic()
    step = math.gcd(*(k for (k,) in bottom.monoms()), *(k + 1 for (k,) in top.monoms()))
    if top.monic() == bottom.diff().monic():
        return top.LC() / bottom.degree() * sp.log(bottom.as_expr())
    if step > 1:  # such as u = x^3 in x^2/(x^6 + 2)
        lowered = sp.cancel(term * x).subs(x**step, u := sp.Dummy()) / (step * u)
        return of_partial_fraction(sp.cancel(lowered), u).subs(u, x**step)
    return sp.Add(*terms(top, bottom, x)) if is_hard(bottom) else sp.integrate(term, x)


def terms(top: sp.Poly, bottom: sp.Poly, x: Expr) -> Iterator[Expr]:
    """A root a + ib with the residue p + iq, together with its conjugate."""
    residue = (top * bottom.diff().invert(bottom)).rem(bottom)
    for radius, angle in polar_roots(bottom):
        a, b = radius * sp.cos(angle), radius * sp.sin(angle)
        p, q = (
            sum(c * radius**k * part(k * angle) for (k,), c in residue.terms()) for part in (sp.cos, sp.sin)
        )
        if b == 0:
            yield p * sp.log(x - a)
        else:
            yield p * sp.log(x**2 - 2 * a * x + radius**2) - 2 * q * sp.atan((x - a) / b)


def polar_roots(polynomial: sp.Poly) -> list[tuple[Expr, Expr]]:
    """Those on or above the real line. They are exact if they lie as the roots of x^n = c do."""
    degree = polynomial.degree()
    roots = [(abs(root), sp.arg(root)) for root in polynomial.nroots(DIGITS, 500) if sp.im(root) >= 0]
    radius = abs(polynomial.TC() / polynomial.LC()) ** sp.Rational(1, degree)
    exact = [
        (radius, sp.Rational((angle / sp.pi).n(DIGITS)).limit_denominator(12 * degree) * sp.pi)
        for _, angle in roots
    ]
    gaps = (
        abs((a - b).n(DIGITS)) for pair in zip(roots, exact, strict=True) for a, b in zip(*pair, strict=True)
    )
    if all(gap < 1e-30 for gap in gaps):
        return exact
    return [(size, angle if angle in (0, sp.pi) else angle.n(DIGITS)) for size, angle in roots]
