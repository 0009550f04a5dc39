"""Ways to find an antiderivative, in the order they are worth trying. The check chooses among them."""

from collections.abc import Callable, Iterator
from functools import partial

import sympy as sp
from sympy.integrals.manualintegrate import manualintegrate

from ..answers import Method, assuming, shortest, tidy
from ..checking.identities import is_derivative
from ..clock import attempt
from ..reading.building import Expr
from .rational import by_roots, needs_roots

CIRCULAR = (sp.sin, sp.cos, sp.tan, sp.cot, sp.sec, sp.csc)
INVERSES = (sp.log, sp.asin, sp.acos, sp.atan, sp.asec, sp.acot, sp.asinh, sp.acosh, sp.atanh)
MOST_SUBSTITUTIONS = 4


def methods(f: Expr, x: Expr) -> Iterator[Method]:
    for seconds, way in ways(f, x):
        # Textbooks take parameters to be positive, and SymPy then answers without complex logarithms.
        found = attempt(seconds, partial(assuming, way, f, x, symbols=f.free_symbols - {x}, positive=True))
        for form in [] if found is None else variants(found, f):
            yield 1, partial(neat, form, x)
            yield 0.3, partial(lambda form: form, form)
            yield from ((0.6, partial(repair, form, f, x)) for repair in (by_symmetry, by_sign))


def ways(f: Expr, x: Expr) -> Iterator[tuple[float, Callable[[Expr, Expr], Expr]]]:
    """SymPy's integrator goes first, except on the shapes that are known to stall it."""
    roots = [power.base for power in f.atoms(sp.Pow) if power.base.has(x) and not power.exp.is_Integer]
    has_parameters = f.free_symbols != {x}
    is_nested = any(not base.is_polynomial(x) for base in roots)
    if needs_roots(f, x):
        yield 4, by_roots
    if f.has(sp.Abs, sp.sign, sp.Max, sp.Min):
        yield 1.5, lambda f, x: assuming(piecewise, f, x, symbols=[x], real=True)
    if is_nested:
        yield from ((0.5, by_curvature), (1.5, by_substitution))
    if has_parameters:
        yield from ((1, by_half_angle), (1, by_completing_square))
    yield 1.5, plain
    if f.has(*INVERSES):
        yield 1.5, by_parts
    if not is_nested:
        yield 1.5, by_substitution
    yield from ((1.5, by_half_angle), (1.5, by_completing_square), (1, by_rules), (1, by_parts))
    yield 1, lambda f, x: plain(sp.expand(sp.simplify(f)), x)
    yield 1.5, lambda f, x: assuming(plain, sp.factor(f), x, symbols=[x], positive=True)
    yield 5, plain


def variants(result: Expr, f: Expr) -> list[Expr]:
    """Where SymPy answers in cases, one of them is often the whole answer for a real integrand."""
    if not result.has(sp.Piecewise) or f.has(sp.Abs, sp.sign, sp.Max, sp.Min, sp.Piecewise, sp.Heaviside):
        return [result]
    cases = [result.replace(sp.Piecewise, lambda *pieces, n=n: pieces[n][0]) for n in (0, -1)]
    return [*(case for case in cases if not case.has(sp.I)), result]


def neat(result: Expr, x: Expr) -> Expr:
    result = result.as_independent(x, as_Add=True)[1]
    return tidy(result, 0.5) if sp.count_ops(result) > 25 and not result.has(sp.Float) else result


def finished(result: Expr) -> Expr | None:
    if result.has(sp.Integral):
        return None
    return result.replace(lambda part: isinstance(part, sp.RootSum), lambda part: part.doit())


def plain(f: Expr, x: Expr) -> Expr | None:
    result = finished(sp.integrate(f, x, conds="none"))
    is_obscure = result is not None and result.has(sp.hyper, sp.meijerg, sp.exp_polar)
    return None if is_obscure else result


def piecewise(f: Expr, x: Expr) -> Expr | None:
    return plain(sp.piecewise_fold(f.rewrite(sp.Piecewise)), x)


def by_rules(f: Expr, x: Expr) -> Expr | None:
    return finished(manualintegrate(f, x))


def quickly(f: Expr, x: Expr) -> Expr | None:
    if f.is_rational_function(x):
        top, bottom = sp.fraction(sp.cancel(f))
        if f.free_symbols != {x} and not top.has(x) and sp.degree(bottom, x) == 2:
            # SymPy needs the sign of the discriminant. The arctangent holds for either sign.
            a, b, c = sp.Poly(bottom, x).all_coeffs()
            if root := sp.sqrt(sp.factor(4 * a * c - b**2)):
                return 2 * top * sp.atan((2 * a * x + b) / root) / root
        return (by_roots if needs_roots(f, x) else plain)(top / bottom, x)
    result = attempt(0.5, lambda: plain(f, x))
    return attempt(0.5, lambda: by_rules(f, x)) if result is None else result


def by_substitution(f: Expr, x: Expr) -> Expr | None:
    """Try u = g(x) for the parts g of the integrand, taking those that leave a rational function first."""
    u = sp.Dummy("u", positive=True)
    if len({part.args[0] for part in f.atoms(*CIRCULAR)}) > 1:
        f = sp.expand_trig(f)
    changes = [
        (g, h) for g in inner_parts(f, x) if (h := attempt(0.2, partial(in_terms_of, f, x, g, u))) is not None
    ]
    changes.sort(key=lambda change: (not change[1].is_rational_function(u), sp.count_ops(change[1])))
    for g, integrand in changes[:MOST_SUBSTITUTIONS]:
        if (result := quickly(integrand, u)) is not None:
            return result.subs(u, g)
    return None


def inner_parts(f: Expr, x: Expr) -> list[Expr]:
    roots = [
        part for part in f.atoms(sp.Pow) if part.exp.is_Rational and not part.exp.is_Integer and part.has(x)
    ]
    parts = [
        r.base ** sp.Rational(1, sp.ilcm(1, *(o.exp.q for o in roots if o.base == r.base))) for r in roots
    ]
    parts += [sp.exp(x)] if f.has(sp.exp, sp.sinh, sp.cosh, sp.tanh) else []
    for angle in {part.args[0] for part in f.atoms(*CIRCULAR)}:
        parts += [sp.sin(angle), sp.cos(angle), sp.tan(angle)]
    parts += [*f.atoms(sp.exp, *INVERSES), *(part.args[0] for part in f.atoms(sp.Function)), x**2]
    return [part for part in dict.fromkeys(parts) if isinstance(part, sp.Expr) and part.has(x) and part != x]


def in_terms_of(f: Expr, x: Expr, g: Expr, u: Expr) -> Expr | None:
    """f dx as a function of u = g(x), if it is one."""
    ratio = f / g.diff(x)
    if isinstance(g, sp.sin | sp.cos | sp.tan):
        # Of the sine and the cosine, the one that is not u must be left only in even powers.
        other = sp.Dummy()
        sine, cosine, square = {
            sp.sin: (u, other, 1 - u**2),
            sp.cos: (other, u, 1 - u**2),
            sp.tan: (u * other, other, 1 / (1 + u**2)),
        }[g.func]
        ratio = sp.factor(in_sine_and_cosine(ratio, g.args[0], sine, cosine))
        if sp.cancel(ratio - ratio.subs(other, -other)) != 0:
            return None
        ratio = ratio.subs(other, sp.sqrt(square))
    else:
        ratio = (ratio.rewrite(sp.sinh, sp.cosh, sp.tanh, sp.exp) if g == sp.exp(x) else ratio).subs(g, u)
        if ratio.has(x) and len(inverse := sp.solve(g - u, x, check=False, simplify=False)) == 1:
            ratio = ratio.subs(x, inverse[0])
        elif (
            ratio.has(x)
            and inverse
            and sp.simplify(ratio.subs(x, inverse[0]) - ratio.subs(x, inverse[-1])) == 0
        ):
            ratio = ratio.subs(x, inverse[-1])
    return None if ratio.has(x) else shortest(sp.factor(ratio), ratio)


def in_sine_and_cosine(f: Expr, angle: Expr, sine: Expr, cosine: Expr) -> Expr:
    values = (sine, cosine, sine / cosine, cosine / sine, 1 / cosine, 1 / sine)
    return f.xreplace({name(angle): value for name, value in zip(CIRCULAR, values, strict=True)})


def by_completing_square(f: Expr, x: Expr) -> Expr | None:
    """Under a root, a quadratic becomes k^2 - u^2, u^2 - k^2 or u^2 + k^2, which are in every table."""
    u, k = sp.Dummy("u", real=True), sp.Dummy("k", positive=True)
    for base in {power.base for power in f.atoms(sp.Pow) if power.exp.is_Rational and power.exp.q == 2}:
        if base.is_polynomial(x) and sp.degree(base, x) == 2:
            a, b, c = sp.Poly(base, x).all_coeffs()
            rest = sp.factor(c - b**2 / (4 * a))
            sign = -1 if rest.is_nonpositive else 1
            shifted = f.xreplace({base: a * u**2 + sign * k**2}).subs(x, u - b / (2 * a))
            result = by_rules(shifted, u) or plain(shifted, u)
            if result is not None:
                result = result.replace(sp.Piecewise, lambda *pieces: pieces[0][0])
                return result.subs(a * u**2 + sign * k**2, base).subs(
                    {u: x + b / (2 * a), k: sp.sqrt(sign * rest)}
                )
    return None


def by_parts(f: Expr, x: Expr) -> Expr | None:
    """A logarithm or an inverse function gets simpler when it is differentiated, and so does a power of x."""
    factors = sp.Mul.make_args(f)
    choices = [part for part in factors if isinstance(part.as_base_exp()[0], INVERSES)]
    for u in choices or [part for part in factors if part.has(x) and part.is_polynomial(x)]:
        if (v := quickly(f / u, x)) is not None:
            rest = sp.simplify(v * u.diff(x))
            for way in (quickly, by_substitution):
                if (integral := way(rest, x)) is not None:
                    return u * v - integral
    return None


def by_curvature(f: Expr, x: Expr) -> Expr | None:
    """If f'' is k*f, as for sqrt(1 + sin(x)), then f'/k is an antiderivative."""
    k = sp.nsimplify((f.diff(x, 2) / f).subs(x, sp.S.Half).evalf(30), rational=True)
    return f.diff(x) / k if k.is_Rational and k and k.q < 1000 else None


def by_half_angle(f: Expr, x: Expr) -> Expr | None:
    """t = tan(x/2) makes any rational function of sines and cosines a rational function of t."""
    t = sp.Dummy("t", real=True)
    rational = in_sine_and_cosine(sp.expand_trig(f), x, 2 * t / (1 + t**2), (1 - t**2) / (1 + t**2))
    if rational.has(x) or not sp.denom(f).has(x) or not rational.is_rational_function(t):
        return None
    result = quickly(sp.factor(rational * 2 / (1 + t**2)), t)
    return None if result is None else result.subs(t, sp.tan(x / 2))


def by_symmetry(result: Expr, f: Expr, x: Expr) -> Expr | None:
    """Extend a result that holds only for positive x, if the integrand is even or odd."""
    mirrored = f.subs(x, -x)
    if mirrored not in (f, -f):
        return None
    extended = result.subs(x, abs(x)) * (x / abs(x) if mirrored == f else 1)
    return assuming(sp.simplify, extended, symbols=[x], real=True)


def by_sign(result: Expr, f: Expr, x: Expr) -> Expr | None:
    """Mend a result whose derivative is f in some places and -f in others."""
    ratio = sp.simplify(result.diff(x) / f)
    return result * ratio if is_derivative(sp.S.Zero, ratio**2, x, domain=f) and ratio != 0 else None
