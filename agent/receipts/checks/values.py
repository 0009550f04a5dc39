"""Whether a claim and a fact are the same quantity: of one kind, in one unit, with one size and one sign."""

from dataclasses import replace
from decimal import Decimal
from typing import Literal

from ..reading.claims import Claim
from ..reading.facts import PERCENT_WORD_PATTERN, Fact
from ..reading.numbers import EXACT, Figure, digits_of
from ..reading.statistics import DIFFERENCE
from ..reading.units import units_differ
from ..reading.words import (
    FALLS_PATTERN,
    INFLOW_PATTERN,
    LOSS_PATTERN,
    OUTFLOW_PATTERN,
    may_omit_minus,
    mentions_change,
    words_in,
)

Agreement = Literal["exact", "rounded"] | None
HALF = Decimal("0.5")
USUAL_SCALES = (3, 6, 9)
MIN_DIGITS_TO_CUT_OFF = 3  # 563.8 may be 563.89 cut short, but 5 is not 5.9
MIN_DIGITS_TO_ASSUME_SCALE = 4


def agreement(claim: Claim, fact: Fact) -> Agreement:
    if not is_same_kind(claim, fact) or not is_same_sign(claim, fact):
        return None
    return size_agreement(claim, fact)


def size_agreement(claim: Claim, fact: Fact) -> Agreement:
    values = values_as_claimed(claim, fact)
    if claim.figure.number in values:
        return "exact"
    return "rounded" if any(rounds_to(value, claim, fact.is_direct) for value in values) else None


def may_differ_only_in_scale(claim: Claim, fact: Fact) -> bool:
    if not fact.about.has_unknown_scale:
        return False
    in_any_scale = replace(fact.about, scales=frozenset(USUAL_SCALES))
    return bool(size_agreement(claim, replace(fact, about=in_any_scale)))


def is_same_kind(claim: Claim, fact: Fact) -> bool:
    """An amount of money, a percentage, a measurement and a count never stand for one another."""
    ours, theirs = claim.figure, fact.figure
    their_currency = theirs.currency or fact.about.currency
    if units_differ(ours.unit, theirs.unit):
        return False
    if ours.currency and their_currency and ours.currency != their_currency:
        return False
    if ours.percent:
        may_be_percent = fact.about.may_be_percent or (fact.is_direct and fact.piece.is_from_tool)
        return theirs.percent or (may_be_percent and not (theirs.currency or theirs.scale or theirs.unit))
    if theirs.percent:
        return not (ours.currency or ours.scale) and ours.unit in ("", "pp")
    if ours.currency and not their_currency:
        return not theirs.unit and not (fact.piece.is_document and theirs.is_counted)
    return not (theirs.currency and (ours.unit or ours.is_counted) and not ours.currency)


def is_same_sign(claim: Claim, fact: Fact) -> bool:
    """Words may stand for a minus on either side, as in "a loss of 5" or "fell by 3%"."""
    statement, about = claim.statement, fact.about
    if claim.is_operand or not fact.figure.number:  # an operand's sign belongs to the sum
        return True
    if about.statistic == DIFFERENCE:  # its sign depends on the groups' order, which differences.py reads
        return False
    if statement.direction and about.direction:
        return statement.direction == about.direction
    if claim.figure.negative:
        return fact.is_negative or about.direction == "down" or bool(OUTFLOW_PATTERN.search(about.name))
    if fact.is_negative:
        # In a row such as "Divestitures (gain) loss", a figure in brackets is a gain.
        if claim.figure.bracketed or statement.subject & (words_in(about.name) - about.label):
            return True
        is_said_to_be_positive = statement.direction == "up" or INFLOW_PATTERN.search(statement.clause)
        return may_omit_minus(statement.clause) and not is_said_to_be_positive
    if about.row_id and LOSS_PATTERN.search(statement.clause) and words_in("income") <= about.label:
        return bool(LOSS_PATTERN.search(about.name))
    is_rise = about.is_cell and about.is_change and not FALLS_PATTERN.search(f"{about.name} {about.heading}")
    return not (statement.direction == "down" and is_rise)


def is_same_measure(claim: Claim, fact: Fact) -> bool:
    """A change in sales is not confirmed by a cell that holds the sales, nor the other way round."""
    if claim.is_operand or fact.about.is_change is None or fact.about.is_change == claim.statement.is_change:
        return True
    if claim.statement.is_change and fact.about.is_cell:
        return False
    # Prose has too many ways to state a change, so it is enough that the other sentence may state one.
    other = fact.about.name if claim.statement.is_change else claim.statement.sentence
    return mentions_change(other)


def values_as_claimed(claim: Claim, fact: Fact) -> list[Decimal]:
    """Each number that the claim could rightly have written for the fact.

    For a cell of 48,210 in millions, and a claim in billions, that is 48.210.
    """
    return [fact.figure.number.scaleb(shift, EXACT) for shift in possible_shifts(claim, fact)]


def possible_shifts(claim: Claim, fact: Fact) -> list[int]:
    ours, theirs = claim.figure, fact.figure
    if ours.percent:
        may_be_fraction = not theirs.percent and not fact.piece.is_document  # a tool's 0.124 is 12.4%
        return [0, 2] if may_be_fraction else [0]
    if theirs.percent:
        omits_sign = ours.unit or claim.is_operand or PERCENT_WORD_PATTERN.search(claim.statement.clause)
        return [0, -2] if omits_sign else [-2]

    our_scales = [ours.scale] if ours.scale else [0, *sorted(claim.scales)]
    shifts = [their_scale - our_scale for their_scale in scales_of(fact, ours) for our_scale in our_scales]
    # A bare number may repeat a cell as it is printed. With a currency sign, it would claim to be the amount.
    if not ours.scale and (claim.is_operand or (fact.about.is_cell and not ours.currency)):
        shifts.append(0)
    return list(dict.fromkeys(shifts))


def scales_of(fact: Fact, claimed: Figure) -> list[int]:
    if fact.figure.scale:
        return [fact.figure.scale]
    if fact.about.scales:
        return sorted(fact.about.scales, reverse=True)
    # A table's caption may be on the page before. Then only all of a long figure's digits will do.
    is_printed_cell = fact.about.row_id is not None and fact.about.cell is None
    has_all_digits = digits_of(claimed.number) == digits_of(fact.figure.number)
    is_long = claimed.significant_digits >= MIN_DIGITS_TO_ASSUME_SCALE
    if claimed.scale and is_printed_cell and has_all_digits and is_long:
        return [0, *USUAL_SCALES]
    return [0]


def rounds_to(value: Decimal, claim: Claim, may_be_cut_off: bool) -> bool:
    figure, is_hedged = claim.figure, claim.statement.is_hedged
    if not figure.number:
        return False
    unit = rounding_unit(figure, is_hedged)
    excess = EXACT.subtract(value, figure.number)
    if excess.copy_abs() <= EXACT.multiply(unit, HALF):
        return True
    is_cut_off = 0 < excess < unit
    if is_hedged and figure.significant_digits > 1:  # "over 560"
        return is_cut_off
    return is_cut_off and may_be_cut_off and figure.significant_digits >= MIN_DIGITS_TO_CUT_OFF


def last_place(number: Decimal) -> Decimal:
    """The 0.01 of 4.25."""
    return Decimal(1).scaleb(int(number.as_tuple().exponent), EXACT)


def rounding_unit(figure: Figure, is_hedged: bool) -> Decimal:
    """The place that a figure was rounded to. The zeros of "about 600" or 88,400 are not significant."""
    zeros = len(digits_of(figure.number)) - figure.significant_digits
    is_round_number = is_hedged or (zeros >= 2 and figure.significant_digits >= 2)
    if last_place(figure.number) == 1 and is_round_number and figure.number:
        return Decimal(1).scaleb(zeros, EXACT)
    return last_place(figure.number)


def clearly_differs(claim: Claim, fact: Fact) -> bool:
    """Whether no rounding, of the claim or of the fact, explains the gap between them."""
    if fact.figure.number == claim.figure.number and not claim.figure.scale:
        return False  # it only leaves out the scale
    our_unit = rounding_unit(claim.figure, claim.statement.is_hedged)
    for value in values_as_claimed(claim, fact):
        gap = EXACT.subtract(value, claim.figure.number).copy_abs()
        if gap < our_unit or gap <= EXACT.multiply(last_place(value), HALF):
            return False
    return True
