"""Ways to find an antiderivative, in the order they are worth trying. The check chooses among them."""

from collections.abc import Callable, Iterator
from functools import partial

import sympy as sp
from sympy.integrals.manualintegrate import manualintegrate

from .answers import Method, assuming, shortest, tidy
from .building import Expr
from .check_identities import is_derivative
from .clock import attempt

CIRCULAR = (sp.sin, sp.cos, sp.tan, sp.cot, sp.sec, sp.csc)
INVERSES = (sp.log, sp.asin, sp.acos, sp.atan, sp.asec, sp.acot, sp.asinh, sp.acosh, sp.atanh)
MOST_SUBSTITUTIONS = 4


def methods(f: Expr, x: Expr) -> Iterator[Method]:
    parameters = f.free_symbols - {x}
    ways: list[tuple[float, Callable[[Expr, Expr], Expr]]] = [
        (1.5, plain),
        (1.5, by_substitution),
        (1, by_rules),
        (1, by_parts),
        (1.5, by_half_angle),
        (1, lambda f, x: plain(sp.expand(sp.simplify(f)), x)),
        (1.5, lambda f, x: assuming(plain, sp.factor(f), x, symbols=[x], positive=True)),
        (5, plain),
    ]
    if f.has(sp.Abs, sp.sign, sp.Max, sp.Min):
        ways.insert(
            0, (1.5, lambda f, x: assuming(plain, f.rewrite(sp.Piecewise), x, symbols=[x], real=True))
        )
        ways.insert(0, (1.5, lambda f, x: assuming(piecewise, f, x, symbols=[x], real=True)))
    for seconds, way in ways:
        # Textbooks take parameters to be positive, and SymPy then answers without complex logarithms.
        found = attempt(seconds, partial(assuming, way, f, x, symbols=parameters, positive=True))
        if found is not None and not found.has(sp.Integral):
            yield 1, partial(neat, found, x)
            yield 0.3, partial(lambda form: form, found)
            yield from ((1, partial(repair, found, f, x)) for repair in (by_symmetry, by_sign))


def neat(result: Expr, x: Expr) -> Expr:
    result = result.as_independent(x, as_Add=True)[1]
    return tidy(result, 0.5) if sp.count_ops(result) > 25 else result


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
        return plain(sp.cancel(f), x)
    result = attempt(0.5, lambda: plain(f, x))
    return attempt(0.5, lambda: by_rules(f, x)) if result is None else result


def by_substitution(f: Expr, x: Expr) -> Expr | None:
    """Try u = g(x) for the parts g of the integrand, taking those that leave a rational function first."""
    u = sp.Dummy("u", positive=True)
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
    if isinstance(g, sp.sin | sp.cos | sp.tan):
        s, c, angle = sp.Dummy("s"), sp.Dummy("c"), g.args[0]
        table = {sp.sin: s, sp.cos: c, sp.tan: s / c, sp.cot: c / s, sp.sec: 1 / c, sp.csc: 1 / s}
        ratio = (f / g.diff(x)).xreplace({name(angle): value for name, value in table.items()})
        other, steps = {
            sp.sin: (c, [(s, u), (c**2, 1 - u**2)]),
            sp.cos: (s, [(c, u), (s**2, 1 - u**2)]),
            sp.tan: (c, [(s, u * c), (c**2, 1 / (1 + u**2))]),
        }[g.func]
        ratio = sp.cancel(ratio.subs(*steps[0])).subs(other, sp.sqrt(steps[1][1]))
        is_even = sp.cancel((f / g.diff(x)).xreplace({n(angle): v for n, v in table.items()}).subs(*steps[0]))
        return (
            None
            if ratio.has(x) or sp.cancel(is_even - is_even.subs(other, -other)) != 0
            else sp.factor(ratio)
        )
    ratio = (f.rewrite(sp.sinh, sp.cosh, sp.tanh, sp.exp) if g == sp.exp(x) else f) / g.diff(x)
    ratio = ratio.subs(g, u)
    if ratio.has(x):
        inverse = sp.solve(g - u, x, check=False, simplify=False)
        ratio = ratio.subs(x, inverse[-1]) if inverse else ratio
    return None if ratio.has(x) else shortest(sp.factor(ratio), ratio)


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


def by_half_angle(f: Expr, x: Expr) -> Expr | None:
    """t = tan(x/2) makes any rational function of sines and cosines a rational function of t."""
    t = sp.Dummy("t", real=True)
    s, c = 2 * t / (1 + t**2), (1 - t**2) / (1 + t**2)
    values = (s, c, s / c, c / s, 1 / c, 1 / s)
    rational = sp.expand_trig(f).xreplace(
        {name(x): value for name, value in zip(CIRCULAR, values, strict=True)}
    )
    if rational.has(x) or (result := quickly(sp.factor(rational * 2 / (1 + t**2)), t)) is None:
        return None
    return result.subs(t, sp.tan(x / 2))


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
