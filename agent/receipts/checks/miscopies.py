"""Finding the fact that a figure was copied from wrongly, with a digit changed or its point or sign lost."""

from collections.abc import Collection

from ..reading.claims import Claim
from ..reading.facts import Fact
from ..reading.numbers import EXACT, digits_of
from ..reading.words import WORKED_OUT_WORDS
from .index import FactIndex
from .naming import NOT_A_COPY_PATTERN, is_comparable, is_said_of_something_else, naming_of
from .support import is_about
from .times import is_same_time
from .values import clearly_differs, is_same_kind, is_same_sign, size_agreement, values_as_claimed

MIN_MISCOPY_DIGITS = 3  # any two shorter figures are a slip apart
MIN_DIGITS_FOR_SEVERAL_SLIPS = 7
MAX_COMPARED_DIGITS = 15
CLOSE_TO_ONE_PART_IN = 10_000
MAX_DIGITS_IN_CHANCE = 30  # with more, the chance of a coincidence is nil all the same
MIN_AMOUNT_WRITTEN_IN_FULL = 10**7  # a figure this large is not also in thousands or millions
# The highest chance, with no words to go by, that a figure resembles some fact by coincidence.
MAX_CHANCE = 0.01
MAX_CHANCE_FOR_OPERAND = 0.15  # an operand is nearly always copied from somewhere


def miscopied_fact(claim: Claim, index: FactIndex, confirmed: Collection[Fact]) -> Fact | None:
    """`confirmed` has the facts that the answer states rightly. No other figure is a miscopy of those."""
    if fact := miscopied_result(claim, index, confirmed):
        return fact
    # If the evidence has these very digits for that year, they were copied rightly from somewhere.
    same_digits = index.with_digits_of(claim.figure)
    is_copied = any(
        is_comparable(claim, each) and size_agreement(claim, each) == "exact" for each in same_digits
    )
    if claim.figure.is_year or is_copied:
        return None
    return miscopied_named_fact(claim, index, confirmed) or unlikely_lookalike(claim, index, confirmed)


def miscopied_result(claim: Claim, index: FactIndex, confirmed: Collection[Fact]) -> Fact | None:
    """A tool's own answer, which the answer gives with a wrong digit, sign or unit."""
    figure = claim.figure
    stated = {fact.figure.number for fact in confirmed}
    for fact in reversed(index.direct):
        if not fact.piece.is_from_tool or fact.figure.number in stated or not is_same_time(claim, fact):
            continue
        if not index.is_from_this_turn(fact.piece) and figure.significant_digits <= MIN_MISCOPY_DIGITS:
            continue
        if not fact.about.is_cell and NOT_A_COPY_PATTERN.search(claim.statement.sentence):
            continue
        if gives_variable_other_value(claim, fact, index):
            return fact
        if size_agreement(claim, fact):
            has_other_unit = bool(figure.unit and fact.figure.unit) and not is_same_kind(claim, fact)
            # Money and percentages are often given without their sign, in words that no list has.
            needs_sign = figure.negative or not (figure.currency or figure.percent or figure.is_lone_digit)
            if has_other_unit or (needs_sign and fact.about.is_cell and not is_same_sign(claim, fact)):
                return fact
        elif not figure.is_year and is_same_kind(claim, fact) and is_slip_away(claim, fact):
            return fact
    return None


def gives_variable_other_value(claim: Claim, fact: Fact, index: FactIndex) -> bool:
    if not claim.variable or claim.variable != fact.about.variable or not clearly_differs(claim, fact):
        return False
    if not fact.about.is_solution:
        return True
    # The working may try any value for an unknown, so only another unknown's value is a mistake.
    return any(other.about.variable and size_agreement(claim, other) for other in index.by_piece[fact.piece])


def miscopied_named_fact(claim: Claim, index: FactIndex, confirmed: Collection[Fact]) -> Fact | None:
    """A fact with nearly the same digits, which the claim's words are about."""
    for fact in index.labelled_with(() if claim.is_operand else {*claim.words, *claim.identifiers}):
        if fact.piece.is_from_tool and fact not in confirmed and could_be_miscopy(claim, fact):
            if stands_in_same_sentence(claim, fact, index):
                continue
            naming = naming_of(claim, fact)
            # The longer the figure, the less likely a chance likeness is, and the fewer words it needs.
            is_well_named = naming.is_adequate and len(naming.explained) >= len(naming.unexplained)
            is_long = claim.figure.significant_digits > MIN_MISCOPY_DIGITS
            is_named = (is_well_named and naming.in_label) or (is_long and is_about(claim, fact, index))
            if is_named and not is_said_of_something_else(claim, naming, index):
                return fact
    return None


def stands_in_same_sentence(claim: Claim, fact: Fact, index: FactIndex) -> bool:
    """7.20 is no miscopy of 7.27, if the source says "$7.27 (previously $7.20)"."""
    others = [other for other in index.by_piece[fact.piece] if other.about.name == fact.about.name]
    return not fact.about.is_cell and any(size_agreement(claim, other) == "exact" for other in others)


def unlikely_lookalike(claim: Claim, index: FactIndex, confirmed: Collection[Fact]) -> Fact | None:
    """A fact with nearly the same digits, where the digits are too many for that to be chance."""
    figure = claim.figure
    facts = index.as_long_as(figure)
    variants = 10 * len(digits_of(figure.number))  # about this many figures are one slip from each fact
    possible_figures = 9 * 10 ** (min(figure.significant_digits, MAX_DIGITS_IN_CHANCE) - 1)
    chance = len(facts) * variants / possible_figures
    if chance > (MAX_CHANCE_FOR_OPERAND if claim.is_operand else MAX_CHANCE):
        return None
    is_worked_out = not claim.is_operand and claim.statement.subject & (WORKED_OUT_WORDS | {"total"})
    if is_worked_out or NOT_A_COPY_PATTERN.search(claim.statement.sentence):
        return None
    return next((fact for fact in facts if fact not in confirmed and could_be_miscopy(claim, fact)), None)


def could_be_miscopy(claim: Claim, fact: Fact) -> bool:
    is_alike = claim.figure.percent == fact.is_percentage or (claim.is_operand and claim.figure.is_bare)
    return is_alike and is_comparable(claim, fact) and is_slip_away(claim, fact)


def is_slip_away(claim: Claim, fact: Fact) -> bool:
    """Whether the claim is the fact with a digit changed, swapped, dropped or added, or its point moved."""
    number = claim.figure.number
    ours = digits_of(number)
    is_too_short = claim.figure.significant_digits < 2 or len(ours) < MIN_MISCOPY_DIGITS
    if is_too_short or not clearly_differs(claim, fact):
        return False
    for value in values_as_claimed(claim, fact):
        if abs(value.adjusted() - number.adjusted()) <= 1:
            theirs = digits_of(value.quantize(number, context=EXACT))
            if is_one_slip(ours, theirs) or has_few_wrong_digits(ours, theirs):
                return True
    return has_moved_point(claim, fact)


def is_one_slip(ours: str, theirs: str) -> bool:
    if len(ours) == len(theirs):
        wrong = [index for index, digit in enumerate(ours) if digit != theirs[index]]
        is_swap = len(wrong) == 2 and wrong[1] == wrong[0] + 1 and sorted(ours) == sorted(theirs)
        return len(wrong) == 1 or is_swap
    short, long = sorted((ours, theirs), key=len)
    if len(short) <= MIN_MISCOPY_DIGITS or long.endswith(short):  # 737.14 may be a part of 2,737.14
        return False
    return any(long[:index] + long[index + 1 :] == short for index in range(len(long)))


def has_few_wrong_digits(ours: str, theirs: str) -> bool:
    """A long figure can have several wrong digits, as 563,793,510 has for 563,894,910."""
    if len(ours) != len(theirs) or len(ours) < MIN_DIGITS_FOR_SEVERAL_SLIPS:
        return False
    wrong = sum(1 for one, other in zip(ours, theirs, strict=True) if one != other)
    our_start, their_start = int(ours[:MAX_COMPARED_DIGITS]), int(theirs[:MAX_COMPARED_DIGITS])
    is_close = abs(our_start - their_start) * CLOSE_TO_ONE_PART_IN < their_start
    is_at_most_a_third_wrong = wrong * 3 <= len(ours)
    return wrong > 0 and (is_at_most_a_third_wrong or is_close)


def has_moved_point(claim: Claim, fact: Fact) -> bool:
    ours, theirs = claim.figure, fact.figure
    places = ours.number.adjusted() - theirs.number.adjusted()
    moved = theirs.number.scaleb(places, EXACT).quantize(ours.number, context=EXACT)
    if moved != ours.number or ours.significant_digits < MIN_MISCOPY_DIGITS:
        return False
    if ours.scale:  # it is a mistake only if the fact's own scale is known
        return bool(theirs.scale or fact.about.scales) or theirs.number >= MIN_AMOUNT_WRITTEN_IN_FULL
    # Metres become kilometres, and a fraction a percentage, without any mistake.
    return "e" in ours.text or (places % 3 != 0 and places != 2)
