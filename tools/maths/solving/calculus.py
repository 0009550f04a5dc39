"""differentiate, limit and series."""

from dataclasses import replace
from functools import partial

import mpmath as mp
import sympy as sp

from ..answers import NUMERIC, Answer, Method, Verdict, assuming, best, not_found, shortest, tidy
from ..checking.identities import is_derivative, is_series
from ..checking.limits import estimate_limit, matches_limit, point_near
from ..checking.numbers import all_agree, function_of, is_real, samples, to_sympy, value_of
from ..clock import attempt
from ..limits import Refusal
from ..printing import Text, latex
from ..reading.building import Expr

SIDES = {"+": 1, "-": -1}
NEARBY = "evaluated close to the point"


def differentiate(f: Expr, x: Expr, order: int) -> Answer:
    def derivative(f: Expr, x: Expr) -> Expr:
        result = sp.diff(f, x, order).replace(sp.DiracDelta, lambda *_: sp.S.Zero)
        simpler = tidy(result, 0.3)
        if simpler.has(sp.Piecewise) and not f.has(sp.Piecewise):  # it gives log|x| a slope of 0 at 0
            simpler = simpler.replace(sp.Piecewise, lambda *pieces: pieces[-1][0])
        return simpler if f.is_Matrix or sp.count_ops(simpler) < 0.7 * sp.count_ops(result) else result

    methods: list[Method] = [(6, lambda: assuming(derivative, f, x, symbols=f.free_symbols, real=True))]
    methods.insert(f.has(sp.Abs, sp.sign, sp.re, sp.im, sp.Heaviside), (6, lambda: derivative(f, x)))
    answer = best(methods, lambda result: is_derivative(result, f, x, order, domain=f), "finite differences")
    if not answer:
        raise not_found("No formula for this derivative was found. Try a lower order or a smoother function.")
    return answer.noting("" if f.has(x) else f"The expression does not contain {x}.")


def limit(f: Expr, x: Expr, point: Expr, side: str) -> Answer:
    if point.is_infinite:
        return one_sided(f, x, point, "-" if point == sp.oo else "+")
    if side:
        return one_sided(f, x, point, side)
    values = next(samples((f.free_symbols | point.free_symbols) - {x}, 1))
    with mp.workdps(60):
        curve, centre = function_of(f, x, values), value_of(point, values)
        real = [side for side, sign in SIDES.items() if is_real(curve(point_near(centre, sign, 9)))]
    if len(real) == 1:
        where = "right" if real == ["+"] else "left"
        return one_sided(f, x, point, real[0]).noting(
            f"This is from the {where}, where the function is real."
        )
    right, left = one_sided(f, x, point, "+"), one_sided(f, x, point, "-")
    if right.value != left.value and not matches_limit(
        value_of(right.value, values), value_of(left.value, values)
    ):
        raise Refusal(
            f"The limit does not exist: it is {left.value} from the left and {right.value} from the right. "
            f"For one side, write the point as {point}+ or {point}-."
        )
    return right if left.verdict.check == "verified" else left


def one_sided(f: Expr, x: Expr, point: Expr, side: str) -> Answer:
    parameters = (f.free_symbols | point.free_symbols) - {x}
    cases = list(samples(parameters, 2))

    def estimate(values: dict[Expr, Expr]) -> Expr:
        return estimate_limit(function_of(f, x, values), lambda: value_of(point, values), SIDES[side])

    estimates = [attempt(1.5, partial(estimate, values)) for values in cases]

    def check(result: Expr) -> bool | None:
        with mp.workdps(40):
            return all_agree(
                map(matches_limit, (value_of(result, values) for values in cases), estimates), len(cases)
            )

    def towards_infinity(f: Expr, point: Expr) -> Expr:
        t = sp.Dummy("t", positive=True)
        return sp.limit(
            f.subs(x, sp.sign(point) * t if point.is_infinite else point + SIDES[side] / t), t, sp.oo
        )

    def direct() -> Expr:
        result = sp.limit(local, x, point, side)
        if isinstance(result, sp.AccumBounds) and estimates == [None]:
            raise Refusal("The limit does not exist: the function keeps oscillating.")
        return tidy(result)

    local = branch_near(f, x, point, side)
    methods: list[Method] = [
        (2, direct),
        (1, lambda: assuming(towards_infinity, local, point, symbols=parameters, positive=True)),
        (1, lambda: towards_infinity(sp.simplify(local.rewrite(sp.gamma)), point)),
    ]
    if point == sp.oo and f.has(sp.factorial):
        stirling = local.replace(sp.factorial, lambda n: sp.sqrt(2 * sp.pi * n) * sp.exp(n * sp.log(n) - n))
        methods.insert(0 if None not in estimates else 1, (1, lambda: towards_infinity(stirling, point)))
    if answer := best(methods, check, NEARBY, decidable=None not in estimates):
        if answer.value.has(sp.oo, -sp.oo) and (names := sorted(map(str, answer.value.free_symbols))):
            raise Refusal(f"The limit depends on {', '.join(names)}. Put in a value.")
        if answer.value.is_infinite and answer.verdict.check != "verified" and not f.has(sp.I):
            with mp.workdps(60):
                if mp.im(function_of(f, x, cases[0])(point_near(value_of(point, cases[0]), SIDES[side], 3))):
                    raise Refusal("There is no real limit: the function is not real near that point.")
        return answer
    if parameters or estimates[0] is None or (mp.isinf(estimates[0]) and f.has(sp.sin, sp.cos, sp.tan)):
        raise not_found("No limit was found. If it depends on another letter, give that a value.")
    value = sp.oo * int(mp.sign(estimates[0])) if mp.isinf(estimates[0]) else to_sympy(estimates[0])
    return Answer(value, Verdict("unverified", f"{NEARBY}, with no second method"), (NUMERIC,))


def branch_near(f: Expr, x: Expr, point: Expr, side: str) -> Expr:
    """SymPy takes the piece that holds at the point, not the one that holds beside it."""
    if not f.has(sp.Piecewise) or (f.free_symbols | point.free_symbols) != {x}:
        return f
    with mp.workdps(60):
        at = {x: point_near(value_of(point), SIDES[side], 30)}
        return f.replace(
            sp.Piecewise,
            lambda *pieces: next((value for value, test in pieces if value_of(test, at)), sp.nan),
        )


def series(f: Expr, x: Expr, point: Expr, order: int) -> Answer:
    h = sp.Dummy("h", positive=True)
    there, step = (sp.sign(point) / h, sp.sign(point) / x) if point.is_infinite else (point + h, x - point)

    def expansion(form: Expr) -> Expr:
        return sp.series(form.subs(x, there), h, 0, order).removeO()

    def taylor() -> Expr:
        return sp.Add(*(f.diff(x, n).subs(x, point) * h**n / sp.factorial(n) for n in range(order)))

    methods: list[Method] = [(4, lambda: expansion(f)), (2, taylor), (2, lambda: expansion(sp.simplify(f)))]
    answer = best(methods, lambda p: is_series(p.subs(h, step), f, x, point, order), "size of the remainder")
    if not answer:
        raise not_found(f"No series was found at {x} = {point}. Try another point or a lower order.")
    # SymPy would print the highest power first, and multiply out 2*(x - 1).
    terms: list[Expr] = list(sp.Add.make_args(sp.collect(answer.value.expand(), h)))
    terms.sort(key=lambda term: term.as_coeff_exponent(h)[1])
    with sp.core.parameters.distribute(False):
        terms = [shortest(term, sp.factor_terms(term)).subs(h, step) for term in terms]
    texts = [
        f"({text})" if t.is_Add else text for t, text in zip(terms, map(Text().doprint, terms), strict=True)
    ]
    omitted = step**order
    is_one_sided = point.is_finite and f.has(sp.Abs, sp.sign, sp.Piecewise, sp.floor, sp.ceiling)
    return replace(
        answer,
        value=sp.Add(*terms),
        text=" + ".join(texts).replace("+ -", "- "),
        latex=" + ".join([*map(latex, terms), rf"O\left({latex(omitted)}\right)"]).replace("+ -", "-"),
    ).noting(f"Terms from {omitted} on are left out.", f"It is for {x} > {point}." if is_one_sided else "")
