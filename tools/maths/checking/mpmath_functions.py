"""The mpmath equivalent of each SymPy function and constant."""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

import mpmath as mp
import sympy as sp

MAX_ARGUMENT_BITS = 3000

# These have the same name in both libraries.
SAME_NAME = (
    *("log", "sqrt", "floor", "frac", "sign", "re", "im", "arg"),
    *("asin", "acos", "atan", "acot", "asec", "acsc", "atan2"),
    *("asinh", "acosh", "atanh", "acoth", "asech", "acsch"),
    *("binomial", "beta", "zeta", "harmonic", "loggamma", "digamma", "polygamma"),
    *("polylog", "expint", "li", "erfinv"),
)
# These have the same name apart from capitals, and their cost grows with the size of their argument.
COSTLY = (
    *("exp", "sin", "cos", "tan", "cot", "sec", "csc", "sinc"),
    *("sinh", "cosh", "tanh", "coth", "sech", "csch"),
    *("gamma", "factorial", "fibonacci", "erf", "erfc", "erfi", "fresnels", "fresnelc"),
    *("airyai", "airybi", "besselj", "bessely", "besseli", "besselk"),
    *("Si", "Ci", "Ei", "Shi", "Chi"),
)


def limit_argument(function: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a function so that it raises OverflowError if its last argument is huge.

    Without this, mpmath would try to hold every digit of the exponent of exp(exp(1e80)).
    """

    def limited(*args: Any) -> Any:
        if mp.mag(args[-1]) > MAX_ARGUMENT_BITS and mp.isfinite(args[-1]):
            raise OverflowError
        return function(*args)

    return limited


def heaviside(x: Any, value_at_zero: Any = 0.5) -> Any:
    if x == 0:
        return mp.mpf(value_at_zero)
    return mp.mpf(1) if x > 0 else mp.mpf(0)


# Each key is the name of a SymPy class.
FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(mp, name) for name in SAME_NAME},
    **{name: limit_argument(getattr(mp, name.lower())) for name in COSTLY},
    "Add": lambda *terms: reduce(operator.add, terms),
    "Mul": lambda *factors: reduce(operator.mul, factors),
    "Pow": limit_argument(operator.pow),
    "Mod": operator.mod,
    "Abs": abs,
    "Max": max,
    "Min": min,
    "ceiling": mp.ceil,
    "conjugate": mp.conj,
    "Heaviside": heaviside,
    "LambertW": lambda z, branch=0: mp.lambertw(z, int(branch)),
    "lowergamma": lambda s, z: mp.gammainc(s, 0, z),
    "uppergamma": mp.gammainc,
    "factorial2": mp.fac2,
    "RisingFactorial": mp.rf,
    "elliptic_k": mp.ellipk,
    "elliptic_e": mp.ellipe,
    "And": lambda *conditions: all(conditions),
    "Or": lambda *conditions: any(conditions),
    "Not": operator.not_,
    "Equality": mp.almosteq,
    "Unequality": operator.ne,
    "LessThan": operator.le,
    "StrictLessThan": operator.lt,
    "GreaterThan": operator.ge,
    "StrictGreaterThan": operator.gt,
}

CONSTANTS = {
    sp.pi: mp.pi,
    sp.E: mp.e,
    sp.I: mp.j,
    sp.oo: mp.inf,
    -sp.oo: -mp.inf,
    sp.EulerGamma: mp.euler,
    sp.GoldenRatio: mp.phi,
    sp.Catalan: mp.catalan,
    sp.true: True,
    sp.false: False,
}
