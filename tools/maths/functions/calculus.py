"""Calculus in several variables, transforms, and other named functions of a formula."""

from collections.abc import Callable
from functools import cache, partial
from itertools import combinations
from typing import Any

import mpmath as mp
import sympy as sp

from ..answers import assuming, tidy
from ..checking import integrals, sums
from ..checking.identities import is_same
from ..checking.matrices import eliminate
from ..checking.numbers import Number, Values, agree, all_agree, function_of, samples, to_sympy, value_of
from ..checking.roots import satisfies
from ..limits import Refusal
from ..reading.building import Expr
from .table import Row, difference

X, Y, Z, S, T = sp.symbols("x y z s t")
Slope = Callable[..., Any]  # the derivative of a formula by some variables: exact, or by finite differences


def variable_of(f: Expr, given: Expr | None, usual: Expr) -> Expr:
    if given or usual in f.free_symbols or not f.free_symbols:
        return given or usual
    if len(f.free_symbols) > 1:
        raise Refusal("Name the variable after the formula, as in apart(f, x) or laplace(f, t, s).")
    return next(iter(f.free_symbols))


def operator(takes: str, define: Callable[[Slope, Expr, list[Expr]], Any], is_field: bool = False) -> Row:
    def axes(f: Expr, given: list[Expr] | None) -> list[Expr]:
        names = sorted(sp.Matrix([f]).free_symbols, key=str)
        chosen = given or ([X, Y, Z][: len(f)] if is_field else names)
        if is_field and (len(f) != len(chosen) or (names and not set(names) & set(chosen))):
            raise Refusal("Give one variable for each component, as in divergence([u*v, v], [u, v]).")
        return chosen

    def find(f: Expr, given: list[Expr] | None) -> Expr:
        def slope(g: Expr, *by: Expr) -> Expr:
            return tidy(assuming(sp.diff, g, *by, symbols=g.free_symbols | set(by), real=True), 0.2)

        result = define(slope, f, axes(f, given))
        return sp.Matrix(result) if isinstance(result, list) else tidy(result)

    def check(result: Expr, f: Expr, given: list[Expr] | None) -> bool | None:
        def pair(at: Values) -> tuple[Number, Number]:
            expected = sp.flatten([define(partial(slope_at, at), f, axes(f, given))])
            cells = zip(result if result.is_Matrix else [result], expected, strict=True)
            return mp.fsum(abs(value_of(cell, at) - number) for cell, number in cells), 0

        names = sp.Matrix([f]).free_symbols | set(axes(f, given))
        return all_agree(agree(partial(pair, at)) for at in samples(names, 4, signed=True))

    def note(f: Expr, given: list[Expr] | None) -> str:
        return f"The variables are {', '.join(map(str, axes(f, given)))}."

    return Row(f"{takes} symbols", find, check, "finite differences", note)


def slope_at(at: Values, f: Expr, *by: Expr) -> Number:
    names = list(dict.fromkeys(by))
    return mp.diff(
        lambda *point: value_of(f, {**at, **dict(zip(names, point, strict=True))}),
        [at[name] for name in names],
        [by.count(name) for name in names],
    )


def cartesian(axes: list[Expr]) -> list[Expr]:
    if {"r", "rho", "theta", "phi"} & set(map(str, axes)):
        raise Refusal("This is for Cartesian coordinates. For polar ones, write out the formula with diff.")
    return axes


def curl(d: Slope, field: list[Expr], axes: list[Expr]) -> Expr:
    def turn(i: int, j: int) -> Expr:
        return d(field[j], axes[i]) - d(field[i], axes[j])

    return {2: lambda: turn(0, 1), 3: lambda: [turn(1, 2), turn(2, 0), turn(0, 1)]}[len(cartesian(axes))]()


def curve(equation: Expr, y: Expr | None, x: Expr | None) -> tuple[Expr, Expr, Expr]:
    return difference(equation), y or Y, x or X


def implicit(equation: Expr, y: Expr | None, x: Expr | None, order: int) -> Expr:
    return tidy(sp.idiff(*curve(equation, y, x), order or 1))


def is_implicit(result: Expr, equation: Expr, y: Expr | None, x: Expr | None, order: int) -> bool | None:
    """The formula holds along every level curve, so the one through a sample point is traced."""
    f, y, x = curve(equation, y, x)

    def pair(at: Values) -> tuple[Number, Number]:
        def height(place: Number) -> Number:
            level = function_of(f, y, {**at, x: place})
            return mp.findroot(lambda v: level(v) - value_of(f, at), (at[y], at[y] + 1e-20), verify=False)

        return value_of(result, at), mp.diff(height, at[x], order or 1)

    return all_agree(agree(partial(pair, at)) for at in samples(f.free_symbols | {x, y}, 3))


def laplace(f: Expr, t: Expr | None, s: Expr | None, _: int) -> Expr:
    transform = partial(sp.laplace_transform, noconds=True)
    t, s = variable_of(f, t, T), s or S
    result = assuming(transform, f, t, s, symbols=f.free_symbols - {t, s}, positive=True)
    return None if f.has(s) else tidy(result)


def inverse_laplace(f: Expr, s: Expr | None, t: Expr | None) -> Expr:
    s, t = variable_of(f, s, S), t or T
    result = assuming(sp.inverse_laplace_transform, f, s, t, symbols=f.free_symbols - {s, t}, positive=True)
    return None if f.has(t) else result.subs(sp.Heaviside(t), 1)


def is_transform(image: Expr, f: Expr, t: Expr, s: Expr) -> bool | None:
    """By the defining integral, at the first two rates at which it converges."""
    values, outcomes = next(samples((f.free_symbols | image.free_symbols) - {s, t}, 1)), []
    for rate in (0.7, 3.3, 13.7, 101.3):
        at = values | {s: mp.mpf(rate)}
        expected = integrals.estimate(f * sp.exp(-s * t), t, sp.S.Zero, sp.oo, at, counts_start=True)
        if expected and mp.isfinite(expected.value):
            with mp.workdps(50):
                outcomes.append(integrals.is_near(value_of(image, at), expected))
        if len(outcomes) == 2:
            break
    return all_agree(outcomes)


def is_residue(result: Expr, f: Expr, z: Expr, point: Expr) -> bool | None:
    at = next(samples((f.free_symbols | point.free_symbols) - {z}, 1))
    with mp.workdps(200):
        centre, g = value_of(point, at), function_of(f, z, at)
        mean = mp.fsum(g(centre + step / 10**8) * step / 10**8 for step in mp.unitroots(32)) / 32
        return bool(abs(mean - value_of(result, at)) <= abs(mean) * 1e-20 + 1e-100)


def converges(term: Expr, n: Expr | None) -> Expr:
    n = variable_of(term, n, sp.Symbol("n"))
    if term.free_symbols - {n}:
        raise Refusal("That depends on the other letters. Give them values, or take the limit of the ratio.")
    if term.has(sp.factorial, sp.binomial):  # the ratio test, on which SymPy's own stalls
        ratio = abs(sp.limit(sp.combsimp(term.subs(n, n + 1) / term), n, sp.oo))
        if ratio != 1:
            return ratio < 1
    return assuming(
        lambda a, k: sp.Sum(a, (k, 10, sp.oo)).is_convergent(), term, n, symbols=[n], integer=True
    )


def is_convergence(result: Expr, term: Expr, n: Expr | None) -> bool | None:
    total = sums.estimate(function_of(term, variable_of(term, n, sp.Symbol("n"))), 10, mp.inf)
    return None if total is None else bool(mp.isfinite(total.value)) == bool(result)


def is_wronskian(result: Expr, fs: list[Expr], x: Expr | None) -> bool | None:
    def pair(at: Values) -> tuple[Number, Number]:
        rows = [[mp.diff(function_of(f, by, at), at[by], n) for f in fs] for n in range(len(fs))]
        return value_of(result, at), eliminate(mp.matrix(rows))

    by = variable_of(sp.Tuple(*fs), x, X)
    return all_agree(agree(partial(pair, at)) for at in samples(sp.Tuple(*fs, by).free_symbols, 3))


def divided(top: Expr, bottom: Expr, x: Expr | None) -> dict[str, Expr]:
    parts = divmod(top, bottom) if (top / bottom).is_number else sp.div(top, bottom, variable_of(top, x, X))
    return dict(zip(("quotient", "remainder"), parts, strict=True))


def is_discriminant(result: Expr, f: Expr, x: Expr | None) -> bool:
    """From the gaps between the roots."""
    with mp.workdps(40):
        at = next(samples(f.free_symbols, 1))
        terms = [value_of(c, at) for c in sp.Poly(f, variable_of(f, x, X)).all_coeffs()]
        roots = mp.polyroots(terms, maxsteps=500, extraprec=400)
        gaps = mp.fprod((a - b) ** 2 for a, b in combinations(roots, 2)) * terms[0] ** (2 * len(roots) - 2)
        return bool(abs(gaps - value_of(result, at)) <= 1e-15 * abs(gaps) + 1e-30)


def root_near(equation: Expr, x: Expr, start: Expr) -> Expr:
    with mp.workdps(40):
        return to_sympy(mp.findroot(function_of(difference(equation), x), value_of(start)), 30)


def waves(span: list[Expr], terms: int) -> list[Expr]:
    x, a, b = span
    return [
        sp.S.One,
        *(wave(2 * sp.pi * k * x / (b - a)) for k in range(1, terms + 1) for wave in (sp.cos, sp.sin)),
    ]


def fourier_series(f: Expr, span: list[Expr], terms: int) -> Expr:
    shares = {w: sp.integrate(f * w, tuple(span)) * (1 if w == 1 else 2) for w in waves(span, terms)}
    return sp.Add(*(sp.factor(share / (span[2] - span[1])) * w for w, share in shares.items()))


def is_fourier_series(result: Expr, f: Expr, span: list[Expr], terms: int) -> bool:
    """What is left over has no part along any of the waves."""
    at = next(samples(sp.Tuple(f, *span).free_symbols, 1))
    with mp.workdps(20):
        points = integrals.breaks(f, span[0], value_of(span[1], at), value_of(span[2], at), at)
        left = cache(function_of(f - result, span[0], at))
        size = mp.quad(function_of(abs(f), span[0], at), points, maxdegree=3)
        shapes = (function_of(w, span[0], at) for w in waves(span, terms))
        return all(abs(mp.quad(lambda t, w=w: left(t) * w(t), points)) <= 1e-12 * size for w in shapes)


def is_fourier_transform(result: Expr, f: Expr, x: Expr, k: Expr) -> bool | None:
    at = next(samples(f.free_symbols - {x} | {k}, 1))
    at[k] /= 8
    parts = [
        integrals.estimate(f * wave(2 * sp.pi * k * x), x, -sp.oo, sp.oo, at) for wave in (sp.cos, sp.sin)
    ]
    with mp.workdps(40):
        even, odd = parts
        total = even and odd and integrals.Estimate(even.value - 1j * odd.value, even.error + odd.error)
        return integrals.is_near(value_of(result, at), total)


DEFINED = "the defining integral, by quadrature"
ONE_SIDED = "This is the one-sided transform, for t > 0. Other letters are taken to be positive."
ROWS = {
    "wronskian": Row(
        "list symbol",
        lambda fs, x: tidy(sp.wronskian(fs, variable_of(sp.Tuple(*fs), x, X))),
        is_wronskian,
        "finite differences",
    ),
    "div": Row(
        "formula formula symbol",
        divided,
        lambda r, a, b, _: is_same(r["quotient"] * b + r["remainder"], a),
        "multiplied back",
    ),
    "discriminant": Row(
        "formula symbol",
        lambda f, x: sp.discriminant(f, variable_of(f, x, X)),
        is_discriminant,
        "the numeric roots",
    ),
    "nsolve": Row(
        "equation symbol number",
        root_near,
        lambda r, e, x, _: satisfies([r], [difference(e)], [x]),
        "substituted back",
        "This is one solution; there may be others.",
    ),
    "fourier_series": Row(
        "formula list count",
        fourier_series,
        is_fourier_series,
        "each coefficient, by quadrature",
        lambda *args: f"Harmonics above number {args[2]} are left out.",
    ),
    "fourier_transform": Row(
        "formula symbol symbol",
        lambda f, x, k: assuming(sp.fourier_transform, f, x, k, symbols=f.free_symbols - {x}, positive=True),
        is_fourier_transform,
        DEFINED,
        lambda _, x, k: (
            f"The kernel is exp(-2*pi*I*{k}*{x}), as in SymPy. Other letters are taken to be positive."
        ),
    ),
    "gradient": operator("formula", lambda d, f, axes: [d(f, x) for x in axes]),
    "jacobian": operator("list", lambda d, fs, axes: [[d(f, x) for x in axes] for f in fs]),
    "hessian": operator("formula", lambda d, f, axes: [[d(f, x, y) for x in axes] for y in axes]),
    "laplacian": operator("formula", lambda d, f, axes: sum(d(f, x, x) for x in cartesian(axes))),
    "divergence": operator("list", lambda d, fs, axes: sum(map(d, fs, cartesian(axes))), is_field=True),
    "curl": operator("list", curl, is_field=True),
    "idiff": Row(
        "equation symbol symbol count",
        implicit,
        is_implicit,
        "finite differences along the curve",
        lambda _, y, x, __: f"This takes {y or Y} to be a function of {x or X}.",
    ),
    "apart": Row(
        "formula symbol",
        lambda f, x: sp.apart(f, variable_of(f, x, X)),
        lambda r, f, _: is_same(r, f),
        "compared with the input at sample points",
    ),
    "residue": Row(
        "formula symbol formula",
        lambda *args: tidy(sp.residue(*args)),
        is_residue,
        "integrated round a small circle",
    ),
    "laplace": Row(
        "formula symbol symbol whole",
        laplace,
        lambda r, f, t, s, _: is_transform(r, f, variable_of(f, t, T), s or S),
        DEFINED,
        ONE_SIDED,
    ),
    "inverse_laplace": Row(
        "formula symbol symbol",
        inverse_laplace,
        lambda r, f, s, t: is_transform(f, r, t or T, variable_of(f, s, S)),
        DEFINED,
        ONE_SIDED,
    ),
    "converges": Row(
        "formula symbol",
        converges,
        is_convergence,
        "the terms added up numerically",
        "This is whether the sum of these terms converges.",
    ),
}
