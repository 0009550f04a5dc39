"""Recomputing the arithmetic that an answer writes out.

People mean several things by the same signs: 25% may be 0.25 or 25, and "$3 million" may stand beside figures
that are all in millions. A sum is right if it holds under one such convention, and a slip only if under none.
"""

import itertools
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from decimal import Context, Decimal
from typing import Literal

from ..reading.equations import Equation
from ..reading.expressions import ARITHMETIC, Expression, evaluate
from ..reading.numbers import Figure
from ..reading.units import family_of
from ..reading.words import may_omit_minus
from .values import HALF, USUAL_SCALES, last_place, rounding_unit

SumState = Literal["right", "unsure", "wrong"]
PercentMeaning = Literal["fraction", "number", "running", "first"]
IsRounded = Callable[[Figure], bool]
RESULT_DIGITS = Context(prec=ARITHMETIC.prec - 10)  # fewer than in the working, so that 1/3 × 3 is exactly 1
FLOAT_DIGITS = 14
STEP_TOLERANCE = Decimal("1e-6")  # as a share of the value
PLAINLY_WRITTEN_POWERS = range(-11, 60)  # of ten. Other values are written with an exponent.
MAX_WRITTEN_PLACES = 40
MAX_ITEMS_TO_TRY_SIGNS = 8
APPROXIMATE_PATTERN = re.compile(r"≈|approx|about|roughly|~")


@dataclass(frozen=True)
class Recomputed:
    figure: Figure  # the result that the answer states
    working: Expression
    value: Decimal  # what the working comes to, in that result's scale
    state: SumState


@dataclass(frozen=True)
class Convention:
    uses_scales: bool = False  # otherwise 3 million counts as 3
    percent: PercentMeaning = "fraction"
    brackets_are_negative: bool = False

    def value_of(self, figure: Figure) -> Decimal:
        value = figure.size if self.uses_scales else figure.number
        if figure.percent and self.percent != "number":
            value = value.scaleb(-2, ARITHMETIC)
        is_negative = self.brackets_are_negative and figure.bracketed and not figure.negative
        return value.copy_negate() if is_negative else value

    def evaluate(self, expression: Expression) -> Decimal:
        value = evaluate(
            expression, self.value_of, self.percent if self.percent in ("running", "first") else ""
        )
        return RESULT_DIGITS.plus(value)

    def rounding_error(self, expression: Expression, figure: Figure) -> Decimal:
        """How far the value moves if one figure is half a unit larger in its last place."""
        larger = expression.with_number(figure, figure.number + last_place(figure.number) * HALF)
        return abs(self.evaluate(larger) - self.evaluate(expression))


def recompute(equation: Equation, sentence: str, is_rounded: IsRounded) -> list[Recomputed]:
    """One outcome for the result or, where the result is a further step, for each new figure in it."""
    if not equation.result.is_single_number:
        return list(recompute_step(equation, is_rounded))
    outcome = compare(equation.working, equation.result, sentence, is_rounded)
    if outcome is None:
        return []
    if outcome.state == "wrong" and not is_surely_wrong(equation, outcome):
        outcome = replace(outcome, state="unsure")
    return [outcome]


def conventions(working: Expression, result: Figure) -> Iterator[Convention]:
    """The likeliest comes first, since a slip is reported with its value."""
    figures = working.figures
    amounts = [figure for figure in figures if not figure.percent]
    has_every_scale = result.scale and all(figure.scale for figure in amounts)
    scales = [True] if has_every_scale or not any(figure.scale for figure in figures) else [True, False]
    percents: list[PercentMeaning] = ["fraction"]
    if len(amounts) < len(figures):
        percents = ["running", "first", "fraction", "number"]
    brackets = [False, True] if any(figure.bracketed for figure in figures) else [False]
    return itertools.starmap(Convention, itertools.product(scales, percents, brackets))


def result_shifts(working: Expression, result: Figure, convention: Convention) -> list[int]:
    """The powers of ten that may turn the working's value into the result's number."""
    if result.percent or result.unit == "pp":
        multiplies_by_100 = any(figure.number == 100 and figure.is_bare for figure in working.figures[1:])
        return [0, 2] if multiplies_by_100 or convention.percent == "number" else [2, 0]
    if convention.uses_scales and any(figure.scale for figure in working.figures):
        return [-result.scale]
    if result.scale:  # the operands may be in any scale
        return [0, *(scale - result.scale for scale in (0, *USUAL_SCALES))]
    return [0, 2, 4] if result.unit == "bp" else [0]


def compare(
    working: Expression, result: Expression, sentence: str, is_rounded: IsRounded, any_sign: bool = False
) -> Recomputed | None:
    """The outcome under the convention that suits the result best. None if the working has no value.

    With `any_sign`, a result may leave out its minus, whatever its sentence says.
    """
    (figure,) = result.figures
    stated = figure.number.copy_negate() if result.operator == "neg" else figure.number
    ignores_sign = stated > 0 and (any_sign or figure.bracketed or may_omit_minus(sentence))
    unit = rounding_unit(figure, True) if APPROXIMATE_PATTERN.search(sentence) else last_place(figure.number)
    if last_place(figure.number) < 1:  # a long decimal may come from floating-point arithmetic
        unit = max(unit, figure.number.scaleb(-FLOAT_DIGITS))
    surely_rounded = [each for each in working.figures if is_rounded(each)]
    perhaps_rounded = [each for each in working.figures if each in surely_rounded or may_be_rounded(each)]
    outcomes = []
    for convention in conventions(working, figure):
        try:
            exact = convention.evaluate(working)
            errors = {each: convention.rounding_error(working, each) for each in perhaps_rounded}
        except ArithmeticError:
            continue
        sure_error = sum((errors[each] for each in surely_rounded), Decimal(0))
        possible_error = sum(errors.values(), Decimal(0))
        for shift in result_shifts(working, figure, convention):
            value = exact.scaleb(shift, ARITHMETIC)
            gap = ARITHMETIC.subtract(value.copy_abs() if ignores_sign else value, stated).copy_abs()
            state: SumState = "wrong"
            if gap <= unit * HALF + sure_error.scaleb(shift):
                state = "right"
            elif gap < max(unit, unit * HALF + possible_error.scaleb(shift)):
                state = "unsure"  # it was cut short or rounded up, or an operand was rounded
            outcomes.append(Recomputed(figure, working, value, state))
    for wanted in ("right", "unsure"):
        for outcome in outcomes:
            if outcome.state == wanted:
                return outcome
    return min(outcomes, key=lambda outcome: magnitude_gap(outcome.value, stated), default=None)


def magnitude_gap(value: Decimal, stated: Decimal) -> int:
    """Zero unless they are a thousand times apart, which suggests that the wrong convention was applied."""
    return abs(value.adjusted() - stated.adjusted()) // 3 if value and stated else 0


def may_be_rounded(figure: Figure) -> bool:
    looks_rounded = figure.significant_digits > 2 or figure.scale or figure.text.endswith(("33", "67"))
    return last_place(figure.number) < 1 and bool(looks_rounded)


def is_surely_wrong(equation: Equation, outcome: Recomputed) -> bool:
    operands = equation.working.figures
    units = {figure.unit for figure in [*operands, outcome.figure] if family_of(figure.unit)}
    has_two_units_of_one_kind = len({family_of(unit) for unit in units}) < len(units) or "cent" in units
    may_be_bare_factor = any(figure.is_bare or "/" in figure.unit for figure in operands)
    if has_two_units_of_one_kind and not may_be_bare_factor:
        return False  # 1 hour + 30 minutes = 90 minutes
    if equation.is_total:
        return is_wrong_total(equation, outcome)
    is_range = re.fullmatch(r"[\d.,]+[-–][\d.,]+", equation.text) and outcome.value < 0
    is_range = is_range and equation.result.operator != "neg"
    return equation.is_certain and not is_range


def is_wrong_total(equation: Equation, outcome: Recomputed) -> bool:
    """A total of prices may be their average, and a line may be a discount."""
    result = outcome.figure
    total = result.number
    items = [
        each.size.scaleb(-result.scale) if each.scale else each.number for each in equation.working.figures
    ]
    gap = abs(total - abs(outcome.value))
    may_be_rounding = result.scale and gap <= len(items) * HALF * last_place(total)
    if result.percent or may_be_rounding:
        return False
    if len(items) <= MAX_ITEMS_TO_TRY_SIGNS:
        for signs in itertools.product((1, -1), repeat=len(items)):
            if sum(sign * item for sign, item in zip(signs, items, strict=True)) == total:
                return False
    is_within_one_percent = gap * 100 <= abs(outcome.value)
    may_be_average = min(items) <= total <= max(items)
    return is_within_one_percent or (equation.is_certain and not may_be_average)


def recompute_step(equation: Equation, is_rounded: IsRounded) -> Iterator[Recomputed]:
    """In "(2,994 + 3,183) / 2 = 6,177 / 2", the new figure must be the value of a part of the working."""
    parts = [part for part in equation.working.parts() if not part.is_single_number]
    old_numbers = {figure.number for figure in equation.working.figures}
    unexplained = []
    for new in equation.result.parts():
        if new.figure and new.figure.number not in old_numbers:
            outcomes = (compare(part, new, "", is_rounded, any_sign=True) for part in parts)
            if outcome := next((each for each in outcomes if each and each.state != "wrong"), None):
                yield outcome
            else:
                unexplained.append(new.figure)
    if equation.is_certain and len(unexplained) == 1:
        yield from wrong_step(equation, unexplained[0], parts)


def wrong_step(equation: Equation, figure: Figure, parts: list[Expression]) -> Iterator[Recomputed]:
    """A new figure is a slip if the two sides would agree with the value of some part in its place."""
    convention = Convention()
    try:
        wanted = convention.evaluate(equation.working)
        for part in parts:
            value = abs(convention.evaluate(part))
            mended = convention.evaluate(equation.result.with_number(figure, value))
            if abs(mended - wanted) <= abs(wanted) * STEP_TOLERANCE:
                yield Recomputed(figure, part, value, "wrong")
                return
    except ArithmeticError:
        return


def written_like(value: Decimal, figure: Figure) -> str:
    """A value as the answer wrote its own figure, with enough decimal places to tell the two apart."""
    if not value:
        return "0"
    if value.adjusted() not in PLAINLY_WRITTEN_POWERS:
        return f"{value:.6g}"
    places = max(-int(figure.number.as_tuple().exponent), 2 if abs(value) >= 1 else 2 - value.adjusted())
    separator = "," if "," in figure.text or abs(value) >= 10_000 else ""
    number = f"{value:{separator}.{min(places, MAX_WRITTEN_PLACES)}f}".rstrip("0").rstrip(".")
    if figure.percent:
        return f"{number}%"
    return number + re.sub(r"^[\d.,{}]+", "", figure.text) if figure.scale else number
