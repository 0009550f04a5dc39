"""The operands of a sum: which need no source, which are misplaced, and which to blame for a wrong result."""

from collections.abc import Collection
from dataclasses import replace

from ..reading.claims import Claim
from ..reading.equations import Equation
from ..reading.facts import Fact
from ..reading.numbers import Figure
from ..reading.words import OPTIONAL_WORDS, PERIODS, identifiers_in
from .findings import Finding
from .index import FactIndex
from .miscopies import could_be_miscopy
from .naming import naming_of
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
    return not (figure.scale or figure.currency) and figure.number in CONSTANTS


def is_of_other_year(claim: Claim, fact: Fact, cells: Collection[Fact]) -> bool:
    """A cell of another year belongs in a sum only beside the same measure, as in a change or a mean."""
    in_row = [other for other in cells if other is not fact and other.is_in_row_of(fact)]
    if not fact.about.years or any(other.about.column == fact.about.column for other in in_row):
        return False
    latest = max(year for cell in cells for year in cell.about.years)
    meant = claim.statement.years or ({latest} if claim.may_mean_latest else claim.implied_years)
    return meant.isdisjoint(fact.about.years)


def takes_place_of_named_cell(claim: Claim, fact: Fact, equation: Equation, index: FactIndex) -> bool:
    """Whether the words around a sum point to another row or column, from which the sum takes nothing."""
    numbers = {figure.number for figure in equation.working.figures + equation.result.figures}
    alike = [each for each in index.by_piece[fact.piece] if each.is_percentage == fact.is_percentage]
    in_column = [
        each for each in alike if each.is_in_column_of(fact) and each.about.group == fact.about.group
    ]
    in_row = [each for each in alike if each.is_in_row_of(fact) and each.about.years == fact.about.years]
    for line in (in_column[:MAX_REPLACEMENTS], in_row):
        used = [words_naming(claim, each) for each in line if each is fact or each.figure.number in numbers]
        for other in line:
            words = words_naming(claim, other)
            is_named = other.is_in_row_of(fact) or naming_of(claim, other).is_adequate
            if is_named and words > words_naming(claim, fact) and not any(words <= each for each in used):
                return True
    return False


def words_naming(claim: Claim, fact: Fact) -> frozenset[str]:
    """The words of the claim's own clause that are in a cell's row label or column heading."""
    in_heading = (fact.about.column - OPTIONAL_WORDS) & claim.statement.subject
    return (
        naming_of(claim, fact).in_label
        | in_heading
        | (identifiers_in(fact.about.heading) & claim.identifiers)
    )


def names_row_and_column(claim: Claim, fact: Fact) -> bool:
    column = fact.about.column - OPTIONAL_WORDS - PERIODS
    return naming_of(claim, fact).is_whole and column <= claim.words.keys()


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
