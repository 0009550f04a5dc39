"""The techniques for finding an antiderivative, and the order in which they are tried.

Each technique takes f and x, and returns an antiderivative or None. It may be wrong: the caller checks it.
"""

from collections.abc import Callable, Iterator
from functools import partial

import sympy as sp
from sympy.integrals.manualintegrate import manualintegrate

from ..answers import Method, call_assuming, try_simplify
from ..checking.identities import is_derivative
from ..clock import attempt
from ..reading.building import Expr
from .algebra import as_method
from .rational import integrate_by_roots, needs_roots
from .substitutions import (
    INVERSE_FUNCTIONS,
    TRIGONOMETRIC_FUNCTIONS,
    find_substitutions,
    replace_trigonometric,
)

Technique = Callable[[Expr, Expr], Expr | None]

KINKED_FUNCTIONS = (sp.Abs, sp.sign, sp.Max, sp.Min)
MAX_SUBSTITUTIONS = 4
MAX_UNSIMPLIFIED_OPERATIONS = 25  # A shorter result is left in the form that its technique gave it.


def generate_methods(f: Expr, x: Expr) -> Iterator[Method]:
    """Yield the methods to try: each technique's result, and then repairs of it in case it is refuted."""
    parameters = f.free_symbols - {x}
    for seconds, technique in order_techniques(f, x):
        # Textbooks take parameters to be positive, and SymPy then answers without complex logarithms.
        result = attempt(seconds, partial(call_assuming, technique, f, x, symbols=parameters, positive=True))
        if result is None:
            continue
        for candidate in list_candidates(result, f):
            yield 1, partial(simplify_antiderivative, candidate, x)
            yield as_method(candidate)
            yield 0.6, partial(extend_by_symmetry, candidate, f, x)
            yield 0.6, partial(repair_sign, candidate, f, x)


def order_techniques(f: Expr, x: Expr) -> Iterator[tuple[float, Technique]]:
    """Yield each technique with its seconds. SymPy goes first, except on forms that are known to stall it."""
    radicands = [power.base for power in f.atoms(sp.Pow) if power.base.has(x) and not power.exp.is_Integer]
    has_nested_root = any(not radicand.is_polynomial(x) for radicand in radicands)
    has_parameters = f.free_symbols != {x}

    if needs_roots(f, x):
        yield 4, integrate_by_roots
    if any(call.has(*TRIGONOMETRIC_FUNCTIONS) for call in f.atoms(sp.Abs)):
        yield 1.5, by_constant_sign
    if f.has(*KINKED_FUNCTIONS):
        yield 1.5, by_cases
    if has_nested_root:
        yield 0.5, by_second_derivative
        yield 1.5, by_substitution
    if has_parameters:
        yield 1, by_half_angle
        yield 1, by_completing_square
    yield 1.5, by_sympy
    if f.has(*INVERSE_FUNCTIONS):
        yield 1.5, by_parts
    if not has_nested_root:
        yield 1.5, by_substitution
    yield 1.5, by_half_angle
    yield 1.5, by_completing_square
    yield 1, by_textbook_rules
    yield 1, by_parts
    yield 1, lambda f, x: by_sympy(sp.expand(sp.simplify(f)), x)
    yield 1.5, lambda f, x: call_assuming(by_sympy, sp.factor(f), x, symbols=[x], positive=True)
    yield 5, by_sympy


def find_unchecked(f: Expr, x: Expr) -> Expr | None:
    """Return the first result of the main techniques, for a caller that has a check of its own."""
    for technique in (by_quick_techniques, by_substitution, by_parts):
        result = attempt(1, partial(technique, f, x))
        if result is not None:
            return result
    return None


def list_candidates(result: Expr, f: Expr) -> list[Expr]:
    """Where SymPy answers in cases, the first or the last is often the whole answer, so they go first."""
    if not result.has(sp.Piecewise) or f.has(*KINKED_FUNCTIONS, sp.Piecewise, sp.Heaviside):
        return [result]
    first_case = result.replace(sp.Piecewise, lambda *cases: cases[0].expr)
    last_case = result.replace(sp.Piecewise, lambda *cases: cases[-1].expr)
    real_cases = [case for case in (first_case, last_case) if not case.has(sp.I)]
    return [*real_cases, result]


def simplify_antiderivative(result: Expr, x: Expr) -> Expr:
    """Drop any constant term, and simplify a result that is long."""
    _, result = result.as_independent(x, as_Add=True)
    if sp.count_ops(result) > MAX_UNSIMPLIFIED_OPERATIONS and not result.has(sp.Float):
        return try_simplify(result, 0.5)
    return result


def extend_by_symmetry(result: Expr, f: Expr, x: Expr) -> Expr | None:
    """Extend a result that holds only for positive x, if the integrand is even or odd."""
    mirrored = f.subs(x, -x)
    if mirrored not in (f, -f):
        return None
    extended = result.subs(x, abs(x))
    if mirrored == f:  # An even function has an odd antiderivative.
        extended *= x / abs(x)
    return call_assuming(sp.simplify, extended, symbols=[x], real=True)


def repair_sign(result: Expr, f: Expr, x: Expr) -> Expr | None:
    """Correct a result whose derivative is f in some places and -f in others."""
    ratio = sp.simplify(result.diff(x) / f)
    has_constant_size = is_derivative(sp.S.Zero, ratio**2, x, domain=f)
    return result * ratio if has_constant_size and ratio != 0 else None


def by_sympy(f: Expr, x: Expr) -> Expr | None:
    """Use SymPy's main integrator, unless it answers with functions that few people can read."""
    result = finish_result(sp.integrate(f, x, conds="none"))
    if result is None or result.has(sp.hyper, sp.meijerg, sp.exp_polar):
        return None
    return result


def by_textbook_rules(f: Expr, x: Expr) -> Expr | None:
    return finish_result(manualintegrate(f, x))


def finish_result(result: Expr) -> Expr | None:
    """Write out any sum over the roots of a polynomial. Return None if an integral is left in the result."""
    if result.has(sp.Integral):
        return None
    return result.replace(lambda part: isinstance(part, sp.RootSum), lambda part: part.doit())


def by_cases(f: Expr, x: Expr) -> Expr | None:
    """Rewrite functions such as |x| as cases, which SymPy can integrate if x is real."""

    def integrate_cases(f: Expr, x: Expr) -> Expr | None:
        return by_sympy(sp.piecewise_fold(f.rewrite(sp.Piecewise)), x)

    return call_assuming(integrate_cases, f, x, symbols=[x], real=True)


def by_constant_sign(f: Expr, x: Expr) -> Expr | None:
    """Write |u| as u times its sign, which is constant between the zeros of u, however many there are."""
    signs = {call: sp.Dummy() for call in f.atoms(sp.Abs)}
    result = by_sympy(f.xreplace({call: sign * call.args[0] for call, sign in signs.items()}), x)
    if result is None:
        return None
    return result.xreplace({sign: call.args[0] / call for call, sign in signs.items()})


def by_quick_techniques(f: Expr, x: Expr) -> Expr | None:
    """Integrate the simpler function that a technique such as substitution leaves."""
    if f.is_rational_function(x):
        return by_partial_fractions(f, x)
    result = attempt(0.5, lambda: by_sympy(f, x))
    if result is None:
        result = attempt(0.5, lambda: by_textbook_rules(f, x))
    return result


def by_partial_fractions(f: Expr, x: Expr) -> Expr | None:
    """Integrate a rational function."""
    numerator, denominator = sp.fraction(sp.cancel(f))
    has_parameters = f.free_symbols != {x}
    if has_parameters and not numerator.has(x) and sp.degree(denominator, x) == 2:
        # SymPy needs the sign of the discriminant. The arctangent holds for either sign.
        a, b, c = sp.Poly(denominator, x).all_coeffs()
        root = sp.sqrt(sp.factor(4 * a * c - b**2))
        if root != 0:
            return 2 * numerator * sp.atan((2 * a * x + b) / root) / root
    if needs_roots(f, x):
        return integrate_by_roots(numerator / denominator, x)
    return by_sympy(numerator / denominator, x)


def by_substitution(f: Expr, x: Expr) -> Expr | None:
    u = sp.Dummy("u", positive=True)
    for substitution in find_substitutions(f, x, u)[:MAX_SUBSTITUTIONS]:
        result = by_quick_techniques(substitution.integrand, u)
        if result is not None:
            return result.subs(u, substitution.u_of_x)
    return None


def by_completing_square(f: Expr, x: Expr) -> Expr | None:
    """Turn a quadratic under a square root into a*u^2 + k^2 or a*u^2 - k^2, which are standard forms."""
    u = sp.Dummy("u", real=True)
    k = sp.Dummy("k", positive=True)
    radicands = {power.base for power in f.atoms(sp.Pow) if power.exp.is_Rational and power.exp.q == 2}
    for radicand in radicands:
        if not radicand.is_polynomial(x) or sp.degree(radicand, x) != 2:
            continue
        a, b, c = sp.Poly(radicand, x).all_coeffs()
        shift = b / (2 * a)
        constant = sp.factor(c - b**2 / (4 * a))
        sign = -1 if constant.is_nonpositive else 1
        standard_form = a * u**2 + sign * k**2
        integrand = f.xreplace({radicand: standard_form}).subs(x, u - shift)
        result = by_textbook_rules(integrand, u) or by_sympy(integrand, u)
        if result is not None:
            result = result.replace(sp.Piecewise, lambda *cases: cases[0].expr)
            result = result.subs(standard_form, radicand)
            return result.subs({u: x + shift, k: sp.sqrt(sign * constant)})
    return None


def by_parts(f: Expr, x: Expr) -> Expr | None:
    """Integrate u dv as u*v minus the integral of v du.

    u is a factor that gets simpler when it is differentiated: an inverse function, or else a polynomial.
    """
    factors = sp.Mul.make_args(f)
    choices = [factor for factor in factors if isinstance(factor.as_base_exp()[0], INVERSE_FUNCTIONS)]
    if not choices:
        choices = [factor for factor in factors if factor.has(x) and factor.is_polynomial(x)]
    for u in choices:
        v = by_quick_techniques(f / u, x)
        if v is None:
            continue
        v_du = sp.simplify(v * u.diff(x))
        for technique in (by_quick_techniques, by_substitution):
            integral = technique(v_du, x)
            if integral is not None:
                return u * v - integral
    return None


def by_second_derivative(f: Expr, x: Expr) -> Expr | None:
    """If f'' is k*f for a simple fraction k, as for sqrt(1 + sin(x)), then f'/k is an antiderivative."""
    ratio_at_one_point = (f.diff(x, 2) / f).subs(x, sp.S.Half).evalf(30)
    k = sp.nsimplify(ratio_at_one_point, rational=True)
    if k.is_Rational and k != 0 and k.q < 1000:
        return f.diff(x) / k
    return None


def by_half_angle(f: Expr, x: Expr) -> Expr | None:
    """Substitute t = tan(x/2), which makes a quotient of sines and cosines a rational function of t."""
    t = sp.Dummy("t", real=True)
    sine = 2 * t / (1 + t**2)
    cosine = (1 - t**2) / (1 + t**2)
    f_of_t = replace_trigonometric(sp.expand_trig(f), x, sine, cosine)
    if f_of_t.has(x) or not sp.denom(f).has(x) or not f_of_t.is_rational_function(t):
        return None
    result = by_quick_techniques(sp.factor(f_of_t * 2 / (1 + t**2)), t)
    return None if result is None else result.subs(t, sp.tan(x / 2))
