"""The operation differentiate."""

from functools import partial

import sympy as sp

from ..answers import Answer, call_assuming, find_best_answer, make_not_found_error, try_simplify
from ..checking.identities import is_derivative
from ..reading.building import Expr

# SymPy can differentiate these only if it knows that their argument is real.
NEED_REAL_ARGUMENT = (sp.Abs, sp.sign, sp.re, sp.im, sp.Heaviside)
# A derivative's own form shows which rules gave it, so it gives way only to a much shorter one.
MAX_SIMPLIFIED_SHARE = 0.7


def differentiate(f: Expr, x: Expr, order: int) -> Answer:
    find = partial(find_derivative, order=order)
    in_general = (6, lambda: find(f, x))
    for_real_symbols = (6, lambda: call_assuming(find, f, x, symbols=f.free_symbols, real=True))
    methods = [for_real_symbols, in_general] if f.has(*NEED_REAL_ARGUMENT) else [in_general, for_real_symbols]

    answer = find_best_answer(
        methods,
        lambda result: is_derivative(result, f, x, order, domain=f, signed=True),
        "finite differences",
    )
    if not answer:
        raise make_not_found_error(
            "No formula for this derivative was found. Try a lower order or a smoother function."
        )
    if not f.has(x):
        return answer.with_notes(f"The expression does not contain {x}.")
    return answer


def find_derivative(f: Expr, x: Expr, order: int) -> Expr:
    """Differentiate, leaving out the impulse that SymPy puts wherever f jumps."""
    derivative = sp.diff(f, x, order).replace(sp.DiracDelta, lambda *_: sp.S.Zero)
    simplified = try_simplify(derivative, 0.3)
    if simplified.has(sp.Piecewise) and not f.has(sp.Piecewise):
        # Simplifying adds false cases, such as a slope of 0 for log|x| at 0. The last is the general one.
        simplified = simplified.replace(sp.Piecewise, lambda *cases: cases[-1].expr)
    if f.is_Matrix or sp.count_ops(simplified) < MAX_SIMPLIFIED_SHARE * sp.count_ops(derivative):
        return simplified
    return derivative
