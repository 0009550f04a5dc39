"""Whether a figure repeats the result of a sum in the answer, perhaps rounded or in another scale."""

from ..reading.claims import Claim
from ..reading.numbers import EXACT
from .sums import Recomputed
from .support import SHORT_DIGITS
from .values import USUAL_SCALES, rounds_to


def repeats(claim: Claim, outcome: Recomputed) -> bool:
    figure, result = claim.figure, outcome.figure
    is_slip = outcome.state == "wrong"
    has_same_digits = figure.number == result.number and figure.percent == result.percent
    if has_same_digits and (figure.scale == result.scale or not figure.scale or not result.scale):
        if figure.significant_digits > SHORT_DIGITS:
            return True
        return not is_slip and (claim.is_operand or not figure.is_lone_digit)
    if is_slip or figure.significant_digits < 2 or (result.percent and figure.currency):
        return False
    if figure.percent != result.percent:
        shifts = [2 if figure.percent else -2, 0]  # 0.124 is 12.4%
    elif figure.scale and not result.scale:
        shifts = [scale - figure.scale for scale in (0, *USUAL_SCALES)]
    else:
        shifts = [result.scale - figure.scale]
    return any(
        rounds_to(outcome.value.copy_abs().scaleb(shift, EXACT), claim, may_be_cut_off=False)
        for shift in shifts
    )
