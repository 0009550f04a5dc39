"""The values of SymPy expressions, worked out by mpmath. Every check rests on this, not on SymPy's algebra.

`lambdify` would do the same by generating source code and running it. Closures need no such trust.
"""

import operator
import random
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import reduce
from typing import Any

import mpmath as mp
import sympy as sp

from ..reading.building import Expr
from ..reading.vocabulary import spaced

Number = Any  # one of mpmath's, real or complex
Values = Mapping[Expr, Number]

TOLERANCE = 1e-15
PRECISIONS = (40, 120, 400)
# Unremarkable points of both signs, as many wrong answers are right for positive x.
POINTS = (
    0.43,
    -0.61,
    1.27,
    -1.37,
    2.31,
    -2.83,
    0.083,
    -0.17,
    0.87,
    -0.94,
    1.73,
    -4.19,
    3.61,
    4.91,
    -6.7,
    7.9,
)
FAR_POINTS = (13.7, -14.9, 43.1, -57.3, 311.3, -473.9, 0.0031, 1e4 + 0.7)


def tame(function: Callable[..., Number]) -> Callable[..., Number]:
    """mpmath would try to hold every digit of the exponent of exp(exp(1e80))."""

    def guarded(*args: Number) -> Number:
        if mp.mag(args[-1]) > 3000 and mp.isfinite(args[-1]):
            raise OverflowError
        return function(*args)

    return guarded


FUNCTIONS: dict[str, Callable[..., Number]] = {
    **{
        name: tame(getattr(mp, name))
        for name in spaced("""exp sin cos tan cot sec csc sinh cosh tanh coth sech csch gamma factorial erf
        erfc erfi airyai airybi besselj bessely besseli besselk fresnels fresnelc sinc
        fibonacci""")
    },
    **{
        name: getattr(mp, name)
        for name in spaced("""log sqrt asin acos atan acot asec acsc asinh acosh atanh acoth asech acsch
        atan2 floor sign re im arg binomial beta zeta harmonic loggamma digamma
        polygamma polylog expint li""")
    },
    **{name: tame(getattr(mp, name.lower())) for name in ("Si", "Ci", "Ei", "Shi", "Chi")},
    "Add": lambda *terms: reduce(operator.add, terms),
    "Mul": lambda *factors: reduce(operator.mul, factors),
    "Pow": tame(operator.pow),
    "LambertW": lambda z, k=0: mp.lambertw(z, int(k)),
    "lowergamma": lambda s, z: mp.gammainc(s, 0, z),
    "Heaviside": lambda x, middle=0.5: mp.mpf(middle if x == 0 else x > 0),
    "And": lambda *tests: all(tests),
    "Or": lambda *tests: any(tests),
}
FUNCTIONS |= {"Abs": abs, "ceiling": mp.ceil, "conjugate": mp.conj, "Max": max, "Min": min, "frac": mp.frac}
FUNCTIONS |= {"Mod": operator.mod, "factorial2": mp.fac2, "uppergamma": mp.gammainc, "erfinv": mp.erfinv}
FUNCTIONS |= {
    "elliptic_k": mp.ellipk,
    "elliptic_e": mp.ellipe,
    "RisingFactorial": mp.rf,
    "Not": operator.not_,
}
FUNCTIONS |= {"Equality": mp.almosteq, "LessThan": operator.le, "StrictLessThan": operator.lt}
FUNCTIONS |= {"Unequality": operator.ne, "GreaterThan": operator.ge, "StrictGreaterThan": operator.gt}
CONSTANTS = {sp.pi: mp.pi, sp.E: mp.e, sp.I: mp.j, sp.oo: mp.inf, -sp.oo: -mp.inf, sp.EulerGamma: mp.euler}
CONSTANTS |= {sp.GoldenRatio: mp.phi, sp.Catalan: mp.catalan, sp.true: True, sp.false: False}


def compiled(expr: Expr) -> Callable[[Values], Number]:
    if expr.is_Symbol:
        return lambda values: mp.mpmathify(values[expr])
    if expr.is_Rational:
        top, bottom = mp.make_mpf(mp.libmp.from_int(expr.p)), expr.q  # exact, whatever the precision
        return (lambda _: top / bottom) if bottom > 1 else lambda _: top
    if expr.is_Float:
        return lambda _: mp.make_mpf(expr._mpf_)
    if expr.is_Pow and expr.exp.is_Integer:
        base, exponent = compiled(expr.base), expr.exp.p
        return lambda values: base(values) ** exponent
    if expr.is_Atom and expr in CONSTANTS:
        return lambda _: +CONSTANTS[expr]
    if expr.is_Piecewise:
        pieces = [(compiled(value), compiled(test)) for value, test in expr.args]
        return lambda values: next((value(values) for value, test in pieces if test(values)), mp.nan)
    if function := FUNCTIONS.get(type(expr).__name__):
        parts = [compiled(arg) for arg in expr.args]
        return lambda values: function(*[part(values) for part in parts])
    # What is left is rare, such as a hypergeometric function, and SymPy knows which mpmath call it is.
    return lambda values: expr.evalf(mp.mp.dps, subs=dict(values))._to_mpmath(mp.mp.prec)


def or_nan(compute: Callable[[], Number]) -> Number:
    try:
        return compute()
    except (ArithmeticError, ValueError, TypeError, AttributeError, mp.libmp.NoConvergence):
        return mp.nan


def value_of(expr: Expr, values: Values | None = None) -> Number:
    return or_nan(lambda: compiled(expr)(values or {}))


def function_of(expr: Expr, x: Expr, others: Values | None = None) -> Callable[[Number], Number]:
    formula, values = compiled(expr), dict(others or {})
    return lambda at: or_nan(lambda: formula(values | {x: at}))


def is_real(value: Number) -> bool:
    return bool(mp.isfinite(value) and abs(mp.im(value)) <= abs(value) * 1e-14)


def is_close(a: Number, b: Number, tolerance: float = TOLERANCE) -> bool:
    return bool(a == b or abs(a - b) <= tolerance * min(abs(a), abs(b)))


def agree(pair: Callable[[], tuple[Number, Number]], extra_digits: int = 0) -> bool | None:
    """Whether two values are equal. Rounding noise shrinks as precision grows; a true difference stays."""
    earlier = None
    for precision in PRECISIONS:
        with mp.workdps(precision + extra_digits):
            a, b = pair()
            if not (mp.isfinite(a) and mp.isfinite(b)):
                return True if a == b else None
            gap = abs(a - b)
            if is_close(a, b) or (earlier and gap < earlier * mp.mpf("1e-20")):
                return True
            if earlier and is_close(gap, earlier, 1e-6) and ((a and b) or precision == PRECISIONS[-1]):
                return False
            earlier = gap
    return None


def all_agree(outcomes: Iterable[bool | None], fewest: int = 1) -> bool | None:
    """False at the first disagreement, and True if enough could be decided."""
    agreed = 0
    for outcome in outcomes:
        if outcome is False:
            return False
        agreed += bool(outcome)
    return True if agreed >= fewest else None


def samples(symbols: Iterable[Expr], count: int, *, signed: bool = False) -> Iterator[dict[Expr, Number]]:
    """Seeded values for parameters. Positive, unless `signed`."""
    names, generator = sorted(symbols, key=str), random.Random(1)
    for index in range(count if names else 1):
        signs = (-1, 1) if signed and index else (1,)
        yield {name: mp.mpf(generator.uniform(0.2, 3) * generator.choice(signs)) for name in names}


def to_sympy(value: Number, digits: int = 20) -> Expr:
    real, imaginary = (
        sp.Float(part, digits) if abs(part) > abs(value) * 1e-16 else sp.S.Zero
        for part in (mp.re(value), mp.im(value))
    )
    return real + imaginary * sp.I
