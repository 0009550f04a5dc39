"""Whether the two sides of an equation agree and, if not, which figure is wrong."""

import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Literal, NamedTuple

from .arithmetic import ROOMY, Value, all_scaled, values
from .claims import DOWNWARD, HEDGE, before
from .figures import Figure
from .likeness import filler, last_place, significant, wrong_share
from .sums import Equation, Side, Trust

POINTS = re.compile(r"[*$\\ ]*(?:text\{ ?)?(?:(?P<basis>basis|bps?\b)|percent|points?\b|pp|pts?\b)")
# Units of one family, in one sum, may hide a conversion: 1 hour + 30 minutes = 90 minutes.
FAMILIES = [
    re.compile(rf"(?<![A-Za-z/])(?<!per )(?<!a )({family})s?(?![A-Za-z])")
    for family in (
        "sec|second|min|minute|h|hr|hour|day|week|month|year",
        "mm|cm|m|km|(?:centi|kilo)?met(?:er|re)|inch|inche|foot|feet|ft|yard|mile",
        "mg|g|kg|(?:kilo)?gram|ounce|oz|pound|lb|ton|tonne",
        "ml|mL|L|lit(?:er|re)|cup|pint|quart|gallon",
        r"cent|penny|pennie|nickel|dime|quarter|\$",
        "[kKMGT]B|byte|[kMG]?Wh?",
    )
]
CONVERSIONS = {7, 12, 16, 24, 52, 60, 100, 365, 1000}


class Recomputed(NamedTuple):
    figure: Figure
    state: Literal["right", "wrong", "unsure"]
    sum: Side
    value: Decimal  # what the sum gives, in the figure's own scale


def outcomes(equation: Equation, text: str, rounded: Callable[[Figure], bool]) -> Iterator[Recomputed]:
    sums, result = [side for side in equation.sums if side.is_sum], equation.result
    if not sums or not result or not result.figures:
        return
    steps: list[Value] = []
    worked = [(side, value) for side in reversed(sums) for value in values(side, text, rounded, steps)]
    if not worked or not (
        given := values(result, text, lambda f: rounded(f) or f.bare % 1 != 0 if f.bare < 10**20 else False)
    ):
        return
    nearest, first = worked[0][0], result.figures[0]
    trust = equation.trust if nearest is sums[-1] and not converts(nearest, result, text) else Trust.NONE
    if nearest is not equation.sums[-1]:  # "= 120 = 2" may turn minutes into hours
        trust = min(trust, Trust.IF_CLOSE)
    if result.is_sum:
        known = {figure.bare for figure in nearest.figures}
        new = [figure for figure in result.figures if figure.bare not in known]
        for side, value in worked:
            if any(
                overlap(value, each.scaled(shift)) for each in given for shift in (0, 2, -2, 3, -3, 6, -6)
            ):
                for figure in new:
                    step = compare(figure, [(side, each) for each in steps], text, Trust.NONE, signed=False)
                    if step.state == "right" or figure.bare not in (1, 100):
                        yield (
                            step if step.state == "right" else Recomputed(figure, "right", side, figure.bare)
                        )
                return
        # People chain on from a result, as in 3 + 4 = 7 × 2 = 14.
        if (running := compare(first, worked, text, Trust.NONE)).state == "right":
            yield running
        elif (
            result.shape in ("n/n", "frac(n)(n)")
            and len(new) == 2
            and trust is Trust.FULL
            and not any(f.bare % 1 for f in new if f.bare < 10**20)
        ):
            if not re.fullmatch(r"-?n/n|frac\(n\)\(n\)", nearest.shape) or not any(result.units):
                whole = first._replace(start=result.tokens[0].start, end=result.tokens[-1].end)
                yield Recomputed(whole, "wrong", nearest, worked[0][1].middle)
        else:
            options = [(nearest, each) for each in steps]
            found = [
                compare(figure, options, text, min(trust, Trust.IF_CLOSE), signed=False) for figure in new
            ]
            if sum(outcome.state != "right" for outcome in found) == 1:
                yield from found
        return
    outcome = compare(first, worked, text, trust, negative=given[0].middle < 0)
    yield (
        outcome._replace(state="unsure")
        if outcome.state == "wrong" and after_a_dash(nearest, first, text)
        else outcome
    )


def overlap(one: Value, other: Value) -> bool:
    slack = abs(one.middle) / 10**15
    return one.low - slack <= other.high and other.low <= one.high + slack


def compare(
    figure: Figure,
    worked: list[tuple[Side, Value]],
    text: str,
    trust: Trust,
    signed: bool = True,
    negative: bool = False,
) -> Recomputed:
    """The figure beside each value that it may stand for."""
    written, lead = figure.bare, before(text, figure)
    hedged = bool(HEDGE.search(lead.replace("\\approx", "≈")))
    padded = filler(written) > 0 if hedged else filler(written) > 2 and len(significant(written)) > 2
    step = last_place(written.normalize(ROOMY) if padded else written)
    free_sign = (
        not signed or "(" in lead[-2:] or DOWNWARD.search(text, max(figure.start - 120, 0), figure.end + 40)
    )
    spellings = [written, *([max(figure.values)] if "." in figure.text and not figure.scaled else [])]
    options = [(side, value.scaled(shift)) for side, value in worked for shift in shifts(figure, side, text)]
    state: Literal["right", "wrong", "unsure"] = "wrong"
    for side, value in options:
        flipped = Value(value.middle.copy_negate(), value.high.copy_negate(), value.low.copy_negate())
        for true in (value, flipped) if free_sign else (flipped if negative else value,):
            for each in spellings:
                over, under = ROOMY.subtract(each, true.high), ROOMY.subtract(true.low, each)
                # A quotient may be cut off, or rounded up to a whole number of boxes.
                if under < step and (
                    over <= step / 2 or (over < step == 1 and re.search("/|frac", side.shape))
                ):
                    return Recomputed(figure, "right", side, value.middle)
                if max(over, under) < max(step, abs(each) / 10**14):
                    state = "unsure"
    side, value = min(options, key=lambda option: distance(written, option[1].middle))
    close = distance(written, value.middle) < 0.25 or wrong_share(written, abs(value.middle), 3) is not None
    if trust is Trust.FULL and not close:
        side, value = options[0]
    return Recomputed(
        figure, state if trust is Trust.FULL or (trust and close) else "unsure", side, value.middle
    )


def distance(written: Decimal, true: Decimal) -> float:
    return float(abs(written - abs(true)) / max(written, abs(true), Decimal("1e-99")))


def shifts(figure: Figure, side: Side, text: str) -> list[int]:
    """The powers of ten that may turn the value of a sum into its result as that is written."""
    operands, points = side.figures, POINTS.match(text, figure.end)
    if points and points["basis"]:
        return [4, 2, 0]
    if figure.percent or points:
        return [0, 2] if any(each.bare == 100 and not each.percent for each in operands) else [2, 0]
    if all(f.percent or f.values[0] <= 12 for f in operands) and any(f.percent for f in operands):
        return [0, 2]
    if any(each.scale for each in (figure, *operands)) and not (
        figure.scale and all_scaled(operands) and any(each.scale for each in operands)
    ):
        return [-figure.scale, 0, -3, -6, -9, 3]
    return [-figure.scale]


def converts(sum_: Side, result: Side, text: str) -> bool:
    written = text[max(sum_.tokens[0].start - 1, 0) : sum_.tokens[-1].end] + sum_.units[-1]
    written += f" {text[result.figures[0].start - 1]} {' '.join(result.units[0].split()[:1])}"
    if not re.search("[-+]", sum_.shape) and any(figure.bare in CONVERSIONS for figure in sum_.figures):
        return False
    return "dozen" in written or any(len({u[:3] for u in family.findall(written)}) > 1 for family in FAMILIES)


def after_a_dash(side: Side, figure: Figure, text: str) -> bool:
    """In "Week 2 - 5 × 3 = 15", the dash is no minus."""
    rest = Side(side.tokens[2:], side.units[1:], side.trust)
    worked = (
        [(rest, value) for value in values(rest, text, lambda _: False)]
        if side.shape[:2] == "n-" and rest.is_sum
        else []
    )
    return bool(worked) and compare(figure, worked, text, Trust.NONE).state == "right"
