"""The operands of a sum: which need no source, and which one is to blame if the sum does not hold."""

from dataclasses import replace

from ..reading.claims import Claim
from ..reading.equations import Equation
from ..reading.facts import Fact
from ..reading.numbers import Figure
from .findings import Finding
from .index import FactIndex
from .miscopies import could_be_miscopy
from .sums import compare
from .support import MEDIUM_DIGITS, SHORT_DIGITS

# Numbers that a sum may use without a source, such as the months in a year.
CONSTANTS = frozenset([*range(11), 12, 24, 30, 32, 52, 60, 100, 360, 365, 1000, 3600, 10**6, 10**9])
MAX_REPLACEMENTS = 300


def operands_of(equation: Equation) -> list[Figure]:
    """The lines above a total are not among them, since each has a label of its own."""
    if equation.is_total:
        return []
    next_step = [] if equation.result.is_single_number else equation.result.figures
    return equation.working.figures + next_step


def is_constant(figure: Figure) -> bool:
    return not figure.scale and figure.number in CONSTANTS


def mending_fact(equation: Equation, operand: Figure, candidates: list[Fact]) -> Fact | None:
    """A fact that makes the sum right in an operand's place."""
    for fact in candidates:
        mended = equation.working.with_number(operand, fact.figure.number)
        outcome = compare(mended, equation.result, "", is_rounded=lambda _: False, any_sign=True)
        if outcome and outcome.state == "right":
            return fact
    return None


def replacements_for(
    equation: Equation, claim: Claim, supported: Finding | None, index: FactIndex
) -> list[Fact]:
    """The facts that an operand may have been miscopied from, or mistaken for. `supported` is its source."""
    if not supported or not supported.fact or supported.is_rounded:
        claim = replace(claim, is_operand=True)
        return [fact for fact in index.as_long_as(claim.figure) if could_be_miscopy(claim, fact)]
    # The longer the result, the less likely it is that another fact gives it by chance.
    digits = equation.result.figures[0].significant_digits
    if digits <= SHORT_DIGITS:
        return []
    neighbours = index.by_piece[supported.fact.piece][:MAX_REPLACEMENTS]
    if digits <= MEDIUM_DIGITS:
        return [fact for fact in neighbours if fact.is_in_row_of(supported.fact)]
    return neighbours
