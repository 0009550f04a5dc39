"""The operation limit.

A `side` is "+" for an approach from the right, "-" for one from the left, and "" for both.
"""

from functools import partial

import mpmath as mp
import sympy as sp

from ...workers import Refusal
from ..answers import (
    NUMERIC,
    Answer,
    CheckVerdict,
    Method,
    call_assuming,
    find_best_answer,
    make_not_found_error,
    try_simplify,
)
from ..checking.identities import is_same
from ..checking.limits import estimate_limit, matches_limit, point_near
from ..checking.numbers import Number, Values, all_agree, function_of, is_real, samples, to_sympy, value_of
from ..clock import attempt
from ..reading.building import Expr
from .conditions import add_conditions

SIDE_SIGNS = {"+": 1, "-": -1}
EVALUATED_NEARBY = "evaluated close to the point"


def limit(f: Expr, x: Expr, point: Expr, side: str) -> Answer:
    if point.is_infinite:
        side = "-" if point == sp.oo else "+"
    if side:
        return OneSidedLimit(f, x, point, side).solve()
    return find_two_sided_limit(f, x, point)


def find_two_sided_limit(f: Expr, x: Expr, point: Expr) -> Answer:
    """Find the limit from each side on which f is real, and refuse if the two differ."""
    from_right = OneSidedLimit(f, x, point, "+")
    from_left = OneSidedLimit(f, x, point, "-")
    is_real_on_right = is_real(from_right.evaluate_nearby(exponent=9))
    is_real_on_left = is_real(from_left.evaluate_nearby(exponent=9))
    if is_real_on_right and not is_real_on_left:
        return from_right.solve().with_notes("This is from the right, where the function is real.")
    if is_real_on_left and not is_real_on_right:
        return from_left.solve().with_notes("This is from the left, where the function is real.")

    right = from_right.solve()
    left = from_left.solve()
    values = from_right.cases[0]
    if right.value == left.value or matches_limit(
        value_of(right.value, values), value_of(left.value, values)
    ):
        answer = right if left.verdict.check == "verified" else left  # An unverified side is not hidden.
        answer = answer.with_conditions(*right.conditions, *left.conditions)
        if right.value == left.value:
            return answer
        # Two formulas, such as a and |a|, may agree only for some values.
        return add_conditions(answer, from_right.parameters, are_all_same, right.value, left.value)
    raise Refusal(
        f"The limit does not exist: it is {left.value} from the left and {right.value} from the right. "
        f"For one side, write the point as {point}+ or {point}-."
    )


def are_all_same(result: Expr, right: Expr, left: Expr) -> bool | None:
    return is_same(result, right) and is_same(result, left)


class OneSidedLimit:
    """The limit of f as x approaches a point from one side."""

    def __init__(self, f: Expr, x: Expr, point: Expr, side: str) -> None:
        self.f = f
        self.x = x
        self.point = point
        self.side = side
        self.sign = SIDE_SIGNS[side]
        self.parameters = (f.free_symbols | point.free_symbols) - {x}
        self.cases = list(samples(self.parameters, 2))  # values of the parameters, at which to check

    def solve(self) -> Answer:
        estimates = [attempt(1.5, partial(self.estimate, values)) for values in self.cases]

        def check(result: Expr) -> bool | None:
            with mp.workdps(40):
                numbers = [value_of(result, values) for values in self.cases]
                return all_agree(map(matches_limit, numbers, estimates), fewest=len(self.cases))

        answer = find_best_answer(
            self.list_methods(estimates), check, EVALUATED_NEARBY, decidable=None not in estimates
        )
        if not answer:
            return self.answer_from_estimate(estimates[0])
        self.refuse_doubtful_infinity(answer)
        return add_conditions(answer, self.parameters, self.is_limit, self.f, self.point)

    def is_limit(self, result: Expr, f: Expr, point: Expr) -> bool | None:
        """Check a result for which the parameters have been given values."""
        estimate = estimate_limit(function_of(f, self.x), lambda: value_of(point), self.sign)
        with mp.workdps(40):
            return matches_limit(value_of(result), estimate)

    def estimate(self, values: Values) -> Number | None:
        curve = function_of(self.f, self.x, values)
        return estimate_limit(curve, lambda: value_of(self.point, values), self.sign)

    def evaluate_nearby(self, exponent: int) -> Number:
        """Return the value of f at a distance of about 10^-exponent from the point."""
        values = self.cases[0]
        with mp.workdps(60):
            nearby = point_near(value_of(self.point, values), self.sign, exponent)
            return function_of(self.f, self.x, values)(nearby)

    def list_methods(self, estimates: list[Number | None]) -> list[Method]:
        f = self.select_nearby_pieces()

        def directly() -> Expr:
            result = sp.limit(f, self.x, self.point, self.side)
            if isinstance(result, sp.AccumBounds) and estimates == [None]:
                raise Refusal("The limit does not exist: the function keeps oscillating.")
            return try_simplify(result)

        def with_positive_parameters() -> Expr:
            return call_assuming(self.move_to_infinity, f, self.point, symbols=self.parameters, positive=True)

        def with_gamma_functions() -> Expr:
            return self.move_to_infinity(sp.simplify(f.rewrite(sp.gamma)), self.point)

        methods: list[Method] = [(2, directly), (1, with_positive_parameters), (1, with_gamma_functions)]
        if self.point == sp.oo and self.f.has(sp.factorial):
            approximation = f.replace(sp.factorial, stirling_approximation)
            # An approximation can change a limit, so it goes first only if its result can be checked.
            position = 1 if None in estimates else 0
            methods.insert(position, (1, lambda: self.move_to_infinity(approximation, self.point)))
        return methods

    def move_to_infinity(self, f: Expr, point: Expr) -> Expr:
        """Find the limit in a new variable that tends to +oo, which is the form that SymPy does best."""
        t = sp.Dummy("t", positive=True)
        x_of_t = sp.sign(point) * t if point.is_infinite else point + self.sign / t
        return sp.limit(f.subs(self.x, x_of_t), t, sp.oo)

    def select_nearby_pieces(self) -> Expr:
        """Replace each Piecewise by the piece that holds beside the point. SymPy would take the one at it."""
        if not self.f.has(sp.Piecewise) or self.parameters or not self.f.has(self.x):
            return self.f

        def select_piece(*pieces: Expr) -> Expr:
            nearby = point_near(value_of(self.point), self.sign, 30)
            for formula, condition in pieces:
                if value_of(condition, {self.x: nearby}):
                    return formula
            return sp.nan

        with mp.workdps(60):
            return self.f.replace(sp.Piecewise, select_piece)

    def refuse_doubtful_infinity(self, answer: Answer) -> None:
        """Refuse an infinite limit whose sign depends on a parameter, or which comes from complex values."""
        names = sorted(str(symbol) for symbol in answer.value.free_symbols)
        if answer.value.has(sp.oo, -sp.oo) and names:
            raise Refusal(f"The limit depends on {', '.join(names)}. Put in a value.")
        is_unconfirmed = answer.value.is_infinite and answer.verdict.check != "verified"
        if is_unconfirmed and not self.f.has(sp.I) and mp.im(self.evaluate_nearby(exponent=3)) != 0:
            raise Refusal("There is no real limit: the function is not real near that point.")

    def answer_from_estimate(self, estimate: Number | None) -> Answer:
        """Give the numeric estimate as the answer, for a limit that SymPy could not find."""
        # A few growing values of x*sin(x) do not show that it tends to infinity.
        may_oscillate = self.f.has(sp.sin, sp.cos, sp.tan)
        if self.parameters or estimate is None or (mp.isinf(estimate) and may_oscillate):
            raise make_not_found_error(
                "No limit was found. If it depends on another letter, give that a value."
            )
        value = sp.oo * int(mp.sign(estimate)) if mp.isinf(estimate) else to_sympy(estimate)
        return Answer(
            value, CheckVerdict("unverified", f"{EVALUATED_NEARBY}, with no second method"), (NUMERIC,)
        )


def stirling_approximation(n: Expr) -> Expr:
    """Return Stirling's approximation to n!."""
    return sp.sqrt(2 * sp.pi * n) * sp.exp(n * sp.log(n) - n)
