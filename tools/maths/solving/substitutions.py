"""Finds the substitutions u = g(x) that turn an integral in x into one in u alone."""

import math
from functools import partial
from typing import NamedTuple

import sympy as sp

from ..answers import choose_shortest
from ..clock import attempt
from ..reading.building import Expr

TRIGONOMETRIC_FUNCTIONS = (sp.sin, sp.cos, sp.tan, sp.cot, sp.sec, sp.csc)
INVERSE_FUNCTIONS = (sp.log, sp.asin, sp.acos, sp.atan, sp.asec, sp.acot, sp.asinh, sp.acosh, sp.atanh)


class Substitution(NamedTuple):
    u_of_x: Expr
    integrand: Expr  # in terms of u


def find_substitutions(f: Expr, x: Expr, u: Expr) -> list[Substitution]:
    """Return the substitutions that work: first those that leave a rational function, then by length."""
    if len(find_angles(f)) > 1:
        f = sp.expand_trig(f)  # This writes sin(2x) in terms of the angle x.
    substitutions = []
    for g in list_inner_functions(f, x):
        integrand = attempt(0.2, partial(change_variable, f, x, g, u))
        if integrand is not None:
            substitutions.append(Substitution(g, integrand))

    def difficulty(substitution: Substitution) -> tuple[bool, int]:
        return not substitution.integrand.is_rational_function(u), sp.count_ops(substitution.integrand)

    return sorted(substitutions, key=difficulty)


def find_angles(f: Expr) -> set[Expr]:
    return {call.args[0] for call in f.atoms(*TRIGONOMETRIC_FUNCTIONS)}


def list_inner_functions(f: Expr, x: Expr) -> list[Expr]:
    """Return the functions of x that are worth trying as u."""
    candidates = []
    powers = [power for power in f.atoms(sp.Pow) if power.has(x)]
    roots = [power for power in powers if power.exp.is_Rational and not power.exp.is_Integer]
    for root in roots:
        # Where both x^(1/2) and x^(1/3) occur, x^(1/6) removes them both.
        indices = [other.exp.q for other in roots if other.base == root.base]
        candidates.append(root.base ** sp.Rational(1, math.lcm(*indices)))
    if f.has(sp.exp, sp.sinh, sp.cosh, sp.tanh):
        candidates.append(sp.exp(x))
    for angle in find_angles(f):
        candidates += [sp.sin(angle), sp.cos(angle), sp.tan(angle)]
    candidates += f.atoms(sp.exp, *INVERSE_FUNCTIONS)
    candidates += [call.args[0] for call in f.atoms(sp.Function)]
    candidates.append(x**2)
    return [g for g in dict.fromkeys(candidates) if isinstance(g, sp.Expr) and g.has(x) and g != x]


def change_variable(f: Expr, x: Expr, g: Expr, u: Expr) -> Expr | None:
    """Return the integrand in terms of u = g(x), or None if x cannot be removed from it."""
    integrand = f / g.diff(x)
    if isinstance(g, sp.sin | sp.cos | sp.tan):
        integrand = substitute_trigonometric(integrand, g, u)
    else:
        integrand = substitute_by_inverting(integrand, x, g, u)
    if integrand is None or integrand.has(x):
        return None
    return choose_shortest(sp.factor(integrand), integrand)


def substitute_trigonometric(expr: Expr, g: Expr, u: Expr) -> Expr | None:
    """Put u for g, which is a sine, a cosine or a tangent.

    That leaves a sine or a cosine of which only the square is known, so it may occur only in even powers.
    """
    leftover = sp.Dummy()
    if isinstance(g, sp.sin):
        sine, cosine = u, leftover
        leftover_squared = 1 - u**2
    elif isinstance(g, sp.cos):
        sine, cosine = leftover, u
        leftover_squared = 1 - u**2
    else:
        sine, cosine = u * leftover, leftover
        leftover_squared = 1 / (1 + u**2)
    expr = sp.factor(replace_trigonometric(expr, g.args[0], sine, cosine))
    is_even = sp.cancel(expr - expr.subs(leftover, -leftover)) == 0
    return expr.subs(leftover, sp.sqrt(leftover_squared)) if is_even else None


def substitute_by_inverting(expr: Expr, x: Expr, g: Expr, u: Expr) -> Expr | None:
    """Put u for g, and then remove any x that is left by solving u = g(x) for it."""
    if g == sp.exp(x):
        expr = expr.rewrite(sp.sinh, sp.cosh, sp.tanh, sp.exp)
    expr = expr.subs(g, u)
    if not expr.has(x):
        return expr
    inverses = sp.solve(g - u, x, check=False, simplify=False)
    if not inverses:
        return None
    result = expr.subs(x, inverses[-1])
    # Where there are several inverses, as for u = x^2, it must not matter which one is used.
    if len(inverses) > 1 and sp.simplify(expr.subs(x, inverses[0]) - result) != 0:
        return None
    return result


def replace_trigonometric(f: Expr, angle: Expr, sine: Expr, cosine: Expr) -> Expr:
    """Replace all six functions of an angle, given what stands for its sine and its cosine."""
    return f.xreplace(
        {
            sp.sin(angle): sine,
            sp.cos(angle): cosine,
            sp.tan(angle): sine / cosine,
            sp.cot(angle): cosine / sine,
            sp.sec(angle): 1 / cosine,
            sp.csc(angle): 1 / sine,
        }
    )
